//! The [`Canvas`], which turns draws and settings into a command list.

mod batch;
mod draw_list;
pub(crate) mod effect;
mod effect_on_target;
mod fork;
mod old_shaders;
mod settings;
pub mod shapes;
mod shaping;
mod sprite_shape;
mod state;
mod surface_contents;
mod target;
mod text;
mod tiling;
mod uniform;
mod values;

pub use draw_list::DrawList;
pub use settings::{Canvas, Drawable};
pub use shaping::{Grid, Shaping};
pub(crate) use sprite_shape::Shape;
pub use state::{ShadertoyAlpha, State};
pub(crate) use target::PassOptions;
pub use tiling::{NineSlice, Panel, Tiled};
pub use uniform::{Sampler, Uniform, UniformValue};
pub(crate) use values::Binding;
