//! Passes as functions of the pixel: the compute variant, and merged passes.

use super::super::Translation;
use super::super::tree::{Expr, Op, TextureOp};
use super::graphics::{
    DRAW_INPUT, DRAW_OUTPUT, RECEIVE_DRAW, SEND_DRAW, components, feed_from_vertex, output_colour,
};
use super::{Names, Text, UnitWriter, put, runtime};
use crate::shader::abi::{STORAGE_BINDING, WORK_GROUP};
use crate::shader::{Dialect, InputReads, Variant};

const WHOLE_PAGE: &str = "vec4(0.0, 0.0, 1.0, 1.0)";
const PIXEL_VERTEX: &str = include_str!("../glsl/pixel_vertex.glsl");

pub fn compute(translation: &Translation) -> String {
    let mut text = passes(translation, Variant::Compute, false);
    let ([width, height], last) = (WORK_GROUP, translation.passes.len() - 1);
    let code = &mut text.code;
    put!(code, "layout(local_size_x = {width}, local_size_y = {height}) in;");
    put!(code, "layout(set = 1, binding = {STORAGE_BINDING}) uniform restrict writeonly image2D target;");
    put!(code, "void main() {{\nfind_draw(0u, 0u);\npixel = vec2(gl_GlobalInvocationID.xy) + 0.5;");
    put!(code, "if (any(greaterThan(pixel, resolution()))) return;");
    put!(code, "imageStore(target, ivec2(gl_GlobalInvocationID.xy), storable(finish(pass{last}())));\n}}");
    text.finish()
}

/// The vertex and fragment shaders of merged passes.
pub fn merged(translation: &Translation, variant: Variant) -> [String; 2] {
    let mut vertex = runtime::start(translation, variant, false);
    vertex.code.extend([include_str!("../glsl/snap.glsl"), include_str!("../glsl/sprite.glsl")]);
    put!(vertex.code, "{DRAW_OUTPUT}\nvoid main() {{\nvec4 position = sprite_vertex().position;");
    put!(vertex.code, "{SEND_DRAW}\ngl_Position = camera() * position;\n}}");

    // A pass that is run at another pixel has no neighbours to choose a mipmap by.
    let derivatives =
        translation.analyses[1..].iter().all(|pass| pass.behaviour.input == Ok(InputReads::OwnPixel));
    let mut fragment = passes(translation, variant, derivatives);
    put!(fragment.code, "{DRAW_INPUT}\nlayout(location = 0) out vec4 target;");
    put!(fragment.code, "void main() {{\n{RECEIVE_DRAW}\npixel = gl_FragCoord.xy;");
    put!(fragment.code, "target = finish(pass{}());\n}}", translation.passes.len() - 1);
    [vertex.finish(), fragment.finish()]
}

/// Code that gives a drawn post pass the varyings that it would have as a dispatch or when merged, in place
/// of the interpolated ones, which round differently.
pub(super) fn exact_varyings(text: &mut Text, translation: &Translation) -> String {
    let linked = &translation.passes[0];
    // A Shadertoy pass takes its coordinates from the pixel anyway.
    let uses_varyings = linked.dialect != Dialect::Shadertoy && !linked.varyings.is_empty();
    if !uses_varyings || translation.analyses[0].behaviour.per_pixel.is_err() {
        return String::new();
    }
    text.runtime += PIXEL_VERTEX;
    let varyings = varyings_at_pixel(text, translation, 0);
    format!("if (is_pass && has(draw.flags, PER_PIXEL)) {{\npixel = gl_FragCoord.xy;\n{varyings}}}\n")
}

/// Defines a pass's vertex stage. Returns code that runs it at `pixel`, and feeds the fragment stage.
fn varyings_at_pixel(text: &mut Text, translation: &Translation, pass: usize) -> String {
    let linked = &translation.passes[pass];
    let [vertex, fragment] = linked.units().map(|unit| Names { unit, pass });
    let frame = if pass == 0 { "own_texture().frame" } else { WHOLE_PAGE };
    UnitWriter::write(text, translation, vertex);
    let attributes = feed_from_vertex(vertex, linked);
    let mut code = format!("Vertex vertex = pixel_vertex({frame});\n{attributes}{}();\n", vertex.run());
    for &(from, to) in &linked.varyings {
        for (read, written) in components(fragment, to).into_iter().zip(components(vertex, from)) {
            put!(code, "{read} = {written};");
        }
    }
    code
}

