//! Effects that need a margin or a grid, which they must bring themselves.

use std::f32::consts::TAU;

use ashfx::effects::*;
use ashfx::glam::{IVec2, Vec2, Vec3, Vec4};

use super::*;

#[test]
fn outline_is_whole_on_a_tightly_cut_sprite() {
    let mut rig = rig_at(0.0);
    let tight = rig.solid((8, 8), RED);
    let loose = image((12, 12), |x, y| if x >= 4 && y >= 4 { RED } else { CLEAR });
    let cropped =
        rig.create_sprite(&loose, SpriteOptions { crop: true, ..SpriteOptions::default() }).unwrap();
    rig.solid((8, 8), GREEN);
    for draw in [tight.at((4.0, 4.0)), cropped.at(Vec2::ZERO)] {
        for (neighbours, thickness) in
            [(Neighbours::Eight, 1), (Neighbours::Four, 1), (Neighbours::Eight, 3), (Neighbours::Four, 3)]
        {
            let outline = Outline { colour: Colour::BLUE, thickness: thickness as f32, neighbours };
            drawn(&mut rig, (16, 16), outline, draw).expect_all(|x, y| {
                let [x, y] = [x, y].map(|along| along.abs_diff(along.clamp(4, 11)));
                match if neighbours == Neighbours::Eight { x.max(y) } else { x + y } {
                    0 => RED,
                    steps if steps <= thickness => BLUE,
                    _ => CLEAR,
                }
            });
        }
    }
}

#[test]
fn outline_surrounds_a_lone_pixel_and_leaves_a_translucent_inside_alone() {
    let mut rig = rig_at(0.0);
    let dot = rig.solid((1, 1), [255, 0, 0, 128]);
    let picture =
        drawn(&mut rig, (9, 9), Outline { thickness: 3.0, ..Outline::default() }, dot.at((4.0, 4.0)));
    picture.expect(4, 4, [128, 0, 0, 128]);
    assert_eq!(picture.count(|pixel| distance(pixel, [128; 4]) <= 1), 48);
}

#[test]
fn blur_on_a_sprite_is_a_gaussian_that_reaches_past_its_edge() {
    let mut rig = rig_at(0.0);
    let texel = |x, y| match x {
        0..3 => colourful(x, y),
        3..5 => [0, 255, 0, 0],
        _ => [255, 255, 0, 60],
    };
    let sprite =
        rig.create_sprite(&image((8, 6), texel), SpriteOptions { bleed: false, ..Default::default() });
    let bell = |offset: i32| (-(offset as f32 / 2.0).powi(2) / 2.0).exp();
    let total: f32 = (-6..=6).map(bell).sum();
    drawn(&mut rig, (24, 22), Blur { radius: 6.0 }, sprite.unwrap().at((8.0, 8.0))).expect_all(|x, y| {
        let share = |index: u32| {
            let offset = IVec2::new((index % 8) as i32 + 8 - x as i32, (index / 8) as i32 + 8 - y as i32);
            let colour = fractions(texel(index % 8, index / 8));
            colour.with_w(1.0) * colour.w * bell(offset.x) * bell(offset.y) / (total * total)
        };
        bytes((0..48).map(share).sum::<Vec4>())
    });
}

#[test]
fn a_blur_that_covers_the_viewport_shows_no_neighbour() {
    let mut rig = Rig::new();
    let halves = image((8, 8), |x, _| if x < 4 { RED } else { BLUE });
    let [own, shared] = [true, false].map(|own_page| {
        rig.solid((8, 8), GREEN);
        let sprite = rig.create_sprite(&halves, SpriteOptions { own_page, ..Default::default() }).unwrap();
        rig.paint((8, 8), |canvas| {
            canvas.set_effect(Blur { radius: 3.0 });
            canvas.cover(sprite);
        })
    });
    shared.expect_like(&own, 1);
    shared.expect(0, 0, RED);
    shared.expect(7, 7, BLUE);
}

#[test]
fn a_reach_past_the_limit_is_an_error() {
    let mut rig = Rig::new();
    for reach in [16.5, -1.0, f32::NAN] {
        let outline = Outline { thickness: reach, ..Outline::default() };
        expect_error(rig.try_paint(SIZE, |canvas| canvas.set_effect(outline)), &["thickness", "0 to 16"]);
        let blur = Blur { radius: reach };
        expect_error(rig.try_paint(SIZE, |canvas| canvas.set_effect(blur)), &["0 to 16", "post step"]);
    }
}

#[test]
fn a_margin_ends_with_its_shader_and_comes_back_with_pop() {
    let mut rig = Rig::new();
    let (dot, fill) = (rig.solid((1, 1), RED), rig.fragment("void main() { gl_FragColor = vec4(1.0); }"));
    let picture = rig.paint((16, 5), |canvas| {
        canvas.set_effect(Outline::default());
        canvas.scoped(|canvas| {
            canvas.set_shader(fill);
            canvas.draw(dot.at((2.0, 2.0)));
        });
        canvas.draw(dot.at((10.0, 2.0)));
    });
    assert_eq!(picture.count(|pixel| pixel == WHITE), 1 + 8);
}

const SIDE: u32 = 64;
const CORNER: Vec2 = Vec2::new(16.0, 12.0);

