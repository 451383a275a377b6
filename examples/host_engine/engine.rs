//! The engine's frames in flight, and where ashfx comes into each.

use std::rc::Rc;

use anyhow::Result;
use ashfx::ash::vk;
use ashfx::glam::UVec2;
use ashfx::{HostImage, Recording};

use crate::columns::Columns;
use crate::gpu::Gpu;
use crate::guest::Guest;
use crate::world::World;

const FRAMES_IN_FLIGHT: usize = 2;

struct Slot {
    commands: vk::CommandBuffer,
    done: vk::Fence,
    acquired: vk::Semaphore,
    /// The last of ashfx's recordings in the submission that `done` follows.
    running: Option<Recording>,
}

pub struct Engine {
    /// First, since it borrows the device and the scene's image.
    guest: Guest,
    columns: Columns,
    /// The next to use comes first.
    slots: Vec<Slot>,
    gpu: Rc<Gpu>,
}

impl Engine {
    /// An engine whose frames go to images of this format and size.
    pub fn new(gpu: &Rc<Gpu>, format: vk::Format, size: UVec2) -> Result<Self> {
        let columns = Columns::new(gpu)?;
        // SAFETY: the guest is dropped first, once the GPU is idle.
        let guest = unsafe { Guest::new(gpu.loan(), &columns, format, size) }?;
        // SAFETY: these have no preconditions.
        let slot = |_| unsafe {
            let done = gpu.device.create_fence(&Default::default(), None)?;
            let acquired = gpu.device.create_semaphore(&Default::default(), None)?;
            Ok(Slot { commands: gpu.command_buffer()?, done, acquired, running: None })
        };
        let slots = (0..FRAMES_IN_FLIGHT).map(slot).collect::<Result<_>>()?;
        Ok(Self { guest, columns, slots, gpu: gpu.clone() })
    }

    pub fn resize(&mut self, size: UVec2) -> Result<()> {
        Ok(self.guest.resize(size)?)
    }

    /// Waits for the oldest frame, and gives the semaphore that the next one's swapchain image should signal.
    pub fn wait_for_slot(&mut self) -> Result<vk::Semaphore> {
        let slot = &mut self.slots[0];
        if let Some(recording) = slot.running.take() {
            // SAFETY: the fence was submitted with the recording, so that has finished once it signals.
            unsafe {
                self.gpu.device.wait_for_fences(&[slot.done], true, u64::MAX)?;
                self.gpu.device.reset_fences(&[slot.done])?;
                self.guest.renderer.finished(recording)?;
            }
        }
        Ok(slot.acquired)
    }

    /// Records and submits one frame. A swapchain image comes with the semaphore that its presentation awaits.
    pub fn frame(&mut self, time: f32, target: HostImage, drawn: Option<vk::Semaphore>) -> Result<()> {
        let Self { guest, columns, slots, gpu } = self;
        let (world, slot) = (World::at(time), &mut slots[0]);
        let commands = slot.commands;
        // SAFETY: the slot is free, and the pass is as the guest's output describes it. Both recordings
        // are submitted at once, in their order.
        let last = unsafe {
            gpu.device.begin_command_buffer(commands, &Default::default())?;
            // Uploads cannot go inside a pass, so they are recorded now and the draws are held back.
            let sprites = guest.draw_sprites(&world)?.record_for_pass(commands)?;
            columns.begin_pass(commands);
            columns.draw(commands, &world);
            guest.renderer.record_in_pass(sprites, commands)?;
            columns.end_pass(commands);
            let last = guest.draw_screen(&world)?.record_to(commands, target)?;
            gpu.submit(commands, drawn.map(|drawn| [slot.acquired, drawn]), slot.done)?;
            last
        };
        slot.running = Some(last);
        slots.rotate_left(1);
        // One report covers both recordings.
        Ok(guest.renderer.submitted(last)?)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // ashfx never waits, not even when it is dropped.
        self.gpu.wait_until_idle();
        for slot in &self.slots {
            // SAFETY: the GPU is idle.
            unsafe {
                self.gpu.device.destroy_fence(slot.done, None);
                self.gpu.device.destroy_semaphore(slot.acquired, None);
            }
        }
    }
}
