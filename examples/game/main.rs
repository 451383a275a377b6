//! Lantern Isle, a small game that uses most of the crate: tilemaps, a frozen layer, depth sorting, animation,
//! particles, shapes, a light surface, stock effects, post-processing, nine-slice panels and text.
//!
//! The arrow keys or WASD walk, and Space casts a spell. Offscreen, it plays itself.

mod art;
#[path = "../common/mod.rs"]
mod common;
mod hud;
mod scene;
mod world;

use std::process::ExitCode;

use ashfx::effects::{Bloom, Greyscale, Vignette};
use ashfx::glam::{Vec2, vec2};
use ashfx::window::{App, Context, Input, KeyCode, WindowOptions};
use ashfx::*;

use self::art::Art;
use self::hud::Hud;
use self::scene::Scene;
use self::world::{Controls, World};

/// The size of the application surface: the game's own pixels.
const VIEW: Vec2 = vec2(400.0, 224.0);

struct Game {
    art: Art,
    world: World,
    scene: Scene,
    hud: Hud,
}

impl Game {
    fn new(renderer: &mut Renderer) -> Result<Self> {
        let art = Art::new(renderer)?;
        Ok(Self { scene: Scene::new(renderer, &art)?, art, world: World::new(), hud: Hud::default() })
    }
}

fn controls(input: &Input) -> Controls {
    use KeyCode::*;
    let held = |arrow, letter| f32::from(input.held(arrow) || input.held(letter));
    Controls {
        heading: vec2(
            held(ArrowRight, KeyD) - held(ArrowLeft, KeyA),
            held(ArrowDown, KeyS) - held(ArrowUp, KeyW),
        ),
        cast: input.pressed(Space),
    }
}

impl App for Game {
    fn frame(&mut self, frame: &mut Frame<'_>, context: &mut Context) -> Result<()> {
        let Self { art, world, scene, hud } = self;
        let plays_itself = context.window().is_none();
        if world.hearts > 0 {
            let controls = if plays_itself { world.autopilot() } else { controls(&context.input) };
            // After a stall, the game slows down rather than jumps.
            world.step(controls, frame.inputs().time_delta.min(0.05));
            scene.update(frame, art, world)?;
        } else if plays_itself || context.input.pressed(KeyCode::Enter) {
            *world = World::new();
        } else {
            world.since_hurt += frame.inputs().time_delta;
        }

        scene.draw(&mut frame.canvas(), art, world);
        frame.post(&[
            Bloom { threshold: 0.72, radius: 12.0, intensity: 1.2, ..Bloom::default() }.step(),
            Greyscale { amount: f32::from(world.hearts == 0), ..Greyscale::default() }.step(),
            Vignette { colour: Colour::hex(0x0c0a24), ..Vignette::default() }.step(),
        ]);

        hud.draw(&mut frame.scaled_gui(), art, scene, world);
        Ok(())
    }
}

fn main() -> ExitCode {
    let size = VIEW.as_uvec2();
    let mut options = WindowOptions::new("ashfx: Lantern Isle", size * 3).application_size(size);
    options.output.scaling = Scaling::Integer;
    common::run(options, Game::new)
}
