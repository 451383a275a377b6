use super::*;
use crate::shader::Shadertoy;

const TWELVE_LINES: &str = "varying vec2 v_vTexcoord;
/* a comment
   of two lines */
#define HALF \\
    0.5
void main() {
    vec4 sample = texture2D(gm_BaseTexture, v_vTexcord);
    sample *= HALF;

    gl_FragColor = sample;
}
";

#[test]
fn a_typo_is_shown_in_its_file_and_line_whatever_ends_the_lines() {
    for ending in ["\n", "\r\n", "\r"] {
        let error = mistake(fragment(&TWELVE_LINES.replace('\n', ending)));
        assert_eq!((&*error.file, error.line, error.column), ("test.fsh", 7, 45));
        assert_eq!(error.message, "`v_vTexcord` is not declared; did you mean `v_vTexcoord`?");
        assert!(error.to_string().contains("7 |     vec4 sample = texture2D("), "{error}");
    }
}

#[test]
fn a_typo_in_the_common_tab_is_shown_there() {
    let common = Source::new("Common", "\n\n\n\n\n\nfloat wave() { return sine(iTime); }");
    let code = Source::new("Image", "void mainImage(out vec4 c, vec2 p) { c = vec4(wave()); }");
    let error = mistake(Program::shadertoy(Shadertoy { common: Some(common), ..code.into() }));
    assert_eq!((&*error.file, error.line), ("Common", 7));
    assert!(error.message.contains("`sine`"), "{error}");
}

#[test]
fn what_only_shaderc_notices_is_shown_in_the_authors_text_too() {
    let error = mistake(fragment("void main() {\n\n    gl_FragColor.xx = vec2(1.0);\n}"));
    assert_eq!((&*error.file, error.line), ("test.fsh", 3));
    assert!(error.to_string().contains("gl_FragColor.xx = vec2(1.0);"), "{error}");
}

#[test]
fn link_errors_quote_both_stages() {
    let vertex = "uniform vec2 u;\nvarying vec2 v;\nvoid main() { v = u; gl_Position = u.xyxy; }";
    for (text, line) in
        [("varying mat2 v;", "varying vec2 v;"), ("uniform mat2 u;\n#define v u", "uniform vec2 u;")]
    {
        let error = mistake(pair(vertex, &format!("{text}\nvoid main() {{ gl_FragColor = vec4(v); }}")));
        assert_eq!((&*error.file, error.line), ("test.fsh", 1));
        assert!(error.message.contains("is `mat2` here, but `vec2` in the vertex shader"), "{error}");
        assert!(error.to_string().contains("test.vsh") && error.to_string().contains(line), "{error}");
    }
}

#[test]
fn each_mistake_is_named() {
    let in_main = [
        ("float a = 1.0", "expected `;` after `1.0`"),
        ("flaot a;", "`flaot` is not a type"),
        ("int a = 1.5;", "expected `int`, but this is `float`"),
        ("vec3 a = vec3(1.0, 2.0);", "a `vec3` cannot be made from (float, float)"),
        ("vec2 a; a.z;", "a `vec2` has no `.z`"),
        ("vec2(0) + vec3(0);", "`+` does not apply to `vec2` and `vec3`"),
        ("1.0 % 2.0;", "use `mod`"),
        ("float a[2]; a[2];", "index 2 is outside this `float[2]`"),
        ("float a[2]; a[1.0];", "an index must be an `int`"),
        ("int n = 2; float a[n];", "must be a constant `int`"),
        ("dot(vec2(0), vec3(0));", "no form of `dot` takes (vec2, vec3)"),
        ("ash_Time = 1.0;", "`ash_Time` is read-only"),
        ("1.0 = 2.0;", "only a variable can be assigned to"),
        ("float a; float a;", "`a` is already declared"),
        ("break;", "outside any loop"),
        ("switch (1) { case 1: case 1: ; }", "already has this case"),
        ("main();", "ends up calling itself"),
        ("float a = 1.0 \u{2212} 2.0;", "a typographic dash in place of `-` (U+2212)"),
        ("float a = \u{2013}2.0;", "a typographic dash"),
        ("gl_Frag\u{200b}Color = vec4(1.0);", "an invisible zero-width space (U+200B)"),
        ("float a = \u{201c}1\u{201d};", "a curly quote"),
        ("float a = 1.0\u{ff1b}", "a full-width character"),
        ("float gr\u{f6}sse;", "a letter that is not ASCII"),
        ("int a = 99999999999;", "not a number that fits"),
        ("{", "never closed"),
    ];
    for (code, reason) in in_main {
        assert_refused(fragment(&format!("void main() {{ {code} }}")), reason);
    }
    let whole = [
        ("", "must define `void main()`"),
        ("float f();\nvoid main() { gl_FragColor.r = f(); }", "`f` is declared, but never defined"),
        ("void f(int a) {} void main() { f(); }", "`f` takes (int), not ()"),
        ("void main() {} void main() {}", "already defined"),
        ("attribute vec3 a;", "attributes belong in the vertex shader"),
        ("uniform vec2 ash_Time;", "`ash_Time` is built in, as `float`"),
        ("layout(rgba8) uniform writeonly image2D picture;", "`image2D` is not supported"),
        ("uniform sampler2DShadow depths;", "`sampler2DShadow` is not supported"),
        ("#\u{200b}define A 1", "zero-width space"),
        ("#define \u{200b}A 1", "zero-width space"),
        ("/* open", "this comment never ends"),
        ("#if 1", "close it with `#endif`"),
        ("#else", "belongs to no `#if`"),
        ("#error no such luck", "#error no such luck"),
        ("#include \"noise.glsl\"", "`Source::with_includes`"),
        ("#define F(a, b) a\nF(1)", "takes 2 arguments, not 1"),
        ("struct Out { float4 colour : SV_TARGET; };", "this is HLSL"),
    ];
    for (code, reason) in whole {
        assert_refused(fragment(code), reason);
    }
    assert_refused(toy("void mainImage(vec2 p) {}"), "must define `void mainImage(out vec4, vec2)`");
    assert_refused(pair("void main() { discard; }", "void main() {}"), "only a fragment shader");
}

#[test]
fn what_main_prints_of_an_error_is_the_report() {
    let error = || fragment("void main() {\n    gl_FragColor = colur;\n}").unwrap_err();
    let report = error().to_string();
    assert!(report.contains("test.fsh:2") && report.contains("^^^^^"), "{report}");
    let boxed: [Box<dyn std::error::Error>; 3] =
        [error().into(), crate::Error::from(error()).into(), mistake::<()>(Err(error())).into()];
    boxed.iter().for_each(|error| assert_eq!(format!("{error:?}"), report));
}
