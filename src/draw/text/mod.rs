//! Text: a [`Label`] is laid out once, and its glyphs are ordinary instances of the sprite batch.
//!
//! Canvases share the fonts, the shaper and the glyph pages, behind locks. Each draw list has its own
//! cache in front of those, so an unchanged label takes a lock only for a glyph that is new to the frame.

mod built_in;
mod collage;
mod emit;
mod font;
mod label;
mod layout;
mod memo;
#[cfg(feature = "text")]
mod outline;
mod pages;
mod picture;
mod strip;

pub(super) use emit::{LabelCache, direction};
pub use font::Font;
pub(crate) use font::{Face, Fonts};
pub use label::{Align, Label, VAlign};
#[cfg(feature = "text")]
pub use outline::FontOptions;
pub(crate) use pages::GlyphUses;
pub(super) use picture::Picture;
pub use strip::SpriteFontOptions;
pub(crate) use strip::Strip;
