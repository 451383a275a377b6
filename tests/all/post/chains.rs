//! Chains: sizes, inputs, values and pooled surfaces.

use ashfx::glam::Vec2;

use super::*;

#[test]
fn red_stays_top_left_through_any_number_of_passes() {
    let mut rig = Rig::new();
    let output = rig.add_offscreen((5, 4), OutputOptions::default()).unwrap();
    let corner = |x, y| if (x, y) == (0, 0) { RED } else { BLUE };
    let sprite = rig.sprite((5, 4), corner);
    let (copy, toy_copy) = (rig.fragment(COPY), toy(&mut rig, TOY_COPY));
    for options in [PostOptions::PLAIN, BOTH] {
        rig.set_post_options(options);
        for count in 0..=3 {
            let steps = &[toy_copy, copy, toy_copy][..count];
            let mut frame = rig.begin_frame().unwrap();
            frame.canvas().draw(sprite.at(Vec2::ZERO));
            frame.post(steps);
            frame.present().unwrap();
            Picture(rig.read_output(output).unwrap()).expect_all(corner);
            processed(&mut rig, sprite, (5, 4), steps).expect_all(corner);
        }
    }
}

#[test]
fn each_dialect_has_its_own_origin() {
    let mut rig = Rig::new();
    let down = rig.fragment("void main() { gl_FragColor = vec4(gl_FragCoord.yyy / 4.0, 1.0); }");
    let up = toy(&mut rig, "void mainImage(out vec4 c, vec2 p) { c = vec4(gl_FragCoord.yyy / 4.0, 0.0); }");
    let (white, rows) = (rig.white(), [32, 96, 159, 223]);
    for options in [PostOptions::PLAIN, DISPATCHED] {
        rig.set_post_options(options);
        processed(&mut rig, white, (2, 4), &[down]).expect_all(|_, y| grey(rows[y as usize]));
        processed(&mut rig, white, (2, 4), &[up]).expect_all(|_, y| grey(rows[3 - y as usize]));
    }
}

#[test]
fn a_pass_has_its_own_coordinates_after_a_larger_one() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "void main() { gl_FragColor = vec4(v_vTexcoord, ash_Resolution == vec2(300.0, 200.0), 1.0); }",
    );
    let (copy, sprite) = (rig.fragment(COPY), rig.solid((4, 4), RED));
    rig.set_post_options(PostOptions::PLAIN);
    processed(&mut rig, sprite, (512, 512), &[shader, copy]).expect(511, 511, [255, 255, 0, 255]);
    let level = |at: u32, of: f32| ((at as f32 + 0.5) / of * 255.0).round() as u8;
    processed(&mut rig, sprite, (300, 200), &[shader, copy])
        .expect_all(|x, y| [level(x, 300.0), level(y, 200.0), 255, 255]);
}

#[test]
fn the_application_surface_and_the_gui_are_left_alone() {
    let mut rig = Rig::new();
    let output = rig.add_offscreen((4, 1), OutputOptions::default()).unwrap();
    let (shader, dot) = (rig.fragment(ADD), rig.solid((1, 1), BLUE));
    let chain = rig.create_chain([add(shader, 50)]).unwrap();
    let mut frame = rig.begin_frame().unwrap();
    frame.canvas().clear(Colour::BLACK);
    frame.post(&[chain]);
    frame.post(&[PostStep::from(chain), shader.into()]);
    frame.gui().draw(dot.at(Vec2::ZERO));
    frame.post(&[chain]);
    expect_error(frame.present(), &["`post` came after `gui`"]);
    Picture(rig.read_output(output).unwrap()).expect_all(|x, _| if x == 0 { BLUE } else { grey(100) });
    let application = rig.application_surface(output).unwrap();
    rig.read(application).expect_all(|_, _| BLACK);
}

#[test]
fn a_pass_has_values_over_its_shaders() {
    let mut rig = Rig::new();
    let (shader, black) = (rig.fragment(ADD), texture(&mut rig, (2, 2), |_, _| BLACK));
    let chain = rig.create_chain([add(shader, 10), shader.into(), add(shader, 100)]).unwrap();
    rig.set_uniform(shader, "u_add", &[0.2, 0.0, 0.0]).unwrap();
    for options in [PostOptions::PLAIN, BOTH] {
        rig.set_post_options(options);
        for level in [10, 30] {
            rig.set_pass_uniform(chain, 0, "u_add", Vec3::splat(f32::from(level) / 255.0)).unwrap();
            processed(&mut rig, black, (2, 2), &[chain])
                .expect_all(|_, _| [level + 151, level + 100, level + 100, 255]);
        }
    }
    assert_eq!(rig.get_uniform(shader, "u_add").unwrap()[1], 0.0);
}

