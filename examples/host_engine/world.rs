//! Where things are at one moment. The world is left-handed, with y up.

use std::f32::consts::TAU;

use ashfx::Camera;
use ashfx::glam::Vec3;

use crate::{SIZE, art};

pub struct World {
    pub time: f32,
    pub eye: Vec3,
    pub camera: Camera,
    pub lanterns: [Vec3; 3],
}

impl World {
    pub fn at(time: f32) -> Self {
        let eye = around(0.25 * (0.15 * time).sin() - TAU / 4.0, 820.0, 300.0);
        let camera = Camera::perspective(eye, Vec3::Y * 135.0, Vec3::Y, 42.0, SIZE.x as f32 / SIZE.y as f32);
        let lanterns = [0.0, 1.0, 2.0].map(|turn: f32| {
            around(
                0.2 * time + turn * TAU / 3.0 + 1.25,
                290.0,
                110.0 + 20.0 * (0.9 * time + 2.0 * turn).sin(),
            )
        });
        Self { time, eye, camera, lanterns }
    }

    /// How far a spark has spiralled from its lantern, and how bright it still is.
    pub fn spark(&self, index: usize) -> (Vec3, f32) {
        let seed = art::scatter(index);
        let age = (seed.x + 0.12 * self.time).fract();
        let reach = 20.0 + 190.0 * age.sqrt() * (seed.x * 97.0 + seed.y * 31.0).fract();
        (
            around(TAU * seed.y + 4.0 * age, reach, 330.0 * age * age - 30.0),
            (1.0 - age) * (8.0 * age).min(1.0),
        )
    }
}

fn around(angle: f32, radius: f32, height: f32) -> Vec3 {
    Vec3::new(radius * angle.cos(), height, radius * angle.sin())
}
