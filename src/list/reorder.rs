//! Puts commands in another order, and joins the batches that then follow each other.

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

    /// Gives a rank to each of the list's commands that has none yet.
    #[inline]
    pub fn fill(&mut self, list: &CommandList, rank: u32) {
        (self.first + self.keys.len()..list.commands.len()).for_each(|_| self.push(rank));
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
