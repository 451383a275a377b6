//! The shaders in `shaders/`, which `build.rs` embeds in their precompiled form.

use std::sync::OnceLock;

use super::Program;

include!(concat!(env!("OUT_DIR"), "/stock.rs"));

impl Program {
    /// The embedded shader from `shaders/NAME`.
    pub(crate) fn stock(name: &str) -> Option<Self> {
        static DECODED: [OnceLock<Option<Program>>; STOCK_NAMES.len()] = [const { OnceLock::new() }; _];
        let index = STOCK_NAMES.iter().position(|stock| *stock == name)?;
        DECODED[index].get_or_init(|| Self::from_precompiled(STOCK_FILES[index]).ok()).clone()
    }
}

#[cfg(all(test, feature = "compiler"))]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;
    use std::path::Path;

    use super::super::translate::translate;
    use super::super::{Variant, find_shaders};
    use super::*;

    /// Stands for all that goes into a precompiled file, except for the version of shaderc.
    fn fingerprint(program: &Program) -> String {
        let description = program.0.description.portable();
        let variants = Variant::ALL.into_iter().filter(|&variant| program.has(variant));
        let glsl = translate(&description.passes, |linked| {
            Ok(variants.map(|one| linked.glsl(one)).collect::<Vec<_>>())
        });
        blake3::hash(format!("{:?}", (&description, glsl.unwrap())).as_bytes()).to_hex()[..32].to_owned()
    }

    /// `scripts/compile-stock` runs this with `ASHFX_COMPILE_STOCK` set, to write what is stale.
    #[test]
    fn stock_shaders_are_up_to_date() {
        let mending = std::env::var_os("ASHFX_COMPILE_STOCK").is_some();
        let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
        let compiled = shaders.join("compiled");
        let (mut stale, mut current) = (Vec::new(), BTreeSet::new());
        for path in find_shaders(&shaders).unwrap() {
            let program = Program::load(&path).unwrap_or_else(|error| panic!("{error}"));
            let file = compiled.join(program.name()).with_extension("ashfx");
            let (note, expected) = (file.with_extension("hash"), fingerprint(&program) + "\n");
            if !fs::read_to_string(&note).is_ok_and(|noted| noted == expected)
                || Program::load(&file).and_then(|stored| stored.stages(Variant::Mesh)).is_err()
            {
                stale.push(program.name().to_owned());
                if mending {
                    fs::write(&file, program.to_precompiled().unwrap()).unwrap();
                    fs::write(&note, expected).unwrap();
                }
            }
            assert!(current.insert(program.name().to_owned()), "two are called {}", program.name());
        }
        for orphan in STOCK_NAMES.iter().filter(|&&name| !current.contains(name)) {
            stale.push((*orphan).to_owned());
            for extension in ["ashfx", "hash"].into_iter().filter(|_| mending) {
                fs::remove_file(compiled.join(orphan).with_extension(extension)).unwrap();
            }
        }
        assert!(mending || stale.is_empty(), "{stale:?} changed; run scripts/compile-stock");
    }
}
