//! The `.ashfx` file: a magic word, two version numbers, a checksum, and a body in postcard's encoding.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::abi::INTERFACE_VERSION;
use super::program::{Contents, Description};
use super::source::Pass;
use super::{Program, ShaderError, Variant, packing};

const MAGIC: &[u8; 8] = b"\x89ASHFX\r\n";
/// Changes with the encoding of [`Body`].
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredProgram<'a> {
    description: Description,
    spirv: &'a [u8],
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

    fn packed(&self) -> Result<Vec<u8>, ShaderError> {
        let mut variants: [_; Variant::ALL.len()] = Default::default();
        for variant in Variant::ALL.into_iter().filter(|&variant| self.has(variant)) {
            variants[variant as usize] = Some(self.stages(variant)?);
        }
        Ok(packing::pack(variants.each_ref().map(Option::as_deref)))
    }
}

pub(super) fn encode(programs: &[&Program], wiring: Option<&[u8]>) -> Result<Vec<u8>, ShaderError> {
    let packed = programs.iter().map(|program| program.packed()).collect::<Result<Vec<_>, _>>()?;
    let stored = programs.iter().zip(&packed).map(|(program, spirv)| {
        let description = &program.0.description;
        let passes = description.passes.iter().map(Pass::without_folders).collect();
        StoredProgram { description: Description { passes, ..description.clone() }, spirv }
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
    let programs = body.programs.into_iter().map(|StoredProgram { description, spirv }| {
        Program(Arc::new(Contents { packed: Some(spirv.into()), ..Contents::new(description) }))
    });
    T::from_parts(programs.collect(), body.wiring).map_err(refuse)
}