#[test]
fn a_pass_reads_sprites_the_input_and_earlier_passes() {
    let mut rig = Rig::new();
    let combine = rig.fragment(
        "uniform sampler2D u_a, u_b, u_c;
        void main() {
            vec2 uv = v_vTexcoord;
            gl_FragColor = vec4(texture2D(u_a, uv).r, texture2D(u_b, uv).r, texture2D(u_c, uv).r,
                                texture2D(gm_BaseTexture, uv).r);
        }",
    );
    let (shader, black) = (rig.fragment(ADD), texture(&mut rig, (2, 1), |_, _| BLACK));
    let atlas = rig.sprite((2, 1), |x, _| grey(200 + 20 * x as u8));
    let last = Pass::new(combine)
        .texture("u_a", PassInput::ChainInput, Sampling::NEAREST)
        .texture("u_b", PassInput::Pass(0), Sampling::NEAREST)
        .texture("u_c", atlas, Sampling::NEAREST);
    let before = rig.create_chain([add(shader, 5)]).unwrap();
    let chain = rig.create_chain([add(shader, 10), add(shader, 20), add(shader, 40), last]).unwrap();
    for options in [PostOptions::PLAIN, BOTH] {
        rig.set_post_options(options);
        processed(&mut rig, black, (2, 1), &[before, chain])
            .expect_all(|x, _| [5, 15, 200 + 20 * x as u8, 75]);
    }
}

#[test]
fn a_reduced_pass_filters_and_is_stretched_back() {
    let mut rig = Rig::new();
    let stripes = texture(&mut rig, (8, 4), |x, _| if x % 2 == 0 { BLACK } else { WHITE });
    let copy = rig.fragment(COPY);
    let half = rig.create_chain([Pass::new(copy).scaled(0.5).sampling(Sampling::LINEAR)]).unwrap();
    processed(&mut rig, stripes, (8, 4), &[half]).expect_all(|_, _| grey(128));

    let left = texture(&mut rig, (8, 8), |x, _| if x < 2 { WHITE } else { BLACK });
    let mean = Pass::new(copy).sized((1, 1)).sampling(Sampling::MIPMAP);
    for passes in [vec![mean.clone()], vec![copy.into(), mean]] {
        let chain = rig.create_chain(passes).unwrap();
        processed(&mut rig, left, (8, 8), &[chain]).expect_all(|_, _| grey(64));
    }
}

#[test]
fn float_intermediates_keep_what_bytes_would_clamp() {
    let mut rig = Rig::new();
    let (shader, source) = (rig.fragment(ADD), texture(&mut rig, (2, 2), |_, _| grey(200)));
    let down = Pass::new(shader).uniform("u_add", Vec3::splat(-1.0));
    for (format, level) in [(Format::Rgba8, 0), (Format::Rgba16Float, 200)] {
        let chain = rig.create_chain([add(shader, 255).format(format), down.clone()]).unwrap();
        processed(&mut rig, source, (2, 2), &[chain]).expect_all(|_, _| grey(level));
    }
}

#[test]
fn a_source_of_single_floats_is_never_squeezed_into_bytes() {
    let mut rig = Rig::new();
    let copy = rig.fragment(COPY);
    for format in [Format::R16Float, Format::R32Float] {
        let heights = rig.create_surface_with((2, 2), SurfaceOptions::default().format(format)).unwrap();
        rig.canvas_on(heights).clear(glam::Vec4::splat(-300.25));
        rig.post_process(heights, heights, &[copy, copy]).unwrap();
        assert_eq!(rig.read_pixels(heights).unwrap().value(1, 1).x, -300.25);
    }
}

#[test]
fn a_pass_reads_last_frames_result() {
    let mut rig = Rig::new();
    let (shader, white) = (rig.fragment(ADD), rig.white());
    let feedback = rig.create_chain([add(shader, 10).reading(PassInput::LastFrame(0))]).unwrap();
    let other = rig.create_chain([add(shader, 255), add(shader, 255).scaled(1.0)]).unwrap();
    rig.set_post_options(PostOptions::PLAIN);
    for _ in 0..2 {
        for level in [10, 20, 30] {
            processed(&mut rig, white, (2, 2), &[other]);
            processed(&mut rig, white, (2, 2), &[feedback]).expect_all(|_, _| [level, level, level, 0]);
        }
        rig.restart_chain(feedback).unwrap();
    }
}

