//! One answer where GLSL leaves it open, whether the translator or the driver works it out.

use super::*;

/// An expression of `$0`, `$1`..., those arguments, and its value.
type Row = (&'static str, &'static [f32], f32);

const NAN: f32 = f32::NAN;

fn spelt(number: f32) -> String {
    if number.is_nan() { "(0.0 / 0.0)".to_owned() } else { format!("({number:?})") }
}

/// Each row is a pixel of a float surface, with a channel for each way that arguments can come.
#[track_caller]
fn expect_answers(rows: &[Row]) {
    let mut main = String::new();
    for (x, (expression, arguments, _)) in rows.iter().enumerate() {
        let with = |wrap: &dyn Fn(usize, f32) -> String| {
            let arguments = arguments.iter().enumerate();
            arguments.fold(expression.to_string(), |text, (n, &value)| {
                text.replace(&format!("${n}"), &wrap(n, value))
            })
        };
        let hidden = |n: usize, _| format!("u_arguments[{}]", 3 * x + n);
        main += &format!(
            "if (int(gl_FragCoord.x) == {x}) {{ const float constant = {}; gl_FragColor = vec4(constant, {}, ({}).y, {}); }}\n",
            with(&|_, value| spelt(value)),
            with(&hidden),
            with(&|n, value| format!("vec3({})", hidden(n, value))),
            with(&|n, value| if n + 1 == arguments.len() { spelt(value) } else { hidden(n, value) }),
        );
    }
    let mut rig = Rig::new();
    let shader =
        rig.fragment(&format!("uniform float u_arguments[{}]; void main() {{ {main} }}", 3 * rows.len()));
    let arguments =
        rows.iter().flat_map(|row| (0..3).map(|n| row.1.get(n).map_or(0.0, |&value| value.into())));
    rig.set_uniform(shader, "u_arguments", &arguments.collect::<Vec<_>>()).unwrap();
    for (&(expression, arguments, want), got) in rows.iter().zip(floats(&mut rig, shader, rows.len())) {
        let is_right = |got: &f32| {
            *got == want || (got - want).abs() < 2e-4 * want.abs().max(1.0) || got.is_nan() && want.is_nan()
        };
        assert!(got.iter().all(is_right), "{expression} of {arguments:?} is {want}, not {got:?}");
    }
}

fn floats(rig: &mut Rig, shader: Shader, width: usize) -> Vec<[f32; 4]> {
    let options = SurfaceOptions { format: Format::Rgba32Float, ..SurfaceOptions::default() };
    let (surface, white) = (rig.create_surface_with((width as u32, 1), options).unwrap(), rig.white());
    let mut canvas = rig.canvas_on(surface);
    canvas.set_blend(Blend::OFF);
    canvas.set_shader(shader);
    canvas.cover(white);
    bytemuck::pod_collect_to_vec(rig.read_pixels(surface).unwrap().bytes())
}

#[test]
fn powers() {
    let power = |arguments, want| ("pow($0, $1)", arguments, want);
    expect_answers(&[
        power(&[-0.5, 1.0][..], -0.5),
        power(&[-1.5, 2.0], 2.25),
        power(&[-2.0, 3.0], -8.0),
        power(&[-2.0, 6.0], 64.0),
        power(&[-2.0, 7.0], -128.0),
        power(&[-2.0, 10.0], 1024.0),
        power(&[-2.0, 11.0], -2048.0),
        power(&[-2.0, -2.0], 0.25),
        power(&[-2.0, -3.0], -0.125),
        power(&[-3.0, 0.0], 1.0),
        power(&[0.0, 0.0], 1.0),
        power(&[0.0, 0.5], 0.0),
        power(&[0.0, 12.0], 0.0),
        power(&[0.0, -0.5], f32::INFINITY),
        power(&[4.0, -0.5], 0.5),
        power(&[-4.0, 0.5], NAN),
        power(&[-4.0, -1.5], NAN),
        ("pow(abs($0), $1)", &[0.0, 0.0], 1.0),
        ("pow(max($0, 0.0), $1)", &[9.0, 1.5], 27.0),
        ("pow(min(abs($0), $1), $2)", &[1.0, -2.0, 3.0], -8.0),
    ]);
}

