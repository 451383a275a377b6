//! Merged and dispatched passes, against plain ones.

use super::*;

const SIZE: (u32, u32) = (21, 13);

/// Fragment bodies around `c`, the colour, `uv`, and `READ`. None magnifies an error in its input.
const BODIES: [&str; 10] = [
    "c = READ(uv); c.rgb = mix(c.rgb, c.gbr, u_amount);",
    "c = READ(uv) + vec4(u_amount * 1.5 - 0.5);",
    "c = READ(uv) * vec4(uv, u_amount, 1.0);",
    "c = vec4(1.0 - READ(uv).rgb * u_amount, uv.y);",
    "c = READ(1.0 - uv);",
    "c = READ(uv + vec2(2.0, -3.0) / ash_Resolution) * (0.5 + 0.5 * u_amount);",
    "c = 0.5 * (READ(uv + vec2(1.0, 0.0) / ash_Resolution) + READ(uv - vec2(0.0, 1.0) / ash_Resolution));",
    "c = READ(uv); c.r = dFdx(uv.x) * 10.0 * u_amount;",
    "c = READ(uv); if (gl_FragCoord.x < 4.0) discard;",
    "c = mix(READ(uv), texture2D(EXTRA, uv), u_amount * 0.5);",
];

fn shader_of(rig: &mut Rig, body: &str, shadertoy: bool) -> Shader {
    if shadertoy {
        let body =
            body.replace("READ(", "texture(iChannel0, ").replace("texture2D(EXTRA", "texture(iChannel1");
        let main = format!("void mainImage(out vec4 c, vec2 p) {{ vec2 uv = p / iResolution.xy; {body} }}");
        toy(rig, &format!("uniform float u_amount; {main}"))
    } else {
        let body = body.replace("READ(", "texture2D(gm_BaseTexture, ").replace("EXTRA", "iChannel1");
        let main = format!("void main() {{ vec4 c; vec2 uv = v_vTexcoord; {body} gl_FragColor = c; }}");
        rig.fragment(&format!("uniform float u_amount; uniform sampler2D iChannel1; {main}"))
    }
}

fn noise(rig: &mut Rig, seed: u64) -> Sprite {
    texture(rig, SIZE, |x, y| {
        fastrand::Rng::with_seed(seed << 16 | u64::from(y << 8 | x)).u32(..).to_le_bytes()
    })
}

fn reasons(rig: &Rig, verdict: fn(&PassReport) -> Result<(), String>) -> Vec<String> {
    rig.post_report().iter().map(|pass| verdict(pass).err().unwrap_or_default()).collect()
}

#[track_caller]
fn expect_reasons(got: Vec<String>, want: &[&str]) {
    let alike = |(got, want): (&String, &&str)| got.contains(want) && got.is_empty() == want.is_empty();
    assert!(got.len() == want.len() && got.iter().zip(want).all(alike), "{got:#?} are not {want:#?}");
}

#[test]
fn random_chains_look_the_same_stage_by_stage() {
    let (mut rig, mut dice) = (Rig::new(), fastrand::Rng::with_seed(8));
    let shaders: Vec<_> =
        [false, true].iter().flat_map(|&toy| BODIES.map(|body| shader_of(&mut rig, body, toy))).collect();
    let (source, extra) = (noise(&mut rig, 1), noise(&mut rig, 2));
    let (mut merged, mut computed) = (0, 0);
    for _ in 0..12 {
        let mut random_pass = || {
            Pass::new(shaders[dice.usize(..shaders.len())])
                .uniform("u_amount", dice.f32())
                .texture("iChannel1", extra, Sampling::NEAREST)
                .sampling(if dice.u8(..4) == 0 { Sampling::LINEAR.repeating() } else { Sampling::NEAREST })
        };
        let passes: Vec<_> = (0..3).map(|_| random_pass()).collect();
        let mut input = source;
        for count in 1..=passes.len() {
            // The last stage, drawn plainly on what the optimised stages before it gave.
            let last = rig.create_chain([passes[count - 1].clone()]).unwrap();
            rig.set_post_options(PostOptions::PLAIN);
            let plain = processed(&mut rig, input, SIZE, &[last]);

            let (chain, result) =
                (rig.create_chain(passes[..count].to_vec()).unwrap(), target(&mut rig, SIZE));
            rig.set_post_options(if dice.bool() { BOTH } else { MERGED });
            rig.post_process(source, result, &[chain]).unwrap();
            rig.read(result).expect_like(&plain, 1);
            let last = rig.post_report().last().unwrap();
            merged += u32::from(last.merged().is_ok());
            computed += u32::from(last.computed().is_ok());
            input = result.sprite();
        }
    }
    assert!(merged >= 8 && computed >= 8, "only {merged} merged and {computed} were computed");
}

