//! Effects as post steps, and blur and bloom against a Gaussian worked out here.

use ashfx::effects::*;
use ashfx::glam::{Vec2, Vec4};

use super::*;

/// What is hardest to blur at a reduced size: a thin bright border, hard edges, sparks, and stripes that
/// could alias. It is premultiplied, with clear and translucent parts.
fn hard(size: (u32, u32)) -> impl Fn(u32, u32) -> Rgba8 + Copy {
    move |x, y| {
        let on = |lit: bool| u8::from(lit) * 255;
        match (x * 3 / size.0, y * 2 / size.1) {
            _ if x == 0 || y == 0 || x + 1 == size.0 || y + 1 == size.1 => WHITE,
            (0, 0) => CLEAR,
            (0, _) => [on(x % 9 < 4), on(x % 5 < 2), on(y % 17 < 8), 255],
            (1, 0) => [on(x % 13 == 0 && y % 11 == 0), 0, 255, 255],
            (1, _) => [100, 0, 20, 100],
            _ => [on((x / 12 + y / 12) % 2 == 0), on((x + y) % 2 == 0), 0, 255],
        }
    }
}

/// Two separable passes with clamped edges, out to the radius.
fn gaussian(size: (u32, u32), radius: f32, pixel: impl Fn(u32, u32) -> Vec4) -> impl Fn(u32, u32) -> Vec4 {
    let (width, height, reach) = (size.0 as usize, size.1 as usize, radius.ceil() as isize);
    let bell = |offset: isize| (-4.5 * (offset as f32 / radius.max(1e-3)).powi(2)).exp();
    let total: f32 = (-reach..=reach).map(bell).sum();
    let mut pixels: Vec<[f32; 4]> =
        (0..size.0 * size.1).map(|index| pixel(index % size.0, index / size.0).into()).collect();
    // Each pass blurs the rows and makes them columns.
    for (length, rows) in [(width, height), (height, width)] {
        let mut turned = vec![[0.0; 4]; pixels.len()];
        for along in 0..length {
            let mut weights = vec![0.0; length];
            for offset in -reach..=reach {
                weights[along.saturating_add_signed(offset).min(length - 1)] += bell(offset) / total;
            }
            let weights: Vec<_> =
                weights.into_iter().enumerate().filter(|(_, weight)| *weight > 0.0).collect();
            for row in 0..rows {
                let [r, g, b, a] = &mut turned[along * rows + row];
                for &(source, weight) in &weights {
                    let texel = pixels[row * length + source];
                    (*r, *g) = (*r + texel[0] * weight, *g + texel[1] * weight);
                    (*b, *a) = (*b + texel[2] * weight, *a + texel[3] * weight);
                }
            }
        }
        pixels = turned;
    }
    move |x, y| pixels[y as usize * width + x as usize].into()
}

#[test]
fn blur_is_within_two_of_a_gaussian_at_every_reduction() {
    let mut rig = Rig::new();
    // From 18, each doubling of the radius reduces once more, and is least exact just there.
    let radii = [0.0, 1.0, 5.5, 17.9, 18.0, 35.0, 36.0, 72.0, 144.0, 300.0, 1024.0];
    let cases = radii.map(|radius| ((131, 77), radius));
    for (size, radius) in cases.into_iter().chain([((128, 64), 40.0), ((1, 1), 40.0), ((3, 50), 80.0)]) {
        let want = gaussian(size, radius, |x, y| fractions(hard(size)(x, y)));
        println!("{size:?} at radius {radius}");
        posted(&mut rig, size, hard(size), &[Blur { radius }]).expect_within(2, |x, y| bytes(want(x, y)));
    }
}

#[test]
fn bloom_adds_a_gaussian_of_what_is_above_its_threshold() {
    let (mut rig, size) = (Rig::new(), (131, 77));
    let scene = |x, y| fractions(hard(size)(x, y));
    for radius in [6.0, 18.0, 48.0, 72.0, 200.0] {
        let bloom = Bloom { radius, colour: Colour::rgb(255, 204, 255), ..Bloom::default() };
        let glow = gaussian(size, radius, |x, y| {
            let peak = scene(x, y).truncate().max_element();
            if peak > 0.6 { scene(x, y) * (peak - 0.6) / peak } else { Vec4::ZERO }
        });
        println!("radius {radius}");
        posted(&mut rig, size, hard(size), &[bloom])
            .expect_within(2, |x, y| bytes(scene(x, y) + 2.0 * fractions(bloom.colour) * glow(x, y)));
    }
}

#[test]
fn a_step_on_a_translucent_surface_equals_drawing_that_surface_with_the_effect() {
    let mut rig = rig_at(0.5);
    let sprite =
        rig.sprite(SIZE, |x, y| if x < 3 { CLEAR } else { [200, 40 + y as u8, 90, 80 + x as u8 * 7] });
    let [source, target] = [(); 2].map(|()| rig.create_surface(SIZE).unwrap());
    rig.canvas_on(source).draw(sprite.at(Vec2::ZERO));
    let (glass, pink) = (Colour::rgba(20, 250, 100, 150), [Colour::rgb(200, 48, 90)]);
    let swap = PaletteSwap { tolerance: 20, ..PaletteSwap::new(&pink, std::slice::from_ref(&glass)) };
    trait Both: Effect + Step {}
    impl<T: Effect + Step> Both for T {}
    let effects: [&dyn Both; 11] = [
        &ColourOverlay { colour: glass, amount: 0.7 },
        &Greyscale::default(),
        &Handheld::default(),
        &swap,
        &ColourGrade { contrast: 1.2, shadows: glass, ..ColourGrade::default() },
        &Rainbow::default(),
        &Gradient { to: glass, ..Gradient::default() },
        &LightSweep::default(),
        &Vignette { colour: glass, ..Vignette::default() },
        &Scanlines::default(),
        &Magnifier { radius: 6.0, ..Magnifier::at((12.0, 8.0)) },
    ];
    for effect in effects {
        rig.post_process(source, target, &[AnyStep(effect)]).unwrap();
        let want = drawn(&mut rig, SIZE, effect, source.at(Vec2::ZERO));
        rig.read(target).expect_like(&want, 1);
    }
}

