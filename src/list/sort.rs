//! Drawing by depth rather than in the order of the calls.

use std::mem;

use super::{Batch, Command, Geometry};
use crate::canvas::{Canvas, DrawList};
use crate::shader::abi::Instance;

/// The state of a `sort_by_depth`, and its scratch memory.
#[derive(Default)]
pub(crate) struct Sorter {
    active: bool,
    /// How many targets have been pushed inside the sort. What is drawn on those moves as one,
    /// at the depth of the push, so it stays ahead of the draws that use it.
    nesting: u32,
    depth: f32,
    /// One for each command since the sort began: its depth in the high half, farthest least, then its number.
    keys: Vec<u64>,
    commands: Vec<Command>,
    instances: Vec<Instance>,
}

impl Sorter {
    pub fn is_active(&self) -> bool {
        self.active
    }

    /// Whether commands now take their place from the canvas's depth.
    pub fn follows_depth(&self) -> bool {
        self.active && self.nesting == 0
    }

    pub fn depth(&self) -> f32 {
        self.depth
    }

    pub fn set_depth(&mut self, depth: f32) {
        self.depth = depth;
    }

    pub fn enter_target(&mut self, depth: f32) {
        if self.follows_depth() {
            self.depth = depth;
        }
        self.nesting += 1;
    }

    pub fn leave_target(&mut self) {
        self.nesting = self.nesting.saturating_sub(1);
    }

    /// Lends the keys' memory, empty.
    pub fn take_keys(&mut self) -> Vec<u64> {
        self.keys.clear();
        mem::take(&mut self.keys)
    }

    pub fn return_keys(&mut self, keys: Vec<u64>) {
        self.keys = keys;
    }

    pub fn abandon(&mut self) {
        self.active = false;
    }

    pub fn note_command(&mut self) {
        if self.active {
            // Adding zero makes -0 equal 0; the rest orders the bits of floats from greatest to least.
            let bits = (self.depth + 0.0).to_bits();
            let rank = if bits >> 31 == 1 { bits } else { !bits & i32::MAX as u32 };
            self.keys.push(u64::from(rank) << 32 | self.keys.len() as u64);
        }
    }
}

impl Canvas<'_> {
    /// Runs `draw`, then orders what it drew by [depth](Canvas::set_depth), farthest first. Draws of equal
    /// depth keep their order, so translucent sprites are right, and neighbours batch again afterwards.
    pub fn sort_by_depth<R>(&mut self, draw: impl FnOnce(&mut Self) -> R) -> R {
        if self.list.sorter.active {
            if !self.list.sorter.follows_depth() {
                self.invalid(|| {
                    "a surface that is pushed inside `sort_by_depth` cannot have a sort of its own".into()
                });
            }
            return draw(self);
        }
        let list = &mut *self.list;
        list.close_batch();
        let first_command = list.commands.len();
        list.sorter.keys.clear();
        (list.sorter.active, list.sorter.nesting, list.sorter.depth) = (true, 0, list.state.depth);

        let result = draw(self);
        self.list.close_batch();
        self.list.sorter.active = false;
        if !self.list.overflowed {
            self.list.sort_from(first_command);
        }
        result
    }
}

impl DrawList {
    /// Puts the commands from `first_command` on in the order of the sorter's keys, with their instances.
    pub(crate) fn sort_from(&mut self, first_command: usize) {
        let mut sorter = mem::take(&mut self.sorter);
        // The keys are unique, so this is stable without the stable sort's allocation.
        sorter.keys.sort_unstable();
        sorter.commands.clear();
        sorter.commands.extend(self.commands.drain(first_command..));
        let firsts = sorter.commands.iter_mut().filter_map(|command| match command {
            Command::Draw(batch) => Some(*batch.geometry.instances()?.0 as usize),
            _ => None,
        });
        let first_instance = { firsts }.next().unwrap_or(self.instances.len());
        sorter.instances.clear();
        sorter.instances.extend(self.instances.drain(first_instance..));

        for &key in &sorter.keys {
            let mut command = sorter.commands[key as u32 as usize];
            if let Command::Draw(batch) = &mut command {
                if let Some((first, count)) = batch.geometry.instances() {
                    let moved = &sorter.instances[*first as usize - first_instance..][..count as usize];
                    *first = self.instances.len() as u32;
                    self.instances.extend_from_slice(moved);
                }
                // An upload may wait between the first command and the one before it.
                if self.commands.len() > first_command && self.join_last(batch) {
                    continue;
                }
            }
            self.commands.push(command);
        }
        self.sorter = sorter;
    }

    /// Makes `next` part of the last batch, if it merely continues it.
    fn join_last(&mut self, next: &Batch) -> bool {
        let Some(Command::Draw(last)) = self.commands.last_mut() else { return false };
        let (
            Geometry::Sprites { first, count, grid, spilled: false },
            Geometry::Sprites { first: next_first, count: more, grid: next_grid, spilled: false },
        ) = (&mut last.geometry, next.geometry)
        else {
            return false;
        };
        let joins = (*first + *count, *grid, last.heap) == (next_first, next_grid, next.heap)
            && (last.setup == next.setup
                || self.setups[last.setup as usize] == self.setups[next.setup as usize]);
        if joins {
            *count += more;
            last.seen |= next.seen;
        }
        joins
    }
}

impl Geometry {
    /// The first of the list's instances that it draws, and how many.
    pub(crate) fn instances(&mut self) -> Option<(&mut u32, u32)> {
        match self {
            Self::Sprites { first, count, spilled: false, .. } => Some((first, *count)),
            Self::Pass { instance, .. } => Some((instance, 1)),
            Self::Sprites { .. } | Self::Frozen { .. } | Self::Mesh { .. } => None,
        }
    }
}
