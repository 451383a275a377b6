//! Shaders and pipelines kept on disk, and made on several threads.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::{env, fs, thread};

use ashfx::ash::vk;
use ashfx::shader::compiler_has_started;
use ashfx::*;

use crate::common::*;
use crate::intercept::*;

fn cached_in(folder: &Path) -> RendererOptions {
    RendererOptions { page_size: 256, cache_dir: Some(folder.join("cache")), ..RendererOptions::default() }
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder.join("cache")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// Writes a shader whose output is an expression of its texel `c`.
fn write_shader(folder: &Path, name: &str, expression: &str) -> PathBuf {
    let source = format!(
        "varying vec2 v_vTexcoord;
        void main() {{ vec4 c = texture2D(gm_BaseTexture, v_vTexcoord); gl_FragColor = {expression}; }}"
    );
    let path = folder.join(name).with_extension("fsh");
    fs::write(&path, source).unwrap();
    path
}

/// Uses a shader on a sprite and on a mesh, a merged chain and a project.
fn play(folder: &Path) {
    let mut rig = Rig::with(cached_in(folder));
    let output = rig.add_offscreen((2, 2), OutputOptions::default()).unwrap();
    let passes = rig.load_shaders(&[folder.join("swap.fsh"), folder.join("dim.fsh")]).unwrap();
    let (red, player) = (rig.solid((2, 2), RED), rig.load_player(folder.join("toy.glsl")).unwrap());
    let corners = [(0.0, 0.0), (4.0, 0.0), (0.0, 4.0)].map(|at| Vertex::new(at, Colour::WHITE, (0.5, 0.5)));
    let picture = rig.paint((2, 2), |canvas| {
        canvas.set_shader(passes[0]);
        canvas.draw(red.at((0.0, 0.0)));
        canvas.draw(Vertices::new(Vertex::format(), Primitive::Triangles, &corners).textured(red));
    });
    picture.expect_all(|_, _| BLUE);

    let mut frame = rig.begin_frame().unwrap();
    frame.canvas().clear(Colour::RED);
    frame.post(&passes);
    frame.present().unwrap();
    assert_eq!(rig.post_report()[1].merged(), Ok(()));
    Picture(rig.read_output(output).unwrap()).expect_all(|_, _| [0, 0, 102, 255]);

    let surface = rig.create_surface((2, 2)).unwrap();
    rig.play(player, surface).unwrap();
    rig.read(surface).expect_all(|_, _| GREEN);
}

#[test]
fn a_warm_start_never_starts_the_compiler() {
    const FOLDER: &str = "ASHFX_TEST_CACHE";
    if let Some(folder) = env::var_os(FOLDER) {
        play(folder.as_ref());
        return println!("compiled: {}", compiler_has_started());
    }
    let folder = tempfile::tempdir().unwrap();
    let (folder, name) = (folder.path(), thread::current().name().unwrap().to_owned());
    write_shader(folder, "swap", "c.bgra");
    write_shader(folder, "dim", "vec4(c.rgb * 0.4, 1.0)");
    fs::write(folder.join("toy.glsl"), "void mainImage(out vec4 o, vec2 p) { o = vec4(0, 1, 0, 1); }")
        .unwrap();
    let compiles = || {
        let mut test = Command::new(env::current_exe().unwrap());
        let output = test.args([&name, "--exact", "--nocapture"]).env(FOLDER, folder).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && text.contains("compiled: "), "{text}");
        text.contains("compiled: true")
    };

    // Two cold processes at once leave whole files, and nothing else.
    let cold =
        thread::scope(|scope| [scope.spawn(compiles), scope.spawn(compiles)].map(|run| run.join().unwrap()));
    assert!(cold.contains(&true));
    assert_eq!((files(folder, "ashfx").len(), fs::read_dir(folder.join("cache")).unwrap().count()), (4, 5));
    assert!(!compiles());

    fs::write(&files(folder, "ashfx")[0], "damaged").unwrap();
    assert_eq!([compiles(), compiles()], [true, false]);
}

