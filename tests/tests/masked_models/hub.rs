//! Finding a model by its name.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use wug_tests::Folder;

use super::running::learn;
use super::tiny::{Architecture, Tiny};
use super::tokenisers::Tokeniser;
use crate::folder;

/// Serves `files` on the loopback, as the model `owner/tiny` and, for a token, `owner/gated`. It
/// returns the server's address.
fn serve(files: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let has_token = request.iter().any(|line| line == "authorization: Bearer made-up");
            let path = request[0].split(' ').nth(1).unwrap();
            let gated = path.strip_prefix("/owner/gated/resolve/main/").filter(|_| has_token);
            let name = path.strip_prefix("/owner/tiny/resolve/main/").or(gated);
            let body = name.and_then(|name| std::fs::read(files.join(name)).ok());
            let (status, body) =
                body.map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
            let length = body.len();
            let head = format!(
                "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
            );
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    address
}

/// What the command prints, on either stream, with the hub and its cache under the test's control.
fn by_name(folder: &Folder, name: &str, hub: &str, offline: &str) -> String {
    let mut command = folder.command(&learn(name, &["wug", "the wug"]));
    command
        .env("HF_HOME", folder.path("home"))
        .env("HF_ENDPOINT", hub)
        .env("HF_TOKEN", "made-up")
        .env("NO_PROXY", "127.0.0.1");
    let output =
        command.env("HF_HUB_OFFLINE", offline).env_remove("HF_HUB_CACHE").output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_model_is_downloaded_once_or_found_in_the_cache() {
    let folder = folder().with_toy_space();
    let hub = &serve(folder.path("model"));
    for tiny in [
        Tiny::new(Architecture::Distilbert, Tokeniser::Listed),
        Tiny::new(Architecture::Roberta, Tokeniser::ByteLevel),
    ] {
        tiny.write(&folder.path("model"));
        let expected = folder.text(&learn("model", &["wug", "the wug"]));
        assert!(by_name(&folder, "owner/tiny", hub, "1").contains("HF_HUB_OFFLINE is set"));
        assert!(by_name(&folder, "owner/other", hub, "0").contains("check the name"));
        assert_eq!(by_name(&folder, "owner/tiny", hub, "0"), expected);
        assert_eq!(by_name(&folder, "owner/tiny", hub, "1"), expected);

        assert_eq!(by_name(&folder, "owner/gated", hub, "0"), expected);

        let cached = "home/hub/models--owner--cached";
        tiny.write(&folder.path(&format!("{cached}/snapshots/abc")));
        folder.write(&format!("{cached}/snapshots/abc/tokenizer_config.json"), "{}");
        std::fs::create_dir(folder.path(&format!("{cached}/refs"))).unwrap();
        folder.write(&format!("{cached}/refs/main"), "abc");
        assert_eq!(by_name(&folder, "owner/cached", hub, "1"), expected);
        std::fs::remove_dir_all(folder.path("home")).unwrap();
    }
}
