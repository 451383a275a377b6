//! `--set` of an `ash_*` built-in that a GameMaker shader declares. It becomes the ordinary uniform that it
//! would be in GameMaker, under another name.

use std::path::PathBuf;

use ashfx::shader::{Program, Source};
use ashfx::{Error, Result};

use crate::settings::Settings;

/// What a uniform of the shader is called after [`make_ordinary`].
pub fn current_name(program: &Program, name: &str) -> String {
    Some(renamed(name)).filter(|renamed| has(program, renamed)).unwrap_or_else(|| name.to_owned())
}

/// The program, compiled again if the settings set any built-in.
pub fn make_ordinary(program: Program, settings: &Settings) -> Result<Program> {
    let names = settings.uniforms.iter().map(|(name, _)| name.as_str());
    let built_in: Vec<_> = names.filter(|name| name.starts_with("ash_") && !has(&program, name)).collect();
    let stage = |extension: &str| {
        let is_stage =
            |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
        let source = program.source_files().iter().find(is_stage).filter(|_| !built_in.is_empty());
        source.map(|path| Source::read(path).map(|source| rename_in(&source, &built_in))).transpose()
    };
    let (vertex, Some(fragment)) = (stage("vsh")?, stage("fsh")?) else { return Ok(program) };
    // It compiled before, so it must use one of them without declaring it.
    Program::gamemaker(vertex, fragment).map_err(|_| {
        Error::Invalid(format!("to set {}, declare each as a uniform in the shader", built_in.join(", ")))
    })
}

fn has(program: &Program, name: &str) -> bool {
    program.interface().uniforms.iter().any(|uniform| uniform.name == name)
}

fn renamed(name: &str) -> String {
    format!("set_{name}")
}

fn rename_in(source: &Source, names: &[&str]) -> Source {
    let ends_word = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    let rename = |piece: &str| {
        if names.contains(&piece.trim_end_matches(ends_word)) { renamed(piece) } else { piece.to_owned() }
    };
    Source::new(source.name(), source.text().split_inclusive(ends_word).map(rename).collect::<String>())
}
