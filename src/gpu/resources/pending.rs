//! Transfers and released objects, which stay pending until a recording that has them is submitted.

use std::collections::VecDeque;
use std::mem;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{ResourceId, Resources};
use crate::list::{Command, CommandList, DetachedDraws};
use crate::types::{BufferId, PixelRect, TextureId};
use crate::{Error, Result};

/// Where the bytes of an upload wait.
#[derive(Clone, Debug)]
pub(crate) enum Staged {
    /// Among the pending bytes, which are copied again for each recording that takes them.
    Pending(Range<usize>),
    /// Filling a buffer of this size, which is released with the upload.
    Buffer(BufferId, usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Transfer {
    /// Brings a new image to its resting layout.
    Initialise { texture: TextureId, clear: bool },
    /// Fills a rectangle of every face, layer or slice of one level, from staged bytes.
    Upload { texture: TextureId, level: u32, area: PixelRect, bytes: Staged },
    /// Rebuilds a texture's smaller levels.
    Mipmaps(TextureId),
    /// A copy between surfaces. It is drawn, so that formats and sample counts may differ.
    Draws(Box<DetachedDraws>),
    /// Fills part of a buffer from the pending bytes.
    Write { buffer: BufferId, offset: usize, bytes: Range<usize> },
    /// Copies a rectangle of the first face or slice to a readback buffer.
    Download { texture: TextureId, area: PixelRect, buffer: BufferId },
}

impl Transfer {
    /// What it writes.
    fn target(&self) -> ResourceId {
        match *self {
            Self::Initialise { texture, .. } | Self::Upload { texture, .. } => ResourceId::Texture(texture),
            Self::Mipmaps(texture) => ResourceId::Texture(texture),
            Self::Draws(ref draws) => ResourceId::Texture(draws.target),
            Self::Write { buffer, .. } | Self::Download { buffer, .. } => ResourceId::Buffer(buffer),
        }
    }

    /// The textures that it reads.
    fn sources(&self) -> &[TextureId] {
        match self {
            Self::Download { texture, .. } => std::slice::from_ref(texture),
            Self::Draws(draws) => &draws.sources,
            _ => &[],
        }
    }

    fn bytes_mut(&mut self) -> Option<&mut Range<usize>> {
        match self {
            Self::Upload { bytes: Staged::Pending(bytes), .. } | Self::Write { bytes, .. } => Some(bytes),
            _ => None,
        }
    }

    fn staging_buffer(&self) -> Option<(BufferId, usize)> {
        if let Self::Upload { bytes: Staged::Buffer(id, size), .. } = *self { Some((id, size)) } else { None }
    }
}

/// When a transfer runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TransferOrder {
    /// Before all of the list's commands. For texels or bytes that no pending draw or other transfer touches.
    First,
    /// After this many of the command list's commands.
    After(usize),
}

impl TransferOrder {
    pub fn commands_before(self) -> usize {
        match self {
            Self::First => 0,
            Self::After(count) => count,
        }
    }
}

/// What the next recording takes along besides the command list.
#[derive(Default)]
pub(crate) struct PendingWork {
    transfers: Vec<(TransferOrder, Transfer)>,
    bytes: Vec<u8>,
    /// How many more wait in buffers of their own.
    buffered: usize,
    released: Vec<ResourceId>,
    /// Those of earlier transfers, kept for their memory.
    #[expect(clippy::vec_box, reason = "the boxes are reused too")]
    spare_draws: Vec<Box<DetachedDraws>>,
}

impl PendingWork {
    /// Staging memory beyond this is given back as soon as its transfers are submitted.
    const KEPT_BYTES: usize = 80 << 20;
    const KEPT_DRAWS: usize = 256;
    /// A copy must start at a multiple of its texel size.
    const ALIGNMENT: usize = 16;

    pub fn push(&mut self, order: TransferOrder, transfer: Transfer) {
        if let Some((buffer, size)) = transfer.staging_buffer() {
            self.buffered += size;
            self.release(ResourceId::Buffer(buffer));
        }
        self.transfers.push((order, transfer));
    }

