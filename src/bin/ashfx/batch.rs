//! `ashfx check` and `ashfx compile`: many shaders, on all cores.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use ashfx::shader::{Export, ExportedShader, Program, Search, precompile};
use ashfx::{Error, Result};
use rayon::prelude::*;

use crate::scene::Code;

#[derive(clap::Args)]
pub struct Selection {
    /// Shader files, or folders to search
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Takes only this shader from a Shadertoy export of many
    #[arg(long, value_name = "NAME_OR_ID")]
    name: Option<String>,
}

/// One shader to work on.
struct Item {
    path: PathBuf,
    /// Which one, if the file is an export of many.
    member: Option<ExportedShader>,
}

pub fn check(selection: &Selection) -> Result<ExitCode> {
    Ok(for_each(&selection.items()?, "compile", |Item { path, member }| match member {
        Some(shader) => Ok(shader.compile().map(drop)?),
        None => Code::load(path, None).map(drop),
    }))
}

pub fn compile(selection: &Selection, out: &Path, chain: Option<&str>) -> Result<ExitCode> {
    let mut items = selection.items()?;
    let passes: Vec<_> = items.iter().map(|item| item.path.clone()).collect();
    // Many file systems ignore case.
    let mut by_name: HashMap<_, _> =
        chain.map(|name| (name.to_lowercase(), "the chain".into())).into_iter().collect();
    for item in std::mem::take(&mut items) {
        let (name, this) = (item.output_name(), item.to_string());
        let clash =
            |other| Error::Invalid(format!("{other} and {this} would both be {name}.ashfx; rename one"));
        match by_name.insert(name.to_lowercase(), this.clone()) {
            None => items.push(item),
            Some(other) if other == this => {}
            Some(other) => return Err(clash(other)),
        }
    }
    let write = |name: &str, bytes: Vec<u8>| -> Result<PathBuf> {
        let path = out.join(format!("{name}.ashfx"));
        fs::create_dir_all(out).and_then(|()| fs::write(&path, bytes)).map_err(crate::about(&path))?;
        Ok(path)
    };
    let status = for_each(&items, "written", |item| match &item.member {
        Some(shader) => write(&item.output_name(), shader.compile()?.to_precompiled()?).map(drop),
        None => Ok(precompile(&item.path, out).map(drop)?),
    });
    if let Some(name) = chain.filter(|_| status == ExitCode::SUCCESS) {
        let path = write(name, merge(&passes)?.to_precompiled()?)?;
        crate::say(io::stdout(), format_args!("{} passes merged into {}", passes.len(), path.display()));
    }
    Ok(status)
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

impl Selection {
    fn items(&self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for path in self.files()? {
            let item = |member: Option<&ExportedShader>| Item { path: path.clone(), member: member.cloned() };
            let is_export = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
            match (is_export.then(|| Export::read(&path)), &self.name) {
                (Some(Ok(export)), Some(name)) => items.push(item(Some(export.find(name)?))),
                (Some(Ok(export)), None) if export.shaders().len() > 1 => {
                    items.extend(export.shaders().iter().map(Some).map(item));
                }
                (None, Some(_)) => return Err(crate::scene::not_an_export(&path)),
                // An export that cannot be read fails in its turn, like any other shader.
                _ => items.push(item(None)),
            }
        }
        Ok(items)
    }

    fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for path in &self.paths {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            let Search { shaders, passed_over, .. } = Search::folder(path)?;
            for (path, reason) in passed_over {
                crate::notice(format_args!("{} is passed over, as {reason}", path.display()));
            }
            if shaders.is_empty() {
                let cause = "has no .fsh, .shader, .glsl or .frag file, and no Shadertoy export";
                return Err(Error::Invalid(format!("{} {cause}", path.display())));
            }
            files.extend(shaders);
        }
        Ok(files)
    }
}

impl Item {
    /// The name of its precompiled file, without the extension.
    fn output_name(&self) -> String {
        let stem = self.path.file_stem().map(OsStr::to_string_lossy).unwrap_or_default();
        match &self.member {
            Some(shader) => format!("{stem}-{}", shader.id().replace(|it: char| !it.is_alphanumeric(), "_")),
            None => stem.into_owned(),
        }
    }
}

impl std::fmt::Display for Item {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.member.iter().try_for_each(|shader| write!(f, "{shader} of "))?;
        self.path.display().fmt(f)
    }
}

/// Reports each failure, in the order of the shaders, and then a count.
fn for_each(items: &[Item], outcome: &str, work: impl Fn(&Item) -> Result<()> + Sync) -> ExitCode {
    let errors: Vec<_> = items.par_iter().filter_map(|item| work(item).err()).collect();
    errors.iter().for_each(crate::report);
    let (good, all) = (items.len() - errors.len(), items.len());
    crate::say(io::stdout(), format_args!("{good} of {all} shaders {outcome}"));
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
