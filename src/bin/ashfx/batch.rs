//! `ashfx check`: many shaders, on all cores.

use std::path::PathBuf;
use std::process::ExitCode;

use ashfx::Result;
use ashfx::shader::{Program, Project, find_shaders};
use rayon::prelude::*;

pub fn check(paths: &[PathBuf]) -> Result<ExitCode> {
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(find_shaders(path)?);
        } else {
            files.push(path.clone());
        }
    }
    let check = |path: &PathBuf| match path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) {
        true => Project::load(path).err(),
        false => Program::load(path).err(),
    };
    let errors: Vec<_> = files.par_iter().filter_map(check).collect();
    let failed = errors.len();
    errors.into_iter().for_each(|error| crate::report(&error.into()));
    println!("{} of {} shaders compile", files.len() - failed, files.len());
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
