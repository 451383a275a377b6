//! Turns the pages in `docs/` into the modules of `ashfx::manual`, so that each is written once and reads well
//! both in the repository and in rustdoc.

use std::path::Path;
use std::{fs, io};

/// The pages that are about ashfx's own code, and so are no part of the manual.
const LEFT_OUT: [&str; 1] = ["architecture"];

pub fn write_to(out_dir: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed=docs");
    println!("cargo::rerun-if-changed=README.md");
    let readme = fs::read_to_string("README.md")?.replace("\r\n", "\n");
    let mut modules = String::new();
    for path in super::sorted_entries(Path::new("docs"))? {
        let page = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md"));
        let Some(page) = page.filter(|page| !LEFT_OUT.contains(page)) else { continue };
        // Rustdoc lists a module by its first line, for which the README's table of pages has the words.
        let row = readme.lines().find_map(|row| row.split_once(&format!("](docs/{page}.md) | ")));
        let summary = row.map_or("", |(_, covers)| covers.trim_end_matches(" |"));
        let text =
            format!("{summary}\n\n{}", with_doctests(&with_rustdoc_links(&fs::read_to_string(&path)?)));
        if page == "wgpu" {
            modules += "#[cfg(any(not(doctest), feature = \"wgpu\"))] ";
        }
        modules += &format!("#[doc = {text:?}] pub mod {} {{}}\n", page.replace('-', "_"));
    }
    fs::write(out_dir.join("manual.rs"), modules)?;

    let first_example = readme.split("```").find(|block| block.starts_with("rust")).unwrap_or_default();
    fs::write(out_dir.join("first_example.md"), format!("```{first_example}```"))
}

/// Points links between pages at their modules. Pictures and other files are not in the package, so a picture is
/// left out, and a link to a file keeps only its text.
fn with_rustdoc_links(page: &str) -> String {
    let (mut done, mut rest) = (String::new(), page);
    while let Some((before, after)) = rest.split_once("](")
        && let (Some((before, text)), Some((target, after))) =
            (before.rsplit_once('['), after.split_once(')'))
    {
        done += before.trim_end_matches('!');
        match target.split_once(".md") {
            _ if before.ends_with('!') => {}
            Some((page, anchor)) if !LEFT_OUT.contains(&page) => {
                done += &format!("[{text}](crate::manual::{}{anchor})", page.replace('-', "_"));
            }
            None if !target.starts_with("../") => done += &format!("[{text}]({target})"),
            _ => done += text,
        }
        rest = after;
    }
    done + rest
}

/// Makes a function of each snippet that follows `<!-- given PARAMETERS -->`, in lines that rustdoc hides. So it
/// compiles as a test, and neither reader sees the scaffolding.
fn with_doctests(page: &str) -> String {
    let (mut done, mut given) = (String::new(), None);
    for line in page.lines() {
        if let Some(parameters) = line.strip_prefix("<!-- given").and_then(|line| line.strip_suffix("-->")) {
            given = Some(parameters);
        } else if let (Some(parameters), "```rust") = (given, line) {
            done += "```\n# use ashfx::{*, glam::*, shader::*};\n";
            done += &format!(
                "# fn snippet({parameters}) -> std::result::Result<(), Box<dyn std::error::Error>> {{\n"
            );
        } else {
            if line == "```" && given.take().is_some() {
                done += "# Ok(()) }\n";
            }
            done += line;
            done.push('\n');
        }
    }
    done
}
