//! The host's side of the embedding contract: submitting each recording, and reporting on it.

use std::collections::VecDeque;

use ash::vk;
use rustc_hash::FxHashMap;
use wgpu::hal::api::Vulkan;

use super::buffers::LentBuffer;
use super::device::Host;
use super::preparation::{Preparation, Uses};
use super::textures::{Export, Import, gone, label_of, lock};
use super::work::Work;
use crate::{Error, HeldImage, Recording, Renderer, Result};

/// A submission waits for an earlier one rather than pass this many. A host that paces its frames never does.
const MOST_RUNNING: usize = 16;

pub(super) struct Link {
    pub host: Host,
    pub preparation: Preparation,
    /// Each with wgpu's number for its submission, oldest first.
    running: VecDeque<(Recording, u64)>,
    pub imports: FxHashMap<vk::Image, Import>,
    pub exports: Vec<Export>,
    pub buffers: FxHashMap<vk::Buffer, LentBuffer>,
    /// The first bad draw that has not been reported.
    pub problem: Option<Error>,
    /// The image of the renderer's white sprite. Since it is held, no other renderer on the device has the same handle.
    white: HeldImage,
}

impl Link {
    /// The renderer is new, and on the host's device.
    pub fn new(host: Host, renderer: &Renderer) -> Result<Self> {
        let preparation = Preparation::new(&host)?;
        let (running, imports, exports, buffers, problem) = Default::default();
        let white = renderer.hold_image(renderer.white())?;
        Ok(Self { host, preparation, running, imports, exports, buffers, problem, white })
    }

    /// Checks that the renderer is still the one that this was made for, and that the device works.
    pub fn check(&self, renderer: &Renderer) -> Result<()> {
        let is_ours = renderer.device().raw().handle() == self.host.raw().raw_device().handle()
            && renderer.shared_image(renderer.white())?.image == self.white.image();
        ensure!(
            is_ours,
            "the renderer inside this `on_wgpu::Renderer` has been replaced; swap the outer one instead"
        );
        self.host.check_alive()
    }

    /// Reports the recordings that have finished, after waiting until at most `most_left` have not.
    pub fn retire(&mut self, renderer: &mut Renderer, most_left: usize) -> Result<()> {
        self.check(renderer)?;
        while let Some(&(recording, submission)) = self.running.front()
            && self.host.has_finished(submission, self.running.len() > most_left)?
        {
            self.running.pop_front();
            // SAFETY: wgpu has seen it finish.
            unsafe { renderer.finished(recording) }?;
        }
        Ok(())
    }

    pub fn wait_for_slot(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.retire(renderer, MOST_RUNNING - 1)
    }

    /// Submits, and reports the first bad draw since the last report.
    pub fn submit(&mut self, work: &mut Work<'_, '_>) -> Result<()> {
        self.flush(work)?;
        self.problem.take().map_or(Ok(()), Err)
    }

    /// Submits, and keeps any bad draw for a later report.
    pub fn flush(&mut self, work: &mut Work<'_, '_>) -> Result<()> {
        // A frame has asked wgpu what has finished when it began, and asking is not free.
        if !matches!(work, Work::EndOfFrame(..)) || self.running.len() >= MOST_RUNNING {
            self.wait_for_slot(work.renderer())?;
        }
        self.check(work.renderer())?;
        self.sweep_textures(work)?;
        self.sweep_buffers(work.renderer())?;
        let target = if let Work::EndOfFrame(_, target) = work { Some(*target) } else { None };
        let imports: Vec<_> =
            work.accesses().iter().filter_map(|access| self.imports.get(&access.image)).collect();
        if let Some(target) = target.filter(|target| imports.iter().any(|it| it.view.image == target.image)) {
            let cure = "call `frame.submit()` once it has been read, or draw the frame on another texture";
            return Err(Error::Invalid(format!(
                "`{}` is both the frame's target and drawn with; {cure}",
                label_of(target.texture())
            )));
        }
        let buffers = work.renderer().buffer_accesses().iter();
        let buffers: Vec<_> = buffers.filter_map(|access| self.buffers.get(&access.buffer)).collect();
        let views = || imports.iter().map(|import| &import.view).chain(target);
        let uses = Uses {
            target,
            imports: &imports,
            // All, since the end of a frame and a lost recording can add work that `accesses` did not list.
            exports: self.exports.iter().map(|export| &export.texture).collect(),
            buffers: buffers.iter().map(|lent| (&lent.buffer, lent.state)).collect(),
        };
        let (mut commands, mut encoder) = self.preparation.commands(&self.host, &uses)?;

        // One lock keeps them all from being destroyed, and cannot be taken twice. So the last one taken is kept.
        // wgpu cannot be asked about the others while it is held, which leaves the gap that the manual states.
        let mut locked = (None, None);
        for lent in &buffers {
            drop(std::mem::take(&mut locked));
            locked.0 = Some(lent.lock()?);
        }
        for view in views() {
            drop(std::mem::take(&mut locked));
            locked.1 = Some(lock(view.texture()).ok_or_else(|| gone(view.texture()))?);
        }
        // SAFETY: the encoder is new. The textures and buffers are alive, and wgpu runs these commands only straight after those
        // that give them their layouts and keep them alive. Each way on from here ends in a report.
        let recording = unsafe {
            encoder.as_hal_mut::<Vulkan, _, _>(|raw| {
                work.record(raw.ok_or(Error::OutOfMemory { call: "vkBeginCommandBuffer" })?.raw_handle())
            })
        };
        drop(locked);
        let (recording, renderer) = (recording?, work.renderer());

        let mut submission = None;
        let result = self.host.catch(|| {
            commands.push(encoder.finish());
            submission = self.host.submit(&commands);
        });
        let Some(submission) = submission else {
            // SAFETY: wgpu has refused the commands, and they are dropped here.
            unsafe { renderer.discarded(recording) }?;
            return result.and(Err(Error::DeviceLost));
        };
        self.running.push_back((recording, submission));
        if let Err(problem) = renderer.submitted(recording) {
            self.problem.get_or_insert(problem);
        }
        // Nothing pending names what has been freed, and wgpu holds what is running.
        self.imports.retain(|_, import| renderer.size_of(import.sprite).is_ok());
        self.buffers.retain(|_, lent| renderer.buffer_size(lent.handle).is_ok());
        result
    }

    pub fn wait_until_idle(&mut self, work: &mut Work<'_, '_>) -> Result<()> {
        self.flush(work)?;
        self.retire(work.renderer(), 0)?;
        self.problem.take().map_or(Ok(()), Err)
    }
}
