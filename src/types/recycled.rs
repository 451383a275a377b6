//! Bytes whose memory goes back to where it came from, since new memory costs far more to fill than old.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, Weak};

use crate::{Error, Result};

/// Keeps the memory of the last of its copies to be dropped.
#[derive(Default)]
pub(crate) struct Recycler(Arc<Mutex<Vec<u8>>>);

impl Recycler {
    pub fn copy_of(&self, from: &[u8]) -> Result<RecycledBytes> {
        let spare = self.0.lock().map(|mut spare| std::mem::take(&mut *spare));
        let mut bytes = spare.ok().filter(|spare| spare.len() == from.len()).unwrap_or_default();
        bytes.clear();
        bytes
            .try_reserve_exact(from.len())
            .map_err(|_| Error::OutOfMemory { call: "reading pixels back" })?;
        bytes.extend_from_slice(from);
        Ok(RecycledBytes { bytes, home: Arc::downgrade(&self.0) })
    }
}

#[derive(Clone, Default)]
pub(crate) struct RecycledBytes {
    bytes: Vec<u8>,
    home: Weak<Mutex<Vec<u8>>>,
}

impl Drop for RecycledBytes {
    fn drop(&mut self) {
        if let Some(home) = self.home.upgrade()
            && let Ok(mut spare) = home.lock()
        {
            std::mem::swap(&mut *spare, &mut self.bytes);
        }
    }
}

impl From<Vec<u8>> for RecycledBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, home: Weak::new() }
    }
}

impl Deref for RecycledBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl DerefMut for RecycledBytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }
}

impl PartialEq for RecycledBytes {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Eq for RecycledBytes {}

impl fmt::Debug for RecycledBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bytes.fmt(f)
    }
}
