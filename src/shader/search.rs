//! Finding the shaders under a folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::files::{extension, sibling};
use super::{ShaderError, Source};

/// What a folder holds, in order of path. Hidden files and folders do not count.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Search {
    /// The source file of every shader: each `.fsh`, `.shader`, `.glsl` and `.frag`, and each `.json` that
    /// is a Shadertoy export, or was meant to be. A file that one of them includes counts only if it has an entry point.
    pub shaders: Vec<PathBuf>,
    /// What may be a shader, or hold some, but is not among them. Each has the reason, as a clause.
    pub passed_over: Vec<(PathBuf, &'static str)>,
}

enum Finding {
    Shader,
    PassedOver(&'static str),
    Unrelated,
}

/// The [shaders](Search::shaders) that [`Search::folder`] finds.
pub fn find_shaders(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, ShaderError> {
    Ok(Search::folder(folder)?.shaders)
}

impl Search {
    /// Searches a folder and all those in it.
    pub fn folder(folder: impl AsRef<Path>) -> Result<Self, ShaderError> {
        let folder = folder.as_ref();
        let visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let mut search = Self::default();
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
            let entry = entry.map_err(|error| ShaderError::Read {
                path: error.path().unwrap_or(folder).to_owned(),
                cause: error.into_io_error().unwrap_or(io::ErrorKind::Other.into()),
            })?;
            match judge(&entry) {
                Finding::Shader => search.shaders.push(entry.into_path()),
                Finding::PassedOver(reason) => search.passed_over.push((entry.into_path(), reason)),
                Finding::Unrelated => {}
            }
        }
        #[cfg(feature = "compiler")]
        search.pass_over_libraries();
        Ok(search)
    }

    /// A file that has no entry point, and that a shader includes, is compiled with that shader.
    #[cfg(feature = "compiler")]
    fn pass_over_libraries(&mut self) {
        let vertex_stages: Vec<_> =
            self.shaders.iter().flat_map(|it| super::possible_vertex_stages(it)).collect();
        let included = super::included_by(self.shaders.iter().chain(&vertex_stages));
        let included: std::collections::HashSet<_> =
            included.iter().flat_map(std::fs::canonicalize).collect();
        let has_entry = |source: Source| {
            let words = source.text().split(|letter: char| letter.is_whitespace() || letter == '(');
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            words.windows(2).any(|pair| matches!(pair, ["void", "main" | "mainImage"]))
        };
        let is_library = |path: &PathBuf| {
            path.canonicalize().is_ok_and(|path| included.contains(&path))
                && !Source::read(path).is_ok_and(has_entry)
        };
        self.shaders.retain(|path| !is_library(path));
    }
}

fn judge(entry: &walkdir::DirEntry) -> Finding {
    let path = entry.path();
    if path.is_dir() {
        let unfollowed = entry.path_is_symlink() && entry.depth() > 0;
        return if unfollowed { Finding::PassedOver("it is a link to a folder") } else { Finding::Unrelated };
    }
    let lone_unless = |fragment| match sibling(path, fragment) {
        Some(_) => Finding::Unrelated,
        None => Finding::PassedOver("it is a vertex stage with no fragment stage beside it"),
    };
    match &*extension(path) {
        "fsh" | "shader" | "glsl" | "frag" | "json" if !path.is_file() => {
            Finding::PassedOver("it is a broken link, or no ordinary file")
        }
        "fsh" | "shader" | "glsl" | "frag" => Finding::Shader,
        // Loading one that cannot be read says why.
        "json" => judge_json(path).unwrap_or(Finding::Shader),
        "vsh" => lone_unless("fsh"),
        "vert" => lone_unless("frag"),
        "hlsl" | "fx" => Finding::PassedOver("it is HLSL"),
        _ => Finding::Unrelated,
    }
}

/// An export that is broken, or in an encoding that will be refused, must be found too.
fn judge_json(path: &Path) -> io::Result<Finding> {
    let mut bytes = Vec::new();
    let whole = File::open(path)?.take(Source::MAX_BYTES as u64).read_to_end(&mut bytes)? < Source::MAX_BYTES;
    // Without its zero bytes, ASCII is the same in UTF-8, 16 and 32.
    let text: String = bytes.into_iter().filter(|byte| (1..0x80).contains(byte)).map(char::from).collect();
    Ok(if text.contains("\"renderpass\"") {
        Finding::Shader
    } else if whole && is_broken_json(&text) {
        Finding::PassedOver("it is not JSON, and has no `renderpass` as a Shadertoy export does")
    } else if text.contains("mainImage") {
        Finding::PassedOver("it has `mainImage`, but no `renderpass` as a Shadertoy export does")
    } else {
        Finding::Unrelated
    })
}

/// Only a build with the compiler reads JSON.
fn is_broken_json(_text: &str) -> bool {
    cfg_select! {
        feature = "compiler" => serde_json::from_str::<serde::de::IgnoredAny>(_text).is_err(),
        _ => false,
    }
}