#[test]
fn an_edited_shader_is_not_taken_from_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::with(cached_in(folder.path()));
    let red = rig.solid((1, 1), RED);
    for (expression, want) in [("c.bgra", BLUE), ("c.grba", GREEN), ("c.bgra", BLUE)] {
        let shader = rig.load_shader(write_shader(folder.path(), "same", expression)).unwrap();
        let picture = rig.paint((1, 1), |canvas| {
            canvas.set_shader(shader);
            canvas.cover(red);
        });
        picture.expect_all(|_, _| want);
    }
    assert_eq!(files(folder.path(), "ashfx").len(), 2);
}

/// Notes how many bytes each new pipeline cache is given.
fn watch_caches(vulkan: &Intercept) -> Rc<RefCell<Vec<usize>>> {
    let sizes = Rc::<RefCell<Vec<usize>>>::default();
    let seen = sizes.clone();
    vulkan.after(vkCreatePipelineCache, move |(_, info, ..)| {
        seen.borrow_mut().push(argument(info).initial_data_size)
    });
    sizes
}

fn make_a_pipeline(renderer: &mut Renderer) {
    let [from, to] = [(); 2].map(|()| renderer.create_surface((1, 1)).unwrap());
    renderer.canvas_on(from).clear(Colour::RED);
    renderer.canvas_on(to).cover(from);
    Picture(renderer.read_pixels(to).unwrap()).expect_all(|_, _| RED);
}

#[test]
fn the_driver_sees_only_its_own_sound_data() {
    let (vulkan, silence, folder) = (Intercept::new(), Silence::default(), tempfile::tempdir().unwrap());
    let (sizes, device) = (watch_caches(&vulkan), vulkan.device(&silence));
    let start = |device: &Device, draw: bool| {
        let mut renderer = Renderer::new(device, cached_in(folder.path())).unwrap();
        draw.then(|| make_a_pipeline(&mut renderer));
        sizes.take() != [0]
    };
    assert_eq!([start(&device, true), start(&device, true)], [false, true]);

    let path = files(folder.path(), "pipelines").remove(0);
    let sound = fs::read(&path).unwrap();
    let places = || (0..sound.len().min(160)).step_by(13).chain([sound.len() - 1]);
    let flipped = places().map(|at| [&sound[..at], &[sound[at] ^ 1], &sound[at + 1..]].concat());
    let cut = places().step_by(4).map(|end| sound[..end].to_vec());
    for damaged in flipped.chain(cut).chain([[sound.as_slice(), b"\n"].concat()]) {
        fs::write(&path, &damaged).unwrap();
        assert!(!start(&device, false), "{damaged:?}");
    }
    assert_eq!([start(&device, true), start(&device, false)], [false, true], "it is rebuilt");

    vulkan.edit_properties(|properties| properties.driver_version += 1);
    let upgraded = vulkan.device(&silence);
    assert_eq!([start(&upgraded, true), start(&upgraded, false)], [false, true]);
    vulkan.edit_chained(|ids: &mut vk::PhysicalDeviceIDProperties<'static>| ids.device_uuid[3] ^= 1);
    assert!(!start(&upgraded, false));
}

#[test]
fn saving_keeps_what_another_renderer_saved() {
    let (vulkan, silence, folder) = (Intercept::new(), Silence::default(), tempfile::tempdir().unwrap());
    let device = vulkan.device(&silence);
    let mut renderers = [(); 2].map(|()| Renderer::new(&device, cached_in(folder.path())).unwrap());
    for (renderer, merges) in renderers.iter_mut().zip([0, 1]) {
        make_a_pipeline(renderer);
        renderer.save_cache().unwrap();
        assert_eq!(
            (files(folder.path(), "pipelines").len(), vulkan.count(vkMergePipelineCaches)),
            (1, merges)
        );
    }
    let asked = vulkan.count(vkGetPipelineCacheData);
    drop(renderers);
    assert_eq!(vulkan.count(vkGetPipelineCacheData), asked, "nothing was new");
}

#[test]
fn a_folder_that_cannot_be_written_costs_only_time() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cache"), "a file in the way").unwrap();
    let mut rig = Rig::with(cached_in(folder.path()));
    rig.load_shader(write_shader(folder.path(), "swap", "c.bgra")).unwrap();
    make_a_pipeline(&mut rig);
    expect_error(rig.save_cache(), &["cache", ".pipelines"]);

    fs::remove_file(folder.path().join("cache")).unwrap();
    drop(rig);
    assert_eq!(files(folder.path(), "pipelines").len(), 1);
}

