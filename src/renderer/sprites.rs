//! The renderer's methods for sprites, textures and surfaces, and for reading their pixels back.

use std::path::Path;
use std::time::Duration;

use glam::{IVec2, UVec2, Vec2};
use image::RgbaImage;

use super::Renderer;
use crate::assets::{
    Animation, Placement, Sprite, Surface, TextureData, TimedAnimation, cut_sheet, decode_image, load_frames,
    load_image, read,
};
use crate::core::{Origin, Readback, Release, SpriteOptions, SpriteUvs, SurfaceOptions, TextureOptions};
use crate::error::ensure;
use crate::types::{Format, PixelRect, Pixels};
use crate::{Error, Result};

/// # Sprites and textures
impl Renderer {
    /// Loads an image file, in any format that [`load_image`] reads. A DDS or KTX2 file keeps its compression, levels
    /// and layers, as with [`Renderer::create_sprite_from_data`].
    #[doc(alias = "sprite_add")]
    pub fn load_sprite(&mut self, path: impl AsRef<Path>) -> Result<Sprite> {
        self.load_sprite_with(path, SpriteOptions::default())
    }

    /// Loads an image file, with options.
    pub fn load_sprite_with(&mut self, path: impl AsRef<Path>, options: SpriteOptions) -> Result<Sprite> {
        let path = path.as_ref();
        self.decode_sprite(&read(path)?, options.or_named(path))
    }