#[test]
fn angles() {
    use std::f32::consts::{FRAC_PI_2, PI};
    expect_answers(&[
        ("atan($0, $1)", &[0.0, 0.0], 0.0),
        ("atan($0, $1)", &[0.0, -0.0], 0.0),
        ("atan($0, $1)", &[2.0, 0.0], FRAC_PI_2),
        ("atan($0, $1)", &[0.0, -2.0], PI),
        ("acos($0)", &[1.000_001], 0.0),
        ("acos($0)", &[-1.002], PI),
        ("asin($0)", &[1.002], FRAC_PI_2),
        ("asin($0)", &[1.5], NAN),
        ("acos($0)", &[NAN], NAN),
    ]);
}

#[test]
fn steps_and_limits() {
    let ramp = |arguments, want| ("smoothstep($0, $1, $2)", arguments, want);
    expect_answers(&[
        ramp(&[2.0, 2.0, 1.999][..], 0.0),
        ramp(&[2.0, 2.0, 2.0], 0.0),
        ramp(&[2.0, 2.0, 2.001], 1.0),
        ramp(&[0.0, 0.0, 1.0], 1.0),
        ("smoothstep($0, -$0, $1)", &[0.0, -1.0], 1.0),
        ("smoothstep($0, $0, $1)", &[1.0, 2.0], 1.0),
        ("smoothstep(1.0, 1.0, $0)", &[2.0], 1.0),
        ramp(&[3.0, 1.0, 1.5], 0.843_75),
        ramp(&[3.0, 1.0, 4.0], 0.0),
        ramp(&[0.0, 1.0, NAN], 0.0),
        ("smoothstep(0.0, 1.0, $0)", &[NAN], 0.0),
        ("step($0, $1)", &[NAN, 1.0], 0.0),
        ("step($0, $1)", &[1.0, NAN], 0.0),
        ("step($0, $1)", &[1.0, 1.0], 1.0),
        ("min($0, $1)", &[NAN, 2.0], 2.0),
        ("min($0, $1)", &[2.0, NAN], 2.0),
        ("max($0, $1)", &[NAN, -2.0], -2.0),
        ("max($0, $1)", &[-2.0, NAN], -2.0),
        ("clamp($0, $1, $2)", &[NAN, 0.25, 0.5], 0.25),
        ("clamp($0, $1, $2)", &[0.0, 3.0, 2.0], 2.0),
        ("clamp($0, 0.0, 1.0)", &[NAN], 0.0),
        ("max(min($0, 1.0), 0.0)", &[NAN], 0.0),
        ("round($0)", &[2.5], 2.0),
        ("round($0)", &[-1.5], -2.0),
        ("tanh($0)", &[1e4], 1.0),
    ]);
}

#[test]
fn a_falling_edge_still_falls_when_its_width_is_zero() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "uniform float blur;
         void main() { gl_FragColor = vec4(smoothstep(blur, 0., vec2(-1, 1)), smoothstep(0., blur, vec2(-1, 1))); }",
    );
    assert_eq!(floats(&mut rig, shader, 1), [[1.0, 0.0, 0.0, 1.0]]);
}

/// The turns are those that Mesa's and NVIDIA's OpenGL both take.
#[test]
fn a_loop_over_fractions_takes_the_turns_that_it_does_in_the_hosts() {
    let rings = "float at = 1. / N; at <= 1.; at += 1. / N";
    let circle = "float at = 0.; at < 6.28318530718; at += 6.28318530718 / N";
    let falling = "float at = 1.; at > 0.; at = at - 1. / N";
    let cases = [
        (rings, 3, 3),
        (rings, 6, 6),
        (rings, 7, 6),
        (rings, 10, 10),
        (rings, 24, 23),
        (circle, 6, 6),
        (circle, 8, 8),
        (circle, 12, 12),
        (circle, 36, 37),
        (falling, 5, 5),
    ];
    let mut rig = Rig::new();
    for (head, parts, turns) in cases {
        let count = format!(
            "float turns; for ({head}) turns += texture2D(gm_BaseTexture, vec2(at)).r; return turns;"
        );
        let shader = rig.fragment(&format!(
            "float constant() {{ const float N = {parts}.; {count} }}
             float local() {{ float N; N = {parts}.; {count} }}
             float passed(float N) {{ {count} }}
             void main() {{ gl_FragColor = vec4(constant(), local(), passed({parts}.), 0); }}"
        ));
        let turns = turns as f32;
        assert_eq!(floats(&mut rig, shader, 1), [[turns, turns, turns, 0.0]], "{head}, where N is {parts}");
    }
}