    /// Puts a transfer ahead of all others.
    pub fn push_first(&mut self, transfer: Transfer) {
        self.transfers.insert(0, (TransferOrder::First, transfer));
    }

    /// Queues the draws of a finished list, which are all on `target`.
    pub fn push_draws(&mut self, order: TransferOrder, list: &CommandList, target: TextureId) {
        let mut draws = self.spare_draws.pop().unwrap_or_default();
        draws.fill(list, target);
        self.push(order, Transfer::Draws(draws));
    }

    pub fn release(&mut self, object: ResourceId) {
        self.released.push(object);
    }

    /// Lets `fill` append the bytes of a transfer, and says where they are. After an error they are dropped.
    pub fn stage(&mut self, fill: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<Range<usize>> {
        let start = self.align();
        fill(&mut self.bytes).inspect_err(|_| self.bytes.truncate(start))?;
        Ok(start..self.bytes.len())
    }

    /// Pads the bytes to where a transfer can start, and says where that is.
    fn align(&mut self) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(Self::ALIGNMENT), 0);
        self.bytes.len()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// How many bytes it uploads.
    pub fn upload_size(&self) -> usize {
        self.bytes.len() + self.buffered
    }

    pub fn transfers(&self) -> &[(TransferOrder, Transfer)] {
        &self.transfers
    }

    /// The buffers that its downloads fill.
    pub fn downloads(&self) -> impl Iterator<Item = BufferId> {
        self.transfers.iter().filter_map(|(_, transfer)| match *transfer {
            Transfer::Download { buffer, .. } => Some(buffer),
            _ => None,
        })
    }

    pub fn take_released(&mut self) -> impl Iterator<Item = ResourceId> {
        self.released.drain(..)
    }

    pub fn is_empty(&self) -> bool {
        self.transfers.is_empty() && self.released.is_empty()
    }

    /// The textures that its transfers touch, and whether each is written.
    pub fn textures(&self) -> impl Iterator<Item = (TextureId, bool)> {
        self.transfers.iter().flat_map(|(_, transfer)| {
            let read = transfer.sources().iter().map(|&id| (id, false));
            read.chain(if let ResourceId::Texture(id) = transfer.target() { Some((id, true)) } else { None })
        })
    }

    /// The commands that the transfers were placed among are being dropped. So the transfers move, in order, to the start
    /// of the next list, and end by building the mipmaps that those commands would have.
    pub fn detach_from_commands(&mut self, mipmapped: impl IntoIterator<Item = TextureId>) {
        let mipmapped: FxHashSet<_> = mipmapped.into_iter().collect();
        self.sort();
        self.transfers
            .retain(|(_, transfer)| !matches!(transfer, Transfer::Mipmaps(id) if mipmapped.contains(id)));
        mipmapped.into_iter().for_each(|id| self.push(TransferOrder::After(0), Transfer::Mipmaps(id)));
        self.transfers.iter_mut().for_each(|(order, _)| *order = TransferOrder::After(0));
    }

    fn sort(&mut self) {
        if !self.transfers.is_sorted_by_key(|(order, _)| order.commands_before()) {
            self.transfers.sort_by_key(|(order, _)| order.commands_before());
        }
    }

    /// Sorts the transfers, adds the data of those that are drawn to a finished list, and puts their commands in `commands`.
    pub fn lend_draws(&mut self, list: &mut CommandList, commands: &mut VecDeque<Command>) -> Result<()> {
        let was_empty = list.heap.is_empty();
        self.sort();
        commands.clear();
        for (_, transfer) in &self.transfers {
            let Transfer::Draws(draws) = transfer else { continue };
            let Some(lent) = draws.lend_to(list) else {
                // Copies that do not fit even by themselves would fail every later recording too.
                self.transfers.retain(|(_, transfer)| !was_empty || !matches!(transfer, Transfer::Draws(_)));
                return Err(Error::FrameTooLarge("128 MiB of uniforms, shapes and copies"));
            };
            commands.extend(lent);
        }
        Ok(())
    }

