//! The current values of each shader's uniforms and samplers, laid out as the GPU reads them.

mod bindings;

use std::mem;

use fixedbitset::FixedBitSet;
use glam::Mat4;
use slotmap::{DefaultKey, SecondaryMap};

pub(crate) use self::bindings::Binding;
use crate::Result;
use crate::assets::{BufferRange, Shader, ShaderInfo};
use crate::canvas::recorder::Matrices;
use crate::list::{CommandList, Look, program_bits};
use crate::shader::abi::{BLOCK_SLOTS, Flags, Header, Slot, Style, TextureValue, slots_of};
use crate::shader::{Interface, Scalar, Storage, TextureKind, UniformInfo};
use crate::types::{Handle, ProgramId, with_defaults};

/// Records up to this many slots are copied as if they had that many, which is much faster than a call.
const SHORT_RECORD: usize = 6;

/// The values of every shader. One shader's are *current*, and its record is the *live* one.
#[derive(Default)]
pub(crate) struct Uniforms {
    /// Values are boxed so that making them current swaps two pointers.
    current: Box<ShaderValues>,
    /// Takes the place of the record in `current`.
    live: LiveRecord,
    /// Those of all other shaders, by the key of their handle.
    parked: SecondaryMap<DefaultKey, Box<ShaderValues>>,
    /// The live record has changed since it was stored. Not one of the recorder's dirty bits, so that setting a
    /// uniform is a plain store.
    record_changed: bool,
    /// A current sampler, storage buffer or bulk array has changed since the live record was filled in.
    pub(super) bindings_changed: bool,
    /// What the current samplers add to a batch's flags.
    binding_flags: Flags,
    /// The current shader's [`BatchState::storage`](crate::list::BatchState::storage).
    storage: u32,
    /// How many times the heap has been emptied.
    generation: u64,
}

/// A large array, which goes to the heap once per change rather than once per record.
#[derive(Clone, Debug, Default)]
struct BulkArray {
    /// Its index in the interface, and its length.
    uniform: u32,
    words: usize,
    pointer_word: u32,
    slots: Vec<Slot>,
    /// The generation whose heap holds these values.
    stored_in: Option<u64>,
}

/// A uniform's words, and for a bulk array its [`BulkArray::stored_in`].
type UniformWords<'a> = (&'a mut [u32], Option<&'a mut Option<u64>>);

with_defaults! {
    /// The current shader's record. It is held inline, and is as long as any record can be, so that setting
    /// a uniform needs neither a pointer nor a bounds check.
    struct LiveRecord {
        slots: [Slot; Self::WORDS / 4 + slots_of::<Mat4>() as usize] = [[0; 4]; _],
        /// How many of them it has.
        length: usize = 0,
        /// That of its shader; 0 if there is none.
        stamp: u32 = 0,
    }
}

impl LiveRecord {
    const WORDS: usize = 4 * BLOCK_SLOTS as usize;

    /// Every uniform starts below `WORDS`, so the remainder changes nothing. With the spare slots at the end, it lets
    /// the compiler drop the bounds check.
    #[inline(always)]
    fn words(&mut self, first: u32, count: usize) -> &mut [u32] {
        &mut self.slots.as_flattened_mut()[first as usize % Self::WORDS..][..count]
    }
}

#[derive(Debug, Default)]
struct ShaderValues {
    shader: Shader,
    /// The shader's stamp; 0 if there is none.
    stamp: u32,
    program: ProgramId,
    rigid: bool,
    has_style: bool,
    matrices: Matrices,
    /// See [`Uniforms::mixing_bits`].
    mixing_bits: Option<u32>,
    /// Outdated while these are the current values: see [`LiveRecord`]. A short one is padded to [`SHORT_RECORD`].
    record: Vec<Slot>,
    record_length: usize,
    bulk: Vec<BulkArray>,
    bindings: Vec<Option<Binding>>,
    buffers: Box<[Option<BufferRange>]>,
    /// The indices of the samplers that have been drawn with while unset.
    read_unset: FixedBitSet,
}

