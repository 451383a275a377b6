//! Effects that move are as smooth after a month as at the start.

use std::f32::consts::TAU;

use ashfx::effects::*;

use super::*;

/// A whole number of every period below. An `f32` counts only quarters of a second by then.
const MONTH: f64 = 30.0 * 86_400.0;
/// None is a multiple of that, and the last two lie on either side of a change of lap in the shaders' `phase`.
const MOMENTS: [f64; 5] = [0.0, 1.0 / 60.0, 0.45, 767.99, 768.01];

fn ramps(x: u32, y: u32) -> Rgba8 {
    [x * 10 + 7, y * 15 + 12, 200, 255].map(|channel| channel as u8)
}

fn on_a_sprite(effect: impl Effect + Copy) -> impl Fn(&mut Rig) -> Picture {
    move |rig| {
        let sprite = rig.create_sprite(&image(SIZE, ramps), SpriteOptions::default()).unwrap();
        // Only the middle, so that no moving edge crosses a pixel.
        rig.paint((8, 8), |canvas| {
            canvas.set_sampling(Sampling::LINEAR);
            canvas.set_effect(effect);
            canvas.draw(sprite.at((-8.0, -4.0)));
        })
    }
}

fn as_a_pass(effect: impl Step + Copy) -> impl Fn(&mut Rig) -> Picture {
    move |rig| posted(rig, SIZE, ramps, &[effect])
}

#[track_caller]
fn assert_repeats_after(seconds: f64, draw: impl Fn(&mut Rig) -> Picture) {
    let mut rig = Rig::new();
    for moment in MOMENTS {
        let [early, late] = [moment, seconds + moment].map(|time| {
            rig.set_time(time);
            draw(&mut rig)
        });
        late.expect_like(&early, 1);
    }
}

#[test]
fn bands_and_lines_repeat_exactly_after_a_month() {
    let rainbow = Rainbow { section: 1.5, ..Rainbow::default() };
    let gradient = Gradient { speed: 0.75, ..Gradient::default() };
    let sweep = LightSweep { pause: 0.5, ..LightSweep::default() };
    let lines = Scanlines { speed: 20.0, ..Scanlines::default() };
    assert_repeats_after(MONTH, on_a_sprite(rainbow));
    assert_repeats_after(MONTH, as_a_pass(rainbow));
    assert_repeats_after(MONTH, on_a_sprite(gradient));
    assert_repeats_after(MONTH, as_a_pass(gradient));
    assert_repeats_after(MONTH, on_a_sprite(sweep));
    assert_repeats_after(MONTH, as_a_pass(sweep));
    assert_repeats_after(MONTH, on_a_sprite(lines));
    assert_repeats_after(MONTH, as_a_pass(lines));
}

#[test]
fn waves_and_wind_repeat_exactly_after_a_month() {
    let wave = Wave { speed: TAU, amplitude: Vec2::splat(3.0), ..Wave::default() };
    assert_repeats_after(MONTH, on_a_sprite(wave));
    assert_repeats_after(MONTH, as_a_pass(wave));
    assert_repeats_after(MONTH, on_a_sprite(Wind { speed: 2.5 * TAU, lean: 0.0, ..Wind::default() }));
}

/// Water never repeats, so this follows one pixel from frame to frame.
#[test]
fn water_moves_a_little_in_every_frame_after_a_month() {
    let water =
        Water { amplitude: Vec2::splat(3.0), speed: 6.0, glint: Colour::TRANSPARENT, ..Water::default() };
    let (mut rig, draw) = (Rig::new(), on_a_sprite(water));
    let greens = (0..30).map(|frame| {
        rig.set_time(MONTH + 767.75 + f64::from(frame) / 60.0);
        draw(&mut rig).at(4, 4)[1]
    });
    let steps: Vec<_> = greens.collect::<Vec<_>>().windows(2).map(|pair| pair[0].abs_diff(pair[1])).collect();
    assert!(steps.iter().all(|&step| step <= 8), "{steps:?}");
    assert!(steps.iter().filter(|&&step| step > 0).count() > 15, "{steps:?}");
}

#[test]
fn a_draw_with_a_time_of_its_own_takes_nothing_from_the_clock() {
    let mut rig = Rig::new();
    let white = rig.white();
    let [early, late] = [0.0, MONTH + 0.1].map(|time| {
        rig.set_time(time);
        rig.paint(SIZE, |canvas| {
            canvas.set_effect(Rainbow::default());
            canvas.set_inputs(Inputs { time: 0.3, ..Inputs::default() });
            canvas.cover(white);
        })
    });
    late.expect_like(&early, 0);
}
