//! The [`Recorder`], which holds a canvas's settings and writes its command list.
//!
//! Only this folder changes its settings, so the canvas's methods that do so are here. `state` lists the settings, and
//! each of the `setters` only marks what it outdates. Just before the next draw, `record` stores the settings that are
//! data in the heap, and `batch` ends the open batch if it cannot hold sprites with the others. `targets` follows which surfaces
//! are drawn on, and `contents` what each batch does to them. `emit` has the calls that drawables are made of.
//! `copies` joins the draws of one mesh, and `pause` keeps a canvas between calls.

mod batch;
mod contents;
mod copies;
mod emit;
mod fork;
mod pause;
mod record;
mod setters;
mod state;
mod targets;

use glam::UVec2;
use rustc_hash::FxHashSet;

use self::batch::OpenBatch;
use self::contents::SurfaceContents;
use self::copies::LastMesh;
pub(crate) use self::pause::PausedCanvas;
use self::record::CurrentRecord;
pub(super) use self::record::Matrices;
pub use self::state::{Grid, ShadertoyAlpha, Shaping, State};
pub(super) use self::targets::TargetSurfaces;
use crate::Error;
use crate::list::{Command, CommandList, DepthSorter, Linker, Look, Mixer, ONE_CELL, Regrouper, Target};
use crate::shader::abi::Flags;
use crate::types::{Camera, Inputs, PixelRect};

bitflags::bitflags! {
    /// What must be brought up to date before the next draw. It is one byte, since the compiler sets a bit with a
    /// store of one byte, and a wider load just after that would stall.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Dirty: u8 {
        /// The blend mode, the scissor or the grid.
        const LOOK = 1;
        const HEADER = 1 << 1;
        const ENVIRONMENT = 1 << 2;
        const LIGHTS = 1 << 3;
        /// A sampler or a bulk array.
        const BINDINGS = 1 << 4;
        const BATCH_STATE = 1 << 5;
        const SHADER = 1 << 6;
        /// Set for as long as there is a [`Shaping`], so that the one test for a clean state also turns such sprites away
        /// from the fast path.
        const SHAPED = 1 << 7;
    }
}

#[expect(clippy::large_enum_variant, reason = "a box would allocate on every push")]
enum Saved {
    State(State),
    Target { surfaces: TargetSurfaces, camera: Camera, viewport: PixelRect, scissor: Option<PixelRect> },
}

#[derive(Default)]
pub(super) struct Recorder {
    pub list: CommandList,
    /// The commands before this are in their final order, since transfers are placed among them.
    settled: usize,

    state: State,
    /// The renderer's time, of which the state has only an `f32`.
    clock: f64,
    /// Premultiplied texels are read as they are, for a post pass that works on such colour.
    pub premultiplied_reads: bool,
    stack: Vec<Saved>,
    dirty: Dirty,
    record: CurrentRecord,

    surfaces: TargetSurfaces,
    /// Their textures and size.
    target: Option<(Target, UVec2)>,
    pub contents: SurfaceContents,

    open: Option<OpenBatch>,
    /// The union of the flags of the open batch's shapes and records.
    seen: Flags,
    /// The grid that the next instance wants.
    grid: u32,
    /// That of the open batch's last sprites.
    look: Look,
    /// What was drawn just before the open batch was opened.
    last_mesh: Option<LastMesh>,
    open_timers: u32,
    sorter: DepthSorter,
    mixer: Mixer,
    regrouper: Regrouper,
}

impl Recorder {
    /// Starts a canvas, with default settings.
    pub fn begin(&mut self, (inputs, clock): (Inputs, f64)) {
        (self.state, self.clock) = (State { inputs, ..State::default() }, clock);
        (self.grid, self.dirty, self.premultiplied_reads) = (ONE_CELL, Dirty::all(), false);
    }

    /// Closes whatever the canvas left open. False if the list had overflowed, and was reset.
    pub fn finish(&mut self) -> bool {
        self.leave_targets();
        if !self.stack.is_empty() {
            self.stack.clear();
            self.list.fail(|| Error::Invalid("a `push` or `push_target` has no matching pop".into()));
        }
        // Only a panic that unwound through `timed` or `sort_by_depth` leaves these open.
        self.sorter.abandon();
        for _ in 0..std::mem::take(&mut self.open_timers) {
            self.list.commands.push(Command::EndTimer);
        }
        // Short records are stored without a check against the heap's limit, so it is made here.
        self.list.reserve_slots(0);
        let whole = !self.list.has_overflowed();
        if !whole {
            let mipmapped: FxHashSet<_> = self.list.mipmapped().collect();
            self.reset();
            self.list.commands.extend(mipmapped.into_iter().map(Command::Mipmaps));
        }
        whole
    }

    /// The commands that are not yet in their final order.
    pub fn unsettled(&mut self) -> &mut [Command] {
        &mut self.list.commands[self.settled..]
    }

    /// Turns the finished canvas's batches into those that are drawn.
    pub fn settle(&mut self, linker: &mut impl Linker) {
        self.mixer.cut_all(&mut self.list, self.settled, linker);
        self.regrouper.regroup(&mut self.list, self.settled);
        self.settled = self.list.commands.len();
    }

    /// Forgets what was drawn.
    pub fn reset(&mut self) {
        self.list.clear();
        self.contents.drop_listed();
        (self.open, self.settled, self.grid, self.dirty) = (None, 0, ONE_CELL, Dirty::all());
    }

    /// Marks something as outdated, and lends the settings for the change that outdates it.
    #[inline(always)]
    pub fn change(&mut self, outdated: Dirty) -> &mut State {
        self.dirty |= outdated;
        &mut self.state
    }
}