impl ShaderValues {
    fn new(shader: Shader, info: &ShaderInfo) -> Self {
        let interface = info.interface();
        let bulk =
            interface.uniforms_and_tables().zip(0..).filter_map(|(uniform, index)| match uniform.storage {
                Storage::Bulk { pointer_word, .. } => Some(BulkArray {
                    uniform: index,
                    words: uniform.components(),
                    pointer_word,
                    slots: uniform.initial_slots(),
                    stored_in: None,
                }),
                Storage::Inline { .. } => None,
            });
        let (rigid, has_style) = (info.program.is_rigid(), info.program.interface_version() > 1);
        let mut values = Self {
            shader,
            stamp: info.stamp,
            program: info.id,
            rigid,
            has_style,
            matrices: Matrices::read_by(&info.program),
            mixing_bits: program_bits(info.id, rigid).filter(|_| has_style && interface.buffers.is_empty()),
            record: vec![[0; 4]; SHORT_RECORD.max(interface.record_slots as usize)],
            record_length: interface.record_slots as usize,
            bulk: bulk.collect(),
            bindings: vec![None; interface.samplers.len()],
            buffers: vec![None; interface.buffers.len()].into(),
            read_unset: FixedBitSet::new(),
        };
        for (index, uniform) in interface.uniforms.iter().enumerate() {
            values.words(interface, index).0[..uniform.initial.len()].copy_from_slice(&uniform.initial);
        }
        values
    }

    fn words(&mut self, interface: &Interface, index: usize) -> UniformWords<'_> {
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

    #[inline]
    fn take_record(&mut self, live: &LiveRecord) {
        let slots = self.record.len();
        copy_record(&mut self.record, &live.slots[..slots]);
    }

    /// Copies another list's values, reusing this one's memory.
    fn copy_from(&mut self, other: &Self) {
        (self.shader, self.stamp, self.program, self.rigid) =
            (other.shader, other.stamp, other.program, other.rigid);
        (self.has_style, self.mixing_bits, self.record_length) =
            (other.has_style, other.mixing_bits, other.record_length);
        self.matrices = other.matrices;
        self.record.clone_from(&other.record);
        self.bindings.clone_from(&other.bindings);
        self.buffers.clone_from(&other.buffers);
        self.bulk.resize(other.bulk.len(), BulkArray::default());
        for (bulk, other) in self.bulk.iter_mut().zip(&other.bulk) {
            (bulk.pointer_word, bulk.stored_in) = (other.pointer_word, None);
            (bulk.uniform, bulk.words) = (other.uniform, other.words);
            bulk.slots.clone_from(&other.slots);
        }
    }
}

#[inline(always)]
fn copy_record(to: &mut [Slot], from: &[Slot]) {
    match (<&mut [Slot; SHORT_RECORD]>::try_from(&mut *to), from.first_chunk()) {
        (Ok(to), Some(from)) => *to = *from,
        _ => to.copy_from_slice(from),
    }
}

/// For the canvas, about the current shader.
impl Uniforms {
    /// Makes a shader's values the current ones.
    #[inline]
    pub(in crate::canvas) fn select(&mut self, shader: Shader, info: &ShaderInfo) {
        if self.live.stamp != info.stamp {
            self.park();
            mem::swap(&mut self.current, Self::parked_values(&mut self.parked, shader, info));
            let ShaderValues { ref record, record_length, stamp, .. } = *self.current;
            copy_record(&mut self.live.slots[..record.len()], record);
            (self.live.length, self.live.stamp) = (record_length, stamp);
        }
    }

    pub(in crate::canvas) fn shader(&self) -> Shader {
        self.current.shader
    }

    pub(in crate::canvas) fn program(&self) -> ProgramId {
        self.current.program
    }

