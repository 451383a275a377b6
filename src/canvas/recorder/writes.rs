//! What each batch and clear does to the [`Contents`] of the surfaces that it writes.

use glam::Vec4;

use super::Recorder;
use crate::list::{Batch, BatchState, Geometry, read_slots};
use crate::shader::abi::{Flags, Header, Instance};
use crate::types::{Blend, ColourMask, Contents, PixelRect};

impl Recorder {
    #[inline]
    pub(super) fn note_batch(&mut self, batch: &Batch) {
        let state = &self.list.states[batch.state as usize];
        let (blend, mask) = (state.blend, state.raster.colour_mask);
        if state.verbatim && blend == Blend::OFF && mask == ColourMask::RGBA {
            return self.note_copy(batch);
        }
        let lit = batch.seen.contains(Flags::ADDED_LIGHT);
        self.contents.change(|contents, float| contents.blended(blend, mask, lit, float));
    }

    /// An unblended draw copies bytes, so the target takes on the contents of the source. Treating it like any other
    /// exact blend would make the rest of a premultiplied surface read as plain numbers.
    #[inline(never)]
    fn note_copy(&mut self, batch: &Batch) {
        let whole = matches!(batch.geometry, Geometry::Pass { .. })
            && !batch.seen.contains(Flags::ALPHA_TEST)
            && self.writes_all(&self.list.states[batch.state as usize]);
        let copied = self.copied_contents(batch).unwrap_or(Contents::AsStored);
        self.contents.change(|contents, _| if whole { copied } else { contents.patched_with(copied) });
    }

    /// What the bytes that a batch copies are; `None` if they may not be premultiplied colour.
    fn copied_contents(&self, batch: &Batch) -> Option<Contents> {
        if batch.seen.contains(Flags::MIXED) {
            return Some(Contents::Mixed);
        }
        if batch.seen.contains(Flags::STRAIGHT) || self.list.has_overflowed() {
            return None;
        }
        let mut copied = match batch.seen {
            seen if seen.contains(Flags::ADDED_LIGHT) => Contents::Lit,
            seen if seen.intersects(Flags::PREMULTIPLIED | Flags::CLIP | Flags::QUAD) => {
                Contents::Premultiplied
            }
            _ => Contents::Opaque,
        };
        let mut geometry = batch.geometry;
        let (&mut first, count) = geometry.instances()?;
        let instances = &self.list.instances[first as usize..][..count as usize];
        if instances.iter().all(|instance| instance.colour == 0) {
            return Some(Contents::Blank);
        }
        for &Instance { colour, record, .. } in instances {
            let tint = read_slots::<Header>(&self.list.heap, record).tint;
            match (colour, colour & tint) {
                // Transparent black is premultiplied, and an opaque tint keeps it so. Any other alpha breaks that.
                (0, _) => copied = copied.max(Contents::Premultiplied),
                (_, 0xFF00_0000..) => {}
                _ => return None,
            }
        }
        Some(copied)
    }

    /// Notes a clear, and says in bit `n` whether its colour must be premultiplied for target `n`.
    pub(super) fn note_clear(&mut self, state: &BatchState, colour: Vec4) -> u8 {
        let filled = Contents::of_clear(colour, state.blend);
        let whole = self.writes_all(&BatchState { raster: Default::default(), ..*state });
        self.contents.change(|contents, _| if whole { filled } else { contents.patched_with(filled) });
        (self.contents.targets().iter().enumerate())
            .filter(|(_, target)| {
                state.blend.manages_alpha()
                    && !matches!(target.contents, Contents::Straight | Contents::AsStored)
            })
            .fold(0, |bits, (index, _)| bits | 1 << index)
    }

    /// Whether filling the viewport under this state leaves nothing of what the targets held.
    fn writes_all(&self, state: &BatchState) -> bool {
        self.target.is_some_and(|(_, size)| state.clip == PixelRect::of_size(size))
            && state.raster == Default::default()
            && !self.surfaces.cube
            // In a sort, earlier draws may yet come after it.
            && !self.sorter.follows_depth()
    }
}
