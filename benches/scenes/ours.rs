//! ashfx, drawing each scene as a user would: one public call a sprite.

use std::time::Duration;

use anyhow::Result;
use ashfx::glam::Vec2;
use ashfx::shader::{Program, Source};
use ashfx::{
    Blend, Canvas, Colour, Compute, Device, DeviceOptions, PostOptions, RendererOptions, Shader, Sprite,
    SpriteOptions, StructUniforms, Surface, SurfaceOptions, Uniform,
};
use clap::ValueEnum;

use crate::common::run::Contender;
use crate::common::scene::{self, CLEAR, HEIGHT, Kind, SWITCH_CYCLE, Scene, WIDTH};
use crate::common::shaders::{self, POST_CHAIN, RAINBOW, SWITCHED};
use crate::common::timing::{FRAMES_IN_FLIGHT, Outcome, Renderer, timed};

/// How many of the latest frames' GPU times are kept.
const GPU_SAMPLES: usize = 64;

ashfx::uniform_struct! {
    #[derive(Clone, Copy)]
    struct RainbowUniforms {
        direction: Vec2 = "u_direction",
        time: f32 = "u_time",
        speed: f32 = "u_speed",
        bands: f32 = "u_bands",
        saturation: f32 = "u_saturation",
        brightness: f32 = "u_brightness",
        strength: f32 = "u_strength",
    }
}

pub fn contenders() -> Vec<Contender> {
    vec![
        Contender::new("ashfx", Kind::value_variants())
            .setup("defaults", |scene| Ashfx::new(scene, Compute::default())),
        Contender::new("ashfx-raster", Kind::value_variants())
            .setup("compute off", |scene| Ashfx::new(scene, Compute::Never)),
        Contender::new("ashfx-block", &[Kind::Effects])
            .setup("one struct", |scene| Ashfx::new(scene, Compute::default())?.with_struct()),
    ]
}

struct Ashfx {
    renderer: ashfx::Renderer,
    target: Surface,
    textures: Vec<Sprite>,
    work: Work,
    gpu_ms: Vec<f64>,
}

enum Work {
    Plain,
    Effects { shader: Shader, direction: Uniform<Vec2>, scalars: [Uniform<f32>; 6] },
    Struct(Shader, StructUniforms<RainbowUniforms>),
    Switches([(Shader, Blend); 4]),
    Post(Vec<Shader>),
}

impl Ashfx {
    fn new(scene: &Scene, compute: Compute) -> Result<Self> {
        let options = RendererOptions {
            frames_in_flight: FRAMES_IN_FLIGHT as u32,
            painter: compute,
            ..RendererOptions::default()
        };
        let mut renderer = ashfx::Renderer::new(&Device::new(DeviceOptions::default())?, options)?;
        renderer.set_post_options(PostOptions { compute, ..PostOptions::default() });
        let options = SurfaceOptions { storage: scene.kind == Kind::Post, ..SurfaceOptions::default() };
        let target = renderer.create_surface_with((WIDTH, HEIGHT), options)?;
        // The scenes ask for separate textures, so these stay off the shared page.
        let options = SpriteOptions { own_page: true, ..SpriteOptions::centred() };
        let textures = scene.textures.iter().map(|image| renderer.create_sprite(image, options.clone()));
        let textures = textures.collect::<Result<_, _>>()?;
        let work = Work::new(&mut renderer, scene.kind)?;
        Ok(Self { renderer, target, textures, work, gpu_ms: Vec::with_capacity(GPU_SAMPLES) })
    }

    /// Sets each sprite's uniforms in one call.
    fn with_struct(mut self) -> Result<Self> {
        if let Work::Effects { shader, .. } = self.work {
            self.work = Work::Struct(shader, self.renderer.uniform_struct(shader)?);
        }
        Ok(self)
    }
}

