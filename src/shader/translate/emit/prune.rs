//! Leaves out the parts of `glsl/` that a shader never reaches. Parsing them would be most of a small shader's loading.

use rustc_hash::FxHashMap;

/// `library` without its comments, and without the functions and macros that none of `users` comes to name.
pub fn reachable(library: &str, users: &[&str]) -> String {
    let items = items(library);
    let mut unreached: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    let mut pending = users.to_vec();
    for item in &items {
        match defined_name(item) {
            Some(name) => unreached.entry(name).or_default().push(item),
            None => pending.push(item),
        }
    }
    while let Some(text) = pending.pop() {
        for word in text.split(|letter| !is_in_name(letter)) {
            pending.extend(unreached.remove(word).into_iter().flatten());
        }
    }
    let is_reached = |item: &&String| defined_name(item).is_none_or(|name| !unreached.contains_key(name));
    items.iter().filter(is_reached).map(String::as_str).collect()
}

/// Splits GLSL at each end of a line that is outside all brackets, and is not continued.
fn items(library: &str) -> Vec<String> {
    let (mut items, mut item, mut depth) = (Vec::new(), String::new(), 0);
    for line in library.lines() {
        let code = line.split_once("//").map_or(line, |(code, _)| code);
        item.extend([code, "\n"]);
        depth += code.matches(['(', '{']).count();
        depth -= code.matches([')', '}']).count();
        if depth == 0 && !code.ends_with('\\') {
            items.push(std::mem::take(&mut item));
        }
    }
    items
}

/// The name in `#define NAME` or in `TYPE NAME(`.
fn defined_name(item: &str) -> Option<&str> {
    let (first, rest) = item.split_once(' ')?;
    let (name, after) = rest.split_at(rest.find(|letter| !is_in_name(letter))?);
    let is_function = first.chars().all(is_in_name) && after.starts_with('(');
    (first == "#define" || is_function).then_some(name).filter(|name| !name.is_empty())
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

#[cfg(test)]
mod tests {
    use super::reachable;

    #[test]
    fn only_what_is_named_from_kept_code_stays() {
        let kept = [
            "#define TWICE(x) \\\n    (2 * late(x))\n",
            "int seed() { return 1; }\n",
            "int start = seed();\n",
            "int late(int x) { return x; }\n",
            "float late(float x) { return x; }\n",
            "int used(int x,\n    int y) {\n    if (x > y) { return TWICE(x); }\n    return y;\n}\n",
        ]
        .concat();
        let library = format!("#define SPARE 1\n{kept}int use() {{\n    return SPARE;\n}}\n// use(\n");
        assert_eq!(reachable(&library, &["used(1, 2);"]).trim_end(), kept.trim_end());
    }
}
