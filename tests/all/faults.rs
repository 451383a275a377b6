//! Every fallible Vulkan call fails in turn. Each failure must end in a typed error or a recovery.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::LazyLock;

use ashfx::ash::vk;
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;
use crate::embedding::halves;
use crate::engine::*;
use crate::intercept::*;
use crate::misuse::expect_working;

const NO_HOST_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_HOST_MEMORY;
const NO_DEVICE_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;

static INK: LazyLock<Program> = LazyLock::new(|| {
    let text = "readonly buffer Ink { vec4 ink; }; uniform sampler2D blocks; out vec4 c;
        void main() { c = ink * texture(blocks, vec2(0.5)); }";
    Program::vulkan(None, Source::new("ink.frag", text)).unwrap()
});

/// A run in which one call fails with this result.
#[derive(Clone, Copy)]
struct Run(vk::Result);

impl Run {
    /// Takes a step, and once more if it fails, as it then must not. `None` once the device is lost.
    #[track_caller]
    fn step<T>(self, mut step: impl FnMut() -> Result<T>) -> Option<T> {
        match (step(), self.0) {
            (Ok(value), _) => return Some(value),
            (Err(Error::DeviceLost), LOST) => return None,
            (Err(Error::OutOfMemory { .. }), NO_HOST_MEMORY | NO_DEVICE_MEMORY) => {}
            (Err(Error::Vulkan { result: vk::Result::TIMEOUT, .. }), vk::Result::TIMEOUT) => {}
            (Err(error), result) => panic!("{result:?} was reported as {error:?}"),
        }
        Some(step().unwrap_or_else(|error| panic!("no recovery from {:?}: {error}", self.0)))
    }
}

/// One of each kind of object, transfer and pass.
struct Scene {
    sprite: Sprite,
    texture: Sprite,
    surface: Surface,
    mesh: Mesh,
    /// It reads a storage buffer, and blocks through a tuned sampler.
    shader: Shader,
    instance: Buffer,
}

impl Scene {
    fn renderer(run: Run, device: &Device) -> Option<Renderer> {
        let options =
            RendererOptions { page_size: 64, texture_table: 64, compile_threads: 1, ..Default::default() };
        run.step(|| Renderer::new(device, options.clone()))
    }

    fn new(run: Run, renderer: &mut Renderer) -> Option<Self> {
        let mipmaps = TextureOptions { mipmaps: true, ..TextureOptions::default() };
        let smooth = SurfaceOptions { samples: 4, ..SurfaceOptions::default() };
        let corners = [(2.0, 0.0), (9.0, 0.0), (2.0, 9.0)].map(|at| Vertex::new(at, Colour::BLUE, at));
        renderer.set_post_options(PostOptions { compute: Compute::Always, ..PostOptions::default() });
        let white =
            TextureData::new(vk::Format::BC1_RGB_UNORM_BLOCK, (4, 4), vec![[[255; 4], [0; 4]].concat()]);
        let white = run.step(|| renderer.create_sprite_from_data(&white, SpriteOptions::default()))?;
        let ink = run.step(|| renderer.create_buffer("ink", &[1.0f32, 0.0, 0.0, 1.0]))?;
        let shader = run.step(|| renderer.add_shader(INK.clone()))?;
        renderer.set_buffer(shader, "Ink", ink).unwrap();
        renderer.set_texture(shader, "blocks", white, Sampling::MIPMAP.levels(..=1.0)).unwrap();
        let owner = run.step(|| renderer.create_surface_with((1, 1), smooth.clone()))?;
        let scene = Self {
            shader,
            instance: run
                .step(|| renderer.create_buffer("instance", &[SpriteInstance::new(0, (4.0, 0.0))]))?,
            sprite: run
                .step(|| renderer.create_sprite(&image((1, 1), |_, _| RED), SpriteOptions::default()))?,
            texture: run.step(|| renderer.create_texture((2, 2), &GREEN.repeat(4), mipmaps.clone()))?,
            surface: run.step(|| renderer.create_surface_with((1, 1), smooth.clone()))?,
            mesh: run.step(|| {
                renderer.create_mesh(Vertices::new(Vertex::format(), Primitive::Triangles, &corners))
            })?,
        };
        run.step(|| renderer.share_depth(scene.surface, owner))?;
        Some(scene)
    }

