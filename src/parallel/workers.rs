//! Threads that compile while frames go on.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// The most jobs of one urgency that wait for a thread.
const MAX_QUEUED: usize = 2048;
/// A guess begins this long after it was made, and after the caller last waited for the compiler. So it does not slow a
/// start, and a short program has ended by then.
const GUESS_DELAY: Duration = Duration::from_millis(100);
/// The processor time that guesses may take in one go. Those that are left are dropped.
const GUESS_BUDGET: Duration = Duration::from_secs(30);
/// It takes this many seconds to earn one second of that budget back.
const REFILL: u32 = 8;
/// Each takes a driver's memory, and more would gain little.
const MAX_GUESSING_THREADS: usize = 12;

/// Which jobs go first. Those of one urgency go in the order in which they came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Urgency {
    /// Frames are making do without it.
    Wanted,
    /// The rest are guesses.
    Likely,
    Possible,
    Unlikely,
}

/// Threads that start when there is work, and end when there is none. Dropping this waits only for running jobs.
pub(crate) struct Workers(Arc<Shared>);

/// See [`Workers::hold_guesses`].
pub(crate) struct Hold(Arc<Shared>);

struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
    max_threads: usize,
}

#[derive(Default)]
struct Queue {
    /// For each urgency, the jobs and when they came.
    lanes: [VecDeque<(Weak<dyn Run>, Instant)>; 4],
    handles: Vec<JoinHandle<()>>,
    /// How many threads there are, how many of those have a job, and how many of those a guess.
    threads: usize,
    busy: usize,
    guessing: usize,
    /// When the budget for guesses will be whole again.
    refilled: Option<Instant>,
    holds: usize,
    /// When the caller last ended work that it had to wait for.
    last_wait: Option<Instant>,
    /// The caller wants all of it done, however long that takes.
    is_awaited: bool,
}

/// The result of a job. Dropping it cancels the job unless that has begun, and never waits.
pub(crate) struct Task<T>(Arc<Job<T>>);

struct Job<T> {
    state: Mutex<State<T>>,
    ended: Condvar,
}

enum State<T> {
    /// With the greatest urgency at which it has been queued.
    Waiting(Box<dyn FnOnce() -> T + Send>, Option<Urgency>),
    Running,
    /// Without a result if it was cancelled or panicked.
    Ended(Option<T>),
}

trait Run: Send + Sync {
    fn run(&self);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How many jobs are running in the whole process, and whether it is exiting.
static RUNNING: Mutex<(usize, bool)> = Mutex::new((0, false));
static JOB_ENDED: Condvar = Condvar::new();

fn run_unless_stopped(job: Arc<dyn Run>) {
    match &mut *lock(&RUNNING) {
        (_, true) => return,
        (running, false) => *running += 1,
    }
    job.run();
    drop(job);
    lock(&RUNNING).0 -= 1;
    JOB_ENDED.notify_all();
}

/// For a process that is exiting: waits for the running jobs of all workers, and lets no other begin.
#[cfg(unix)]
pub(crate) fn stop_workers() {
    // A job that waits for the exiting thread, or is that thread, never ends.
    const PATIENCE: Duration = Duration::from_secs(20);
    let mut state = lock(&RUNNING);
    state.1 = true;
    drop(JOB_ENDED.wait_timeout_while(state, PATIENCE, |(running, _)| *running > 0));
}

impl<T: Send> Run for Job<T> {
    fn run(&self) {
        let mut state = lock(&self.state);
        match std::mem::replace(&mut *state, State::Running) {
            State::Waiting(work, _) => {
                drop(state);
                let result = catch_unwind(AssertUnwindSafe(work)).ok();
                *lock(&self.state) = State::Ended(result);
                self.ended.notify_all();
            }
            other => *state = other,
        }
    }
}

impl<T: Send + 'static> Task<T> {
    /// It runs once it has been given to [`Workers::queue`].
    pub fn new(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Arc::new(Job { state: Mutex::new(State::Waiting(Box::new(work), None)), ended: Condvar::new() }))
    }

    pub fn has_ended(&self) -> bool {
        matches!(*lock(&self.0.state), State::Ended(_))
    }

    /// Keeps the job from beginning, and says whether that was in time.
    pub fn cancel(&self) -> bool {
        let mut state = lock(&self.0.state);
        let is_waiting = matches!(*state, State::Waiting(..));
        if is_waiting {
            *state = State::Ended(None);
        }
        is_waiting
    }

    /// Waits for a job that has begun. One that has not is cancelled, since the caller is no slower at it.
    pub fn finish(self) -> Option<T> {
        self.cancel();
        let state = self.0.ended.wait_while(lock(&self.0.state), |state| matches!(state, State::Running));
        match &mut *state.unwrap_or_else(PoisonError::into_inner) {
            State::Ended(result) => result.take(),
            _ => None,
        }
    }
}

