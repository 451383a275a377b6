//! Being a guest in an engine that owns the device. `docs/embedding.md` is the contract.

use ash::vk;
use glam::UVec2;

use super::{Frame, Renderer};
use crate::assets::{Placement, Sprite, SpriteInfo, Surface, SurfaceInfo};
use crate::error::ensure;
use crate::gpu::{Access, Destination, OpenPass, Recording, Texture, holds_linear_light, nearest_format};
use crate::list::Command;
use crate::shader::abi::Flags;
use crate::types::Contents;
use crate::{Error, Result};

/// What the values in a host's image mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// Linear light in sRGB and float formats, and gamma-encoded in all others. The picture and the GUI
    /// look the same in each. Blending straight onto linear light would not, so it is an error.
    #[default]
    ByFormat,
    /// Like `ByFormat`, but blending straight onto linear light is allowed. Opaque pixels look the
    /// same, and translucent ones lighter.
    BlendInLinearLight,
    /// Shaders' values are written as they are, whatever the format.
    Gamma,
}

/// The rest of a pass that the host has open. It has one colour attachment: the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostPass {
    /// `UNDEFINED` if it has none. An image with depth and stencil is attached as both.
    pub depth_format: vk::Format,
    /// Of its attachments.
    pub samples: vk::SampleCountFlags,
}

/// What a host's target images are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostOutput {
    /// The format of their views.
    pub format: vk::Format,
    /// Their size. [`Renderer::resize_output`] changes it.
    pub size: UVec2,
    /// What their values mean.
    pub encoding: Encoding,
    /// Set if ashfx is to draw inside the host's open pass, rather than open its own.
    pub pass: Option<HostPass>,
}

impl HostOutput {
    /// Images of this format and size, on which ashfx opens its own passes.
    pub fn new(format: vk::Format, size: impl Into<UVec2>) -> Self {
        Self { format, size: size.into(), encoding: Encoding::default(), pass: None }
    }

    pub(super) fn open_pass(&self) -> Option<OpenPass> {
        self.pass.map(|HostPass { depth_format, samples }| OpenPass { depth_format, samples })
    }
}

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

/// An image that a host and ashfx both use. Between recordings it is in `SHADER_READ_ONLY_OPTIMAL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedImage {
    /// The image.
    pub image: vk::Image,
    /// A view of it for sampling.
    pub view: vk::ImageView,
    /// The view's format.
    pub format: vk::Format,
    /// The size of its first level.
    pub size: UVec2,
    /// Whether its colours are multiplied by their alpha. For one of our surfaces, that is as of the draws so far.
    pub premultiplied: bool,
}

