//! An offscreen SDL renderer, held to the same frames in flight as the others.
//!
//! Without a swapchain nothing in SDL would hold the CPU back, so each frame ends with a fence of the API
//! underneath.

use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute_copy;
use std::ptr::null_mut;

use anyhow::{Result, anyhow, ensure};
use sdl3_sys::everything::*;

use crate::common::timing::FRAMES_IN_FLIGHT;

pub const GPU: &CStr = c"gpu";

const GL_RENDERER: u32 = 0x1F01;
const GL_SYNC_GPU_COMMANDS_COMPLETE: u32 = 0x9117;
const GL_WAIT_FAILED: u32 = 0x911D;

/// Turns SDL's `false` into its error message.
pub fn check(succeeded: bool) -> Result<()> {
    // SAFETY: SDL's message is always a valid string.
    if succeeded { Ok(()) } else { Err(anyhow!(unsafe { text(SDL_GetError()) })) }
}

pub fn non_null<T>(pointer: *mut T) -> Result<*mut T> {
    check(!pointer.is_null()).map(|()| pointer)
}

/// # Safety
/// `string` must be null, or end in a zero byte.
unsafe fn text(string: *const c_char) -> String {
    // SAFETY: by the caller's promise.
    if string.is_null() { String::new() } else { unsafe { CStr::from_ptr(string) }.to_string_lossy().into() }
}

/// Owns the whole library, so only one may exist at a time.
struct Session {
    renderer: *mut SDL_Renderer,
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: nothing of SDL's is used after this. It frees textures and windows with their owners.
        unsafe {
            if !self.renderer.is_null() {
                SDL_DestroyRenderer(self.renderer);
            }
            SDL_Quit();
        }
    }
}

enum Api {
    Gpu(*mut SDL_GPUDevice),
    Gl(Gl),
}

struct Gl {
    get_string: unsafe extern "system" fn(u32) -> *const c_char,
    flush: unsafe extern "system" fn(),
    fence_sync: unsafe extern "system" fn(u32, u32) -> *mut c_void,
    client_wait_sync: unsafe extern "system" fn(*mut c_void, u32, u64) -> u32,
    delete_sync: unsafe extern "system" fn(*mut c_void),
}

/// # Safety
/// A GL context must be current, and `F` must be the type of the function called `name`.
unsafe fn gl_function<F>(name: &CStr) -> Result<F> {
    // SAFETY: by the caller's promise.
    unsafe {
        let address = SDL_GL_GetProcAddress(name.as_ptr()).ok_or_else(|| anyhow!("OpenGL lacks {name:?}"))?;
        Ok(transmute_copy(&address))
    }
}

pub struct BackEnd {
    session: Session,
    api: Api,
    /// Of the type that `api` makes; oldest first.
    fences: VecDeque<*mut c_void>,
}

impl BackEnd {
    pub fn new(name: &CStr) -> Result<Self> {
        let mut session = Session { renderer: null_mut() };
        // SAFETY: this is the main thread, each pointer is checked before use, a new GL renderer leaves its
        // context current, and the functions' types are those of the OpenGL specification.
        let api = unsafe {
            check(SDL_SetHint(SDL_HINT_VIDEO_DRIVER, c"offscreen".as_ptr()))?;
            check(SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, c"1".as_ptr()))?;
            // Spares each call a look-up of its handles, as a shipped game would.
            check(SDL_SetHint(SDL_HINT_INVALID_PARAM_CHECKS, c"1".as_ptr()))?;
            check(SDL_Init(SDL_INIT_VIDEO))?;
            if name == GPU {
                session.renderer = non_null(SDL_CreateGPURenderer(null_mut(), null_mut()))?;
                Api::Gpu(non_null(SDL_GetGPURendererDevice(session.renderer))?)
            } else {
                let window = non_null(SDL_CreateWindow(c"".as_ptr(), 64, 64, SDL_WINDOW_HIDDEN))?;
                session.renderer = non_null(SDL_CreateRenderer(window, name.as_ptr()))?;
                Api::Gl(Gl {
                    get_string: gl_function(c"glGetString")?,
                    flush: gl_function(c"glFlush")?,
                    fence_sync: gl_function(c"glFenceSync")?,
                    client_wait_sync: gl_function(c"glClientWaitSync")?,
                    delete_sync: gl_function(c"glDeleteSync")?,
                })
            }
        };
        Ok(Self { session, api, fences: VecDeque::new() })
    }

    /// Valid for as long as `self` is.
    pub fn renderer(&self) -> *mut SDL_Renderer {
        self.session.renderer
    }

    pub fn device_name(&self) -> String {
        // SAFETY: the device or context lives as long as the session, and both give strings or null.
        unsafe {
            text(match &self.api {
                Api::Gl(gl) => (gl.get_string)(GL_RENDERER),
                Api::Gpu(device) => {
                    let properties = SDL_GetGPUDeviceProperties(*device);
                    SDL_GetStringProperty(properties, SDL_PROP_GPU_DEVICE_NAME_STRING, null_mut())
                }
            })
        }
    }

    pub fn submit(&mut self) -> Result<()> {
        // SAFETY: the renderer, and its device or context, live as long as the session.
        let fence = unsafe {
            match &self.api {
                Api::Gpu(device) => {
                    // Without a window, presenting only submits.
                    check(SDL_RenderPresent(self.renderer()))?;
                    let empty = non_null(SDL_AcquireGPUCommandBuffer(*device))?;
                    SDL_SubmitGPUCommandBufferAndAcquireFence(empty).cast()
                }
                Api::Gl(gl) => {
                    check(SDL_FlushRenderer(self.renderer()))?;
                    let fence = (gl.fence_sync)(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
                    (gl.flush)();
                    fence
                }
            }
        };
        self.fences.push_back(non_null(fence)?);
        Ok(())
    }

    pub fn wait_for_slot(&mut self) -> Result<()> {
        self.wait_until_in_flight(FRAMES_IN_FLIGHT - 1)
    }

    pub fn wait_until_in_flight(&mut self, frames: usize) -> Result<()> {
        for fence in self.fences.drain(..self.fences.len().saturating_sub(frames)) {
            // SAFETY: `submit` made the fence through this same API, and it is released only here.
            unsafe {
                match &self.api {
                    Api::Gpu(device) => {
                        check(SDL_WaitForGPUFences(*device, true, &fence.cast(), 1))?;
                        SDL_ReleaseGPUFence(*device, fence.cast());
                    }
                    Api::Gl(gl) => {
                        ensure!(
                            (gl.client_wait_sync)(fence, 0, u64::MAX) != GL_WAIT_FAILED,
                            "a fence failed"
                        );
                        (gl.delete_sync)(fence);
                    }
                }
            }
        }
        Ok(())
    }
}
