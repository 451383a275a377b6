//! The scene for a GameMaker shader: one picture drawn over the whole target, with built-ins that `--set` can set.

use std::path::PathBuf;

use ashfx::glam::Vec2;
use ashfx::shader::{Attribute, Program, Source, Usage};
use ashfx::{
    Blend, Colour, ElementType, Error, Inputs, Primitive, Rect, Renderer, Result, Shader, Sprite, Surface,
    Vertex, VertexFormat, Vertices, bytemuck,
};

use crate::scene::Settings;

/// Two triangles, split as a sprite's are.
const CORNERS: [Vec2; 6] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::ONE, Vec2::Y, Vec2::ZERO];

pub fn draw(
    renderer: &mut Renderer,
    shader: Shader,
    image: Sprite,
    target: Surface,
    inputs: Inputs,
) -> Result<()> {
    let attributes = &renderer.program(shader)?.interface().attributes;
    let sprite_format = VertexFormat::builder().position_3d().colour().texcoord();
    let format = extra_attributes(attributes)
        .fold(sprite_format, |format, extra| format.named(&extra.name, ElementType::Float1))
        .build()?;

    let mut canvas = renderer.canvas_on(target);
    let size = canvas.size().as_vec2();
    canvas.set_blend(Blend::OFF);
    canvas.clear(Colour::TRANSPARENT);
    canvas.set_shader(shader);
    canvas.set_inputs(inputs);
    if format == *Vertex::format() {
        canvas.draw(image.stretched(Rect::at(Vec2::ZERO, size)));
    } else {
        let stride = format.stride() as usize;
        let mut bytes = vec![0; CORNERS.len() * stride];
        for (place, corner) in bytes.chunks_exact_mut(stride).zip(CORNERS) {
            let vertex = Vertex::new(corner * size, Colour::WHITE, corner);
            place[..size_of::<Vertex>()].copy_from_slice(bytemuck::bytes_of(&vertex));
        }
        canvas.draw(Vertices::new(&format, Primitive::Triangles, &bytes).textured(image));
    }
    Ok(())
}

/// The attributes that are read, and that a sprite's position, colour and coordinates do not feed.
fn extra_attributes(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    let texcoords = || attributes.iter().filter(|attribute| attribute.usage() == Usage::TexCoord);
    let uv = texcoords().find(|attribute| attribute.name == "in_TextureCoord").or(texcoords().next());
    let is_extra = move |attribute: &Attribute| match attribute.usage() {
        Usage::Position => false,
        Usage::Normal => true,
        Usage::Colour => attribute.name.ends_with(|last: char| last.is_ascii_digit() && last != '0'),
        Usage::TexCoord => Some(attribute) != uv,
    };
    attributes.iter().filter(move |attribute| attribute.read && is_extra(attribute))
}

/// What a uniform of the shader is called after [`make_ordinary`].
pub fn current_name(program: &Program, name: &str) -> String {
    Some(renamed(name)).filter(|renamed| has(program, renamed)).unwrap_or_else(|| name.to_owned())
}

/// The program, compiled again if the settings set any `ash_*` built-in that it declares. That becomes the ordinary
/// uniform that it would be in GameMaker, under another name.
pub fn make_ordinary(program: Program, settings: &Settings) -> Result<Program> {
    let names = settings.uniforms.iter().map(|(name, _)| name.as_str());
    let built_in: Vec<_> = names.filter(|name| name.starts_with("ash_") && !has(&program, name)).collect();
    let stage = |extension: &str| {
        let is_stage =
            |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
        let source = program.source_files().iter().find(is_stage).filter(|_| !built_in.is_empty());
        source.map(|path| Source::read(path).map(|source| rename_in(&source, &built_in))).transpose()
    };
    let (vertex, Some(fragment)) = (stage("vsh")?, stage("fsh")?) else { return Ok(program) };
    // It compiled before, so it must use one of them without declaring it.
    Program::gamemaker(vertex, fragment).map_err(|_| {
        Error::Invalid(format!("to set {}, declare each as a uniform in the shader", built_in.join(", ")))
    })
}

fn has(program: &Program, name: &str) -> bool {
    program.interface().uniforms.iter().any(|uniform| uniform.name == name)
}

fn renamed(name: &str) -> String {
    format!("set_{name}")
}

fn rename_in(source: &Source, names: &[&str]) -> Source {
    let ends_word = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    let rename = |piece: &str| {
        if names.contains(&piece.trim_end_matches(ends_word)) { renamed(piece) } else { piece.to_owned() }
    };
    let text_of = |source: &Source| source.text().split_inclusive(ends_word).map(rename).collect::<String>();
    let included = |path: &str| Source::read(path).ok().map(|source| text_of(&source));
    Source::new(source.name(), text_of(source)).with_includes(included)
}
