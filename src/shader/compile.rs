//! Programs from source text and source files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::abi::INTERFACE_VERSION;
use super::files::{FileKind, sibling};
use super::program::{Description, ProgramData};
use super::source::PassSource;
use super::stored::Stored;
use super::translate::translate;
use super::{Program, Project, ShaderError, Shadertoy, Source, Variant};
use crate::disk::replace_file;

/// What separates the stages in a GameMaker 1.4 file. The fragment stage starts on the same line.
const STAGE_MARKER: &str = "//######################_==_YOYO_SHADER_MARKER_==_######################@~";

/// Makes a program of this name, with or without a cache.
pub(super) type Compile<'a> = &'a dyn Fn(String, Vec<PassSource>) -> Result<Program, ShaderError>;

impl Program {
    /// Compiles a GameMaker shader. Without a vertex stage it gets GameMaker's pass-through one.
    ///
    /// ```
    /// use ashfx::shader::{Program, Source};
    ///
    /// let text = "uniform vec3 u_ink; void main() { gl_FragColor = vec4(u_ink, 1.0); }";
    /// let program = Program::gamemaker(None, Source::new("flat.fsh", text))?;
    /// assert_eq!(program.interface().uniforms[0].name, "u_ink");
    /// # Ok::<(), ashfx::shader::ShaderError>(())
    /// ```
    pub fn gamemaker(vertex: Option<Source>, fragment: Source) -> Result<Self, ShaderError> {
        Self::compile(fragment.stem(), vec![PassSource::GameMaker { vertex, fragment }])
    }

    /// Compiles a Shadertoy shader, from a [`Source`] or a [`Shadertoy`].
    pub fn shadertoy(code: impl Into<Shadertoy>) -> Result<Self, ShaderError> {
        let toy = code.into();
        Self::compile(toy.code.stem(), vec![PassSource::Shadertoy(toy)])
    }

    /// Compiles Vulkan GLSL 450, written as [the manual](crate::manual::shader_interface) describes.
    pub fn vulkan(vertex: Option<Source>, fragment: Source) -> Result<Self, ShaderError> {
        Self::compile(fragment.stem(), vec![PassSource::Vulkan { vertex, fragment }])
    }

    /// Compiles the likeliest variant at once, so that any error shows now.
    pub(super) fn compile(name: String, passes: Vec<PassSource>) -> Result<Self, ShaderError> {
        translate(&passes, |translation| {
            let (interface, behaviour) = (translation.interface.clone(), translation.behaviour());
            let description = Description {
                name,
                passes: passes.clone(),
                interface_version: INTERFACE_VERSION,
                interface,
                behaviour,
            };
            let indexed = description.has(Variant::IndexedSprites);
            let first = if indexed { Variant::IndexedSprites } else { Variant::BoundSprites };
            let data = ProgramData::new(description);
            data.provide(first, translation.compile(first)?);
            Ok(Self(Arc::new(data)))
        })
    }
}

/// Compiles a shader or a Shadertoy export into `out_dir/NAME.ashfx`, and returns that path.
///
/// The file loads without the `compiler` feature. In a `build.rs`, pass `OUT_DIR`, and give
/// [`Program::from_precompiled`] or [`Project::from_precompiled`] the file by `include_bytes!`.
pub fn precompile(path: impl AsRef<Path>, out_dir: impl AsRef<Path>) -> Result<PathBuf, ShaderError> {
    let path = path.as_ref();
    let bytes = match FileKind::of(path)? {
        FileKind::Export => Project::load(path)?.to_precompiled()?,
        FileKind::Precompiled => match Stored::read(path)? {
            Stored::Program(program) => program.to_precompiled()?,
            Stored::Project(project) => project.to_precompiled()?,
        },
        _ => Program::load(path)?.to_precompiled()?,
    };
    let name = format!("{}.ashfx", path.file_stem().unwrap_or_default().to_string_lossy());
    let out = out_dir.as_ref().join(name);
    replace_file(&out, &bytes).map_err(ShaderError::writing(&out))?;
    Ok(out)
}

