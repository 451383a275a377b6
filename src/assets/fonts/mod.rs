//! Text: a [`Label`] is laid out once, and its glyphs are ordinary instances of the sprite batch.
//!
//! Canvases share the fonts, the shaper and the glyph pages, behind locks. Each draw list has its own
//! cache in front of those, so an unchanged label takes a lock only for a glyph that is new to the frame.
//!
//! `typesetter` turns a label into placed glyphs, which `font` asks of a `strip` of pictures or of a font file
//! (`outline/`). `pages` finds room for their pixels, and `label_picture` pastes a whole label together.

mod font;
mod label;
mod label_picture;
mod memo;
#[cfg(feature = "text")]
mod outline;
mod pages;
mod strip;
mod typesetter;

pub use font::Font;
pub(crate) use font::{Face, Fonts, GlyphImage, GlyphKey};
pub(crate) use label::TextStyle;
pub use label::{Align, Label, VAlign};
pub(crate) use label_picture::{Piece, reach_of};
pub(crate) use memo::Memo;
#[cfg(feature = "text")]
pub use outline::FontOptions;
pub(crate) use pages::{GlyphPages, GlyphUses, PictureKey, Pinned};
pub use strip::SpriteFontOptions;
pub(crate) use strip::Strip;
pub(crate) use typesetter::LabelExtent;
