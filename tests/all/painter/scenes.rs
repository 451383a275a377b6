//! Sprites, shapes, text, layers and blend modes.

use super::*;

#[test]
fn sprites_at_any_angle_look_the_same() {
    let mut executors = Executors::new();
    for sampling in [Sampling::NEAREST, Sampling::LINEAR] {
        executors.compare(&format!("sprites {:?}", sampling.filter), Nearly, |rig| {
            let (sprite, rng) = (shaded(rig), &mut Rng::with_seed(1));
            let other =
                rig.create_sprite(&image((9, 9), |x, _| [250, 28 * x as u8, 9, 255]), SpriteOptions::exact());
            rig.paint(SIZE, |canvas| {
                canvas.set_sampling(sampling);
                for sprite in [sprite, other.unwrap(), sprite] {
                    scatter(canvas, sprite, 30, rng);
                }
            })
        });
    }
}

#[test]
fn shapes_and_text_look_the_same() {
    Executors::new().compare("shapes", Nearly, |rig| {
        let (sprite, rng) = (speckled(rig, (9, 9)), &mut Rng::with_seed(2));
        rig.paint(SIZE, |canvas| {
            canvas.clear(Colour::rgb(20, 40, 60));
            for turn in 0..6 {
                let rect = Rect::at(point(rng).round(), (40.0, 25.0));
                let (points, colours) = ([(); 6].map(|()| point(rng)), [(); 4].map(|()| translucent(rng)));
                canvas.draw(NineSlice::new(sprite, [2.0; 4]).repeating_edges().repeating_middle().over(rect));
                canvas.draw(shapes::polygon(&points).tinted(translucent(rng)).alpha(0.5));
                canvas.draw(shapes::polyline(&points).width(3.0).round().tinted(solid(rng)));
                canvas.draw(shapes::rectangle(rect.moved(Vec2::splat(30.0))).corner_colours(colours));
                canvas.draw(shapes::rectangle(rect).rounded(6.0).outlined(2.0).tinted(solid(rng)));
                canvas.draw(shapes::circle(point(rng), 14.0).tinted(translucent(rng)));
                canvas.draw(shapes::line(point(rng), point(rng)));
                let label = canvas.default_font().text("Tiles 12").at(point(rng).round()).size(16.0);
                canvas.draw(label.rotated(25.0 * (turn % 3) as f32).tinted(solid(rng)));
            }
        })
    });
}

#[test]
fn layers_tilemaps_and_long_batches_share_a_painting() {
    let mut executors = Executors::new();
    // The long batches go to mapped memory from the second frame on.
    for frame in 0..4 {
        executors.compare(&format!("layers {frame}"), Same, |rig| {
            let (sprite, rng) = (speckled(rig, (8, 8)), &mut Rng::with_seed(3));
            let layer = rig.create_layer((0..150).map(|_| sprite.at(point(rng).round()))).unwrap();
            let tile = |cell: glam::UVec2| {
                (cell.x % 3 != cell.y % 4).then(|| Tile::new(0).mirrored(cell.x > 5, false))
            };
            let map = rig.create_tilemap(&[sprite], (15, 12), tile).unwrap();
            rig.paint(SIZE, |canvas| {
                canvas.draw(map.at((3.0, 5.0)));
                canvas.draw_all((0..300).map(|_| sprite.at(point(rng).round())));
                canvas.draw(layer.at((7.0, 0.0)).range(20..));
                canvas.draw(sprite.at((50.0, 50.0)).scaled(3.0));
                canvas.draw(layer.range(..20));
            })
        });
    }
}

#[test]
fn every_blend_mode_and_mask_looks_the_same() {
    use {Blend as B, Factor as F};

    let named =
        [B::NORMAL, B::ADD, B::SUBTRACT, B::MULTIPLY, B::SCREEN, B::MAX, B::ERASE, B::PREMULTIPLIED, B::OFF];
    let exact = [
        B::BM_NORMAL,
        B::BM_ADD,
        B::BM_MAX,
        B::BM_SUBTRACT,
        B::BM_SUBTRACT_2024,
        B::BM_MIN,
        B::BM_REVERSE_SUBTRACT,
    ];
    let free = [
        B::factors(F::SrcColour, F::DestAlpha).alpha_factors(F::InvDestAlpha, F::DestColour),
        B::factors(F::SrcAlphaSat, F::InvDestColour),
    ];
    let modes = named.into_iter().chain(exact).chain(free).map(|blend| (blend, ColourMask::RGBA));
    let masks =
        [(B::NORMAL, ColourMask::R | ColourMask::A), (B::ADD, ColourMask::G), (B::OFF, ColourMask::RGB)];
    let mut executors = Executors::new();
    for (index, (blend, mask)) in modes.chain(masks).enumerate() {
        executors.compare(&format!("blend {index}"), Rounded, |rig| {
            let (sprite, surface) = (shaded(rig), rig.create_surface((16, 16)).unwrap());
            rig.canvas_on(surface).draw(sprite.at(Vec2::ZERO).tinted(Colour::GREEN));
            rig.paint((48, 32), |canvas| {
                canvas.draw(sprite.at((32.0, 0.0)).scaled(2.0).rotated(270.0));
                canvas.set_blend(blend);
                canvas.set_colour_mask(mask);
                canvas.draw(sprite.at((2.0, 3.0)).alpha(0.8));
                // A surface is premultiplied, which each blend mode reads in its own way.
                canvas.draw(surface.at((20.0, 12.0)));
            })
        });
    }
}

