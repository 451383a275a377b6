use ashfx::glam::Vec3;

use super::*;

const PLACE: &str =
    "gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.xy, 0.0, 1.0);";

/// `RGB(...)` writes an opaque colour.
fn with_rgb(rig: &mut Rig, text: &str) -> Shader {
    rig.fragment(&format!("\n#define RGB(r, g, b) gl_FragColor = vec4(r, g, b, 1.0)\n{text}"))
}

#[test]
fn rare_grammar_is_taken() {
    let cases = [
        (
            "a comma after a struct",
            "struct Pot { float heat; }, pot, pots[2]; void main() { pot.heat = .2; RGB(pot.heat, .4, .6); }",
        ),
        (
            "a comma after a type",
            "void main() { float, r = .2, g = .4; for (int, i = 0; i < 1; i++) RGB(r, g, .6); }",
        ),
        ("a line continued inside an operator", "void main() { float r = .1; r +\\\n= .1; RGB(r, .4, .6); }"),
        (
            "a line continued inside a comment's start",
            "void main() { /\\\n/ no\n /\\\n* no */ RGB(.2, .4, .6); }",
        ),
        ("no-break spaces", "void\u{a0}main() {\u{a0}\u{202f}RGB(.2,\u{3000}.4, .6); }"),
        (
            "sizes from any built-in function",
            "const mat2 M = transpose(mat2(1., 2., 0., 4.));
             void main() { float r[int(cosh(0.))], g[int(M[1][0])], b[int(determinant(M) - dot(M[0], M[0]))];
                 RGB(.2 * float(r.length()), .2 * float(g.length()), .2 * float(b.length())); }",
        ),
    ];
    expect_steel(&cases, with_rgb);
}

#[test]
fn names_never_clash() {
    let cases = [
        (
            "later keywords",
            "void main() { float sample = .2, buffer = .4, smooth = .3, uint = 1., layout = 1., switch = 2.;
                 smooth *= switch; switch = layout; RGB(sample * uint, buffer, smooth * switch); }",
        ),
        (
            "a sampler called texture",
            "vec4 tap(sampler2D texture) { return texture2D(texture, v_vTexcoord); }
             void main() { gl_FragColor = tap(gm_BaseTexture); }",
        ),
        (
            "own versions of later built-ins",
            "float round(float q) { return .2; } float inverse(float q) { return 1. - q; }
                float tanh(float q) { return q; }
             void main() { RGB(round(7.), inverse(.6), tanh(.6)); }",
        ),
        (
            "a variable and an overload named like old built-ins",
            "float mix(float a) { return mix(0., a, .5); }
             void main() { float step = .2; RGB(step, mix(.8), mix(0., 1., .6)); }",
        ),
        (
            "locals that hide uniforms, and each other",
            "uniform float u; float twice(float u) { return u + u; }
             void main() { float u = u + .2; { float u = u + u; RGB(twice(.1), u, u * 1.5); } }",
        ),
        (
            "the translator's own names",
            "struct Texture { float slot; }; float draw, heap; void DoFog(inout vec4 c, float f) { c.b = f; }
             void main() { Texture record = Texture(.2); draw = .4; RGB(record.slot, draw, heap);
                 DoFog(gl_FragColor, .6); }",
        ),
    ];
    expect_steel(&cases, with_rgb);
}

#[test]
fn the_preprocessor_is_gamemakers() {
    let cases = [
        (
            "folds and pragmas",
            "#region it's /* free [text]\n#pragma nonsense\nvoid main() { RGB(.2, .4, .6);
                }\n#endregion done",
        ),
        (
            "the target's macros",
            "#if defined(_YY_HLSL11_) || defined _YY_PSSL_ || UNDEFINED\n#error wrong\n\
             #elif _YY_GLSLES_ && GL_ES == 1 && __VERSION__ == 100\nvoid main() { LOWPREC float r = .2;
                 RGB(r, .4, .6); }\n#endif",
        ),
        (
            "macros that take arguments, paste, and name themselves",
            "float fifth = .2;\n#define fifth (fifth + .2)\n#define TWICE(q) ((q) + (q))\n#define ALIAS TWICE\n\
             #define JOIN(a, b) a ## b\nvoid main() { RGB(TWICE(TWICE(.05)), JOIN(fif, th), ALIAS (.3)); }",
        ),
        (
            "CRLF, comments, late extensions and precision",
            "// gr\u{f6}\u{df}er \\\r\nprecision lowp float;\r\n//attribute vec3 in_Normal;\r\n\
             #extension GL_OES_standard_derivatives : enable\r\n\
             void main() { RGB(fwidth(gl_FragCoord.x) * .2, dFdy(gl_FragCoord.y) * .4, .6); }",
        ),
    ];
    expect_steel(&cases, with_rgb);
}

