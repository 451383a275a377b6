//! Holds `src/` to the rules in `docs/architecture.md` that the compiler cannot check. It reads tokens rather
//! than syntax, so that macros hide nothing.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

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
        // The ways in stand on the public API alone.
        ("window" | "wgpu" | "capi" | "macros", _) => {
            rank(name).is_none() || ["effects", "shader"].contains(&name)
        }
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

/// The names that code takes from the crate's root.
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

struct Item {
    /// Its name or, for an `impl`, its type. `None` for an `impl` of a trait.
    name: Option<String>,
    fields: usize,
}

/// Every item that starts with this keyword, at any depth.
fn items(tokens: TokenStream, keyword: &str) -> Vec<Item> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                found.extend(items(group.stream(), keyword))
            }
            // After any other mark, `impl` starts a type.
            TokenTree::Ident(word) if word == keyword => match tokens[..at].last() {
                Some(TokenTree::Punct(mark)) if mark.as_char() != ';' => {}
                Some(TokenTree::Ident(word)) if word == "mut" => {}
                _ => found.push(item(&tokens[at + 1..])),
            },
            _ => {}
        }
    }
    found
}

fn item(after_keyword: &[TokenTree]) -> Item {
    let (mut name, mut angles) = (None, 0);
    for token in after_keyword {
        match (token, &*token.to_string()) {
            // The dash of `->` makes up for its `>`.
            (_, "<" | "-") => angles += 1,
            (_, ">") => angles -= 1,
            (_, "for") => return Item { name: None, fields: 0 },
            (_, ";" | "where") => break,
            (TokenTree::Ident(_), word) if angles == 0 => name = Some(word.to_owned()),
            (TokenTree::Group(body), _) if body.delimiter() == Delimiter::Brace => {
                let body: Vec<_> = body.stream().into_iter().collect();
                let fields = body.windows(2).filter(|pair| {
                    matches!(pair, [TokenTree::Ident(_), TokenTree::Punct(mark)]
                        if (mark.as_char(), mark.spacing()) == (':', Spacing::Alone))
                });
                return Item { name, fields: fields.count() };
            }
            _ => {}
        }
    }
    Item { name, fields: 0 }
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
fn items_are_seen_inside_macros() {
    let code: TokenStream = "m! { pub struct A<T> { a: Map<T, b::C> = Map::new(), b: u8 } } struct B(u8);
        impl<T: Copy> crate::A<T> { fn f(x: impl Sized) -> impl Sized {} } impl Copy for B {}"
        .parse()
        .unwrap();
    let structs = items(code.clone(), "struct").into_iter().map(|item| (item.name.unwrap(), item.fields));
    assert_eq!(structs.collect::<Vec<_>>(), [("A".into(), 2), ("B".into(), 0)]);
    assert_eq!(items(code, "impl").into_iter().filter_map(|item| item.name).collect::<Vec<_>>(), ["A"]);
}

#[test]
fn a_type_has_methods_only_in_its_own_layer() {
    let names = |file: &SourceFile, keyword| {
        let layer = file.layer.clone();
        items(file.tokens.clone(), keyword)
            .into_iter()
            .filter_map(move |item| Some((layer.clone(), item.name?)))
    };
    let files = source_files();
    let declared: BTreeSet<_> =
        files.iter().flat_map(|file| names(file, "struct").chain(names(file, "enum"))).collect();
    let mut breaches = Vec::new();
    for file in &files {
        let foreign = names(file, "impl").filter(|ty| !declared.contains(ty));
        breaches.extend(
            foreign.map(|(_, name)| format!("{} gives methods to another layer's {name}", file.path)),
        );
    }
    expect_none(breaches);
}

#[test]
fn no_struct_has_too_many_fields() {
    let mut breaches = Vec::new();
    for file in source_files() {
        let large = items(file.tokens, "struct").into_iter().filter(|item| item.fields > MOST_FIELDS);
        breaches.extend(
            large.map(|Item { name, fields }| format!("{name:?} in {} has {fields} fields", file.path)),
        );
    }
    expect_none(breaches);
}
