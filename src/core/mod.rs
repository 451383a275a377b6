//! [`Core`] keeps three things in step: the assets that handles name, the draws that wait for the GPU, and the
//! GPU objects behind both. Only it can change an asset, though a canvas may add glyphs, under a lock.
//!
//! There is a file for making and changing each kind of asset. Whatever is freed goes through `release.rs`.
//! `submission.rs` ends one list of draws and starts the next, and undoes what counted on draws that were lost.
//! A method that a public one of [`Renderer`](crate::Renderer) merely calls is documented there.

#![forbid(unsafe_code)]

mod buffers;
mod depth;
mod foreign;
mod guesses;
mod layers;
mod links;
mod release;
mod shaders;
mod sprites;
mod submission;
mod surfaces;
mod texture_data;
mod textures;

use std::path::PathBuf;

use glam::UVec2;

pub use buffers::{BufferAccess, SharedBuffer};
pub use foreign::{Encoding, HostOutput, ImageAccess, SharedImage};
pub(crate) use release::Release;
pub(crate) use shaders::{find_buffer, find_sampler, find_uniform, words_of};
pub use sprites::{Origin, SpriteOptions, SpriteUvs};
pub use surfaces::SurfaceOptions;
pub use textures::{Readback, TextureOptions};

use self::guesses::Guesses;
use self::links::Links;
use self::textures::ReadbackInfo;
use crate::assets::{Assets, Atlas, AtlasRegion, Face, Font, Surface};
use crate::canvas::{Canvas, DrawList, PausedCanvas};
use crate::gpu::{Device, Gpu};
use crate::types::{Clock, Compute, HandleMap, with_defaults};
use crate::{Error, Result};

with_defaults! {
    /// How a [`Renderer`](crate::Renderer) works.
    #[derive(Clone, Debug)]
    pub struct RendererOptions {
        /// How many submissions may be unfinished at once, from 1 to 8. A host decides this for itself.
        pub frames_in_flight: u32 = 2,
        /// The side of a shared texture page. Sprites share pages if, with their borders, they take up to half of it.
        pub page_size: u32 = 2048,
        /// How many textures a draw call can choose from. Further ones cost more draw calls; 0 binds them all.
        pub texture_table: u32 = 16_384,
        /// A folder in which compiled shaders and pipelines are kept between runs. Processes may share it.
        /// What it holds goes to the driver, so it must be as trusted as the program itself.
        pub cache_dir: Option<PathBuf> = None,
        /// How many threads, the caller's included, [compile](crate::manual::shipping#compiling-off-the-frame) shaders
        /// and pipelines. 0 goes by the cores, and 1 starts none. None outlives the renderer.
        pub compile_threads: u32 = 0,
        /// When sprites are [painted in compute](crate::manual::painter), rather than drawn by the rasteriser.
        pub painter: Compute = Compute::Measured,
    }
}

pub(crate) struct Core {
    gpu: Gpu,
    assets: Assets,
    list: DrawList,
    /// Where copies between surfaces are drawn, on their way to the pending transfers.
    copy_list: Option<Box<DrawList>>,
    links: Links,
    atlas: Atlas,
    /// The room of freed sprites. Pending draws may still sample it, so it is reused only after those.
    freed_regions: Vec<AtlasRegion>,
    readbacks: HandleMap<Readback, ReadbackInfo>,
    clock: Clock,
    guesses: Guesses,
    #[cfg(feature = "compiler")]
    shader_cache: Option<crate::shader::Cache>,
    /// The last answers of `accesses` and `buffer_accesses`, kept for their memory.
    accesses: Vec<ImageAccess>,
    buffer_accesses: Vec<BufferAccess>,
}

impl Core {
    pub fn new(device: &Device, options: RendererOptions) -> Result<Self> {
        let RendererOptions {
            frames_in_flight,
            page_size,
            texture_table,
            cache_dir,
            compile_threads,
            painter,
        } = options;
        Error::check_range("frames in flight", frames_in_flight as f32, 1.0..=8.0)?;
        Error::check_size("a texture page", UVec2::splat(page_size), device.max_target_side())?;
        let gpu = Gpu::new(
            device,
            frames_in_flight,
            texture_table,
            cache_dir.as_deref(),
            compile_threads,
            painter,
        )?;
        let mut core = Self {
            #[cfg(feature = "compiler")]
            shader_cache: cache_dir
                .map(|folder| crate::shader::Cache::new(folder).painted(gpu.has_painter())),
            gpu,
            assets: Assets::default(),
            list: DrawList::new(),
            copy_list: None,
            links: Links::default(),
            atlas: Atlas::new(page_size),
            freed_regions: Vec::new(),
            readbacks: HandleMap::default(),
            accesses: Vec::new(),
            buffer_accesses: Vec::new(),
            clock: Clock::default(),
            guesses: Guesses::default(),
        };
        core.assets.fonts.pages_mut().limit_side(page_size);
        #[cfg(feature = "compiler")]
        core.links.cache.clone_from(&core.shader_cache);
        core.assets.epoch = release::new_epoch();
        core.add_built_in_textures()?;
        core.add_stock_shaders()?;
        Ok(core)
    }

    pub fn device(&self) -> &Device {
        self.gpu.device()
    }

    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    pub fn list(&self) -> &DrawList {
        &self.list
    }

    /// For uniform values and bindings, which the list keeps and the assets describe.
    pub fn list_and_assets(&mut self) -> (&mut DrawList, &Assets) {
        (&mut self.list, &self.assets)
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// For a host's calls, which record the list themselves.
    pub fn gpu_and_list(&mut self) -> (&mut Gpu, &mut DrawList) {
        (&mut self.gpu, &mut self.list)
    }

    pub fn gpu_mut(&mut self) -> &mut Gpu {
        &mut self.gpu
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn clock_mut(&mut self) -> &mut Clock {
        &mut self.clock
    }

    pub fn add_font(&mut self, face: Face) -> Font {
        self.assets.fonts.add(face)
    }

    pub fn canvas_on(&mut self, surface: Surface) -> Canvas<'_> {
        self.finish_canvas();
        Canvas::new(&mut self.list, &self.assets, self.gpu.mapped_instances(), surface, self.clock.read())
    }

    /// See [`Canvas::again`].
    #[inline(always)]
    pub fn last_canvas(&mut self) -> Canvas<'_> {
        Canvas::again(&mut self.list, &self.assets, self.gpu.mapped_instances_again())
    }

    /// Makes it the last canvas. The one before must have been finished.
    pub fn resume_canvas(&mut self, paused: PausedCanvas) {
        Canvas::again(&mut self.list, &self.assets, self.gpu.mapped_instances())
            .resume(paused, self.clock.read());
    }
}
