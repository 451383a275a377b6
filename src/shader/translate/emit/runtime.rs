//! The start of every shader: the interface's constants and bindings, and the code that reads through them.

use std::mem::offset_of;

use super::super::Translation;
use super::super::tree::Type;
use super::{Text, put};
use crate::shader::abi::{
    self, Choice, Environment, Flags, Header, RectShape, Switches, TextureValue, Tunings, slots_of,
};
use crate::shader::{SamplerInfo, TextureKind, Variant};

/// `derivatives` says whether reads may choose their own mipmap level.
pub(super) fn start(translation: &Translation, variant: Variant, derivatives: bool) -> Text {
    start_with(translation, variant, derivatives, "")
}

/// `preface` goes between the constants and the library.
pub(super) fn start_with(
    translation: &Translation,
    variant: Variant,
    derivatives: bool,
    preface: &str,
) -> Text {
    let indexed = matches!(variant, Variant::IndexedSprites | Variant::IndexedTiles);
    // The switches that this shader cannot do without.
    let always = match variant {
        Variant::Compute => Switches::UNIFORM_BLOCK | Switches::PASS,
        _ if translation.passes.len() > 1 => Switches::PASS,
        _ => Switches::empty(),
    };
    let mut text = String::from("#version 450\n");
    if indexed {
        put!(text, "#extension GL_EXT_nonuniform_qualifier : require");
    }
    put!(text, "#define INDEXED {}\n#define DERIVATIVES {}", u8::from(indexed), u8::from(derivatives));
    put!(text, "#define BOUND_SPRITES {}", u8::from(variant == Variant::BoundSprites));
    let word = |byte: usize| byte as u32 / 4;
    let constants = [
        ("ALWAYS", always.bits()),
        ("SWITCHES_CONSTANT", abi::SWITCHES_CONSTANT),
        ("HEAP_BINDING", abi::HEAP_BINDING),
        ("BLOCK_BINDING", abi::BLOCK_BINDING),
        ("BLOCK_SLOTS", abi::BLOCK_SLOTS),
        ("BLOCK_SHAPE", abi::BLOCK_SHAPE),
        ("BLOCK_RECORD", abi::BLOCK_RECORD),
        ("SAMPLER_BITS", abi::SAMPLER_BITS),
        ("LINEAR_SAMPLERS", abi::LINEAR_SAMPLERS),
        ("MIPMAP_SAMPLERS", abi::MIPMAP_SAMPLERS),
        ("ENVIRONMENT_SLOTS", slots_of::<Environment>()),
        ("TEXTURE_SLOTS", slots_of::<TextureValue>()),
        ("RECT_SLOTS", slots_of::<RectShape>()),
        ("TUNING_SLOTS", slots_of::<Tunings>()),
        ("OWN_GRIDS", abi::OWN_GRIDS),
        ("PROGRAM_BITS", Choice::PROGRAM_BITS),
        ("BLEND_SHIFT", Choice::BLEND_SHIFT),
        ("BLEND_BITS", Choice::BLEND_BITS),
        ("GRID_SHIFT", Choice::GRID_SHIFT),
        ("HEADER_ENVIRONMENT", word(offset_of!(Header, environment))),
        ("RECORD_TRANSFORM", word(size_of::<Header>() + offset_of!(abi::Style, transform))),
        ("ENVIRONMENT_TRANSFORM", Environment::TRANSFORM),
        ("HEADER_DEPTH", word(offset_of!(Header, depth))),
        ("HEADER_FLAGS", word(offset_of!(Header, flags))),
        ("HEADER_TINT", word(offset_of!(Header, tint))),
        ("ENVIRONMENT_RESOLUTION", word(offset_of!(Environment, resolution))),
        ("ENVIRONMENT_LIGHTS", word(offset_of!(Environment, lights))),
    ];
    let switches = Switches::all().iter_names().map(|(name, switch)| (name, switch.bits()));
    let flags = Flags::all().iter_names().map(|(name, flag)| (name, flag.bits()));
    for (name, value) in constants.into_iter().chain(switches).chain(flags) {
        put!(text, "#define {name} {value}u");
    }
    text += &if indexed { texture_table() } else { texture_bindings(&translation.layout.samplers) };
    text += preface;
    text += include_str!("../glsl/data.glsl");
    text += include_str!("../glsl/colour.glsl");
    text += include_str!("../glsl/texture.glsl");
    Text { runtime: text, ..Text::default() }
}

fn texture_bindings(samplers: &[SamplerInfo]) -> String {
    let read = samplers.iter().zip(1..).filter_map(|(one, binding)| Some((binding, one.kind, one.slot?)));
    let bound: Vec<_> = [(0, TextureKind::Flat, 0)].into_iter().chain(read).collect();
    let mut text = String::new();
    for &(binding, kind, _) in &bound {
        put!(text, "layout(set = 1, binding = {binding}) uniform {} bound{binding};", Type::Sampler(kind));
    }
    let choices = bound[1..].iter().map(|(binding, _, slot)| format!("t.image == {slot}u ? {binding}u : "));
    put!(text, "#define BINDING ({}0u)", choices.collect::<String>());
    for kind in TextureKind::ALL {
        // A layer of an array is read as a flat texture is.
        let is_layer = |other| (kind, other) == (TextureKind::Flat, TextureKind::Array);
        let mut of_kind = bound.iter().filter(|entry| entry.1 == kind || is_layer(entry.1));
        let Some((first, ..)) = of_kind.next() else { continue };
        let others = of_kind
            .map(|(binding, _, slot)| format!("if (t.image == {slot}u) return READ(bound{binding}); "));
        let name = super::texture::kind_name(kind).to_uppercase();
        put!(text, "#define ON_{name}(READ) {}return READ(bound{first});", others.collect::<String>());
    }
    text
}

/// Vulkan wants `NonUniform` on the very operand of the sampling instruction, hence the outer qualifier.
fn texture_table() -> String {
    let (samplers, count, images) = (abi::SAMPLERS_BINDING, abi::SAMPLER_COUNT, abi::IMAGES_BINDING);
    format!(
        "layout(set = 1, binding = {samplers}) uniform sampler samplers[{count}];\n\
         layout(set = 1, binding = {images}) uniform texture2D images[];\n\
         #define ON_FLAT(READ) return READ(nonuniformEXT(sampler2D(\
         images[nonuniformEXT(t.image)], samplers[nonuniformEXT(t.flags & SAMPLER_BITS)])));\n"
    )
}
