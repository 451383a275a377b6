//! The island and the rules. Nothing here draws.

use std::f32::consts::TAU;

use ashfx::Colour;
use ashfx::glam::{Vec2, vec2};
use fastrand::Rng;

use crate::art::noise;

pub const SIZE: Vec2 = vec2(768.0, 512.0);
pub const HEARTS: u32 = 4;
pub const SPELL_REACH: f32 = 58.0;
/// How long a spell spreads, and how long until the next, in seconds.
pub const SPELL_TIME: f32 = 0.45;
pub const SPELL_PAUSE: f32 = 1.5;
pub const CRYSTAL_BLUE: Colour = Colour::hex(0x7fe6ff);
pub const SLIME_PINK: Colour = Colour::hex(0xff6fa6);

const CRYSTALS: usize = 14;
const SLIMES: usize = 16;
const WALK_SPEED: f32 = 62.0;

/// Positive on land.
pub fn elevation(point: Vec2) -> f32 {
    1.0 - (point / SIZE * 2.0 - 1.0).length_squared() * 1.25 + 1.1 * (noise(point / 70.0 + 3.0) - 0.72)
}

pub fn is_path(point: Vec2) -> bool {
    let middle = SIZE.y / 2.0 + 45.0 * (point.x / 75.0).sin();
    (point.y - middle).abs() < 13.0 && is_inland(point, 22.0)
}

/// Whether there is land this far in every direction.
pub fn is_inland(point: Vec2, distance: f32) -> bool {
    (0..8u8).all(|step| elevation(point + distance * Vec2::from_angle(TAU * f32::from(step) / 8.0)) > 0.0)
}

