//! From a choice of shader to a pipeline, for the batch at hand or ahead of time.

use std::time::Instant;

use ash::vk;

use super::{BatchKind, ShaderChoice, choose_shader, painter_keys};
use crate::Result;
use crate::error::ensure;
use crate::gpu::device::{Attachments, depth_aspects, is_float};
use crate::gpu::replay::Planner;
use crate::gpu::resources::{LivePipeline, PipelineKey, Pipelines, Readiness, Resources};
use crate::list::{Batch, BatchState, Command, Geometry, Raster, Styling};
use crate::parallel::Urgency;
use crate::shader::Variant;
use crate::shader::abi::Switches;
use crate::types::{Factor, MeshLayout, Stencil, VertexFormat};

/// What the last batch in some state came to.
#[derive(Clone, Copy)]
pub(crate) struct LastPipeline {
    best: ShaderChoice,
    /// The best choice, or what stood in for it.
    choice: ShaderChoice,
    /// The index of its mesh layout.
    mesh: Option<u32>,
    pipeline: LivePipeline,
}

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
            // A large sprite that is drawn alone has no styles to tell apart.
            let large = if state.styling == Styling::Uniform { f32::MAX } else { 0.0 };
            for (plain, area) in [(true, 0.0), (false, 0.0), (true, large), (false, large)] {
                keys.push(choose_shader(resources, state, kind, plain, || area).key(resources, state, mesh)?);
            }
        }
    }
    if kinds.iter().any(|kind| matches!(kind, BatchKind::Sprites { .. })) {
        // The rasteriser stands in for a painter that fails.
        let painted = states.iter().flat_map(|state| painter_keys(resources, state.program));
        let _ = pipelines.make_all(resources, painted.collect());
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

/// See [`Gpu::guess`](crate::gpu::Gpu::guess).
pub(in crate::gpu) fn guess_pipeline(
    resources: &Resources,
    pipelines: &mut Pipelines,
    state: &BatchState,
    variant: Variant,
    mesh: Option<&MeshLayout>,
    urgency: Urgency,
) {
    if let Ok(key) = (ShaderChoice { variant, switches: Switches::empty() }).key(resources, state, mesh) {
        pipelines.guess(resources, &key, urgency);
    }
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn pipeline_for(&mut self, batch: &Batch, choice: ShaderChoice) -> Result<LivePipeline> {
        match self.scratch.last_pipelines[batch.state as usize] {
            Some(last) if (last.choice, last.mesh) == (choice, mesh_layout(batch)) => Ok(last.pipeline),
            _ => {
                let pipeline = self.pipelines.get(self.resources, self.key_for(batch, choice)?)?;
                Ok(self.remember(batch, choice, choice, pipeline).pipeline)
            }
        }
    }

    /// The best choice, unless that would make the frame wait, and another variant can draw the batch meanwhile.
    #[inline(always)]
    pub(super) fn or_stand_in(&mut self, batch: &Batch, best: ShaderChoice) -> ShaderChoice {
        match self.scratch.last_pipelines[batch.state as usize] {
            Some(last) if (last.best, last.mesh) == (best, mesh_layout(batch)) => last.choice,
            _ => self.look_up(batch, best).map_or(best, |found| found.choice),
        }
    }

    fn look_up(&mut self, batch: &Batch, best: ShaderChoice) -> Option<LastPipeline> {
        let key = self.key_for(batch, best).ok()?;
        if let Some(pipeline) = self.pipelines.find(&key) {
            return Some(self.remember(batch, best, best, pipeline));
        }
        let (choice, other_key) = self.other_variant(batch, best, &key)?;
        let pipeline = self.pipelines.get(self.resources, other_key).ok()?;
        Some(self.remember(batch, best, choice, pipeline))
    }

    /// The variant with bound textures is the first to be guessed, since it can draw what the others do. But a layer
    /// or a buffer of sprites counts on the texture table.
    #[cold]
    fn other_variant(
        &mut self,
        batch: &Batch,
        best: ShaderChoice,
        key: &PipelineKey,
    ) -> Option<(ShaderChoice, PipelineKey)> {
        let switches = best.switches.difference(Switches::UNIFORM_BLOCK) | Switches::GENERAL;
        let choice = ShaderChoice { variant: Variant::BoundSprites, switches };
        let (other_key, resources) = (self.key_for(batch, choice).ok()?, self.resources);
        let stands_in = matches!(batch.geometry, Geometry::Sprites { .. } | Geometry::Pass { .. })
            && self.pipelines.is_lacking(resources, key)
            && !self.pipelines.is_lacking(resources, &other_key)
            && self.pipelines.want(resources, key);
        stands_in.then_some((choice, other_key))
    }

    fn remember(
        &mut self,
        batch: &Batch,
        best: ShaderChoice,
        choice: ShaderChoice,
        pipeline: LivePipeline,
    ) -> LastPipeline {
        let last = LastPipeline { best, choice, mesh: mesh_layout(batch), pipeline };
        *self.scratch.last_pipelines[batch.state as usize].insert(last)
    }

    /// A list that lacks one pipeline often lacks many, which are made faster together. Any that fails
    /// is tried again, and reported, when its batch comes.
    #[cold]
    pub fn make_pipelines_ahead(&mut self, commands: &[Command]) {
        let keys = commands.iter().filter_map(|command| match command {
            Command::Draw(batch) if self.is_drawn(batch.state) => {
                let best = self.choose_for(batch);
                let key = self.key_for(batch, best).ok()?;
                let is_lacking = self.pipelines.is_lacking(self.resources, &key);
                (is_lacking && self.other_variant(batch, best, &key).is_none()).then_some(key)
            }
            _ => None,
        });
        let keys = keys.collect();
        let (start, before) = (Instant::now(), self.pipelines.created());
        let _ = self.pipelines.make_all(self.resources, keys);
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
            dual_source: state.styling == Styling::DualSource,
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
