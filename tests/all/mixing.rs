//! Sprites that differ in shader, blend mode, scissor or grid share draw calls, and no pixel tells.

use std::time::Duration;

use ashfx::effects::{Greyscale, Outline, Wind};
use ashfx::glam::{Mat4, Vec2, vec2, vec3};
use ashfx::shader::{Program, Source};
use ashfx::*;
use fastrand::Rng;

use crate::common::*;

const SIZE: (u32, u32) = (96, 64);
const BLENDS: [Blend; 5] = [Blend::NORMAL, Blend::ADD, Blend::MULTIPLY, Blend::SCREEN, Blend::ERASE];

struct Props {
    sprites: [Sprite; 3],
    flash: (Shader, Uniform<f32>),
    /// Of other dialects, with a sampler, a discard, and derivatives.
    others: [Shader; 3],
}

impl Props {
    fn new(rig: &mut Rig) -> Self {
        let sprites = [(5, 7), (12, 9), (16, 16)].map(|size| {
            rig.sprite(size, |x, y| [40 + 13 * x as u8, 250 - 12 * y as u8, 90, (60 + 37 * (x + y)) as u8])
        });
        let flash = rig.fragment(
            "uniform float u_flash; void main() {
                gl_FragColor = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord) + vec4(u_flash, 0, 0, 0); }",
        );
        let cut = rig.fragment(
            "uniform sampler2D u_ink; void main() {
                if (texture2D(gm_BaseTexture, v_vTexcoord).a < 0.4) discard;
                gl_FragColor = texture2D(u_ink, vec2(0.5)) + vec4(0, 0, 40.0 * dFdx(v_vTexcoord.x), 0); }",
        );
        rig.set_texture(cut, "u_ink", sprites[1], Sampling::NEAREST).unwrap();
        let toy = "void mainImage(out vec4 c, vec2 p) { c = vec4(p / iResolution.xy, 0.5, 1); }";
        let toy = rig.compiled(Program::shadertoy(Source::new("toy.glsl", toy)));
        let vulkan =
            "#version 450\nlayout(location = 0) out vec4 c; void main() { c = vec4(0.2, 0.9, 0.1, 0.5); }";
        let vulkan = rig.compiled(Program::vulkan(None, Source::new("flat.frag", vulkan)));
        Self { sprites, flash: (flash, rig.uniform(flash, "u_flash").unwrap()), others: [cut, toy, vulkan] }
    }

    fn set_shader(&self, canvas: &mut Canvas, rng: &mut Rng) {
        match rng.usize(..7) {
            0 => {
                canvas.set_shader(self.flash.0);
                canvas.set(self.flash.1, rng.f32());
            }
            1 => canvas.set_effect(Wind::default()),
            2 => canvas.set_effect(Greyscale::default()),
            3 => canvas.reset_shader(),
            other => canvas.set_shader(self.others[other - 4]),
        }
    }

    /// Random sprites, each after `change`. With `apart`, a timed pass keeps each in a batch of its own.
    fn scene(&self, canvas: &mut Canvas, seed: u64, apart: bool, change: &dyn Fn(&mut Canvas, &mut Rng)) {
        let rng = &mut Rng::with_seed(seed);
        canvas.clear(Colour::rgb(90, 120, 60));
        canvas.set_inputs(Inputs { time: 0.7, ..Inputs::default() });
        for _ in 0..120 {
            change(canvas, rng);
            let sprite = self.sprites[rng.usize(..3)]
                .at(anywhere(rng))
                .rotated(*rng.choice(&[0.0, 0.0, 31.0]).unwrap());
            match apart {
                true => canvas.timed("apart", |canvas| canvas.draw(sprite)),
                false => canvas.draw(sprite),
            }
        }
    }
}

fn anywhere(rng: &mut Rng) -> Vec2 {
    vec2(rng.u32(..SIZE.0) as f32 - 4.0, rng.u32(..SIZE.1) as f32 - 4.0)
}

fn scissor(canvas: &mut Canvas, rng: &mut Rng) {
    let rect = PixelRect::new(rng.i32(-9..60), rng.i32(-9..40), rng.u32(..70), rng.u32(..50));
    canvas.set_scissor((rng.u8(..4) > 0).then_some(rect));
}

