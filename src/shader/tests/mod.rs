//! Tests of the translator that need no device. Those of its pictures are in `tests/all`.

mod buffers;
mod chains;
mod errors;
mod files;
mod interface;
mod limits;
mod mutation;
mod precompiled;
mod projects;
mod spirv;

use std::path::{Path, PathBuf};

use super::{CompileError, Program, ShaderError, Source};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/shaders").join(name)
}

fn pair(vertex: &str, fragment: &str) -> Result<Program, ShaderError> {
    Program::gamemaker(Some(Source::new("test.vsh", vertex)), Source::new("test.fsh", fragment))
}

fn fragment(text: &str) -> Result<Program, ShaderError> {
    Program::gamemaker(None, Source::new("test.fsh", text))
}

fn toy(text: &str) -> Result<Program, ShaderError> {
    Program::shadertoy(Source::new("test.glsl", text))
}

#[track_caller]
fn compiled<T>(result: Result<T, ShaderError>) -> T {
    result.unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn mistake<T: std::fmt::Debug>(result: Result<T, ShaderError>) -> CompileError {
    match result {
        Err(ShaderError::Compile(error)) => *error,
        other => panic!("expected a compile error, but got {other:?}"),
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, ShaderError>, reason: &str) {
    let message = result.expect_err(reason).to_string();
    assert!(message.contains(reason), "expected {reason:?} in: {message}");
}
