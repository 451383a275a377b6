//! ashfx's enums as Vulkan spells them.

use ash::vk::{self, Format as F, ImageAspectFlags as Aspect};
use glam::UVec2;

use crate::types::{Compare, Cull, ElementType, Equation, Factor, Format, PixelRect, Primitive, StencilOp};

/// Defines a function that maps each variant to a Vulkan constant.
macro_rules! table {
    ($vis:vis fn $name:ident($from:ident) -> $to:ident { $($variant:ident => $constant:ident,)* }) => {
        $vis fn $name(value: $from) -> vk::$to {
            match value {
                $($from::$variant => vk::$to::$constant,)*
            }
        }
    };
}

table!(pub(crate) fn vulkan_format(Format) -> Format {
    Rgba8 => R8G8B8A8_UNORM,
    R8 => R8_UNORM,
    Rg8 => R8G8_UNORM,
    Rgba4 => R4G4B4A4_UNORM_PACK16,
    Rgba16Float => R16G16B16A16_SFLOAT,
    R16Float => R16_SFLOAT,
    Rgba32Float => R32G32B32A32_SFLOAT,
    R32Float => R32_SFLOAT,
});

table!(pub(crate) fn element_format(ElementType) -> Format {
    Float1 => R32_SFLOAT,
    Float2 => R32G32_SFLOAT,
    Float3 => R32G32B32_SFLOAT,
    Float4 => R32G32B32A32_SFLOAT,
    Colour => R8G8B8A8_UNORM,
    UByte4 => R8G8B8A8_UNORM,
});

table!(pub(crate) fn blend_factor(Factor) -> BlendFactor {
    Zero => ZERO,
    One => ONE,
    SrcColour => SRC_COLOR,
    InvSrcColour => ONE_MINUS_SRC_COLOR,
    SrcAlpha => SRC_ALPHA,
    InvSrcAlpha => ONE_MINUS_SRC_ALPHA,
    DestAlpha => DST_ALPHA,
    InvDestAlpha => ONE_MINUS_DST_ALPHA,
    DestColour => DST_COLOR,
    InvDestColour => ONE_MINUS_DST_COLOR,
    SrcAlphaSat => SRC_ALPHA_SATURATE,
});

table!(pub(crate) fn blend_op(Equation) -> BlendOp {
    Add => ADD,
    DestMinusSource => REVERSE_SUBTRACT,
    SourceMinusDest => SUBTRACT,
    Min => MIN,
    Max => MAX,
});

table!(pub(crate) fn compare_op(Compare) -> CompareOp {
    Never => NEVER,
    Less => LESS,
    Equal => EQUAL,
    LessEqual => LESS_OR_EQUAL,
    Greater => GREATER,
    NotEqual => NOT_EQUAL,
    GreaterEqual => GREATER_OR_EQUAL,
    Always => ALWAYS,
});

table!(pub(crate) fn stencil_op(StencilOp) -> StencilOp {
    Keep => KEEP,
    Zero => ZERO,
    Replace => REPLACE,
    Increment => INCREMENT_AND_CLAMP,
    Decrement => DECREMENT_AND_CLAMP,
    Invert => INVERT,
    IncrementWrap => INCREMENT_AND_WRAP,
    DecrementWrap => DECREMENT_AND_WRAP,
});

table!(pub(crate) fn cull_mode(Cull) -> CullModeFlags {
    None => NONE,
    Clockwise => BACK,
    CounterClockwise => FRONT,
});

table!(pub(crate) fn topology(Primitive) -> PrimitiveTopology {
    Points => POINT_LIST,
    Lines => LINE_LIST,
    LineStrip => LINE_STRIP,
    Triangles => TRIANGLE_LIST,
    TriangleStrip => TRIANGLE_STRIP,
    TriangleFan => TRIANGLE_FAN,
});

pub(crate) fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

/// The first level and layer of a colour image.
pub(crate) fn first_colour_image() -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(Aspect::COLOR).level_count(1).layer_count(1)
}

pub(crate) fn rect(rect: PixelRect) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: rect.position.x, y: rect.position.y }, extent: extent(rect.size) }
}

