//! A surface holds what was drawn on it, whoever reads it.

use super::*;
use crate::engine::Engine;

const HALF_ORANGE: Rgba8 = [255, 128, 0, 128];

/// What a shader's sampler and its own texture give, made opaque.
fn read_by_shader(rig: &mut Rig, surface: Surface, blend: Blend) -> [Rgba8; 2] {
    let shader = rig.fragment(
        "uniform sampler2D u_other;
        void main() {
            vec4 texel = gl_FragCoord.x < 1.0 ? texture2D(gm_BaseTexture, v_vTexcoord) : texture2D(u_other, vec2(0.5));
            gl_FragColor = vec4(texel.rgb, 1.0);
        }",
    );
    rig.set_texture(shader, "u_other", surface, Sampling::NEAREST).unwrap();
    let picture = rig.paint((2, 1), |canvas| {
        canvas.set_shader(shader);
        canvas.set_blend(blend);
        canvas.cover(surface);
    });
    [0, 1].map(|x| picture.at(x, 0))
}

#[test]
fn a_read_depends_on_how_the_surface_was_drawn_and_not_on_the_readers_blend() {
    let mut rig = Rig::new();
    for (drawn_with, read, saved) in [
        (Blend::NORMAL, [255, 128, 0, 255], HALF_ORANGE),
        (Blend::OFF, [255, 128, 0, 255], HALF_ORANGE),
        (Blend::BM_NORMAL, [128, 64, 0, 255], [128, 64, 0, 64]),
        (Blend::BM_ADD, [128, 64, 0, 255], [128, 64, 0, 64]),
        (Blend::ADD, [128, 64, 0, 255], HALF_ORANGE),
    ] {
        let drawn = surface(&mut rig, (1, 1), |canvas| fill(canvas, drawn_with, ALL, HALF_ORANGE));
        for reader in [Blend::NORMAL, Blend::OFF, Blend::BM_NORMAL, Blend::PREMULTIPLIED] {
            let got = read_by_shader(&mut rig, drawn, reader);
            assert!(got.iter().all(|&got| distance(got, read) <= 1), "{drawn_with:?}, {reader:?}: {got:?}");
        }
        let got = rig.read(drawn).0.to_image()[(0, 0)].0;
        assert!(distance(got, saved) <= 1, "{drawn_with:?} is saved as {got:?}");
    }
}

#[test]
fn a_data_surface_is_never_converted() {
    let mut rig = Rig::new();
    let data = rig.create_surface_with((1, 1), SurfaceOptions::default().data()).unwrap();
    rig.canvas_on(data).clear(Colour::from(HALF_ORANGE));
    rig.read(data).expect(0, 0, HALF_ORANGE);
    assert_eq!(read_by_shader(&mut rig, data, Blend::NORMAL), [[255, 128, 0, 255]; 2]);
}

#[test]
fn any_mix_of_paint_and_light_is_the_same_through_surfaces() {
    let mut rig = Rig::new();
    let copy =
        rig.fragment("void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord) * v_vColour; }");
    let mut random = fastrand::Rng::with_seed(9);
    for round in 0..12 {
        let mut stroke = || {
            let area =
                Rect::at([(); 2].map(|()| random.u8(..6) as f32), [(); 2].map(|()| random.u8(2..8) as f32));
            // Light stays dim, since a sum that saturates depends on its order.
            let (blend, most) = if random.bool() { (Blend::ADD, 30) } else { (Blend::NORMAL, 130) };
            (blend, area, [random.u8(..most), random.u8(..most), random.u8(..most), random.u8(..)])
        };
        let strokes = [(); 5].map(|()| stroke());
        let scene = |canvas: &mut Canvas| {
            strokes.iter().for_each(|&(blend, area, colour)| fill(canvas, blend, area, colour))
        };
        let direct = rig.paint((8, 8), |canvas| {
            canvas.clear(BACKDROP);
            scene(canvas);
        });
        let format = [Format::Rgba8, Format::Rgba16Float][round % 2];
        let inner = rig.create_surface_with((8, 8), SurfaceOptions::default().format(format)).unwrap();
        scene(&mut rig.canvas_on(inner));
        let outer = surface(&mut rig, (8, 8), |canvas| {
            canvas.set_shader((round % 3 == 0).then_some(copy));
            canvas.draw(inner.at(Vec2::ZERO));
        });
        seen(&mut rig, outer).expect_like(&direct, 3);
    }
}

