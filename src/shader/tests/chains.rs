use super::spirv::assert_valid;
use super::*;
use crate::shader::InputReads::{OneFetch, OneSample, OwnPixel};
use crate::shader::Obstacle;

fn pass(code: &str) -> Program {
    compiled(fragment(&format!(
        "varying vec2 v_vTexcoord; uniform float u; uniform sampler2D other;
         vec4 tap(sampler2D page, vec2 at) {{ return texture2D(page, at); }}
         #define READ(at) gl_FragColor += texture2D(gm_BaseTexture, at)
         void main() {{ vec2 uv = v_vTexcoord; {code} }}"
    )))
}

fn toy_pass(code: &str) -> Program {
    compiled(toy(&format!("void mainImage(out vec4 c, vec2 p) {{ vec2 uv = p / iResolution.xy; {code} }}")))
}

#[test]
fn where_a_pass_reads_its_input_is_proved_or_not_claimed() {
    let gamemaker = [
        ("", Ok(OwnPixel)),
        ("READ(uv); READ(vec2(uv.x, uv.y)); uv -= 0.5; gl_FragColor *= length(uv);", Ok(OwnPixel)),
        ("gl_FragColor = tap(gm_BaseTexture, gl_FragCoord.xy * ash_TexelSize);", Ok(OwnPixel)),
        ("for (int i = 0; i < 3; i++) READ(uv);", Ok(OwnPixel)),
        ("READ(uv.yx);", Ok(OneSample)),
        ("if (u > 0.0) uv.x += 0.1; READ(uv);", Ok(OneSample)),
        ("READ(uv); READ(uv + u);", Err(Obstacle::ManyReads)),
        ("for (int i = 0; i < 3; i++) { READ(uv); uv *= 0.5; }", Err(Obstacle::ManyReads)),
        ("gl_FragColor = tap(gm_BaseTexture, uv) + tap(other, uv);", Err(Obstacle::UnclearReads)),
        ("gl_FragColor = tap(u > 0.0 ? gm_BaseTexture : other, uv);", Err(Obstacle::UnclearReads)),
        ("if (u > 0.0) discard;", Err(Obstacle::Discard)),
        ("gl_FragData[1].r = u;", Err(Obstacle::Outputs)),
    ];
    for (code, expected) in gamemaker {
        assert_eq!(pass(code).can_absorb(&[]), expected, "{code}");
    }
    let shadertoy = [
        (
            "c = texture(iChannel0, uv) + texelFetch(iChannel0, ivec2(p), 0) + texture(iChannel1, p);",
            Ok(OwnPixel),
        ),
        ("c = textureLod(iChannel0, p / iChannelResolution[0].xy, 0.);", Ok(OwnPixel)),
        ("c = texture(iChannel0, p / iResolution.x);", Ok(OneSample)),
        ("c = texelFetch(iChannel0, ivec2(p) / 4 * 4, 0);", Ok(OneFetch)),
        ("c = textureLod(iChannel0, uv, 2.);", Err(Obstacle::UnclearReads)),
    ];
    for (code, expected) in shadertoy {
        assert_eq!(toy_pass(code).can_absorb(&[]), expected, "{code}");
    }
}

#[test]
fn only_a_plain_vertex_stage_can_be_run_per_pixel() {
    let place = "gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * at;";
    let cases = [
        (format!("{place} v = in_TextureCoord * u - at.xy / 2.0;"), true),
        ("gl_Position = gm_Matrices[1] * gm_Matrices[0] * (gm_Matrices[2] * at);".to_owned(), true),
        ("gl_Position = gm_Matrices[0] * gm_Matrices[1] * (gm_Matrices[2] * at);".to_owned(), false),
        (format!("at.x += u; {place}"), false),
        (format!("if (u > 0.0) return; {place}"), false),
        (format!("{place} v = in_TextureCoord * at.xy;"), false),
        (format!("{place} v = sin(in_TextureCoord);"), false),
    ];
    for (code, plain) in cases {
        let vertex = format!(
            "attribute vec3 in_Position; attribute vec2 in_TextureCoord; uniform float u; varying vec2 v;
             void main() {{ vec4 at = vec4(in_Position, 1.0); {code} }}"
        );
        let program = compiled(pair(&vertex, "varying vec2 v; void main() { gl_FragColor.rg = v; }"));
        assert_eq!(program.as_compute(), if plain { Ok(()) } else { Err(Obstacle::VertexStage) }, "{code}");
    }
}

#[test]
fn derivatives_rule_out_compute_and_being_run_at_another_pixel() {
    let edges = [pass("gl_FragColor.r = fwidth(uv.x);")];
    assert_eq!(edges[0].as_compute(), Err(Obstacle::Derivatives));
    assert_eq!(pass("READ(uv);").can_absorb(&edges), Ok(OwnPixel));
    assert_eq!(pass("READ(-uv);").can_absorb(&edges), Err(Obstacle::Previous(Obstacle::Derivatives.into())));
    assert!(
        pass("READ(uv);").chooses_mipmaps()
            && !toy_pass("c = textureLod(iChannel0, uv, 0.);").chooses_mipmaps()
    );
}

#[test]
fn a_merged_interface_lists_every_pass_in_order() {
    let passes = [
        pass("READ(uv * u);"),
        toy_pass("c = texture(iChannel0, -uv);"),
        pass("READ(uv); gl_FragColor *= tap(other, uv);"),
    ];
    let merged = Program::merged(&passes).unwrap();
    assert_eq!(merged.links, [OneSample, OwnPixel]);
    let interface = merged.program.interface();
    let samplers = passes.iter().flat_map(|pass| &pass.interface().samplers).map(|sampler| &sampler.name);
    assert!(interface.samplers.iter().map(|sampler| &sampler.name).eq(samplers));
    assert!(matches!(&interface.uniforms[..], [first, last] if first.storage != last.storage));
    assert_valid(&merged.program);

    let crowded = vec![toy_pass("c = texture(iChannel3, uv);"); 4];
    assert!(
        matches!(Program::merged(&crowded), Err(Obstacle::Refused(reason)) if reason.contains("15 samplers"))
    );
}
