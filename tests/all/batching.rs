//! Order, batches and what they cost.

use ashfx::glam::{Vec2, Vec4, vec2};
use ashfx::*;

use crate::common::*;

const LEVEL: &str = "uniform float u_level; void main() { gl_FragColor = vec4(vec3(u_level), 1.0); }";

fn grey(level: u8) -> Rgba8 {
    [level, level, level, 255]
}

fn cell(index: u32, width: u32) -> Vec2 {
    vec2((index % width) as f32, (index / width) as f32)
}

#[test]
fn changes_affect_only_later_draws_and_data_ends_no_batch() {
    let mut rig = Rig::new();
    let [white, red, blue] = [WHITE, RED, BLUE].map(|colour| rig.solid((1, 1), colour));
    let shader = rig.fragment(
        "uniform float u_level; uniform sampler2D u_ink;
        void main() { gl_FragColor = vec4(u_level * texture2D(u_ink, vec2(0.5)).rgb, 1.0); }",
    );
    let (level, ink) =
        (rig.uniform::<f32>(shader, "u_level").unwrap(), rig.sampler(shader, "u_ink").unwrap());
    let picture = rig.paint((5, 1), |canvas| {
        canvas.set(level, 0.2);
        canvas.set_shader(shader);
        canvas.set_texture(ink, white, Sampling::NEAREST);
        canvas.draw(white.at((0.0, 0.0)));
        canvas.set(level, 0.8);
        canvas.draw(white.at((1.0, 0.0)));
        canvas.set_texture(ink, red, Sampling::NEAREST);
        canvas.draw(white.at((2.0, 0.0)));
        canvas.set_world(glam::Mat4::from_translation(glam::Vec3::X));
        canvas.set_texture(ink, blue, Sampling::NEAREST);
        canvas.draw(white.at((2.0, 0.0)));
    });
    picture.expect_all(|x, _| [grey(51), grey(204), [204, 0, 0, 255], [0, 0, 204, 255], CLEAR][x as usize]);
    assert_eq!(rig.stats().draws, 1);
}

#[test]
fn a_hundred_thousand_quads_are_one_draw_frame_after_frame() {
    let mut rig = Rig::new();
    let white = rig.white();
    // Later frames go straight to mapped memory, which the fourth outgrows.
    for (frame, count) in [100_000, 100_000, 100_000, 160_000, 160_000, 1_000].into_iter().enumerate() {
        let colour = |index: u32| (index + frame as u32).to_le_bytes().map(|byte| byte ^ 0xFF);
        let picture = rig.paint((400, 400), |canvas| {
            canvas.draw_all((0..count).map(|index| white.at(cell(index, 400)).tinted(colour(index).into())));
        });
        let bytes = picture.0.bytes().as_chunks::<4>().0;
        assert!(
            (0..)
                .zip(bytes)
                .all(|(index, &pixel)| pixel == if index < count { colour(index) } else { CLEAR })
        );
        let stats = rig.stats();
        assert!(stats.draws == 1 || frame == 3 && stats.draws == 2, "frame {frame}: {stats:?}");
        assert_eq!(stats.sprites, u64::from(count));
        assert!(stats.bytes < 32 * count as usize + 2048, "{stats:?}");
    }
}

#[test]
fn long_batches_may_outgrow_what_earlier_frames_needed() {
    let mut rig = Rig::new();
    let (dot, shader) = (rig.solid((1, 1), WHITE), rig.fragment(LEVEL));
    let level = rig.uniform::<f32>(shader, "u_level").unwrap();
    for rows in [8, 8, 200, 200, 8] {
        let picture = rig.paint((100, rows), |canvas| {
            for index in 0..100 * rows {
                // The same pixels either way, in two batches.
                canvas.set_shader((index < 60 * rows).then_some(shader));
                canvas.set(level, f32::from(index as u8) / 255.0);
                canvas.draw(dot.at(cell(index, 100)).tinted(grey(index as u8).into()));
            }
        });
        picture.expect_all(|x, y| grey((y * 100 + x) as u8));
    }
}

