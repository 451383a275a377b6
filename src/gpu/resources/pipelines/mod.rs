//! Which pipeline a draw needs, and the ones made so far.

mod create;
mod driver_cache;

use std::path::Path;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use self::create::{Attachments, PipelineKey, create_pipeline};
pub(in crate::gpu) use self::create::{DEFAULT_ATTRIBUTES, new_module, only_pipeline};
use self::driver_cache::PipelineCache;
use super::Resources;
use crate::error::ensure;
use crate::gpu::device::{Device, Owned, depth_aspects, is_float};
use crate::list::BatchState;
use crate::shader::abi::Switches;
use crate::shader::{Program, Variant};
use crate::types::{Primitive, ProgramId, VertexFormat};
use crate::{Error, Result, parallel};

/// What a batch's contents add to its state in choosing a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kind {
    pub variant: Variant,
    pub switches: Switches,
}

pub(crate) struct Pipelines {
    made: FxHashMap<PipelineKey, Owned<vk::Pipeline>>,
    cache: PipelineCache,
    /// Whether the cache outlasts the renderer.
    saved: bool,
    threads: u32,
    /// How many have ever been made.
    pub created: u64,
}

impl Pipelines {
    pub fn new(device: &Device, cache_dir: Option<&Path>, threads: u32) -> Result<Self> {
        Ok(Self {
            made: FxHashMap::default(),
            cache: PipelineCache::new(device, cache_dir)?,
            saved: cache_dir.is_some(),
            threads,
            created: 0,
        })
    }

    fn add(&mut self, key: PipelineKey, pipeline: Owned<vk::Pipeline>) -> vk::Pipeline {
        self.created += 1;
        self.cache.used = true;
        **self.made.entry(key).or_insert(pipeline)
    }

    pub fn len(&self) -> usize {
        self.made.len()
    }

    pub fn forget(&mut self, program: ProgramId) {
        self.made.retain(|key, _| key.program != program);
    }
}

impl Resources {
    pub(in crate::gpu) fn pipeline(
        &mut self,
        state: &BatchState,
        kind: Kind,
        mesh: Option<(&VertexFormat, Primitive)>,
    ) -> Result<vk::Pipeline> {
        let key = self.pipeline_key(state, kind, mesh)?;
        if let Some(pipeline) = self.pipelines.made.get(&key) {
            return Ok(**pipeline);
        }
        let pipeline = self.create_pipeline(&key)?;
        Ok(self.pipelines.add(key, pipeline))
    }

    /// Makes those that are missing, on several threads if there are many, and gives each failure.
    pub(in crate::gpu) fn make_pipelines(
        &mut self,
        keys: impl IntoIterator<Item = PipelineKey>,
    ) -> Vec<Error> {
        let mut seen = FxHashSet::default();
        let is_new = |key: &PipelineKey| !self.pipelines.made.contains_key(key) && seen.insert(key.clone());
        let keys: Vec<_> = keys.into_iter().filter(is_new).collect();
        let pipelines = parallel::map(&keys, self.threads(), |key| self.create_pipeline(key));
        let added = keys.into_iter().zip(pipelines).map(|(key, made)| Ok(self.pipelines.add(key, made?)));
        added.filter_map(Result::err).collect()
    }

    fn create_pipeline(&self, key: &PipelineKey) -> Result<Owned<vk::Pipeline>> {
        let program = &self.programs[key.program.0];
        // A driver's cache never forgets, and passes can merge in endless combinations.
        let cached = self.pipelines.saved || program.pass_count() <= 1;
        let cache = if cached { self.pipelines.cache.handle() } else { vk::PipelineCache::null() };
        create_pipeline(&self.device, cache, self.descriptors.layout(key.variant), program, key)
    }

    pub fn threads(&self) -> u32 {
        self.pipelines.threads
    }

    pub fn save_pipelines(&mut self) -> Result<()> {
        self.pipelines.cache.save()
    }

