//! Blend modes, and alpha through surfaces.

use ashfx::glam::{Vec2, Vec3, Vec4};
use ashfx::*;

use crate::common::*;

/// One pixel of `source` drawn over `destination`, whose bytes are stored as given.
fn blended(rig: &mut Rig, blend: Blend, source: Rgba8, destination: Rgba8) -> Picture {
    let white = rig.white();
    rig.paint((1, 1), |canvas| {
        canvas.set_blend(Blend::OFF);
        canvas.clear(Colour::from(destination));
        canvas.set_blend(blend);
        canvas.draw(white.at(Vec2::ZERO).tinted(source.into()));
    })
}

fn fractions(pixel: Rgba8) -> Vec4 {
    Colour::from(pixel).into()
}

#[test]
fn a_translucent_draw_punches_no_hole_unless_asked() {
    let mut rig = Rig::new();
    let half_blue = [0, 0, 255, 128];
    blended(&mut rig, Blend::NORMAL, half_blue, RED).expect(0, 0, [127, 0, 128, 255]);
    blended(&mut rig, Blend::BM_NORMAL, half_blue, RED).expect(0, 0, [127, 0, 128, 191]);
    let separate = Blend::BM_NORMAL.alpha_factors(Factor::One, Factor::InvSrcAlpha);
    blended(&mut rig, separate, half_blue, RED).expect(0, 0, [127, 0, 128, 255]);
}

#[test]
fn misleading_names_mean_what_gamemaker_means() {
    let mut rig = Rig::new();
    let grey = |level| [level, level, level, 255];
    for (blend, want) in [
        (Blend::BM_MAX, 194),
        (Blend::MAX, 153),
        (Blend::BM_MIN, 102),
        (Blend::BM_SUBTRACT, 92),
        (Blend::BM_SUBTRACT_2024, 51),
        (Blend::SUBTRACT, 51),
        (Blend::BM_REVERSE_SUBTRACT, 0),
        (Blend::BM_ADD, 255),
    ] {
        let got = blended(&mut rig, blend, grey(102), grey(153)).at(0, 0);
        assert!(got[0].abs_diff(want) <= 1, "{blend:?} gives {got:?}, not {want}");
    }
    assert_eq!(blended(&mut rig, Blend::BM_REVERSE_SUBTRACT, grey(153), grey(102)).at(0, 0)[0], 51);
}

#[test]
fn the_plain_modes_fade_with_alpha_and_keep_a_surface_opaque() {
    let mut rig = Rig::new();
    let (source, destination) = ([200, 100, 50, 102], [60, 120, 240, 255]);
    let (s, d, a) = (fractions(source).truncate(), fractions(destination).truncate(), 0.4);
    for (blend, colour, alpha) in [
        (Blend::NORMAL, d.lerp(s, a), 1.0),
        (Blend::ADD, d + s * a, 1.0),
        (Blend::SUBTRACT, d - s * a, 1.0),
        (Blend::MULTIPLY, d.lerp(d * s, a), 1.0),
        (Blend::SCREEN, Vec3::ONE - (Vec3::ONE - d) * (Vec3::ONE - s * a), 1.0),
        (Blend::MAX, d.max(s * a), 1.0),
        (Blend::ERASE, d * (1.0 - a), 1.0 - a),
        (Blend::PREMULTIPLIED, s + d * (1.0 - a), 1.0),
        (Blend::OFF, s, a),
    ] {
        blended(&mut rig, blend, source, destination).expect(0, 0, Colour::from(colour.extend(alpha)).into());
    }
}

#[test]
fn every_factor_and_equation_works_on_either_side() {
    use Factor::*;
    let mut rig = Rig::new();
    let (source, destination) = ([200, 100, 50, 102], [60, 120, 90, 204]);
    let (s, d) = (fractions(source), fractions(destination));
    let factors = [
        (Zero, Vec4::ZERO),
        (One, Vec4::ONE),
        (SrcColour, s),
        (InvSrcColour, 1.0 - s),
        (SrcAlpha, Vec4::splat(s.w)),
        (InvSrcAlpha, Vec4::splat(1.0 - s.w)),
        (DestAlpha, Vec4::splat(d.w)),
        (InvDestAlpha, Vec4::splat(1.0 - d.w)),
        (DestColour, d),
        (InvDestColour, 1.0 - d),
        (SrcAlphaSat, Vec4::splat(s.w.min(1.0 - d.w)).with_w(1.0)),
    ];
    let mut check = |blend, want: Vec4| {
        blended(&mut rig, blend, source, destination).expect(0, 0, Colour::from(want).into())
    };
    for (index, (from, weight)) in factors.into_iter().enumerate() {
        let (to, other_weight) = factors[(index + 3) % factors.len()];
        check(Blend::factors(from, to), s * weight + d * other_weight);
    }
    let plain = Blend::factors(One, One);
    check(plain.equation(Equation::DestMinusSource), d - s);
    check(plain.equation(Equation::SourceMinusDest), s - d);
    check(plain.equation(Equation::Min).alpha_equation(Equation::Max), s.min(d).with_w(d.w));
}

#[test]
fn drawing_through_surfaces_equals_drawing_directly() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((8, 8), |x, y| [255, 30 * y as u8, 40, 32 * x as u8]);
    let scene = |canvas: &mut Canvas| {
        canvas.draw(sprite.at(Vec2::ZERO));
        canvas.draw(sprite.at((0.0, 8.0)).rotated(90.0).tinted(Colour::rgba(90, 255, 255, 128)));
    };
    let background = Colour::rgb(10, 80, 160);
    let direct = rig.paint((8, 8), |canvas| {
        canvas.clear(background);
        scene(canvas);
    });
    let [inner, outer] = [(); 2].map(|()| rig.create_surface((8, 8)).unwrap());
    for clear in [Colour::TRANSPARENT, Colour::rgba(255, 255, 255, 0)] {
        let through = rig.paint((8, 8), |canvas| {
            canvas.on(inner, |canvas| {
                canvas.clear(clear);
                scene(canvas);
            });
            canvas.on(outer, |canvas| {
                canvas.clear(clear);
                canvas.draw(inner.at(Vec2::ZERO));
            });
            canvas.clear(background);
            canvas.draw(outer.at(Vec2::ZERO));
        });
        through.expect_like(&direct, 2);
    }
}

#[test]
fn the_tint_and_colour_mask_apply_to_later_draws() {
    let mut rig = Rig::new();
    let white = rig.white();
    let picture = rig.paint((3, 1), |canvas| {
        canvas.clear(Colour::BLACK);
        canvas.draw(white.at((0.0, 0.0)));
        canvas.set_tint(Colour::rgba(255, 128, 255, 128));
        canvas.draw(white.at((1.0, 0.0)).tinted(Colour::YELLOW));
        canvas.set_colour_mask(ColourMask::G | ColourMask::B);
        canvas.draw(white.at((2.0, 0.0)));
    });
    picture.expect_all(|x, _| [WHITE, [128, 64, 0, 255], [0, 64, 128, 255]][x as usize]);
}
