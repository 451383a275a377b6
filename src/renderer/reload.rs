//! Reloading shaders when their files are saved.

use std::fmt;
use std::path::{Path, PathBuf};

use super::Renderer;
use crate::assets::Shader;
use crate::disk::watcher::{Watch, Watcher};
use crate::error::ensure;
use crate::post::Player;
use crate::shader::{Program, possible_vertex_stages};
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

/// Watches the files of shaders and players, and reloads them when they are saved.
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
        let absolute = |path: PathBuf| std::path::absolute(&path).map_err(|cause| Error::Io { path, cause });
        let mut files: Vec<_> = handle.files(renderer)?.into_iter().map(absolute).collect::<Result<_>>()?;
        ensure!(!files.is_empty(), "this shader was not loaded from a file, so there is nothing to watch");
        let path = files[0].clone();
        // A vertex stage may appear at any time.
        files.extend(possible_vertex_stages(&path));
        self.watched.retain(|watched| watched.handle.files(renderer).is_ok());
        self.watched.push(Watched { handle: Box::new(handle), path, watch: self.watcher.watch(&files) });
        Ok(())
    }

    /// Reloads what has been saved, and says how that went. Call it once a frame; it never waits for a file.
    pub fn poll(&mut self, renderer: &mut Renderer) -> Vec<Reloaded> {
        let mut reloaded = Vec::new();
        self.watched.retain(|Watched { handle, path, watch }| {
            if !watch.take_change() {
                return true;
            }
            let alive = handle.files(renderer).is_ok();
            if alive {
                reloaded.push(Reloaded { path: path.clone(), result: handle.reload(renderer, path) });
            }
            alive
        });
        reloaded
    }
}

impl fmt::Debug for HotReload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.watched.iter().map(|watched| &watched.path)).finish()
    }
}
