//! Shader text, and what it is to be compiled as.

use std::path::Path;
use std::sync::Arc;

use super::TextureKind;
use super::includes::Includes;

/// The text of a shader, the name that messages call it by, and the files that it includes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
    includes: Arc<Includes>,
}

impl Source {
    /// The most text that a shader may have.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Lines may end in LF, CRLF or CR, and a byte order mark is ignored.
    pub fn new(name: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        let text = text.as_ref().trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self { name: name.as_ref().into(), text: text.into(), includes: Arc::default() }
    }

    /// The name that messages call it by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, with lines that end in LF.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn includes(&self) -> &Includes {
        &self.includes
    }

    pub(super) fn including(self, includes: Includes) -> Self {
        Self { includes: includes.into(), ..self }
    }

    /// Its name without folders or extension.
    #[cfg(feature = "compiler")]
    pub(super) fn stem(&self) -> String {
        Path::new(self.name()).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn forget_folder(&mut self) {
        self.name = Path::new(self.name()).file_name().unwrap_or_default().to_string_lossy().into();
        if !self.includes.links.is_empty() {
            let Includes { files, links, paths } = Arc::make_mut(&mut self.includes);
            files.iter_mut().for_each(Self::forget_folder);
            links.retain(|link| link.to.is_ok());
            paths.clear();
        }
    }
}

/// The code of one Shadertoy pass. A [`Source`] converts into an Image pass with flat channels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shadertoy {
    /// The pass's own tab.
    pub code: Source,
    /// The Common tab, which goes before it.
    pub common: Option<Source>,
    /// The kinds of `iChannel0` to `iChannel3`.
    pub channels: [TextureKind; 4],
    /// Whether the entry point is `mainCubemap` rather than `mainImage`.
    pub cubemap: bool,
}

impl From<Source> for Shadertoy {
    fn from(code: Source) -> Self {
        Self { code, common: None, channels: Default::default(), cubemap: false }
    }
}

/// All that one shader is compiled from. Without a vertex stage it gets the pass-through one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum PassSource {
    GameMaker { vertex: Option<Source>, fragment: Source },
    Shadertoy(Shadertoy),
    Vulkan { vertex: Option<Source>, fragment: Source },
}

impl PassSource {
    #[cfg(feature = "compiler")]
    pub fn dialect(&self) -> super::Dialect {
        match self {
            Self::GameMaker { .. } => super::Dialect::GameMaker,
            Self::Shadertoy(_) => super::Dialect::Shadertoy,
            Self::Vulkan { .. } => super::Dialect::Vulkan,
        }
    }

    /// A copy that does not tell where its author keeps their files.
    pub fn without_folders(&self) -> Self {
        let mut pass = self.clone();
        pass.sources_mut().for_each(Source::forget_folder);
        pass
    }

    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        let (optional, required) = match self {
            Self::GameMaker { vertex, fragment } | Self::Vulkan { vertex, fragment } => (vertex, fragment),
            Self::Shadertoy(toy) => (&mut toy.common, &mut toy.code),
        };
        optional.iter_mut().chain([required])
    }
}
