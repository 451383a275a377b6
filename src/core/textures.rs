//! Textures of raw data, in any format and of any kind, and moving bytes to and from any texture.

use glam::UVec2;

use super::Core;
use crate::assets::{Placement, Sprite, SpriteInfo, premultiply};
use crate::error::ensure;
use crate::gpu::{Texels, TextureDesc, TransferOrder, nearest_format};
use crate::shader::TextureKind;
use crate::shader::abi::Flags;
use crate::types::{BufferId, Colour, Contents, Format, PixelRect, Pixels, handles};
use crate::{Error, Result};

/// What a texture of raw data is like.
#[derive(Clone, Debug, Default)]
pub struct TextureOptions {
    /// For messages and debuggers.
    pub name: Option<String>,
    /// How its bytes are laid out.
    pub format: Format,
    /// A cube's bytes are its six faces in turn (+x, -x, +y, -y, +z, -z), a volume's its slices, and an array's its layers.
    pub kind: TextureKind,
    /// Builds mipmaps, now and after each write.
    pub mipmaps: bool,
}

handles! {
    /// Pixels on their way back from the GPU.
    pub struct Readback;
}

pub(super) struct ReadbackInfo {
    pub buffer: BufferId,
    /// All but the bytes.
    pixels: Pixels,
}

impl Core {
    /// Makes a texture, and describes a sprite that is all of it. One that can be drawn on starts as zeros.
    pub(super) fn new_texture(&mut self, desc: TextureDesc<'_>) -> Result<SpriteInfo> {
        let (texture, flags) = self.gpu.create_texture(&desc, desc.target)?;
        let format = match desc.texels {
            Texels::Colour(format) => format,
            Texels::Given { format, .. } => nearest_format(format),
            Texels::Depth => Format::R32Float,
        };
        let whole = SpriteInfo::whole(desc.name, texture, flags, desc.size.truncate(), format);
        Ok(SpriteInfo { kind: desc.kind, mipmaps: desc.mipmaps, ..whole })
    }

    pub fn create_texture(&mut self, size: UVec2, bytes: &[u8], options: TextureOptions) -> Result<Sprite> {
        let name = options.name.as_deref().unwrap_or("texture");
        let TextureOptions { format, kind, mipmaps, .. } = options;
        Error::check_size(name, size, 1 << 16)?;
        let (cube, stacked) =
            (kind == TextureKind::Cube, matches!(kind, TextureKind::Volume | TextureKind::Array));
        ensure!(!cube || size.x == size.y, "the faces of `{name}` must be square, not {size}");
        let slices = if stacked { (bytes.len() / format.bytes_for(size)).max(1) as u32 } else { 1 };
        // The upload checks this too, but only once a texture of that size has been made.
        format.check_bytes(name, size.extend(if cube { 6 } else { slices }), bytes)?;

        let flat = TextureDesc::flat(name, size, format);
        let info = self.new_texture(TextureDesc { kind, size: size.extend(slices), mipmaps, ..flat })?;
        let fill = |staged: &mut Vec<u8>| staged.extend_from_slice(bytes);
        self.gpu.upload(TransferOrder::First, info.texture, info.kept, fill)?;
        Ok(self.assets.sprites.insert(info))
    }

    pub fn write_texture(&mut self, texture: Sprite, area: PixelRect, bytes: &[u8]) -> Result<()> {
        let mut info = self.begin_write(texture, area)?;
        let shared = matches!(info.placement, Placement::Shared(_));
        ensure!(!shared, "`{}` shares a page; use `update_sprite`", info.name);
        let order = self.finish_canvas();
        if info.surface.is_none() && info.format == Format::Rgba8 {
            info.allow_translucency(true);
        }
        if info.flags.contains(Flags::STRAIGHT) {
            self.gpu.upload(order, info.texture, area.moved(info.offset), |staged| {
                let start = staged.len();
                staged.extend_from_slice(bytes);
                premultiply(staged[start..].as_chunks_mut().0);
            })?;
        } else {
            self.gpu.upload_slice(order, info.texture, area.moved(info.offset), bytes)?;
        }
        if info.surface.is_some() {
            self.note_patch(texture, false, self.contents_of(texture)?.copied());
        } else {
            self.assets.sprites[texture] = info;
        }
        Ok(())
    }

    /// Checks that an area can be written, and forgets what was known about the sprite's pixels.
    pub(super) fn begin_write(&mut self, sprite: Sprite, area: PixelRect) -> Result<SpriteInfo> {
        let info = self.assets.sprite(sprite)?;
        self.gpu.texture(info.texture).transfer_format()?;
        check_area(info, area)?;
        let (name, built_in) = (&info.name, matches!(info.placement, Placement::Renderer));
        ensure!(!built_in, "`{name}` belongs to the renderer, and cannot be written");
        let samples = info.surface.as_ref().map_or(1, |surface| surface.samples);
        ensure!(samples == 1, "`{name}` is multisampled; draw on it instead");
        self.list.forget_sprite(sprite);
        let info = &mut self.assets.sprites[sprite];
        info.cells = Box::default();
        Ok(info.clone())
    }

    pub fn begin_readback(&mut self, source: Sprite, area: PixelRect) -> Result<Readback> {
        let order = self.finish_canvas();
        let info = self.assets.sprite(source)?;
        check_area(info, area)?;
        let (buffer, format) = self.gpu.download(order, info.texture, area.moved(info.offset))?;
        let contents = self.list.contents_of(source, info);
        let pixels = Pixels { size: area.size, format, contents, bytes: Default::default() };
        Ok(self.readbacks.insert(ReadbackInfo { buffer, pixels }))
    }

    pub fn take_readback(&mut self, readback: Readback) -> Result<Option<Pixels>> {
        let buffer = self.readbacks.get(readback).ok_or(Error::Stale("readback"))?.buffer;
        let Some(bytes) = self.gpu.take_download(buffer)? else { return Ok(None) };
        Ok(self.readbacks.remove(readback).map(|info| Pixels { bytes, ..info.pixels }))
    }

    pub(super) fn add_built_in_textures(&mut self) -> Result<()> {
        let mut add = |name: &str, colour: Colour, kind| -> Result<Sprite> {
            let bytes = <[u8; 4]>::from(colour).repeat(if kind == TextureKind::Cube { 6 } else { 1 });
            let options = TextureOptions { name: Some(name.into()), kind, ..Default::default() };
            let sprite = self.create_texture(UVec2::ONE, &bytes, options)?;
            let info = &mut self.assets.sprites[sprite];
            (info.placement, info.contents) = (Placement::Renderer, Contents::Opaque);
            info.flags.set(Flags::SOLID, colour == Colour::WHITE);
            Ok(sprite)
        };
        let white = add("white", Colour::WHITE, TextureKind::Flat)?;
        let [flat, cube, volume, array] = TextureKind::ALL.map(|kind| add("unset", Colour::BLACK, kind));
        (self.assets.white, self.assets.unset) = (white, [flat?, cube?, volume?, array?]);
        self.gpu.set_placeholders(self.assets.unset.map(|sprite| self.assets.sprites[sprite].texture));
        Ok(())
    }
}

pub(super) fn check_area(info: &SpriteInfo, area: PixelRect) -> Result<()> {
    let SpriteInfo { name, kind, kept, .. } = info;
    ensure!(*kind == TextureKind::Flat, "`{name}` is not a flat texture");
    let inside = area.intersection(*kept) == Some(area);
    ensure!(inside, "{area} is empty or not within `{name}`, which stores {kept}");
    Ok(())
}
