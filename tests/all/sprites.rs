//! Placing sprites, and the pages that they live on.

use ashfx::glam::{Vec2, vec2};
use ashfx::*;

use crate::common::*;

/// Every pixel differs, so any flip or shift shows.
fn marked(x: u32, y: u32) -> Rgba8 {
    [20 + 28 * x as u8, 20 + 28 * y as u8, 99, 255]
}

/// `inside` of the pixel's offset within a rectangle, and transparent outside.
fn within(rect: PixelRect, inside: impl Fn(u32, u32) -> Rgba8) -> impl Fn(u32, u32) -> Rgba8 {
    move |x, y| {
        let (x, y) = (x.wrapping_sub(rect.position.x as u32), y.wrapping_sub(rect.position.y as u32));
        if x < rect.size.x && y < rect.size.y { inside(x, y) } else { CLEAR }
    }
}

#[test]
fn origin_scale_rotation_and_tint() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((4, 2), marked);
    let mut check = |draw: Draw, rect, want: &dyn Fn(u32, u32) -> Rgba8| {
        rig.paint((20, 20), |canvas| canvas.draw(draw)).expect_all(within(rect, want));
    };
    let at = sprite.at((10.0, 10.0));
    check(at, PixelRect::new(10, 10, 4, 2), &marked);
    check(at.scaled_by((2.0, 3.0)), PixelRect::new(10, 10, 8, 6), &|x, y| marked(x / 2, y / 3));
    check(at.mirrored(true, false), PixelRect::new(6, 10, 4, 2), &|x, y| marked(3 - x, y));
    check(at.rotated(90.0), PixelRect::new(10, 6, 2, 4), &|x, y| marked(3 - y, x));
    check(at.rotated(-540.0), PixelRect::new(6, 8, 4, 2), &|x, y| marked(3 - x, 1 - y));
    check(at.tinted(Colour::rgb(255, 0, 51)), PixelRect::new(10, 10, 4, 2), &|x, y| {
        [marked(x, y)[0], 0, 20, 255]
    });

    rig.set_origin(sprite, Origin::CENTRE).unwrap();
    let picture = rig.paint((20, 20), |canvas| canvas.draw(at.scaled_by((2.0, 1.0)).rotated(90.0)));
    picture.expect_all(within(PixelRect::new(9, 6, 2, 8), |x, y| marked(3 - y / 2, x)));
}

#[test]
fn parts_stretches_and_free_quads() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((8, 8), marked);
    let mut check = |draw: Draw<Detail>, rect, want: &dyn Fn(u32, u32) -> Rgba8| {
        rig.paint((20, 20), |canvas| canvas.draw(draw)).expect_all(within(rect, want));
    };
    let at = sprite.at((5.0, 6.0));
    check(at.part(Rect::new(2.0, 3.0, 4.0, 2.0)), PixelRect::new(5, 6, 4, 2), &|x, y| marked(x + 2, y + 3));
    check(at.part(Rect::new(6.0, -1.0, 4.0, 2.0)), PixelRect::new(5, 7, 2, 1), &|x, y| marked(x + 6, y));
    check(at.origin((4.0, 1.0)), PixelRect::new(1, 5, 8, 8), &marked);
    check(at.grid(3, 5), PixelRect::new(5, 6, 8, 8), &marked);
    check(sprite.stretched(Rect::new(2.0, 1.0, 16.0, 8.0)), PixelRect::new(2, 1, 16, 8), &|x, y| {
        marked(x / 2, y)
    });
    let transposed = [vec2(2.0, 2.0), vec2(2.0, 10.0), vec2(10.0, 10.0), vec2(10.0, 2.0)];
    check(sprite.quad(transposed), PixelRect::new(2, 2, 8, 8), &|x, y| marked(y, x));
}

#[test]
fn corner_colours_split_from_top_left_to_bottom_right() {
    let mut rig = Rig::new();
    let white = rig.solid((16, 16), WHITE);
    let colours = [Colour::BLACK, Colour::RED, Colour::BLACK, Colour::GREEN];
    let picture = rig.paint((16, 16), |canvas| canvas.draw(white.at(Vec2::ZERO).corner_colours(colours)));
    let ramp = |steps: u32| (steps as f32 * 255.0 / 16.0).round() as u8;
    picture.expect_all(|x, y| [ramp(x.saturating_sub(y)), ramp(y.saturating_sub(x)), 0, 255]);
}

