//! Reading and extending a `VkDeviceCreateInfo`: its chain of structures, and its list of extensions.

use std::ffi::{CStr, c_char, c_void};

use ash::vk;

/// How every structure in a chain starts.
pub(super) type Link = *mut vk::BaseOutStructure<'static>;

pub(super) fn link_of(structure: &mut impl vk::ExtendsDeviceCreateInfo) -> Link {
    std::ptr::from_mut(structure).cast()
}

/// Unlike ash's `push_next`, this does not follow a structure's old link, which may dangle or form a cycle.
///
/// # Safety
/// The structures can be written.
pub(super) unsafe fn prepend(
    structures: impl IntoIterator<Item = (Link, bool)>,
    chain: *const c_void,
) -> *mut c_void {
    structures.into_iter().filter(|&(_, wanted)| wanted).fold(chain.cast_mut(), |chain, (link, _)| {
        // SAFETY: the caller's promise.
        unsafe { (*link).p_next = chain.cast() };
        link.cast()
    })
}

/// # Safety
/// The chain stays valid while the iterator is used.
pub(super) unsafe fn links(chain: *const c_void) -> impl Iterator<Item = Link> {
    let real = |link: Link| (!link.is_null()).then_some(link);
    // SAFETY: the caller's promise.
    std::iter::successors(real(chain.cast_mut().cast()), move |&link| real(unsafe { (*link).p_next }))
}

/// # Safety
/// `info` is valid.
pub(super) unsafe fn extensions_of<'a>(info: &vk::DeviceCreateInfo<'a>) -> &'a [*const c_char] {
    match info.enabled_extension_count {
        0 => &[],
        // SAFETY: the caller's promise.
        count => unsafe { std::slice::from_raw_parts(info.pp_enabled_extension_names, count as usize) },
    }
}

/// # Safety
/// Each of `names` ends in a NUL.
pub(super) unsafe fn is_among(names: &[*const c_char], name: &CStr) -> bool {
    // SAFETY: the caller's promise.
    names.iter().any(|&other| unsafe { CStr::from_ptr(other) } == name)
}
