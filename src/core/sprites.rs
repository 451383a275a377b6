//! Making and changing sprites: finding room on a page, and preparing their pixels.

use std::path::Path;

use glam::{IVec2, UVec2, Vec2};
use image::RgbaImage;

use super::Core;
use super::textures::check_area;
use crate::assets::{
    AtlasRegion, BORDER, Placement, Sprite, SpriteInfo, Surface, SurfaceInfo, bleed, extrude, fringes,
    is_opaque, premultiply, visible_bounds, visible_cells,
};
use crate::error::ensure;
use crate::gpu::{TextureDesc, TransferOrder};
use crate::types::{Contents, Format, PixelRect, Rect, with_defaults};
use crate::{Error, Result};

/// The point of a sprite that a draw places, scales about and rotates about.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Origin {
    /// In pixels from the top left.
    Pixels(Vec2),
    /// In fractions of the size.
    Fraction(Vec2),
}

#[expect(missing_docs, reason = "the names say it all")]
impl Origin {
    pub const TOP_LEFT: Self = Self::Fraction(Vec2::ZERO);
    pub const CENTRE: Self = Self::Fraction(Vec2::splat(0.5));
    pub const BOTTOM_CENTRE: Self = Self::Fraction(Vec2::new(0.5, 1.0));

    pub(super) fn within(self, size: UVec2) -> Vec2 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Fraction(fraction) => fraction * size.as_vec2(),
        }
    }
}

with_defaults! {
    /// How a sprite is stored.
    #[derive(Clone, Debug)]
    pub struct SpriteOptions {
        /// For messages and debuggers. A loaded sprite has its file's.
        pub name: Option<String> = None,
        /// Its origin.
        pub origin: Origin = Origin::TOP_LEFT,
        /// Stores and draws only the rectangle that is not transparent, as GameMaker does. A shader then
        /// sees only that, unless the draw has a margin or a grid.
        pub crop: bool = false,
        /// Gives it a texture to itself, so that its coordinates run 0 to 1. Large sprites always get one.
        pub own_page: bool = false,
        /// Builds mipmaps, on a page of its own.
        pub mipmaps: bool = false,
        /// Keeps the colour of transparent pixels out of filtering and mipmaps, so that edges show no fringe. That
        /// changes the colour under zero alpha, so turn it off where that is data.
        pub bleed: bool = true,
    }
}

impl SpriteOptions {
    /// The defaults, with the origin in the middle.
    #[doc(alias = "centered")]
    pub fn centred() -> Self {
        Self { origin: Origin::CENTRE, ..Self::default() }
    }

    /// A page of its own with every byte untouched, for look-up tables and other data.
    pub fn exact() -> Self {
        Self { own_page: true, bleed: false, ..Self::default() }
    }

    pub(crate) fn or_named(self, path: &Path) -> Self {
        Self { name: self.name.or_else(|| Some(path.display().to_string())), ..self }
    }
}

/// Where a sprite is on its page: `sprite_get_uvs` and `texture_get_texel_width`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpriteUvs {
    /// What is stored of it, in page coordinates.
    pub rect: Rect,
    /// The pixels cropped from its left and top.
    pub trimmed: Vec2,
    /// The fractions of its width and height that are stored.
    pub kept: Vec2,
    /// One over the page's size.
    pub texel_size: Vec2,
}

impl SpriteUvs {
    /// GameMaker's eight values, in its order.
    pub fn to_array(self) -> [f32; 8] {
        bytemuck::cast([self.rect.min, self.rect.max, self.trimmed, self.kept])
    }
}

impl Core {
    pub fn create_sprite(&mut self, size: UVec2, bytes: &[u8], options: SpriteOptions) -> Result<Sprite> {
        let name = options.name.as_deref().unwrap_or("sprite");
        Error::check_size(name, size, self.device().max_target_side())?;
        Format::Rgba8.check_bytes(name, size.extend(1), bytes)?;
        let texels = bytes.as_chunks().0;
        let mut kept = PixelRect::of_size(size);
        if options.crop {
            // One transparent pixel stays around it, so that filtering fades out as it would uncropped.
            let visible = visible_bounds(texels, size).unwrap_or(PixelRect::new(0, 0, 1, 1));
            kept = kept.intersection(visible.grown(1)).unwrap_or(kept);
        }
        let mut info = self.place_sprite(kept.size, &options, false)?;
        (info.size, info.kept, info.origin) = (size, kept, options.origin.within(size));
        info.offset -= kept.position;
        info.contents = if options.bleed { Contents::Opaque } else { Contents::AsStored };
        if !is_opaque(texels) {
            info.allow_translucency(options.bleed && !options.mipmaps && fringes(texels, size));
            let cells = visible_cells(texels, size).into_iter();
            info.cells = cells.filter_map(|cell| cell.intersection(kept.into())).collect();
        }
        self.upload_texels(&info, texels, PixelRect::of_size(size), TransferOrder::First)?;
        Ok(self.assets.sprites.insert(info))
    }

    /// Finds room for an uncropped sprite.
    fn place_sprite(&mut self, size: UVec2, options: &SpriteOptions, target: bool) -> Result<SpriteInfo> {
        let (name, mipmaps) = (options.name.as_deref().unwrap_or("sprite"), options.mipmaps);
        if options.own_page || mipmaps || !self.atlas.takes(size) {
            let flat = TextureDesc::flat(name, size, Format::Rgba8);
            return self.new_texture(TextureDesc { mipmaps, target, ..flat });
        }
        let region = self.allocate_region(size)?;
        let page = &self.assets.sprites[region.page];
        let whole = SpriteInfo::whole(name, page.texture, page.flags, size, Format::Rgba8);
        let placement = Placement::Shared(region);
        Ok(SpriteInfo { offset: region.position, page_size: page.size, placement, ..whole })
    }

