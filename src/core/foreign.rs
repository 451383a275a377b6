//! Images that cross to or from a host or a window: theirs as our sprites and surfaces, and ours for them to use.

use ash::vk;
use glam::UVec2;

use super::Core;
use crate::Result;
use crate::assets::{Placement, Sprite, SpriteInfo, Surface, SurfaceInfo};
use crate::error::ensure;
use crate::gpu::{Attachments, HostPass, ResourceId, Texture, holds_linear_light, nearest_format};
use crate::list::Command;
use crate::shader::TextureKind;
use crate::shader::abi::Flags;
use crate::types::{Alpha, Blocks, Contents};

/// What the values in a host's image mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// Linear light in sRGB and float formats, and gamma-encoded in all others. The picture, and a GUI over it,
    /// look the same in each. So do opaque draws straight onto linear light, and translucent ones come close.
    #[default]
    ByFormat,
    /// Like `ByFormat`, but translucent draws straight onto linear light take their alpha as it is,
    /// and so look lighter.
    BlendInLinearLight,
    /// Shaders' values are written as they are, whatever the format.
    Gamma,
}

impl Encoding {
    fn is_linear_in(self, format: vk::Format) -> bool {
        self != Self::Gamma && holds_linear_light(format)
    }
}

/// What a host's target images are like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostOutput {
    /// The format of their views.
    pub format: vk::Format,
    /// Their size. [`Renderer::resize_output`](crate::Renderer::resize_output) changes it.
    pub size: UVec2,
    /// What their values mean.
    pub encoding: Encoding,
    /// Set if ashfx is to draw inside the host's open pass, rather than open its own.
    pub pass: Option<HostPass>,
}

impl HostOutput {
    /// Images of this format and size, on which ashfx opens its own passes.
    pub fn new(format: vk::Format, size: impl Into<UVec2>) -> Self {
        Self { format, size: size.into(), encoding: Encoding::default(), pass: None }
    }
}

/// An image that a host and ashfx both use. Between recordings it is in `SHADER_READ_ONLY_OPTIMAL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SharedImage {
    /// The image.
    pub image: vk::Image,
    /// A view of it for sampling.
    pub view: vk::ImageView,
    /// The view's format.
    pub format: vk::Format,
    /// The size of its first level.
    pub size: UVec2,
    /// Whether its colours are multiplied by their alpha. For one of our surfaces, that is as of the draws so far.
    pub premultiplied: bool,
}

/// How the next recording will use one image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageAccess {
    /// The image: the host's, or one that [`Renderer::shared_image`](crate::Renderer::shared_image) would give.
    pub image: vk::Image,
    /// It is sampled or copied from.
    pub read: bool,
    /// It is drawn on or uploaded to.
    pub written: bool,
}

impl Core {
    /// A sprite of a host's image, which is a surface too if `surface` says what kind.
    pub fn import(
        &mut self,
        name: &str,
        texture: Texture,
        shared: SharedImage,
        kind: TextureKind,
        surface: Option<SurfaceInfo>,
    ) -> Result<Sprite> {
        let contents = if shared.premultiplied { Contents::Lit } else { Contents::AsStored };
        let mut info = SpriteInfo { contents, surface, ..self.add_foreign(name, texture, shared.size, kind) };
        if Blocks::of(shared.format).is_some_and(|blocks| blocks.alpha == Alpha::Holes)
            && !shared.premultiplied
        {
            (info.contents, info.flags) = (Contents::Premultiplied, info.flags | Flags::STRAIGHT);
        }
        let sprite = self.assets.sprites.insert(info);
        self.set_encoding(sprite, Encoding::ByFormat).map(|()| sprite)
    }

    /// A surface that stands for whichever image a window or a host supplies when a frame is recorded.
    pub fn add_stand_in(
        &mut self,
        HostOutput { format, size, encoding, .. }: HostOutput,
        pass: Option<Attachments>,
    ) -> Surface {
        let linear = encoding.is_linear_in(format);
        let mut texture = Texture::without_image(self.device(), "output", format, size);
        (texture.linear, texture.host_pass) = (linear, pass.map(Box::new));
        texture.imitates_gamma = linear && encoding != Encoding::BlendInLinearLight;
        let surface =
            Some(SurfaceInfo { samples: pass.map_or(1, |pass| pass.samples()), ..SurfaceInfo::PLAIN });
        let info = SpriteInfo { surface, ..self.add_foreign("output", texture, size, TextureKind::Flat) };
        Surface(self.assets.sprites.insert(info))
    }

