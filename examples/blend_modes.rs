//! Every preset blend mode: three soft discs over an opaque picture. Where a mode lowers the picture's
//! alpha, the chequerboard behind it shows.

#[path = "common/mod.rs"]
mod common;

use std::f32::consts::TAU;
use std::process::ExitCode;

use ashfx::glam::{UVec2, Vec2, vec2};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::window::{App, Context, WindowOptions};
use ashfx::*;

const SIZE: UVec2 = UVec2::new(1120, 752);
const CELL: Vec2 = vec2(256.0, 128.0);
const PITCH: Vec2 = vec2(272.0, 182.0);
const MARGIN: Vec2 = vec2(24.0, 20.0);

const MODES: [(&str, &str, Blend); 16] = [
    ("NORMAL", "paints over; opaque stays opaque", Blend::NORMAL),
    ("ADD", "adds light", Blend::ADD),
    ("SUBTRACT", "takes light away", Blend::SUBTRACT),
    ("MULTIPLY", "darkens, like ink", Blend::MULTIPLY),
    ("SCREEN", "lightens, without burning out", Blend::SCREEN),
    ("MAX", "keeps the brighter of each channel", Blend::MAX),
    ("ERASE", "cuts a hole", Blend::ERASE),
    ("OFF", "replaces colour and alpha", Blend::OFF),
    ("PREMULTIPLIED", "takes colour as already times alpha", Blend::PREMULTIPLIED),
    ("BM_NORMAL", "paints over, and lowers alpha", Blend::BM_NORMAL),
    ("BM_ADD", "adds, alpha too", Blend::BM_ADD),
    ("BM_MAX", "a screen, despite its name", Blend::BM_MAX),
    ("BM_SUBTRACT", "multiplies by the inverse", Blend::BM_SUBTRACT),
    ("BM_SUBTRACT_2024", "subtracts, alpha too", Blend::BM_SUBTRACT_2024),
    ("BM_MIN", "keeps the darker of each channel", Blend::BM_MIN),
    ("BM_REVERSE_SUBTRACT", "takes the picture from the discs", Blend::BM_REVERSE_SUBTRACT),
];

struct BlendModes {
    chequers: Sprite,
    landscape: Surface,
    /// Each cell is blended here, so that it has an alpha of its own.
    cell: Surface,
}

impl BlendModes {
    fn new(renderer: &mut Renderer) -> Result<Self> {
        let chequers = RgbaImage::from_fn(2, 2, |x, y| {
            Rgba(if x == y { [70, 72, 84, 255] } else { [104, 106, 120, 255] })
        });
        let smooth = SurfaceOptions { samples: 4, ..SurfaceOptions::default() };
        let landscape = renderer.create_surface_with(CELL.as_uvec2(), smooth.clone())?;
        draw_landscape(&mut renderer.canvas_on(landscape));
        Ok(Self {
            chequers: renderer.create_sprite(&chequers, SpriteOptions::default())?,
            landscape,
            cell: renderer.create_surface_with(CELL.as_uvec2(), smooth)?,
        })
    }
}

fn draw_landscape(canvas: &mut Canvas<'_>) {
    let [zenith, horizon] = [0x3b4f9c, 0xffc48a].map(Colour::hex);
    canvas.draw(
        shapes::rectangle(Rect::at(Vec2::ZERO, CELL)).corner_colours([zenith, zenith, horizon, horizon]),
    );
    canvas.draw(shapes::circle((206.0, 62.0), 15.0).tinted(Colour::hex(0xfff3d6)));
    for (level, colour) in [(78.0, 0xa8779b), (94.0, 0x634a7d), (112.0, 0x27264a)] {
        let height = |x: f32| level + 9.0 * (x * 0.031 + level).sin() + 4.0 * (x * 0.083 + level * 2.0).sin();
        let ridge = (0..=64).map(|step| step as f32 * CELL.x / 64.0).map(|x| vec2(x, height(x)));
        let hills: Vec<_> = ridge.chain([CELL, CELL * Vec2::Y]).collect();
        canvas.draw(shapes::polygon(&hills).tinted(Colour::hex(colour)));
    }
}

fn draw_discs(canvas: &mut Canvas<'_>, time: f32) {
    for (third, colour) in [(0.0, 0xff4d5a), (1.0, 0x3fe08a), (2.0, 0x4d8dff)] {
        let centre = CELL / 2.0 + vec2(38.0, 19.0) * Vec2::from_angle(0.6 * time + TAU * third / 3.0);
        let fading =
            shapes::circle(centre, 42.0).radial_colours(Colour::WHITE, Colour::WHITE.with_alpha(0.45));
        canvas.draw(fading.tinted(Colour::hex(colour)));
    }
}

impl App for BlendModes {
    fn frame(&mut self, frame: &mut Frame<'_>, _: &mut Context) -> Result<()> {
        let (time, font) = (frame.inputs().time, frame.default_font());
        let mut canvas = frame.canvas();
        canvas.clear(Colour::hex(0x14151c));
        for (index, (name, meaning, blend)) in MODES.into_iter().enumerate() {
            canvas.on(self.cell, |canvas| {
                canvas.draw(self.landscape.at(Vec2::ZERO));
                canvas.set_blend(blend);
                draw_discs(canvas, time);
                canvas.set_blend(Blend::NORMAL);
            });
            let corner = MARGIN + PITCH * vec2((index % 4) as f32, (index / 4) as f32);
            let rect = Rect::at(corner, CELL);
            canvas.draw(self.chequers.tiled(rect).scaled(8.0));
            canvas.draw(self.cell.at(corner));
            canvas.draw(shapes::rectangle(rect.grown(1.0)).outlined(1.0).alpha(0.2));
            canvas.draw(font.text(name).size(16.0).at(corner + vec2(0.0, CELL.y + 7.0)));
            canvas
                .draw(font.text(meaning).at(corner + vec2(0.0, CELL.y + 28.0)).tinted(Colour::hex(0xa9adc4)));
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    common::run(WindowOptions::new("ashfx: blend modes", SIZE).application_size(SIZE), BlendModes::new)
}
