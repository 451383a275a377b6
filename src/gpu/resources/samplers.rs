//! Samplers. The untuned ones are a fixed table, and tuned ones are made when a draw first binds them.

use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;
use rustc_hash::FxHashMap;

use crate::gpu::device::{Device, Owned};
use crate::types::{Filter, Sampling, Tuning, Wrap};
use crate::{Error, Result};

/// Vulkan promises a device only 4,000 samplers, and most of those are the host's.
const MOST_TUNED: usize = 256;

type SharedSampler = Arc<Owned<vk::Sampler>>;

/// By the number of the untuned sampler, and the tuning. A recording holds on to those that it uses.
#[derive(Default)]
pub(crate) struct TunedSamplers(Mutex<FxHashMap<(u32, Tuning), SharedSampler>>);

impl TunedSamplers {
    pub fn get(&self, device: &Device, number: u32, tuning: Tuning) -> Result<SharedSampler> {
        let mut samplers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(sampler) = samplers.get(&(number, tuning)) {
            return Ok(sampler.clone());
        }
        if samplers.len() == MOST_TUNED {
            samplers.retain(|_, sampler| Arc::strong_count(sampler) > 1);
        }
        if samplers.len() == MOST_TUNED {
            let (what, cure) =
                ("tuned samplers in unfinished frames", "use fewer biases and ranges of levels");
            return Err(Error::TooMany { what, count: MOST_TUNED + 1, limit: MOST_TUNED, cure });
        }
        ensure_supported!(tuning.bias() == 0.0 || device.features().mipmap_bias, "a sampler's mipmap bias");
        let untuned = Sampling::all().nth(number as usize).unwrap_or_default();
        let sampler = Arc::new(new_sampler(device, untuned, tuning)?);
        samplers.insert((number, tuning), sampler.clone());
        Ok(sampler)
    }
}

/// `untuned` says how texels combine, and `tuning` from which levels.
pub(super) fn new_sampler(device: &Device, untuned: Sampling, tuning: Tuning) -> Result<Owned<vk::Sampler>> {
    use vk::SamplerMipmapMode as Levels;
    let (Sampling { filter, wrap }, limits) = (untuned, device.limits());
    let address = match wrap {
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
    };
    let (texels, levels) = match filter {
        Filter::Nearest | Filter::NearestMipmap => (vk::Filter::NEAREST, Levels::NEAREST),
        Filter::Linear => (vk::Filter::LINEAR, Levels::NEAREST),
        _ => (vk::Filter::LINEAR, Levels::LINEAR),
    };
    let (least, most) = if filter.uses_mipmaps() { tuning.levels() } else { (0.0, 0.0) };
    let is_open = most == filter.tuning().levels().1;
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(texels)
        .min_filter(texels)
        .mipmap_mode(levels)
        .mip_lod_bias(tuning.bias().clamp(-limits.max_sampler_lod_bias, limits.max_sampler_lod_bias))
        .min_lod(least)
        .max_lod(if is_open { vk::LOD_CLAMP_NONE } else { most })
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .anisotropy_enable(filter == Filter::Anisotropic && device.features().anisotropy)
        .max_anisotropy(limits.max_sampler_anisotropy.min(tuning.anisotropy() as f32));
    // SAFETY: anisotropy is asked for only where it is enabled. It and the bias are within their limits.
    device.own("vkCreateSampler", |raw| unsafe { raw.create_sampler(&info, None) })
}
