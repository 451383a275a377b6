//! Frozen layers: the same picture as their draws, at a cost that does not grow with them.

use ashfx::glam::{Mat4, Vec2, Vec3, vec2};
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;

fn own_page(rig: &mut Rig, colour: Rgba8) -> Sprite {
    rig.create_sprite(&image((1, 1), |_, _| colour), SpriteOptions::exact()).unwrap()
}

fn in_a_row(sprites: &[Sprite]) -> impl Iterator<Item = Draw> {
    sprites.iter().zip(0u8..).map(|(sprite, x)| sprite.at((x.into(), 0.0)))
}

#[track_caller]
fn expect_row(rig: &mut Rig, drawable: impl Drawable, want: &[Rgba8]) {
    rig.paint((want.len() as u32, 1), |canvas| canvas.draw(drawable)).expect_all(|x, _| want[x as usize]);
}

fn random_draw(random: &mut fastrand::Rng, sprites: &[Sprite]) -> Option<Draw<Detail>> {
    let draw = (random.choice(sprites)?.at((random.f32() * 48.0, random.f32() * 48.0)))
        .rotated(random.f32() * 360.0)
        .scaled(0.5 + random.f32())
        .tinted(Colour::rgba(255, random.u8(..), 255, random.u8(100..)));
    match random.u8(..6) {
        0 => None,
        1 => Some(draw.part(Rect::new(random.u8(..12).into(), 1.0, 4.0, 4.0))),
        2 => Some(draw.corner_colours([Colour::RED, Colour::GREEN, Colour::BLUE, Colour::WHITE])),
        _ => Some(draw.origin((2.0, 3.0))),
    }
}

#[test]
fn a_layer_under_random_edits_looks_like_its_draws() {
    // With a table of 6, some textures are indexed and some are bound.
    for texture_table in [100, 6] {
        let mut rig =
            Rig::with(RendererOptions { page_size: 256, texture_table, ..RendererOptions::default() });
        let sprites: Vec<_> = (0..6u8)
            .map(|index| {
                let picture = image((8, 8), |x, y| [index * 50, x as u8 * 32, y as u8 * 32, 255]);
                rig.create_sprite(&picture, SpriteOptions { own_page: index > 2, ..SpriteOptions::default() })
                    .unwrap()
            })
            .collect();
        let mut random = fastrand::Rng::with_seed(texture_table.into());
        let mut draws: Vec<_> =
            (0..200).map(|index| random_draw(&mut random, &sprites[..1 + index / 34])).collect();
        let layer = rig.create_layer(draws.iter().copied()).unwrap();
        for round in 0..12 {
            let first = random.usize(..200);
            let edited = first..random.usize(first..=200);
            if round % 4 == 3 {
                draws[edited.clone()].fill(None);
                rig.clear_layer(layer, edited).unwrap();
            } else {
                draws[edited.clone()].fill_with(|| random_draw(&mut random, &sprites[round % 6..]));
                rig.update_layer(layer, first, draws[edited].iter().copied()).unwrap();
            }
            let shown = random.usize(..70)..random.usize(120..=200);
            let frozen = rig.paint((48, 48), |canvas| canvas.draw(layer.range(shown.clone())));
            let direct =
                rig.paint((48, 48), |canvas| canvas.draw_all(draws[shown].iter().flatten().copied()));
            frozen.expect_like(&direct, 0);
        }
    }
}

#[test]
fn edits_and_freeing_affect_only_later_draws() {
    let mut rig = Rig::new();
    let [red, green, blue] = [RED, GREEN, BLUE].map(|colour| own_page(&mut rig, colour));
    let layer = rig.create_layer(in_a_row(&[red, red, red])).unwrap();
    let surface = rig.create_surface((3, 3)).unwrap();
    rig.canvas_on(surface).draw(layer);
    rig.update_layer(layer, 1, [green.at((1.0, 0.0))]).unwrap();
    rig.canvas_on(surface).draw(layer.at((0.0, 1.0)));
    rig.update_layer(layer, 0, [Some(blue.at((0.0, 0.0))), None]).unwrap();
    rig.canvas_on(surface).draw(layer.at((0.0, 2.0)));
    rig.free_layer(layer).unwrap();
    let want = [[RED, RED, RED], [RED, GREEN, RED], [BLUE, CLEAR, RED]];
    rig.read(surface).expect_all(|x, y| want[y as usize][x as usize]);
}

