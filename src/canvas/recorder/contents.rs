//! Follows what each surface holds, through the draws of a list and back again if those are lost.

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::Recorder;
use crate::assets::{Sprite, SpriteInfo};
use crate::list::{Batch, BatchState, Geometry, read_slots};
use crate::shader::abi::{Flags, Header, Instance};
use crate::types::{Blend, ColourMask, Contents, PixelRect, TextureId};

/// A surface that is being drawn on.
#[derive(Clone, Copy, Debug)]
pub(super) struct TrackedTarget {
    sprite: Sprite,
    contents: Contents,
    /// What it held when it became the target.
    before: Contents,
    /// Its contents never change: it is data, or a host's image.
    fixed: bool,
    float: bool,
    pub mipmaps: Option<TextureId>,
    /// It has been drawn on since its mipmaps were built.
    pub changed: bool,
}

/// What some draws did to a surface.
#[derive(Clone, Copy, Debug)]
struct ContentsChange {
    sprite: Sprite,
    from: Contents,
    to: Contents,
}

impl ContentsChange {
    /// If something else has changed the surface meanwhile, it may hold some of each.
    fn apply(self, contents: &mut Contents) {
        *contents = if *contents == self.from { self.to } else { contents.patched_with(self.to) };
    }
}

#[derive(Debug, Default)]
pub(in crate::canvas) struct SurfaceContents {
    /// What each surface holds, if it has changed since it was made. For the current targets, `targets` is newer.
    known: FxHashMap<Sprite, Contents>,
    targets: Vec<TrackedTarget>,
    /// The changes by the draws that are still in the list, oldest first.
    listed: Vec<ContentsChange>,
    /// The changes by recordings that have not been submitted, with their numbers.
    recorded: Vec<(u64, ContentsChange)>,
}

impl SurfaceContents {
    #[inline]
    pub fn of(&self, sprite: Sprite, info: &SpriteInfo) -> Contents {
        if !info.follows_draws() {
            return info.contents;
        }
        let target = self.targets.iter().find(|target| target.sprite == sprite);
        target.map(|target| target.contents).or(self.known.get(&sprite).copied()).unwrap_or(info.contents)
    }

    pub fn set(&mut self, sprite: Sprite, info: &SpriteInfo, contents: Contents) {
        if info.follows_draws() {
            self.known.insert(sprite, contents);
        }
    }

    pub fn forget(&mut self, sprite: Sprite) {
        self.targets.retain(|target| target.sprite != sprite);
        self.known.remove(&sprite);
    }

    pub(super) fn add_target(&mut self, sprite: Sprite, info: &SpriteInfo) {
        let (contents, mipmaps) = (self.of(sprite, info), info.mipmaps.then_some(info.texture));
        let (fixed, float) = (!info.follows_draws(), info.format.is_float());
        let before = contents;
        self.targets.push(TrackedTarget { sprite, contents, before, fixed, float, mipmaps, changed: false });
    }

    pub(super) fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    /// Notes a draw or a clear on the current targets. `change` is told whether each has floats.
    #[inline]
    pub(super) fn change(&mut self, change: impl Fn(Contents, bool) -> Contents) {
        for target in &mut self.targets {
            target.changed = true;
            target.contents =
                if target.fixed { target.contents } else { change(target.contents, target.float) };
        }
    }

    pub(super) fn mipmaps_built(&mut self, sprite: Sprite) {
        self.targets.iter_mut().for_each(|target| target.changed &= target.sprite != sprite);
    }

    /// Lets go of one of the targets.
    pub(super) fn pop_target(&mut self) -> Option<TrackedTarget> {
        let target @ TrackedTarget { sprite, before, contents, .. } = self.targets.pop()?;
        if before != contents {
            self.listed.push(ContentsChange { sprite, from: before, to: contents });
            self.known.insert(sprite, contents);
        }
        Some(target)
    }

    /// Starts from what another list knows.
    pub fn fork_from(&mut self, other: &Self) {
        self.known.clone_from(&other.known);
        self.known.extend(other.targets.iter().map(|target| (target.sprite, target.contents)));
    }

    /// Takes over what a forked list did.
    pub(super) fn absorb(&mut self, fork: &Self) {
        self.change(|contents, _| contents);
        for &change in &fork.listed {
            if let Some(target) = self.targets.iter_mut().find(|target| target.sprite == change.sprite) {
                change.apply(&mut target.contents);
            } else {
                let contents = self.known.entry(change.sprite).or_insert(Contents::Blank);
                let from = *contents;
                change.apply(contents);
                self.listed.push(ContentsChange { from, to: *contents, ..change });
            }
        }
    }

    /// The surfaces that the list's draws have changed, with repeats.
    pub fn changed(&self) -> impl Iterator<Item = Sprite> {
        self.listed.iter().map(|change| change.sprite)
    }

    pub fn recorded_as(&mut self, recording: u64) {
        self.recorded.extend(self.listed.drain(..).map(|change| (recording, change)));
    }

