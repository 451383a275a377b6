//! The exported macros. They expand in other crates, and so stand on the public API alone.

/// Declares a struct whose fields are uniforms, for [`Canvas::set_struct`](crate::Canvas::set_struct).
///
/// A field is a [`UniformValue`](crate::UniformValue) or an array of them. It sets the uniform of its own name, or else of the one after `=`.
///
/// ```no_run
/// use ashfx::glam::Vec2;
///
/// ashfx::uniform_struct! {
///     #[derive(Clone, Copy)]
///     struct Ripple {
///         u_centre: Vec2,
///         radius: f32 = "u_radius",
///     }
/// }
///
/// # fn draw(renderer: &mut ashfx::Renderer, shader: ashfx::Shader, surface: ashfx::Surface) -> ashfx::Result<()> {
/// let ripple = renderer.uniform_struct::<Ripple>(shader)?;
/// renderer.canvas_on(surface).set_struct(ripple, Ripple { u_centre: Vec2::ZERO, radius: 8.0 });
/// # Ok(()) }
/// ```
#[macro_export]
macro_rules! uniform_struct {
    (
        $(#[$attribute:meta])* $visibility:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visibility:vis $field:ident: $ty:ty $(= $uniform:literal)?),+ $(,)?
        }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$field_attribute])* $field_visibility $field: $ty,)+
        }

        impl $crate::UniformStruct for $name {
            const FIELDS: &'static [$crate::FieldInfo] =
                &[$($crate::FieldInfo::of::<$ty>([$($uniform,)? stringify!($field)][0]),)+];
            type Words = [u32; 0 $(+ $crate::FieldInfo::of::<$ty>("").words())+];
            type Places = [$crate::UniformPlace; [$(stringify!($field)),+].len()];

            #[inline(always)]
            fn words(self) -> Self::Words {
                let mut words: Self::Words = [0; _];
                let rest = &mut words[..];
                $(let rest = $crate::UniformField::write_field(&self.$field, rest);)+
                let _ = rest;
                words
            }
        }
    };
}