/// Reads a shader's files and has `compile` make the program.
pub(super) fn load(path: &Path, kind: FileKind, compile: Compile) -> Result<Program, ShaderError> {
    let given = Source::read(path)?;
    let name = given.stem();
    let mut files = vec![path.to_owned()];
    let words = || given.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let misnamed = matches!(kind, FileKind::GameMaker | FileKind::Vulkan)
        && words().any(|word| word == "mainImage")
        && words().all(|word| word != "main");
    let mut pass = match kind {
        FileKind::GameMaker => {
            refuse_other_languages(path)?;
            let (vertex, fragment) = with_other_stage(given, &mut files, "vsh", "fsh")?;
            PassSource::GameMaker { vertex, fragment }
        }
        FileKind::Vulkan => {
            let (vertex, fragment) = with_other_stage(given, &mut files, "vert", "frag")?;
            PassSource::Vulkan { vertex, fragment }
        }
        FileKind::GameMaker14 => split_stages(&given)?,
        FileKind::Shadertoy => PassSource::Shadertoy(given.into()),
        FileKind::Export | FileKind::Precompiled => return Err(ShaderError::holds_project(path.display())),
    };
    for included in pass.sources_mut().flat_map(|source| source.includes().paths.clone()) {
        if included.is_file() && !files.contains(&included) {
            files.push(included);
        }
    }
    match compile(name, vec![pass]) {
        Err(_) if misnamed => Err(ShaderError::unusable(
            path.display(),
            "it has `mainImage` and no `main`, as Shadertoy code does; end its name in .glsl",
        )),
        result => Ok(result?.read_from(files)),
    }
}

/// Pairs the file that `files` starts with, which may be either stage, with the other stage beside it.
fn with_other_stage(
    given: Source,
    files: &mut Vec<PathBuf>,
    vertex: &str,
    fragment: &str,
) -> Result<(Option<Source>, Source), ShaderError> {
    let path = &files[0];
    let is_vertex = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(vertex));
    let other = match is_vertex {
        true => sibling(path, fragment).or_else(|| Some(path.with_extension(fragment))),
        false => sibling(path, vertex),
    };
    let source = other.as_deref().map(Source::read).transpose()?;
    files.extend(other);
    Ok(match source {
        Some(fragment) if is_vertex => (Some(given), fragment),
        vertex => (vertex, given),
    })
}

fn split_stages(file: &Source) -> Result<PassSource, ShaderError> {
    let Some((vertex, fragment)) = file.text().split_once(STAGE_MARKER) else {
        let reason =
            "a GameMaker 1.4 shader has a YOYO_SHADER_MARKER line between its stages, and this has none";
        return Err(ShaderError::unusable(file.name(), reason));
    };
    // Blank lines stand in for the vertex stage, so that messages count lines as the file does.
    let fragment = "\n".repeat(vertex.matches('\n').count()) + fragment;
    let stage = |text: &str| Source::new(file.name(), text).including(file.includes().clone());
    Ok(PassSource::GameMaker { vertex: Some(stage(vertex)), fragment: stage(&fragment) })
}

/// Asks the `.yy` file beside a shader, if there is one, what language the shader is in.
fn refuse_other_languages(shader: &Path) -> Result<(), ShaderError> {
    let resource = sibling(shader, "yy").and_then(|path| Source::read(path).ok());
    // Trailing commas keep these files from being JSON, and one number is all that is needed.
    let number = resource.and_then(|resource| {
        let value = resource.text().split_once("\"type\"")?.1.trim_start().strip_prefix(':')?;
        value.trim_start().chars().next()?.to_digit(10)
    });
    let language = match number {
        Some(3 | 4) => "HLSL",
        Some(5) => "PSSL",
        _ => return Ok(()),
    };
    let reason = format!("its .yy file says that this is {language}; ashfx takes GLSL ES shaders only");
    Err(ShaderError::unusable(shader.display(), reason))
}