#[test]
fn a_result_that_nothing_reads_any_more_is_not_kept() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "uniform sampler2D u_old; void main() { gl_FragColor = texture2D(u_old, v_vTexcoord) + 0.2; }",
    );
    let (chain, black) = (rig.create_chain([shader]).unwrap(), texture(&mut rig, (1, 1), |_, _| CLEAR));
    let last = PassInput::LastFrame(0);
    for (input, level) in [(last, 51), (last, 102), (PassInput::ChainInput, 51), (last, 51)] {
        rig.set_pass_texture(chain, 0, "u_old", input, Sampling::NEAREST).unwrap();
        processed(&mut rig, black, (1, 1), &[chain]).expect(0, 0, [level; 4]);
    }
}

#[test]
fn no_old_pixels_show_where_a_pass_draws_nothing() {
    let mut rig = Rig::new();
    let holes = rig.fragment("void main() { if (v_vTexcoord.x < 0.5) discard; gl_FragColor = vec4(1.0); }");
    let shrunk = rig.gamemaker(
        "attribute vec3 in_Position; void main() {
            gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.x * 0.5 + 2.0, in_Position.yz, 1.0);
        }",
        "void main() { gl_FragColor = vec4(1.0); }",
    );
    let (copy, red) = (rig.fragment(COPY), texture(&mut rig, (4, 2), |_, _| RED));
    let target = target(&mut rig, (4, 2));
    rig.set_post_options(PostOptions::PLAIN);
    for steps in [&[holes, copy][..], &[shrunk, copy], &[holes]] {
        rig.post_process(red, target, &[copy; 3]).unwrap();
        rig.post_process(red, target, steps).unwrap();
        rig.read(target).expect_all(|x, _| if x < 2 { CLEAR } else { WHITE });
    }
}

#[test]
fn bytes_pass_untouched_and_a_surface_can_be_its_own_source() {
    let mut rig = Rig::new();
    let source = texture(&mut rig, (2, 2), |_, _| [200, 100, 50, 0]);
    let (shader, target) = (rig.fragment(ADD), rig.create_surface((2, 2)).unwrap());
    let chain = rig.create_chain([add(shader, 10)]).unwrap();
    rig.post_process(source, target, &[chain]).unwrap();
    rig.post_process(target, target, &[chain]).unwrap();
    rig.read(target).expect_all(|_, _| [220, 120, 70, 0]);
}

#[test]
fn passes_are_timed_and_their_surfaces_reused_then_released() {
    let mut rig = Rig::new();
    let (shader, white, target) = (rig.fragment(ADD), rig.white(), target(&mut rig, (8, 8)));
    let names = ["one", "two", "three", "four", "five"];
    let chain = rig.create_chain(names.map(|name| Pass::new(shader).named(name))).unwrap();
    let before = rig.memory().textures;
    rig.set_post_options(PostOptions::PLAIN);
    for _ in 0..3 {
        rig.post_process(white, target, &[chain]).unwrap();
        rig.wait_until_idle().unwrap();
        assert_eq!(rig.memory().textures, before + 2);
    }
    assert_eq!(rig.timings()[1..].iter().map(|timing| &*timing.name).collect::<Vec<_>>(), names);
    (0..250).for_each(|_| rig.submit().unwrap());
    rig.wait_until_idle().unwrap();
    assert_eq!(rig.memory().textures, before);
}

#[test]
fn reloaded_and_freed_shaders_are_noticed() {
    let mut rig = Rig::new();
    let (black, shaders) = (texture(&mut rig, (2, 2), |_, _| BLACK), rig.memory().shaders);
    let shader = rig.fragment(ADD);
    let chain = rig.create_chain([add(shader, 10), add(shader, 20)]).unwrap();
    processed(&mut rig, black, (2, 2), &[chain]).expect_all(|_, _| grey(30));
    let doubled =
        format!("varying vec2 v_vTexcoord; uniform float u_new; {}", ADD.replace("(u_add", "(2.0 * u_add"));
    rig.replace_shader(shader, Program::gamemaker(None, Source::new("new.fsh", doubled)).unwrap()).unwrap();
    processed(&mut rig, black, (2, 2), &[chain]).expect_all(|_, _| grey(60));

    rig.free_shader(shader).unwrap();
    let target = target(&mut rig, (2, 2));
    expect_error(rig.post_process(black, target, &[chain]), &["shader was freed"]);
    rig.free_chain(chain).unwrap();
    expect_error(rig.post_process(black, target, &[chain]), &["chain was freed"]);
    (0..2).for_each(|_| rig.submit().unwrap());
    rig.wait_until_idle().unwrap();
    assert_eq!(rig.memory().shaders, shaders);
}

