//! Ties a struct of parameters to its stock shader, on a canvas or in a post pass.

use std::sync::OnceLock;

use crate::Result;
use crate::assets::{Shader, Sprite};
use crate::canvas::{Canvas, Sampler, Shaping, Uniform, UniformValue};
use crate::post::{Pass, Steps};
use crate::shader::{Program, STOCK_NAMES, UniformType};
use crate::types::Sampling;

/// A stock shader's parameters. [`effect!`] implements it.
pub(super) trait Stock {
    fn names() -> &'static ShaderNames;

    fn write(&self, to: &mut impl ParameterSink);

    /// Refuses parameters that are past the shader's limits.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The margin or grid that its sprites need.
    fn shaping(&self) -> Option<Shaping> {
        None
    }
}

/// A stock shader, and the uniforms and samplers that an effect sets, in its order.
pub(super) struct ShaderNames {
    pub shader: &'static str,
    parameters: &'static [&'static str],
    indices: OnceLock<Indices>,
}

/// Looked up once in a process, since all renderers share the embedded programs.
struct Indices {
    shader: usize,
    parameters: Box<[usize]>,
}

impl ShaderNames {
    pub const fn new(shader: &'static str, parameters: &'static [&'static str]) -> Self {
        Self { shader, parameters, indices: OnceLock::new() }
    }

    #[inline]
    fn indices(&self) -> &Indices {
        self.indices.get_or_init(|| self.look_up().expect("an effect's names are those of its shader"))
    }

    fn look_up(&self) -> Option<Indices> {
        let program = Program::stock(self.shader)?;
        let interface = program.interface();
        let index = |name: &&str| interface.uniform_index(name).or_else(|| interface.sampler_index(name));
        Some(Indices {
            shader: stock_index(self.shader),
            parameters: self.parameters.iter().map(index).collect::<Option<_>>()?,
        })
    }
}

fn stock_index(shader: &str) -> usize {
    STOCK_NAMES.iter().position(|name| *name == shader).expect("an effect names a stock shader")
}

/// Takes an effect's parameters, in the order of its [`ShaderNames`].
pub(super) trait ParameterSink {
    fn value<T: UniformValue>(&mut self, name: &str, value: T);
    fn array<T: UniformValue>(&mut self, name: &str, values: &[T]);
    fn texture(&mut self, name: &str, sprite: Sprite, sampling: Sampling);
}

/// What a uniform or sampler can take.
pub(super) trait Parameter {
    fn write(self, name: &str, to: &mut impl ParameterSink);
}

impl<T: UniformValue> Parameter for T {
    #[inline]
    fn write(self, name: &str, to: &mut impl ParameterSink) {
        to.value(name, self);
    }
}

impl<T: UniformValue> Parameter for &[T] {
    fn write(self, name: &str, to: &mut impl ParameterSink) {
        to.array(name, self);
    }
}

impl Parameter for (Sprite, Sampling) {
    fn write(self, name: &str, to: &mut impl ParameterSink) {
        to.texture(name, self.0, self.1);
    }
}

/// A shader's values on a canvas. It goes by position, since sprites set effects by the thousand.
struct OnCanvas<'c, 'a> {
    canvas: &'c mut Canvas<'a>,
    shader: Shader,
    indices: &'static [usize],
}

impl OnCanvas<'_, '_> {
    #[inline(always)]
    fn next_uniform<T: ?Sized>(&mut self, ty: UniformType, array: bool) -> Option<Uniform<T>> {
        let (info, index) = (&self.canvas.assets().shaders[self.shader], self.indices.split_off_first());
        self.canvas.check(Uniform::new(self.shader, info, index.copied(), ty, array))
    }
}

impl ParameterSink for OnCanvas<'_, '_> {
    #[inline(always)]
    fn value<T: UniformValue>(&mut self, _: &str, value: T) {
        if let Some(uniform) = self.next_uniform(T::TYPE, false) {
            self.canvas.set(uniform, value);
        }
    }

    fn array<T: UniformValue>(&mut self, _: &str, values: &[T]) {
        if let Some(uniform) = self.next_uniform(T::TYPE, true) {
            self.canvas.set_array(uniform, values);
        }
    }

