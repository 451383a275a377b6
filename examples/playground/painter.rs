//! Draws egui's output on a frame's GUI layer.

use std::collections::HashMap;

use ashfx::glam::{UVec2, Vec2};
use ashfx::{
    Blend, Camera, Colour, Frame, PixelRect, Primitive, Result, Sampling, Sprite, TextureOptions, Vertex,
    Vertices,
};
use egui::epaint::{self, ImageDelta};
use egui::{ClippedPrimitive, ImageData, TextureId, TexturesDelta};

#[derive(Default)]
pub struct Painter {
    textures: HashMap<TextureId, Sprite>,
    vertices: Vec<Vertex>,
}

impl Painter {
    pub fn paint(
        &mut self,
        frame: &mut Frame,
        primitives: &[ClippedPrimitive],
        changes: &TexturesDelta,
        pixels_per_point: f32,
    ) -> Result<()> {
        changes.set.iter().try_for_each(|(id, delta)| self.update(frame, *id, delta))?;

        let mut gui = frame.gui();
        gui.set_camera(Camera::pixels(gui.size().as_vec2() / pixels_per_point));
        gui.set_sampling(Sampling::LINEAR);
        // egui multiplies its colours and textures by alpha itself.
        gui.set_blend(Blend::PREMULTIPLIED);
        for ClippedPrimitive { clip_rect, primitive } in primitives {
            let epaint::Primitive::Mesh(mesh) = primitive else { continue };
            let in_pixels =
                |point: egui::Pos2| (Vec2::new(point.x, point.y) * pixels_per_point).round().as_uvec2();
            let [min, max] = [clip_rect.min, clip_rect.max].map(|point| in_pixels(point).min(gui.size()));
            gui.set_scissor(PixelRect { position: min.as_ivec2(), size: max.saturating_sub(min) });
            self.vertices.clear();
            self.vertices.extend(mesh.vertices.iter().map(|&epaint::Vertex { pos, uv, color }| {
                Vertex::new((pos.x, pos.y), Colour::from(color.to_array()), (uv.x, uv.y))
            }));
            let vertices = Vertices::new(Vertex::format(), Primitive::Triangles, &self.vertices);
            gui.draw(vertices.indexed(&mesh.indices).textured(self.textures[&mesh.texture_id]));
        }
        changes
            .free
            .iter()
            .filter_map(|id| self.textures.remove(id))
            .try_for_each(|texture| frame.free_sprite(texture))
    }

    fn update(&mut self, frame: &mut Frame, id: TextureId, delta: &ImageDelta) -> Result<()> {
        let ImageData::Color(image) = &delta.image;
        let size = UVec2::from(image.size.map(|side| side as u32));
        let bytes: Vec<u8> = image.pixels.iter().flat_map(egui::Color32::to_array).collect();
        if let Some([x, y]) = delta.pos {
            let area = PixelRect::new(x as i32, y as i32, size.x, size.y);
            return frame.write_texture(self.textures[&id], area, &bytes);
        }
        let texture = frame.create_texture(size, &bytes, TextureOptions::default())?;
        self.textures.insert(id, texture).map_or(Ok(()), |old| frame.free_sprite(old))
    }
}