#[test]
fn a_prepared_chain_makes_no_pipeline() {
    let mut rig = Rig::new();
    let (shader, source) = (rig.fragment(ADD), rig.solid((4, 4), BLACK));
    let small = add(shader, 30).scaled(0.5).format(Format::Rgba16Float);
    let chain = rig.create_chain([add(shader, 10), add(shader, 20), small]).unwrap();
    let target = target(&mut rig, (256, 256));
    rig.prepare_post(source, target, &[chain]).unwrap();
    rig.read(target).expect(0, 0, CLEAR);
    let made = rig.memory().pipelines_created;
    for _ in 0..4 {
        rig.post_process(source, target, &[chain]).unwrap();
    }
    rig.read(target).expect(255, 255, grey(60));
    assert_eq!(rig.memory().pipelines_created, made);
}

#[test]
fn a_bad_chain_is_refused_by_name() {
    let mut rig = Rig::new();
    let shader = rig.fragment(&format!("uniform float u_list[2]; uniform sampler2D u_extra; {ADD}"));
    let pass = || Pass::new(shader);
    for (pass, words) in [
        (pass().uniform("u_ad", Vec3::ONE), ["`u_ad`", "`u_add`"]),
        (pass().uniform("u_add", 1.0), ["vec3", "float"]),
        (pass().uniform_array("u_list", &[0.0; 3]), ["holds 2", "given 3"]),
        (pass().texture("u_other", PassInput::Previous, Sampling::LINEAR), ["`u_other`", "`u_extra`"]),
        (pass().reading(PassInput::Pass(0)), ["has not run", "LastFrame"]),
        (pass().reading(PassInput::LastFrame(1)), ["pass 1", "has 1"]),
        (pass().scaled(f32::NAN), ["NaN", "above 0"]),
        (pass().sized((0, 4)), ["0x4", "each side"]),
    ] {
        expect_error(rig.create_chain([pass]), &words);
    }
    let huge = rig.create_chain([pass().scaled(1e9)]).unwrap();
    expect_error(rig.set_pass_uniform(huge, 1, "u_add", Vec3::ONE), &["no pass 1"]);
    let (red, target) = (rig.solid((2, 2), RED), target(&mut rig, (2, 2)));
    expect_error(rig.post_process(red, target, &[huge]), &["each side"]);
    processed(&mut rig, red, (2, 2), &[shader]).expect_all(|_, _| RED);
}

#[test]
fn a_step_of_ones_own_adds_checked_passes() {
    struct Own(Vec<Pass>);
    impl Step for Own {
        fn add_to(&self, steps: &mut Steps<'_>) -> Result<()> {
            steps.add_passes(self.0.iter().cloned())
        }
    }
    let mut rig = Rig::new();
    let (shader, source) = (rig.fragment(ADD), texture(&mut rig, (2, 2), |_, _| grey(10)));
    let target = target(&mut rig, (2, 2));
    // Each step numbers its own passes, so the second's last pass skips the one that adds 50.
    let first = Own(vec![add(shader, 1), add(shader, 2)]);
    let second = Own(vec![add(shader, 4), add(shader, 50), add(shader, 8).reading(PassInput::Pass(0))]);
    rig.post_process(source, target, &[first.step(), effects::PassThrough.step(), second.step()]).unwrap();
    rig.read(target).expect_all(|_, _| grey(25));

    for (pass, problem) in [
        (add(shader, 1).reading(PassInput::LastFrame(0)), "no last frame"),
        (add(shader, 1).reading(PassInput::Pass(0)), "has not run"),
        (Pass::new(shader).uniform("u_ad", 1.0), "no such uniform"),
    ] {
        let error = rig.post_process(source, target, &[Own(vec![pass])]).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}
