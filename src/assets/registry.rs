//! What a canvas knows about the renderer's resources. It only reads this, glyph pages aside, which have a lock.
//! So canvases can fill lists in parallel.

use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::{IVec2, UVec2, Vec2, Vec2Swizzles, Vec4};

use super::{
    AtlasRegion, Buffer, DeviceBuffer, Fonts, Layer, LayerInfo, Sprite, Surface, Tilemap, TilemapInfo,
};
use crate::shader::abi::{Flags, TextureValue};
use crate::shader::{Interface, Program, SamplerInfo, TextureKind};
use crate::types::{
    BufferDraw, BufferId, Contents, Format, HandleMap, PixelRect, Primitive, ProgramId, Rect, TextureId,
    VertexFormat, handles,
};
use crate::{Error, Result};

handles! {
    /// A shader that a renderer has loaded.
    pub struct Shader;
    /// A frozen vertex buffer.
    pub struct Mesh;
}

#[derive(Default)]
pub(crate) struct Assets {
    pub sprites: HandleMap<Sprite, SpriteInfo>,
    pub shaders: HandleMap<Shader, ShaderInfo>,
    pub meshes: HandleMap<Mesh, MeshInfo>,
    pub buffers: HandleMap<Buffer, DeviceBuffer>,
    pub layers: HandleMap<Layer, LayerInfo>,
    pub tilemaps: HandleMap<Tilemap, TilemapInfo>,
    pub fonts: Fonts,
    /// The embedded shaders, in the order of `STOCK_NAMES`.
    pub stock: Vec<Shader>,
    /// What draws use when no shader is set.
    pub built_in: Shader,
    /// One white texel, through which untextured things draw.
    pub white: Sprite,
    /// What an unset sampler reads, for each [`TextureKind`]: opaque black.
    pub unset: [Sprite; TextureKind::ALL.len()],
    /// Changes whenever something is freed or replaced, so that a list which was forked before that can be refused.
    pub epoch: u64,
}

impl Assets {
    #[inline]
    pub fn sprite(&self, sprite: Sprite) -> Result<&SpriteInfo> {
        let Some(info) = self.sprites.get(sprite) else { return Err(Error::Stale("sprite or surface")) };
        Ok(info)
    }

    pub fn surface(&self, surface: Surface) -> Result<(&SpriteInfo, &SurfaceInfo)> {
        match self.sprites.get(surface.sprite()) {
            Some(info @ SpriteInfo { surface: Some(details), .. }) => Ok((info, details)),
            _ => Err(Error::Stale("surface")),
        }
    }

    /// A surface's depth buffer, if that has a sprite.
    pub fn depth_of(&self, surface: Surface) -> Option<(Sprite, &SpriteInfo)> {
        let depth = self.sprites.get(surface.sprite())?.surface.as_ref()?.depth?;
        Some((depth, self.sprites.get(depth)?))
    }

    /// Whether a surface's depth buffer was made for another, or is a host's.
    pub fn borrows_depth(&self, surface: Surface) -> bool {
        let is_own =
            |info: &SpriteInfo| matches!(info.placement, Placement::Depth(Some(maker)) if maker == surface);
        self.depth_of(surface).is_some_and(|(_, info)| !is_own(info))
    }

    #[inline]
    pub fn shader(&self, shader: Shader) -> Result<&ShaderInfo> {
        let Some(info) = self.shaders.get(shader) else { return Err(Error::Stale("shader")) };
        Ok(info)
    }
}

/// Who owns a sprite's texels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Placement {
    /// The sprite, which has the texture to itself.
    Own,
    /// The sprite, within a shared page.
    Shared(AtlasRegion),
    /// The renderer: this is a whole page or a built-in texture.
    Renderer,
    /// A host or a window.
    Host,
    /// The surfaces that have it as their depth buffer. It was made for this one, or else lent by a host.
    Depth(Option<Surface>),
}

#[derive(Clone, Debug)]
pub(crate) struct SurfaceInfo {
    pub samples: u32,
    /// Compute shaders should be able to write it.
    pub storage: bool,
    /// The sprite of its depth buffer, once that has been asked for, shared or lent.
    pub depth: Option<Sprite>,
}

impl SurfaceInfo {
    pub const PLAIN: Self = Self { samples: 1, storage: false, depth: None };
}

#[derive(Clone, Debug)]
pub(crate) struct SpriteInfo {
    pub name: Box<str>,
    pub texture: TextureId,
    pub kind: TextureKind,
    pub format: Format,
    /// How it must be read, besides what its contents say.
    pub flags: Flags,
    /// A colour surface is made `Blank`, and the draw list follows it from there.
    pub contents: Contents,
    pub mipmaps: bool,
    /// The frame's size, before cropping.
    pub size: UVec2,
    pub origin: Vec2,
    /// The part of the frame that is stored.
    pub kept: PixelRect,
    /// Where the frame's top left corner would be on the page.
    pub offset: IVec2,
    pub page_size: UVec2,
    pub placement: Placement,
    pub surface: Option<SurfaceInfo>,
    /// Rectangles of the frame outside which all is transparent, if drawing only those saves much.
    pub cells: Box<[Rect]>,
}

impl SpriteInfo {
    /// A sprite that is all of a texture.
    pub fn whole(name: &str, texture: TextureId, flags: Flags, size: UVec2, format: Format) -> Self {
        Self {
            name: name.into(),
            texture,
            kind: TextureKind::Flat,
            format,
            flags,
            contents: Contents::AsStored,
            mipmaps: false,
            size,
            origin: Vec2::ZERO,
            kept: PixelRect::of_size(size),
            offset: IVec2::ZERO,
            page_size: size,
            placement: Placement::Own,
            surface: None,
            cells: Box::default(),
        }
    }

