//! Reloading shaders when their files are saved.

use std::fmt;
use std::path::{Path, PathBuf};

use super::Renderer;
use crate::assets::Shader;
use crate::disk::watcher::{Watch, Watcher};
use crate::error::ensure;
use crate::post::Player;
use crate::shader::{Program, included_by, possible_vertex_stages};
use crate::{Error, Result};

/// A handle to something that was loaded from files: a [`Shader`] or a [`Player`].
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
        renderer.replace_shader(*self, Program::load(path)?)
    }
}

impl Reload for Player {
    fn files(&self, renderer: &Renderer) -> Result<Vec<PathBuf>> {
        Ok(renderer.post.player(*self)?.playback.project().source_files().to_vec())
    }

    fn reload(&self, renderer: &mut Renderer, path: &Path) -> Result<()> {
        let project = renderer.post.player(*self)?.playback.project().load_again(path)?;
        renderer.replace_project(*self, project)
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
    watch: Watch,
}

/// Watches a handle's files, and those that it may come to have: a vertex stage can appear at any time, and a save
/// that does not compile may have included another file.
fn watch_files(watcher: &Watcher, path: &Path, mut files: Vec<PathBuf>) -> Watch {
    files.extend(possible_vertex_stages(path).into_iter().chain([path.to_owned()]));
    files.extend(included_by(&files));
    let mut files: Vec<_> = files.iter().flat_map(std::path::absolute).collect();
    files.sort_unstable();
    files.dedup();
    watcher.watch(&files)
}

/// Watches the files of shaders and players, with those that they include, and reloads them when they are saved.
///
/// It follows their paths, whatever those come to lead to. So an editor may write in place or rename a new
/// file over the old one, a folder on the way may be deleted or replaced, and a link may be switched.
pub struct HotReload {
    watcher: Watcher,
    watched: Vec<Watched>,
}

impl HotReload {
    /// Starts a watcher, which has a thread of its own.
    pub fn new() -> Result<Self> {
        Ok(Self { watcher: Watcher::new().map_err(Error::Watch)?, watched: Vec::new() })
    }

    /// Watches a shader or a player that was loaded from a file, until it is freed.
    pub fn watch(&mut self, renderer: &Renderer, handle: impl Reload) -> Result<()> {
        let files = handle.files(renderer)?;
        ensure!(!files.is_empty(), "this shader was not loaded from a file, so there is nothing to watch");
        let path =
            std::path::absolute(&files[0]).map_err(|cause| Error::Io { path: files[0].clone(), cause })?;
        let watch = watch_files(&self.watcher, &path, files);
        self.watched.retain(|watched| watched.handle.files(renderer).is_ok());
        self.watched.push(Watched { handle: Box::new(handle), path, watch });
        Ok(())
    }

    /// Reloads what has been saved, and says how that went. Call it once a frame; it never waits for a file.
    pub fn poll(&mut self, renderer: &mut Renderer) -> Vec<Reloaded> {
        let mut reloaded = Vec::new();
        self.watched.retain_mut(|Watched { handle, path, watch }| {
            if !watch.take_change() {
                return true;
            }
            let Ok(files) = handle.files(renderer) else { return false };
            // First, so that a save during the reload is not missed.
            *watch = watch_files(&self.watcher, path, files);
            reloaded.push(Reloaded { path: path.clone(), result: handle.reload(renderer, path) });
            true
        });
        reloaded
    }
}

impl fmt::Debug for HotReload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.watched.iter().map(|watched| &watched.path)).finish()
    }
}