#[test]
fn neighbours_never_bleed_and_tiles_have_no_seam() {
    let mut rig = Rig::new();
    let [_, red, _] = [GREEN, RED, GREEN].map(|colour| rig.solid((8, 8), colour));
    for sampling in [Sampling::NEAREST, Sampling::LINEAR, Sampling::MIPMAP, Sampling::LINEAR.repeating()] {
        let picture = rig.paint((80, 80), |canvas| {
            canvas.set_sampling(sampling);
            for index in 0..16 {
                let cell = vec2((index % 4) as f32, (index / 4) as f32) - 1.0;
                canvas.draw(red.at(cell * 8.0 * 3.7 + 0.3).scaled(3.7));
            }
        });
        picture.expect_all(|_, _| RED);
    }
}

#[test]
fn filtering_shows_no_dark_fringe() {
    let mut rig = Rig::new();
    let dot = rig.sprite((3, 3), |x, y| if (x, y) == (1, 1) { WHITE } else { CLEAR });
    let block = rig.solid((2, 2), WHITE);
    let picture = rig.paint((24, 24), |canvas| {
        canvas.clear(Colour::WHITE);
        canvas.set_sampling(Sampling::LINEAR);
        canvas.draw(dot.at(Vec2::ZERO).scaled(8.0));
        canvas.draw(block.at((8.0, 8.0)).scaled(4.0).margin(1.0));
    });
    picture.expect_all(|_, _| WHITE);
}

#[test]
fn cropping_changes_no_pixel() {
    let mut rig = Rig::new();
    let block = image((32, 32), within(PixelRect::new(20, 4, 8, 8), marked));
    let origin = Origin::Pixels(vec2(16.0, 12.0));
    let [whole, cropped, alone] = [(false, false), (true, false), (true, true)].map(|(crop, own_page)| {
        rig.create_sprite(&block, SpriteOptions { origin, crop, own_page, ..Default::default() }).unwrap()
    });
    for sampling in [Sampling::NEAREST, Sampling::LINEAR] {
        let [want, pictures @ ..] = [whole, cropped, alone].map(|sprite| {
            rig.paint((128, 64), |canvas| {
                canvas.set_sampling(sampling);
                canvas.draw(sprite.at((32.0, 32.0)).scaled(2.0).mirrored(true, false).rotated(90.0));
                canvas.draw(sprite.at((80.0, 40.0)).corner_colours([
                    Colour::RED,
                    Colour::BLUE,
                    Colour::WHITE,
                    Colour::GREEN,
                ]));
                canvas.draw(sprite.at((100.0, 0.0)).part(Rect::new(16.0, 0.0, 8.0, 8.0)));
            })
        });
        assert!(want.count(|pixel| pixel[3] == 255) > 200);
        pictures.iter().for_each(|picture| picture.expect_like(&want, 1));
    }
    assert_eq!(rig.uvs_of(whole).unwrap().to_array()[4..], [0.0, 0.0, 1.0, 1.0]);
    let uvs = rig.uvs_of(cropped).unwrap();
    assert_eq!(uvs.to_array()[4..], [19.0, 3.0, 10.0 / 32.0, 10.0 / 32.0]);
    assert_eq!((uvs.rect.size(), uvs.texel_size), (Vec2::splat(10.0 / 256.0), Vec2::splat(1.0 / 256.0)));
}

#[test]
fn a_margin_makes_room_for_an_outline() {
    let mut rig = Rig::new();
    let [_, red, _] = [GREEN, RED, GREEN].map(|colour| rig.solid((8, 8), colour));
    let outline = rig.fragment(
        "void main() {
            vec4 most = vec4(0.0);
            for (float y = -1.0; y < 2.0; y++) for (float x = -1.0; x < 2.0; x++)
                most = max(most, texture2D(gm_BaseTexture, v_vTexcoord + vec2(x, y) * ash_TexelSize));
            gl_FragColor = most;
        }",
    );
    for (margin, wrap) in [(1.0, Wrap::Clamp), (6.0, Wrap::Clamp), (6.0, Wrap::Repeat), (6.0, Wrap::Mirror)] {
        let picture = rig.paint((24, 24), |canvas| {
            canvas.set_sampling(Sampling { wrap, ..Sampling::NEAREST });
            canvas.set_shader(outline);
            canvas.draw(red.at((8.0, 8.0)).margin(margin));
        });
        picture.expect_all(within(PixelRect::new(7, 7, 10, 10), |_, _| RED));
    }
}

