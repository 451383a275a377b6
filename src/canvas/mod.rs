//! The [`Canvas`], which turns draws and settings into a command list.
//!
//! A canvas borrows a [`DrawList`], which owns everything that changes, and reads the renderer's assets.
//!
//! | Place | Job |
//! |---|---|
//! | `drawables/`, `shapes/`, `text` | Each [`Drawable`], and the caches that make it cheap |
//! | `uniforms/`, `effect` | The values of each shader's uniforms and samplers |
//! | `recorder/` | The settings, the targets and the open batch, and the calls that add to the command list |
//!
//! What is called for each sprite is inlined into the caller, but not under `debug_assertions`. A game that is being
//! written has no optimisation of its own, and would compile inlined code without any.

#![forbid(unsafe_code)]

mod draw_list;
mod drawables;
pub(crate) mod effect;
mod recorder;
pub mod shapes;
mod text;
mod uniforms;

pub use draw_list::DrawList;
pub(crate) use drawables::PassOptions;
pub use drawables::{NineSlice, Panel};
pub(crate) use recorder::PausedCanvas;
pub use recorder::{Grid, ShadertoyAlpha, Shaping, State};
pub(crate) use uniforms::Binding;
pub use uniforms::{FieldInfo, StructUniforms, UniformField, UniformPlace, UniformStruct};
pub use uniforms::{Sampler, StorageBuffer, Uniform, UniformValue};

use glam::UVec2;

use crate::assets::{Assets, Sprite, Surface};
use crate::shader::abi::Instance;
use crate::types::Inputs;
use crate::{Error, Result};

/// Something that [`Canvas::draw`] takes.
pub trait Drawable {
    /// Draws it under the canvas's settings.
    fn draw_on(self, canvas: &mut Canvas<'_>);
}

/// Records draws on a surface, in order. It starts with default settings, and a change to them affects
/// only later draws.
///
/// Its methods return no errors: a bad draw is left out, and the first such error comes from the next
/// `present`, `submit` or `record`, once all the rest has been drawn.
pub struct Canvas<'a> {
    list: &'a mut DrawList,
    assets: &'a Assets,
    /// Device memory that long batches are written straight to. It may be empty.
    mapped: &'a mut [Instance],
}

crate::error::debug_showing!(Canvas<'_>, state: |it| it.state());

impl<'a> Canvas<'a> {
    /// The list's last canvas must have been finished. `time` is what the renderer's clock reads.
    pub(crate) fn new(
        list: &'a mut DrawList,
        assets: &'a Assets,
        mapped: &'a mut [Instance],
        surface: Surface,
        time: (Inputs, f64),
    ) -> Self {
        list.recorder.begin(time);
        let mut canvas = Self { list, assets, mapped };
        canvas.aim_at(&[surface], 0);
        canvas
    }

    /// Draws a sprite, shape, label or mesh.
    #[inline(always)]
    pub fn draw(&mut self, drawable: impl Drawable) {
        drawable.draw_on(self);
    }

    /// Draws many sprites or shapes, such as particles from a slice.
    #[inline]
    pub fn draw_all(&mut self, draws: impl IntoIterator<Item = impl Drawable>) {
        draws.into_iter().for_each(|draw| draw.draw_on(self));
    }

    /// A sprite's size in pixels, before any cropping.
    pub fn size_of(&self, sprite: impl Into<Sprite>) -> Result<UVec2> {
        Ok(self.assets.sprite(sprite.into())?.size)
    }

    #[inline]
    pub(crate) fn assets(&self) -> &'a Assets {
        self.assets
    }

    /// Notes a failure, to be reported with the frame.
    #[inline]
    pub(crate) fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.list.fail(|| error)).ok()
    }

    #[cold]
    pub(crate) fn invalid(&mut self, message: impl FnOnce() -> String) {
        self.list.fail(|| Error::Invalid(message()));
    }
}
