//! Moves textures that were made while the texture table was full into it, once it has room.
//!
//! A texture's id is its place in the table, so a texture that moves gets another id.

use super::recording::Gpu;
use super::resources::Resources;
use crate::types::TextureId;

impl Gpu {
    /// Whether textures may be waiting, the table has room, and no transfer that could still be recorded
    /// names a texture by its id.
    pub fn can_relist(&self) -> bool {
        self.resources.table_overflowed
            && self.resources.has_table_room()
            && self.resources.pending.transfers.is_empty()
            && self.first_unsubmitted() == self.next_recording()
    }
}

impl Resources {
    pub fn has_table_room(&self) -> bool {
        self.textures.next_index() < self.descriptors.table_capacity()
    }

    /// The new id of a flat texture that has not been released, if it was waiting and now has a place.
    /// Nothing may use the old id afterwards, though recorded commands can go on using the image.
    pub fn relist(&mut self, old: TextureId) -> Option<TextureId> {
        let waits = old.0 >= self.descriptors.table_capacity() && self.textures[old.0].is_listable();
        if !waits || !self.has_table_room() {
            return None;
        }
        let texture = self.textures.remove(old.0)?;
        let (new, _) = self.add_foreign(texture);
        for owner in self.textures.iter_mut().filter(|owner| owner.depth == Some(old)) {
            owner.depth = Some(new);
        }
        Some(new)
    }
}
