//! A shape as a picture, for a shader with a margin.
//!
//! An outline or a blur finds a sprite's edges in its texture, and a shape's texture is all white. So the shape
//! is filled into a picture with a texel for each pixel that it covers, which is then drawn like a sprite.

use glam::{UVec2, Vec2};

use super::overlap::{SampleGrid, Scanner};
use super::quads::{Corner, Quad};
use crate::assets::fonts::{GlyphImage, PictureKey};
use crate::canvas::Canvas;
use crate::shader::abi::{Flags, Instance};
use crate::types::{Colour, Rect};

/// A picture that would be larger gets fewer texels than pixels.
const MAX_SIDE: f32 = 4000.0;

impl Canvas<'_> {
    /// Draws quads as one picture. Call [`Canvas::sync_shapes`] first.
    #[inline(never)]
    pub(super) fn draw_mask(&mut self, quads: &[Quad], colour: Colour) {
        let bounds = Rect::around(quads.as_flattened().iter().map(|corner| corner.position));
        let (list, plane, margin) = (&*self.list, self.list.shapes.plane, self.shaped_margin());
        let view = plane.visible(self.state().viewport.size).filter(|_| list.uniforms.is_rigid());
        let Some(needed) = bounds.intersection(view.map_or(bounds, |view| view.grown(margin + 1.0))) else {
            return;
        };
        // Unless the camera is turned or tilted, this puts each texel on a pixel.
        let density = plane.magnification(needed.centre()).min(MAX_SIDE / needed.size().max_element());
        let on_a_pixel = plane.point_at(plane.pixel_of(needed.min).round());
        let on_a_pixel = if on_a_pixel.is_finite() { on_a_pixel } else { needed.min };
        let origin = on_a_pixel + ((needed.min - on_a_pixel) * density).floor() / density;
        let in_texels = |rect: Rect| rect.map(|corner| (corner - origin) * density);
        let size = in_texels(needed).max.ceil();
        if !(size.cmpge(Vec2::ONE).all() && size.cmple(Vec2::splat(2.0 * MAX_SIDE)).all()) {
            return;
        }

        let triangles = quads.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]);
        let to_texels = |corner: Corner| Corner { position: (corner.position - origin) * density, ..corner };
        let corners: Vec<_> = triangles.map(to_texels).collect();
        let grid =
            SampleGrid { size: size.as_uvec2(), samples: list.recorder.surfaces().samples(self.assets) };
        // A shader works out the size of a texel from the frame's, in whole units.
        let frame_size = bounds.size().ceil();
        let (frame, drawn) = (in_texels(Rect::at(bounds.min, frame_size)), in_texels(needed.grown(margin)));
        let key = PictureKey::Other(hash_of(&corners, grid));
        let make =
            || Ok(GlyphImage { size: grid.size, texels: fill(&corners, grid), ..GlyphImage::default() });
        let placed = Instance { position: origin.into(), scale: [density.recip(); 2], ..Instance::default() };
        self.on_grid(self.shaped_grid(needed.size()), |canvas| {
            if !canvas.sync() {
                return;
            }
            let pinned = canvas.assets.fonts.pages().pin_picture(key, &mut canvas.list.glyphs, make);
            let Some(Some(pinned)) = canvas.check(pinned) else { return };
            let mut rect = pinned.shape_over(drawn, None);
            (rect.texture.frame, rect.texture.size) = (pinned.shape_over(frame, None).uvs, frame_size.into());
            rect.texture.flags |= Flags::LOCAL;
            rect.uvs = drawn.map(|corner| (corner - frame.min) / frame.size()).edges();
            let shape = canvas.list.store_glyph(&pinned, &rect);
            canvas.emit(Instance { colour: colour.packed(), shape, ..placed }, rect.texture.flags);
        });
    }
}

fn hash_of(corners: &[Corner], SampleGrid { size: UVec2 { x, y }, samples }: SampleGrid) -> blake3::Hash {
    let bits = |&Corner { position: Vec2 { x, y }, colour }| [x.to_bits(), y.to_bits(), colour.packed()];
    let words: Vec<[u32; 3]> = corners.iter().map(bits).chain([[x, y, samples]]).collect();
    blake3::hash(bytemuck::cast_slice(&words))
}

/// The texels of these triangles, with straight alpha.
fn fill(triangles: &[Corner], grid: SampleGrid) -> Vec<[u8; 4]> {
    let count = grid.size.element_product() as usize;
    let (mut texels, mut alphas) = (vec![[255, 255, 255, 0]; count], vec![0u32; count]);
    let as_it_is = |point: Vec2| point.as_dvec2().extend(1.0);
    Scanner::default().scan(triangles, 3, as_it_is, grid, |row, run| {
        for (column, colour) in run.cells() {
            let index = (row / grid.samples * grid.size.x + column / grid.samples) as usize;
            alphas[index] += u32::from(colour.a);
            texels[index] = Colour { a: (alphas[index] / grid.samples.pow(2)) as u8, ..colour }.into();
        }
    });
    texels
}
