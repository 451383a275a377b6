//! What state was before draws that may yet be lost.
//!
//! A player's frame counter, or which surface holds a pass's history, changes when the draws are listed.
//! If they never run, it must change back.

/// At most one value for each recording that has not been submitted, oldest first.
#[derive(Clone, Debug)]
pub(crate) struct Checkpoints<T>(Vec<(u64, T)>);

impl<T> Default for Checkpoints<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Checkpoints<T> {
    /// Notes the state ahead of a change that goes with the recording of this number. Only the first of
    /// each recording is needed, so it gives back any other.
    pub fn save(&mut self, recording: u64, state: T) -> Option<T> {
        if self.0.last().is_some_and(|&(last, _)| last == recording) {
            return Some(state);
        }
        self.0.push((recording, state));
        None
    }

    /// Takes those of the recordings before this one, which are sure to run.
    pub fn confirm(&mut self, recording: u64) -> impl Iterator<Item = T> {
        let count = self.count_before(recording);
        self.0.drain(..count).map(|(_, state)| state)
    }

    /// Takes those of this recording and the later ones, which are lost. They come newest first, so
    /// restoring each in turn ends at the right state.
    pub fn rewind(&mut self, recording: u64) -> impl Iterator<Item = T> {
        let count = self.count_before(recording);
        self.0.drain(count..).rev().map(|(_, state)| state)
    }

    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, state)| state)
    }

    fn count_before(&self, recording: u64) -> usize {
        self.0.partition_point(|&(number, _)| number < recording)
    }
}
