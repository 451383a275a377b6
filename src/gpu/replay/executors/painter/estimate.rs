//! What a run would cost on each executor, from a few of its sprites.
//!
//! The times are those of the one chip where the painter is on by default, in microseconds.

use glam::{Mat4, Vec2};

use super::{SecondBuffer, Sprites, batches};
use crate::gpu::replay::Planner;
use crate::list::{Batch, Command, Geometry, read_slots};
use crate::shader::abi::{Header, Instance, Style, slots_of};
use crate::shader::tiles::TILE;

const DRAWN_QUAD: f32 = 6.5e-3;
const DRAWN_PIXEL: f32 = 6.6e-5;
/// Two dispatches, their barriers, and the end of a render pass.
const PAINTING: f32 = 20.0;
const PAINTED_TILE: f32 = 3e-3;
const PAINTED_QUAD: f32 = 3e-3;
const PAINTED_PIXEL: f32 = 1e-5;
/// A pixel goes through its quads one after another, however idle the rest of the GPU is.
const PAINTED_LAYER: f32 = 0.6;
/// The samples are few, so painting must win by this much.
const MARGIN: f32 = 1.25;

/// From this many layers on, looking for what is hidden saves more than it costs.
const DEEP: f32 = 3.0;

/// A run this long may have been spilled, and each read of that memory takes as long as drawing a hundred sprites.
const LONG_RUN: u64 = 256;

pub(super) struct Estimate {
    quads: f32,
    /// The pixels of all its sprites, those of the part of the target that they lie in, and those that it may change.
    pixels: f32,
    spread: f32,
    clip: f32,
}

impl Estimate {
    pub fn favours_painter(&self) -> bool {
        let Self { quads, pixels, spread, clip } = *self;
        // A block of pixels goes through every quad that touches it.
        let side = (pixels / quads).sqrt();
        let layers = quads * ((side + 8.0) * (side + 4.0) / spread).min(1.0);
        let tiles = clip / (TILE * TILE) as f32;
        let painted = PAINTING + tiles * PAINTED_TILE + quads * PAINTED_QUAD + pixels * PAINTED_PIXEL;
        (painted + layers * PAINTED_LAYER) * MARGIN < quads * DRAWN_QUAD + pixels * DRAWN_PIXEL
    }

    pub fn has_hidden_layers(&self) -> bool {
        self.pixels >= DEEP * self.spread
    }
}

impl Planner<'_> {
    /// Which sprites it looks at does not depend on how they were cut into batches, which can change from frame to frame.
    pub(super) fn estimate(&self, run: &[Command]) -> Estimate {
        let (mut total, mut quads, mut clip) = (0, 0, 1.0f32);
        for (batch, sprites) in batches(run) {
            (total, quads) = (total + u64::from(sprites.count), quads + sprites.quads());
            clip = clip.max(self.state(batch.state).clip.size.as_vec2().element_product());
        }
        let samples = if total < LONG_RUN { total.min(16) } else { 4 };
        let mut wanted = (0..samples).map(|sample| (2 * sample + 1) * total / (2 * samples)).peekable();
        let (mut passed, mut area, mut low, mut high) = (0, 0.0, Vec2::INFINITY, Vec2::NEG_INFINITY);
        for (batch, sprites) in batches(run) {
            while let Some(index) = wanted.next_if(|&index| index < passed + u64::from(sprites.count)) {
                let (pixels, [from, to]) = self.sample(batch, sprites, (index - passed) as u32);
                (area, low, high) = (area + pixels.min(clip), low.min(from), high.max(to));
            }
            passed += u64::from(sprites.count);
        }
        let area = area / samples.max(1) as f32;
        // A few points span about half as much as all would.
        let spread = (2.0 * (high - low) + area.sqrt()).element_product().min(clip).max(1.0);
        Estimate { quads: quads as f32, pixels: area * total as f32, spread, clip }
    }

    /// A sprite's pixels, and two corners of the viewport between which its position lies.
    fn sample(&self, batch: &Batch, sprites: Sprites, index: u32) -> (f32, [Vec2; 2]) {
        let (heap, index) = (&self.list.heap, (sprites.first + index) as usize);
        let instance = match (sprites.buffer, batch.geometry) {
            (_, Geometry::Frozen { shape, record, .. }) => {
                Instance { scale: [1.0; 2], shape, record, ..Instance::default() }
            }
            (Some(SecondBuffer::Spilled), _) => std::hint::black_box(self.mapped[index]),
            _ => self.list.instances[index],
        };
        let style: &Style = read_slots(heap, batch.heap + instance.record + slots_of::<Header>());
        let camera = Mat4::from_cols_array(read_slots(heap, batch.heap + style.transform));
        let half = self.state(batch.state).viewport.size.as_vec2() / 2.0;
        let [across, down, _, origin] =
            camera.to_cols_array_2d().map(|column| Vec2::from_slice(&column) * half);
        let size = self.list.extent_of(batch.heap + instance.shape).size() * Vec2::from(instance.scale);
        let position = origin + across * instance.position[0] + down * instance.position[1];
        let is_frozen = matches!(sprites.buffer, Some(SecondBuffer::Frozen(_)));
        (
            (size.element_product() * across.perp_dot(down)).abs(),
            if is_frozen { [-half, half] } else { [position; 2] },
        )
    }
}
