//! What a list of effects can hold, and how those that are plain values become chains for one call.

use glam::UVec2;

use super::chain::ChainInfo;
use super::{Chain, Pass, Post, PostStep};
use crate::Result;
use crate::assets::{Assets, Shader};
use crate::renderer::Renderer;

/// Something to post-process with: a [`PostStep`] or any of its kinds, or a [stock effect](crate::effects).
pub trait Step {
    /// Adds what it runs.
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()>;

    /// In a form that can share a list with steps of other types: `&[bloom.step(), my_shader.step()]`.
    fn step(&self) -> AnyStep<'_>
    where
        Self: Sized,
    {
        AnyStep(self)
    }
}

/// A borrowed [`Step`] of any type.
#[derive(Clone, Copy)]
pub struct AnyStep<'a>(pub &'a dyn Step);

impl Step for AnyStep<'_> {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        self.0.add_to(steps)
    }
}

impl<S: Copy + Into<PostStep>> Step for S {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        steps.post.steps.list.push((*self).into());
        Ok(())
    }
}

/// The steps of one call. Everything in it is reused by the next, so that none allocates.
#[derive(Default)]
pub(super) struct StepMemory {
    pub list: Vec<PostStep>,
    chains: Vec<Chain>,
    chains_used: usize,
    spare_passes: Vec<Pass>,
}

/// The list that a [`Step`] adds itself to.
pub struct Steps<'a> {
    post: &'a mut Post,
    pub(crate) assets: &'a Assets,
    size: UVec2,
}

impl Steps<'_> {
    /// The size of the result, in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Starts a chain that lasts for this call.
    pub(crate) fn begin_chain(&mut self) {
        let Post { steps, chains, .. } = self.post;
        if steps.chains_used == steps.chains.len() {
            steps.chains.push(chains.insert(ChainInfo { passes: Vec::new(), history: Vec::new() }));
        }
        steps.list.push(steps.chains[steps.chains_used].into());
        steps.chains_used += 1;
    }

    /// Like [`Pass::new`], but it may still have the uniforms and textures of an earlier call.
    pub(crate) fn recycled_pass(&mut self, shader: Shader) -> Pass {
        let spare = &mut self.post.steps.spare_passes;
        match spare.iter().position(|pass| pass.shader == shader).map(|index| spare.swap_remove(index)) {
            Some(Pass { values, textures, .. }) => Pass { values, textures, ..Pass::new(shader) },
            None => Pass::new(shader),
        }
    }

    /// Appends to the chain that was begun last. The pass is not checked, and has no history.
    pub(crate) fn add_pass(&mut self, pass: Pass) {
        let Post { steps, chains, .. } = self.post;
        chains[steps.chains[steps.chains_used - 1]].passes.push(pass);
    }
}

impl Renderer {
    /// Fills `post.steps.list`.
    pub(super) fn list_steps(
        &mut self,
        given: &mut dyn Iterator<Item = AnyStep<'_>>,
        size: UVec2,
    ) -> Result<()> {
        let Post { steps, chains, .. } = &mut self.post;
        steps.list.clear();
        // Another renderer's handle may have named one of these, and freed it.
        steps.chains.retain(|&chain| chains.contains_key(chain));
        steps.chains_used = 0;
        for &chain in &steps.chains {
            steps.spare_passes.append(&mut chains[chain].passes);
        }
        let mut steps = Steps { post: &mut self.post, assets: &self.assets, size };
        for step in given {
            step.add_to(&mut steps)?;
        }
        Ok(())
    }
}
