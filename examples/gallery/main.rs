//! Every stock effect, labelled.

#[path = "../common/art.rs"]
mod art;
#[path = "../common/mod.rs"]
mod common;
mod exhibits;

use std::path::PathBuf;
use std::process::ExitCode;

use ashfx::glam::{UVec2, Vec2};
use ashfx::window::{App, Context, WindowOptions};
use ashfx::*;
use clap::Parser;
use exhibits::{EXHIBITS, Props, Show, TILE};

const SIZE: UVec2 = UVec2::new(1280, 720);
const COLUMNS: usize = 6;
const CORNER: Vec2 = Vec2::new(24.0, 18.0);
const PITCH: Vec2 = Vec2::new(208.0, 174.0);

/// Every stock effect, labelled.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    common: common::Arguments,
    /// Also write each effect's first picture into this folder.
    #[arg(long, value_name = "DIR")]
    tiles: Option<PathBuf>,
}

struct Gallery {
    props: Props,
    tile: Surface,
    save_in: Option<PathBuf>,
}

impl App for Gallery {
    fn frame(&mut self, frame: &mut Frame<'_>, _: &mut Context) -> Result<()> {
        // Half a second in, the light sweep is in view.
        let inputs = Inputs { time: frame.inputs().time + 0.5, ..frame.inputs() };
        let (font, save_in) = (frame.default_font(), self.save_in.take());
        frame.canvas().clear(Colour::hex(0x0d0b1a));
        for (index, (name, show)) in EXHIBITS.iter().enumerate() {
            let mut canvas = frame.canvas_on(self.tile);
            canvas.clear(Colour::hex(0x241f45));
            canvas.set_sampling(Sampling::LINEAR);
            canvas.set_inputs(inputs);
            match show {
                Show::Draw(draw) => draw(&mut canvas, &self.props),
                Show::Post(step) => {
                    canvas.draw(self.props.view());
                    frame.post_process(self.tile, self.tile, &[AnyStep(&*step())])?;
                }
            }
            if let Some(folder) = &save_in {
                frame.read_pixels(self.tile)?.save_png(folder.join(name.replace(' ', "_") + ".png"))?;
            }

            let corner = CORNER + PITCH * Vec2::new((index % COLUMNS) as f32, (index / COLUMNS) as f32);
            let mut canvas = frame.canvas();
            canvas.draw(self.tile.at(corner));
            let caption = font.text(name).size(16.0).align(Align::Centre).tinted(Colour::hex(0xc8c4e8));
            canvas.draw(caption.at(corner + Vec2::new(TILE.x / 2.0, TILE.y + 4.0)));
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    let Arguments { common, tiles } = Arguments::parse();
    common.run(WindowOptions::new("ashfx: stock effects", SIZE).application_size(SIZE), |renderer| {
        let (props, tile) = (Props::new(renderer)?, renderer.create_surface(TILE.as_uvec2())?);
        Ok(Gallery { props, tile, save_in: tiles })
    })
}
