use super::*;

/// Runs on a small stack, as a user's loading thread might have.
fn on_small_stack(text: String) -> Result<Program, ShaderError> {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread.spawn(move || fragment(&text)).unwrap().join().unwrap()
}

fn colour_is(expression: &str) -> String {
    format!("uniform float u; void main() {{ gl_FragColor.r = {expression}; }}")
}

/// `f0` to `f{count}`, each of which has `calls` of the one before.
fn call_ladder(count: usize, calls: usize) -> String {
    let rung = |n: usize| {
        format!("float f{}() {{ return {}; }}\n", n + 1, vec![format!("f{n}()"); calls].join(" + "))
    };
    format!(
        "float f0() {{ return 1.0; }}\n{}{}",
        (0..count).map(rung).collect::<String>(),
        colour_is(&format!("f{count}()"))
    )
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let many = 100_000;
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    let structs: String = (0..40).map(|n| format!("struct S{} {{ S{n} a; }};\n", n + 1)).collect();
    let samplers = "uniform sampler2D s[16]; void main() { gl_FragColor = texture2D(s[0], vec2(0)); }";
    let cases = [
        (" ".repeat(Source::MAX_BYTES + 1), "bytes at most"),
        (";".repeat(1_000_001), "tokens at most"),
        ("a".repeat(many), "characters at most"),
        (colour_is(&"(".repeat(many)), "nest 400 deep"),
        (colour_is(&"- ".repeat(many)), "nest 400 deep"),
        (colour_is(&"true ? u : ".repeat(many)), "nest 400 deep"),
        (colour_is(&"u + ".repeat(many)), "operators deep"),
        (colour_is(&format!("u{}", ".x".repeat(many))), "operators deep"),
        (format!("void main() {}", "{".repeat(many)), "nest 400 deep"),
        (format!("void main() {{ {}", "if (true); else ".repeat(many)), "nest 400 deep"),
        (format!("float a{};", "[1]".repeat(many)), "nest 400 deep"),
        (format!("float a[{}];", "int[".repeat(many)), "nest 400 deep"),
        ("struct S { ".repeat(many), "nest 400 deep"),
        (format!("#if {}", "(".repeat(many)), "nest 400 deep"),
        (format!("#define F(x) x\n{}{}", "F(".repeat(500), ")".repeat(500)), "nest 400 deep"),
        (format!("{doubling}M40"), "macros may expand"),
        (format!("struct S0 {{ int a; }};\n{structs}"), "nest 16 deep"),
        ("float a[2000000000];".to_owned(), "1 to 32768 elements"),
        ("mat4 a[30000];".to_owned(), "one value may hold"),
        ("vec4 a[30000], b[30000], c[30000];".to_owned(), "variables may hold"),
        ("struct S { vec4 a; }; uniform S s[2000]; void main() {}".to_owned(), "`vec4`s at most"),
        ("vec4[30000] a() {} vec4[30000] b() {} vec4[30000] c() {}".to_owned(), "variables may hold"),
        (samplers.to_owned(), "15 samplers"),
        (call_ladder(40, 2), "with its calls inlined"),
        (call_ladder(1000, 1), "calls may nest"),
    ];
    for (text, reason) in cases {
        assert_refused(on_small_stack(text), reason);
    }
}

#[test]
fn what_is_just_inside_the_limits_compiles() {
    let cases = [
        colour_is(&format!("{}u{}", "sin(".repeat(390), ")".repeat(390))),
        colour_is(&format!("{}u", "u * ".repeat(3900))),
        format!(
            "uniform int u; void main() {{ {}; }}",
            "if (u == 1) gl_FragColor.r = 1.0; else ".repeat(390)
        ),
        "uniform int u; float a[32768]; void main() { a[u] = 1.0; gl_FragColor.r = a[7]; }".to_owned(),
        call_ladder(95, 1),
    ];
    for text in cases {
        assert_eq!(compiled(on_small_stack(text)).interface().outputs, 1);
    }
}
