//! The `ashfx` command, run as a user would.

use std::fs;
use std::process::Command;

use ashfx::image::RgbaImage;
use tempfile::TempDir;

use crate::common::*;

const TINT: &str = "varying vec2 v_vTexcoord;\nuniform vec3 u_tint;\n\
    void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord) * vec4(u_tint, 1.0); }";
const CLOCK: &str =
    "void mainImage(out vec4 c, vec2 p) { c = vec4(iTime, float(iFrame) * 0.2, p.y < 1.0, 0.0); }";
const TYPO: &str = "void main() {\n    gl_FragColor = colur;\n}";

/// A folder that the command runs in.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        let picture = image((2, 2), |x, y| if (x, y) == (0, 0) { [200, 100, 50, 0] } else { WHITE });
        picture.save(folder.0.path().join("in.png")).unwrap();
        folder
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ashfx"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    /// Checks the exit status and the words on standard error, and gives standard output.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32, words: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{errors}");
        assert!(words.iter().all(|word| errors.contains(word)), "`{errors}` lacks one of {words:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn picture(&self, name: &str) -> RgbaImage {
        ashfx::load_image(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn check_counts_a_folder_and_needs_no_driver() {
    let folder = Folder::with(&[
        ("good/a.fsh", TINT),
        ("good/deep/b.glsl", CLOCK),
        ("bad/c.fsh", TYPO),
        ("none/d.txt", ""),
    ]);
    let output = folder.command("check good").env("VK_DRIVER_FILES", "absent.json").output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(0), &b"2 of 2 shaders compile\n"[..]));
    assert_eq!(folder.run("check .", 1, &["c.fsh:2", "colur"]), "2 of 3 shaders compile\n");
    folder.run("check absent.fsh", 1, &["absent.fsh"]);
    folder.run("check none", 1, &["none has no .fsh"]);
}

#[test]
fn check_says_what_it_passes_over() {
    let folder = Folder::with(&[("a.fsh", TINT), ("lone.vsh", ""), ("cut.json", "{ \"ver")]);
    assert_eq!(
        folder.run("check .", 0, &["lone.vsh is passed over", "cut.json"]),
        "1 of 1 shaders compile\n"
    );
}

#[test]
fn an_export_of_many_is_checked_and_compiled_whole_and_drawn_by_name() {
    let shaders = [("aaa", "Red", "c.r"), ("../b", "Green", "c.g"), ("ccc", "Broken", "d.b")].map(
        |(id, name, place)| {
            let code = format!("void mainImage(out vec4 c, vec2 p) {{ {place} = 1.0; }}");
            serde_json::json!({ "info": { "id": id, "name": name }, "renderpass": [{ "code": code }] })
        },
    );
    let all = serde_json::json!({ "shaders": shaders }).to_string();
    let folder = Folder::with(&[("all.json", &all), ("a.fsh", TINT)]);
    assert_eq!(folder.run("check .", 1, &["all.json, Broken (Image):1"]), "3 of 4 shaders compile\n");
    assert_eq!(folder.run("check all.json --name aaa", 0, &[]), "1 of 1 shaders compile\n");
    assert_eq!(folder.run("compile all.json --out built", 1, &["Broken"]), "2 of 3 shaders written\n");
    folder.run("render all.json --out o.png", 1, &["--name", "Red (id aaa)", "Broken (id ccc)"]);
    folder.run("render a.fsh --name Red --out o.png", 1, &["--name", "a.fsh"]);
    for (shader, colour) in [("all.json --name red", RED), ("built/all-___b.ashfx", GREEN)] {
        folder.run(&format!("render {shader} --size 1x1 --out o.png"), 0, &[]);
        assert_eq!(folder.picture("o.png")[(0, 0)].0, colour);
    }
}

#[test]
fn set_makes_a_declared_built_in_an_ordinary_uniform() {
    let main = "void main() { gl_FragColor = vec4(ash_Time, ash_TimeDelta * 12.0, 0.0, 1.0); }";
    let folder = Folder::with(&[("a.fsh", &format!("uniform float ash_Time; {main}")), ("b.fsh", main)]);
    folder.run("render a.fsh --size 1x1 --time 1 --set ash_Time=0.4 --out o.png", 0, &[]);
    assert_eq!(folder.picture("o.png")[(0, 0)].0, [102, 51, 0, 255]);
    folder.run("render b.fsh --set ash_Time=0.4 --out o.png", 1, &["ash_Time", "declare"]);
}

#[test]
fn a_closed_pipe_does_not_change_the_status() {
    let folder = Folder::with(&[("good.fsh", TINT), ("bad.fsh", TYPO)]);
    for (arguments, status) in [("check good.fsh", 0), ("check bad.fsh", 1)] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = folder.command(arguments);
        assert_eq!(
            command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap().code(),
            Some(status)
        );
    }
}

