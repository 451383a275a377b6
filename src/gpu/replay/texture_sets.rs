//! The descriptor sets of draws that bind their textures, rather than index the texture table.

use std::sync::Arc;

use ash::vk::{self, DescriptorType as Type};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::error::ensure;
use crate::gpu::device::{Access, Device, Owned};
use crate::gpu::resources::{Resources, image_info, new_sets, write_to};
use crate::list::read_slots;
use crate::shader::abi::{self, BOUND_TEXTURES, Flags, SAMPLER_BITS, Slot, Tunings};
use crate::types::{Filter, Sampling, TextureId, Tuning, Wrap};

const SETS_PER_POOL: u32 = 128;

/// The textures of one draw, as bindings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TextureBindings {
    /// Each has a texture's id in its high bits, and a sampler's number in the low ones.
    textures: [u32; BOUND_TEXTURES],
    count: usize,
    pub storage: Option<TextureId>,
    /// The slot of their [`Tunings`], if any filter is tuned.
    pub tunings: Option<u32>,
    /// Bit `n` is set if binding `n` is the draw's own texture, and that is [white](Flags::SOLID).
    white: u16,
}

impl std::hash::Hash for TextureBindings {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.textures[..self.count].iter().for_each(|&texture| state.write_u32(texture));
        self.tunings.into_iter().for_each(|slot| state.write_u32(slot));
    }
}

impl TextureBindings {
    const SHIFT: u32 = SAMPLER_BITS.count_ones();

    pub fn push(&mut self, texture: TextureId, flags: Flags) {
        let mut sampler = flags.bits() & SAMPLER_BITS;
        // A shader keeps its reads inside part of a page by naming their mipmap level. Mesa 22 applies the
        // anisotropic filter even then, which would reach the neighbours.
        let first_of = |filter| Sampling { filter, wrap: Wrap::Clamp }.number();
        if flags.contains(Flags::REGION) && sampler >= first_of(Filter::Anisotropic) {
            sampler = first_of(Filter::Mipmap) + sampler % Sampling::WRAPS;
        }
        self.white |= u16::from(flags.contains(Flags::SOLID | Flags::OWN_TEXTURE)) << self.count;
        self.textures[self.count] = texture.0 << Self::SHIFT | sampler;
        self.count += 1;
    }

    /// Makes them serve another instance of their batch too, if they can. Any texture serves for white.
    pub fn join(&mut self, other: &Self) -> bool {
        let is_white = |bits: u16, index: usize| bits >> index & 1 != 0;
        let agree = |index| {
            self.textures[index] == other.textures[index] || is_white(self.white | other.white, index)
        };
        if self.tunings != other.tunings || !(0..self.count).all(agree) {
            return false;
        }
        for index in (0..self.count).filter(|&index| is_white(self.white, index)) {
            self.textures[index] = other.textures[index];
        }
        self.white &= other.white;
        true
    }

    /// Each texture, and the number of its sampler.
    pub fn iter(&self) -> impl Iterator<Item = (TextureId, u32)> {
        let unpack = |packed: &u32| (TextureId(packed >> Self::SHIFT), packed & SAMPLER_BITS);
        self.textures[..self.count].iter().map(unpack)
    }
}

/// The sets of one recording, which are written anew for the next.
#[derive(Default)]
pub(super) struct TextureSets {
    known: FxHashMap<TextureBindings, vk::DescriptorSet>,
    /// For draws, then for dispatches. A draw has no storage image to write to its set, so one that a dispatch
    /// has used would go on naming a view that may be gone.
    pools: [SetPool; 2],
    /// The tuned samplers that the sets name, which must outlast the recording.
    tuned: Vec<Arc<Owned<vk::Sampler>>>,
}

#[derive(Default)]
pub(super) struct SetPool {
    pub sets: Vec<vk::DescriptorSet>,
    pub used: usize,
    pools: Vec<Owned<vk::DescriptorPool>>,
}

impl SetPool {
    pub fn take(
        &mut self,
        device: &Device,
        layout: vk::DescriptorSetLayout,
        sizes: &[(Type, u32)],
    ) -> Result<vk::DescriptorSet> {
        if self.used == self.sets.len() {
            let (pool, sets) = new_sets(device, layout, SETS_PER_POOL, sizes, Default::default())?;
            self.sets.extend(sets);
            self.pools.push(pool);
        }
        self.used += 1;
        Ok(self.sets[self.used - 1])
    }
}

impl TextureSets {
    pub fn reset(&mut self) {
        self.known.clear();
        self.tuned.clear();
        self.pools.iter_mut().for_each(|pool| pool.used = 0);
    }

    pub fn capacity(&self) -> usize {
        self.pools.iter().map(|pool| pool.sets.len()).sum()
    }

    pub fn get(
        &mut self,
        resources: &Resources,
        heap: &[Slot],
        bindings: &TextureBindings,
    ) -> Result<vk::DescriptorSet> {
        if let Some(&set) = self.known.get(bindings) {
            return Ok(set);
        }
        let are_sampled = bindings.iter().all(|(id, _)| resources.texture(id).is_sampled());
        ensure!(are_sampled, "an output's image cannot be sampled; is the handle another renderer's?");
        let (device, descriptors) = (&resources.device, &resources.descriptors);
        let sizes = [(Type::COMBINED_IMAGE_SAMPLER, BOUND_TEXTURES as u32), (Type::STORAGE_IMAGE, 1)];
        let set = self.pools[usize::from(bindings.storage.is_some())].take(
            device,
            *descriptors.bound_set,
            &sizes,
        )?;
        self.known.insert(*bindings, set);

        let mut images = [vk::DescriptorImageInfo::default(); BOUND_TEXTURES];
        let tunings = bindings.tunings.map_or(&[0; _], |slot| read_slots::<Tunings>(heap, slot));
        for ((image, (id, sampler)), &tuning) in images.iter_mut().zip(bindings.iter()).zip(tunings) {
            let texture = resources.texture(id);
            // The first samplers are those of the nearest filter, one for each wrap mode.
            let sampler = if texture.is_filterable() { sampler } else { sampler % Sampling::WRAPS };
            let sampler = match tuning {
                0 => *descriptors.samplers[sampler as usize],
                word => {
                    ***self.tuned.push_mut(descriptors.tuned.get(device, sampler, Tuning::from_word(word))?)
                }
            };
            *image = image_info(texture.view, Access::SAMPLED).sampler(sampler);
        }
        let storage = bindings.storage.map(|id| resources.texture(id).faces[0]);
        let storage = [image_info(storage.unwrap_or_default(), Access::STORAGE)];
        // Mesa 22's lavapipe crashes on a set with an unwritten sampler, even one that no shader uses.
        let first = images[0];
        images[bindings.count..].fill(first);
        // A write runs on into the following bindings, since they are alike.
        let writes = [
            write_to(set, 0, Type::COMBINED_IMAGE_SAMPLER).image_info(&images),
            write_to(set, abi::STORAGE_BINDING, Type::STORAGE_IMAGE).image_info(&storage),
        ];
        let writes = &writes[..1 + usize::from(bindings.storage.is_some())];
        // SAFETY: the recording that last used the set has finished, and the views are alive.
        unsafe { device.raw().update_descriptor_sets(writes, &[]) };
        Ok(set)
    }
}
