//! Imports run one way: no top-level module of a crate leads back to itself.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const CRATES: [&str; 7] =
    ["core", "firmware", "host/runtime", "host/documents", "host/builder", "host/lab", "host"];

/// For each module, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn leading_name(text: &str) -> &str {
    let text = text.trim_start();
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// The first name of the path that `text` starts with, or of each path in its braces.
fn heads(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (depth, c) {
            (0, _) if at == 0 => return vec![leading_name(text)],
            (0, _) => break,
            (1, '{' | ',') => names.push(leading_name(&text[at + 1..])),
            _ => {}
        }
    }
    names
}

/// A file without its comments and its unit tests, which may use any part of their crate.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap().replace('\r', "");
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn sources(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| sources(&entry.unwrap().path()))
            .collect();
    }
    let name = path.file_name().unwrap().to_str().unwrap();
    Vec::from_iter((name.ends_with(".rs") && !name.ends_with("tests.rs")).then(|| path.into()))
}

/// The module that each name at the crate's root comes from.
fn homes(root: &str) -> BTreeMap<&str, &str> {
    let mut homes = BTreeMap::new();
    for statement in root.split("\npub use ").skip(1) {
        let path = statement.trim_start_matches("self::").trim_start_matches("crate::");
        let path = path.split(';').next().unwrap();
        let names = path.split([',', '{', '}']).filter_map(|name| name.rsplit("::").next());
        homes.extend(names.map(|name| (name.trim(), leading_name(path))));
    }
    homes
}

fn imports(src: &Path) -> Imports {
    let root = code(&src.join("lib.rs"));
    let homes = homes(&root);
    let mut imports = Imports::new();
    for file in sources(src).into_iter().filter(|file| *file != src.join("lib.rs")) {
        let inside = file.strip_prefix(src).unwrap();
        let module = leading_name(inside.to_str().unwrap());
        let depth = inside.components().count() - usize::from(inside.ends_with("mod.rs"));
        let code = code(&file);

        let named = imports.entry(module.into()).or_default();
        for way_to_root in ["crate::".into(), format!("use {}", "super::".repeat(depth))] {
            let names = code.split(&way_to_root).skip(1).flat_map(heads);
            let modules = names.filter(|name| !name.is_empty());
            named.extend(modules.map(|name| homes.get(name).unwrap_or(&name).to_string()));
        }
        named.remove(module);
    }
    imports
}

/// A way on from the end of `trail` that comes back to a module on it.
fn circle<'a>(imports: &'a Imports, trail: &[&'a str]) -> Option<String> {
    imports.get(*trail.last()?)?.iter().find_map(|next| {
        let longer = [trail, &[next]].concat();
        match trail.iter().position(|module| module == next) {
            Some(start) => Some(longer[start..].join(" -> ")),
            None => circle(imports, &longer),
        }
    })
}

fn any_circle(src: &Path) -> Option<String> {
    let imports = imports(src);
    assert!(imports.len() > 1, "{} has no modules", src.display());
    imports.keys().find_map(|module| circle(&imports, &[module]))
}

#[test]
fn no_crate_has_a_circle_of_imports() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let circle_in = |name| Some(format!("{name}: {}", any_circle(&root.join(name).join("src"))?));
    assert_eq!(CRATES.into_iter().filter_map(circle_in).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_circle_is_found_through_braces_parents_and_the_roots_names() {
    let folder = crate::folder();
    fs::create_dir(folder.path("fit")).unwrap();
    folder.write("lib.rs", "mod fit;\npub use prune::{Map, PruneOptions};");
    folder.write("fit/mod.rs", "use crate::{Error, text::{a, b}, Map};");
    folder.write("prune.rs", "/// See [`crate::fit`].");
    assert_eq!(any_circle(&folder.path("")), None);

    folder.write("prune.rs", "use super::fit::Size;");
    assert_eq!(any_circle(&folder.path("")).unwrap(), "fit -> prune -> fit");
}
