//! The least of an engine: a device, a queue and one command buffer.

use anyhow::{Context, Result};
use ashfx::ash::{self, vk};
use ashfx::{FeatureStorage, Features, HostDevice};

/// It lasts until the process ends.
pub struct Host {
    pub entry: ash::Entry,
    pub loan: HostDevice,
    pub commands: vk::CommandBuffer,
    pool: vk::CommandPool,
}

impl Host {
    /// With descriptor indexing if the device has it, and nothing else.
    pub fn new() -> Result<Self> {
        const VERSION: u32 = vk::API_VERSION_1_1;
        // SAFETY: each object is made from those before it, and none is destroyed.
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(VERSION);
            let instance = entry
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let is_software = |&it: &_| {
                instance.get_physical_device_properties(it).device_type == vk::PhysicalDeviceType::CPU
            };
            let physical_device = instance
                .enumerate_physical_devices()?
                .into_iter()
                .min_by_key(is_software)
                .context("no device")?;
            let mut features = Features::none(VERSION);
            features.descriptor_indexing =
                Features::query(&instance, physical_device, VERSION)?.descriptor_indexing;
            let (queues, mut storage) =
                ([vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])], FeatureStorage::default());
            let info =
                features.add_to(vk::DeviceCreateInfo::default().queue_create_infos(&queues), &mut storage);
            let device = instance.create_device(physical_device, &info, None)?;
            let pool = device.create_command_pool(&Default::default(), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            let loan = HostDevice {
                instance,
                physical_device,
                device,
                queue_family: 0,
                features,
                allocator: None,
                debug_utils: false,
            };
            Ok(Self { entry, loan, commands, pool })
        }
    }

    /// Runs what `record` puts in the command buffer, and waits for it.
    pub fn run<T>(&self, record: impl FnOnce() -> Result<T>) -> Result<T> {
        let (device, commands) = (&self.loan.device, [self.commands]);
        // SAFETY: the queue is idle before and after.
        unsafe {
            device.reset_command_pool(self.pool, Default::default())?;
            device.begin_command_buffer(self.commands, &Default::default())?;
            let result = record()?;
            device.end_command_buffer(self.commands)?;
            let queue = device.get_device_queue(0, 0);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(queue)?;
            Ok(result)
        }
    }
}
