//! `#include`: from files and from memory, and through the cache, precompiling and hot reload.

use std::fs;
use std::path::{Path, PathBuf};

use ashfx::shader::{Cache, Program, ShaderError, Source, find_shaders};
use ashfx::*;
use tempfile::TempDir;

use crate::common::*;
use crate::post::{next_reload, processed};

const MAIN: &str = "layout(location = 0) out vec4 colour;\nvoid main() { colour = ink(); }";

fn ink(colour: &str) -> String {
    format!("vec4 ink() {{ return vec4({colour}, 1.0); }}")
}

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, text).unwrap();
    path
}

/// A folder, and the shader in it that reaches `lib/ink.glsl` in three ways.
fn project() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let guarded = "#ifndef ALL\r\n#define ALL\r\n#include \"../ink.glsl\"\r\n#include \"all.glsl\"\r\n#endif";
    write(folder.path(), "lib/more/all.glsl", &format!("\u{feff}{guarded}"));
    write(folder.path(), "lib/ink.glsl", &format!("#pragma once\n{}", ink("1.0, 0.0, 0.0")));
    let start = "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"../lib/more/all.glsl\" // all\n\
        # include <..\\lib\\ink.glsl>\n#include \"./../lib/more/all.glsl\"\n#if 0\n#include \"absent.glsl\"\n#endif";
    let path = write(folder.path(), "fx/flat.frag", &format!("{start}\n{MAIN}"));
    (folder, path)
}

#[track_caller]
fn expect_colour(rig: &mut Rig, program: Result<Program, ShaderError>, colour: Rgba8) {
    let (shader, white) = (rig.compiled(program), rig.white());
    processed(rig, white, (1, 1), &[shader]).expect(0, 0, colour);
}

fn from_memory(text: &str, files: &[(&str, &str)]) -> Result<Program, ShaderError> {
    let read = |path: &str| files.iter().find(|(name, _)| *name == path).map(|(_, text)| text);
    Program::vulkan(None, Source::new("fx/main.frag", format!("{text}\n{MAIN}")).with_includes(read))
}

#[test]
fn files_are_found_from_the_one_that_names_them_and_are_not_needed_afterwards() {
    let (mut rig, (folder, path)) = (Rig::new(), project());
    assert_eq!(find_shaders(folder.path()).unwrap(), [path.as_path()]);
    let program = Program::load(&path).unwrap();
    assert_eq!(program.source_files().len(), 3);
    let private = folder.path().to_str().unwrap().to_owned();
    drop(folder);
    let bytes = program.to_precompiled().unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains(&private));
    let stored = Program::from_precompiled(&bytes).unwrap();
    expect_colour(&mut rig, Ok(Program::merged(&[stored, program]).unwrap().program), RED);
}

#[test]
fn the_cache_follows_an_included_file() {
    let (mut rig, (folder, path)) = (Rig::new(), project());
    let (cache, entries) = (Cache::new(folder.path().join("cache")), || {
        fs::read_dir(folder.path().join("cache")).unwrap().count()
    });
    for (colour, want, count) in
        [("0.0, 1.0, 0.0", GREEN, 1), ("0.0, 0.0, 1.0", BLUE, 2), ("0.0, 1.0, 0.0", GREEN, 2)]
    {
        write(folder.path(), "lib/ink.glsl", &format!("#pragma once\n{}", ink(colour)));
        expect_colour(&mut rig, cache.load(&path), want);
        assert_eq!((entries(), cache.load(&path).unwrap().source_files().len()), (count, 3));
    }
}

#[test]
fn hot_reload_follows_includes_as_they_change() {
    let (mut rig, (folder, path), mut reload) = (Rig::new(), project(), HotReload::new().unwrap());
    let (shader, white) = (rig.load_shader(&path).unwrap(), rig.white());
    reload.watch(&rig, shader).unwrap();
    let mut save = |rig: &mut Rig, name: &str, text: &str| {
        fs::rename(write(folder.path(), "draft", text), folder.path().join(name)).unwrap();
        next_reload(&mut reload, rig)
    };
    expect_error(
        save(&mut rig, "lib/ink.glsl", "#include \"new.glsl\""),
        &["ink.glsl:1", "no file", "new.glsl"],
    );
    expect_error(
        save(&mut rig, "lib/new.glsl", &format!("#pragma once\n{}", ink("typo"))),
        &["new.glsl:2", "typo"],
    );
    save(&mut rig, "lib/new.glsl", &format!("#pragma once\n{}", ink("0.0, 0.0, 1.0"))).unwrap();
    processed(&mut rig, white, (1, 1), &[shader]).expect(0, 0, BLUE);
}

#[test]
fn memory_is_asked_beside_the_file_and_then_from_the_top() {
    let mut rig = Rig::new();
    let (green, red) = (ink("GREEN"), ink("1.0, 0.0, 0.0"));
    let files = [("ink.h", &*red), ("fx/ink.h", &*green), ("lib/colours.h", "#define GREEN 0.0, 1.0, 0.0")];
    expect_colour(&mut rig, from_memory("#include <lib/colours.h>\n#include \"ink.h\"", &files), GREEN);
}

#[test]
fn faults_are_placed_in_the_file_that_has_them() {
    let refuse =
        |files: &[(&str, &str)], words: &[&str]| expect_error(from_memory("#include \"a.h\"", files), words);
    refuse(&[], &["main.frag:1", "`fx/a.h` was not supplied"]);
    refuse(&[("fx/a.h", "\n\nfloat x = y;")], &["fx/a.h:3", "`y`"]);
    refuse(&[("fx/a.h", "#if 1")], &["fx/a.h:1", "#endif"]);
    refuse(&[("fx/a.h", "#include NAME")], &["fx/a.h:1", "quotes"]);
    refuse(&[("fx/a.h", "#include \"b.h\""), ("fx/b.h", "#include \"a.h\"")], &["a.h:1", "include itself"]);
    refuse(&[("fx/a.h", "#include \"main.frag\"")], &["include itself"]);

    // Each file includes the next twice, or there is no end of them.
    let next = |path: &str| format!("#include \"{path}x\"\n");
    let doubling = Source::new("a", next("a"))
        .with_includes(|path| Some(if path.len() < 60 { next(path).repeat(2) } else { " ".repeat(999) }));
    expect_error(Program::vulkan(None, doubling), &["at most"]);
    expect_error(
        Program::vulkan(None, Source::new("a", next("a")).with_includes(|path| Some(next(path)))),
        &["at most"],
    );
}

#[cfg(unix)]
#[test]
fn two_dots_lead_out_of_the_folder_that_a_link_stands_for() {
    let (mut rig, (folder, _), elsewhere) = (Rig::new(), project(), tempfile::tempdir().unwrap());
    std::os::unix::fs::symlink(folder.path().join("fx"), elsewhere.path().join("link")).unwrap();
    expect_colour(&mut rig, Program::load(elsewhere.path().join("link/flat.frag")), RED);
}
