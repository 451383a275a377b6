//! A sprite as the hand-written renderers send it to the GPU.

use bytemuck::{Pod, Zeroable};

use super::scene::Scene;

/// 32 bytes, which a vertex shader expands to a quad.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    centre: [f32; 2],
    size: [f32; 2],
    radians: f32,
    tint: [u8; 4],
    layer: u32,
    padding: u32,
}

pub fn records(scene: &Scene) -> impl DoubleEndedIterator<Item = Record> {
    let size = [scene.sprite_size; 2];
    scene.sprites.iter().map(move |sprite| Record {
        centre: sprite.position,
        size,
        radians: sprite.angle.to_radians(),
        tint: sprite.tint,
        layer: sprite.texture,
        padding: 0,
    })
}

/// Two triangles for each of `count` quads, whose corners are numbered in reading order.
pub fn quad_indices(count: usize) -> Vec<u32> {
    (0..count as u32).flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| quad * 4 + corner)).collect()
}