    fn draw(&self, frame: &mut Frame) {
        let font = frame.default_font();
        frame.canvas_on(self.surface).clear(Colour::WHITE);
        frame.canvas_on(self.surface).clear_depth(0.5);
        frame.canvas().timed("scene", |canvas| {
            canvas.draw(font.text("M").at((-2.0, -2.0)));
            canvas.draw_all([self.sprite.at((0.0, 0.0)), self.texture.at((1.0, 0.0))]);
            canvas.draw(self.mesh);
            canvas.draw(self.surface.at((3.0, 0.0)));
            canvas.set_shader(self.shader);
            canvas.draw(self.instance.sprites(&[self.texture]));
        });
        frame.post(&[effects::PassThrough]);
    }

    fn want(x: u32, _: u32) -> Rgba8 {
        [RED, GREEN, BLUE, WHITE, RED][x as usize]
    }
}

fn offscreen(vulkan: &Intercept, run: Run) -> Option<()> {
    let silence = Silence::default();
    let device = run.step(|| Device::new(vulkan.options(&silence)))?;
    let mut renderer = Scene::renderer(run, &device)?;
    let output = run.step(|| renderer.add_offscreen((5, 1), OutputOptions::default()))?;
    let scene = Scene::new(run, &mut renderer)?;
    let picture = run.step(|| {
        let mut frame = renderer.begin_frame()?;
        scene.draw(&mut frame);
        frame.present()?;
        renderer.read_output(output)
    });
    Picture(picture?).expect_all(Scene::want);
    Some(())
}

fn hosted(engine: &Engine, target: Image, vulkan: &Intercept, run: Run) -> Option<()> {
    let device = run.step(|| unsafe { Device::adopt(engine.watched_loan(vulkan)) })?;
    let mut renderer = Scene::renderer(run, &device)?;
    run.step(|| renderer.add_host_output(target.output(), OutputOptions::default()))?;
    let scene = Scene::new(run, &mut renderer)?;
    let readback = run.step(|| renderer.begin_readback(scene.sprite, PixelRect::new(0, 0, 1, 1)))?;
    run.step(|| engine.frame(&mut renderer, target, |frame| scene.draw(frame)))?.expect_all(Scene::want);
    assert_eq!(renderer.take_readback(readback).unwrap().unwrap().bytes(), RED);
    Some(())
}

/// Fails each call of a scenario with one of the results in turn, and says which functions failed.
///
/// A loop that calls one function over and over is broken only in its first two turns, unless
/// `ASHFX_EVERY_FAULT` is set, which also gives every call every result.
fn fail_in_turn(
    results: &[vk::Result],
    scenario: impl Fn(&Intercept, Run) -> Option<()>,
) -> BTreeSet<&'static str> {
    let thorough = std::env::var_os("ASHFX_EVERY_FAULT").is_some();
    let calls = {
        let vulkan = Intercept::new();
        vulkan.fail_any(usize::MAX, results[0]);
        scenario(&vulkan, Run(vk::Result::SUCCESS)).unwrap();
        vulkan.spared()
    };
    let mut failed = BTreeSet::new();
    for (index, call) in calls.iter().enumerate() {
        let earlier = calls[..index].iter().filter(|earlier| *earlier == call).count();
        let turn = earlier % results.len();
        let chosen = if thorough {
            results
        } else if earlier < 2 || Some(index) == calls.iter().rposition(|last| last == call) {
            &results[turn..=turn]
        } else {
            &[]
        };
        for &result in chosen {
            println!("{result:?} from call {index}, {call}");
            let vulkan = Intercept::new();
            vulkan.fail_any(index, result);
            let finished = scenario(&vulkan, Run(result)).is_some();
            assert!(finished || result == LOST);
            assert_eq!(vulkan.live(), BTreeMap::new());
            failed.extend(vulkan.failed());
        }
    }
    failed
}

#[track_caller]
fn expect_among(failed: &BTreeSet<&str>, calls: &[&str]) {
    let both = [
        "vkAllocateMemory",
        "vkMapMemory",
        "vkCreateImage",
        "vkCreateGraphicsPipelines",
        "vkCreateRenderPass",
        "vkCreateFramebuffer",
    ];
    assert!(both.iter().chain(calls).all(|call| failed.contains(call)), "only {failed:?} failed");
}

#[test]
fn offscreen_without_memory() {
    let failed = fail_in_turn(&[NO_DEVICE_MEMORY, NO_HOST_MEMORY], offscreen);
    expect_among(&failed, &["vkCreateInstance", "vkCreateDevice", "vkQueueSubmit", "vkQueueWaitIdle"]);
    expect_among(&failed, &["vkCreateComputePipelines"]);
}

#[test]
fn offscreen_with_a_lost_device() {
    expect_among(&fail_in_turn(&[LOST], offscreen), &["vkQueueSubmit", "vkWaitForFences"]);
}

#[test]
fn offscreen_with_a_timeout() {
    assert_eq!(fail_in_turn(&[vk::Result::TIMEOUT], offscreen), ["vkWaitForFences"].into());
}

