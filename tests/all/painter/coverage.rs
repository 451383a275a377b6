//! Which pixels a quad covers. Colours here are solid, or add up exactly, so the pictures must be the same.

use ashfx::glam::{Mat4, Vec3, vec3};

use super::*;

/// Debian's driver clips triangles to the viewport, and rounds the corners that it makes. Exact tests keep clear of that.
fn inside(rng: &mut Rng) -> Vec2 {
    point(rng).clamp(Vec2::ONE, Vec2::splat(110.0))
}

/// On a half or a quarter of a pixel, so that many edges run through pixels' centres.
fn tie(rng: &mut Rng) -> Vec2 {
    (inside(rng) * 2.0).round() / 2.0 + if rng.u8(..4) == 0 { 0.25 } else { 0.0 }
}

#[test]
fn any_four_corners_cover_the_same_pixels_as_often() {
    let mut executors = Executors::new();
    for cull in [Cull::None, Cull::Clockwise, Cull::CounterClockwise] {
        executors.compare(&format!("corners {cull:?}"), Same, |rig| {
            let (white, rng) = (rig.white(), &mut Rng::with_seed(1));
            rig.paint(SIZE, |canvas| {
                canvas.set_blend(Blend::ADD);
                canvas.set_cull(cull);
                for _ in 0..150 {
                    let colour = Colour::rgb(rng.u8(..5), rng.u8(..5), rng.u8(..5));
                    // Convex, concave and twisted ones, and triangles.
                    let mut corners = [(); 4].map(|()| tie(rng));
                    corners[3] = corners[if rng.u8(..5) == 0 { 2 } else { 3 }];
                    canvas.draw(white.quad(corners).tinted(colour));
                    canvas.draw(white.stretched(Rect::at(tie(rng), tie(rng) / 4.0 - 9.0)).tinted(colour));
                }
            })
        });
    }
}

#[test]
fn upright_sprites_show_the_same_texels() {
    Executors::new().compare("upright", Same, |rig| {
        let (sprite, rng) = (speckled(rig, (13, 11)), &mut Rng::with_seed(2));
        rig.paint(SIZE, |canvas| {
            for _ in 0..300 {
                let at = if rng.bool() { tie(rng) } else { point(rng).round() };
                let draw = sprite.at(at).scaled(rng.u8(1..4).into()).mirrored(rng.bool(), rng.bool());
                canvas.draw(draw.rotated(90.0 * f32::from(rng.u8(..4))));
            }
        })
    });
}

#[test]
fn upright_sprites_of_any_scale_show_the_same_texels_but_for_ties() {
    Executors::new().compare("scaled", Nearly, |rig| {
        let (sprite, rng) = (speckled(rig, (13, 11)), &mut Rng::with_seed(3));
        rig.paint(SIZE, |canvas| {
            canvas.draw_all((0..300).map(|_| sprite.at(point(rng)).scaled(0.3 + 3.0 * rng.f32())));
        })
    });
}

#[test]
fn sprites_at_half_their_size_show_the_same_texels() {
    Executors::new().compare("halved", Same, |rig| {
        let (sprite, rng) = (speckled(rig, (32, 16)), &mut Rng::with_seed(4));
        rig.paint((128, 128), |canvas| {
            canvas.draw_all((0..200).map(|_| sprite.at(inside(rng).round()).scaled(0.5)))
        })
    });
}

#[test]
fn viewports_and_scissors_clip_alike() {
    Executors::new().compare("clips", Same, |rig| {
        let (white, rng) = (rig.white(), &mut Rng::with_seed(5));
        rig.paint(SIZE, |canvas| {
            for index in 0..120 {
                let mut area = || {
                    PixelRect::new(
                        rng.i32(-20..140),
                        rng.i32(-20..120),
                        1 << rng.u32(3..7),
                        1 << rng.u32(3..7),
                    )
                };
                if index % 20 == 19 {
                    canvas.set_viewport(area());
                }
                canvas.set_scissor((index % 3 != 0).then(area));
                canvas.draw(white.quad([(); 4].map(|()| tie(rng))).tinted(solid(rng)));
            }
        })
    });
}

