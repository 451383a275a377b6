//! Real windows, each test on a display server of its own.

pub mod display;
mod event_loop;
mod faults;
mod pictures;
mod swapchain;

use ashfx::glam::UVec2;
use ashfx::*;

use crate::common::*;

const GREY: Rgba8 = [128, 128, 128, 255];
const GAME: UVec2 = UVec2::new(40, 30);

/// A small game, shown in whole texels.
fn pixel_art() -> OutputOptions {
    OutputOptions { application_size: Some(GAME), scaling: Scaling::Integer, ..OutputOptions::default() }
}

fn small_pages() -> RendererOptions {
    RendererOptions { page_size: 256, ..RendererOptions::default() }
}

fn fill(canvas: &mut Canvas, area: PixelRect, colour: Rgba8) {
    canvas.scoped(|canvas| {
        canvas.set_scissor(area);
        canvas.clear(Colour::from(colour));
    });
}

/// A frame in which a flip, a swap of channels, a second gamma or a hole would each show.
#[derive(Clone, Copy)]
struct Scene {
    dot: Sprite,
}

impl Scene {
    fn new(renderer: &mut Renderer) -> Self {
        Self { dot: renderer.create_sprite(&image((1, 1), |_, _| WHITE), SpriteOptions::default()).unwrap() }
    }

    fn draw(self, frame: &mut Frame) {
        let block = |rect, colour: Colour| self.dot.stretched(rect).tinted(colour);
        let mut canvas = frame.canvas();
        canvas.clear(Colour::from(GREY));
        canvas.draw(block(Rect::new(0.0, 0.0, 20.0, 10.0), Colour::RED));
        // GameMaker's mode leaves an alpha of 191, which the desktop must not show through.
        canvas.set_blend(Blend::BM_NORMAL);
        canvas.draw(block(Rect::new(10.0, 0.0, 10.0, 10.0), Colour::rgba(0, 0, 255, 128)));
        let mut gui = frame.gui();
        gui.set_blend(Blend::BM_NORMAL);
        gui.draw(block(Rect::new(0.0, 0.0, 30.0, 20.0), Colour::rgba(0, 255, 0, 128)));
    }

    fn present(self, renderer: &mut Renderer) -> Result<Presented> {
        let mut frame = renderer.begin_frame()?;
        self.draw(&mut frame);
        frame.present()
    }

    /// The picture in a window of this size.
    fn picture(size: UVec2) -> impl Fn(u32, u32) -> Rgba8 {
        let scale = (size / GAME).min_element();
        let corner = (size - GAME * scale) / 2;
        move |x, y| {
            let [r, g, b, _] = match (x.wrapping_sub(corner.x) / scale, y.wrapping_sub(corner.y) / scale) {
                (0..10, 0..10) => RED,
                (10..20, 0..10) => [127, 0, 128, 255],
                (0..40, 0..30) => GREY,
                _ => BLACK,
            };
            if x < 30 && y < 20 { [r / 2, g / 2 + 128, b / 2, 255] } else { [r, g, b, 255] }
        }
    }
}
