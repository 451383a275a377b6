//! Being a guest in an engine that owns the device. `docs/embedding.md` is the contract.

use ash::vk;

use super::output::OutputKind;
use super::{Frame, Output, Renderer};
use crate::assets::{Sprite, Surface, SurfaceInfo};
use crate::core::{Encoding, ImageAccess, SharedImage};
use crate::error::ensure;
use crate::gpu::{Destination, Loan, Recording, Subpass, Texture};
use crate::shader::TextureKind;
use crate::types::TextureId;
use crate::{Error, Result};

/// The image that one recording draws its frame on.
#[derive(Clone, Copy, Debug)]
pub struct HostImage {
    /// A single-sampled 2D image with `COLOR_ATTACHMENT` usage. Its first level and layer are drawn on.
    pub image: vk::Image,
    /// A view of that level and layer.
    pub view: vk::ImageView,
    /// Its layout when the recording starts. `UNDEFINED` discards its pixels.
    pub before: vk::ImageLayout,
    /// The layout to leave it in.
    pub after: vk::ImageLayout,
}

/// # On a host's device
impl Renderer {
    /// Records all pending uploads and draws on surfaces into the host's command buffer. The host's
    /// bound pipeline, descriptor sets, vertex buffers and dynamic state are lost.
    ///
    /// The first bad draw in it is reported by [`Renderer::submitted`]. What a dropped frame drew on its
    /// output is left out.
    ///
    /// # Errors
    /// On any error nothing has been recorded. The draws are dropped, and the uploads and copies stay pending.
    ///
    /// # Safety
    /// `commands` is a primary command buffer for the adopted queue family, recording and outside any
    /// pass. Recordings run once each, on one queue, in the order they were made. Each is reported by
    /// [`Renderer::submitted`] or [`Renderer::discarded`], and none is running when the renderer is dropped.
    pub unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result<Recording> {
        if self.core.is_guest() && self.outputs.has_draws {
            self.outputs.abandon_host_frame(&mut self.core);
        }
        // SAFETY: the caller's promise.
        unsafe { self.record_list(commands, Destination::Nowhere) }
    }

    /// # Safety
    /// As for [`Renderer::record`], and any image in the destination is as its output was described.
    unsafe fn record_list(&mut self, commands: vk::CommandBuffer, to: Destination) -> Result<Recording> {
        let is_guest = self.core.is_guest();
        ensure!(is_guest, "only a renderer on a host's device records; use `present` or `submit`");
        self.post.roll_back_lost(&mut self.core);
        let (gpu, list) = self.core.gpu_and_list();
        // SAFETY: the caller's promise.
        let result = unsafe { gpu.record(list.commands_mut(), commands, to) };
        self.start_next_list(result.is_ok());
        result
    }

    /// Says that an output's [`HostPass`](crate::HostPass) is a subpass of a classic render pass, or has several colour
    /// attachments. Call it once for each render pass that the host makes, since its pipelines are then made anew.
    ///
    /// # Safety
    /// A render pass is of the adopted device, and its subpass is as described here and by the `HostPass`. It is alive
    /// whenever this output's frames are recorded or its pipelines prepared, up to the next call. No other thread ever
    /// names it, so it may be destroyed between any two calls.
    pub unsafe fn set_subpass(&mut self, output: Output, subpass: Subpass<'_>) -> Result<()> {
        let Self { core, outputs, .. } = self;
        let info = outputs.get_mut(output)?;
        let OutputKind::Host(_, Some(pass)) = &mut info.kind else {
            return Err(Error::Invalid(
                "only an output whose `HostOutput` has a `pass` can be in a subpass".into(),
            ));
        };
        // SAFETY: the caller's promise.
        let new = unsafe { pass.in_subpass(core.device(), subpass) }?;
        core.release_host_pass(&std::mem::replace(pass, new));
        core.set_host_pass(info.target, new);
        Ok(())
    }