impl Workers {
    /// `threads` counts the caller's, so 1 means none. With 0, guesses leave the game a quarter of the
    /// cores, and at least two if there are three.
    pub fn new(threads: u32) -> Self {
        let cores = super::cores();
        let max_threads = match threads {
            0 => (cores - (cores / 4).max(2).min(cores - 1)).min(MAX_GUESSING_THREADS) + 1,
            threads => threads as usize - 1,
        };
        Self(Arc::new(Shared { queue: Mutex::default(), changed: Condvar::new(), max_threads }))
    }

    /// Has a task run, or run sooner than it would have. Says whether it will: there may be no thread or no room.
    pub fn queue<T: Send + 'static>(&self, task: &Task<T>, urgency: Urgency) -> bool {
        let mut state = lock(&task.0.state);
        let State::Waiting(_, queued) = &mut *state else { return true };
        if queued.is_some_and(|queued| queued <= urgency) {
            return true;
        }
        let mut queue = lock(&self.0.queue);
        let lane = &mut queue.lanes[urgency as usize];
        if lane.len() == MAX_QUEUED {
            lane.retain(|(job, _)| job.strong_count() > 0);
        }
        let (is_first, is_full) = (lane.is_empty(), lane.len() == MAX_QUEUED);
        let is_held = urgency != Urgency::Wanted && queue.holds > 0 && self.0.max_threads > 0;
        if is_full || !(is_held || self.0.offer_thread(&mut queue, is_first)) {
            return false;
        }
        let job = Arc::downgrade(&task.0);
        queue.lanes[urgency as usize].push_back((job, Instant::now()));
        *queued = Some(urgency);
        true
    }

    /// No guess begins while the result lives, nor just after.
    pub fn hold_guesses(&self) -> Hold {
        lock(&self.0.queue).holds += 1;
        Hold(self.0.clone())
    }

    /// Whether any guess has begun, so that the start is over.
    pub fn has_guessed(&self) -> bool {
        let queue = lock(&self.0.queue);
        queue.guessing > 0 || queue.refilled.is_some()
    }

    /// Waits until every job has ended.
    pub fn wait(&self) {
        let mut queue = lock(&self.0.queue);
        queue.is_awaited = true;
        self.0.changed.notify_all();
        let ended = self.0.changed.wait_while(queue, |queue| queue.threads > 0);
        ended.unwrap_or_else(PoisonError::into_inner).is_awaited = false;
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut queue = lock(&self.0.queue);
        (queue.holds, queue.last_wait) = (queue.holds - 1, Some(Instant::now()));
        if queue.holds == 0 && queue.lanes.iter().any(|lane| !lane.is_empty()) {
            self.0.offer_thread(&mut queue, true);
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let mut queue = lock(&self.0.queue);
        queue.lanes = Default::default();
        let handles = std::mem::take(&mut queue.handles);
        drop(queue);
        self.0.changed.notify_all();
        handles.into_iter().for_each(|handle| _ = handle.join());
    }
}

impl Shared {
    /// Sees to it that a thread looks at the queue, and says whether there is one. Starting a thread is slow, so
    /// the caller does that only for the `first` job of a lane, and each thread then starts the next.
    fn offer_thread(self: &Arc<Self>, queue: &mut Queue, first: bool) -> bool {
        if first && queue.busy < queue.threads {
            self.changed.notify_all();
        } else if first && queue.threads < self.max_threads {
            for ended in queue.handles.extract_if(.., |handle| handle.is_finished()) {
                _ = ended.join();
            }
            let shared = self.clone();
            if let Ok(handle) = thread::Builder::new().name("ashfx".into()).spawn(move || shared.work()) {
                queue.handles.push(handle);
                queue.threads += 1;
            }
        }
        queue.threads > 0
    }

