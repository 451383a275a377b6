//! What translation costs: heavy Shadertoy shaders as full-screen draws, beside the same text compiled
//! untranslated against a plain uniform buffer and bound samplers.

use std::path::Path;

use anyhow::{Result, ensure};
use ashfx::shader::{
    PassKind, Program, Project, Scalar, Source, Spirv, TextureKind, UniformType, find_shaders,
};
use ashfx::{Blend, Inputs, Renderer, Sampling, Shader, SpriteOptions, Surface};
use fastrand::Rng;

use crate::stopwatch::{SCREEN, Stopwatch, ball};

const COMPARED: usize = 20;
const TIME: f32 = 1.5;
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// The record's first uniform is at slot 36 of the uniform buffer.
const HEADER: &str = "#version 450
    layout(set = 0, binding = 1) uniform Inputs {
        layout(offset = 576) vec3 iResolution; float iTime; vec4 iMouse, iDate;
        float iTimeDelta, iFrameRate, iSampleRate; int iFrame; vec3 iChannelResolution[4];
    };
    layout(set = 1, binding = 1) uniform sampler2D iChannel0;
    layout(set = 1, binding = 2) uniform sampler2D iChannel1;
    layout(set = 1, binding = 3) uniform sampler2D iChannel2;
    layout(set = 1, binding = 4) uniform sampler2D iChannel3;
    layout(location = 0) out vec4 plain_colour;
    #define HW_PERFORMANCE 1
";
const FOOTER: &str = "
    void main() {
        vec4 plain_result = vec4(0.0);
        mainImage(plain_result, vec2(gl_FragCoord.x, iResolution.y - gl_FragCoord.y));
        plain_colour = vec4(plain_result.rgb, 1.0);
    }";

pub fn run(stopwatch: &Stopwatch, folder: &Path) -> Result<()> {
    let (mut renderer, size) = (stopwatch.renderer()?, stopwatch.size(SCREEN));
    let [thumbnail, screen] = [size / 8 + 1, size].map(|size| renderer.create_surface(size));
    let (thumbnail, screen) = (thumbnail?, screen?);
    let texture = renderer.create_sprite(&ball(&mut Rng::with_seed(23), 256), SpriteOptions::exact())?;
    renderer.set_inputs(Inputs { time: TIME, ..Inputs::default() });

    let mut candidates = Vec::new();
    for path in find_shaders(folder)? {
        let Some((ours, plain)) = both_ways(&path) else { continue };
        let shaders = [renderer.add_shader(ours)?, renderer.add_shader(plain)?];
        for (shader, channel) in
            shaders.into_iter().flat_map(|shader| CHANNELS.map(|channel| (shader, channel)))
        {
            renderer.set_texture(shader, channel, texture, Sampling::LINEAR.repeating())?;
        }
        let mut inputs = [0.0; 32];
        inputs[..4].copy_from_slice(&[size.x.into(), size.y.into(), 1.0, TIME.into()]);
        inputs[12..15].copy_from_slice(&[1.0 / 60.0, 60.0, 44_100.0]);
        inputs[16..].copy_from_slice(&[256.0, 256.0, 1.0, 0.0].repeat(4));
        renderer.set_uniform(shaders[1], "inputs", &inputs)?;
        candidates.push((gpu_ms(&mut renderer, shaders[0], thumbnail)?, path, shaders));
    }
    ensure!(!candidates.is_empty(), "no shader under {} compiles both ways", folder.display());

    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, path, shaders) in candidates.into_iter().take(COMPARED) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        for (shader, how) in shaders.into_iter().zip(["", ", plain"]) {
            let mut samples = [0.0; 3];
            for sample in &mut samples {
                *sample = gpu_ms(&mut renderer, shader, screen)?;
            }
            let times = crate::stopwatch::Times {
                gpu: samples.into_iter().fold(f64::MAX, f64::min),
                cpu: 0.0,
                draws: 1,
            };
            stopwatch.report(&format!("{name:.26}{how}"), size.element_product() as usize, times);
        }
    }
    Ok(())
}

/// `None` for a shader that has several passes or other kinds of channel, or is not valid GLSL 450 as it is.
fn both_ways(path: &Path) -> Option<(Program, Program)> {
    let project = Project::load(path).ok()?;
    let [pass] = project.passes() else { return None };
    let flat = pass.program.interface().samplers.iter().all(|sampler| sampler.kind == TextureKind::Flat);
    let code = code_of(path).filter(|_| flat && pass.kind == PassKind::Image)?;
    let text = format!("{HEADER}{}{FOOTER}", code.text());
    let words = shaderc::Compiler::new()
        .ok()?
        .compile_into_spirv(&text, shaderc::ShaderKind::Fragment, "plain", "main", None)
        .ok()?;
    let spirv = Spirv {
        name: "plain",
        fragment: words.as_binary(),
        uniforms: &[("inputs", UniformType { scalar: Scalar::Float, rows: 4, columns: 1 }, Some(8))],
        samplers: &CHANNELS.map(|channel| (channel, TextureKind::Flat)),
        ..Spirv::default()
    };
    // SAFETY: shaderc made the module, the header keeps to the interface for passes, which are all that it
    // is drawn as, and whoever names the folder vouches for the indices in its shaders.
    Some((pass.program.clone(), unsafe { Program::from_foreign_spirv(&spirv) }.ok()?))
}

/// A `.glsl` file's text, or an export's Common and Image tabs.
fn code_of(path: &Path) -> Option<Source> {
    let file = Source::read(path).ok()?;
    let Ok(export) = serde_json::from_str::<serde_json::Value>(file.text()) else { return Some(file) };
    let tabs = export.get("Shader").unwrap_or(&export)["renderpass"].as_array()?;
    let code = |kind: &str| tabs.iter().find(|tab| tab["type"] == kind).and_then(|tab| tab["code"].as_str());
    Some(Source::new(file.name(), format!("{}\n{}", code("common").unwrap_or_default(), code("image")?)))
}

fn gpu_ms(renderer: &mut Renderer, shader: Shader, target: Surface) -> Result<f64> {
    let white = renderer.white();
    let mut canvas = renderer.canvas_on(target);
    canvas.set_blend(Blend::OFF);
    canvas.set_shader(shader);
    canvas.timed("shader", |canvas| canvas.cover(white));
    renderer.wait_until_idle()?;
    Ok(renderer.timings().last().map_or(0.0, |pass| pass.duration.as_secs_f64() * 1e3))
}
