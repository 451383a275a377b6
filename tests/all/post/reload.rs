//! Reloading on save.

use std::fs;
use std::path::Path;

use super::*;

fn rename_over(path: &Path, text: &str) {
    let draft = path.with_extension("tmp");
    fs::write(&draft, text).unwrap();
    fs::rename(draft, path).unwrap();
}

fn flat(declarations: &str, colour: &str) -> String {
    format!("{declarations}\nuniform float u_level;\nvoid main() {{ gl_FragColor = vec4({colour}, 1.0); }}")
}

#[test]
fn a_bad_save_keeps_the_old_shader_and_a_fix_keeps_the_values() {
    let (mut rig, folder, mut reload) = (Rig::new(), tempfile::tempdir().unwrap(), HotReload::new().unwrap());
    let path = folder.path().join("flat.fsh");
    fs::write(&path, flat("", "u_level, 0.0, 0.0")).unwrap();
    let (shader, white) = (rig.load_shader(&path).unwrap(), rig.white());
    rig.set_uniform(shader, "u_level", &[0.4]).unwrap();
    reload.watch(&rig, shader).unwrap();
    let expect = |rig: &mut Rig, colour| processed(rig, white, (2, 1), &[shader]).expect(0, 0, colour);

    rename_over(&path, &flat("", "u_levle, 0.0, 0.0"));
    expect_error(next_reload(&mut reload, &mut rig), &["flat.fsh:3", "u_levle"]);
    expect(&mut rig, [102, 0, 0, 255]);

    rename_over(&path, &flat("uniform vec2 u_added;", "u_added, u_level"));
    next_reload(&mut reload, &mut rig).unwrap();
    expect(&mut rig, [0, 0, 102, 255]);

    // An editor that truncates, or deletes, and takes its time to write.
    for spoil in [|path: &Path| fs::write(path, ""), |path: &Path| fs::remove_file(path)] {
        spoil(&path).unwrap();
        assert!(next_reload(&mut reload, &mut rig).is_err());
        fs::write(&path, flat("", "0.0, u_level, 0.0")).unwrap();
        while next_reload(&mut reload, &mut rig).is_err() {}
        expect(&mut rig, [0, 102, 0, 255]);
    }

    rename_over(&path.with_extension("vsh"), "void main() { gl_Position = vec4(0.0); }");
    next_reload(&mut reload, &mut rig).unwrap();
    expect(&mut rig, CLEAR);
}

#[test]
fn a_player_reloads_and_its_clock_runs_on() {
    let (mut rig, folder, mut reload) = (Rig::new(), tempfile::tempdir().unwrap(), HotReload::new().unwrap());
    let path = folder.path().join("count.glsl");
    let code =
        |channel| format!("void mainImage(out vec4 c, vec2 p) {{ c.{channel} = float(iFrame + 1) * 0.2; }}");
    fs::write(&path, code("r")).unwrap();
    let (player, white) = (rig.load_player(&path).unwrap(), rig.white());
    reload.watch(&rig, player).unwrap();
    processed(&mut rig, white, (1, 1), &[player]).expect(0, 0, [51, 0, 0, 255]);
    rename_over(&path, &code("g"));
    next_reload(&mut reload, &mut rig).unwrap();
    processed(&mut rig, white, (1, 1), &[player]).expect(0, 0, [0, 102, 0, 255]);

    let unsaved = rig.fragment(COPY);
    expect_error(reload.watch(&rig, unsaved), &["not loaded from a file"]);
}

/// Saves a shader of this red. All have one size and one time, as when an archive is unpacked.
fn save_red(path: &Path, red: u8) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, flat("", &format!("{:.3}, 0.0, 0.0", f32::from(red) / 255.0))).unwrap();
    fs::File::options().write(true).open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
}

#[cfg(unix)]
#[test]
fn a_path_is_followed_whatever_becomes_of_the_folders_and_links_on_it() {
    let (mut rig, root, mut reload) = (Rig::new(), tempfile::tempdir().unwrap(), HotReload::new().unwrap());
    let at = |path: &str| root.path().join(path);
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(at(target), at("draft")).unwrap();
        fs::rename(at("draft"), at(name)).unwrap();
    };
    save_red(&at("one/art/flat.fsh"), 10);
    link("one", "current");
    let (shader, white) = (rig.load_shader(at("current/art/flat.fsh")).unwrap(), rig.white());
    reload.watch(&rig, shader).unwrap();
    let mut wait_for = |red: Option<u8>| loop {
        let loaded = next_reload(&mut reload, &mut rig).is_ok();
        if loaded.then(|| processed(&mut rig, white, (1, 1), &[shader]).at(0, 0)[0]) == red {
            break;
        }
    };

    fs::remove_dir_all(at("one")).unwrap();
    wait_for(None);
    save_red(&at("one/art/flat.fsh"), 20);
    wait_for(Some(20));

    save_red(&at("new/flat.fsh"), 30);
    fs::rename(at("one/art"), at("one/old")).unwrap();
    fs::rename(at("new"), at("one/art")).unwrap();
    wait_for(Some(30));

    save_red(&at("two/art/flat.fsh"), 40);
    link("two", "current");
    wait_for(Some(40));

    save_red(&at("elsewhere/real.fsh"), 50);
    link("elsewhere/real.fsh", "two/art/flat.fsh");
    wait_for(Some(50));
    save_red(&at("elsewhere/real.fsh"), 60);
    wait_for(Some(60));
}

#[test]
fn a_player_from_an_export_of_many_reloads_the_same_shader() {
    let (mut rig, folder, mut reload) = (Rig::new(), tempfile::tempdir().unwrap(), HotReload::new().unwrap());
    let path = folder.path().join("all.json");
    let save = |shaders: [(&str, &str); 2]| {
        let shaders = shaders.map(|(id, channel)| {
            let code = format!("void mainImage(out vec4 c, vec2 p) {{ c.{channel} = 1.0; }}");
            serde_json::json!({ "info": { "id": id }, "renderpass": [{ "code": code }] })
        });
        rename_over(&path, &serde_json::json!({ "shaders": shaders }).to_string());
    };
    save([("first", "r"), ("second", "r")]);
    let player = rig.create_player(shader::Project::load_named(&path, "second").unwrap()).unwrap();
    reload.watch(&rig, player).unwrap();
    save([("second", "b"), ("first", "g")]);
    next_reload(&mut reload, &mut rig).unwrap();
    let white = rig.white();
    processed(&mut rig, white, (1, 1), &[player]).expect(0, 0, BLUE);
}