    /// How many lanes may be taken from. One thread stays free for what is wanted, if there are two.
    fn open_lanes(&self, queue: &Queue) -> usize {
        let may_guess = queue.holds == 0 && queue.guessing < (self.max_threads - 1).max(1);
        if may_guess { queue.lanes.len() } else { 1 }
    }

    /// When the next job may begin, and in which lane it is.
    fn next(&self, queue: &Queue, now: Instant) -> Option<(Instant, usize)> {
        let lanes = queue.lanes[..self.open_lanes(queue)].iter().zip(0..);
        let due = |queued: Instant, lane| match lane == 0 || queue.is_awaited {
            true => now,
            false => now.max(queued.max(queue.last_wait.unwrap_or(queued)) + GUESS_DELAY),
        };
        lanes.filter_map(|(lane, index)| Some((due(lane.front()?.1, index), index))).min()
    }

    fn work(self: &Arc<Self>) {
        let (mut queue, mut now) = (lock(&self.queue), Instant::now());
        while let Some((due, lane)) = self.next(&queue, now) {
            if due > now {
                queue = self.changed.wait_timeout(queue, due - now).unwrap_or_else(PoisonError::into_inner).0;
            } else if lane > 0 && !queue.is_awaited && queue.refilled > Some(now + GUESS_BUDGET * REFILL) {
                queue.lanes[lane].clear();
            } else if let Some(job) = queue.lanes[lane].pop_front().and_then(|(job, _)| job.upgrade()) {
                let guess = usize::from(lane > 0);
                (queue.busy, queue.guessing) = (queue.busy + 1, queue.guessing + guess);
                if self.next(&queue, now).is_some() {
                    self.offer_thread(&mut queue, true);
                }
                drop(queue);
                run_unless_stopped(job);
                queue = lock(&self.queue);
                (queue.busy, queue.guessing) = (queue.busy - 1, queue.guessing - guess);
                if lane > 0 {
                    queue.refilled = queue.refilled.max(Some(now)).map(|time| time + now.elapsed() * REFILL);
                }
            }
            now = Instant::now();
        }
        queue.threads -= 1;
        if queue.threads == 0 {
            self.changed.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn urgent_jobs_go_first_and_dropped_ones_never() {
        let (workers, (open, gate), (note, notes)) = (Workers::new(2), channel(), channel());
        let first = Task::new(move || gate.recv().unwrap());
        assert!(workers.queue(&first, Urgency::Wanted));
        let urgencies = [Urgency::Possible, Urgency::Possible, Urgency::Likely, Urgency::Wanted];
        let mut tasks = Vec::from_iter(urgencies.into_iter().enumerate().map(|(index, urgency)| {
            let note = note.clone();
            let task = Task::new(move || note.send(index).unwrap());
            assert!(workers.queue(&task, urgency));
            task
        }));
        workers.queue(&tasks[1], Urgency::Wanted);
        tasks.remove(3);
        let hold = workers.hold_guesses();
        open.send(7).unwrap();
        assert_eq!(notes.recv(), Ok(1));
        workers.wait();
        assert!(notes.try_recv().is_err());
        drop(hold);
        workers.wait();
        assert_eq!((Vec::from_iter(notes.try_iter()), first.finish()), (vec![2, 0], Some(7)));
    }

    #[test]
    fn one_thread_means_the_callers_alone() {
        let task = Task::new(|| 1);
        assert!(!Workers::new(1).queue(&task, Urgency::Wanted));
        assert_eq!(task.finish(), None);
    }

    #[test]
    fn the_queue_is_bounded_and_a_panic_spares_the_rest() {
        let (workers, tasks) =
            (Workers::new(2), Vec::from_iter((0..=MAX_QUEUED).map(|it| Task::new(move || 6 / it))));
        let (open, gate) = channel::<()>();
        let first = Task::new(move || gate.recv());
        workers.queue(&first, Urgency::Wanted);
        assert_eq!(tasks.iter().filter(|task| workers.queue(task, Urgency::Likely)).count(), MAX_QUEUED);
        drop(open);
        workers.wait();
        assert_eq!(Vec::from_iter(tasks.into_iter().take(3).map(Task::finish)), [None, Some(6), Some(3)]);
    }
}
