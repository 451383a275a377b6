//! Drawing by depth rather than in the order of the calls.

use super::CommandList;
use super::reorder::Ranking;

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

    #[inline]
    fn rank(&mut self, list: &CommandList) {
        // Adding zero makes -0 equal 0; the rest orders the bits of floats from greatest to least.
        let bits = (self.depth + 0.0).to_bits();
        self.ranking.fill(list, if bits >> 31 == 1 { bits } else { !bits & i32::MAX as u32 });
    }
}
