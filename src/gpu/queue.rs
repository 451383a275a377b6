//! Submitting and waiting, for a device that is ashfx's own.

use ash::vk;

use super::device::{Called, Device, Owned};
use super::recording::{Destination, Gpu, Recording};
use crate::Result;
use crate::list::CommandList;

/// A command buffer, and the fence that says when it may be used again.
struct FrameSlot {
    commands: vk::CommandBuffer,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    /// Set only by a submission that succeeded, so nothing waits for one that did not.
    running: Option<Recording>,
}

/// The semaphores that tie a submission to a swapchain image.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Semaphores {
    pub(super) wait: Option<vk::Semaphore>,
    pub(super) signal: Option<vk::Semaphore>,
}

pub(crate) struct Queue {
    device: Device,
    /// The next to use comes first, so they are in the order of submission.
    slots: Vec<FrameSlot>,
}

impl Queue {
    pub fn new(device: &Device, frames_in_flight: u32) -> Result<Self> {
        let slots = (0..frames_in_flight).map(|_| FrameSlot::new(device)).collect::<Result<_>>()?;
        Ok(Self { device: device.clone(), slots })
    }

    /// Waits until a submission would not have to.
    pub fn wait_for_slot(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.slots[0].retire(&self.device, gpu, true)?;
        self.poll(gpu)
    }

    /// Retires what has finished, without waiting.
    pub fn poll(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.slots.iter_mut().try_for_each(|slot| slot.retire(&self.device, gpu, false))
    }

    pub fn wait_for_all(&mut self, gpu: &mut Gpu) -> Result<()> {
        self.slots.iter_mut().try_for_each(|slot| slot.retire(&self.device, gpu, true))
    }

    pub fn submit(
        &mut self,
        gpu: &mut Gpu,
        list: &mut CommandList,
        destination: Destination,
        semaphores: Semaphores,
    ) -> Result<Recording> {
        self.wait_for_slot(gpu)?;
        let (raw, slot) = (self.device.raw(), &mut self.slots[0]);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last submission has finished. The recording is reported below or by `retire`,
        // and a renderer drops its queue, which waits, before its resources.
        let recording = unsafe {
            raw.reset_command_pool(*slot.pool, Default::default()).called("vkResetCommandPool")?;
            raw.begin_command_buffer(slot.commands, &once).called("vkBeginCommandBuffer")?;
            gpu.record(list, slot.commands, destination)?
        };
        // SAFETY: the buffer is recording with no pass open, and nothing is waiting to signal the fence.
        let submitted = unsafe {
            (raw.end_command_buffer(slot.commands).called("vkEndCommandBuffer"))
                .and_then(|()| raw.reset_fences(&[*slot.fence]).called("vkResetFences"))
                .and_then(|()| submit_commands(&self.device, &[slot.commands], semaphores, *slot.fence))
        };
        if let Err(error) = submitted {
            gpu.discarded(recording);
            return Err(error);
        }
        gpu.submitted(recording);
        slot.running = Some(recording);
        self.slots.rotate_left(1);
        Ok(recording)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        wait_until_idle(&self.device);
    }
}

impl FrameSlot {
    fn new(device: &Device) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.0.queue_family);
        // SAFETY: the device has this queue family.
        let pool =
            device.own("vkCreateCommandPool", |raw| unsafe { raw.create_command_pool(&info, None) })?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(*pool).command_buffer_count(1);
        // SAFETY: the pool is new, so no other thread has it.
        let commands =
            unsafe { device.raw().allocate_command_buffers(&info) }.called("vkAllocateCommandBuffers")?[0];
        // SAFETY: a plain fence has no preconditions.
        let fence =
            device.own("vkCreateFence", |raw| unsafe { raw.create_fence(&Default::default(), None) })?;
        Ok(Self { commands, pool, fence, running: None })
    }

    fn retire(&mut self, device: &Device, gpu: &mut Gpu, wait: bool) -> Result<()> {
        let Some(recording) = self.running else { return Ok(()) };
        // SAFETY: the fence is of this device, and was submitted.
        match unsafe { device.raw().wait_for_fences(&[*self.fence], true, if wait { u64::MAX } else { 0 }) } {
            Err(vk::Result::TIMEOUT) if !wait => return Ok(()),
            result => result.called("vkWaitForFences")?,
        }
        self.running = None;
        // SAFETY: a fence signals after all that its queue was given before it.
        unsafe { gpu.finished(recording) };
        Ok(())
    }
}

/// # Safety
/// The command buffers are executable, the wait semaphore will be signalled, and neither the signal
/// semaphore nor the fence is signalled or about to be.
pub(super) unsafe fn submit_commands(
    device: &Device,
    commands: &[vk::CommandBuffer],
    semaphores: Semaphores,
    fence: vk::Fence,
) -> Result<()> {
    // Both of a swapchain image's barriers name this stage, so they chain to the wait.
    let stages = [vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT];
    let info = vk::SubmitInfo::default()
        .command_buffers(commands)
        .wait_dst_stage_mask(&stages)
        .wait_semaphores(semaphores.wait.as_slice())
        .signal_semaphores(semaphores.signal.as_slice());
    // SAFETY: the caller's promise, and the queue is locked.
    unsafe { device.raw().queue_submit(*device.queue()?, &[info], fence) }.called("vkQueueSubmit")
}

/// For destructors, which cannot report a failure. A lost device counts as idle, and a lack of memory may pass.
pub(super) fn wait_until_idle(device: &Device) {
    const TRIES: usize = 8;
    let Ok(queue) = device.queue() else { return };
    for _ in 0..TRIES {
        // SAFETY: the queue is locked.
        if let Ok(()) | Err(vk::Result::ERROR_DEVICE_LOST) = unsafe { device.raw().queue_wait_idle(*queue) } {
            return;
        }
    }
}
