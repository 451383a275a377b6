//! A Shadertoy shader with all its passes, as plain data.

use std::fmt;
use std::path::{Path, PathBuf};

use super::files::FileKind;
use super::stored::Stored;
use super::{Dialect, Program, ShaderError, TextureKind};

/// A Shadertoy export, or a lone shader, with its passes compiled. It belongs to no device.
#[derive(Clone, Debug)]
pub struct Project {
    pub(super) name: String,
    pub(super) passes: Vec<ProjectPass>,
    pub(super) notices: Vec<String>,
    pub(super) files: Vec<PathBuf>,
    /// Its id, if it was picked from an export of many.
    #[cfg_attr(not(feature = "compiler"), expect(dead_code, reason = "only a reload needs it"))]
    pub(super) chosen: Option<String>,
}

/// One tab of a project that draws.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProjectPass {
    /// What it draws to.
    pub kind: PassKind,
    /// Its code, with the Common tab's.
    pub program: Program,
    /// Its channels, in order. Those that are not listed have nothing bound.
    pub inputs: Vec<ChannelInput>,
}

/// What a pass draws to. `Display` gives the tab's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PassKind {
    /// Buffer A to D, as 0 to 3.
    Buffer(u8),
    /// Cube A.
    Cubemap,
    /// The picture.
    Image,
}

impl fmt::Display for PassKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Buffer(number) => write!(f, "Buffer {}", char::from(b'A'.saturating_add(*number))),
            Self::Cubemap => f.write_str("Cube A"),
            Self::Image => f.write_str("Image"),
        }
    }
}

/// What one `iChannel` of a pass reads, and how.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChannelInput {
    /// 0 to 3.
    pub channel: u8,
    /// Where its texels come from.
    pub source: ChannelSource,
    /// How they combine.
    pub filter: ChannelFilter,
    /// Whether it repeats rather than clamps.
    pub repeat: bool,
    /// Whether v = 0 is the bottom of the media's picture. Always false for other sources.
    pub vflip: bool,
}

/// Where a channel's texels come from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ChannelSource {
    /// A buffer or Cube A. The project is sure to have that pass.
    Pass(PassKind),
    /// The 256 by 3 keyboard texture.
    Keyboard,
    /// Something that stays on the site, so that the user must supply it.
    Media {
        /// What it is.
        kind: MediaKind,
        /// The site's path for it. In a lone shader, the channel's name.
        name: String,
    },
}

/// The kinds of media that a channel can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MediaKind {
    /// A picture.
    Texture,
    /// Six pictures.
    Cubemap,
    /// A 3D texture.
    Volume,
    /// A video or a webcam.
    Video,
    /// Music or a microphone, as a 512 by 2 texture.
    Audio,
}

/// How a channel's texels combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChannelFilter {
    /// The nearest texel.
    Nearest,
    /// The four nearest.
    Linear,
    /// Linear, within and between mipmap levels.
    Mipmap,
}

impl Project {
    /// Loads an exported `.json`, a lone `.glsl`, or either of those precompiled. An export of many shaders
    /// gives an error that lists them; `load_named` picks one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ShaderError> {
        let path = path.as_ref();
        match FileKind::of(path)? {
            FileKind::Precompiled => {
                Ok(Self { files: vec![path.to_owned()], ..Stored::read(path)?.into_project()? })
            }
            #[cfg(feature = "compiler")]
            kind => super::export::load(path, kind, &Program::compile),
            #[cfg(not(feature = "compiler"))]
            _ => Err(super::files::needs_compiler(path.display())),
        }
    }

    /// A project whose only pass is this Shadertoy shader. Each channel that it reads is media of the
    /// channel's own name: flipped, linear and repeating.
    pub fn from_program(program: Program) -> Result<Self, ShaderError> {
        if program.interface().dialect != Dialect::Shadertoy {
            let reason = "this is not a Shadertoy shader; load it as a `Program`";
            return Err(ShaderError::unusable(program.name(), reason));
        }
        let channels = (0..4).zip(&program.interface().samplers).filter(|(_, sampler)| sampler.read);
        if channels.clone().any(|(_, sampler)| sampler.kind == TextureKind::Array) {
            let reason = "a project's channels cannot be arrays; use it as a shader";
            return Err(ShaderError::unusable(program.name(), reason));
        }
        let inputs = channels.map(|(channel, sampler)| {
            let kind = match sampler.kind {
                TextureKind::Flat | TextureKind::Array => MediaKind::Texture,
                TextureKind::Cube => MediaKind::Cubemap,
                TextureKind::Volume => MediaKind::Volume,
            };
            let source = ChannelSource::Media { kind, name: sampler.name.clone() };
            ChannelInput { channel, source, filter: ChannelFilter::Linear, repeat: true, vflip: true }
        });
        let (name, files, inputs) =
            (program.name().to_owned(), program.source_files().to_vec(), inputs.collect());
        let passes = vec![ProjectPass { kind: PassKind::Image, program, inputs }];
        Ok(Self { name, passes, notices: Vec::new(), files, chosen: None })
    }

    /// The title that its author gave it, or else its file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its passes in the order that they run: buffers, Cube A, and last of all the one Image pass.
    pub fn passes(&self) -> &[ProjectPass] {
        &self.passes
    }

    /// What was left out, such as a Sound pass, in sentences for the user.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// The files that it was loaded from, for watching.
    pub fn source_files(&self) -> &[PathBuf] {
        &self.files
    }
}
