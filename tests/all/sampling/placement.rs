//! Pixel art stays whole wherever it is, and shows at any depth.

use super::*;

fn art(x: u32, y: u32) -> Rgba8 {
    [x as u8 * 30, y as u8 * 30, 255, 255]
}

/// Expects what is drawn to be the art, seven texels a side, with each texel a block of this size.
#[track_caller]
fn expect_whole(picture: &Picture, block: u32, what: &str) {
    let mut counts = std::collections::HashMap::new();
    let drawn = picture.positions().map(|(x, y)| picture.at(x, y)).filter(|pixel| pixel[3] > 0);
    drawn.for_each(|pixel| *counts.entry(pixel).or_insert(0) += 1);
    assert!(counts.len() == 49 && counts.values().all(|&count| count == block * block), "{what}: {counts:?}");
}

#[test]
fn pixel_art_is_whole_on_and_around_the_centres_of_pixels() {
    let mut rig = Rig::new();
    rig.solid((37, 21), GREEN);
    let sprite = rig.sprite((7, 7), art);
    let framed = rig.sprite((9, 9), |x, y| if x % 8 == 0 || y % 8 == 0 { GREEN } else { art(x - 1, y - 1) });
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..60 {
        let fraction = [0.5, 0.5, 0.499, 0.501, 0.504][round % 5];
        let (at, block) = (Vec2::new(random.u8(30..70).into(), random.u8(25..35).into()), random.u32(1..4));
        let (degrees, mirror) = (90.0 * f32::from(random.u8(..4)), random.bool());
        let picture = rig.paint((101, 63), |canvas| {
            let draw = match round % 4 {
                0 => sprite.at(at + fraction).origin(Vec2::ZERO),
                1 => sprite.at(at).origin(Vec2::splat(3.5)),
                2 => framed.at(at + fraction).part(Rect::new(1.0, 1.0, 7.0, 7.0)),
                _ => {
                    canvas.set_viewport(PixelRect::new(3, 2, 90, 59));
                    canvas.set_camera(Camera::centred(Vec2::new(45.0, 29.5) - fraction, (90.0, 59.0)));
                    sprite.at(at).origin(Vec2::ZERO)
                }
            };
            canvas.draw(draw.scaled(block as f32).rotated(degrees).mirrored(mirror, false));
        });
        expect_whole(&picture, block, &format!("round {round}"));
    }
}

#[test]
fn a_mesh_at_half_pixels_is_whole() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((7, 7), art);
    let format =
        VertexFormat::builder().position_3d().named("in_TextureCoord", ElementType::Float2).build().unwrap();
    for step in 0..8 {
        let (x, y) = (0.5 + 11.0 * step as f32, 0.5 + 7.0 * step as f32);
        let quad = [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)]
            .map(|(u, v)| [x + 7.0 * u, y + 7.0 * v, 0.0, u, v]);
        let mesh = Vertices::new(&format, Primitive::TriangleStrip, &quad).textured(sprite);
        expect_whole(&rig.paint((101, 63), |canvas| canvas.draw(mesh)), 1, &format!("({x}, {y})"));
    }
}

#[test]
fn a_tiling_that_has_scrolled_by_half_a_pixel_is_whole() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((7, 7), art);
    // Few tiles are drawn one by one, and many as one quad.
    for tiles in [3, 20] {
        let side = 7 * tiles;
        let over = Rect::at(Vec2::ZERO, Vec2::splat(side as f32));
        let picture = rig.paint((side, side), |canvas| canvas.draw(sprite.tiled(over).offset((0.5, 2.5))));
        expect_whole(&picture, tiles, &format!("{tiles} tiles"));
    }
}

#[test]
fn far_from_the_origin_looks_like_near_it() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((7, 7), art);
    let format = VertexFormat::builder().position_3d().build().unwrap();
    let still = effects::Wave { amplitude: Vec2::ZERO, ..Default::default() };
    for step in 0..4 {
        let [near, far] = [Vec2::ZERO, Vec2::new(5e6, -3e6)].map(|corner| {
            rig.paint((120, 70), |canvas| {
                canvas.set_camera(Camera::centred(corner + 12.0 + step as f32, (120.0, 70.0)).zoomed(3.0));
                canvas.draw_all((0..12).map(|index| {
                    sprite.at(corner + 7.0 * Vec2::new((index % 4) as f32, (index / 4) as f32))
                }));
                canvas.draw(shapes::rectangle(Rect::at(corner + 9.0, (4.0, 2.0))));
                let quad = [(0.0, 0.0), (0.0, 2.0), (3.0, 0.0), (3.0, 2.0)]
                    .map(|at| (corner + Vec2::from(at) + 15.0).extend(0.0));
                canvas.draw(Vertices::new(&format, Primitive::TriangleStrip, &quad));
                canvas.set_effect(still);
                canvas.draw(sprite.at(corner + Vec2::new(20.0, 5.0)));
            })
        });
        assert!(near.count(|pixel| pixel[3] > 0) > 2000);
        far.expect_like(&near, 0);
    }
}

#[test]
fn any_depth_shows_and_sorts_by_its_full_value() {
    let mut rig = Rig::new();
    let depths = [f32::INFINITY, 1e9, 16_002.0, 16_001.0, 0.0, -16_001.0, -1e9, f32::NEG_INFINITY];
    let shade = |index: usize| [30 * index as u8 + 10, 0, 0, 255];
    for waves in [false, true] {
        let picture = rig.paint((8, 1), |canvas| {
            if waves {
                canvas.set_effect(effects::Wave { amplitude: Vec2::ZERO, ..Default::default() });
            }
            canvas.sort_by_depth(|canvas| {
                for (index, depth) in depths.into_iter().enumerate().rev() {
                    canvas.set_depth(depth);
                    canvas.draw(
                        shapes::rectangle(Rect::new(index as f32, 0.0, 8.0, 1.0)).tinted(shade(index).into()),
                    );
                }
            });
        });
        picture.expect_all(|x, _| shade(x as usize));
    }
}
