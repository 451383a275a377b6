//! The cheap ways of doing what a frame does many times, each beside a way that takes no shortcut.

use ashfx::effects::Outline;
use ashfx::glam::{Mat4, Vec2, Vec3, Vec4, vec2};
use ashfx::*;

use crate::common::*;
use crate::intercept::{Intercept, vkQueueSubmit};

fn speckled(x: u32, y: u32) -> Rgba8 {
    [(x * 50) as u8, (y * 60) as u8, 200, if (x + 2 * y).is_multiple_of(5) { 90 } else { 255 }]
}

/// Runs `draw` for each index: on one canvas, and then in a submission for each. Gives the draw calls of the first.
#[track_caller]
fn expect_as_if_alone(rig: &mut Rig, size: (u32, u32), count: u32, draw: impl Fn(&mut Canvas, u32)) -> u32 {
    let together = rig.paint(size, |canvas| (0..count).for_each(|index| draw(canvas, index)));
    let (draws, surface) = (rig.stats().draws, rig.create_surface(size).unwrap());
    for index in 0..count {
        draw(&mut rig.canvas_on(surface), index);
        rig.submit().unwrap();
    }
    assert!(together.count(|pixel| pixel != CLEAR) >= count as usize);
    together.expect_like(&rig.read(surface), 0);
    draws
}

#[test]
fn shapes_share_a_draw_with_text_though_textures_are_bound() {
    let mut rig = Rig::with(RendererOptions { texture_table: 0, ..RendererOptions::default() });
    let font = rig.default_font();
    let asks = "void main() {
        vec4 texel = texture2D(gm_BaseTexture, v_vTexcoord);
        gl_FragColor = vec4(ash_TexelSize.x, texelFetch(gm_BaseTexture, ivec2(0), 0).a, texel.a, 1.0);
    }";
    let toy =
        "void mainImage(out vec4 colour, vec2 at) { colour = texture(iChannel0, at / iResolution.xy).aaaa; }";
    let toy = rig.compiled(shader::Program::shadertoy(shader::Source::new("toy.glsl", toy)));
    for shader in [None, Some(rig.fragment(asks)), Some(toy)] {
        let draws = expect_as_if_alone(&mut rig, (64, 12), 12, |canvas, index| {
            let at = vec2(index as f32 * 4.0, 0.0);
            canvas.set_shader(shader);
            match index % 3 {
                0 => canvas.draw(shapes::rectangle(Rect::at(at, (9.0, 9.0))).tinted(Colour::BLUE)),
                1 => canvas.draw(font.text("H").at(at)),
                _ => canvas.draw(shapes::circle(at + 5.0, 3.0).alpha(0.5)),
            }
        });
        assert_eq!(draws, 1);
    }
}

#[test]
fn stretched_sprites_share_a_shape() {
    let mut rig = Rig::new();
    let framed = image((6, 5), |x, y| if x == 0 || y == 4 { CLEAR } else { speckled(x, y) });
    let sprite = rig.create_sprite(&framed, SpriteOptions::centred()).unwrap();
    let place = |index: u32| {
        let over = Rect::new(index as f32 * 14.0 + 9.0, 12.0, 5.0 + index as f32, 11.0);
        match index % 4 {
            0 | 1 => sprite.stretched(over),
            2 => sprite.at(over.min).sized(-over.size()).rotated(90.0),
            _ => sprite.at(over.min).origin((1.0, 2.0)).scaled(2.0),
        }
    };
    let picture = rig.paint((140, 30), |canvas| canvas.draw_all((0..8).map(place)));
    // A grid needs a shape of its own.
    picture.expect_like(
        &rig.paint((140, 30), |canvas| canvas.draw_all((0..8).map(|it| place(it).grid(1, 1)))),
        0,
    );

    let over = |index: u32| Rect::new(0.0, 0.0, index as f32, 2.0);
    rig.paint((4, 4), |canvas| canvas.draw_all((0..1000).map(|index| sprite.stretched(over(index)))));
    assert!(rig.stats().bytes < 32 * 1000 + 2048, "{:?}", rig.stats());

    let surface = rig.create_surface((2, 2)).unwrap();
    let reads_its_target = rig.try_paint((2, 2), |canvas| {
        canvas.draw(surface.sprite().stretched(over(2)));
        canvas.on(surface, |canvas| {
            canvas.draw(sprite.stretched(over(2)));
            canvas.draw(surface.sprite().stretched(over(2)));
        });
    });
    assert!(matches!(reads_its_target, Err(Error::SamplesTarget(_))));
}

