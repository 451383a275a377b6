//! Cuts mixed batches into pieces that one draw call each can draw.
//!
//! A change of shader, blend mode, scissor or grid ends no batch while it is recorded, since each sprite's record says
//! which it has. Here the sprites in a row that have one [`Look`] make a *run*, and runs join into a piece wherever
//! a pipeline can tell them apart for less than a draw call would cost.

use std::ops::Range;

use super::spill::LONG_BATCH;
use super::style::sampler_flags;
use super::{
    Batch, BatchState, Command, CommandList, Geometry, Look, Styling, UNIFORM_BLOCK_AREA, read_slots,
    strip_length,
};
use crate::shader::Program;
use crate::shader::abi::{Flags, Header, OWN_GRIDS, Style, TextureValue, slots_of};
use crate::types::{PixelRect, ProgramId};

/// Shading this many pixels that a scissor then drops costs about as much as a draw call.
const PIXELS_A_DRAW: f32 = 128.0 * 128.0;
/// So do this many spare vertices, which a sprite has in a piece with finer grids than its own.
const VERTICES_A_DRAW: i64 = 512;
/// How many of `Blend::AS_DATA` need no second output.
const SINGLE_SOURCE: usize = 2;

/// What cutting needs to know of the device and its shaders.
pub(crate) trait Linker {
    fn program(&self, id: ProgramId) -> &Program;

    /// Whether draws in this state can blend with a second output.
    fn has_dual_source(&self, state: &BatchState) -> bool;

    /// A linked program that is ready to draw in this state. `plain` is [`Batch::is_plain`].
    /// `uses` has the programs that can be
    /// linked, each with how often the batch changes to it.
    fn link(&mut self, state: &BatchState, plain: bool, uses: &mut [(ProgramId, u32)]) -> Option<ProgramId>;
}

/// What the batch in hand does with one program.
#[derive(Clone, Copy, Default)]
struct ProgramUse {
    changes: u32,
    /// Itself, or the linked program that stands for it; `None` if each of its runs is a piece.
    drawn_by: Option<ProgramId>,
    has_uniforms: bool,
    has_one_output: bool,
}

/// What all the runs of a batch have between them.
struct Survey {
    /// A bit for each place in `Blend::AS_DATA`.
    blends: u32,
    /// Around all their scissors.
    clip: PixelRect,
    scissors_differ: bool,
    grids_differ: bool,
}

/// Runs that are being joined.
struct Piece {
    instances: Range<u32>,
    /// That of its first run.
    look: Look,
    /// The program that draws it by each sprite's style; `None` if it has one look, and is drawn by that.
    shared_by: Option<ProgramId>,
    rigid: bool,
    /// The finest of its grids.
    grid: u32,
    /// How many its sprites have beyond their own, less what the draw calls that it saves are worth. Never above 0.
    spare_vertices: i64,
}

#[derive(Default)]
pub(crate) struct Mixer {
    /// Each with its first instance. One more marks the end.
    runs: Vec<(u32, Look)>,
    /// By id. `changes` is 0 but for those in `used`.
    programs: Vec<ProgramUse>,
    used: Vec<ProgramId>,
    linkable: Vec<(ProgramId, u32)>,
    commands: Vec<Command>,
}

impl Mixer {
    /// Leaves no mixed batch among the commands from `first` on.
    pub fn cut_all(&mut self, list: &mut CommandList, first: usize, linker: &mut impl Linker) {
        let mixed = |list: &CommandList, command: &Command| match *command {
            Command::Draw(batch) if list.states[batch.state as usize].styling == Styling::Mixed => {
                Some(batch)
            }
            _ => None,
        };
        let Some(place) = list.commands[first..].iter().position(|command| mixed(list, command).is_some())
        else {
            return;
        };
        let mut commands = std::mem::take(&mut self.commands);
        commands.extend(list.commands.drain(first + place..));
        for command in commands.drain(..) {
            match mixed(list, &command) {
                Some(batch) => self.cut(list, &batch, linker),
                None => list.push(command),
            }
        }
        self.commands = commands;
    }