impl Work {
    fn new(renderer: &mut ashfx::Renderer, kind: Kind) -> Result<Self> {
        Ok(match kind {
            Kind::Effects => {
                let shader = load(renderer, RAINBOW)?;
                let [time, speed, bands, saturation, brightness, strength] =
                    ["u_time", "u_speed", "u_bands", "u_saturation", "u_brightness", "u_strength"]
                        .map(|name| renderer.uniform(shader, name));
                let scalars = [time?, speed?, bands?, saturation?, brightness?, strength?];
                Self::Effects { shader, direction: renderer.uniform(shader, "u_direction")?, scalars }
            }
            Kind::Switches => {
                let shaders = [load(renderer, SWITCHED[0])?, load(renderer, SWITCHED[1])?];
                Self::Switches(SWITCH_CYCLE.map(|(shader, blend)| match blend {
                    scene::Blend::Normal => (shaders[shader], Blend::NORMAL),
                    scene::Blend::Additive => (shaders[shader], Blend::ADD),
                }))
            }
            Kind::Post => {
                let mut passes = Vec::new();
                for pass in POST_CHAIN {
                    let shader = load(renderer, pass.shader)?;
                    for &(name, value) in pass.uniforms {
                        renderer.set_uniform(shader, name, &[value.into()])?;
                    }
                    passes.push(shader);
                }
                Self::Post(passes)
            }
            Kind::Swarm | Kind::Pages | Kind::Sparse | Kind::Crowd | Kind::Room | Kind::Smoke => Self::Plain,
        })
    }

    fn draw(&self, canvas: &mut Canvas<'_>, scene: &Scene, textures: &[Sprite]) {
        let scale = scene.sprite_size / scene.textures[0].width() as f32;
        let placed = |sprite: &scene::Sprite| {
            textures[sprite.texture as usize]
                .at(sprite.position)
                .scaled(scale)
                .rotated(sprite.angle)
                .tinted(sprite.tint.into())
        };
        canvas.clear(Colour::from(CLEAR));
        match *self {
            Self::Plain | Self::Post(_) => {
                for sprite in &scene.sprites {
                    canvas.draw(placed(sprite));
                }
            }
            Self::Effects {
                shader,
                direction,
                scalars: [time, speed, bands, saturation, brightness, strength],
            } => {
                canvas.set_shader(shader);
                for (sprite, rainbow) in scene.sprites.iter().zip(&scene.rainbows) {
                    canvas.set(direction, rainbow.direction.into());
                    canvas.set(time, rainbow.time);
                    canvas.set(speed, rainbow.speed);
                    canvas.set(bands, rainbow.bands);
                    canvas.set(saturation, rainbow.saturation);
                    canvas.set(brightness, rainbow.brightness);
                    canvas.set(strength, rainbow.strength);
                    canvas.draw(placed(sprite));
                }
            }
            Self::Struct(shader, uniforms) => {
                canvas.set_shader(shader);
                for (sprite, &rainbow) in scene.sprites.iter().zip(&scene.rainbows) {
                    let shaders::Rainbow { direction, time, speed, bands, saturation, brightness, strength } =
                        rainbow;
                    let direction = direction.into();
                    canvas.set_struct(
                        uniforms,
                        RainbowUniforms { direction, time, speed, bands, saturation, brightness, strength },
                    );
                    canvas.draw(placed(sprite));
                }
            }
            Self::Switches(cycle) => {
                for (sprite, (shader, blend)) in scene.sprites.iter().zip(cycle.into_iter().cycle()) {
                    canvas.set_shader(shader);
                    canvas.set_blend(blend);
                    canvas.draw(placed(sprite));
                }
            }
        }
    }
}

fn load(renderer: &mut ashfx::Renderer, shader: shaders::Shader) -> Result<Shader> {
    let source = |extension: &str, text| Source::new(format!("{}.{extension}", shader.name), text);
    Ok(renderer.add_shader(Program::gamemaker(
        Some(source("vsh", shader.vertex)),
        source("fsh", shader.fragment),
    )?)?)
}

impl Renderer for Ashfx {
    fn draw_frame(&mut self, scene: &Scene) -> Result<Duration> {
        let ((), waited) = timed(|| self.renderer.wait_for_slot())?;
        match &self.work {
            Work::Post(passes) => self.renderer.post_process(self.textures[0], self.target, passes)?,
            work => work.draw(&mut self.renderer.canvas_on(self.target), scene, &self.textures),
        }
        self.renderer.submit()?;

        if self.gpu_ms.len() == GPU_SAMPLES {
            self.gpu_ms.drain(..GPU_SAMPLES / 2);
        }
        self.gpu_ms.extend(self.renderer.timings().first().map(|frame| frame.duration.as_secs_f64() * 1e3));
        Ok(waited)
    }

    fn finish_compiling(&mut self) {
        self.renderer.finish_compiling();
    }

    fn finish(&mut self) -> Result<Outcome> {
        let stats = self.renderer.stats();
        Ok(Outcome {
            device: self.renderer.device().name(),
            picture: self.renderer.read_pixels(self.target)?.to_image(),
            gpu_ms: std::mem::take(&mut self.gpu_ms),
            draws: Some(stats.draws + stats.dispatches),
        })
    }
}
