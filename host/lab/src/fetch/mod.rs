//! Downloads the benchmarks from pinned commits of their authors' repositories.

use std::io::{self, Read, Write};
use std::{fs, path::Path, time::Duration};

use ring::digest::{SHA256, digest};
use serde::Serialize;
use wug_runtime::{Error, Result, files, http::Client, progress, require};

/// The server that has the benchmarks.
pub const GITHUB: &str = "https://raw.githubusercontent.com";

/// Whom to cite for them.
pub const CREDIT: &str = "Cite Herbelot and Baroni 2017 (nonce), Lazaridou, Marelli and Baroni \
    2017 (chimera), Schick and Schütze 2019 and Luong et al. 2013 (crw-dev), Bruni, Tran and \
    Baroni 2014 (men), and Peelle et al. 2020 (cloze).";

/// `[local folder] remote folder` lines, each followed by its files as `sha256sum` prints them.
const MANIFEST: &str = include_str!("benchmarks.sha256");

/// Several times the largest file, so that a wrong server cannot fill the memory.
const LARGEST_BYTES: u64 = 4 << 20;

const TIMEOUT: Duration = Duration::from_secs(120);

/// Files, by what had to be done.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Fetched {
    /// Those that were missing or wrong.
    pub downloaded: usize,
    /// Those that were already right.
    pub kept: usize,
}

/// Fills `folder` with every benchmark file that is missing or wrong there.
pub fn benchmarks(mirror: &str, folder: &Path) -> Result<Fetched> {
    fetch(MANIFEST, &Client::new(mirror, TIMEOUT)?, mirror, folder)
}

fn fetch(manifest: &str, client: &Client, mirror: &str, folder: &Path) -> Result<Fetched> {
    let is_url = mirror.starts_with("https://") || mirror.starts_with("http://");
    require!(is_url, BadOption, "the mirror \"{mirror}\" must start with https:// or http://");
    let mut fetched = Fetched::default();
    let (mut local, mut remote) = ("", "");
    let bar = progress::bar("fetching", manifest.lines().count() as u64);
    for line in bar.wrap_iter(manifest.lines()) {
        if let Some(heading) = line.strip_prefix('[').and_then(|line| line.split_once("] ")) {
            (local, remote) = heading;
        }
        let Some((wanted, name)) = line.split_once("  ") else { continue };
        let path = folder.join(local).join(name);
        if fs::read(&path).is_ok_and(|bytes| sha256(&bytes) == wanted) {
            fetched.kept += 1;
            continue;
        }
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).map_err(Error::io(parent))?;
        let url = format!("{}/{remote}/{name}", mirror.trim_end_matches('/'));
        let cure = "run the command again to go on from here, or name another server with --mirror";
        let failure =
            |cause| Error::Download(format!("could not download {url} ({cause}): {cure}"));
        let bytes = download(client, &url).map_err(failure)?;
        let found = sha256(&bytes);
        let fault = format!("the wrong checksum (SHA-256 {found}, not {wanted})");
        require!(found == wanted, Download, "{url} has {fault}, so it was not saved");
        files::replace(&path, |file| file.write_all(&bytes))?;
        fetched.downloaded += 1;
    }
    Ok(fetched)
}

fn download(client: &Client, url: &str) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if client.get(url)?.take(LARGEST_BYTES + 1).read_to_end(&mut bytes)? as u64 > LARGEST_BYTES {
        return Err(io::Error::other(format!("it is over the limit of {LARGEST_BYTES} bytes")));
    }
    Ok(bytes)
}

