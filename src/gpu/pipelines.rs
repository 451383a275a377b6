//! Which pipeline a draw needs, and the ones made so far.

use ash::vk;
use rustc_hash::FxHashMap;

use super::Device;
use super::convert::depth_aspects;
use super::owned::Owned;
use super::pipeline::{self, Attachments, PipelineKey};
use super::resources::Resources;
use crate::Result;
use crate::draw::{Primitive, ProgramId, Setup, VertexFormat};
use crate::error::ensure;
use crate::shader::abi::Switches;
use crate::shader::{Program, Variant};

/// What a batch's contents add to its setup in choosing a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Kind {
    pub variant: Variant,
    pub switches: Switches,
}

pub(super) struct Pipelines {
    made: FxHashMap<PipelineKey, Owned<vk::Pipeline>>,
    pub cache: Owned<vk::PipelineCache>,
    /// How many have ever been made.
    pub created: u64,
}

impl Pipelines {
    pub fn new(device: &Device) -> Result<Self> {
        let info = vk::PipelineCacheCreateInfo::default();
        // SAFETY: an empty cache has no preconditions.
        let cache =
            device.own("vkCreatePipelineCache", |raw| unsafe { raw.create_pipeline_cache(&info, None) })?;
        Ok(Self { made: FxHashMap::default(), cache, created: 0 })
    }

    pub fn len(&self) -> usize {
        self.made.len()
    }

    pub fn forget(&mut self, program: ProgramId) {
        self.made.retain(|key, _| key.program != program);
    }
}

impl Resources {
    pub(super) fn pipeline(
        &mut self,
        setup: &Setup,
        kind: Kind,
        mesh: Option<(&VertexFormat, Primitive)>,
    ) -> Result<vk::Pipeline> {
        let first = &self.textures[setup.target.textures[0].0];
        ensure!(
            !first.refuses_blending || setup.blend.replaces(),
            "blending straight onto `{}`, which is {:?}, would be in linear light and look different; draw on \
             the application surface and the GUI over that, lend a UNORM view, or choose `Encoding::BlendInLinearLight`",
            first.name,
            first.format
        );
        let mut switches = kind.switches;
        switches.set(Switches::STRAIGHT_READS, setup.blend.manages_alpha());
        switches.set(Switches::PREMULTIPLY_OUTPUT, setup.blend.premultiplies_output());
        switches.set(Switches::LINEAR_OUTPUT, first.linear);
        let mut raster = setup.raster;
        if let Some(stencil) = &mut raster.stencil {
            stencil.reference = 0;
        }
        let key = PipelineKey {
            program: setup.program,
            variant: kind.variant,
            switches,
            blend: setup.blend,
            raster,
            attachments: self.attachments(setup)?,
            mesh: mesh.map(|(format, primitive)| (format.clone(), primitive)),
        };
        if let Some(pipeline) = self.pipelines.made.get(&key) {
            return Ok(**pipeline);
        }
        let (cache, layout) = (*self.pipelines.cache, self.descriptors.layout(kind.variant));
        let pipeline = pipeline::create(&self.device, cache, layout, &self.programs[setup.program.0], &key)?;
        self.pipelines.created += 1;
        Ok(**self.pipelines.made.entry(key).or_insert(pipeline))
    }

    fn attachments(&self, setup: &Setup) -> Result<Attachments> {
        let mut attachments = Attachments { count: setup.target.count, ..Attachments::default() };
        for (format, id) in attachments.colours.iter_mut().zip(setup.target.textures()) {
            *format = self.textures[id.0].format;
        }
        let first = &self.textures[setup.target.textures[0].0];
        if let Some(pass) = first.open_pass {
            let has = |aspect| depth_aspects(pass.depth_format).contains(aspect);
            ensure!(
                (setup.raster.depth_test.is_none() || has(vk::ImageAspectFlags::DEPTH))
                    && (setup.raster.stencil.is_none() || has(vk::ImageAspectFlags::STENCIL)),
                "a draw tests depth or stencil, which the host's pass does not have"
            );
            return Ok(Attachments { depth: pass.depth_format, samples: pass.samples, ..attachments });
        }
        attachments.samples = self.textures[self.drawn_image(setup.target.textures[0]).0].samples;
        attachments.depth =
            if setup.raster.needs_depth_buffer() { self.depth_format } else { vk::Format::UNDEFINED };
        Ok(attachments)
    }

    /// The variant that sprites use while all their textures are in the table.
    pub(super) fn usual_variant(&self, program: &Program) -> Variant {
        if program.has(Variant::IndexedSprites) && self.descriptors.table().is_some() {
            Variant::IndexedSprites
        } else {
            Variant::BoundSprites
        }
    }

    /// Makes every pipeline that a setup can need for a mesh or, without one, for sprites and passes.
    pub fn prepare(&mut self, setup: &Setup, mesh: Option<(&VertexFormat, Primitive)>) -> Result<()> {
        let program = &self.programs[setup.program.0];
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
                self.pipeline(setup, Kind { variant, switches: switches | plain }, mesh)?;
            }
        }
        Ok(())
    }

    /// Makes the pipelines of a full-screen pass alone: as a draw and, with `compute`, as a dispatch.
    pub fn prepare_pass(&mut self, setup: &Setup, compute: bool) -> Result<()> {
        for variant in std::iter::once(Variant::BoundSprites).chain(compute.then_some(Variant::Compute)) {
            for plain in [Switches::PLAIN, Switches::empty()] {
                self.pipeline(
                    setup,
                    Kind { variant, switches: Switches::STEADY | Switches::PASS | plain },
                    None,
                )?;
            }
        }
        Ok(())
    }
}

/// Whether the shader has any uniforms to read faster.
pub(super) fn gains_from_steady(program: &Program) -> bool {
    program.interface().record_slots > 1
}