    fn cut(&mut self, list: &mut CommandList, batch: &Batch, linker: &mut impl Linker) {
        let Geometry::Sprites { first, count, grid, .. } = batch.geometry else { return };
        let mixed = list.states[batch.state as usize];
        let survey = self.find_runs(list, batch.heap, first..first + count, grid);

        // With added light, a colour can exceed its alpha, and a second output for a target of bytes cannot say that.
        let is_dual = survey.blends >> SINGLE_SOURCE != 0
            && !batch.seen.intersects(Flags::ADDED_LIGHT | Flags::MIXED | Flags::NOT_PLAIN)
            && linker.has_dual_source(&mixed);
        let styling = if is_dual { Styling::DualSource } else { Styling::PerSprite };
        let shared = BatchState { styling, clip: survey.clip, ..mixed };
        let link = self.choose_programs(&shared, batch, linker);
        let shared = BatchState { may_be_linked: self.linkable.len() > 1, ..shared };
        let has_both_blends = survey.blends.trailing_ones() as usize >= SINGLE_SOURCE;
        let differs = is_dual || has_both_blends || survey.scissors_differ || survey.grids_differ;

        for id in &self.used {
            let program = &mut self.programs[id.0 as usize];
            let can_share = (differs || program.drawn_by == link) && (program.has_one_output || !is_dual);
            program.drawn_by = program.drawn_by.filter(|_| can_share && self.runs.len() > 2);
        }
        let blends = if is_dual { usize::MAX } else { SINGLE_SOURCE };

        let mut open: Option<Piece> = None;
        for &[(start, look), (end, _)] in self.runs.array_windows() {
            let program = self.programs[look.program().0 as usize];
            let shared_by = program.drawn_by.filter(|_| {
                look.blend().is_none_or(|place| place < blends)
                    && !is_worth_a_draw(list, batch.heap, start..end, look, program, survey.scissors_differ)
            });
            let run = Piece {
                instances: start..end,
                look,
                shared_by,
                rigid: look.is_rigid(),
                grid: look.grid(grid),
                spare_vertices: 0,
            };
            if !open.as_mut().is_some_and(|piece| piece.take_in(&run, survey.grids_differ))
                && let Some(piece) = open.replace(run)
            {
                piece.push(list, batch, &shared);
            }
        }
        open.into_iter().for_each(|piece| piece.push(list, batch, &shared));
        self.used.drain(..).for_each(|id| self.programs[id.0 as usize].changes = 0);
    }

    /// Fills `runs` and `used`, and counts the changes to each program.
    fn find_runs(&mut self, list: &CommandList, heap: u32, instances: Range<u32>, grid: u32) -> Survey {
        let all = &list.instances[instances.start as usize..instances.end as usize];
        let first = Look::of(style_at(list, heap + all[0].record));
        let mut survey =
            Survey { blends: 0, clip: first.scissor.rect(), scissors_differ: false, grids_differ: false };
        let (mut record, mut last) = (None, None);
        self.runs.clear();
        for (index, instance) in (instances.start..).zip(all) {
            if record.replace(instance.record) == Some(instance.record) {
                continue;
            }
            let look = Look::of(style_at(list, heap + instance.record));
            let before = last.replace(look);
            if before == Some(look) {
                continue;
            }
            self.runs.push((index, look));
            survey.blends |= look.blend().map_or(0, |place| 1 << place);
            survey.grids_differ |= look.grid(grid) != first.grid(grid);
            if look.scissor != first.scissor {
                (survey.clip, survey.scissors_differ) = (around(survey.clip, look.scissor.rect()), true);
            }
            if before.map(Look::program) != Some(look.program()) {
                self.count_change_to(look.program());
            }
        }
        self.runs.push((instances.end, Look::default()));
        survey
    }

    #[inline(always)]
    fn count_change_to(&mut self, id: ProgramId) {
        match self.programs.get_mut(id.0 as usize) {
            Some(ProgramUse { changes: changes @ 1.., .. }) => *changes += 1,
            _ => {
                self.programs.resize(self.programs.len().max(id.0 as usize + 1), ProgramUse::default());
                self.programs[id.0 as usize].changes = 1;
                self.used.push(id);
            }
        }
    }

    /// Fills in the rest of `programs`, and gives the linked program that stands for some of them, if any.
    fn choose_programs(
        &mut self,
        shared: &BatchState,
        batch: &Batch,
        linker: &mut impl Linker,
    ) -> Option<ProgramId> {
        self.linkable.clear();
        for &id in &self.used {
            let (program, changes) = (linker.program(id), self.programs[id.0 as usize].changes);
            let (has_uniforms, has_one_output) = (program.has_uniforms(), program.interface().outputs == 1);
            self.programs[id.0 as usize] =
                ProgramUse { changes, drawn_by: Some(id), has_uniforms, has_one_output };
            self.linkable.extend(program.can_link().then_some((id, changes)));
        }
        if self.linkable.len() < 2 || batch.seen.contains(Flags::OUTSIDE_TABLE) {
            return None;
        }
        let link = linker.link(shared, batch.is_plain(shared), &mut self.linkable)?;
        for &(id, _) in linker.program(link).members() {
            self.programs.get_mut(id as usize).into_iter().for_each(|member| member.drawn_by = Some(link));
        }
        Some(link)
    }
}