/// Defines `vec4 passN()` for each pass: its colour at `pixel`.
fn passes(translation: &Translation, variant: Variant, derivatives: bool) -> Text {
    let mut text = runtime::start(translation, variant, derivatives);
    text.runtime.extend([PIXEL_VERTEX, include_str!("../glsl/pixel.glsl")]);
    for (pass, linked) in translation.passes.iter().enumerate() {
        let fragment = Names { unit: &linked.fragment, pass };
        let mut body = if pass > 0 { define_input(&mut text, translation, pass) } else { String::new() };
        body += &varyings_at_pixel(&mut text, translation, pass);
        UnitWriter::write(&mut text, translation, fragment);
        let colour =
            linked.outputs[0].map_or("vec4(0.0)".to_owned(), |output| output_colour(fragment, output));
        let colour = if pass == 0 { format!("first_result({colour})") } else { colour };
        put!(text.code, "vec4 pass{pass}() {{\n{body}{}();\nreturn {colour};\n}}", fragment.run());
    }
    text
}

/// Defines `inputN(coordinates)`, which stands for a read of the pass before. Returns what must run first.
fn define_input(text: &mut Text, translation: &Translation, pass: usize) -> String {
    let (before, upward) = (pass - 1, translation.passes[pass].dialect == Dialect::Shadertoy);
    // The first pass's input may be in any format.
    let stored =
        if before > 0 && translation.analyses[before].keeps_alpha { "stored_but_alpha" } else { "stored" };
    if translation.analyses[pass].behaviour.input == Ok(InputReads::OwnPixel) {
        put!(text.code, "vec4 own_input{pass};");
        for coordinates in ["vec2", "ivec2"] {
            put!(text.code, "vec4 input{pass}({coordinates} here) {{ return read_back(own_input{pass}); }}");
        }
        return format!("own_input{pass} = {stored}(pass{before}());\n");
    }
    put!(text.code, "vec4 input{pass}(vec2 uv) {{\nvec2 here = pixel;\npixel = nearest_pixel(uv, {upward});");
    put!(text.code, "vec4 colour = {stored}(pass{before}());\npixel = here;\nreturn read_back(colour);\n}}");
    put!(text.code, "vec4 input{pass}(ivec2 texel) {{");
    put!(text.code, "if (any(greaterThanEqual(uvec2(texel), uvec2(resolution())))) return vec4(0.0);");
    put!(text.code, "return input{pass}((vec2(texel) + 0.5) / resolution());\n}}");
    String::new()
}

impl UnitWriter<'_> {
    /// What `expr` becomes if it concerns the input of a pass that has absorbed the one before.
    pub fn absorbed_input(&mut self, expr: &Expr) -> Option<String> {
        let pass = self.names.pass;
        match expr.op {
            _ if pass == 0 => None,
            Op::Texture(op) if self.translation.analyses[pass].input_uses.contains(&expr.id()) => {
                let (replacement, coordinates) = match op {
                    TextureOp::Size => ("ivec2(resolution())".to_owned(), 0),
                    TextureOp::Resolution => ("vec3(resolution(), 1.0)".to_owned(), 0),
                    _ => (format!("input{pass}({})", self.expr(&expr.operands[1])), 1),
                };
                // The level is known to be 0, but working it out may have side effects.
                Some(match expr.operands.get(1 + coordinates).filter(|level| !level.constant) {
                    Some(level) => format!("({}, {replacement})", self.expr(level)),
                    None => replacement,
                })
            }
            Op::Variable(id) => match self.module[id].built_in_name()? {
                "gm_BaseTexture" | "iChannel0" => Some(self.zero(&expr.ty)),
                "ash_TexelSize" => Some("(1.0 / resolution())".to_owned()),
                "ash_FrameSize" => Some("resolution()".to_owned()),
                "ash_FrameUVs" | "ash_BoundsUVs" => Some(WHOLE_PAGE.to_owned()),
                _ => None,
            },
            _ => None,
        }
    }
}
