//! The public types. They lend the ordinary renderer and frame, and replace the methods that involve the host.

use std::fmt;
use std::ops::{Deref, DerefMut};

use glam::UVec2;
use wgpu::{BufferUsages, TextureUsages as Usage};

use super::device::Host;
use super::link::Link;
use super::textures::{self, View, label_of, target_formats};
use super::work::Work;
use crate::{
    Buffer, HostOutput, Output, OutputOptions, Pixels, Readback, RendererOptions, Result, Sprite, Surface,
};

/// How the colours of an imported texture relate to its alpha.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Alpha {
    /// They do not: it is opaque, or a picture as files store them, or data.
    #[default]
    Straight,
    /// They are multiplied by it, as blending onto a transparent texture leaves them.
    Premultiplied,
}

/// The methods that a renderer and its frame both have.
macro_rules! common_methods {
    () => {
        /// Submits all uploads and draws on surfaces to wgpu's queue, and reports the first bad draw. They run
        /// after all that the queue has been given so far, and before all that it is given later.
        pub fn submit(&mut self) -> Result<()> {
            let (link, mut work) = self.parts();
            link.submit(&mut work)
        }

        /// Submits, and waits until the GPU has done it all.
        pub fn wait_until_idle(&mut self) -> Result<()> {
            let (link, mut work) = self.parts();
            link.wait_until_idle(&mut work)
        }

        /// Makes a sprite of a 2D texture with `TEXTURE_BINDING` usage, and holds the texture until that is freed.
        /// Draws read it as it is when they are submitted.
        ///
        /// An sRGB format, or one with float colour, is taken to hold linear light. See
        /// [`set_encoding`](crate::Renderer::set_encoding).
        pub fn import_texture(&mut self, texture: &wgpu::Texture, alpha: Alpha) -> Result<Sprite> {
            let (link, mut work) = self.parts();
            link.import(&mut work, texture, Usage::TEXTURE_BINDING, alpha, crate::Renderer::import_texture)
        }

        /// Like [`import_texture`](Self::import_texture), but makes a surface of the first mipmap level, to draw on
        /// or to [show](crate::Frame::show). The texture also needs `RENDER_ATTACHMENT` usage.
        pub fn import_surface(&mut self, texture: &wgpu::Texture, alpha: Alpha) -> Result<Surface> {
            let (link, mut work) = self.parts();
            let usage = Usage::TEXTURE_BINDING | Usage::RENDER_ATTACHMENT;
            link.import(&mut work, texture, usage, alpha, crate::Renderer::import_surface)
        }

        /// A surface, or the page of a sprite, as a texture to sample or copy from. Nothing is copied, so it always
        /// shows the draws that have been submitted. The first call for an image submits any that are pending.
        ///
        /// Once the handle is freed or resized, the texture keeps the last pixels. Drop it rather than `destroy`
        /// it, which makes the pixels of the surface or page arbitrary.
        pub fn export(&mut self, source: impl Into<Sprite>) -> Result<wgpu::Texture> {
            let (link, mut work) = self.parts();
            link.export(&mut work, source.into())
        }

        /// Lends a buffer for vertices, instances, sprite instances or storage, as its usage allows, and holds it until the
        /// handle is freed. Draws read it as it is when they are submitted, and it must not be mapped then.
        pub fn import_buffer(&mut self, name: &str, buffer: &wgpu::Buffer) -> Result<Buffer> {
            let allowed = BufferUsages::VERTEX | BufferUsages::STORAGE;
            // SAFETY: no value in those can lead the GPU out of bounds.
            unsafe { self.link.import_buffer(&mut self.inner, name, buffer, allowed) }
        }

        /// Like [`import_buffer`](Self::import_buffer), but also for indices and indirect commands.
        ///
        /// # Safety
        /// Whenever a draw reads those, they have been written, and are as [`crate::Renderer::import_buffer`] asks.
        pub unsafe fn import_trusted_buffer(&mut self, name: &str, buffer: &wgpu::Buffer) -> Result<Buffer> {
            let allowed =
                BufferUsages::VERTEX | BufferUsages::STORAGE | BufferUsages::INDEX | BufferUsages::INDIRECT;
            // SAFETY: the caller's promise.
            unsafe { self.link.import_buffer(&mut self.inner, name, buffer, allowed) }
        }

        /// Submits what is pending, waits for it, and returns what is stored of a surface or sprite. Of an
        /// imported one, it returns what shaders read: gamma-encoded colours with straight alpha.
        pub fn read_pixels(&mut self, source: impl Into<Sprite>) -> Result<Pixels> {
            let (link, mut work) = self.parts();
            link.read_pixels(&mut work, source.into())
        }

        /// The pixels of a [readback](crate::Renderer::begin_readback), if they have arrived. This never waits.
        pub fn take_readback(&mut self, readback: Readback) -> Result<Option<Pixels>> {
            self.link.retire(&mut self.inner, usize::MAX)?;
            self.inner.take_readback(readback)
        }
    };
}

/// A [renderer](crate::Renderer) on wgpu's device, which submits to wgpu's queue.
///
/// It dereferences to the ordinary renderer, for everything but the methods here. It is `Send` and `Sync`, and it, the
/// device and all textures can be dropped in any order. But no thread may `destroy` an import while another submits
/// work that uses it: see [Lifetimes](crate::manual::wgpu#lifetimes).
pub struct Renderer {
    inner: crate::Renderer,
    link: Link,
    outputs: Vec<Output>,
}

