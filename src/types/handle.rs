//! The small `Copy` values that name resources, and the map from those to what they name.
//!
//! Users hold handles. Each is a `slotmap` key in a private field, so that `slotmap` is no part of the public API.
//!
//! Commands hold ids, which name GPU objects. An id stays valid until the recording that follows its release is done,
//! so a handle can be freed, resized or reloaded while draws with it are pending.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use slotmap::{DefaultKey, SlotMap};

/// Implemented by [`handles!`]. The default value of each names nothing.
pub(crate) trait Handle: Copy {
    fn key(self) -> DefaultKey;
    fn from_key(key: DefaultKey) -> Self;
}

/// Defines handle types.
macro_rules! handles {
    ($($(#[$doc:meta])* $visibility:vis struct $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        $visibility struct $name(slotmap::KeyData);

        impl $name {
            /// The handle as a number, never 0, for a language that cannot hold Rust's types.
            #[inline(always)]
            pub fn to_bits(self) -> u64 {
                self.0.as_ffi()
            }

            /// The inverse of `to_bits`. Any number is safe: one that names nothing gives a stale handle.
            #[inline(always)]
            pub fn from_bits(bits: u64) -> Self {
                Self(slotmap::KeyData::from_ffi(bits))
            }
        }

        impl $crate::types::Handle for $name {
            #[inline(always)]
            fn key(self) -> slotmap::DefaultKey {
                self.0.into()
            }

            fn from_key(key: slotmap::DefaultKey) -> Self {
                Self(slotmap::Key::data(&key))
            }
        }
    )*};
}
pub(crate) use handles;

/// Owns values, and finds nothing for the handle of one that has been removed.
pub(crate) struct HandleMap<H, T>(SlotMap<DefaultKey, T>, PhantomData<H>);

impl<H, T> Default for HandleMap<H, T> {
    fn default() -> Self {
        Self(SlotMap::new(), PhantomData)
    }
}

impl<H: Handle, T> HandleMap<H, T> {
    pub fn insert(&mut self, value: T) -> H {
        H::from_key(self.0.insert(value))
    }

    pub fn remove(&mut self, handle: H) -> Option<T> {
        self.0.remove(handle.key())
    }

    #[inline]
    pub fn get(&self, handle: H) -> Option<&T> {
        self.0.get(handle.key())
    }

    pub fn get_mut(&mut self, handle: H) -> Option<&mut T> {
        self.0.get_mut(handle.key())
    }

    pub fn contains_key(&self, handle: H) -> bool {
        self.0.contains_key(handle.key())
    }

    pub fn keys(&self) -> impl Iterator<Item = H> {
        self.0.keys().map(H::from_key)
    }

    pub fn values(&self) -> slotmap::basic::Values<'_, DefaultKey, T> {
        self.0.values()
    }

    pub fn values_mut(&mut self) -> slotmap::basic::ValuesMut<'_, DefaultKey, T> {
        self.0.values_mut()
    }

    pub fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl<H: Handle, T> Index<H> for HandleMap<H, T> {
    type Output = T;

    fn index(&self, handle: H) -> &T {
        &self.0[handle.key()]
    }
}

impl<H: Handle, T> IndexMut<H> for HandleMap<H, T> {
    fn index_mut(&mut self, handle: H) -> &mut T {
        &mut self.0[handle.key()]
    }
}

/// An image, and its index in the texture table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TextureId(pub u32);

/// One revision of a shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ProgramId(pub u32);

/// A buffer of ours or of a host's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BufferId(pub u32);