    fn allocate_region(&mut self, size: UVec2) -> Result<AtlasRegion> {
        loop {
            if let Some(region) = self.atlas.allocate(size) {
                return Ok(region);
            }
            let flat = TextureDesc::flat("texture page", self.atlas.page_size(), Format::Rgba8);
            let whole = self.new_texture(TextureDesc { target: true, ..flat })?;
            let page = self.assets.sprites.insert(SpriteInfo { placement: Placement::Renderer, ..whole });
            self.atlas.add_page(page);
        }
    }

    /// Uploads what a sprite stores of a picture that lies at `position` in its frame, with any border that it touches.
    fn upload_texels(
        &mut self,
        info: &SpriteInfo,
        texels: &[[u8; 4]],
        area: PixelRect,
        order: TransferOrder,
    ) -> Result<()> {
        let PixelRect { position, size } = area;
        let Some(stored) = area.intersection(info.kept) else { return Ok(()) };
        let prepare = |texels: &mut [[u8; 4]]| match info.contents {
            Contents::Premultiplied | Contents::Lit | Contents::Mixed => premultiply(texels),
            Contents::Straight if texels.iter().any(|texel| texel[3] == 0) => bleed(texels, size),
            _ => {}
        };
        let border = if matches!(info.placement, Placement::Shared(_)) { BORDER as i32 } else { 0 };
        let reach = |edge: IVec2, kept_edge: IVec2| IVec2::from(edge.cmpeq(kept_edge)) * border;
        let (before, after) =
            (reach(stored.position, info.kept.position), reach(stored.end(), info.kept.end()));
        let wanted =
            PixelRect { position: stored.position - before, size: stored.size + (before + after).as_uvec2() };
        self.gpu.upload(order, info.texture, wanted.moved(info.offset), |bytes| {
            // A large picture is seldom cropped and never has a border, which spares a copy of it.
            if stored.size == size && wanted == stored {
                let start = bytes.len();
                bytes.extend_from_slice(texels.as_flattened());
                return prepare(bytes[start..].as_chunks_mut().0);
            }
            let mut prepared = texels.to_vec();
            prepare(&mut prepared);
            extrude(&prepared, size.x, stored.moved(-position), wanted.moved(-position), bytes);
        })
    }

    pub fn update_sprite(&mut self, sprite: Sprite, position: IVec2, image: &RgbaImage) -> Result<()> {
        let area = PixelRect { position, size: image.dimensions().into() };
        let mut info = self.begin_write(sprite, area)?;
        ensure!(info.format == Format::Rgba8, "`{}` is {:?}; use `write_texture`", info.name, info.format);
        let order = self.finish_canvas();
        let texels = &image.as_raw().as_chunks().0[..area.size.element_product() as usize];
        let (whole, opaque) = (area == info.kept, is_opaque(texels));
        if info.surface.is_some() {
            self.note_patch(sprite, whole, if opaque { Contents::Opaque } else { Contents::Premultiplied });
        } else if !opaque || info.contents == Contents::Straight {
            // Bleeding cannot reach the texels that stay, nor take their colours.
            self.assets.sprites[sprite].allow_translucency(!whole || fringes(texels, area.size));
        }
        info.contents = self.contents_of(sprite)?;
        self.upload_texels(&info, texels, area, order)
    }

    pub fn create_sprite_from_surface(
        &mut self,
        surface: Surface,
        area: PixelRect,
        options: SpriteOptions,
    ) -> Result<Sprite> {
        check_area(self.assets.surface(surface)?.0, area)?;
        let mut info = self.place_sprite(area.size, &options, true)?;
        info.origin = options.origin.within(area.size);
        self.finish_canvas();
        info.contents = self.contents_of(surface.sprite())?.copied();

        // The canvas wants a surface, so the sprite's texture is one for a moment.
        let whole = SpriteInfo::whole(&info.name, info.texture, info.flags, info.page_size, Format::Rgba8);
        let page = SpriteInfo { surface: Some(SurfaceInfo::PLAIN), mipmaps: info.mipmaps, ..whole };
        let page = Surface(self.assets.sprites.insert(page));
        let border = if matches!(info.placement, Placement::Shared(_)) { BORDER as f32 } else { 0.0 };
        let (from, to) = (Rect::from(area), Rect::from(info.kept.moved(info.offset)));
        // Along one axis: the source and target spans of the near border, the picture and the far border.
        let spans = |axis: usize| {
            let (from, to) = ([from.min[axis], from.max[axis]], [to.min[axis], to.max[axis]]);
            [
                ([from[0], from[0] + 1.0], [to[0] - border, to[0]]),
                (from, to),
                ([from[1] - 1.0, from[1]], [to[1], to[1] + border]),
            ]
        };
        let rect = |x: [f32; 2], y: [f32; 2]| Rect { min: Vec2::new(x[0], y[0]), max: Vec2::new(x[1], y[1]) };
        let copied = self.draw_copies(page, |canvas| {
            for (from_x, to_x) in spans(0) {
                for (from_y, to_y) in spans(1) {
                    canvas.draw(surface.sprite().stretched(rect(to_x, to_y)).part(rect(from_x, from_y)));
                }
            }
        });
        self.assets.sprites.remove(page.sprite());
        let sprite = self.assets.sprites.insert(info);
        copied.map(|()| sprite).inspect_err(|_| self.release_sprite(sprite))
    }

    pub fn set_origin(&mut self, sprite: Sprite, origin: Origin) -> Result<()> {
        self.assets.sprites[sprite].origin = origin.within(self.assets.sprite(sprite)?.size);
        self.list.forget_sprite(sprite);
        Ok(())
    }
}
