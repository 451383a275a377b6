//! How a pipeline blends into each colour attachment, and spares those that its shader does not write.

use ash::vk::{self, FormatFeatureFlags as Can};

use super::PipelineKey;
use crate::Result;
use crate::error::ensure;
use crate::gpu::device::convert::{self, holds_linear_light, is_colour_output};
use crate::gpu::device::{Device, PassKind};
use crate::shader::Program;
use crate::shader::abi::Switches;
use crate::types::{Blend, BlendFn, ColourMask, Equation, Factor};

pub(super) struct Blending {
    pub states: Vec<vk::PipelineColorBlendAttachmentState>,
    /// A bit for each attachment to which the shader must be made to write transparent black.
    pub zeroed: u32,
    /// What the shader must do besides.
    pub switches: Switches,
}

impl Blending {
    /// An attachment that is not written is masked. Without `independentBlend` all attachments share one mask and
    /// one blend, so it gets transparent black instead, which the usual blend modes turn into no change.
    pub fn new(device: &Device, program: &Program, key: &PipelineKey) -> Result<Self> {
        let (formats, name) = (key.attachments.colours(), program.name());
        let outputs = u32::from(program.interface().outputs) << key.attachments.first;
        let most = device.limits().max_fragment_output_attachments;
        ensure_supported!(
            outputs.unbounded_shr(most) == 0,
            "the outputs of shader {name} past attachment {most}"
        );
        let used = || (0..).zip(formats).filter(|&(_, &format)| format != vk::Format::UNDEFINED);
        let writes = |index: u32| outputs >> index & 1 == 1;
        for (index, &format) in
            used().filter(|&(index, _)| writes(index) && key.attachments.kind != PassKind::Ours)
        {
            ensure!(
                is_colour_output(format),
                "shader {name} writes floats to attachment {index}, which is {format:?}"
            );
            let is_alike = holds_linear_light(format) || !key.switches.contains(Switches::LINEAR_OUTPUT);
            ensure!(
                is_alike,
                "shader {name} would write linear light to {format:?}; choose `Encoding::Gamma`"
            );
        }

        let (mut blend, mask) = (key.blend, key.raster.colour_mask & ColourMask::RGBA);
        let can_mask = device.features().independent_blend || used().all(|(index, _)| !writes(index));
        let spared = used().filter(|&(index, _)| !writes(index)).map(|(index, _)| 1 << index);
        let (zeroed, mut switches) = (if can_mask { 0 } else { spared.sum() }, Switches::empty());
        // This is how a frame's picture gets to its output. Covering with full alpha does the same.
        if zeroed != 0 && blend.replaces() && !mask.contains(ColourMask::A) && program.interface_version() > 1
        {
            (blend, switches) = (Blend::PREMULTIPLIED, Switches::OPAQUE_OUTPUT);
        }
        let can_spare = (ignores_zero(blend.colour) || !mask.intersects(ColourMask::RGB))
            && (ignores_zero(blend.alpha) || !mask.contains(ColourMask::A))
            && used().all(|(_, &format)| is_colour_output(format));
        ensure_supported!(
            zeroed == 0 || can_spare,
            "writing only some targets in this blend mode and these formats, as shader {name} does, without `independentBlend`"
        );
        for (_, &format) in used().filter(|&(index, _)| (writes(index) || zeroed != 0) && !blend.replaces()) {
            let blends = device.format_features(format).contains(Can::COLOR_ATTACHMENT_BLEND);
            ensure_supported!(blends, "blending in {format:?}; draw with `Blend::OFF`");
        }

        let mut state = vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(!blend.replaces())
            .src_color_blend_factor(convert::blend_factor(blend.colour.source))
            .dst_color_blend_factor(convert::blend_factor(blend.colour.destination))
            .color_blend_op(convert::blend_op(blend.colour.equation))
            .src_alpha_blend_factor(convert::blend_factor(blend.alpha.source))
            .dst_alpha_blend_factor(convert::blend_factor(blend.alpha.destination))
            .alpha_blend_op(convert::blend_op(blend.alpha.equation))
            .color_write_mask(vk::ColorComponentFlags::from_raw(mask.bits().into()));
        if key.dual_source {
            state.dst_color_blend_factor = vk::BlendFactor::ONE_MINUS_SRC1_COLOR;
            state.dst_alpha_blend_factor = vk::BlendFactor::ONE_MINUS_SRC1_ALPHA;
        }
        let state_of = |index| if can_mask && !writes(index) { Default::default() } else { state };
        Ok(Self { states: (0..formats.len() as u32).map(state_of).collect(), zeroed, switches })
    }
}

/// Whether a source of zero leaves the destination as it is.
fn ignores_zero(BlendFn { destination, equation, .. }: BlendFn) -> bool {
    matches!(equation, Equation::Add | Equation::DestMinusSource)
        && matches!(destination, Factor::One | Factor::InvSrcAlpha | Factor::InvSrcColour)
}
