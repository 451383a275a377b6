//! Lets textures that were made while the texture table was full batch again.

use rustc_hash::FxHashMap;

use super::Renderer;
use crate::shader::TextureKind;
use crate::shader::abi::Flags;

impl Renderer {
    /// Moves waiting textures into the table, if it has room and nothing pending names them.
    pub(super) fn relist_textures(&mut self) {
        if !self.gpu.can_relist() {
            return;
        }
        self.finish_canvas();
        if !self.list.commands().commands.is_empty() || !self.gpu.can_relist() {
            return;
        }
        self.list.reset();
        self.outdate_forks();
        let resources = &mut self.gpu.resources;
        // The sprites of one page share its texture.
        let mut moves = FxHashMap::default();
        let mut relist = |old| *moves.entry(old).or_insert_with(|| resources.relist(old));
        for info in self.assets.sprites.values_mut().filter(|info| info.kind == TextureKind::Flat) {
            if let Some(new) = relist(info.texture) {
                (info.texture, info.flags) = (new, info.flags - Flags::OUTSIDE_TABLE);
            }
        }
        self.assets.fonts.pages_mut().relist(relist);
        resources.table_overflowed = !resources.has_table_room();
    }
}