#[test]
fn an_effect_is_the_same_on_any_page() {
    let paint = |page_size, own_page| {
        let mut rig = Rig::with(RendererOptions { page_size, ..Default::default() });
        rig.solid((5, 7), GREEN);
        let sprite = rig
            .create_sprite(&image((8, 8), marked), SpriteOptions { own_page, ..Default::default() })
            .unwrap();
        let mask = rig.sprite((2, 1), |x, _| [WHITE, BLACK][x as usize]);
        let shader = rig.fragment(
            "uniform sampler2D u_mask; uniform vec4 u_uvs; uniform vec2 u_texel;
            void main() {
                vec2 across = (v_vTexcoord - u_uvs.xy) / (u_uvs.zw - u_uvs.xy);
                gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord + vec2(u_texel.x, 0.0)) * texture2D(u_mask, across);
            }",
        );
        let uvs = rig.uvs_of(sprite).unwrap();
        rig.set_uniform(shader, "u_uvs", &uvs.rect.edges().map(f64::from)).unwrap();
        rig.set_uniform(shader, "u_texel", &uvs.texel_size.as_dvec2().to_array()).unwrap();
        rig.set_texture(shader, "u_mask", mask, Sampling::NEAREST).unwrap();
        rig.paint((8, 8), |canvas| {
            canvas.set_shader(shader);
            canvas.draw(sprite.at(Vec2::ZERO));
        })
    };
    for (page_size, own_page) in [(64, false), (2048, false), (64, true)] {
        paint(page_size, own_page).expect_all(|x, y| if x < 4 { marked(x + 1, y) } else { BLACK });
    }
}

#[test]
fn the_vertex_stage_reads_textures_and_bends_grids() {
    let mut rig = Rig::new();
    let (red, white) = (rig.solid((4, 32), RED), rig.solid((1, 1), WHITE));
    let shader = rig.gamemaker(
        "attribute vec3 in_Position; uniform sampler2D u_shift; uniform float u_bend;
        void main() {
            float shift = 10.0 * texture2D(u_shift, vec2(0.5)).r + u_bend * sin(in_Position.y / 32.0 * 3.14159265);
            gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position + vec3(shift, 0.0, 0.0), 1.0);
        }",
        "uniform float u_bend; void main() { gl_FragColor = vec4(1.0, u_bend / 8.0, 0.0, 1.0); }",
    );
    rig.set_texture(shader, "u_shift", white, Sampling::NEAREST).unwrap();
    rig.set_uniform(shader, "u_bend", &[8.0]).unwrap();
    let yellow = [255, 255, 0, 255];
    let [flat, bent] = [1, 16].map(|rows| {
        rig.paint((32, 32), |canvas| {
            canvas.set_shader(shader);
            canvas.draw(red.at(Vec2::ZERO).grid(1, rows));
        })
    });
    flat.expect_all(within(PixelRect::new(10, 0, 4, 32), |_, _| yellow));
    assert_eq!(bent.count(|pixel| pixel == yellow), 4 * 32);
    for (x, y, want) in
        [(11, 0, yellow), (11, 16, CLEAR), (18, 16, yellow), (21, 16, yellow), (22, 16, CLEAR)]
    {
        bent.expect(x, y, want);
    }
}

#[test]
fn an_update_affects_only_later_draws_and_reaches_the_border() {
    let mut rig = Rig::new();
    let (sprite, surface) = (rig.solid((4, 4), RED), rig.create_surface((32, 16)).unwrap());
    let draw = |rig: &mut Rig, x: f32| {
        let mut canvas = rig.canvas_on(surface);
        canvas.set_sampling(Sampling::LINEAR);
        canvas.draw(sprite.at((x, 0.0)).scaled(4.0));
    };
    draw(&mut rig, 0.0);
    rig.update_sprite(sprite, (2, 0), &image((2, 4), |_, _| BLUE)).unwrap();
    draw(&mut rig, 16.0);
    let picture = rig.read(surface);
    for (x, y, want) in [(15, 0, RED), (16, 15, RED), (31, 0, BLUE), (31, 15, BLUE)] {
        picture.expect(x, y, want);
    }
    expect_error(rig.update_sprite(sprite, (3, 0), &image((2, 4), |_, _| BLUE)), &["2x4 at (3, 0)", "4x4"]);
}