#[test]
fn five_thousand_uniform_values_are_one_draw() {
    let mut rig = Rig::new();
    let (white, shader) = (rig.white(), rig.fragment(LEVEL));
    let level = rig.uniform::<f32>(shader, "u_level").unwrap();
    for _ in 0..3 {
        let picture = rig.paint((100, 50), |canvas| {
            canvas.set_shader(shader);
            for index in 0..5000 {
                canvas.set(level, (index % 251) as f32 / 255.0);
                canvas.draw(white.at(cell(index, 100)));
            }
        });
        picture.expect_within(0, |x, y| grey(((y * 100 + x) % 251) as u8));
        assert_eq!(rig.stats().draws, 1);
    }
}

#[test]
fn separate_textures_share_a_draw_where_the_device_can_index_them() {
    let mut rig = Rig::new();
    let textures: Vec<_> = (0..8)
        .map(|index| {
            rig.create_sprite(&image((1, 1), |_, _| grey(30 * index)), SpriteOptions::exact()).unwrap()
        })
        .collect();
    for _ in 0..3 {
        let picture = rig.paint((40, 20), |canvas| {
            canvas.draw_all((0..800).map(|index| textures[index as usize % 8].at(cell(index, 40))))
        });
        picture.expect_all(|x, _| grey(30 * (x % 8) as u8));
        let want = if rig.indexes_textures() { 1 } else { 800 };
        assert_eq!((rig.stats().draws, rig.stats().breaks.texture), (want, want - 1));
    }
}

#[test]
fn setting_what_is_already_set_costs_nothing() {
    let mut rig = Rig::new();
    let sprite = rig.solid((1, 1), WHITE);
    let shader = rig.fragment(
        "uniform float u_level; uniform vec4 u_table[1250]; uniform sampler2D u_ink;
        void main() { gl_FragColor = u_table[1249] * u_level * texture2D(u_ink, vec2(0.5)); }",
    );
    let (level, ink) =
        (rig.uniform::<f32>(shader, "u_level").unwrap(), rig.sampler(shader, "u_ink").unwrap());
    let table = rig.uniform_array::<Vec4>(shader, "u_table").unwrap();
    let mut bytes_with = |level_of: fn(u32) -> f32| {
        let picture = rig.paint((40, 25), |canvas| {
            for index in 0..1000 {
                canvas.set_shader(shader);
                canvas.set_blend(Blend::OFF);
                canvas.set_texture(ink, sprite, Sampling::NEAREST);
                canvas.set(level, level_of(index));
                if index % 100 == 0 {
                    canvas.set_array(table, &[Vec4::ONE; 1250]);
                }
                canvas.draw(sprite.at(cell(index, 40)));
            }
        });
        picture.expect_all(|x, _| [(level_of(x) * 255.0) as u8; 4]);
        assert_eq!(rig.stats().draws, 1);
        rig.stats().bytes
    };
    let once = 20_000 + 32 * 1000 + 1024;
    assert!(bytes_with(|_| 0.2) < once);
    assert!(bytes_with(|index| (index % 2) as f32) < once + 96 * 1000, "the array was copied with the float");
}

#[test]
fn breaks_are_counted_by_cause() {
    let mut rig = Rig::new();
    let (white, shader, other) = (rig.white(), rig.fragment(LEVEL), rig.create_surface((1, 1)).unwrap());
    let dot = white.at(Vec2::ZERO);
    rig.paint((2, 2), |canvas| {
        let changes: [&dyn Fn(&mut Canvas); 7] = [
            &|_| {},
            &|canvas| canvas.set_shader(shader),
            &|canvas| canvas.set_blend(Blend::SUBTRACT),
            &|canvas| canvas.set_cull(Cull::CounterClockwise),
            &|canvas| canvas.set_viewport(PixelRect::new(0, 0, 1, 1)),
            &|canvas| canvas.clear(Colour::BLACK),
            &|canvas| canvas.push_target(other),
        ];
        for change in changes {
            change(canvas);
            canvas.draw(dot);
        }
        canvas.draw(dot.grid(20, 2));
        canvas.draw(dot.grid(20, 2));
        canvas.pop_target();
    });
    let Breaks { target, shader, blend, state, clip, geometry, texture, other, .. } = rig.stats().breaks;
    assert_eq!([target, shader, blend, state, clip, geometry, texture, other], [1, 1, 1, 1, 1, 1, 0, 1]);
    assert_eq!(rig.stats().draws, 8);
}

