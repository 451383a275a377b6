//! The `.ashfx` file: a magic word, two version numbers, a checksum, and a body in postcard's encoding.
//!
//! Users ship these files, so each format has wire types of its own that never change: `v1` and `v2`. Every
//! format is read and the latest is written. Whatever is read goes through `check`, and its SPIR-V
//! through `code`, before anything uses it.

mod check;
mod code;
mod packing;
#[cfg(test)]
mod tests;
mod v1;
mod v2;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(super) use self::packing::Packed;
use super::abi::INTERFACE_VERSION;
use super::program::{Description, ProgramData};
use super::{ChannelInput, PassKind, Program, Project, ProjectPass, ShaderError, Variant};

const MAGIC: &[u8; 8] = b"\x89ASHFX\r\n";
const FORMAT_VERSION: u32 = 2;
/// Far above any real file, so that a wrong one cannot exhaust memory.
const MOST_FILE_BYTES: usize = 256 << 20;

/// What a file holds.
pub(super) enum Stored {
    Program(Program),
    Project(Project),
}

/// A body of any format as live types, not yet checked.
struct Body {
    programs: Vec<(Description, Packed)>,
    /// Absent for a lone shader.
    wiring: Option<Wiring>,
}

/// A project without its programs.
struct Wiring {
    name: String,
    passes: Vec<(PassKind, Vec<ChannelInput>)>,
    notices: Vec<String>,
}

/// What is wrong with a file's contents, as a clause.
#[derive(Clone, Copy, Debug)]
struct Damage(&'static str);

impl Damage {
    fn in_file(self, name: &str) -> ShaderError {
        let Self(cause) = self;
        ShaderError::unusable(name, format!("this precompiled shader is damaged: {cause}; compile it again"))
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Damage> {
    if holds { Ok(()) } else { Err(Damage(otherwise)) }
}

impl Program {
    /// Loads the bytes of a precompiled shader, such as `include_bytes!` gives.
    pub fn from_precompiled(bytes: &[u8]) -> Result<Self, ShaderError> {
        const NAME: &str = "precompiled shader";
        decode(bytes, NAME)?.into_program(NAME)
    }

    /// Compiles every variant, and returns a file that loads without the `compiler` feature.
    pub fn to_precompiled(&self) -> Result<Vec<u8>, ShaderError> {
        encode(&[self], None, Variant::PRECOMPILED)
    }

    #[cfg(feature = "compiler")]
    pub(super) fn to_precompiled_without_painter(&self) -> Result<Vec<u8>, ShaderError> {
        encode(&[self], None, Variant::UNPAINTED)
    }
}

impl Project {
    /// Loads the bytes of a precompiled project or Shadertoy shader.
    pub fn from_precompiled(bytes: &[u8]) -> Result<Self, ShaderError> {
        decode(bytes, "precompiled project")?.into_project()
    }

    /// Compiles every variant of every pass, and returns a file that loads without the `compiler` feature.
    pub fn to_precompiled(&self) -> Result<Vec<u8>, ShaderError> {
        let passes = self.passes.iter().map(|pass| (pass.kind, pass.inputs.clone())).collect();
        let wiring = Wiring { name: self.name.clone(), passes, notices: self.notices.clone() };
        let programs: Vec<_> = self.passes.iter().map(|pass| &pass.program).collect();
        encode(&programs, Some(wiring), Variant::PRECOMPILED)
    }
}

impl Stored {
    pub fn read(path: &Path) -> Result<Self, ShaderError> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(MOST_FILE_BYTES as u64).read_to_end(&mut bytes));
        read.map_err(ShaderError::reading(path))?;
        decode(&bytes, &path.to_string_lossy())
    }

    pub fn into_program(self, name: impl std::fmt::Display) -> Result<Program, ShaderError> {
        match self {
            Self::Program(program) => Ok(program),
            Self::Project(_) => Err(ShaderError::holds_project(name)),
        }
    }

    pub fn into_project(self) -> Result<Project, ShaderError> {
        match self {
            Self::Program(program) => Project::from_program(program),
            Self::Project(project) => Ok(project),
        }
    }
}

/// The programs come from one compiler or from one file, so they have one interface version.
fn encode(
    programs: &[&Program],
    wiring: Option<Wiring>,
    variants: &[Variant],
) -> Result<Vec<u8>, ShaderError> {
    let parts =
        programs.iter().map(|program| Ok((program.0.description.portable(), Packed::of(program, variants)?)));
    let body = v2::write(Body { programs: parts.collect::<Result<_, ShaderError>>()?, wiring });
    Ok(seal(FORMAT_VERSION, programs[0].interface_version(), &body))
}

fn seal(format: u32, interface: u32, body: &[u8]) -> Vec<u8> {
    let versions = [format, interface].map(u32::to_le_bytes);
    [MAGIC, versions.as_flattened(), blake3::hash(body).as_bytes(), body].concat()
}

fn decode(bytes: &[u8], name: &str) -> Result<Stored, ShaderError> {
    let refuse = |reason: &str| ShaderError::unusable(name, reason);
    let mut rest =
        bytes.strip_prefix(MAGIC).ok_or_else(|| refuse("this is not a precompiled ashfx shader"))?;
    let mut version = |what: &str, latest: u32| {
        let number;
        (number, rest) = rest.split_first_chunk().ok_or_else(|| Damage("it is cut short").in_file(name))?;
        match u32::from_le_bytes(*number) {
            0 => Err(Damage("it claims a version 0").in_file(name)),
            known if known <= latest => Ok(known),
            later => Err(refuse(&format!(
                "its {what} is version {later}, and this ashfx reads up to {latest}; upgrade ashfx, or compile \
                 it again"
            ))),
        }
    };
    let (format, interface) = (version("format", FORMAT_VERSION)?, version("interface", INTERFACE_VERSION)?);
    let intact = |(checksum, body): &(&[u8; blake3::OUT_LEN], &[u8])| blake3::hash(body) == **checksum;
    let body = match rest.split_first_chunk().filter(intact) {
        None => Err(Damage("its checksum does not match")),
        Some((_, body)) if format == 1 => v1::read(body, interface),
        Some((_, body)) => v2::read(body, interface),
    };
    body.and_then(Body::checked).map_err(|damage| damage.in_file(name))
}

impl Body {
    fn checked(self) -> Result<Stored, Damage> {
        let mut programs = Vec::new();
        for (description, packed) in self.programs {
            check::program(&description, &packed)?;
            programs.push(Program(Arc::new(ProgramData {
                packed: Some(packed),
                ..ProgramData::new(description)
            })));
        }
        let Some(Wiring { name, passes, notices }) = self.wiring else {
            let [only] = programs.try_into().map_err(|_| Damage("a lone shader must be one program"))?;
            return Ok(Stored::Program(only));
        };
        require(passes.len() == programs.len(), "its passes and its programs differ in number")?;
        let passes = passes.into_iter().zip(programs);
        let passes: Vec<_> =
            passes.map(|((kind, inputs), program)| ProjectPass { kind, program, inputs }).collect();
        check::project(&passes)?;
        Ok(Stored::Project(Project { name, passes, notices, files: Vec::new(), chosen: None }))
    }
}

pub(super) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("derived encodings into a vector cannot fail")
}

/// Decodes a value that fills `bytes` exactly.
fn from_bytes<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Damage> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Damage("its contents do not follow the format")),
    }
}
