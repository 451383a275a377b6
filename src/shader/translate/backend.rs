//! Vulkan GLSL to SPIR-V, through shaderc.

use std::sync::OnceLock;

use shaderc::{CompileOptions, Compiler, EnvVersion, ShaderKind, TargetEnv};

use super::Span;
use super::emit::demangle;
use crate::shader::spirv::HEADER_WORDS;
use crate::shader::{ShaderError, Source};

/// Started on first use, which takes a tenth of a second that loading from a cache never pays.
static COMPILER: OnceLock<shaderc::Result<Compiler>> = OnceLock::new();

/// `OpSourceContinued` to `OpLine`: sources and names, which no driver needs.
const DEBUG_OPCODES: std::ops::RangeInclusive<u32> = 2..=8;

/// Whether this process has had to start shaderc. It stays false while everything comes precompiled or from a cache.
pub fn compiler_has_started() -> bool {
    COMPILER.get().is_some()
}

pub fn compile(glsl: &str, kind: ShaderKind, sources: &[Source]) -> Result<Vec<u32>, ShaderError> {
    let failed = |error: &shaderc::Error| explain(error, sources);
    let compiler = COMPILER.get_or_init(Compiler::new).as_ref().map_err(failed)?;
    let mut options = CompileOptions::new().map_err(|error| failed(&error))?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_suppress_warnings();
    // Optimising is left to the driver, which alone knows the specialisation constants.
    let artifact = compiler.compile_into_spirv(glsl, kind, "generated", "main", Some(&options));
    Ok(without_debug_information(artifact.map_err(|error| failed(&error))?.as_binary()))
}

fn without_debug_information(module: &[u32]) -> Vec<u32> {
    let (header, mut rest) = module.split_at(HEADER_WORDS);
    let mut kept = header.to_vec();
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        if !DEBUG_OPCODES.contains(&(first & 0xFFFF)) {
            kept.extend_from_slice(instruction);
        }
    }
    kept
}

/// Places shaderc's first complaint, `FILE:LINE: error: MESSAGE`, in the author's text.
fn explain(error: &shaderc::Error, sources: &[Source]) -> ShaderError {
    let log = match error {
        shaderc::Error::CompilationError(_, log) => demangle(log),
        other => other.to_string(),
    };
    let place = |complaint: &str| {
        let (place, message) = complaint.split_once(": error: ")?;
        let (file, line) = place.split_once(':')?;
        let (file, line): (u32, u32) = (file.parse().ok()?, line.parse().ok()?);
        let mut lines = sources.get(file as usize)?.text().split_inclusive('\n');
        let before: usize = lines.by_ref().take(line.checked_sub(1)? as usize).map(str::len).sum();
        let text = lines.next()?.trim_end();
        let (start, end) = (before + text.len() - text.trim_start().len(), before + text.len());
        Some(Span { file, line, start: start as u32, end: end as u32 }.problem(message).into_error(sources))
    };
    log.lines().find_map(place).unwrap_or_else(|| ShaderError::Compiler(log.trim().to_owned()))
}
