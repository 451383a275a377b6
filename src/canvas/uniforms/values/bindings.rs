//! Looks up a shader's textures, buffers and large arrays just before a draw, and puts where they are in its record.

use crate::assets::{Sampled, ShaderInfo, Sprite};
use crate::canvas::Canvas;
use crate::canvas::recorder::Dirty;
use crate::list::StorageBindings;
use crate::shader::abi::{
    Flags, MIPMAP_SAMPLERS, READS_MIPMAPS, SAMPLER_BITS, TextureValue, Tunings, slots_of,
};
use crate::shader::{Dialect, SamplerInfo, TextureKind};
use crate::types::{Contents, Sampling};

/// What a sampler reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Binding {
    pub sprite: Sprite,
    pub sampling: Sampling,
    /// The texture's first row is already the one that Shadertoy code calls v = 0.
    pub bottom_up: bool,
}

impl Binding {
    /// What it adds to those of its texture.
    #[inline]
    pub(super) fn flags(&self, kind: TextureKind) -> Flags {
        let mut flags = Flags::LOCAL | Flags::from(self.sampling);
        flags.set(Flags::FLIP, !self.bottom_up && kind == TextureKind::Flat);
        flags
    }
}

impl Canvas<'_> {
    /// Fills in the current record's pointers to bulk arrays, and its samplers' values, and finds its storage
    /// buffers. False if a texture or buffer cannot be read, which has been noted as an error.
    pub(in crate::canvas) fn resolve_bindings(&mut self) -> bool {
        // A batch of a shader that has storage buffers takes no other, so leaving that shader ends it anyway.
        self.list.uniforms.storage = 0;
        if !self.list.uniforms.current.buffers.is_empty() && !self.resolve_buffers() {
            return false;
        }
        let is_tuned = |binding: &Binding| binding.sampling.filter.is_tuned();
        if self.state().sampling.filter.is_tuned()
            || self.list.recorder.has_tunings()
            || self.list.uniforms.current.bindings.iter().flatten().any(is_tuned)
        {
            self.resolve_tunings();
        }
        let uniforms = &mut self.list.uniforms;
        (uniforms.bindings_changed, uniforms.binding_flags) = (false, Flags::empty());
        for bulk in &mut uniforms.current.bulk {
            if bulk.stored_in.replace(uniforms.generation) != Some(uniforms.generation) {
                uniforms.live.words(bulk.pointer_word, 1)[0] =
                    self.list.recorder.list.store_slots(&bulk.slots);
            }
        }
        if uniforms.current.bindings.is_empty() {
            return true;
        }
        let shader = &self.assets.shaders[uniforms.shader()];
        let interface = shader.interface();
        for (index, sampler) in interface.samplers.iter().enumerate() {
            let Some(slot) = sampler.slot else { continue };
            let binding = self.list.uniforms.current.bindings[index];
            let Some(mut value) = self.texture_value(shader, sampler, binding) else { return false };
            let mut batch_flags = value.flags & Flags::OUTSIDE_TABLE;
            let read_unset = &mut self.list.uniforms.current.read_unset;
            // Shadertoy's `iChannel0` reads the draw's own texture unless it is given another.
            let shadertoy = interface.dialect == Dialect::Shadertoy;
            if shadertoy && index == 0 && sampler.kind == TextureKind::Flat && binding.is_none() {
                value.flags |= Flags::OWN_TEXTURE | Flags::FLIP | Flags::from(self.state().sampling);
                batch_flags |= Flags::LOCAL;
            } else if !shadertoy && binding.is_none() && !read_unset.contains(index) {
                read_unset.grow_and_insert(index);
                let (sampler, shader) = (&sampler.name, shader.program.name());
                log::warn!("sampler `{sampler}` of shader {shader} is not set, and reads black");
            }
            // A sampler's coordinates run across its own sprite, so on a shared page they always need mapping.
            let mut special = Flags::CLIP | Flags::REGION | Flags::LINEAR_LIGHT | Flags::FRINGES;
            let divides = !self.list.recorder.premultiplied_reads || value.flags.contains(Flags::STRAIGHT);
            special.set(Flags::PREMULTIPLIED, divides);
            batch_flags.set(Flags::NOT_PLAIN, value.flags.intersects(special));
            batch_flags.set(READS_MIPMAPS, MIPMAP_SAMPLERS >> (value.flags.bits() & SAMPLER_BITS) & 1 == 1);
            let place =
                &mut self.list.uniforms.live.slots[slot as usize..][..slots_of::<TextureValue>() as usize];
            place.copy_from_slice(bytemuck::cast_slice(&[value]));
            self.list.uniforms.binding_flags |= batch_flags;
        }
        true
    }

    #[inline(never)]
    fn resolve_buffers(&mut self) -> bool {
        let (assets, uniforms) = (self.assets, &self.list.uniforms);
        let shader = &assets.shaders[uniforms.shader()];
        let read =
            shader.interface().buffers.iter().zip(&uniforms.current.buffers).filter(|(block, _)| block.read);
        let mut bindings = StorageBindings::default();
        let found = bindings.iter_mut().zip(read).try_for_each(|(place, (block, range))| {
            let range =
                range.ok_or_else(|| shader.error(&block.name, "it is not set; call `set_buffer`".into()))?;
            assets.storage_in(range, shader, block).map(|span| *place = Some(span))
        });
        if self.check(found).is_none() {
            return false;
        }
        if bindings[0].is_some() {
            self.list.uniforms.storage = self.list.commands_mut().intern_storage(&bindings);
            self.list.recorder.change(Dirty::BATCH_STATE);
        }
        true
    }

    #[cold]
    fn resolve_tunings(&mut self) {
        let (own, uniforms) = (self.state().sampling, &self.list.uniforms);
        let shadertoy = self.assets.shaders[uniforms.shader()].interface().dialect == Dialect::Shadertoy;
        let samplers = uniforms.current.bindings.iter().enumerate().map(|(index, binding)| match binding {
            Some(binding) => binding.sampling,
            None if shadertoy && index == 0 => own,
            None => Sampling::NEAREST,
        });
        let mut tunings = Tunings::default();
        for (word, Sampling { filter, .. }) in tunings.iter_mut().zip([own].into_iter().chain(samplers)) {
            *word = if filter.is_tuned() { filter.tuning().to_word() } else { 0 };
        }
        self.list.recorder.set_tunings(Some(tunings).filter(|&tunings| tunings != Tunings::default()));
    }

    fn texture_value(
        &mut self,
        shader: &ShaderInfo,
        sampler: &SamplerInfo,
        binding: Option<Binding>,
    ) -> Option<TextureValue> {
        let kind = sampler.kind;
        let Some(binding) = binding.filter(|binding| !self.assets.unset.contains(&binding.sprite)) else {
            let info = &self.assets.sprites[self.assets.unset[kind as usize]];
            let unset = Sampled::new(info, Contents::Opaque).value();
            return Some(TextureValue { size: [0.0; 2], flags: unset.flags | Flags::LOCAL, ..unset });
        };
        if !self.assets.sprites.contains_key(binding.sprite) {
            self.list.fail(|| shader.freed_texture(sampler));
            return None;
        }
        let info = self.sampled(binding.sprite, kind)?;
        let value = info.value();
        if kind == TextureKind::Flat && info.is_settled() {
            self.list.sprites.textures.insert(binding.sprite, value, self.assets.sprites.capacity());
        }
        Some(TextureValue { flags: value.flags | binding.flags(kind), ..value })
    }
}