#[test]
fn hosted_without_memory_or_with_a_lost_device() {
    let engine = Engine::new();
    let target = engine.image(vk::Format::B8G8R8A8_SRGB, (5, 1));
    for results in [&[NO_DEVICE_MEMORY, NO_HOST_MEMORY][..], &[LOST]] {
        expect_among(&fail_in_turn(results, |vulkan, run| hosted(&engine, target, vulkan, run)), &[]);
    }
}

#[test]
fn after_a_lost_device_a_new_renderer_works() {
    let vulkan = Intercept::new();
    let open = || Rig::on(Some(vulkan.loader()), RendererOptions { page_size: 64, ..Default::default() });
    let mut rig = open();
    expect_working(&mut rig);
    vulkan.fail(vkQueueSubmit, 0, LOST);
    for _ in 0..2 {
        assert!(matches!(rig.try_paint((4, 4), |canvas| canvas.clear(Colour::RED)), Err(Error::DeviceLost)));
    }
    drop(rig);
    expect_working(&mut open());
}

#[test]
fn a_device_lost_inside_the_allocator_is_not_lack_of_memory() {
    let losses: [fn(&Intercept); 2] =
        [|vulkan| vulkan.fail(vkAllocateMemory, 0, LOST), |vulkan| vulkan.fail(vkMapMemory, 0, LOST)];
    for lose in losses {
        let vulkan = Intercept::new();
        let mut rig = Rig::on(Some(vulkan.loader()), RendererOptions::default());
        lose(&vulkan);
        assert!(matches!(rig.create_surface((2048, 2048)), Err(Error::DeviceLost)));
    }
}

#[test]
fn freeing_cures_a_lack_of_memory() {
    let (vulkan, full) = (Intercept::new(), Rc::new(Cell::new(false)));
    let is_full = full.clone();
    vulkan.around(
        vkAllocateMemory,
        move |args, next| if is_full.get() { NO_DEVICE_MEMORY } else { next(args) },
    );
    let mut rig = Rig::on(Some(vulkan.loader()), RendererOptions { page_size: 64, ..Default::default() });
    expect_working(&mut rig);
    let red = rig.solid((4, 4), RED);
    let large = rig.create_texture((2048, 2048), &vec![0; 16 << 20], TextureOptions::default()).unwrap();
    let blue = rig.solid((4, 4), BLUE);
    // A surface that is freed with a readback pending must still give its pixels.
    let green = rig.create_sprite(&image((4, 4), |_, _| GREEN), SpriteOptions::exact()).unwrap();
    let readback = rig.begin_readback(green, PixelRect::new(0, 0, 1, 1)).unwrap();
    rig.free_sprite(green).unwrap();

    // There is no room for the large upload, which stays pending and fails every submission.
    full.set(true);
    for _ in 0..2 {
        assert!(matches!(rig.submit(), Err(Error::OutOfMemory { .. })));
    }
    rig.free_sprite(large).unwrap();
    assert!(matches!(rig.submit(), Err(Error::OutOfMemory { .. })));
    assert!(rig.memory().texture_bytes < 1 << 20);
    rig.paint((8, 4), |canvas| canvas.draw_all([red.at((0.0, 0.0)), blue.at((4.0, 0.0))]))
        .expect_all(halves(RED, BLUE));
    assert_eq!(rig.take_readback(readback).unwrap().unwrap().bytes(), GREEN);
}

#[test]
fn what_a_failed_recording_lets_go_outlives_the_recording_before_it() {
    let (engine, vulkan) = (Engine::new(), Intercept::new());
    let mut renderer = renderer_on(engine.watched_loan(&vulkan)).unwrap();
    let surface = renderer.create_surface((4, 4)).unwrap();
    let level = renderer.memory().textures;
    let red = renderer.create_sprite(&image((4, 4), |_, _| RED), SpriteOptions::exact()).unwrap();
    renderer.canvas_on(surface).draw(red.at((0.0, 0.0)));
    let commands = engine.begin();
    let first = unsafe { renderer.record(commands) }.unwrap();

    renderer.free_sprite(red).unwrap();
    renderer.canvas_on(surface).clear(Colour::BLUE);
    vulkan.fail(vkCreateBuffer, 0, NO_DEVICE_MEMORY);
    assert!(matches!(unsafe { renderer.record(commands) }, Err(Error::OutOfMemory { .. })));
    engine.complete(&mut renderer, commands, first).unwrap();
    engine.read_surface(&renderer, surface).expect_all(|_, _| RED);
    assert_eq!(renderer.memory().textures, level);
}
