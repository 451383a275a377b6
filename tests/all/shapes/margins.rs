//! Under a shader with a margin, a shape is a picture.

use ashfx::effects::{Blur, Outline};

use super::*;

const SIZE: (u32, u32) = (40, 40);

fn red_outline(thickness: f32) -> Outline {
    Outline { colour: Colour::RED, thickness, ..Outline::default() }
}

#[test]
fn an_effect_treats_each_shape_as_it_does_a_sprite_of_it() {
    let mut rig = Rig::new();
    let (a, b, c) = (vec2(8.3, 9.1), vec2(31.2, 12.4), vec2(15.7, 30.9));
    let (points, colours) = ([a, b, c, vec2(20.1, 6.3)], [Colour::GREEN, Colour::BLUE, Colour::BLUE, HALF]);
    let draws: [&dyn Fn(&mut Canvas); 9] = [
        &|canvas| canvas.draw(point(a)),
        &|canvas| canvas.draw(line(a, b)),
        &|canvas| canvas.draw(polyline(&points).width(3.0).round().tinted(Colour::BLUE)),
        &|canvas| canvas.draw(rectangle(Rect::new(8.0, 9.0, 20.0, 7.0))),
        &|canvas| canvas.draw(rectangle(Rect::new(8.0, 12.0, 21.0, 13.0)).rotated(31.0).outlined(2.0)),
        &|canvas| canvas.draw(circle((20.2, 19.6), 9.0).radial_colours(Colour::GREEN, Colour::BLUE)),
        &|canvas| canvas.draw(triangle(a, b, c).corner_colours([colours[0], colours[1], colours[3]])),
        &|canvas| canvas.draw(polygon(&points)),
        &|canvas| canvas.draw(rectangle(Rect::new(-1e4, -1.0, 2e4, 1e4)).outlined(1.0)),
    ];
    let effects: [&dyn Fn(&mut Canvas); 2] =
        [&|canvas| canvas.set_effect(red_outline(2.0)), &|canvas| canvas.set_effect(Blur { radius: 3.0 })];
    for draw in draws {
        // The sprite has what lies just outside the view too.
        let plain = rig.paint((48, 48), |canvas| {
            canvas.set_world(Mat4::from_translation(Vec3::new(4.0, 4.0, 0.0)));
            draw(canvas);
        });
        let sprite = rig.create_sprite(&plain.0.to_image(), SpriteOptions::default()).unwrap();
        for effect in effects {
            let [got, want] = [draw, &|canvas| canvas.draw(sprite.at([-4.0, -4.0]))].map(|draw| {
                on_black(&mut rig, SIZE, |canvas| {
                    effect(canvas);
                    draw(canvas);
                })
            });
            assert!(got.count(|pixel| pixel != BLACK) > 4);
            got.expect_like(&want, 3);
        }
    }
}

#[test]
fn a_magnified_shape_stays_sharp_and_its_margin_is_in_the_rooms_units() {
    let mut rig = Rig::new();
    let mut draw = || {
        let picture = rig.paint(SIZE, |canvas| {
            canvas.set_world(Mat4::from_scale(Vec3::new(4.0, 4.0, 1.0)));
            canvas.set_effect(red_outline(1.0));
            canvas.draw(rectangle(Rect::new(2.25, 3.0, 4.5, 2.25)));
        });
        (picture, rig.stats().upload_bytes)
    };
    let (picture, uploaded) = draw();
    let within = |x, y, grown| Rect::new(9.0, 12.0, 18.0, 9.0).grown(grown).contains(centre(x, y));
    picture.expect_all(|x, y| {
        if within(x, y, 0.0) {
            WHITE
        } else if within(x, y, 4.0) {
            RED
        } else {
            CLEAR
        }
    });
    assert_eq!((uploaded > 0, draw().1), (true, 0));
}

#[test]
fn extreme_shapes_and_cameras_do_no_harm() {
    let tilted =
        Camera::perspective(Vec3::new(4.0, 30.0, -8.0), Vec3::new(4.0, 0.0, 0.0), Vec3::NEG_Z, 90.0, 1.0);
    let flat = Camera::pixels((8.0, 8.0));
    let picture = Rig::new().paint((8, 8), |canvas| {
        canvas.set_effect(red_outline(1.0));
        for camera in [tilted, flat.zoomed(0.0), flat.zoomed(1e-6), flat.zoomed(1e6), flat] {
            canvas.set_camera(camera);
            for size in [f32::NAN, 0.0, 1e-30, 1e37, 1e5] {
                canvas.draw(rectangle(Rect::new(-size, -size, 2.0 * size, 2.0 * size)));
            }
        }
    });
    picture.expect_all(|_, _| WHITE);
}
