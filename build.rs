//! Embeds the precompiled stock shaders, which needs no shader compiler, and prepares the manual for rustdoc.

#[path = "docs/rustdoc.rs"]
mod manual;

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const TRANSLATOR: &str = "src/shader";
const COMPILED: &str = "shaders/compiled";

fn main() -> io::Result<()> {
    // Cached shaders are only as good as the translator that made them, whatever the version number says.
    let mut translator = DefaultHasher::new();
    hash_folder(Path::new(TRANSLATOR), &mut translator)?;
    println!("cargo::rustc-env=ASHFX_TRANSLATOR_HASH={:x}", translator.finish());
    println!("cargo::rerun-if-changed={TRANSLATOR}");

    let out_dir =
        PathBuf::from(env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo did not set OUT_DIR"))?);
    fs::write(out_dir.join("stock.rs"), stock_shaders()?)?;
    manual::write_to(&out_dir)
}

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    for path in sorted_entries(folder)? {
        if path.is_dir() {
            hash_folder(&path, hasher)?;
        } else {
            hasher.write(&fs::read(path)?);
        }
    }
    Ok(())
}

fn stock_shaders() -> io::Result<String> {
    println!("cargo::rerun-if-changed={COMPILED}");
    let mut names = Vec::new();
    for path in sorted_entries(Path::new(COMPILED))? {
        let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".ashfx"));
        names.extend(name.map(str::to_owned));
    }
    let embed = |name| {
        format!("include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{COMPILED}/{name}.ashfx\")),")
    };
    let files: String = names.iter().map(embed).collect();
    Ok(format!(
        "/// The names that [`Program::stock`] knows.\n\
         pub(crate) const STOCK_NAMES: &[&str] = &{names:?};\n\
         const STOCK_FILES: &[&[u8]] = &[{files}];\n"
    ))
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
