//! Which files are shaders.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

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

fn extension(path: &Path) -> String {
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

/// The source file of every shader under a folder, in order of path: each `.fsh`, `.shader`, `.glsl`
/// and `.frag`, and each `.json` that is a Shadertoy export. Hidden files and folders are passed over,
/// and so are links to folders.
pub fn find_shaders(folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, ShaderError> {
    let folder = folder.as_ref();
    let visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        let path = entry
            .map_err(|error| {
                let path = error.path().unwrap_or(folder).to_owned();
                ShaderError::Read {
                    path,
                    cause: error.into_io_error().unwrap_or(std::io::ErrorKind::Other.into()),
                }
            })?
            .into_path();
        let is_shader = match &*extension(&path) {
            _ if !path.is_file() => false,
            "fsh" | "shader" | "glsl" | "frag" => true,
            "json" => {
                let bytes = std::fs::read(&path).map_err(ShaderError::reading(&path))?;
                String::from_utf8_lossy(&bytes).contains("\"renderpass\"")
            }
            _ => false,
        };
        found.extend(is_shader.then_some(path));
    }
    Ok(found)
}

/// The file beside `path` that differs only in having this extension, in either case.
#[cfg(feature = "compiler")]
pub(super) fn sibling(path: &Path, extension: &str) -> Option<PathBuf> {
    let capitalised = extension[..1].to_uppercase() + &extension[1..];
    let spellings = [extension.to_owned(), extension.to_uppercase(), capitalised];
    spellings.into_iter().map(|spelling| path.with_extension(spelling)).find(|sibling| sibling.is_file())
}

#[cfg(not(feature = "compiler"))]
pub(super) fn needs_compiler(name: impl std::fmt::Display) -> ShaderError {
    ShaderError::unusable(
        name,
        "this build has no shader compiler; precompile it, or enable the `compiler` feature",
    )
}

/// Writes a file so that a reader sees all of it or none, making its folder if need be.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    // Unlike a temporary file's, these permissions are those of any file that the user makes.
    let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    std::io::Write::write_all(&mut file, bytes)?;
    file.persist(path).map(drop).map_err(std::io::Error::from)
}

#[cfg(feature = "compiler")]
pub(super) fn write_atomically(folder: &Path, name: &str, bytes: &[u8]) -> Result<PathBuf, ShaderError> {
    let path = folder.join(name);
    replace_file(&path, bytes).map_err(ShaderError::writing(&path))?;
    Ok(path)
}
