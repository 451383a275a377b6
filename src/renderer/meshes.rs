//! Frozen vertex buffers.

use super::Renderer;
use crate::assets::{Mesh, MeshInfo, Vertices};
use crate::gpu::{ResourceId, Transfer, TransferOrder};
use crate::types::VertexSource;
use crate::{Error, Result};

impl Renderer {
    /// Freezes vertices in device memory, so that drawing them sends nothing: `vertex_freeze`.
    pub fn create_mesh(&mut self, vertices: Vertices<'_>) -> Result<Mesh> {
        let mut range = vertices.range(VertexSource::List(0))?;
        self.submit_large_uploads()?;
        let parts = [vertices.bytes, vertices.index_bytes()];
        let resources = &mut self.gpu.resources;
        let buffer = resources.create_buffer("mesh", parts[0].len() + parts[1].len())?;
        let bytes =
            resources.pending.stage(|staged| parts.iter().for_each(|part| staged.extend_from_slice(part)));
        resources.pending.push(TransferOrder::First, Transfer::Write { buffer, offset: 0, bytes });
        range.source = VertexSource::Frozen(buffer);
        Ok(self.assets.meshes.insert(MeshInfo { format: vertices.format.clone(), range }))
    }

    /// Frees a mesh. Draws that were made with it still show it.
    pub fn free_mesh(&mut self, mesh: Mesh) -> Result<()> {
        let info = self.assets.meshes.remove(mesh).ok_or(Error::Stale("mesh"))?;
        if let VertexSource::Frozen(buffer) = info.range.source {
            self.gpu.resources.release(ResourceId::Buffer(buffer));
        }
        self.outdate_forks();
        Ok(())
    }
}
