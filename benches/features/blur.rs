//! The stock blur and bloom at 4K, beside two Gaussian passes at full size.

use anyhow::{Result, ensure};
use ashfx::effects::{Bloom, Blur};
use ashfx::glam::{UVec2, Vec2};
use ashfx::shader::{Program, Source};
use ashfx::{
    Chain, Colour, Compute, Format, Pass, PassInput, PostOptions, Renderer, Sampling, SpriteOptions,
    SurfaceOptions,
};
use fastrand::Rng;

use crate::stopwatch::Stopwatch;

const RADIUS: f32 = 64.0;
const TOLERANCE: u8 = 3;

/// Each linear read covers two texels, and the weights come ready in a table.
const GAUSSIAN: &str = "
    varying vec2 v_vTexcoord;
    uniform vec2 u_step;
    uniform vec2 u_taps[33];
    vec4 blurred() {
        vec4 sum = u_taps[0].y * texture2D(gm_BaseTexture, v_vTexcoord);
        for (int tap = 1; tap < 33; tap++) {
            vec2 reach = u_step * u_taps[tap].x;
            sum += u_taps[tap].y * (texture2D(gm_BaseTexture, v_vTexcoord + reach) + texture2D(gm_BaseTexture, v_vTexcoord - reach));
        }
        return sum;
    }";
const BLUR: &str = "void main() { gl_FragColor = blurred(); }";
const BLUR_AND_ADD: &str = "
    uniform sampler2D u_picture;
    uniform float u_intensity;
    void main() { gl_FragColor = vec4(texture2D(u_picture, v_vTexcoord).rgb + u_intensity * blurred().rgb, 1.0); }";
const HIGHLIGHTS: &str = "
    varying vec2 v_vTexcoord;
    uniform float u_threshold;
    void main() {
        vec3 colour = texture2D(gm_BaseTexture, v_vTexcoord).rgb;
        float peak = max(colour.r, max(colour.g, colour.b));
        gl_FragColor = vec4(colour * max(peak - u_threshold, 0.0) / max(peak, 0.0001), 1.0);
    }";

pub fn run(stopwatch: &Stopwatch) -> Result<()> {
    let (mut renderer, mut rng) = (stopwatch.renderer()?, Rng::with_seed(19));
    let size = stopwatch.size(UVec2::new(3840, 2160));
    let picture = renderer.create_surface(size)?;
    let target =
        renderer.create_surface_with(size, SurfaceOptions { storage: true, ..SurfaceOptions::default() })?;
    let sprite = renderer.create_sprite_from_rgba((1, 1), &[255; 4], SpriteOptions::centred())?;
    let mut canvas = renderer.canvas_on(picture);
    canvas.clear(Colour::rgb(20, 24, 40));
    for _ in 0..stopwatch.count(3000) {
        let (place, tint) =
            (Vec2::new(rng.f32(), rng.f32()) * size.as_vec2(), Colour::hex(rng.u32(..) | 0x80_80_80));
        canvas.draw(sprite.at(place).scaled(2.0 + 150.0 * rng.f32().powi(4)).tinted(tint));
    }

    let (blur, bloom) = (Blur { radius: RADIUS }, Bloom { radius: RADIUS, ..Bloom::default() });
    let (plain_blur, plain_bloom) = plain_chains(&mut renderer, size, bloom)?;
    for (compute, how) in [(Compute::Measured, ""), (Compute::Never, ", no compute")] {
        renderer.set_post_options(PostOptions { compute, ..PostOptions::default() });
        let mut time = |work: &str, draw: &dyn Fn(&mut Renderer) -> ashfx::Result<()>| -> Result<_> {
            let times = stopwatch.frames(&mut renderer, |renderer| Ok(draw(renderer)?))?;
            stopwatch.report(&format!("{work}{how}"), size.element_product() as usize, times);
            Ok(renderer.read_pixels(target)?)
        };
        let pairs = [
            (
                time("blur", &|renderer| renderer.post_process(picture, target, &[blur]))?,
                time("Gaussian blur", &|renderer| renderer.post_process(picture, target, &[plain_blur]))?,
            ),
            (
                time("bloom", &|renderer| renderer.post_process(picture, target, &[bloom]))?,
                time("Gaussian bloom", &|renderer| renderer.post_process(picture, target, &[plain_bloom]))?,
            ),
        ];
        let distances = pairs
            .map(|(ours, plain)| ours.bytes().iter().zip(plain.bytes()).map(|(a, b)| a.abs_diff(*b)).max());
        eprintln!("blur and bloom differ from the Gaussian passes by at most {distances:?} of 255");
        ensure!(distances.iter().flatten().all(|&distance| distance <= TOLERANCE), "the pictures disagree");
    }
    Ok(())
}

fn plain_chains(renderer: &mut Renderer, size: UVec2, bloom: Bloom) -> Result<(Chain, Chain)> {
    let mut shader = |code: &[&str]| -> Result<_> {
        Ok(renderer.add_shader(Program::gamemaker(None, Source::new("plain.fsh", code.concat()))?)?)
    };
    let (blur, blur_and_add, highlights) =
        (shader(&[GAUSSIAN, BLUR])?, shader(&[GAUSSIAN, BLUR_AND_ADD])?, shader(&[HIGHLIGHTS])?);
    let weight = |offset: f32| (-4.5 * (offset / RADIUS).powi(2)).exp();
    let total: f32 = (-64..=64).map(|offset| weight(offset as f32)).sum();
    let pair = |first: f32| {
        let both = weight(first) + weight(first + 1.0);
        Vec2::new(first + weight(first + 1.0) / both, both / total)
    };
    let taps: Vec<_> =
        [Vec2::Y / total].into_iter().chain((0..32).map(|tap| pair(2.0 * tap as f32 + 1.0))).collect();
    let along = |shader, axis: Vec2| {
        Pass::new(shader)
            .sampling(Sampling::LINEAR)
            .uniform("u_step", axis / size.as_vec2())
            .uniform_array("u_taps", &taps)
    };
    let plain_blur = renderer.create_chain([along(blur, Vec2::X), along(blur, Vec2::Y)])?;
    let plain_bloom = renderer.create_chain([
        Pass::new(highlights).uniform("u_threshold", bloom.threshold).format(Format::Rgba8),
        along(blur, Vec2::X),
        (along(blur_and_add, Vec2::Y).uniform("u_intensity", bloom.intensity)).texture(
            "u_picture",
            PassInput::ChainInput,
            Sampling::NEAREST,
        ),
    ])?;
    Ok((plain_blur, plain_bloom))
}
