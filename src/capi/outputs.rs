//! Outputs: the host's images that frames go to.

use ash::vk::{RenderPass as VkRenderPass, SampleCountFlags as VkSampleCountFlags};

use super::prelude::*;
use crate::{Encoding, Filter, HostOutput, HostPass, OutputOptions, Scaling, Subpass, SurfaceOptions};

/// What the values in a host's image mean.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxEncoding {
    /// Linear light in sRGB and float formats, and gamma-encoded in all others. What is drawn looks alike in each.
    ByFormat = 0,
    /// The same, but translucent draws straight onto linear light take their alpha as it is, and so look lighter.
    BlendInLinearLight = 1,
    /// Shaders' values are written and read as they are, whatever the format.
    Gamma = 2,
}

/// How a frame's picture fills its output. What it leaves uncovered is black.
#[derive(Clone, Copy, Debug, CheckedBitPattern)]
#[repr(C)]
pub enum AshfxScaling {
    /// As large as fits without changing shape, centred.
    KeepAspect = 0,
    /// Over all of it.
    Stretch = 1,
    /// The largest whole multiple that fits, centred and unfiltered.
    Integer = 2,
}

same_names!(AshfxEncoding => Encoding: ByFormat, BlendInLinearLight, Gamma);
same_names!(AshfxScaling => Scaling: KeepAspect, Stretch, Integer);

/// A pass that the host opens, and ashfx draws inside.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxHostPass {
    pub struct_size: usize,
    /// It must be alive whenever the output's frames are recorded. Null for dynamic rendering.
    pub render_pass: VkRenderPass,
    pub subpass: u32,
    /// Of its depth attachment, if it has one.
    pub depth_format: VkFormat,
    /// Of all its colour attachments, with `VK_FORMAT_UNDEFINED` for an unused one. Default: the output is the only one.
    pub colour_formats: *const VkFormat,
    pub colour_format_count: u32,
    /// Which of those is the output. A shader's further outputs go to the attachments after it.
    pub attachment: u32,
    /// One `VK_SAMPLE_COUNT_` bit. Default: 1.
    pub samples: VkSampleCountFlags,
}

impl AshfxHostPass {
    fn host_pass(&self) -> Result<HostPass> {
        let samples = given(self.samples).unwrap_or(VkSampleCountFlags::TYPE_1);
        Ok(HostPass { depth_format: defined(self.depth_format)?, samples })
    }

    unsafe fn subpass<'a>(&self) -> Result<Subpass<'a>> {
        // SAFETY: the contract.
        let colour_formats =
            unsafe { array(self.colour_formats, self.colour_format_count as usize, "colour_formats") }?;
        colour_formats.iter().try_for_each(|&format| defined(format).map(drop))?;
        Ok(Subpass {
            colour_formats,
            attachment: self.attachment,
            ..Subpass::new(self.render_pass, self.subpass)
        })
    }
}

/// What the host's target images are like. The format and the size are needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxOutputDesc {
    pub struct_size: usize,
    /// Of their views.
    pub format: VkFormat,
    pub width: u32,
    pub height: u32,
    pub encoding: MaybeUninit<AshfxEncoding>,
    /// With this, frames end in `ashfx_record_for_pass`. Without it they end in `ashfx_record_to`.
    pub pass: *const AshfxHostPass,
    /// The size of the application surface, which `ASHFX_CANVAS_PICTURE` draws on. Default: it follows the output's.
    pub application_width: u32,
    pub application_height: u32,
    /// As for `AshfxSurfaceDesc`.
    pub application_format: VkFormat,
    pub application_samples: u32,
    pub scaling: MaybeUninit<AshfxScaling>,
    /// A scaled picture is not filtered.
    pub scale_nearest: VkBool32,
}

/// Adds an output. Its application surface takes no memory until it is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_add_output(
    renderer: Option<&mut AshfxRenderer>,
    desc: *const AshfxOutputDesc,
    output: *mut AshfxOutput,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        let (output, desc, renderer) = (out(output, "output")?, read(desc)?, context.renderer_mut());
        let pass = (!desc.pass.is_null()).then(|| read(desc.pass)).transpose()?;
        let subpass = pass.map(|pass| pass.subpass()).transpose()?;
        let host = HostOutput {
            encoding: member(desc.encoding)?.into(),
            pass: pass.map(|pass| pass.host_pass()).transpose()?,
            ..HostOutput::new(defined(desc.format)?, (desc.width, desc.height))
        };
        let options = OutputOptions {
            application_size: given((desc.application_width, desc.application_height)).map(Into::into),
            application: SurfaceOptions {
                format: our_format(desc.application_format)?.unwrap_or_default(),
                samples: desc.application_samples.max(1),
                ..SurfaceOptions::default()
            },
            scaling: member(desc.scaling)?.into(),
            filter: if desc.scale_nearest != 0 { Filter::Nearest } else { Filter::Linear },
            ..OutputOptions::default()
        };
        let added = renderer.add_host_output(host, options)?;
        if let Some(Err(error)) = subpass.map(|subpass| renderer.set_subpass(added, subpass)) {
            return Ok(renderer.remove_output(added).and(Err(error))?);
        }
        *output = key.seal(added);
        Ok(())
    })
}

/// Tells an output that the host has made its render pass anew. The depth format and the samples cannot change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_output_pass(
    renderer: Option<&mut AshfxRenderer>,
    output: AshfxOutput,
    pass: *const AshfxHostPass,
) -> AshfxStatus {
    // SAFETY: the contract.
    with(renderer, |context, key| unsafe {
        Ok(context.renderer_mut().set_subpass(key.open(output), read(pass)?.subpass()?)?)
    })
}

/// Tells an output the size of its images, from the next frame on.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_resize_output(
    renderer: Option<&mut AshfxRenderer>,
    output: AshfxOutput,
    width: u32,
    height: u32,
) -> AshfxStatus {
    with(renderer, |context, key| {
        Ok(context.renderer_mut().resize_output(key.open(output), (width, height))?)
    })
}

/// Gives an output's application surface: an ordinary surface, but that it cannot be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_get_application_surface(
    renderer: Option<&AshfxRenderer>,
    output: AshfxOutput,
    surface: *mut AshfxSurface,
) -> AshfxStatus {
    reading(renderer, |renderer, key| {
        // SAFETY: the contract.
        let surface = unsafe { out(surface, "surface") }?;
        *surface = key.seal(renderer.application_surface(key.open(output))?);
        Ok(())
    })
}

/// Removes an output and its application surface.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_remove_output(
    renderer: Option<&mut AshfxRenderer>,
    output: AshfxOutput,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.renderer_mut().remove_output(key.open(output))?))
}
