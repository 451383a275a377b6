//! A game-like frame: 7,000 sprites, 2,500 shapes and 500 labels, under 5 shaders and 3 blend modes, on
//! 4 surfaces, with bloom.

use anyhow::Result;
use ashfx::effects::{Bloom, ColourOverlay, Greyscale, LightSweep, Rainbow};
use ashfx::glam::{Vec2, vec2};
use ashfx::shapes::{circle, line, rectangle};
use ashfx::{Blend, Canvas, Colour, Font, Rect, Sprite, SpriteOptions};
use fastrand::Rng;

use crate::stopwatch::{SCREEN, Stopwatch, anywhere, ball};

struct Thing {
    position: Vec2,
    colour: Colour,
    look: Look,
}

enum Look {
    Sprite { sprite: Sprite, degrees: f32 },
    Bar,
    Line(Vec2),
    Circle(f32),
    Label(String),
}

/// Things that are drawn under one shader and blend mode.
struct Run {
    shader: u8,
    blend: Blend,
    things: Vec<Thing>,
}

pub fn run(stopwatch: &Stopwatch) -> Result<()> {
    let [usual, large] = stopwatch.counts(10_000);
    for (work, count, run_length) in
        [("game", usual, 50), ("game", large, 50), ("game, new state every draw", usual, 1)]
    {
        let (mut renderer, mut rng) = (stopwatch.renderer()?, Rng::with_seed(7));
        let sprites = (0..24)
            .map(|index| renderer.create_sprite(&ball(&mut rng, 12 + index), SpriteOptions::centred()));
        let sprites = sprites.collect::<Result<Vec<_>, _>>()?;
        let runs: Vec<_> =
            (0..count.div_ceil(run_length)).map(|_| Run::new(&mut rng, &sprites, run_length)).collect();
        let [scene, world, lights, overlay, screen] = [(); 5].map(|()| renderer.create_surface(SCREEN));
        let (scene, layers, screen) = (scene?, [world?, lights?, overlay?], screen?);
        let font = renderer.default_font();

        let times = stopwatch.frames(&mut renderer, |renderer| {
            let mut canvas = renderer.canvas_on(scene);
            for (layer, runs) in layers.into_iter().zip(runs.chunks(runs.len().div_ceil(layers.len()))) {
                canvas.push_target(layer);
                canvas.set_blend(Blend::NORMAL);
                canvas.clear(Colour::TRANSPARENT);
                runs.iter().for_each(|run| run.draw(&mut canvas, font));
                canvas.pop_target();
            }
            canvas.reset_shader();
            canvas.set_blend(Blend::NORMAL);
            canvas.clear(Colour::BLACK);
            canvas.draw_all(layers.map(|layer| layer.at(Vec2::ZERO)));
            Ok(renderer.post_process(scene, screen, &[Bloom::default()])?)
        })?;
        stopwatch.report(work, count, times);
    }
    Ok(())
}

impl Run {
    fn new(rng: &mut Rng, sprites: &[Sprite], length: usize) -> Self {
        let thing = |rng: &mut Rng| Thing {
            position: anywhere(rng),
            colour: Colour::rgba(rng.u8(128..), rng.u8(128..), rng.u8(128..), rng.u8(160..)),
            look: match rng.u8(..20) {
                0 => Look::Label(format!("HP {}", rng.u16(..1000))),
                1 => Look::Circle(4.0 + 8.0 * rng.f32()),
                2 | 3 => Look::Bar,
                4 | 5 => Look::Line(vec2(rng.f32(), rng.f32()) * 60.0 - 30.0),
                _ => Look::Sprite { sprite: sprites[rng.usize(..sprites.len())], degrees: rng.f32() * 360.0 },
            },
        };
        let blend = [Blend::NORMAL, Blend::ADD, Blend::MULTIPLY][rng.usize(..3)];
        Self { shader: rng.u8(..5), blend, things: (0..length).map(|_| thing(rng)).collect() }
    }

    fn draw(&self, canvas: &mut Canvas<'_>, font: Font) {
        canvas.set_blend(self.blend);
        match self.shader {
            0 => canvas.set_effect(ColourOverlay::default()),
            1 => canvas.set_effect(Greyscale::default()),
            2 => canvas.set_effect(Rainbow::default()),
            3 => canvas.set_effect(LightSweep::default()),
            _ => canvas.reset_shader(),
        }
        for &Thing { position, colour, ref look } in &self.things {
            match *look {
                Look::Sprite { sprite, degrees } => {
                    canvas.draw(sprite.at(position).rotated(degrees).tinted(colour))
                }
                Look::Bar => canvas.draw(rectangle(Rect::at(position, (24.0, 4.0))).tinted(colour)),
                Look::Line(reach) => canvas.draw(line(position, position + reach).width(2.0).tinted(colour)),
                Look::Circle(radius) => canvas.draw(circle(position, radius).tinted(colour)),
                Look::Label(ref text) => canvas.draw(font.text(text).at(position).tinted(colour)),
            }
        }
    }
}