impl Piece {
    /// Adds the next run, if one draw call should draw both.
    #[inline(always)]
    fn take_in(&mut self, run: &Self, grids_differ: bool) -> bool {
        let joins = self.shared_by.is_some()
            && self.shared_by == run.shared_by
            && (!grids_differ || self.take_in_grid(run));
        if joins {
            (self.instances.end, self.rigid) = (run.instances.end, self.rigid & run.rigid);
        }
        joins
    }

    /// Every sprite of a draw call has as many vertices as its finest grid.
    fn take_in_grid(&mut self, run: &Self) -> bool {
        let (own, other) = (i64::from(strip_length(self.grid)), i64::from(strip_length(run.grid)));
        let padded = if other > own { &self.instances } else { &run.instances };
        let spare_vertices =
            self.spare_vertices + (other - own).abs() * padded.len() as i64 - VERTICES_A_DRAW;
        if spare_vertices > 0 {
            return false;
        }
        self.spare_vertices = spare_vertices;
        if self.grid != run.grid {
            self.grid = OWN_GRIDS | if other > own { run.grid } else { self.grid };
        }
        true
    }

    #[inline]
    fn push(self, list: &mut CommandList, whole: &Batch, shared: &BatchState) {
        let state = match self.shared_by {
            Some(program) => BatchState { program, rigid: self.rigid, ..*shared },
            None if self.instances.len() >= LONG_BATCH => {
                BatchState { may_be_linked: false, ..shared.with_look(self.look) }
            }
            None => shared.with_look(self.look),
        };
        let (first, count) = (self.instances.start, self.instances.len() as u32);
        let mut batch =
            Batch { geometry: Geometry::Sprites { first, count, grid: self.grid, spilled: false }, ..*whole };
        // What makes one piece slow to draw need not slow the others. A linked program was found ready for all the flags.
        let is_linked = self.shared_by.is_some_and(|program| program != self.look.program());
        if !is_linked && (!batch.is_plain(&state) || batch.seen.contains(Flags::OUTSIDE_TABLE)) {
            batch.seen &= flags_of(list, whole.heap, self.instances);
        }
        batch.state = list.intern_state(&state);
        list.push(Command::Draw(batch));
    }
}

#[inline]
fn style_at(list: &CommandList, record: u32) -> &Style {
    read_slots(&list.heap, record + slots_of::<Header>())
}

/// Whether the GPU gains more from a draw call for this run alone than the call costs.
#[inline(always)]
fn is_worth_a_draw(
    list: &CommandList,
    heap: u32,
    run: Range<u32>,
    look: Look,
    program: ProgramUse,
    is_scissored: bool,
) -> bool {
    let instances = &list.instances[run.start as usize..run.end as usize];
    let dropped = || {
        let kept = look.scissor.rect().size.as_vec2().element_product();
        instances.iter().map(|instance| (list.area_of(instance, heap) - kept).max(0.0)).sum::<f32>()
    };
    instances.len() >= LONG_BATCH
        || matches!(instances, [lone] if program.has_uniforms && list.area_of(lone, heap) >= UNIFORM_BLOCK_AREA)
        || is_scissored && dropped() >= PIXELS_A_DRAW
}

/// The union of the flags of these instances' shapes and records.
fn flags_of(list: &CommandList, heap: u32, instances: Range<u32>) -> Flags {
    let instances = list.instances[instances.start as usize..instances.end as usize].iter();
    instances.fold(Flags::empty(), |flags, instance| {
        let (shape, record) = (heap + instance.shape, heap + instance.record);
        let (texture, header) =
            (read_slots::<TextureValue>(&list.heap, shape), read_slots::<Header>(&list.heap, record));
        flags | texture.flags | header.flags | sampler_flags(style_at(list, record))
    })
}

/// The least rectangle that holds both, of which either may be empty.
#[inline]
fn around(one: PixelRect, other: PixelRect) -> PixelRect {
    if one.size.x == 0 || other.size.x == 0 {
        return if one.size.x == 0 { other } else { one };
    }
    let (start, end) = (one.position.min(other.position), one.end().max(other.end()));
    PixelRect { position: start, size: (end - start).as_uvec2() }
}
