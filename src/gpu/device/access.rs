//! The ways in which the GPU uses an image or a buffer, as barriers name them.

use ash::vk::{AccessFlags as Mask, ImageLayout as Layout, PipelineStageFlags as Stage};

/// One way of using an image or a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Access {
    pub stage: Stage,
    pub mask: Mask,
    pub layout: Layout,
}

/// `A | B`, in a constant.
macro_rules! union {
    ($ty:ident: $($flag:ident)|+) => {
        $ty::from_raw($($ty::$flag.as_raw())|+)
    };
}
pub(crate) use union;

impl Access {
    const fn new(stage: Stage, mask: Mask, layout: Layout) -> Self {
        Self { stage, mask, layout }
    }

    pub const NEW: Self = Self::new(Stage::TOP_OF_PIPE, Mask::NONE, Layout::UNDEFINED);
    pub const SAMPLED: Self = Self::new(
        union!(Stage: VERTEX_SHADER | FRAGMENT_SHADER | COMPUTE_SHADER),
        Mask::SHADER_READ,
        Layout::SHADER_READ_ONLY_OPTIMAL,
    );
    pub const COLOUR: Self = Self::new(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        union!(Mask: COLOR_ATTACHMENT_READ | COLOR_ATTACHMENT_WRITE),
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub const DEPTH: Self = Self::new(
        union!(Stage: EARLY_FRAGMENT_TESTS | LATE_FRAGMENT_TESTS),
        union!(Mask: DEPTH_STENCIL_ATTACHMENT_READ | DEPTH_STENCIL_ATTACHMENT_WRITE),
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );
    pub const STORAGE: Self = Self::new(Stage::COMPUTE_SHADER, Mask::SHADER_WRITE, Layout::GENERAL);
    pub const PAINTED: Self =
        Self::new(Stage::COMPUTE_SHADER, union!(Mask: SHADER_READ | SHADER_WRITE), Layout::GENERAL);
    pub const COPY_SOURCE: Self =
        Self::new(Stage::TRANSFER, Mask::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
    pub const COPY_TARGET: Self =
        Self::new(Stage::TRANSFER, Mask::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);
    /// These two name the stage at which a submission waits for its swapchain image, and so chain to that wait.
    pub const ACQUIRED: Self = Self::new(Stage::COLOR_ATTACHMENT_OUTPUT, Mask::NONE, Layout::UNDEFINED);
    pub const PRESENT: Self = Self::new(Stage::COLOR_ATTACHMENT_OUTPUT, Mask::NONE, Layout::PRESENT_SRC_KHR);
    /// Buffers only: whatever draws and dispatches read from them.
    pub const DRAW_INPUT: Self = Self::new(
        union!(Stage: VERTEX_INPUT | VERTEX_SHADER | FRAGMENT_SHADER | COMPUTE_SHADER),
        union!(Mask: VERTEX_ATTRIBUTE_READ | INDEX_READ | UNIFORM_READ | SHADER_READ),
        Layout::UNDEFINED,
    );
    pub const INDIRECT: Self =
        Self::new(Stage::DRAW_INDIRECT, Mask::INDIRECT_COMMAND_READ, Layout::UNDEFINED);
    pub const CPU_READ: Self = Self::new(Stage::HOST, Mask::HOST_READ, Layout::UNDEFINED);

    /// Anything that a host might do with an image in this layout.
    pub const fn by_host(layout: Layout) -> Self {
        Self::new(Stage::ALL_COMMANDS, union!(Mask: MEMORY_READ | MEMORY_WRITE), layout)
    }
}
