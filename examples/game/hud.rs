//! The panels over the game, which lighting and post-processing leave alone.

use std::fmt::Write;

use ashfx::effects::Gradient;
use ashfx::glam::{Mat4, Vec2, vec2};
use ashfx::*;

use crate::VIEW;
use crate::art::Art;
use crate::scene::Scene;
use crate::world::{self, CRYSTAL_BLUE, HEARTS, SLIME_PINK, SPELL_PAUSE, World};

const GOLD: Colour = Colour::hex(0xffe28a);
const INK: Colour = Colour::hex(0x1a1430);

/// Keeps its text from frame to frame, so that drawing allocates nothing.
#[derive(Default)]
pub struct Hud {
    score: String,
}

impl Hud {
    pub fn draw(&mut self, canvas: &mut Canvas<'_>, art: &Art, scene: &Scene, world: &World) {
        self.draw_status(canvas, art, world);
        draw_map(canvas, art, scene, world);
        if world.hearts == 0 {
            draw_message(canvas, art, "The lantern goes out", "Press Enter to light it again.");
        } else if world.score < 5 {
            draw_message(
                canvas,
                art,
                "Lantern Isle",
                "Gather the crystals. Arrows walk; Space turns slimes into flowers.",
            );
        }
    }

    fn draw_status(&mut self, canvas: &mut Canvas<'_>, art: &Art, world: &World) {
        canvas.draw(art.panel.over(Rect::new(5.0, 5.0, 76.0, 29.0)));
        for heart in 0..HEARTS {
            let alpha = if heart < world.hearts { 1.0 } else { 0.25 };
            canvas.draw(art.heart.at((14.5 + 8.0 * heart as f32, 19.0)).alpha(alpha));
        }
        self.score.clear();
        _ = write!(self.score, "{:02}", world.score);
        canvas.draw(art.crystal.at((54.5, 20.0)));
        canvas.draw(canvas.default_font().text(&self.score).at((61.0, 11.0)).tinted(CRYSTAL_BLUE));

        let (bar, charge) = (Rect::new(11.0, 22.0, 64.0, 6.0), (world.since_spell / SPELL_PAUSE).min(1.0));
        let (filled, ember) =
            (Rect::at(bar.min + 1.0, (bar.size() - 2.0) * vec2(charge, 1.0)), Colour::hex(0xe8663c));
        canvas.draw(shapes::rectangle(bar).rounded(3.0).tinted(INK));
        canvas.draw(shapes::rectangle(filled).rounded(2.0).corner_colours([ember, GOLD, GOLD, ember]));
    }
}

/// The same tilemaps again, at a twelfth of their size.
fn draw_map(canvas: &mut Canvas<'_>, art: &Art, scene: &Scene, world: &World) {
    const SHRINK: f32 = 12.0;
    let size = (world::SIZE / SHRINK).round();
    let map = Rect::at((VIEW.x - size.x - 8.0, 8.0), size);
    canvas.draw(shapes::rectangle(map).tinted(Colour::hex(0x1f4478)));
    canvas.scoped(|canvas| {
        canvas.set_world(
            Mat4::from_translation(map.min.extend(0.0))
                * Mat4::from_scale(Vec2::splat(1.0 / SHRINK).extend(1.0)),
        );
        canvas.draw(scene.land);
        canvas.draw(scene.paths);
        let mark = |at: Vec2, size: f32, colour| shapes::point(at).size(size * SHRINK).tinted(colour);
        canvas.draw_all(
            world.trees.iter().map(|&tree| shapes::circle(tree, 16.0).tinted(Colour::hex(0x1f5c48))),
        );
        canvas.draw_all(world.crystals.iter().map(|&crystal| mark(crystal, 1.4, CRYSTAL_BLUE)));
        canvas.draw_all(world.slimes.iter().map(|slime| mark(slime.position, 1.4, SLIME_PINK)));
        canvas.draw(mark(world.witch, 2.0, Colour::WHITE));
        if let Some(seen) =
            Rect::at(world.witch - VIEW / 2.0, VIEW).intersection(Rect::at(Vec2::ZERO, world::SIZE))
        {
            canvas.draw(shapes::rectangle(seen).outlined(0.0).alpha(0.6));
        }
    });
    canvas.draw(art.panel.hollow().over(map.grown(3.0)));
}

fn draw_message(canvas: &mut Canvas<'_>, art: &Art, title: &str, text: &str) {
    let font = canvas.default_font();
    let text = font.text(text).wrap(VIEW.x - 30.0).align(Align::Centre);
    let size = canvas.measure(text).unwrap_or_default() + vec2(18.0, 22.0);
    let panel = Rect::at(vec2((VIEW.x - size.x) / 2.0, VIEW.y - size.y - 5.0).round(), size);
    let top = vec2(panel.centre().x.round(), panel.min.y + 6.0);
    canvas.draw(art.panel.over(panel).alpha(0.92));
    canvas.draw(text.at(top + Vec2::Y * 11.0).tinted(Colour::hex(0xd9d6f2)));
    canvas.set_effect(Gradient { from: GOLD, to: SLIME_PINK, direction: Vec2::X, speed: 0.3 });
    canvas.draw(font.text(title).align(Align::Centre).at(top));
    canvas.reset_shader();
}