    pub fn forget_transfers(&mut self) {
        for (_, transfer) in self.transfers.drain(..) {
            if let Transfer::Draws(draws) = transfer
                && self.spare_draws.len() < Self::KEPT_DRAWS
            {
                self.spare_draws.push(draws);
            }
        }
        self.buffered = 0;
        self.bytes.clear();
        self.bytes.shrink_to(Self::KEPT_BYTES);
    }

    /// Takes back what a discarded recording had, ahead of what has been added since. Its transfers must have
    /// been [detached](Self::detach_from_commands).
    pub fn restore(&mut self, earlier: &mut Self) {
        let shift = earlier.align();
        earlier.bytes.append(&mut self.bytes);
        for bytes in self.transfers.iter_mut().filter_map(|(_, transfer)| transfer.bytes_mut()) {
            *bytes = bytes.start + shift..bytes.end + shift;
        }
        earlier.buffered += mem::take(&mut self.buffered);
        earlier.transfers.append(&mut self.transfers);
        earlier.released.append(&mut self.released);
        mem::swap(self, earlier);
    }

    /// Splits the bytes into runs of at most `limit`, without splitting any transfer. No transfer is longer than that.
    pub fn runs(&self, limit: usize, runs: &mut Vec<Range<usize>>) {
        runs.clear();
        if self.bytes.len() <= limit {
            return runs.push(0..self.bytes.len());
        }
        runs.extend(self.transfers.iter().filter_map(|(_, transfer)| transfer.clone().bytes_mut().cloned()));
        runs.sort_unstable_by_key(|run| (run.start, run.end));
        runs.dedup_by(|next, run| {
            let fits = next.end - run.start <= limit;
            run.end = if fits { next.end } else { run.end };
            fits
        });
    }

    /// Takes out the released objects that nothing pending reads, and forgets the transfers to them. A texture stays
    /// if a readback or a copy still wants its pixels. No draws may be pending.
    pub(in crate::gpu) fn take_unneeded(&mut self, resources: &Resources) -> Vec<ResourceId> {
        let mut gone: FxHashSet<ResourceId> = self.released.iter().copied().collect();
        // Backwards, since a transfer to a released texture is wanted only if a later one reads that.
        self.transfers.reverse();
        self.transfers.retain(|(_, transfer)| {
            let wanted = !gone.contains(&transfer.target());
            if wanted {
                transfer.sources().iter().for_each(|&source| _ = gone.remove(&ResourceId::Texture(source)));
            }
            wanted
        });
        self.transfers.reverse();
        self.buffered = 0;
        for (buffer, size) in self.transfers.iter().filter_map(|(_, transfer)| transfer.staging_buffer()) {
            gone.remove(&ResourceId::Buffer(buffer));
            self.buffered += size;
        }
        let unneeded: Vec<_> = self.released.extract_if(.., |object| gone.contains(object)).collect();
        for object in &unneeded {
            if let ResourceId::Texture(id) = object {
                gone.extend(resources.texture(*id).companions().map(ResourceId::Texture));
            }
        }
        self.transfers.retain(|(_, transfer)| !gone.contains(&transfer.target()));

        // The bytes that remain are moved together in place, since memory may be what has just run out.
        let mut kept: Vec<_> =
            self.transfers.iter_mut().filter_map(|(_, transfer)| transfer.bytes_mut()).collect();
        kept.sort_unstable_by_key(|bytes| (bytes.start, bytes.end));
        let mut end = 0usize;
        for bytes in kept {
            let start = end.next_multiple_of(Self::ALIGNMENT);
            self.bytes.copy_within(bytes.clone(), start);
            end = start + bytes.len();
            *bytes = start..end;
        }
        self.bytes.truncate(end);
        self.bytes.shrink_to(Self::KEPT_BYTES);
        unneeded
    }
}
