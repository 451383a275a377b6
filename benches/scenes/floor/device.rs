//! The Vulkan device, with one queue.

use anyhow::{Context, Result};
use ash::vk;

pub struct Gpu {
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub queue_family: u32,
    pub name: String,
    pub nanoseconds_a_tick: f32,
    memory: vk::PhysicalDeviceMemoryProperties,
    instance: ash::Instance,
    _library: ash::Entry,
}

impl Gpu {
    /// Opens a Vulkan 1.3 device, a discrete one if there is one.
    pub fn new() -> Result<Self> {
        // SAFETY: the system's loader is trusted, and is kept loaded for as long as its objects live. Every
        // handle comes from this instance, and Vulkan 1.3 guarantees the two features.
        unsafe {
            let library = ash::Entry::load().context("cannot load Vulkan")?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = library.create_instance(&info, None).context("no Vulkan driver")?;

            let (physical, properties) = instance
                .enumerate_physical_devices()?
                .into_iter()
                .map(|physical| (physical, instance.get_physical_device_properties(physical)))
                .filter(|(_, properties)| properties.api_version >= vk::API_VERSION_1_3)
                .min_by_key(|(_, properties)| match properties.device_type {
                    vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                    vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
                    _ => 2,
                })
                .context("no device has Vulkan 1.3")?;
            let queue_family = instance
                .get_physical_device_queue_family_properties(physical)
                .iter()
                .position(|it| {
                    it.queue_flags.contains(vk::QueueFlags::GRAPHICS) && it.timestamp_valid_bits > 0
                })
                .context("no graphics queue has timestamps")? as u32;

            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(queue_family)
                .queue_priorities(&[1.0])];
            let mut features =
                vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true);
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;
            Ok(Self {
                queue: device.get_device_queue(queue_family, 0),
                queue_family,
                name: properties.device_name_as_c_str()?.to_string_lossy().into_owned(),
                nanoseconds_a_tick: properties.limits.timestamp_period,
                memory: instance.get_physical_device_memory_properties(physical),
                device,
                instance,
                _library: library,
            })
        }
    }

    /// The first of the `allowed` memory types to have `flags`. Drivers list the plainer types first.
    pub fn memory_type(&self, allowed: u32, flags: vk::MemoryPropertyFlags) -> Result<u32> {
        (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, memory)| allowed >> index & 1 == 1 && memory.property_flags.contains(flags))
            .map(|(index, _)| index)
            .with_context(|| format!("no memory is {flags:?}"))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: each `Objects` keeps the `Gpu` alive, so all that was made on the device is gone.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