impl Renderer {
    /// A renderer on any wgpu device whose back end is Vulkan. It draws fastest on one from
    /// [`request_device`](super::request_device).
    ///
    /// # Errors
    /// [`Error::NoDevice`](crate::Error::NoDevice) on another back end.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, options: RendererOptions) -> Result<Self> {
        let host = Host::new(device, queue)?;
        let inner = crate::Renderer::new(&host.adopt()?, options)?;
        Ok(Self { link: Link::new(host, &inner)?, inner, outputs: Vec::new() })
    }

    /// Adds an output for targets of this format. It starts at this size, and then follows theirs.
    ///
    /// [`Renderer::begin_frame`] adds one itself, so this is for other options, a second window, or preparing pipelines.
    pub fn add_output(
        &mut self,
        format: wgpu::TextureFormat,
        size: impl Into<UVec2>,
        options: OutputOptions,
    ) -> Result<Output> {
        let host = HostOutput::new(self.link.host.vulkan_format(format), size);
        let output = self.inner.add_host_output(host, options)?;
        self.outputs.retain(|&output| self.inner.output_format(output).is_ok());
        Ok(*self.outputs.push_mut(output))
    }

    /// Begins a frame on a texture with `RENDER_ATTACHMENT` usage, such as a swapchain's. It is for the first output
    /// that suits the texture's format, or else for a new one.
    pub fn begin_frame(&mut self, target: &wgpu::Texture) -> Result<Frame<'_>> {
        textures::check(&self.link.host, target, Usage::RENDER_ATTACHMENT)?;
        let mut known = [self.inner.output()].into_iter().chain(self.outputs.iter().copied());
        let output = match known.find(|&output| self.view_format(output, target).is_some()) {
            Some(output) => output,
            None => {
                let format = target_formats(target).next().unwrap_or(target.format());
                self.add_output(format, textures::size_of(target), OutputOptions::default())?
            }
        };
        self.begin_frame_on(output, target)
    }

    /// Begins a frame for an output, which takes the texture's size.
    pub fn begin_frame_on(&mut self, output: Output, target: &wgpu::Texture) -> Result<Frame<'_>> {
        self.wait_for_slot()?;
        textures::check(&self.link.host, target, Usage::RENDER_ATTACHMENT)?;
        let wanted = self.inner.output_format(output)?;
        let format = self.view_format(output, target).ok_or_else(|| {
            let (name, format) = (label_of(target), target.format());
            crate::Error::Invalid(format!(
                "`{name}` is {format:?}, but this output is for {wanted:?}; add another"
            ))
        })?;
        let view = View::new(&self.link.host, target, format, Usage::RENDER_ATTACHMENT)?;
        // A texture cannot be an import and the target in one recording.
        let (link, mut work) = self.parts();
        if link.imports.contains_key(&view.image) && work.uses(view.image) {
            link.flush(&mut work)?;
        }
        self.inner.resize_output(output, textures::size_of(target))?;
        Ok(Frame { inner: self.inner.begin_frame_on(output)?, link: &mut self.link, output, target: view })
    }

    fn view_format(&self, output: Output, target: &wgpu::Texture) -> Option<wgpu::TextureFormat> {
        let wanted = self.inner.output_format(output).ok()?;
        target_formats(target).find(|&format| self.link.host.vulkan_format(format) == wanted)
    }

    /// Waits until the next submission will not have to, and takes in the timings that have arrived.
    pub fn wait_for_slot(&mut self) -> Result<()> {
        self.link.wait_for_slot(&mut self.inner)
    }

    common_methods!();

    fn parts(&mut self) -> (&mut Link, Work<'_, '_>) {
        (&mut self.link, Work::Pending(&mut self.inner))
    }
}

/// A [frame](crate::Frame) on a wgpu texture. It dereferences to the ordinary frame, and ends with [`Frame::finish`].
///
/// Dropping it is harmless: its draws on surfaces still happen, and the texture is left as it was. Once it has drawn
/// on the texture, through `gui` or `output_canvas`, the methods that submit in mid-frame are errors.
#[must_use = "nothing shows until `finish`"]
pub struct Frame<'r> {
    inner: crate::Frame<'r>,
    link: &'r mut Link,
    output: Output,
    target: View,
}

impl<'r> Frame<'r> {
    /// Finishes the frame and submits it to wgpu's queue. A swapchain's texture can then be presented.
    ///
    /// # Errors
    /// The first bad draw of the frame is reported here, after the rest has been submitted.
    pub fn finish(mut self) -> Result<()> {
        // Through the lent frame, safe code can begin another, or swap this one for another renderer's.
        self.link.check(&self.inner)?;
        let expected = (self.target.format, textures::size_of(self.target.texture()));
        let is_same = self.inner.drawn_output() == self.output
            && (self.inner.output_format(self.output)?, self.inner.output_size(self.output)?) == expected;
        ensure!(is_same, "another frame was begun inside this one");
        self.link.submit(&mut Work::EndOfFrame(&mut self.inner, &self.target))
    }

    common_methods!();

    fn parts(&mut self) -> (&mut Link, Work<'_, 'r>) {
        (self.link, Work::MidFrame(&mut self.inner))
    }
}

impl Deref for Renderer {
    type Target = crate::Renderer;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl DerefMut for Renderer {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.inner
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl<'r> Deref for Frame<'r> {
    type Target = crate::Frame<'r>;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl DerefMut for Frame<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.inner
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