    /// Whether the vertex stage puts a sprite's corners where the matrices say.
    pub(in crate::canvas) fn is_rigid(&self) -> bool {
        self.current.rigid
    }

    /// The program's part of a [`Look`], if its sprites can be in a mixed batch.
    #[inline]
    pub(in crate::canvas) fn mixing_bits(&self) -> Option<u32> {
        self.current.mixing_bits
    }

    #[inline]
    pub(in crate::canvas) fn has_style(&self) -> bool {
        self.current.has_style
    }

    #[inline]
    pub(in crate::canvas) fn matrices(&self) -> Matrices {
        self.current.matrices
    }

    #[inline]
    pub(in crate::canvas) fn set_style(&mut self, look: Look, transform: u32) {
        if self.current.has_style {
            let mut style = Style { transform, ..Style::default() };
            look.write(&mut style, self.binding_flags);
            self.live.slots[1] = bytemuck::cast(style);
        }
    }

    #[inline]
    pub(in crate::canvas) fn has_samplers(&self) -> bool {
        !self.current.bindings.is_empty()
    }

    pub(in crate::canvas) fn storage(&self) -> u32 {
        self.storage
    }

    /// Sets words of the live record. False, with nothing done, unless the current shader has this stamp.
    #[inline(always)]
    pub(super) fn set_live(&mut self, stamp: u32, first: u32, words: &[u32]) -> bool {
        if self.live.stamp != stamp {
            return false;
        }
        let place = self.live.words(first, words.len());
        if !place.iter().eq(words) {
            place.copy_from_slice(words);
            self.record_changed = true;
        }
        true
    }

    /// Like [`Self::set_live`], for a caller without a typed handle. It takes only one value of a float type.
    #[inline(always)]
    pub fn set_live_floats<N: Copy + Into<f64>>(
        &mut self,
        info: &ShaderInfo,
        index: usize,
        numbers: &[N],
    ) -> bool {
        let Some(&UniformInfo { ty, storage: Storage::Inline { word }, .. }) =
            info.interface().uniforms.get(index)
        else {
            return false;
        };
        let suits = ty.scalar == Scalar::Float && ty.components() == numbers.len();
        let bits = |number: N| (number.into() as f32).to_bits();
        // Lengths that are known copy without a call.
        suits
            && match *numbers {
                [x] => self.set_live(info.stamp, word, &[x].map(bits)),
                [x, y] => self.set_live(info.stamp, word, &[x, y].map(bits)),
                [x, y, z] => self.set_live(info.stamp, word, &[x, y, z].map(bits)),
                [x, y, z, w] => self.set_live(info.stamp, word, &[x, y, z, w].map(bits)),
                _ => false,
            }
    }

    /// Gives a flat sampler, which is at this slot of the live record, another texture. False, with nothing done, unless
    /// the current shader has this stamp, and the batch would need the same of the new texture as of the old.
    #[inline]
    pub(super) fn swap_live_texture(
        &mut self,
        stamp: u32,
        index: u32,
        slot: u32,
        new: Binding,
        value: &TextureValue,
    ) -> bool {
        let binding = self.current.bindings.get_mut(index as usize).filter(|_| self.live.stamp == stamp);
        let Some(Some(old)) = binding else { return false };
        let place: &mut TextureValue =
            &mut bytemuck::cast_slice_mut(self.live.words(4 * slot, size_of::<TextureValue>() / 4))[0];
        let flags = value.flags | new.flags(TextureKind::Flat);
        // Whatever else is true of them, no read of part of a page is plain.
        let are_parts = (place.flags & flags).contains(Flags::REGION)
            && !(place.flags ^ flags).contains(Flags::OUTSIDE_TABLE);
        if old.sampling != new.sampling || !(are_parts || place.flags == flags) {
            return false;
        }
        if (old.sprite, old.bottom_up) != (new.sprite, new.bottom_up) {
            (*old, *place, self.record_changed) = (new, TextureValue { flags, ..*value }, true);
        }
        true
    }

