//! Effects that work out each pixel where it is.

use std::f32::consts::TAU;

use ashfx::effects::*;
use ashfx::glam::{Vec2, Vec3, Vec4};

use super::*;

const EXTENT: Vec2 = Vec2::new(SIZE.0 as f32, SIZE.1 as f32);

/// Holds an effect against a function of a pixel's colour and centre, on a sprite and as a post step.
#[track_caller]
fn check(rig: &mut Rig, effect: impl Effect + Step + Copy, want: impl Fn(Vec3, Vec2) -> Vec3) {
    let want = |x, y| want(fractions(colourful(x, y)).truncate(), centre_of(x, y));
    let sprite = rig.sprite(SIZE, colourful);
    drawn(rig, SIZE, effect, sprite.at(Vec2::ZERO)).expect_all(|x, y| opaque(want(x, y)));
    posted(rig, SIZE, colourful, &[effect]).expect_all(|x, y| opaque(want(x, y)));
}

fn rgb(colour: Colour) -> Vec3 {
    fractions(colour).truncate()
}

#[test]
fn pass_through_is_vertex_colour_times_texel() {
    let mut rig = rig_at(0.0);
    let (sprite, tint) = (rig.sprite(SIZE, colourful), Colour::rgb(255, 128, 51));
    drawn(&mut rig, SIZE, PassThrough, sprite.at(Vec2::ZERO).tinted(tint))
        .expect_all(|x, y| bytes(fractions(colourful(x, y)) * fractions(tint)));
}

#[test]
fn colour_overlay_mixes_in_its_colour() {
    let colour = Colour::rgb(250, 100, 20);
    check(&mut rig_at(0.0), ColourOverlay { colour, amount: 0.75 }, |old, _| old.lerp(rgb(colour), 0.75));
}

#[test]
fn colour_overlay_and_a_half_fade_are_right_on_a_translucent_surface() {
    let mut rig = Rig::new();
    let (glass, surface) = (rig.solid((2, 2), [0, 0, 255, 128]), rig.create_surface((4, 2)).unwrap());
    rig.canvas_on(surface).draw(glass.at(Vec2::ZERO));
    let mut over_black = |effect: &dyn Effect, alpha| {
        let picture = rig.paint((4, 2), |canvas| {
            canvas.clear(Colour::BLACK);
            canvas.set_effect(effect);
            canvas.draw(surface.at(Vec2::ZERO).alpha(alpha));
        });
        picture.expect(3, 0, BLACK);
        picture
    };
    let overlay = ColourOverlay { colour: Colour::RED, ..ColourOverlay::default() };
    over_black(&overlay, 1.0).expect(0, 0, [128, 0, 0, 255]);
    over_black(&overlay, 0.5).expect(0, 0, [64, 0, 0, 255]);
    over_black(&ColourOverlay { amount: 0.5, ..overlay }, 1.0).expect(0, 0, [64, 0, 64, 255]);
    over_black(&PassThrough, 0.5).expect(0, 0, [0, 0, 64, 255]);
}

#[test]
fn greyscale_has_three_weightings() {
    let (mut rig, grey) = (rig_at(0.0), |luma| Greyscale { luma, amount: 1.0 });
    check(&mut rig, grey(Luma::Mean), |old, _| Vec3::splat(old.element_sum() / 3.0));
    check(&mut rig, Greyscale { amount: 0.5, ..grey(Luma::Ntsc) }, |old, _| {
        old.lerp(Vec3::splat(0.299 * old.x + 0.587 * old.y + 0.114 * old.z), 0.5)
    });
    check(&mut rig, grey(Luma::Rec709), |old, _| {
        Vec3::splat((old * old).dot(Vec3::new(0.2126, 0.7152, 0.0722)).sqrt())
    });
}

