//! Textures of raw data, in any format and of any kind, and the uploads that sprites share with them.

use glam::{UVec2, UVec3};

use super::Core;
use crate::assets::{Placement, Sprite, SpriteInfo, premultiply};
use crate::error::ensure;
use crate::gpu::{TextureDesc, TransferOrder};
use crate::shader::TextureKind;
use crate::shader::abi::Flags;
use crate::types::{Colour, Contents, Format, PixelRect};
use crate::{Error, Result};

/// What a texture of raw data is like.
#[derive(Clone, Debug, Default)]
pub struct TextureOptions {
    /// For messages and debuggers.
    pub name: Option<String>,
    /// How its bytes are laid out.
    pub format: Format,
    /// A cube's bytes are its six faces in turn (+x, -x, +y, -y, +z, -z), and a volume's its slices.
    pub kind: TextureKind,
    /// Builds mipmaps, now and after each write.
    pub mipmaps: bool,
}

impl Core {
    pub fn create_texture(&mut self, size: UVec2, bytes: &[u8], options: TextureOptions) -> Result<Sprite> {
        let name = options.name.as_deref().unwrap_or("texture");
        let TextureOptions { format, kind, mipmaps, .. } = options;
        Error::check_size(name, size, 1 << 16)?;
        ensure!(
            kind != TextureKind::Cube || size.x == size.y,
            "the faces of `{name}` must be square, not {size}"
        );
        let slices = if kind == TextureKind::Volume {
            (bytes.len() / format.bytes_for(size)).max(1) as u32
        } else {
            1
        };
        // The upload checks this too, but only once a texture of that size has been made.
        format.check_bytes(name, with_faces(size.extend(slices), kind), bytes)?;

        let desc =
            TextureDesc { kind, size: size.extend(slices), mipmaps, ..TextureDesc::flat(name, size, format) };
        let (texture, flags) = self.gpu.create_texture(&desc, false)?;
        let info = SpriteInfo { kind, mipmaps, ..SpriteInfo::whole(name, texture, flags, size, format) };
        self.gpu
            .upload(TransferOrder::First, texture, info.kept, |staged| staged.extend_from_slice(bytes))?;
        Ok(self.assets.sprites.insert(info))
    }

    pub fn write_texture(&mut self, texture: Sprite, area: PixelRect, bytes: &[u8]) -> Result<()> {
        let mut info = self.begin_write(texture, area)?;
        ensure!(
            !matches!(info.placement, Placement::Shared(_)),
            "`{}` shares a page; use `update_sprite`",
            info.name
        );
        let order = self.finish_canvas();
        if info.surface.is_none() {
            info.allow_translucency(true);
        }
        self.gpu.upload(order, info.texture, area.moved(info.offset), |staged| {
            let start = staged.len();
            staged.extend_from_slice(bytes);
            if info.flags.contains(Flags::STRAIGHT) {
                premultiply(staged[start..].as_chunks_mut().0);
            }
        })?;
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
        let name = &info.name;
        ensure!(
            !matches!(info.placement, Placement::Renderer),
            "`{name}` belongs to the renderer, and cannot be written"
        );
        ensure!(
            info.surface.as_ref().is_none_or(|surface| surface.samples == 1),
            "`{name}` is multisampled; draw on it instead"
        );
        self.list.forget_sprite(sprite);
        let info = &mut self.assets.sprites[sprite];
        info.cells = Box::default();
        Ok(info.clone())
    }

    pub(super) fn add_built_in_textures(&mut self) -> Result<()> {
        let mut add = |name: &str, colour: Colour, kind| -> Result<Sprite> {
            let bytes = <[u8; 4]>::from(colour).repeat(with_faces(UVec3::ONE, kind).z as usize);
            let sprite = self.create_texture(
                UVec2::ONE,
                &bytes,
                TextureOptions { name: Some(name.into()), kind, ..Default::default() },
            )?;
            let info = &mut self.assets.sprites[sprite];
            (info.placement, info.contents) = (Placement::Renderer, Contents::Opaque);
            info.flags |= Flags::SOLID;
            Ok(sprite)
        };
        let white = add("white", Colour::WHITE, TextureKind::Flat)?;
        let [flat, cube, volume] = [TextureKind::Flat, TextureKind::Cube, TextureKind::Volume]
            .map(|kind| add("unset", Colour::BLACK, kind));
        (self.assets.white, self.assets.unset) = (white, [flat?, cube?, volume?]);
        self.gpu.set_placeholders(self.assets.unset.map(|sprite| self.assets.sprites[sprite].texture));
        Ok(())
    }
}

fn with_faces(size: UVec3, kind: TextureKind) -> UVec3 {
    if kind == TextureKind::Cube { size.with_z(6) } else { size }
}

pub(super) fn check_area(info: &SpriteInfo, area: PixelRect) -> Result<()> {
    ensure!(info.kind == TextureKind::Flat, "`{}` is not a flat texture", info.name);
    ensure!(
        area.intersection(info.kept) == Some(area),
        "{area} is empty or not within `{}`, which stores {}",
        info.name,
        info.kept
    );
    Ok(())
}
