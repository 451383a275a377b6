//! Finding room for sprites on shared texture pages.

use etagere::{AllocId, AtlasAllocator, size2};
use glam::{IVec2, UVec2};

use super::Sprite;

/// The repeated edge pixels around each sprite, which keep filtering from reaching its neighbours.
pub(crate) const BORDER: u32 = 2;

/// A sprite's room on a page.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AtlasRegion {
    /// The sprite that is the whole page.
    pub page: Sprite,
    /// The first pixel inside the border.
    pub position: IVec2,
    id: AllocId,
}

pub(crate) struct Atlas {
    side: u32,
    pages: Vec<(Sprite, AtlasAllocator)>,
}

impl Atlas {
    pub fn new(side: u32) -> Self {
        Self { side, pages: Vec::new() }
    }

    pub fn page_size(&self) -> UVec2 {
        UVec2::splat(self.side)
    }

    /// Whether a picture is small enough to be worth sharing a page.
    pub fn takes(&self, size: UVec2) -> bool {
        size.max_element() + 2 * BORDER <= self.side / 2
    }

    /// Room on one of the pages so far.
    pub fn allocate(&mut self, size: UVec2) -> Option<AtlasRegion> {
        let padded = (size + 2 * BORDER).as_ivec2();
        // The newest page is the likeliest to have room, which keeps packing linear.
        self.pages.iter_mut().rev().find_map(|(page, packer)| {
            let room = packer.allocate(size2(padded.x, padded.y))?;
            let position = IVec2::from(room.rectangle.min.to_array()) + BORDER as i32;
            Some(AtlasRegion { page: *page, position, id: room.id })
        })
    }

    pub fn add_page(&mut self, page: Sprite) {
        self.pages.push((page, AtlasAllocator::new(size2(self.side as i32, self.side as i32))));
    }

    /// Frees a region, and hands back its page if that is now empty and not the only one.
    pub fn free(&mut self, region: AtlasRegion) -> Option<Sprite> {
        let index = self.pages.iter().position(|(page, _)| *page == region.page)?;
        self.pages[index].1.deallocate(region.id);
        (self.pages[index].1.is_empty() && self.pages.len() > 1).then(|| self.pages.remove(index).0)
    }
}
