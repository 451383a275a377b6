//! A guest on a host's device: what is borrowed, and the life of a recording.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::CStr;
use std::rc::Rc;

use ashfx::ash::vk::{self, ImageLayout as Layout};
use ashfx::*;

use crate::common::*;
use crate::engine::*;
use crate::engine_pass::EnginePass;
use crate::intercept::*;

pub fn solid(renderer: &mut Renderer, colour: Rgba8) -> Sprite {
    renderer.create_sprite(&image((4, 4), |_, _| colour), SpriteOptions::default()).unwrap()
}

pub fn halves(left: Rgba8, right: Rgba8) -> impl Fn(u32, u32) -> Rgba8 {
    move |x, _| if x < 4 { left } else { right }
}

/// Draws a red sprite beside the blue of a clear.
pub fn draws_a_frame(engine: &Engine, mut renderer: Renderer) {
    let target = engine.image(UNORM, (8, 4));
    renderer.add_host_output(target.output(), OutputOptions::default()).unwrap();
    let red = solid(&mut renderer, RED);
    let picture = engine.frame(&mut renderer, target, |frame| {
        let mut canvas = frame.canvas();
        canvas.clear(Colour::BLUE);
        canvas.draw(red.at((0.0, 0.0)));
    });
    picture.unwrap().expect_all(halves(RED, BLUE));
}

#[test]
fn borrowed_objects_are_never_submitted_to_waited_on_or_freed() {
    let (engine, vulkan) = (Engine::new(), Intercept::new());
    let target = engine.image(UNORM, (8, 4));
    let allocations = || engine.allocator.lock().unwrap().generate_report().allocations.len();
    let hosts = allocations();
    let allocator = Some((*engine.allocator).clone());
    let mut renderer = renderer_on(HostDevice { allocator, ..engine.watched_loan(&vulkan) }).unwrap();
    renderer.add_host_output(target.output(), OutputOptions::default()).unwrap();

    let layouts = [SAMPLED, ATTACHED, Layout::GENERAL, Layout::TRANSFER_SRC_OPTIMAL];
    let (mut running, mut layout) = (VecDeque::new(), Layout::UNDEFINED);
    for number in 0..100 {
        if running.len() == 3
            && let Some((recording, fence)) = running.pop_front()
        {
            engine.wait(fence);
            unsafe { renderer.finished(recording) }.unwrap();
        }
        let mut frame = renderer.begin_frame().unwrap();
        let sprite = solid(&mut frame, [number, 0, 0, 255]);
        frame.canvas().draw(sprite.at((f32::from(number % 2 * 4), 0.0)));
        frame.free_sprite(sprite).unwrap();
        let (commands, after) = (engine.begin(), layouts[usize::from(number) % 4]);
        let recording = unsafe { frame.record_to(commands, target.going(layout, after)) }.unwrap();
        // Validation objects unless the image is in the layout that this names.
        engine.barrier(commands, target, after, after);
        running.push_back((recording, engine.submit(commands)));
        renderer.submitted(recording).unwrap();
        layout = after;
    }
    engine.read(target, layout).expect_all(halves([98, 0, 0, 255], [99, 0, 0, 255]));

    assert!(allocations() > hosts);
    drop(renderer);
    assert_eq!((allocations(), vulkan.live()), (hosts, BTreeMap::new()));
    let waits =
        vulkan.count(vkQueueWaitIdle) + vulkan.count(vkDeviceWaitIdle) + vulkan.count(vkWaitForFences);
    assert_eq!((vulkan.count(vkQueueSubmit), waits, vulkan.count(vkAllocateMemory)), (0, 0, 0));
}