    /// Like [`Renderer::load_sprite_with`], for a file's bytes.
    pub fn decode_sprite(&mut self, file: &[u8], options: SpriteOptions) -> Result<Sprite> {
        let name = options.name.as_deref().unwrap_or("the image");
        if TextureData::is_file(file) {
            self.create_sprite_from_data(&TextureData::decode(name, file)?, options)
        } else {
            self.create_sprite(&decode_image(name, file)?, options)
        }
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

    /// Loads an animated GIF, WebP or PNG file. See [`load_frames`].
    pub fn load_animation(
        &mut self,
        path: impl AsRef<Path>,
        options: SpriteOptions,
    ) -> Result<TimedAnimation> {
        self.create_animation(&load_frames(&path)?, options.or_named(path.as_ref()))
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
        self.core_for_upload()?.create_sprite(size.into(), bytes, options)
    }

    /// Makes a sprite of compressed blocks, of given mipmap levels, or of an array, cube or volume. It has a page of
    /// its own, and is never cropped. See [Textures](crate::manual::textures).
    ///
    /// Blocks stay compressed if the device has their [feature](crate::Features), and BC1 to BC7 are decoded if not.
    pub fn create_sprite_from_data(&mut self, data: &TextureData, options: SpriteOptions) -> Result<Sprite> {
        self.core_for_upload()?.create_sprite_from_data(data, options)
    }

    /// Cuts a sheet into equal frames, row by row. Each gets its own border, so none bleeds into another.
    pub fn create_sheet(
        &mut self,
        sheet: &RgbaImage,
        columns: u32,
        rows: u32,
        options: SpriteOptions,
    ) -> Result<Animation> {
        let create = |renderer: &mut Self, frame| renderer.create_sprite(&frame, options.clone());
        let frames = cut_sheet(sheet, UVec2::new(columns, rows), "")?;
        Ok(Animation { frames: self.make_all(frames, create, Self::free_sprite)? })
    }

    /// Makes a sprite of each frame, such as those from [`decode_frames`](crate::decode_frames).
    pub fn create_animation(
        &mut self,
        frames: &[(RgbaImage, Duration)],
        options: SpriteOptions,
    ) -> Result<TimedAnimation> {
        let delays = frames.iter().map(|&(_, delay)| delay).collect();
        let create = |renderer: &mut Self, (image, _): &_| renderer.create_sprite(image, options.clone());
        let frames = self.make_all(frames, create, Self::free_sprite)?;
        Ok(TimedAnimation { animation: Animation { frames }, delays })
    }

    /// Copies a rectangle of a surface into a new sprite, on the GPU: `sprite_create_from_surface`.
    /// It is never cropped, and its alpha is premultiplied or not as the surface's is.
    #[doc(alias = "sprite_create_from_surface")]
    pub fn create_sprite_from_surface(
        &mut self,
        surface: Surface,
        area: PixelRect,
        options: SpriteOptions,
    ) -> Result<Sprite> {
        self.core.create_sprite_from_surface(surface, area, options)
    }

    /// Makes a texture whose bytes pass untouched, on a page of its own. A volume or an array has as many slices as `bytes` holds.
    pub fn create_texture(
        &mut self,
        size: impl Into<UVec2>,
        bytes: &[u8],
        options: TextureOptions,
    ) -> Result<Sprite> {
        self.core_for_upload()?.create_texture(size.into(), bytes, options)
    }

    /// Replaces the pixels at `position` in a sprite or an `Rgba8` surface, for later draws.
    pub fn update_sprite(
        &mut self,
        sprite: impl Into<Sprite>,
        position: impl Into<IVec2>,
        image: &RgbaImage,
    ) -> Result<()> {
        self.core_for_upload()?.update_sprite(sprite.into(), position.into(), image)
    }

    /// Replaces a rectangle of a texture or surface with bytes as it stores them, for later draws. Those of a
    /// sprite have straight alpha. It can be called every frame, as for video.
    #[doc(alias = "buffer_set_surface")]
    pub fn write_texture(&mut self, texture: impl Into<Sprite>, area: PixelRect, bytes: &[u8]) -> Result<()> {
        self.core_for_upload()?.write_texture(texture.into(), area, bytes)
    }

    /// Frees a sprite. Draws that were made with it still show it.
    #[doc(alias = "sprite_delete")]
    pub fn free_sprite(&mut self, sprite: Sprite) -> Result<()> {
        let info = self.core.assets().sprite(sprite)?;
        let owned_elsewhere = matches!(info.placement, Placement::Renderer | Placement::Depth(_))
            || self.outputs.owns(Surface(sprite))
            || self.post.is_player_buffer(Surface(sprite));
        ensure!(!owned_elsewhere, "`{}` belongs to the renderer, which frees it in its own time", info.name);
        self.core.release(Release::Sprite(sprite))
    }

    /// A sprite's or surface's size in pixels, before any cropping.
    #[doc(alias("sprite_get_width", "surface_get_width"))]
    pub fn size_of(&self, sprite: impl Into<Sprite>) -> Result<UVec2> {
        Ok(self.core.assets().sprite(sprite.into())?.size)
    }

    /// A sprite's origin, in pixels from its top left.
    #[doc(alias = "sprite_get_xoffset")]
    pub fn origin_of(&self, sprite: impl Into<Sprite>) -> Result<Vec2> {
        Ok(self.core.assets().sprite(sprite.into())?.origin)
    }

    /// Moves a sprite's or surface's origin, for later draws.
    #[doc(alias = "sprite_set_offset")]
    pub fn set_origin(&mut self, sprite: impl Into<Sprite>, origin: Origin) -> Result<()> {
        self.core.set_origin(sprite.into(), origin)
    }

    /// Where a sprite is on its page.
    #[doc(alias("sprite_get_uvs", "texture_get_texel_width"))]
    pub fn uvs_of(&self, sprite: impl Into<Sprite>) -> Result<SpriteUvs> {
        let info = self.core.assets().sprite(sprite.into())?;
        Ok(SpriteUvs {
            rect: info.uvs(info.kept.into()),
            trimmed: info.kept.position.as_vec2(),
            kept: info.kept.size.as_vec2() / info.size.as_vec2(),
            texel_size: info.page_size.as_vec2().recip(),
        })
    }

    /// The whole page that a sprite is on, for shaders and vertices that use page coordinates: `sprite_get_texture`.
    #[doc(alias = "sprite_get_texture")]
    pub fn page_of(&self, sprite: Sprite) -> Result<Sprite> {
        let info = self.core.assets().sprite(sprite)?;
        ensure!(
            info.page_size == info.size || matches!(info.placement, Placement::Shared(_)),
            "`{}` is cropped and alone on its page, so no sprite stands for that page; load it without cropping",
            info.name
        );
        Ok(if let Placement::Shared(region) = info.placement { region.page } else { sprite })
    }

    /// One white texel, which shapes are drawn with. It cannot be freed.
    pub fn white(&self) -> Sprite {
        self.core.assets().white
    }
}

/// # Surfaces
impl Renderer {
    /// Makes a transparent `Rgba8` surface.
    #[doc(alias = "surface_create")]
    pub fn create_surface(&mut self, size: impl Into<UVec2>) -> Result<Surface> {
        self.create_surface_with(size, SurfaceOptions::default())
    }