    /// Has the draws on a stand-in go to another pass of the host's. Those so far go there too.
    pub fn set_host_pass(&mut self, stand_in: Surface, pass: Attachments) {
        self.gpu.set_host_pass(self.assets.sprites[stand_in.sprite()].texture, pass);
    }

    /// Frees the pipelines for a host's pass that no stand-in has any more.
    pub fn release_host_pass(&mut self, pass: &Attachments) {
        pass.subpass_id().into_iter().for_each(|id| self.gpu.release(ResourceId::Subpass(id)));
    }

    fn add_foreign(&mut self, name: &str, texture: Texture, size: UVec2, kind: TextureKind) -> SpriteInfo {
        let format = nearest_format(texture.format());
        let (texture, flags) = self.gpu.add_texture(texture, kind);
        SpriteInfo {
            placement: Placement::Host,
            kind,
            ..SpriteInfo::whole(name, texture, flags, size, format)
        }
    }

    pub fn set_encoding(&mut self, sprite: Sprite, encoding: Encoding) -> Result<()> {
        let info = self.assets.sprite(sprite)?;
        ensure!(matches!(info.placement, Placement::Host), "`{}` was not imported", info.name);
        let linear = encoding.is_linear_in(self.gpu.texture(info.texture).format());
        self.gpu.set_linear(info.texture, linear);
        self.assets.sprites[sprite].flags.set(Flags::LINEAR_LIGHT, linear);
        self.list.forget_sprite(sprite);
        Ok(())
    }

    pub fn shared_image(&self, sprite: Sprite) -> Result<SharedImage> {
        let info = self.assets.sprite(sprite)?;
        let texture = self.gpu.texture_with_image(info.texture)?;
        let contents = self.list.contents_of(sprite, info);
        Ok(SharedImage {
            image: texture.image(),
            view: texture.view(),
            format: texture.format(),
            size: info.page_size,
            // An opaque sprite may share its page with others that are not.
            premultiplied: contents.is_premultiplied()
                && (contents != Contents::Opaque || info.surface.is_some()),
        })
    }

    /// The images that the next recording will use, and the `picture` that a frame is yet to draw on its output.
    pub fn accesses(&mut self, picture: Option<Surface>) -> &[ImageAccess] {
        self.finish_canvas();
        let list = self.list.commands();
        let drawn = list.commands.iter().flat_map(|command| match command {
            Command::Draw(batch) => list.states[batch.state as usize].target.textures(),
            Command::Clear(clear) => list.states[clear.state as usize].target.textures(),
            Command::Mipmaps(texture) => std::slice::from_ref(texture),
            Command::BeginTimer(_) | Command::EndTimer => &[],
        });
        let depths = list.commands.iter().filter_map(|command| match command {
            Command::Draw(batch) => {
                Some(&list.states[batch.state as usize]).filter(|it| it.raster.needs_depth_buffer())
            }
            Command::Clear(clear) => Some(&list.states[clear.state as usize]),
            _ => None,
        });
        let drawn = drawn.copied().chain(depths.filter_map(|state| state.target.depth()));
        let shown = picture.and_then(|picture| self.assets.sprites.get(picture.sprite()));
        let sampled = list.sampled.iter().copied().chain(shown.map(|info| info.texture));
        let gpu = &self.gpu;
        let uses = (drawn.map(|texture| (texture, true)))
            .chain(sampled.chain(self.list.glyph_textures()).map(|texture| (texture, false)))
            .chain(gpu.pending().textures())
            // If a deferred image cannot be made, the recording will fail and say so.
            .filter_map(|(id, written)| Some((gpu.texture_with_image(id).ok()?.image(), written)))
            .map(|(image, written)| ImageAccess { image, read: !written, written });

        self.accesses.clear();
        self.accesses.extend(uses.filter(|access| access.image != vk::Image::null()));
        self.accesses.sort_unstable_by_key(|access| access.image);
        self.accesses.dedup_by(|next, first| {
            let same = next.image == first.image;
            first.read |= same && next.read;
            first.written |= same && next.written;
            same
        });
        &self.accesses
    }
}
