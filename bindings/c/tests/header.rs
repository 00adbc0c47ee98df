//! The committed header is the one that the source generates.

#[test]
fn the_header_is_current() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let path = folder.join("include/wug.h");
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    if std::env::var_os("WUG_WRITE_HEADER").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == header, "run this test with WUG_WRITE_HEADER=1");
}
