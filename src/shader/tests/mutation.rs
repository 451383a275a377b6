use super::*;

/// Swaps, drops, repeats and replaces a few of the text's words and symbols.
fn mutate(text: &str, dice: &mut fastrand::Rng) -> String {
    let bytes = text
        .as_bytes()
        .chunk_by(|a, b| [a, b].iter().all(|byte| byte.is_ascii_alphanumeric() || **byte == b'_'));
    let mut pieces: Vec<&[u8]> = bytes.collect();
    let odd = [
        "#",
        "##",
        "\\\n",
        "/*",
        "\u{e9}",
        "0",
        "-1",
        "1e39",
        "2147483648",
        "[]",
        "void",
        "const",
        "out",
        "sampler2D",
    ];
    for _ in 0..dice.usize(1..4) {
        let [here, there] = [(); 2].map(|()| dice.usize(..pieces.len()));
        match dice.u8(..5) {
            0 => pieces.swap(here, there),
            1 => pieces[here] = b"",
            2 => pieces[here] = pieces[there],
            3 => pieces.insert(here, odd[there % odd.len()].as_bytes()),
            _ => drop(pieces.splice(here..here, pieces[there..pieces.len().min(there + 8)].to_vec())),
        }
    }
    String::from_utf8_lossy(&pieces.concat()).into_owned()
}

#[test]
fn mutated_source_compiles_or_gets_a_placed_error() {
    let [vertex, gamemaker, shadertoy] = ["medley.vsh", "medley.fsh", "medley.glsl"]
        .map(|name| std::fs::read_to_string(fixture(name)).unwrap());
    let mut dice = fastrand::Rng::with_seed(7);
    let mut accepted = 0;
    for round in 0..300 {
        let text = mutate([&vertex, &gamemaker, &shadertoy][round % 3], &mut dice);
        let result = match round % 3 {
            0 => pair(&text, &gamemaker),
            1 => pair(&vertex, &text),
            _ => toy(&text),
        };
        match result {
            Ok(_) => accepted += 1,
            Err(ShaderError::Compile(error)) if error.file.starts_with("test.") => {}
            Err(other) => panic!("{other}\n{text}"),
        }
    }
    assert!((10..290).contains(&accepted), "{accepted} compiled, so the mutations test little");
}