#[test]
fn what_was_never_written_reads_zero() {
    let cases = [
        (
            "a local, at each declaration",
            "void main() { for (int i = 0; i < 3; i++) { float heap; heap += .2; RGB(heap, .4, .6); } }",
        ),
        (
            "globals and aggregates",
            "struct S { vec2 a[2]; }; S s; void main() { S t; RGB(s.a[1].x + .2, t.a[0].y + .4, .6); }",
        ),
        (
            "an out parameter",
            "void add(out float x) { x += .2; } void main() { float r = 1.; add(r); RGB(r, .4, .6); }",
        ),
        (
            "a missing return",
            "float side(float q) { if (q > 0.) return 1.; } void main() { RGB(side(-1.) + .2, .4, .6); }",
        ),
        ("a varying", "varying float v_fade; void main() { RGB(v_fade + .2, .4, .6); }"),
        ("gl_FragColor", "void main() { gl_FragColor += vec4(.2, .4, .6, .5); gl_FragColor.a *= 2.; }"),
    ];
    expect_steel(&cases, with_rgb);

    let mut rig = Rig::new();
    let (silent, sprite) = (rig.fragment("void main() {}"), rig.solid(SIZE, RED));
    Way::Sprite
        .paint(&mut rig, silent, sprite, |canvas| canvas.clear(Colour::WHITE))
        .expect_all(|_, _| CLEAR);
}

#[test]
fn what_lenient_compilers_accept_works() {
    let cases = [
        (
            "an early return",
            "void main() { RGB(.2, .4, .6); if (v_vColour.r > 0.) return; RGB(1., 1., 1.); }",
        ),
        (
            "loops with run-time bounds",
            "void main() { float sum, reach = v_vColour.r; for (float k = -reach; k < reach; k++) sum += .1;
                 int n; while (float(n) < reach * 4.) n++; RGB(sum, float(n) * .1, .6); }",
        ),
        (
            "globals made from varyings and calls",
            "float part(float q) { return q / 5.; } float r = part(v_vColour.r); const float g = part(2.);
             void main() { RGB(r, g, r + g); }",
        ),
        (
            "array sizes on types, and overloads",
            "float pick(float[2] knots) { return knots[1]; } float pick(vec2 knots) { return knots.x; }
             void main() { float[2] a; a[1] = .2; RGB(pick(a), pick(vec2(.4, 0.)), .6); }",
        ),
        (
            "a vector compared with a scalar",
            "void main() { RGB(v_vColour.rgb == 1. ? .2 : 0., 0. != v_vColour ? .4 : 0., .6); }",
        ),
        ("ints where floats belong", "void main() { float one = 1; RGB(one / 5, max(0, .4), 3 / 5 + .6f); }"),
        (
            "indices past either end",
            "void main() { int far = int(v_vColour.r) * 99; float a[2]; a[far] = .2;
                RGB(a[1], vec2(.4, 1.)[-far], mat2(.6)[far][far]); }",
        ),
        ("a sprite shows its back", "void main() { RGB(gl_FrontFacing ? 1. : .2, .4, .6); }"),
        ("gl_FragData[0]", "void main() { gl_FragData[0] = vec4(.2, .4, .6, 1.); }"),
    ];
    expect_steel(&cases, with_rgb);
}