#[test]
fn it_is_drawn_under_the_canvass_shader_uniforms_camera_and_depth() {
    let mut rig = Rig::new();
    let white = rig.solid((1, 1), WHITE);
    let shader =
        rig.fragment("uniform float level; void main() { gl_FragColor = vec4(level, v_vColour.gba); }");
    let level = rig.uniform::<f32>(shader, "level").unwrap();
    let layer = rig.create_layer(in_a_row(&[white; 2])).unwrap();
    let picture = rig.paint((8, 2), |canvas| {
        canvas.set_camera(Camera::pixels((4.0, 1.0)));
        canvas.set_shader(shader);
        canvas.set_tint(Colour::BLUE);
        canvas.sort_by_depth(|canvas| {
            canvas.set(level, 0.2);
            canvas.draw(layer);
            canvas.set_depth(5.0);
            canvas.set(level, 0.8);
            canvas.draw(layer.at((1.0, 0.0)));
        });
        assert_eq!(canvas.state().world, Mat4::IDENTITY);
    });
    picture
        .expect_all(|x, _| [[51, 0, 255, 255], [51, 0, 255, 255], [204, 0, 255, 255], CLEAR][x as usize / 2]);
}

#[test]
fn a_shader_that_must_bind_its_textures_gets_each_sprites_own() {
    let mut rig = Rig::new();
    let [red, green] = [RED, GREEN].map(|colour| own_page(&mut rig, colour));
    let code = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, vec2(0.5)) + texture(iChannel1, vec3(1)); }";
    let mut toy = shader::Shadertoy::from(Source::new("test.glsl", code));
    toy.channels[1] = shader::TextureKind::Cube;
    let shader = rig.compiled(Program::shadertoy(toy));
    let layer = rig.create_layer(in_a_row(&[red, red, green, red])).unwrap();
    let picture = rig.paint((4, 1), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(layer);
    });
    picture.expect_all(|x, _| if x == 2 { GREEN } else { RED });
    assert_eq!(rig.stats().draws, 3);
}

#[test]
fn layers_rectangles_tilings_and_panels_take_a_shaders_grid() {
    let mut rig = Rig::new();
    let (sprite, rect) = (rig.solid((8, 8), WHITE), Rect::new(0.0, 0.0, 8.0, 8.0));
    // It moves only vertices halfway down.
    let shader = rig.gamemaker(
        "attribute vec3 in_Position; void main() { float push = abs(in_Position.y - 4.0) < 0.1 ? 8.0 : 0.0;
            gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position + vec3(push, 0, 0), 1); }",
        "void main() { gl_FragColor = vec4(1); }",
    );
    let layer = rig.create_layer([sprite.at(Vec2::ZERO)]).unwrap();
    let draws: [&dyn Fn(&mut Canvas); 4] = [
        &|canvas| canvas.draw(layer),
        &|canvas| canvas.draw(shapes::rectangle(rect)),
        &|canvas| canvas.draw(sprite.tiled(rect)),
        &|canvas| canvas.draw(NineSlice::new(sprite, [0.0; 4]).over(rect)),
    ];
    for draw in draws {
        let picture = rig.paint((16, 8), |canvas| {
            canvas.set_shader(shader);
            canvas.set_shaping(Shaping::grid(Grid::Pixels(4.0)));
            draw(canvas);
        });
        picture.expect_all(|x, y| {
            if (0..8).contains(&(x as i32 - 2 * y.min(7 - y) as i32 - 1)) { WHITE } else { CLEAR }
        });
    }
}

