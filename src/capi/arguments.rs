//! Checking and reading what C passes: pointers, strings, arrays, enums and structures that can grow.
//!
//! Each `unsafe fn` here asks only for the contract: a pointer is null, or valid for as long as the result is used.

use std::any::type_name;
use std::ffi::{CStr, CString, c_int};
use std::fmt::{self, Debug, Write};

use super::prelude::*;

/// No structure will ever be this large, so such a size was never set.
const MAX_STRUCT_SIZE: usize = 4096;

#[cold]
pub(super) fn invalid(message: impl fmt::Display) -> Error {
    Error::Invalid(message.to_string())
}

#[cold]
pub(super) fn null(name: &str) -> Error {
    invalid(format_args!("`{name}` is null"))
}

fn name_of<T>() -> &'static str {
    type_name::<T>().rsplit("::").next().unwrap_or_default()
}

/// A Vulkan handle that must not be null.
pub(super) fn real<H: vk::Handle + Copy>(handle: H, name: &str) -> Result<H> {
    if handle.is_null() { Err(null(name)) } else { Ok(handle) }
}

/// `None` for zero, which asks for the default.
pub(super) fn given<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

pub(super) fn finite(numbers: &[f32], name: &str) -> Result<()> {
    let is_finite = numbers.iter().all(|number| number.is_finite());
    if is_finite { Ok(()) } else { Err(invalid(format_args!("{name} must be finite, not {numbers:?}"))) }
}

pub(super) unsafe fn optional_text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: the contract.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|error| invalid(format_args!("`{name}` is not UTF-8: {error}")))
}

pub(super) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    // SAFETY: the contract.
    unsafe { optional_text(text, name) }?.ok_or_else(|| null(name))
}

/// The `name` of a description.
pub(super) unsafe fn own_name(name: *const c_char) -> Result<Option<String>> {
    // SAFETY: the contract.
    Ok(unsafe { optional_text(name, "name") }?.map(str::to_owned))
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

pub(super) fn fixed_name(name: &str) -> [c_char; ASHFX_MAX_NAME] {
    let name = &name.as_bytes()[..name.floor_char_boundary(ASHFX_MAX_NAME - 1)];
    std::array::from_fn(|index| name.get(index).map_or(0, |&byte| byte as c_char))
}

/// Checks what can be of `count` items that are `stride` bytes apart. With none, the pointer may be null.
#[inline]
pub(super) fn check_array<T>(items: *const T, count: usize, stride: usize, name: &str) -> Result<()> {
    match count.checked_mul(stride).map(isize::try_from) {
        _ if count == 0 => Ok(()),
        _ if items.is_null() => Err(null(name)),
        Some(Ok(_)) if items.is_aligned() && stride.is_multiple_of(align_of::<T>()) => Ok(()),
        Some(Ok(_)) => Err(invalid(format_args!("`{name}` is not aligned to {} bytes", align_of::<T>()))),
        _ => Err(invalid(format_args!("`{name}` cannot have {count} items"))),
    }
}

#[inline]
pub(super) unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    check_array(items, count, size_of::<T>(), name)?;
    // SAFETY: the contract, and those checks.
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } })
}

/// A fixed number of finite floats.
pub(super) unsafe fn floats<const N: usize>(numbers: *const f32, name: &str) -> Result<[f32; N]> {
    // SAFETY: the contract.
    let numbers: [f32; N] = unsafe { array(numbers.cast(), 1, name) }?[0];
    finite(&numbers, name).map(|()| numbers)
}

pub(super) unsafe fn bytes<'a>(bytes: *const c_void, size: usize, name: &str) -> Result<&'a [u8]> {
    // SAFETY: the contract.
    unsafe { array(bytes.cast(), size, name) }
}

/// The place for a result. It is zeroed, so that a failed call leaves no stray handle there.
pub(super) unsafe fn out<'a, T>(place: *mut T, name: &str) -> Result<&'a mut T> {
    check_array(place, 1, size_of::<T>(), name)?;
    // SAFETY: the contract and that check. Every type of the interface can be zero.
    unsafe {
        place.write_bytes(0, 1);
        Ok(&mut *place)
    }
}

/// One of our enums. It comes as a `MaybeUninit`, which C sees as the enum itself, and which may hold any number.
pub(super) fn member<E: CheckedBitPattern>(value: MaybeUninit<E>) -> Result<E> {
    const { assert!(size_of::<E>() == size_of::<c_int>()) };
    // SAFETY: it is as large, and C has written all its bits.
    let number: c_int = unsafe { std::mem::transmute_copy(&value) };
    bytemuck::checked::try_pod_read_unaligned(&number.to_ne_bytes())
        .map_err(|_| invalid(format_args!("{number} is no {}", name_of::<E>())))
}

