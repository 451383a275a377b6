//! Making, resizing and copying surfaces.

use glam::{IVec2, UVec2, Vec2};

use super::textures::check_area;
use super::{Core, Release};
use crate::Result;
use crate::assets::{Placement, Sprite, SpriteInfo, Surface, SurfaceInfo};
use crate::error::ensure;
use crate::gpu::TextureDesc;
use crate::shader::TextureKind;
use crate::types::{Contents, Format, PixelRect, with_defaults};

with_defaults! {
    /// What a surface is like.
    #[derive(Clone, Debug)]
    pub struct SurfaceOptions {
        /// For messages and debuggers.
        pub name: Option<String> = None,
        /// How it stores a pixel.
        pub format: Format = Format::Rgba8,
        /// Its channels are numbers, not a colour and its coverage, so they are never multiplied or divided by alpha.
        pub data: bool = false,
        /// Samples a pixel, for smooth edges: 1, or 4, which every device has.
        pub samples: u32 = 1,
        /// It has mipmaps, which are rebuilt whenever it has been drawn on and stops being the target.
        pub mipmaps: bool = false,
        /// It is a cube map, drawn on [face by face](crate::Canvas::push_cube_face).
        pub cube: bool = false,
        /// Compute shaders can write it where the device allows, so post-processing onto it may be a dispatch.
        pub storage: bool = false,
    }
}

impl SurfaceOptions {
    /// The defaults, with a name.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// In another format.
    #[must_use]
    pub fn format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// As a data surface.
    #[must_use]
    pub fn data(self) -> Self {
        Self { data: true, ..self }
    }
}

impl Core {
    pub fn create_surface(&mut self, size: UVec2, options: &SurfaceOptions) -> Result<Surface> {
        let info = self.new_surface(size, options, false)?;
        Ok(Surface(self.assets.sprites.insert(info)))
    }

    /// A surface that a guest may never use. If it is a plain one, it takes memory only from its first use on.
    pub fn create_spare_surface(&mut self, size: UVec2, options: &SurfaceOptions) -> Result<Surface> {
        let is_plain = options.samples == 1 && !(options.mipmaps || options.cube || options.storage);
        let info = self.new_surface(size, options, is_plain && self.is_guest())?;
        Ok(Surface(self.assets.sprites.insert(info)))
    }

    fn new_surface(&mut self, size: UVec2, options: &SurfaceOptions, deferred: bool) -> Result<SpriteInfo> {
        let SurfaceOptions { format, data, samples, mipmaps, cube, storage, .. } = *options;
        let name = options.name.as_deref().unwrap_or("surface");
        let suits_cube = size.x == size.y && samples == 1;
        ensure!(!cube || suits_cube, "cube surface `{name}` must be square, with one sample a pixel");
        let kind = if cube { TextureKind::Cube } else { TextureKind::Flat };
        let flat = TextureDesc::flat(name, size, format);
        let whole = if deferred {
            let (texture, flags) = self.gpu.defer_target(name, size, format)?;
            SpriteInfo::whole(name, texture, flags, size, format)
        } else {
            self.new_texture(TextureDesc { kind, mipmaps, samples, target: true, storage, ..flat })?
        };
        let contents = if !data && format.has_alpha() { Contents::Blank } else { Contents::AsStored };
        Ok(SpriteInfo { surface: Some(SurfaceInfo { samples, depth: None, storage }), contents, ..whole })
    }

    pub fn options_of(&self, surface: Surface) -> Result<SurfaceOptions> {
        let (info, details) = self.assets.surface(surface)?;
        Ok(SurfaceOptions {
            name: Some(info.name.to_string()),
            format: info.format,
            data: !info.contents.is_premultiplied(),
            samples: details.samples,
            mipmaps: info.mipmaps,
            cube: info.kind == TextureKind::Cube,
            storage: details.storage,
        })
    }

    pub fn resize_surface(&mut self, surface: Surface, size: UVec2) -> Result<()> {
        let (info, details) = self.assets.surface(surface)?;
        if info.size == size {
            return Ok(());
        }
        let resizable = matches!(info.placement, Placement::Own) && info.kind == TextureKind::Flat;
        ensure!(resizable, "`{}` is a cube or a host's image, and cannot be resized", info.name);
        let (origin, depth, grows) = (info.origin, details.depth, size.cmpgt(info.size).any());
        let texture = info.texture;
        self.finish_canvas();
        let is_unused = self.gpu.is_still_deferred(texture, self.list.commands())?;
        let mut new = self.new_surface(size, &self.options_of(surface)?, is_unused)?;
        new.origin = origin;
        if let Err(error) = self.resize_depth(surface, &new) {
            return self.release(Release::UnnamedTexture(new.texture)).and(Err(error));
        }

        // The handle keeps its place. The old texture gets one of its own, for as long as it takes to copy it.
        let mut old = std::mem::replace(&mut self.assets.sprites[surface.sprite()], new);
        (old.surface, old.contents) = (None, Contents::AsStored);
        let (area, old) = (old.kept, self.assets.sprites.insert(old));
        let copied = if is_unused { Ok(()) } else { self.copy(old, area, surface, IVec2::ZERO) };
        // Only now, since a buffer that it shares may not have this size yet.
        self.replace_depth(surface, depth);
        if grows {
            self.note_patch(surface.sprite(), false, Contents::Blank);
        }
        self.release_sprite(old);
        copied
    }

    pub fn copy_surface(&mut self, from: Surface, area: PixelRect, to: Surface, at: IVec2) -> Result<()> {
        check_area(self.assets.surface(from)?.0, area)?;
        let SpriteInfo { name, size, .. } = self.assets.surface(to)?.0;
        ensure!(from != to, "surface `{name}` cannot be copied onto itself; go through a second surface");
        let all = PixelRect::of_size(*size);
        let covers = PixelRect { position: at, size: area.size }.intersection(all) == Some(all);
        self.copy(from.sprite(), area, to, at)?;
        self.note_patch(to.sprite(), covers, self.contents_of(from.sprite())?);
        self.note_patch(to.sprite(), true, self.contents_of(to.sprite())?.copied());
        Ok(())
    }

    /// What a sprite or surface holds after the draws so far.
    pub fn contents_of(&self, sprite: Sprite) -> Result<Contents> {
        Ok(self.list.contents_of(sprite, self.assets.sprite(sprite)?))
    }

    /// Notes that an upload or a copy has put these contents in a surface, or in all of it. The last canvas must
    /// have been finished.
    pub(super) fn note_patch(&mut self, surface: Sprite, whole: bool, patch: Contents) {
        let info = &self.assets.sprites[surface];
        let before = self.list.contents_of(surface, info);
        let whole = whole && info.kind == TextureKind::Flat;
        self.list.set_contents(surface, info, if whole { patch } else { before.patched_with(patch) });
    }

    fn copy(&mut self, from: Sprite, area: PixelRect, to: Surface, position: IVec2) -> Result<()> {
        let part = from.at(position.as_vec2()).part(area.into()).origin(Vec2::ZERO);
        self.draw_copies(to, |canvas| canvas.draw(part))
    }
}
