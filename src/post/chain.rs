//! Making, changing and freeing chains.

use super::pass::Position;
use super::pool::{Lease, Pool};
use super::{Pass, PassInput};
use crate::assets::{Shader, Surface};
use crate::canvas::UniformValue;
use crate::error::ensure;
use crate::renderer::Renderer;
use crate::types::{Checkpoints, Sampling, handles};
use crate::{Error, Result};

handles! {
    /// [Passes](Pass) that run in order, as one post-processing effect.
    pub struct Chain;
}

pub(super) struct ChainInfo {
    pub passes: Vec<Pass>,
    /// For each pass.
    pub history: Vec<History>,
}

/// A pass's last result, if some pass reads that.
#[derive(Clone, Default)]
pub(super) struct History {
    pub surface: Option<Surface>,
    /// Their surfaces stay leased, so that they keep their pixels.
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
    pub fn confirm(&mut self, recording: u64, pool: &mut Pool) {
        self.history.iter_mut().for_each(|history| release(history.earlier.confirm(recording), pool));
    }

    pub fn rewind(&mut self, recording: u64, pool: &mut Pool) {
        for History { surface, earlier } in &mut self.history {
            release(earlier.rewind(recording).map(|before| std::mem::replace(surface, before)), pool);
        }
    }
}

impl Renderer {
    /// Makes a chain of passes, or of bare shaders. The shaders stay the caller's.
    pub fn create_chain<P: Into<Pass>>(&mut self, passes: impl IntoIterator<Item = P>) -> Result<Chain> {
        let info = self.checked_chain(passes)?;
        Ok(self.post.chains.insert(info))
    }

    /// Gives a chain other passes, and [restarts](Renderer::restart_chain) it.
    pub fn replace_chain<P: Into<Pass>>(
        &mut self,
        chain: Chain,
        passes: impl IntoIterator<Item = P>,
    ) -> Result<()> {
        let info = self.checked_chain(passes)?;
        self.restart_chain(chain)?;
        self.post.chains[chain] = info;
        Ok(())
    }

    fn checked_chain<P: Into<Pass>>(&self, passes: impl IntoIterator<Item = P>) -> Result<ChainInfo> {
        let passes: Vec<Pass> = passes.into_iter().map(Into::into).collect();
        for (index, pass) in passes.iter().enumerate() {
            self.check_pass(pass, Position { index, count: passes.len() })?;
        }
        Ok(ChainInfo { history: vec![History::default(); passes.len()], passes })
    }

    /// Makes a chain forget its last results, so that [`PassInput::LastFrame`] reads transparent again.
    pub fn restart_chain(&mut self, chain: Chain) -> Result<()> {
        let info = self.post.chains.get_mut(chain).ok_or(Error::Stale("chain"))?;
        info.confirm(u64::MAX, &mut self.post.pool);
        release(info.history.iter_mut().map(|history| history.surface.take()), &mut self.post.pool);
        Ok(())
    }

    /// Frees a chain, but not its shaders. Post-processing that was done with it still happens.
    pub fn free_chain(&mut self, chain: Chain) -> Result<()> {
        self.restart_chain(chain)?;
        self.post.chains.remove(chain);
        Ok(())
    }

    /// A chain's passes.
    pub fn passes(&self, chain: Chain) -> Result<&[Pass]> {
        Ok(&self.post.chains.get(chain).ok_or(Error::Stale("chain"))?.passes)
    }

    /// [`Pass::uniform`], for a pass of a chain. It is cheap enough for every frame.
    pub fn set_pass_uniform<T: UniformValue>(
        &mut self,
        chain: Chain,
        pass: usize,
        name: &str,
        value: T,
    ) -> Result<()> {
        self.uniform::<T>(self.locate(chain, pass)?.0, name)?;
        self.post.chains[chain].passes[pass].set_uniform(name, value);
        Ok(())
    }

    /// [`Pass::uniform_array`], for a pass of a chain.
    pub fn set_pass_uniform_array<T: UniformValue>(
        &mut self,
        chain: Chain,
        pass: usize,
        name: &str,
        values: &[T],
    ) -> Result<()> {
        let (shader, _) = self.locate(chain, pass)?;
        self.uniform_array::<T>(shader, name)?;
        self.check_length(shader, name, values.len() * T::TYPE.components())?;
        self.post.chains[chain].passes[pass].set_uniform_array(name, values);
        Ok(())
    }

    /// [`Pass::texture`], for a pass of a chain.
    pub fn set_pass_texture(
        &mut self,
        chain: Chain,
        pass: usize,
        name: &str,
        input: impl Into<PassInput>,
        sampling: Sampling,
    ) -> Result<()> {
        let (input, (shader, position)) = (input.into(), self.locate(chain, pass)?);
        self.check_texture(shader, name, input, position)?;
        self.post.chains[chain].passes[pass].set_texture(name, input, sampling);
        Ok(())
    }

    fn locate(&self, chain: Chain, index: usize) -> Result<(Shader, Position)> {
        let passes = self.passes(chain)?;
        let count = passes.len();
        ensure!(index < count, "there is no pass {index}: the chain has {count}, numbered from 0");
        Ok((passes[index].shader, Position { index, count }))
    }
}