/// What one of Vulkan's enums stands for.
pub(super) fn look_up<V: PartialEq + Debug, T: Copy>(value: V, table: &[(V, T)], name: &str) -> Result<T> {
    table.iter().find(|(known, _)| *known == value).map(|&(_, meaning)| meaning).ok_or_else(|| {
        let known: Vec<_> = table.iter().map(|(known, _)| known).collect();
        invalid(format_args!("{name} cannot be {value:?}; it is one of {known:?}"))
    })
}

/// One of Vulkan's enums that goes on to the driver. ash prints a number for those that Vulkan does not define.
pub(super) fn defined<V: Debug>(value: V) -> Result<V> {
    struct Names;
    impl Write for Names {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            if text.starts_with(char::is_alphabetic) { Ok(()) } else { Err(fmt::Error) }
        }
    }
    match write!(Names, "{value:?}") {
        Ok(()) => Ok(value),
        Err(_) => Err(invalid(format_args!("{value:?} is no Vk{}", name_of::<V>()))),
    }
}

/// The `struct_size` that a structure starts with.
unsafe fn size_of_struct<T>(place: *const T) -> Result<usize> {
    check_array(place, 1, size_of::<T>(), name_of::<T>())?;
    // SAFETY: the contract and that check.
    let size = unsafe { place.cast::<usize>().read() };
    if size == 0 || size > MAX_STRUCT_SIZE || !size.is_multiple_of(size_of::<usize>()) {
        let name = name_of::<T>();
        return Err(invalid(format_args!(
            "this {name} has a `struct_size` of {size}; set that to sizeof({name})"
        )));
    }
    Ok(size)
}

/// A structure from a header of any version. What an older one lacks is zero, and so must be what a newer one adds.
pub(super) unsafe fn read<T: Copy>(place: *const T) -> Result<T> {
    let mut whole = MaybeUninit::<T>::zeroed();
    // SAFETY: the contract, by which it has as many bytes as it says. Its fields can hold any bits.
    unsafe {
        let (size, place) = (size_of_struct(place)?, place.cast::<u8>());
        if (size_of::<T>()..size).any(|at| place.add(at).read() != 0) {
            let (name, version) = (name_of::<T>(), env!("CARGO_PKG_VERSION"));
            return Err(invalid(format_args!("this {name} sets fields that are newer than ashfx {version}")));
        }
        place.copy_to_nonoverlapping(whole.as_mut_ptr().cast(), size.min(size_of::<T>()));
        Ok(whole.assume_init())
    }
}

/// Like [`read`], but null gives all defaults.
pub(super) unsafe fn read_or_default<T: Copy>(place: *const T) -> Result<T> {
    // SAFETY: the contract. Every structure can be zero.
    unsafe { if place.is_null() { Ok(std::mem::zeroed()) } else { read(place) } }
}

/// Converts an array of such structures, which are as far apart as the first says.
pub(super) unsafe fn read_each<T: Copy, U>(
    first: *const T,
    count: usize,
    mut convert: impl FnMut(T) -> Result<U>,
) -> Result<Vec<U>> {
    // SAFETY: the contract.
    unsafe {
        let stride = if count == 0 { 0 } else { size_of_struct(first)? };
        check_array(first, count, stride, name_of::<T>())?;
        (0..count).map(|index| convert(read(first.byte_add(index * stride))?)).collect()
    }
}

/// Fills in as much of a structure as the caller's version has, but for its size. What a newer one adds is zeroed.
pub(super) unsafe fn write<T: Copy>(place: *mut T, value: T) -> Result<()> {
    // SAFETY: the contract, by which it has as many bytes as it says.
    unsafe {
        let size = size_of_struct(place)?;
        place.cast::<u8>().write_bytes(0, size);
        place.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), size.min(size_of::<T>()));
        place.cast::<usize>().write(size);
    }
    Ok(())
}

/// Writes as many items as there is room for, and says how many there are.
pub(super) unsafe fn write_list<T>(
    items: impl ExactSizeIterator<Item = T>,
    places: *mut T,
    capacity: usize,
    count: *mut usize,
) -> Result<()> {
    // SAFETY: the contract, and that check.
    unsafe {
        *out(count, "count")? = items.len();
        check_array(places, capacity, size_of::<T>(), "the list")?;
        items.take(capacity).enumerate().for_each(|(index, item)| places.add(index).write(item));
    }
    Ok(())
}

/// One of a list that C walks by index.
pub(super) fn nth<'a, T>(items: &'a [T], index: u32, what: &str) -> Result<&'a T> {
    let count = items.len();
    let missing = || invalid(format_args!("there is no {what} {index} among {count}, numbered from 0"));
    items.get(index as usize).ok_or_else(missing)
}

/// The body of each `ashfx_destroy_` call.
pub(super) fn destroy<T>(object: Option<Box<T>>) -> AshfxStatus {
    guard(|| {
        drop(object);
        Ok(())
    })
}