#[test]
fn an_outline_is_the_same_where_its_flags_are_not_assumed() {
    let mut rig = Rig::new();
    let blob = |x: u32, y: u32| if (x * y) % 4 == 1 { CLEAR } else { [200, 100, 50, speckled(x, y)[3]] };
    let sprites = [SpriteOptions::default(), SpriteOptions::exact()]
        .map(|options| rig.create_sprite(&image((5, 4), blob), options).unwrap());
    let mut outlined = |corner_ids| {
        rig.paint((120, 40), |canvas| {
            // This changes the flags, and the lowest bits of a tint.
            canvas.set_corner_ids(corner_ids);
            for index in 0..8 {
                canvas.set_sampling([Sampling::NEAREST, Sampling::LINEAR][index / 4]);
                canvas.set_effect(Outline { thickness: [1.0, 2.0][index / 2 % 2], ..Outline::default() });
                canvas
                    .draw(sprites[index % 2].at((index as f32 * 14.0 + 5.3, 20.0)).rotated(20.0).scaled(1.5));
            }
        })
    };
    let assumed = outlined(false);
    assert!(assumed.count(|pixel| pixel == WHITE) > 100);
    assumed.expect_like(&outlined(true), 1);
}

#[test]
fn long_streams_of_vertices_lie_between_long_batches() {
    let mut rig = Rig::new();
    let white = rig.white();
    let cell = |index: u32| vec2((index % 200) as f32, (index / 200) as f32);
    // The second frame has room in mapped memory, and the third outgrows it.
    for (frame, count) in [20_001, 20_001, 30_001, 30_001].into_iter().enumerate() {
        let colour = |index: u32| [index as u8, (index >> 8) as u8, frame as u8, 255];
        let point = |index| Vertex::new(cell(index) + 0.5, colour(index).into(), Vec2::ZERO);
        let (points, indices): (Vec<_>, Vec<_>) = (0..count).map(|index| (point(index + 400), index)).unzip();
        let picture = rig.paint((200, 160), |canvas| {
            let dot = |index| white.at(cell(index)).tinted(colour(index).into());
            canvas.draw_all((0..400).map(dot));
            canvas.draw(Vertices::new(Vertex::format(), Primitive::Points, &points).indexed(&indices));
            canvas.draw_all((count + 400..32_000).map(dot));
        });
        picture.expect_within(0, |x, y| colour(y * 200 + x));
    }
}

#[test]
fn large_transfers_reuse_their_memory_and_survive_a_lost_frame() {
    let intercept = Intercept::new();
    let mut rig = Rig::on(Some(intercept.loader()), RendererOptions::default());
    let (area, bytes) = (PixelRect::new(0, 0, 512, 512), |level: u8| [level, 1, 2, 3].repeat(512 * 512));
    let [video, brief] =
        [(); 2].map(|()| rig.create_texture((512, 512), &bytes(0), TextureOptions::default()).unwrap());
    let first = rig.read_pixels(video).unwrap();
    let buffers = rig.memory().buffers;
    for level in 1..5 {
        rig.write_texture(video, area, &bytes(level)).unwrap();
        let between = rig.begin_readback(video, area).unwrap();
        rig.write_texture(video, area, &bytes(level + 100)).unwrap();
        if level == 3 {
            rig.write_texture(brief, area, &bytes(9)).unwrap();
            rig.free_sprite(brief).unwrap();
            intercept.fail(vkQueueSubmit, 0, ash::vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
            assert!(rig.submit().is_err());
        }
        assert!(rig.read_pixels(video).unwrap().bytes() == bytes(level + 100));
        assert_eq!(rig.stats().upload_bytes, 2 << 20);
        assert!(rig.take_readback(between).unwrap().unwrap().bytes() == bytes(level));
    }
    assert!(first.bytes() == bytes(0));
    let held = rig.memory().frame_bytes;
    (0..20).for_each(|_| _ = rig.paint((1, 1), |_| ()));
    assert_eq!(rig.memory().buffers, buffers);
    assert!(rig.memory().frame_bytes + (3 << 20) < held);
}

#[test]
fn each_sprite_has_its_own_array_and_second_texture() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "uniform vec4 u_many[16], u_more[9]; uniform sampler2D u_ink;
        void main() { gl_FragColor = texture2D(u_ink, v_vTexcoord * 1.5) * u_many[15] + u_more[8]; }",
    );
    let [many, more] = ["u_many", "u_more"].map(|name| rig.uniform_array::<Vec4>(shader, name).unwrap());
    let (white, ink, surface) =
        (rig.white(), rig.sampler(shader, "u_ink").unwrap(), rig.create_surface((2, 2)).unwrap());
    rig.canvas_on(surface).clear(Colour::GREEN.with_alpha(0.5));
    let cropped = rig.sprite((4, 4), |x, y| if x < 2 { CLEAR } else { speckled(x, y) });
    let own = rig.create_sprite(&image((3, 3), speckled), SpriteOptions::exact()).unwrap();
    let inks = [rig.solid((2, 2), RED), rig.sprite((3, 2), speckled), cropped, own, white, surface.sprite()];
    expect_as_if_alone(&mut rig, (144, 4), 36, |canvas, index| {
        canvas.set_shader(shader);
        canvas.set_array(many, &[Vec4::ZERO; 16]);
        canvas.set_array(many, &[Vec4::splat(1.0 - (index / 2) as f32 / 40.0); 16]);
        canvas.set_array(more, &[Vec4::Z * (index / 3) as f32 / 40.0; 9]);
        let sampling = if index < 24 { Sampling::NEAREST } else { Sampling::LINEAR.repeating() };
        canvas.set_texture(ink, inks[(index + index / 12) as usize % 6], sampling);
        canvas.draw(white.at((index as f32 * 4.0, 0.0)).scaled(4.0));
    });
}

