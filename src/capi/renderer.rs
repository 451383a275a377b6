//! The renderer, on a host's device and allocator.

use std::sync::Arc;

use ash::vk::{
    Buffer as VkBuffer, Device as VkDevice, Instance as VkInstance, PhysicalDevice as VkPhysicalDevice,
};
use ash::vk::{
    MemoryPropertyFlags as VkMemoryPropertyFlags, MemoryRequirements as VkMemoryRequirements,
    Result as VkResult,
};

use super::features::{AshfxFeatures, PFN_vkGetInstanceProcAddr, from_bits, load_instance};
use super::prelude::*;
use super::status::Failure;
use crate::{Canvas, Device, HostAllocator, HostDevice, HostMemory, MemoryRequest};
use crate::{Renderer, RendererContext, RendererOptions};

/// Owns sprites, surfaces, shaders and outputs, and turns what is drawn into Vulkan commands. It has at most one open
/// frame, and one open canvas.
pub struct AshfxRenderer {
    pub(super) context: RendererContext,
    pub(super) key: Key,
}

/// The body of a call that changes a renderer.
#[inline(always)]
pub(super) fn with(
    renderer: Option<&mut AshfxRenderer>,
    body: impl FnOnce(&mut RendererContext, Key) -> Result<(), Failure>,
) -> AshfxStatus {
    guard(|| {
        let AshfxRenderer { context, key } = renderer.ok_or_else(|| null("renderer"))?;
        body(context, *key)
    })
}

/// The body of a call that only reads one.
pub(super) fn reading(
    renderer: Option<&AshfxRenderer>,
    body: impl FnOnce(&RendererContext, Key) -> Result<()>,
) -> AshfxStatus {
    guard(|| {
        let AshfxRenderer { context, key } = renderer.ok_or_else(|| null("renderer"))?;
        Ok(body(context, *key)?)
    })
}

/// The body of a call on the open canvas.
#[inline(always)]
pub(super) fn drawing(
    renderer: Option<&mut AshfxRenderer>,
    body: impl FnOnce(&mut Canvas<'_>, Key) -> Result<()>,
) -> AshfxStatus {
    with(renderer, |context, key| Ok(context.draw(|canvas| body(canvas, key))?))
}

/// The same, where no argument needs checking.
#[inline(always)]
pub(super) fn setting(
    renderer: Option<&mut AshfxRenderer>,
    body: impl FnOnce(&mut Canvas<'_>, Key),
) -> AshfxStatus {
    drawing(renderer, |canvas, key| {
        body(canvas, key);
        Ok(())
    })
}

/// An image or a buffer that needs memory.
#[repr(C)]
pub struct AshfxMemoryRequest {
    pub struct_size: usize,
    /// What it is for, for reports and debuggers.
    pub name: *const c_char,
    /// The image, in optimal tiling; null for a buffer.
    pub image: VkImage,
    /// The buffer; null for an image.
    pub buffer: VkBuffer,
    /// As the driver gives them.
    pub requirements: VkMemoryRequirements,
    /// Device-local, or else host-visible and host-coherent.
    pub required_flags: VkMemoryPropertyFlags,
    /// What is faster besides, where a memory type has it.
    pub preferred_flags: VkMemoryPropertyFlags,
    /// The driver would rather that it had a dedicated allocation.
    pub prefers_dedicated: VkBool32,
    /// The driver insists on one.
    pub requires_dedicated: VkBool32,
}

/// What an `AshfxAllocateFn` fills in.
#[repr(C)]
pub struct AshfxMemory {
    pub struct_size: usize,
    /// Anything, such as a `VmaAllocation`. It comes back to the `AshfxFreeFn`.
    pub handle: *mut c_void,
    /// If it had to be host-visible, its first byte, which stays mapped until it is freed.
    pub mapped: *mut c_void,
    /// Those of its memory type.
    pub property_flags: VkMemoryPropertyFlags,
}

/// Finds memory for the image or buffer, BINDS it, and maps it if it must be host-visible. On failure it leaves
/// nothing allocated, and the call that needed the memory fails. It must not call ashfx, or throw.
pub type AshfxAllocateFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        request: *const AshfxMemoryRequest,
        memory: *mut AshfxMemory,
    ) -> VkResult,
>;

/// Takes back memory that the GPU is done with.
pub type AshfxFreeFn = Option<unsafe extern "C" fn(user: *mut c_void, handle: *mut c_void)>;

/// Pointers are kept as addresses, since whether they can cross threads is the host's concern.
struct Callbacks {
    allocate: unsafe extern "C" fn(*mut c_void, *const AshfxMemoryRequest, *mut AshfxMemory) -> VkResult,
    free: unsafe extern "C" fn(*mut c_void, *mut c_void),
    user: usize,
}

impl HostAllocator for Callbacks {
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<HostMemory> {
        use std::ptr::{null_mut, with_exposed_provenance_mut as pointer};
        let Self { allocate, free, user } = *self;
        let name = c_string(request.name);
        let request = AshfxMemoryRequest {
            struct_size: size_of::<AshfxMemoryRequest>(),
            name: name.as_ptr(),
            image: request.image,
            buffer: request.buffer,
            requirements: request.requirements,
            required_flags: request.required,
            preferred_flags: request.preferred,
            prefers_dedicated: request.prefers_dedicated.into(),
            requires_dedicated: request.requires_dedicated.into(),
        };
        let (struct_size, property_flags) = (size_of::<AshfxMemory>(), VkMemoryPropertyFlags::empty());
        let mut memory = AshfxMemory { struct_size, handle: null_mut(), mapped: null_mut(), property_flags };
        let call = "the host's allocator";
        // SAFETY: the contract.
        match unsafe { allocate(pointer(user), &request, &mut memory) } {
            VkResult::SUCCESS => {}
            VkResult::ERROR_OUT_OF_HOST_MEMORY => return Err(Error::OutOfMemory { call }),
            VkResult::ERROR_OUT_OF_DEVICE_MEMORY => return Err(Error::OutOfMemory { call }),
            VkResult::ERROR_DEVICE_LOST => return Err(Error::DeviceLost),
            result => return Err(Error::Vulkan { call, result }),
        }
        let (handle, mapped) = (memory.handle.expose_provenance(), memory.mapped.cast());
        // SAFETY: the contract, by which the callback has done as its type says.
        Ok(unsafe {
            HostMemory::new(memory.property_flags, mapped, move || free(pointer(user), pointer(handle)))
        })
    }
}

/// What a host lends. The first four fields are needed.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxRendererDesc {
    pub struct_size: usize,
    /// Every Vulkan function is found through it, so ashfx links to no loader.
    pub get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    /// Its `apiVersion` is Vulkan 1.1 or later.
    pub instance: VkInstance,
    pub physical_device: VkPhysicalDevice,
    pub device: VkDevice,
    /// The family of the queue that runs the recordings. It must do graphics and compute.
    pub queue_family: u32,
    /// The lesser of the instance's and the device's version. Default: Vulkan 1.1.
    pub api_version: u32,
    /// Those that are really enabled on the device.
    pub features: AshfxFeatures,
    /// The instance has `VK_EXT_debug_utils`, with which objects and timed passes get names.
    pub debug_utils: VkBool32,
    /// With this and `free_memory`, all device memory comes from the host. Default: an allocator of ashfx's own.
    pub allocate_memory: AshfxAllocateFn,
    pub free_memory: AshfxFreeFn,
    /// The `user` of those two.
    pub allocator: *mut c_void,
    /// A trusted folder in which compiled shaders and pipelines are kept between runs. Default: none.
    pub cache_dir: *const c_char,
    /// The side of a texture page that sprites share. Default: 2048.
    pub page_size: u32,
    /// How many textures a draw call can choose from, with descriptor indexing. Default: 16,384.
    pub texture_table: u32,
    /// How many threads compile, the caller's included, so 1 starts none. Default: by the cores.
    pub compile_threads: u32,
}

