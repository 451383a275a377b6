//! Post-processing: chains of full-screen passes and Shadertoy projects, expressed as draws on surfaces.
//!
//! A call lists its steps (`step.rs`), and `chain/` flattens them into a graph of passes, merges what it can, and
//! runs them. `player/` runs Shadertoy projects. Both draw through `full_screen.rs`, on surfaces from `pool.rs`.
//!
//! Each call is planned afresh, in memory that is reused, so any change to a shader, a texture or a size is
//! noticed. Only what is slow is kept between calls: merged shaders and surfaces.

#![forbid(unsafe_code)]

mod chain;
mod full_screen;
mod player;
mod pool;
mod report;
mod step;

pub use chain::{Chain, Pass, PassInput};
pub(crate) use full_screen::Purpose;
pub use player::{Media, Playback, Player};
pub use report::PassReport;
pub use step::{AnyStep, PostStep, Step, Steps};

use self::chain::{ChainInfo, MergeCache, PassGraph};
use self::player::PlayerInfo;
use self::pool::{Lease, Pool};
use self::step::StepList;
use crate::core::Core;
use crate::types::{Compute, HandleMap, with_defaults};

with_defaults! {
    /// How post-processing is optimised. The picture is the same under all settings, but for rounding.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct PostOptions {
        /// Whether neighbouring passes become one shader where that is provably equal.
        pub merge: bool = true,
        /// When passes run as compute.
        pub compute: Compute = Compute::Measured,
    }
}

impl PostOptions {
    /// One draw call for each pass.
    pub const PLAIN: Self = Self { merge: false, compute: Compute::Never };
}

/// All that a renderer keeps for post-processing.
#[derive(Default)]
pub(crate) struct Post {
    pub options: PostOptions,
    chains: HandleMap<Chain, ChainInfo>,
    players: HandleMap<Player, PlayerInfo>,
    pool: Pool,
    merges: MergeCache,
    /// Of the passes in the list, and of those in the last submission that had any.
    reports: Vec<PassReport>,
    pub last_reports: Vec<PassReport>,
    /// These two are filled by each call, and kept only for their memory.
    steps: StepList,
    graph: PassGraph,
    /// The recordings before this one have no checkpoints left.
    confirmed: u64,
}

impl Post {
    pub fn begin_frame(&mut self, core: &mut Core) {
        self.roll_back_lost(core);
        // The last frame's picture is no longer needed.
        self.pool.end_leases(Lease::Frame);
    }

    /// Follows each submission or recording: publishes its reports, and frees what has long been idle.
    pub fn end_submission(&mut self, core: &mut Core) {
        self.roll_back_lost(core);
        if !self.reports.is_empty() {
            self.last_reports.clear();
            self.last_reports.append(&mut self.reports);
        }
        self.pool.evict_idle(core);
        self.merges.evict_idle(core);
    }

    /// Puts the core, chains and players back as they were before any recordings that have been lost, and lets go
    /// of what was kept in case of losing those that have been submitted.
    pub fn roll_back_lost(&mut self, core: &mut Core) {
        let Self { chains, players, pool, confirmed, .. } = self;
        if let Some(recording) = core.roll_back_lost() {
            chains.values_mut().for_each(|chain| chain.rewind(recording, pool));
            players.values_mut().for_each(|player| player.rewind(recording, core));
        }
        let recording = core.gpu().first_unsubmitted();
        if std::mem::replace(confirmed, recording) != recording {
            chains.values_mut().for_each(|chain| chain.confirm(recording, pool));
        }
    }
}
