//! The files that a source's `#include`s name.
//!
//! They are gathered before anything is compiled, and travel with the source. So a cache can tell that one has
//! changed, and a variant or a merge that is compiled later needs no files. Gathering follows every line that looks
//! like an `#include`, and a missing file is an error only if the preprocessor comes to its line.

use std::path::{Component, Path, PathBuf};

use super::Source;

/// How many different files one source may reach.
const MOST_FILES: usize = 1024;
const LONGEST_NAME: usize = 1024;

/// Files are numbered from 1, since 0 is the source itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Includes {
    pub files: Vec<Source>,
    pub links: Vec<Link>,
    /// The files on disk that were looked for, found or not.
    pub paths: Vec<PathBuf>,
}

/// What one name leads to from one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Link {
    pub from: u32,
    pub name: String,
    /// A file's number, or why there is none.
    pub to: Result<u32, String>,
}

/// The name between the quotes or angle brackets that `text` starts with.
pub(super) fn quoted_name(text: &str) -> Option<&str> {
    let line = text.trim_start_matches([' ', '\t']);
    let (close, rest) =
        line.strip_prefix('"').map(|rest| ('"', rest)).or(line.strip_prefix('<').map(|rest| ('>', rest)))?;
    let (end, _) =
        rest.char_indices().take(LONGEST_NAME).find(|&(_, letter)| letter == close || letter == '\n')?;
    (end > 0 && rest[end..].starts_with(close)).then(|| &rest[..end])
}

/// The path of `name` from the folder of `file`, with `.` and `..` worked out and `/` between its parts.
fn beside(file: &str, name: &str) -> String {
    let name = name.replace('\\', "/");
    let mut path = PathBuf::new();
    for part in Path::new(file).with_file_name(name).components() {
        match (part, path.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = path.pop(),
            _ => path.push(part),
        }
    }
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Source {
    /// Supplies what its `#include`s name from memory, or from an engine's own file system. [`Source::read`] takes them
    /// from the disk instead.
    ///
    /// `read` is asked first for the path from the including file's folder, with `..` worked out and `/` between its
    /// parts. If it gives `None`, it is asked for the name as it was written. Every call is made before this returns.
    ///
    /// ```
    /// use ashfx::shader::Source;
    ///
    /// let source = Source::new("fx/fire.frag", "#include \"../lib/noise.glsl\"").with_includes(|path| {
    ///     (path == "lib/noise.glsl").then_some("float noise(float x) { return fract(sin(x) * 43758.5); }")
    /// });
    /// ```
    #[must_use]
    pub fn with_includes<T: AsRef<str>>(self, mut read: impl FnMut(&str) -> Option<T>) -> Self {
        let missing = |path: &str| format!("`{path}` was not supplied");
        let includes = self.gather(
            |file, name| [beside(file, name), beside("", name)].into(),
            |path| read(path).map(|text| Self::new(path, text)).ok_or_else(|| missing(path)),
        );
        self.including(includes)
    }

    /// Takes what its `#include`s name from the disk.
    #[cfg(feature = "compiler")]
    pub(super) fn with_includes_on_disk(self) -> Self {
        let mut paths = Vec::new();
        let includes = self.gather(
            |file, name| {
                // After a link to a folder, `..` does not lead where it seems to.
                let (seeming, real) =
                    (beside(file, name), Path::new(file).with_file_name(name.replace('\\', "/")));
                let real = real
                    .canonicalize()
                    .ok()
                    .filter(|real| Path::new(&seeming).canonicalize().ok().as_ref() != Some(real));
                vec![real.map_or(seeming, |real| real.to_string_lossy().into_owned())]
            },
            |path| match paths.push_mut(PathBuf::from(path)) {
                // A pipe or a device might never end.
                path if !path.is_file() => Err(format!("there is no file {}", path.display())),
                path => Self::read_at_most(path, Self::MAX_BYTES).map_err(|error| error.to_string()),
            },
        );
        self.including(Includes { paths, ..includes })
    }

    /// `places` lists the paths to try for a name in a file. `read` is called once for each path.
    fn gather(
        &self,
        places: impl Fn(&str, &str) -> Vec<String>,
        mut read: impl FnMut(&str) -> Result<Self, String>,
    ) -> Includes {
        let mut includes = Includes::default();
        let mut known = rustc_hash::FxHashMap::from_iter([(beside("", self.name()), Ok(0))]);
        let (mut from, mut next) = (0, Some(self.clone()));
        while let Some(file) = next {
            let after =
                file.text().match_indices("include").map(|(at, word)| &file.text()[at + word.len()..]);
            let mut names: Vec<_> = after.filter_map(quoted_name).collect();
            names.sort_unstable();
            names.dedup();
            for name in names {
                let mut find = |path| {
                    let found = known.entry(path).or_insert_with_key(|path: &String| {
                        if includes.files.len() == MOST_FILES {
                            return Err(format!("a shader may include {MOST_FILES} files at most"));
                        }
                        includes.files.push(read(path)?);
                        Ok(includes.files.len() as u32)
                    });
                    found.clone()
                };
                let mut to = Err(String::new());
                for (attempt, path) in places(file.name(), name).into_iter().enumerate() {
                    to = to.or_else(|first| {
                        find(path).map_err(|reason| if attempt == 0 { reason } else { first })
                    });
                }
                includes.links.push(Link { from, name: name.to_owned(), to });
            }
            (next, from) = (includes.files.get(from as usize).cloned(), from + 1);
        }
        includes
    }

    /// The number and the text of the file that `name` stands for in its file number `from`.
    #[cfg(feature = "compiler")]
    pub(super) fn included(&self, from: u32, name: &str) -> Result<(u32, &Self), &str> {
        const NO_FILES: &str =
            "this text is not from a file; load it from one, or call `Source::with_includes`";
        let Includes { files, links, .. } = self.includes();
        let link = links.iter().find(|link| link.from == from && link.name == name).ok_or(NO_FILES)?;
        match *link.to.as_ref().map_err(String::as_str)? {
            0 => Ok((0, self)),
            number => Ok((number, files.get(number as usize - 1).ok_or(NO_FILES)?)),
        }
    }
}

/// The files that these include as they are now, and those that they would if they were there.
#[cfg(feature = "compiler")]
pub(crate) fn included_by<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let is_code = |path: &&PathBuf| !["json", "ashfx"].contains(&&*super::files::extension(path));
    let sources = files.into_iter().filter(is_code).filter_map(|path| Source::read(path).ok());
    sources.flat_map(|source| source.includes().paths.clone()).collect()
}