#[test]
fn a_loop_too_large_for_the_hosts_to_unroll_goes_by_its_sums() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "float spokes(int rings) {
             vec4 sum;
             for (float at = 0.; at < 6.28318530718; at += 6.28318530718 / 12.)
                 for (int ring = 1; ring <= rings; ring++) sum += texture2D(gm_BaseTexture, vec2(cos(at), sin(at)) * float(ring));
             return sum.r / float(rings);
         }
         void main() { gl_FragColor = vec4(spokes(2), spokes(16), 0, 0); }",
    );
    assert_eq!(floats(&mut rig, shader, 1), [[12.0, 13.0, 0.0, 0.0]]);
}

/// Each would come out wrong if a value were taken for known where it is not. `u` is a uniform 1.
#[test]
fn folding_follows_every_way_that_a_variable_changes() {
    let cases = [
        ("a branch", "", "x = 1.; if (u > 0.) x = 2.;"),
        ("the branch not taken", "", "x = 2.; if (u < 0.) x = 1.;"),
        ("a constant branch", "", "x = 2.; if (x > 3.) { x = 1.; return; }"),
        ("a short circuit", "", "x = 2.; bool b = u < 0. && (x = 1.) > 0.; b = true || (x = 3.) > 0.;"),
        ("a choice", "", "u > 0. ? x = 2. : x = 1.;"),
        ("a loop", "", "float y = 1.; for (int i = 0; i < 2; i++) { x = 4. / y; y = 2.; }"),
        ("a loop that never runs", "", "x = 2.; while (u < 0.) x = 1.;"),
        ("break", "", "do { x = 2.; if (u > 0.) break; x = 1.; } while (false);"),
        (
            "continue",
            "",
            "float y; for (int i = 0; i < 1; x = 4. / y, i++) { y = 2.; if (u > 0.) continue; y = 1.; }",
        ),
        (
            "a case",
            "",
            "float y = 2.; switch (int(u)) { case 0: y = 1.; case 1: x = 4. / y; break; default: x = 0.; }",
        ),
        ("a step", "", "x = 1.; x++;"),
        ("an unknown index", "", "float a[2]; a[1] = 1.; a[int(u)] = 2.; x = a[1];"),
        ("a swizzle", "", "vec3 v = vec3(1., u, 3.); v.zx = v.xz - 1.; v.yx.y /= 1.; x = v.x;"),
        (
            "a member",
            "struct S { vec2 a; float b[2]; };",
            "S s = S(vec2(u), float[](1., 1.)); s.b[1] = 2.; x = s.b[1];",
        ),
        ("a counter that the body moves", "", "for (float t = 0.; t < .26; t += .1) { x++; t += .155; }"),
        (
            "a bound that the body moves",
            "",
            "float end = .1; for (float t = 0.; t < end; t += .1) { x++; end = .15; }",
        ),
        ("modf", "", "x = 1.; modf(2.5, x);"),
        ("an early return", "float f(float c) { if (c > 0.) return 2.; return 1.; }", "x = f(u);"),
        ("an output", "void f(out float o) { o = 2.; if (u > 0.) return; o = 1.; }", "x = 1.; f(x);"),
        ("two calls", "float f(float a) { return 1. / a; }", "x = f(2.) * f(.25);"),
        (
            "a global",
            "float g = 4.; float f() { return 4. / g; } void h() { g = 2.; }",
            "x = f(); h(); x *= f();",
        ),
        ("a global in a loop", "float g; void f() { g += 1.; }", "for (int i = 0; i < 2; i++) f(); x = g;"),
        (
            "an initialiser's effect",
            "float g = 1.; float f() { g = 2.; return 0.; } float h = f();",
            "x = g;",
        ),
        ("an effect inside a constant", "", "float y = 1. / (x = 2.);"),
        (
            "a stride",
            "",
            "vec2 p = vec2(4. * u), s = vec2(u); for (int i = 0; i < 2; i++) p = p - s; x = p.y;",
        ),
    ];
    let shaders = cases.map(|(_, before, code)| {
        format!("uniform float u = 1.; {before} void main() {{ float x; {code} gl_FragColor = vec4(.4 / x, .4, .6, 1.); }}")
    });
    let named: Vec<_> = cases.iter().zip(&shaders).map(|(case, shader)| (case.0, shader.as_str())).collect();
    expect_steel(&named, |rig, text| rig.fragment(text));
}