#[test]
fn sheets_become_frames() {
    let mut rig = Rig::new();
    let sheet = image((6, 2), |x, _| [RED, GREEN, BLUE][x as usize / 2]);
    let animation = rig.create_sheet(&sheet, 3, 1, SpriteOptions::default()).unwrap();
    let picture = rig.paint((8, 2), |canvas| {
        canvas.set_sampling(Sampling::LINEAR);
        for (x, index) in [0.9, 4.2, -0.5, 3.0].into_iter().enumerate() {
            canvas.draw(animation.frame(index).at((2.0 * x as f32, 0.0)));
        }
    });
    picture.expect_all(|x, _| [RED, GREEN, BLUE, RED][x as usize / 2]);
    expect_error(rig.create_sheet(&sheet, 4, 1, SpriteOptions::default()), &["6x2", "4x1"]);
    expect_error(rig.create_sheet(&sheet, 0, 1, SpriteOptions::default()), &["0x1"]);
}

#[test]
fn mipmaps_average_what_is_minified() {
    let mut rig = Rig::new();
    let stripes = image((64, 64), |x, _| if x % 8 < 2 { WHITE } else { BLACK });
    let sprite = rig.create_sprite(&stripes, SpriteOptions { mipmaps: true, ..Default::default() }).unwrap();
    let picture = rig.paint((4, 4), |canvas| {
        canvas.set_sampling(Sampling::MIPMAP);
        canvas.draw(sprite.at(Vec2::ZERO).scaled(1.0 / 16.0));
    });
    picture.expect_all(|_, _| [64, 64, 64, 255]);
}

#[test]
fn a_region_of_a_surface_becomes_a_sprite() {
    let mut rig = Rig::new();
    let (source, surface) = (rig.sprite((8, 8), marked), rig.create_surface((8, 8)).unwrap());
    rig.solid((8, 8), GREEN);
    for options in [SpriteOptions::default(), SpriteOptions { mipmaps: true, ..Default::default() }] {
        rig.canvas_on(surface).draw(source.at(Vec2::ZERO).alpha(0.5));
        let sprite = rig.create_sprite_from_surface(surface, PixelRect::new(2, 3, 4, 2), options).unwrap();
        rig.canvas_on(surface).clear(Colour::TRANSPARENT);
        let picture = rig.paint((16, 8), |canvas| {
            canvas.clear(Colour::BLACK);
            canvas.set_sampling(Sampling::LINEAR);
            canvas.draw(sprite.at(Vec2::ZERO).scaled(4.0));
        });
        let halved = |[r, g, b, _]: Rgba8| [r / 2, g / 2, b / 2, 255];
        picture.expect(0, 0, halved(marked(2, 3)));
        picture.expect(15, 7, halved(marked(5, 4)));
    }
}

#[test]
fn leaving_out_transparent_cells_changes_no_pixel() {
    let mut rig = Rig::new();
    let ring = rig.sprite((200, 200), |x, y| {
        let radius = vec2(x as f32 - 100.0, y as f32 - 100.0).length();
        if (radius - 80.0).abs() < 4.0 { [255, 200, 0, 128] } else { CLEAR }
    });
    let whole_quads =
        rig.fragment("void main() { gl_FragColor = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord); }");
    for (sampling, degrees) in [(Sampling::NEAREST, 90.0), (Sampling::LINEAR, 33.0)] {
        let [(cells, quads), (whole, one)] = [None, Some(whole_quads)].map(|shader| {
            let picture = rig.paint((256, 256), |canvas| {
                canvas.clear(Colour::BLUE);
                canvas.set_shader(shader);
                canvas.set_sampling(sampling);
                canvas.draw(
                    ring.at((if degrees > 45.0 { 20.0 } else { -10.0 }, 2.0 * degrees + 30.0))
                        .rotated(degrees),
                );
            });
            (picture, rig.stats().sprites)
        });
        assert!(quads > 20 && one == 1);
        assert!(whole.count(|pixel| pixel != BLUE) > 3000);
        cells.expect_like(&whole, 1);
    }
}

