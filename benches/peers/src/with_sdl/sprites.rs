//! Sprites through SDL's 2D renderer.

use std::ffi::CStr;
use std::ptr::null;
use std::time::Duration;

use anyhow::Result;
use image::RgbaImage;
use sdl3_sys::everything::*;

use super::back_end::{BackEnd, check, non_null};
use crate::common::record::quad_indices;
use crate::common::scene::{CLEAR, HEIGHT, Scene, WIDTH};
use crate::common::timing::{Outcome, Renderer, timed};

#[derive(Clone, Copy, PartialEq)]
pub enum Calls {
    /// `SDL_RenderTextureRotated` for each sprite, which SDL batches.
    PerSprite,
    /// Quads built by hand, in one `SDL_RenderGeometry`. For scenes of one texture.
    OneMesh,
}

pub struct Sprites {
    back_end: BackEnd,
    calls: Calls,
    /// Owned by the back end's renderer.
    textures: Vec<*mut SDL_Texture>,
    vertices: Vec<SDL_Vertex>,
    indices: Vec<u32>,
}

impl Sprites {
    pub fn new(back_end: &CStr, scene: &Scene, calls: Calls) -> Result<Self> {
        let back_end = BackEnd::new(back_end)?;
        let renderer = back_end.renderer();
        let mut textures = Vec::new();
        // SAFETY: the renderer is alive, each texture is checked, and each image is of its texture's size.
        unsafe {
            let create = |access, (width, height): (u32, u32)| {
                non_null(SDL_CreateTexture(
                    renderer,
                    SDL_PIXELFORMAT_RGBA32,
                    access,
                    width as i32,
                    height as i32,
                ))
            };
            check(SDL_SetRenderTarget(renderer, create(SDL_TEXTUREACCESS_TARGET, (WIDTH, HEIGHT))?))?;
            let [red, green, blue, alpha] = CLEAR;
            check(SDL_SetRenderDrawColor(renderer, red, green, blue, alpha))?;
            for image in &scene.textures {
                let texture = create(SDL_TEXTUREACCESS_STATIC, image.dimensions())?;
                check(SDL_UpdateTexture(texture, null(), image.as_ptr().cast(), image.width() as i32 * 4))?;
                check(SDL_SetTextureScaleMode(texture, SDL_SCALEMODE_NEAREST))?;
                check(SDL_SetTextureBlendMode(texture, SDL_BLENDMODE_BLEND))?;
                textures.push(texture);
            }
            // Left to choose, SDL would scan every coordinate of a mesh for wrapping.
            check(SDL_SetRenderTextureAddressMode(
                renderer,
                SDL_TEXTURE_ADDRESS_CLAMP,
                SDL_TEXTURE_ADDRESS_CLAMP,
            ))?;
        }
        let indices = quad_indices(if calls == Calls::OneMesh { scene.sprites.len() } else { 0 });
        Ok(Self { back_end, calls, textures, vertices: Vec::new(), indices })
    }

    fn draw_each(&self, scene: &Scene) -> Result<()> {
        let (renderer, size) = (self.back_end.renderer(), scene.sprite_size);
        for sprite in &scene.sprites {
            let texture = self.textures[sprite.texture as usize];
            let [red, green, blue, alpha] = sprite.tint;
            let [x, y] = sprite.position.map(|centre| centre - size / 2.0);
            let (place, clockwise) = (SDL_FRect { x, y, w: size, h: size }, f64::from(-sprite.angle));
            // SAFETY: the renderer and its textures are alive. Null means all of the texture, about its centre.
            check(unsafe {
                SDL_SetTextureColorMod(texture, red, green, blue)
                    && SDL_SetTextureAlphaMod(texture, alpha)
                    && SDL_RenderTextureRotated(
                        renderer,
                        texture,
                        null(),
                        &place,
                        clockwise,
                        null(),
                        SDL_FLIP_NONE,
                    )
            })?;
        }
        Ok(())
    }

    fn draw_mesh(&mut self, scene: &Scene) -> Result<()> {
        self.vertices.clear();
        self.vertices.extend(scene.sprites.iter().flat_map(|sprite| {
            let (sin, cos) = sprite.angle.to_radians().sin_cos();
            let [r, g, b, a] = sprite.tint.map(|channel| f32::from(channel) * (1.0 / 255.0));
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]].map(|[u, v]: [f32; 2]| {
                let [x, y] = [u, v].map(|along| (along - 0.5) * scene.sprite_size);
                SDL_Vertex {
                    position: SDL_FPoint {
                        x: sprite.position[0] + x * cos + y * sin,
                        y: sprite.position[1] - x * sin + y * cos,
                    },
                    color: SDL_FColor { r, g, b, a },
                    tex_coord: SDL_FPoint { x: u, y: v },
                }
            })
        }));
        // SAFETY: the renderer and its texture are alive, and each count is that of its array.
        check(unsafe {
            SDL_RenderGeometry(
                self.back_end.renderer(),
                self.textures[0],
                self.vertices.as_ptr(),
                self.vertices.len().try_into()?,
                self.indices.as_ptr().cast(),
                self.indices.len().try_into()?,
            )
        })
    }
}

impl Renderer for Sprites {
    fn draw_frame(&mut self, scene: &Scene) -> Result<Duration> {
        let ((), waited) = timed(|| self.back_end.wait_for_slot())?;
        // SAFETY: the renderer is alive.
        check(unsafe { SDL_RenderClear(self.back_end.renderer()) })?;
        match self.calls {
            Calls::PerSprite => self.draw_each(scene)?,
            Calls::OneMesh => self.draw_mesh(scene)?,
        }
        self.back_end.submit()?;
        Ok(waited)
    }

    fn finish(&mut self) -> Result<Outcome> {
        self.back_end.wait_until_in_flight(0)?;
        let mut picture = RgbaImage::new(WIDTH, HEIGHT);
        // SAFETY: the surface is checked, is of the target's size and so the picture's, and is freed once.
        unsafe {
            let surface = non_null(SDL_RenderReadPixels(self.back_end.renderer(), null()))?;
            let SDL_Surface { w, h, format, pixels, pitch, .. } = *surface;
            let (rgba, destination) = (SDL_PIXELFORMAT_RGBA32, picture.as_mut_ptr().cast());
            let converted =
                SDL_ConvertPixels(w, h, format, pixels, pitch, rgba, destination, WIDTH as i32 * 4);
            SDL_DestroySurface(surface);
            check(converted)?;
        }
        Ok(Outcome { device: self.back_end.device_name(), picture, gpu_ms: Vec::new(), draws: None })
    }
}
