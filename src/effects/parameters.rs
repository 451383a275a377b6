//! Ties a struct of parameters to its stock shader, on a canvas or in a post pass.

use crate::Result;
use crate::assets::{Shader, ShaderInfo, Sprite};
use crate::canvas::{Canvas, Sampler, Shaping, Uniform, UniformPlace, UniformValue};
use crate::post::{Pass, Steps};
use crate::shader::{Program, STOCK_NAMES, UniformType};
use crate::types::Sampling;

/// A stock shader's parameters. [`effect!`] implements it.
pub(super) trait Stock {
    const SHADER: &'static str;

    fn write(&self, to: &mut impl ParameterSink);

    /// Refuses parameters that are past the shader's limits.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The margin or grid that its sprites need.
    fn shaping(&self) -> Option<Shaping> {
        None
    }

    /// Adds it as one pass over its input, drawn by this stock shader.
    fn add_as_pass(&self, steps: &mut Steps<'_>, shader: &str, sampling: Sampling) -> Result<()> {
        self.check()?;
        steps.begin_chain();
        add_pass(steps, shader, |mut pass| {
            self.write(&mut pass);
            pass.sampling(sampling)
        });
        Ok(())
    }
}

/// Where a stock shader is, and the uniforms and samplers that an effect sets, in its order. They are looked up once
/// in a process, since all renderers share the embedded programs.
pub(super) struct Indices {
    shader: usize,
    parameters: Box<[UniformPlace]>,
}

impl Indices {
    pub fn of(shader: &str, parameters: &[&str]) -> Self {
        let program = Program::stock(shader).expect("an effect names a stock shader");
        let interface = program.interface();
        let uniform = |name| Some(UniformPlace::of(interface, interface.uniform_index(name)?));
        let sampler = |name| Some(UniformPlace { index: interface.sampler_index(name)? as u32, word: 0 });
        let place = |&name| uniform(name).or_else(|| sampler(name)).expect("the shader declares it");
        let parameters = parameters.iter().map(place).collect();
        Self { shader: stock_index(shader), parameters }
    }
}

fn stock_index(shader: &str) -> usize {
    STOCK_NAMES.iter().position(|name| *name == shader).expect("an effect names a stock shader")
}

/// Takes an effect's parameters, in the order of its [`Indices`].
pub(super) trait ParameterSink {
    fn value<T: UniformValue>(&mut self, name: &str, value: T);
    fn array<T: UniformValue>(&mut self, name: &str, values: &[T]);
    fn texture(&mut self, name: &str, texture: (Sprite, Sampling));
}

/// A shader's values on a canvas. It goes by position, since sprites set effects by the thousand.
struct OnCanvas<'c, 'a> {
    canvas: &'c mut Canvas<'a>,
    shader: Shader,
    info: &'a ShaderInfo,
    places: &'static [UniformPlace],
}

impl OnCanvas<'_, '_> {
    #[inline(always)]
    fn next_place(&mut self) -> UniformPlace {
        *self.places.split_off_first().expect("an effect names all its parameters")
    }

    #[inline(always)]
    fn next_uniform<T: ?Sized>(&mut self, ty: UniformType) -> Uniform<T> {
        let place = self.next_place();
        debug_assert_eq!(self.info.interface().uniforms[place.index as usize].ty, ty);
        Uniform::at(self.shader, self.info.stamp, place)
    }
}

impl ParameterSink for OnCanvas<'_, '_> {
    #[inline(always)]
    fn value<T: UniformValue>(&mut self, _: &str, value: T) {
        let uniform = self.next_uniform(T::TYPE);
        self.canvas.set(uniform, value);
    }

    #[inline(always)]
    fn array<T: UniformValue>(&mut self, _: &str, values: &[T]) {
        let uniform = self.next_uniform(T::TYPE);
        self.canvas.set_array(uniform, values);
    }

    #[inline(always)]
    fn texture(&mut self, _: &str, (sprite, sampling): (Sprite, Sampling)) {
        let index = self.next_place().index as usize;
        self.canvas.set_texture(Sampler::new(self.shader, self.info, Some(index)), sprite, sampling);
    }
}

