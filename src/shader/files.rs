//! Which files are shaders.

use std::path::{Path, PathBuf};

use super::ShaderError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileKind {
    GameMaker,
    GameMaker14,
    Shadertoy,
    Export,
    Vulkan,
    Precompiled,
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl FileKind {
    pub fn of(path: &Path) -> Result<Self, ShaderError> {
        Ok(match &*extension(path) {
            "fsh" | "vsh" => Self::GameMaker,
            "shader" => Self::GameMaker14,
            "glsl" => Self::Shadertoy,
            "json" => Self::Export,
            "frag" | "vert" => Self::Vulkan,
            "ashfx" => Self::Precompiled,
            "hlsl" | "fx" => {
                return Err(ShaderError::unusable(path.display(), "this is HLSL; ashfx takes GLSL only"));
            }
            _ => {
                std::fs::metadata(path).map_err(ShaderError::reading(path))?;
                let reason =
                    "a shader's name ends in .fsh, .vsh, .shader, .glsl, .json, .frag, .vert or .ashfx";
                return Err(ShaderError::unusable(path.display(), reason));
            }
        })
    }
}

/// The paths that differ from `path` only in having this extension, in any usual case.
fn spellings(path: &Path, extension: &str) -> [PathBuf; 3] {
    let capitalised = extension[..1].to_uppercase() + &extension[1..];
    [extension.to_owned(), extension.to_uppercase(), capitalised]
        .map(|spelling| path.with_extension(spelling))
}

/// The file beside `path` that differs only in having this extension.
pub(super) fn sibling(path: &Path, extension: &str) -> Option<PathBuf> {
    spellings(path, extension).into_iter().find(|sibling| sibling.is_file())
}

/// Where loading this file would find a vertex stage, if there were one.
#[cfg(feature = "compiler")]
pub(crate) fn possible_vertex_stages(path: &Path) -> Vec<PathBuf> {
    match &*extension(path) {
        "fsh" => spellings(path, "vsh").into(),
        "frag" => spellings(path, "vert").into(),
        _ => Vec::new(),
    }
}

#[cfg(not(feature = "compiler"))]
pub(super) fn needs_compiler(name: impl std::fmt::Display) -> ShaderError {
    ShaderError::unusable(
        name,
        "this build has no shader compiler; precompile it, or enable the `compiler` feature",
    )
}
