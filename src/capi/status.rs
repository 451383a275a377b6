//! Statuses, their messages, and the log.

use std::cell::RefCell;
use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{PoisonError, RwLock};

use super::prelude::*;
use crate::shader::ShaderError;

/// What a call returns. Only success is zero, and later versions may add others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum AshfxStatus {
    /// It worked.
    Ok = 0,
    /// A null pointer, a bad enum, size or string, or a call out of order. The cure is a change to the calling code.
    Invalid = 1,
    /// A handle is zero, was freed, or is another renderer's.
    StaleHandle = 2,
    /// Host or device memory ran out. The call can be tried again.
    OutOfMemory = 3,
    /// The device was lost. Destroy the renderer.
    DeviceLost = 4,
    /// Any other failure of a Vulkan call.
    Vulkan = 5,
    /// The device cannot do this, or was created without a feature that it needs.
    Unsupported = 6,
    /// This library was built without the Cargo feature that the call needs.
    #[allow(dead_code, reason = "a full build lacks nothing")]
    NotBuilt = 7,
    /// A shader does not compile or load, or does not suit the vertices.
    Shader = 8,
    /// A shader has no such uniform, sampler or buffer, or was given the wrong values for it.
    Uniform = 9,
    /// A file could not be read or written.
    File = 10,
    /// An image or a font could not be decoded.
    Data = 11,
    /// A size, a count or a number is outside its limits.
    Limit = 12,
    /// A Shadertoy project reads media that it has not been given.
    MissingMedia = 13,
    /// A bug in ashfx. Memory is intact, but the renderer may no longer draw correctly.
    Panic = 14,
}

/// Why a call failed, as C is told.
pub(super) struct Failure(AshfxStatus, String);

impl From<&Error> for Failure {
    #[cold]
    fn from(error: &Error) -> Self {
        use AshfxStatus as Status;
        let status = match error {
            Error::Stale(what) => {
                return Self(
                    Status::StaleHandle,
                    format!("this {what} is zero, was freed, or is another renderer's"),
                );
            }
            Error::OutOfMemory { .. } => Status::OutOfMemory,
            Error::DeviceLost => Status::DeviceLost,
            Error::Vulkan { .. } => Status::Vulkan,
            Error::MissingFeature(_) | Error::Unsupported(_) => Status::Unsupported,
            Error::Io { .. } | Error::Shader(ShaderError::Read { .. }) => Status::File,
            Error::Shader(_) | Error::MissingAttribute { .. } => Status::Shader,
            Error::Uniform { .. } => Status::Uniform,
            Error::Image { .. } | Error::Texture { .. } | Error::Font { .. } => Status::Data,
            Error::Size { .. } | Error::TooMany { .. } | Error::OutOfRange { .. } => Status::Limit,
            Error::FrameTooLarge(_) => Status::Limit,
            Error::MissingMedia { name, reader } => {
                return Self(
                    Status::MissingMedia,
                    format!("{reader} `{name}`; supply that with `ashfx_set_player_media`"),
                );
            }
            _ => Status::Invalid,
        };
        Self(status, error.to_string())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}

impl From<ShaderError> for Failure {
    fn from(error: ShaderError) -> Self {
        Error::from(error).into()
    }
}

#[cfg(not(all(feature = "compiler", feature = "text")))]
impl Failure {
    pub fn not_built(feature: &str, cure: &str) -> Self {
        Self(AshfxStatus::NotBuilt, format!("this library was built without the `{feature}` feature; {cure}"))
    }
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Runs the body of a call. Success touches neither the message nor the log.
#[inline(always)]
pub(super) fn guard(body: impl FnOnce() -> Result<(), Failure>) -> AshfxStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => AshfxStatus::Ok,
        Ok(Err(failure)) => fail(failure),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            fail(Failure(AshfxStatus::Panic, format!("a bug in ashfx: {}", text.unwrap_or("it panicked"))))
        }
    }
}

#[cold]
#[inline(never)]
fn fail(Failure(status, message): Failure) -> AshfxStatus {
    let message = c_string(&message);
    // A destructor of the host's may call while the thread ends, and then there is nowhere to keep the message.
    LAST_ERROR.try_with(|last| last.replace(message.clone())).ok();
    LISTENER.tell(AshfxLogLevel::Error, &message);
    status
}

/// The message of this thread's last call that failed, in UTF-8, or else an empty string. It lasts until another of
/// this thread's calls fails.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// How much a message matters.
#[derive(Clone, Copy)]
#[repr(C)]
pub enum AshfxLogLevel {
    /// A call has failed.
    Error = 0,
    /// Probably a mistake, such as a sampler that was never set.
    Warning = 1,
    /// Worth knowing, such as the time that a pipeline took.
    Info = 2,
}

/// Takes a message, on any thread that calls ashfx or compiles for it. It must not call ashfx.
pub type AshfxLogFn =
    Option<unsafe extern "C" fn(user: *mut c_void, level: AshfxLogLevel, message: *const c_char)>;

/// The callback, and the address of its data.
struct Listener(RwLock<(AshfxLogFn, usize)>);

static LISTENER: Listener = Listener(RwLock::new((None, 0)));

impl Listener {
    fn tell(&self, level: AshfxLogLevel, message: &CString) {
        // The lock is held, so that a callback which has been replaced is no longer running.
        let listener = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let (Some(callback), user) = *listener {
            // SAFETY: the contract.
            unsafe { callback(std::ptr::with_exposed_provenance_mut(user), level, message.as_ptr()) };
        }
    }
}

impl log::Log for Listener {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let level =
            if record.level() <= log::Level::Warn { AshfxLogLevel::Warning } else { AshfxLogLevel::Info };
        self.tell(level, &c_string(&record.args().to_string()));
    }

    fn flush(&self) {}
}

/// Sends warnings, notes and the message of every failed call to `callback`, for the whole process. NULL stops that.
/// Without one, nothing is printed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_log_callback(callback: AshfxLogFn, user: *mut c_void) -> AshfxStatus {
    guard(|| {
        *LISTENER.0.write().unwrap_or_else(PoisonError::into_inner) = (callback, user.expose_provenance());
        // A program that is partly in Rust may have a logger already, which then keeps the warnings.
        if log::set_logger(&LISTENER).is_ok() {
            log::set_max_level(log::LevelFilter::Info);
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("lost {}", std::hint::black_box(3))), AshfxStatus::Panic);
        assert_eq!(guard(|| Ok(())), AshfxStatus::Ok);
        // SAFETY: the message lasts until the next failure.
        assert_eq!(unsafe { std::ffi::CStr::from_ptr(ashfx_last_error()) }, c"a bug in ashfx: lost 3");
    }
}
