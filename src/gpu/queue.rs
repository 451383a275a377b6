//! Submitting recordings and waiting for them, on a device that is ashfx's own. A host does this for itself.

use ash::vk;

use super::Gpu;
use super::device::{Called, Device, Owned, Semaphores};
use super::recording::Recording;
use super::replay::Destination;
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

pub(super) struct Queue {
    device: Device,
    /// In the order of submission, so the next to use comes first.
    slots: Vec<FrameSlot>,
}

impl Queue {
    pub fn new(device: &Device, frames_in_flight: u32) -> Result<Self> {
        let slots = (0..frames_in_flight).map(|_| FrameSlot::new(device)).collect::<Result<_>>()?;
        Ok(Self { device: device.clone(), slots })
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.device.wait_until_idle();
    }
}

impl Gpu {
    /// Records and submits a list, as [`Gpu::record`] describes. Its draws on outputs are dropped.
    pub fn submit(&mut self, list: &mut CommandList) -> Result<()> {
        // SAFETY: there is no image, and there are no semaphores.
        unsafe { self.submit_to(list, Destination::Nowhere, Semaphores::default()) }.map(drop)
    }

    /// # Safety
    /// Any image in the destination is as for [`Gpu::record`], and the semaphores are as for [`Device::submit`].
    pub(super) unsafe fn submit_to(
        &mut self,
        list: &mut CommandList,
        destination: Destination,
        semaphores: Semaphores,
    ) -> Result<Recording> {
        self.wait_for_slot()?;
        let slot = &self.slots()?[0];
        let (commands, pool, fence) = (slot.commands, *slot.pool, *slot.fence);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the slot's last submission has finished. The recording is reported below or by `retire`,
        // and dropping the queue waits for it.
        let recording = unsafe {
            self.device().raw().reset_command_pool(pool, Default::default()).called("vkResetCommandPool")?;
            self.device().raw().begin_command_buffer(commands, &once).called("vkBeginCommandBuffer")?;
            self.record(list, commands, destination)?
        };
        let (device, raw) = (self.device(), self.device().raw());
        // SAFETY: the buffer is recording with no pass open, and nothing is waiting to signal the fence.
        // After a failure the buffer is reset before it is used again, so the recording never runs.
        unsafe {
            let submitted = (raw.end_command_buffer(commands).called("vkEndCommandBuffer"))
                .and_then(|()| raw.reset_fences(&[fence]).called("vkResetFences"))
                .and_then(|()| device.submit(&[commands], semaphores, fence));
            submitted.or_else(|error| self.discarded(recording).and(Err(error)))?;
        }
        let slots = self.slots()?;
        slots[0].running = Some(recording);
        slots.rotate_left(1);
        self.submitted(recording).map(|()| recording)
    }

    /// Waits until a submission would not have to. On a host's device it does nothing.
    pub fn wait_for_slot(&mut self) -> Result<()> {
        self.retire(1)
    }

    pub fn wait_for_all(&mut self) -> Result<()> {
        let count = self.slots()?.len();
        self.retire(count)
    }

    /// Reports each submission that has finished, after waiting for those in the first `awaited` slots.
    pub(super) fn retire(&mut self, awaited: usize) -> Result<()> {
        for index in 0..self.queue.as_ref().map_or(0, |queue| queue.slots.len()) {
            if let Some(Queue { device, slots }) = &mut self.queue
                && let Some(recording) = slots[index].take_finished(device, index < awaited)?
            {
                // SAFETY: a fence signals after all that its queue was given before it.
                unsafe { self.finished(recording) }?;
            }
        }
        Ok(())
    }

    fn slots(&mut self) -> Result<&mut [FrameSlot]> {
        self.device().check_not_adopted()?;
        Ok(self.queue.as_mut().map_or(&mut [], |queue| &mut queue.slots))
    }
}

impl FrameSlot {
    fn new(device: &Device) -> Result<Self> {
        let (flags, family) = (vk::CommandPoolCreateFlags::TRANSIENT, device.0.host.queue_family);
        let info = vk::CommandPoolCreateInfo::default().flags(flags).queue_family_index(family);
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

    fn take_finished(&mut self, device: &Device, wait: bool) -> Result<Option<Recording>> {
        if self.running.is_none() {
            return Ok(None);
        }
        // SAFETY: the fence is of this device, and was submitted.
        match unsafe { device.raw().wait_for_fences(&[*self.fence], true, if wait { u64::MAX } else { 0 }) } {
            Err(vk::Result::TIMEOUT) if !wait => Ok(None),
            result => result.called("vkWaitForFences").map(|()| self.running.take()),
        }
    }
}