#[test]
fn bad_usage_is_status_2() {
    let folder = Folder::with(&[("a.fsh", TINT)]);
    for (arguments, word) in [
        ("", "Usage"),
        ("check", "PATHS"),
        ("render a.fsh", "--out"),
        ("render a.fsh --out o.png --size 0x4", "640x360"),
        ("render a.fsh --out o.png --set u_tint=1,x", "`x` is not a number"),
        ("render a.fsh --out o.png --frames 0", "--frames"),
        ("render a.fsh --out o.jpg", ".png"),
        ("render a.fsh --out o.png --time nan", "seconds"),
    ] {
        assert_eq!(folder.run(arguments, 2, &[word]), "");
    }
}

#[test]
fn bad_input_is_status_1_and_writes_nothing() {
    let folder = Folder::with(&[("a.fsh", TINT), ("b.glsl", CLOCK), ("c.fsh", TYPO)]);
    for (arguments, words) in [
        ("c.fsh", &["c.fsh:2", "colur"][..]),
        ("a.fsh --image a.fsh", &["a.fsh", "PNG"]),
        ("a.fsh --set u_tnt=1", &["u_tnt", "u_tint"]),
        ("a.fsh --set u_tint=1,2", &["takes 3"]),
        ("a.fsh --size 100000x1", &["100000x1"]),
        ("b.glsl --texture moss.jpg=in.png", &["moss.jpg", "reads none"]),
    ] {
        folder.run(&format!("render {arguments} --out o.png"), 1, words);
    }
    assert!(!folder.0.path().join("o.png").exists());
}

#[test]
fn render_leaves_bytes_untouched_and_zeroes_other_attributes() {
    let vertex = "attribute vec3 in_Position, in_Normal; attribute vec2 in_TextureCoord, in_Extra;
        varying vec2 v_vTexcoord;
        void main() {
            gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position + in_Normal, 1.0);
            v_vTexcoord = in_TextureCoord + in_Extra;
        }";
    let folder = Folder::with(&[("sprite.fsh", TINT), ("mesh.fsh", TINT), ("mesh.vsh", vertex)]);
    for shader in ["sprite", "mesh"] {
        folder.run(
            &format!("render {shader}.fsh --image in.png --size 4x2 --set u_tint=1,0.2,0 --out o.png"),
            0,
            &[],
        );
        let want = image((4, 2), |x, y| if x < 2 && y == 0 { [200, 20, 0, 0] } else { [255, 51, 0, 255] });
        assert_eq!(folder.picture("o.png"), want);
    }
}

#[test]
fn render_writes_a_numbered_sequence() {
    let folder = Folder::with(&[("clock.glsl", CLOCK)]);
    folder.run("render clock.glsl --size 1x2 --time 0.2 --frames 3 --out frames/f%03d.png", 0, &[]);
    assert_eq!(fs::read_dir(folder.0.path().join("frames")).unwrap().count(), 3);
    for (frame, time) in [(0, 51), (1, 55), (2, 59)] {
        let picture = folder.picture(&format!("frames/f00{frame}.png"));
        assert!(distance(picture[(0, 0)].0, [time, 51 * frame, 0, 255]) <= 1);
        assert_eq!(picture[(0, 1)][2], 255);
    }
}

#[test]
fn render_names_the_media_that_it_stands_in_for() {
    let export = fs::read_to_string("tests/fixtures/shaders/trail.json").unwrap();
    let cube = export.replace("\"texture\"", "\"cubemap\"").replace("p / 8.0", "vec3(p, 1.0)");
    let folder = Folder::with(&[
        ("flat.json", &export),
        ("cube.json", &cube),
        ("volume.json", &cube.replace("\"cubemap\"", "\"volume\"")),
    ]);
    for name in ["flat", "cube", "volume"] {
        folder.run(
            &format!("render {name}.json --size 4x4 --frames 8 --out o.png"),
            0,
            &["Sound", "moss.jpg"],
        );
        assert!(folder.picture("o.png").pixels().any(|pixel| pixel.0 != BLACK));
    }
    image((1, 6), |_, _| GREEN).save(folder.0.path().join("green.png")).unwrap();
    for name in ["flat", "cube"] {
        folder.run(
            &format!("render {name}.json --size 1x1 --frames 2 --texture moss.jpg=green.png --out o.png"),
            0,
            &[],
        );
        assert_eq!(folder.picture("o.png")[(0, 0)].0, [0, 64, 0, 255]);
    }
    folder.run("render cube.json --texture iChannel2=in.png --out o.png", 1, &["in.png", "six square faces"]);
}