    /// Undoes the draws that are still in the list, which is being emptied.
    pub(super) fn drop_listed(&mut self) {
        while let Some(change) = self.listed.pop() {
            self.undo(change);
        }
    }

    /// Undoes one more change by this recording or a later one, which are lost, and says to which surface.
    pub fn undo_recorded(&mut self, first_lost: u64) -> Option<Sprite> {
        let (_, change) = self.recorded.pop_if(|(recording, _)| *recording >= first_lost)?;
        self.undo(change);
        Some(change.sprite)
    }

    pub fn confirm(&mut self, first_unsubmitted: u64) {
        self.recorded.retain(|&(recording, _)| recording >= first_unsubmitted);
    }

    fn undo(&mut self, ContentsChange { sprite, from, to }: ContentsChange) {
        self.known.entry(sprite).and_modify(|now| ContentsChange { sprite, from: to, to: from }.apply(now));
    }
}

/// What each batch and clear does to the surfaces that it writes.
impl Recorder {
    #[inline]
    pub(super) fn note_batch(&mut self, batch: &Batch) {
        let state = &self.list.states[batch.state as usize];
        let (blend, mask) = (state.blend, state.raster.colour_mask);
        if state.verbatim && blend == Blend::OFF && mask == ColourMask::RGBA {
            return self.note_copy(batch);
        }
        self.note_blend(blend, mask, batch.seen);
    }

    #[inline]
    pub(super) fn note_blend(&mut self, blend: Blend, mask: ColourMask, seen: Flags) {
        let lit = seen.contains(Flags::ADDED_LIGHT);
        self.contents.change(|contents, float| contents.blended(blend, mask, lit, float));
    }

    /// An unblended draw copies bytes, so the target takes on the contents of the source. Treating it like any other
    /// exact blend would make the rest of a premultiplied surface read as plain numbers.
    #[inline(never)]
    fn note_copy(&mut self, batch: &Batch) {
        let whole = matches!(batch.geometry, Geometry::Pass { .. })
            && !batch.seen.contains(Flags::ALPHA_TEST)
            && self.writes_all(&self.list.states[batch.state as usize]);
        let copied = self.copied_contents(batch).unwrap_or(Contents::AsStored);
        self.contents.change(|contents, _| if whole { copied } else { contents.patched_with(copied) });
    }

    /// What the bytes that a batch copies are; `None` if they may not be premultiplied colour.
    fn copied_contents(&self, batch: &Batch) -> Option<Contents> {
        if batch.seen.contains(Flags::MIXED) {
            return Some(Contents::Mixed);
        }
        if batch.seen.contains(Flags::STRAIGHT) || self.list.has_overflowed() {
            return None;
        }
        let may_be_translucent = batch.seen.intersects(Flags::PREMULTIPLIED | Flags::CLIP | Flags::QUAD);
        let unlit = if may_be_translucent { Contents::Premultiplied } else { Contents::Opaque };
        let mut copied = if batch.seen.contains(Flags::ADDED_LIGHT) { Contents::Lit } else { unlit };
        let mut geometry = batch.geometry;
        let (&mut first, count) = geometry.instances()?;
        let instances = &self.list.instances[first as usize..][..count as usize];
        if instances.iter().all(|instance| instance.colour == 0) {
            return Some(Contents::Blank);
        }
        for &Instance { colour, record, .. } in instances {
            let tint = read_slots::<Header>(&self.list.heap, record).tint;
            match (colour, colour & tint) {
                // Transparent black is premultiplied, and an opaque tint keeps it so. Any other alpha breaks that.
                (0, _) => copied = copied.max(Contents::Premultiplied),
                (_, 0xFF00_0000..) => {}
                _ => return None,
            }
        }
        Some(copied)
    }

    /// Notes a clear, and says in bit `n` whether its colour must be premultiplied for target `n`.
    pub(super) fn note_clear(&mut self, state: &BatchState, colour: Vec4) -> u8 {
        let filled = Contents::of_clear(colour, state.blend);
        let whole = self.writes_all(&BatchState { raster: Default::default(), ..*state });
        self.contents.change(|contents, _| if whole { filled } else { contents.patched_with(filled) });
        let premultiplies = |contents| {
            state.blend.manages_alpha() && !matches!(contents, Contents::Straight | Contents::AsStored)
        };
        self.contents
            .targets
            .iter()
            .rfold(0, |bits, target| bits << 1 | u8::from(premultiplies(target.contents)))
    }

    /// Whether filling the viewport under this state leaves nothing of what the targets held.
    fn writes_all(&self, state: &BatchState) -> bool {
        self.target.is_some_and(|(_, size)| state.clip == PixelRect::of_size(size))
            && state.raster == Default::default()
            && !self.surfaces.cube
            // In a sort, earlier draws may yet come after it.
            && !self.sorter.follows_depth()
    }
}
