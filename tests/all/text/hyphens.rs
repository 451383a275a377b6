//! Soft hyphens, and the other characters that draw nothing.

use super::*;

/// The built-in font, a strip of Latin-1 whose frames all differ, and a font file.
fn each_kind_of_font(rig: &mut Rig) -> Vec<Font> {
    let sheet = image((224 * 5, 8), |x, _| [(x / 5) as u8, 255, 0, 255]);
    let options = SpriteFontOptions { characters: (' '..='\u{FF}').collect(), ..Default::default() };
    vec![
        rig.default_font(),
        rig.create_sprite_font(&sheet, options).unwrap(),
        #[cfg(feature = "text")]
        load(rig, "Sans"),
    ]
}

#[track_caller]
fn expect_alike(rig: &mut Rig, label: Label, want: Label) {
    assert_eq!(measured(rig, label), measured(rig, want), "{label:?}");
    let [got, want] = [label, want].map(|label| picture_of(rig, (128, 64), label.centred().at([64.0, 32.0])));
    got.expect_like(&want, 0);
}

#[test]
fn a_line_that_breaks_at_a_soft_hyphen_is_set_as_if_it_had_been_typed_so() {
    let mut rig = Rig::new();
    for font in each_kind_of_font(&mut rig) {
        for (text, want) in [
            ("water~fall", "water-\nfall"),
            // The font file has a ligature across this one.
            ("daf~fy", "daf-\nfy"),
            ("a wa~ter~fall is", "a water-\nfall is"),
            ("mon~mon~mon", "mon-\nmon-\nmon"),
            ("minimum mo~re", "minimum\nmore"),
        ] {
            let (text, wrap) = (text.replace('~', "\u{AD}"), measured(&rig, font.text(want))[0]);
            let wrap = wrap.min(measured(&rig, font.text(&text))[0] - 1.0);
            expect_alike(&mut rig, font.text(&text).wrap(wrap), font.text(want));
        }
    }
}

#[test]
fn the_hyphen_must_fit_too() {
    let mut rig = Rig::new();
    for font in each_kind_of_font(&mut rig) {
        let wrap = measured(&rig, font.text("monument-"))[0] - 1.0;
        expect_alike(&mut rig, font.text("monu\u{AD}ment\u{AD}al").wrap(wrap), font.text("monu-\nmental"));
    }
}

#[test]
fn hyphenated_lines_keep_within_their_width_and_lose_no_letter() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(7));
    // Each letter is one red pixel, and a hyphen is a green one.
    let sheet = image((2, 1), |x, _| if x == 0 { RED } else { GREEN });
    let options = SpriteFontOptions { characters: "a-".into(), ..Default::default() };
    let font = rig.create_sprite_font(&sheet, options).unwrap();
    for _ in 0..40 {
        let text: String = (0..90)
            .map(|_| {
                random.choice("aaaaaaaaaa\u{AD}\u{AD}\u{AD} \u{200B}".chars().collect::<Vec<_>>()).unwrap()
            })
            .collect();
        let wrap = random.u32(1..50);
        let picture = picture_of(&mut rig, (wrap, 90), font.text(&text).wrap(wrap as f32));
        assert_eq!(picture.count(|pixel| pixel == RED), text.matches('a').count(), "{text:?} at {wrap}");
        let mut hyphens = picture.positions().filter(|&(x, y)| picture.at(x, y) == GREEN);
        assert!(
            hyphens.all(|(x, y)| (x + 1..wrap).all(|after| picture.at(after, y) == CLEAR)),
            "{text:?} at {wrap}"
        );
    }
}

#[test]
fn what_is_ignorable_changes_nothing() {
    let mut rig = Rig::new();
    let ignorable = "\u{AD}\u{34F}\u{180E}\u{200E}\u{2060}\u{2064}\u{FE0F}\u{E0001}\u{E0100}";
    for font in each_kind_of_font(&mut rig) {
        expect_alike(&mut rig, font.text("\u{AD}A\u{AD}V of\u{AD}fice\u{AD}"), font.text("AV office"));
        for character in ignorable.chars().chain("\u{115F}\u{200B}\u{3164}\u{FEFF}\u{1BCA0}".chars()) {
            expect_alike(&mut rig, font.text(&format!("{character}m{character}n")), font.text("mn"));
        }
    }
}