#[test]
fn what_would_submit_or_wait_is_refused_and_large_uploads_wait_for_a_recording() {
    let (engine, vulkan) = (Engine::new(), Intercept::new());
    let target = engine.image(UNORM, (8, 4));
    let mut renderer = renderer_on(engine.watched_loan(&vulkan)).unwrap();
    renderer.add_host_output(target.output(), OutputOptions::default()).unwrap();
    let surface = renderer.create_surface((4, 4)).unwrap();
    expect_error(renderer.submit(), &["never submits", "record"]);
    expect_error(renderer.wait_until_idle(), &["never submits", "record"]);
    expect_error(renderer.read_pixels(surface), &["never submits", "record"]);
    let mut frame = renderer.begin_frame().unwrap();
    frame.output_canvas().clear(Colour::RED);
    expect_error(frame.present(), &["never submits", "record"]);

    // More than a renderer on its own device would hold back.
    let bytes = vec![255; 65 << 20];
    let white = renderer.create_texture((4096, 4160), &bytes, TextureOptions::default()).unwrap();
    solid(&mut renderer, RED);
    let picture = engine.frame(&mut renderer, target, |frame| frame.gui().draw(white.at((4.0, 0.0))));
    picture.unwrap().expect_all(halves(BLACK, WHITE));
    assert_eq!(vulkan.count(vkQueueSubmit), 0);
}

#[test]
fn a_renderer_on_its_own_device_does_not_record() {
    let mut rig = Rig::new();
    expect_error(unsafe { rig.record(vk::CommandBuffer::null()) }, &["host's device", "present"]);
    expect_error(rig.add_host_output(HostOutput::new(UNORM, (4, 4)), Default::default()), &["Device::adopt"]);
}

#[test]
fn the_hosts_state_and_commands_go_between_two_recordings_of_a_frame() {
    let engine = Engine::new();
    let pass = EnginePass::new(&engine, &[UNORM], (8, 4), vk::SampleCountFlags::TYPE_1);
    let (target, scene) = (engine.image(UNORM, (8, 8)), pass.results[0]);
    let mut renderer = engine.renderer_for(target.output());
    let (red, blue) = (solid(&mut renderer, RED), solid(&mut renderer, BLUE));
    let wall = unsafe { renderer.import_texture("scene", scene.shared(false)) }.unwrap();

    let commands = engine.begin();
    let mut frame = renderer.begin_frame().unwrap();
    frame.canvas().draw(red.at((0.0, 0.0)));
    let first = unsafe { frame.record(commands) }.unwrap();
    pass.begin(commands);
    pass.draw_wall(commands, PixelRect::new(4, 0, 4, 4), 0.5);
    pass.end(commands);
    engine.barrier(commands, scene, ATTACHED, SAMPLED);
    frame.canvas().draw(blue.at((4.0, 0.0)));
    frame.canvas().draw(wall.at((0.0, 4.0)));
    let second = unsafe { frame.record_to(commands, target.going(Layout::UNDEFINED, SAMPLED)) }.unwrap();
    assert!(first < second);
    engine.complete(&mut renderer, commands, second).unwrap();
    let quarters = [[RED, BLUE], [BLACK, GREEN]];
    engine.read(target, SAMPLED).expect_all(|x, y| quarters[y as usize / 4][x as usize / 4]);
}

#[test]
fn discarded_uploads_and_first_clears_go_again() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let (red, surface) = (solid(&mut renderer, RED), renderer.create_surface((16, 4)).unwrap());
    let corners = [(8.0, 0.0), (12.0, 0.0), (8.0, 4.0), (12.0, 4.0)]
        .map(|at| Vertex::new(at, Colour::GREEN, (0.0, 0.0)));
    let mesh =
        renderer.create_mesh(Vertices::new(Vertex::format(), Primitive::TriangleStrip, &corners)).unwrap();
    let mut canvas = renderer.canvas_on(surface);
    canvas.set_depth_test(DepthTest::default());
    canvas.draw(red.at((12.0, 0.0)));
    let first = unsafe { renderer.record(engine.begin()) }.unwrap();
    // A later write to the same texels must stay later, and a freed sprite must not go too soon.
    let changed = solid(&mut renderer, WHITE);
    let freed = renderer.create_sprite(&image((4, 4), |_, _| RED), SpriteOptions::exact()).unwrap();
    renderer.free_sprite(freed).unwrap();
    unsafe { renderer.record(engine.begin()) }.unwrap();
    renderer.update_sprite(changed, (0, 0), &image((4, 4), |_, _| BLUE)).unwrap();
    unsafe { renderer.discarded(first) }.unwrap();

    let mut canvas = renderer.canvas_on(surface);
    canvas.set_depth_test(DepthTest::default());
    canvas.draw(red.at((0.0, 0.0)));
    canvas.draw(changed.at((4.0, 0.0)));
    canvas.draw(mesh);
    engine.flush(&mut renderer).unwrap();
    engine.read_surface(&renderer, surface).expect_all(|x, _| [RED, BLUE, GREEN, CLEAR][x as usize / 4]);
    engine.flush(&mut renderer).unwrap();
    assert_eq!(renderer.stats().upload_bytes, 0);
}

