//! Placing, aligning, wrapping and measuring.

use super::*;

#[test]
fn a_label_is_drawn_at_its_position_in_its_colour() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("TL").at([3.0, 2.0]).tinted(Colour::RED).alpha(0.5);
    let picture = rig.paint((16, 14), |canvas| {
        canvas.clear(Colour::BLUE);
        canvas.draw(label);
    });
    picture.expect_all(|x, y| if in_tl(x as i32 - 3, y as i32 - 2) { [128, 0, 127, 255] } else { BLUE });
}

#[test]
fn the_built_in_font_has_a_glyph_of_its_own_for_all_of_printable_ascii() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    let characters: Vec<char> = (' '..='~').chain(['é']).collect();
    let picture = rig.paint((8 * 96, 10), |canvas| {
        for (index, character) in characters.iter().enumerate() {
            canvas.draw(font.text(&character.to_string()).at([8.0 * index as f32, 0.0]));
        }
    });
    let cell = |index: u32| (0..80).map(|at| picture.at(8 * index + at % 8, at / 8)).collect::<Vec<_>>();
    assert_eq!((0..96).map(cell).collect::<std::collections::HashSet<_>>().len(), 96);
    // Scores must not jitter.
    assert!(('0'..='9').all(|digit| measured(&rig, font.text(&digit.to_string())) == [5.0, 10.0]));
}

#[test]
fn a_pixel_font_stays_crisp_at_any_size_position_and_filter() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    for (size, times) in [(1.0, 1), (8.0, 1), (16.0, 2), (23.0, 3)] {
        let picture = rig.paint((40, 32), |canvas| {
            canvas.set_sampling(Sampling::LINEAR);
            canvas.draw(font.text("TL").size(size).at([0.4, -0.3]));
        });
        picture.expect_within(0, white_where(|x, y| in_tl(x / times, y / times)));
    }
}

#[test]
fn a_label_scales_mirrors_and_rotates_about_its_position() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("TL").at([24.0, 24.0]);
    let mut check = |label, inside: fn(i32, i32) -> bool| {
        picture_of(&mut rig, (48, 48), label).expect_all(white_where(|x, y| inside(x - 24, y - 24)));
    };
    check(label.scaled_by([2.0, 1.0]), |x, y| in_tl(x.div_euclid(2), y));
    check(label.scaled_by([-1.0, 1.0]), |x, y| in_tl(-1 - x, y));
    check(label.rotated(90.0), |x, y| in_tl(-1 - y, x));
    check(label.rotated(-90.0).scaled_by([2.0, 1.0]), |x, y| in_tl(y.div_euclid(2), -1 - x));
    check(label.rotated(540.0), |x, y| in_tl(-1 - x, -1 - y));
}

#[test]
fn at_any_angle_a_label_is_like_a_sprite_of_it() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    let sprite = rig.sprite((26, 20), |x, y| white_where(|x, y| in_tl(x / 2 - 1, y / 2))(x, y));
    let mut filtered = |draw: &dyn Fn(&mut Canvas)| {
        rig.paint((64, 64), |canvas| {
            canvas.set_sampling(Sampling::LINEAR);
            draw(canvas);
        })
    };
    let label = filtered(&|canvas| canvas.draw(font.text("TL").size(16.0).at([20.0, 30.0]).rotated(33.0)));
    let whole = sprite.at([20.0, 30.0]).origin([2.0, 0.0]).rotated(33.0);
    label.expect_like(&filtered(&|canvas| canvas.draw(whole)), 3);
}

#[test]
fn each_line_is_aligned_to_the_position() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("TL\nT").at([20.0, 20.0]);
    for (align, first, second) in [(Align::Left, 20, 20), (Align::Centre, 15, 18), (Align::Right, 9, 15)] {
        for (valign, top) in
            [(VAlign::Top, 20), (VAlign::Middle, 10), (VAlign::Baseline, 12), (VAlign::Bottom, 0)]
        {
            picture_of(&mut rig, (32, 40), label.align(align).valign(valign))
                .expect_all(white_where(|x, y| in_tl(x - first, y - top) || in_t(x - second, y - top - 10)));
        }
    }
}

#[test]
fn lines_break_at_newlines_spaces_and_within_long_words() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    let two_lines = |pitch| white_where(move |x, y| in_tl(x, y) || in_tl(x, y - pitch));
    for text in ["TL\nTL", "TL\r\nTL", "TL\rTL", "TL\u{2028}TL", "TL TL", "TL    TL  ", "TLTL"] {
        picture_of(&mut rig, (32, 40), font.text(text).wrap(11.0)).expect_all(two_lines(10));
        assert_eq!(measured(&rig, font.text(text).wrap(11.0)), [11.0, 20.0], "{text:?}");
    }
    // `TL T` would fit.
    picture_of(&mut rig, (32, 40), font.text("TL TL").wrap(25.0).line_height(13.0)).expect_all(two_lines(13));
    picture_of(&mut rig, (32, 40), font.text("TL\nTL").line_spacing(1.5)).expect_all(two_lines(15));
}

#[test]
fn measuring_needs_no_draw_and_agrees_on_a_canvas() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    let cases = [
        (font.text(""), [0.0, 10.0]),
        (font.text("TL TL"), [27.0, 10.0]),
        (font.text("TL TL").wrap(27.0), [27.0, 10.0]),
        (font.text("TL TL").wrap(26.9), [11.0, 20.0]),
        (font.text("T TL\u{A0}TL").wrap(30.0), [27.0, 20.0]),
        (font.text("TL").wrap(0.0), [5.0, 20.0]),
        (font.text("TL "), [15.0, 10.0]),
        (font.text("TL\n"), [11.0, 20.0]),
        (font.text("T\tL"), [21.0, 10.0]),
        (font.text("\u{FEFF}T\0\u{200D}\x1B\u{FE0F}L"), [11.0, 10.0]),
        (font.text("T#L\\n"), [27.0, 10.0]),
        (font.text("TL").size(16.0).scaled_by([-2.0, 0.5]).rotated(45.0), [44.0, 10.0]),
    ];
    for (label, size) in cases {
        assert_eq!(measured(&rig, label), size, "{label:?}");
    }
    rig.paint((8, 8), |canvas| {
        for (label, size) in cases {
            assert_eq!(canvas.measure(label).unwrap(), Vec2::from(size));
            canvas.draw(label);
            assert_eq!(canvas.measure(label).unwrap(), Vec2::from(size));
        }
    });
}

#[test]
fn wrapping_any_text_loses_no_glyph_and_stays_within_the_width() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..25 {
        let text: String =
            (0..20).map(|_| random.choice(['T', 'T', 'L', 'L', ' ', '\t', '\n']).unwrap()).collect();
        let width = random.u32(5..40);
        let picture = picture_of(&mut rig, (width, 210), font.text(&text).wrap(width as f32));
        // Both letters have 11 pixels.
        let (drawn, letters) = (picture.count(|pixel| pixel == WHITE), 11 * text.matches(['T', 'L']).count());
        assert_eq!(drawn, letters, "{text:?} at {width}");
    }
}
