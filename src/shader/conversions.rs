//! Turns plain values into the forms that shaders read, which `abi` defines.

use glam::Vec4;

use super::abi::{Flags, LightTable};
use crate::types::{Contents, Filter, Light, Lighting, Sampling, Wrap};

impl From<Contents> for Flags {
    #[inline]
    fn from(contents: Contents) -> Self {
        match contents {
            Contents::Opaque => Self::empty(),
            Contents::Blank | Contents::Premultiplied => Self::PREMULTIPLIED,
            Contents::Lit => Self::PREMULTIPLIED | Self::ADDED_LIGHT,
            Contents::Straight | Contents::AsStored => Self::STRAIGHT,
            Contents::Mixed => Self::STRAIGHT | Self::MIXED,
        }
    }
}

impl From<Sampling> for Flags {
    #[inline]
    fn from(sampling: Sampling) -> Self {
        let wrap = match sampling.wrap {
            Wrap::Clamp => Self::empty(),
            Wrap::Repeat => Self::REPEAT,
            Wrap::Mirror => Self::MIRROR,
        };
        let mut flags = wrap | Self::from_bits_retain(sampling.number());
        flags.set(Self::WIDE_READS, sampling.filter.untuned() == Filter::Anisotropic);
        flags
    }
}

impl From<&Lighting> for LightTable {
    fn from(lighting: &Lighting) -> Self {
        let mut table = Self::default();
        for (index, light) in lighting.lights.iter().enumerate() {
            let colour = match *light {
                None => continue,
                Some(Light::Directional { direction, colour }) => {
                    table.direction[index] = (-direction.normalize_or_zero()).extend(1.0).into();
                    colour
                }
                Some(Light::Point { position, range, colour }) => {
                    table.position_range[index] = position.extend(range).into();
                    colour
                }
            };
            table.colour[index] = Vec4::from(colour).with_w(1.0).into();
        }
        table
    }
}
