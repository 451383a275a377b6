//! Shadertoy projects, and Shadertoy shaders on sprites.

use ashfx::glam::{Vec2, Vec4};
use ashfx::shader::{PassKind, Project};
use serde_json::{Value, json};

use super::*;

pub(super) const A: &str = "4dXGR8";
const B: &str = "XsXGR8";
const CUBE: &str = "4dX3Rr";

/// `settings` is a filter, a wrap mode and a vflip.
pub(super) fn input(channel: u8, kind: &str, id: &str, settings: &str) -> Value {
    let [filter, wrap, vflip] = settings.split(' ').collect::<Vec<_>>()[..] else { panic!("{settings}") };
    let sampler = json!({ "filter": filter, "wrap": wrap, "vflip": vflip });
    json!({ "channel": channel, "type": kind, "id": id, "filepath": format!("/media/{id}"), "sampler": sampler })
}

pub(super) fn buffer(channel: u8, id: &str) -> Value {
    input(channel, "buffer", id, "nearest clamp true")
}

/// `body` sets `c` for the pixel `p`, where `HERE` reads a channel.
pub(super) fn tab(kind: &str, id: &str, inputs: &[Value], body: &str) -> Value {
    let head = if kind == "cubemap" {
        "mainCubemap(out vec4 c, vec2 p, vec3 o, vec3 ray)"
    } else {
        "mainImage(out vec4 c, vec2 p)"
    };
    json!({ "type": kind, "inputs": inputs, "outputs": [{ "id": id }], "code": format!("void {head} {{ {body} }}") })
}

pub(super) fn image_tab(inputs: &[Value], body: &str) -> Value {
    tab("image", "4dfGRr", inputs, body)
}

pub(super) fn export(tabs: &[Value]) -> Value {
    let common =
        json!({ "type": "common", "code": "#define HERE(channel) texelFetch(channel, ivec2(p), 0)" });
    json!({ "info": { "name": "Test" }, "renderpass": ([tabs, &[common]].concat()) })
}

