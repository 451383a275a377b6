//! The scene, from back to front.

use ashfx::effects::{Water, Wave, Wind};
use ashfx::glam::{Vec2, Vec3};
use ashfx::*;

use crate::art::{self, scatter};

pub const SIZE: Vec2 = Vec2::new(1280.0, 720.0);
pub const SUN: Vec2 = Vec2::new(783.0, 282.0);
const HORIZON: f32 = 440.0;
const FLAME: Colour = Colour::hex(0xff9a40);

/// Both are 1 on a calm evening.
#[derive(Clone, Copy)]
pub struct Weather {
    pub wind: f32,
    pub swell: f32,
}

pub struct Lake {
    landscape: Sprite,
    lantern: Sprite,
    spot: Sprite,
    ring: Sprite,
    reeds: [Sprite; 3],
    willow: Sprite,
}

impl Lake {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        let [spot, ring] = art::GLOW.variants(renderer)?;
        let [reeds @ .., willow] = art::PLANT.variants::<4>(renderer)?;
        let (landscape, lantern) = (art::LANDSCAPE.paint(renderer)?, art::LANTERN.paint(renderer)?);
        Ok(Self { landscape, lantern, spot, ring, reeds, willow })
    }

    pub fn draw(&self, canvas: &mut Canvas, weather: Weather) {
        self.draw_water(canvas, weather.swell);
        canvas.draw(self.landscape.at(Vec2::ZERO));
        self.draw_lanterns(canvas, weather.swell);
        self.draw_plants(canvas, weather.wind);
        self.draw_fireflies(canvas);
    }

    /// The light that goes with a shockwave.
    pub fn draw_ring(&self, canvas: &mut Canvas, centre: Vec2, radius: f32, force: f32) {
        canvas.scoped(|canvas| {
            canvas.set_blend(Blend::ADD);
            canvas.draw(self.ring.at(centre).scaled(radius / 115.0).tinted(FLAME).alpha(0.3 * force));
        });
    }

    fn draw_water(&self, canvas: &mut Canvas, swell: f32) {
        canvas.set_effect(Water {
            amplitude: Vec2::new(13.0, 1.8) * swell,
            wavelength: Vec2::new(210.0, 19.0),
            speed: 1.6,
            steepness: 0.3 * swell,
            light: Vec3::new(0.0, 0.9, 1.0),
            glint: Colour::hex(0xffb9a0).with_alpha(0.3),
            grid: Grid::Cells(64, 160),
        });
        // The landscape upside down, and larger than the lake so that no wave uncovers an edge.
        let (near, far) = (Colour::hex(0x7868a0), Colour::hex(0xffe0d8));
        let reflection = self.landscape.stretched(Rect::new(-24.0, SIZE.y + 20.0, SIZE.x + 48.0, -304.0));
        canvas.clear(Colour::hex(0x2a1c40));
        canvas.draw(reflection.corner_colours([near, near, far, far]));

        // The sun's path across the water.
        let grid = Grid::Cells(1, 160);
        canvas.set_effect(Wave { amplitude: Vec2::X * 12.0 * swell, wavelength: 11.0, speed: 2.5, grid });
        canvas.set_blend(Blend::ADD);
        canvas.draw(self.spot.at((SUN.x, 560.0)).scaled_by((1.3, 2.0)).tinted(FLAME).alpha(0.55));
        canvas.set_blend(Blend::NORMAL);
        canvas.reset_shader();
    }

    /// Each lantern's foot and scale, farthest first.
    fn lanterns(time: f32, swell: f32) -> impl Iterator<Item = (Vec2, f32)> {
        const COUNT: usize = 26;
        (0..COUNT).map(move |index| {
            let near = ((index + 3) as f32 / (COUNT + 2) as f32).powi(3);
            let across = (0.618 * index as f32 + 0.75).fract() * 2.0 - 1.0;
            let drift = 30.0 * near * (0.3 * time + index as f32).sin();
            // They keep to either side of the sun's path.
            let x = SUN.x + across.signum() * (75.0 + 50.0 * near) + across.min(0.45 * across) * 430.0;
            let bob = 2.0 * near * swell * (1.6 * time + 2.0 * index as f32).sin();
            (Vec2::new(x + drift, HORIZON + 14.0 + 180.0 * near + bob), 0.07 + 0.45 * near)
        })
    }

    fn draw_lanterns(&self, canvas: &mut Canvas, swell: f32) {
        let time = canvas.state().inputs.time;
        canvas.set_blend(Blend::ADD);
        for (foot, scale) in Self::lanterns(time, swell) {
            let (amplitude, wavelength) = (Vec2::X * 9.0 * scale * swell, 4.0 + 22.0 * scale);
            canvas.set_effect(Wave { amplitude, wavelength, speed: 3.0, grid: Grid::Cells(1, 64) });
            let dim = FLAME.with_alpha(0.8);
            let fading = [Colour::TRANSPARENT, Colour::TRANSPARENT, dim, dim];
            canvas.draw(self.lantern.at(foot).scaled_by((scale, -1.4 * scale)).corner_colours(fading));
        }
        canvas.reset_shader();
        canvas.set_blend(Blend::NORMAL);
        canvas.draw_all(Self::lanterns(time, swell).map(|(foot, scale)| self.lantern.at(foot).scaled(scale)));
        canvas.set_blend(Blend::ADD);
        for (foot, scale) in Self::lanterns(time, swell) {
            let glow = self.spot.at(foot - Vec2::Y * 45.0 * scale).scaled(2.4 * scale);
            canvas.draw(glow.tinted(FLAME).alpha(0.6));
        }
        canvas.set_blend(Blend::NORMAL);
    }

    /// Every plant sways by an amount of its own, and they are still one draw call.
    fn draw_plants(&self, canvas: &mut Canvas, wind: f32) {
        let mut sway = |plant: Draw, scale: f32, lean: f32| {
            let (lean, sway) = ((lean + 16.0 * wind) * scale, (5.0 + 9.0 * wind.abs()) * scale);
            canvas.set_effect(Wind { lean, sway, wavelength: 900.0, speed: 1.5, ..Wind::default() });
            canvas.draw(plant.scaled(scale));
        };
        for (layer, tint) in [0x3a2452, 0x1d1434, 0x0a0818].map(Colour::hex).into_iter().enumerate() {
            for index in layer * 70..(layer + 1) * 70 {
                // Thick and tall at the sides, so that the middle stays open.
                let (dice, side) = (scatter(index), if index % 2 == 0 { 1.0 } else { -1.0 });
                let edge = dice.x.powf(0.45);
                let root = Vec2::new(SIZE.x * (0.5 + 0.51 * side * edge), SIZE.y + 6.0);
                let scale = (0.14 + 0.9 * edge.powi(5)) * (0.4 + 0.6 * dice.y);
                let reed = self.reeds[[0, 2, 1, 2, 2][index % 5]].at(root).mirrored(index % 3 == 0, false);
                sway(reed.tinted(tint), scale, 70.0 * (scatter(index * 7).y - 0.5));
            }
            for index in layer * 13..(layer + 1) * 13 {
                let dice = scatter(index);
                let strand = self.willow.at((470.0 * dice.x - 30.0, -60.0 * scatter(index * 3).y));
                let scale = (1.05 - 0.65 * dice.x) * (0.5 + 0.5 * dice.y);
                sway(strand.mirrored(index % 2 == 0, true).tinted(tint), scale, 24.0);
            }
        }
        canvas.reset_shader();
    }

    fn draw_fireflies(&self, canvas: &mut Canvas) {
        let time = canvas.state().inputs.time;
        canvas.set_blend(Blend::ADD);
        for index in 0..36 {
            let (dice, phase) = (scatter(index), 0.5 * time + 2.4 * index as f32);
            let home = Vec2::new((dice.x * 0.5 - 0.25).rem_euclid(1.0), 0.62 + 0.34 * dice.y) * SIZE;
            let place = home + Vec2::new(30.0 * phase.sin(), 14.0 * (1.7 * phase).cos());
            let firefly = self.spot.at(place).scaled(0.06 + 0.06 * scatter(index * 5).y);
            canvas.draw(firefly.tinted(Colour::hex(0xffe890)).alpha(0.6 + 0.4 * (3.0 * phase).sin()));
        }
        canvas.set_blend(Blend::NORMAL);
    }
}
