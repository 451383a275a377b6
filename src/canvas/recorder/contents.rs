//! Follows what each surface holds, through the draws of a list and back again if those are lost.

use rustc_hash::FxHashMap;

use crate::assets::{Sprite, SpriteInfo};
use crate::types::{Contents, TextureId};

/// A surface that is being drawn on.
#[derive(Clone, Copy, Debug)]
pub(super) struct TrackedTarget {
    sprite: Sprite,
    pub contents: Contents,
    /// What it held when it became the target.
    before: Contents,
    /// Its contents never change: it is data, or a host's image.
    fixed: bool,
    float: bool,
    mipmaps: Option<TextureId>,
    /// It has been drawn on since its mipmaps were built.
    changed: bool,
}

impl TrackedTarget {
    pub fn outdated_mipmaps(&self) -> Option<TextureId> {
        self.mipmaps.filter(|_| self.changed)
    }
}

/// What some draws did to a surface.
#[derive(Clone, Copy, Debug)]
struct ContentsChange {
    sprite: Sprite,
    from: Contents,
    to: Contents,
}

impl ContentsChange {
    fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, ..self }
    }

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
        self.targets.push(TrackedTarget {
            sprite,
            contents,
            before: contents,
            fixed,
            float,
            mipmaps,
            changed: false,
        });
    }

    pub(super) fn targets(&self) -> &[TrackedTarget] {
        &self.targets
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
        self.targets
            .iter_mut()
            .filter(|target| target.sprite == sprite)
            .for_each(|target| target.changed = false);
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

    fn undo(&mut self, change: ContentsChange) {
        self.known.get_mut(&change.sprite).into_iter().for_each(|contents| change.reversed().apply(contents));
    }
}