#[track_caller]
fn expect_near(picture: &Picture, want: &Picture, tolerance: u8) {
    for (index, (got, want)) in picture.0.bytes().iter().zip(want.0.bytes()).enumerate() {
        assert!(
            got.abs_diff(*want) <= tolerance,
            "channel {} of pixel {} is {got}, not {want}",
            index % 4,
            index / 4
        );
    }
}

/// Draws a scene until it takes at most this many draw calls, and holds every picture on the way against the first.
#[track_caller]
fn settle(rig: &mut Rig, draws: u32, scene: impl Fn(&mut Canvas)) -> Picture {
    let first = rig.paint(SIZE, &scene);
    for _ in 0..3000 {
        if rig.stats().draws <= draws {
            return first;
        }
        std::thread::sleep(Duration::from_millis(100));
        expect_near(&rig.paint(SIZE, &scene), &first, 0);
    }
    panic!("{:?}", rig.stats())
}

fn rig_with_threads(compile_threads: u32) -> Rig {
    Rig::with(RendererOptions { page_size: 256, compile_threads, ..Default::default() })
}

#[test]
fn blend_modes_scissors_and_grids_end_no_batch() {
    let mut rig = Rig::new();
    let props = Props::new(&mut rig);
    type Change<'a> = &'a dyn Fn(&mut Canvas, &mut Rng);
    let changes: [(Change, u8); 5] = [
        (&|canvas, rng| canvas.set_blend(BLENDS[rng.usize(..2)]), 0),
        // A second output is rounded where the two products of `MULTIPLY` would be.
        (&|canvas, rng| canvas.set_blend(BLENDS[rng.usize(..5)]), 3),
        (&scissor, 0),
        (&|canvas, rng| (canvas.set_blend(Blend::BM_ADD), scissor(canvas, rng)).1, 0),
        (
            &|canvas, rng| {
                (
                    canvas.set_effect(Wind::default()),
                    canvas.set_shaping(Shaping::grid(Grid::Cells(rng.u16(1..5), rng.u16(1..7)))),
                )
                    .1
            },
            0,
        ),
    ];
    for (seed, (change, tolerance)) in (0..).zip(changes) {
        let want = rig.paint(SIZE, |canvas| props.scene(canvas, seed, true, change));
        let picture = rig.paint(SIZE, |canvas| props.scene(canvas, seed, false, change));
        assert_eq!(rig.stats().draws, 1, "scene {seed}: {:?}", rig.stats());
        expect_near(&picture, &want, tolerance);
    }
}

#[test]
fn shaders_that_alternate_come_to_share_a_draw_call() {
    let mut rig = rig_with_threads(2);
    let props = Props::new(&mut rig);
    let change = |canvas: &mut Canvas, rng: &mut Rng| {
        props.set_shader(canvas, rng);
        canvas.set_blend(BLENDS[rng.usize(..2)]);
        scissor(canvas, rng);
    };
    let (draws, shaders) = (if rig.indexes_textures() { 1 } else { 120 }, rig.memory().shaders);
    let want = rig.paint(SIZE, |canvas| props.scene(canvas, 1, true, &change));
    expect_near(&settle(&mut rig, draws, |canvas| props.scene(canvas, 1, false, &change)), &want, 0);
    assert_eq!(rig.memory().shaders, shaders + usize::from(rig.indexes_textures()));

    // The link goes with a member, whose id the new code may get.
    for colour in ["vec4(0, 0, 1, 1)", "vec4(1, 0, 1, 0.5)"] {
        let code = format!("void main() {{ gl_FragColor = {colour}; }}");
        rig.replace_shader(props.others[2], Program::gamemaker(None, Source::new("new.fsh", code)).unwrap())
            .unwrap();
        let want = rig.paint(SIZE, |canvas| props.scene(canvas, 1, true, &change));
        assert_eq!(rig.memory().shaders, shaders);
        expect_near(&settle(&mut rig, draws, |canvas| props.scene(canvas, 1, false, &change)), &want, 0);
    }
}