/// How the next recording will use one image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageAccess {
    /// The image: the host's, or one that [`Renderer::shared_image`] would give.
    pub image: vk::Image,
    /// It is sampled or copied from.
    pub read: bool,
    /// It is drawn on or uploaded to.
    pub written: bool,
}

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
        if self.queue.is_none() && self.output_drawn {
            self.abandon_host_frame();
        }
        // SAFETY: the caller's promise.
        unsafe { self.record_list(commands, Destination::Nowhere) }
    }

    /// Ends the open frame, if any, and drops its draws on the output.
    pub(super) fn abandon_host_frame(&mut self) {
        if let Some(output) = self.open_frame.take()
            && let Some(host) = self.outputs.get(output).and_then(|info| info.host)
        {
            self.renew_stand_in(
                output,
                &HostOutput { size: self.output_size(output).unwrap_or(host.size), ..host },
            );
        }
        self.output_drawn = false;
    }

    /// # Safety
    /// As for [`Renderer::record`], and any image attached to the destination is as its texture says.
    unsafe fn record_list(
        &mut self,
        commands: vk::CommandBuffer,
        destination: Destination,
    ) -> Result<Recording> {
        ensure!(
            self.queue.is_none(),
            "only a renderer on a host's device records; use `present` or `submit`"
        );
        self.settle();
        // SAFETY: the caller's promise.
        let result = unsafe { self.gpu.record(self.list.commands_mut(), commands, destination) };
        self.start_next_list(result.is_ok());
        result
    }

    /// Records the draws that [`Frame::record_for_pass`] held back. The host's bindings and dynamic state are lost.
    ///
    /// # Safety
    /// `commands` is inside a dynamic rendering pass whose formats and samples are as the output says,
    /// and whose render area covers the output's size. It runs after the recording's own commands and
    /// before any later recording's, and the recording is not reported finished until it has.
    pub unsafe fn record_in_pass(&mut self, recording: Recording, commands: vk::CommandBuffer) -> Result<()> {
        self.gpu.check_owner(recording)?;
        // SAFETY: the caller's promise.
        unsafe { self.gpu.record_in_pass(recording, commands) }
    }

    /// Reports that a recording, and all before it, have been submitted.
    ///
    /// # Errors
    /// The first bad draw since the last report. The report itself counts, unless the recording is another renderer's.
    pub fn submitted(&mut self, recording: Recording) -> Result<()> {
        self.gpu.check_owner(recording)?;
        self.gpu.submitted(recording);
        self.relist_textures();
        self.take_draw_error()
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
        self.gpu.check_owner(recording)?;
        self.gpu.discarded(recording);
        self.settle();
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
        self.gpu.check_owner(recording)?;
        // SAFETY: the caller's promise.
        unsafe { self.gpu.finished(recording) };
        self.relist_textures();
        Ok(())
    }

    /// The images that the next recording will read and write, as things stand. In a frame, ask [`Frame::accesses`].
    pub fn accesses(&mut self) -> &[ImageAccess] {
        self.accesses_showing(None)
    }

    fn accesses_showing(&mut self, picture: Option<Surface>) -> &[ImageAccess] {
        self.finish_canvas();
        let list = self.list.commands();
        let drawn = list.commands.iter().flat_map(|command| match command {
            Command::Draw(batch) => list.states[batch.state as usize].target.textures(),
            Command::Clear(clear) => list.states[clear.state as usize].target.textures(),
            Command::Mipmaps(texture) => std::slice::from_ref(texture),
            Command::BeginTimer(_) | Command::EndTimer => &[],
        });
        let shown = picture.and_then(|picture| self.assets.sprites.get(picture.sprite()));
        let sampled = list.sampled.iter().copied().chain(shown.map(|info| info.texture));
        let resources = &self.gpu.resources;
        let uses = (drawn.map(|&texture| (texture, true)))
            .chain(sampled.chain(self.list.glyph_textures()).map(|texture| (texture, false)))
            .chain(resources.pending.textures())
            .map(|(id, written)| ImageAccess { image: resources.texture(id).image, read: !written, written });

        self.accesses.clear();
        self.accesses.extend(uses.filter(|access| access.image != vk::Image::null()));
        self.accesses.sort_unstable_by_key(|access| access.image);
        self.accesses.dedup_by(|next, first| {
            let same = next.image == first.image;
            first.read |= same && next.read;
            first.written |= same && next.written;
            same
        });
        &self.accesses
    }

    /// The image behind a surface or a sprite's page, for the host to sample or copy from after the next
    /// recording. It lasts until the handle is freed or resized, and the recording after that has finished.
    pub fn shared_image(&self, sprite: impl Into<Sprite>) -> Result<SharedImage> {
        let sprite = sprite.into();
        let info = self.assets.sprite(sprite)?;
        let Texture { image, view, format, .. } = *self.gpu.resources.texture(info.texture);
        let contents = self.list.contents_of(sprite, info);
        Ok(SharedImage {
            image,
            view,
            format,
            size: info.page_size,
            // An opaque sprite may share its page with others that are not.
            premultiplied: contents.is_premultiplied()
                && (contents != Contents::Opaque || info.surface.is_some()),
        })
    }

    /// Makes a sprite of a host's image. Freeing the sprite leaves the image alone.
    ///
    /// An sRGB format, or one with float colour, is taken to hold linear light, which reads encode. See
    /// [`Renderer::set_encoding`].
    ///
    /// # Safety
    /// The image is single-sampled, 2D, of the adopted device and as described, with `SAMPLED` usage and
    /// a float or normalised format, in optimal tiling. It is not drawn to under another name while this one is
    /// sampled. Whenever a recording that uses it starts, it is in
    /// `SHADER_READ_ONLY_OPTIMAL` with the host's writes visible to shaders. It lives until the sprite is
    /// freed and the recording after that has finished.
    pub unsafe fn import_texture(&mut self, name: &str, shared: SharedImage) -> Result<Sprite> {
        let info = self.import(name, shared)?;
        Ok(self.assets.sprites.insert(info))
    }

    /// Makes a surface of a host's image. Each recording leaves it in `SHADER_READ_ONLY_OPTIMAL`.
    ///
    /// # Safety
    /// As for [`Renderer::import_texture`]. It also has `COLOR_ATTACHMENT` usage, and the view is of its first level and layer alone.
    pub unsafe fn import_surface(&mut self, name: &str, shared: SharedImage) -> Result<Surface> {
        let surface = Some(SurfaceInfo::PLAIN);
        let info = SpriteInfo { surface, ..self.import(name, shared)? };
        Ok(Surface(self.assets.sprites.insert(info)))
    }

    /// Says what the values of an imported image mean; call it before drawing with the image. [`Encoding::Gamma`] suits a float image
    /// that holds data. Blending on an imported surface of linear light is always allowed.
    pub fn set_encoding(&mut self, imported: impl Into<Sprite>, encoding: Encoding) -> Result<()> {
        let sprite = imported.into();
        let info = self.assets.sprite(sprite)?;
        let is_output = self.outputs.values().any(|output| output.owns(Surface(sprite)));
        ensure!(matches!(info.placement, Placement::Host) && !is_output, "`{}` was not imported", info.name);
        let texture = self.gpu.resources.texture_mut(info.texture);
        texture.linear = encoding != Encoding::Gamma && holds_linear_light(texture.format);
        self.assets.sprites[sprite].flags.set(Flags::LINEAR_LIGHT, texture.linear);
        self.list.forget_sprite(sprite);
        Ok(())
    }

    fn import(&mut self, name: &str, shared: SharedImage) -> Result<SpriteInfo> {
        Error::check_size(&format!("`{name}`"), shared.size, self.device().max_target_side())?;
        let mut texture = Texture::foreign(self.device(), name, shared.format, shared.size);
        texture.attach(shared.image, shared.view, None);
        let linear = holds_linear_light(shared.format);
        texture.linear = linear;
        let (texture, mut flags) = self.gpu.resources.add_foreign(texture);
        flags.set(Flags::LINEAR_LIGHT, linear);
        Ok(SpriteInfo {
            placement: Placement::Host,
            contents: if shared.premultiplied { Contents::Lit } else { Contents::AsStored },
            ..SpriteInfo::whole(name, texture, flags, shared.size, nearest_format(shared.format))
        })
    }
}

