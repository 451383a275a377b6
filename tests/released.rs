//! Precompiled files that a release wrote must load whole, and draw what that release drew, for ever.
//!
//! This is a target of its own so that it also builds without the `compiler` feature. If a test here fails,
//! mend the code: the files and pictures in `fixtures/released` are never made again.

#[allow(unused)]
#[path = "all/common.rs"]
mod common;

use std::path::{Path, PathBuf};

use ashfx::glam::Vec2;
use ashfx::shader::{PassKind, Program, Project};
use ashfx::*;
use common::*;

const SIDE: u32 = 16;
const SIZE: (u32, u32) = (SIDE, SIDE);

fn fixture(name: &str, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released").join(name).with_extension(extension)
}

/// Drivers round differently, by up to 2 of 255 over several passes.
#[track_caller]
fn expect_as_released(name: &str, picture: &Picture) {
    let released = load_image(fixture(name, "png")).unwrap();
    assert_eq!(picture.0.size(), released.dimensions().into());
    picture.expect_within(2, |x, y| released.get_pixel(x, y).0);
}

fn load(rig: &mut Rig, name: &str, uniforms: &[(&str, &[f64])]) -> Shader {
    let shader = rig.load_shader(fixture(name, "ashfx")).unwrap();
    uniforms.iter().for_each(|(name, numbers)| rig.set_uniform(shader, name, numbers).unwrap());
    shader
}

fn marked(x: u32, y: u32) -> Rgba8 {
    [15 + 14 * x as u8, 15 + 14 * y as u8, 99, 255]
}

fn checks(x: u32, y: u32) -> Rgba8 {
    if (x / 2 + y / 4).is_multiple_of(2) { [200, 40, 10 * y as u8, 255] } else { [20, 160, 220, 255] }
}

fn on_own_page(rig: &mut Rig, pixel: impl Fn(u32, u32) -> Rgba8) -> Sprite {
    rig.create_sprite(&image(SIZE, pixel), SpriteOptions::exact()).unwrap()
}

fn fading(x: u32, y: u32) -> Rgba8 {
    let [r, g, b, _] = marked(x, y);
    [r, g, b, 255 - 8 * x as u8]
}

fn translucent_surface(rig: &mut Rig) -> Sprite {
    let (surface, sprite) = (rig.create_surface(SIZE).unwrap(), rig.sprite(SIZE, fading));
    rig.canvas_on(surface).draw(sprite.at(Vec2::ZERO));
    surface.sprite()
}

/// One cell for each way to draw with a shader that has this sampler, side by side on an opaque ground.
fn every_draw(rig: &mut Rig, shader: Shader, sampler: &str) -> Picture {
    let sampler = rig.sampler(shader, sampler).unwrap();
    let (detail, atlas, faded) =
        (rig.sprite(SIZE, checks), rig.sprite(SIZE, marked), rig.sprite(SIZE, fading));
    let (alone, surface) = (on_own_page(rig, marked), translucent_surface(rig));
    let cell = |number: u32| Vec2::new((number * SIDE) as f32, 0.0);
    let corner = |(u, v)| Vertex::new(cell(6) + Vec2::new(u, v) * SIDE as f32, Colour::WHITE, (u, v));
    let corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(corner);
    rig.paint((7 * SIDE, SIDE), |canvas| {
        canvas.clear(Colour::from([30, 60, 90, 255]));
        canvas.set_inputs(Inputs { time: 0.5, ..Inputs::default() });
        canvas.set_shader(shader);
        canvas.set_texture(sampler, detail, Sampling::NEAREST.repeating());
        canvas.draw(atlas.at(cell(0)));
        canvas.draw(alone.at(cell(1)).tinted(Colour::from([255, 128, 64, 255])));
        canvas.draw(faded.at(cell(2)));
        canvas.draw(surface.at(cell(3)));
        canvas.set_texture(sampler, surface, Sampling::LINEAR);
        canvas.draw(atlas.at(cell(4)));
        canvas.set_blend(Blend::ADD);
        canvas.draw(faded.at(cell(5)));
        canvas.set_blend(Blend::NORMAL);
        canvas.draw(Vertices::new(Vertex::format(), Primitive::TriangleStrip, &corners).textured(alone));
    })
}

