use std::fs;

use super::*;
use crate::shader::find_shaders;

const VERTEX: &str = "uniform float lift;\nvoid main() { gl_Position = vec4(lift); }\n";
const FRAGMENT: &str = "uniform vec4 ink; // ~\nvoid main() { gl_FragColor = ink; }";
const MARKER: &str = "//######################_==_YOYO_SHADER_MARKER_==_######################@~";

fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let expected = compiled(pair(VERTEX, FRAGMENT));
    let latin1: Vec<u8> = FRAGMENT.bytes().map(|byte| if byte == b'~' { 0xF6 } else { byte }).collect();
    let utf16: Vec<u8> = format!("\u{feff}{FRAGMENT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [format!("\u{feff}{FRAGMENT}"), FRAGMENT.replace('\n', "\r"), FRAGMENT.replace('~', "\0\\")];
    for bytes in texts.map(String::into_bytes).into_iter().chain([latin1, utf16]) {
        let folder = folder_with(&[("A.VSH", VERTEX.as_bytes()), ("A.FSH", &bytes)]);
        assert_eq!(compiled(Program::load(folder.path().join("A.FSH"))).interface(), expected.interface());
    }
}

#[test]
fn shadertoy_code_under_another_extension_is_told_the_right_one() {
    let toy = "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime); }";
    let ported = format!("{toy} void main() {{ mainImage(gl_FragColor, vec2(0.0)); }}");
    let folder =
        folder_with(&[("a.frag", toy.as_bytes()), ("a.fsh", toy.as_bytes()), ("b.fsh", ported.as_bytes())]);
    for (name, cure) in [("a.frag", ".glsl"), ("a.fsh", ".glsl"), ("b.fsh", "`iTime` is not declared")] {
        assert_refused(Program::load(folder.path().join(name)), cure);
    }
}

#[test]
fn either_stage_finds_the_other() {
    let folder = folder_with(&[("a.vsh", VERTEX.as_bytes()), ("a.fsh", FRAGMENT.as_bytes()), ("b.vsh", b"")]);
    let [vertex, fragment] = ["a.vsh", "a.fsh"].map(|name| folder.path().join(name));
    let program = compiled(Program::load(&vertex));
    assert_eq!((program.name(), program.interface().uniforms.len()), ("a", 2));
    assert_eq!(program.source_files(), [vertex, fragment]);
    assert_refused(Program::load(folder.path().join("b.vsh")), "b.fsh");
}

#[test]
fn a_gamemaker_1_4_file_splits_at_the_marker_and_keeps_its_line_numbers() {
    let good = format!("{VERTEX}{MARKER}{FRAGMENT}");
    let bad = good.replace("= ink", "= pink");
    let folder = folder_with(&[
        ("good.shader", good.as_bytes()),
        ("bad.shader", bad.as_bytes()),
        ("none.shader", b""),
    ]);
    assert_eq!(compiled(Program::load(folder.path().join("good.shader"))).interface().uniforms.len(), 2);
    assert_eq!(mistake(Program::load(folder.path().join("bad.shader"))).line, 4);
    assert_refused(Program::load(folder.path().join("none.shader")), "YOYO_SHADER_MARKER");
}

#[test]
fn what_is_not_a_usable_shader_is_named() {
    let resource = br#"{ "resourceType": "GMShader", "type": 3, }"#;
    let folder = folder_with(&[("a.fsh", FRAGMENT.as_bytes()), ("a.yy", resource), ("b.png", b"")]);
    assert_refused(Program::load(folder.path().join("a.fsh")), "this is HLSL");
    assert_refused(Program::load(folder.path().join("b.png")), "ends in .fsh");
    assert_refused(Program::load(folder.path().join("absent.fsh")), "cannot read");
    assert_refused(Program::load(fixture("trail.json")), "load it as a `Project`");
}

#[test]
fn a_folder_gives_each_shader_once() {
    let names = ["a/a.fsh", "a/a.vsh", "a/a.yy", "b.GLSL", "c.shader", ".git/d.fsh", "options.json"];
    let mut files = names.map(|name| (name, &b"{}"[..])).to_vec();
    files.push(("toy.json", br#"{"renderpass": []}"#));
    let folder = folder_with(&files);
    let expected = ["a/a.fsh", "b.GLSL", "c.shader", "toy.json"].map(|name| folder.path().join(name));
    assert_eq!(compiled(find_shaders(folder.path())), expected);
    assert_refused(find_shaders(folder.path().join("absent")), "cannot read");
}