#[test]
fn interleaved_states_regroup_unless_they_overlap_or_a_shader_moves_them() {
    let mut rig = Rig::new();
    let white = rig.white();
    let dark = rig.fragment("void main() { gl_FragColor = v_vColour * vec4(0.5, 0.5, 0.5, 1.0); }");
    let moving = rig.gamemaker(
        "attribute vec3 in_Position; void main() {
            gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.x + in_Position.z, in_Position.y, 0.0, 1.0);
        }",
        "void main() { gl_FragColor = vec4(0.5, 0.5, 0.5, 1.0); }",
    );
    // Each square is drawn by `shader` and then half covered by the built-in one.
    let mut draws_with = |shader, shift: f32| {
        let picture = rig.paint((400, 400), |canvas| {
            canvas.set_depth(shift);
            for index in 0..100 {
                let corner = cell(index, 10) * 40.0 + 12.0;
                for (shaded, width) in [(true, 8.0), (false, 4.0)] {
                    canvas.set_shader(shaded.then_some(shader));
                    canvas.draw(white.stretched(Rect::at(
                        corner - Vec2::X * if shaded { shift } else { 0.0 },
                        (width, 8.0),
                    )));
                }
            }
        });
        for index in 0..100 {
            let corner = (cell(index, 10) * 40.0 + 12.0).as_uvec2();
            picture.expect(corner.x + 6, corner.y, grey(128));
            picture.expect(corner.x, corner.y, WHITE);
        }
        rig.stats().draws
    };
    assert_eq!(draws_with(dark, 0.0), 2);
    assert_eq!(draws_with(moving, 100.0), 200);
}

#[test]
fn sorting_by_depth_is_stable_and_batches_again() {
    let mut rig = Rig::new();
    let white = rig.white();
    let layers =
        [(-5.0, RED), (100.0, GREEN), (0.0, BLUE), (-0.0, WHITE), (100.0, BLACK), (-5.0, GREEN), (7.5, RED)];
    let draw = |canvas: &mut Canvas, layers: &[(f32, Rgba8)]| {
        for &(depth, colour) in layers {
            canvas.set_depth(depth);
            canvas.draw(white.at(Vec2::ZERO).tinted(colour.into()).alpha(0.3));
        }
    };
    let by_hand = rig.paint((1, 1), |canvas| draw(canvas, &[1, 4, 6, 2, 3, 0, 5].map(|index| layers[index])));
    let sorted = rig.paint((1, 1), |canvas| canvas.sort_by_depth(|canvas| draw(canvas, &layers)));
    sorted.expect_like(&by_hand, 0);
    assert_eq!(rig.stats().draws, 1);
}

#[test]
fn a_scratch_surface_moves_with_the_draws_that_use_it() {
    let mut rig = Rig::new();
    let scratch = rig.create_surface((2, 1)).unwrap();
    let picture = rig.paint((4, 1), |canvas| {
        canvas.sort_by_depth(|canvas| {
            for (x, depth, colour) in
                [(0.0, 1.0, Colour::RED), (1.0, 3.0, Colour::GREEN), (2.0, 2.0, Colour::BLUE)]
            {
                canvas.set_depth(depth);
                canvas.on(scratch, |canvas| canvas.clear(colour));
                canvas.draw(scratch.at((x, 0.0)));
            }
        });
    });
    picture.expect_all(|x, _| [RED, RED, BLUE, BLUE][x as usize]);
}

#[test]
fn lists_filled_on_other_threads_are_appended_in_order() {
    let mut rig = Rig::new();
    let (sprite, shader) = (rig.solid((4, 1), WHITE), rig.fragment(LEVEL));
    let level = rig.uniform::<f32>(shader, "u_level").unwrap();
    let mut lists: [DrawList; 3] = Default::default();
    for _ in 0..2 {
        let picture = rig.paint((4, 1), |canvas| {
            canvas.set_shader(shader);
            canvas.set(level, 0.2);
            canvas.draw(sprite.at(Vec2::ZERO).tinted(Colour::RED));
            std::thread::scope(|scope| {
                for (index, list) in lists.iter_mut().enumerate() {
                    let mut canvas = canvas.fork(list);
                    scope.spawn(move || {
                        if index > 0 {
                            canvas.set(level, 0.4 * index as f32);
                        }
                        canvas.draw(sprite.at((index as f32, 0.0)));
                    });
                }
            });
            lists.iter_mut().for_each(|list| canvas.append(list));
            canvas.draw(sprite.at((3.0, 0.0)));
        });
        picture.expect_all(|x, _| grey([51, 102, 204, 51][x as usize]));
    }

    let surface = rig.create_surface((1, 1)).unwrap();
    rig.canvas_on(surface).fork(&mut lists[0]).draw(sprite.at(Vec2::ZERO));
    rig.free_sprite(sprite).unwrap();
    rig.canvas_on(surface).append(&mut lists[0]);
    expect_error(rig.submit(), &["freed", "fork"]);
}

