//! The current values of each shader's uniforms and samplers, laid out as the GPU reads them.

use std::mem;

use glam::Mat4;

use super::draw_list::Dirty;
use super::{Canvas, DrawList};
use crate::Result;
use crate::assets::{Assets, Sampled, Shader, ShaderInfo, Sprite};
use crate::shader::abi::{Flags, Header, STEADY_SLOTS, Slot, TextureValue, slots_of};
use crate::shader::{Dialect, Interface, SamplerInfo, Storage, TextureKind};
use crate::types::{Contents, Handle, ProgramId, Sampling};

/// What a sampler reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub sprite: Sprite,
    pub sampling: Sampling,
    /// The texture's first row is already the one that Shadertoy code calls v = 0.
    pub bottom_up: bool,
}

/// A large array, which goes to the heap once per change rather than once per record.
#[derive(Clone, Debug)]
struct Bulk {
    pointer_word: u32,
    slots: Vec<Slot>,
    /// The list generation whose heap holds these values.
    stored_in: Option<u64>,
}

/// The current shader's record. It is inside the list, and as long as any record can be, so that setting
/// a uniform needs neither a pointer nor a bounds check.
pub(crate) struct LiveRecord {
    pub slots: [Slot; Self::WORDS / 4 + slots_of::<Mat4>() as usize],
}

impl LiveRecord {
    const WORDS: usize = 4 * STEADY_SLOTS as usize;

    pub fn header(&mut self) -> &mut Header {
        bytemuck::cast_mut(&mut self.slots[0])
    }

    /// The remainder changes no uniform's place; with the room behind, it shows that all are in bounds.
    #[inline(always)]
    pub fn words(&mut self, first: u32, count: usize) -> &mut [u32] {
        &mut self.slots.as_flattened_mut()[first as usize % Self::WORDS..][..count]
    }
}

