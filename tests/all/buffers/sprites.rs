//! Sprites whose instances are in a buffer.

use super::*;

#[test]
fn they_look_like_ordinary_sprites_under_any_settings() {
    let mut rig = Rig::new();
    let marked = |blue| move |x, y| [40 * x as u8, 40 * y as u8, blue, if x == 0 { 0 } else { 200 }];
    let sprites = [rig.sprite((6, 4), marked(0)), rig.sprite((3, 5), marked(255)), rig.solid((2, 2), CLEAR)];
    let mut dice = fastrand::Rng::with_seed(1);
    let instances = [(); 30].map(|()| SpriteInstance {
        scale: Vec2::new(dice.f32() * 4.0 - 2.0, dice.f32() + 0.5),
        degrees: dice.f32() * 360.0,
        colour: Colour::rgba(dice.u8(..), 255, dice.u8(..), dice.u8(128..)),
        spare: dice.u32(..),
        ..SpriteInstance::new(dice.u32(..3), (dice.f32() * 32.0, dice.f32() * 32.0))
    });
    let buffer = rig.create_buffer("instances", &instances).unwrap();
    let shader = rig.fragment("uniform float gain; void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord).bgra * gain; }");
    rig.set_uniform(shader, "gain", &[0.8]).unwrap();
    let settings: [&dyn Fn(&mut Canvas); 4] = [
        &|_| (),
        &|canvas| {
            canvas.set_blend(Blend::ADD);
            canvas.set_sampling(Sampling::LINEAR);
            canvas.set_tint(Colour::rgba(255, 128, 255, 255));
            canvas.set_world(Mat4::from_translation(Vec3::X));
        },
        &|canvas| canvas.set_shader(shader),
        &|canvas| canvas.set_effect(effects::Outline::default()),
    ];
    for set_up in settings {
        let ordinary = rig.paint((32, 32), |canvas| {
            set_up(canvas);
            for SpriteInstance { position, scale, degrees, colour, sprite, .. } in instances {
                canvas.draw(
                    sprites[sprite as usize].at(position).scaled_by(scale).rotated(degrees).tinted(colour),
                );
            }
        });
        assert!(ordinary.count(|pixel| pixel != CLEAR) > 100);
        let picture = rig.paint((32, 32), |canvas| {
            set_up(canvas);
            canvas.draw(buffer.sprites(&sprites));
        });
        picture.expect_like(&ordinary, 0);
    }
}

#[test]
fn they_choose_among_pages_and_any_other_number_shows_nothing() {
    let mut rig = Rig::new();
    let own = rig.create_texture((1, 1), &GREEN, TextureOptions::default()).unwrap();
    let sprites = [rig.solid((1, 1), RED), own, rig.solid((1, 1), BLUE)];
    let numbers = [2, 1, 0, 3, u32::MAX, 1];
    let instances =
        Vec::from_iter((0u8..).zip(numbers).map(|(x, number)| SpriteInstance::new(number, (x.into(), 0.0))));
    let (buffer, surface) =
        (rig.create_buffer("instances", &instances).unwrap(), rig.create_surface((6, 1)).unwrap());
    let mut state = State::default();
    state.blend = Blend::SCREEN;
    rig.prepare_buffer_sprites(surface, &state).unwrap();
    let pipelines = rig.memory().pipelines_created;
    let mut canvas = rig.canvas_on(surface);
    canvas.set_blend(state.blend);
    canvas.draw(buffer.sprites(&sprites));
    rig.submit().unwrap();
    assert_eq!((rig.stats().draws, rig.stats().sprites), (if rig.indexes_textures() { 1 } else { 2 }, 6));
    assert_eq!(rig.memory().pipelines_created, pipelines);
    rig.read(surface).expect_all(row([BLUE, GREEN, RED, CLEAR, CLEAR, GREEN]));
}

#[test]
fn those_of_several_pages_keep_their_order_or_are_refused() {
    let mut rig = Rig::new();
    let sprites =
        [rig.solid((1, 1), RED), rig.create_texture((1, 1), &GREEN, TextureOptions::default()).unwrap()];
    let buffer =
        rig.create_buffer("pile", &[1, 0].map(|number| SpriteInstance::new(number, Vec2::ZERO))).unwrap();
    let drawn = rig.try_paint((1, 1), |canvas| canvas.draw(buffer.sprites(&sprites)));
    match rig.indexes_textures() {
        true => drawn.unwrap().expect(0, 0, RED),
        false => expect_error(drawn, &["several pages", "one sheet"]),
    }
}

#[test]
fn a_bad_draw_is_an_error() {
    let mut rig = Rig::new();
    let (dot, freed) = (rig.solid((1, 1), RED), rig.solid((1, 1), RED));
    rig.free_sprite(freed).unwrap();
    let buffer = rig.create_buffer("instances", &[SpriteInstance::new(0, Vec2::ZERO)]).unwrap();
    let mut refuse =
        |draw: BufferSprites, words| expect_error(rig.try_paint((1, 1), |canvas| canvas.draw(draw)), words);
    refuse(buffer.sprites(&[]), &["1 to 65536", "not 0"]);
    refuse(buffer.sprites(&[dot, freed]), &["freed"]);
    refuse(buffer.range(..20).sprites(&[dot]), &["32 bytes each", "20 bytes"]);
    refuse(buffer.sprites(&[dot]).indirect(buffer), &["no host's buffer"]);

    let old = rig.compiled(Program::from_precompiled(include_bytes!("../../fixtures/released/grade.ashfx")));
    let drawn = rig.try_paint((1, 1), |canvas| {
        canvas.set_shader(old);
        canvas.draw(buffer.sprites(&[dot]));
    });
    expect_error(drawn, &["interface version 1", "compile it from source"]);
}
