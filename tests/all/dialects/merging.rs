use super::*;

fn gamemaker_pass(gain: f32, code: &str) -> Program {
    let head = format!("varying vec2 v_vTexcoord; uniform float gain = {gain};");
    let text = format!("{head} void main() {{ vec2 uv = v_vTexcoord; {code} }}");
    Program::gamemaker(None, Source::new("pass.fsh", text)).unwrap()
}

fn toy_pass(gain: f32, code: &str) -> Program {
    let head = format!("uniform float gain = {gain};");
    let text =
        format!("{head} void mainImage(out vec4 c, vec2 p) {{ vec2 uv = p / iResolution.xy; {code} }}");
    Program::shadertoy(Source::new("pass.glsl", text)).unwrap()
}

fn run_in_turn(rig: &mut Rig, passes: &[Shader], mut input: Sprite) -> Picture {
    for &pass in passes {
        let output = rig.create_surface_with(SIZE, SurfaceOptions::default().data()).unwrap();
        let mut canvas = rig.canvas_on(output);
        canvas.set_blend(Blend::OFF);
        canvas.set_shader(pass);
        canvas.cover(input);
        input = output.sprite();
    }
    rig.read(input)
}

#[test]
fn merged_passes_give_the_picture_of_separate_ones() {
    let programs = [
        gamemaker_pass(1.7, "gl_FragColor = texture2D(gm_BaseTexture, uv) * gain - .2;"),
        gamemaker_pass(
            0.8,
            "gl_FragColor = texture2D(gm_BaseTexture, uv.yx + ash_TexelSize * vec2(1., -2.)) * gain;",
        ),
        gamemaker_pass(0.02, "gl_FragColor = texture2D(gm_BaseTexture, uv).gbra + gl_FragCoord.y * gain;"),
        toy_pass(0.6, "c = texture(iChannel0, uv); c.r = c.a * uv.y * gain; c.a = .3;"),
        toy_pass(0.2, "c = texelFetch(iChannel0, ivec2(p) / 2 * 2 + ivec2(0, 3), 0) + gain;"),
        toy_pass(0.9, "c = texture(iChannel0, uv + vec2(1, 2) / iChannelResolution[0].xy).brga * gain;"),
    ];
    let mut rig = Rig::new();
    let shaders = programs.clone().map(|program| rig.add_shader(program).unwrap());
    let (input, mut dice) = (rig.sprite(SIZE, marked), fastrand::Rng::with_seed(3));
    for _ in 0..16 {
        let chain: Vec<_> = (0..dice.usize(2..5)).map(|_| dice.usize(..programs.len())).collect();
        println!("{chain:?}");
        let merged = Program::merged(&chain.iter().map(|&index| programs[index].clone()).collect::<Vec<_>>());
        let merged = rig.add_shader(merged.unwrap().program).unwrap();
        let separate: Vec<_> = chain.iter().map(|&index| shaders[index]).collect();
        let want = run_in_turn(&mut rig, &separate, input);
        run_in_turn(&mut rig, &[merged], input).expect_like(&want, 1);
    }
}
