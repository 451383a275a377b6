//! Checking a pass against its shader and its place in its chain.

use super::pass::PassSize;
use super::{Pass, PassInput};
use crate::canvas::UniformValue;
use crate::core::Core;
use crate::error::ensure;
use crate::shader::{TextureKind, UniformType};
use crate::types::Sampling;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct PlaceInChain {
    pub index: usize,
    pub count: usize,
}

pub(in crate::post) fn check_passes(core: &Core, passes: &[Pass]) -> Result<()> {
    (0..)
        .zip(passes)
        .try_for_each(|(index, pass)| pass.check(core, PlaceInChain { index, count: passes.len() }))
}

impl Pass {
    pub(crate) fn set_checked_uniform<T: UniformValue>(
        &mut self,
        core: &Core,
        name: &str,
        values: &[T],
        array: bool,
    ) -> Result<()> {
        self.check_uniform(core, name, T::TYPE, array, values.len() * T::TYPE.components())?;
        self.set_uniform(name, values, array);
        Ok(())
    }

    pub(crate) fn set_checked_texture(
        &mut self,
        core: &Core,
        place: PlaceInChain,
        name: &str,
        input: PassInput,
        sampling: Sampling,
    ) -> Result<()> {
        self.check_texture(core, place, name, input)?;
        self.set_texture(name, input, sampling);
        Ok(())
    }

    fn check(&self, core: &Core, place: PlaceInChain) -> Result<()> {
        core.assets().shader(self.shader)?;
        match self.size {
            PassSize::Scaled(factor) => {
                ensure!(
                    factor > 0.0 && factor.is_finite(),
                    "pass {} is scaled by {factor}; give a finite factor above 0",
                    place.index
                );
            }
            PassSize::Fixed(size) => Error::check_size("a pass", size, core.device().max_target_side())?,
        }
        check_input(core, self.input, TextureKind::Flat, place)?;
        for own in &self.values {
            self.check_uniform(core, &own.name, own.ty, own.array, own.words.len())?;
        }
        self.textures.iter().try_for_each(|own| self.check_texture(core, place, &own.name, own.input))
    }

    fn check_uniform(
        &self,
        core: &Core,
        name: &str,
        ty: UniformType,
        array: bool,
        numbers: usize,
    ) -> Result<()> {
        core.uniform::<()>(self.shader, name, ty, array)?;
        let info = core.assets().shader(self.shader)?;
        let room = info.interface().uniform_index(name).map(|at| info.interface().uniforms[at].components());
        match room.filter(|&room| room < numbers) {
            Some(room) => Err(info.error(name, format!("it holds {room} numbers, but was given {numbers}"))),
            None => Ok(()),
        }
    }

    fn check_texture(&self, core: &Core, place: PlaceInChain, name: &str, input: PassInput) -> Result<()> {
        let (info, index) = core.sampler(self.shader, name)?;
        check_input(core, input, info.interface().samplers[index].kind, place)
    }
}

fn check_input(core: &Core, input: PassInput, wanted: TextureKind, place: PlaceInChain) -> Result<()> {
    let PlaceInChain { index, count } = place;
    let mut kind = TextureKind::Flat;
    match input {
        PassInput::Previous | PassInput::ChainInput => {}
        PassInput::Pass(other) => {
            ensure!(
                other < index,
                "pass {index} reads pass {other}, which has not run by then; use `PassInput::LastFrame`"
            );
        }
        PassInput::LastFrame(other) => {
            ensure!(other < count, "pass {index} reads pass {other}, but the chain has {count} passes");
        }
        PassInput::Sprite(sprite) => kind = core.assets().sprite(sprite)?.kind,
    }
    ensure!(kind == wanted, "pass {index} is given a {kind:?} texture where it takes a {wanted:?} one");
    Ok(())
}