#[test]
fn light_on_a_surface_fades_with_its_draw_and_adds_under_every_adding_mode() {
    let mut rig = Rig::new();
    let light = surface(&mut rig, (1, 1), |canvas| fill(canvas, Blend::ADD, ALL, [80, 40, 0, 255]));
    for blend in [Blend::NORMAL, Blend::ADD, Blend::BM_ADD] {
        let picture = rig.paint((1, 1), |canvas| {
            canvas.clear(BACKDROP);
            canvas.set_blend(blend);
            canvas.draw(light.at(Vec2::ZERO).alpha(0.5));
        });
        picture.expect(0, 0, [80, 90, 100, 255]);
    }
}

#[test]
fn blends_that_take_premultiplied_colour_still_get_it_from_a_surface() {
    let mut rig = Rig::new();
    let paint = surface(&mut rig, (1, 1), |canvas| fill(canvas, Blend::NORMAL, ALL, HALF_ORANGE));
    let want = seen(&mut rig, paint);
    for blend in [Blend::PREMULTIPLIED, Blend::factors(Factor::One, Factor::InvSrcAlpha)] {
        for shaded in [false, true] {
            let picture = rig.paint((1, 1), |canvas| {
                canvas.clear(BACKDROP);
                canvas.set_blend(blend);
                if shaded {
                    canvas.set_effect(effects::PassThrough);
                }
                canvas.draw(paint.at(Vec2::ZERO));
            });
            picture.expect_like(&want, 1);
        }
    }
}

#[test]
fn copies_holes_and_resizes_keep_what_a_surface_holds() {
    let mut rig = Rig::new();
    for blend in [Blend::NORMAL, Blend::ADD, Blend::BM_NORMAL] {
        let source = surface(&mut rig, (2, 1), |canvas| fill(canvas, blend, ALL, HALF_ORANGE));
        let (want, all) = (seen(&mut rig, source).at(0, 0), PixelRect::new(0, 0, 2, 1));
        let drawn = surface(&mut rig, (2, 1), |canvas| {
            canvas.set_blend(Blend::OFF);
            canvas.draw(source.at(Vec2::ZERO));
        });
        let copied = surface(&mut rig, (2, 1), |canvas| fill(canvas, Blend::BM_ADD, ALL, HALF_ORANGE));
        rig.copy_surface(source, all, copied, (0, 0)).unwrap();
        let sprite = rig.create_sprite_from_surface(source, all, SpriteOptions::default()).unwrap();
        fill(&mut rig.canvas_on(source), Blend::OFF, Rect::new(1.0, 0.0, 1.0, 1.0), CLEAR);
        rig.resize_surface(source, (3, 3)).unwrap();
        for picture in [drawn.sprite(), copied.sprite(), sprite, source.sprite()] {
            seen(&mut rig, picture).expect(0, 0, want);
        }
        seen(&mut rig, source).expect(1, 0, BACKDROP.into());
    }
}

#[test]
fn a_clear_starts_afresh_also_within_one_canvas_and_in_a_fork() {
    let mut rig = Rig::new();
    let scratch = rig.create_surface((1, 1)).unwrap();
    let use_scratch = |canvas: &mut Canvas, blend, x| {
        canvas.on(scratch, |canvas| {
            canvas.clear(Colour::TRANSPARENT);
            fill(canvas, blend, ALL, [200, 200, 200, 128]);
        });
        canvas.set_blend(Blend::NORMAL);
        canvas.draw(scratch.at((x, 0.0)));
    };
    let mut list = DrawList::new();
    let picture = rig.paint((5, 1), |canvas| {
        canvas.clear(Colour::BLACK);
        use_scratch(canvas, Blend::NORMAL, 0.0);
        use_scratch(canvas, Blend::BM_NORMAL, 1.0);
        use_scratch(canvas, Blend::NORMAL, 2.0);
        use_scratch(&mut canvas.fork(&mut list), Blend::BM_NORMAL, 3.0);
        canvas.append(&mut list);
        canvas.draw(scratch.at((4.0, 0.0)));
    });
    // GameMaker's own mode has the alpha applied three times: to the colour, to itself, and when drawn back.
    picture.expect_all(|x, _| [100, 25, 100, 25, 25].map(|grey| [grey, grey, grey, 255])[x as usize]);
}