#[test]
fn targets_of_any_size_are_painted_to_their_edges() {
    let mut executors = Executors::new();
    for size in [(1, 1), (15, 17), (16, 16), (33, 1), (1, 47), (4096, 3), (2, 2500)] {
        executors.compare(&format!("size {size:?}"), Same, |rig| {
            let (white, rng) = (rig.white(), &mut Rng::with_seed(6));
            rig.paint(size, |canvas| {
                canvas.clear(Colour::BLUE);
                for _ in 0..200 {
                    let at = vec2(rng.u32(..size.0) as f32, rng.u32(..size.1) as f32) - 2.0;
                    canvas.draw(white.stretched(Rect::at(at, (5.0, 5.0))).tinted(solid(rng)));
                }
            })
        });
    }
}

#[test]
fn corners_may_be_far_away_or_not_numbers() {
    let mut executors = Executors::new();
    executors.compare("far", Nearly, |rig| {
        let white = rig.white();
        rig.paint((128, 128), |canvas| {
            canvas.draw(white.stretched(Rect::new(-1e6, -1e6, 2e6, 2e6)).tinted(Colour::BLUE));
            canvas.draw(white.stretched(Rect::new(-1e5, 20.0, 2e5, 30.0)).tinted(Colour::RED));
            canvas.draw(white.stretched(Rect::new(70.0, 60.0, 9e4, 9e4)).tinted(Colour::GREEN));
            canvas.draw(white.at((40.0, 70.0)).scaled_by((1e5, 9.0)).rotated(20.0));
            canvas.draw(white.at((1e9, 0.0)).scaled(1e5));
            canvas.draw(white.at((9.0, 9.0)).scaled(f32::NAN));
            canvas.draw(white.at((f32::INFINITY, 9.0)).scaled(50.0));
            canvas.draw(white.at((9.0, 9.0)).scaled(0.0));
        })
    });
}

#[test]
fn slivers_that_meet_in_view_and_end_far_away_cover_each_pixel_once() {
    let picture = Rig::with_painter(Compute::Always).paint((16, 16), |canvas| {
        canvas.draw(shapes::circle((3.3, 4.1), 1e5).tinted(Colour::rgba(255, 255, 255, 102)));
    });
    picture.expect_all(|_, _| [102; 4]);
}

#[test]
fn perspective_is_interpolated_and_clipped_alike() {
    Executors::new().compare("perspective", Nearly, |rig| {
        let sprite = shaded(rig);
        rig.paint(SIZE, |canvas| {
            canvas.set_sampling(Sampling::LINEAR);
            canvas.set_camera(Camera::perspective(
                vec3(0.0, 30.0, -20.0),
                Vec3::ZERO,
                Vec3::NEG_Z,
                70.0,
                1.2,
            ));
            // The floor reaches behind the eye.
            canvas.draw(sprite.stretched(Rect::new(-50.0, -60.0, 100.0, 200.0)));
            for turn in 0..5 {
                canvas.set_world(Mat4::from_rotation_z(turn as f32) * Mat4::from_rotation_x(1.1));
                canvas.draw(sprite.at((4.0, -14.0)));
            }
        })
    });
}

#[test]
fn grids_have_the_same_cells() {
    Executors::new().compare("grids", Nearly, |rig| {
        let (sprite, rng) = (shaded(rig), &mut Rng::with_seed(7));
        rig.paint(SIZE, |canvas| {
            canvas.set_sampling(Sampling::LINEAR);
            // The second has more cells than one painting takes on a software driver.
            for (columns, rows) in [(1, 16), (40, 30), (4, 5), (1, 1), (1, 16), (3, 2), (4, 5), (1, 1)] {
                let corners = [(0.0, 0.0), (60.0, 9.0), (45.0, 40.0), (4.0, 55.0)].map(Vec2::from);
                let (at, colours) = (point(rng) * 0.7, [(); 4].map(|()| translucent(rng)));
                canvas.draw(
                    sprite
                        .quad(corners.map(|corner| corner + at))
                        .corner_colours(colours)
                        .grid(columns, rows),
                );
            }
        })
    });
}
