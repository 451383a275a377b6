//! The vertex and fragment stages of a draw: what feeds the author's code, and where its results go.

use super::super::Translation;
use super::super::link::{ColourOutput, Linked};
use super::super::tree::{Type, VariableId};
use super::{Names, Text, UnitWriter, put, runtime};
use crate::shader::abi::BYTE_ATTRIBUTES_CONSTANT;
use crate::shader::{Feed, Scalar, Usage, Variant};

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
    let mut text = runtime::start(translation, variant, false);
    let mut main = String::new();
    text.runtime += include_str!("../glsl/snap.glsl");
    if variant == Variant::Mesh {
        put!(main, "find_draw(0u, 0u);\n{}", feed_from_mesh(&mut text, vertex, linked));
    } else {
        text.runtime += include_str!("../glsl/sprite.glsl");
        put!(main, "Vertex vertex = sprite_vertex();\n{}", feed_from_vertex(vertex, linked));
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
    let mut text = runtime::start(translation, variant, true);
    let mut main = String::new();
    put!(text.runtime, "#define WINDOW_COORD gl_FragCoord\n#define FRONT_FACING gl_FrontFacing");
    put!(text.runtime, "{DRAW_INPUT}");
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
    UnitWriter::write(&mut text, translation, names);
    put!(text.code, "void main() {{\n{main}}}");
    text.finish()
}

/// An output as a `vec4`.
pub fn output_colour(names: Names, (id, element): ColourOutput) -> String {
    let index = element.map(|element| format!("[{element}]")).unwrap_or_default();
    let padding = ["", ", 1.0", ", 0.0, 1.0", ", 0.0, 0.0, 1.0"];
    let missing = 4 - names.unit.module[id].ty.innermost().components() as usize;
    format!("vec4({}{index}{})", names.variable(id), padding[missing])
}

/// Each float in a variable.
pub fn components(names: Names, id: VariableId) -> Vec<String> {
    fn parts(value: String, ty: &Type) -> Vec<String> {
        let Some((element, count)) = ty.element() else { return vec![value] };
        (0..count).flat_map(|index| parts(format!("{value}[{index}]"), &element)).collect()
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

/// Assigns the attributes from a `Vertex` called `vertex`.
pub fn feed_from_vertex(names: Names, linked: &Linked) -> String {
    let assignment = |(id, feed): (VariableId, Feed)| {
        let value = match feed.sprite_usage() {
            Some(Usage::Position) => "vertex.position",
            Some(Usage::Colour) => "vertex.colour",
            Some(_) => "vertex.uv",
            None if feed == Feed::White => "vec4(1.0)",
            None => "vec4(0.0, 0.0, 0.0, 1.0)",
        };
        format!("{} = {}({value});\n", names.variable(id), names.unit.module[id].ty)
    };
    linked.sprite_feeds().map(assignment).collect()
}

fn feed_from_mesh(text: &mut Text, names: Names, linked: &Linked) -> String {
    let mut main = String::new();
    put!(text.runtime, "layout(constant_id = {BYTE_ATTRIBUTES_CONSTANT}) const uint byte_attributes = 0u;");
    for (location, (id, feed)) in linked.sprite_feeds().enumerate() {
        let (ty, name, input) =
            (&names.unit.module[id].ty, names.variable(id), format!("attribute{location}"));
        put!(text.runtime, "layout(location = {location}) in {ty} {input};");
        put!(main, "{name} = has(byte_attributes, {}u) ? round({input} * 255.0) : {input};", 1 << location);
        if feed.sprite_usage() == Some(Usage::Colour) {
            put!(main, "{name} *= {ty}(tint());");
        }
    }
    main
}
