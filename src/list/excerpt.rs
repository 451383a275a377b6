//! A few draws that are kept apart from the list, so that they outlive it if it is dropped.

use super::{Command, Setup};
use crate::canvas::{DrawList, MAX_HEAP_SLOTS};
use crate::shader::abi::{Instance, Slot};
use crate::types::TextureId;

/// Draws of sprites on one texture, with all the data that they need.
#[derive(Clone, Debug, Default)]
pub(crate) struct Excerpt {
    pub target: TextureId,
    pub sources: Vec<TextureId>,
    heap: Vec<Slot>,
    instances: Vec<Instance>,
    setups: Vec<Setup>,
    commands: Vec<Command>,
}

impl Excerpt {
    /// Takes the draws of a finished list, reusing its own memory.
    pub fn fill(&mut self, list: &DrawList, target: TextureId) {
        self.target = target;
        self.sources.clear();
        self.sources.extend(list.sampled.iter().map(|&(_, texture)| texture));
        self.heap.clone_from(&list.heap);
        self.instances.clone_from(&list.instances);
        self.setups.clone_from(&list.setups);
        self.commands.clone_from(&list.commands);
    }

    pub fn command_count(&self) -> usize {
        self.commands.len()
    }

    /// Adds its data to a finished list, and gives the commands that draw it from there. `None` if the
    /// heap has no room.
    pub fn lend_to(&self, list: &mut DrawList) -> Option<impl Iterator<Item = Command> + use<'_>> {
        if list.heap.len() + self.heap.len() > MAX_HEAP_SLOTS {
            return None;
        }
        let [heap, instances, setups] =
            [list.heap.len(), list.instances.len(), list.setups.len()].map(|length| length as u32);
        list.heap.extend_from_slice(&self.heap);
        // The list relies on a capacity that is a power of two.
        let length = list.instances.len() + self.instances.len();
        list.instances.reserve_exact(length.next_power_of_two() - list.instances.len());
        list.instances.extend_from_slice(&self.instances);
        list.setups.extend_from_slice(&self.setups);
        Some(self.commands.iter().map(move |command| command.shifted(heap, instances, setups)))
    }
}
