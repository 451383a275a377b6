//! Where the shapes of the sprites that a list has drawn are, so that drawing one again only adds an instance.

use rustc_hash::FxHashMap;
use slotmap::Key;

use crate::assets::Sprite;
use crate::shader::abi::Flags;
use crate::types::Handle;

#[derive(Clone, Copy, Default)]
struct CachedShape {
    /// The bits of the sprite's handle, which are never 0.
    sprite: u64,
    slot: u32,
    flags: Flags,
}

#[derive(Default)]
pub(in crate::canvas) struct SpriteCache {
    /// By the index in a sprite's handle.
    shapes: Vec<CachedShape>,
    /// Which of those have been set, so that clearing need not visit all.
    filled: Vec<u32>,
    /// Where the shapes of a mostly transparent sprite's cells start.
    cells: FxHashMap<Sprite, u32>,
}

impl SpriteCache {
    /// The slot and flags of a sprite's plain shape.
    #[inline(always)]
    pub fn get(&self, sprite: Sprite) -> Option<(u32, Flags)> {
        let (index, bits) = identify(sprite);
        self.shapes.get(index).filter(|known| known.sprite == bits).map(|known| (known.slot, known.flags))
    }

    /// `capacity` is how many sprites the renderer has room for, so that this grows only when that does.
    pub fn insert(&mut self, sprite: Sprite, slot: u32, flags: Flags, capacity: usize) {
        let (index, sprite) = identify(sprite);
        if index >= self.shapes.len() {
            self.shapes.resize(capacity.max(index) + 1, CachedShape::default());
        }
        self.shapes[index] = CachedShape { sprite, slot, flags };
        self.filled.push(index as u32);
    }

    /// The first slot of a sprite's cells, which `store` gives unless it is known.
    pub fn cells(&mut self, sprite: Sprite, store: impl FnOnce() -> u32) -> u32 {
        *self.cells.entry(sprite).or_insert_with(store)
    }

    pub fn forget(&mut self, sprite: Sprite) {
        self.cells.remove(&sprite);
        if let Some(known) = self.shapes.get_mut(identify(sprite).0) {
            *known = CachedShape::default();
        }
    }

    pub fn clear(&mut self) {
        self.filled.drain(..).for_each(|index| self.shapes[index as usize] = CachedShape::default());
        self.cells.clear();
    }
}

/// The index in a handle, and all of its bits.
#[inline(always)]
fn identify(sprite: Sprite) -> (usize, u64) {
    let bits = sprite.key().data().as_ffi();
    (bits as u32 as usize, bits)
}
