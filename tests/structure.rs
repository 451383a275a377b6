//! Holds `src/` to the rules in `docs/architecture.md` that the compiler cannot check.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::Visit;

/// A layer may use those after it.
const LAYERS: [&str; 13] = [
    "effects", "renderer", "post", "core", "gpu", "canvas", "list", "assets", "shader", "types", "parallel",
    "disk", "error",
];
const MOST_FIELDS: usize = 20;

fn may_use(layer: &str, name: &str) -> bool {
    let rank = |name| LAYERS.iter().position(|layer| *layer == name);
    match (layer, name) {
        (_, "Error" | "Result") => true,
        // Replay sees only a command list.
        ("gpu", "canvas" | "assets") => false,
        // The event loop stands on the public API alone.
        ("window", _) => rank(name).is_none() || ["effects", "shader"].contains(&name),
        _ => rank(layer).zip(rank(name)).is_some_and(|(user, used)| user <= used),
    }
}

struct SourceFile {
    path: String,
    layer: String,
    /// How many times `super` must be written to reach the crate's root.
    depth: usize,
    tokens: TokenStream,
}

/// The library's modules. The command is a crate of its own, and `lib.rs` only exports.
fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let Some(module) = path.strip_suffix(".rs") else { continue };
        let parts: Vec<_> = module.trim_end_matches("/mod").split('/').collect();
        if !["bin", "lib"].contains(&parts[0]) {
            let tokens = fs::read_to_string(entry.path()).unwrap().parse().unwrap();
            files.push(SourceFile { layer: parts[0].to_owned(), depth: parts.len(), tokens, path });
        }
    }
    assert!(files.len() > LAYERS.len());
    files
}

/// The names that code takes from the crate's root. It reads tokens, so that macros hide nothing.
fn names_from_root(tokens: TokenStream, depth: usize) -> Vec<String> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let is = |at: usize, text: &str| tokens.get(at).is_some_and(|token| token.to_string() == text);
    let (mut names, mut supers) = (Vec::new(), 0);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => {
                let is_module = at >= 2 && is(at - 2, "mod");
                names.extend(names_from_root(group.stream(), depth + usize::from(is_module)));
                supers = 0;
            }
            TokenTree::Ident(word) => {
                supers = if word == "super" { supers + 1 } else { 0 };
                if (word == "crate" || supers == depth) && is(at + 1, ":") {
                    let heads = match &tokens[at + 3] {
                        TokenTree::Group(list) => list.stream().into_iter().collect(),
                        name => vec![name.clone()],
                    };
                    let paths = heads.split(|token| token.to_string() == ",");
                    names.extend(paths.filter_map(|path| Some(path.first()?.to_string())));
                }
            }
            _ => {}
        }
    }
    names
}

/// The names of the structs and enums that code declares, in macros too.
fn declared_types(tokens: TokenStream) -> Vec<String> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let declared = tokens.windows(2).filter(|pair| ["struct", "enum"].contains(&&*pair[0].to_string()));
    let nested = tokens.iter().flat_map(|token| match token {
        TokenTree::Group(group) => declared_types(group.stream()),
        _ => Vec::new(),
    });
    declared.map(|pair| pair[1].to_string()).chain(nested).collect()
}

#[derive(Default)]
struct Items {
    types_given_methods: Vec<String>,
    field_counts: Vec<(String, usize)>,
}

impl Items {
    fn of(file: &SourceFile) -> Self {
        let mut items = Self::default();
        items.visit_file(&syn::parse2(file.tokens.clone()).unwrap());
        items
    }
}

impl Visit<'_> for Items {
    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        if let (None, syn::Type::Path(ty)) = (&block.trait_, &*block.self_ty) {
            self.types_given_methods.push(ty.path.segments.last().unwrap().ident.to_string());
        }
    }

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        self.field_counts.push((item.ident.to_string(), item.fields.len()));
    }
}

#[track_caller]
fn expect_none(breaches: Vec<String>) {
    assert!(breaches.is_empty(), "\n{}", breaches.join("\n"));
}

#[test]
fn every_way_of_naming_the_root_is_seen() {
    let code = "use crate::{a::X, b}; use super::super::c::Y; use super::sibling; pub(crate) fn f() { m!($crate::d::Z); }
                mod tests { use super::super::sibling; use super::super::super::e; }";
    assert_eq!(names_from_root(code.parse().unwrap(), 2), ["a", "b", "c", "d", "e"]);
    assert!(may_use("post", "core") && !may_use("core", "post") && !may_use("post", "Renderer"));
}

#[test]
fn imports_point_down() {
    let mut breaches = Vec::new();
    for file in source_files() {
        let names = names_from_root(file.tokens, file.depth).into_iter();
        let upward = names.filter(|name| !may_use(&file.layer, name));
        breaches.extend(upward.map(|name| format!("{} uses crate::{name}", file.path)));
    }
    expect_none(breaches);
}

#[test]
fn a_type_has_methods_only_in_its_own_layer() {
    let files = source_files();
    let declared: BTreeSet<_> = (files.iter())
        .flat_map(|file| declared_types(file.tokens.clone()).into_iter().map(|name| (&file.layer, name)))
        .collect();
    let mut breaches = Vec::new();
    for file in &files {
        let names = Items::of(file).types_given_methods.into_iter();
        let foreign = names.filter(|name| !declared.contains(&(&file.layer, name.clone())));
        breaches.extend(foreign.map(|name| format!("{} gives methods to another layer's {name}", file.path)));
    }
    expect_none(breaches);
}

#[test]
fn no_struct_has_too_many_fields() {
    let mut breaches = Vec::new();
    for file in source_files() {
        let large = Items::of(&file).field_counts.into_iter().filter(|(_, count)| *count > MOST_FIELDS);
        breaches.extend(large.map(|(name, count)| format!("{name} in {} has {count} fields", file.path)));
    }
    expect_none(breaches);
}
