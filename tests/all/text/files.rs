//! Fonts from files.

use super::*;

const LINE: (u32, u32) = (128, 32);

fn width(rig: &Rig, label: Label) -> f32 {
    measured(rig, label)[0]
}

/// Where a font's directory describes a table.
fn record_of(font: &[u8], tag: &[u8; 4]) -> usize {
    (12..).step_by(16).find(|&at| font[at..at + 4] == *tag).unwrap()
}

fn number_at(font: &[u8], at: usize) -> usize {
    u32::from_be_bytes(font[at..at + 4].try_into().unwrap()) as usize
}

/// DejaVu Sans with these tables, in place of ones that nothing here needs. Its glyph 43 is `H`.
fn with_tables(tables: &[(&[u8; 4], Vec<u8>)]) -> Vec<u8> {
    let mut bytes = dejavu("Sans");
    for (old, (new, table)) in [b"FFTM", b"MATH"].into_iter().zip(tables) {
        let (record, start) = (record_of(&bytes, old), bytes.len() as u32);
        let fields = [**new, [0; 4], start.to_be_bytes(), (table.len() as u32).to_be_bytes()];
        bytes[record..record + 16].copy_from_slice(fields.as_flattened());
        bytes.extend(table);
    }
    let count = usize::from(bytes[5]);
    bytes[12..].as_chunks_mut::<16>().0[..count].sort();
    bytes
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

#[test]
fn a_file_loads_and_has_the_metrics_of_its_tables() {
    let mut rig = Rig::new();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Mono.TTF"), dejavu("SansMono")).unwrap();
    let font = rig.load_font(folder.path().join("Mono.TTF")).unwrap();
    // Of 2048 units, a character is 1233 wide, and a line reaches 1901 up and 483 down.
    assert_eq!(measured(&rig, font.text("Hi\nyou").size(1024.0)), [1850.0, 2.0 * (951.0 + 242.0)]);
    assert_eq!(measured(&rig, font.text("0123456789")), [97.0, 19.0]);
}

#[test]
fn text_at_whole_positions_is_sharp_under_any_filter() {
    let mut rig = Rig::new();
    let label = load(&mut rig, "Sans").text("Sharp text").centred().at([64.0, 16.0]);
    let nearest = picture_of(&mut rig, LINE, label);
    assert!(nearest.count(|pixel| pixel == WHITE) > 20 && nearest.count(|pixel| pixel[3] % 255 > 0) > 20);
    let linear = rig.paint(LINE, |canvas| {
        canvas.set_sampling(Sampling::LINEAR);
        canvas.draw(label);
    });
    linear.expect_like(&nearest, 0);
}

#[test]
fn a_crisp_font_has_whole_pixels_and_even_steps() {
    let mut rig = Rig::new();
    let font = rig.create_font(dejavu("SansMono"), FontOptions::crisp(16.0)).unwrap();
    let picture = rig.paint((100, 20), |canvas| {
        canvas.set_sampling(Sampling::LINEAR);
        canvas.draw(font.text("gggggggggg").at([0.4, 0.3]));
    });
    assert!(picture.count(|pixel| pixel == WHITE) > 200);
    picture.expect_within(0, |x, y| if picture.at(x % 10, y) == WHITE { WHITE } else { CLEAR });
}

#[test]
fn text_is_shaped() {
    let mut rig = Rig::new();
    let font = load(&mut rig, "Sans");
    let large = |text| font.text(text).size(200.0);
    assert!(width(&rig, large("AV")) < width(&rig, large("A")) + width(&rig, large("V")) - 10.0);
    // A ligature, an accent, and Arabic's initial, medial and final forms.
    for (text, same) in [("fi", "\u{FB01}"), ("e\u{301}", "é"), ("ببب", "\u{FE91}\u{FE92}\u{FE90}")] {
        let picture = picture_of(&mut rig, LINE, font.text(text).size(24.0));
        assert!(picture.count(|pixel| pixel[3] > 128) > 30);
        picture.expect_like(&picture_of(&mut rig, LINE, font.text(same).size(24.0)), 0);
    }
    // An accent that has no ready-made letter still stays with its own.
    assert_eq!(measured(&rig, font.text("q\u{301}q\u{301}").wrap(1.0))[1], 2.0 * 19.0);
}

#[test]
fn right_to_left_text_is_reordered_line_by_line() {
    let mut rig = Rig::new();
    let font = rig.create_font(dejavu("Sans"), FontOptions::crisp(16.0)).unwrap();
    let mut check = |label: Label, rows: &[&str]| {
        // Each character alone, from left to right.
        let by_hand = rig.paint((128, 40), |canvas| {
            for (row, characters) in rows.iter().enumerate() {
                let mut pen = Vec2::new(0.0, 19.0 * row as f32);
                for character in characters.chars().map(String::from) {
                    canvas.draw(font.text(&character).at(pen));
                    pen.x += canvas.measure(font.text(&character)).unwrap().x;
                }
            }
        });
        picture_of(&mut rig, (128, 40), label).expect_like(&by_hand, 0);
    };
    let [a, b, c, d] = ['\u{5D0}', '\u{5D1}', '\u{5D2}', '\u{5D3}'];
    check(font.text(&format!("m {a}{b} 12 {c}{d} n")), &[&format!("m {d}{c} 12 {b}{a} n")]);
    check(font.text(&format!("{a}({b}] m!")), &[&format!("!m [{b}){a}")]);
    check(font.text(&format!("{a}{b} {c}{d}")).wrap(25.0), &[&format!("{b}{a}"), &format!("{d}{c}")]);
    check(font.text(&format!("{a}{b}!\nm!")), &[&format!("!{b}{a}"), "m!"]);
}

#[test]
fn what_a_font_lacks_comes_from_another_while_that_is_loaded() {
    let mut rig = Rig::new();
    let hebrew = |rig: &mut Rig, font: Font| {
        picture_of(rig, LINE, font.text("שלום").valign(VAlign::Baseline).at([0.0, 20.0]))
    };
    let serif = load(&mut rig, "Serif");
    let boxes = hebrew(&mut rig, serif);
    let sans = load(&mut rig, "Sans");
    let letters = hebrew(&mut rig, sans);
    assert!(boxes.count(|pixel| pixel != CLEAR) > 0 && boxes.0.bytes() != letters.0.bytes());
    hebrew(&mut rig, serif).expect_like(&letters, 0);
    rig.free_font(sans).unwrap();
    hebrew(&mut rig, serif).expect_like(&boxes, 0);
}

#[test]
fn fonts_of_one_family_stay_apart() {
    let mut rig = Rig::new();
    let [regular, bold] = ["Sans", "Sans-Bold"].map(|face| load(&mut rig, face));
    // `H` is 1540 and 1714 units of 2048 wide.
    assert_eq!([regular, bold].map(|font| width(&rig, font.text("H").size(1024.0))), [770.0, 857.0]);
}

#[test]
fn a_colour_glyph_keeps_its_colour_and_takes_the_labels_alpha() {
    // One layer, which is half-transparent green.
    let layers = words(&[0, 1, 0, 14, 0, 20, 1, 43, 0, 1, 43, 0]);
    let bytes = with_tables(&[(b"COLR", layers), (b"CPAL", words(&[0, 1, 1, 1, 0, 14, 0, 0x00FF, 0x0080]))]);
    let mut rig = Rig::new();
    let font = rig.create_font(bytes, FontOptions { size: 100.0, ..Default::default() }).unwrap();
    for margin in [0.0, 2.0] {
        let picture =
            picture_of(&mut rig, (128, 100), font.text("HI").tinted(Colour::RED).alpha(0.5).margin(margin));
        // In the stem of each letter.
        assert!(distance(picture.at(14, 40), [0, 64, 0, 64]) <= 2, "{:?}", picture.at(14, 40));
        picture.expect(90, 40, [128, 0, 0, 128]);
    }
}

#[test]
fn a_colour_glyph_may_have_a_gradient() {
    let table = [
        // The header of version 1, and a list of one glyph.
        words(&[1, 0, 0, 0, 0, 0, 0, 0, 34, 0, 0, 0, 0, 0, 0, 0, 0]),
        words(&[0, 1, 43, 0, 10]),
        // Its own contour, around a gradient along the em, from the first colour to the second.
        words(&[0x0A00, 6, 43]),
        words(&[0x0400, 16, 0, 0, 2048, 0, 0, 2048]),
        vec![0],
        words(&[2, 0, 0, 0x4000, 0x4000, 1, 0x4000]),
    ];
    let red_and_blue = words(&[0, 2, 1, 2, 0, 14, 0, 0x0000, 0xFFFF, 0xFF00, 0x00FF]);
    let mut rig = Rig::new();
    let bytes = with_tables(&[(b"COLR", table.concat()), (b"CPAL", red_and_blue)]);
    let font = rig.create_font(bytes, FontOptions { size: 100.0, ..Default::default() }).unwrap();
    let picture = picture_of(&mut rig, (80, 100), font.text("H"));
    picture.expect(14, 40, [218, 0, 37, 255]);
    picture.expect(60, 40, [101, 0, 154, 255]);
    picture.expect(37, 30, CLEAR);
}

#[test]
fn a_bitmap_glyph_is_scaled_and_placed_by_its_strike() {
    let mut png = std::io::Cursor::new(Vec::new());
    image((8, 4), |_, _| [0, 0, 255, 128]).write_to(&mut png, ashfx::image::ImageFormat::Png).unwrap();
    // At 16 pixels to the em, it starts 2 to the right of the pen and 4 above.
    let glyph = [&words(&[2, 4])[..], b"png ", png.get_ref()].concat();
    let whole = dejavu("Sans");
    let count = number_at(&whole, number_at(&whole, record_of(&whole, b"maxp") + 8) + 2) as u16 as usize;
    let offsets = (0..=count).map(|id| 4 * (count + 2) + if id > 43 { glyph.len() } else { 0 });
    let offsets = offsets.flat_map(|offset| (offset as u32).to_be_bytes()).collect();
    let table = [words(&[1, 1, 0, 1, 0, 12, 16, 72]), offsets, glyph].concat();
    let mut rig = Rig::new();
    let font = rig.create_font(with_tables(&[(b"sbix", table)]), FontOptions::default()).unwrap();
    let picture =
        picture_of(&mut rig, LINE, font.text("H").size(32.0).valign(VAlign::Baseline).at([0.0, 20.0]));
    picture.expect_all(
        |x, y| if (4..20).contains(&x) && (4..12).contains(&y) { [0, 0, 128, 128] } else { CLEAR },
    );
}

#[test]
fn a_subset_without_names_draws_as_the_whole_font_does() {
    let mut bytes = dejavu("Sans");
    let record = record_of(&bytes, b"name");
    bytes[record + 3] = b'x';
    let mut rig = Rig::new();
    let fonts = [rig.create_font(bytes, FontOptions::default()).unwrap(), load(&mut rig, "Sans")];
    let [nameless, named] = fonts.map(|font| picture_of(&mut rig, LINE, font.text("Subset")));
    nameless.expect_like(&named, 0);
}

#[test]
fn evicted_glyphs_come_back_the_same() {
    let mut rig = Rig::with(RendererOptions { page_size: 64, ..RendererOptions::default() });
    let label = load(&mut rig, "Sans").text("Evicted");
    let first = picture_of(&mut rig, LINE, label);
    let mut textures = Vec::new();
    for step in 0..80 {
        // Each is a little smaller, so none needs more room than the last.
        picture_of(&mut rig, (4, 4), label.size(40.0 - step as f32 / 4.0));
        textures.push(rig.memory().textures);
    }
    assert!(textures[40..].iter().max() <= textures[..40].iter().max(), "{textures:?}");
    let again = picture_of(&mut rig, LINE, label);
    assert!(rig.stats().upload_bytes > 0);
    again.expect_like(&first, 0);
}

#[test]
fn any_string_is_drawn() {
    let mut rig = Rig::new();
    let [font, _] = ["Serif", "Sans"].map(|face| load(&mut rig, face));
    let alphabet =
        "a f\t\n\r-(1)\0\x1Cאبल漢😀\u{301}\u{AD}\u{85}\u{200D}\u{202B}\u{202E}\u{2067}\u{2069}\u{10FFFF}";
    let alphabet: Vec<char> = alphabet.chars().collect();
    let mut random = fastrand::Rng::with_seed(11);
    let zalgo = format!("a{}", "\u{301}".repeat(400));
    rig.paint((16, 16), |canvas| {
        for text in [zalgo, "漢ש".repeat(300), "ש".repeat(400)] {
            canvas.draw(font.text(&text));
        }
        for _ in 0..200 {
            let text: String = (0..12).map(|_| *random.choice(&alphabet).unwrap()).collect();
            let size = canvas.measure(font.text(&text)).unwrap();
            assert_eq!(canvas.measure(font.text(&text).wrap(size.x)).unwrap(), size, "{text:?}");
            canvas.draw(font.text(&text).wrap(20.0));
        }
    });
}

#[test]
fn what_is_not_a_whole_font_is_refused() {
    let mut rig = Rig::new();
    let whole = dejavu("SansMono");
    let named = || FontOptions { name: Some("broken.ttf".into()), ..Default::default() };
    for bytes in
        [&[], &b"<html>Not found</html>"[..], &whole[..12], &whole[..5000], &whole[..whole.len() - 100]]
    {
        expect_error(rig.create_font(bytes, named()), &["broken.ttf", "TrueType"]);
    }
    for (tag, format) in [(b"wOFF", "a WOFF web font"), (b"wOF2", "a WOFF2 web font")] {
        expect_error(rig.create_font([tag, &whole[..]].concat(), named()), &["broken.ttf", format]);
    }
    expect_error(rig.create_font(&*whole, FontOptions { index: 1, ..named() }), &["no font 1"]);
    expect_error(rig.create_font(&*whole, FontOptions::crisp(f32::NAN)), &["size", "NaN"]);
    expect_error(rig.load_font("no/such.ttf"), &["no/such.ttf"]);
}

#[test]
fn a_damaged_font_gives_an_error_or_odd_glyphs_and_harms_no_other() {
    let mut rig = Rig::new();
    let whole = dejavu("SansMono");
    let mut random = fastrand::Rng::with_seed(3);
    let tables = [
        b"GPOS", b"GSUB", b"OS/2", b"cmap", b"fpgm", b"glyf", b"head", b"hhea", b"hmtx", b"loca", b"maxp",
        b"prep",
    ];
    let sound = rig.default_font().text("TL");
    for tag in tables.into_iter().cycle().take(48) {
        let (mut bytes, record) = (whole.clone(), record_of(&whole, tag));
        let (start, length) = (number_at(&whole, record + 8), number_at(&whole, record + 12).min(12_000));
        for _ in 0..length.div_ceil(20) {
            bytes[start + random.usize(..length)] = random.u8(..);
        }
        let Ok(font) = rig.create_font(bytes, FontOptions::default()) else { continue };
        let surface = rig.create_surface((12, 10)).unwrap();
        let mut canvas = rig.canvas_on(surface);
        canvas.draw(font.text("Waltz, fjord é ببب q\u{301}").wrap(50.0));
        canvas.clear(Colour::TRANSPARENT);
        canvas.draw(sound);
        if let Err(error) = rig.submit() {
            assert!(matches!(error, Error::Font { .. } | Error::Invalid(_)), "{error}");
        }
        rig.read(surface).expect_all(white_where(in_tl));
        rig.free_font(font).unwrap();
    }
}

#[test]
fn damage_that_shows_only_in_drawing_is_an_error_of_that_label() {
    let mut bytes = dejavu("SansMono");
    let cmap = number_at(&bytes, record_of(&bytes, b"cmap") + 8);
    let mut subtables = (0..).map(|index| cmap + number_at(&bytes, cmap + 8 + 8 * index));
    let groups = subtables.find(|&at| bytes[at..at + 2] == [0, 12]).unwrap() + 16;
    // The first group of characters, which is ASCII, now has glyph numbers that no font can have.
    bytes[groups + 9] = 1;
    let mut rig = Rig::new();
    let (damaged, sound) = (rig.create_font(bytes, FontOptions::default()).unwrap(), load(&mut rig, "Sans"));
    let before = picture_of(&mut rig, LINE, sound.text("Sound"));
    expect_error(rig.try_paint(LINE, |canvas| canvas.draw(damaged.text("Damaged"))), &["damaged font"]);
    // Another wrap makes it shape anew.
    picture_of(&mut rig, LINE, sound.text("Sound").wrap(100.0)).expect_like(&before, 0);
}

#[test]
fn fonts_that_lack_the_same_letter_share_its_stand_in() {
    let mut rig = Rig::new();
    let lacking = [load(&mut rig, "SansMono"), load(&mut rig, "SansMono")];
    let widths = |rig: &Rig| {
        [(0, "aא"), (1, "bא")]
            .map(|(font, text)| rig.measure(lacking[font].text(text).size(100.0)).unwrap().x)
    };
    let boxed = widths(&rig);
    let stand_in = load(&mut rig, "Sans");
    let [first, second] = widths(&rig);
    assert!(first == second && first != boxed[0], "{boxed:?}, then {first} and {second}");
    rig.free_font(stand_in).unwrap();
    assert_eq!(widths(&rig), boxed);
}
