//! Reloading shaders when their files are saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use std::{fmt, fs};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::Renderer;
use crate::error::ensure;
use crate::{Error, Result, Shader};

/// An editor saves in several steps, so a file is read only once it has been left alone for this long.
const SETTLE: Duration = Duration::from_millis(50);

/// A handle to something that was loaded from files: a [`Shader`] or a [`Player`](crate::Player).
pub trait Reload: Send + 'static {
    /// The files that it came from. The first is the one to load again.
    fn files(&self, renderer: &Renderer) -> Result<Vec<PathBuf>>;

    /// Loads it again. On failure it is as it was.
    fn reload(&self, renderer: &mut Renderer, path: &Path) -> Result<()>;
}

impl Reload for Shader {
    fn files(&self, renderer: &Renderer) -> Result<Vec<PathBuf>> {
        Ok(renderer.program(*self)?.source_files().to_vec())
    }

    fn reload(&self, renderer: &mut Renderer, path: &Path) -> Result<()> {
        renderer.replace_shader(*self, crate::shader::Program::load(path)?)
    }
}

/// What became of a saved file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reloaded {
    /// The file that was loaded again.
    pub path: PathBuf,
    /// After an error the old code goes on drawing, and the next save is tried.
    pub result: Result<()>,
}

struct Watched {
    handle: Box<dyn Reload>,
    path: PathBuf,
    /// Each file as its folder names it, and as it is once links are followed.
    files: Vec<PathBuf>,
    changed: Option<Instant>,
}

/// Watches the files of shaders and players, and reloads them when they are saved.
///
/// It watches their folders, so it does not matter whether an editor writes in place or renames a new file
/// over the old one.
pub struct HotReload {
    watcher: RecommendedWatcher,
    events: Receiver<(Instant, Event)>,
    watched: Vec<Watched>,
}

impl HotReload {
    /// Starts a watcher, which has a thread of its own.
    pub fn new() -> Result<Self> {
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading a file is an event too.
            if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                sender.send((Instant::now(), event)).ok();
            }
        });
        let watcher = watcher.map_err(|cause| Error::Invalid(format!("files cannot be watched: {cause}")))?;
        Ok(Self { watcher, events, watched: Vec::new() })
    }

    /// Watches a shader or a player that was loaded from a file, until it is freed.
    pub fn watch(&mut self, renderer: &Renderer, handle: impl Reload) -> Result<()> {
        let given = handle.files(renderer)?;
        ensure!(!given.is_empty(), "this shader was not loaded from a file, so there is nothing to watch");
        let mut files = Vec::new();
        for file in &given {
            let failed = |cause| Error::Io { path: file.clone(), cause };
            for spelling in spellings(file).map_err(failed)? {
                let folder = spelling.parent().unwrap_or(&spelling);
                let watching = self.watcher.watch(folder, RecursiveMode::NonRecursive);
                watching.map_err(|cause| failed(std::io::Error::other(cause)))?;
                files.push(spelling);
            }
        }
        self.watched.push(Watched { handle: Box::new(handle), path: files[0].clone(), files, changed: None });
        Ok(())
    }

    /// Reloads what has been saved, and says how that went. Call it once a frame; it never waits for a file.
    pub fn poll(&mut self, renderer: &mut Renderer) -> Vec<Reloaded> {
        for (when, event) in self.events.try_iter() {
            for watched in &mut self.watched {
                let concerns = |path: &PathBuf| watched.files.iter().any(|file| is_part_of(path, file));
                if event.need_rescan() || event.paths.iter().any(concerns) {
                    watched.changed = Some(when);
                }
            }
        }
        let mut reloaded = Vec::new();
        self.watched.retain_mut(|Watched { handle, path, changed, .. }| {
            if changed.take_if(|when| when.elapsed() >= SETTLE).is_none() {
                return true;
            }
            let alive = handle.files(renderer).is_ok();
            reloaded.extend(
                alive.then(|| Reloaded { path: path.clone(), result: handle.reload(renderer, path) }),
            );
            alive
        });
        reloaded
    }
}

fn spellings(file: &Path) -> std::io::Result<[PathBuf; 2]> {
    let absolute = std::path::absolute(file)?;
    let folder = fs::canonicalize(absolute.parent().unwrap_or(&absolute))?;
    Ok([folder.join(file.file_name().unwrap_or_default()), fs::canonicalize(file)?])
}

/// Whether `path` is that file, or a vertex stage beside it, which may appear at any time.
fn is_part_of(path: &Path, file: &Path) -> bool {
    let is_vertex =
        |end: &std::ffi::OsStr| end.eq_ignore_ascii_case("vsh") || end.eq_ignore_ascii_case("vert");
    path == file
        || (path.parent(), path.file_stem()) == (file.parent(), file.file_stem())
            && path.extension().is_some_and(is_vertex)
}

impl fmt::Debug for HotReload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.watched.iter().map(|watched| &watched.path)).finish()
    }
}
