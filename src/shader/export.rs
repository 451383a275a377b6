//! The shaders in a file of Shadertoy's JSON, as the site exports it and as its API returns it.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::compile::{self, Compile};
use super::files::FileKind;
use super::{Program, Project, ShaderError, Source, tabs};

/// A file of Shadertoy's JSON, which may hold all of an author's shaders. Reading it compiles nothing.
///
/// ```no_run
/// for shader in ashfx::shader::Export::read("all.json")?.shaders() {
///     println!("{shader} has {} passes", shader.compile()?.passes().len());
/// }
/// # Ok::<(), ashfx::shader::ShaderError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Export {
    file: String,
    shaders: Vec<ExportedShader>,
}

/// One shader of an [`Export`]. `Display` gives its name and its id.
#[derive(Clone, Debug)]
pub struct ExportedShader {
    pub(super) json: Value,
    /// What messages call its file.
    pub(super) file: String,
    /// Whether the file holds others.
    pub(super) is_one_of_many: bool,
    id: String,
    name: String,
    files: Vec<PathBuf>,
}

impl Export {
    /// The largest file that is read. Each tab in it is held to [`Source::MAX_BYTES`].
    pub const MAX_BYTES: usize = 64 << 20;

    /// Reads a file, in any encoding that [`Source::read`] does.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, ShaderError> {
        let path = path.as_ref();
        let mut export = Self::parse(&Source::read_at_most(path, Self::MAX_BYTES)?)?;
        export.shaders.iter_mut().for_each(|shader| shader.files.push(path.to_owned()));
        Ok(export)
    }

    /// Parses the text of an export, in the site's form or its API's.
    pub fn parse(json: &Source) -> Result<Self, ShaderError> {
        let refuse = |reason: String| ShaderError::unusable(json.name(), reason);
        let root = serde_json::from_str(json.text());
        let root = root.map_err(|error| refuse(format!("this is not JSON: {error}")))?;
        let all = match unwrapped(root) {
            Value::Array(all) if all.is_empty() => return Err(refuse("this holds no shaders".into())),
            Value::Array(all) => all,
            only => vec![only],
        };
        let is_one_of_many = all.len() > 1;
        let shaders = (1..).zip(all.into_iter().map(unwrapped)).map(|(place, shader): (u32, _)| {
            let info = |key| shader["info"][key].as_str().filter(|it| !it.is_empty()).map(str::to_owned);
            ExportedShader {
                id: info("id").unwrap_or_else(|| place.to_string()),
                name: info("name").unwrap_or_else(|| json.stem()),
                json: shader,
                file: json.name().to_owned(),
                is_one_of_many,
                files: Vec::new(),
            }
        });
        Ok(Self { file: json.name().to_owned(), shaders: shaders.collect() })
    }

    /// Its shaders, in the file's order. There is at least one.
    pub fn shaders(&self) -> &[ExportedShader] {
        &self.shaders
    }

    /// The shader with this id, or else with this name. A name's case counts only where it tells two apart.
    ///
    /// # Errors
    /// If there is none, or more than one. The error lists those to choose from.
    pub fn find(&self, name_or_id: &str) -> Result<&ExportedShader, ShaderError> {
        let loosely = |name: &str| name.trim().to_lowercase();
        let rules: [&dyn Fn(&ExportedShader) -> bool; 3] =
            [&|shader| shader.id == name_or_id, &|shader| shader.name == name_or_id, &|shader| {
                loosely(&shader.name) == loosely(name_or_id)
            }];
        for rule in rules {
            match self.shaders.iter().filter(|shader| rule(shader)).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => return Ok(only),
                ref many => {
                    let problem = format!("{} shaders are called `{name_or_id}`; choose by id", many.len());
                    return Err(self.listing(&problem, many.iter().copied()));
                }
            }
        }
        Err(self.listing(&format!("no shader has the name or id `{name_or_id}`; it holds"), &self.shaders))
    }

    fn only(&self) -> Result<&ExportedShader, ShaderError> {
        let [only] = &self.shaders[..] else {
            let problem = format!(
                "this holds {} shaders; give one's name or id to `--name` or `Project::load_named`",
                self.shaders.len()
            );
            return Err(self.listing(&problem, &self.shaders));
        };
        Ok(only)
    }

    fn listing<'a>(
        &self,
        problem: &str,
        shaders: impl IntoIterator<Item = &'a ExportedShader>,
    ) -> ShaderError {
        let lines: Vec<_> = shaders.into_iter().map(ToString::to_string).collect();
        ShaderError::unusable(&self.file, format!("{problem}:\n  {}", lines.join("\n  ")))
    }
}

/// Without the object that the API puts around a shader, or the site around a list of them.
fn unwrapped(mut json: Value) -> Value {
    match ["Shader", "shaders"].into_iter().find(|key| json.get(key).is_some()) {
        Some(wrapper) => json[wrapper].take(),
        None => json,
    }
}

impl ExportedShader {
    /// The site's id for it, which ends its address there. Without one, its place in the file, from 1.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The title that its author gave it, or else its file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Compiles its passes.
    pub fn compile(&self) -> Result<Project, ShaderError> {
        self.compile_with(&Program::compile)
    }

    pub(super) fn compile_with(&self, compile: Compile) -> Result<Project, ShaderError> {
        let (passes, notices) = tabs::import(self, compile)?;
        let (name, files) = (self.name.clone(), self.files.clone());
        Ok(Project { name, passes, notices, files, chosen: self.is_one_of_many.then(|| self.id.clone()) })
    }
}

impl std::fmt::Display for ExportedShader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} (id {})", self.name, self.id)
    }
}

impl Project {
    /// Compiles the text of an export of one shader, in the site's form or its API's.
    pub fn from_json(json: &Source) -> Result<Self, ShaderError> {
        Export::parse(json)?.only()?.compile()
    }

    /// Loads one shader of an exported `.json`, which [`Export::find`] picks by its name or id.
    pub fn load_named(path: impl AsRef<Path>, name_or_id: &str) -> Result<Self, ShaderError> {
        Export::read(path)?.find(name_or_id)?.compile()
    }

    /// Loads the same shader from this file, as it is now.
    pub(crate) fn load_again(&self, path: &Path) -> Result<Self, ShaderError> {
        self.chosen.as_ref().map_or_else(|| Self::load(path), |id| Self::load_named(path, id))
    }
}

pub(super) fn load(path: &Path, kind: FileKind, compile: Compile) -> Result<Project, ShaderError> {
    match kind {
        FileKind::Export => Export::read(path)?.only()?.compile_with(compile),
        _ => Project::from_program(compile::load(path, kind, compile)?),
    }
}