fn storage_surface(rig: &mut Rig) -> Surface {
    rig.create_surface_with(SIZE, SurfaceOptions { storage: true, ..SurfaceOptions::default().data() })
        .unwrap()
}

/// Zeros, and then these numbers at the end of an array of `vec4`.
fn ending_in(elements: usize, last: [f64; 4]) -> Vec<f64> {
    [vec![0.0; 4 * (elements - 1)], last.to_vec()].concat()
}

#[test]
fn a_gamemaker_shader_with_every_kind_of_uniform() {
    let mut rig = Rig::new();
    let uniforms: [(&str, &[f64]); 8] = [
        ("u_lamp.colour", &[0.4, 0.2, 0.0]),
        ("u_lamp.power", &[0.5]),
        ("u_turn", &[0.0, 1.0, 1.0, 0.0]),
        ("u_pick", &[15.0]),
        ("u_swap", &[1.0]),
        ("u_small", &[0.0, 0.0, 0.25]),
        ("u_large", &ending_in(16, [0.0, 0.1, 0.0, 0.0])),
        ("u_huge", &ending_in(1100, [0.0, 0.0, 0.2, 0.0])),
    ];
    let shader = load(&mut rig, "medley", &uniforms);
    rig.set_uniform(shader, "u_shift", &[0.0, 2.0]).unwrap();
    expect_as_released("medley", &every_draw(&mut rig, shader, "u_detail"));

    // A pass reads the steady block, and the heap for the array that does not fit there.
    let (source, target) = (on_own_page(&mut rig, marked), storage_surface(&mut rig));
    rig.set_uniform(shader, "u_shift", &[0.0, 0.0]).unwrap();
    rig.set_texture(shader, "u_detail", source, Sampling::NEAREST).unwrap();
    rig.post_process(source, target, &[shader]).unwrap();
    expect_as_released("medley-pass", &rig.read(target));
}

