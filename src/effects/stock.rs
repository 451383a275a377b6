//! Ties a struct of parameters to its stock shader. Names are looked up once in a process.

use std::sync::OnceLock;

use crate::shader::{Program, STOCK_NAMES};
use crate::{Canvas, Result, Sampler, Sampling, Shader, Shaping, Sprite, Uniform, UniformValue};

/// A stock shader, and the names of the uniforms and samplers that an effect sets, in its order.
pub(super) struct Names {
    shader: &'static str,
    parameters: &'static [&'static str],
    indices: OnceLock<Indices>,
}

/// The same for every renderer, since they share the embedded programs.
struct Indices {
    shader: usize,
    parameters: Box<[usize]>,
    premultiplied: Option<usize>,
}

impl Names {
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
            shader: STOCK_NAMES.iter().position(|name| *name == self.shader)?,
            parameters: self.parameters.iter().map(index).collect::<Option<_>>()?,
            premultiplied: interface.uniform_index("u_premultiplied"),
        })
    }
}

/// One uniform or sampler of a stock shader, about to be set.
pub(super) struct Place<'c, 'a> {
    canvas: &'c mut Canvas<'a>,
    shader: Shader,
    index: usize,
}

impl Place<'_, '_> {
    #[inline]
    fn uniform<T: ?Sized>(&mut self, ty: crate::shader::UniformType, array: bool) -> Option<Uniform<T>> {
        let info = &self.canvas.assets.shaders[self.shader];
        self.canvas.check(Uniform::new(self.shader, info, Some(self.index), ty, array))
    }
}

/// A value that a uniform or sampler can take.
pub(super) trait Parameter {
    fn set(self, place: Place<'_, '_>);
}

impl<T: UniformValue> Parameter for T {
    #[inline]
    fn set(self, mut place: Place<'_, '_>) {
        if let Some(uniform) = place.uniform(T::TYPE, false) {
            place.canvas.set(uniform, self);
        }
    }
}

impl<T: UniformValue> Parameter for &[T] {
    fn set(self, mut place: Place<'_, '_>) {
        if let Some(uniform) = place.uniform(T::TYPE, true) {
            place.canvas.set_array(uniform, self);
        }
    }
}

impl Parameter for (Sprite, Sampling) {
    fn set(self, Place { canvas, shader, index }: Place<'_, '_>) {
        let sampler = Sampler::new(shader, &canvas.assets.shaders[shader], Some(index));
        canvas.set_texture(sampler, self.0, self.1);
    }
}

/// Takes an effect's parameters, in the order of its [`Names`].
pub(super) struct Writer<'c, 'a> {
    canvas: &'c mut Canvas<'a>,
    shader: Shader,
    indices: &'static [usize],
}

impl Writer<'_, '_> {
    #[inline]
    pub fn next(&mut self, value: impl Parameter) {
        if let Some(&index) = self.indices.split_off_first() {
            value.set(Place { canvas: self.canvas, shader: self.shader, index });
        }
    }
}

/// A stock shader's parameters. [`stock!`] implements it.
pub(super) trait Stock {
    fn names() -> &'static Names;

    fn write(&self, writer: &mut Writer<'_, '_>);
}

/// What an effect asks besides its uniforms.
pub(super) trait Needs {
    /// Refuses parameters that are past the shader's limits.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn shaping(&self) -> Option<Shaping> {
        None
    }
}

impl Canvas<'_> {
    /// Bad parameters are noted, and leave the built-in shader.
    #[inline]
    pub(super) fn set_stock<S: Stock + Needs>(&mut self, effect: &S, premultiplied: bool) {
        if self.check(effect.check()).is_none() {
            return self.reset_shader();
        }
        let indices = S::names().indices();
        let shader = self.assets.stock[indices.shader];
        self.set_shader(shader);
        self.set_shaping(effect.shaping());
        effect.write(&mut Writer { canvas: self, shader, indices: &indices.parameters });
        if let Some(index) = indices.premultiplied {
            premultiplied.set(Place { canvas: self, shader, index });
        }
    }
}

/// Says which stock shader a type draws with, and what each uniform and sampler gets from it.
macro_rules! stock {
    (
        $type:ty => $shader:literal,
        |$this:pat_param| $(let $local:ident = $worked_out:expr;)? { $($name:ident: $value:expr),* $(,)? }
    ) => {
        impl $crate::effects::stock::Stock for $type {
            #[inline]
            fn names() -> &'static $crate::effects::stock::Names {
                use $crate::effects::stock::Names;
                static NAMES: Names = Names::new($shader, &[$(stringify!($name)),*]);
                &NAMES
            }

            #[inline]
            fn write(&self, _writer: &mut $crate::effects::stock::Writer<'_, '_>) {
                let $this = self;
                $(let $local = $worked_out;)?
                $(_writer.next($value);)*
            }
        }
    };
}

/// Like [`stock!`], for a type that is an [`Effect`](super::Effect).
macro_rules! effect {
    ($type:ty => $($rest:tt)*) => {
        $crate::effects::stock::stock!($type => $($rest)*);

        impl $crate::effects::Effect for $type {
            #[inline]
            fn set_on(&self, canvas: &mut $crate::Canvas<'_>) {
                canvas.set_stock(self, false);
            }
        }
    };
}
pub(super) use {effect, stock};
