//! A few draws that are kept apart from the list, so that they outlive it if it is dropped.

use super::command_list::MAX_HEAP_SLOTS;
use super::{BatchState, Command, CommandList};
use crate::shader::abi::{Instance, Slot};
use crate::types::TextureId;

/// Draws of sprites on one texture, with all the data that they need.
#[derive(Clone, Debug, Default)]
pub(crate) struct DetachedDraws {
    pub target: TextureId,
    pub sources: Vec<TextureId>,
    heap: Vec<Slot>,
    instances: Vec<Instance>,
    states: Vec<BatchState>,
    commands: Vec<Command>,
}

impl DetachedDraws {
    /// Takes the draws of a finished list, reusing its own memory.
    pub fn fill(&mut self, list: &CommandList, target: TextureId) {
        self.target = target;
        self.sources.clone_from(&list.sampled);
        self.heap.clone_from(&list.heap);
        self.instances.clone_from(&list.instances);
        self.states.clone_from(&list.states);
        self.commands.clone_from(&list.commands);
    }

    pub fn command_count(&self) -> usize {
        self.commands.len()
    }

    /// Adds its data to a finished list, and gives the commands that draw it from there. `None` if the
    /// heap has no room.
    pub fn lend_to(&self, list: &mut CommandList) -> Option<impl Iterator<Item = Command> + use<'_>> {
        if list.heap.len() + self.heap.len() > MAX_HEAP_SLOTS {
            return None;
        }
        let [heap, instances, states] =
            [list.heap.len(), list.instances.len(), list.states.len()].map(|length| length as u32);
        list.heap.extend_from_slice(&self.heap);
        list.grow_instances(self.instances.len());
        list.instances.extend_from_slice(&self.instances);
        list.states.extend_from_slice(&self.states);
        Some(self.commands.iter().map(move |command| command.shifted(heap, instances, states)))
    }
}
