//! `ashfx check` and `ashfx compile`: many shaders, on all cores.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use ashfx::shader::{Program, find_shaders, precompile};
use ashfx::{Error, Result};
use rayon::prelude::*;

use crate::scene::Code;

pub fn check(paths: &[PathBuf]) -> Result<ExitCode> {
    Ok(for_each(&shaders_in(paths)?, "compile", |path| Code::load(path).map(drop)))
}

pub fn compile(paths: &[PathBuf], out: &Path, chain: Option<&str>) -> Result<ExitCode> {
    let passes = shaders_in(paths)?;
    let mut by_name = HashMap::new();
    let mut files = Vec::new();
    for path in &passes {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        // Many file systems ignore case.
        match by_name.insert(name.to_lowercase(), path) {
            None => files.push(path.clone()),
            Some(other) if other == path => {}
            Some(other) => return Err(clash(&other.display().to_string(), path, &name)),
        }
    }
    if let Some((name, path)) = chain.and_then(|name| Some((name, by_name.get(&name.to_lowercase())?))) {
        return Err(clash("the chain", path, name));
    }
    let status = for_each(&files, "written", |path| Ok(precompile(path, out).map(drop)?));
    if let Some(name) = chain.filter(|_| status == ExitCode::SUCCESS) {
        let path = out.join(format!("{name}.ashfx"));
        fs::write(&path, merge(&passes)?.to_precompiled()?).map_err(crate::about(&path))?;
        crate::say(io::stdout(), format_args!("{} passes merged into {}", passes.len(), path.display()));
    }
    Ok(status)
}

fn clash(other: &str, path: &Path, name: &str) -> Error {
    Error::Invalid(format!("{other} and {} would both be {name}.ashfx; rename one", path.display()))
}

fn merge(paths: &[PathBuf]) -> Result<Program> {
    let programs = paths.par_iter().map(Program::load).collect::<Result<Vec<_>, _>>()?;
    for (index, program) in programs.iter().enumerate().skip(1) {
        program.can_absorb(&programs[..index]).map_err(|obstacle| {
            let path = paths[index].display();
            Error::Invalid(format!("{path} cannot merge, as {obstacle}; end the chain before it"))
        })?;
    }
    let merged = Program::merged(&programs);
    Ok(merged.map_err(|obstacle| Error::Invalid(format!("the chain cannot merge, as {obstacle}")))?.program)
}

fn shaders_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let found = if path.is_dir() { find_shaders(path)? } else { vec![path.clone()] };
        if found.is_empty() {
            let cause = "has no .fsh, .shader, .glsl or .frag file, and no Shadertoy export";
            return Err(Error::Invalid(format!("{} {cause}", path.display())));
        }
        files.extend(found);
    }
    Ok(files)
}

/// Reports each failure, in the order of the files, and then a count.
fn for_each(files: &[PathBuf], outcome: &str, work: impl Fn(&Path) -> Result<()> + Sync) -> ExitCode {
    let errors: Vec<_> = files.par_iter().filter_map(|path| work(path).err()).collect();
    errors.iter().for_each(crate::report);
    crate::say(
        io::stdout(),
        format_args!("{} of {} shaders {outcome}", files.len() - errors.len(), files.len()),
    );
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
