//! Buffers that callers fill or lend, and the checks that every use of one goes through.

use std::ops::{Bound, RangeBounds};

use ash::vk::BufferUsageFlags as Usage;

use super::{Assets, ShaderInfo, Sprite};
use crate::error::ensure;
use crate::shader::BufferInfo;
use crate::types::{BufferId, BufferSpan, handles};
use crate::{Error, Result};

handles! {
    /// Bytes in device memory, from [`Renderer::create_buffer`](crate::Renderer::create_buffer) or
    /// [`Renderer::import_buffer`](crate::Renderer::import_buffer). See [Buffers](crate::manual::buffers).
    pub struct Buffer;
}

impl Buffer {
    /// Some of its bytes. They are checked where they are used.
    pub fn range(self, bytes: impl RangeBounds<u64>) -> BufferRange {
        let start = match bytes.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match bytes.end_bound() {
            Bound::Included(end) => Some(end.saturating_add(1)),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => None,
        };
        BufferRange { buffer: self, start, end }
    }

    /// [`BufferRange::sprites`], for all of it.
    pub fn sprites(self, sprites: &[Sprite]) -> BufferSprites<'_> {
        self.range(..).sprites(sprites)
    }
}

/// Part of a [`Buffer`], or all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferRange {
    buffer: Buffer,
    start: u64,
    end: Option<u64>,
}

impl From<Buffer> for BufferRange {
    fn from(buffer: Buffer) -> Self {
        buffer.range(..)
    }
}

impl BufferRange {
    /// A draw of the [`SpriteInstance`](crate::SpriteInstance)s that fill it, each of which shows one of these sprites.
    pub fn sprites(self, sprites: &[Sprite]) -> BufferSprites<'_> {
        BufferSprites { instances: self, sprites, indirect: None }
    }
}

/// Sprites that a buffer places, turns and tints.
#[derive(Clone, Copy, Debug)]
#[must_use = "pass it to `Canvas::draw`"]
pub struct BufferSprites<'a> {
    pub(crate) instances: BufferRange,
    pub(crate) sprites: &'a [Sprite],
    pub(crate) indirect: Option<BufferRange>,
}

impl BufferSprites<'_> {
    /// Only as many as the `VkDrawIndirectCommand` at the start of this range of a host's buffer says. That is
    /// `{ 4, count, 0, 0 }`.
    pub fn indirect(self, command: impl Into<BufferRange>) -> Self {
        Self { indirect: Some(command.into()), ..self }
    }
}

/// What a [`Buffer`] stands for.
pub(crate) struct DeviceBuffer {
    pub name: Box<str>,
    pub id: BufferId,
    pub size: u64,
    pub usage: Usage,
    /// It is a host's.
    pub lent: bool,
    /// The device's `minStorageBufferOffsetAlignment` and `maxStorageBufferRange`.
    pub storage_limits: (u64, u64),
}

impl DeviceBuffer {
    fn span(&self, range: BufferRange, what: &str, usage: Usage, alignment: u64) -> Result<BufferSpan> {
        let (Self { name, size, .. }, start, end) = (self, range.start, range.end.unwrap_or(self.size));
        let can = self.usage.contains(usage);
        ensure!(
            can || self.lent,
            "`{name}` is no host's buffer, and safe code may not fill one with {what}; use a slice, or `import_buffer`"
        );
        ensure!(can, "`{name}` cannot hold {what}, since it was imported without {usage:?} usage");
        ensure!(
            start <= end && end <= *size,
            "{start}..{end} is not a range within `{name}`, which has {size} bytes"
        );
        let aligned = start.is_multiple_of(alignment);
        ensure!(aligned, "the offset of {what} in `{name}` must be a multiple of {alignment}, not {start}");
        Ok(BufferSpan { buffer: self.id, offset: start, size: end - start })
    }
}

impl Assets {
    pub fn buffer(&self, buffer: Buffer) -> Result<&DeviceBuffer> {
        self.buffers.get(buffer).ok_or(Error::Stale("buffer"))
    }

    /// A range that holds items of `stride` bytes each, and how many.
    pub fn items_in(
        &self,
        range: BufferRange,
        what: &str,
        usage: Usage,
        stride: u32,
    ) -> Result<(BufferSpan, u32)> {
        let (buffer, stride) = (self.buffer(range.buffer)?, u64::from(stride));
        ensure!(stride > 0, "{what} in the empty format are in no buffer; give a bare count");
        let span @ BufferSpan { size, .. } = buffer.span(range, what, usage, stride.min(4))?;
        let (name, count) = (&buffer.name, size / stride);
        ensure!(
            size % stride == 0,
            "{what} take {stride} bytes each, which does not divide {size} bytes of `{name}`"
        );
        Error::check_count("items in one draw", count as usize, i32::MAX as usize, "draw a range")?;
        Ok((span, count as u32))
    }

    /// A range that starts with a `VkDrawIndirectCommand` or a `VkDrawIndexedIndirectCommand`.
    pub fn command_in(&self, range: BufferRange, indexed: bool) -> Result<BufferSpan> {
        let buffer = self.buffer(range.buffer)?;
        let span = buffer.span(range, "an indirect command", Usage::INDIRECT_BUFFER, 4)?;
        let (needed, name, size) = (if indexed { 20 } else { 16 }, &buffer.name, span.size);
        ensure!(
            size >= needed,
            "this draw's indirect command takes {needed} bytes, but the range of `{name}` has {size}"
        );
        Ok(span)
    }

    /// For an indirect command of sprites that are cut into cells.
    pub fn check_copyable(&self, range: BufferRange) -> Result<()> {
        let DeviceBuffer { name, usage, .. } = self.buffer(range.buffer)?;
        let why = "needs TRANSFER_SRC usage to count sprites that have a grid, since its count is copied";
        ensure!(usage.contains(Usage::TRANSFER_SRC), "`{name}` {why}");
        Ok(())
    }

    /// A range within which every read of a shader's storage buffer falls.
    pub fn storage_in(
        &self,
        range: BufferRange,
        shader: &ShaderInfo,
        block: &BufferInfo,
    ) -> Result<BufferSpan> {
        let check = |buffer: &DeviceBuffer| {
            let ((alignment, most), least, name) = (buffer.storage_limits, block.min_size(), &buffer.name);
            let span @ BufferSpan { size, .. } =
                buffer.span(range, "a storage buffer", Usage::STORAGE_BUFFER, alignment)?;
            ensure!(size >= least, "it takes at least {least} bytes, but was given {size} of `{name}`");
            ensure!(
                size <= most,
                "this device binds at most {most} bytes, not the {size} of `{name}`; give a range"
            );
            Ok(span)
        };
        let found = self.buffer(range.buffer).map_err(|_| "its buffer was freed; set another".to_owned());
        let span = found.and_then(|buffer| check(buffer).map_err(|error: Error| error.to_string()));
        span.map_err(|problem| shader.error(&block.name, problem))
    }
}
