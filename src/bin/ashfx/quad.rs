//! The scene for a GameMaker shader: one picture drawn over the whole target.

use ashfx::glam::Vec2;
use ashfx::shader::{Attribute, Usage};
use ashfx::{
    Blend, Colour, ElementType, Inputs, Primitive, Rect, Renderer, Result, Shader, Sprite, Surface, Vertex,
    VertexFormat, Vertices, bytemuck,
};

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
