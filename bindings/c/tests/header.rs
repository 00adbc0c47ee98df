//! The header declares just what cbindgen finds in the source.

use std::collections::BTreeSet;

/// Each `#define` with a value, each type and each function, without comments or spaces.
fn declarations(header: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut open = String::new();
    for line in header.lines() {
        let code = line.split("//").next().unwrap().trim();
        let words: Vec<_> = code.split_whitespace().collect();
        match words[..] {
            ["#define", _, _] => _ = found.insert(words.join(" ")),
            ["extern", ..] | ["}"] => {}
            _ if code.starts_with(['#', '/', '*']) => {}
            _ => open += &words.concat(),
        }
        if open.ends_with(';') && open.contains('{') == open.contains('}') {
            found.insert(std::mem::take(&mut open));
        }
    }
    found
}

#[test]
fn the_header_agrees_with_the_source() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let generated = String::from_utf8(generated).unwrap();
    let generated = generated.replace("typedef const char *Text;", "");
    let generated = generated.replace("const Text *", "const char *const *");

    let source = declarations(&generated.replace("Text ", "const char *"));
    // The source does not name the parameters of the flash's functions.
    let header =
        include_str!("../include/wug.h").replace("*context, uint32_t address", "*, uint32_t");
    let header = declarations(&header.replace("*bytes, size_t length);\n  ", "*, size_t);\n"));
    assert!(source.len() > 100);
    let differences: Vec<_> = source.symmetric_difference(&header).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}
