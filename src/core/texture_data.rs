//! Sprites of [`TextureData`]: which format they are stored in, and what their alpha means there.

use super::{Core, Release, SpriteOptions};
use crate::assets::{Sprite, SpriteInfo, TextureData, Translucency, premultiply};
use crate::gpu::{Texels, TextureDesc, TransferOrder, vulkan_format};
use crate::shader::TextureKind;
use crate::shader::abi::Flags;
use crate::types::{Alpha, Contents, Format};
use crate::{Error, Result};

impl Core {
    pub fn create_sprite_from_data(&mut self, data: &TextureData, options: SpriteOptions) -> Result<Sprite> {
        let (name, kind) = (options.name.as_deref().unwrap_or("texture"), data.kind);
        let (blocks, count) = (data.check(name)?, data.levels.len());
        // The GPU builds levels by drawing, which it cannot do on blocks.
        let builds_levels = options.mipmaps && count == 1;
        let mut decoded = None;
        if builds_levels || !self.device().reads_blocks(blocks) {
            let task = if builds_levels { "building mipmaps in" } else { "reading" };
            let unsupported =
                || Error::Unsupported(format!("{task} {:?}, which `{name}` needs", data.format));
            decoded = Some(data.decoded(name, blocks, count)?.ok_or_else(unsupported)?);
        }

        // Shaders read a volume as it is stored.
        let is_picture = options.bleed && kind != TextureKind::Volume;
        let (contents, mut flags) = match is_picture.then(|| data.translucency(blocks)) {
            Some(Translucency::Opaque) => (Contents::Opaque, Flags::empty()),
            _ if data.premultiplied => (Contents::Premultiplied, Flags::empty()),
            None => (Contents::AsStored, Flags::empty()),
            _ if blocks.alpha == Alpha::Holes => (Contents::Premultiplied, Flags::STRAIGHT),
            // Building levels and reading a cube are left to the hardware, which averages premultiplied colour rightly.
            _ if (builds_levels || kind == TextureKind::Cube)
                && let Some((Format::Rgba8, levels)) = &mut decoded =>
            {
                levels.iter_mut().for_each(|level| premultiply(level.as_chunks_mut().0));
                (Contents::Premultiplied, Flags::STRAIGHT)
            }
            Some(Translucency::Translucent) => (Contents::Straight, Flags::empty()),
            Some(Translucency::Fringes) => (Contents::Straight, Flags::FRINGES),
        };
        flags.set(Flags::LINEAR_LIGHT, is_picture && data.holds_linear_light());

        let given = |format| Texels::Given { format, levels: count as u32 };
        let (texels, levels) = match &decoded {
            None => (given(blocks.format), &data.levels),
            Some((format, levels)) if builds_levels || count == 1 && blocks.compression.is_none() => {
                (Texels::Colour(*format), levels)
            }
            Some((format, levels)) => (given(vulkan_format(*format)), levels),
        };
        let size = data.size_of(0);
        let size = if kind == TextureKind::Cube { size.with_z(1) } else { size };
        let flat = TextureDesc::flat(name, data.size, Format::Rgba8);
        let whole = self.new_texture(TextureDesc { kind, size, texels, mipmaps: builds_levels, ..flat })?;
        let id = whole.texture;
        let uploaded = match texels {
            Texels::Colour(_) => {
                self.gpu.upload(TransferOrder::First, id, whole.kept, |it| it.extend(&levels[0]))
            }
            _ => (0..).zip(levels).try_for_each(|(level, bytes)| self.gpu.upload_level(id, level, bytes)),
        };
        uploaded.inspect_err(|_| _ = self.release(Release::UnnamedTexture(id)))?;
        let (origin, mipmaps) = (options.origin.within(data.size), builds_levels || count > 1);
        let info = SpriteInfo { contents, flags: whole.flags | flags, origin, mipmaps, ..whole };
        Ok(self.assets.sprites.insert(info))
    }
}