#[test]
fn attributes_and_varyings_match_by_name() {
    let mut rig = Rig::new();
    let sprite = rig.sprite(SIZE, marked);
    for position in ["vec2", "highp vec4"] {
        let shader = rig.gamemaker(
            &format!(
                "attribute vec3 in_Normal; attribute vec2 in_TextureCoord0; attribute vec3 in_Colour0;
                    attribute {position} in_Position;
                 varying vec3 spare; varying mat3 basis; varying vec4 wide; varying vec2 taps[2];
                 void main() {{ {PLACE} taps[1] = in_TextureCoord0; basis[2] = in_Colour0;
                     wide = vec4(1., 0., 5., 5.); spare.x = 1.; }}"
            ),
            "varying vec2 taps[2]; varying vec2 wide; varying mat3 basis; varying float spare;
             void main() { gl_FragColor = texture2D(gm_BaseTexture, taps[1]
                 + taps[0]) * vec4(basis[2], wide.x + wide.y); }",
        );
        expect_every_way(&mut rig, shader, sprite, marked);
    }
}

#[test]
fn thirty_one_varyings_fit() {
    let mut rig = Rig::new();
    let each = |line: fn(usize) -> String| (0..31).map(line).collect::<String>();
    let declared = each(|n| format!("varying vec3 v{n};"));
    let (written, sum) = (each(|n| format!("v{n} = vec3(1., 2., 3.) * {n}.;")), each(|n| format!("+ v{n}")));
    let shader = rig.gamemaker(
        &format!("attribute vec2 in_Position; {declared} void main() {{ {PLACE} {written} }}"),
        &format!("{declared} void main() {{ gl_FragColor = vec4((0. {sum}) * .2 / 465., 1.); }}"),
    );
    let sprite = rig.solid(SIZE, WHITE);
    expect_every_way(&mut rig, shader, sprite, |_, _| STEEL);
}

#[test]
fn numbered_and_freely_named_attributes_take_their_elements_and_points_have_a_size() {
    let mut rig = Rig::new();
    let shader = rig.gamemaker(
        &format!(
            "attribute float in_Sway; attribute vec2 in_Colour1, in_Position; attribute vec4 in_Bytes;
                varying vec4 ink;
             void main() {{ {PLACE} gl_PointSize = 2.;
                 ink = vec4(in_Sway, in_Colour1.y, in_Bytes.z / 255., 1.); }}"
        ),
        "varying vec4 ink; void main() { gl_FragColor = ink; }",
    );
    let format =
        VertexFormat::builder().position_2d().colour().custom(ElementType::Float2, shader::Usage::Colour);
    let format =
        format.custom(ElementType::Float1, shader::Usage::TexCoord).named("in_Bytes", ElementType::UByte4);
    let vertex = [[4.0, 4.0, 0.0, 0.0, 0.4, 0.2, f32::from_bits(153 << 16)]];
    let picture = rig.paint(SIZE, |canvas| {
        canvas.set_shader(shader);
        canvas.draw(Vertices::new(&format.build().unwrap(), Primitive::Points, &vertex));
    });
    picture.expect(4, 4, STEEL);
    // A device without large points draws one pixel.
    assert!([1, 4].contains(&picture.count(|pixel| pixel != CLEAR)));

    let sprite = rig.solid(SIZE, WHITE);
    let drawn = rig.try_paint(SIZE, |canvas| {
        canvas.set_shader(shader);
        canvas.draw(sprite.at(Vec2::ZERO));
    });
    expect_error(drawn, &["in_Colour1"]);
}

#[test]
fn frag_coord_starts_at_the_top_left_and_discard_leaves_the_pixel() {
    let mut rig = Rig::new();
    let shader = with_rgb(
        &mut rig,
        "void main() { vec2 p = gl_FragCoord.xy - .5; if (p.x == p.y) discard;
            RGB(p.x * 28. / 255., p.y * 28. / 255., 0.); }",
    );
    let sprite = rig.solid(SIZE, WHITE);
    expect_every_way(&mut rig, shader, sprite, |x, y| {
        if x == y { CLEAR } else { [28 * x as u8, 28 * y as u8, 0, 255] }
    });
}