#[test]
fn rainbow_runs_across_the_sprite_and_not_the_page() {
    let wheel = [Vec3::X, Vec3::X + Vec3::Y, Vec3::Y, Vec3::Y + Vec3::Z, Vec3::Z, Vec3::Z + Vec3::X, Vec3::X];
    let rainbow = Rainbow {
        section: 0.8,
        speed: 0.3,
        saturation: 0.9,
        brightness: 0.7,
        amount: 0.6,
        direction: Vec2::X,
    };
    let mut rig = rig_at(2.0);
    // Each round puts its sprite somewhere else on the page.
    for _ in 0..2 {
        check(&mut rig, rainbow, |old, pixel| {
            let sixths = (0.8 * (2.0 * 0.3 + pixel.x / EXTENT.x)).fract() * 6.0;
            let hue = wheel[sixths as usize].lerp(wheel[sixths as usize + 1], sixths.fract());
            old.lerp(Vec3::ONE.lerp(hue, 0.9) * 0.7, 0.6)
        });
    }
}

#[test]
fn gradient_runs_in_any_direction_and_scrolls_there_and_back() {
    let (mut rig, gradient) = (rig_at(1.0), Gradient::default());
    let at = |along: f32| rgb(gradient.from).lerp(rgb(gradient.to), along);
    check(&mut rig, gradient, |old, pixel| old * at(pixel.y / EXTENT.y));
    check(&mut rig, Gradient { direction: Vec2::new(-2.0, 2.0), ..gradient }, |old, pixel| {
        old * at((EXTENT.x - pixel.x + pixel.y) / EXTENT.element_sum())
    });
    check(&mut rig, Gradient { speed: 0.5, ..gradient }, |old, pixel| {
        old * at((pixel.y / EXTENT.y - 0.5).abs())
    });
}

#[test]
fn light_sweep_enters_from_outside_crosses_and_repeats() {
    let sweep = LightSweep { width: 0.5, direction: Vec2::X, ..LightSweep::default() };
    let mut rig = rig_at(0.0);
    for (time, middle) in [(0.0, -0.25), (0.25, 0.125), (0.5, 0.5), (1.0, 1.25), (1.5, 2.0), (2.5, 0.5)] {
        rig.set_inputs(Inputs { time, ..Inputs::default() });
        check(&mut rig, sweep, |old, pixel| {
            let band = smoothstep(0.25, 0.0, (pixel.x / EXTENT.x - middle).abs());
            old.lerp(Vec3::ONE, band * fractions(sweep.colour).w)
        });
    }
}

#[test]
fn handheld_has_a_shade_for_each_quarter_and_dithers_between_them() {
    const ORDER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    let mut rig = rig_at(0.0);
    for dither in [0.0, 1.0] {
        let handheld = Handheld { dither, ..Handheld::default() };
        let ramp = rig.sprite((64, 4), |x, _| [x as u8 * 4 + 1, x as u8 * 4 + 1, x as u8 * 4 + 1, 255]);
        drawn(&mut rig, (64, 4), handheld, ramp.at(Vec2::ZERO)).expect_all(|x, y| {
            let nudge = (f32::from(ORDER[y as usize][x as usize % 4]) - 7.5) / 16.0;
            let level = (x * 4 + 1) as f32 / 255.0 * 4.0 + dither * nudge;
            handheld.shades[(level as usize).min(3)].into()
        });
    }
}

#[test]
fn palette_swap_replaces_the_listed_colours_only() {
    let mut rig = rig_at(0.0);
    let from: Vec<Colour> = (0..32).map(|index| colourful(index % 16, index / 16).into()).collect();
    let to: Vec<_> = (0..32).map(|index| Colour::rgb(0, index * 8, 99)).collect();
    check(&mut rig, PaletteSwap::new(&from, &to), |old, pixel| match pixel.as_uvec2().to_array() {
        [x @ 0..16, y @ 0..2] => rgb(to[(y * 16 + x) as usize]),
        _ => old,
    });

    let near_red = rig.sprite((4, 1), |x, _| [255 - x as u8, 0, 0, 255]);
    let swap = PaletteSwap { tolerance: 2, ..PaletteSwap::new(&[Colour::RED], &[Colour::BLUE]) };
    drawn(&mut rig, (4, 1), swap, near_red.at(Vec2::ZERO))
        .expect_all(|x, _| if x <= 2 { BLUE } else { [252, 0, 0, 255] });
    let uneven = rig.try_paint(SIZE, |canvas| canvas.set_effect(PaletteSwap::new(&from, &to[..3])));
    expect_error(uneven, &["palette", "32 and 3"]);
}