    /// Records the draws that [`Frame::record_for_pass`] held back. The host's bindings and dynamic state are lost.
    ///
    /// # Safety
    /// `commands` is inside a pass that is as the output's [`HostPass`](crate::HostPass) and [`Subpass`] say, and
    /// whose render area covers the output's size. It runs after the recording's own commands and
    /// before any later recording's, and the recording is not reported finished until it has.
    pub unsafe fn record_in_pass(&mut self, recording: Recording, commands: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.core.gpu_mut().record_in_pass(recording, commands) }
    }

    /// Reports that a recording, and all before it, have been submitted.
    ///
    /// # Errors
    /// The first bad draw since the last report. The report itself counts, unless the recording is another renderer's.
    pub fn submitted(&mut self, recording: Recording) -> Result<()> {
        self.core.gpu_mut().submitted(recording)?;
        self.core.move_textures_into_table();
        self.core.take_draw_error()
    }

    /// Reports that a recording will never be submitted, and so neither will the later ones so far.
    /// Their draws are lost, and nothing else: their uploads, copies and readbacks go with the next recording,
    /// and players, chains and the frame number are as they were before.
    ///
    /// # Errors
    /// If the recording is another renderer's.
    ///
    /// # Safety
    /// None of them has been or will be submitted.
    pub unsafe fn discarded(&mut self, recording: Recording) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.core.gpu_mut().discarded(recording) }?;
        self.post.roll_back_lost(&mut self.core);
        Ok(())
    }

    /// Reports that the GPU is done with a recording and all before it, so that what they used can go.
    ///
    /// # Errors
    /// If the recording is another renderer's.
    ///
    /// # Safety
    /// It is: the host has waited for a fence or semaphore that follows it.
    pub unsafe fn finished(&mut self, recording: Recording) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.core.gpu_mut().finished(recording) }?;
        self.core.move_textures_into_table();
        Ok(())
    }

    /// The images that the next recording will read and write, as things stand. In a frame, ask [`Frame::accesses`].
    pub fn accesses(&mut self) -> &[ImageAccess] {
        self.core.accesses(None)
    }

    /// The image behind a surface or a sprite's page, for the host to sample or copy from after the next
    /// recording. It lasts until the handle is freed or resized, and the recording after that has finished.
    pub fn shared_image(&self, sprite: impl Into<Sprite>) -> Result<SharedImage> {
        self.core.shared_image(sprite.into())
    }

    /// Makes a sprite of a host's image. Freeing the sprite leaves the image alone.
    ///
    /// An sRGB format, or one with float colour, is taken to hold linear light, which reads encode. See
    /// [`Renderer::set_encoding`].
    ///
    /// # Errors
    /// If a handle is null, the size is past the device's limit, or the format holds integers or cannot be sampled.
    ///
    /// # Safety
    /// The image is single-sampled, of the adopted device and as described, with `SAMPLED` usage, in optimal tiling.
    /// The view's type is `2D`, and one of a depth format has only the depth aspect. The image is not drawn to under another name while this one is
    /// sampled. Whenever a recording that uses it starts, it is in
    /// `SHADER_READ_ONLY_OPTIMAL` with the host's writes visible to shaders. It lives until the sprite is
    /// freed and the recording after that has finished.
    pub unsafe fn import_texture(&mut self, name: &str, shared: SharedImage) -> Result<Sprite> {
        // SAFETY: the caller's promise.
        unsafe { self.import_texture_as(name, shared, TextureKind::Flat) }
    }

    /// Like [`Renderer::import_texture`], for a shader's `sampler2DArray`, `samplerCube` or `sampler3D`.
    ///
    /// # Safety
    /// As there, but the view's type is `2D_ARRAY`, `CUBE` or `3D`, as `kind` says.
    pub unsafe fn import_texture_as(
        &mut self,
        name: &str,
        shared: SharedImage,
        kind: TextureKind,
    ) -> Result<Sprite> {
        // SAFETY: the caller's promise.
        let texture = unsafe { self.borrow(name, shared, Loan::Texture) }?;
        self.core.import(name, texture, shared, kind, None)
    }

    /// Makes a surface of a host's image. Each recording leaves it in `SHADER_READ_ONLY_OPTIMAL`.
    ///
    /// # Safety
    /// As for [`Renderer::import_texture`]. It also has `COLOR_ATTACHMENT` usage, and the view is of its first level and layer alone.
    pub unsafe fn import_surface(&mut self, name: &str, shared: SharedImage) -> Result<Surface> {
        // SAFETY: the caller's promise.
        let texture = unsafe { self.borrow(name, shared, Loan::Surface) }?;
        self.core.import(name, texture, shared, TextureKind::Flat, Some(SurfaceInfo::PLAIN)).map(Surface)
    }

    /// Has later draws on a surface test and write a host's depth image, which `clear` spares. The loan ends when the
    /// surface, and any that [share](Renderer::share_depth) it, have been freed or given another depth buffer.
    ///
    /// # Errors
    /// If a handle is null, the size is not the surface's, or the format cannot be a depth or stencil attachment.
    ///
    /// # Safety
    /// The image is of the adopted device and as described, with `DEPTH_STENCIL_ATTACHMENT` usage and the surface's
    /// sample count, in optimal tiling. The view is `2D`, of all aspects of its first level and layer. Whenever a
    /// recording that uses it starts, it is in `DEPTH_STENCIL_ATTACHMENT_OPTIMAL`, and it is left so. It lives until
    /// the loan has ended and the recording after that has finished.
    pub unsafe fn import_depth(&mut self, surface: Surface, shared: SharedImage) -> Result<()> {
        // SAFETY: the caller's promise.
        let texture = unsafe { self.borrow("lent depth", shared, Loan::Depth) }?;
        self.core.import_depth(surface, texture, shared.size)
    }

    /// # Safety
    /// As for the `import_` method of that kind of loan.
    unsafe fn borrow(&self, name: &str, shared: SharedImage, loan: Loan) -> Result<Texture> {
        let SharedImage { image, view, format, size, .. } = shared;
        self.device().check_loan(name, loan, (image, view), format, size)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Texture::without_image(self.device(), name, format, size).importing(loan, image, view) })
    }

    /// Says what the values of an imported image mean; call it before drawing with the image. [`Encoding::Gamma`] suits a float image
    /// that holds data. Blending on an imported surface of linear light is always allowed.
    pub fn set_encoding(&mut self, imported: impl Into<Sprite>, encoding: Encoding) -> Result<()> {
        let sprite = imported.into();
        let name = &self.core.assets().sprite(sprite)?.name;
        ensure!(!self.outputs.owns(Surface(sprite)), "`{name}` was not imported");
        self.core.set_encoding(sprite, encoding)
    }
}

