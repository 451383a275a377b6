//! Transfers and released objects, which stay pending until a recording that has them is submitted.

use std::mem;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::ResourceId;
use super::id_map::IdMap;
use super::texture::Texture;
use crate::list::CommandList;
use crate::list::DetachedDraws;
use crate::types::{BufferId, PixelRect, TextureId};

#[derive(Clone, Debug)]
pub(crate) enum Transfer {
    /// Brings a new image to its resting layout.
    Initialise {
        texture: TextureId,
        clear: bool,
    },
    /// Fills a rectangle of every face or slice, from the pending bytes.
    Upload {
        texture: TextureId,
        area: PixelRect,
        bytes: Range<usize>,
    },
    Mipmaps(TextureId),
    /// A copy between surfaces. It is drawn, so that formats and sample counts may differ.
    Draws(Box<DetachedDraws>),
    /// Fills part of a buffer from the pending bytes.
    Write {
        buffer: BufferId,
        offset: usize,
        bytes: Range<usize>,
    },
    Download {
        texture: TextureId,
        area: PixelRect,
        buffer: BufferId,
    },
}

impl Transfer {
    /// What it writes.
    fn target(&self) -> ResourceId {
        match *self {
            Self::Initialise { texture, .. } | Self::Upload { texture, .. } | Self::Mipmaps(texture) => {
                ResourceId::Texture(texture)
            }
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
        if let Self::Upload { bytes, .. } | Self::Write { bytes, .. } = self { Some(bytes) } else { None }
    }
}

/// When a transfer runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TransferOrder {
    /// First of all: nothing that is pending touches its texels or bytes.
    First,
    /// After this many of the command list's commands.
    After(usize),
}

impl TransferOrder {
    pub(in crate::gpu) fn commands_before(self) -> usize {
        match self {
            Self::First => 0,
            Self::After(count) => count,
        }
    }
}

/// What the next recording takes along besides the command list.
#[derive(Default)]
pub(crate) struct PendingWork {
    pub(in crate::gpu) transfers: Vec<(TransferOrder, Transfer)>,
    pub(in crate::gpu) bytes: Vec<u8>,
    pub(in crate::gpu) released: Vec<ResourceId>,
    /// Only their memory is kept.
    #[expect(clippy::vec_box, reason = "the boxes are reused too")]
    spare_draws: Vec<Box<DetachedDraws>>,
}

impl PendingWork {
    /// More than this is kept only while it is in use.
    const KEPT_BYTES: usize = 80 << 20;
    const KEPT_DRAWS: usize = 256;
    /// A copy must start at a multiple of its texel size.
    const ALIGNMENT: usize = 16;

    pub fn push(&mut self, order: TransferOrder, transfer: Transfer) {
        self.transfers.push((order, transfer));
    }

    /// Queues the draws of a finished list, which are all on `target`.
    pub fn push_draws(&mut self, order: TransferOrder, list: &CommandList, target: TextureId) {
        let mut draws = self.spare_draws.pop().unwrap_or_default();
        draws.fill(list, target);
        self.push(order, Transfer::Draws(draws));
    }

    /// Lets `fill` append the bytes of an upload, and says where they are.
    pub fn stage(&mut self, fill: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
        let start = self.bytes.len().next_multiple_of(Self::ALIGNMENT);
        self.bytes.resize(start, 0);
        fill(&mut self.bytes);
        start..self.bytes.len()
    }

    pub fn staged(&self, bytes: Range<usize>) -> &[u8] {
        &self.bytes[bytes]
    }

    pub fn staged_bytes(&self) -> usize {
        self.bytes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.transfers.is_empty() && self.released.is_empty()
    }

    /// The textures that its transfers touch, and whether each is written.
    pub fn textures(&self) -> impl Iterator<Item = (TextureId, bool)> {
        self.transfers.iter().flat_map(|(_, transfer)| {
            let written =
                if let ResourceId::Texture(id) = transfer.target() { Some((id, true)) } else { None };
            transfer.sources().iter().map(|&id| (id, false)).chain(written)
        })
    }

    /// For when the commands that the transfers were placed among are dropped: keeps the transfers' order,
    /// and has them end by building the mipmaps that those commands would have.
    pub fn detach_from_commands(&mut self, mipmapped: impl IntoIterator<Item = TextureId>) {
        let mipmapped: FxHashSet<_> = mipmapped.into_iter().collect();
        self.sort();
        self.transfers
            .retain(|(_, transfer)| !matches!(transfer, Transfer::Mipmaps(id) if mipmapped.contains(id)));
        mipmapped.into_iter().for_each(|id| self.push(TransferOrder::After(0), Transfer::Mipmaps(id)));
        self.transfers.iter_mut().for_each(|(order, _)| *order = TransferOrder::After(0));
    }

    pub(in crate::gpu) fn sort(&mut self) {
        if !self.transfers.is_sorted_by_key(|(order, _)| order.commands_before()) {
            self.transfers.sort_by_key(|(order, _)| order.commands_before());
        }
    }

    pub(in crate::gpu) fn forget_transfers(&mut self) {
        for (_, transfer) in self.transfers.drain(..) {
            if let Transfer::Draws(draws) = transfer
                && self.spare_draws.len() < Self::KEPT_DRAWS
            {
                self.spare_draws.push(draws);
            }
        }
        self.bytes.clear();
        self.bytes.shrink_to(Self::KEPT_BYTES);
    }

    /// Takes back what a discarded recording had, ahead of what has been added since. It must be detached.
    pub(in crate::gpu) fn restore(&mut self, earlier: &mut Self) {
        let shift = earlier.stage(|bytes| bytes.append(&mut self.bytes)).start;
        for bytes in self.transfers.iter_mut().filter_map(|(_, transfer)| transfer.bytes_mut()) {
            *bytes = bytes.start + shift..bytes.end + shift;
        }
        earlier.transfers.append(&mut self.transfers);
        earlier.released.append(&mut self.released);
        mem::swap(self, earlier);
    }

    /// Cuts the bytes between uploads, into runs of at most `limit`. No one upload is longer.
    pub(in crate::gpu) fn runs(&self, limit: usize, runs: &mut Vec<Range<usize>>) {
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

    /// For when no draws are pending: forgets the transfers to released objects, and gives those objects up.
    /// A texture stays if a readback or a copy still wants its pixels.
    pub(in crate::gpu) fn shed(&mut self, textures: &IdMap<Texture>) -> Vec<ResourceId> {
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
        let shed: Vec<_> = self.released.extract_if(.., |object| gone.contains(object)).collect();
        for object in &shed {
            if let ResourceId::Texture(id) = object {
                gone.extend(textures[id.0].companions().map(ResourceId::Texture));
            }
        }
        self.transfers.retain(|(_, transfer)| !gone.contains(&transfer.target()));

        // In place, since memory is what has just run out.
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
        shed
    }
}