#[test]
fn colour_grade_is_neutral_by_default_and_works_in_the_order_of_its_fields() {
    let mut rig = rig_at(0.0);
    check(&mut rig, ColourGrade::default(), |old, _| old);
    let (shadows, highlights) = (Colour::rgb(0, 20, 60), Colour::rgb(255, 240, 200));
    let grade =
        ColourGrade { brightness: 1.1, contrast: 1.3, saturation: 0.5, gamma: 0.8, shadows, highlights };
    check(&mut rig, grade, |old, _| {
        let contrasted = (old * 1.1 - 0.5) * 1.3 + 0.5;
        let grey = Vec3::splat(contrasted.dot(Vec3::new(0.2126, 0.7152, 0.0722)));
        let graded = grey.lerp(contrasted, 0.5).clamp(Vec3::ZERO, Vec3::ONE).powf(1.25);
        rgb(shadows) + (rgb(highlights) - rgb(shadows)) * graded
    });
}

#[test]
fn vignette_fades_towards_the_corners() {
    let vignette = Vignette { colour: Colour::BLUE, ..Vignette::default() };
    check(&mut rig_at(0.0), vignette, |old, pixel| {
        let reach = (pixel / EXTENT - 0.5).length() / Vec2::splat(0.5).length();
        old.lerp(Vec3::Z, 0.6 * smoothstep(0.4, 1.0, reach))
    });
}

#[test]
fn scanlines_darken_rows_and_move_down() {
    let mut rig = rig_at(0.5);
    check(&mut rig, Scanlines { spacing: 2.0, strength: 0.5, speed: 0.0 }, |old, pixel| {
        old * [1.0, 0.5][pixel.y as usize % 2]
    });
    check(&mut rig, Scanlines { spacing: 5.0, strength: 1.0, speed: 2.0 }, |old, pixel| {
        old * (0.5 + 0.5 * (TAU * (pixel.y.floor() - 1.0) / 5.0).cos())
    });
}

#[test]
fn magnifier_enlarges_within_its_rim_and_never_shows_a_neighbour() {
    let mut rig = rig_at(0.0);
    for centre in [Vec2::new(12.0, 8.0), Vec2::new(-3.0, 2.0)] {
        let lens = Magnifier { radius: 7.0, rim: Colour::RED, ..Magnifier::at(centre) };
        check(&mut rig, lens, |old, pixel| {
            let (outside, source) = (pixel.distance(centre) - 7.0, centre.midpoint(pixel).as_uvec2());
            let seen = if outside < 0.0 { fractions(colourful(source.x, source.y)).truncate() } else { old };
            seen.lerp(Vec3::X, (1.5 - outside.abs()).clamp(0.0, 1.0))
        });
    }
}

#[test]
fn changing_only_parameters_ends_no_batch() {
    let mut rig = Rig::new();
    let (dot, surface) = (rig.solid((1, 1), WHITE), rig.create_surface((200, 3)).unwrap());
    let mut canvas = rig.canvas_on(surface);
    for index in 0..50 {
        canvas.set_effect(Outline { colour: Colour::rgb(index * 5, 0, 0), ..Outline::default() });
        canvas.draw(dot.at((f32::from(index) * 4.0 + 1.0, 1.0)));
    }
    for index in 0..50 {
        canvas.set_effect(Wind { lean: index as f32, ..Wind::default() });
        canvas.draw(dot.at((0.0, 9.0)).scaled(1.0 + index as f32));
    }
    rig.submit().unwrap();
    assert_eq!(rig.stats().draws, 2);
    let picture = rig.read(surface);
    (0..50)
        .for_each(|index| picture.expect(index * 4, 0, bytes(Vec4::new(index as f32 / 51.0, 0.0, 0.0, 1.0))));
}

#[test]
fn gradient_spans_a_whole_label() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("HMW HMW");
    let width = rig.measure(label).unwrap().x;
    let gradient = Gradient { from: Colour::RED, to: Colour::BLUE, direction: Vec2::X, speed: 0.0 };
    let plain = rig.paint((48, 12), |canvas| canvas.draw(label));
    assert!(plain.count(|pixel| pixel == WHITE) > 80);
    drawn(&mut rig, (48, 12), gradient, label).expect_all(|x, y| match plain.at(x, y) {
        WHITE => opaque(Vec3::X.lerp(Vec3::Z, centre_of(x, y).x / width)),
        _ => CLEAR,
    });
}
