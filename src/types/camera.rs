//! View and projection matrices. Clip-space y is -1 at the top, and z runs 0 to 1.

use glam::camera::lh::{proj::directx, view};
use glam::{DMat2, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

/// GameMaker's default camera: its eye is this far in front of depth 0, and it sees as far again behind.
const EYE_DISTANCE: f32 = 16_000.0;
const NEAR: f32 = 1.0;
const FAR: f32 = 32_000.0;

/// Where the world is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Camera {
    /// From the world to the eye, which looks along +z.
    pub view: Mat4,
    /// From the eye to clip space.
    pub projection: Mat4,
}

impl Camera {
    /// Shows the room from (0, 0) to `size`: the default, with the target's size.
    pub fn pixels(size: impl Into<Vec2>) -> Self {
        let size = size.into();
        Self::centred(size / 2.0, size)
    }

    /// Shows `size` units of the room around `centre`.
    #[doc(alias = "centered")]
    pub fn centred(centre: impl Into<Vec2>, size: impl Into<Vec2>) -> Self {
        let scale = 2.0 / size.into();
        let mut projection = Mat4::from_diagonal(Vec4::new(scale.x, scale.y, 1.0 / (FAR - NEAR), 1.0));
        projection.w_axis.z = -NEAR / (FAR - NEAR);
        Self { view: Mat4::from_translation((-centre.into()).extend(EYE_DISTANCE)), projection }
    }

    /// Looks from `eye` at `target` in a left-handed world, with `up` towards the top of the screen.
    pub fn perspective(eye: Vec3, target: Vec3, up: Vec3, vertical_degrees: f32, aspect: f32) -> Self {
        let y_up = directx::perspective(vertical_degrees.to_radians(), aspect, NEAR, FAR);
        let projection = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0)) * y_up;
        Self { view: view::look_at_mat4(eye, target, up), projection }
    }

    /// Turned so that the picture rotates counter-clockwise about the middle of the view.
    #[must_use]
    pub fn rotated(self, degrees: f32) -> Self {
        Self { view: Mat4::from_rotation_z(-degrees.to_radians()) * self.view, ..self }
    }

    /// Magnified about the middle of the view.
    #[must_use]
    pub fn zoomed(self, factor: f32) -> Self {
        Self { projection: Mat4::from_scale(Vec3::new(factor, factor, 1.0)) * self.projection, ..self }
    }

    /// Far from the origin, multiplying by `to_clip` subtracts one huge `f32` from another, and the rounding moves
    /// sprites by whole pixels. This then gives a point in view to measure from, and its place in clip space.
    #[inline]
    pub(crate) fn far_anchor(&self, world: Mat4, to_clip: &[f32; 16]) -> Option<(Vec2, Vec4)> {
        if !Self::is_far(to_clip) {
            return None;
        }
        let exact = self.projection.as_dmat4() * self.view.as_dmat4() * world.as_dmat4();
        let plane = DMat2::from_cols(exact.x_axis.xy(), exact.y_axis.xy());
        let anchor = (plane.inverse_or_zero() * -exact.w_axis.xy()).round().as_vec2();
        let projected = (exact * anchor.as_dvec2().extend(0.0).extend(1.0)).as_vec4();
        projected.is_finite().then_some((anchor, projected))
    }

    /// Whether [`Self::far_anchor`] may give a point.
    #[inline]
    pub(crate) fn is_far(&[.., x, y, _, w]: &[f32; 16]) -> bool {
        /// In halves of the viewport. Nearer than this, rounding stays below a rasteriser's own.
        const FAR_AWAY: f32 = 16.0;
        (x.abs() > FAR_AWAY || y.abs() > FAR_AWAY) && w == 1.0
    }

    /// Where a point of the world shows, in pixels of a viewport of this size.
    pub fn to_screen(self, point: Vec3, viewport: Vec2) -> Vec2 {
        let clip = (self.projection.as_dmat4() * self.view.as_dmat4()).project_point3(point.as_dvec3());
        (clip.truncate().as_vec2() + 1.0) / 2.0 * viewport
    }

    /// The point at depth 0 that shows at a pixel of a viewport of this size.
    pub fn to_world(self, pixel: Vec2, viewport: Vec2) -> Vec2 {
        let to_world = (self.projection.as_dmat4() * self.view.as_dmat4()).inverse();
        let clip = (pixel / viewport * 2.0 - 1.0).as_dvec2();
        let [near, far] = [0.0, 1.0].map(|z| to_world.project_point3(clip.extend(z)));
        near.lerp(far, near.z / (near.z - far.z)).truncate().as_vec2()
    }
}