#[test]
fn pages_fill_and_empty() {
    let mut rig = Rig::new();
    let colour = |index: usize| [index as u8, 255 - index as u8, 7, 255];
    rig.solid((1, 1), WHITE);
    let before = rig.memory().textures;
    let sprites: Vec<_> = (0..100).map(|index| rig.solid((60, 60), colour(index))).collect();
    assert!((5..=8).contains(&(rig.memory().textures - before)));
    let picture = rig.paint((100, 1), |canvas| {
        canvas.draw_all(sprites.iter().enumerate().map(|(x, sprite)| sprite.at((x as f32, -59.0))));
    });
    picture.expect_all(|x, _| colour(x as usize));
    sprites.into_iter().for_each(|sprite| rig.free_sprite(sprite).unwrap());
    rig.submit().unwrap();
    rig.wait_until_idle().unwrap();
    assert_eq!(rig.memory().textures, before);
}

#[test]
fn image_files_load_or_say_why_not() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name);
    image((8, 8), marked).save(path("a.png")).unwrap();
    ashfx::image::RgbImage::from_pixel(8, 8, [200, 100, 50].into()).save(path("a.jpg")).unwrap();
    std::fs::copy(path("a.png"), path("misnamed.JPG")).unwrap();
    let png = std::fs::read(path("a.png")).unwrap();
    std::fs::write(path("cut.png"), &png[..png.len() / 2]).unwrap();
    std::fs::write(path("empty.png"), []).unwrap();
    ashfx::image::GrayImage::new(20_000, 1).save(path("wide.png")).unwrap();

    for name in ["a.png", "misnamed.JPG"] {
        let sprite = rig.load_sprite(path(name)).unwrap();
        rig.read(sprite).expect_all(marked);
    }
    let jpeg = rig.load_sprite(path("a.jpg")).unwrap();
    rig.read(jpeg).expect_within(3, |_, _| [200, 100, 50, 255]);
    expect_error(rig.load_sprite(path("none.png")), &["none.png", "No such file"]);
    expect_error(rig.load_sprite(path("cut.png")), &["cut.png", "PNG, JPEG"]);
    expect_error(rig.load_sprite(path("empty.png")), &["empty.png", "PNG, JPEG"]);
    expect_error(rig.load_sprite(path("wide.png")), &["wide.png", "20000x1", "16384"]);
    expect_error(
        rig.create_sprite_from_rgba((2, 2), &[0; 15], SpriteOptions::default()),
        &["16 bytes", "15"],
    );
}

#[test]
fn nonsense_draws_nothing() {
    let mut rig = Rig::new();
    let red = rig.solid((4, 4), RED);
    let picture = rig.paint((4, 4), |canvas| {
        canvas.draw(red.at((f32::NAN, 0.0)));
        canvas.draw(red.at((0.0, f32::INFINITY)));
        canvas.draw(red.at(Vec2::ZERO).rotated(f32::NAN));
        canvas.draw(red.at(Vec2::ZERO).scaled(0.0));
        canvas.draw(red.at(Vec2::ZERO).part(Rect::new(f32::NAN, 0.0, 2.0, 2.0)));
        canvas.draw(red.at(Vec2::ZERO).part(Rect::new(9.0, 9.0, 2.0, 2.0)));
        canvas.draw(red.at((3.0, 3.0)));
    });
    picture.expect_all(within(PixelRect::new(3, 3, 1, 1), |_, _| RED));
    expect_error(
        rig.try_paint((4, 4), |canvas| canvas.draw(red.at(Vec2::ZERO).grid(0, 4))),
        &["0x4", "1 to 1024"],
    );
    expect_error(
        rig.try_paint((4, 4), |canvas| canvas.draw(Animation::default().frame(1.0).at(Vec2::ZERO))),
        &["sprite"],
    );
}

#[test]
fn sorted_draws_stay_behind_an_earlier_upload() {
    let mut rig = Rig::new();
    let (sprite, surface) = (rig.solid((1, 1), RED), rig.create_surface((2, 1)).unwrap());
    rig.canvas_on(surface).draw(sprite.at((0.0, 0.0)));
    rig.update_sprite(sprite, (0, 0), &image((1, 1), |_, _| BLUE)).unwrap();
    rig.canvas_on(surface).sort_by_depth(|canvas| canvas.draw(sprite.at((1.0, 0.0))));
    rig.read(surface).expect_all(|x, _| [RED, BLUE][x as usize]);
}
