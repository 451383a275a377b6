//! Fonts whose glyphs are pictures.

use std::sync::LazyLock;

use glam::{IVec2, UVec2, Vec2};
use image::{GenericImageView, Rgba, RgbaImage};
use rustc_hash::FxHashMap;

use super::Font;
use super::font::{GlyphImage, GlyphKey, Metrics, SOFT_HYPHEN, ShapedGlyph, is_ignorable};
use crate::Result;
use crate::assets::{cut_sheet, visible_bounds};
use crate::error::ensure;
use crate::types::{PixelRect, with_defaults};

with_defaults! {
    /// How a strip of pictures becomes a font: the arguments of `font_add_sprite_ext`.
    #[derive(Clone, Debug)]
    pub struct SpriteFontOptions {
        /// The character of each frame, in order. The default is printable ASCII, from the space to the tilde.
        pub characters: String = (' '..='~').collect(),
        /// How many rows the frames stand in. The last may be short.
        pub rows: u32 = 1,
        /// Makes each character as wide as its visible pixels, rather than as its frame.
        pub proportional: bool = false,
        /// The pixels between characters.
        pub separation: i32 = 0,
        /// The width of a space, and of a character that the font lacks. The default is that of the space's
        /// frame, or of any frame.
        pub space: Option<u32> = None,
    }
}

struct Glyph {
    width: f32,
    /// Its visible pixels, from the top left of its room on the line.
    ink: Option<PixelRect>,
    texels: Box<[[u8; 4]]>,
}

pub(crate) struct Strip {
    glyphs: Vec<Glyph>,
    ids: FxHashMap<char, u32>,
    height: f32,
    separation: f32,
    space: f32,
    /// The size at which one texel is one pixel.
    size: f32,
    baseline: f32,
    snaps: bool,
}

impl Strip {
    pub fn new(sheet: &RgbaImage, options: &SpriteFontOptions) -> Result<Self> {
        let SpriteFontOptions { ref characters, rows, proportional, separation, space } = *options;
        let count = characters.chars().count() as u32;
        ensure!(count > 0 && rows > 0, "a sprite font needs at least one character and one row");
        let cells = UVec2::new(count.div_ceil(rows), rows);
        let purpose = format!(" for {count} characters");
        let (pictures, frame) = (cut_sheet(sheet, cells, &purpose)?, UVec2::from(sheet.dimensions()) / cells);
        GlyphImage::check_size(frame.as_vec2())?;

        let (mut glyphs, mut ids) = (Vec::new(), FxHashMap::default());
        for ((id, character), picture) in (0..).zip(characters.chars()).zip(pictures) {
            let mut glyph = Glyph::new(&picture, proportional);
            if character == ' ' {
                // Its frame shows how wide a space is, and is not drawn.
                glyph.ink = None;
                glyph.width = space.map_or(glyph.width, |space| space as f32);
            }
            glyphs.push(glyph);
            ids.entry(character).or_insert(id);
        }
        let space = ids.get(&' ').map_or(space.unwrap_or(frame.x) as f32, |&id| glyphs[id as usize].width);
        let (height, separation) = (frame.y as f32, separation as f32);
        Ok(Self { glyphs, ids, height, separation, space, size: height, baseline: height, snaps: false })
    }

    pub(super) fn metrics(&self, size: Option<f32>) -> Metrics {
        let scale = size.map_or(1.0, |size| (size / self.size).round().max(1.0));
        Metrics {
            scale,
            baseline: self.baseline * scale,
            line_height: self.height * scale,
            space: (self.space + self.separation) * scale,
            separation: self.separation * scale,
            phases: 1,
            snaps: self.snaps,
        }
    }

    pub(super) fn shape(&self, source: Font, run: &str) -> impl Iterator<Item = ShapedGlyph> {
        // A sheet of Latin-1 has a frame for the soft hyphen only because it comes next in the table.
        let shows = |&(_, character): &(usize, char)| {
            !is_ignorable(character) || character != SOFT_HYPHEN && self.ids.contains_key(&character)
        };
        run.char_indices().filter(shows).map(move |(start, character)| {
            let stand_in = if character.is_whitespace() { ' ' } else { char::REPLACEMENT_CHARACTER };
            let id = self.ids.get(&character).or_else(|| self.ids.get(&stand_in)).copied();
            let glyph = id.map(|id| &self.glyphs[id as usize]);
            ShapedGlyph {
                source,
                id: glyph.and_then(|glyph| glyph.ink).and(id),
                advance: glyph.map_or(self.space, |glyph| glyph.width) + self.separation,
                offset: Vec2::ZERO,
                start: start as u32,
                starts_cluster: true,
            }
        })
    }

    /// Enlarges by repeating texels, so that a larger size is crisp under any filter.
    pub(super) fn rasterise(&self, key: GlyphKey) -> Result<GlyphImage> {
        let Glyph { ink, texels, .. } = &self.glyphs[key.id as usize];
        let (ink, scale) = (ink.unwrap_or_default(), key.scale.get() as u32);
        let size = ink.size * scale;
        GlyphImage::check_size(size.as_vec2())?;
        let row = |y| (0..size.x).map(move |x| texels[(y / scale * ink.size.x + x / scale) as usize]);
        let offset = (ink.position - IVec2::new(0, self.baseline as i32)) * scale as i32;
        Ok(GlyphImage { size, offset, texels: (0..size.y).flat_map(row).collect(), keeps_colour: false })
    }
}