#[track_caller]
pub(super) fn project(export: &Value) -> Project {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.json");
    std::fs::write(&path, export.to_string()).unwrap();
    Project::load(path).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn player(rig: &mut Rig, tabs: &[Value]) -> Player {
    rig.create_player(project(&export(tabs))).unwrap()
}

#[track_caller]
fn played(rig: &mut Rig, player: Player, size: (u32, u32)) -> Picture {
    let target = target(rig, size);
    rig.play(player, target).unwrap();
    let picture = rig.read(target);
    rig.free_surface(target).unwrap();
    picture
}

/// Plays a frame, and gives a buffer's bottom left pixel.
fn next_value(rig: &mut Rig, player: Player, buffer: u8) -> Vec4 {
    played(rig, player, (2, 2));
    let surface = rig.player_buffer(player, PassKind::Buffer(buffer)).unwrap().unwrap();
    rig.read(surface).0.value(0, 0)
}

fn counter() -> [Value; 3] {
    [
        image_tab(&[buffer(0, B)], "c = HERE(iChannel0) / 255.0;"),
        tab(
            "buffer",
            A,
            &[buffer(0, A), buffer(1, B)],
            "c = vec4(HERE(iChannel0).r + 1.0, iFrame, HERE(iChannel1).r, iTime);",
        ),
        tab("buffer", B, &[buffer(2, A)], "c = HERE(iChannel2);"),
    ]
}

#[test]
fn buffers_feed_back_in_order_and_in_full_precision() {
    let mut rig = Rig::new();
    let (player, target) = (player(&mut rig, &counter()), target(&mut rig, (2, 2)));
    for frame in 1..3000 {
        rig.set_post_options(if frame % 100 < 2 { DISPATCHED } else { PostOptions::PLAIN });
        rig.play(player, target).unwrap();
        if frame % 100 == 0 {
            rig.submit().unwrap();
        }
    }
    // A sees the last frame of B, and B this frame of A.
    let value = next_value(&mut rig, player, 1);
    assert_eq!(value.truncate().to_array(), [3000.0, 2999.0, 2999.0]);
    assert!((value.w - 2999.0 / 60.0).abs() < 1e-4);
    let a = rig.player_buffer(player, PassKind::Buffer(0)).unwrap().unwrap();
    assert_eq!(rig.read(a).0.value(1, 1), value);
}

#[test]
fn a_buffer_that_is_listed_twice_runs_twice() {
    let mut rig = Rig::new();
    let [image, a, b] = counter();
    let player = player(&mut rig, &[image, a.clone(), a, b]);
    assert_eq!([(); 2].map(|()| next_value(&mut rig, player, 1).x), [2.0, 4.0]);
}

#[test]
fn the_api_form_plays_like_the_sites() {
    let mut rig = Rig::new();
    let site = export(&counter());
    let api = json!({ "Shader": site })
        .to_string()
        .replace(&format!("\"{A}\""), "257")
        .replace(&format!("\"{B}\""), "258");
    let api = api.replace("},\"type\":\"buffer\"", "},\"ctype\":\"buffer\"").replace("filepath", "src");
    assert!(api.contains("ctype"));
    for export in [site, serde_json::from_str(&api).unwrap()] {
        let player = rig.create_player(project(&export)).unwrap();
        for frame in 0..3 {
            played(&mut rig, player, (2, 2)).expect_within(0, |_, _| [frame + 1, frame, frame, 255]);
        }
    }
}

#[test]
fn pause_holds_the_buffers_and_restart_empties_them() {
    let mut rig = Rig::new();
    let player = player(&mut rig, &counter());
    rig.set_inputs(Inputs { time_delta: 0.5, ..Inputs::default() });
    let mut after = |control: fn(&mut Playback)| {
        control(rig.playback(player).unwrap());
        next_value(&mut rig, player, 0).to_array()
    };
    assert_eq!(after(|_| ()), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!(after(|_| ()), [2.0, 1.0, 1.0, 0.5]);
    assert_eq!(after(|playback| playback.set_paused(true)), [2.0, 1.0, 1.0, 0.5]);
    assert_eq!(after(|playback| playback.set_paused(false)), [3.0, 2.0, 2.0, 1.0]);
    assert_eq!(after(|playback| playback.seek(9.0)), [4.0, 3.0, 3.0, 9.0]);
    assert_eq!(after(Playback::restart), [1.0, 0.0, 0.0, 0.0]);
}

#[test]
fn the_origin_is_at_the_bottom_left_in_every_pass() {
    let mut rig = Rig::new();
    let ramp = "c = vec4(p.y / iResolution.y, 0.0, 0.0, 0.0);";
    let through = "c = texture(iChannel0, p / iResolution.xy);";
    let slope = format!("{ramp} c.r *= dFdy(p.y);");
    for tabs in [
        vec![image_tab(&[], ramp)],
        vec![image_tab(&[], &slope)],
        vec![tab("buffer", A, &[], ramp), image_tab(&[buffer(0, A)], through)],
        vec![tab("buffer", A, &[], &slope), image_tab(&[buffer(0, A)], "c = HERE(iChannel0);")],
    ] {
        let player = player(&mut rig, &tabs);
        for options in [PostOptions::PLAIN, DISPATCHED] {
            rig.set_post_options(options);
            played(&mut rig, player, (2, 4)).expect_all(|_, y| [[223, 159, 96, 32][y as usize], 0, 0, 255]);
        }
    }
}

#[test]
fn blocks_of_pixels_start_at_the_bottom() {
    let mut rig = Rig::new();
    let player = player(&mut rig, &[image_tab(&[], "c = vec4(dFdy(floor(p.y) * floor(p.y)) / 5.0);")]);
    played(&mut rig, player, (2, 3)).expect_all(|_, y| grey(if y == 0 { 255 } else { 51 }));
}

#[test]
fn a_resize_keeps_the_bottom_left() {
    let mut rig = Rig::new();
    let painter = tab(
        "buffer",
        A,
        &[buffer(0, A)],
        "c = iFrame == 0 ? vec4(ceil(p) * 0.2, 0.0, 0.0) : HERE(iChannel0);",
    );
    let player = player(&mut rig, &[painter, image_tab(&[buffer(0, A)], "c = HERE(iChannel0);")]);
    played(&mut rig, player, (3, 2));
    let kept = |x: u32, up: u32| if up <= 2 { [51 * (x + 1) as u8, 51 * up as u8, 0, 255] } else { BLACK };
    played(&mut rig, player, (2, 4)).expect_all(|x, y| kept(x, 4 - y));
}

#[test]
fn the_mouse_is_the_sites() {
    let mut rig = Rig::new();
    let player = player(&mut rig, &[tab("buffer", A, &[], "c = iMouse;"), image_tab(&[], "")]);
    rig.set_mouse(Vec4::ONE);
    assert_eq!(next_value(&mut rig, player, 0), Vec4::ONE);
    for (position, down, want) in [
        ((10.0, 20.0), true, [10.0, 20.0, 10.0, 20.0]),
        ((30.0, 40.0), true, [30.0, 40.0, 10.0, -20.0]),
        ((50.0, 60.0), false, [30.0, 40.0, -10.0, -20.0]),
    ] {
        rig.playback(player).unwrap().set_pointer(position, down);
        assert_eq!(next_value(&mut rig, player, 0).to_array(), want);
    }
}

#[test]
fn keys_are_held_pressed_and_toggled() {
    let mut rig = Rig::new();
    let body = "for (int row = 0; row < 3; row++) c[row] = texelFetch(iChannel1, ivec2(65, row), 0).r;";
    let player =
        player(&mut rig, &[image_tab(&[input(1, "keyboard", "4dXGRr", "nearest clamp true")], body)]);
    for (down, want) in
        [(false, BLACK), (true, WHITE), (true, [255, 0, 255, 255]), (false, BLUE), (true, [255, 255, 0, 255])]
    {
        rig.playback(player).unwrap().set_key(65, down);
        played(&mut rig, player, (1, 1)).expect(0, 0, want);
    }
}

#[test]
fn each_channel_has_its_own_sampler_settings() {
    let mut rig = Rig::new();
    let picture = rig.sprite((1, 2), |_, y| if y == 0 { WHITE } else { BLACK });
    for (settings, read, level) in [
        ("nearest clamp true", "texture(iChannel0, vec2(0.5, 1.4))", 255),
        ("nearest clamp false", "texture(iChannel0, vec2(0.5, 1.4))", 0),
        ("nearest repeat true", "texture(iChannel0, vec2(0.5, 1.4))", 0),
        ("linear clamp true", "textureLod(iChannel0, vec2(0.5, 0.625), 1.0)", 191),
        ("mipmap clamp true", "textureLod(iChannel0, vec2(0.5, 0.625), 1.0)", 128),
    ] {
        let player = player(
            &mut rig,
            &[image_tab(&[input(0, "texture", "moss.png", settings)], &format!("c = {read};"))],
        );
        rig.playback(player).unwrap().set_media("moss.png", picture).unwrap();
        played(&mut rig, player, (1, 1)).expect(0, 0, grey(level));
    }
    let mean = image_tab(&[input(0, "buffer", A, "mipmap clamp true")], "c = textureLod(iChannel0, p, 9.0);");
    let player = player(&mut rig, &[tab("buffer", A, &[], "c = vec4(p.x < 1.0);"), mean]);
    played(&mut rig, player, (4, 4)).expect_all(|_, _| grey(64));
}

#[test]
fn media_is_named_until_supplied_and_can_change_every_frame() {
    let mut rig = Rig::new();
    let inputs = [
        input(1, "video", "clip.webm", "linear clamp true"),
        input(3, "music", "unread.mp3", "linear clamp true"),
    ];
    let player = player(
        &mut rig,
        &[image_tab(&inputs, "c = HERE(iChannel1) + vec4(0.0, iChannelTime[1], 0.0, 0.0);")],
    );
    let target = target(&mut rig, (1, 1));
    expect_error(rig.play(player, target), &["iChannel1 of Image", "/media/clip.webm", "set_media"]);
    let video = texture(&mut rig, (1, 1), |_, _| BLACK);
    expect_error(rig.playback(player).unwrap().set_media("iChannel2", video), &["`iChannel2`", "clip.webm"]);
    for (name, level) in [("iChannel1", 51), ("Image.iChannel1", 102), ("/media/clip.webm", 153)] {
        let playback = rig.playback(player).unwrap();
        playback.set_media(name, video).unwrap();
        playback.set_media_time(name, f32::from(level) / 255.0).unwrap();
        rig.write_texture(video, PixelRect::new(0, 0, 1, 1), &[level, 0, 0, 0]).unwrap();
        played(&mut rig, player, (1, 1)).expect(0, 0, [level, level, 0, 255]);
    }
}

#[test]
fn an_empty_channel_is_black_and_has_no_size() {
    let mut rig = Rig::new();
    let player = player(
        &mut rig,
        &[image_tab(&[], "c = texture(iChannel0, p); c.g += iChannelResolution[0].x; c.b = c.a;")],
    );
    played(&mut rig, player, (1, 1)).expect(0, 0, BLUE);
}

#[test]
fn the_cubemap_pass_is_read_along_the_rays_that_drew_it() {
    let mut rig = Rig::new();
    let rays = [
        [1.0, 0.3, -0.5],
        [-1.0, 0.6, 0.2],
        [0.4, 1.0, -0.7],
        [0.1, -1.0, 0.8],
        [-0.6, 0.2, 1.0],
        [0.5, -0.9, -1.0],
    ];
    let list = rays.map(|[x, y, z]| format!("vec3({x:?}, {y:?}, {z:?})")).join(", ");
    let look = format!("c = texture(iChannel0, vec3[]({list})[int(p.x)]);");
    let tabs = [
        tab("cubemap", CUBE, &[], "c.rgb = ray * 0.5 + 0.5;"),
        image_tab(&[input(0, "cubemap", CUBE, "linear clamp false")], &look),
    ];
    let player = player(&mut rig, &tabs);
    let colour = |ray: [f32; 3]| Colour::from((Vec3::from(ray).normalize() * 0.5 + 0.5).extend(1.0)).into();
    played(&mut rig, player, (6, 1)).expect_all(|x, _| colour(rays[x as usize]));
}

#[test]
fn a_project_is_a_post_step_whose_pictures_are_its_input() {
    let mut rig = Rig::new();
    let inputs = [input(0, "texture", "any.png", "linear clamp true"), buffer(1, A)];
    let sum = tab("buffer", A, &inputs, "c = HERE(iChannel0) + HERE(iChannel1);");
    let player = player(&mut rig, &[sum, image_tab(&[buffer(0, A)], "c = HERE(iChannel0);")]);
    let (shader, source) = (rig.fragment(ADD), texture(&mut rig, (1, 2), |_, y| grey(20 * y as u8)));
    let chain = rig.create_chain([add(shader, 10)]).unwrap();
    for frames in 1..=2 {
        processed(&mut rig, source, (1, 2), &[chain.into(), PostStep::from(player), chain.into()])
            .expect_all(|_, y| grey(frames * (20 * y as u8 + 10) + 10));
    }
}

#[test]
fn a_freed_player_leaves_nothing() {
    let mut rig = Rig::new();
    let (target, before) = (target(&mut rig, (2, 2)), rig.memory());
    let player = player(&mut rig, &counter());
    rig.play(player, target).unwrap();
    rig.replace_project(player, project(&export(&counter()))).unwrap();
    rig.play(player, target).unwrap();
    rig.free_player(player).unwrap();
    rig.read(target).expect_within(0, |_, _| [2, 1, 1, 255]);
    expect_error(rig.play(player, target), &["player was freed"]);
    assert_eq!((rig.memory().textures, rig.memory().shaders), (before.textures, before.shaders));
}

#[test]
fn a_light_sweep_runs_over_atlas_buttons_in_one_batch() {
    let mut rig = Rig::new();
    let sweep = toy(
        &mut rig,
        "void mainImage(out vec4 colour, in vec2 pixel) {
            vec2 uv = pixel / iResolution.xy;
            float band = step(abs(uv.x - iTime), 0.125) * step(0.5, uv.y);
            colour = vec4(texture(iChannel0, uv).rgb + band, 1.0);
        }",
    );
    let button = |colour| move |x, y| if (x, y) == (0, 0) { CLEAR } else { colour };
    let (small, large) = (rig.sprite((4, 2), button(RED)), rig.sprite((8, 4), button(BLUE)));
    rig.set_inputs(Inputs { time: 0.625, ..Inputs::default() });
    let picture = rig.paint((12, 4), |canvas| {
        canvas.set_shader(sweep);
        canvas.draw(small.at(Vec2::ZERO));
        canvas.draw(large.at((4.0, 0.0)));
    });
    picture.expect_all(|x, y| match (x, y) {
        (0 | 4, 0) | (0..4, 2..) => CLEAR,
        (2, 0) | (8..10, 0..2) => WHITE,
        (0..4, _) => RED,
        _ => BLUE,
    });
    assert_eq!(rig.stats().draws, 1);
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let mut rig = Rig::new();
    rig.add_offscreen((128, 128), OutputOptions::default()).unwrap();
    let (shader, player) = (rig.fragment(ADD), player(&mut rig, &counter()));
    let unmergeable =
        rig.fragment("void main() { if (v_vTexcoord.x < 0.5) discard; gl_FragColor = vec4(1.0); }");
    let echo = add(shader, 1).scaled(0.5).reading(PassInput::LastFrame(3));
    let chain = rig.create_chain([add(shader, 1), shader.into(), unmergeable.into(), echo]).unwrap();
    rig.set_inputs(Inputs::default());
    let mut frames = |count| {
        for number in 0..count {
            let mut frame = rig.begin_frame().unwrap();
            frame.set_pass_uniform(chain, 0, "u_add", Vec3::splat(number as f32)).unwrap();
            frame.post(&[chain.into(), PostStep::from(player), shader.into()]);
            frame.present().unwrap();
        }
    };
    frames(20);
    assert_eq!(crate::counting::allocations_in(|| frames(5)), 0);
}

#[test]
fn a_lone_shader_needs_only_the_channels_that_it_reads() {
    let mut rig = Rig::new();
    let code = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel1, p / iChannelResolution[1].xy); }";
    let project = Project::from_program(Program::shadertoy(Source::new("lone.glsl", code)).unwrap()).unwrap();
    let (player, picture) =
        (rig.create_player(project).unwrap(), rig.sprite((1, 2), |_, y| [RED, BLUE][y as usize]));
    rig.playback(player).unwrap().set_media("iChannel1", picture).unwrap();
    played(&mut rig, player, (1, 4)).expect_all(|_, y| [RED, BLUE][y as usize % 2]);
}

#[test]
fn a_sampler_of_the_authors_own_reads_the_first_channel_as_on_the_site() {
    let mut rig = Rig::new();
    let counter = tab("buffer", A, &[buffer(0, A)], "c = HERE(iChannel0) + .2;");
    let mut image = image_tab(&[buffer(0, A)], "c = HERE(own);");
    image["code"] = format!("uniform sampler2D own; {}", image["code"].as_str().unwrap()).into();
    let player = player(&mut rig, &[counter, image]);
    for grey in [51, 102, 153] {
        played(&mut rig, player, (2, 2)).expect_all(|_, _| [grey, grey, grey, 255]);
    }
}