impl Default for LiveRecord {
    fn default() -> Self {
        Self { slots: [[0; 4]; _] }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Values {
    pub shader: Shader,
    /// The shader's stamp; 0 if there is none.
    pub stamp: u32,
    pub program: ProgramId,
    pub rigid: bool,
    /// Outdated while these are the current values: see [`LiveRecord`].
    pub record: Vec<Slot>,
    /// What the samplers add to a batch's flags.
    pub binding_flags: Flags,
    bulk: Vec<Bulk>,
    bindings: Vec<Option<Binding>>,
}

impl Values {
    fn new(shader: Shader, info: &ShaderInfo) -> Self {
        let interface = info.interface();
        let bulk = interface.uniforms_and_tables().filter_map(|uniform| match uniform.storage {
            Storage::Bulk { pointer_word, .. } => {
                Some(Bulk { pointer_word, slots: uniform.initial_slots(), stored_in: None })
            }
            Storage::Inline { .. } => None,
        });
        let mut values = Self {
            shader,
            stamp: info.stamp,
            program: info.id,
            rigid: info.program.is_rigid(),
            record: vec![[0; 4]; interface.record_slots as usize],
            binding_flags: Flags::empty(),
            bulk: bulk.collect(),
            bindings: vec![None; interface.samplers.len()],
        };
        for (index, uniform) in interface.uniforms.iter().enumerate() {
            values.words(interface, index).0[..uniform.initial.len()].copy_from_slice(&uniform.initial);
        }
        values
    }

    /// A uniform's words, and for a bulk array the note of where it is stored.
    fn words(&mut self, interface: &Interface, index: usize) -> (&mut [u32], Option<&mut Option<u64>>) {
        let uniform = &interface.uniforms[index];
        match uniform.storage {
            Storage::Inline { word } => {
                (&mut self.record.as_flattened_mut()[word as usize..][..uniform.components()], None)
            }
            Storage::Bulk { pointer_word, .. } => {
                let bulk = self.bulk.iter_mut().find(|bulk| bulk.pointer_word == pointer_word);
                let bulk = bulk.expect("values are made from the interface");
                (&mut bulk.slots.as_flattened_mut()[..uniform.components()], Some(&mut bulk.stored_in))
            }
        }
    }

    fn take_record(&mut self, live: &LiveRecord) {
        let slots = self.record.len();
        self.record.copy_from_slice(&live.slots[..slots]);
    }

    /// Copies another list's values, reusing this one's memory.
    fn copy_from(&mut self, other: &Self) {
        (self.shader, self.stamp, self.program, self.rigid) =
            (other.shader, other.stamp, other.program, other.rigid);
        self.record.clone_from(&other.record);
        self.bindings.clone_from(&other.bindings);
        self.bulk.resize(other.bulk.len(), Bulk { pointer_word: 0, slots: Vec::new(), stored_in: None });
        for (bulk, other) in self.bulk.iter_mut().zip(&other.bulk) {
            (bulk.pointer_word, bulk.stored_in) = (other.pointer_word, None);
            bulk.slots.clone_from(&other.slots);
        }
    }
}

impl DrawList {
    /// Makes a shader's values the current ones.
    pub(crate) fn select_values(&mut self, shader: Shader, assets: &Assets) -> Result<()> {
        let info = assets.shader(shader)?;
        if self.values.stamp != info.stamp {
            self.park_values();
            self.values = mem::take(self.values_of(shader, info));
            self.live.slots[..self.values.record.len()].copy_from_slice(&self.values.record);
        }
        Ok(())
    }

    fn park_values(&mut self) {
        let mut values = mem::take(&mut self.values);
        values.take_record(&self.live);
        if let Some(place) = self.stored.get_mut(values.shader.key()) {
            *place = values;
        }
        self.dirty |= Dirty::SHADER;
    }

    fn values_of(&mut self, shader: Shader, info: &ShaderInfo) -> &mut Values {
        if self.values.stamp == info.stamp {
            return &mut self.values;
        }
        if self.stored.get(shader.key()).is_none_or(|values| values.stamp != info.stamp) {
            self.stored.insert(shader.key(), Values::new(shader, info));
        }
        &mut self.stored[shader.key()]
    }

    /// Like [`Values::words`], wherever the shader's record now is.
    fn words_of(
        &mut self,
        shader: Shader,
        info: &ShaderInfo,
        index: usize,
    ) -> (&mut [u32], Option<&mut Option<u64>>) {
        let uniform = &info.interface().uniforms[index];
        match uniform.storage {
            Storage::Inline { word } if self.values.stamp == info.stamp => {
                (self.live.words(word, uniform.components()), None)
            }
            _ => self.values_of(shader, info).words(info.interface(), index),
        }
    }

    /// Lets `write` change the first `count` words of a uniform; it says whether it did.
    pub(crate) fn write(
        &mut self,
        shader: Shader,
        info: &ShaderInfo,
        index: usize,
        count: usize,
        write: impl FnOnce(&mut [u32]) -> bool,
    ) -> Result<()> {
        let (words, stored_in) = self.words_of(shader, info, index);
        if count > words.len() {
            let problem = format!("it holds {} numbers, but was given {count}", words.len());
            return Err(info.error(&info.interface().uniforms[index].name, problem));
        }
        if write(&mut words[..count]) {
            let dirty = stored_in.map_or(Dirty::HEADER, |stored_in| {
                *stored_in = None;
                Dirty::BINDINGS
            });
            self.mark_if_current(info, dirty);
        }
        Ok(())
    }

    pub(crate) fn read(&mut self, shader: Shader, info: &ShaderInfo, index: usize) -> &[u32] {
        self.words_of(shader, info, index).0
    }

    pub(crate) fn bind(&mut self, shader: Shader, info: &ShaderInfo, index: usize, binding: Option<Binding>) {
        if mem::replace(&mut self.values_of(shader, info).bindings[index], binding) != binding {
            self.mark_if_current(info, Dirty::BINDINGS);
        }
    }

    pub(crate) fn binding(&mut self, shader: Shader, info: &ShaderInfo, index: usize) -> Option<Binding> {
        self.values_of(shader, info).bindings[index]
    }

    fn mark_if_current(&mut self, info: &ShaderInfo, dirty: Dirty) {
        if self.values.stamp == info.stamp {
            self.dirty |= dirty;
        }
    }

    /// Moves a shader's values to its next revision, by name.
    pub(crate) fn carry_over(&mut self, shader: Shader, old: &ShaderInfo, new: &ShaderInfo) {
        self.park_values();
        let mut before = mem::take(self.values_of(shader, old));
        let after = self.values_of(shader, new);
        for (old_index, uniform) in old.interface().uniforms.iter().enumerate() {
            let Some(index) = new.interface().successor_of(uniform) else { continue };
            let words = before.words(old.interface(), old_index).0;
            // A value that still is its initialiser follows an edit of the initialiser.
            if *words != *uniform.initial {
                after
                    .words(new.interface(), index)
                    .0
                    .iter_mut()
                    .zip(words)
                    .for_each(|(to, from)| *to = *from);
            }
        }
        for (sampler, binding) in old.interface().samplers.iter().zip(before.bindings) {
            if let Some(index) = new.interface().sampler_index(&sampler.name) {
                after.bindings[index] = binding;
            }
        }
    }

    pub(crate) fn remove(&mut self, shader: Shader) {
        self.park_values();
        self.stored.remove(shader.key());
    }

    /// Takes the values of every shader from another list.
    pub(crate) fn copy_values(&mut self, other: &Self) {
        self.park_values();
        self.stored.retain(|shader, _| other.stored.contains_key(shader));
        for (shader, values) in &other.stored {
            let Some(copy) = self.stored.entry(shader).map(|entry| entry.or_default()) else { continue };
            if shader == other.values.shader.key() {
                copy.copy_from(&other.values);
                copy.take_record(&other.live);
            } else {
                copy.copy_from(values);
            }
        }
    }
}

impl Canvas<'_> {
    /// Fills in the current record's pointers to bulk arrays, and its samplers' values. False if a
    /// sampler's texture cannot be read, which has been noted as an error.
    pub(crate) fn resolve_bindings(&mut self) -> bool {
        if self.list.values.bulk.is_empty() && self.list.values.bindings.is_empty() {
            return true;
        }
        let mut values = mem::take(&mut self.list.values);
        for bulk in &mut values.bulk {
            if bulk.stored_in.replace(self.list.generation) != Some(self.list.generation) {
                let slot = self.list.store_slots(&bulk.slots);
                self.list.live.words(bulk.pointer_word, 1)[0] = slot;
            }
        }

        let shader = &self.assets.shaders[values.shader];
        let (interface, mut readable) = (shader.interface(), true);
        values.binding_flags = Flags::empty();
        for (index, (sampler, binding)) in interface.samplers.iter().zip(&values.bindings).enumerate() {
            let Some(slot) = sampler.slot else { continue };
            let shadertoy = interface.dialect == Dialect::Shadertoy;
            let own = shadertoy && index == 0 && sampler.kind == TextureKind::Flat && binding.is_none();
            let Some(mut value) = self.texture_value(shader, sampler, *binding) else {
                readable = false;
                break;
            };
            if own {
                value.flags |= Flags::OWN_TEXTURE | Flags::FLIP | Flags::from(self.list.state.sampling);
                values.binding_flags |= Flags::LOCAL;
            }
            // Samplers are local, so a region needs care whatever the filter.
            let special =
                Flags::CLIP | Flags::REGION | Flags::PREMULTIPLIED | Flags::LINEAR_LIGHT | Flags::FRINGES;
            if value.flags.intersects(special) {
                values.binding_flags |= Flags::NOT_PLAIN;
            }
            values.binding_flags |= value.flags & Flags::OUTSIDE_TABLE;
            let place = &mut self.list.live.slots[slot as usize..][..slots_of::<TextureValue>() as usize];
            place.copy_from_slice(bytemuck::cast_slice(&[value]));
        }
        self.list.values = values;
        readable
    }

    fn texture_value(
        &mut self,
        shader: &ShaderInfo,
        sampler: &SamplerInfo,
        binding: Option<Binding>,
    ) -> Option<TextureValue> {
        let kind = sampler.kind;
        let Some(binding) = binding.filter(|binding| !self.assets.unset.contains(&binding.sprite)) else {
            let unset =
                Sampled::new(&self.assets.sprites[self.assets.unset[kind as usize]], Contents::Opaque)
                    .value();
            return Some(TextureValue { size: [0.0; 2], flags: unset.flags | Flags::LOCAL, ..unset });
        };
        if !self.assets.sprites.contains_key(binding.sprite) {
            self.list.fail(|| shader.freed_texture(sampler));
            return None;
        }
        let mut value = self.sampled(binding.sprite, kind)?.value();
        value.flags |= Flags::LOCAL | Flags::from(binding.sampling);
        value.flags.set(Flags::FLIP, !binding.bottom_up && kind == TextureKind::Flat);
        Some(value)
    }
}
