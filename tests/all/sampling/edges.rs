//! Mipmaps and transparent edges.

use super::*;

/// The darkest channel of a sprite that is drawn on white, at several sizes.
fn darkest_on_white(rig: &mut Rig, sprite: Sprite, sampling: Sampling, scales: &[f32]) -> u8 {
    let mut at_scale = |&scale: &f32| {
        let picture = rig.paint((64, 64), |canvas| {
            canvas.clear(Colour::WHITE);
            canvas.set_sampling(sampling);
            canvas.draw(sprite.at((0.3, 0.3)).scaled(scale));
        });
        *picture.0.bytes().iter().min().unwrap()
    };
    scales.iter().map(&mut at_scale).min().unwrap()
}

#[test]
fn faint_texels_lend_next_to_no_colour_at_any_size() {
    let mut rig = Rig::new();
    for alpha in [0, 1, 20] {
        let picture = image((45, 38), |x, y| if (x / 9 + y / 7) % 2 == 0 { WHITE } else { [0, 0, 0, alpha] });
        for (options, sampling) in
            [(mipmapped(), Sampling::MIPMAP), (SpriteOptions::default(), Sampling::LINEAR)]
        {
            let sprite = rig.create_sprite(&picture, options).unwrap();
            let darkest = darkest_on_white(&mut rig, sprite, sampling, &[0.08, 0.3, 0.7, 3.0]);
            assert!(darkest >= 253 - alpha, "{darkest} beside alpha {alpha} under {sampling:?}");
        }
    }
}

#[test]
fn no_update_leaves_a_fringe() {
    let mut rig = Rig::new();
    let own_page = SpriteOptions { own_page: true, ..SpriteOptions::default() };
    for (before, patch) in [(WHITE, CLEAR), (CLEAR, WHITE)] {
        for options in [SpriteOptions::default(), own_page.clone(), mipmapped()] {
            let sprite = rig.create_sprite(&image((12, 12), |_, _| before), options).unwrap();
            rig.update_sprite(sprite, (3, 0), &image((5, 7), |_, _| patch)).unwrap();
            for sampling in [Sampling::MIPMAP, Sampling::LINEAR.repeating()] {
                assert!(darkest_on_white(&mut rig, sprite, sampling, &[0.3, 5.0]) >= 253);
            }
            let picture = rig.paint((12, 12), |canvas| canvas.draw(sprite.at(Vec2::ZERO)));
            picture.expect_all(|x, y| if (3..8).contains(&x) && y < 7 { patch } else { before });
        }
    }
}

#[test]
fn a_mipmapped_sprite_takes_straight_bytes_and_its_parts_repeat_with_mipmaps() {
    let mut rig = Rig::new();
    let sprite = rig.create_sprite(&image((32, 32), |_, _| BLUE), mipmapped()).unwrap();
    let stripes = image((32, 32), |x, _| if x % 2 == 0 { [200, 100, 0, 128] } else { CLEAR });
    rig.write_texture(sprite, PixelRect::new(0, 0, 32, 32), &stripes).unwrap();
    let picture = rig.paint((4, 4), |canvas| {
        canvas.set_sampling(Sampling::MIPMAP.repeating());
        canvas.draw(sprite.at(Vec2::ZERO).part(Rect::new(8.0, 8.0, 16.0, 16.0)).scaled(0.25));
    });
    picture.expect_all(|_, _| [50, 25, 0, 64]);
}

#[test]
fn the_smallest_mipmap_is_the_mean_at_any_size_and_follows_every_change() {
    let mut rig = Rig::new();
    let smallest =
        rig.fragment("void main() { gl_FragColor = texture2DLod(gm_BaseTexture, vec2(0.5), 20.0); }");
    let expect_mean = |rig: &mut Rig, sprite: Sprite, mean: u32| {
        let picture = rig.paint((1, 1), |canvas| {
            canvas.set_shader(smallest);
            canvas.set_sampling(Sampling::MIPMAP);
            canvas.cover(sprite);
        });
        picture.expect_within(2, |_, _| [mean as u8, 0, 0, 255]);
    };
    for size @ (width, height) in [(3, 1), (7, 13), (63, 63), (100, 5), (16, 32)] {
        let lines = image(size, |x, y| if x % 4 == 0 || y % 8 == 7 { RED } else { BLACK });
        let mean = lines.pixels().map(|pixel| u32::from(pixel[0])).sum::<u32>() / (width * height);
        let sprite = rig.create_sprite(&image(size, |_, _| BLUE), mipmapped()).unwrap();
        rig.update_sprite(sprite, (0, 0), &lines).unwrap();
        expect_mean(&mut rig, sprite, mean);
        for format in [Format::Rgba8, Format::Rgba32Float] {
            let options = SurfaceOptions { mipmaps: true, format, ..Default::default() };
            let surface = rig.create_surface_with(size, options).unwrap();
            rig.canvas_on(surface).draw(sprite.at(Vec2::ZERO));
            expect_mean(&mut rig, surface.sprite(), mean);
        }
    }
}