#[test]
fn steps_that_read_their_own_pixel_merge_and_take_new_parameters_every_frame() {
    let mut rig = rig_at(0.3);
    let (grade, grey) = (ColourGrade { contrast: 1.1, ..ColourGrade::default() }, Greyscale::default());
    let (rainbow, gradient, sweep) = (Rainbow::default(), Gradient::default(), LightSweep::default());
    let (vignette, lines, bloom) = (Vignette::default(), Scanlines::default(), Bloom::default());
    let mut steps = vec![bloom.step(), grade.step(), grey.step(), rainbow.step(), gradient.step()];
    steps.extend([sweep.step(), vignette.step(), lines.step()]);
    let merged = posted(&mut rig, SIZE, colourful, &steps);
    let report = rig.post_report();
    assert!(report[report.len() - 7..].iter().all(|pass| pass.merged().is_ok()), "{report:#?}");
    rig.set_post_options(PostOptions::PLAIN);
    merged.expect_like(&posted(&mut rig, SIZE, colourful, &steps), 2);

    rig.set_post_options(PostOptions::default());
    let output = rig.add_offscreen(SIZE, OutputOptions::default()).unwrap();
    for (amount, want) in [(0.4, [61, 0, 102, 255]), (0.8, [41, 0, 204, 255])] {
        let mut frame = rig.begin_frame().unwrap();
        frame.canvas().clear(Colour::BLACK);
        frame.post(&[Colour::RED, Colour::BLUE].map(|colour| ColourOverlay { colour, amount }));
        frame.present().unwrap();
        Picture(rig.read_output(output).unwrap()).expect_all(|_, _| want);
    }
}

#[test]
fn bad_parameters_are_an_error_and_the_next_call_is_right() {
    let mut rig = Rig::new();
    let surface = rig.create_surface(SIZE).unwrap();
    for radius in [-1.0, 1025.0, f32::NAN] {
        expect_error(rig.post_process(surface, surface, &[Blur { radius }]), &["radius", "0 to 1024"]);
    }
    expect_error(rig.post_process(surface, surface, &[PaletteSwap::new(&[Colour::RED], &[])]), &["1 and 0"]);
    posted(&mut rig, SIZE, colourful, &[PassThrough]).expect_all(colourful);
}

#[test]
fn wave_and_shockwave_read_from_behind_and_uncover_no_edge() {
    let mut rig = rig_at(0.4);
    let mut check = |step: AnyStep, offset: &dyn Fn(Vec2) -> Vec2| {
        posted(&mut rig, (64, 64), |x, y| [x as u8 * 4 + 2, y as u8 * 4 + 2, 0, 255], &[step]).expect_all(
            |x, y| {
                let source =
                    (centre_of(x, y) - offset(centre_of(x, y))).clamp(Vec2::splat(0.5), Vec2::splat(63.5));
                opaque((source * 4.0 / 255.0).extend(0.0))
            },
        );
    };
    check(Wave::CLASSIC.step(), &|at| 12.0 * Vec2::new((at.y / 8.0 + 0.4).cos(), (at.x / 8.0 + 0.4).cos()));
    let centre = Vec2::new(20.0, 30.0);
    check(Shockwave { width: 32.0, strength: 4.0, ..Shockwave::at(centre, 20.0) }.step(), &|at| {
        let reach = at.distance(centre);
        (at - centre) / reach.max(16.0) * 4.0 * smoothstep(16.0, 0.0, (reach - 20.0).abs())
    });
}

#[test]
fn steady_effects_allocate_nothing_and_their_shaders_cannot_be_replaced() {
    let mut rig = Rig::new();
    let (sprite, surface) = (rig.sprite(SIZE, colourful), rig.create_surface(SIZE).unwrap());
    let mut counts = Vec::new();
    for frame in 0..4 {
        let radius = 40.0 + frame as f32;
        counts.push(crate::counting::allocations_in(|| {
            let mut canvas = rig.canvas_on(surface);
            canvas.set_effect(NormalMapped::new(sprite, Lighting::new(Colour::WHITE)));
            canvas.draw(sprite.at(Vec2::ZERO));
            let (bloom, vignette) = (Bloom { radius, ..Bloom::default() }, Vignette::default());
            rig.post_process(surface, surface, &[bloom.step(), vignette.step()]).unwrap();
            rig.post_process(surface, surface, &[Blur { radius }]).unwrap();
        }));
        rig.submit().unwrap();
    }
    assert_eq!(counts[2..], [0, 0]);

    let mut canvas = rig.canvas_on(surface);
    canvas.set_effect(Outline::default());
    let (outline, other) = (canvas.state().shader.unwrap(), rig.fragment("void main() {}"));
    let program = rig.program(other).unwrap().clone();
    expect_error(rig.replace_shader(outline, program), &["stock", "copy"]);
}