impl Glyph {
    fn new(frame: &RgbaImage, proportional: bool) -> Self {
        let Some(mut ink) = visible_bounds(frame.as_chunks().0, frame.dimensions().into()) else {
            return Self { width: frame.width() as f32, ink: None, texels: Box::default() };
        };
        let visible = frame.view(ink.position.x as u32, ink.position.y as u32, ink.size.x, ink.size.y);
        let texels = visible.pixels().map(|(_, _, pixel)| pixel.0).collect();
        if proportional {
            ink.position.x = 0;
        }
        Self { width: if proportional { ink.size.x } else { frame.width() } as f32, ink: Some(ink), texels }
    }
}

/// The built-in font's glyphs: a byte a row from the top, whose low five bits are its pixels. The first of the
/// ten rows is blank and the last two are for descenders.
#[rustfmt::skip]
const GLYPHS: [u128; 96] = [
    0x000000000000000000, 0x101010101000100000, 0x141400000000000000, 0x0a0a1f0a1f0a0a0000, // space ! " #
    0x040f140e051e040000, 0x191902040813130000, 0x0c12120c15120d0000, 0x101000000000000000, // $ % & '
    0x040810101008040000, 0x100804040408100000, 0x00150e040e15000000, 0x0004041f0404000000, // ( ) * +
    0x000000000008081000, 0x0000001e0000000000, 0x000000000000100000, 0x0202040c0810100000, // , - . /
    0x0e11111511110e0000, 0x040c140404041f0000, 0x0e11010608101f0000, 0x1e01010e01011e0000, // 0 1 2 3
    0x1212121f0202020000, 0x1f10101e01011e0000, 0x0e10101e11110e0000, 0x1f0102020404040000, // 4 5 6 7
    0x0e11110e11110e0000, 0x0e11110f01010e0000, 0x000010000000100000, 0x000008000008081000, // 8 9 : ;
    0x000408100804000000, 0x00001e001e00000000, 0x001008040810000000, 0x0e1101060400040000, // < = > ?
    0x0e11171517100f0000, 0x0e11111f1111110000, 0x1e11111e11111e0000, 0x0f10101010100f0000, // @ A B C
    0x1e11111111111e0000, 0x1f10101e10101f0000, 0x1f10101e1010100000, 0x0f10101311110f0000, // D E F G
    0x1111111f1111110000, 0x1c08080808081c0000, 0x0701010101110e0000, 0x1111121c1211110000, // H I J K
    0x1010101010101f0000, 0x111b15151111110000, 0x111919151313110000, 0x0e11111111110e0000, // L M N O
    0x1e1111111e10100000, 0x0e11111111150e0300, 0x1e11111e1111110000, 0x0f10100e01011e0000, // P Q R S
    0x1f0404040404040000, 0x1111111111110e0000, 0x111111110a0a040000, 0x11111115151b110000, // T U V W
    0x11110a040a11110000, 0x11110a040404040000, 0x1f01020408101f0000, 0x181010101010180000, // X Y Z [
    0x1010080c0402020000, 0x180808080808180000, 0x040a11000000000000, 0x000000000000001f00, // \ ] ^ _
    0x100800000000000000, 0x00000c020e120e0000, 0x10101c1212121c0000, 0x00000e1010100e0000, // ` a b c
    0x02020e1212120e0000, 0x00000c121e100e0000, 0x06081e080808080000, 0x00000e1212120e020c, // d e f g
    0x10101c121212120000, 0x100010101010100000, 0x080008080808080810, 0x101012141814120000, // h i j k
    0x101010101010080000, 0x00001e151515150000, 0x00001c121212120000, 0x00000c1212120c0000, // l m n o
    0x00001c1212121c1010, 0x00000e1212120e0202, 0x000016181010100000, 0x00000e100c021c0000, // p q r s
    0x08081e080808060000, 0x0000121212120e0000, 0x000011110a0a040000, 0x0000111515150a0000, // t u v w
    0x0000110a040a110000, 0x0000121212120e020c, 0x00001e020c101e0000, 0x0c08081008080c0000, // x y z {
    0x101010101010101000, 0x180808040808180000, 0x000008150200000000, 0x1f11111111111f0000, // | } ~ missing
];

/// The pixel font that every renderer has: printable ASCII, with capitals 7 pixels high on lines of 10.
pub(super) fn built_in() -> &'static Strip {
    const WIDTH: u32 = 5;
    const HEIGHT: u32 = 10;
    static STRIP: LazyLock<Strip> = LazyLock::new(|| {
        let sheet = RgbaImage::from_fn(WIDTH * GLYPHS.len() as u32, HEIGHT, |x, y| {
            let row = GLYPHS[(x / WIDTH) as usize] >> (8 * (HEIGHT - 1 - y));
            Rgba([255, 255, 255, 255 * (row >> (WIDTH - 1 - x % WIDTH) & 1) as u8])
        });
        let mut options =
            SpriteFontOptions { proportional: true, separation: 1, space: Some(3), ..Default::default() };
        options.characters.push(char::REPLACEMENT_CHARACTER);
        let mut strip = Strip::new(&sheet, &options).expect("the sheet has a frame for each character");
        (strip.size, strip.baseline, strip.snaps) = (8.0, 8.0, true);
        strip
    });
    &STRIP
}