    #[inline]
    pub fn frame(&self) -> Rect {
        Rect { min: Vec2::ZERO, max: self.size.as_vec2() }
    }

    /// The page coordinates of a rectangle given in the frame's pixels.
    #[inline]
    pub fn uvs(&self, rect: Rect) -> Rect {
        let on_page = Vec4::from(rect.edges()) + self.offset.as_vec2().xyxy();
        Rect::of_edges((on_page / self.page_size.as_vec2().xyxy()).into())
    }

    /// Whether it is all of its texture, with nothing cropped.
    pub fn fills_page(&self) -> bool {
        (self.page_size, self.kept.size) == (self.size, self.size)
    }

    /// Readies a sprite for texels that may be translucent. `fringes` says that the linear filter could show one.
    pub fn allow_translucency(&mut self, fringes: bool) {
        if self.contents == Contents::Opaque && self.mipmaps {
            // Levels and filters average premultiplied colour rightly, whatever the alpha.
            self.contents = Contents::Premultiplied;
            self.flags |= Flags::STRAIGHT;
        } else if matches!(self.contents, Contents::Opaque | Contents::Straight) {
            self.contents = Contents::Straight;
            self.flags.set(Flags::FRINGES, fringes);
        }
    }

    /// Whether draws change what it holds, as they do for a colour surface of ours.
    pub fn follows_draws(&self) -> bool {
        self.surface.is_some() && self.contents == Contents::Blank
    }
}

pub(crate) struct ShaderInfo {
    pub program: Program,
    pub id: ProgramId,
    /// Names this revision of this shader, among those of all renderers.
    pub stamp: u32,
    /// The revisions before a reload, whose uniform handles keep working by name. Most edits leave the interface
    /// alone, so each one is kept once, with the stamps that had it.
    earlier: Vec<(Interface, Vec<u32>)>,
}

impl ShaderInfo {
    pub fn new(program: Program, id: ProgramId) -> Self {
        static STAMPS: AtomicU32 = AtomicU32::new(1);
        Self { program, id, stamp: STAMPS.fetch_add(1, Ordering::Relaxed), earlier: Vec::new() }
    }

    #[inline]
    pub fn interface(&self) -> &Interface {
        self.program.interface()
    }

    pub fn interface_at(&self, stamp: u32) -> Option<&Interface> {
        let found = self.earlier.iter().find(|(_, stamps)| stamps.binary_search(&stamp).is_ok());
        found.map(|(interface, _)| interface)
    }

    /// Remembers the interfaces of the revisions before, so that their uniform handles keep working.
    pub fn succeed(&mut self, old: Self) {
        self.earlier = old.earlier;
        match self.earlier.iter_mut().find(|(interface, _)| interface == old.program.interface()) {
            Some((_, stamps)) => stamps.push(old.stamp),
            None => self.earlier.push((old.program.interface().clone(), vec![old.stamp])),
        }
    }

    pub fn error(&self, name: &str, problem: String) -> Error {
        Error::Uniform { shader: self.program.name().to_owned(), name: name.to_owned(), problem }
    }

    /// A sampler keeps its texture from frame to frame, so the call that set it may be long past.
    pub fn freed_texture(&self, sampler: &SamplerInfo) -> Error {
        self.error(&sampler.name, "its texture was freed; set another, or call `unset_texture`".into())
    }
}

pub(crate) struct MeshInfo {
    pub format: VertexFormat,
    pub primitive: Primitive,
    pub buffer: BufferId,
    pub draw: BufferDraw,
}

/// A sprite, with what it now holds.
#[derive(Clone, Copy)]
pub(crate) struct Sampled<'a> {
    info: &'a SpriteInfo,
    flags: Flags,
}

impl<'a> Sampled<'a> {
    #[inline]
    pub fn new(info: &'a SpriteInfo, contents: Contents) -> Self {
        let mut flags = info.flags | Flags::from(contents);
        if contents >= Contents::Lit && info.follows_draws() && info.format.is_float() {
            flags |= Flags::EXCESS_ALPHA;
        }
        Self { info, flags }
    }

    /// The texture value in which `frame` is the picture and `bounds` its stored texels, both in the frame's pixels.
    #[inline(always)]
    pub fn value_of(&self, frame: Rect, bounds: Rect) -> TextureValue {
        let mut value = TextureValue {
            image: self.texture.0,
            flags: self.flags,
            size: frame.size().into(),
            frame: self.uvs(frame).edges(),
            bounds: self.uvs(bounds).edges(),
        };
        value.flags.set(Flags::REGION, value.frame != [0.0, 0.0, 1.0, 1.0]);
        value.flags.set(Flags::CLIP, frame != bounds);
        value
    }

    /// Whether what is worked out about it may be kept. How depth buffers and added light are read depends on the settings.
    #[inline]
    pub fn is_settled(&self) -> bool {
        !matches!(self.placement, Placement::Depth(_)) && !self.flags.contains(Flags::ADDED_LIGHT)
    }

    #[inline]
    pub fn value(&self) -> TextureValue {
        self.value_of(self.frame(), self.kept.into())
    }
}

impl Deref for Sampled<'_> {
    type Target = SpriteInfo;

    #[inline]
    fn deref(&self) -> &SpriteInfo {
        self.info
    }
}
