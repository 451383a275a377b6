//! Textures from files, and stand-ins for the media that stays on Shadertoy's site.

use std::collections::HashMap;
use std::f32::consts::TAU;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use ashfx::glam::{UVec2, Vec2, Vec3};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::shader::{MediaKind, TextureKind};
use ashfx::{
    Colour, Error, Player, Renderer, Result, Sprite, SpriteOptions, TextureData, TextureOptions, load_image,
};

const CARD_SIZE: UVec2 = UVec2::splat(256);
const SKY_SIDE: u32 = 64;
const NOISE_SIDE: u32 = 32;
const SOUND_SAMPLES: u32 = 512;

/// A cube's file is its six faces from top to bottom, and a volume's or an array's its square slices.
/// A DDS or KTX2 file of the right kind is taken as it is.
pub fn load(renderer: &mut Renderer, path: &Path, kind: TextureKind) -> Result<Sprite> {
    let name = path.display().to_string();
    match TextureData::load(path) {
        Ok(data) if data.kind == kind => {
            let options = SpriteOptions { name: Some(name), ..SpriteOptions::default() };
            renderer.create_sprite_from_data(&data, options)
        }
        _ => create(renderer, &name, &load_image(path)?, kind),
    }
}

fn create(renderer: &mut Renderer, name: &str, image: &RgbaImage, kind: TextureKind) -> Result<Sprite> {
    let (width, height) = image.dimensions();
    let (size, fits, parts) = match kind {
        TextureKind::Flat => ((width, height), true, ""),
        TextureKind::Cube => ((width, width), height == 6 * width, "a cube map is six square faces"),
        _ => ((width, width), height % width == 0, "a volume or an array is square slices"),
    };
    if !fits {
        return Err(Error::Invalid(format!("{name} is {width}x{height}, but {parts}, from top to bottom")));
    }
    let options =
        TextureOptions { name: Some(name.into()), kind, mipmaps: true, ..TextureOptions::default() };
    renderer.create_texture(size, image.as_raw(), options)
}

/// Fills the channels that the user left empty.
pub struct Supplier {
    /// It stands for every picture and video.
    image: Option<Sprite>,
    stand_ins: HashMap<MediaKind, Sprite>,
}

impl Supplier {
    pub fn new(renderer: &mut Renderer, image: Option<RgbaImage>) -> Result<Self> {
        let image = image.map(|image| create(renderer, "image", &image, TextureKind::Flat)).transpose()?;
        Ok(Self { image, stand_ins: HashMap::new() })
    }

    pub fn fill(&mut self, renderer: &mut Renderer, player: Player) -> Result<()> {
        let mut missing = renderer.playback(player)?.media().to_vec();
        missing.retain(|media| media.texture.is_none());
        for media in missing {
            let channel = format!("{}.iChannel{}", media.pass, media.channel);
            let given = self.image.filter(|_| matches!(media.kind, MediaKind::Texture | MediaKind::Video));
            let texture = match given.or(self.stand_ins.get(&media.kind).copied()) {
                Some(texture) => texture,
                None => {
                    let texture = create(renderer, "stand-in", &stand_in(media.kind), media.texture_kind())?;
                    *self.stand_ins.entry(media.kind).or_insert(texture)
                }
            };
            if given.is_none() {
                let (name, cure) = (&media.name, format!("add --texture '{channel}=FILE'"));
                crate::notice(format!("{name} was not given, so it has a stand-in; {cure}"));
            }
            renderer.playback(player)?.set_media(&channel, texture)?;
        }
        Ok(())
    }
}

fn stand_in(kind: MediaKind) -> RgbaImage {
    match kind {
        MediaKind::Texture | MediaKind::Video => test_card(CARD_SIZE),
        MediaKind::Cubemap => RgbaImage::from_fn(SKY_SIDE, 6 * SKY_SIDE, sky),
        MediaKind::Volume => {
            RgbaImage::from_fn(NOISE_SIDE, NOISE_SIDE * NOISE_SIDE, |x, y| Rgba(noise(x, y)))
        }
        MediaKind::Audio => RgbaImage::from_fn(SOUND_SAMPLES, 2, |x, row| {
            let along = x as f32 / SOUND_SAMPLES as f32;
            let spectrum = (1.0 - along) * (0.7 + 0.2 * (12.0 * TAU * along).cos());
            opaque(Vec3::X * if row == 0 { spectrum } else { 0.5 + 0.3 * (4.0 * TAU * along).sin() })
        }),
    }
}

/// Gradients, squares, a disc and a little grain, so that most effects have something to show on.
pub fn test_card(size: UVec2) -> RgbaImage {
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let pixel = UVec2::new(x, y).as_vec2() + 0.5;
        let (uv, unit) = (pixel / size.as_vec2(), size.min_element() as f32);
        let square = if (x / 32 + y / 32) % 2 == 0 { 1.0 } else { 0.7 };
        let in_disc = pixel.distance(size.as_vec2() * Vec2::new(0.4, 0.45)) < 0.25 * unit;
        let colour = if in_disc { Vec3::new(1.0, 0.9, 0.6) } else { uv.extend(1.0 - uv.x) * square };
        let [r, g, b, _] = noise(x, y).map(|byte| f32::from(byte) / 255.0);
        opaque(colour.lerp(Vec3::new(r, g, b), 0.15))
    })
}

/// A pixel of six faces: blue above the horizon and brown below.
fn sky(x: u32, y: u32) -> Rgba<u8> {
    let on_face = (UVec2::new(x, y % SKY_SIDE).as_vec2() + 0.5) / SKY_SIDE as f32 * 2.0 - 1.0;
    let up = match y / SKY_SIDE {
        2 => 1.0,
        3 => -1.0,
        _ => -on_face.y,
    };
    let far = if up > 0.0 { Vec3::new(0.15, 0.35, 0.8) } else { Vec3::new(0.2, 0.15, 0.1) };
    opaque(Vec3::new(0.85, 0.85, 0.8).lerp(far, (up.abs() / on_face.extend(1.0).length()).sqrt()))
}

fn noise(x: u32, y: u32) -> [u8; 4] {
    (BuildHasherDefault::<DefaultHasher>::default().hash_one((x, y)) as u32).to_le_bytes()
}

fn opaque(colour: Vec3) -> Rgba<u8> {
    Rgba(Colour::from(colour.extend(1.0)).into())
}
