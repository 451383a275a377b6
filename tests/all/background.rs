//! Compiling off the frame. On a software driver that is done only if a number of threads is given.

use ashfx::ash::vk::{Format as F, SampleCountFlags as Samples};
use ashfx::effects::Outline;
use ashfx::glam::{Vec2, vec2};
use ashfx::shader::{Program, Source, Spirv};
use ashfx::*;
use shaderc::ShaderKind;

use crate::common::*;
use crate::embedding::{halves, solid};
use crate::engine::Engine;
use crate::engine_pass::EnginePass;

const SIZE: (u32, u32) = (24, 16);
const TINT: &str = "varying vec2 v_vTexcoord; varying vec4 v_vColour; uniform float u_gain;
    void main() { gl_FragColor = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord).gbra * vec4(u_gain, 0.5, 0.9, 1.0); }";

fn options(compile_threads: u32) -> RendererOptions {
    RendererOptions { page_size: 256, compile_threads, ..RendererOptions::default() }
}

fn add_tint(renderer: &mut Renderer) -> Shader {
    let shader =
        renderer.add_shader(Program::gamemaker(None, Source::new("tint.fsh", TINT)).unwrap()).unwrap();
    renderer.set_uniform(shader, "u_gain", &[0.7]).unwrap();
    shader
}

/// A target's format, and what to draw on it.
type Way<'a> = (Format, &'a dyn Fn(&mut Canvas));

struct Game {
    rig: Rig,
    shader: Shader,
    sprite: Sprite,
    layer: Layer,
}

impl Game {
    fn new(compile_threads: u32) -> Self {
        let mut rig = Rig::with(options(compile_threads));
        let sprite =
            rig.sprite((8, 8), |x, y| fastrand::Rng::with_seed(u64::from(y << 8 | x)).u32(..).to_le_bytes());
        let layer = rig.create_layer([sprite.at((3.0, 2.0))]).unwrap();
        rig.add_offscreen(SIZE, OutputOptions::default()).unwrap();
        rig.set_post_options(PostOptions { merge: true, compute: Compute::Always });
        Self { shader: add_tint(&mut rig), rig, sprite, layer }
    }

    /// Each of many ways to draw, on a picture of its own.
    fn pictures(&mut self) -> Vec<Picture> {
        let Self { rig, shader, sprite, layer } = self;
        let (shader, sprite, layer, font) = (*shader, *sprite, *layer, rig.default_font());
        let corners = [vec2(0.0, 0.0), vec2(20.0, 1.0), vec2(2.0, 15.0)];
        let corners = corners.map(|corner| Vertex::new(corner, Colour::WHITE, corner / 20.0));
        let in_turn = |canvas: &mut Canvas, blends: &[Blend]| {
            for (index, &blend) in blends.iter().cycle().take(6).enumerate() {
                canvas.set_blend(blend);
                canvas.draw(sprite.at(Vec2::splat(2.0 * index as f32)));
            }
        };
        let draws: [Way; _] = [
            (Format::Rgba8, &|it| in_turn(it, &[Blend::BM_ADD, Blend::OFF])),
            (Format::Rgba8, &|it| in_turn(it, &[Blend::NORMAL, Blend::SCREEN, Blend::ERASE])),
            (Format::Rgba16Float, &|it| in_turn(it, &[Blend::NORMAL, Blend::ADD])),
            (Format::Rgba8, &|it| it.draw(sprite.at(Vec2::splat(-30.0)).scaled(40.0))),
            (Format::Rgba8, &|it| it.cover(sprite)),
            (Format::Rgba8, &|it| it.draw(font.text("Hi"))),
            (Format::Rgba8, &|it| it.draw(layer)),
            (Format::Rgba8, &|it| {
                it.draw(Vertices::new(Vertex::format(), Primitive::TriangleStrip, &corners))
            }),
            (Format::Rgba8, &|it| {
                it.set_effect(Outline::default());
                it.set_depth_test(Some(DepthTest::default()));
                it.draw(sprite.at((4.0, 4.0)));
            }),
        ];
        let picture = |(format, draw): Way| {
            let surface = rig.create_surface_with(SIZE, SurfaceOptions::default().format(format)).unwrap();
            let mut canvas = rig.canvas_on(surface);
            canvas.set_shader(shader);
            draw(&mut canvas);
            let picture = rig.read(surface);
            assert!(picture.count(|pixel| pixel != CLEAR) > 4);
            picture
        };
        draws.map(picture).into()
    }

    /// Three passes that can merge, and whether they did.
    fn processed(&mut self) -> (Picture, bool) {
        let rig = &mut self.rig;
        let [source, target] = [(); 2].map(|()| {
            rig.create_surface_with(SIZE, SurfaceOptions { storage: true, ..Default::default() }).unwrap()
        });
        let mut canvas = rig.canvas_on(source);
        canvas.set_shader(self.shader);
        canvas.cover(self.sprite);
        rig.post_process(source, target, &[self.shader; 3]).unwrap();
        (rig.read(target), rig.post_report()[2].merged().is_ok())
    }
}

