//! What a pass draws to, be it one of ours or one that a host has open.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, Format, FormatFeatureFlags as Can, SampleCountFlags as Samples};

use super::convert::is_colour_output;
use super::{Device, depth_aspects};
use crate::error::ensure;
use crate::{Error, Result};

/// No device has more colour attachments than this.
const MAX_COLOURS: usize = 8;

/// A pass that the host has open. Unless a [`Subpass`] says otherwise, it is one of dynamic rendering, and the
/// output is its only colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostPass {
    /// `UNDEFINED` if it has none. An image with depth and stencil is attached as both.
    pub depth_format: vk::Format,
    /// Of its attachments.
    pub samples: vk::SampleCountFlags,
}

impl Default for HostPass {
    /// No depth, and one sample a pixel.
    fn default() -> Self {
        Self { depth_format: Format::UNDEFINED, samples: Samples::TYPE_1 }
    }
}

/// Says that a [`HostPass`] is a classic one, or has several colour attachments.
/// See [`Renderer::set_subpass`](crate::Renderer::set_subpass).
#[derive(Clone, Copy, Debug, Default)]
pub struct Subpass<'a> {
    /// Null for dynamic rendering.
    pub render_pass: vk::RenderPass,
    /// Which of its subpasses.
    pub index: u32,
    /// Of all its colour attachments, with `UNDEFINED` for an unused one. It may be empty if the output is the only one.
    pub colour_formats: &'a [vk::Format],
    /// Which of those is the output. A shader's further outputs go to the attachments after it.
    pub attachment: u32,
}

impl Subpass<'_> {
    /// A subpass whose only colour attachment is the output.
    pub fn new(render_pass: vk::RenderPass, index: u32) -> Self {
        Self { render_pass, index, ..Self::default() }
    }
}

/// Tells apart a host's render passes, since a new one may get the handle of one that was destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SubpassId(u64);

/// Who opens a pass, and how.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum PassKind {
    #[default]
    Ours,
    HostDynamic,
    HostClassic {
        render_pass: vk::RenderPass,
        index: u32,
        id: SubpassId,
    },
}

/// All that a pipeline must know of a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Attachments {
    colours: [Format; MAX_COLOURS],
    count: u8,
    /// The colour attachment that a shader's first output goes to.
    pub(in crate::gpu) first: u8,
    pub(in crate::gpu) depth: Format,
    pub(in crate::gpu) samples: Samples,
    pub(in crate::gpu) kind: PassKind,
}

impl Attachments {
    /// Of a pass of ours.
    pub(in crate::gpu) fn new(
        colours: impl Iterator<Item = Format>,
        depth: Format,
        samples: Samples,
    ) -> Self {
        let mut new = Self { depth, samples, ..Self::default() };
        for (place, format) in new.colours.iter_mut().zip(colours) {
            (*place, new.count) = (format, new.count + 1);
        }
        new
    }

    /// Of a host's pass on an output that [`Device::check_output`] has accepted.
    pub fn of_host(output: Format, HostPass { depth_format, samples }: HostPass) -> Self {
        Self { kind: PassKind::HostDynamic, ..Self::new([output].into_iter(), depth_format, samples) }
    }

    /// The same pass of a host's, now that more is known of it.
    ///
    /// # Safety
    /// A render pass is as [`Renderer::set_subpass`](crate::Renderer::set_subpass) asks.
    pub unsafe fn in_subpass(&self, device: &Device, subpass: Subpass<'_>) -> Result<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);

        let Subpass { render_pass, index, colour_formats, attachment } = subpass;
        let output = self.colours[usize::from(self.first)];
        let colours = if colour_formats.is_empty() { &[output] } else { colour_formats };
        let (count, most) = (colours.len(), MAX_COLOURS.min(device.limits().max_color_attachments as usize));
        ensure_supported!(count <= most, "{count} colour attachments; {most} is the most");
        ensure!(
            colours.get(attachment as usize) == Some(&output),
            "the output is {output:?}, which attachment {attachment} of {colours:?} is not"
        );
        for &format in colours.iter().filter(|&&format| format != Format::UNDEFINED) {
            ensure_supported!(
                device.format_features(format).contains(Can::COLOR_ATTACHMENT),
                "drawing to {format:?}"
            );
        }
        let kind = if render_pass == vk::RenderPass::null() {
            ensure!(index == 0, "subpass {index} needs a render pass, and this one is null");
            PassKind::HostDynamic
        } else {
            PassKind::HostClassic {
                render_pass,
                index,
                id: SubpassId(NEXT_ID.fetch_add(1, Ordering::Relaxed)),
            }
        };
        Ok(Self {
            first: attachment as u8,
            kind,
            ..Self::new(colours.iter().copied(), self.depth, self.samples)
        })
    }

    pub(in crate::gpu) fn colours(&self) -> &[Format] {
        &self.colours[..self.count.into()]
    }

    /// The formats that a shader's outputs go to, given a bit for each output.
    pub(in crate::gpu) fn written_by(&self, outputs: u8) -> impl Iterator<Item = Format> {
        let after_first = (0..).zip(&self.colours()[self.first.into()..]);
        after_first.filter(move |(index, _)| outputs >> index & 1 == 1).map(|(_, &format)| format)
    }

    pub fn samples(&self) -> u32 {
        self.samples.as_raw()
    }

    pub fn subpass_id(&self) -> Option<SubpassId> {
        if let PassKind::HostClassic { id, .. } = self.kind { Some(id) } else { None }
    }
}

impl Device {
    /// Checks that pipelines can be made for a host's attachments.
    pub(crate) fn check_output(&self, colour: Format, pass: Option<HostPass>) -> Result<()> {
        ensure!(
            is_colour_output(colour),
            "an output needs a normalised or float colour format, not {colour:?}"
        );
        let mut needs = vec![(colour, Can::COLOR_ATTACHMENT)];
        if let Some(HostPass { depth_format, samples }) = pass {
            let (limits, aspects) = (self.limits(), depth_aspects(depth_format));
            let mut offered = limits.framebuffer_color_sample_counts;
            if depth_format != Format::UNDEFINED {
                ensure!(!aspects.is_empty(), "{depth_format:?} is no depth or stencil format");
                needs.push((depth_format, Can::DEPTH_STENCIL_ATTACHMENT));
                offered &= limits.framebuffer_depth_sample_counts;
            }
            let is_offered = samples.as_raw().is_power_of_two() && offered.contains(samples);
            ensure_supported!(is_offered, "a pass of {} samples a pixel", samples.as_raw());
        }
        let lacking = needs.into_iter().find(|&(format, can)| !self.format_features(format).contains(can));
        lacking.map_or(Ok(()), |(format, _)| Err(Error::Unsupported(format!("drawing to {format:?}"))))
    }
}
