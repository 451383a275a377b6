//! From the application surface to an output.

use ashfx::glam::{UVec2, Vec2};
use ashfx::*;

use crate::common::*;

fn output(rig: &mut Rig, size: (u32, u32), game: Option<(u32, u32)>, scaling: Scaling) -> Output {
    let application_size = game.map(UVec2::from);
    let options = OutputOptions { application_size, scaling, filter: Filter::Nearest, ..Default::default() };
    rig.add_offscreen(size, options).unwrap()
}

#[track_caller]
fn show(rig: &mut Rig, draw: impl FnOnce(&mut Frame)) -> Picture {
    let mut frame = rig.begin_frame().unwrap();
    draw(&mut frame);
    assert_eq!(frame.present().unwrap(), Presented::Shown);
    let output = rig.output();
    Picture(rig.read_output(output).unwrap())
}

/// No two neighbours are alike.
fn texel(x: u32, y: u32) -> Rgba8 {
    [(x * 37 % 256) as u8, (y * 59 % 256) as u8, 200, 255]
}

fn texels_in(rect: PixelRect, game: (u32, u32)) -> impl Fn(u32, u32) -> Rgba8 {
    move |x, y| {
        let (x, y) = (x.wrapping_sub(rect.position.x as u32), y.wrapping_sub(rect.position.y as u32));
        let inside = x < rect.size.x && y < rect.size.y;
        if inside { texel(x * game.0 / rect.size.x, y * game.1 / rect.size.y) } else { BLACK }
    }
}

#[test]
fn pixel_art_keeps_whole_texels() {
    let (mut rig, game) = (Rig::new(), (320, 180));
    let output = output(&mut rig, (1366, 768), Some(game), Scaling::Integer);
    rig.set_scaling(output, Scaling::Integer, Filter::Linear).unwrap();
    let (art, rect) = (rig.sprite(game, texel), PixelRect::new(43, 24, 1280, 720));
    let want = texels_in(rect, game);
    show(&mut rig, |frame| frame.canvas().draw(art.at((0.0, 0.0)))).expect_within(0, want);
    assert_eq!(rig.application_rect(output).unwrap(), rect);
    for (window, game) in
        [((43.0, 24.0), (0.0, 0.0)), ((1323.0, 744.0), (320.0, 180.0)), ((39.0, 26.0), (-1.0, 0.5))]
    {
        assert_eq!(rig.window_to_game(output, window).unwrap(), Vec2::from(game));
        assert_eq!(rig.game_to_window(output, game).unwrap(), Vec2::from(window));
    }
}

#[test]
fn each_scaling_places_the_picture_and_blacks_out_the_rest() {
    let (mut rig, game) = (Rig::new(), (4, 2));
    let (output, art) = (output(&mut rig, (1, 1), Some(game), Scaling::Stretch), rig.sprite(game, texel));
    for (scaling, size, rect) in [
        (Scaling::Stretch, (20, 16), PixelRect::new(0, 0, 20, 16)),
        (Scaling::KeepAspect, (20, 16), PixelRect::new(0, 3, 20, 10)),
        (Scaling::KeepAspect, (21, 6), PixelRect::new(4, 0, 12, 6)),
        (Scaling::Integer, (23, 16), PixelRect::new(1, 3, 20, 10)),
        (Scaling::Integer, (7, 3), PixelRect::new(1, 0, 4, 2)),
    ] {
        rig.resize(size).unwrap();
        rig.set_scaling(output, scaling, Filter::Nearest).unwrap();
        show(&mut rig, |frame| frame.canvas().draw(art.at((0.0, 0.0)))).expect_all(texels_in(rect, game));
        assert_eq!(rig.window_to_game(output, rect.end().as_vec2()).unwrap(), Vec2::new(4.0, 2.0));
    }
    let place =
        |picture: (u32, u32), output: (u32, u32)| Scaling::Integer.place(picture.into(), output.into());
    assert_eq!(place((320, 180), (160, 160)), PixelRect::new(0, 35, 160, 90));
    assert_eq!(place((4000, 1), (10, 3)), PixelRect::new(0, 1, 10, 1));
    assert_eq!(place((320, 180), (0, 0)).size, UVec2::ZERO);
}