#[test]
fn six_shaders_are_one_draw_or_one_dispatch() {
    let mut rig = Rig::new();
    let names = ["grey_mix", "rainbow", "light_sweep", "contrast", "scanlines", "vignette"];
    let shaders = names.map(|name| rig.load_shader(format!("benches/shaders/post_{name}.fsh")).unwrap());
    for shader in shaders {
        for uniform in rig.program(shader).unwrap().interface().uniforms.clone() {
            rig.set_uniform(shader, &uniform.name, &vec![0.4; uniform.components()]).unwrap();
        }
    }
    let source = noise(&mut rig, 3);
    let (middle, textures) = (rig.create_chain(shaders[1..4].to_vec()).unwrap(), rig.memory().textures);
    let steps = [shaders[0].into(), PostStep::from(middle), shaders[4].into(), shaders[5].into()];
    let target = target(&mut rig, SIZE);
    let mut pictures = Vec::new();
    for (options, work, surfaces) in [(MERGED, (1, 0), 1), (BOTH, (0, 1), 1), (PostOptions::PLAIN, (6, 0), 3)]
    {
        rig.set_post_options(options);
        rig.post_process(source, target, &steps).unwrap();
        pictures.push(rig.read(target));
        assert_eq!(
            ((rig.stats().draws, rig.stats().dispatches), rig.memory().textures),
            (work, textures + surfaces)
        );
    }
    assert!(pictures[2].count(|pixel| pixel != pictures[2].at(0, 0)) > 200);
    pictures[0].expect_like(&pictures[2], 2);
    pictures[1].expect_like(&pictures[2], 2);
}

#[test]
fn the_report_says_why() {
    let mut rig = Rig::new();
    let [mix, shift, blur, slope, holes] =
        [0, 5, 6, 7, 8].map(|body| shader_of(&mut rig, BODIES[body], false));
    let passes = [
        Pass::new(mix).named("first"),
        shift.into(),
        blur.into(),
        Pass::new(shift).sampling(Sampling::LINEAR),
        Pass::new(slope).format(Format::Rgba16Float),
        mix.into(),
        holes.into(),
        Pass::new(mix).sized((7, 7)),
    ];
    let (chain, source) = (rig.create_chain(passes).unwrap(), noise(&mut rig, 4));
    rig.set_post_options(BOTH);
    processed(&mut rig, source, SIZE, &[chain]);
    let merged = ["first", "", "several places", "filters", "", "Rgba8", "discards", "size"];
    expect_reasons(reasons(&rig, PassReport::merged), &merged);
    expect_reasons(
        reasons(&rig, PassReport::computed),
        &["", "", "", "derivatives", "derivatives", "", "discards", ""],
    );
    assert_eq!(rig.post_report()[0].to_string(), "first: not merged, as it is the first; compute");

    let plain = rig.create_surface(SIZE).unwrap();
    rig.post_process(source, plain, &[mix]).unwrap();
    rig.submit().unwrap();
    expect_reasons(reasons(&rig, PassReport::computed), &["storage image"]);
}

#[test]
fn the_device_decides_on_compute_and_no_frame_differs() {
    for (vendor, dispatches) in [(0x10DE, 1), (0x1002, 0)] {
        let vulkan = crate::intercept::Intercept::new();
        vulkan.edit_properties(move |properties| properties.vendor_id = vendor);
        let mut rig = Rig::on(Some(vulkan.loader()), RendererOptions::default());
        let (shader, black) = (rig.fragment(ADD), texture(&mut rig, (1, 1), |_, _| BLACK));
        let (chain, target) = (rig.create_chain([add(shader, 70)]).unwrap(), target(&mut rig, (128, 128)));
        rig.prepare_post(black, target, &[chain]).unwrap();
        let pipelines = rig.memory().pipelines_created;
        for _ in 0..16 {
            rig.post_process(black, target, &[chain]).unwrap();
            rig.read(target).expect(127, 127, grey(70));
            assert_eq!((rig.stats().dispatches, rig.memory().pipelines_created), (dispatches, pipelines));
        }
    }
}

