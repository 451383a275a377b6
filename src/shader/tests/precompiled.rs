use std::fs;
use std::time::Duration;

use super::*;
use crate::shader::{Cache, Project, Variant, precompile};

fn assert_same_code(one: &Program, other: &Program) {
    assert_eq!((one.name(), one.interface()), (other.name(), other.interface()));
    for variant in Variant::ALL {
        assert_eq!(format!("{:?}", one.stages(variant)), format!("{:?}", other.stages(variant)));
    }
}

#[test]
fn a_precompiled_file_holds_every_variant_and_none_of_the_authors_folders() {
    let folder = tempfile::tempdir().unwrap();
    let path = compiled(precompile(fixture("medley.fsh"), folder.path().join("new")));
    assert_eq!(path, folder.path().join("new/medley.ashfx"));
    assert_same_code(&compiled(Program::load(&path)), &compiled(Program::load(fixture("medley.fsh"))));
    assert!(!String::from_utf8_lossy(&fs::read(path).unwrap()).contains("fixtures"));
}

#[test]
fn a_precompiled_project_keeps_its_wiring() {
    let folder = tempfile::tempdir().unwrap();
    let path = compiled(precompile(fixture("trail.json"), folder.path()));
    let (loaded, source) = (compiled(Project::load(&path)), compiled(Project::load(fixture("trail.json"))));
    assert_eq!(
        (loaded.name(), loaded.notices(), loaded.passes().len()),
        (source.name(), source.notices(), 2)
    );
    for (one, other) in loaded.passes().iter().zip(source.passes()) {
        assert_eq!((one.kind, &one.inputs), (other.kind, &other.inputs));
        assert_same_code(&one.program, &other.program);
    }
    assert_refused(Program::load(path), "load it as a `Project`");
}

#[test]
fn damaged_and_foreign_files_are_refused() {
    let good = compiled(compiled(fragment("void main() {}")).to_precompiled());
    let flipped = |at: usize| {
        let mut bytes = good.clone();
        bytes[at] ^= 0x10;
        Program::from_precompiled(&bytes)
    };
    assert_refused(flipped(1), "not a precompiled");
    assert_refused(flipped(8), "its format is version 18, and this ashfx reads up to 2; upgrade");
    assert_refused(flipped(12), "its interface is version 1");
    for at in (16..good.len()).step_by(97) {
        assert_refused(flipped(at), "damaged");
        assert_refused(Program::from_precompiled(&good[..at]), "damaged");
    }
}

#[test]
fn the_cache_is_shared_reused_and_mended() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Cache::new(folder.path().join("cache"));
    let load = || compiled(cache.load(fixture("medley.fsh")));
    let was_cached = |program: &Program| program.0.packed.is_some();
    let entries = || fs::read_dir(folder.path().join("cache")).unwrap().map(|entry| entry.unwrap().path());

    let cold = std::thread::scope(|scope| {
        [scope.spawn(load), scope.spawn(load)].map(|thread| thread.join().unwrap())
    });
    let warm = load();
    assert!(was_cached(&warm) && entries().count() == 1);
    assert_same_code(&warm, &cold[0]);
    assert_eq!(warm.source_files(), cold[0].source_files());

    fs::write(entries().next().unwrap(), b"half a fil").unwrap();
    assert!(!was_cached(&load()) && was_cached(&load()));

    let edited = compiled(cache.gamemaker(None, Source::new("medley.fsh", "void main() {}")));
    assert!(!was_cached(&edited) && entries().count() == 2);
}

#[test]
fn a_cache_that_cannot_be_written_still_loads() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(
        compiled(Cache::new(not_a_folder.path()).load_project(fixture("trail.json"))).passes().len(),
        2
    );
}

#[test]
fn a_full_cache_drops_what_was_used_longest_ago_and_only_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let was_cached = |cache: &Cache, level: u32| {
        let source = Source::new("flat.fsh", format!("void main() {{ gl_FragColor = vec4(0.{level}); }}"));
        compiled(cache.gamemaker(None, source)).0.packed.is_some()
    };
    let files = || fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let age_all = || {
        for file in files().map(|path| fs::File::options().write(true).open(path).unwrap()) {
            let earlier = file.metadata().unwrap().modified().unwrap() - Duration::from_secs(100_000);
            file.set_modified(earlier).unwrap();
        }
    };
    assert!(!was_cached(&Cache::new(folder.path()), 1));
    let entry = fs::read(files().next().unwrap()).unwrap();
    let cache = Cache::new(folder.path()).with_limit(entry.len() as u64 * 5 / 2);
    let theirs = ["mine.ashfx", "0123456789abcdef0123456789abcdef.ashfx", "cached-glow.ashfx", ".tmp123456"];
    for name in theirs.into_iter().chain([".ashfx-abc123.draft"]) {
        fs::write(folder.path().join(name), &entry).unwrap();
    }

    for (level, expected) in [(2, false), (1, true), (3, false), (1, true), (3, true), (2, false)] {
        age_all();
        assert_eq!(was_cached(&cache, level), expected, "shader {level}");
    }
    assert!(theirs.iter().all(|name| folder.path().join(name).exists()));
    assert_eq!(files().count(), theirs.len() + 2);
}