impl ParameterSink for Pass {
    fn value<T: UniformValue>(&mut self, name: &str, value: T) {
        self.set_uniform(name, &[value], false);
    }

    fn array<T: UniformValue>(&mut self, name: &str, values: &[T]) {
        self.set_uniform(name, values, true);
    }

    fn texture(&mut self, name: &str, (sprite, sampling): (Sprite, Sampling)) {
        self.set_texture(name, sprite.into(), sampling);
    }
}

/// Bad parameters are noted, and leave the built-in shader.
#[inline]
pub(super) fn set_on_canvas(canvas: &mut Canvas<'_>, effect: &impl Stock, indices: &'static Indices) {
    if canvas.check(effect.check()).is_none() {
        return canvas.reset_shader();
    }

    let shader = canvas.assets().stock[indices.shader];
    canvas.set_shader(shader);
    canvas.set_shaping(effect.shaping());
    let info = &canvas.assets().shaders[shader];
    effect.write(&mut OnCanvas { canvas, shader, info, places: &indices.parameters });
}

/// Appends a pass of a stock shader to the chain that was begun last. `fill` must set all its uniforms.
pub(super) fn add_pass(steps: &mut Steps<'_>, shader: &str, fill: impl FnOnce(Pass) -> Pass) {
    steps.add_recycled_pass(steps.assets().stock[stock_index(shader)], fill);
}

/// Declares the parameters of an effect that has a default for each.
macro_rules! parameters {
    ($(#[$doc:meta])* pub struct $name:ident $fields:tt) => {
        $crate::types::with_defaults! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq)]
            #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
            pub struct $name $fields
        }
    };
}

/// Makes a type an [`Effect`](super::Effect). It names the stock shader, and the fields that go as they are to the
/// uniforms of their names, so `speed` to `u_speed`. Optionally, it then works out further uniforms and samplers,
/// each after the method of [`ParameterSink`] that takes it, and gives [`Stock::check`] and [`Stock::shaping`].
macro_rules! effect {
    (
        $type:ty => $shader:literal { $($field:ident),* }
        $(, |$this:ident| $(let $local:ident = $worked_out:expr;)? { $($kind:ident $name:ident = $value:expr),* $(,)? })?
        $(, check: |$checked:ident| $check:expr)? $(, shaping: |$shaped:ident| $shaping:expr)?
    ) => {
        impl $crate::effects::parameters::Stock for $type {
            const SHADER: &'static str = $shader;

            #[inline]
            fn write(&self, _to: &mut impl $crate::effects::parameters::ParameterSink) {
                $(_to.value(concat!("u_", stringify!($field)), self.$field);)*
                $(
                    let $this = self;
                    $(let $local = $worked_out;)?
                    $(_to.$kind(stringify!($name), $value);)*
                )?
            }

            $(fn check(&self) -> $crate::Result<()> {
                let $checked = self;
                $check
            })?

            $(fn shaping(&self) -> Option<$crate::canvas::Shaping> {
                let $shaped = self;
                Some($shaping)
            })?
        }

        impl $crate::effects::Effect for $type {
            #[cfg_attr(not(debug_assertions), inline)]
            fn set_on(&self, canvas: &mut $crate::canvas::Canvas<'_>) {
                use $crate::effects::parameters::{Indices, set_on_canvas};
                const NAMES: &[&str] = &[$(concat!("u_", stringify!($field)),)* $($(stringify!($name),)*)?];
                static INDICES: std::sync::LazyLock<Indices> = std::sync::LazyLock::new(|| Indices::of($shader, NAMES));
                set_on_canvas(canvas, self, &INDICES);
            }
        }
    };
}

/// Makes effects that are one pass over their input into post [steps](crate::Step).
macro_rules! post_steps {
    ($($type:ty),* $(,)?) => {$(
        impl $crate::post::Step for $type {
            fn add_to(&self, steps: &mut $crate::post::Steps<'_>) -> $crate::Result<()> {
                use $crate::effects::parameters::Stock;
                self.add_as_pass(steps, Self::SHADER, $crate::types::Sampling::NEAREST)
            }
        }
    )*};
}
pub(super) use {effect, parameters, post_steps};
