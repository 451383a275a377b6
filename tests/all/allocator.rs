//! An engine's own allocator, behind `HostAllocator`.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ashfx::ash::vk::{self, MemoryPropertyFlags as Flags};
use ashfx::*;

use crate::common::*;
use crate::engine::*;

/// Gives everything a dedicated allocation.
struct Dedicating {
    device: ash::Device,
    types: vk::PhysicalDeviceMemoryProperties,
    live: Arc<AtomicUsize>,
    /// How many more requests it grants.
    budget: AtomicUsize,
    maps: bool,
    /// Properties that it does not own up to.
    hidden: Flags,
}

impl Dedicating {
    fn new(engine: &Engine) -> Self {
        let HostDevice { instance, physical_device, device, .. } = engine.loan();
        let types = unsafe { instance.get_physical_device_memory_properties(physical_device) };
        Self {
            device,
            types,
            live: Arc::default(),
            budget: usize::MAX.into(),
            maps: true,
            hidden: Flags::empty(),
        }
    }
}

impl HostAllocator for Dedicating {
    unsafe fn allocate(&self, request: &MemoryRequest<'_>) -> Result<HostMemory> {
        let MemoryRequest { image, buffer, requirements, required, .. } = *request;
        if self.budget.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err() {
            return Err(Error::OutOfMemory { call: "the budget" });
        }
        let flags = |index: u32| self.types.memory_types[index as usize].property_flags;
        let suits =
            |&index: &u32| requirements.memory_type_bits >> index & 1 == 1 && flags(index).contains(required);
        let index = (0..self.types.memory_type_count).find(suits).unwrap();
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().image(image).buffer(buffer);
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(requirements.size).memory_type_index(index);
        let (device, live, mut mapped) = (self.device.clone(), self.live.clone(), std::ptr::null_mut());
        unsafe {
            let memory = device.allocate_memory(&info.push_next(&mut dedicated), None).unwrap();
            if image == vk::Image::null() {
                device.bind_buffer_memory(buffer, memory, 0).unwrap();
            } else {
                device.bind_image_memory(image, memory, 0).unwrap();
            }
            if self.maps && required.contains(Flags::HOST_VISIBLE) {
                mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default()).unwrap();
            }
            live.fetch_add(1, Relaxed);
            Ok(HostMemory::new(flags(index) & !self.hidden, mapped.cast(), move || {
                device.free_memory(memory, None);
                live.fetch_sub(1, Relaxed);
            }))
        }
    }
}

fn draw_and_read_back(engine: &Engine, allocator: Arc<Dedicating>) -> Result<()> {
    let device = unsafe { Device::adopt_with_allocator(engine.loan(), allocator) }?;
    let mut renderer = Renderer::new(&device, RendererOptions { page_size: 64, ..Default::default() })?;
    let red = renderer.create_sprite(&image((1, 1), |_, _| RED), SpriteOptions::default())?;
    let surface = renderer.create_surface((2, 1))?;
    renderer.canvas_on(surface).draw(red.at((1.0, 0.0)));
    let readback = renderer.begin_readback(surface, PixelRect::new(0, 0, 2, 1))?;
    engine.flush(&mut renderer)?;
    assert_eq!(renderer.take_readback(readback)?.unwrap().bytes(), [CLEAR, RED].concat());
    Ok(())
}

#[test]
fn each_refusal_is_passed_on_and_all_memory_comes_back() {
    let engine = Engine::new();
    for budget in 0.. {
        let allocator = Arc::new(Dedicating { budget: budget.into(), ..Dedicating::new(&engine) });
        let result = draw_and_read_back(&engine, allocator.clone());
        assert_eq!(allocator.live.load(Relaxed), 0);
        match result {
            Ok(()) => return assert!(budget > 4),
            Err(error) => assert!(matches!(error, Error::OutOfMemory { call: "the budget" }), "{error}"),
        }
    }
}

#[test]
fn memory_that_is_not_device_local_will_do() {
    let engine = Engine::new();
    let allocator = Dedicating { hidden: Flags::DEVICE_LOCAL, ..Dedicating::new(&engine) };
    draw_and_read_back(&engine, Arc::new(allocator)).unwrap();
}

#[test]
fn memory_that_is_not_mapped_or_not_coherent_is_refused() {
    let engine = Engine::new();
    let unmapped = Dedicating { maps: false, ..Dedicating::new(&engine) };
    expect_error(draw_and_read_back(&engine, Arc::new(unmapped)), &["did not map"]);
    let incoherent = Dedicating { hidden: Flags::HOST_COHERENT, ..Dedicating::new(&engine) };
    expect_error(draw_and_read_back(&engine, Arc::new(incoherent)), &["needs", "HOST_COHERENT"]);
}