/// Each way in which a shader can read the world matrix.
const WORLD_READERS: [&str; 5] = [
    "gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * at",
    "gm_Matrices[MATRIX_PROJECTION] * (gm_Matrices[MATRIX_WORLD_VIEW] * at)",
    "gm_Matrices[MATRIX_PROJECTION] * gm_Matrices[MATRIX_VIEW] * gm_Matrices[MATRIX_WORLD] * at",
    "gm_Matrices[1 + u_zero] * (gm_Matrices[3 + u_zero] * at)",
    "last_two(gm_Matrices, at)",
];

fn placed_by(rig: &mut Rig, position: &str) -> Shader {
    let vertex = format!(
        "attribute vec3 in_Position; attribute vec4 in_Colour; varying vec4 v_colour; uniform int u_zero;
        vec4 last_two(mat4 all[5], vec4 at) {{ return (all[4] * at + all[1] * (all[3] * at)) / 2.0; }}
        void main() {{ vec4 at = vec4(in_Position, 1.0); gl_Position = {position}; v_colour = in_Colour; }}"
    );
    rig.gamemaker(&vertex, "varying vec4 v_colour; void main() { gl_FragColor = v_colour; }")
}

#[test]
fn every_reader_of_the_world_matrix_finds_the_current_one() {
    let mut rig = Rig::new();
    let white = rig.white();
    let mut shaders = vec![None];
    shaders.extend(WORLD_READERS.map(|position| Some(placed_by(&mut rig, position))));
    for far in [0.0, 4096.0] {
        let picture = rig.paint((8, 6), |canvas| {
            canvas.set_camera(Camera::centred((far + 4.0, 3.0), (8.0, 6.0)));
            for x in 0..8 {
                // Under the far camera, some sprites are near their world's origin, and some need an anchor.
                let own = if x % 3 == 0 { far } else { 0.0 };
                canvas.set_world(Mat4::from_translation(Vec3::X * (far - own + x as f32)));
                for (y, &shader) in shaders.iter().enumerate() {
                    canvas.set_shader(shader);
                    canvas.draw(white.at((own, y as f32)).tinted(Colour::rgb(x * 30, y as u8 * 40, 9)));
                }
            }
        });
        picture.expect_all(|x, y| [x as u8 * 30, y as u8 * 40, 9, 255]);
    }

    let by_index = |index: u32| Mat4::from_translation(Vec3::new(index as f32, 0.0, index as f32 * 100.0));
    expect_as_if_alone(&mut rig, (8, 1), 8, |canvas, index| {
        canvas.set_fog(Fog { colour: Colour::RED, start: 16_000.0, end: 17_000.0 });
        canvas.set_world(by_index(index));
        canvas.draw(white.at(Vec2::ZERO));
    });
    // A sprite this large has its data copied to a uniform block.
    let picture = rig.paint((8, 1), |canvas| {
        canvas.set_shader(shaders[2]);
        for index in 0..8 {
            canvas.set_world(by_index(index));
            canvas.draw(white.at(Vec2::ZERO).scaled(300.0).tinted(Colour::rgb(index as u8 * 30, 0, 0)));
            canvas.timed("apart", |_| ());
        }
    });
    picture.expect_all(|x, _| [x as u8 * 30, 0, 0, 255]);

    rig.paint((1000, 1), |canvas| {
        for index in 0..1000 {
            canvas.set_world(Mat4::from_translation(Vec3::X * index as f32));
            canvas.draw(white.at(Vec2::ZERO));
        }
    });
    assert!(rig.stats().bytes < 128 * 1000 + 2048, "{:?}", rig.stats());
}

