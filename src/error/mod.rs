//! Everything that can go wrong, each with its cause and cure.

mod shader;

use std::path::PathBuf;

use ash::vk;
use glam::UVec2;

pub use self::shader::{CompileError, ShaderError};

/// A result with ashfx's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. After any error but [`Error::DeviceLost`], the renderer goes on working.
///
/// `Debug` gives the same readable report as `Display`, since that is what `main` and `unwrap` print.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Vulkan's loader or driver is missing.
    #[error(
        "no Vulkan driver was found ({0}); install your GPU's driver, or a software one \
         (on Debian: libvulkan1 and mesa-vulkan-drivers)"
    )]
    NoDriver(String),
    /// No device is both suitable and the one asked for.
    #[error("no usable Vulkan device: {0}")]
    NoDevice(String),
    /// A host's device lacks something from [`Features`](crate::Features).
    #[error("the device was created without {0}; enable what `Features::query` reports")]
    MissingFeature(&'static str),
    /// The device cannot do this.
    #[error("this device does not support {0}")]
    Unsupported(String),
    /// Host or device memory ran out.
    #[error("out of memory in {call}; free some textures or surfaces")]
    OutOfMemory {
        /// The call that failed.
        call: &'static str,
    },
    /// The GPU was reset or removed.
    #[error("the Vulkan device was lost; drop this renderer and its device, and make new ones")]
    DeviceLost,
    /// Any other failure of a Vulkan call.
    #[error("{call} failed: {result} ({result:?})")]
    Vulkan {
        /// The call that failed.
        call: &'static str,
        /// What it returned.
        result: vk::Result,
    },
    /// The window system failed.
    #[error("the window failed: {0}")]
    Window(String),
    /// A window's surface was lost, and so was the one made in its place.
    #[error("the window can no longer be drawn to; remove its output, and open a new window")]
    SurfaceLost,
    /// A shader could not be read, compiled or linked.
    #[error(transparent)]
    Shader(#[from] ShaderError),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        #[source]
        cause: std::io::Error,
    },
    /// An image could not be decoded or encoded.
    #[error("{name}: {cause}; images must be whole PNG, JPEG, GIF, BMP, WebP, QOI or TGA files")]
    Image {
        /// The file.
        name: String,
        /// What the codec said.
        #[source]
        cause: image::ImageError,
    },
    /// A handle outlived what it stood for.
    #[error("this {0} was freed; drop its handle, or make a new one")]
    Stale(&'static str),
    /// A size is zero or past a limit.
    #[error("{what} cannot be {}x{}: each side must be 1 to {limit}", size.x, size.y)]
    Size {
        /// What was to have that size.
        what: String,
        /// The size asked for.
        size: UVec2,
        /// The longest side allowed.
        limit: u32,
    },
    /// A uniform or sampler is unknown, was given the wrong type or too many values, or holds a freed texture.
    #[error("`{name}` of shader {shader}: {problem}")]
    Uniform {
        /// The shader's name.
        shader: String,
        /// The name that the caller used.
        name: String,
        /// What is wrong, and the cure.
        problem: String,
    },
    /// A shader reads an attribute that the vertices lack.
    #[error("shader {shader} reads `{attribute}`, which {layout} lacks; draw vertices whose format has it")]
    MissingAttribute {
        /// The shader's name.
        shader: String,
        /// The attribute's name.
        attribute: String,
        /// The vertex format.
        layout: String,
    },
    /// A draw read the surface that it was drawing to.
    #[error("surface `{0}` was sampled while it was the target; copy it to another surface and sample that")]
    SamplesTarget(String),
    /// More was drawn between two submissions than fits; all of it was dropped.
    #[error("a frame holds at most {0}; submit more often, or freeze what does not change")]
    FrameTooLarge(&'static str),
    /// An argument, or the order of calls, makes no sense.
    #[error("{0}")]
    Invalid(String),
}

/// Makes an error's `Debug` its `Display`, so that a `main` which returns it prints the report.
macro_rules! debug_as_display {
    ($error:ty) => {
        impl std::fmt::Debug for $error {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(crate) use debug_as_display;

debug_as_display!(Error);

/// Returns early with [`Error::Invalid`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

impl Error {
    pub(crate) fn check_size(what: &str, size: UVec2, limit: u32) -> Result<()> {
        if size.min_element() == 0 || size.max_element() > limit {
            return Err(Self::Size { what: what.to_owned(), size, limit });
        }
        Ok(())
    }
}