#[test]
fn every_way_gives_a_pass_the_same_coordinates_to_the_bit() {
    let mut rig = Rig::new();
    let bodies = [
        "vec4(step(1.5, mod(v_vTexcoord * ash_Resolution, 3.0)), 0.0, 1.0)",
        "vec4(fract(v_vTexcoord * 8388608.0), fract(v_vTexcoord * 65536.0))",
    ];
    let (copy, white) = (rig.fragment(COPY), rig.white());
    for body in bodies {
        let shader = rig.fragment(&format!("void main() {{ gl_FragColor = {body}; }}"));
        for size in [(90, 45), (37, 180)] {
            rig.set_post_options(PostOptions::PLAIN);
            let plain = processed(&mut rig, white, size, &[shader]);
            assert!(plain.count(|pixel| pixel != plain.at(0, 0)) > 1000);
            for (options, steps) in [
                (DISPATCHED, &[shader][..]),
                (MERGED, &[shader, copy]),
                (MERGED, &[copy, shader]),
                (BOTH, &[copy, shader, copy]),
            ] {
                rig.set_post_options(options);
                processed(&mut rig, white, size, steps).expect_like(&plain, 0);
            }
        }
    }
}

#[test]
fn every_mix_of_passes_keeps_the_alpha_that_it_would_alone() {
    let mut rig = Rig::new();
    let fade =
        "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy); c.a *= 0.5; }";
    let (fade, copy) = (toy(&mut rig, fade), rig.fragment(COPY));
    let kinds = [Pass::new(fade).with_written_alpha(), Pass::new(fade), Pass::new(copy)];
    let source = texture(&mut rig, (2, 2), |_, _| [90, 60, 30, 160]);
    for mix in 0..27 {
        let picks = [mix % 3, mix / 3 % 3, mix / 9];
        let alpha = picks.iter().fold(160u8, |alpha, &pick| [alpha.div_ceil(2), 255, alpha][pick]);
        let chain = rig.create_chain(picks.map(|pick| kinds[pick].clone())).unwrap();
        rig.set_post_options(if mix % 2 == 0 { MERGED } else { BOTH });
        processed(&mut rig, source, (2, 2), &[chain]).expect(1, 1, [90, 60, 30, alpha]);
        let agree = !picks.contains(&0) || !picks.contains(&1);
        assert_eq!(rig.stats().draws + rig.stats().dispatches == 1, agree, "{picks:?}");
    }
}

#[test]
fn a_precompiled_merge_is_used_for_its_own_shaders_only() {
    let mut rig = Rig::new();
    let (adding, copying) = (rig.fragment(ADD), rig.fragment(COPY));
    let programs = [adding, copying].map(|shader| rig.program(shader).unwrap().clone());
    let bytes = Program::merged(&programs).unwrap().program.to_precompiled().unwrap();
    let merged = Program::from_precompiled(&bytes).unwrap();
    assert!(
        merged.is_merge_of(&programs) && !merged.is_merge_of(&[programs[1].clone(), programs[0].clone()])
    );
    rig.add_merged(merged);
    rig.set_uniform(adding, "u_add", &[0.2; 3]).unwrap();
    let black = texture(&mut rig, (1, 1), |_, _| BLACK);
    for (steps, level) in [([adding, copying], 51), ([adding, adding], 102)] {
        processed(&mut rig, black, (1, 1), &steps).expect(0, 0, grey(level));
        assert_eq!(rig.stats().draws, 1);
    }
}

#[test]
fn a_run_with_too_many_samplers_is_split() {
    let mut rig = Rig::new();
    let shader = toy(
        &mut rig,
        "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy) + 0.2 * texture(iChannel3, p); }",
    );
    let (black, white) = (texture(&mut rig, (2, 2), |_, _| BLACK), rig.white());
    rig.set_texture(shader, "iChannel3", white, Sampling::NEAREST).unwrap();
    processed(&mut rig, black, (2, 2), &[shader; 4]).expect_all(|_, _| grey(204));
    expect_reasons(reasons(&rig, PassReport::merged), &["first", "", "", "samplers"]);
}

#[test]
fn nan_is_black_in_bytes_and_stays_in_floats() {
    let mut rig = Rig::new();
    let nan = rig.fragment(
        "uniform float u_zero;
        void main() { gl_FragColor = vec4(u_zero / u_zero, 1.0 / u_zero, sqrt(u_zero - 1.0), 1.0); }",
    );
    let (copy, white) = (rig.fragment(COPY), rig.white());
    let floats = SurfaceOptions { storage: true, ..SurfaceOptions::default().format(Format::Rgba32Float) };
    let floats = rig.create_surface_with((1, 1), floats).unwrap();
    for options in [PostOptions::PLAIN, MERGED, DISPATCHED] {
        rig.set_post_options(options);
        processed(&mut rig, white, (1, 1), &[nan, copy]).expect(0, 0, GREEN);
        rig.post_process(white, floats, &[nan]).unwrap();
        assert!(rig.read(floats).0.value(0, 0).z.is_nan());
    }
}
