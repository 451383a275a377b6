//! As much of `ashfx.h` as is timed. Its structures stop where they can, as an older header's would.

use std::ffi::{c_char, c_int, c_void};

use ashfx::Colour;
use ashfx::ash::vk;

pub type Renderer = *mut c_void;

#[repr(C)]
pub struct RendererDesc {
    pub struct_size: usize,
    pub get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    pub instance: vk::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: vk::Device,
    pub queue_family: u32,
    pub api_version: u32,
    pub features: u32,
    pub debug_utils: vk::Bool32,
}

#[repr(C)]
pub struct SurfaceDesc {
    pub struct_size: usize,
    pub name: *const c_char,
    pub size: [u32; 2],
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Recording(u64, u64);

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Uniform(u64, u32);

/// The Rust side has the same, with a handle of its own.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SpriteDraw<S> {
    pub sprite: S,
    pub position: [f32; 2],
    pub scale: [f32; 2],
    pub degrees: f32,
    pub colour: Colour,
}

pub type DrawSprite = unsafe extern "C" fn(Renderer, u64, f32, f32, f32, f32, f32, Colour) -> c_int;
pub type DrawSprites = unsafe extern "C" fn(Renderer, *const SpriteDraw<u64>, usize, usize) -> c_int;
pub type SetUniform = unsafe extern "C" fn(Renderer, Uniform, *const f32, usize) -> c_int;

unsafe extern "C" {
    pub fn ashfx_last_error() -> *const c_char;
    pub fn ashfx_create_renderer(desc: *const RendererDesc, renderer: *mut Renderer) -> c_int;
    pub fn ashfx_create_surface(renderer: Renderer, desc: *const SurfaceDesc, surface: *mut u64) -> c_int;
    pub fn ashfx_create_sprite(
        renderer: Renderer,
        width: u32,
        height: u32,
        rgba: *const u8,
        size: usize,
        desc: *const c_void,
        sprite: *mut u64,
    ) -> c_int;
    pub fn ashfx_decode_shader(renderer: Renderer, file: *const u8, size: usize, shader: *mut u64) -> c_int;
    pub fn ashfx_find_uniform(
        renderer: Renderer,
        shader: u64,
        name: *const c_char,
        uniform: *mut Uniform,
    ) -> c_int;
    pub fn ashfx_begin_canvas_on(renderer: Renderer, surface: u64) -> c_int;
    pub fn ashfx_set_shader(renderer: Renderer, shader: u64) -> c_int;
    pub fn ashfx_set_uniform_f(
        renderer: Renderer,
        uniform: Uniform,
        numbers: *const f32,
        count: usize,
    ) -> c_int;
    pub fn ashfx_draw_sprite_ext(
        renderer: Renderer,
        sprite: u64,
        x: f32,
        y: f32,
        scale_x: f32,
        scale_y: f32,
        degrees: f32,
        colour: Colour,
    ) -> c_int;
    pub fn ashfx_draw_sprites(
        renderer: Renderer,
        draws: *const SpriteDraw<u64>,
        count: usize,
        stride: usize,
    ) -> c_int;
    pub fn ashfx_record(renderer: Renderer, commands: vk::CommandBuffer, recording: *mut Recording) -> c_int;
    pub fn ashfx_submitted(renderer: Renderer, recording: Recording) -> c_int;
    pub fn ashfx_finished(renderer: Renderer, recording: Recording) -> c_int;
}
