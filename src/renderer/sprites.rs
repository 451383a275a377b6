//! Making, changing and freeing sprites.

use std::path::Path;

use glam::{IVec2, UVec2, Vec2};
use image::{GenericImageView, RgbaImage};

use super::Renderer;
use crate::assets::load_image;
use crate::assets::{
    Animation, AtlasRegion, BORDER, Placement, Sprite, SpriteInfo, Surface, SurfaceInfo, bleed, extrude,
    fringes, is_opaque, premultiply, visible_bounds, visible_cells,
};
use crate::error::ensure;
use crate::gpu::{ResourceId, TextureDesc, TransferOrder, vulkan_format};
use crate::types::{Blend, Contents, Format, PixelRect, Rect};
use crate::{Error, Result};

/// The point of a sprite that a draw places, scales about and rotates about.
#[derive(Clone, Copy, Debug, PartialEq)]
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

    fn within(self, size: UVec2) -> Vec2 {
        match self {
            Self::Pixels(pixels) => pixels,
            Self::Fraction(fraction) => fraction * size.as_vec2(),
        }
    }
}

/// How a sprite is stored.
#[derive(Clone, Debug)]
pub struct SpriteOptions {
    /// For messages and debuggers. A loaded sprite has its file's.
    pub name: Option<String>,
    /// Its origin.
    pub origin: Origin,
    /// Stores and draws only the rectangle that is not transparent, as GameMaker does. A shader then
    /// sees only that, unless the draw has a margin or a grid.
    pub crop: bool,
    /// Gives it a texture to itself, so that its coordinates run 0 to 1. Large sprites always get one.
    pub own_page: bool,
    /// Builds mipmaps, on a page of its own.
    pub mipmaps: bool,
    /// Keeps the colour of transparent pixels out of filtering and mipmaps, so that edges show no fringe. That
    /// changes the colour under zero alpha, so turn it off where that is data.
    pub bleed: bool,
}

impl Default for SpriteOptions {
    fn default() -> Self {
        Self {
            name: None,
            origin: Origin::TOP_LEFT,
            crop: false,
            own_page: false,
            mipmaps: false,
            bleed: true,
        }
    }
}

impl SpriteOptions {
    /// The defaults, with the origin in the middle.
    pub fn centred() -> Self {
        Self { origin: Origin::CENTRE, ..Self::default() }
    }

    /// A page of its own with every byte untouched, for look-up tables and other data.
    pub fn exact() -> Self {
        Self { own_page: true, bleed: false, ..Self::default() }
    }

