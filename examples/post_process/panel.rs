//! The GUI: switches along the bottom edge, and GPU times above them.

use std::fmt::Write;

use ashfx::glam::Vec2;
use ashfx::shapes::rectangle;
use ashfx::*;

const BACKING: Colour = Colour::rgba(6, 8, 22, 215);
const ON: Colour = Colour::hex(0x7fe6ff);
const OFF: Colour = Colour::hex(0x6c7090);
const TEXT_SIZE: f32 = 16.0;
const BAR_HEIGHT: f32 = 36.0;
/// Seconds between readings, which could not be read if they changed every frame.
const REFRESH: f32 = 0.5;

#[derive(Default)]
pub struct Panel {
    names: String,
    times: String,
    next_reading: f32,
}

impl Panel {
    pub fn draw<'a>(
        &mut self,
        frame: &mut Frame,
        switches: impl Iterator<Item = (&'a str, bool)>,
    ) -> Result<()> {
        self.read_timings(frame);
        let font = frame.default_font();
        let label = |text| font.text(text).size(TEXT_SIZE);
        let mut gui = frame.gui();
        let size = gui.size().as_vec2();
        let top = size.y - BAR_HEIGHT;

        gui.draw(rectangle(Rect::new(0.0, top, size.x, BAR_HEIGHT)).tinted(BACKING));
        let mut left = 20.0;
        for (name, enabled) in switches {
            gui.draw(font.text(name).size(TEXT_SIZE).at((left, top + 8.0)).tinted(if enabled {
                ON
            } else {
                OFF
            }));
            left += gui.measure(font.text(name).size(TEXT_SIZE))?.x + 36.0;
        }

        if !self.names.is_empty() {
            let extent = gui.measure(label(&self.names))? + Vec2::X * 130.0;
            let corner = Vec2::new(20.0, top - extent.y - 20.0);
            gui.draw(rectangle(Rect::at(corner, extent).grown(10.0)).rounded(6.0).tinted(BACKING));
            gui.draw(label(&self.names).at(corner));
            gui.draw(label(&self.times).at(corner + Vec2::X * extent.x).align(Align::Right).tinted(ON));
        }
        Ok(())
    }

    fn read_timings(&mut self, renderer: &Renderer) {
        if renderer.inputs().time < self.next_reading || renderer.timings().is_empty() {
            return;
        }
        self.next_reading = renderer.inputs().time + REFRESH;
        self.names.clear();
        self.times.clear();
        for timing in renderer.timings().iter().filter(|timing| timing.depth <= 1) {
            let newline = if self.names.is_empty() { "" } else { "\n" };
            self.names.extend([newline, &timing.name]);
            let _ = write!(self.times, "{newline}{:.3} ms", timing.duration.as_secs_f64() * 1e3);
        }
    }
}
