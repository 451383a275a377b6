//! Slow, independent jobs on several threads: [`map`] while the caller waits, and [`Workers`] while it goes on.

mod workers;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

#[cfg(unix)]
pub(crate) use self::workers::stop_workers;
pub(crate) use self::workers::{Task, Urgency, Workers};

/// Fewer jobs than this are not worth starting a thread for.
const JOBS_PER_THREAD: usize = 8;

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Whether [`map`] takes more than one thread for so many items.
pub(crate) fn spreads(items: usize) -> bool {
    items >= 2 * JOBS_PER_THREAD
}

/// `items.map(job)` on at most `threads` threads, this one included; 0 stands for one a core.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], threads: u32, job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = match threads {
        _ if !spreads(items.len()) => 1,
        0 => cores(),
        threads => threads as usize,
    };
    let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(items.len())));
    let work = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && let Some(item) = items.get(index)
        {
            let result = job(item);
            done.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(items.len() / JOBS_PER_THREAD) {
            // A thread that cannot start leaves its share to the others.
            thread::Builder::new().name("ashfx".into()).spawn_scoped(scope, work).ok();
        }
        work();
    });
    let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_unstable_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}