#[test]
fn a_heavy_shader_stays_out_of_the_link() {
    let mut rig = rig_with_threads(2);
    let props = Props::new(&mut rig);
    let scene = |canvas: &mut Canvas| {
        for index in 0..90 {
            match index {
                45 => canvas.set_effect(Outline::default()),
                _ => canvas.set_shader((index % 2 == 0).then_some(props.flash.0)),
            }
            canvas.draw(props.sprites[2].at((20.0, 20.0)));
        }
    };
    let draws = if rig.indexes_textures() { 3 } else { 90 };
    settle(&mut rig, draws, scene);
    assert_eq!(rig.stats().draws, draws);
}

#[test]
fn a_link_is_cached_and_a_damaged_entry_is_made_again() {
    let folder = tempfile::tempdir().unwrap();
    let entries = || {
        let paths = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path());
        Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|extension| extension == "ashfx")))
    };
    let run = || {
        let cache_dir = Some(folder.path().to_owned());
        let mut rig = Rig::with(RendererOptions {
            page_size: 256,
            compile_threads: 2,
            cache_dir,
            ..Default::default()
        });
        let (red, is_linked) = (rig.solid((4, 4), RED), rig.indexes_textures());
        let picture = settle(&mut rig, if is_linked { 1 } else { 40 }, |canvas| {
            for _ in 0..20 {
                canvas.set_effect(Greyscale::default());
                canvas.draw(red.at((0.0, 0.0)));
                canvas.reset_shader();
                canvas.draw(red.at((2.0, 0.0)));
            }
        });
        picture.expect(3, 0, RED);
        assert_eq!(entries().is_empty(), !is_linked);
        Vec::from_iter(entries().iter().map(|path| std::fs::read(path).unwrap()))
    };
    let written = run();
    assert_eq!(run(), written);
    entries().iter().for_each(|path| std::fs::write(path, &written[0][..99]).unwrap());
    assert_eq!(run()[..written.len().min(1)], written[..written.len().min(1)]);
}

#[test]
fn with_one_thread_nothing_is_linked() {
    let mut rig = rig_with_threads(1);
    let (props, shaders) = (Props::new(&mut rig), rig.memory().shaders);
    for _ in 0..2 {
        rig.paint(SIZE, |canvas| props.scene(canvas, 2, false, &|canvas, rng| props.set_shader(canvas, rng)));
    }
    assert_eq!(rig.memory().shaders, shaders);
}

#[test]
fn long_runs_large_sprites_and_sorts_keep_their_order() {
    let mut rig = Rig::new();
    let props = Props::new(&mut rig);
    for sorted in [false, true] {
        let scene = |canvas: &mut Canvas, apart: bool| {
            let rng = &mut Rng::with_seed(5);
            let mut runs = Vec::from_iter(
                [3, 300, 1, 2, 256, 255, 1, 700, 4].map(|length| (rng.f32(), length, rng.u64(..))),
            );
            if sorted && apart {
                runs.sort_by(|one, other| other.0.total_cmp(&one.0));
            }
            let draw = |canvas: &mut Canvas| {
                for &(depth, length, seed) in &runs {
                    let rng = &mut Rng::with_seed(seed);
                    canvas.set_depth(depth);
                    canvas.set_shader(rng.bool().then_some(props.flash.0));
                    canvas.set_blend(BLENDS[rng.usize(..2)]);
                    scissor(canvas, rng);
                    let scale = if length == 2 { 30.0 } else { 1.0 };
                    let sprites =
                        (0..length).map(|_| props.sprites[2].at(anywhere(rng)).scaled(scale).alpha(0.1));
                    if apart {
                        canvas.timed("apart", |canvas| canvas.draw_all(sprites))
                    } else {
                        canvas.draw_all(sprites)
                    }
                }
            };
            if sorted && !apart { canvas.sort_by_depth(draw) } else { draw(canvas) }
        };
        let want = rig.paint(SIZE, |canvas| scene(canvas, true));
        // Later frames have a mapped buffer for the long runs.
        (0..3).for_each(|_| expect_near(&rig.paint(SIZE, |canvas| scene(canvas, false)), &want, 0));
    }
}