#[test]
fn a_linear_filter_blends_texels_and_not_the_bars() {
    let mut rig = Rig::new();
    let output = output(&mut rig, (6, 2), Some((2, 1)), Scaling::KeepAspect);
    rig.set_scaling(output, Scaling::KeepAspect, Filter::Linear).unwrap();
    let art = rig.sprite((2, 1), |x, _| [RED, BLUE][x as usize]);
    show(&mut rig, |frame| frame.canvas().draw(art.at((0.0, 0.0))))
        .expect_all(|x, _| [BLACK, RED, [191, 0, 64, 255], [64, 0, 191, 255], BLUE, BLACK][x as usize]);
}

#[test]
fn the_gui_is_in_output_pixels_and_untouched_by_passes() {
    let mut rig = Rig::new();
    output(&mut rig, (12, 4), Some((2, 1)), Scaling::Integer);
    let invert = rig.fragment(
        "void main() { gl_FragColor = vec4(1.0 - texture2D(gm_BaseTexture, v_vTexcoord).rgb, 1.0); }",
    );
    let (result, label) = (rig.create_surface((2, 1)).unwrap(), rig.solid((4, 1), RED));
    let picture = show(&mut rig, |frame| {
        frame.canvas().clear(Colour::YELLOW);
        let scene = frame.picture();
        let mut pass = frame.canvas_on(result);
        pass.set_shader(invert);
        pass.cover(scene);
        frame.show(result);
        frame.gui().draw(label.at((0.0, 0.0)));
        frame.gui().draw(label.at((0.0, 1.0)));
    });
    picture.expect_all(|x, y| match (x, y) {
        (0..4, 0..2) => RED,
        (2..10, _) => BLUE,
        _ => BLACK,
    });

    let picture = show(&mut rig, |frame| frame.scaled_gui().draw(label.at((1.0, 0.0))));
    picture.expect_all(|x, _| match x {
        2..6 => Colour::YELLOW.into(),
        6..10 => RED,
        _ => BLACK,
    });
}

#[test]
fn a_paused_game_stays_under_its_menu() {
    let mut rig = Rig::new();
    output(&mut rig, (2, 1), None, Scaling::Stretch);
    let menu = rig.solid((1, 1), RED);
    show(&mut rig, |frame| frame.canvas().clear(Colour::BLUE));
    show(&mut rig, |frame| frame.gui().draw(menu.at((0.0, 0.0)))).expect_all(|x, _| [RED, BLUE][x as usize]);
    show(&mut rig, |_| ()).expect_all(|_, _| BLUE);
    // Drawing on the output itself does without the application surface.
    let direct = |frame: &mut Frame| frame.output_canvas().draw(menu.at((0.0, 0.0)));
    show(&mut rig, direct).expect_all(|x, _| [RED, BLACK][x as usize]);
}

#[test]
fn drawing_too_late_to_show_is_an_error() {
    let mut rig = Rig::new();
    output(&mut rig, (2, 2), None, Scaling::Stretch);
    let other = rig.create_surface((2, 2)).unwrap();
    type Call<'a> = &'a dyn Fn(&mut Frame);
    let orders: [(Call, Call, _); _] = [
        (&|frame| _ = frame.gui(), &|frame| _ = frame.canvas(), "`canvas` must"),
        (&|frame| frame.show(other), &|frame| _ = frame.canvas(), "`canvas` must"),
        (&|frame| _ = frame.gui(), &|frame| frame.show(other), "`show` must"),
    ];
    for (first, second, rule) in orders {
        let mut frame = rig.begin_frame().unwrap();
        first(&mut frame);
        second(&mut frame);
        expect_error(frame.present(), &[rule]);
        show(&mut rig, |frame| frame.canvas().clear(Colour::RED)).expect_all(|_, _| RED);
    }
}

#[test]
fn surfaces_persist_over_resizes_and_dropped_frames() {
    let mut rig = Rig::new();
    output(&mut rig, (4, 4), None, Scaling::KeepAspect);
    let (art, kept) = (rig.sprite((4, 4), texel), rig.create_surface((4, 4)).unwrap());
    let mut dropped = rig.begin_frame().unwrap();
    dropped.canvas().draw(art.at((0.0, 0.0)));
    dropped.canvas_on(kept).draw(art.at((0.0, 0.0)));
    drop(dropped);
    rig.resize((6, 3)).unwrap();
    show(&mut rig, |_| ()).expect_all(|x, y| if x < 4 { texel(x, y) } else { BLACK });
    rig.read(kept).expect_within(0, texel);
    expect_error(rig.resize((0, 3)), &["0x3"]);
}

