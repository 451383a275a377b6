//! Times the first frame that uses a shader, an effect or a blend mode, a second after it was loaded, and the next.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use ashfx::effects::{Bloom, ColourGrade, Outline, Rainbow, Scanlines, Vignette, Wind};
use ashfx::glam::{Vec2, vec2};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::{
    Blend, Canvas, Colour, DepthTest, Device, DeviceOptions, Format, Frame, OutputOptions, Primitive,
    Renderer, RendererOptions, Sampling, SpriteOptions, Step, SurfaceOptions, Vertex, Vertices,
};
use serde::{Deserialize, Serialize};

use crate::path_of;

pub const SHADERS: u32 = 9;
const POST: [&str; 4] = ["grey_mix", "contrast", "scanlines", "vignette"];

#[derive(Serialize, Deserialize)]
pub struct FirstUse {
    pub work: String,
    /// Processor time, in milliseconds.
    pub first: f64,
    pub next: f64,
    /// How many bytes of the first frame differ once everything has been compiled, and by how much at most.
    pub changed: (usize, u8),
}

type Work<'a> = &'a dyn Fn(&mut Frame);

pub fn run(folder: &Path, compile_threads: u32) -> Result<Vec<FirstUse>> {
    let options = RendererOptions { compile_threads, ..Default::default() };
    let mut renderer = Renderer::new(&Device::new(DeviceOptions::default())?, options)?;
    let output = renderer.add_offscreen((1280, 720), OutputOptions::default())?;
    renderer.set_time(1.5);
    let mut rng = fastrand::Rng::with_seed(3);
    let noise = RgbaImage::from_fn(32, 32, |_, _| Rgba(rng.u32(..).to_le_bytes()));
    let (sprite, font) = (renderer.create_sprite(&noise, SpriteOptions::default())?, renderer.default_font());
    let floats =
        renderer.create_surface_with((256, 256), SurfaceOptions::default().format(Format::Rgba16Float))?;
    let smooth =
        renderer.create_surface_with((256, 256), SurfaceOptions { samples: 4, ..Default::default() })?;
    let sprites = |canvas: &mut Canvas| {
        canvas.draw_all((0..100).map(|index| sprite.at((index as f32 * 11.3, index as f32 * 6.1))));
    };
    let frame = |renderer: &mut Renderer, work: Work| -> Result<f64> {
        renderer.wait_until_idle()?;
        let start = Instant::now();
        let mut frame = renderer.begin_frame()?;
        let mut canvas = frame.canvas();
        canvas.clear(Colour::BLACK);
        canvas.draw(sprite.at(Vec2::ZERO).scaled_by(vec2(40.0, 22.5)));
        canvas.draw(font.text("First use").at(Vec2::ZERO));
        work(&mut frame);
        frame.present()?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    for _ in 0..3 {
        frame(&mut renderer, &|_| ())?;
    }

    let shaders = renderer.load_shaders(&Vec::from_iter((0..SHADERS).map(|index| path_of(folder, index))))?;
    let post = renderer.load_shaders(&POST.map(|name| format!("benches/shaders/post_{name}.fsh")))?;
    for &shader in shaders.iter().chain(&post) {
        for uniform in renderer.program(shader)?.interface().uniforms.clone() {
            renderer.set_uniform(shader, &uniform.name, &vec![0.4; uniform.components()])?;
        }
    }
    let (loaded, mut meanwhile) = (Instant::now(), Vec::new());
    while loaded.elapsed() < Duration::from_secs(1) {
        meanwhile.push(frame(&mut renderer, &|_| ())?);
        std::thread::sleep(Duration::from_millis(4));
    }
    meanwhile.sort_by(f64::total_cmp);
    let (first, next) = (meanwhile[meanwhile.len() - 1], meanwhile[meanwhile.len() / 2]);
    let mut results =
        vec![FirstUse { work: "meanwhile: worst, median".into(), first, next, changed: (0, 0) }];

    let with = |frame: &mut Frame, index: usize, draw: &dyn Fn(&mut Canvas)| {
        let mut canvas = frame.canvas();
        canvas.set_shader(shaders[index]);
        draw(&mut canvas);
    };
    let through = |frame: &mut Frame, surface| {
        with(frame, 5, &|canvas| {
            canvas.push_target(surface);
            canvas.clear(Colour::TRANSPARENT);
            sprites(canvas);
            canvas.pop_target();
            canvas.reset_shader();
            canvas.draw(surface.at(Vec2::ZERO));
        })
    };
    let effect = |frame: &mut Frame, set: &dyn Fn(&mut Canvas)| {
        let mut canvas = frame.canvas();
        set(&mut canvas);
        sprites(&mut canvas);
    };
    let corners = [vec2(0.0, 0.0), vec2(320.0, 40.0), vec2(80.0, 320.0), vec2(400.0, 400.0)];
    let corners = corners.map(|corner| Vertex::new(corner, Colour::WHITE, corner / 400.0));
    let works: [(&str, Work); _] = [
        ("a shader on sprites", &|frame| with(frame, 0, &sprites)),
        ("a shader on a large sprite", &|frame| {
            with(frame, 1, &|it| it.draw(sprite.at(Vec2::ZERO).scaled(12.0)))
        }),
        ("a shader on text", &|frame| with(frame, 2, &|it| it.draw(font.text("First use").at(Vec2::ONE)))),
        ("a shader on `cover`", &|frame| with(frame, 3, &|it| it.cover(sprite))),
        ("a shader on a mesh", &|frame| {
            with(frame, 4, &|it| it.draw(Vertices::new(Vertex::format(), Primitive::TriangleStrip, &corners)))
        }),
        ("a shader on a float surface", &|frame| through(frame, floats)),
        ("a shader on a multisampled one", &|frame| through(frame, smooth)),
        ("a shader with a depth test", &|frame| {
            with(frame, 6, &|it| {
                it.set_depth_test(Some(DepthTest::default()));
                sprites(it);
            })
        }),
        ("a shader under `BM_ADD`, filtered", &|frame| {
            with(frame, 7, &|it| {
                it.set_blend(Blend::BM_ADD);
                it.set_sampling(Sampling::LINEAR);
                sprites(it);
            })
        }),
        ("`ADD`", &|frame| effect(frame, &|it| it.set_blend(Blend::ADD))),
        ("`MULTIPLY`", &|frame| effect(frame, &|it| it.set_blend(Blend::MULTIPLY))),
        ("`BM_SUBTRACT`", &|frame| effect(frame, &|it| it.set_blend(Blend::BM_SUBTRACT))),
        ("`NORMAL` and `SCREEN` in turn", &|frame| {
            let mut canvas = frame.canvas();
            for index in 0..100 {
                canvas.set_blend([Blend::NORMAL, Blend::SCREEN][index % 2]);
                canvas.draw(sprite.at(Vec2::splat(index as f32 * 5.0)));
            }
        }),
        ("`Outline`", &|frame| effect(frame, &|it| it.set_effect(Outline::default()))),
        ("`Wind`", &|frame| effect(frame, &|it| it.set_effect(Wind::default()))),
        ("`Rainbow`", &|frame| effect(frame, &|it| it.set_effect(Rainbow::default()))),
        ("a post pass", &|frame| frame.post(&shaders[8..])),
        ("four passes that merge", &|frame| frame.post(&post)),
        ("three stock passes that merge", &|frame| {
            frame.post(&[
                ColourGrade::default().step(),
                Scanlines::default().step(),
                Vignette::default().step(),
            ])
        }),
        ("`Bloom`", &|frame| frame.post(&[Bloom::default()])),
    ];
    let mut pictures = Vec::new();
    for (name, work) in works {
        let first = frame(&mut renderer, work)?;
        pictures.push(renderer.read_output(output)?.bytes().to_vec());
        results.push(FirstUse {
            work: name.into(),
            first,
            next: frame(&mut renderer, work)?,
            changed: (0, 0),
        });
    }
    for (((_, work), before), result) in works.into_iter().zip(pictures).zip(&mut results[1..]) {
        // Merged passes take two rounds: their code, and then their pipelines.
        for _ in 0..2 {
            renderer.finish_compiling();
            frame(&mut renderer, work)?;
        }
        let after = renderer.read_output(output)?.bytes().to_vec();
        let changes = before.iter().zip(&after).map(|(before, after)| before.abs_diff(*after));
        result.changed =
            changes.fold((0, 0), |(count, most), by| (count + usize::from(by > 0), by.max(most)));
    }
    Ok(results)
}