#[test]
fn a_gamemaker_1_4_shader_on_a_mesh_with_normals() {
    let mut rig = Rig::new();
    let (shader, sprite) =
        (load(&mut rig, "normals", &[("u_sun", &[0.5, 0.25, 0.25])]), rig.sprite(SIZE, marked));
    let format = VertexFormat::builder().position_3d().normal().texcoord().build().unwrap();
    let corner = |(u, v)| -> [f32; 8] { [u * SIDE as f32, v * SIDE as f32, 0.0, u, v, 1.0, u, v] };
    let corners = [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(corner);
    let picture = rig.paint(SIZE, |canvas| {
        canvas.set_shader(shader);
        canvas.draw(Vertices::new(&format, Primitive::TriangleStrip, &corners).textured(sprite));
    });
    expect_as_released("normals", &picture);
}

#[test]
fn a_shadertoy_shader() {
    let mut rig = Rig::new();
    let shader = load(&mut rig, "sweep", &[("u_amount", &[0.25])]);
    expect_as_released("sweep", &every_draw(&mut rig, shader, "iChannel1"));
}

#[test]
fn a_vulkan_shader() {
    let mut rig = Rig::new();
    let shader = load(&mut rig, "ramp", &[("look.amount", &[0.25]), ("look.place", &[0.41, 0.66])]);
    expect_as_released("ramp", &every_draw(&mut rig, shader, "ramp"));
}

#[test]
fn a_chain_merged_or_not_and_drawn_or_dispatched() {
    for (offered, compute) in
        [true, false].into_iter().flat_map(|it| [(it, Compute::Never), (it, Compute::Always)])
    {
        let mut rig = Rig::new();
        let steps = [
            load(&mut rig, "grade", &[("u_curve", &ending_in(12, [0.7, 0.5, 0.3, 0.0]))]),
            load(&mut rig, "mirror", &[("u_lift", &[0.1])]),
            load(&mut rig, "sweep", &[("u_amount", &[0.25])]),
        ];
        let (source, paper) = (on_own_page(&mut rig, marked), on_own_page(&mut rig, checks));
        rig.set_texture(steps[0], "u_paper", paper, Sampling::NEAREST).unwrap();
        rig.set_texture(steps[2], "iChannel1", source, Sampling::NEAREST).unwrap();
        if offered {
            rig.load_merged(fixture("screen", "ashfx")).unwrap();
        }
        let target = storage_surface(&mut rig);
        rig.set_inputs(Inputs { time: 0.5, ..Inputs::default() });
        rig.set_post_options(PostOptions { merge: true, compute });
        rig.prepare_post(source, target, &steps).unwrap();
        rig.post_process(source, target, &steps).unwrap();
        expect_as_released("screen", &rig.read(target));

        // The compiler can merge them anew, from the source that the files hold.
        let last = rig.post_report().last().unwrap();
        assert_eq!(last.merged().is_ok(), offered || cfg!(feature = "compiler"), "{last}");
        assert_eq!(last.computed().is_ok(), compute == Compute::Always, "{last}");
    }
    let load = |name| Program::load(fixture(name, "ashfx")).unwrap();
    assert!(load("screen").is_merge_of(&["grade", "mirror", "sweep"].map(load)));
}

#[test]
fn a_project_with_buffers_a_cube_map_media_and_keys() {
    for (file, compute) in
        [("embers", Compute::Never), ("embers", Compute::Always), ("embers-format-2", Compute::Never)]
    {
        let project = Project::load(fixture(file, "ashfx")).unwrap();
        let kinds: Vec<_> = project.passes().iter().map(|pass| pass.kind).collect();
        assert_eq!(kinds, [PassKind::Buffer(0), PassKind::Buffer(1), PassKind::Cubemap, PassKind::Image]);
        assert_eq!((project.name(), project.notices().len()), ("Embers", 1));

        let mut rig = Rig::new();
        let (coals, target) = (on_own_page(&mut rig, checks), storage_surface(&mut rig));
        let player = rig.create_player(project).unwrap();
        rig.playback(player).unwrap().set_media("coals.png", coals).unwrap();
        rig.playback(player).unwrap().set_key(5, true);
        rig.set_post_options(PostOptions { compute, ..PostOptions::default() });
        (0..2).for_each(|_| rig.play(player, target).unwrap());
        expect_as_released("embers", &rig.read(target));
    }
}

#[test]
fn a_released_shader_follows_each_world_matrix_among_newer_ones() {
    let mut rig = Rig::new();
    let (shader, sprite) = (load(&mut rig, "medley", &[]), on_own_page(&mut rig, marked));
    let corners = [(0.0, 8.0), (16.0, 8.0), (16.0, 16.0)]
        .map(Vec2::from)
        .map(|at| Vertex::new(at, Colour::WHITE, at / 16.0));
    let mesh = rig.create_mesh(Vertices::new(Vertex::format(), Primitive::Triangles, &corners)).unwrap();
    let picture = rig.paint((6 * SIDE, SIDE), |canvas| {
        for draws_meshes in [false, true] {
            for cell in 0..6 {
                canvas.set_world(glam::Mat4::from_translation(glam::Vec3::X * (cell * SIDE) as f32));
                if draws_meshes {
                    canvas.draw(mesh.textured(sprite));
                    continue;
                }
                canvas.reset_shader();
                canvas.draw(sprite.at(Vec2::ZERO));
                canvas.set_shader(shader);
                canvas.draw(sprite.at(Vec2::ZERO).part(Rect::new(0.0, 0.0, 8.0, 8.0)));
            }
        }
    });
    assert!(picture.at(2, 2) != marked(2, 2) && picture.at(14, 10) != marked(14, 10));
    picture.expect_within(0, |x, y| picture.at(x % SIDE, y));
}