#[test]
fn blend_modes_that_alternate_look_the_same() {
    Executors::new().compare("alternating", Nearly, |rig| {
        let (sprite, rng) = (shaded(rig), &mut Rng::with_seed(4));
        let modes =
            [Blend::NORMAL, Blend::ADD, Blend::MULTIPLY, Blend::SCREEN, Blend::ERASE, Blend::BM_NORMAL];
        rig.paint(SIZE, |canvas| {
            canvas.clear(Colour::rgba(90, 60, 30, 200));
            for _ in 0..120 {
                canvas.set_blend(modes[rng.usize(..modes.len())]);
                canvas.draw(sprite.at(point(rng).round()).tinted(translucent(rng)));
            }
        })
    });
}

/// Enough layers for the painter to start from the front.
#[test]
fn what_is_hidden_makes_no_difference() {
    let mut executors = Executors::new();
    // Solid, smoky, and so faint that rounding after each layer decides the picture; then each with some light.
    for (alpha, glows) in [(1.0, false), (0.5, false), (0.02, false), (1.0, true), (0.5, true)] {
        let likeness = if (alpha, glows) == (1.0, false) { Same } else { Nearly };
        executors.compare(&format!("deep {alpha} {glows}"), likeness, |rig| {
            let (sprite, rng) = (speckled(rig, (16, 16)), &mut Rng::with_seed(5));
            rig.paint((60, 50), |canvas| {
                canvas.clear(Colour::rgb(200, 220, 240));
                for index in 0..400 {
                    canvas.set_blend(if glows && index % 9 == 0 { Blend::ADD } else { Blend::NORMAL });
                    canvas.draw(sprite.at((point(rng) / 2.0).round() - 25.0).scaled(3.0).alpha(alpha));
                }
            })
        });
    }
}

#[test]
fn a_million_sprites_may_lie_on_one_tile() {
    let mut executors = Executors::new();
    let is_software = executors.painter.device().properties().device_type == ash::vk::PhysicalDeviceType::CPU;
    let count = if is_software { 30_000 } else { 1_000_000 };
    // Each sprite of the second kind counts, and none hides another.
    for blend in [Blend::NORMAL, Blend::factors(Factor::InvDestColour, Factor::InvSrcColour)] {
        executors.compare("pile", Same, |rig| {
            let (white, rng) = (rig.white(), &mut Rng::with_seed(6));
            rig.paint((40, 40), |canvas| {
                canvas.set_blend(blend);
                for _ in 0..count {
                    let (at, bits) = (vec2(rng.u8(16..29).into(), rng.u8(16..29).into()), rng.u8(..));
                    let [red, green, blue] = [1, 2, 4].map(|bit| if bits & bit == 0 { 0 } else { 255 });
                    canvas.draw(white.at(at).scaled(4.0).tinted(Colour::rgb(red, green, blue)));
                }
            })
        });
    }
    let bytes = |rig: &Rig| rig.memory().frame_bytes;
    assert!(bytes(&executors.painter) < bytes(&executors.rasteriser) + (128 << 20));
}

#[test]
fn edits_mipmaps_and_lost_draws_keep_their_order() {
    Executors::new().compare_any("edits", Rounded, |rig| {
        let (sprite, options) =
            (speckled(rig, (8, 8)), SurfaceOptions { mipmaps: true, ..Default::default() });
        let small = rig.create_surface_with((32, 32), options).unwrap();
        let layer = rig.create_layer([sprite.at(Vec2::ZERO)]).unwrap();
        rig.canvas_on(small).draw(layer.at((20.0, 20.0)));
        rig.lose_draws();
        for place in [0.0, 9.0] {
            rig.update_layer(layer, 0, [sprite.at(Vec2::splat(place)).scaled(2.0)]).unwrap();
            rig.canvas_on(small).draw(layer);
        }
        rig.paint(SIZE, |canvas| {
            canvas.build_mipmaps(small);
            canvas.draw(small.at(Vec2::ZERO));
            canvas.set_sampling(Sampling::MIPMAP);
            canvas.draw(small.at((40.0, 40.0)).scaled(0.25));
        })
    });
}