fn square(rig: &mut Rig) -> Mesh {
    let corners =
        [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|at| Vertex::new(at * 2.0, Colour::WHITE, at));
    rig.create_mesh(Vertices::new(Vertex::format(), Primitive::TriangleStrip, &corners)).unwrap()
}

#[test]
fn draws_of_one_mesh_are_one_draw_call_and_each_is_instance_zero() {
    let mut rig = Rig::new();
    let vertex = "#version 450
        layout(location = 0) in vec2 in_Position; layout(location = 1) in vec4 in_Colour;
        layout(location = 0) out vec4 shade;
        void main() {
            gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 0.0, 1.0);
            shade = in_Colour + vec4(0.0, 0.0, gl_InstanceIndex, 0.0);
        }";
    let fragment = "#version 450
        layout(location = 0) in vec4 shade; layout(location = 0) out vec4 colour;
        layout(set = 0, binding = 0) uniform Look { float green; };
        void main() { colour = shade + vec4(0.0, green, 0.0, 0.0); }";
    let source = shader::Source::new;
    let shader =
        rig.compiled(shader::Program::vulkan(Some(source("a.vert", vertex)), source("a.frag", fragment)));
    let green = rig.uniform::<f32>(shader, "green").unwrap();
    // Its colour is the default one, which each copy must find.
    let format = VertexFormat::builder().position_2d().build().unwrap();
    let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|at| at * 2.0);
    let mesh = rig.create_mesh(Vertices::new(&format, Primitive::TriangleStrip, &corners)).unwrap();
    let mut list = DrawList::new();
    let picture = rig.paint((100, 1), |canvas| {
        canvas.clear(Colour::BLUE);
        let mut fork = canvas.fork(&mut list);
        fork.set_shader(shader);
        for x in 0..100 {
            fork.set_world(Mat4::from_translation(Vec3::X * x as f32));
            fork.set_tint(Colour::rgb(x / 3, 0, 0));
            fork.set(green, f32::from(x / 7) / 255.0);
            fork.draw(mesh);
        }
        canvas.draw(shapes::point((0.0, 9.0)));
        canvas.append(&mut list);
    });
    picture.expect_within(0, |x, _| [x as u8 / 3, x as u8 / 7, 0, 255]);
    assert_eq!(rig.stats().draws, 2);
}

#[test]
fn copies_of_a_mesh_end_where_anything_but_data_changes() {
    let mut rig = Rig::with(RendererOptions { compile_threads: 1, ..RendererOptions::default() });
    let (meshes, white) = ([square(&mut rig), square(&mut rig)], rig.white());
    let inks = [0, 1].map(|shift| {
        rig.create_sprite(&image((3, 3), |x, y| speckled(x + shift, y)), SpriteOptions::exact()).unwrap()
    });
    let shader = rig.fragment(
        "uniform sampler2D u_ink;
        void main() { gl_FragColor = v_vColour * texture2D(u_ink, v_vTexcoord) * texture2D(gm_BaseTexture, v_vTexcoord); }",
    );
    let ink = rig.sampler(shader, "u_ink").unwrap();
    // Each run of five differs from the one before in one thing.
    let draws = expect_as_if_alone(&mut rig, (52, 2), 50, |canvas, index| {
        let past = |run: u32| usize::from(index / 5 >= run);
        canvas.set_shader((past(8) == 0).then_some(shader));
        canvas.set_texture(ink, inks[past(1)], Sampling::NEAREST);
        canvas.set_sampling([Sampling::NEAREST, Sampling::LINEAR][past(2)]);
        canvas.set_blend([Blend::NORMAL, Blend::ADD][past(3) - past(9)]);
        canvas.set_scissor((past(4) == 1).then_some(PixelRect::new(0, 0, 52, 1)));
        canvas.set_world(Mat4::from_translation(Vec3::X * index as f32));
        canvas.set_tint(Colour::rgb(255, 5 * index as u8, 90));
        if index == 35 {
            canvas.draw(white.at(Vec2::ZERO));
        }
        canvas.draw(meshes[past(5)].textured(inks[past(6)]));
    });
    assert_eq!(draws, 11);

    let sorted = rig.paint((2, 2), |canvas| {
        canvas.draw(meshes[0]);
        canvas.sort_by_depth(|canvas| {
            for (depth, tint) in [(1.0, Colour::BLUE), (1.0, Colour::RED), (2.0, Colour::GREEN)] {
                canvas.set_depth(depth);
                canvas.set_tint(tint);
                canvas.draw(meshes[0]);
            }
        });
    });
    sorted.expect_all(|_, _| RED);
}
