//! Turns what each sampler is bound to into the texture value in its shader's record.

use crate::assets::{Sampled, ShaderInfo, Sprite};
use crate::canvas::Canvas;
use crate::shader::abi::{Flags, TextureValue};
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

impl Canvas<'_> {
    /// Fills in the current record's pointers to bulk arrays, and its samplers' values. False if a
    /// sampler's texture cannot be read, which has been noted as an error.
    pub(in crate::canvas) fn resolve_bindings(&mut self) -> bool {
        let uniforms = &mut self.list.uniforms;
        uniforms.begin_resolving(self.list.recorder.list_mut());
        if uniforms.bindings().is_empty() {
            return true;
        }
        let shader = &self.assets.shaders[uniforms.shader()];
        let interface = shader.interface();
        for (index, sampler) in interface.samplers.iter().enumerate() {
            let Some(slot) = sampler.slot else { continue };
            let binding = self.list.uniforms.bindings()[index];
            let Some(mut value) = self.texture_value(shader, sampler, binding) else { return false };
            let mut batch_flags = value.flags & Flags::OUTSIDE_TABLE;
            // Shadertoy's `iChannel0` reads the draw's own texture unless it is given another.
            let shadertoy = interface.dialect == Dialect::Shadertoy;
            if shadertoy && index == 0 && sampler.kind == TextureKind::Flat && binding.is_none() {
                value.flags |= Flags::OWN_TEXTURE | Flags::FLIP | Flags::from(self.state().sampling);
                batch_flags |= Flags::LOCAL;
            } else if !shadertoy && binding.is_none() && self.list.uniforms.is_first_unset_read(slot) {
                log::warn!(
                    "sampler `{}` of shader {} is not set, and reads black",
                    sampler.name,
                    shader.program.name()
                );
            }
            // A sampler's coordinates run across its own sprite, so on a shared page they always need mapping.
            let special =
                Flags::CLIP | Flags::REGION | Flags::PREMULTIPLIED | Flags::LINEAR_LIGHT | Flags::FRINGES;
            batch_flags.set(Flags::NOT_PLAIN, value.flags.intersects(special));
            self.list.uniforms.resolve(slot, value, batch_flags);
        }
        true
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