    /// Makes a surface whose bytes are all zero.
    pub fn create_surface_with(
        &mut self,
        size: impl Into<UVec2>,
        options: SurfaceOptions,
    ) -> Result<Surface> {
        self.core.create_surface(size.into(), &options)
    }

    /// The options that a surface was made with.
    pub fn options_of(&self, surface: Surface) -> Result<SurfaceOptions> {
        self.core.options_of(surface)
    }

    /// Changes a surface's size. What fits of its pixels stays at the top left, and its depth starts
    /// afresh. At the same size, it is left alone.
    ///
    /// An application surface keeps this size from then on, rather than follow its output's.
    #[doc(alias = "surface_resize")]
    pub fn resize_surface(&mut self, surface: Surface, size: impl Into<UVec2>) -> Result<()> {
        let (size, name) = (size.into(), &self.core.assets().surface(surface)?.0.name);
        let is_buffer = self.post.is_player_buffer(surface);
        ensure!(!is_buffer, "`{name}` is a player's buffer, which takes the size of what it is played on");
        self.core.resize_surface(surface, size)?;
        self.outputs.fix_application_size(surface, size);
        Ok(())
    }

    /// Copies a rectangle of one surface's bytes to a position in another: `surface_copy_part`.
    /// Like an upload, it happens even if the frame's draws are lost.
    #[doc(alias = "surface_copy")]
    pub fn copy_surface(
        &mut self,
        from: Surface,
        area: PixelRect,
        to: Surface,
        position: impl Into<IVec2>,
    ) -> Result<()> {
        self.core.copy_surface(from, area, to, position.into())
    }

    /// A surface's depth buffer as a texture, with depth in its red channel: `surface_get_texture_depth`.
    /// It goes with the last surface that has it, and cannot be sampled while one of those is the target.
    #[doc(alias = "surface_get_texture_depth")]
    pub fn depth_texture(&mut self, surface: Surface) -> Result<Sprite> {
        self.core.depth_texture(surface)
    }

    /// Has later draws on `surface` use the depth and stencil buffer of `owner`, with what that holds. The two must agree
    /// in size and samples. [`clear`](crate::Canvas::clear) resets the depth only on the owner, and `clear_depth` on either.
    ///
    /// The buffer lasts until no surface has it. It is resized with its owner, and a surface of another size cannot be drawn
    /// on, so resize them together.
    pub fn share_depth(&mut self, surface: Surface, owner: Surface) -> Result<()> {
        self.core.share_depth(surface, owner)
    }

    /// Gives a surface that has another's depth buffer, or a host's, a new one of its own.
    pub fn unshare_depth(&mut self, surface: Surface) -> Result<()> {
        self.core.unshare_depth(surface)
    }

    /// Frees a surface. Draws that were made with it still happen.
    #[doc(alias = "surface_free")]
    pub fn free_surface(&mut self, surface: Surface) -> Result<()> {
        self.free_sprite(surface.sprite())
    }
}

/// # Reading pixels back
impl Renderer {
    /// Submits what is pending, waits for it, and returns what is stored of a surface or sprite.
    #[doc(alias("surface_getpixel", "buffer_get_surface"))]
    pub fn read_pixels(&mut self, source: impl Into<Sprite>) -> Result<Pixels> {
        let source = source.into();
        self.device().check_not_adopted()?;
        // A program that reads its first picture may well be about to end, and should not then wait for a guess.
        let gpu = self.core.gpu();
        let _hold = (gpu.next_recording() <= 2).then(|| gpu.workers().hold_guesses());
        let readback = self.begin_readback(source, self.core.assets().sprite(source)?.kept)?;
        let pixels = self.wait_until_idle().and_then(|()| self.take_readback(readback));
        self.cancel_readback(readback);
        pixels?.ok_or(Error::Stale("readback"))
    }

    /// Starts reading a rectangle as it is after the draws so far. It travels with the next submission or recording.
    pub fn begin_readback(&mut self, source: impl Into<Sprite>, area: PixelRect) -> Result<Readback> {
        self.core.begin_readback(source.into(), area)
    }

    /// The pixels, if they have arrived; the handle is then spent. This never waits.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`] if there is no room for them. The handle can then be tried again.
    pub fn take_readback(&mut self, readback: Readback) -> Result<Option<Pixels>> {
        self.core.take_readback(readback)
    }

    /// Gives up on a readback. A spent handle is ignored.
    pub fn cancel_readback(&mut self, readback: Readback) {
        self.core.release(Release::Readback(readback)).ok();
    }
}
