//! The `.ashfx` file: a magic word, two version numbers, a checksum, and a body in postcard's encoding.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::abi::INTERFACE_VERSION;
use super::program::{Code, Contents, Description};
use super::source::Pass;
use super::{Program, ShaderError, Stages, Variant};

const MAGIC: &[u8; 8] = b"\x89ASHFX\r\n";
/// Changes with the encoding of [`Body`].
const FORMAT_VERSION: u32 = 1;
const COMPRESSION_LEVEL: u8 = 9;
/// No variant's SPIR-V is larger, so neither may a packed one's be.
const MOST_UNPACKED_BYTES: usize = 256 << 20;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredProgram<'a> {
    description: Description,
    /// Each is compressed alone, so that only those that get used are unpacked.
    #[serde(borrow)]
    variants: [Option<&'a [u8]>; Variant::ALL.len()],
}

#[derive(Serialize, Deserialize)]
pub(super) struct Body<'a> {
    #[serde(borrow)]
    pub programs: Vec<StoredProgram<'a>>,
    /// How a project's passes are wired; absent for a lone shader.
    pub wiring: Option<&'a [u8]>,
}

/// What a precompiled file can hold.
pub(super) trait Precompiled: Sized {
    fn from_parts(programs: Vec<Program>, wiring: Option<&[u8]>) -> Result<Self, &'static str>;
}

pub(super) const DAMAGED: &str = "this precompiled shader is damaged; compile it again";

impl Precompiled for Program {
    fn from_parts(mut programs: Vec<Program>, wiring: Option<&[u8]>) -> Result<Self, &'static str> {
        match wiring {
            None => programs.pop().ok_or(DAMAGED),
            Some(_) => Err("this holds a project; load it as a `Project`"),
        }
    }
}

impl Program {
    /// Loads the bytes of a precompiled shader, such as `include_bytes!` gives.
    pub fn from_precompiled(bytes: &[u8]) -> Result<Self, ShaderError> {
        decode(bytes, "precompiled shader")
    }

    /// Compiles every variant, and returns a file that loads without the `compiler` feature.
    pub fn to_precompiled(&self) -> Result<Vec<u8>, ShaderError> {
        encode(&[self], None)
    }
}

pub(super) fn encode(programs: &[&Program], wiring: Option<&[u8]>) -> Result<Vec<u8>, ShaderError> {
    let mut packed = Vec::new();
    for program in programs {
        for variant in Variant::ALL {
            packed.push(
                program
                    .has(variant)
                    .then(|| program.stages(variant).map(|stages| pack(&stages)))
                    .transpose()?,
            );
        }
    }
    let stored = programs.iter().zip(packed.chunks(Variant::ALL.len())).map(|(program, packed)| {
        let description = &program.0.description;
        let passes = description.passes.iter().map(Pass::without_folders).collect();
        let variants = std::array::from_fn(|variant| packed[variant].as_deref());
        StoredProgram { description: Description { passes, ..description.clone() }, variants }
    });
    let body = to_bytes(&Body { programs: stored.collect(), wiring });
    let versions = [FORMAT_VERSION, INTERFACE_VERSION].map(u32::to_le_bytes);
    Ok([MAGIC, versions.as_flattened(), blake3::hash(&body).as_bytes(), &body].concat())
}

pub(super) fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("derived encodings into a vector cannot fail")
}

pub(super) fn read<T: Precompiled>(path: &Path) -> Result<T, ShaderError> {
    decode(&std::fs::read(path).map_err(ShaderError::reading(path))?, &path.to_string_lossy())
}

pub(super) fn decode<T: Precompiled>(bytes: &[u8], name: &str) -> Result<T, ShaderError> {
    let refuse = |reason: &str| ShaderError::unusable(name, reason);
    let mut rest =
        bytes.strip_prefix(MAGIC).ok_or_else(|| refuse("this is not a precompiled ashfx shader"))?;
    for (what, ours) in [("format", FORMAT_VERSION), ("interface", INTERFACE_VERSION)] {
        let (version, after) = rest.split_first_chunk().ok_or_else(|| refuse(DAMAGED))?;
        let theirs = u32::from_le_bytes(*version);
        if theirs != ours {
            let cure = if theirs > ours { "upgrade ashfx, or compile it again" } else { "compile it again" };
            return Err(refuse(&format!(
                "its {what} is version {theirs}, and this ashfx reads {ours}; {cure}"
            )));
        }
        rest = after;
    }
    let intact = |(checksum, body): &(&[u8; blake3::OUT_LEN], &[u8])| blake3::hash(body) == **checksum;
    let (_, body) = rest.split_first_chunk().filter(intact).ok_or_else(|| refuse(DAMAGED))?;
    let body: Body = postcard::from_bytes(body).map_err(|_| refuse(DAMAGED))?;
    let programs = body.programs.into_iter().map(|StoredProgram { description, variants }| {
        let variants = variants.map(|packed| Code { packed: packed.map(Arc::from), ..Code::default() });
        Program(Arc::new(Contents { description, variants, files: Vec::new() }))
    });
    T::from_parts(programs.collect(), body.wiring).map_err(refuse)
}

fn pack(stages: &Stages) -> Vec<u8> {
    let modules = match stages {
        Stages::Graphics { vertex, fragment } => vec![vertex, fragment],
        Stages::Compute(compute) => vec![compute],
    };
    miniz_oxide::deflate::compress_to_vec(&to_bytes(&modules), COMPRESSION_LEVEL)
}

pub(super) fn unpack(packed: &[u8], name: &str) -> Result<Stages, ShaderError> {
    let bytes = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MOST_UNPACKED_BYTES).ok();
    let modules: Vec<Vec<u32>> =
        bytes.and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default();
    let mut modules = modules.into_iter();
    match (modules.next(), modules.next()) {
        (Some(vertex), Some(fragment)) => Ok(Stages::Graphics { vertex, fragment }),
        (Some(compute), None) => Ok(Stages::Compute(compute)),
        _ => Err(ShaderError::unusable(name, DAMAGED)),
    }
}
