//! The vertex and fragment stages of a draw: what feeds the author's code, and where its results go.

use super::super::Translation;
use super::super::link::Output;
use super::super::tree::{Role, VariableId};
use super::super::types::Type;
use super::runtime::Runtime;
use super::unit::{Names, UnitWriter};
use super::{Text, put};
use crate::shader::abi::BYTE_ATTRIBUTES_CONSTANT;
use crate::shader::{Attribute, Feed, SPRITE_ELEMENTS, Scalar, Usage, Variant, bind_attributes};

// A sprite's fragments get the `Draw` as a varying, so that reading its texture waits for no load.
pub const DRAW_OUTPUT: &str = "layout(location = 0) flat out uvec4 draw_words;";
pub const SEND_DRAW: &str = "draw_words = uvec4(draw.record, draw.shape, draw.image, draw.flags);";
pub const DRAW_INPUT: &str = "layout(location = 0) flat in uvec4 draw_words;";
pub const RECEIVE_DRAW: &str = "if (reads_block) find_draw(0u, 0u); \
    else draw = Draw(draw_words.x, draw_words.y, draw_words.z, draw_words.w);";

/// The vertex and fragment shaders of a variant.
pub fn graphics(translation: &Translation, variant: Variant) -> [String; 2] {
    [vertex_stage(translation, variant), fragment_stage(translation, variant)]
}

fn vertex_stage(translation: &Translation, variant: Variant) -> String {
    let linked = &translation.passes[0];
    let [vertex, fragment] = linked.units().map(|unit| Names { unit, pass: 0 });
    let mut text = Runtime::new(translation, variant).start();
    let mut main = String::new();
    text.runtime += include_str!("../glsl/snap.glsl");
    if variant == Variant::Mesh {
        put!(main, "find_draw(0u, 0u);\n{}", feed_from_mesh(&mut text, vertex, &linked.attributes));
    } else {
        text.runtime += include_str!("../glsl/sprite.glsl");
        put!(main, "Vertex vertex = sprite_vertex();\n{}", feed_from_vertex(vertex, &linked.attributes));
    }
    put!(text.runtime, "{DRAW_OUTPUT}");
    put!(main, "{SEND_DRAW}\n{}();", vertex.run());
    for name in ["gl_Position"].into_iter().chain((variant == Variant::Mesh).then_some("gl_PointSize")) {
        main.extend(vertex.unit.uses(name).map(|id| format!("{name} = {};\n", vertex.variable(id))));
    }
    let has_position = vertex.unit.uses("gl_Position").is_some();
    if has_position && variant == Variant::Mesh {
        put!(main, "if (gl_Position.w == 1.0) gl_Position.xy = off_pixel_centres(gl_Position.xy, true);");
    } else if has_position {
        if translation.analyses[0].behaviour.rigid {
            put!(main, "if (has_anchor()) gl_Position = projected_from_anchor(vertex.position.z);");
        }
        put!(main, "gl_Position = placed(gl_Position);");
    }
    let wanted = |&(from, to): &_| components(vertex, from).into_iter().take(components(fragment, to).len());
    let written: Vec<_> = linked.varyings.iter().flat_map(wanted).collect();
    for (packed, part) in declare_varyings(&mut text, "out", written.len()).zip(&written) {
        put!(main, "{packed} = {part};");
    }
    finish(text, &main, translation, vertex)
}

fn fragment_stage(translation: &Translation, variant: Variant) -> String {
    let linked = &translation.passes[0];
    let fragment = Names { unit: &linked.fragment, pass: 0 };
    let mut text = Runtime { derivatives: true, ..Runtime::new(translation, variant) }.start();
    let mut main = String::new();
    put!(
        text.runtime,
        "#define WINDOW_COORD gl_FragCoord\n#define FRONT_FACING gl_FrontFacing\n{DRAW_INPUT}"
    );
    // Push constants tell the driver that a mesh's loads are the same for every fragment.
    put!(main, "{}", if variant == Variant::Mesh { "find_draw(0u, 0u);" } else { RECEIVE_DRAW });
    let read: Vec<_> = linked.varyings.iter().flat_map(|&(_, to)| components(fragment, to)).collect();
    for (packed, part) in declare_varyings(&mut text, "in", read.len()).zip(&read) {
        put!(main, "{part} = {packed};");
    }
    if variant == Variant::BoundSprites {
        main += &super::pixel::exact_varyings(&mut text, translation);
    }
    put!(main, "{}();", fragment.run());
    for (location, output) in linked.outputs.iter().enumerate() {
        let Some(output) = output else { continue };
        put!(text.runtime, "layout(location = {location}) out vec4 target{location};");
        put!(main, "target{location} = finish(first_result({}));", output_colour(fragment, *output));
    }
    if let Some(depth) = fragment.unit.uses("gl_FragDepthEXT") {
        put!(main, "gl_FragDepth = clamp({}, 0.0, 1.0);", fragment.variable(depth));
    }
    finish(text, &main, translation, fragment)
}

fn finish(mut text: Text, main: &str, translation: &Translation, names: Names) -> String {
    UnitWriter::new(&mut text, translation, names).write();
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

/// Each float in a variable.
pub fn components(names: Names, id: VariableId) -> Vec<String> {
    fn parts(value: String, ty: &Type) -> Vec<String> {
        match ty.element() {
            Some((element, count)) => {
                (0..count).flat_map(|index| parts(format!("{value}[{index}]"), &element)).collect()
            }
            None => vec![value],
        }
    }
    parts(names.variable(id), &names.unit.module[id].ty)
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
