//! `wug data fetch`, against a loopback server.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Output};

use wug_tests::{Folder, data};

use crate::folder;

/// Starts a server that answers each request's path with `body`, and gives its URL.
fn serve(body: impl Fn(&str) -> Vec<u8> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let body = body(request[0].split(' ').nth(1).unwrap());
            let head = format!("HTTP/1.0 200 OK\r\nContent-Length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.into_bytes(), body].concat()).unwrap();
        }
    });
    url
}

fn fetch(folder: &Folder, mirror: &str) -> Output {
    let mut command =
        folder.command(&["data", "fetch", "--to", "got", "--mirror", mirror, "--json"]);
    // No proxy of the user's may stand between the command and the test's server.
    command.env_clear().output().unwrap()
}

#[test]
fn a_server_with_other_content_is_refused() {
    let folder = folder();
    let output = fetch(&folder, &serve(|_| b"<html>Sign in</html>".into()));
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1));
    assert!(message.contains("nonce.definitions.299.test has the wrong checksum"), "{message}");
    assert_eq!(fs::read_dir(folder.path("got/nonce")).unwrap().count(), 0);
}

#[test]
fn every_pinned_checksum_is_that_of_the_benchmark() {
    let Some(data) = data("") else { return };
    let folder = folder();
    let mut contexts = data.join("crw-dev/context");
    if !contexts.exists() {
        let mut tar = Command::new("tar");
        tar.arg("-xf").arg(data.join("crw-dev/context.tar.xz")).current_dir(folder.path(""));
        assert!(tar.status().unwrap().success());
        contexts = folder.path("context");
    }
    let places = ["nonce", "chimera", "men", "crw-dev", "cloze"].map(|name| data.join(name));
    let mirror = serve(move |path| {
        let name = path.rsplit('/').next().unwrap();
        let found =
            places.iter().chain([&contexts]).find_map(|place| fs::read(place.join(name)).ok());
        found.unwrap_or_default()
    });
    for expected in [r#"{"downloaded":430,"kept":0}"#, r#"{"downloaded":0,"kept":430}"#] {
        let output = fetch(&folder, &mirror);
        if data.join("cloze/output.md").exists() {
            assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), expected, "{output:?}");
        } else {
            // The norms come last, so every other file has passed.
            eprintln!("skipped the checksum of cloze/output.md, which WUG_DATA lacks");
            let message = String::from_utf8_lossy(&output.stderr);
            assert!(message.contains("example/output.md has the wrong checksum"), "{message}");
        }
    }
    for file in ["men/MEN_dataset_natural_form_full", "chimera/dataset.l6.fixed.train.txt"] {
        assert_eq!(folder.read(&format!("got/{file}")), fs::read(data.join(file)).unwrap());
    }
    assert_eq!(fs::read_dir(folder.path("got/crw-dev/context")).unwrap().count(), 414);
}
