//! Embeds the precompiled stock shaders, which needs no shader compiler.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const COMPILED: &str = "shaders/compiled";

fn main() -> io::Result<()> {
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
    let code = format!(
        "/// The names that [`Program::stock`] knows.\n\
         pub(crate) const STOCK_NAMES: &[&str] = &{names:?};\n\
         const STOCK_FILES: &[&[u8]] = &[{files}];\n"
    );
    let out_dir = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&out_dir).join("stock.rs"), code)
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
