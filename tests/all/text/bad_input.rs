//! What is refused, and what is harmless.

use super::*;

#[test]
fn a_bad_label_is_named_and_the_rest_is_drawn() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    let sheet = image((95, 40), |_, _| RED);
    let stale = rig.create_sprite_font(&sheet, Default::default()).unwrap();
    picture_of(&mut rig, (8, 8), stale.text("a"));
    rig.free_font(stale).unwrap();
    let long = "a".repeat(Label::MAX_BYTES + 1);
    let cases: [(Label, &[&str]); 9] = [
        (font.text("a").size(f32::NAN), &["size", "NaN"]),
        (font.text("a").size(-1.0), &["size", "-1"]),
        (font.text("a").size(1e9), &["size", "1024"]),
        (font.text("a").wrap(f32::NAN), &["wrap", "NaN"]),
        (font.text("a").line_spacing(f32::INFINITY), &["lines", "inf"]),
        (font.text("a").line_height(-3.0), &["lines", "-3"]),
        (font.text(&long), &["1048576", "1048577"]),
        (stale.text("a"), &["font", "freed"]),
        (Font::default().text("a"), &["font", "freed"]),
    ];
    for (label, words) in cases {
        expect_error(rig.measure(label), words);
        let surface = rig.create_surface((12, 10)).unwrap();
        let mut canvas = rig.canvas_on(surface);
        canvas.draw(label);
        canvas.draw(font.text("TL"));
        expect_error(rig.submit(), words);
        rig.read(surface).expect_all(white_where(in_tl));
    }
    expect_error(rig.free_font(stale), &["font", "freed"]);
    expect_error(rig.free_font(font), &["default font"]);
}

#[test]
fn nothing_to_draw_is_no_error() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    let picture = rig.paint((12, 10), |canvas| {
        canvas.draw_all([font.text(""), font.text(" \t\n\0"), font.text("T").size(0.0)]);
        canvas.draw(font.text("T").at([f32::NAN, 0.0]));
        canvas.draw(font.text("T").rotated(f32::NAN));
        canvas.draw(font.text("T").scaled(0.0));
    });
    picture.expect_all(|_, _| CLEAR);
    picture_of(&mut rig, (12, 10), font.text("TL").margin(f32::NAN)).expect_all(white_where(in_tl));
}

#[test]
fn a_missing_character_is_a_box() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("漢L");
    let in_box = |x, y| (0..5).contains(&x) && (1..8).contains(&y) && (x % 4 == 0 || y % 6 == 1);
    picture_of(&mut rig, (12, 10), label).expect_all(white_where(|x, y| in_box(x, y) || in_l(x - 6, y)));
}

#[test]
fn the_longest_text_is_laid_out() {
    let rig = Rig::new();
    let text = "T".repeat(Label::MAX_BYTES);
    assert_eq!(measured(&rig, rig.default_font().text(&text).wrap(95.0)), [95.0, 655_360.0]);
}

#[test]
fn a_sheet_that_does_not_fit_its_characters_is_refused() {
    let mut rig = Rig::new();
    let mut create = |size, characters: &str, rows| {
        let options = SpriteFontOptions { characters: characters.into(), rows, ..Default::default() };
        rig.create_sprite_font(&image(size, |_, _| RED), options)
    };
    expect_error(create((10, 4), "abc", 1), &["10x4", "3 characters"]);
    expect_error(create((0, 0), "abc", 1), &["0x0"]);
    expect_error(create((10, 4), "", 1), &["one character"]);
    expect_error(create((10, 4), "ab", 0), &["one row"]);
    expect_error(create((5000, 1), "a", 1), &["5000x1", "4000"]);
    let wide = create((100, 1), "a", 1).unwrap();
    expect_error(
        rig.try_paint((4, 4), |canvas| canvas.draw(wide.text("a").size(50.0))),
        &["5000x50", "scaled"],
    );
    expect_error(rig.load_sprite_font("no/such.png", Default::default()), &["no/such.png"]);
}
