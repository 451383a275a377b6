//! Which formats a device can read as textures, and which of a host's images it can be lent.

use ash::vk::{self, Format as F, FormatFeatureFlags as Can, ImageAspectFlags as Aspect};
use glam::UVec2;

use super::{Device, depth_aspects};
use crate::error::ensure;
use crate::types::{Blocks, Compression};
use crate::{Error, Result};

/// What ashfx does with a host's image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loan {
    Texture,
    Surface,
    Depth,
}

impl Device {
    /// Whether textures can stay in this compressed format.
    pub(crate) fn reads_blocks(&self, blocks: Blocks) -> bool {
        blocks.compression.is_some_and(|kind| match kind {
            Compression::Bc => self.features().texture_compression_bc,
            Compression::Etc2 => self.features().texture_compression_etc2,
            Compression::Astc => self.features().texture_compression_astc,
        })
    }

    /// Checks all that Vulkan can be asked about a host's image.
    pub(crate) fn check_loan(
        &self,
        name: &str,
        loan: Loan,
        (image, view): (vk::Image, vk::ImageView),
        format: F,
        size: UVec2,
    ) -> Result<()> {
        ensure!(image != vk::Image::null(), "the image of `{name}` is null");
        ensure!(view != vk::ImageView::null(), "the view of `{name}` is null");
        let limit =
            if loan == Loan::Texture { self.limits().max_image_dimension2_d } else { self.max_target_side() };
        Error::check_size(&format!("`{name}`"), size, limit)?;

        let (aspects, is) = (depth_aspects(format), format_args!("`{name}` is {format:?}"));
        ensure!(has_one_plane(format), "{is}; give the format of its view, which must have one plane");
        let needed = match loan {
            Loan::Depth => {
                ensure!(!aspects.is_empty(), "{is}, which is no depth or stencil format");
                Can::DEPTH_STENCIL_ATTACHMENT
            }
            Loan::Texture if aspects.contains(Aspect::DEPTH) => Can::SAMPLED_IMAGE,
            _ => {
                ensure!(aspects.is_empty(), "{is}, which has no colour; lend it with `import_depth`");
                ensure!(
                    !holds_integers(format),
                    "{is}, but shaders read floats; lend a view that is normalised or float"
                );
                Can::SAMPLED_IMAGE | if loan == Loan::Surface { Can::COLOR_ATTACHMENT } else { Can::empty() }
            }
        };
        let missing = needed & !self.format_features(format);
        ensure_supported!(missing.is_empty(), "{missing:?} for {format:?}, which `{name}` needs");
        Ok(())
    }
}

/// False for `UNDEFINED`, for video's formats, which need a sampler of their own, and for numbers that are no format.
fn has_one_plane(format: F) -> bool {
    let runs = [
        F::R4G4_UNORM_PACK8..=F::ASTC_12X12_SRGB_BLOCK,
        F::PVRTC1_2BPP_UNORM_BLOCK_IMG..=F::PVRTC2_4BPP_SRGB_BLOCK_IMG,
        F::ASTC_4X4_SFLOAT_BLOCK..=F::ASTC_12X12_SFLOAT_BLOCK,
        F::A4R4G4B4_UNORM_PACK16..=F::A4B4G4R4_UNORM_PACK16,
        F::A1B5G5R5_UNORM_PACK16_KHR..=F::A8_UNORM_KHR,
    ];
    runs.iter().any(|run| run.contains(&format))
}

/// Only a format's name says so.
fn holds_integers(format: F) -> bool {
    format!("{format:?}").split('_').any(|part| matches!(part, "UINT" | "SINT"))
}