fn sha256(bytes: &[u8]) -> String {
    digest(&SHA256, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    /// The digest of "abc" from FIPS 180, under two names.
    const TWO_FILES: &str = "[a/b] owner/name/commit\n\
        ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  one\n\
        ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  two\n";
    const RIGHT: &str = "200 OK\r\nConnection: close\r\nContent-Length: 3\r\n\r\nabc";

    /// Fetches from a loopback server that gives these replies, and says what it was asked.
    fn fetch_from(replies: &[&str], folder: &Path) -> (Result<Fetched>, Vec<String>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mirror = format!("http://{}/", listener.local_addr().unwrap());
        let replies: Vec<_> = replies.iter().map(|reply| format!("HTTP/1.1 {reply}")).collect();
        let (sender, requests) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            for reply in replies {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let is_told = |line: &&String| line.starts_with("GET") || line.starts_with("range");
                request.iter().filter(is_told).for_each(|line| sender.send(line.clone()).unwrap());
                // The client hangs up on a reply that is too long.
                let _ = stream.write_all(reply.as_bytes());
            }
        });
        let fetched = fetch(TWO_FILES, &Client::through(None, TIMEOUT), &mirror, folder);
        (fetched, requests.try_iter().collect())
    }

    #[test]
    fn only_missing_and_wrong_files_are_downloaded() {
        let folder = tempfile::tempdir().unwrap();
        let (fetched, _) = fetch_from(&[RIGHT, RIGHT], folder.path());
        assert_eq!(fetched.unwrap(), Fetched { downloaded: 2, kept: 0 });

        fs::write(folder.path().join("a/b/two"), "ab").unwrap();
        let (fetched, requests) = fetch_from(&[RIGHT], folder.path());
        assert_eq!(fetched.unwrap(), Fetched { downloaded: 1, kept: 1 });
        assert_eq!(requests, ["GET /owner/name/commit/two HTTP/1.1"]);
        assert_eq!(fs::read(folder.path().join("a/b/two")).unwrap(), b"abc");
    }

    #[test]
    fn a_busy_server_is_asked_again_but_not_for_ever() {
        let busy = "429 Slow\r\nConnection: close\r\nRetry-After: 0\r\n\r\n";
        let broken = "502 Bad\r\nConnection: close\r\n\r\n";
        let folder = tempfile::tempdir().unwrap();
        let (fetched, requests) = fetch_from(&[broken, busy, RIGHT, busy, RIGHT], folder.path());
        assert_eq!((fetched.unwrap().downloaded, requests.len()), (2, 5));

        let (fetched, requests) = fetch_from(&[busy; 9], &folder.path().join("again"));
        assert!(fetched.unwrap_err().to_string().contains("429"));
        assert_eq!(requests.len(), 5);
    }

    #[test]
    fn a_broken_transfer_goes_on_where_it_stopped() {
        let cut = "200 OK\r\nContent-Length: 3\r\n\r\nab";
        let rest = "206 Part\r\nConnection: close\r\nContent-Range: bytes 2-2/3\r\n\r\nc";
        let folder = tempfile::tempdir().unwrap();
        let (fetched, requests) = fetch_from(&[cut, rest, cut, RIGHT], folder.path());
        assert_eq!(fetched.unwrap().downloaded, 2);
        assert_eq!(requests.iter().filter(|line| *line == "range: bytes=2-").count(), 2);

        let other = rest.replace("Connection", "ETag: \"new\"\r\nConnection");
        let (fetched, _) = fetch_from(&[cut, &other], &folder.path().join("again"));
        assert!(fetched.unwrap_err().to_string().contains("the file changed"));
    }

    #[test]
    fn a_bad_reply_is_named_and_leaves_the_old_file() {
        let endless = format!("200 OK\r\n\r\n{}", "x".repeat(LARGEST_BYTES as usize + 1));
        for (reply, expected) in [
            ("200 OK\r\nContent-Length: 3\r\n\r\nabd", "commit/two has the wrong checksum"),
            ("429 Slow\r\nRetry-After: 3600\r\n\r\n", "Too Many Requests, and to wait 60 minutes"),
            ("404 Not Found\r\nContent-Length: 0\r\n\r\n", "404"),
            (&endless, "limit"),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let saved = folder.path().join("a/b");
            fs::create_dir_all(&saved).unwrap();
            fs::write(saved.join("two"), "old").unwrap();
            let message = fetch_from(&[RIGHT, reply], folder.path()).0.unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
            assert_eq!(fs::read(saved.join("one")).unwrap(), b"abc");
            assert_eq!(fs::read(saved.join("two")).unwrap(), b"old");
            assert_eq!(fs::read_dir(saved).unwrap().count(), 2);
        }
    }
}
