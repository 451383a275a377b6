//! Frames as games write them: each object sets what it needs, draws, and puts the settings back.
//!
//! Objects are 16 to 48 pixels wide, of 2,000 different sprites. Each result is also given in plain sprites of the same run.

use anyhow::Result;
use ashfx::effects::{Outline, Wind};
use ashfx::glam::{Mat4, Vec2, Vec4, vec2};
use ashfx::shader::{Program, Source};
use ashfx::{
    Blend, Canvas, Colour, PixelRect, Primitive, Rect, Sampling, Sprite, SpriteOptions, Vertex, Vertices,
};
use fastrand::Rng;

use crate::stopwatch::{SCREEN, Stopwatch, anywhere, ball};

#[derive(Clone, Copy)]
struct Object {
    index: usize,
    sprite: Sprite,
    at: Vec2,
}

pub fn run(stopwatch: &Stopwatch) -> Result<()> {
    let (mut renderer, mut rng) = (stopwatch.renderer()?, Rng::with_seed(19));
    let target = renderer.create_surface(SCREEN)?;
    let sprites = (0..2000)
        .map(|index| renderer.create_sprite(&ball(&mut rng, 16 + index % 33), SpriteOptions::centred()));
    let sprites = sprites.collect::<Result<Vec<_>, _>>()?;
    let object =
        |index| Object { index, sprite: sprites[rng.usize(..sprites.len())], at: anywhere(&mut rng) };
    let objects: Vec<_> = (0..stopwatch.count(100_000)).map(object).collect();

    let mut shader = |declaration: &str, colour: &str| {
        let code = format!(
            "varying vec2 v_vTexcoord; varying vec4 v_vColour; uniform {declaration};
            void main() {{ vec4 base = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord); gl_FragColor = vec4({colour}, base.a); }}"
        );
        renderer.add_shader(Program::gamemaker(None, Source::new("object.fsh", code))?)
    };
    let flash = shader("float u_flash", "mix(base.rgb, vec3(1.0), u_flash)")?;
    let palette = shader("vec4 u_palette[16]", "u_palette[int(base.r * 15.0)].rgb")?;
    let overlay = shader("sampler2D u_overlay", "base.rgb * texture2D(u_overlay, vec2(0.5)).rgb")?;
    let u_flash = renderer.uniform::<f32>(flash, "u_flash")?;
    let (u_palette, u_overlay) =
        (renderer.uniform_array(palette, "u_palette")?, renderer.sampler(overlay, "u_overlay")?);
    let palettes: Vec<_> = (0..64).map(|_| [(); 16].map(|()| Vec4::splat(rng.f32()))).collect();
    let corners = [vec2(0.0, 0.0), vec2(32.0, 4.0), vec2(8.0, 32.0), vec2(40.0, 40.0)];
    let corners = corners.map(|corner| Vertex::new(corner, Colour::WHITE, Vec2::ZERO));
    let mesh = renderer.create_mesh(Vertices::new(Vertex::format(), Primitive::TriangleStrip, &corners))?;

    let plain = |canvas: &mut Canvas<'_>, object: &Object| canvas.draw(object.sprite.at(object.at));
    let flashing = |canvas: &mut Canvas<'_>, object: &Object, every: usize| {
        if !object.index.is_multiple_of(every) {
            return plain(canvas, object);
        }
        canvas.set_shader(flash);
        canvas.set(u_flash, object.at.x / SCREEN.x as f32);
        plain(canvas, object);
        canvas.reset_shader();
    };
    type Work<'a> = (&'a str, usize, &'a dyn Fn(&mut Canvas<'_>, &[Object]));
    let works: [Work<'_>; 11] = [
        ("plain objects", 100_000, &|canvas, all| all.iter().for_each(|object| plain(canvas, object))),
        ("every other under a shader", 20_000, &|canvas, all| {
            all.iter().for_each(|object| flashing(canvas, object, 2))
        }),
        ("a sprite, then its glow", 10_000, &|canvas, all| {
            for object in all {
                plain(canvas, object);
                canvas.set_blend(Blend::ADD);
                canvas.draw(object.sprite.at(object.at).scaled(1.2).alpha(0.4));
                canvas.set_blend(Blend::NORMAL);
            }
        }),
        ("sorted, a third under a shader", 30_000, &|canvas, all| {
            canvas.sort_by_depth(|canvas| {
                for object in all {
                    canvas.set_depth(-object.at.y);
                    flashing(canvas, object, 3);
                }
            });
        }),
        ("every other under Wind", 10_000, &|canvas, all| {
            for object in all {
                if object.index.is_multiple_of(2) {
                    canvas.set_effect(Wind::default());
                }
                plain(canvas, object);
                canvas.reset_shader();
            }
        }),
        ("its own vec4[16]", 20_000, &|canvas, all| {
            canvas.set_shader(palette);
            for object in all {
                canvas.set_array(u_palette, &palettes[object.index % palettes.len()]);
                plain(canvas, object);
            }
        }),
        ("its own second texture", 20_000, &|canvas, all| {
            canvas.set_shader(overlay);
            for object in all {
                canvas.set_texture(u_overlay, sprites[object.index % sprites.len()], Sampling::NEAREST);
                plain(canvas, object);
            }
        }),
        ("its own scissor", 5000, &|canvas, all| {
            for object in all {
                canvas.set_scissor(PixelRect::new(object.at.x as i32 - 20, object.at.y as i32 - 20, 40, 20));
                plain(canvas, object);
            }
        }),
        ("a frozen mesh and a world matrix", 20_000, &|canvas, all| {
            for object in all {
                canvas.set_world(Mat4::from_translation(object.at.extend(0.0)));
                canvas.draw(mesh);
            }
        }),
        ("stretched", 100_000, &|canvas, all| {
            canvas.draw_all(
                all.iter().map(|object| object.sprite.stretched(Rect::at(object.at, (40.0, 24.0)))),
            );
        }),
        ("under the default Outline", 100_000, &|canvas, all| {
            canvas.set_effect(Outline::default());
            all.iter().for_each(|object| plain(canvas, object));
        }),
    ];
    let mut unit = None;
    for (work, usual, draw) in works {
        let count = stopwatch.count(usual);
        let times = stopwatch.frames(&mut renderer, |renderer| {
            draw(&mut renderer.canvas_on(target), &objects[..count]);
            Ok(())
        })?;
        stopwatch.report(work, count, times);
        let each = vec2(times.cpu as f32, times.gpu as f32) / count as f32;
        let Vec2 { x: cpu, y: gpu } = each / *unit.get_or_insert(each);
        eprintln!("{:>44} {cpu:>9.1} {gpu:>9.1}", "in plain sprites");
    }
    Ok(())
}