#[test]
fn what_is_freed_goes_when_its_recording_is_reported_finished() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let level = renderer.memory().textures;
    let surface = renderer.create_surface((4, 4)).unwrap();
    renderer.free_surface(surface).unwrap();
    let commands = engine.begin();
    let recording = unsafe { renderer.record(commands) }.unwrap();
    engine.wait(engine.submit(commands));
    renderer.submitted(recording).unwrap();
    assert_eq!((renderer.memory().textures, renderer.timings().len()), (level + 1, 0));
    unsafe { renderer.finished(recording) }.unwrap();
    assert_eq!((renderer.memory().textures, renderer.timings().len()), (level, 1));
}

#[test]
fn a_host_that_forgets_its_reports_is_told() {
    let engine = Engine::new();
    let (mut renderer, mut other) = (engine.renderer(), engine.renderer());
    let commands = engine.begin();
    let recordings: Vec<_> = (0..64).map(|_| unsafe { renderer.record(commands) }.unwrap()).collect();
    expect_error(unsafe { renderer.record(commands) }, &["64", "finished or discarded"]);
    expect_error(other.submitted(recordings[0]), &["another renderer"]);
    expect_error(unsafe { other.finished(recordings[0]) }, &["another renderer"]);
    expect_error(unsafe { other.discarded(recordings[0]) }, &["another renderer"]);
    engine.complete(&mut renderer, commands, recordings[63]).unwrap();
    draws_a_frame(&engine, renderer);
}

#[test]
fn a_bad_draw_is_reported_on_submission() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let (red, surface) = (solid(&mut renderer, RED), renderer.create_surface((8, 4)).unwrap());
    let mut canvas = renderer.canvas_on(surface);
    canvas.draw(surface.at((0.0, 0.0)));
    canvas.draw(red.at((0.0, 0.0)));
    assert!(matches!(engine.flush(&mut renderer), Err(Error::SamplesTarget(_))));
    engine.flush(&mut renderer).unwrap();
    engine.read_surface(&renderer, surface).expect_all(halves(RED, CLEAR));
}

#[test]
fn a_dropped_frame_keeps_its_surfaces_and_loses_its_output() {
    let engine = Engine::new();
    let target = engine.image(UNORM, (8, 4));
    let mut renderer = engine.renderer_for(target.output());
    let (red, surface) = (solid(&mut renderer, RED), renderer.create_surface((4, 4)).unwrap());
    for (then_record, colour) in [(false, Colour::GREEN), (true, Colour::BLUE)] {
        let mut frame = renderer.begin_frame().unwrap();
        frame.canvas_on(surface).clear(colour);
        frame.gui().draw(red.at((0.0, 0.0)));
        expect_error(unsafe { frame.record(engine.begin()) }, &["record_to"]);
        drop(frame);
        if then_record {
            engine.flush(&mut renderer).unwrap();
        }
        let picture = engine.frame(&mut renderer, target, |frame| frame.gui().draw(surface.at((4.0, 0.0))));
        picture.unwrap().expect_all(halves(BLACK, colour.into()));
    }
}