/// # On a host's device
impl Frame<'_> {
    /// Like [`Renderer::accesses`], with the picture that the frame will show. Its output is written too, and not listed.
    pub fn accesses(&mut self) -> &[ImageAccess] {
        let picture = self.picture;
        self.core.accesses(picture)
    }

    /// The output that the frame is for.
    pub fn drawn_output(&self) -> Output {
        self.output
    }

    /// [`Renderer::record`] in mid-frame, so that the host's own commands can follow what has been drawn so far.
    ///
    /// # Errors
    /// Also if the frame has drawn on its output, which takes the image of [`Frame::record_to`].
    ///
    /// # Safety
    /// As for [`Renderer::record`].
    pub unsafe fn record(&mut self, commands: vk::CommandBuffer) -> Result<Recording> {
        ensure!(
            !self.outputs.has_draws,
            "this frame has drawn on its output, so only `record_to` or `record_for_pass` can record it"
        );
        // SAFETY: the caller's promise.
        unsafe { Renderer::record(self, commands) }
    }

    /// Finishes the frame and records it, with all that is pending, onto the host's image. The barriers
    /// around it wait for, and hold up, all other commands on that image.
    ///
    /// # Safety
    /// As for [`Renderer::record`]. The image is as the output and `target` describe it, and lives
    /// until the recording has finished.
    pub unsafe fn record_to(mut self, commands: vk::CommandBuffer, target: HostImage) -> Result<Recording> {
        // SAFETY: the caller's promise.
        unsafe { self.record_in_place(commands, target) }
    }

    /// Like [`Frame::record_to`], for a wrapper that reaches the renderer only through the frame, and has yet to report.
    /// The frame is over, and to record it again is an error.
    ///
    /// # Safety
    /// As for [`Frame::record_to`].
    pub unsafe fn record_in_place(
        &mut self,
        commands: vk::CommandBuffer,
        target: HostImage,
    ) -> Result<Recording> {
        let HostImage { image, view, before, after } = target;
        let is_real = ![vk::ImageLayout::UNDEFINED, vk::ImageLayout::PREINITIALIZED].contains(&after);
        ensure!(is_real, "an image cannot be left in {after:?}; name the layout of its next use");
        let destination = Destination::host_image(self.finish_for_host(false)?, image, view, [before, after]);
        // SAFETY: the caller's promise.
        unsafe { self.record_list(commands, destination) }
    }

    /// Finishes the frame and records all but its draws on the output. The host then opens its pass and
    /// calls [`Renderer::record_in_pass`].
    ///
    /// # Safety
    /// As for [`Renderer::record`].
    pub unsafe fn record_for_pass(mut self, commands: vk::CommandBuffer) -> Result<Recording> {
        let texture = self.finish_for_host(true)?;
        // SAFETY: the caller's promise.
        unsafe { self.record_list(commands, Destination::OpenPass(texture)) }
    }

    fn finish_for_host(&mut self, in_pass: bool) -> Result<TextureId> {
        let info = self.outputs.get(self.output)?;
        let (target, OutputKind::Host(host, _)) = (info.target, &info.kind) else {
            return Err(Error::Invalid("this output is not a host's; use `present`".into()));
        };
        ensure!(
            host.pass.is_some() == in_pass,
            "an output with a `HostPass` takes `record_for_pass`, and one without takes `record_to`"
        );
        self.finish()?;
        self.outputs.open = None;
        Ok(self.core.assets().sprite(target.sprite())?.texture)
    }
}