/// Neither table has the ASTC and PVRTC formats, which are told by their ranges.
#[rustfmt::skip]
const SRGB_FORMATS: [F; 15] = [
    F::R8_SRGB, F::R8G8_SRGB, F::R8G8B8_SRGB, F::B8G8R8_SRGB,
    F::R8G8B8A8_SRGB, F::B8G8R8A8_SRGB, F::A8B8G8R8_SRGB_PACK32,
    F::BC1_RGB_SRGB_BLOCK, F::BC1_RGBA_SRGB_BLOCK, F::BC2_SRGB_BLOCK, F::BC3_SRGB_BLOCK, F::BC7_SRGB_BLOCK,
    F::ETC2_R8G8B8_SRGB_BLOCK, F::ETC2_R8G8B8A1_SRGB_BLOCK, F::ETC2_R8G8B8A8_SRGB_BLOCK,
];
#[rustfmt::skip]
const FLOAT_COLOUR_FORMATS: [F; 8] = [
    F::R16G16B16_SFLOAT, F::R16G16B16A16_SFLOAT, F::R32G32B32_SFLOAT, F::R32G32B32A32_SFLOAT,
    F::B10G11R11_UFLOAT_PACK32, F::E5B9G9R9_UFLOAT_PACK32, F::BC6H_UFLOAT_BLOCK, F::BC6H_SFLOAT_BLOCK,
];

pub(crate) fn encodes_srgb(format: vk::Format) -> bool {
    // Vulkan numbers each ASTC block size's sRGB format straight after its UNORM one.
    let astc =
        (F::ASTC_4X4_SRGB_BLOCK..=F::ASTC_12X12_SRGB_BLOCK).contains(&format) && format.as_raw() % 2 == 0;
    astc || (F::PVRTC1_2BPP_SRGB_BLOCK_IMG..=F::PVRTC2_4BPP_SRGB_BLOCK_IMG).contains(&format)
        || SRGB_FORMATS.contains(&format)
}

/// Whether it has floats for red, green and blue.
fn is_float_colour(format: vk::Format) -> bool {
    (F::ASTC_4X4_SFLOAT_BLOCK..=F::ASTC_12X12_SFLOAT_BLOCK).contains(&format)
        || FLOAT_COLOUR_FORMATS.contains(&format)
}

pub(crate) fn is_float(format: vk::Format) -> bool {
    is_float_colour(format)
        || matches!(format, F::R16_SFLOAT | F::R32_SFLOAT | F::R16G16_SFLOAT | F::R32G32_SFLOAT)
}

/// Whether shaders read and write linear light in a host's image of this format: the sRGB formats, and by
/// convention those with float colour.
pub(crate) fn holds_linear_light(format: vk::Format) -> bool {
    encodes_srgb(format) || is_float_colour(format)
}

/// Whether a shader's float outputs can go to this format, on a device that can draw to it.
pub(crate) fn is_colour_output(format: vk::Format) -> bool {
    // Vulkan numbers its packed formats of 16 bits or less, all normalised, in one run.
    (F::R4G4_UNORM_PACK8..=F::A1R5G5B5_UNORM_PACK16).contains(&format)
        || holds_linear_light(format)
        || nearest_format(format) != Format::Rgba8
        || matches!(format, F::R8G8B8A8_UNORM | F::B8G8R8A8_UNORM | F::A8B8G8R8_UNORM_PACK32)
}

/// The format of ours that keeps the channels and precision of a host's.
pub(crate) fn nearest_format(format: vk::Format) -> Format {
    match format {
        F::R8_UNORM => Format::R8,
        F::R8G8_UNORM => Format::Rg8,
        F::R16_SFLOAT => Format::R16Float,
        F::R32_SFLOAT | F::R16_UNORM => Format::R32Float,
        F::A2B10G10R10_UNORM_PACK32 | F::A2R10G10B10_UNORM_PACK32 => Format::Rgba16Float,
        F::R32G32B32A32_SFLOAT | F::R32G32B32_SFLOAT | F::R32G32_SFLOAT => Format::Rgba32Float,
        F::R16G16B16A16_UNORM | F::R16G16_UNORM => Format::Rgba32Float,
        _ if is_float(format) => Format::Rgba16Float,
        _ => Format::Rgba8,
    }
}

/// The aspects that a depth or stencil format has.
pub(crate) fn depth_aspects(format: vk::Format) -> vk::ImageAspectFlags {
    match format {
        F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspect::DEPTH,
        F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => {
            Aspect::DEPTH | Aspect::STENCIL
        }
        F::S8_UINT => Aspect::STENCIL,
        _ => Aspect::NONE,
    }
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.040_45 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}