/// Draws a sprite whose colours say where they came from, and checks that each of its points has
/// moved by `offset`, to within half a pixel.
#[track_caller]
fn check_displacement(rig: &mut Rig, effect: impl Effect, offset: impl Fn(Vec2) -> Vec2) {
    let map = rig.sprite((SIDE, SIDE), |x, y| [x as u8 * 4 + 2, y as u8 * 4 + 2, 0, 255]);
    let picture = rig.paint((96, 96), |canvas| {
        canvas.set_sampling(Sampling::LINEAR);
        canvas.set_effect(effect);
        canvas.draw(map.at(CORNER));
    });
    let inside = |pixel: Rgba8| pixel[..2].iter().all(|channel| (4..252).contains(channel));
    assert!(picture.count(inside) > 3400, "only {} pixels show", picture.count(inside));
    for (x, y) in picture.positions().filter(|&(x, y)| inside(picture.at(x, y))) {
        let source = CORNER + fractions(picture.at(x, y)).truncate().truncate() * 255.0 / 4.0;
        let miss = (source + offset(source)).distance(centre_of(x, y));
        assert!(miss < 0.5, "({x}, {y}) shows {source}, which belongs {miss} pixels away");
    }
}

#[test]
fn wave_moves_each_coordinate_by_a_cosine_of_the_other() {
    let cosines = |phases: Vec2| Vec2::new(phases.y.cos(), phases.x.cos());
    let mut rig = rig_at(0.4);
    check_displacement(&mut rig, Wave::default(), |point| 4.0 * cosines(point * TAU / 96.0 + 1.2));
    // The classic form folds the picture, which leaves nothing to measure, so one axis moves at a time.
    for axis in Vec2::AXES {
        let wave =
            Wave { amplitude: Wave::CLASSIC.amplitude * axis, grid: Grid::Pixels(2.0), ..Wave::CLASSIC };
        check_displacement(&mut rig, wave, |point| 12.0 * axis * cosines(point / 8.0 + 0.4));
    }
}

#[test]
fn wind_bends_the_top_and_holds_the_bottom() {
    check_displacement(&mut rig_at(0.9), Wind { lean: 8.0, ..Wind::default() }, |point| {
        let (height, phase) = (1.0 - (point.y - CORNER.y) / SIDE as f32, 1.8 - point.x * TAU / 600.0);
        Vec2::X * (8.0 + 6.0 * (0.75 * phase.sin() + 0.25 * (2.3 * phase + 1.0).sin())) * height * height
    });
}

#[test]
fn shockwave_pushes_a_ring_outwards() {
    let centre = Vec2::new(44.0, 40.0);
    let ring =
        Shockwave { width: 32.0, strength: 4.0, grid: Grid::Pixels(2.0), ..Shockwave::at(centre, 20.0) };
    check_displacement(&mut rig_at(0.0), ring, |point| {
        let reach = point.distance(centre);
        (point - centre) / reach.max(16.0) * 4.0 * smoothstep(16.0, 0.0, (reach - 20.0).abs())
    });
}

fn water_slope(point: Vec2, time: f32) -> Vec2 {
    let trains = [(0.5, [0.28, 0.96], 1.0), (0.3, [-0.8, 0.6], 1.7), (0.2, [0.96, 0.28], 2.6_f32)];
    let slope = |(share, heading, frequency): (f32, [f32; 2], f32)| {
        let heading = Vec2::from(heading);
        share * heading * (point.dot(heading) * TAU / 160.0 * frequency - time * 2.0 * frequency.sqrt()).cos()
    };
    trains.map(slope).into_iter().sum()
}

#[test]
fn water_shifts_and_shades_by_its_slope() {
    let mut rig = rig_at(1.3);
    let unlit = Water { steepness: 0.0, glint: Colour::TRANSPARENT, ..Water::default() };
    check_displacement(&mut rig, unlit, |point| 4.0 * water_slope(point, 1.3));

    let grey = rig.solid((SIDE, SIDE), [102, 102, 102, 255]);
    let still = Water { amplitude: Vec2::ZERO, grid: Grid::Pixels(1.0), ..Water::default() };
    let to_light = -still.light.normalize();
    drawn(&mut rig, (SIDE, SIDE), still, grey.at(Vec2::ZERO)).expect_within(2, |x, y| {
        let normal = (-0.5 * water_slope(centre_of(x, y), 1.3)).extend(-1.0).normalize();
        let glint = normal.dot((to_light - Vec3::Z).normalize()).powi(96);
        opaque(Vec3::splat(0.4 * (1.0 + 0.5 * (normal + Vec3::Z).dot(to_light)) + 0.5 * glint))
    });
}

#[test]
fn outline_is_whole_on_a_label() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("Hg,").at((2.0, 2.0)).tinted(Colour::RED);
    let plain = rig.paint((24, 16), |canvas| canvas.draw(label));
    let near = |along: u32, end: u32| along.saturating_sub(1)..(along + 2).min(end);
    assert!(plain.count(|pixel| pixel == RED) > 30);
    drawn(&mut rig, (24, 16), Outline::default(), label).expect_all(|x, y| match plain.at(x, y) {
        RED => RED,
        _ if near(x, 24).any(|x| near(y, 16).any(|y| plain.at(x, y) == RED)) => WHITE,
        _ => CLEAR,
    });
}
