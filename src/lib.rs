//! An explicit Vulkan 2D renderer that runs GameMaker and Shadertoy shaders unchanged.
//!
//! A [`Renderer`] owns [sprites](Sprite), [surfaces](Surface) and [shaders](Shader). Each [`Frame`] lends a
//! [`Canvas`], which records draws, and ends in a window, an offscreen picture or a host's command buffer.
//!
#![cfg_attr(feature = "compiler", doc = include_str!(concat!(env!("OUT_DIR"), "/first_example.md")))]
//!
//! Start with the [`manual`]. The types below are the few that every program meets, and the rest are in modules by
//! topic. Those that are marked † can also be named from the root, so `use ashfx::*` brings them all.

#![deny(unsafe_code)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod assets;
mod canvas;
#[cfg(feature = "capi")]
#[expect(unsafe_code, reason = "C passes raw pointers")]
mod capi;
mod core;
mod disk;
pub mod effects;
mod error;
#[expect(unsafe_code, reason = "all calls to Vulkan are here")]
mod gpu;
mod list;
mod macros;
#[cfg(feature = "wgpu")]
#[expect(unsafe_code, reason = "it keeps the promises of a host")]
// Under the crate's own name, it would clash with that after `use ashfx::*`.
#[path = "wgpu/mod.rs"]
pub mod on_wgpu;
mod parallel;
mod post;
mod renderer;
pub mod shader;
mod types;
#[cfg(feature = "winit")]
pub mod window;

pub use assets::{Shader, Sprite, Surface};
pub use canvas::{Canvas, Drawable, shapes};
// What `uniform_struct!` expands to.
#[doc(hidden)]
pub use canvas::{FieldInfo, UniformField, UniformPlace};
pub use error::{Error, Result};
pub use renderer::{Frame, Renderer};
pub use types::{Blend, Colour, Rect};
pub use {ash, bytemuck, glam, gpu_allocator, image, raw_window_handle};

/// Exports names in a module for their topic, where rustdoc shows them, and also from the root.
macro_rules! topics {
    ($($(#[$doc:meta])* $topic:ident { $($(#[$gate:meta])* $layer:ident::$names:tt,)* })*) => {$(
        $(#[$doc])*
        pub mod $topic {
            $($(#[$gate])* pub use crate::$layer::$names;)*
        }
        $($(#[$gate])* #[doc(hidden)] pub use crate::$layer::$names;)*
    )*};
}

topics! {
    /// † Devices, windows and other outputs, and what a frame costs.
    devices {
        core::RendererOptions,
        gpu::{Breaks, Device, DeviceOptions, MemoryReport, PresentMode, Stats, Timing, Unpainted, Validation, Window},
        renderer::{Output, OutputOptions, Presented},
        types::Scaling,
    }
    /// † Drawing inside an engine that owns the device. [Embedding](manual::embedding) has the contract.
    host {
        core::{BufferAccess, Encoding, HostOutput, ImageAccess, SharedBuffer, SharedImage},
        gpu::{FeatureStorage, FeatureStructs, Features, HostDevice, HostPass, Recording, Subpass},
        renderer::HostImage,
        gpu::{DeviceOwner, HeldImage, HostAllocator, HostMemory, MemoryRequest},
        renderer::{FrameCanvas, RendererContext},
    }
    /// † Making, placing and reading sprites and surfaces. See [Drawing](manual::drawing).
    sprites {
        assets::{Animation, Detail, Draw, Tiled, TimedAnimation, decode_frames, decode_image, load_frames, load_image},
        assets::TextureData,
        error::TextureProblem,
        canvas::{NineSlice, Panel},
        core::{Origin, Readback, SpriteOptions, SpriteUvs, SurfaceOptions, TextureOptions},
        types::{Format, PixelRect, Pixels},
    }
    /// † What a [`Canvas`] draws with: blending, sampling, tests, cameras, lights, uniforms and effects.
    settings {
        canvas::{DrawList, Grid, Sampler, ShadertoyAlpha, Shaping, State, StorageBuffer, Uniform, UniformValue},
        canvas::{StructUniforms, UniformStruct},
        types::{BlendFn, ColourMask, Compare, Cull, DepthTest, Equation, Factor, Stencil, StencilOp},
        types::{Camera, Filter, Fog, Inputs, Light, Lighting, Mouse, Sampling, Tuning, Wrap},
    }
    /// † Fonts and labels. See [Text](manual::text).
    fonts {
        assets::{Align, Font, Label, SpriteFontOptions, VAlign},
        #[cfg(feature = "text")]
        assets::FontOptions,
        error::FontProblem,
    }
    /// † Vertices in any layout, [buffers](manual::buffers), and sprites and tiles that stay in device memory.
    geometry {
        assets::{Buffer, BufferRange, BufferSprites, Instances},
        assets::{Layer, LayerDraw, LayerItem, Mesh, MeshDraw, Tile, Tilemap, TilemapDraw, Vertices},
        types::{ElementType, IndexType, Primitive, SpriteInstance, Vertex, VertexFormat, VertexFormatBuilder},
    }
    /// † Full-screen passes, Shadertoy players and hot reload. See [Post-processing](manual::post_processing).
    passes {
        post::{AnyStep, Chain, Media, Pass, PassInput, PassReport, Playback, Player, PostOptions, PostStep},
        post::{Step, Steps},
        types::Compute,
        #[cfg(feature = "compiler")]
        renderer::{HotReload, Reload, Reloaded},
    }
}

/// The manual: a page for each topic. The repository's `docs` folder has the same pages, with pictures.
// Its snippets use every default feature, so they are tests only where all are on.
#[cfg(all(doc, any(not(doctest), all(feature = "compiler", feature = "text", feature = "winit"))))]
#[cfg_attr(docsrs, doc(auto_cfg = false))]
pub mod manual {
    include!(concat!(env!("OUT_DIR"), "/manual.rs"));
}
