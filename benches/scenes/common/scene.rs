//! The scenes, as the data that a game would hold.
//!
//! Each is drawn to an RGBA8 target of [`WIDTH`] by [`HEIGHT`], with y down and the nearest filter. Sprite
//! scenes clear to [`CLEAR`], then send every sprite anew and draw them in order.

use std::f32::consts::TAU;
use std::fmt;

use clap::ValueEnum;
use fastrand::Rng;
use image::RgbaImage;
use serde::{Deserialize, Serialize};

use super::art;
use super::shaders::Rainbow;

pub const WIDTH: u32 = 1920;
pub const HEIGHT: u32 = 1080;
pub const CLEAR: [u8; 4] = [16, 20, 32, 255];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// 200,000 sprites of one texture
    Swarm,
    /// 50,000 sprites that take 8 separate textures in turn
    Pages,
    /// 20,000 sprites under a rainbow shader, each with 8 floats of uniforms of its own
    Effects,
    /// Six per-pixel shaders in a chain
    Post,
    /// 20,000 sprites, with a change of shader or blend mode before each
    Switches,
    /// 300 sprites of 512x512 that are mostly transparent
    Sparse,
    /// 100,000 upright 32x32 sprites at whole positions, each texel solid or clear
    Crowd,
    /// 10,000 of them
    Room,
    /// 2,000 rotated, translucent 256x256 sprites
    Smoke,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

#[derive(Clone, Copy)]
pub struct Sprite {
    /// Of its centre, in pixels.
    pub position: [f32; 2],
    /// In degrees, counter-clockwise on screen.
    pub angle: f32,
    /// RGBA, multiplied with the texture.
    pub tint: [u8; 4],
    /// An index into [`Scene::textures`].
    pub texture: u32,
}

impl Sprite {
    fn set_upright(&mut self) {
        (self.angle, self.position) = (0.0, self.position.map(f32::round));
    }
}

/// Both weigh the source colour by its alpha, and keep an opaque target opaque.
#[derive(Clone, Copy)]
pub enum Blend {
    /// That of every scene but `switches`.
    Normal,
    Additive,
}

/// The states that the sprites of `switches` take in turn: an index into `SWITCHED`, and a blend mode.
pub const SWITCH_CYCLE: [(usize, Blend); 4] =
    [(0, Blend::Normal), (1, Blend::Normal), (1, Blend::Additive), (0, Blend::Additive)];

pub struct Scene {
    pub kind: Kind,
    /// All of one size, each sampled from 0 to 1. That of `post` is the chain's input, uploaded once.
    pub textures: Vec<RgbaImage>,
    pub sprites: Vec<Sprite>,
    /// The side of every sprite on screen, in pixels.
    pub sprite_size: f32,
    /// One for each sprite of `effects`; otherwise empty.
    pub rainbows: Vec<Rainbow>,
}

impl Scene {
    /// The same scene on every run, with `scale` times its usual number of sprites.
    pub fn new(kind: Kind, scale: f64) -> Self {
        let particles = |count: u8| (0..count).map(|page| art::particle(f32::from(page) / 8.0, 16)).collect();
        let (usual_count, sprite_size, textures): (u32, f32, Vec<_>) = match kind {
            Kind::Swarm => (200_000, 8.0, particles(1)),
            Kind::Pages => (50_000, 8.0, particles(8)),
            Kind::Effects | Kind::Switches => (20_000, 8.0, particles(1)),
            Kind::Sparse => (300, 512.0, art::sparse_shapes(512)),
            Kind::Crowd => (100_000, 32.0, vec![art::figure(32)]),
            Kind::Room => (10_000, 32.0, vec![art::figure(32)]),
            Kind::Smoke => (2000, 256.0, vec![art::particle(0.0, 256)]),
            Kind::Post => (0, 0.0, vec![art::backdrop(WIDTH, HEIGHT)]),
        };
        let count = (f64::from(usual_count) * scale).ceil() as usize;

        let mut rng = Rng::with_seed(0x00a5_4f78);
        let pages = (0..textures.len() as u32).cycle();
        let mut sprites: Vec<_> = pages.take(count).map(|page| random_sprite(&mut rng, page)).collect();
        match kind {
            Kind::Sparse => sprites.iter_mut().step_by(2).for_each(Sprite::set_upright),
            Kind::Crowd | Kind::Room => sprites.iter_mut().for_each(|solid| {
                solid.set_upright();
                solid.tint[3] = u8::MAX;
            }),
            _ => {}
        }
        let rainbow_count = if kind == Kind::Effects { count } else { 0 };
        let rainbows = (0..rainbow_count).map(|_| random_rainbow(&mut rng)).collect();
        Self { kind, textures, sprites, sprite_size, rainbows }
    }

    /// Sprites, or for `post`, passes.
    pub fn count(&self) -> usize {
        if self.kind == Kind::Post { super::shaders::POST_CHAIN.len() } else { self.sprites.len() }
    }

    /// The textures one after another, as the layers of an array.
    pub fn texture_layers(&self) -> Vec<u8> {
        self.textures.iter().flat_map(|texture| texture.as_raw()).copied().collect()
    }
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

fn random_sprite(rng: &mut Rng, texture: u32) -> Sprite {
    Sprite {
        position: [WIDTH, HEIGHT].map(|side| between(rng, 0.0, side as f32)),
        angle: between(rng, 0.0, 360.0),
        tint: [rng.u8(96..), rng.u8(96..), rng.u8(96..), rng.u8(160..)],
        texture,
    }
}

fn random_rainbow(rng: &mut Rng) -> Rainbow {
    Rainbow {
        direction: between(rng, 0.0, TAU).sin_cos().into(),
        time: between(rng, 0.0, 10.0),
        speed: between(rng, 0.2, 2.0),
        bands: between(rng, 0.3, 1.0),
        saturation: between(rng, 0.5, 1.0),
        brightness: between(rng, 0.7, 1.0),
        strength: between(rng, 0.5, 1.0),
    }
}