#[test]
fn a_readback_arrives_once_its_recording_has_finished() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let red = solid(&mut renderer, RED);
    let readback = renderer.begin_readback(red, PixelRect::new(1, 1, 2, 2)).unwrap();
    let lost = unsafe { renderer.record(engine.begin()) }.unwrap();
    unsafe { renderer.discarded(lost) }.unwrap();
    let commands = engine.begin();
    let recording = unsafe { renderer.record(commands) }.unwrap();
    assert_eq!(renderer.take_readback(readback).unwrap(), None);
    engine.complete(&mut renderer, commands, recording).unwrap();
    assert_eq!(renderer.take_readback(readback).unwrap().unwrap().bytes(), RED.repeat(4));
}

#[test]
fn renderers_on_several_threads_share_a_hosts_device_and_allocator() {
    let engine = Engine::new();
    let device = unsafe {
        Device::adopt(HostDevice { allocator: Some((*engine.allocator).clone()), ..engine.loan() })
    };
    let device = device.unwrap();
    on_threads(&device, |renderer, surface, want| {
        engine.flush(renderer).unwrap();
        engine.read_surface(renderer, surface).expect_all(|_, _| want);
    });
}

#[test]
fn renderers_on_several_threads_share_a_device_of_ours() {
    let silence = Silence::default();
    on_threads(&Device::new(silence.options()).unwrap(), |renderer, surface, want| {
        Picture(renderer.read_pixels(surface).unwrap()).expect_all(|_, _| want);
    });
}

fn on_threads(device: &Device, expect: impl Fn(&mut Renderer, Surface, Rgba8) + Sync) {
    let work = |thread: u8| {
        let mut renderer =
            Renderer::new(device, RendererOptions { page_size: 64, ..Default::default() }).unwrap();
        for round in 0..12 {
            let colour = [60 * thread, 20 * round, 0, 255];
            let (sprite, surface) = (solid(&mut renderer, colour), renderer.create_surface((4, 4)).unwrap());
            renderer.canvas_on(surface).draw(sprite.at((0.0, 0.0)));
            expect(&mut renderer, surface, colour);
            renderer.free_surface(surface).unwrap();
        }
    };
    std::thread::scope(|scope| (0..3).for_each(|thread| _ = scope.spawn(move || work(thread))));
}

#[test]
fn objects_and_passes_have_debug_names() {
    let (engine, vulkan) = (Engine::new(), Intercept::new());
    let names = Rc::new(RefCell::new(Vec::new()));
    let (objects, labels) = (names.clone(), names.clone());
    let text = |name| unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
    vulkan.after(vkSetDebugUtilsObjectNameEXT, move |(_, info)| {
        let info = argument(info);
        objects.borrow_mut().push(format!("{:?} {}", info.object_type, text(info.p_object_name)));
    });
    vulkan.after(vkCmdBeginDebugUtilsLabelEXT, move |(_, label)| {
        labels.borrow_mut().push(text(argument(label).p_label_name))
    });

    let mut renderer = renderer_on(engine.watched_loan(&vulkan)).unwrap();
    let surface = renderer.create_surface_with((4, 4), SurfaceOptions::named("minimap")).unwrap();
    let red = solid(&mut renderer, RED);
    renderer.canvas_on(surface).timed("markers", |canvas| canvas.draw(red.at((0.0, 0.0))));
    engine.flush(&mut renderer).unwrap();
    for name in
        ["IMAGE minimap", "IMAGE texture page", "BUFFER frame data", "PIPELINE sprite", "frame", "markers"]
    {
        assert!(names.borrow().iter().any(|known| known.starts_with(name)), "no `{name}` in {names:?}");
    }
    assert_eq!(
        (vulkan.count(vkCmdBeginDebugUtilsLabelEXT), vulkan.count(vkCmdEndDebugUtilsLabelEXT)),
        (2, 2)
    );
}

/// What `docs/embedding.md` says of threads.
const _: () = {
    const fn shared<T: Send + Sync>() {}
    shared::<(Device, HostDevice, DeviceOptions, Renderer, Frame, Canvas, DrawList, Error)>();
    shared::<(shader::Program, shader::ShaderError, Pixels, VertexFormat, Recording, HostImage, SharedImage)>(
    );
    shared::<(Sprite, Surface, Shader, Mesh, Output, Readback, Uniform<f32>, Uniform<[f32]>, Sampler)>();
};
