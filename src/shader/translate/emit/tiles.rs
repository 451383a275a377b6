//! The tile painter's shader: the author's two stages as functions, which the code in `glsl/tiles/` calls.

use super::super::Translation;
use super::graphics::{
    Member, feed_from_vertex, for_chosen, output_colour, receive_varyings, send_varyings, varyings,
};
use super::{Names, Text, UnitWriter, comma_separated, put, runtime};
use crate::shader::Variant;
use crate::shader::abi::slots_of;
use crate::shader::tiles::{self, Mode, Piece, PieceFlags, blend_word};
use crate::types::{Blend, ColourMask};

/// One module for both of the painter's stages, for one program or for several that are linked.
pub fn tiles(members: &[Member<'_>], variant: Variant) -> String {
    let mut text = runtime::start_with(members[0].1, variant, false, &preface(members));
    text.is_painted = true;
    text.runtime.extend([
        include_str!("../glsl/snap.glsl"),
        include_str!("../glsl/sprite.glsl"),
        include_str!("../glsl/tiles/set_up.glsl"),
        include_str!("../glsl/tiles/blend.glsl"),
        include_str!("../glsl/tiles/paint.glsl"),
    ]);
    let vertex = for_chosen(members, |translation| vertex_code(&mut text, translation));
    let fragment = for_chosen(members, |translation| fragment_code(&mut text, translation));
    let code = &mut text.code;
    put!(
        code,
        "void run_vertex(int corner) {{\nVertex vertex = sprite_vertex();\nvec4 position = vec4(0.0);"
    );
    put!(code, "{vertex}positions[corner] = placed(position);\n}}");
    put!(code, "vec4 run_fragment() {{\nvec4 colour = vec4(0.0);\n{fragment}return colour;\n}}");
    put!(code, "void main() {{\nif ((fixed_switches & SETS_UP) != 0u) set_up(); else paint();\n}}");
    text.finish()
}

/// What must come before the rest of the library.
fn preface(members: &[Member<'_>]) -> String {
    let numbers = members.iter().map(|(_, member)| member.interface.varying_components).max().unwrap_or(0);
    let reads_depth = |(_, member): &Member<'_>| {
        ["gl_FragCoord", "_windowCoord"].iter().any(|name| member.passes[0].fragment.uses(name).is_some())
    };
    let [list, second, scratch] = tiles::BUFFER_BINDINGS;
    let constants = [
        ("TILE", tiles::TILE),
        ("GROUP", tiles::GROUP),
        ("PAINTER_SET", tiles::SET),
        ("LIST_BINDING", list),
        ("SECOND_BINDING", second),
        ("SCRATCH_BINDING", scratch),
        ("TARGET_BINDING", tiles::TARGET_BINDING),
        ("CONVERSIONS", tiles::CONVERSIONS.bits()),
        ("VARYING_GROUPS", tiles::varying_groups(numbers)),
        ("QUAD_SLOTS", tiles::quad_slots(numbers)),
        ("PIECE_SLOTS", slots_of::<Piece>()),
        ("READS_DEPTH", members.iter().any(reads_depth).into()),
    ];
    let modes = Mode::all().iter_names().map(|(name, mode)| (name, mode.bits()));
    let flags = PieceFlags::all().iter_names().map(|(name, flag)| (name, flag.bits()));
    let mut text = String::new();
    for (name, value) in constants.into_iter().chain(modes).chain(flags) {
        put!(text, "#define {name} {value}u");
    }
    let word = |blend: Blend| format!("{}u", blend_word(blend.for_premultiplied(), ColourMask::RGBA));
    put!(text, "const uint STYLE_BLENDS[] = uint[](0u, {});", comma_separated(Blend::AS_DATA.map(word)));
    text + include_str!("../glsl/tiles/data.glsl")
}

/// Each group of a program's varyings, by its number, and whether it is flat. The smooth ones come first.
fn groups(translation: &Translation) -> impl Iterator<Item = (usize, bool)> {
    varyings(&translation.passes[0]).0.into_iter().map(|(qualifier, _)| !qualifier.is_empty()).enumerate()
}

/// Defines a program's vertex stage. Returns code that runs it on `vertex`, and keeps its results.
fn vertex_code(text: &mut Text, translation: &Translation) -> String {
    let linked = &translation.passes[0];
    let names = Names { unit: &linked.vertex, pass: 0 };
    UnitWriter::write(text, translation, names);
    let mut code = format!("{}{}();\n", feed_from_vertex(names, linked), names.run());
    code.extend(names.unit.uses("gl_Position").map(|id| format!("position = {};\n", names.variable(id))));
    if translation.analyses[0].behaviour.rigid {
        put!(code, "if (has_anchor()) position = projected_from_anchor(vertex.position.z);");
    }
    let mut keep = format!("smooth_groups = {}u;\n", groups(translation).filter(|(_, flat)| !flat).count());
    for (group, is_flat) in groups(translation) {
        let (ty, to_bits) = if is_flat { ("uvec4", "") } else { ("vec4", "floatBitsToUint") };
        put!(code, "{ty} varying{} = {ty}(0);", group + 1);
        put!(keep, "varyings[corner][{group}] = {to_bits}(varying{});", group + 1);
    }
    code + &send_varyings(linked) + &keep
}

/// Defines a program's fragment stage. Returns code that feeds it, runs it, and leaves its output in `colour`.
fn fragment_code(text: &mut Text, translation: &Translation) -> String {
    let linked = &translation.passes[0];
    let (names, mut code) = (Names { unit: &linked.fragment, pass: 0 }, String::new());
    UnitWriter::write(text, translation, names);
    for (group, is_flat) in groups(translation) {
        let (ty, kind) = if is_flat { ("uvec4", "flat") } else { ("vec4", "smooth") };
        put!(code, "{ty} varying{} = {kind}_varyings({group}u);", group + 1);
    }
    put!(code, "{}{}();", receive_varyings(linked), names.run());
    code.extend(linked.outputs[0].map(|output| format!("colour = {};\n", output_colour(names, output))));
    code
}
