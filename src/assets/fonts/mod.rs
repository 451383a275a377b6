//! Text: a [`Label`] is laid out once, and its glyphs are ordinary instances of the sprite batch.
//!
//! Canvases share the fonts, the shaper and the glyph pages, behind locks. Each draw list has its own
//! cache in front of those, so an unchanged label takes a lock only for a glyph that is new to the frame.

mod built_in;
pub(crate) mod font;
pub(crate) mod label;
pub(crate) mod label_picture;
pub(crate) mod layout;
pub(crate) mod memo;
#[cfg(feature = "text")]
mod outline;
pub(crate) mod pages;
mod strip;

pub use font::Font;
pub(crate) use font::{Face, Fonts};
pub use label::{Align, Label, VAlign};
#[cfg(feature = "text")]
pub use outline::FontOptions;
pub(crate) use pages::GlyphUses;
pub use strip::SpriteFontOptions;
pub(crate) use strip::Strip;