#[test]
fn a_discarded_draw_does_not_change_what_a_surface_holds() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let paint = renderer.create_surface((1, 1)).unwrap();
    fill(&mut renderer.canvas_on(paint), Blend::NORMAL, ALL, HALF_ORANGE);
    engine.flush(&mut renderer).unwrap();
    fill(&mut renderer.canvas_on(paint), Blend::BM_ADD, ALL, HALF_ORANGE);
    // SAFETY: the command buffer is recording, and is never submitted.
    unsafe {
        let recording = renderer.record(engine.begin()).unwrap();
        assert!(!renderer.shared_image(paint).unwrap().premultiplied);
        renderer.discarded(recording).unwrap();
    }
    assert!(renderer.shared_image(paint).unwrap().premultiplied);
}

#[test]
fn an_exact_draw_leaves_the_paint_around_it_as_it_looked() {
    let mut rig = Rig::new();
    let over = Blend::BM_NORMAL.alpha_factors(Factor::One, Factor::InvSrcAlpha);
    let paint = surface(&mut rig, (2, 1), |canvas| fill(canvas, Blend::NORMAL, ALL, HALF_ORANGE));
    let want = seen(&mut rig, paint).at(0, 0);
    let corner = Rect::new(1.0, 0.0, 1.0, 1.0);
    for exact in [Blend::BM_SUBTRACT, Blend::BM_ADD, Blend::BM_NORMAL, Blend::OFF] {
        for draws in [
            [(Blend::NORMAL, ALL), (exact, corner)],
            [(exact, corner), (Blend::NORMAL, ALL)],
            [(over, ALL), (exact, corner)],
        ] {
            let mixed = surface(&mut rig, (2, 1), |canvas| {
                draws.into_iter().for_each(|(blend, area)| fill(canvas, blend, area, HALF_ORANGE));
            });
            seen(&mut rig, mixed).expect(0, 0, want);
            let passed = rig.create_surface((2, 1)).unwrap();
            rig.post_process(mixed, passed, &[effects::PassThrough]).unwrap();
            seen(&mut rig, passed).expect(0, 0, want);
            assert_eq!(rig.read(mixed).0.to_image().as_raw(), rig.read(mixed).0.bytes());
        }
    }
}

#[test]
fn light_survives_further_taps_a_sampler_and_a_sibling_fork() {
    let mut rig = Rig::new();
    let scene = |canvas: &mut Canvas| {
        fill(canvas, Blend::NORMAL, Rect::new(0.0, 0.0, 2.0, 1.0), [0, 0, 90, 100]);
        fill(canvas, Blend::ADD, Rect::new(1.0, 0.0, 2.0, 1.0), [120, 40, 0, 255]);
    };
    let lit = surface(&mut rig, (4, 1), scene);
    let want = seen(&mut rig, lit);
    let taps = rig.fragment(
        "uniform sampler2D u_lit; uniform float u_none;
        void main() { gl_FragColor = texture2D(u_lit, v_vTexcoord) + u_none * texture2D(u_lit, v_vTexcoord + 0.25); }",
    );
    rig.set_texture(taps, "u_lit", lit, Sampling::NEAREST).unwrap();
    let (white, scratch) = (rig.white(), surface(&mut rig, (4, 1), |canvas| canvas.clear(Colour::RED)));
    let sampled = rig.paint((4, 1), |canvas| {
        canvas.clear(BACKDROP);
        canvas.set_shader(taps);
        canvas.cover(white);
    });
    sampled.expect_like(&want, 1);

    let [mut first, mut second] = [(); 2].map(|()| DrawList::new());
    let forked = rig.paint((4, 1), |canvas| {
        canvas.clear(BACKDROP);
        canvas.fork(&mut first).on(scratch, |canvas| {
            canvas.clear(Colour::TRANSPARENT);
            scene(canvas);
        });
        canvas.fork(&mut second).draw(scratch.at(Vec2::ZERO));
        [&mut first, &mut second].into_iter().for_each(|list| canvas.append(list));
    });
    forked.expect_like(&want, 1);
}

#[test]
fn a_float_surface_fades_like_one_of_bytes_after_exact_additions() {
    let mut rig = Rig::new();
    for background in [Colour::BLACK, Colour::TRANSPARENT] {
        let [bytes, floats] = [Format::Rgba8, Format::Rgba16Float].map(|format| {
            let lit = rig.create_surface_with((1, 1), SurfaceOptions::default().format(format)).unwrap();
            let mut canvas = rig.canvas_on(lit);
            canvas.clear(background);
            (0..3).for_each(|_| fill(&mut canvas, Blend::BM_ADD, ALL, [60, 30, 10, 255]));
            rig.paint((1, 1), |canvas| {
                canvas.clear(BACKDROP);
                canvas.draw(lit.at(Vec2::ZERO).alpha(0.25));
            })
        });
        floats.expect_like(&bytes, 1);
    }
}
