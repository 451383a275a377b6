//! What a list of effects can hold, and how it becomes the passes, chains and players of one call.

use std::ops::Range;

use glam::UVec2;

use super::chain::check_passes;
use super::{Chain, Pass, PassInput, Player};
use crate::Result;
use crate::assets::{Assets, Shader};
use crate::core::Core;
use crate::error::ensure;

/// Something that turns one whole picture into another, for [`Frame::post`](crate::Frame::post) and
/// [`Renderer::post_process`](crate::Renderer::post_process).
///
/// A [`Shader`], a [`Chain`], a [`Player`] and many [stock effects](crate::effects) are steps. Implement it to
/// give an effect of your own typed parameters, passes that depend on those or on the picture's size, or other
/// steps as parts:
///
/// ```no_run
/// use ashfx::effects::Vignette;
/// use ashfx::{Frame, Pass, Result, Sampling, Shader, Step, Steps};
///
/// struct Dream {
///     smear: Shader,
///     strength: f32,
/// }
///
/// impl Step for Dream {
///     fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
///         let reach = self.strength * steps.size().y as f32 / 100.0;
///         let smear = Pass::new(self.smear).sampling(Sampling::LINEAR).uniform("u_reach", reach);
///         steps.add_passes([smear.clone().scaled(0.5), smear])?;
///         Vignette { strength: self.strength, ..Vignette::default() }.add_to(steps)
///     }
/// }
///
/// fn finish(frame: &mut Frame, smear: Shader) {
///     frame.post(&[Dream { smear, strength: 0.7 }]);
/// }
/// ```
pub trait Step {
    /// Adds what it runs. This is called each time that the step is used, and an error cancels the whole call.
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

crate::error::debug_showing!(AnyStep<'_>);

impl Step for AnyStep<'_> {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        self.0.add_to(steps)
    }
}

/// The handles that are [steps](Step), as one type that can be kept in a list. Each converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PostStep {
    /// One pass with all defaults, and the shader's own values.
    Shader(Shader),
    /// All of a chain's passes.
    Chain(Chain),
    /// One frame of a Shadertoy project. Its input stands in for each picture or video that was not supplied.
    Player(Player),
}

impl From<Shader> for PostStep {
    fn from(shader: Shader) -> Self {
        Self::Shader(shader)
    }
}

impl From<Chain> for PostStep {
    fn from(chain: Chain) -> Self {
        Self::Chain(chain)
    }
}

impl From<Player> for PostStep {
    fn from(player: Player) -> Self {
        Self::Player(player)
    }
}

impl<S: Copy + Into<PostStep>> Step for S {
    fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
        match (*self).into() {
            PostStep::Shader(shader) => return steps.add_passes([shader]),
            PostStep::Chain(chain) => steps.list.steps.push(ListedStep::Chain(chain)),
            PostStep::Player(player) => steps.list.steps.push(ListedStep::Player(player)),
        }
        Ok(())
    }
}

pub(super) enum ListedStep {
    /// A chain that lasts for this call: these of the list's passes.
    Passes(Range<usize>),
    Chain(Chain),
    Player(Player),
}

/// The steps of one call. Its memory is reused by the next, so that stock effects allocate nothing.
#[derive(Default)]
pub(super) struct StepList {
    pub steps: Vec<ListedStep>,
    pub passes: Vec<Pass>,
    spare_passes: Vec<Pass>,
}

impl StepList {
    /// Empties it, for the steps of a call whose result has this size.
    pub fn restart<'a>(&'a mut self, core: &'a Core, size: UVec2) -> Steps<'a> {
        self.steps.clear();
        self.spare_passes.extend(self.passes.drain(..).filter(|pass| pass.recycled));
        Steps { list: self, core, size }
    }
}

/// What one post-processing call will run, while each [`Step`] adds itself in turn. Whatever is added reads the
/// result of what was added before it.
pub struct Steps<'a> {
    list: &'a mut StepList,
    core: &'a Core,
    size: UVec2,
}

crate::error::debug_showing!(Steps<'_>, size: |it| it.size);

impl Steps<'_> {
    /// The size of the result, in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Adds passes, or bare shaders, as a chain that lasts for this call. As in any chain, they are numbered from 0
    /// and may read each other's results.
    ///
    /// # Errors
    /// As for [`Renderer::create_chain`](crate::Renderer::create_chain). Also if a pass reads
    /// [`PassInput::LastFrame`], since only a [`Chain`] keeps results from one call to the next.
    pub fn add_passes<P: Into<Pass>>(&mut self, passes: impl IntoIterator<Item = P>) -> Result<()> {
        let StepList { steps, passes: all, .. } = self.list;
        let first = all.len();
        all.extend(passes.into_iter().map(Into::into));
        ensure!(
            !all[first..].iter().flat_map(Pass::inputs).any(|input| matches!(input, PassInput::LastFrame(_))),
            "passes that last for one call have no last frame; make a chain of them with `create_chain`"
        );
        check_passes(self.core, &mut all[first..])?;
        steps.push(ListedStep::Passes(first..all.len()));
        Ok(())
    }

    pub(crate) fn assets(&self) -> &Assets {
        self.core.assets()
    }

    /// Starts an empty chain, for [`Self::add_recycled_pass`].
    pub(crate) fn begin_chain(&mut self) {
        let first = self.list.passes.len();
        self.list.steps.push(ListedStep::Passes(first..first));
    }

    /// Appends a pass to the chain that was begun last, without checking it or allocating. The pass that `fill` is
    /// given may still have the uniforms and textures of an earlier call, so it must set them all.
    pub(crate) fn add_recycled_pass(&mut self, shader: Shader, fill: impl FnOnce(Pass) -> Pass) {
        let StepList { steps, passes, spare_passes } = self.list;
        let spare = spare_passes.iter().position(|pass| pass.shader() == shader);
        let pass = spare.map_or_else(|| Pass::new(shader), |index| spare_passes.swap_remove(index));
        passes.push(fill(pass.recycle()));
        if let Some(ListedStep::Passes(chain)) = steps.last_mut() {
            chain.end = passes.len();
        }
    }
}
