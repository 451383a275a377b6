//! The examples' pictures. Each is a Shadertoy shader in `art/`, drawn once and kept as a sprite.
#![allow(dead_code, reason = "each example uses some of them")]

use ashfx::glam::{UVec2, Vec2};
use ashfx::shader::{Program, Source};
use ashfx::*;

/// A shader that paints. Its `iTime` chooses among the variants of its picture.
pub struct Painting {
    name: &'static str,
    code: &'static str,
    size: UVec2,
    origin: Origin,
}

macro_rules! paintings {
    ($($constant:ident: $name:literal, $width:literal x $height:literal, $origin:ident;)*) => {$(
        pub const $constant: Painting = Painting {
            name: $name,
            code: include_str!(concat!("art/", $name, ".glsl")),
            size: UVec2::new($width, $height),
            origin: Origin::$origin,
        };
    )*};
}

paintings! {
    EMBER: "ember", 112 x 128, CENTRE;
    GLOW: "glow", 256 x 256, CENTRE;
    LANDSCAPE: "landscape", 1280 x 440, TOP_LEFT;
    LANTERN: "lantern", 96 x 112, BOTTOM_CENTRE;
    NEON: "neon", 600 x 300, CENTRE;
    PAVEMENT: "pavement", 1280 x 180, TOP_LEFT;
    PLANT: "plant", 96 x 384, BOTTOM_CENTRE;
    WALL: "wall", 1280 x 540, TOP_LEFT;
}

impl Painting {
    pub fn paint(&self, renderer: &mut Renderer) -> Result<Sprite> {
        self.variants(renderer).map(|[sprite]| sprite)
    }

    pub fn variants<const N: usize>(&self, renderer: &mut Renderer) -> Result<[Sprite; N]> {
        let shader = renderer.add_shader(Program::shadertoy(Source::new(self.name, self.code))?)?;
        let (easel, white) = (renderer.create_surface(self.size)?, renderer.white());
        let mut sprites = [Sprite::default(); N];
        for (variant, sprite) in sprites.iter_mut().enumerate() {
            let mut canvas = renderer.canvas_on(easel);
            canvas.clear(Colour::TRANSPARENT);
            canvas.set_shader(shader);
            canvas.set_shadertoy_alpha(ShadertoyAlpha::Written);
            canvas.set_inputs(Inputs { time: variant as f32, ..Inputs::default() });
            canvas.cover(white);
            let options = SpriteOptions { origin: self.origin, ..SpriteOptions::default() };
            *sprite = renderer.create_sprite_from_surface(easel, PixelRect::of_size(self.size), options)?;
        }
        renderer.free_surface(easel)?;
        renderer.free_shader(shader)?;
        Ok(sprites)
    }
}

/// A point of the unit square. Successive ones spread evenly, with neither clumps nor rows.
pub fn scatter(index: usize) -> Vec2 {
    (0.5 + index as f32 * Vec2::new(0.754_877_7, 0.569_840_3)).fract()
}
