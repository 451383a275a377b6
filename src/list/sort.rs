//! Sorting commands, by any rank or by depth, and joining the batches that then follow each other.

use super::{Batch, Command, CommandList, Geometry};
use crate::shader::abi::Instance;

/// A rank for each of a list's last commands, and the scratch memory to sort by it.
#[derive(Default)]
pub(super) struct Ranking {
    /// The index of the first command that is ranked.
    first: usize,
    /// Each command's rank in the high half, and its number from `first` in the low half.
    keys: Vec<u64>,
    commands: Vec<Command>,
    instances: Vec<Instance>,
}

impl Ranking {
    pub fn start_at(&mut self, first: usize) {
        self.first = first;
        self.keys.clear();
    }

    /// Ranks the next command.
    #[inline]
    pub fn push(&mut self, rank: u32) {
        self.keys.push(u64::from(rank) << 32 | self.keys.len() as u64);
    }

    /// Sorts the commands, lowest rank first, and their instances with them. Equal ranks keep their order.
    pub fn apply(&mut self, list: &mut CommandList) {
        // The keys are unique, so this is stable without the stable sort's allocation.
        self.keys.sort_unstable();
        self.commands.clear();
        self.commands.extend(list.commands.drain(self.first..));
        let first_instance = self.commands.iter_mut().find_map(|command| match command {
            Command::Draw(batch) => Some(*batch.geometry.instances()?.0 as usize),
            _ => None,
        });
        let first_instance = first_instance.unwrap_or(list.instances.len());
        self.instances.clear();
        self.instances.extend(list.instances.drain(first_instance..));

        for &key in &self.keys {
            let mut command = self.commands[key as u32 as usize];
            if let Command::Draw(batch) = &mut command {
                if let Some((first, count)) = batch.geometry.instances() {
                    let moved = &self.instances[*first as usize - first_instance..][..count as usize];
                    *first = list.instances.len() as u32;
                    list.instances.extend_from_slice(moved);
                }
                // An upload may wait between the first command and the one before it, so those never join.
                if list.commands.len() > self.first && join_last(list, batch) {
                    continue;
                }
            }
            list.commands.push(command);
        }
    }
}

/// Makes `next` part of the last batch, if it merely continues it.
fn join_last(list: &mut CommandList, next: &Batch) -> bool {
    let Some(Command::Draw(last)) = list.commands.last_mut() else { return false };
    let (
        Geometry::Sprites { first, count, grid, spilled: false },
        Geometry::Sprites { first: next_first, count: more, grid: next_grid, spilled: false },
    ) = (&mut last.geometry, next.geometry)
    else {
        return false;
    };
    let joins = (*first + *count, *grid, last.heap) == (next_first, next_grid, next.heap)
        && (last.state == next.state || list.states[last.state as usize] == list.states[next.state as usize]);
    if joins {
        *count += more;
        last.seen |= next.seen;
    }
    joins
}

/// The state of a `sort_by_depth`. Each method that takes the list expects no batch to be open in it.
#[derive(Default)]
pub(crate) struct DepthSorter {
    active: bool,
    /// How many targets have been pushed inside the sort. What is drawn on those moves as one,
    /// at the depth of the push, so it stays ahead of the draws that use it.
    nesting: u32,
    /// That of the commands which have no rank yet.
    depth: f32,
    ranking: Ranking,
}

impl DepthSorter {
    pub fn begin(&mut self, list: &CommandList, depth: f32) {
        (self.active, self.nesting, self.depth) = (true, 0, depth);
        self.ranking.start_at(list.commands.len());
    }

    /// Sorts the commands since `begin`, farthest first.
    pub fn end(&mut self, list: &mut CommandList) {
        self.active = false;
        if !list.has_overflowed() {
            self.rank(list);
            self.ranking.apply(list);
        }
    }

    pub fn abandon(&mut self) {
        self.active = false;
    }

    pub fn is_active(&self) -> bool {
        self.active
    }

    /// Whether commands now take their place from the canvas's depth.
    pub fn follows_depth(&self) -> bool {
        self.active && self.nesting == 0
    }

    /// Whether a draw at this depth must be sorted apart from the last one.
    pub fn separates(&self, depth: f32) -> bool {
        self.follows_depth() && self.depth != depth
    }

    /// Gives later commands this depth, unless they are on a pushed target.
    #[inline]
    pub fn move_to(&mut self, list: &CommandList, depth: f32) {
        if self.follows_depth() {
            self.rank(list);
            self.depth = depth;
        }
    }

    pub fn enter_target(&mut self, list: &CommandList, depth: f32) {
        self.move_to(list, depth);
        self.nesting += 1;
    }

    pub fn leave_target(&mut self) {
        self.nesting = self.nesting.saturating_sub(1);
    }

    /// Gives the current depth to each command that has no rank yet.
    #[inline]
    fn rank(&mut self, list: &CommandList) {
        // Adding zero makes -0 equal 0; the rest orders the bits of floats from greatest to least.
        let bits = (self.depth + 0.0).to_bits();
        let rank = if bits >> 31 == 1 { bits } else { !bits & i32::MAX as u32 };
        let ranking = &mut self.ranking;
        (ranking.first + ranking.keys.len()..list.commands.len()).for_each(|_| ranking.push(rank));
    }
}
