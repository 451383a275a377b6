//! `ashfx render`: a shader drawn offscreen.

use std::path::PathBuf;

use ashfx::glam::UVec2;
use ashfx::*;

use crate::settings::Settings;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,
    /// The file for the last frame
    #[arg(long, value_name = "OUT.png")]
    out: PathBuf,
    /// How many frames to run, at 60 a second
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
}

pub fn run(Arguments { settings, out, frames }: &Arguments) -> Result<()> {
    let program = shader::Program::load(&settings.shader)?;
    let mut renderer = Renderer::new(&Device::new(DeviceOptions::default())?, RendererOptions::default())?;
    let shader = renderer.add_shader(program)?;
    let image = settings.image.as_ref().map(|path| renderer.load_sprite_with(path, SpriteOptions::exact()));
    let image = image.transpose()?;
    let own_size = image.map(|image| renderer.size_of(image)).transpose()?;
    let size = settings.size.or(own_size).unwrap_or(UVec2::new(640, 360));
    for (name, numbers) in &settings.uniforms {
        renderer.set_uniform(shader, name, numbers)?;
    }
    for (name, path) in &settings.textures {
        let texture = renderer.load_sprite_with(path, SpriteOptions::exact())?;
        renderer.set_texture(shader, name, texture, Sampling::NEAREST)?;
    }
    let target = renderer.create_surface_with(size, SurfaceOptions::named("picture").data())?;
    let frame = frames - 1;
    renderer.set_inputs(Inputs {
        time: settings.time + frame as f32 / 60.0,
        frame: frame as i32,
        ..Inputs::default()
    });
    let image = image.unwrap_or(renderer.white());
    crate::quad::draw(&mut renderer, shader, image, target)?;
    renderer.read_pixels(target)?.save_png(out)
}
