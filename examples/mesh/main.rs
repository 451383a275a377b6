//! A frozen mesh in a vertex layout of its own, with perspective, depth, culling and multisampling.
//! The floor is ordinary 2D shapes under a world matrix.
//!
//! The arrow keys move the camera.

#[path = "../common/mod.rs"]
mod common;

use std::f32::consts::{FRAC_PI_2, TAU};
use std::process::ExitCode;

use ashfx::bytemuck::{Pod, Zeroable};
use ashfx::glam::{Mat4, Quat, Vec2, Vec3, Vec4, vec2, vec3};
use ashfx::shader::{Program, Source};
use ashfx::window::{App, Context, KeyCode, WindowOptions};
use ashfx::*;

const RINGS: u32 = 504;
const SIDES: u32 = 28;
const BACKGROUND: Colour = Colour::hex(0x10121f);
const TRIM: Colour = Colour::hex(0x7f9cff);

/// A point on the curve, and the way out to the tube's skin. The vertex shader chooses the radius.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TubeVertex {
    centre: Vec3,
    normal: Vec3,
    tangent: Vec3,
    along: f32,
}

/// A trefoil, for `along` from 0 to 1.
fn trefoil(along: f32) -> Vec3 {
    let (twist, round) = (Vec2::from_angle(3.0 * TAU * along), Vec2::from_angle(2.0 * TAU * along));
    (round * (2.0 + twist.x)).extend(1.2 * twist.y)
}

fn create_knot(renderer: &mut Renderer) -> Result<Mesh> {
    let format = VertexFormat::builder()
        .position_3d()
        .normal()
        .named("in_Tangent", ElementType::Float3)
        .named("in_Along", ElementType::Float1)
        .build()?;
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for ring in 0..=RINGS {
        let along = ring as f32 / RINGS as f32;
        let tangent = (trefoil(along + 1e-3) - trefoil(along - 1e-3)) / 2e-3;
        let outwards = tangent.cross(Vec3::Z).normalize();
        for side in 0..SIDES {
            let normal =
                Quat::from_axis_angle(tangent.normalize(), TAU * side as f32 / SIDES as f32) * outwards;
            vertices.push(TubeVertex { centre: trefoil(along), normal, tangent, along });
            if ring < RINGS {
                let [a, b] = [side, (side + 1) % SIDES].map(|side| ring * SIDES + side);
                indices.extend([a, b, b + SIDES, a, b + SIDES, a + SIDES]);
            }
        }
    }
    renderer.create_mesh(Vertices::new(&format, Primitive::Triangles, &vertices).indexed(&indices))
}

struct Knot {
    mesh: Mesh,
    shader: Shader,
    eye: Uniform<Vec3>,
    /// The camera's angle round the knot, and its height.
    orbit: Vec2,
}

impl Knot {
    fn new(renderer: &mut Renderer) -> Result<Self> {
        let shader = renderer.add_shader(Program::gamemaker(
            Some(Source::new("knot.vsh", include_str!("knot.vsh"))),
            Source::new("knot.fsh", include_str!("knot.fsh")),
        )?)?;
        renderer.set_uniform(shader, "u_radius", &[0.52])?;
        renderer.set_uniform(
            shader,
            "u_floor_colour",
            &Vec4::from(BACKGROUND).truncate().as_dvec3().to_array(),
        )?;
        let eye = renderer.uniform(shader, "u_eye")?;
        Ok(Self { mesh: create_knot(renderer)?, shader, eye, orbit: vec2(0.0, 6.5) })
    }

    fn draw_knot(&self, canvas: &mut Canvas<'_>, world: Mat4, eye: Vec3) {
        canvas.scoped(|canvas| {
            canvas.set_shader(self.shader);
            canvas.set(self.eye, eye);
            canvas.set_world(world);
            canvas.set_depth_test(DepthTest::default());
            // A mirror reverses the winding.
            canvas.set_cull(if world.determinant() > 0.0 { Cull::CounterClockwise } else { Cull::Clockwise });
            canvas.draw(self.mesh);
        });
    }
}

fn draw_floor(canvas: &mut Canvas<'_>) {
    let clear = TRIM.with_alpha(0.0);
    canvas.draw(shapes::circle(Vec2::ZERO, 11.0).radial_colours(TRIM.with_alpha(0.22), clear));
    for (radius, alpha) in [(3.0, 0.7), (5.0, 0.45), (7.0, 0.25), (9.0, 0.1)] {
        canvas.draw(shapes::circle(Vec2::ZERO, radius).outlined(0.05).tinted(TRIM).alpha(alpha));
    }
    for spoke in (0..24u8).map(|step| Vec2::from_angle(TAU * f32::from(step) / 24.0)) {
        canvas.draw(
            shapes::line(3.0 * spoke, 10.0 * spoke).width(0.03).end_colours(TRIM.with_alpha(0.5), clear),
        );
    }
}

impl App for Knot {
    fn frame(&mut self, frame: &mut Frame<'_>, context: &mut Context) -> Result<()> {
        let (clock, font) = (frame.inputs(), frame.default_font());
        let key = |less, more| f32::from(context.input.held(more)) - f32::from(context.input.held(less));
        let steering =
            vec2(key(KeyCode::ArrowRight, KeyCode::ArrowLeft), key(KeyCode::ArrowDown, KeyCode::ArrowUp));
        self.orbit += steering * vec2(1.5, 8.0) * clock.time_delta;
        self.orbit.y = self.orbit.y.clamp(1.0, 16.0);
        let eye = Quat::from_rotation_y(self.orbit.x) * vec3(0.0, self.orbit.y, -15.0);
        let turn = Quat::from_rotation_y(0.4 * clock.time + 0.35) * Quat::from_rotation_z(FRAC_PI_2);
        let world = Mat4::from_rotation_translation(turn, vec3(0.0, 3.3, 0.0));

        let mut canvas = frame.canvas();
        let size = canvas.size().as_vec2();
        canvas.clear(BACKGROUND);
        canvas.scoped(|canvas| {
            canvas.set_camera(Camera::perspective(eye, vec3(0.0, 2.1, 0.0), Vec3::Y, 42.0, size.x / size.y));
            self.draw_knot(canvas, Mat4::from_scale(vec3(1.0, -1.0, 1.0)) * world, eye);
            canvas.set_world(Mat4::from_rotation_x(FRAC_PI_2));
            draw_floor(canvas);
            self.draw_knot(canvas, world, eye);
        });
        let caption = "in_Position  in_Normal  in_Tangent  in_Along";
        canvas.draw(font.text(caption).size(16.0).at((20.0, 18.0)).tinted(TRIM));
        Ok(())
    }
}

fn main() -> ExitCode {
    let mut options = WindowOptions::new("ashfx: mesh", (1120, 630));
    options.output.application.samples = 4;
    common::run(options, Knot::new)
}
