//! The scene: a normal-mapped wall under eight lights, and its reflection in the wet pavement.

use ashfx::effects::{NormalMapped, Water, Wind};
use ashfx::glam::{Vec2, Vec3};
use ashfx::*;

use crate::art::{self, scatter};

pub const SIZE: Vec2 = Vec2::new(1280.0, 720.0);
const KERB: f32 = 540.0;
const SIGN: Vec2 = Vec2::new(540.0, 262.0);
const WINDOW: Vec2 = Vec2::new(120.0, 210.0);
const LAMP: Vec2 = Vec2::new(1010.0, 132.0);

const PINK: Colour = Colour::hex(0xff2a86);
const CYAN: Colour = Colour::hex(0x14a0e6);
const AMBER: Colour = Colour::hex(0xffa850);

pub struct Alley {
    /// Colour, normals, and what shines by itself.
    wall: [Sprite; 3],
    /// Colour and normals.
    pavement: [Sprite; 2],
    /// The lettering and its frame.
    sign: [Sprite; 2],
    ember: Sprite,
    spot: Sprite,
    /// All above the kerb, kept so that it can be mirrored.
    upright: Surface,
}

impl Alley {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        Ok(Self {
            wall: art::WALL.variants(renderer)?,
            pavement: art::PAVEMENT.variants(renderer)?,
            sign: art::NEON.variants(renderer)?,
            ember: art::EMBER.paint(renderer)?,
            spot: art::GLOW.paint(renderer)?,
            upright: renderer.create_surface((SIZE.x as u32, KERB as u32))?,
        })
    }

    pub fn draw(&self, canvas: &mut Canvas, ember: Vec2) {
        let time = canvas.state().inputs.time;
        let ember = ember + Vec2::Y * 6.0 * (2.0 * time).sin();
        // The lettering stutters now and then.
        let power = if time % 7.0 > 6.5 && (time * 47.0).sin() > 0.0 { 0.25 } else { 1.0 };
        let lighting = lights(ember, power);
        canvas.set_sampling(Sampling::LINEAR);

        canvas.on(self.upright, |canvas| {
            let [colour, normals, shining] = self.wall;
            canvas.set_effect(NormalMapped { intensity: 2.3, ..NormalMapped::new(normals, lighting) });
            canvas.draw(colour.at(Vec2::ZERO));
            canvas.reset_shader();
            canvas.draw(shining.at(Vec2::ZERO));
            canvas.draw(self.sign[0].at(SIGN).tinted(Colour::BLACK.mix(Colour::WHITE, power)));
            canvas.draw(self.sign[1].at(SIGN));
        });
        self.draw_pavement(canvas, lighting);
        canvas.draw(self.upright.at(Vec2::ZERO));
        self.draw_ember(canvas, ember, time);
        self.draw_rain(canvas, time);
    }

    fn draw_pavement(&self, canvas: &mut Canvas, lighting: Lighting) {
        canvas.clear(Colour::BLACK);
        canvas.set_effect(Water {
            amplitude: Vec2::new(7.0, 0.8),
            wavelength: Vec2::new(150.0, 11.0),
            glint: Colour::TRANSPARENT,
            grid: Grid::Cells(48, 128),
            ..Water::default()
        });
        let reflection = Rect::new(-8.0, SIZE.y + 20.0, SIZE.x + 16.0, KERB - SIZE.y - 22.0);
        canvas.draw(self.upright.sprite().stretched(reflection).tinted(Colour::hex(0xe8d8f0)));
        let [colour, normals] = self.pavement;
        canvas.set_effect(NormalMapped { intensity: 2.3, ..NormalMapped::new(normals, lighting) });
        canvas.draw(colour.at((0.0, KERB)));
        canvas.reset_shader();
    }

    fn draw_ember(&self, canvas: &mut Canvas, ember: Vec2, time: f32) {
        canvas.set_effect(Wind { lean: 0.0, sway: 5.0, speed: 7.0, ..Wind::default() });
        canvas.draw(self.ember.at(ember).scaled(0.7).tinted(Colour::hex(0xe0c8c0)));
        canvas.reset_shader();
        canvas.set_blend(Blend::ADD);
        for index in 0..14 {
            let age = (scatter(index).y + 0.5 * time).fract();
            let rise =
                Vec2::new((scatter(index).x - 0.5) * 70.0 + 10.0 * (9.0 * age).sin(), -30.0 - 90.0 * age);
            canvas.draw(self.spot.at(ember + rise).scaled(0.07).tinted(AMBER).alpha(1.0 - age));
        }
        canvas.set_blend(Blend::NORMAL);
    }

    fn draw_rain(&self, canvas: &mut Canvas, time: f32) {
        canvas.set_blend(Blend::ADD);
        canvas.draw_all((0..260).map(|index| {
            let (dice, near) = (scatter(index), (0.618 * index as f32).fract());
            let fall = (dice.y + time * (1.0 + near)).fract();
            let place = Vec2::new(1.1 * dice.x - 0.08 * fall, 1.2 * fall - 0.1) * SIZE;
            let streak = self.spot.at(place).scaled_by((0.02, 0.3 + 0.4 * near)).rotated(-7.0);
            streak.tinted(Colour::hex(0xb0c8ff)).alpha(0.1 + 0.2 * near)
        }));
        canvas.set_blend(Blend::NORMAL);
    }
}

fn lights(ember: Vec2, power: f32) -> Lighting {
    // The wall is at depth 0, and nearer is less.
    let lamp = |place: Vec2, out: f32, range, colour| {
        Some(Light::Point { position: place.extend(-out), range, colour })
    };
    let (pink, dim) = (Colour::BLACK.mix(PINK, 0.4 * power), |colour| Colour::BLACK.mix(colour, 0.5));
    Lighting {
        ambient: Colour::hex(0x1c2044),
        lights: [
            Some(Light::Directional { direction: Vec3::new(0.5, 0.8, 0.3), colour: Colour::hex(0x141c3c) }),
            lamp(SIGN - Vec2::X * 110.0, 70.0, 430.0, pink),
            lamp(SIGN + Vec2::X * 110.0, 70.0, 430.0, pink),
            lamp(SIGN + Vec2::new(-130.0, 160.0), 60.0, 380.0, dim(CYAN)),
            lamp(SIGN + Vec2::new(230.0, -130.0), 50.0, 300.0, dim(CYAN)),
            lamp(LAMP + Vec2::Y * 50.0, 70.0, 460.0, Colour::hex(0xa8682c)),
            lamp(ember, 40.0, 240.0, Colour::hex(0x984814)),
            lamp(WINDOW, 60.0, 210.0, Colour::hex(0x502c10)),
        ],
    }
}
