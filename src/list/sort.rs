//! Sorting commands, by any rank or by depth, and joining the batches that then follow each other.

use std::num::NonZero;

use super::{Batch, Command, CommandList, Geometry};
use crate::shader::abi::Instance;

/// What is sorted: a whole command, or some of the sprites of one.
#[derive(Clone, Copy)]
struct Item {
    command: u32,
    /// Its first instance and how many; `None` for all of the command.
    part: Option<(u32, NonZero<u32>)>,
}

/// A rank for each part of a list's last commands, and the scratch memory to sort by it.
#[derive(Default)]
pub(super) struct Ranking {
    /// The index of the first command that is ranked.
    first: usize,
    items: Vec<Item>,
    /// Each item's rank in the high half, and its index in the low half.
    keys: Vec<u64>,
    commands: Vec<Command>,
    instances: Vec<Instance>,
}

impl Ranking {
    pub fn start_at(&mut self, first: usize) {
        self.first = first;
        self.items.clear();
        self.keys.clear();
    }

    /// Ranks the next command, where all are ranked whole.
    #[inline]
    pub fn push(&mut self, rank: u32) {
        self.push_item(rank, self.first + self.items.len(), None);
    }

    #[inline]
    fn push_item(&mut self, rank: u32, command: usize, part: Option<(u32, NonZero<u32>)>) {
        self.keys.push(u64::from(rank) << 32 | self.items.len() as u64);
        self.items.push(Item { command: (command - self.first) as u32, part });
    }

    /// Sorts the items, lowest rank first, and their instances with them. Equal ranks keep their order.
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

        let move_back = |list: &mut CommandList, first: u32, count: u32| match &self.instances
            [first as usize - first_instance..][..count as usize]
        {
            [one] => list.instances.push(*one),
            moved => list.instances.extend_from_slice(moved),
        };
        let mut previous = None;
        for &key in &self.keys {
            let Item { command: source, part } = self.items[key as u32 as usize];
            // Most parts follow one of the same batch.
            if previous.replace(source) == Some(source)
                && let Some((first, more)) = part
                && let Some(Command::Draw(Batch { geometry: Geometry::Sprites { count, .. }, .. })) =
                    list.commands.last_mut()
            {
                *count += more.get();
                move_back(list, first, more.get());
                continue;
            }
            let mut command = self.commands[source as usize];
            if let Command::Draw(batch) = &mut command {
                if let (Geometry::Sprites { first, count, .. }, Some(part)) = (&mut batch.geometry, part) {
                    (*first, *count) = (part.0, part.1.get());
                }
                if let Some((first, count)) = batch.geometry.instances() {
                    let old = std::mem::replace(first, list.instances.len() as u32);
                    move_back(list, old, count);
                }
                // An upload may wait between the first command and the one before it, so those never join.
                if list.commands.len() > self.first && join_last(list, batch) {
                    continue;
                }
            }
            list.push(command);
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

/// The state of a `sort_by_depth`. Unless it is told of one, no batch may be open in the list.
#[derive(Default)]
pub(crate) struct DepthSorter {
    active: bool,
    /// How many targets have been pushed inside the sort. What is drawn on those moves as one,
    /// at the depth of the push, so it stays ahead of the draws that use it.
    nesting: u32,
    /// That of the commands and instances which have no rank yet, and the first of each.
    depth: f32,
    next_command: usize,
    next_instance: u32,
    ranking: Ranking,
}

impl DepthSorter {
    pub fn begin(&mut self, list: &CommandList, depth: f32) {
        (self.active, self.nesting, self.depth) = (true, 0, depth);
        (self.next_command, self.next_instance) = (list.commands.len(), list.instances.len() as u32);
        self.ranking.start_at(list.commands.len());
    }

    /// Sorts the commands since `begin`, farthest first.
    pub fn end(&mut self, list: &mut CommandList) {
        self.active = false;
        if !list.has_overflowed() {
            self.rank(list, None);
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

    /// Gives later draws this depth, unless they are on a pushed target. `open` is the first instance of the open batch.
    #[inline]
    pub fn move_to(&mut self, list: &CommandList, open: Option<u32>, depth: f32) {
        if self.follows_depth() {
            self.rank(list, open);
            self.depth = depth;
        }
    }

    pub fn enter_target(&mut self, list: &CommandList, depth: f32) {
        self.move_to(list, None, depth);
        self.nesting += 1;
    }

    pub fn leave_target(&mut self) {
        self.nesting = self.nesting.saturating_sub(1);
    }

    /// Gives the current depth to all that has no rank yet. An open batch is the command that will come next.
    #[inline]
    fn rank(&mut self, list: &CommandList, open: Option<u32>) {
        // Adding zero makes -0 equal 0; the rest orders the bits of floats from greatest to least.
        let bits = (self.depth + 0.0).to_bits();
        let rank = if bits >> 31 == 1 { bits } else { !bits & i32::MAX as u32 };
        let (ranking, ranked, end) = (&mut self.ranking, self.next_instance, list.instances.len() as u32);
        let rank_sprites = |ranking: &mut Ranking, command, first: u32, end: u32| {
            if let Some(count) = NonZero::new(end.saturating_sub(first.max(ranked))) {
                ranking.push_item(rank, command, Some((first.max(ranked), count)));
            }
        };
        for (index, command) in list.commands.iter().enumerate().skip(self.next_command) {
            match *command {
                Command::Draw(Batch { geometry: Geometry::Sprites { first, count, .. }, .. }) => {
                    rank_sprites(ranking, index, first, first + count);
                }
                _ => ranking.push_item(rank, index, None),
            }
        }
        open.into_iter().for_each(|first| rank_sprites(ranking, list.commands.len(), first, end));
        (self.next_command, self.next_instance) = (list.commands.len(), end);
    }
}
