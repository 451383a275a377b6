//! Everything that can go wrong, each with its cause and cure.

mod shader;
mod texture;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use ash::vk;
use glam::UVec2;

pub use self::shader::{CompileError, ShaderError};
pub use self::texture::TextureProblem;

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
        #[source]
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
    #[error("{name}: {cause}; images must be whole PNG, JPEG, GIF, BMP, WebP, QOI, TGA, DDS or KTX2 files")]
    Image {
        /// The file.
        name: String,
        /// What the codec said.
        #[source]
        cause: image::ImageError,
    },
    /// A DDS or KTX2 file, or a [`TextureData`](crate::TextureData), cannot be used.
    #[error("{name} {problem}")]
    Texture {
        /// The file.
        name: String,
        /// What is wrong with it.
        #[source]
        problem: TextureProblem,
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
    /// A uniform, sampler or storage buffer is unknown, was given what does not suit it, or holds something freed.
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
    /// There is more of something than a stated limit allows.
    #[error("there can be at most {limit} {what}, not {count}; {cure}")]
    TooMany {
        /// What was counted.
        what: &'static str,
        /// How many there were.
        count: usize,
        /// How many there can be.
        limit: usize,
        /// What to do instead.
        cure: &'static str,
    },
    /// A number is outside its range, or is NaN.
    #[error("{what} must be {} to {}, not {value}", range.start(), range.end())]
    OutOfRange {
        /// What the number is.
        what: &'static str,
        /// The number.
        value: f32,
        /// What it can be.
        range: RangeInclusive<f32>,
    },
    /// An index is past the end.
    #[error("there is no {what} {index} in a set of {count} {items}, numbered from 0")]
    Index {
        /// What the index is called.
        what: &'static str,
        /// The index.
        index: usize,
        /// How many things there are.
        count: usize,
        /// What they are.
        items: &'static str,
    },
    /// Pixels came with too few or too many bytes.
    #[error("{what} take {needed} bytes, but {given} were given")]
    ByteCount {
        /// The pixels' size and format, and the texture.
        what: String,
        /// How many bytes they take.
        needed: usize,
        /// How many there were.
        given: usize,
    },
    /// A sprite sheet's size is no multiple of its columns and rows.
    #[error("a {}x{} sheet does not cut into {}x{} equal frames{purpose}", size.x, size.y, cells.x, cells.y)]
    Sheet {
        /// The sheet's size.
        size: UVec2,
        /// The columns and rows.
        cells: UVec2,
        /// A clause that says what the frames are for, if that is not plain.
        purpose: String,
    },
    /// A font file cannot be used.
    #[error("{name} {problem}")]
    Font {
        /// The file.
        name: String,
        /// What is wrong with it.
        #[source]
        problem: FontProblem,
    },
    /// A Shadertoy project reads a picture, video or sound that it has not been given.
    #[error("{reader} `{name}`, which was not supplied; give it with `Playback::set_media`")]
    MissingMedia {
        /// The name that [`Playback::set_media`](crate::Playback::set_media) takes.
        name: String,
        /// A clause that says which channel reads it, and as what.
        reader: String,
    },
    /// The thread that watches files could not be started.
    #[error("files cannot be watched: {0}")]
    Watch(#[source] std::io::Error),
    /// An argument, or the order of calls, makes no sense. The cure is a change to the calling code.
    #[error("{0}")]
    Invalid(String),
}

/// Why a font file cannot be used. `Display` gives a clause that follows the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FontProblem {
    /// It is empty, cut short, or no font.
    #[error("is not a whole TrueType or OpenType font")]
    Unreadable,
    /// It is packed for the web, in this format.
    #[error("is a {0} web font; use the TrueType or OpenType file that it was made from, or unpack it")]
    WebFont(&'static str),
    /// It holds fewer fonts than the index asks for.
    #[error("has no font {index}: it holds {count}, numbered from 0")]
    NoSuchIndex {
        /// The one asked for.
        index: u32,
        /// How many it holds.
        count: u32,
    },
    /// A table that a label needed is damaged, in this way.
    #[error("is a damaged font ({0}); free it, and replace the file")]
    Damaged(String),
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

/// Implements `Debug` for a type whose insides are mostly too large to show, or have no `Debug`.
macro_rules! debug_showing {
    ($type:ident $(<$life:lifetime>)? $(, $name:ident: |$this:ident| $value:expr)*) => {
        impl std::fmt::Debug for $type $(<$life>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($type))
                    $(.field(stringify!($name), &{ let $this = self; $value }))*
                    .finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use debug_showing;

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
    pub(crate) fn check_count(
        what: &'static str,
        count: usize,
        limit: usize,
        cure: &'static str,
    ) -> Result<()> {
        if count <= limit { Ok(()) } else { Err(Self::TooMany { what, count, limit, cure }) }
    }

    pub(crate) fn check_range(what: &'static str, value: f32, range: RangeInclusive<f32>) -> Result<()> {
        if range.contains(&value) { Ok(()) } else { Err(Self::OutOfRange { what, value, range }) }
    }

    pub(crate) fn check_index(
        what: &'static str,
        index: usize,
        count: usize,
        items: &'static str,
    ) -> Result<()> {
        if index < count { Ok(()) } else { Err(Self::Index { what, index, count, items }) }
    }

    pub(crate) fn check_size(what: &str, size: UVec2, limit: u32) -> Result<()> {
        if size.min_element() == 0 || size.max_element() > limit {
            return Err(Self::Size { what: what.to_owned(), size, limit });
        }
        Ok(())
    }
}
