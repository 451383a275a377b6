//! How the plane that shapes lie in meets the viewport's pixels.

use glam::{DMat3, DVec2, DVec3, UVec2, Vec2, Vec4Swizzles};

use crate::canvas::State;
use crate::types::Rect;

/// See [`PlaneProjection::nudge`]. In pixels.
const NUDGE: DVec2 = DVec2::splat(1.0 / 64.0);

/// The map between the plane at the canvas's depth and the pixels of its viewport.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PlaneProjection {
    to_pixels: DMat3,
    to_plane: DMat3,
    /// Pixels to a unit, unless perspective makes that vary.
    magnification: Option<f32>,
    /// The [nudge](PlaneProjection::nudge), likewise.
    nudge: Option<Vec2>,
    /// The depth that it holds for, unless it holds for all.
    depth: Option<f32>,
}

impl PlaneProjection {
    pub fn new(state: &State) -> Self {
        let to_clip =
            state.camera.projection.as_dmat4() * state.camera.view.as_dmat4() * state.world.as_dmat4();
        let (per_depth, half) = (to_clip.z_axis.xyw(), state.viewport.size.as_dvec2() / 2.0);
        let origin = to_clip.w_axis.xyw() + per_depth * f64::from(state.depth);
        let to_pixels = DMat3::from_scale_angle_translation(half, 0.0, half)
            * DMat3::from_cols(to_clip.x_axis.xyw(), to_clip.y_axis.xyw(), origin);
        let mut plane = Self {
            to_pixels,
            to_plane: to_pixels.inverse_or_zero(),
            magnification: None,
            nudge: None,
            depth: (per_depth.length_squared() != 0.0).then_some(state.depth),
        };
        if (to_pixels.x_axis.z, to_pixels.y_axis.z) == (0.0, 0.0) {
            // Inverting can leave this a rounding error away from 1.
            plane.to_plane.z_axis.z = to_pixels.z_axis.z.recip();
            plane.magnification = Some(plane.magnification_at(Vec2::ZERO));
            plane.nudge =
                Some(((plane.to_plane * NUDGE.extend(0.0)).truncate() * to_pixels.z_axis.z).as_vec2());
        }
        plane
    }

    #[inline]
    pub fn holds_at(&self, depth: f32) -> bool {
        self.depth.is_none_or(|own| own == depth)
    }

    #[inline]
    pub fn pixel_of(&self, point: Vec2) -> DVec2 {
        project(&self.to_pixels, point.as_dvec2())
    }

    /// A point's pixel before the division by z, which is negative behind the eye.
    pub fn image_of(&self, point: Vec2) -> DVec3 {
        self.to_pixels * point.as_dvec2().extend(1.0)
    }

    #[inline]
    pub fn point_at(&self, pixel: DVec2) -> Vec2 {
        project(&self.to_plane, pixel).as_vec2()
    }

    /// The bounds of what a viewport of this size shows of the plane; `None` if it shows the horizon.
    pub fn visible(&self, viewport: UVec2) -> Option<Rect> {
        let corners = Rect::at(Vec2::ZERO, viewport.as_vec2()).corners().map(|corner| corner.as_dvec2());
        let sees_plane = corners.iter().all(|corner| (self.to_plane * corner.extend(1.0)).z > 0.0);
        sees_plane.then(|| Rect::around(corners.into_iter().map(|corner| self.point_at(corner))))
    }

    /// Pixels to a unit near a point, along the axis that is magnified more. Infinite behind the eye.
    #[inline]
    pub fn magnification(&self, near: Vec2) -> f32 {
        self.magnification.unwrap_or_else(|| self.magnification_at(near))
    }

    /// A step of 1/64 pixel right and down. An odd width at whole coordinates puts both edges on pixels'
    /// centres; after this step a line is centred on the pixels that its points name.
    #[inline]
    pub fn nudge(&self, near: Vec2) -> Vec2 {
        self.nudge.unwrap_or_else(|| self.point_at(self.pixel_of(near) + NUDGE) - near)
    }

    fn magnification_at(&self, point: Vec2) -> f32 {
        let image = self.image_of(point);
        let [x, y] = [self.to_pixels.x_axis, self.to_pixels.y_axis]
            .map(|axis| (axis.truncate() - image.truncate() * (axis.z / image.z)).length());
        (x.max(y) / image.z.max(0.0)) as f32
    }
}

#[inline]
fn project(matrix: &DMat3, point: DVec2) -> DVec2 {
    let image = *matrix * point.extend(1.0);
    // Division is most of the cost, and only perspective needs it.
    if image.z == 1.0 { image.truncate() } else { image.truncate() / image.z }
}
