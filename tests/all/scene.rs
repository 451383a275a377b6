//! One scene that every kind of host must draw alike.

use ashfx::effects::{Bloom, Vignette};
use ashfx::glam::Vec2;
use ashfx::shader::{Program, Project, Source};
use ashfx::*;

use crate::common::*;

pub const SIZE: (u32, u32) = (96, 64);

/// Some of everything, over three frames so that a chain's past counts.
pub fn varied_scene(renderer: &mut Renderer) -> impl Fn(&mut Frame, u32) + use<> {
    let ball = image((16, 16), |x, y| [16 * x as u8, 16 * y as u8, 200, (8 * (x + y)) as u8]);
    let [ball, smooth] = [false, true].map(|mipmaps| {
        renderer.create_sprite(&ball, SpriteOptions { mipmaps, ..Default::default() }).unwrap()
    });
    let mut fragment = |main: &str| {
        let source = format!("varying vec2 v_vTexcoord; varying vec4 v_vColour; {main}");
        renderer.add_shader(Program::gamemaker(None, Source::new("test.fsh", source)).unwrap()).unwrap()
    };
    let negative = fragment(
        "void main() { vec4 c = texture2D(gm_BaseTexture, v_vTexcoord); gl_FragColor = vec4(1.0 - c.rgb, c.a); }",
    );
    let trail = fragment(
        "uniform sampler2D u_past;
         void main() { gl_FragColor = max(texture2D(gm_BaseTexture, v_vTexcoord), 0.75 * texture2D(u_past, v_vTexcoord)); }",
    );
    let chain = renderer
        .create_chain([Pass::new(trail).texture("u_past", PassInput::LastFrame(0), Sampling::NEAREST)])
        .unwrap();
    let toy =
        "void mainImage(out vec4 c, vec2 at) { c = vec4(at / iResolution.xy, float(iFrame) / 4.0, 1.0); }";
    let toy = Project::from_program(Program::shadertoy(Source::new("toy.glsl", toy)).unwrap()).unwrap();
    let (toy, backdrop) = (renderer.create_player(toy).unwrap(), renderer.create_surface(SIZE).unwrap());
    let sampled =
        renderer.create_surface_with((32, 32), SurfaceOptions { samples: 4, ..Default::default() }).unwrap();
    let corners = [(70.0, 30.0), (94.0, 34.0), (78.0, 60.0)].map(Vec2::from);
    let corners = corners.map(|at| Vertex::new(at, Colour::WHITE, (at - corners[0]) / 30.0));
    let mesh = renderer.create_mesh(Vertices::new(Vertex::format(), Primitive::Triangles, &corners)).unwrap();
    let font = renderer.default_font();
    move |frame, number| {
        let x = 12.0 * number as f32;
        frame.play(toy, backdrop).unwrap();
        frame.canvas_on(sampled).draw(ball.at((8.0 + x, 4.0)).rotated(30.0));
        let mut canvas = frame.canvas();
        canvas.clear(Colour::BLACK);
        canvas.draw(backdrop.at((0.0, 0.0)).alpha(0.5));
        canvas.draw_all([ball.at((x, 4.0)), sampled.at((50.0, 2.0)), smooth.at((4.0, 24.0)).scaled(0.4)]);
        canvas.draw(mesh.textured(smooth));
        canvas.set_blend(Blend::ADD);
        canvas.set_shader(negative);
        canvas.draw(ball.at((30.0 + x, 24.0)).scaled(2.0));
        frame.post(&[chain.step(), Bloom::default().step(), Vignette::default().step()]);
        let mut gui = frame.gui();
        gui.draw(
            shapes::rectangle(Rect::new(2.0, 42.0, 70.0, 20.0)).rounded(4.0).tinted(Colour::BLUE).alpha(0.5),
        );
        gui.draw(font.text("Score 12").at((4.0, 44.0)));
    }
}
