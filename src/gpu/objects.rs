//! Making and releasing textures, programs and pipelines.
//!
//! A new texture comes with flags for the shapes that read it: [`Flags::OUTSIDE_TABLE`] or none.

use rustc_hash::FxHashMap;

use super::Gpu;
use super::replay::{BatchKind, can_dispatch, prepare_pipelines};
use super::resources::{ResourceId, Texture, TextureDesc};
use crate::list::BatchState;
use crate::shader::Program;
use crate::shader::abi::{Flags, Switches};
use crate::types::{Primitive, ProgramId, TextureId, VertexFormat};
use crate::{Error, Result};

impl Gpu {
    pub fn texture(&self, id: TextureId) -> &Texture {
        self.resources.texture(id)
    }

    /// Makes a texture that starts transparent or, without `clear`, whose texels are arbitrary until they are written.
    pub fn create_texture(&mut self, desc: &TextureDesc<'_>, clear: bool) -> Result<(TextureId, Flags)> {
        self.resources.create_texture(desc, clear, &mut self.pending)
    }

    /// Takes in a texture from [`Texture::for_output`] or [`Texture::imported`].
    pub fn add_texture(&mut self, texture: Texture) -> (TextureId, Flags) {
        self.resources.add_texture(texture)
    }

    /// Says whether shaders are to write linear light to a texture.
    pub fn set_linear(&mut self, id: TextureId, linear: bool) {
        self.resources.set_linear(id, linear);
    }

    /// A target's depth buffer, for sampling.
    pub fn depth_texture(&mut self, target: TextureId) -> Result<(TextureId, Flags)> {
        let depth = self.resources.depth_of(target, &mut self.pending)?;
        if !self.texture(depth).is_sampled() {
            return Err(Error::Unsupported(
                "sampling this depth buffer; a multisampled one never can be".into(),
            ));
        }
        Ok((depth, self.resources.enter_in_table(depth)))
    }

    /// Names a texture of each [`TextureKind`] to bind where a shader reads none. They must never be released.
    pub fn set_placeholders(&mut self, textures: [TextureId; 3]) {
        self.resources.set_placeholders(textures);
    }

    /// Whether [`Gpu::fill_table`] may have work to do. It waits until no transfer that could still be recorded
    /// names a texture.
    pub fn can_fill_table(&self) -> bool {
        self.resources.can_fill_table()
            && self.pending.transfers().is_empty()
            && self.first_unsubmitted() == self.next_recording()
    }

    /// Moves textures that were made while the texture table was full into it, now that it has room.
    ///
    /// A texture's id is its place in the table. So `visit` passes each flat texture that it holds to a function, which
    /// gives the new id of one that has moved. The command list must be empty.
    pub fn fill_table(&mut self, visit: impl FnOnce(&mut dyn FnMut(TextureId) -> Option<TextureId>)) {
        // The sprites of one page share its texture, and so each asks about it.
        let mut moves = FxHashMap::default();
        visit(&mut |old| *moves.entry(old).or_insert_with(|| self.resources.move_into_table(old)));
        self.resources.note_table_filled();
    }

    pub fn add_program(&mut self, program: Program) -> Result<ProgramId> {
        self.resources.add_program(program)
    }

    /// Has an object destroyed once no recording can use it. Draws and transfers so far still can.
    pub fn release(&mut self, object: ResourceId) {
        self.pending.release(object);
    }

    /// Makes every pipeline that these states can need for a mesh or, without one, for sprites and drawn passes.
    pub fn prepare(&mut self, states: &[BatchState], mesh: Option<(&VertexFormat, Primitive)>) -> Result<()> {
        let kinds: &[_] = if mesh.is_some() { &[BatchKind::Mesh] } else { &BatchKind::USUAL };
        prepare_pipelines(&self.resources, &mut self.pipelines, states, kinds, mesh)
    }

    /// Makes the pipelines of a full-screen pass alone. `compute` allows it to be a dispatch.
    pub fn prepare_pass(&mut self, state: &BatchState, switches: Switches, compute: bool) -> Result<()> {
        let kind = BatchKind::Pass { compute, switches };
        prepare_pipelines(&self.resources, &mut self.pipelines, &[*state], &[kind], None)
    }

    /// Whether a full-screen pass in this state can be a dispatch, if its shader allows that.
    pub fn can_dispatch(&self, state: &BatchState) -> bool {
        can_dispatch(&self.resources, state)
    }

    pub fn compile_threads(&self) -> u32 {
        self.pipelines.threads()
    }

    pub fn save_pipelines(&mut self) -> Result<()> {
        self.pipelines.save()
    }
}
