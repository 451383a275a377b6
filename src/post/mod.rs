//! Post-processing: chains of full-screen passes and Shadertoy projects, expressed as draws on surfaces.
//!
//! Each call is planned afresh, in memory that is reused, so any change to a shader, a texture or a size is
//! noticed. Only what is slow is kept between calls: merged shaders and surfaces.

mod chain;
mod cover;
mod graph;
mod groups;
mod merge;
mod pass;
mod playback;
mod player;
mod pool;
mod report;
mod run;
mod step;

pub use chain::Chain;
pub use pass::{Pass, PassInput};
pub use playback::{Media, Playback};
pub use player::Player;
pub use report::PassReport;
pub use step::{AnyStep, Step, Steps};

use self::chain::ChainInfo;
use self::cover::Job;
use self::graph::Graph;
use self::groups::Groups;
use self::player::PlayerInfo;
use self::pool::{Lease, Pool};
use self::report::Reports;
use self::step::StepMemory;
use crate::assets::{Shader, Sprite, Surface};
use crate::error::ensure;
use crate::renderer::{Frame, Renderer};
use crate::types::HandleMap;
use crate::{Error, Result};

/// One entry in a list of effects. Each of the three converts into it.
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

/// When a pass that could run as a compute dispatch does so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compute {
    /// On the GPUs of a maker where that was measured to be faster, which is NVIDIA, and from 16,384 pixels
    /// on. Nothing is timed while a program runs, so a pass never changes its way.
    #[default]
    Measured,
    /// Wherever it gives the same picture.
    Always,
    /// Never.
    Never,
}

/// How post-processing is optimised. The picture is the same under all settings, but for rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PostOptions {
    /// Whether neighbouring passes become one shader where that is provably equal.
    pub merge: bool,
    /// When passes run as compute.
    pub compute: Compute,
}

impl PostOptions {
    /// One draw call for each pass.
    pub const PLAIN: Self = Self { merge: false, compute: Compute::Never };
}

impl Default for PostOptions {
    fn default() -> Self {
        Self { merge: true, compute: Compute::Measured }
    }
}

/// All that a renderer keeps for post-processing.
#[derive(Default)]
pub(crate) struct Post {
    options: PostOptions,
    chains: HandleMap<Chain, ChainInfo>,
    players: HandleMap<Player, PlayerInfo>,
    pool: Pool,
    groups: Groups,
    reports: Reports,
    /// Only its memory is kept.
    graph: Graph,
    steps: StepMemory,
    /// The recordings before this one have no checkpoints left.
    confirmed: u64,
}

impl Frame<'_> {
    /// Runs the [picture](Frame::picture) through [steps](Step), and shows the result instead.
    /// The application surface does not change.
    ///
    /// Like a canvas's methods, it returns no error: a bad call is left out, and reported by `present`.
    pub fn post<S: Step>(&mut self, steps: &[S]) {
        if let Err(error) = self.try_post(steps) {
            self.list.fail(|| error);
        }
    }

    fn try_post<S: Step>(&mut self, steps: &[S]) -> Result<()> {
        ensure!(
            !self.composed,
            "`post` came after `gui`, which has already shown the picture; call it first"
        );
        let picture = self.picture();
        let result = self.run_steps(picture.into(), None, steps, Job::Draw)?;
        self.post.pool.set_lease(result, Lease::Frame);
        self.show(result);
        Ok(())
    }
}

impl Renderer {
    /// Runs a sprite or surface through [steps](Step), and replaces all of `target` with the
    /// result. The two may be the same. This needs no frame.
    ///
    /// Passes run at the target's size. The last can run as compute only if the target was made with
    /// [`SurfaceOptions::storage`](crate::SurfaceOptions::storage).
    pub fn post_process<S: Step>(
        &mut self,
        source: impl Into<Sprite>,
        target: Surface,
        steps: &[S],
    ) -> Result<()> {
        self.run_steps(source.into(), Some(target), steps, Job::Draw).map(drop)
    }

    /// Makes, ahead of time, the merged shaders, pipelines and surfaces for [`Renderer::post_process`] or,
    /// without a target, for [`Frame::post`] on a picture like `source`. It draws nothing.
    ///
    /// A merged shader that is made this way stays until one of its shaders is freed or reloaded.
    pub fn prepare_post<S: Step>(
        &mut self,
        source: impl Into<Sprite>,
        target: impl Into<Option<Surface>>,
        steps: &[S],
    ) -> Result<()> {
        self.run_steps(source.into(), target.into(), steps, Job::Prepare).map(drop)
    }

    /// How post-processing is optimised.
    pub fn post_options(&self) -> PostOptions {
        self.post.options
    }

    /// Changes how later post-processing is optimised.
    pub fn set_post_options(&mut self, options: PostOptions) {
        self.post.options = options;
    }

    /// How each pass ran, in the last submission or recording that had any.
    pub fn post_report(&self) -> &[PassReport] {
        self.post.reports.last()
    }

    /// The last frame's picture is no longer needed.
    pub(crate) fn begin_post_frame(&mut self) {
        self.post.pool.end_leases(Lease::Frame);
    }

    /// Called after each submission or recording.
    pub(crate) fn tidy_post(&mut self) {
        self.post.reports.publish();
        self.age_pool();
        self.age_groups();
    }

    /// Puts chains and players back as they were before this recording, which is lost with all after it.
    pub(crate) fn rewind_post(&mut self, recording: u64) {
        let Post { chains, players, pool, .. } = &mut self.post;
        chains.values_mut().for_each(|chain| chain.rewind(recording, pool));
        players.values_mut().for_each(|player| player.rewind(recording, &self.assets, &mut self.list));
    }

    /// Lets go of what was kept in case the recordings before this one were lost.
    pub(crate) fn confirm_post(&mut self, recording: u64) {
        let Post { chains, players, pool, confirmed, .. } = &mut self.post;
        if std::mem::replace(confirmed, recording) != recording {
            chains.values_mut().for_each(|chain| chain.confirm(recording, pool));
            players.values_mut().for_each(|player| player.confirm(recording));
        }
    }

    /// Whether a surface is one of a player's buffers, which only the player may free or resize.
    pub(crate) fn is_player_buffer(&self, surface: Surface) -> bool {
        self.post.players.values().any(|player| player.buffers().any(|buffer| buffer == surface))
    }

    /// Refuses a shader that post-processing made for itself. Only another renderer's handle can name one.
    pub(crate) fn check_not_runner(&self, shader: Shader) -> Result<()> {
        if self.post.groups.is_runner(shader) { Err(Error::Stale("shader")) } else { Ok(()) }
    }
}
