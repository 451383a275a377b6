//! The GameMaker shaders of the scenes. ashfx runs them as they are; the others run ports.

use bytemuck::{Pod, Zeroable};

/// A shader's source, embedded so that the benchmark runs away from the checkout.
#[derive(Clone, Copy)]
pub struct Shader {
    pub name: &'static str,
    pub vertex: &'static str,
    pub fragment: &'static str,
}

macro_rules! shader {
    ($name:literal) => {
        Shader {
            name: $name,
            vertex: include_str!("../../shaders/passthrough.vsh"),
            fragment: include_str!(concat!("../../shaders/", $name, ".fsh")),
        }
    };
}

/// The shader of `effects`.
pub const RAINBOW: Shader = shader!("sprite_rainbow");

/// The uniforms of [`RAINBOW`], each named there with the prefix `u_`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Rainbow {
    pub direction: [f32; 2],
    pub time: f32,
    pub speed: f32,
    pub bands: f32,
    pub saturation: f32,
    pub brightness: f32,
    pub strength: f32,
}

/// The two shaders of `switches`.
pub const SWITCHED: [Shader; 2] = [shader!("sprite_negative"), shader!("sprite_silhouette")];

/// A full-screen pass with blending off, which reads the one before it unfiltered.
pub struct PostPass {
    pub shader: Shader,
    /// In the order of their declaration, which the ports rely on.
    pub uniforms: &'static [(&'static str, f32)],
}

/// The passes of `post`, in order.
pub const POST_CHAIN: [PostPass; 6] = [
    PostPass { shader: shader!("post_grey_mix"), uniforms: &[("u_amount", 0.4)] },
    PostPass {
        shader: shader!("post_rainbow"),
        uniforms: &[("u_phase", 0.2), ("u_bands", 1.5), ("u_strength", 0.35)],
    },
    PostPass {
        shader: shader!("post_light_sweep"),
        uniforms: &[("u_position", 0.6), ("u_width", 0.12), ("u_slant", 0.3), ("u_intensity", 0.4)],
    },
    PostPass { shader: shader!("post_contrast"), uniforms: &[("u_contrast", 1.25), ("u_brightness", 0.03)] },
    PostPass { shader: shader!("post_scanlines"), uniforms: &[("u_lines", 270.0), ("u_darkness", 0.25)] },
    PostPass {
        shader: shader!("post_vignette"),
        uniforms: &[("u_inner", 0.3), ("u_outer", 0.75), ("u_darkness", 0.8)],
    },
];
