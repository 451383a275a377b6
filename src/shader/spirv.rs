//! Programs from SPIR-V that was compiled elsewhere.

use std::sync::Arc;

use super::abi::{BLOCK_RECORD, BLOCK_SLOTS, BOUND_TEXTURES, Header, Slot, TextureValue, slots_of};
use super::chain::Behaviour;
use super::program::{Description, ProgramData};
use super::{
    Dialect, Interface, Program, SamplerInfo, ShaderError, Stages, Storage, TextureKind, UniformInfo,
    UniformType, Variant,
};

pub(super) const MAGIC: u32 = 0x0723_0203;
/// The words before a module's first instruction.
pub(super) const HEADER_WORDS: usize = 5;

/// SPIR-V written against [the shader interface](crate::manual::shader_interface), with bound textures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spirv<'a> {
    /// What messages and debuggers call it.
    pub name: &'a str,
    /// The fragment stage.
    pub fragment: &'a [u32],
    /// The vertex stage for sprites, if not the standard one.
    pub sprite_vertex: Option<&'a [u32]>,
    /// The vertex stage for meshes, if not the standard one.
    pub mesh_vertex: Option<&'a [u32]>,
    /// Each uniform's name, type, and length if it is an array. They follow the record's header in
    /// this order, each starting a slot.
    pub uniforms: &'a [(&'a str, UniformType, Option<u32>)],
    /// Each sampler's name and kind. They take the bindings from 1 on, and their values follow the uniforms.
    pub samplers: &'a [(&'a str, TextureKind)],
}

impl Program {
    /// A shader of ready SPIR-V, written against [the shader interface](crate::manual::shader_interface).
    ///
    /// # Safety
    /// The modules are valid for the devices that they will run on, keep to that
    /// interface as `spirv` describes it, and never read outside a buffer or array.
    #[expect(
        unsafe_code,
        reason = "it does nothing unsafe itself, but the GPU will run what the caller vouches for"
    )]
    pub unsafe fn from_foreign_spirv(spirv: &Spirv<'_>) -> Result<Self, ShaderError> {
        Self::from_spirv(spirv)
    }

    pub(super) fn from_spirv(spirv: &Spirv) -> Result<Self, ShaderError> {
        let refuse = |reason: &str| ShaderError::unusable(spirv.name, reason);
        let mut modules =
            [Some(spirv.fragment), spirv.sprite_vertex, spirv.mesh_vertex].into_iter().flatten();
        if !modules.all(|module| module.len() > HEADER_WORDS && module[0] == MAGIC) {
            return Err(refuse("this is not SPIR-V in this machine's byte order"));
        }
        let standard =
            Self::stock("sprite").ok_or_else(|| refuse("the standard vertex stage is not embedded"))?;
        let data = ProgramData::new(Description {
            name: spirv.name.to_owned(),
            passes: Vec::new(),
            // Nothing says that its author knew of a later one.
            interface_version: 1,
            interface: interface(spirv, standard.interface()).map_err(refuse)?,
            behaviour: Behaviour::UNKNOWN,
        });

        for (variant, vertex) in
            [(Variant::BoundSprites, spirv.sprite_vertex), (Variant::Mesh, spirv.mesh_vertex)]
        {
            if let Stages::Graphics { vertex: standard, .. } = &*standard.stages(variant)? {
                let (vertex, fragment) = (vertex.unwrap_or(standard).to_vec(), spirv.fragment.to_vec());
                data.provide(variant, Stages::Graphics { vertex, fragment });
            }
        }
        Ok(Self(Arc::new(data)))
    }
}

fn interface(spirv: &Spirv, standard: &Interface) -> Result<Interface, &'static str> {
    const SLOT_WORDS: usize = size_of::<Slot>() / size_of::<u32>();
    let mut record_slots = slots_of::<Header>();
    let mut take = |slots: usize| {
        let (first, room) = (record_slots, BLOCK_SLOTS - BLOCK_RECORD - record_slots);
        record_slots +=
            u32::try_from(slots).ok().filter(|&slots| slots <= room).ok_or("its uniforms must fit 15 KiB")?;
        Ok::<_, &str>(first)
    };
    let (mut uniforms, mut samplers) = (Vec::new(), Vec::new());
    for &(name, ty, array_len) in spirv.uniforms {
        if !(1..=4).contains(&ty.rows) || !(1..=4).contains(&ty.columns) || array_len == Some(0) {
            return Err("a uniform has 1 to 4 rows and columns, and an array at least one element");
        }
        let slot = take((ty.components() * array_len.unwrap_or(1) as usize).div_ceil(SLOT_WORDS))?;
        let storage = Storage::Inline { word: slot * SLOT_WORDS as u32 };
        uniforms.push(UniformInfo { name: name.to_owned(), ty, array_len, initial: Vec::new(), storage });
    }
    if spirv.samplers.len() >= BOUND_TEXTURES {
        return Err("a shader may have 15 samplers besides its own texture");
    }
    for &(name, kind) in spirv.samplers {
        let slot = Some(take(slots_of::<TextureValue>() as usize)?);
        samplers.push(SamplerInfo { name: name.to_owned(), kind, read: true, slot });
    }
    Ok(Interface { dialect: Dialect::Vulkan, uniforms, samplers, record_slots, ..standard.clone() })
}