    /// Like [`Self::write`]. False, with nothing done, unless the current shader has this stamp, and the uniform is a bulk
    /// array with room. `drawn` is the slot of the last draw's record.
    #[inline]
    pub(super) fn write_live_array(
        &mut self,
        (stamp, index): (u32, u32),
        count: usize,
        write: impl FnOnce(&mut [u32]) -> bool,
        (list, drawn): (&mut CommandList, u32),
    ) -> bool {
        let found = self.current.bulk.iter_mut().find(|bulk| bulk.uniform == index && count <= bulk.words);
        let Some(bulk) = found.filter(|_| self.live.stamp == stamp) else { return false };
        if write(&mut bulk.slots.as_flattened_mut()[..count]) {
            let pointer = &mut self.live.words(bulk.pointer_word, 1)[0];
            // Storing it now spares the next draw a look at all bindings. But values that nothing draws must not pile up.
            if *pointer < drawn {
                *pointer = list.store_slots(&bulk.slots);
                (bulk.stored_in, self.record_changed) = (Some(self.generation), true);
            } else {
                (bulk.stored_in, self.bindings_changed) = (None, true);
            }
        }
        true
    }

    /// Has the next draw store the record, though no uniform has changed.
    #[inline(always)]
    pub(in crate::canvas) fn outdate_record(&mut self) {
        self.record_changed = true;
    }

    /// The shader must have a style.
    #[inline(always)]
    pub(in crate::canvas) fn set_transform(&mut self, transform: u32) {
        let style: Style = bytemuck::cast(self.live.slots[1]);
        self.live.slots[1] = bytemuck::cast(Style { transform, ..style });
    }

    pub(in crate::canvas) fn header(&mut self) -> &mut Header {
        bytemuck::cast_mut(&mut self.live.slots[0])
    }

    #[inline(always)]
    pub(in crate::canvas) fn record_changed(&self) -> bool {
        self.record_changed
    }

    /// Appends the live record to the heap, and says where.
    #[inline(always)]
    pub(in crate::canvas) fn store_record(&mut self, list: &mut CommandList) -> u32 {
        self.record_changed = false;
        let (first, slots) = (list.heap.len(), self.live.length);
        if slots <= SHORT_RECORD && list.heap.capacity() - first >= SHORT_RECORD {
            list.heap.extend_from_slice(&self.live.slots[..SHORT_RECORD]);
            list.heap.truncate(first + slots);
            first as u32
        } else {
            std::hint::cold_path();
            self.store_any_record(list)
        }
    }

    #[inline(never)]
    fn store_any_record(&self, list: &mut CommandList) -> u32 {
        list.store_slots(&self.live.slots[..self.live.length])
    }

    pub(in crate::canvas) fn binding_flags(&self) -> Flags {
        self.binding_flags
    }

    pub(in crate::canvas) fn forget_heap(&mut self) {
        self.generation += 1;
    }
}

/// About any shader. An `index` is into its interface's uniforms, samplers or buffers.
impl Uniforms {
    /// Leaves no shader's values current. The empty ones that held their place become `current`.
    #[inline]
    fn park(&mut self) {
        if mem::take(&mut self.live.stamp) != 0
            && let Some(place) = self.parked.get_mut(self.current.shader.key())
        {
            self.current.take_record(&self.live);
            mem::swap(place, &mut self.current);
        }
    }

    fn values_of(&mut self, shader: Shader, info: &ShaderInfo) -> &mut ShaderValues {
        if self.live.stamp == info.stamp {
            &mut self.current
        } else {
            Self::parked_values(&mut self.parked, shader, info)
        }
    }