#[test]
fn a_loop_may_index_the_outputs() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "void main() { for (int i = 0; i < gl_MaxDrawBuffers;
        i++) gl_FragData[i] = vec4(float(i) * .2, 0., 0., 1.); }",
    );
    let (sprite, targets) = (rig.solid(SIZE, WHITE), [(); 4].map(|()| rig.create_surface(SIZE).unwrap()));
    rig.paint(SIZE, |canvas| {
        canvas.push_targets(&targets);
        canvas.set_shader(shader);
        canvas.draw(sprite.at(Vec2::ZERO));
        canvas.pop_target();
    });
    for (index, target) in targets.into_iter().enumerate() {
        rig.read(target).expect_all(|_, _| [51 * index as u8, 0, 0, 255]);
    }
}

#[test]
fn written_depth_is_tested() {
    let mut rig = Rig::new();
    let shader = with_rgb(
        &mut rig,
        "#extension GL_EXT_frag_depth : warn\nvoid main() { gl_FragDepthEXT = gl_FragCoord.x / 8.;
            RGB(.2, .4, .6); }",
    );
    let sprite = rig.solid(SIZE, WHITE);
    let picture = Way::Sprite.paint(&mut rig, shader, sprite, |canvas| {
        canvas.clear_depth(0.25);
        canvas.set_depth_test(DepthTest::default());
    });
    picture.expect_all(|x, _| if x < 2 { STEEL } else { CLEAR });
}

#[test]
fn the_alpha_test_discards_up_to_its_reference() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord); DoAlphaTest(gl_FragColor); }",
    );
    let texel = |x: u32, _| [255, 0, 0, 125 + x as u8];
    let sprite = rig.sprite(SIZE, texel);
    expect_every_way(&mut rig, shader, sprite, texel);
    for way in Way::ALL {
        let picture = way.paint(&mut rig, shader, sprite, |canvas| canvas.set_alpha_test(128));
        picture.expect_within(0, |x, y| if texel(x, y)[3] > 128 { texel(x, y) } else { CLEAR });
    }
}

#[test]
fn fog_and_lighting_follow_their_state() {
    let mut rig = Rig::new();
    let shader = rig.gamemaker(
        &format!(
            "attribute vec3 in_Position; varying vec4 lit; varying float fog;
             void main() {{ {PLACE} fog = CalcFogFactor(vec4(in_Position, 1.));
                 lit = DoLighting(vec4(1.), vec4(0., 0., 0., 1.), vec3(0., 0., -2.)); }}"
        ),
        "varying vec4 lit; varying float fog; void main() { gl_FragColor = lit; DoFog(gl_FragColor, fog); }",
    );
    let sprite = rig.solid(SIZE, WHITE);
    let mut lighting = Lighting::new(Colour::rgb(51, 0, 0));
    lighting.lights[2] = Some(Light::Directional { direction: Vec3::Z, colour: Colour::rgb(0, 102, 0) });
    lighting.lights[7] =
        Some(Light::Point { position: Vec3::Z * 10.0, range: 30.0, colour: Colour::rgb(0, 0, 51) });
    let fog = Fog { colour: Colour::RED, start: 15_000.0, end: 20_000.0 };
    for way in Way::ALL {
        way.paint(&mut rig, shader, sprite, |_| ()).expect_all(|_, _| WHITE);
        way.paint(&mut rig, shader, sprite, |canvas| canvas.set_lighting(lighting)).expect_all(|_, _| STEEL);
        way.paint(&mut rig, shader, sprite, |canvas| canvas.set_fog(fog))
            .expect_all(|_, _| [255, 204, 204, 255]);
    }
}

#[test]
fn the_frame_is_built_in_whether_or_not_it_is_declared() {
    let mut rig = Rig::new();
    let [_, sprite] = [(); 2].map(|()| rig.solid(SIZE, WHITE));
    let shader = with_rgb(
        &mut rig,
        "uniform vec4 ash_FrameUVs;
         void main() {
             vec2 pixel = (v_vTexcoord - ash_FrameUVs.xy) / (ash_BoundsUVs.zw - ash_BoundsUVs.xy) * ash_FrameSize;
             vec2 texel = (v_vTexcoord - ash_FrameUVs.xy) / ash_TexelSize;
             RGB((6. + 28. * pixel.x) / 255., (6. + 28. * texel.y) / 255., (ash_Resolution.x + 91.) / 255.);
         }",
    );
    expect_every_way(&mut rig, shader, sprite, marked);
}
