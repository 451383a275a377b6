//! One pass of a player, which the site shows as a tab: its shader, and the surfaces that it draws on.

use std::sync::Arc;

use glam::{UVec2, Vec4};

use crate::Result;
use crate::assets::{Shader, Surface};
use crate::core::{Core, SurfaceOptions};
use crate::gpu::Gpu;
use crate::post::full_screen::writes_every_pixel;
use crate::shader::{ChannelFilter, ChannelInput, ChannelSource, PassKind, Project, TextureKind};
use crate::types::{Checkpoints, Format};

const CUBE_SIDE: u32 = 1024;

pub(super) struct PlayerTab {
    pub name: Arc<str>,
    pub shader: Shader,
    pub buffer: DoubleBuffer,
}

impl PlayerTab {
    pub fn for_each_pass(core: &mut Core, project: &Project) -> Result<Vec<Self>> {
        let mut tabs: Vec<Self> = Vec::new();
        for pass in project.passes() {
            let shader = core.add_shader(pass.program.clone());
            shader.iter().for_each(|&shader| core.guess_passes(shader));
            let shader = shader.inspect_err(|_| tabs.drain(..).for_each(|tab| tab.free(core)))?;
            tabs.push(Self { name: pass.program.name().into(), shader, buffer: DoubleBuffer::default() });
        }
        Ok(tabs)
    }

    pub fn free(self, core: &mut Core) {
        self.buffer.surfaces().for_each(|surface| core.release_sprite(surface));
        // This fails only if the caller has freed it already.
        core.free_shader(self.shader).ok();
    }

    /// Makes or resizes its surfaces for a picture of this size. Says whether any has changed.
    pub fn fit(&mut self, core: &mut Core, needs: BufferNeeds, size: UVec2) -> Result<bool> {
        let BufferNeeds { surfaces, mipmaps, cube } = needs;
        let (size, format) =
            if cube { (UVec2::splat(CUBE_SIDE), Format::Rgba16Float) } else { (size, Format::Rgba32Float) };
        let mut renewed = false;
        for half in 0..surfaces {
            match self.buffer.halves.get(half) {
                Some(&surface) if core.assets().sprite(surface.sprite())?.size == size => continue,
                Some(&surface) => core.resize_surface(surface, size)?,
                None => {
                    let named = SurfaceOptions::named(&*self.name).data();
                    let options = SurfaceOptions { format, mipmaps, cube, storage: !cube, ..named };
                    self.buffer.halves.push(core.create_surface(size, &options)?);
                }
            }
            renewed = true;
        }
        Ok(renewed)
    }
}

/// Two surfaces that take turns, one if the pass never sees its own last result, or none for the image.
///
/// They are stored bottom row first, as on the site, so that growing or shrinking keeps the bottom left.
#[derive(Default)]
pub(super) struct DoubleBuffer {
    /// The latest result comes first.
    halves: Vec<Surface>,
    /// Which of them was the latest, in case a recording is lost.
    earlier: Checkpoints<Surface>,
}

impl DoubleBuffer {
    pub fn surfaces(&self) -> impl DoubleEndedIterator<Item = Surface> {
        self.halves.iter().copied()
    }

    pub fn latest(&self) -> Option<Surface> {
        self.surfaces().next()
    }

    /// The half to draw on.
    pub fn back(&self) -> Option<Surface> {
        self.surfaces().next_back()
    }

    /// Makes the half that the next recording draws on the latest.
    pub fn swap(&mut self, gpu: &Gpu) {
        if let [latest, _] = self.halves[..] {
            self.earlier.confirm(gpu.first_unsubmitted()).for_each(drop);
            self.earlier.save(gpu.next_recording(), latest);
            self.halves.reverse();
        }
    }

    pub fn rewind(&mut self, recording: u64) {
        if self.earlier.rewind(recording).last().is_some_and(|latest| latest != self.halves[0]) {
            self.halves.reverse();
        }
    }

    pub fn clear(&self, core: &mut Core) {
        for surface in self.surfaces() {
            let cube = core.assets().surface(surface).is_ok_and(|(info, _)| info.kind == TextureKind::Cube);
            let mut canvas = core.canvas_on(surface);
            for face in 0..if cube { 6 } else { 1 } {
                canvas.push_cube_face(surface, face);
                canvas.clear(Vec4::ZERO);
                canvas.pop_target();
            }
            canvas.build_mipmaps(surface);
        }
    }
}

/// What a pass draws on.
#[derive(PartialEq)]
pub(super) struct BufferNeeds {
    surfaces: usize,
    mipmaps: bool,
    cube: bool,
}

impl BufferNeeds {
    pub fn of(project: &Project, index: usize) -> Self {
        let pass = &project.passes()[index];
        let reads_it = |input: &&ChannelInput| input.source == ChannelSource::Pass(pass.kind);
        // The site doubles every buffer. Only a pass that reads its own buffer, or leaves pixels out, can tell.
        let mut writers = project.passes().iter().filter(|other| other.kind == pass.kind);
        let double = writers.any(|pass| {
            pass.inputs.iter().any(|input| reads_it(&input)) || !writes_every_pixel(&pass.program)
        });
        let holds = pass.kind != PassKind::Image && holder_of(project, index) == index;
        let mut readers = project.passes().iter().flat_map(|pass| &pass.inputs).filter(reads_it);
        Self {
            surfaces: if holds { 1 + usize::from(double) } else { 0 },
            mipmaps: readers.any(|input| input.filter == ChannelFilter::Mipmap),
            cube: pass.kind == PassKind::Cubemap,
        }
    }
}

/// The pass that has the surfaces which this one draws on: itself, unless an export lists its buffer twice.
pub(super) fn holder_of(project: &Project, index: usize) -> usize {
    let passes = project.passes();
    passes.iter().position(|pass| pass.kind == passes[index].kind).unwrap_or(index)
}