    pub(in crate::gpu) fn pipeline_key(
        &self,
        state: &BatchState,
        kind: Kind,
        mesh: Option<(&VertexFormat, Primitive)>,
    ) -> Result<PipelineKey> {
        let first = &self.textures[state.target.textures[0].0];
        ensure!(
            !first.refuses_blending || state.blend.replaces(),
            "blending straight onto `{}`, which is {:?}, would be in linear light and look different; draw on \
             the application surface and the GUI over that, lend a UNORM view, or choose `Encoding::BlendInLinearLight`",
            first.name,
            first.format
        );
        let (conversions, blend) = state.conversions(self.programs[state.program.0].interface_version());
        let mut switches = kind.switches | conversions;
        switches.set(Switches::LINEAR_OUTPUT, first.linear);
        switches.set(Switches::CLAMP_DROPS_NAN, self.device.is_nvidia());
        let normalised = state.target.textures().iter().all(|id| !is_float(self.textures[id.0].format));
        switches.set(Switches::NORMALISED_TARGET, normalised);
        let mut raster = state.raster;
        if let Some(stencil) = &mut raster.stencil {
            stencil.reference = 0;
        }
        Ok(PipelineKey {
            program: state.program,
            variant: kind.variant,
            switches,
            blend,
            raster,
            attachments: self.attachments(state)?,
            mesh: mesh.map(|(format, primitive)| (format.clone(), primitive)),
        })
    }

    fn attachments(&self, state: &BatchState) -> Result<Attachments> {
        let mut attachments = Attachments { count: state.target.count, ..Attachments::default() };
        for (format, id) in attachments.colours.iter_mut().zip(state.target.textures()) {
            *format = self.textures[id.0].format;
        }
        let first = &self.textures[state.target.textures[0].0];
        if let Some(pass) = first.open_pass {
            let has = |aspect| depth_aspects(pass.depth_format).contains(aspect);
            ensure!(
                (state.raster.depth_test.is_none() || has(vk::ImageAspectFlags::DEPTH))
                    && (state.raster.stencil.is_none() || has(vk::ImageAspectFlags::STENCIL)),
                "a draw tests depth or stencil, which the host's pass does not have"
            );
            return Ok(Attachments { depth: pass.depth_format, samples: pass.samples, ..attachments });
        }
        attachments.samples = self.textures[self.drawn_image(state.target.textures[0]).0].samples;
        attachments.depth =
            if state.raster.needs_depth_buffer() { self.depth_format } else { vk::Format::UNDEFINED };
        Ok(attachments)
    }

    /// The variant that sprites use while all their textures are in the table.
    pub(in crate::gpu) fn usual_variant(&self, program: &Program) -> Variant {
        if program.has(Variant::IndexedSprites) && self.descriptors.table().is_some() {
            Variant::IndexedSprites
        } else {
            Variant::BoundSprites
        }
    }

    /// Makes every pipeline that these states can need for a mesh or, without one, for sprites and passes.
    pub fn prepare(&mut self, states: &[BatchState], mesh: Option<(&VertexFormat, Primitive)>) -> Result<()> {
        let mut keys = Vec::new();
        for state in states {
            let program = &self.programs[state.program.0];
            let mut kinds = vec![(Variant::Mesh, Switches::empty())];
            if mesh.is_none() {
                kinds = vec![
                    (self.usual_variant(program), Switches::empty()),
                    (Variant::BoundSprites, Switches::STEADY | Switches::PASS),
                ];
                kinds.extend(gains_from_steady(program).then_some((Variant::BoundSprites, Switches::STEADY)));
            }
            for (variant, switches) in kinds {
                for plain in [Switches::PLAIN, Switches::empty()] {
                    keys.push(self.pipeline_key(
                        state,
                        Kind { variant, switches: switches | plain },
                        mesh,
                    )?);
                }
            }
        }
        self.make_pipelines(keys).into_iter().next().map_or(Ok(()), Err)
    }

    /// Makes the pipelines of a full-screen pass alone, as a dispatch or as a draw.
    pub fn prepare_pass(&mut self, state: &BatchState, switches: Switches, compute: bool) -> Result<()> {
        let variant = if compute { Variant::Compute } else { Variant::BoundSprites };
        for plain in [Switches::PLAIN, Switches::empty()] {
            self.pipeline(
                state,
                Kind { variant, switches: switches | Switches::STEADY | Switches::PASS | plain },
                None,
            )?;
        }
        Ok(())
    }
}

/// Whether the shader has any uniforms to read faster.
pub(crate) fn gains_from_steady(program: &Program) -> bool {
    program.interface().record_slots > 1
}
