//! Safe code cannot make the GPU do anything undefined: validation stays silent, and the next frame is right.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ashfx::glam::{IVec2, UVec2};
use ashfx::shader::UniformType;
use ashfx::*;

use crate::common::*;
use crate::embedding::{halves, solid};
use crate::engine::*;

#[track_caller]
pub fn expect_working(rig: &mut Rig) {
    let red = rig.solid((4, 4), RED);
    rig.paint((8, 4), |canvas| canvas.draw(red.at((0.0, 0.0)))).expect_all(halves(RED, CLEAR));
}

/// Runs code that is to call [`unwind`].
fn unwinding<R>(code: impl FnOnce() -> R) {
    assert!(catch_unwind(AssertUnwindSafe(code)).is_err());
}

/// A panic that prints nothing.
fn unwind<R>() -> R {
    resume_unwind(Box::new(()))
}

#[test]
fn another_renderers_handles_reach_nothing_unsafe() {
    let engine = Engine::new();
    // Between them, these name everything that the other renderer has, its own textures included.
    let mut donor = engine.renderer();
    let aliases: Vec<_> = (0..12).map(|_| donor.create_surface((1, 1)).unwrap()).collect();
    let target = engine.image(UNORM, (8, 4));
    let mut renderer = engine.renderer_for(target.output());
    let (red, surface) = (solid(&mut renderer, RED), renderer.create_surface((4, 4)).unwrap());
    renderer.depth_texture(surface).unwrap();

    let mut refused = 0;
    for &alias in &aliases {
        let outcome = engine.frame(&mut renderer, target, |frame| {
            frame.canvas().draw(alias.at((0.0, 0.0)));
            frame.gui().draw(alias.at((0.0, 0.0)));
            frame.canvas_on(alias).draw(red.at((9.0, 9.0)).scaled(0.5));
            _ = frame.begin_readback(alias, PixelRect::new(0, 0, 1, 1));
            _ = frame.create_sprite_from_surface(alias, PixelRect::new(0, 0, 1, 1), SpriteOptions::default());
        });
        refused += usize::from(outcome.is_err());
    }
    assert!(refused > 0);
    let picture = engine.frame(&mut renderer, target, |frame| frame.gui().draw(red.at((0.0, 0.0))));
    picture.unwrap().expect_all(halves(RED, BLACK));
}

#[test]
fn a_list_forked_on_another_renderer_is_refused() {
    let (mut first, mut second, mut list) = (Rig::new(), Rig::new(), DrawList::new());
    let surfaces = [&mut first, &mut second].map(|rig| rig.create_surface((4, 4)).unwrap());
    let unknown = first.solid((4, 4), RED);
    first.canvas_on(surfaces[0]).fork(&mut list).draw(unknown.at((0.0, 0.0)));
    second.canvas_on(surfaces[1]).append(&mut list);
    expect_error(second.submit(), &["forked"]);
    expect_working(&mut second);
}

#[test]
fn a_uniform_type_that_has_too_many_words_writes_only_its_own() {
    #[derive(Clone, Copy)]
    struct Overlong;
    impl UniformValue for Overlong {
        const TYPE: UniformType = f32::TYPE;
        type Words = [u32; 2];

        fn words(self) -> Self::Words {
            [1f32.to_bits(); 2]
        }
    }

    let mut rig = Rig::new();
    let shader = rig.fragment("uniform float a, b; void main() { gl_FragColor = vec4(a, b, 0.0, 1.0); }");
    let (a, white) = (rig.uniform::<Overlong>(shader, "a").unwrap(), rig.white());
    let picture = rig.paint((2, 2), |canvas| {
        canvas.set_shader(shader);
        canvas.cover(white);
        canvas.set(a, Overlong);
        canvas.cover(white);
    });
    picture.expect_all(|_, _| RED);
}

#[test]
fn a_panic_through_a_closure_leaves_a_list_that_can_run() {
    let mut rig = Rig::new();
    let (red, [outer, inner]) =
        (rig.solid((4, 4), RED), [(); 2].map(|()| rig.create_surface((8, 4)).unwrap()));
    unwinding(|| {
        rig.canvas_on(outer).timed("pass", |canvas| {
            canvas.sort_by_depth(|canvas| {
                canvas.draw(red.at((0.0, 0.0)));
                canvas.scoped(|canvas| canvas.on(inner, |_| unwind::<()>()));
            });
        });
    });
    expect_error(rig.submit(), &["no matching pop"]);
    rig.read(outer).expect_all(halves(RED, CLEAR));

    unwinding(|| {
        rig.canvas_on(inner).draw_all((0..2).map(|n| if n == 0 { red.at((0.0, 0.0)) } else { unwind() }))
    });
    rig.read(inner).expect_all(halves(RED, CLEAR));
}