    fn texture(&mut self, _: &str, sprite: Sprite, sampling: Sampling) {
        let (info, index) = (&self.canvas.assets().shaders[self.shader], self.indices.split_off_first());
        self.canvas.set_texture(Sampler::new(self.shader, info, index.copied()), sprite, sampling);
    }
}

impl ParameterSink for Pass {
    fn value<T: UniformValue>(&mut self, name: &str, value: T) {
        self.set_uniform(name, &[value], false);
    }

    fn array<T: UniformValue>(&mut self, name: &str, values: &[T]) {
        self.set_uniform(name, values, true);
    }

    fn texture(&mut self, name: &str, sprite: Sprite, sampling: Sampling) {
        self.set_texture(name, sprite.into(), sampling);
    }
}

/// Bad parameters are noted, and leave the built-in shader.
#[inline]
pub(super) fn set_on_canvas<S: Stock>(canvas: &mut Canvas<'_>, effect: &S) {
    if canvas.check(effect.check()).is_none() {
        return canvas.reset_shader();
    }
    let indices = S::names().indices();
    let shader = canvas.assets().stock[indices.shader];
    canvas.set_shader(shader);
    canvas.set_shaping(effect.shaping());
    effect.write(&mut OnCanvas { canvas, shader, indices: &indices.parameters });
}

/// Appends a pass of a stock shader to the chain that was begun last. `fill` must set all its uniforms.
pub(super) fn add_pass(steps: &mut Steps<'_>, shader: &str, fill: impl FnOnce(Pass) -> Pass) {
    steps.add_recycled_pass(steps.assets().stock[stock_index(shader)], fill);
}

/// Adds an effect as one pass over its input, drawn by this stock shader.
pub(super) fn add_step(
    steps: &mut Steps<'_>,
    effect: &impl Stock,
    shader: &str,
    sampling: Sampling,
) -> Result<()> {
    effect.check()?;
    steps.begin_chain();
    add_pass(steps, shader, |mut pass| {
        effect.write(&mut pass);
        pass.sampling(sampling)
    });
    Ok(())
}

/// Makes a type an [`Effect`](super::Effect): says which stock shader it draws with, what each uniform and
/// sampler gets from it, and optionally its [`Stock::check`] and [`Stock::shaping`].
macro_rules! effect {
    (
        $type:ty => $shader:literal,
        |$this:pat_param| $(let $local:ident = $worked_out:expr;)? { $($name:ident: $value:expr),* $(,)? }
        $(, check: $check:expr)? $(, shaping: $shaping:expr)?
    ) => {
        impl $crate::effects::parameters::Stock for $type {
            #[inline]
            fn names() -> &'static $crate::effects::parameters::ShaderNames {
                use $crate::effects::parameters::ShaderNames;
                static NAMES: ShaderNames = ShaderNames::new($shader, &[$(stringify!($name)),*]);
                &NAMES
            }

            #[inline]
            fn write(&self, _to: &mut impl $crate::effects::parameters::ParameterSink) {
                let $this = self;
                $(let $local = $worked_out;)?
                $($crate::effects::parameters::Parameter::write($value, stringify!($name), _to);)*
            }

            $(fn check(&self) -> $crate::Result<()> {
                let $this = self;
                $check
            })?

            $(fn shaping(&self) -> Option<$crate::canvas::Shaping> {
                let $this = self;
                Some($shaping)
            })?
        }

        impl $crate::effects::Effect for $type {
            #[inline]
            fn set_on(&self, canvas: &mut $crate::canvas::Canvas<'_>) {
                $crate::effects::parameters::set_on_canvas(canvas, self);
            }
        }
    };
}

/// Makes effects that are one pass over their input into post [steps](crate::Step).
macro_rules! post_steps {
    ($($type:ty),* $(,)?) => {$(
        impl $crate::post::Step for $type {
            fn add_to(&self, steps: &mut $crate::post::Steps<'_>) -> $crate::Result<()> {
                use $crate::effects::parameters::{Stock, add_step};
                add_step(steps, self, Self::names().shader, $crate::types::Sampling::NEAREST)
            }
        }
    )*};
}
pub(super) use {effect, post_steps};
