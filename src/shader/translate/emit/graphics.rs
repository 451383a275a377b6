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
    let vertex = Names { unit: &linked.vertex, pass: 0 };
    let mut text = runtime::start(translation, variant, false);
    let mut main = String::new();
    text.runtime += include_str!("../glsl/snap.glsl");
    if variant == Variant::Mesh {
        put!(text.runtime, "#define VERTEX_INDEX gl_VertexIndex\n#define INSTANCE_INDEX gl_InstanceIndex");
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
    for Varying { packed, written, flat, .. } in declare_varyings(&mut text, "out", linked) {
        match flat {
            Some(Scalar::Float) => put!(main, "{packed} = floatBitsToUint({written});"),
            Some(_) => put!(main, "{packed} = uint({written});"),
            None => put!(main, "{packed} = {written};"),
        }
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
    for Varying { packed, read, flat, .. } in declare_varyings(&mut text, "in", linked) {
        match flat {
            Some(Scalar::Float) => put!(main, "{read} = uintBitsToFloat({packed});"),
            Some(Scalar::Int) => put!(main, "{read} = int({packed});"),
            _ => put!(main, "{read} = {packed};"),
        }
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

/// Each number in a variable.
pub fn components(names: Names, id: VariableId) -> Vec<String> {
    fn parts(value: String, ty: &Type) -> Vec<String> {
        let Some((element, count)) = ty.element() else { return vec![value] };
        (0..count).flat_map(|index| parts(format!("{value}[{index}]"), &element)).collect()
    }
    parts(names.variable(id), &names.unit.module[id].ty)
}

/// One number that passes between the stages.
struct Varying {
    /// Where it travels.
    packed: String,
    /// The author's name for it in the vertex stage, and in the fragment stage.
    written: String,
    read: String,
    /// Its kind, if it is flat, and so travels as bits.
    flat: Option<Scalar>,
}

/// Declares room for the varyings, four numbers to a location from location 1. Flat ones follow the others.
fn declare_varyings(text: &mut Text, direction: &str, linked: &Linked) -> Vec<Varying> {
    let [vertex, fragment] = linked.units().map(|unit| Names { unit, pass: 0 });
    let (module, mut varyings, mut location) = (&linked.fragment.module, Vec::new(), 0);
    for (is_flat, qualifier, scalar) in [(false, "", Scalar::Float), (true, "flat ", Scalar::Uint)] {
        let pairs = linked.varyings.iter().filter(|&&(_, to)| module[to].flat == is_flat);
        let numbers = pairs.flat_map(|&(from, to)| {
            let flat = module[to].ty.innermost().scalar().filter(|_| is_flat);
            components(vertex, from).into_iter().zip(components(fragment, to)).map(move |names| (names, flat))
        });
        for four in numbers.collect::<Vec<_>>().chunks(4) {
            location += 1;
            let ty = Type::vector(scalar, four.len() as u8);
            put!(
                text.runtime,
                "layout(location = {location}) {qualifier}{direction} {ty} varying{location};"
            );
            for (((written, read), flat), letter) in four.iter().cloned().zip("xyzw".chars()) {
                varyings.push(Varying { packed: format!("varying{location}.{letter}"), written, read, flat });
            }
        }
    }
    varyings
}

/// Assigns the attributes from a `Vertex` called `vertex`.
pub fn feed_from_vertex(names: Names, linked: &Linked) -> String {
    let assignment = |(id, feed): (VariableId, Feed)| {
        let value = match feed.sprite_usage() {
            Some(Usage::Position) => "vertex.position",
            Some(Usage::Colour) => "vertex.colour",
            Some(_) => "vertex.uv",
            None if feed == Feed::White => "vec4(1.0)",
            None if names.unit.module[id].ty.as_vector().is_none() => "1.0",
            None => "vec4(0.0, 0.0, 0.0, 1.0)",
        };
        format!("{} = {}({value});\n", names.variable(id), names.unit.module[id].ty)
    };
    linked.sprite_feeds().map(assignment).collect()
}

fn feed_from_mesh(text: &mut Text, names: Names, linked: &Linked) -> String {
    let mut main = String::new();
    put!(text.runtime, "layout(constant_id = {BYTE_ATTRIBUTES_CONSTANT}) const uint byte_attributes = 0u;");
    let mut location = 0;
    for (id, feed) in linked.sprite_feeds() {
        let (ty, name, input) =
            (&names.unit.module[id].ty, names.variable(id), format!("attribute{location}"));
        put!(text.runtime, "layout(location = {location}) in {ty} {input};");
        let columns = ty.numeric().map_or(1, |numeric| numeric.columns);
        for column in 0..columns {
            let index = if columns == 1 { String::new() } else { format!("[{column}]") };
            let (input, bit) = (format!("{input}{index}"), 1 << location);
            let scaled = format!("has(byte_attributes, {bit}u) ? round({input} * 255.0) : {input}");
            put!(main, "{name}{index} = {};", if ty.is_float() { scaled } else { input });
            location += 1;
        }
        if feed.sprite_usage() == Some(Usage::Colour) {
            put!(main, "{name} *= {ty}(tint());");
        }
    }
    main
}
