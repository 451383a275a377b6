//! From a choice of shader to a pipeline, for the batch at hand or ahead of time.

use std::time::Instant;

use ash::vk;

use super::{BatchKind, ShaderChoice, choose_shader};
use crate::Result;
use crate::error::ensure;
use crate::gpu::device::{Attachments, depth_aspects, is_float};
use crate::gpu::replay::Planner;
use crate::gpu::resources::{PipelineKey, Pipelines, Readiness, Resources};
use crate::list::{Batch, BatchState, Command, Geometry, Raster, Styling};
use crate::parallel::Urgency;
use crate::shader::Variant;
use crate::shader::abi::Switches;
use crate::types::{Factor, MeshLayout, Stencil, VertexFormat};

/// The pipeline that the last batch in some state used, after the choice and the index of the mesh layout that led to it.
pub(crate) type LastPipeline = (ShaderChoice, Option<u32>, vk::Pipeline);

/// Makes every pipeline that [`choose_shader`] can call for, for these kinds of batch in these states.
pub(in crate::gpu) fn prepare_pipelines(
    resources: &Resources,
    pipelines: &mut Pipelines,
    states: &[BatchState],
    kinds: &[BatchKind],
    mesh: Option<&MeshLayout>,
) -> Result<()> {
    let mut keys = Vec::new();
    for state in states {
        for &kind in kinds {
            for (plain, area) in [(true, 0.0), (false, 0.0), (true, f32::MAX), (false, f32::MAX)] {
                keys.push(choose_shader(resources, state, kind, plain, || area).key(resources, state, mesh)?);
            }
        }
    }
    pipelines.make_all(resources, keys)
}

/// See [`Gpu::request`](crate::gpu::Gpu::request).
pub(in crate::gpu) fn request_pipeline(
    resources: &Resources,
    pipelines: &mut Pipelines,
    state: &BatchState,
    kind: BatchKind,
    plain: bool,
) -> Readiness {
    let key = choose_shader(resources, state, kind, plain, || 0.0).key(resources, state, None);
    key.map_or(Readiness::NotComing, |key| pipelines.request(resources, &key, Urgency::Wanted))
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn pipeline_for(&mut self, batch: &Batch, choice: ShaderChoice) -> Result<vk::Pipeline> {
        let (index, mesh) = (batch.state as usize, mesh_layout(batch));
        if let Some((last_choice, last_mesh, pipeline)) = self.scratch.last_pipelines[index]
            && (last_choice, last_mesh) == (choice, mesh)
        {
            return Ok(pipeline);
        }
        let pipeline = self.pipelines.get(self.resources, self.key_for(batch, choice)?)?;
        self.scratch.last_pipelines[index] = Some((choice, mesh, pipeline));
        Ok(pipeline)
    }

    /// A list that lacks one pipeline often lacks many, which are made faster together. Any that fails
    /// is tried again, and reported, when its batch comes.
    #[cold]
    pub fn make_pipelines_ahead(&mut self, commands: &[Command]) {
        let keys = commands.iter().filter_map(|command| match command {
            Command::Draw(batch) if self.is_drawn(batch.state) => {
                self.key_for(batch, self.choose_for(batch)).ok()
            }
            _ => None,
        });
        let (start, before) = (Instant::now(), self.pipelines.created());
        let _ = self.pipelines.make_all(self.resources, keys.collect());
        if let more @ 1.. = self.pipelines.created() - before {
            log::info!("the frame waited {:.1?} for {more} more pipelines", start.elapsed());
        }
    }

    pub(super) fn key_for(&self, batch: &Batch, choice: ShaderChoice) -> Result<PipelineKey> {
        let mesh = mesh_layout(batch).map(|layout| &self.list.layouts[layout as usize]);
        choice.key(self.resources, self.state(batch.state), mesh)
    }
}

fn mesh_layout(batch: &Batch) -> Option<u32> {
    if let Geometry::Mesh { layout, .. } = batch.geometry { Some(layout) } else { None }
}

impl ShaderChoice {
    /// Whether the shader indexes the texture table, rather than having its textures bound.
    pub(super) fn uses_table(self) -> bool {
        self.variant == Variant::IndexedSprites
    }

    /// Adds what the state, its targets and the device decide.
    fn key(
        self,
        resources: &Resources,
        state: &BatchState,
        mesh: Option<&MeshLayout>,
    ) -> Result<PipelineKey> {
        let (device, first) = (&resources.device, resources.texture(state.target.textures[0]));
        let alike = state.target.textures().iter().all(|&id| resources.texture(id).linear == first.linear);
        ensure!(alike, "of the targets of one draw, all or none must hold linear light; see `set_encoding`");
        let (attachments, program) = (attachments(resources, state)?, resources.program(state.program));
        let (conversions, blend) = state.conversions(program.interface_version());
        let mut switches = self.switches | conversions;
        switches.set(Switches::STYLED, state.styling != Styling::Uniform);
        switches.set(Switches::DUAL_SOURCE, state.styling == Styling::DualSource);
        switches.set(Switches::LINEAR_OUTPUT, first.linear);
        let covers = blend.colour.destination == Factor::InvSrcAlpha && blend.colour.source != Factor::Zero;
        switches.set(Switches::GAMMA_COVERAGE, first.imitates_gamma && covers && !state.verbatim);
        switches.set(
            Switches::NORMALISED_TARGET,
            !attachments.written_by(program.interface().outputs).any(is_float),
        );
        switches.set(Switches::CLAMP_DROPS_NAN, device.is_nvidia());
        switches.set(Switches::TABLES_IN_CODE, !device.is_software());
        let stencil = state.raster.stencil.map(|stencil| Stencil { reference: 0, ..stencil });
        let mut mesh = mesh.cloned();
        if let Some(layout) = mesh.as_mut().filter(|_| switches.contains(Switches::MESH_COPIES)) {
            layout.instances = Some(VertexFormat::empty().clone());
        }
        Ok(PipelineKey {
            program: state.program,
            variant: self.variant,
            layout: resources.descriptors.layout(self.uses_table()),
            switches,
            blend,
            raster: Raster { stencil, ..state.raster },
            attachments,
            mesh,
        })
    }
}

fn attachments(resources: &Resources, state: &BatchState) -> Result<Attachments> {
    let raster = &state.raster;
    let host_pass = resources.texture(state.target.textures[0]).host_pass.as_deref().copied();
    let pass = host_pass.unwrap_or_else(|| resources.attachments(&state.target, raster.needs_depth_buffer()));
    let has = |aspect| depth_aspects(pass.depth).contains(aspect);
    ensure!(
        (raster.depth_test.is_none() || has(vk::ImageAspectFlags::DEPTH))
            && (raster.stencil.is_none() || has(vk::ImageAspectFlags::STENCIL)),
        "a draw tests depth or stencil, which the host's {} does not have",
        if host_pass.is_some() { "pass" } else { "depth image" }
    );
    Ok(pass)
}
