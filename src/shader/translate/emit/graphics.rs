//! The vertex and fragment stages of a draw: what feeds the author's code, and where its results go.

use super::super::Translation;
use super::super::link::{ColourOutput, Linked};
use super::super::tree::{Op, Statement, Type, VariableId};
use super::{Names, Text, UnitWriter, put, runtime};
use crate::shader::abi::BYTE_ATTRIBUTES_CONSTANT;
use crate::shader::{Dialect, Feed, Scalar, Usage, Variant};

// A sprite's fragments get the `Draw` as a varying, so that reading its texture waits for no load.
pub const DRAW_OUTPUT: &str = "layout(location = 0) flat out uvec4 draw_words;";
pub const SEND_DRAW: &str = "draw_words = uvec4(draw.record, draw.shape, draw.image, draw.flags);";
pub const DRAW_INPUT: &str = "layout(location = 0) flat in uvec4 draw_words;";
pub const RECEIVE_DRAW: &str = "if (reads_block) find_draw(0u, 0u); \
    else draw = Draw(draw_words.x, draw_words.y, draw_words.z, draw_words.w);";

/// A program, and the id by which a sprite's `Style` chooses it among others.
pub type Member<'a> = (u32, &'a Translation);

/// The vertex and fragment shaders of a variant, for one program or for several that are linked.
pub fn graphics(members: &[Member<'_>], variant: Variant) -> [String; 2] {
    [vertex_stage(members, variant), fragment_stage(members, variant)]
}

/// Runs the code that `of` gives for the program that the sprite has chosen.
pub(super) fn for_chosen(members: &[Member<'_>], mut of: impl FnMut(&Translation) -> String) -> String {
    if let [(_, only)] = members {
        return of(only);
    }
    let cases =
        members.iter().map(|(id, translation)| format!("case {id}u: {{\n{}}} break;\n", of(translation)));
    format!("switch (style_program()) {{\n{}}}\n", cases.collect::<String>())
}

fn vertex_stage(members: &[Member<'_>], variant: Variant) -> String {
    let mut text = runtime::start(members[0].1, variant, false);
    let (mut main, is_mesh) = (String::new(), variant == Variant::Mesh);
    text.runtime += include_str!("../glsl/snap.glsl");
    if is_mesh {
        put!(
            text.runtime,
            "#define VERTEX_INDEX gl_VertexIndex\n#define INSTANCE_INDEX (is_copy ? 0 : gl_InstanceIndex)"
        );
        put!(main, "find_mesh_draw(gl_InstanceIndex);");
    } else {
        text.runtime += include_str!("../glsl/sprite.glsl");
        put!(main, "Vertex vertex = sprite_vertex();");
    }
    put!(text.runtime, "{DRAW_OUTPUT}");
    put!(main, "{SEND_DRAW}");
    declare_varyings(&mut text, "out", members);
    main += &for_chosen(members, |translation| vertex_code(&mut text, translation, is_mesh));
    if members.iter().any(|(_, translation)| translation.passes[0].vertex.uses("gl_Position").is_some()) {
        match is_mesh {
            true => put!(
                main,
                "if (gl_Position.w == 1.0) gl_Position.xy = off_pixel_centres(gl_Position.xy, true);"
            ),
            false => put!(main, "gl_Position = placed(gl_Position);"),
        }
    }
    finish(text, &main)
}

/// Defines one program's vertex stage. Returns code that feeds it, runs it and passes on its results.
fn vertex_code(text: &mut Text, translation: &Translation, is_mesh: bool) -> String {
    let linked = &translation.passes[0];
    let vertex = Names { unit: &linked.vertex, pass: 0 };
    UnitWriter::write(text, translation, vertex);
    let mut code =
        if is_mesh { feed_from_mesh(text, vertex, linked) } else { feed_from_vertex(vertex, linked) };
    put!(code, "{}();", vertex.run());
    for name in ["gl_Position"].into_iter().chain(is_mesh.then_some("gl_PointSize")) {
        code.extend(vertex.unit.uses(name).map(|id| format!("{name} = {};\n", vertex.variable(id))));
    }
    if !is_mesh && translation.analyses[0].behaviour.rigid {
        put!(code, "if (has_anchor()) gl_Position = projected_from_anchor(vertex.position.z);");
    }
    code + &send_varyings(linked)
}

/// Code that packs the author's varyings into `varying1` and those after it.
pub(super) fn send_varyings(linked: &Linked) -> String {
    let mut code = String::new();
    for Varying { packed, written, flat, .. } in varyings(linked).1 {
        match flat {
            Some(Scalar::Float) => put!(code, "{packed} = floatBitsToUint({written});"),
            Some(_) => put!(code, "{packed} = uint({written});"),
            None => put!(code, "{packed} = {written};"),
        }
    }
    code
}

fn fragment_stage(members: &[Member<'_>], variant: Variant) -> String {
    let first = members[0].1;
    let mut text = runtime::start(first, variant, true);
    let (mut main, is_mesh) = (String::new(), variant == Variant::Mesh);
    put!(text.runtime, "#define WINDOW_COORD gl_FragCoord\n#define FRONT_FACING gl_FrontFacing");
    put!(text.runtime, "{DRAW_INPUT}");
    // Push constants tell the driver that a mesh's loads are the same for every fragment.
    put!(main, "{}{RECEIVE_DRAW}", if is_mesh { "if (!is_copy) find_draw(0u, 0u); else " } else { "" });
    declare_varyings(&mut text, "in", members);
    let locations =
        (0..first.passes[0].outputs.len()).filter(|&location| first.passes[0].outputs[location].is_some());
    for location in locations.clone() {
        put!(text.runtime, "layout(location = {location}) out vec4 target{location};");
        put!(main, "vec4 colour{location} = vec4(0.0);");
    }
    main += &for_chosen(members, |translation| fragment_code(&mut text, translation, variant));
    for location in locations {
        put!(main, "colour{location} = finish(first_result(colour{location}));");
        put!(main, "target{location} = {}(colour{location});", if is_mesh { "" } else { "as_source" });
    }
    if !is_mesh && first.interface.outputs == 1 {
        // A pipeline that does not blend with it has it taken out.
        put!(text.runtime, "layout(location = 0, index = 1) out vec4 second_source;");
        put!(main, "if ((switches & DUAL_SOURCE) != 0u) second_source = covered(colour0, style_blend());");
    }
    if !is_mesh {
        // Last, since the pixels beside it may need this one for their derivatives.
        put!(main, "if (is_styled && !is_within_scissor(gl_FragCoord.xy)) discard;");
    }
    finish(text, &main)
}

/// The inverse of [`send_varyings`].
pub(super) fn receive_varyings(linked: &Linked) -> String {
    let mut code = String::new();
    for Varying { packed, read, flat, .. } in varyings(linked).1 {
        match flat {
            Some(Scalar::Float) => put!(code, "{read} = uintBitsToFloat({packed});"),
            Some(Scalar::Int) => put!(code, "{read} = int({packed});"),
            _ => put!(code, "{read} = {packed};"),
        }
    }
    code
}

/// Defines one program's fragment stage. Returns code that feeds it, runs it, and leaves its outputs in `colourN`.
fn fragment_code(text: &mut Text, translation: &Translation, variant: Variant) -> String {
    let linked = &translation.passes[0];
    let (fragment, mut code) = (Names { unit: &linked.fragment, pass: 0 }, receive_varyings(linked));
    if variant == Variant::BoundSprites {
        code += &super::pixel::exact_varyings(text, translation);
    }
    UnitWriter::write(text, translation, fragment);
    if variant != Variant::Mesh && is_filter(linked) {
        // With the flags as a constant, the driver drops all that a read does for other pictures, and does much of the rest
        // once for all reads.
        for flags in ["NEAREST_MARGIN", "LINEAR_MARGIN"] {
            put!(
                code,
                "if (flags_mean({flags})) {{ draw.flags = {flags} | NOT_PLAIN; {}(); }} else",
                fragment.run()
            );
        }
    }
    put!(code, "{}();", fragment.run());
    for (location, output) in linked.outputs.iter().enumerate() {
        code.extend(
            output.map(|output| format!("colour{location} = {};\n", output_colour(fragment, output))),
        );
    }
    if let Some(depth) = fragment.unit.uses("gl_FragDepthEXT") {
        put!(code, "gl_FragDepth = clamp({}, 0.0, 1.0);", fragment.variable(depth));
    }
    code
}

/// Whether the fragment stage is a small one that reads many texels, as for an outline or a blur. Only that is worth
/// compiling more than once.
fn is_filter(linked: &Linked) -> bool {
    const MOST_EXPRESSIONS: usize = 1024;
    let Linked { fragment, dialect, .. } = linked;
    let reads = fragment.expressions().filter(|expr| matches!(expr.op, Op::Texture(_))).count();
    let loops = fragment.statements().any(|it| matches!(it, Statement::Loop { .. } | Statement::DoWhile(..)));
    // Shadertoy's `iChannel0` is read by other flags than the draw's.
    *dialect != Dialect::Shadertoy
        && fragment.uses("gm_BaseTexture").is_some()
        && (loops || reads > 2)
        && fragment.expressions().count() <= MOST_EXPRESSIONS
}

fn finish(mut text: Text, main: &str) -> String {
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
pub(super) struct Varying {
    /// Where it travels.
    packed: String,
    /// The author's name for it in the vertex stage, and in the fragment stage.
    written: String,
    read: String,
    /// Its kind, if it is flat, and so travels as bits.
    flat: Option<Scalar>,
}

/// Programs that are linked have no flat varyings, so the one that has the most makes room for all.
fn declare_varyings(text: &mut Text, direction: &str, members: &[Member<'_>]) {
    let all = members.iter().map(|(_, translation)| varyings(&translation.passes[0]));
    let (locations, _) = all.max_by_key(|(_, numbers)| numbers.len()).unwrap_or_default();
    for (location, (qualifier, ty)) in (1..).zip(locations) {
        put!(text.runtime, "layout(location = {location}) {qualifier}{direction} {ty} varying{location};");
    }
}

/// Packs the varyings four numbers to a location, from location 1, with the flat ones after the others. Gives each
/// location's qualifier and type, and the numbers.
pub(super) fn varyings(linked: &Linked) -> (Vec<(&'static str, Type)>, Vec<Varying>) {
    let [vertex, fragment] = linked.units().map(|unit| Names { unit, pass: 0 });
    let (module, mut varyings, mut locations) = (&linked.fragment.module, Vec::new(), Vec::new());
    for (is_flat, qualifier, scalar) in [(false, "", Scalar::Float), (true, "flat ", Scalar::Uint)] {
        let pairs = linked.varyings.iter().filter(|&&(_, to)| module[to].flat == is_flat);
        let numbers = pairs.flat_map(|&(from, to)| {
            let flat = module[to].ty.innermost().scalar().filter(|_| is_flat);
            components(vertex, from).into_iter().zip(components(fragment, to)).map(move |names| (names, flat))
        });
        for four in numbers.collect::<Vec<_>>().chunks(4) {
            locations.push((qualifier, Type::vector(scalar, four.len() as u8)));
            let location = locations.len();
            for (((written, read), flat), letter) in four.iter().cloned().zip("xyzw".chars()) {
                varyings.push(Varying { packed: format!("varying{location}.{letter}"), written, read, flat });
            }
        }
    }
    (locations, varyings)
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
