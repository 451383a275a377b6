//! Files in a folder that other threads and processes share: writing them whole, bounding a cache, and
//! noticing when they change.

#[cfg(feature = "compiler")]
pub(crate) mod watcher;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// What the name of a file starts and ends with while it is being written.
const DRAFT: [&str; 2] = [".ashfx-", ".draft"];
/// A draft this old was left by a process that was killed.
const ABANDONED: Duration = Duration::from_secs(24 * 60 * 60);

/// Writes a file so that a reader sees all of it or none, making its folder if need be.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // Unlike a temporary file's, these permissions are those of any file that the user makes.
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().prefix(DRAFT[0]).suffix(DRAFT[1]).make_in(folder, create)?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(io::Error::from)
}

/// Notes that a cache's file is still wanted. The time of modification serves, since many systems keep
/// no time of access.
pub(crate) fn mark_used(path: &Path) {
    File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
}

/// Deletes the least recently used of the files that `is_own`, until the rest total `most_bytes` at most
/// and none has been idle for longer than `most_idle`.
///
/// Nothing is locked, and failures are ignored: whoever loses a file to this makes it again.
pub(crate) fn evict(folder: &Path, most_bytes: u64, most_idle: Duration, is_own: impl Fn(&Path) -> bool) {
    let now = SystemTime::now();
    let idle = |used| now.duration_since(used).unwrap_or_default();
    let mut own = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        let is_draft =
            name.to_str().is_some_and(|name| name.starts_with(DRAFT[0]) && name.ends_with(DRAFT[1]));
        if entry.file_type().is_ok_and(|kind| kind.is_file())
            && (is_draft || is_own(&path))
            && let Ok((used, bytes)) = entry.metadata().and_then(|it| Ok((it.modified()?, it.len())))
        {
            if !is_draft {
                own.push((idle(used), bytes, path));
            } else if idle(used) > ABANDONED {
                fs::remove_file(path).ok();
            }
        }
    }
    own.sort();
    let mut total = 0;
    for (idle, bytes, path) in own {
        total += bytes;
        if total > most_bytes || idle > most_idle {
            fs::remove_file(path).ok();
        }
    }
}
