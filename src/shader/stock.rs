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
    use std::collections::BTreeMap;
    use std::fs;
    use std::path::Path;

    use super::*;

    /// `scripts/compile-stock` runs this with `ASHFX_COMPILE_STOCK` set, to write what is stale.
    #[test]
    fn stock_shaders_are_up_to_date() {
        let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
        let mut wanted: BTreeMap<_, _> = STOCK_NAMES.iter().map(|&name| (name.to_owned(), None)).collect();
        for path in crate::shader::find_shaders(&shaders).unwrap() {
            let program = Program::load(&path).unwrap();
            // The painter's code would make every program that embeds these a megabyte larger.
            let is_built_in = program.name() == "sprite";
            let bytes =
                if is_built_in { program.to_precompiled() } else { program.to_precompiled_without_painter() };
            let twin = wanted.insert(program.name().to_owned(), Some(bytes.unwrap()));
            assert!(twin.flatten().is_none(), "two are called {}", program.name());
        }
        for (name, bytes) in wanted {
            let file = shaders.join(format!("compiled/{name}.ashfx"));
            if fs::read(&file).ok() != bytes {
                let mending = std::env::var_os("ASHFX_COMPILE_STOCK").is_some();
                assert!(mending, "{name} compiles to something else now; run scripts/compile-stock");
                bytes.map_or_else(|| fs::remove_file(&file), |bytes| fs::write(&file, bytes)).unwrap();
            }
        }
    }
}
