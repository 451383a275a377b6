//! Notices when what a path leads to has changed.
//!
//! It looks each path up again and again. The system's notifications follow a folder rather than its name,
//! so they end, unannounced, when a folder on the way is replaced or a link is switched.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, TryRecvError, channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

/// The time between looks. An editor saves in several steps, so a change counts once two looks agree.
const PERIOD: Duration = Duration::from_millis(50);
/// The longest that a file system may give two saves the same time, with some to spare.
const COARSEST_CLOCK: Duration = Duration::from_secs(3);

/// A thread that looks at files, and ends soon after this is dropped.
pub(crate) struct Watcher(Sender<WatchedFiles>);

/// Its files are watched until it is dropped.
pub(crate) struct Watch(Arc<AtomicBool>);

struct WatchedFiles {
    files: Vec<(PathBuf, Option<Snapshot>)>,
    /// Whether the last look found a change.
    changing: bool,
    changed: Weak<AtomicBool>,
}

struct Snapshot {
    identity: Identity,
    /// Only while the times are too coarse and too recent to show another save.
    contents: Option<blake3::Hash>,
}

#[derive(PartialEq)]
struct Identity {
    bytes: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    /// The device, the inode and its time of change, which show a file that was moved or copied here
    /// with its size and its time kept.
    #[cfg(unix)]
    inode: (u64, u64, i64, i64),
}

impl Watcher {
    pub fn new() -> std::io::Result<Self> {
        let (sender, added) = channel();
        std::thread::Builder::new().name("ashfx reload".to_owned()).spawn(move || {
            let mut watched: Vec<WatchedFiles> = Vec::new();
            loop {
                match added.try_recv() {
                    Ok(files) => watched.push(files),
                    Err(TryRecvError::Disconnected) => return,
                    Err(TryRecvError::Empty) => {
                        watched.retain_mut(WatchedFiles::look);
                        std::thread::sleep(PERIOD);
                    }
                }
            }
        })?;
        Ok(Self(sender))
    }

    /// The files need not exist.
    pub fn watch(&self, paths: &[PathBuf]) -> Watch {
        let changed = Arc::default();
        let files = paths.iter().map(|path| (path.clone(), Snapshot::of(path))).collect();
        let files = WatchedFiles { files, changing: false, changed: Arc::downgrade(&changed) };
        self.0.send(files).expect("the thread runs for as long as there is a sender");
        Watch(changed)
    }
}

impl Watch {
    /// Whether any of its files has changed, and then been left alone, since the last call.
    pub fn take_change(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

impl WatchedFiles {
    /// False once nobody wants to know.
    fn look(&mut self) -> bool {
        let Some(changed) = self.changed.upgrade() else { return false };
        let was_changing = std::mem::take(&mut self.changing);
        for (path, before) in &mut self.files {
            let now = Snapshot::of(path);
            self.changing |= match (&*before, &now) {
                (Some(before), Some(now)) => before.differs_from(now),
                (before, now) => before.is_some() != now.is_some(),
            };
            *before = now;
        }
        if was_changing || self.changing {
            changed.store(!self.changing, Ordering::Relaxed);
        }
        true
    }
}

impl Snapshot {
    fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let identity = Identity {
            bytes: file.len(),
            modified: file.modified().ok(),
            created: file.created().ok(),
            #[cfg(unix)]
            inode: (file.dev(), file.ino(), file.ctime(), file.ctime_nsec()),
        };
        let in_doubt = identity.modified.is_some_and(|time| {
            time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() == 0)
                && time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < COARSEST_CLOCK
        });
        let contents = in_doubt.then(|| fs::read(path).ok()).flatten().map(|bytes| blake3::hash(&bytes));
        Some(Self { identity, contents })
    }

    fn differs_from(&self, other: &Self) -> bool {
        self.identity != other.identity || self.contents.zip(other.contents).is_some_and(|(a, b)| a != b)
    }
}
