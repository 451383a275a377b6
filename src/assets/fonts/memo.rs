//! Remembers what was worked out from strings, in bounded memory that is reused.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::types::with_defaults;

/// What an entry counts for besides its bytes and items.
const ENTRY_WEIGHT: usize = 32;
const LEAST_BUDGET: usize = 1 << 15;

with_defaults! {
    /// Maps a key and a string to a value and some items.
    ///
    /// Entries go into the young of two generations. When that is full the old one is dropped and they swap,
    /// so whatever is asked for once a generation survives. Unlike an LRU cache, it allocates nothing for an entry, which
    /// matters for labels that change every frame.
    pub(crate) struct Memo<K, V, T> {
        young: Generation<K, V, T> = Generation::default(),
        old: Generation<K, V, T> = Generation::default(),
        /// The weight that fills a generation.
        budget: usize = LEAST_BUDGET,
        /// The weight that was asked for since the last [`Memo::adapt`].
        asked: usize = 0,
    }
}

with_defaults! {
    /// It starts with room for the least budget, so that a label which changes every frame never makes it grow.
    struct Generation<K, V, T> {
        /// By hash. An entry whose hash another shares is replaced, which costs only time.
        entries: FxHashMap<u64, Remembered<K, V>> =
            FxHashMap::with_capacity_and_hasher(LEAST_BUDGET / ENTRY_WEIGHT, FxBuildHasher),
        text: Vec<u8> = Vec::with_capacity(LEAST_BUDGET),
        items: Vec<T> = Vec::with_capacity(LEAST_BUDGET / 2),
    }
}

struct Remembered<K, V> {
    key: K,
    value: V,
    text: Range<usize>,
    items: Range<usize>,
}

impl<K: Copy + Eq + Hash, V: Copy, T: Copy> Memo<K, V, T> {
    pub fn get(&self, key: K, text: &str) -> Option<V> {
        let hash = FxBuildHasher.hash_one((key, text));
        self.young.find(hash, key, text).or_else(|| self.old.find(hash, key, text)).map(|(value, _)| value)
    }

    /// What is remembered, or else what `make` returns and appends.
    #[inline]
    pub fn get_or_make<E>(
        &mut self,
        key: K,
        text: &str,
        make: impl FnOnce(&mut Vec<T>) -> Result<V, E>,
    ) -> Result<(V, &[T]), E> {
        let hash = FxBuildHasher.hash_one((key, text));
        let (value, items) = match self.young.find(hash, key, text) {
            Some(found) => found,
            None => self.add(hash, key, text, make)?,
        };
        self.asked += ENTRY_WEIGHT + text.len() + items.len();
        Ok((value, &self.young.items[items]))
    }

    #[inline(never)]
    fn add<E>(
        &mut self,
        hash: u64,
        key: K,
        text: &str,
        make: impl FnOnce(&mut Vec<T>) -> Result<V, E>,
    ) -> Result<(V, Range<usize>), E> {
        let Self { young, old, budget, .. } = self;
        if young.weight() >= *budget {
            std::mem::swap(young, old);
            young.clear(*budget);
        }
        let first = young.items.len();
        let value = match old.find(hash, key, text) {
            Some((value, items)) => {
                young.items.extend_from_slice(&old.items[items]);
                value
            }
            None => make(&mut young.items).inspect_err(|_| young.items.truncate(first))?,
        };
        let (start, items) = (young.text.len(), first..young.items.len());
        young.text.extend_from_slice(text.as_bytes());
        let entry = Remembered { key, value, text: start..young.text.len(), items: items.clone() };
        young.entries.insert(hash, entry);
        Ok((value, items))
    }

    /// Makes room for twice what was asked for since the last call, and lets go of more than that slowly.
    pub fn adapt(&mut self) {
        let wanted = 2 * std::mem::take(&mut self.asked);
        self.budget = wanted.max(self.budget - self.budget / 64).max(LEAST_BUDGET);
    }

    pub fn clear(&mut self) {
        self.young.clear(self.budget);
        self.old.clear(self.budget);
    }
}

impl<K: Eq, V: Copy, T> Generation<K, V, T> {
    #[inline]
    fn find(&self, hash: u64, key: K, text: &str) -> Option<(V, Range<usize>)> {
        let entry = self.entries.get(&hash)?;
        (entry.key == key && self.text[entry.text.clone()] == *text.as_bytes())
            .then(|| (entry.value, entry.items.clone()))
    }

    fn weight(&self) -> usize {
        ENTRY_WEIGHT * self.entries.len() + self.text.len() + self.items.len()
    }

    fn clear(&mut self, budget: usize) {
        self.entries.clear();
        self.entries.shrink_to(2 * budget / ENTRY_WEIGHT);
        self.text.clear();
        self.text.shrink_to(2 * budget);
        self.items.clear();
        self.items.shrink_to(2 * budget);
    }
}