#[test]
fn it_follows_its_sprites_and_can_be_forked() {
    let mut rig = Rig::new();
    let surface = rig.create_surface((1, 1)).unwrap();
    let layer = rig.create_layer([surface.at(Vec2::ZERO)]).unwrap();
    rig.resize_surface(surface, (2, 1)).unwrap();
    rig.canvas_on(surface).clear(Colour::GREEN);
    rig.set_origin(surface, Origin::Pixels(vec2(-1.0, 0.0))).unwrap();
    let mut list = DrawList::new();
    let picture = rig.paint((5, 1), |canvas| {
        canvas.draw(shapes::point(Vec2::ZERO));
        let mut fork = canvas.fork(&mut list);
        fork.set_world(Mat4::from_translation(Vec3::X));
        fork.draw(layer);
        canvas.append(&mut list);
    });
    picture.expect_all(|x, _| [WHITE, CLEAR, GREEN, GREEN, CLEAR][x as usize]);

    rig.canvas_on(surface).draw(layer);
    expect_error(rig.submit(), &["was the target"]);
}

#[test]
fn a_frame_sends_the_same_few_bytes_for_any_number_of_sprites_and_after_any_number_of_edits() {
    let mut rig = Rig::new();
    let (sprite, surface) = (rig.solid((1, 1), RED), rig.create_surface((300, 300)).unwrap());
    let at = |index: u32| sprite.at(((index % 300) as f32, (index / 300) as f32));
    let cost = |rig: &mut Rig, layer| {
        rig.submit().unwrap();
        rig.canvas_on(surface).draw(layer);
        rig.submit().unwrap();
        assert_eq!(rig.stats().draws, 1);
        rig.stats().bytes
    };
    let [small, large] = [2, 90_000].map(|count| rig.create_layer((0..count).map(at)).unwrap());
    let bytes = cost(&mut rig, small);
    assert_eq!(cost(&mut rig, large), bytes);
    rig.read(surface).expect_all(|_, _| RED);

    for round in 0..5000 {
        rig.update_layer(small, round % 2, [at(0).sized((round as f32, 1.0))]).unwrap();
    }
    rig.update_layer(large, 0, (0..5000).map(|index| at(index).sized((index as f32, 1.0)))).unwrap();
    rig.update_layer(large, 0, (0..5000).map(at)).unwrap();
    assert!(cost(&mut rig, small) <= bytes + 256);
    assert_eq!(cost(&mut rig, large), bytes);
}

#[test]
fn bad_edits_and_draws_are_errors_that_change_nothing() {
    let mut rig = Rig::new();
    let [red, green, gone] = [RED, GREEN, BLUE].map(|colour| rig.solid((1, 1), colour));
    let layer = rig.create_layer(in_a_row(&[red, gone])).unwrap();
    rig.free_sprite(gone).unwrap();
    expect_error(rig.try_paint((2, 1), |canvas| canvas.draw(layer)), &["sprite", "freed"]);
    rig.clear_layer(layer, 1..).unwrap();

    expect_error(rig.update_layer(layer, 0, in_a_row(&[green, gone])), &["freed"]);
    expect_error(rig.update_layer(layer, 1, in_a_row(&[green; 2])), &["room for 1"]);
    expect_error(rig.update_layer(layer, 0, in_a_row(&[green; 3]).filter(|_| true)), &["room for 2"]);
    expect_error(rig.update_layer(layer, usize::MAX, [LayerItem::EMPTY]), &["layer of 2"]);
    expect_error(rig.update_layer(layer, 0, [green.at(Vec2::ZERO).grid(2, 2)]), &["grid", "set_shaping"]);
    expect_error(rig.clear_layer(layer, ..=usize::MAX), &["layer of 2"]);
    expect_error(rig.create_layer(std::iter::repeat(LayerItem::EMPTY)), &["16777216"]);
    expect_error(rig.try_paint((2, 1), |canvas| canvas.draw(layer.range(1..3))), &["1..3", "layer of 2"]);
    rig.free_sprite(green).unwrap();
    expect_row(&mut rig, layer, &[RED, CLEAR]);
    expect_row(&mut rig, layer.range(1..1), &[CLEAR; 2]);
    expect_row(&mut rig, layer.at((f32::NAN, 0.0)), &[CLEAR; 2]);
    let empty = rig.create_layer(in_a_row(&[])).unwrap();
    expect_row(&mut rig, empty, &[CLEAR]);

    rig.free_layer(layer).unwrap();
    expect_error(rig.free_layer(layer), &["layer", "freed"]);
    expect_error(rig.clear_layer(layer, ..), &["layer", "freed"]);
    expect_error(rig.try_paint((2, 1), |canvas| canvas.draw(layer)), &["layer", "freed"]);
}
