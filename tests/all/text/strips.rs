//! Fonts from sprite strips.

use super::*;

/// Frames of 4x3: `a` is a red column at x = 1, `b` is green from x = 1 to 3, and `é` is all blue.
fn strip_font(rig: &mut Rig, options: SpriteFontOptions) -> Font {
    let sheet = image((12, 3), |x, _| match x {
        1 => RED,
        5..8 => GREEN,
        8.. => BLUE,
        _ => CLEAR,
    });
    rig.create_sprite_font(&sheet, SpriteFontOptions { characters: "abé".into(), ..options }).unwrap()
}

#[track_caller]
fn expect_columns(rig: &mut Rig, label: Label, columns: &str) {
    assert_eq!(measured(rig, label), [columns.len() as f32, 3.0]);
    picture_of(rig, (32, 4), label).expect_all(|x, y| {
        match columns.as_bytes().get(x as usize).filter(|_| y < 3) {
            Some(b'r') => RED,
            Some(b'g') => GREEN,
            Some(b'b') => BLUE,
            _ => CLEAR,
        }
    });
}

#[test]
fn characters_are_as_wide_as_their_frames_or_their_pixels() {
    let mut rig = Rig::new();
    let fixed = strip_font(&mut rig, SpriteFontOptions::default());
    expect_columns(&mut rig, fixed.text("abé a?b"), ".r...gggbbbb.....r.......ggg");
    let options =
        SpriteFontOptions { proportional: true, separation: 2, space: Some(1), ..Default::default() };
    let proportional = strip_font(&mut rig, options);
    expect_columns(&mut rig, proportional.text("abé a"), "r..ggg..bbbb.....r");
    let overlapping = strip_font(&mut rig, SpriteFontOptions { separation: -2, ..Default::default() });
    expect_columns(&mut rig, overlapping.text("éb"), "bbbggg");
}

#[test]
fn a_sheet_loads_in_rows_and_its_space_is_never_drawn() {
    let mut rig = Rig::new();
    let sheet = image((8, 6), |x, y| match (x, y / 3) {
        (0..2, 0) | (4.., 0) => RED,
        (0..=2, 1) => GREEN,
        _ => CLEAR,
    });
    let folder = tempfile::tempdir().unwrap();
    sheet.save(folder.path().join("font.png")).unwrap();
    let options =
        SpriteFontOptions { characters: " xy".into(), rows: 2, proportional: true, ..Default::default() };
    let font = rig.load_sprite_font(folder.path().join("font.png"), options).unwrap();
    expect_columns(&mut rig, font.text("y x"), "ggg..rrrr");
}

#[test]
fn filtering_shows_no_fringe_and_no_neighbour() {
    let mut rig = Rig::new();
    let (strip, built_in) = (strip_font(&mut rig, SpriteFontOptions::default()), rig.default_font());
    picture_of(&mut rig, (8, 8), strip.text("abé"));
    for (label, colour) in [(strip.text("b"), GREEN), (built_in.text("W"), WHITE)] {
        let picture = rig.paint((48, 48), |canvas| {
            // Over its own colour, anything else that is mixed in shows.
            canvas.clear(Colour::from(colour));
            canvas.set_sampling(Sampling::LINEAR);
            canvas.draw(label.at([4.3, 4.3]).scaled(3.7));
        });
        picture.expect_all(|_, _| colour);
    }
    let picture = rig.paint((8, 3), |canvas| {
        canvas.set_sampling(Sampling::LINEAR);
        canvas.draw(strip.text("é").at([1.25, 0.0]));
    });
    picture
        .expect_all(|x, _| [0, 191, 255, 255, 255, 64, 0, 0].map(|alpha| [0, 0, alpha, alpha])[x as usize]);
}