#[test]
fn light_that_is_added_in_a_mixed_batch_stays_light() {
    let mut rig = Rig::new();
    let (red, surface) = (rig.solid((4, 4), RED), rig.create_surface((12, 4)).unwrap());
    let mut canvas = rig.canvas_on(surface);
    for (x, blend) in [(0.0, Blend::NORMAL), (4.0, Blend::ADD), (8.0, Blend::NORMAL)] {
        canvas.set_blend(blend);
        canvas.draw(red.at((x, 0.0)));
    }
    let picture =
        rig.paint((12, 4), |canvas| (canvas.clear(Colour::BLUE), canvas.draw(surface.at((0.0, 0.0)))).1);
    picture.expect_all(|x, _| if x / 4 == 1 { [255, 0, 255, 255] } else { RED });
}

#[test]
fn a_shader_that_goes_just_after_its_draws_is_in_no_later_link() {
    for is_replaced in [false, true] {
        let mut rig = rig_with_threads(2);
        let (red, surface) = (rig.solid((4, 4), RED), rig.create_surface(SIZE).unwrap());
        let scene = |canvas: &mut Canvas, shader: Shader| {
            for index in 0..40 {
                canvas.set_shader((index % 2 == 1).then_some(shader));
                canvas.draw(red.at((0.0, 0.0)));
            }
        };
        let blue = rig.fragment("void main() { gl_FragColor = vec4(0, 0, 1, 1); }");
        let black = Source::new("new.fsh", "void main() { gl_FragColor = vec4(0, 0, 0, 1); }");
        scene(&mut rig.canvas_on(surface), blue);
        match is_replaced {
            true => rig.replace_shader(blue, Program::gamemaker(None, black).unwrap()).unwrap(),
            false => rig.free_shader(blue).unwrap(),
        }
        rig.read(surface).expect(0, 0, BLUE);

        // It gets the id that the other had.
        let green = rig.fragment("void main() { gl_FragColor = vec4(0, 1, 0, 1); }");
        let draws = if rig.indexes_textures() { 1 } else { 40 };
        settle(&mut rig, draws, |canvas| scene(canvas, green)).expect(0, 0, GREEN);
    }
}

#[test]
fn styles_hold_on_float_and_several_targets_and_from_a_fork() {
    let mut rig = Rig::new();
    let props = Props::new(&mut rig);
    let change = |canvas: &mut Canvas, rng: &mut Rng| {
        canvas.set_blend(BLENDS[rng.usize(..5)]);
        canvas.set_world(Mat4::from_translation(vec3(rng.u8(..3).into(), 0.0, 0.0)));
        canvas.set_stencil(Stencil { pass: StencilOp::Increment, ..Stencil::equal(0) });
        scissor(canvas, rng);
    };
    for (format, count) in [(Format::Rgba16Float, 1), (Format::Rgba8, 2)] {
        let [want, picture] = [true, false].map(|apart| {
            let options = SurfaceOptions { format, ..Default::default() };
            let surfaces = [(); 2].map(|()| rig.create_surface_with(SIZE, options.clone()).unwrap());
            let (mut canvas, mut list) = (rig.canvas_on(surfaces[0]), DrawList::new());
            canvas.push_targets(&surfaces[..count]);
            canvas.set_viewport(PixelRect::new(7, -5, 80, 60));
            if apart {
                props.scene(&mut canvas, 3, true, &change);
            } else {
                props.scene(&mut canvas.fork(&mut list), 3, false, &change);
                canvas.sort_by_depth(|canvas| canvas.append(&mut list));
            }
            canvas.pop_target();
            rig.read(surfaces[0])
        });
        picture.expect_like(&want, 3);
    }
}

#[test]
fn a_styles_scissor_keeps_whole_pixels_of_a_multisampled_surface() {
    let mut rig = Rig::new();
    let surface =
        rig.create_surface_with((16, 8), SurfaceOptions { samples: 4, ..Default::default() }).unwrap();
    let (red, mut canvas) = (rig.solid((16, 8), RED), rig.canvas_on(surface));
    for x in [0, 4, 8, 12] {
        canvas.set_scissor(PixelRect::new(x, 0, if x == 12 { 4 } else { 2 }, if x == 12 { 8 } else { 3 }));
        canvas.draw(red.at((0.0, 0.0)));
    }
    rig.read(surface).expect_all(|x, y| if x >= 12 || x % 4 < 2 && y < 3 { RED } else { CLEAR });
}
