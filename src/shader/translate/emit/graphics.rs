//! The vertex and fragment stages of a draw: what feeds the author's code, and where its results go.

use super::super::layout::Layout;
use super::super::link::{Linked, Output, Unit};
use super::super::tree::{Role, VariableId};
use super::super::types::Type;
use super::runtime::Runtime;
use super::unit::{Names, UnitWriter};
use super::{Text, put};
use crate::shader::abi::{BYTE_ATTRIBUTES_CONSTANT, Switches};
use crate::shader::{Attribute, Feed, SPRITE_ELEMENTS, Scalar, Usage, Variant, bind_attributes};

/// The vertex and fragment shaders of a variant.
pub fn graphics(linked: &Linked, layout: &Layout, attributes: &[Attribute], variant: Variant) -> [String; 2] {
    let indexed = variant == Variant::IndexedSprites;
    let runtime =
        Runtime { samplers: &layout.samplers, indexed, derivatives: false, always: Switches::empty() };
    let sprites = variant != Variant::Mesh;
    let (vertex, fragment) =
        (Names { unit: &linked.vertex, pass: 0 }, Names { unit: &linked.fragment, pass: 0 });
    let (mut written, mut read) = (Vec::new(), Vec::new());
    for &(from, to) in &linked.varyings {
        let parts = components(fragment.variable(to), &fragment.unit.module[to].ty);
        written.extend(
            components(vertex.variable(from), &vertex.unit.module[from].ty).into_iter().take(parts.len()),
        );
        read.extend(parts);
    }

    let mut text = runtime.start();
    let mut main = String::new();
    if sprites {
        text.runtime += include_str!("../glsl/sprite.glsl");
        put!(text.runtime, "layout(location = 0) flat out uvec4 draw_words;");
        put!(main, "Vertex vertex = sprite_vertex();");
        put!(main, "draw_words = uvec4(draw.record, draw.shape, draw.image, draw.flags);");
        main += &feed_from_vertex(vertex, attributes);
    } else {
        put!(main, "find_draw(0u, 0u);");
        main += &feed_from_mesh(&mut text, vertex, attributes);
    }
    put!(main, "{}();", vertex.run());
    for name in ["gl_Position"].into_iter().chain((!sprites).then_some("gl_PointSize")) {
        main.extend(vertex.unit.uses(name).map(|id| format!("{name} = {};\n", vertex.variable(id))));
    }
    for (packed, part) in declare_varyings(&mut text, "out", written.len()).zip(&written) {
        put!(main, "{packed} = {part};");
    }
    let vertex_text = finish(text, &main, vertex.unit, linked, layout);

    let mut text = Runtime { derivatives: true, ..runtime }.start();
    let mut main = String::new();
    put!(text.runtime, "#define WINDOW_COORD gl_FragCoord\n#define FRONT_FACING gl_FrontFacing");
    if sprites {
        put!(text.runtime, "layout(location = 0) flat in uvec4 draw_words;");
        put!(main, "draw = Draw(draw_words.x, draw_words.y, draw_words.z, draw_words.w);");
    }
    put!(main, "if (is_steady || {}) find_draw(0u, 0u);", !sprites);
    for (packed, part) in declare_varyings(&mut text, "in", read.len()).zip(&read) {
        put!(main, "{part} = {packed};");
    }
    put!(main, "{}();", fragment.run());
    for (location, output) in linked.outputs.iter().enumerate() {
        let Some(output) = output else { continue };
        put!(text.runtime, "layout(location = {location}) out vec4 target{location};");
        put!(main, "target{location} = finish({});", output_colour(fragment, *output));
    }
    if let Some(depth) = fragment.unit.uses("gl_FragDepthEXT") {
        put!(main, "gl_FragDepth = clamp({}, 0.0, 1.0);", fragment.variable(depth));
    }
    [vertex_text, finish(text, &main, fragment.unit, linked, layout)]
}

fn finish(mut text: Text, main: &str, unit: &Unit, linked: &Linked, layout: &Layout) -> String {
    UnitWriter { text: &mut text, names: Names { unit, pass: 0 }, layout, dialect: linked.dialect }.write();
    put!(text.code, "void main() {{\n{main}}}");
    text.finish()
}

/// An output as a `vec4`.
pub fn output_colour(names: Names, (id, element): Output) -> String {
    let index = element.map(|element| format!("[{element}]")).unwrap_or_default();
    let padding = ["", ", 1.0", ", 0.0, 1.0", ", 0.0, 0.0, 1.0"];
    let missing = 4 - names.unit.module[id].ty.innermost().components() as usize;
    format!("vec4({}{index}{})", names.variable(id), padding[missing])
}

/// Each float in a value.
fn components(value: String, ty: &Type) -> Vec<String> {
    match ty.element() {
        Some((element, count)) => {
            (0..count).flat_map(|index| components(format!("{value}[{index}]"), &element)).collect()
        }
        None => vec![value],
    }
}

/// Declares room for this many floats, four to a location from location 1, and names each float.
fn declare_varyings(text: &mut Text, direction: &str, count: usize) -> impl Iterator<Item = String> + use<> {
    for first in (0..count).step_by(4) {
        let (location, ty) = (1 + first / 4, Type::vector(Scalar::Float, (count - first).min(4) as u8));
        put!(text.runtime, "layout(location = {location}) {direction} {ty} varying{location};");
    }
    (0..count).map(|index| format!("varying{}.{}", 1 + index / 4, &"xyzw"[index % 4..][..1]))
}

fn read_attributes<'a>(names: Names<'a>) -> impl Iterator<Item = (usize, VariableId, &'a Type)> {
    let declared = names.unit.module.with_role(Role::Attribute).enumerate();
    declared
        .filter(move |(_, (id, _))| names.unit.live.has(*id))
        .map(|(index, (id, variable))| (index, id, &variable.ty))
}

/// Assigns the attributes from a `Vertex` called `vertex`.
pub fn feed_from_vertex(names: Names, attributes: &[Attribute]) -> String {
    let feeds = bind_attributes(attributes, &SPRITE_ELEMENTS);
    let assignment = |(index, id, ty): (usize, VariableId, &Type)| {
        let value = match feeds[index] {
            Feed::Element(element) => match SPRITE_ELEMENTS[element].1 {
                Usage::Position => "vertex.position",
                Usage::Colour => "vertex.colour",
                _ => "vertex.uv",
            },
            Feed::White => "vec4(1.0)",
            Feed::Zero | Feed::Missing => "vec4(0.0, 0.0, 0.0, 1.0)",
        };
        format!("{} = {ty}({value});\n", names.variable(id))
    };
    read_attributes(names).map(assignment).collect()
}

fn feed_from_mesh(text: &mut Text, names: Names, attributes: &[Attribute]) -> String {
    let feeds = bind_attributes(attributes, &SPRITE_ELEMENTS);
    let mut main = String::new();
    put!(text.runtime, "layout(constant_id = {BYTE_ATTRIBUTES_CONSTANT}) const uint byte_attributes = 0u;");
    for (location, (index, id, ty)) in read_attributes(names).enumerate() {
        let (name, input) = (names.variable(id), format!("attribute{location}"));
        put!(text.runtime, "layout(location = {location}) in {ty} {input};");
        put!(main, "{name} = has(byte_attributes, {}u) ? round({input} * 255.0) : {input};", 1 << location);
        if matches!(feeds[index], Feed::Element(element) if SPRITE_ELEMENTS[element].1 == Usage::Colour) {
            put!(main, "{name} *= {ty}(tint());");
        }
    }
    main
}
