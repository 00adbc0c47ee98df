//! The client that every download goes through. It waits, tries again, and resumes.

mod proxy;

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ureq::config::RedirectAuthHeaders;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, BodyReader};

use crate::{Result, progress};

/// The tries in a row that may bring no new byte.
const TRIES: u32 = 5;

/// For a connection, and then for the start of a reply.
const PATIENCE: Duration = Duration::from_secs(60);

/// The first pauses, which double. Limits on requests are mostly counted by the minute.
const AFTER_FAULT: Duration = Duration::from_millis(250);
const AFTER_TOO_MANY: Duration = Duration::from_secs(5);

/// A server that asks for a longer wait is left alone, and the user is told.
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// Downloads files from one server.
pub struct Client {
    agent: Agent,
    /// A bearer token. It does not follow a redirect to another host.
    pub token: Option<String>,
}

impl Client {
    /// A client for the server at `url`, with the system's certificates and the proxy that the
    /// environment names. A transfer that outlasts `timeout` is broken off and resumed.
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        Ok(Self::through(proxy::for_url(url, |name| std::env::var(name).ok())?, timeout))
    }

    /// A client that uses this proxy or none, whatever the environment says.
    pub fn through(proxy: Option<ureq::Proxy>, timeout: Duration) -> Self {
        #[allow(deprecated, reason = "its successor takes minutes to build, for public files")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(provider)
            .root_certs(RootCerts::PlatformVerifier);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            .http_status_as_error(false)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(PATIENCE))
            .timeout_recv_response(Some(PATIENCE))
            .timeout_recv_body(Some(timeout));
        Self { agent: config.build().into(), token: None }
    }

    /// Starts a download. A file that the server lacks gives [`ErrorKind::NotFound`].
    pub fn get(&self, url: &str) -> io::Result<Download<'_>> {
        let mut download = Download { client: self, url: url.into(), at: Progress::default() };
        download.retrying(Download::connect)?;
        Ok(download)
    }
}

/// The bytes of one file, over as many connections as it takes.
pub struct Download<'a> {
    client: &'a Client,
    url: String,
    at: Progress,
}

#[derive(Default)]
struct Progress {
    body: Option<BodyReader<'static>>,
    length: Option<u64>,
    /// The file's ETag, so that two versions are never joined.
    version: Option<String>,
    received: u64,
}

impl Download<'_> {
    /// The file's size, if the server gave it.
    pub fn length(&self) -> Option<u64> {
        self.at.length
    }

    fn retrying<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<T, Failure>,
    ) -> io::Result<T> {
        let mut failures = 0;
        loop {
            let failure = match attempt(self) {
                Ok(done) => return Ok(done),
                Err(failure) => failure,
            };
            self.at.body = None;
            failures += 1;
            let pause = failure.pause(failures).filter(|_| failures < TRIES);
            let error = failure.into_error();
            let Some(pause) = pause else { return Err(error) };
            progress::tell(&format!("{error}: trying again in {:.1} s", pause.as_secs_f32()));
            std::thread::sleep(pause);
        }
    }

    fn connect(&mut self) -> Result<(), Failure> {
        let Self { client, url, at } = self;
        let mut request = client.agent.get(&*url);
        if let Some(token) = &client.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if at.received > 0 {
            request = request.header("Range", format!("bytes={}-", at.received));
        }
        let reply = request.call()?;
        let header = |name| reply.headers().get(name)?.to_str().ok();
        let first_byte =
            |range: &str| range.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok();
        let first = match reply.status().as_u16() {
            // A server may ignore the range, and send the file from its start.
            200 => Some(0),
            206 => header("Content-Range").and_then(first_byte),
            _ => return Err(Failure::refused(reply.status(), header("Retry-After"))),
        };
        if at.received == 0 {
            at.length = reply.body().content_length();
            at.version = header("ETag").map(String::from);
        }
        let repeated = first.and_then(|first| at.received.checked_sub(first));
        let repeated = repeated.filter(|_| header("ETag") == at.version.as_deref());
        let changed = || io::Error::other("the file changed while it was being downloaded");
        let repeated = repeated.ok_or_else(changed)?;
        let body = at.body.insert(reply.into_body().into_reader());
        io::copy(&mut body.take(repeated), &mut io::sink())?;
        Ok(())
    }
}

impl Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retrying(|download| {
            if download.at.body.is_none() {
                download.connect()?;
            }
            let length = download.at.body.as_mut().map_or(Ok(0), |body| body.read(buffer))?;
            download.at.received += length as u64;
            Ok(length)
        })
    }
}

enum Failure {
    /// With the wait that the server asked for.
    Refused(StatusCode, Option<Duration>),
    Broken(ureq::Error),
}

impl<E: Into<ureq::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Broken(error.into())
    }
}

impl Failure {
    /// `Retry-After` holds seconds or a date (RFC 9110, 10.2.3).
    fn refused(status: StatusCode, retry_after: Option<&str>) -> Self {
        let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
        let wait = |value: &str| match value.trim().parse() {
            Ok(seconds) => Some(Duration::from_secs(seconds)),
            Err(_) => httpdate::parse_http_date(value).ok().map(until),
        };
        Self::Refused(status, retry_after.and_then(wait))
    }

    /// How long to wait after so many failures in a row, unless waiting is of no use.
    fn pause(&self, failures: u32) -> Option<Duration> {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof};
        let passing = [BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof];
        let first = match self {
            Self::Refused(status, asked) => match (status.as_u16(), *asked) {
                (403 | 408 | 429 | 500.., Some(asked)) if asked <= LONGEST_PAUSE => {
                    return Some(asked);
                }
                (429, None) => AFTER_TOO_MANY,
                (408 | 500.., None) => AFTER_FAULT,
                _ => return None,
            },
            Self::Broken(ureq::Error::Io(cause)) if passing.contains(&cause.kind()) => AFTER_FAULT,
            Self::Broken(ureq::Error::Timeout(_)) => AFTER_FAULT,
            Self::Broken(_) => return None,
        };
        Some(first * (1 << (failures - 1)))
    }

    fn into_error(self) -> io::Error {
        match self {
            Self::Refused(status, asked) => {
                let minutes = asked.filter(|&asked| asked > LONGEST_PAUSE);
                let minutes = minutes.map(|asked| asked.as_secs().div_ceil(60));
                let wait = minutes.map(|minutes| format!(", and to wait {minutes} minutes"));
                let kind = if status == 404 { ErrorKind::NotFound } else { ErrorKind::Other };
                io::Error::new(
                    kind,
                    format!("the server said {status}{}", wait.unwrap_or_default()),
                )
            }
            Self::Broken(error) => io::Error::other(error.into_io()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_is_what_the_server_asks_or_else_doubles() {
        let seconds = |status, retry_after, failures| {
            let failure = Failure::refused(StatusCode::from_u16(status).unwrap(), retry_after);
            failure.pause(failures).map(|pause| pause.as_secs())
        };
        let soon = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(300));
        assert_eq!(seconds(429, Some("7"), 3), Some(7));
        assert!(matches!(seconds(503, Some(&soon), 1), Some(200..=300)));
        assert_eq!(seconds(503, Some("Sun, 06 Nov 1994 08:49:37 GMT"), 1), Some(0));
        assert_eq!(seconds(429, Some("later"), 1), Some(5));
        assert_eq!(seconds(429, Some("later"), 2), Some(10));
        assert_eq!(seconds(502, None, 4), Some(2));
        for (status, retry_after) in [(429, Some("86400")), (404, Some("1")), (403, None)] {
            assert_eq!(seconds(status, retry_after, 1), None);
        }
    }
}
