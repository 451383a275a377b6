//! A lit alley under post-processing. The number keys switch passes, M switches merging, and the ember
//! follows the mouse. The GUI, which no pass touches, shows what each took on the GPU.

mod alley;
#[path = "../common/art.rs"]
mod art;
#[path = "../common/mod.rs"]
mod common;
mod panel;

use std::process::ExitCode;

use alley::{Alley, SIZE};
use ashfx::effects::*;
use ashfx::glam::Vec2;
use ashfx::window::KeyCode::*;
use ashfx::window::{App, Context, KeyCode, WindowOptions};
use ashfx::*;
use panel::Panel;

const PASSES: [(KeyCode, &str); 8] = [
    (Digit1, "1  bloom"),
    (Digit2, "2  colour grade"),
    (Digit3, "3  vignette"),
    (Digit4, "4  blur"),
    (Digit5, "5  magnifier"),
    (Digit6, "6  greyscale"),
    (Digit7, "7  handheld"),
    (Digit8, "8  scanlines"),
];

struct PostProcess {
    alley: Alley,
    panel: Panel,
    enabled: [bool; PASSES.len()],
    ember: Vec2,
}

impl PostProcess {
    fn new(renderer: &mut Renderer) -> Result<Self> {
        let (alley, enabled) = (Alley::new(renderer)?, std::array::from_fn(|index| index < 3));
        Ok(Self { alley, panel: Panel::default(), enabled, ember: Vec2::new(205.0, 470.0) })
    }
}

impl App for PostProcess {
    fn frame(&mut self, frame: &mut Frame<'_>, Context { input, .. }: &mut Context) -> Result<()> {
        for (enabled, (key, _)) in self.enabled.iter_mut().zip(PASSES) {
            *enabled ^= input.pressed(key);
        }
        let options = frame.post_options();
        frame.set_post_options(PostOptions { merge: options.merge ^ input.pressed(KeyM), ..options });
        let Inputs { time, time_delta, .. } = frame.inputs();
        if input.window_mouse != Vec2::ZERO {
            self.ember = input.mouse.lerp(self.ember, (-6.0 * time_delta).exp());
        }

        frame.canvas().timed("scene", |canvas| self.alley.draw(canvas, self.ember));

        let bloom = Bloom { threshold: 0.55, radius: 54.0, intensity: 2.3, ..Bloom::default() };
        let shadows = Colour::hex(0x050818);
        let grade = ColourGrade { contrast: 1.04, saturation: 1.1, shadows, ..ColourGrade::default() };
        let blur = Blur { radius: 40.0 + 36.0 * time.sin() };
        let lens = Magnifier { radius: 130.0, ..Magnifier::at(self.ember) };
        let (vignette, grey, lines) = (Vignette::default(), Greyscale::default(), Scanlines::default());
        let handheld = Handheld { dither: 1.0, ..Handheld::default() };
        let passes: [&dyn Step; _] = [&bloom, &grade, &vignette, &blur, &lens, &grey, &handheld, &lines];
        let chosen = passes.into_iter().zip(self.enabled).filter(|&(_, enabled)| enabled);
        frame.post(&chosen.map(|(pass, _)| AnyStep(pass)).collect::<Vec<_>>());
        Ok(())
    }

    fn overlay(&mut self, frame: &mut Frame<'_>, _: &mut Context) -> Result<()> {
        let switches = PASSES.iter().map(|&(_, name)| name).zip(self.enabled);
        let merging = ("M  merge", frame.post_options().merge);
        self.panel.draw(frame, switches.chain([merging]))
    }
}

fn main() -> ExitCode {
    let size = SIZE.as_uvec2();
    common::run(WindowOptions::new("ashfx: post-processing", size).application_size(size), PostProcess::new)
}
