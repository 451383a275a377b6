//! A lake at sunset, moved only by vertex shaders: water, wind, waves and shockwaves.
//!
//! Click for a shockwave. The arrow keys change the wind and the water, and C switches to the classic ripple.

#[path = "../common/art.rs"]
mod art;
#[path = "../common/mod.rs"]
mod common;
mod lake;

use std::process::ExitCode;

use ashfx::effects::{Shockwave, Wave};
use ashfx::glam::Vec2;
use ashfx::window::{App, Context, Input, KeyCode, MouseButton, WindowOptions};
use ashfx::*;
use lake::{Lake, SIZE, SUN, Weather};

/// How long a shockwave lasts, in seconds.
const RING_LIFE: f32 = 2.5;
/// Without a click for this long, the sun sends one.
const RING_PAUSE: f32 = 7.0;
const RING_PIXELS_A_SECOND: f32 = 330.0;

struct Ripple {
    lake: Lake,
    /// The lake is drawn here, so that one grid can bend all of it.
    scene: Surface,
    weather: Weather,
    classic: bool,
    ring_centre: Vec2,
    ring_start: f32,
}

impl Ripple {
    fn new(renderer: &mut Renderer) -> Result<Self> {
        Ok(Self {
            lake: Lake::new(renderer)?,
            scene: renderer.create_surface(SIZE.as_uvec2())?,
            weather: Weather { wind: 1.0, swell: 1.0 },
            classic: false,
            ring_centre: SUN,
            ring_start: -1.0,
        })
    }

    fn steer(&mut self, input: &Input, clock: Inputs) {
        let change =
            |less, more| (f32::from(input.held(more)) - f32::from(input.held(less))) * clock.time_delta;
        let Weather { wind, swell } = &mut self.weather;
        *wind = (*wind + 3.0 * change(KeyCode::ArrowLeft, KeyCode::ArrowRight)).clamp(-4.0, 4.0);
        *swell = (*swell + 2.0 * change(KeyCode::ArrowDown, KeyCode::ArrowUp)).clamp(0.0, 3.0);
        self.classic ^= input.pressed(KeyCode::KeyC);
        if input.button_pressed(MouseButton::Left) {
            (self.ring_centre, self.ring_start) = (input.mouse, clock.time);
        } else if clock.time > self.ring_start + RING_PAUSE {
            (self.ring_centre, self.ring_start) = (SUN, clock.time);
        }
    }
}

impl App for Ripple {
    fn frame(&mut self, frame: &mut Frame<'_>, context: &mut Context) -> Result<()> {
        let clock = frame.inputs();
        self.steer(&context.input, clock);
        let age = clock.time - self.ring_start;
        let (radius, force) = (age * RING_PIXELS_A_SECOND, (1.0 - age / RING_LIFE).max(0.0));

        let mut canvas = frame.canvas();
        canvas.set_sampling(Sampling::LINEAR);
        canvas.on(self.scene, |canvas| {
            self.lake.draw(canvas, self.weather);
            self.lake.draw_ring(canvas, self.ring_centre, radius, force);
        });

        canvas.clear(Colour::BLACK);
        if self.classic {
            canvas.set_effect(Wave::CLASSIC);
        } else {
            canvas
                .set_effect(Shockwave { strength: 20.0 * force, ..Shockwave::at(self.ring_centre, radius) });
        }
        canvas.draw(self.scene.at(Vec2::ZERO));
        Ok(())
    }
}

fn main() -> ExitCode {
    let (title, size) = ("ashfx: ripple (click, arrow keys, C)", SIZE.as_uvec2());
    common::run(WindowOptions::new(title, size).application_size(size), Ripple::new)
}