#[test]
fn many_shaders_load_and_draw_on_several_threads() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::with(RendererOptions { page_size: 256, compile_threads: 3, ..Default::default() });
    let red = |index: u32| format!("vec4({index}.0 * 8.0 / 255.0, 0.0, 0.0, 1.0)");
    let mut paths: Vec<_> =
        (0..26).map(|index| write_shader(folder.path(), &format!("s{index}"), &red(index))).collect();
    let (dot, shaders) = (rig.solid((1, 1), WHITE), rig.load_shaders(&paths).unwrap());
    let draw_all = |canvas: &mut Canvas| {
        for (x, &shader) in shaders.iter().chain(&shaders).enumerate() {
            canvas.set_shader(shader);
            canvas.draw(dot.at(((x % 26) as f32, 0.0)));
        }
    };
    let before = rig.memory();
    rig.paint((26, 1), draw_all).expect_within(0, |x, _| [x as u8 * 8, 0, 0, 255]);
    assert!(rig.memory().pipelines_created <= before.pipelines_created + 26, "one was made twice");

    let states = shaders[..6].iter().map(|&shader| {
        let mut state = State::default();
        (state.shader, state.blend) = (Some(shader), Blend::ADD);
        state
    });
    let surface = rig.create_surface((1, 1)).unwrap();
    rig.prepare_all(surface, &states.collect::<Vec<_>>()).unwrap();
    let (prepared, mut canvas) = (rig.memory().pipelines_created, rig.canvas_on(surface));
    canvas.set_blend(Blend::ADD);
    for &shader in &shaders[..6] {
        canvas.set_shader(shader);
        canvas.cover(dot);
    }
    rig.read(surface).expect_all(|_, _| [120, 0, 0, 0]);
    assert_eq!(rig.memory().pipelines_created, prepared);

    let level = rig.memory().shaders;
    paths.insert(2, write_shader(folder.path(), "broken", "oops"));
    expect_error(rig.load_shaders(&paths[..4]), &["broken.fsh", "oops"]);
    rig.wait_until_idle().unwrap();
    assert_eq!(rig.memory().shaders, level);
}

#[test]
fn only_pipeline_files_that_have_long_been_unused_are_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let run = || make_a_pipeline(&mut Rig::with(cached_in(folder.path())));
    run();
    let ours = files(folder.path(), "pipelines").remove(0);
    let beside = |name: &str| ours.with_file_name(name);
    let [stale, recent, theirs] = ["0001-0001.pipelines", "0002-0002.pipelines", "oil.pipelines"].map(beside);
    fs::copy(&ours, &stale).unwrap();
    fs::copy(&ours, &recent).unwrap();
    fs::write(&theirs, "a file of the user's own, which is longer than the magic word").unwrap();
    for (path, days) in [(&ours, 40), (&stale, 40), (&recent, 20), (&theirs, 40)] {
        let used = std::time::SystemTime::now() - std::time::Duration::from_secs(days * 24 * 60 * 60);
        fs::File::options().write(true).open(path).unwrap().set_modified(used).unwrap();
    }
    run();
    assert_eq!([ours, stale, recent, theirs].map(|path| path.exists()), [true, false, true, true]);
}
