//! What a list has worked out about the sprites that it has drawn, so that drawing one again only adds an instance.

use glam::Vec2;
use rustc_hash::FxHashMap;
use slotmap::Key;

use crate::assets::Sprite;
use crate::shader::abi::{Flags, TextureValue};
use crate::types::Handle;

/// A sprite's whole rectangle, about an origin that a draw gave it.
#[derive(Clone, Copy, Default)]
pub(super) struct ResizableShape {
    pub slot: u32,
    pub flags: Flags,
    /// The sprite's own.
    pub size: Vec2,
    pub origin: Option<Vec2>,
}

#[derive(Default)]
pub(in crate::canvas) struct SpriteCache {
    /// The slot and flags of its plain shape.
    pub(super) plain: BySprite<(u32, Flags)>,
    /// Its shape in the last draw with a size or an origin.
    pub(super) resizable: BySprite<ResizableShape>,
    /// What a sampler reads it by.
    pub textures: BySprite<TextureValue>,
    /// Where the shapes of a mostly transparent sprite's cells start.
    cells: FxHashMap<Sprite, u32>,
}

impl SpriteCache {
    /// The slot and flags of a sprite's plain shape.
    #[inline(always)]
    pub fn get(&self, sprite: Sprite) -> Option<(u32, Flags)> {
        self.plain.get(sprite).copied()
    }

    /// The first slot of a sprite's cells, which `store` gives unless it is known.
    pub fn cells(&mut self, sprite: Sprite, store: impl FnOnce() -> u32) -> u32 {
        *self.cells.entry(sprite).or_insert_with(store)
    }

    pub fn forget(&mut self, sprite: Sprite) {
        self.plain.forget(sprite);
        self.resizable.forget(sprite);
        self.textures.forget(sprite);
        self.cells.remove(&sprite);
    }

    pub fn clear(&mut self) {
        self.plain.clear();
        self.resizable.clear();
        self.textures.clear();
        self.cells.clear();
    }
}

/// A map that takes one load to read, and is cleared in the time that it took to fill.
#[derive(Default)]
pub(in crate::canvas) struct BySprite<T> {
    /// By the index in a sprite's handle: the bits of that handle, which are never 0, and its value.
    entries: Vec<(u64, T)>,
    filled: Vec<u32>,
}

impl<T: Copy + Default> BySprite<T> {
    #[inline(always)]
    pub fn get(&self, sprite: Sprite) -> Option<&T> {
        let (index, bits) = identify(sprite);
        self.entries.get(index).filter(|entry| entry.0 == bits).map(|entry| &entry.1)
    }

    /// `capacity` is how many sprites the renderer has room for, so that this grows only when that does.
    #[inline]
    pub fn insert(&mut self, sprite: Sprite, value: T, capacity: usize) {
        let (index, bits) = identify(sprite);
        if index >= self.entries.len() {
            self.entries.resize(capacity.max(index) + 1, Default::default());
        }
        if std::mem::replace(&mut self.entries[index], (bits, value)).0 == 0 {
            self.filled.push(index as u32);
        }
    }

    fn forget(&mut self, sprite: Sprite) {
        if let Some(entry) = self.entries.get_mut(identify(sprite).0) {
            entry.0 = 0;
        }
    }

    fn clear(&mut self) {
        self.filled.drain(..).for_each(|index| self.entries[index as usize].0 = 0);
    }
}

/// The index in a handle, and all of its bits.
#[inline(always)]
fn identify(sprite: Sprite) -> (usize, u64) {
    let bits = sprite.key().data().as_ffi();
    (bits as u32 as usize, bits)
}
