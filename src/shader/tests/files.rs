use std::fs;

use super::*;
use crate::shader::{Project, Search, find_shaders};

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

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn a_folder_accounts_for_all_that_may_be_a_shader() {
    let broken = "{\"renderpass\": [{\"code\": \"";
    let folder = folder_with(&[
        ("big.json", &utf16(&format!("\u{feff}{broken}"), u16::to_be_bytes)),
        ("cut.json", b"{\"ver\": \"0.1\", \"in"),
        ("fine.json", &utf16("\u{feff}{\"volume\": 3}", u16::to_le_bytes)),
        ("lone.vsh", b""),
        ("other.hlsl", b""),
        ("unmarked.json", &utf16(broken, u16::to_le_bytes)),
    ]);
    let paths = |names: &[&str]| names.iter().map(|name| folder.path().join(name)).collect::<Vec<_>>();
    let search = compiled(Search::folder(folder.path()));
    assert_eq!(search.shaders, paths(&["big.json", "unmarked.json"]));
    let passed_over: Vec<_> = search.passed_over.into_iter().map(|(path, _)| path).collect();
    assert_eq!(passed_over, paths(&["cut.json", "lone.vsh", "other.hlsl"]));
    assert_refused(Project::load(&search.shaders[0]), "not JSON");
    assert_refused(Project::load(&search.shaders[1]), "UTF-16 without a byte order mark");
}

#[test]
fn wide_text_that_cannot_be_read_is_refused_by_name() {
    let utf32 = |text: &str| text.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
    for (bytes, name) in [
        (utf16(FRAGMENT, u16::to_le_bytes), "UTF-16 without"),
        (utf16(FRAGMENT, u16::to_be_bytes), "UTF-16 without"),
        (utf32(FRAGMENT), "UTF-32"),
        (utf32(&format!("\u{feff}{FRAGMENT}")), "UTF-32"),
    ] {
        assert_refused(Program::load(folder_with(&[("a.fsh", &bytes)]).path().join("a.fsh")), name);
    }
}

#[test]
fn only_a_real_backslash_continues_a_comment() {
    let cases: [(&[u8], bool); 7] = [
        // Characters that end in 0x5C: in Shift JIS, in Big5, and after bytes that happen to be UTF-8.
        (b"// \x95\x5c\n", false),
        (b"// \xb3\x5c\r\n", false),
        (b"// \x8e\xc0\x83\xc3\x95\x5c\n", false),
        (b"#define UNUSED 1 // \x83\x5c\n", false),
        (b"// \x95\x5c\\\n", true),
        (b"// \x95\x5c \\\n", true),
        ("// \u{8868}\\\n".as_bytes(), true),
    ];
    for (comment, continues) in cases {
        let text = [comment, b"uniform float next;\nvoid mainImage(out vec4 c, vec2 p) {}"].concat();
        let program = compiled(Program::load(folder_with(&[("a.glsl", &text)]).path().join("a.glsl")));
        let declared = program.interface().uniforms.iter().any(|uniform| uniform.name == "next");
        assert_eq!(declared, !continues, "{}", comment.escape_ascii());
    }
}
