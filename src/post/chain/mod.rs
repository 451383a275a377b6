//! Chains of passes, and running the steps of one call.
//!
//! `pass.rs` describes and checks a pass. `graph.rs` flattens a call's steps into nodes, `merge.rs` makes one shader
//! of the neighbours that allow it, and `run.rs` draws the result. This file owns the chains, with the results that
//! they keep for the next frame.

mod graph;
mod merge;
mod pass;
mod run;

pub(super) use graph::PassGraph;
pub(super) use merge::MergeCache;
pub(super) use pass::check_passes;
pub use pass::{Pass, PassInput};

use self::pass::PlacedPass;
use super::Post;
use super::pool::{Lease, Pool};
use crate::assets::Surface;
use crate::core::Core;
use crate::types::{Checkpoints, handles};
use crate::{Error, Result};

handles! {
    /// [Passes](Pass) that run in order, as one post-processing effect.
    pub struct Chain;
}

pub(super) struct ChainInfo {
    passes: Vec<Pass>,
    /// For each pass.
    history: Vec<History>,
}

/// A pass's last result, if some pass reads that.
#[derive(Clone, Default)]
struct History {
    surface: Option<Surface>,
    /// The results before it, in case a recording is lost. They stay leased, so that they keep their pixels.
    earlier: Checkpoints<Option<Surface>>,
}

fn release(surfaces: impl IntoIterator<Item = Option<Surface>>, pool: &mut Pool) {
    surfaces.into_iter().flatten().for_each(|surface| pool.set_lease(surface, Lease::Free));
}

impl History {
    /// Takes a result that this recording will draw.
    pub fn advance(&mut self, result: Option<Surface>, recording: u64, pool: &mut Pool) {
        let before = std::mem::replace(&mut self.surface, result);
        if before != result {
            release(self.earlier.save(recording, before), pool);
            result.into_iter().for_each(|surface| pool.set_lease(surface, Lease::History));
        }
    }
}

impl ChainInfo {
    fn new(core: &Core, mut passes: Vec<Pass>) -> Result<Self> {
        check_passes(core, &mut passes)?;
        Ok(Self { history: vec![History::default(); passes.len()], passes })
    }

    pub fn confirm(&mut self, recording: u64, pool: &mut Pool) {
        self.history.iter_mut().for_each(|history| release(history.earlier.confirm(recording), pool));
    }

    pub fn rewind(&mut self, recording: u64, pool: &mut Pool) {
        for History { surface, earlier } in &mut self.history {
            release(earlier.rewind(recording).map(|before| std::mem::replace(surface, before)), pool);
        }
    }
}

impl Post {
    pub fn create_chain(&mut self, core: &Core, passes: Vec<Pass>) -> Result<Chain> {
        Ok(self.chains.insert(ChainInfo::new(core, passes)?))
    }

    pub fn replace_chain(&mut self, core: &Core, chain: Chain, passes: Vec<Pass>) -> Result<()> {
        let info = ChainInfo::new(core, passes)?;
        self.restart_chain(chain)?;
        self.chains[chain] = info;
        Ok(())
    }

    pub fn restart_chain(&mut self, chain: Chain) -> Result<()> {
        let info = self.chains.get_mut(chain).ok_or(Error::Stale("chain"))?;
        info.confirm(u64::MAX, &mut self.pool);
        release(info.history.iter_mut().map(|history| history.surface.take()), &mut self.pool);
        Ok(())
    }

    pub fn free_chain(&mut self, chain: Chain) -> Result<()> {
        self.restart_chain(chain)?;
        self.chains.remove(chain);
        Ok(())
    }

    pub fn passes(&self, chain: Chain) -> Result<&[Pass]> {
        Ok(&self.chains.get(chain).ok_or(Error::Stale("chain"))?.passes)
    }

    pub fn edit_pass<'a>(&'a mut self, core: &'a Core, chain: Chain, index: usize) -> Result<PlacedPass<'a>> {
        Error::check_index("pass", index, self.passes(chain)?.len(), "passes")?;
        Ok(PlacedPass { core, passes: &mut self.chains[chain].passes, index })
    }
}
