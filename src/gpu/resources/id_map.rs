//! Objects by an id that is a small integer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Hands out the lowest free id. A texture's id is its place in the texture table, so new ones get a place if any is free.
pub(super) struct IdMap<T> {
    entries: Vec<Option<T>>,
    free: BinaryHeap<Reverse<u32>>,
}

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), free: BinaryHeap::new() }
    }
}

impl<T> IdMap<T> {
    pub fn insert(&mut self, value: T) -> u32 {
        let index = self.next_id();
        match self.free.pop() {
            Some(_) => self.entries[index as usize] = Some(value),
            None => self.entries.push(Some(value)),
        }
        index
    }

    /// The id that `insert` would give.
    pub fn next_id(&self) -> u32 {
        self.free.peek().map_or(self.entries.len() as u32, |lowest| lowest.0)
    }

    pub fn remove(&mut self, index: u32) -> Option<T> {
        self.entries[index as usize].take().inspect(|_| self.free.push(Reverse(index)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().flatten()
    }

    pub fn entries_mut(&mut self) -> impl Iterator<Item = (u32, &mut T)> {
        (0..).zip(&mut self.entries).filter_map(|(id, entry)| Some((id, entry.as_mut()?)))
    }

    pub fn get(&self, index: u32) -> &T {
        self.entries[index as usize].as_ref().expect("objects outlive their use")
    }

    pub fn get_mut(&mut self, index: u32) -> &mut T {
        self.entries[index as usize].as_mut().expect("objects outlive their use")
    }
}