/// A random place on land that also suits.
pub fn somewhere(random: &mut Rng, suits: impl Fn(Vec2) -> bool) -> Vec2 {
    loop {
        let point = (SIZE * vec2(random.f32(), random.f32())).round();
        if is_inland(point, 16.0) && suits(point) {
            return point;
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Controls {
    pub heading: Vec2,
    pub cast: bool,
}

pub struct Slime {
    pub position: Vec2,
    /// Counts hops.
    pub phase: f32,
    /// The seconds left to one that the spell has hit.
    pub doom: Option<f32>,
}

pub struct Particle {
    pub position: Vec2,
    velocity: Vec2,
    pub colour: Colour,
    /// From 1 down to 0.
    pub life: f32,
}

pub struct World {
    pub witch: Vec2,
    pub faces_left: bool,
    /// How far she has walked without stopping.
    pub stride: f32,
    pub hearts: u32,
    pub score: u32,
    pub since_hurt: f32,
    pub since_spell: f32,
    pub spell_centre: Vec2,
    pub trees: Vec<Vec2>,
    pub crystals: Vec<Vec2>,
    pub slimes: Vec<Slime>,
    pub particles: Vec<Particle>,
    /// Where slimes burst in the last step.
    pub burst: Vec<Vec2>,
    random: Rng,
}

impl World {
    pub fn new() -> Self {
        let mut random = Rng::with_seed(7);
        let witch = somewhere(&mut random, |point| is_path(point) && (point.x - SIZE.x / 2.0).abs() < 60.0);
        let mut trees: Vec<Vec2> = Vec::new();
        for _ in 0..130 {
            let tree = somewhere(&mut random, |point| {
                [0.0, -16.0, -32.0, 12.0].iter().all(|&up| !is_path(point + Vec2::Y * up))
            });
            if noise(tree / 90.0) > 0.4 && trees.iter().all(|other| other.distance(tree) > 24.0) {
                trees.push(tree);
            }
        }
        let mut world = Self {
            witch,
            faces_left: false,
            stride: 0.0,
            hearts: HEARTS,
            score: 0,
            since_hurt: f32::INFINITY,
            since_spell: f32::INFINITY,
            spell_centre: witch,
            trees,
            crystals: Vec::new(),
            slimes: Vec::new(),
            particles: Vec::new(),
            burst: Vec::new(),
            random,
        };
        world.restock(50.0);
        world
    }

    /// Replaces what was taken, at least this far from the witch.
    fn restock(&mut self, distance: f32) {
        let in_the_open = |point: Vec2| {
            point.distance(self.witch) > distance
                && self.trees.iter().all(|tree| (tree - Vec2::Y * 18.0).distance(point) > 28.0)
        };
        self.crystals.resize_with(CRYSTALS, || somewhere(&mut self.random, in_the_open));
        self.slimes.resize_with(SLIMES, || Slime {
            position: somewhere(&mut self.random, in_the_open),
            phase: self.random.f32(),
            doom: None,
        });
    }

    pub fn nearest_crystal(&self) -> Vec2 {
        let distance = |crystal: &Vec2| crystal.distance(self.witch);
        self.crystals.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(self.witch)
    }

    /// What a player might do.
    pub fn autopilot(&self) -> Controls {
        Controls {
            heading: self.nearest_crystal() - self.witch,
            cast: self.slimes.iter().any(|slime| slime.position.distance(self.witch) < 0.7 * SPELL_REACH),
        }
    }

    /// The radius of the spell's ring, while it spreads.
    pub fn spell_radius(&self) -> Option<f32> {
        (self.since_spell < SPELL_TIME).then(|| SPELL_REACH * (self.since_spell / SPELL_TIME).sqrt())
    }

    /// Takes a step, or turns aside as little as gets past water and trunks.
    fn walk(trees: &[Vec2], from: Vec2, step: Vec2) -> Vec2 {
        let free =
            |point: &Vec2| elevation(*point) > 0.0 && trees.iter().all(|tree| tree.distance(*point) > 6.0);
        let turns = [0.0, 0.7, -0.7, 1.4, -1.4].map(Vec2::from_angle);
        turns.into_iter().map(|turn| from + turn.rotate(step)).find(free).unwrap_or(from)
    }

    fn scatter(&mut self, position: Vec2, colour: Colour, count: u32, speed: f32) {
        for _ in 0..count {
            let velocity = Vec2::from_angle(TAU * self.random.f32()) * speed * (0.25 + self.random.f32());
            let life = 0.6 + 0.4 * self.random.f32();
            self.particles.push(Particle { position: position - Vec2::Y * 5.0, velocity, colour, life });
        }
    }

    pub fn step(&mut self, controls: Controls, seconds: f32) {
        self.since_hurt += seconds;
        self.since_spell += seconds;
        let step = controls.heading.normalize_or_zero() * WALK_SPEED * seconds;
        self.witch = Self::walk(&self.trees, self.witch, step);
        self.stride = if step == Vec2::ZERO { 0.0 } else { self.stride + step.length() };
        self.faces_left = if step.x == 0.0 { self.faces_left } else { step.x < 0.0 };
        if controls.cast && self.since_spell > SPELL_PAUSE {
            (self.since_spell, self.spell_centre) = (0.0, self.witch);
            self.scatter(self.witch, Colour::hex(0xffd98a), 70, 170.0);
        }
        if let Some(taken) = self.crystals.iter().position(|crystal| crystal.distance(self.witch) < 9.0) {
            let crystal = self.crystals.swap_remove(taken);
            self.scatter(crystal, CRYSTAL_BLUE, 40, 80.0);
            self.score += 1;
        }
        self.step_slimes(seconds);
        self.restock(170.0);
        self.particles.retain_mut(|particle| {
            particle.position += particle.velocity * seconds;
            particle.velocity *= 0.03_f32.powf(seconds);
            particle.life -= seconds;
            particle.life > 0.0
        });
    }

    fn step_slimes(&mut self, seconds: f32) {
        let reach = self.spell_radius().unwrap_or(0.0);
        self.burst.clear();
        self.slimes.retain_mut(|slime| {
            let to_witch = self.witch - slime.position;
            slime.phase += 1.4 * seconds;
            if slime.doom.is_none() && slime.phase.fract() < 0.5 && to_witch.length() < 130.0 {
                slime.position =
                    Self::walk(&self.trees, slime.position, to_witch.normalize_or_zero() * 44.0 * seconds);
            }
            let hit = slime.position.distance(self.spell_centre) < reach;
            slime.doom = slime.doom.map(|left| left - seconds).or(hit.then_some(0.2));
            let bursts = slime.doom.is_some_and(|left| left < 0.0);
            self.burst.extend(bursts.then_some(slime.position));
            !bursts
        });
        for index in 0..self.burst.len() {
            self.scatter(self.burst[index], SLIME_PINK, 36, 90.0);
        }
        let bites = |slime: &Slime| slime.doom.is_none() && slime.position.distance(self.witch) < 8.0;
        if self.since_hurt > 1.2 && self.slimes.iter().any(bites) {
            (self.since_hurt, self.hearts) = (0.0, self.hearts.saturating_sub(1));
        }
    }
}