    #[inline]
    fn parked_values<'a>(
        parked: &'a mut SecondaryMap<DefaultKey, Box<ShaderValues>>,
        shader: Shader,
        info: &ShaderInfo,
    ) -> &'a mut Box<ShaderValues> {
        if parked.get(shader.key()).is_none_or(|values| values.stamp != info.stamp) {
            std::hint::cold_path();
            parked.insert(shader.key(), Box::new(ShaderValues::new(shader, info)));
        }
        &mut parked[shader.key()]
    }

    /// Like [`ShaderValues::words`], wherever the shader's record now is.
    fn words_of(&mut self, shader: Shader, info: &ShaderInfo, index: usize) -> UniformWords<'_> {
        let uniform = &info.interface().uniforms[index];
        match uniform.storage {
            Storage::Inline { word } if self.live.stamp == info.stamp => {
                (self.live.words(word, uniform.components()), None)
            }
            _ => self.values_of(shader, info).words(info.interface(), index),
        }
    }

    /// Lets `write` change the first `count` words of a uniform; it says whether it did.
    pub fn write(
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
            let is_bulk = stored_in.map(Option::take).is_some();
            let changed = if is_bulk { &mut self.bindings_changed } else { &mut self.record_changed };
            *changed |= self.live.stamp == info.stamp;
        }
        Ok(())
    }

    pub fn read(&mut self, shader: Shader, info: &ShaderInfo, index: usize) -> &[u32] {
        self.words_of(shader, info, index).0
    }

    pub fn bind(&mut self, shader: Shader, info: &ShaderInfo, index: usize, binding: Option<Binding>) {
        if mem::replace(&mut self.values_of(shader, info).bindings[index], binding) != binding {
            self.bindings_changed |= self.live.stamp == info.stamp;
        }
    }

    pub fn binding(&mut self, shader: Shader, info: &ShaderInfo, index: usize) -> Option<Binding> {
        self.values_of(shader, info).bindings[index]
    }

    pub fn buffer_mut(
        &mut self,
        shader: Shader,
        info: &ShaderInfo,
        index: usize,
    ) -> &mut Option<BufferRange> {
        self.bindings_changed |= self.live.stamp == info.stamp;
        &mut self.values_of(shader, info).buffers[index]
    }

    /// Moves a shader's values to its next revision, by name.
    pub fn carry_over(&mut self, shader: Shader, old: &ShaderInfo, new: &ShaderInfo) {
        self.park();
        let mut before = mem::take(self.values_of(shader, old));
        let after = self.values_of(shader, new);
        for (old_index, uniform) in old.interface().uniforms.iter().enumerate() {
            let Some(index) = new.interface().successor_of(uniform) else { continue };
            let words = before.words(old.interface(), old_index).0;
            // A value that still is its initialiser follows an edit of the initialiser.
            if *words != *uniform.initial {
                let kept = after.words(new.interface(), index).0;
                kept.iter_mut().zip(words).for_each(|(to, from)| *to = *from);
            }
        }
        for (sampler, binding) in old.interface().samplers.iter().zip(before.bindings) {
            if let Some(index) = new.interface().sampler_index(&sampler.name) {
                after.bindings[index] = binding;
            }
        }
        for (buffer, range) in old.interface().buffers.iter().zip(before.buffers) {
            if let Some(index) = new.interface().buffer_index(&buffer.name) {
                after.buffers[index] = range;
            }
        }
    }

    pub fn remove(&mut self, shader: Shader) {
        self.park();
        self.parked.remove(shader.key());
    }

    /// Takes the values of every shader from another list.
    pub(in crate::canvas) fn copy_from(&mut self, other: &Self) {
        self.park();
        self.parked.retain(|shader, _| other.parked.contains_key(shader));
        for (shader, values) in &other.parked {
            let Some(copy) = self.parked.entry(shader).map(|entry| entry.or_default()) else { continue };
            if other.live.stamp != 0 && shader == other.current.shader.key() {
                copy.copy_from(&other.current);
                copy.take_record(&other.live);
            } else {
                copy.copy_from(values);
            }
        }
    }
}