#[test]
fn a_panic_while_a_layer_is_edited_leaves_no_half_of_it() {
    let mut rig = Rig::new();
    let (red, blue) = (rig.solid((4, 4), RED), rig.solid((4, 4), BLUE));
    let layer = rig.create_layer([red.at((0.0, 0.0)), blue.at((4.0, 0.0))]).unwrap();
    let items = || (0..2).map(|n| if n == 0 { blue.at((0.0, 0.0)) } else { unwind() });
    unwinding(|| rig.update_layer(layer, 0, items()));
    unwinding(|| rig.create_layer(items()));
    rig.paint((8, 4), |canvas| canvas.draw(layer)).expect_all(halves(RED, BLUE));
}

#[test]
fn extreme_sizes_and_rectangles_are_errors_or_draw_nothing() {
    let mut rig = Rig::new();
    let (red, surface) = (rig.solid((4, 4), RED), rig.create_surface((4, 4)).unwrap());
    let other = rig.create_surface((4, 4)).unwrap();
    for side in [0, 1 << 16, 1 << 31, u32::MAX] {
        let size = UVec2::splat(side);
        assert!(rig.create_surface(size).is_err() && rig.resize_surface(surface, size).is_err());
        assert!(rig.add_offscreen(size, OutputOptions::default()).is_err());
        assert!(rig.create_sprite_from_rgba(size, &[], SpriteOptions::default()).is_err());
        assert!(rig.create_texture(size, &[], TextureOptions::default()).is_err());
        let samples = SurfaceOptions { samples: side, ..SurfaceOptions::default() };
        assert!(rig.create_surface_with((4, 4), samples).is_err());
        for position in [i32::MIN, -1, 0, i32::MAX].map(IVec2::splat) {
            let area = PixelRect { position, size };
            assert!(
                rig.begin_readback(surface, area).is_err() && rig.write_texture(surface, area, &[]).is_err()
            );
            assert!(rig.copy_surface(surface, area, other, (0, 0)).is_err());
            assert!(rig.create_sprite_from_surface(surface, area, SpriteOptions::default()).is_err());
            assert!(rig.update_sprite(red, position, &image((5, 5), |_, _| BLUE)).is_err());
            let mut canvas = rig.canvas_on(surface);
            canvas.set_scissor(area);
            canvas.clear(Colour::BLUE);
            canvas.set_viewport(area);
            canvas.clear(Colour::BLUE);
            canvas.draw(red.at((0.0, 0.0)));
            assert!(matches!(rig.submit(), Ok(()) | Err(Error::Unsupported(_))));
        }
    }
    expect_working(&mut rig);
}

#[test]
fn unusual_state_makes_valid_pipelines() {
    let mut rig = Rig::new();
    let sizeless = rig.gamemaker(
        "attribute vec3 in_Position; void main() { gl_Position = vec4(in_Position, 1.0); }",
        "void main() { gl_FragColor = vec4(1.0); }",
    );
    let point = [Vertex::new((0.0, 0.0), Colour::WHITE, (0.0, 0.0))];
    let picture = rig.paint((1, 1), |canvas| {
        canvas.set_shader(sizeless);
        canvas.set_colour_mask(ColourMask::from_bits_retain(0xF9));
        canvas.draw(Vertices::new(Vertex::format(), Primitive::Points, &point));
    });
    picture.expect(0, 0, RED);
}

#[test]
fn an_index_out_of_range_reads_no_other_draws_data() {
    const INDICES: [i32; 8] = [i32::MIN, -1_000_000, -5, -1, 600, 605, 1 << 28, i32::MAX];
    let mut rig = Rig::new();
    let white = rig.white();
    // In the record, in the heap and the steady block, and too large for that block.
    for length in [3, 600, 6000] {
        let shader = rig.fragment(&format!(
            "uniform float before; uniform float values[{length}]; uniform float after; uniform int index; \
             void main() {{ gl_FragColor = vec4(values[index], before * after, 0.0, 1.0); }}"
        ));
        let (values, index) =
            (rig.uniform_array::<f32>(shader, "values").unwrap(), rig.uniform(shader, "index").unwrap());
        ["before", "after"].into_iter().for_each(|name| rig.set_uniform(shader, name, &[1.0]).unwrap());
        let picture = rig.paint((8, 2), |canvas| {
            canvas.set_shader(shader);
            for (x, at) in (0..).zip(INDICES) {
                canvas.set_array(values, &vec![0.1 * (x + 1) as f32; length]);
                canvas.set(index, at);
                canvas.set_scissor(None);
                canvas.draw(white.at((x as f32, 0.0)));
                canvas.set_scissor(PixelRect::new(x, 1, 1, 1));
                canvas.cover(white);
            }
        });
        picture.expect_all(|x, _| [(25.5 * (x + 1) as f32) as u8, 255, 0, 255]);
    }
}
