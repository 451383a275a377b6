//! Renaming identifiers and reflowing comments and spaces never changes the picture.

use super::*;

/// The fixtures start every name of their own with this.
const OWN: &str = "my_";
/// Words that mean something to later GLSL, to the generated code, or to neither.
const NAMES: &str = "
    sample buffer smooth flat layout shared patch filter input output common texture1D round tanh noise2
    subroutine coherent draw heap steady push slot word record Place Texture Vertex finish pixel member0
    f0v1_x _ __a _main _pass ash_own gm_own STEADY ALWAYS varying1 target0 channel tint has images
    nonuniformEXT double dvec2 image2D volatile restrict readonly half fixed long short class enum this
    goto inline static";
const GAPS: [&str; 6] = [" ", "\t ", " /* ; } \u{e9} */", " /**/ ", " /* #endif\n */", " \\\n "];

fn reworded(texts: &[&str], dice: &mut fastrand::Rng) -> Vec<String> {
    let mut unused: Vec<_> = NAMES.split_whitespace().collect();
    dice.shuffle(&mut unused);
    let mut names = std::collections::HashMap::new();
    let in_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let mut reword = |line: &str| {
        if line.starts_with("//") || line.starts_with("#region") {
            return format!("{line}\n");
        }
        let mut text = String::new();
        for piece in line.split_inclusive(|letter| !in_word(letter)) {
            let (word, end) = piece.split_at(piece.trim_end_matches(|letter| !in_word(letter)).len());
            let own = word.to_lowercase().starts_with(OWN);
            text += if own {
                names.entry(word.to_owned()).or_insert_with(|| unused.pop().unwrap())
            } else {
                word
            };
            text += if end == " " { GAPS[dice.usize(..GAPS.len())] } else { end };
        }
        text + ["\n", "\r\n", "\r", " // note\n\n"][dice.usize(..4)]
    };
    texts.iter().map(|text| text.lines().map(&mut reword).collect()).collect()
}

fn expect_unchanged(texts: &[&str], compile: impl Fn(&mut Rig, &[&str]) -> Shader) {
    let mut rig = Rig::new();
    let sprite = rig.sprite(SIZE, marked);
    let mut picture = |texts: &[&str]| {
        let shader = compile(&mut rig, texts);
        Way::Sprite.paint(&mut rig, shader, sprite, |_| ())
    };
    let original = picture(texts);
    assert!(original.count(|pixel| pixel == original.at(0, 0)) < 8, "the picture is too plain to tell by");
    for seed in 0..8 {
        let texts = reworded(texts, &mut fastrand::Rng::with_seed(seed));
        picture(&texts.iter().map(String::as_str).collect::<Vec<_>>()).expect_like(&original, 0);
    }
}

#[test]
fn gamemaker() {
    let stages = [
        include_str!("../../fixtures/shaders/medley.vsh"),
        include_str!("../../fixtures/shaders/medley.fsh"),
    ];
    expect_unchanged(&stages, |rig, stages| rig.gamemaker(stages[0], stages[1]));
}

#[test]
fn shadertoy() {
    expect_unchanged(&[include_str!("../../fixtures/shaders/medley.glsl")], |rig, texts| toy(rig, texts[0]));
}
