//! All that ashfx does: the engine's picture goes through a Shadertoy shader, and gets a HUD.

use ashfx::glam::vec2;
use ashfx::shader::{Program, Source};
use ashfx::shapes::rectangle;
use ashfx::*;

pub struct Guest {
    pub renderer: on_wgpu::Renderer,
    scene: Surface,
    rain: Shader,
}

impl Guest {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, scene: &wgpu::Texture) -> Result<Self> {
        let mut renderer = on_wgpu::Renderer::new(device, queue, RendererOptions::default())?;
        let scene = renderer.import_surface(scene, on_wgpu::Alpha::Straight)?;
        let rain = Program::shadertoy(Source::new("rain.glsl", include_str!("rain.glsl")))?;
        Ok(Self { rain: renderer.add_shader(rain)?, scene, renderer })
    }

    /// Call this once the engine has submitted its scene.
    pub fn draw(&mut self, target: &wgpu::Texture, time: f32) -> Result<()> {
        self.renderer.set_time(time.into());
        let mut frame = self.renderer.begin_frame(target)?;
        frame.show(self.scene);
        frame.post(&[self.rain]);

        let font = frame.default_font();
        let mut gui = frame.gui();
        let corner = vec2(24.0, gui.size().y as f32 - 132.0);
        gui.draw(rectangle(Rect::at(corner, (470.0, 108.0))).rounded(10.0).tinted(Colour::BLACK).alpha(0.6));
        gui.draw(font.text("A guest in wgpu").at(corner + 18.0).size(24.0).tinted(Colour::hex(0xFFB45C)));
        let caption = "wgpu: the pillars\nashfx: Shadertoy rain, and this HUD";
        gui.draw(font.text(caption).at(corner + vec2(18.0, 54.0)).size(16.0));
        frame.finish()
    }
}
