//! The stock effects, by name.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::prelude::*;
use crate::effects::*;
use crate::{Colour, Grid, Step};

/// One parameter of a stock effect, under its name in docs/effects.md.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AshfxParameter {
    pub name: *const c_char,
    /// A number, a vector, or a colour as RGBA from 0 to 1. A `grid` is the side of a cell in pixels, or else columns
    /// and rows. `neighbours` is 4 or 8; `luma` is 0 for Mean, 1 for Ntsc or 2 for Rec709; and `curve` is 0 for
    /// Shoulder, 1 for Reinhard or 2 for Filmic.
    pub value: [f32; 4],
}

/// The type of a parameter.
trait Value: Sized {
    fn of(numbers: Vec4) -> Option<Self>;
}

macro_rules! values {
    ($($ty:ty = |$numbers:ident| $value:expr;)*) => {$(
        impl Value for $ty {
            fn of($numbers: Vec4) -> Option<Self> {
                $value
            }
        }
    )*};
}

fn choice<T: Copy>(all: &[T], number: f32) -> Option<T> {
    all.iter().enumerate().find(|&(place, _)| place as f32 == number).map(|(_, &chosen)| chosen)
}

values! {
    f32 = |numbers| Some(numbers.x);
    Vec2 = |numbers| Some(numbers.xy());
    Vec3 = |numbers| Some(numbers.xyz());
    Colour = |numbers| Some(numbers.into());
    Grid = |numbers| Some(given(numbers.y).map_or(Grid::Pixels(numbers.x), |rows| Grid::Cells(numbers.x as u16, rows as u16)));
    Luma = |numbers| choice(&[Luma::Mean, Luma::Ntsc, Luma::Rec709], numbers.x);
    ToneCurve = |numbers| choice(&[ToneCurve::Shoulder, ToneCurve::Reinhard, ToneCurve::Filmic], numbers.x);
    Neighbours = |numbers| choice(&[Neighbours::Four, Neighbours::Eight], numbers.x / 4.0 - 1.0);
}

/// An effect as each of the things that it can be.
pub(super) type Roles<'a> = (Option<&'a dyn Effect>, Option<&'a dyn Step>);

fn both(it: &(impl Effect + Step)) -> Roles<'_> {
    (Some(it), Some(it))
}

fn on_sprites(it: &impl Effect) -> Roles<'_> {
    (Some(it), None)
}

fn as_step(it: &impl Step) -> Roles<'_> {
    (None, Some(it))
}

/// Makes the effect of this name, and lends it to `run`.
pub(super) unsafe fn with_effect(
    name: &str,
    parameters: &[AshfxParameter],
    run: impl FnOnce(Roles<'_>) -> Result<()>,
) -> Result<()> {
    macro_rules! by_name {
        ($($roles:ident $ty:ident::$new:ident $arguments:tt { $($field:ident $([$index:literal])?),* })*) => {
            match name {
                $(stringify!($ty) => {
                    let mut effect = $ty::$new $arguments;
                    for parameter in parameters {
                        // SAFETY: the contract.
                        let field = unsafe { text(parameter.name, "a parameter's name") }?;
                        finite(&parameter.value, field)?;
                        let bad = || invalid(format_args!("`{field}` of {name} cannot be {}", parameter.value[0]));
                        match field {
                            $(concat!(stringify!($field) $(, "[", $index, "]")?) => {
                                effect.$field $([$index])? = Value::of(parameter.value.into()).ok_or_else(bad)?;
                            })*
                            _ => return Err(unknown("parameter", field, &[$(concat!(stringify!($field) $(, "[", $index, "]")?)),*])),
                        }
                    }
                    run($roles(&effect))
                })*
                _ => Err(unknown("effect", name, &[$(stringify!($ty)),*])),
            }
        };
    }
    by_name! {
        both ColourOverlay::default() { colour, amount }
        both Greyscale::default() { luma, amount }
        both Handheld::default() { shades[0], shades[1], shades[2], shades[3], dither }
        both ColourGrade::default() { brightness, contrast, saturation, gamma, shadows, highlights }
        both ToneMap::default() { exposure, curve }
        both Rainbow::default() { section, speed, saturation, brightness, amount, direction }
        both Gradient::default() { from, to, direction, speed }
        both LightSweep::default() { colour, width, direction, seconds, pause }
        both Vignette::default() { colour, strength, start, end }
        both Scanlines::default() { spacing, strength, speed }
        both Magnifier::at(Vec2::ZERO) { centre, radius, zoom, rim, rim_width }
        both Blur::default() { radius }
        both Wave::default() { amplitude, wavelength, speed, grid }
        both Shockwave::at(Vec2::ZERO, 0.0) { centre, radius, width, strength, grid }
        on_sprites Outline::default() { colour, thickness, neighbours }
        on_sprites Wind::default() { lean, sway, wavelength, speed, grid }
        on_sprites Water::default() { amplitude, wavelength, speed, steepness, light, glint, grid }
        as_step Bloom::default() { threshold, radius, intensity, colour }
    }
}

fn unknown(what: &str, name: &str, known: &[&str]) -> Error {
    invalid(format_args!("there is no {what} `{name}`; there are {}", known.join(", ")))
}

/// Draws with a stock effect, such as "Outline", until the next one or `ashfx_reset_shader`. Parameters that are not
/// given have their defaults, and other values for them end no batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_set_effect(
    renderer: Option<&mut AshfxRenderer>,
    name: *const c_char,
    parameters: *const AshfxParameter,
    count: usize,
) -> AshfxStatus {
    // SAFETY: the contract.
    drawing(renderer, |canvas, _| unsafe {
        let name = text(name, "name")?;
        with_effect(name, array(parameters, count, "parameters")?, |(effect, _)| {
            canvas.set_effect(effect.ok_or_else(|| invalid(format_args!("{name} is only a post step")))?);
            Ok(())
        })
    })
}