/// A call of a function that ash could not find would end the process, so two likely mistakes are caught first.
unsafe fn check_functions(host: &HostDevice) -> Result<()> {
    let lacks = |name: &std::ffi::CStr| {
        // SAFETY: the contract.
        unsafe { host.instance.get_device_proc_addr(host.device.handle(), name.as_ptr()) }.is_none()
    };
    if lacks(c"vkGetImageMemoryRequirements2") {
        return Err(Error::Unsupported("Vulkan 1.1; is the instance's `apiVersion` that or later?".into()));
    }
    if host.debug_utils && lacks(c"vkSetDebugUtilsObjectNameEXT") {
        return Err(invalid("`debug_utils` is set, but the instance was created without VK_EXT_debug_utils"));
    }
    Ok(())
}

/// Makes a renderer on the host's device, which must outlive it. Several can share a device, from any threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_create_renderer(
    desc: *const AshfxRendererDesc,
    renderer: *mut *mut AshfxRenderer,
) -> AshfxStatus {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (renderer, desc, usual) = (out(renderer, "renderer")?, read(desc)?, RendererOptions::default());
        let options = RendererOptions {
            page_size: given(desc.page_size).unwrap_or(usual.page_size),
            texture_table: given(desc.texture_table).unwrap_or(usual.texture_table),
            cache_dir: optional_text(desc.cache_dir, "cache_dir")?.map(Into::into),
            compile_threads: desc.compile_threads,
            ..usual
        };
        let instance = load_instance(desc.get_instance_proc_addr, desc.instance)?;
        let host = HostDevice {
            physical_device: real(desc.physical_device, "physical_device")?,
            device: ash::Device::load(instance.fp_v1_0(), real(desc.device, "device")?),
            instance,
            queue_family: desc.queue_family,
            features: from_bits(desc.features, desc.api_version)?,
            allocator: None,
            debug_utils: desc.debug_utils != 0,
        };
        check_functions(&host)?;
        let device = match (desc.allocate_memory, desc.free_memory, desc.allocator.expose_provenance()) {
            (None, None, _) => Device::adopt(host),
            (Some(allocate), Some(free), user) => {
                Device::adopt_with_allocator(host, Arc::new(Callbacks { allocate, free, user }))
            }
            _ => Err(invalid("give both `allocate_memory` and `free_memory`, or neither")),
        };
        let context = RendererContext::new(Renderer::new(&device?, options)?);
        *renderer = Box::into_raw(Box::new(AshfxRenderer { context, key: Key::new() }));
        Ok(())
    })
}

/// Frees a renderer with all that it made, and nothing of the host's. None of its recordings may be running. NULL is
/// ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_destroy_renderer(renderer: Option<Box<AshfxRenderer>>) -> AshfxStatus {
    destroy(renderer)
}

/// Writes the pipelines made so far to the cache folder. Destroying the renderer does too, but reports no failure.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_save_cache(renderer: Option<&mut AshfxRenderer>) -> AshfxStatus {
    with(renderer, |context, _| Ok(context.renderer_mut().save_cache()?))
}