impl Frame<'_> {
    /// Like [`Renderer::accesses`], with the picture that the frame will show. Its output is written too, and not listed.
    pub fn accesses(&mut self) -> &[ImageAccess] {
        self.renderer.accesses_showing(self.picture)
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
            !self.renderer.output_drawn,
            "this frame has drawn on its output, so only `record_to` or `record_for_pass` can record it"
        );
        // SAFETY: the caller's promise.
        unsafe { self.renderer.record(commands) }
    }

    /// Finishes the frame and records it, with all that is pending, onto the host's image. The barriers
    /// around it wait for, and hold up, all other commands on that image.
    ///
    /// # Safety
    /// As for [`Renderer::record`]. The image is as the output and `target` describe it, and lives
    /// until the recording has finished.
    pub unsafe fn record_to(mut self, commands: vk::CommandBuffer, target: HostImage) -> Result<Recording> {
        ensure!(
            ![vk::ImageLayout::UNDEFINED, vk::ImageLayout::PREINITIALIZED].contains(&target.after),
            "an image cannot be left in {:?}; name the layout of its next use",
            target.after
        );
        let texture = self.finish_for_host(false)?;
        let uses = (Access::by_host(target.before), Access::by_host(target.after));
        self.renderer.gpu.resources.texture_mut(texture).attach(target.image, target.view, Some(uses));
        // SAFETY: the caller's promise.
        let result = unsafe { self.renderer.record_list(commands, Destination::Image(texture)) };
        self.renderer.gpu.resources.texture_mut(texture).detach();
        result
    }

    /// Finishes the frame and records all but its draws on the output. The host then opens its pass and
    /// calls [`Renderer::record_in_pass`].
    ///
    /// # Safety
    /// As for [`Renderer::record`].
    pub unsafe fn record_for_pass(mut self, commands: vk::CommandBuffer) -> Result<Recording> {
        let texture = self.finish_for_host(true)?;
        // SAFETY: the caller's promise.
        unsafe { self.renderer.record_list(commands, Destination::OpenPass(texture)) }
    }

    fn finish_for_host(&mut self, in_pass: bool) -> Result<crate::types::TextureId> {
        let info = self.renderer.output_info(self.output)?;
        let (target, host) = (info.target, info.host);
        ensure!(host.is_some(), "this output is not a host's; use `present`");
        ensure!(
            host.is_some_and(|host| host.pass.is_some() == in_pass),
            "an output with a `HostPass` takes `record_for_pass`, and one without takes `record_to`"
        );
        self.finish()?;
        self.renderer.open_frame = None;
        Ok(self.renderer.assets.sprite(target.sprite())?.texture)
    }
}