#[test]
fn a_picture_for_an_unread_channel_is_only_a_notice() {
    let folder = Folder::with(&[("clock.glsl", CLOCK)]);
    let render = "render clock.glsl --size 1x1 --out o.png --texture";
    folder.run(&format!("{render} iChannel3=in.png"), 0, &["note", "iChannel3"]);
    assert_eq!(folder.picture("o.png")[(0, 0)].0, BLUE);
    folder.run(&format!("{render} iChannel4=in.png"), 1, &["iChannel4"]);
}

#[test]
fn compile_writes_shaders_and_chains_that_load() {
    let holes = "void main() { discard; }";
    let folder =
        Folder::with(&[("a.fsh", TINT), ("b.glsl", CLOCK), ("holes.fsh", holes), ("other/a.glsl", CLOCK)]);
    let said = folder.run("compile b.glsl a.fsh a.fsh --out built --chain all", 0, &[]);
    assert!(said.starts_with("2 of 2 shaders written\n3 passes merged"), "{said}");
    let load = |name: &str| {
        ashfx::shader::Program::load(folder.0.path().join(format!("built/{name}.ashfx"))).unwrap()
    };
    assert!(load("all").is_merge_of(&["b", "a", "a"].map(load)));
    folder.run("render built/a.ashfx --image in.png --set u_tint=0,1,0 --out o.png", 0, &[]);
    assert_eq!(folder.picture("o.png")[(1, 1)].0, GREEN);

    folder.run("compile a.fsh other --out built", 1, &["a.fsh", "a.glsl", "a.ashfx"]);
    folder.run("compile a.fsh holes.fsh --out built --chain all", 1, &["holes.fsh", "discards"]);
}

#[cfg(target_os = "linux")]
#[test]
fn play_follows_keys_mouse_and_saves() {
    use crate::window::display::{Process, Server, eventually, xdotool};

    let export = |code: &str| {
        let keyboard = serde_json::json!([{ "channel": 0, "type": "keyboard" }]);
        let code = format!("void mainImage(out vec4 c, vec2 p) {{ {code} }}");
        serde_json::json!({ "renderpass": [{ "type": "image", "inputs": keyboard, "code": code }] })
            .to_string()
    };
    Server::X11.run(|desktop| {
        let code = "c.r = texelFetch(iChannel0, ivec2(65, 2), 0).r; c.gb = iMouse.xy / 255.0;";
        let folder = Folder::with(&[("toy.json", &export(code))]);
        let mut command = folder.command("play toy.json --size 100x80");
        let mut player = Process::start(command.stderr(std::process::Stdio::piped()));
        let shows = |colour: Rgba8| desktop.screen.expect((100, 80).into(), |_, _| colour);
        let titled = |pattern: &str| xdotool(&format!("search --sync --name {pattern}"));
        shows(BLACK);
        xdotool("search --name toy.json windowfocus --sync mousemove --window %1 30 20 click 1 key a");
        shows([255, 30, 60, 255]);
        titled("100x80.*GPU.*ms");

        folder.write("toy.json", &export("c = colur;"));
        titled("error");
        shows([255, 30, 60, 255]);
        folder.write("toy.json", &export("c.g = float(iFrame == 0 && iTime == 0.0); c.b = 1.0 - c.g;"));
        shows(BLUE);
        xdotool("key F6");
        titled("paused");
        xdotool("key F5");
        shows(GREEN);
        xdotool("key F6");
        shows(BLUE);

        xdotool("key Escape");
        assert!(eventually(|| player.0.try_wait().unwrap().ok_or("it plays on".into())).success());
        assert!(std::io::read_to_string(player.0.stderr.take().unwrap()).unwrap().contains("colur"));
    });
}

#[test]
fn included_files_are_compiled_with_their_shaders_in_every_dialect() {
    let marker = "//######################_==_YOYO_SHADER_MARKER_==_######################@~";
    let fragment = "#include \"lib/ink.glsl\"\nvoid main() { gl_FragColor = ink(); }";
    let folder = Folder::with(&[
        ("lib/ink.glsl", "uniform float ash_Time;\nvec4 ink() { return vec4(ash_Time, 0.0, 0.0, 1.0); }"),
        ("flat.fsh", fragment),
        ("old.shader", &format!("void main() {{ gl_Position = vec4(0.0); }}\n{marker}\n{fragment}")),
        ("toy.glsl", "#include \"lib/ink.glsl\"\nvoid mainImage(out vec4 c, vec2 p) { c = ink(); }"),
    ]);
    assert!(folder.run("compile . --out built", 0, &[]).contains("3 of 3"));
    folder.run("render flat.fsh --set ash_Time=1 --size 1x1 --out red.png", 0, &[]);
    assert_eq!(ashfx::load_image(folder.0.path().join("red.png")).unwrap()[(0, 0)].0, RED);
    folder.write("lib/ink.glsl", "\nvec4 ink() { return typo; }");
    folder.run("check .", 1, &["ink.glsl:2", "typo"]);
}
