//! The linked programs of a renderer: shaders that alternate in a frame, as one that branches for each sprite.
//!
//! One is compiled off the frame, and used from the first frame that finds it ready. Until then its members draw the
//! same pixels by themselves.

use std::cmp::Reverse;

use crate::gpu::{BatchKind, Gpu, Readiness, ResourceId};
use crate::list::{BatchState, Linker};
use crate::shader::Program;
use crate::types::ProgramId;

const MOST_MEMBERS: usize = 16;
const MOST_LINKS: usize = 8;
/// A new link must spare a batch at least this many changes of shader, and at least an eighth of them.
const LEAST_CHANGES: u32 = 16;
/// In recordings: how long a link is kept unused, and how long one that is not ready holds up the next.
const IDLE: u64 = 3600;
const PATIENCE: u64 = 120;

struct Link {
    id: ProgramId,
    made: u64,
    last_used: u64,
    has_been_ready: bool,
}

#[derive(Default)]
pub(super) struct Links {
    /// Oldest first.
    all: Vec<Link>,
    #[cfg(feature = "compiler")]
    pub cache: Option<crate::shader::Cache>,
}

impl Links {
    pub fn with<'a>(&'a mut self, gpu: &'a mut Gpu) -> impl Linker {
        Linking { links: self, gpu }
    }

    /// The id of a program that is freed will be another's.
    pub fn release_those_of(&mut self, member: ProgramId, gpu: &mut Gpu) {
        self.release_if(gpu, |link, gpu| has_member(gpu.program(link.id), member));
    }

    pub fn release_idle(&mut self, gpu: &mut Gpu) {
        self.release_if(gpu, |link, gpu| gpu.next_recording() - link.last_used > IDLE);
    }

    fn release_if(&mut self, gpu: &mut Gpu, goes: impl Fn(&Link, &Gpu) -> bool) {
        self.all.retain(|link| {
            let stays = !goes(link, gpu);
            if !stays {
                gpu.release(ResourceId::Program(link.id));
            }
            stays
        });
    }
}

struct Linking<'a> {
    links: &'a mut Links,
    gpu: &'a mut Gpu,
}

impl Linker for Linking<'_> {
    fn program(&self, id: ProgramId) -> &Program {
        self.gpu.program(id)
    }

    fn has_dual_source(&self, state: &BatchState) -> bool {
        self.gpu.has_dual_source(state)
    }

    fn link(&mut self, state: &BatchState, plain: bool, uses: &mut [(ProgramId, u32)]) -> Option<ProgramId> {
        if !self.gpu.can_use_links() {
            return None;
        }
        uses.sort_unstable_by_key(|&(id, changes)| (Reverse(changes), id.0));
        let wanted = &uses[..uses.len().min(MOST_MEMBERS)];
        let most: u32 = wanted.iter().map(|(_, changes)| changes).sum();
        let best = self.links.all.iter().map(|link| self.changes_spared(link, uses)).max().unwrap_or(0);
        if most - best.min(most) >= LEAST_CHANGES.max(most / 8) {
            self.add(wanted);
        }

        // The best that is ready. Of those that have never been, only the very best is worth compiling.
        let mut order = [(0, 0); MOST_LINKS];
        for (place, (index, link)) in order.iter_mut().zip(self.links.all.iter().enumerate()) {
            *place = (self.changes_spared(link, uses), index);
        }
        order.sort_unstable_by_key(|&(spared, index)| (Reverse(spared), index));
        let now = self.gpu.next_recording();
        for (rank, &(spared, index)) in order.iter().enumerate().take_while(|(_, (spared, _))| *spared > 0) {
            let link = &mut self.links.all[index];
            let state = BatchState { program: link.id, ..*state };
            if link.has_been_ready || rank == 0 && spared >= LEAST_CHANGES {
                link.last_used = now;
                if self.gpu.request(&state, BatchKind::Sprites { in_table: true }, plain) == Readiness::Ready
                {
                    link.has_been_ready = true;
                    return Some(link.id);
                }
            }
        }
        None
    }
}

impl Linking<'_> {
    /// How many of a batch's changes of shader are to members of a link; none unless it has two of them.
    fn changes_spared(&self, link: &Link, uses: &[(ProgramId, u32)]) -> u32 {
        let members = uses.iter().filter(|&&(id, _)| has_member(self.gpu.program(link.id), id));
        let (count, changes) = members.fold((0, 0), |(count, sum), (_, changes)| (count + 1, sum + changes));
        if count > 1 { changes } else { 0 }
    }

    /// A game's shaders show up a few at a time. So the new link also takes the members of the last, where they fit.
    fn add(&mut self, wanted: &[(ProgramId, u32)]) {
        let (now, last) = (self.gpu.next_recording(), self.links.all.last());
        if last.is_some_and(|last| !last.has_been_ready && now - last.made < PATIENCE) {
            return;
        }
        let mut ids: Vec<_> = wanted.iter().map(|(id, _)| id.0).collect();
        let earlier = last.map_or(&[][..], |last| self.gpu.program(last.id).members());
        let earlier: Vec<_> = earlier.iter().map(|&(id, _)| id).filter(|id| !ids.contains(id)).collect();
        if ids.len() + earlier.len() <= MOST_MEMBERS {
            ids.extend(earlier);
        }
        ids.sort_unstable();
        if self.links.all.len() == MOST_LINKS {
            // Where all are in use, each new one would only push out another.
            let oldest = self
                .links
                .all
                .iter()
                .filter(|link| now - link.last_used > PATIENCE)
                .min_by_key(|link| link.last_used);
            let Some(oldest) = oldest.map(|link| link.id) else { return };
            self.links.release_if(self.gpu, |link, _| link.id == oldest);
        }
        let members = ids.into_iter().map(|id| (id, self.gpu.program(ProgramId(id)).clone())).collect();
        let program = Program::linked(members);
        #[cfg(feature = "compiler")]
        let program = program.cached_in(self.links.cache.clone());
        if let Ok(id) = self.gpu.add_program(program) {
            self.links.all.push(Link { id, made: now, last_used: now, has_been_ready: false });
        }
    }
}

fn has_member(link: &Program, id: ProgramId) -> bool {
    link.members().iter().any(|&(member, _)| member == id.0)
}