#[test]
fn no_first_use_waits_and_nothing_shows() {
    let (mut game, mut alone) = (Game::new(3), Game::new(1));
    let (wanted, (wanted_post, true)) = (alone.pictures(), alone.processed()) else {
        panic!("not merged at once")
    };
    let (mut merges, mut pipelines) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        game.rig.finish_compiling();
        pipelines.push(game.rig.memory().pipelines);
        game.pictures().iter().zip(&wanted).for_each(|(picture, wanted)| picture.expect_like(wanted, 0));
        let (picture, merged) = game.processed();
        picture.expect_like(&wanted_post, 0);
        merges.push(merged);
    }
    assert_eq!((game.rig.memory().pipelines_created, merges[0], merges[2]), (0, false, true));
    assert!(pipelines[1] > pipelines[0] + wanted.len(), "no special pipelines came: {pipelines:?}");
    assert_eq!(alone.rig.memory().pipelines as u64, alone.rig.memory().pipelines_created);
}

#[test]
fn shaders_and_renderers_can_go_while_they_are_compiled() {
    let mut rig = Rig::with(options(3));
    let (red, shaders) = (rig.solid((2, 2), RED), [(); 2].map(|()| add_tint(&mut rig)));
    rig.finish_compiling();
    let draw = |rig: &mut Rig, shader| {
        rig.paint((2, 2), |canvas| {
            canvas.set_shader(shader);
            canvas.draw(red.at(Vec2::ZERO));
        })
    };
    // Each draw starts a special pipeline. The new shader takes the id of the freed one.
    draw(&mut rig, shaders[0]).expect(0, 0, [0, 0, 230, 255]);
    rig.free_shader(shaders[0]).unwrap();
    rig.wait_until_idle().unwrap();
    let green = rig.fragment("void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }");
    draw(&mut rig, green).expect(0, 0, GREEN);
    draw(&mut rig, shaders[1]).expect(0, 0, [0, 0, 230, 255]);
    let program = rig.program(green).unwrap().clone();
    rig.replace_shader(shaders[1], program).unwrap();
    draw(&mut rig, shaders[1]).expect(0, 0, GREEN);
}

#[test]
fn a_host_may_destroy_its_render_pass_between_any_two_calls() {
    let engine = Engine::bare();
    // SAFETY: the engine outlives the renderer.
    let mut renderer = Renderer::new(&unsafe { Device::adopt(engine.loan()) }.unwrap(), options(3)).unwrap();
    let new_pass =
        || EnginePass::new(&engine, &[F::R8G8B8A8_UNORM, F::R16G16B16A16_SFLOAT], (8, 4), Samples::TYPE_1);
    let (red, output) =
        (solid(&mut renderer, RED), new_pass().add_output(&mut renderer, 0, Encoding::default()).unwrap());
    renderer.finish_compiling();
    for frames in [1, 2] {
        let pass = new_pass();
        pass.describe(&mut renderer, output, 0).unwrap();
        for frame in 0..frames {
            (0..frame).for_each(|_| renderer.finish_compiling());
            let pictures = pass.frame(&mut renderer, |frame| frame.gui().draw(red.at((4.0, 0.0))));
            pictures.unwrap()[0].expect_all(halves(GREEN, RED));
        }
    }
    assert_eq!(renderer.memory().pipelines_created, 0);
}

#[test]
fn ready_spirv_is_not_paired_with_a_vertex_stage_that_no_draw_asks_for() {
    let module = |kind, code: &str| {
        let code = format!("#version 450\n{code}");
        shaderc::Compiler::new().unwrap().compile_into_spirv(&code, kind, "own", "main", None).unwrap()
    };
    let vertex = module(
        ShaderKind::Vertex,
        "layout(location = 0) in uvec4 placement; layout(location = 1) in uvec4 look;
        layout(location = 9) out vec4 ink;
        void main() {
            ink = vec4(0, any(notEqual(placement, look)), 0, 1);
            gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0, 0, 1);
        }",
    );
    let fragment = module(
        ShaderKind::Fragment,
        "layout(location = 9) in vec4 ink; layout(location = 0) out vec4 colour; void main() { colour = ink; }",
    );
    let (fragment, sprite_vertex) = (fragment.as_binary(), Some(vertex.as_binary()));
    let spirv = Spirv { name: "for sprites", fragment, sprite_vertex, ..Spirv::default() };
    let mut rig = Rig::with(options(3));
    // SAFETY: its two stages fit each other and read nothing, and it draws only sprites.
    let (shader, white) = (rig.compiled(unsafe { Program::from_foreign_spirv(&spirv) }), rig.white());
    rig.finish_compiling();
    assert_eq!(rig.memory().pipelines, 0);
    let picture = rig.paint((2, 2), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(white.at(Vec2::ZERO));
    });
    picture.expect_all(|_, _| GREEN);
}

#[test]
fn a_shader_with_several_outputs_is_not_guessed_for_one_target() {
    let mut rig = Rig::with(options(3));
    rig.fragment("void main() { gl_FragData[0] = v_vColour; gl_FragData[1] = v_vColour.bgra; }");
    rig.finish_compiling();
    assert_eq!(rig.memory().pipelines, 0);
    rig.fragment("void main() { gl_FragColor = v_vColour.bgra; }");
    rig.finish_compiling();
    assert!(rig.memory().pipelines > 0);
}