    pub(super) fn or_named(self, path: &Path) -> Self {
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

impl Renderer {
    /// Loads an image file, in any format that [`load_image`] reads.
    pub fn load_sprite(&mut self, path: impl AsRef<Path>) -> Result<Sprite> {
        self.load_sprite_with(path, SpriteOptions::default())
    }

    /// Loads an image file, with options.
    pub fn load_sprite_with(&mut self, path: impl AsRef<Path>, options: SpriteOptions) -> Result<Sprite> {
        self.create_sprite(&load_image(&path)?, options.or_named(path.as_ref()))
    }

    /// Loads a file of equal frames that stand side by side.
    pub fn load_strip(
        &mut self,
        path: impl AsRef<Path>,
        frames: u32,
        options: SpriteOptions,
    ) -> Result<Animation> {
        self.create_sheet(&load_image(&path)?, frames, 1, options.or_named(path.as_ref()))
    }

    /// Cuts a sheet into equal frames, row by row. Each gets its own border, so none bleeds into another.
    pub fn create_sheet(
        &mut self,
        sheet: &RgbaImage,
        columns: u32,
        rows: u32,
        options: SpriteOptions,
    ) -> Result<Animation> {
        let (size, cells) = (UVec2::from(sheet.dimensions()), UVec2::new(columns, rows));
        let frame = size.checked_div(cells).filter(|frame| *frame * cells == size);
        let frame = frame.ok_or_else(|| {
            Error::Invalid(format!(
                "a {}x{} sheet does not cut into {columns}x{rows} equal frames",
                size.x, size.y
            ))
        })?;
        let mut frames = Vec::new();
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let image = sheet.view(column * frame.x, row * frame.y, frame.x, frame.y).to_image();
            let sprite = self.create_sprite(&image, options.clone());
            frames.push(sprite.inspect_err(|_| frames.iter().for_each(|&made| self.remove_sprite(made)))?);
        }
        Ok(Animation { frames })
    }

    /// Makes a sprite of an image in memory.
    pub fn create_sprite(&mut self, image: &RgbaImage, options: SpriteOptions) -> Result<Sprite> {
        let size = UVec2::from(image.dimensions());
        self.create_sprite_from_rgba(size, &image.as_raw()[..Format::Rgba8.bytes_for(size)], options)
    }

    /// Makes a sprite of straight-alpha RGBA bytes, top row first.
    pub fn create_sprite_from_rgba(
        &mut self,
        size: impl Into<UVec2>,
        bytes: &[u8],
        options: SpriteOptions,
    ) -> Result<Sprite> {
        let (size, name) = (size.into(), options.name.as_deref().unwrap_or("sprite"));
        Error::check_size(name, size, self.device().max_target_side())?;
        Format::Rgba8.check_bytes(name, size.extend(1), bytes)?;
        self.submit_large_uploads()?;
        let texels = bytes.as_chunks().0;
        let mut kept = PixelRect::of_size(size);
        if options.crop {
            // One transparent pixel stays around it, so that filtering fades out as it would uncropped.
            let visible = visible_bounds(texels, size).unwrap_or(PixelRect::new(0, 0, 1, 1));
            kept = kept.intersection(visible.grown(1)).unwrap_or(kept);
        }
        let mut info = self.place_sprite(name, size, kept, &options, false)?;
        info.contents = if options.bleed { Contents::Opaque } else { Contents::AsStored };
        if !is_opaque(texels) {
            info.allow_translucency(options.bleed && !options.mipmaps && fringes(texels, size));
            let cells = visible_cells(texels, size).into_iter();
            info.cells = cells.filter_map(|cell| cell.intersection(kept.into())).collect();
        }
        self.upload_texels(&info, texels, size, IVec2::ZERO, TransferOrder::First);
        Ok(self.assets.sprites.insert(info))
    }

    /// Finds room for the `kept` part of a frame of this size.
    fn place_sprite(
        &mut self,
        name: &str,
        size: UVec2,
        kept: PixelRect,
        options: &SpriteOptions,
        target: bool,
    ) -> Result<SpriteInfo> {
        let mut info = if options.own_page || options.mipmaps || !self.atlas.takes(kept.size) {
            let flat = TextureDesc::flat(name, kept.size, vulkan_format(Format::Rgba8));
            let (texture, flags) = self
                .gpu
                .resources
                .create_texture(&TextureDesc { mipmaps: options.mipmaps, target, ..flat }, target)?;
            SpriteInfo::whole(name, texture, flags, kept.size, Format::Rgba8)
        } else {
            let region = self.allocate_region(kept.size)?;
            let page = &self.assets.sprites[region.page];
            let whole = SpriteInfo::whole(name, page.texture, page.flags, page.size, Format::Rgba8);
            SpriteInfo { offset: region.position, placement: Placement::Shared(region), ..whole }
        };
        (info.size, info.kept, info.origin) = (size, kept, options.origin.within(size));
        info.mipmaps = options.mipmaps;
        info.offset -= kept.position;
        Ok(info)
    }

    fn allocate_region(&mut self, size: UVec2) -> Result<AtlasRegion> {
        loop {
            if let Some(region) = self.atlas.allocate(size) {
                return Ok(region);
            }
            let (name, size) = ("texture page", self.atlas.page_size());
            let desc =
                TextureDesc { target: true, ..TextureDesc::flat(name, size, vulkan_format(Format::Rgba8)) };
            let (texture, flags) = self.gpu.resources.create_texture(&desc, true)?;
            self.atlas.add_page(self.assets.sprites.insert(SpriteInfo {
                placement: Placement::Renderer,
                ..SpriteInfo::whole(name, texture, flags, size, Format::Rgba8)
            }));
        }
    }

    pub(super) fn release_freed_regions(&mut self) {
        while let Some(region) = self.freed_regions.pop() {
            if let Some(page) = self.atlas.free(region) {
                self.remove_sprite(page);
            }
        }
    }

    /// Uploads what a sprite stores of a picture that lies at `position` in its frame, with any border that it touches.
    fn upload_texels(
        &mut self,
        info: &SpriteInfo,
        texels: &[[u8; 4]],
        size: UVec2,
        position: IVec2,
        order: TransferOrder,
    ) {
        let Some(stored) = (PixelRect { position, size }).intersection(info.kept) else { return };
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
        self.upload(info, wanted.moved(info.offset), order, |bytes| {
            // A large picture is seldom cropped and never has a border, which spares a copy of it.
            if stored.size == size && wanted == stored {
                let start = bytes.len();
                bytes.extend_from_slice(texels.as_flattened());
                return prepare(bytes[start..].as_chunks_mut().0);
            }
            let mut prepared = texels.to_vec();
            prepare(&mut prepared);
            extrude(&prepared, size.x, stored.moved(-position), wanted.moved(-position), bytes);
        });
    }

    /// Replaces the pixels at `position` in a sprite or an `Rgba8` surface, for later draws.
    pub fn update_sprite(
        &mut self,
        sprite: impl Into<Sprite>,
        position: impl Into<IVec2>,
        image: &RgbaImage,
    ) -> Result<()> {
        let area = PixelRect { position: position.into(), size: image.dimensions().into() };
        let sprite = sprite.into();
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
        self.upload_texels(&info, texels, area.size, area.position, order);
        Ok(())
    }

    /// Copies a rectangle of a surface into a new sprite, on the GPU: `sprite_create_from_surface`.
    /// It is never cropped, and its alpha is premultiplied or not as the surface's is.
    pub fn create_sprite_from_surface(
        &mut self,
        surface: Surface,
        area: PixelRect,
        options: SpriteOptions,
    ) -> Result<Sprite> {
        let (source, _) = self.assets.surface(surface)?;
        source.check_area(area)?;
        let name = options.name.as_deref().unwrap_or("sprite");
        let mut info = self.place_sprite(name, area.size, PixelRect::of_size(area.size), &options, true)?;
        self.finish_canvas();
        info.contents = self.contents_of(surface.sprite())?.copied();

        // The canvas wants a surface, so the sprite's texture is one for a moment.
        let page = Surface(self.assets.sprites.insert(SpriteInfo {
            surface: Some(SurfaceInfo::PLAIN),
            mipmaps: info.mipmaps,
            ..SpriteInfo::whole(name, info.texture, info.flags, info.page_size, Format::Rgba8)
        }));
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
        let copied = self.draw_surely(page, |canvas| {
            canvas.set_blend(Blend::OFF);
            for ((from_x, to_x), (from_y, to_y)) in
                spans(0).into_iter().flat_map(|x| spans(1).map(|y| (x, y)))
            {
                canvas.draw(surface.sprite().stretched(rect(to_x, to_y)).part(rect(from_x, from_y)));
            }
        });
        self.assets.sprites.remove(page.sprite());
        let sprite = self.assets.sprites.insert(info);
        copied.map(|()| sprite).inspect_err(|_| self.remove_sprite(sprite))
    }

    /// Frees a sprite. Draws that were made with it still show it.
    pub fn free_sprite(&mut self, sprite: Sprite) -> Result<()> {
        let info = self.assets.sprite(sprite)?;
        let owned_elsewhere = matches!(info.placement, Placement::Renderer | Placement::Depth(_))
            || self.outputs.values().any(|output| output.owns(Surface(sprite)))
            || self.is_player_buffer(Surface(sprite));
        ensure!(!owned_elsewhere, "`{}` belongs to the renderer, which frees it in its own time", info.name);
        self.remove_sprite(sprite);
        Ok(())
    }

    /// Releases a sprite of any kind, with whatever it owns.
    pub(crate) fn remove_sprite(&mut self, sprite: Sprite) {
        let Some(info) = self.assets.sprites.remove(sprite) else { return };
        self.list.remove_sprite(sprite);
        self.outdate_forks();
        match info.placement {
            Placement::Shared(region) => self.freed_regions.push(region),
            Placement::Depth(_) => {}
            Placement::Own | Placement::Renderer | Placement::Host => {
                self.gpu.resources.release(ResourceId::Texture(info.texture))
            }
        }
        if let Some(depth) = info.surface.and_then(|surface| surface.depth) {
            self.remove_sprite(depth);
        }
    }

    /// A sprite's or surface's size in pixels, before any cropping.
    pub fn size_of(&self, sprite: impl Into<Sprite>) -> Result<UVec2> {
        Ok(self.assets.sprite(sprite.into())?.size)
    }

    /// A sprite's origin, in pixels from its top left.
    pub fn origin_of(&self, sprite: impl Into<Sprite>) -> Result<Vec2> {
        Ok(self.assets.sprite(sprite.into())?.origin)
    }

    /// Moves a sprite's or surface's origin, for later draws.
    pub fn set_origin(&mut self, sprite: impl Into<Sprite>, origin: Origin) -> Result<()> {
        let sprite = sprite.into();
        let size = self.size_of(sprite)?;
        self.assets.sprites[sprite].origin = origin.within(size);
        self.list.forget_sprite(sprite);
        Ok(())
    }

    /// Where a sprite is on its page.
    pub fn uvs_of(&self, sprite: impl Into<Sprite>) -> Result<SpriteUvs> {
        let info = self.assets.sprite(sprite.into())?;
        Ok(SpriteUvs {
            rect: info.uvs(info.kept.into()),
            trimmed: info.kept.position.as_vec2(),
            kept: info.kept.size.as_vec2() / info.size.as_vec2(),
            texel_size: info.page_size.as_vec2().recip(),
        })
    }

    /// The whole page that a sprite is on, for shaders and vertices that use page coordinates: `sprite_get_texture`.
    pub fn page_of(&self, sprite: Sprite) -> Result<Sprite> {
        let info = self.assets.sprite(sprite)?;
        ensure!(
            info.page_size == info.size || matches!(info.placement, Placement::Shared(_)),
            "`{}` is cropped and alone on its page, so no sprite stands for that page; load it without cropping",
            info.name
        );
        Ok(if let Placement::Shared(region) = info.placement { region.page } else { sprite })
    }

    /// One white texel, which shapes are drawn with. It cannot be freed.
    pub fn white(&self) -> Sprite {
        self.assets.white
    }
}
