//! A sprite as a draw reads it at this moment.

use std::ops::Deref;

use super::SpriteInfo;
use crate::shader::abi::{Flags, TextureValue};
use crate::types::{Contents, Rect};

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