#[test]
fn outputs_share_one_tick_of_the_clock() {
    let mut rig = Rig::new();
    let [left, right] = [(); 2].map(|()| output(&mut rig, (1, 1), None, Scaling::Stretch));
    let ticks = [left, right, left, right, right, left]
        .map(|output| rig.begin_frame_on(output).unwrap().inputs().frame);
    assert_eq!(ticks, [0, 0, 1, 1, 2, 2]);
}

#[test]
fn no_pipeline_is_made_after_preparing() {
    let mut rig = Rig::new();
    let output = output(&mut rig, (300, 300), None, Scaling::KeepAspect);
    let shaders = [
        "void main() { gl_FragColor = v_vColour; }",
        "uniform vec4 u_ink; void main() { gl_FragColor = u_ink; }",
        "void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord).bgra; }",
    ]
    .map(|source| rig.fragment(source));
    let blends = [Blend::NORMAL, Blend::ADD, Blend::MULTIPLY, Blend::BM_MAX];
    let (application, dot) = (rig.application_surface(output).unwrap(), rig.solid((1, 1), RED));
    let surface = rig.create_surface((2, 2)).unwrap();
    let pairs = || shaders.into_iter().flat_map(|shader| blends.map(|blend| (shader, blend)));
    let mut state = State::default();
    rig.prepare_output(output, &state).unwrap();
    for (shader, blend) in pairs() {
        (state.shader, state.blend) = (Some(shader), blend);
        rig.prepare(application, &state).unwrap();
    }
    let prepared = rig.memory().pipelines_created;

    for size in [(300, 300), (40, 30)] {
        rig.resize(size).unwrap();
        let picture = show(&mut rig, |frame| {
            let mut canvas = frame.canvas();
            for (shader, blend) in pairs() {
                canvas.set_shader(shader);
                canvas.set_blend(blend);
                // Alone, so large that it counts as a full-screen draw.
                canvas.draw(dot.at((-290.0, -290.0)).scaled(300.0));
                canvas.cover(dot);
                canvas.draw(dot.at((1.0, 1.0)));
                canvas.draw(surface.at((1.0, 1.0)));
            }
            frame.gui().draw(dot.at((0.0, 0.0)));
        });
        picture.expect(0, 0, RED);
    }
    assert_eq!(rig.memory().pipelines_created, prepared);
}

#[test]
fn outputs_passes_and_players_read_fresh_mipmaps() {
    let mut rig = Rig::new();
    let application = SurfaceOptions { mipmaps: true, ..SurfaceOptions::default() };
    let options = OutputOptions {
        application_size: Some(UVec2::splat(8)),
        application,
        filter: Filter::Mipmap,
        ..Default::default()
    };
    rig.add_offscreen((2, 2), options).unwrap();
    let code = "void mainImage(out vec4 c, vec2 p) { c = textureLod(iChannel0, vec2(0.5), 2.0); }";
    let toy = rig.compiled(shader::Program::shadertoy(shader::Source::new("level.glsl", code)));
    let chain = rig.create_chain([Pass::new(toy).sampling(Sampling::MIPMAP)]).unwrap();
    let input = r#"{"channel": 0, "type": "texture", "sampler": {"filter": "mipmap"}}"#;
    let export = format!(r#"{{"renderpass": [{{"code": "{code}", "inputs": [{input}]}}]}}"#);
    let project = shader::Project::from_json(&shader::Source::new("level.json", export)).unwrap();
    let player = rig.create_player(project).unwrap();
    for (colour, step) in [(RED, None), (GREEN, Some(PostStep::Chain(chain))), (BLUE, Some(player.into()))] {
        let picture = show(&mut rig, |frame| {
            frame.canvas().clear(Colour::from(colour));
            frame.post(step.as_slice());
        });
        picture.expect_all(|_, _| colour);
    }
}