#[test]
fn state_is_read_pushed_and_popped() {
    let mut rig = Rig::new();
    let (white, other) = (rig.white(), rig.create_surface((1, 1)).unwrap());
    let picture = rig.paint((2, 1), |canvas| {
        canvas.set_tint(Colour::RED);
        let before = canvas.state().clone();
        canvas.scoped(|canvas| {
            canvas.set_tint(Colour::BLUE);
            canvas.set_world(glam::Mat4::from_translation(glam::Vec3::X));
            canvas.draw(white.at(Vec2::ZERO));
        });
        assert_eq!(*canvas.state(), before);
        canvas.draw(white.at(Vec2::ZERO));
    });
    picture.expect_all(|x, _| [RED, BLUE][x as usize]);

    type Mistake<'a> = (&'a dyn Fn(&mut Canvas), &'a str);
    let mistakes: [Mistake; 4] = [
        (&|canvas| canvas.pop(), "`pop`"),
        (&|canvas| canvas.pop_target(), "`pop_target`"),
        (&|canvas| canvas.push(), "no matching pop"),
        (&|canvas| canvas.push_target(other), "no matching pop"),
    ];
    for (mistake, words) in mistakes {
        expect_error(rig.try_paint((1, 1), mistake), &[words]);
        rig.paint((1, 1), |canvas| canvas.draw(white.at(Vec2::ZERO))).expect(0, 0, WHITE);
    }
}

#[test]
fn named_passes_are_timed_and_nest() {
    let mut rig = Rig::new();
    let white = rig.white();
    rig.paint((64, 64), |canvas| {
        canvas.timed("world", |canvas| canvas.timed("sky", |canvas| canvas.cover(white)));
        canvas.timed("hud", |canvas| canvas.clear(Colour::RED));
    });
    let passes: Vec<_> = rig.timings().iter().map(|timing| (&*timing.name, timing.depth)).collect();
    assert_eq!(passes, [("frame", 0), ("world", 1), ("sky", 2), ("hud", 1)]);
}

#[test]
fn stale_and_mistaken_handles_are_errors_that_name_the_cure() {
    let mut rig = Rig::new();
    let (sprite, shader) = (rig.solid((1, 1), RED), rig.fragment(LEVEL));
    expect_error(rig.uniform::<f32>(shader, "u_levle"), &["u_levle", "no such uniform", "`u_level`"]);
    expect_error(rig.uniform::<Vec2>(shader, "u_level"), &["u_level", "float", "vec2"]);
    expect_error(rig.uniform_array::<f32>(shader, "u_level"), &["no array"]);
    expect_error(rig.sampler(shader, "u_level"), &["a uniform, not a sampler"]);
    expect_error(rig.set_uniform(shader, "u_level", &[1.0, 2.0]), &["u_level", "holds 1", "given 2"]);
    let absent = rig.optional_uniform::<f32>(shader, "u_absent").unwrap();
    let level = rig.uniform::<f32>(shader, "u_level").unwrap();
    let draw = |canvas: &mut Canvas| {
        canvas.set_shader(shader);
        canvas.set(level, 1.0);
        canvas.set(absent, 0.5);
        canvas.draw(sprite.at(Vec2::ZERO));
    };
    rig.paint((1, 1), draw).expect(0, 0, WHITE);

    rig.free_shader(shader).unwrap();
    rig.fragment(LEVEL);
    expect_error(rig.try_paint((1, 1), draw), &["shader", "freed"]);
    rig.free_sprite(sprite).unwrap();
    rig.solid((1, 1), BLUE);
    expect_error(rig.try_paint((1, 1), |canvas| canvas.draw(sprite.at(Vec2::ZERO))), &["sprite", "freed"]);
    expect_error(rig.free_sprite(sprite), &["freed"]);
    let white = rig.white();
    expect_error(rig.free_sprite(white), &["belongs to the renderer"]);
}
