//! The client that every download goes through. It waits, tries again, and resumes.

mod proxy;

use std::io::{self, ErrorKind, Read};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, BodyReader, config::RedirectAuthHeaders, http::StatusCode};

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
        let (body, length, version, received) = Default::default();
        let url = url.into();
        let mut download = Download { client: self, url, body, length, version, received };
        download.retrying(|_| Ok(()))?;
        Ok(download)
    }
}

/// The bytes of one file, over as many connections as it takes.
pub struct Download<'a> {
    client: &'a Client,
    url: String,
    body: Option<BodyReader<'static>>,
    length: Option<u64>,
    /// The file's ETag, so that two versions are never joined.
    version: Option<String>,
    received: u64,
}

impl Download<'_> {
    /// The file's size, if the server gave it.
    pub fn length(&self) -> Option<u64> {
        self.length
    }

    /// Does `work` on the rest of the file, with a new connection whenever one is needed.
    fn retrying<T>(
        &mut self,
        mut work: impl FnMut(&mut dyn Read) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut failures = 0;
        loop {
            let body = self.body.take().map_or_else(|| self.connect(), Ok);
            let failure = match body.and_then(|mut body| Ok((work(&mut body)?, body))) {
                Ok((done, body)) => {
                    self.body = Some(body);
                    return Ok(done);
                }
                Err(failure) => failure,
            };
            failures += 1;
            let pause = failure.pause(failures).filter(|_| failures < TRIES);
            let Some(pause) = pause else { return Err(failure.error) };
            let seconds = pause.as_secs_f32();
            progress::tell(&format!("{}: trying again in {seconds:.1} s", failure.error));
            std::thread::sleep(pause);
        }
    }

    fn connect(&mut self) -> Result<BodyReader<'static>, Failure> {
        let mut request = self.client.agent.get(&self.url);
        if let Some(token) = &self.client.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        if self.received > 0 {
            request = request.header("Range", format!("bytes={}-", self.received));
        }
        let reply = request.call()?;
        let header = |name| reply.headers().get(name)?.to_str().ok();
        let start = |range: &str| range.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok();
        let first = match reply.status().as_u16() {
            // A server may ignore the range, and send the file from its start.
            200 => Some(0),
            206 => header("Content-Range").and_then(start),
            _ => return Err(Failure::refused(reply.status(), header("Retry-After"))),
        };
        if self.received == 0 {
            self.length = reply.body().content_length();
            self.version = header("ETag").map(String::from);
        }
        let repeated = first.and_then(|first| self.received.checked_sub(first));
        let repeated = repeated.filter(|_| header("ETag") == self.version.as_deref());
        let changed = || io::Error::other("the file changed while it was being downloaded");
        let repeated = repeated.ok_or_else(changed)?;
        let mut body = reply.into_body().into_reader();
        io::copy(&mut (&mut body).take(repeated), &mut io::sink())?;
        Ok(body)
    }
}

impl Read for Download<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retrying(|body| body.read(buffer)).inspect(|&length| self.received += length as u64)
    }
}

struct Failure {
    error: io::Error,
    /// The wait that the server asked for.
    asked: Option<Duration>,
    /// Otherwise the first pause, unless waiting is of no use.
    first: Option<Duration>,
}

impl<E: Into<ureq::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof};
        let passing = [BrokenPipe, ConnectionAborted, ConnectionReset, TimedOut, UnexpectedEof];
        let error = error.into();
        let is_passing =
            matches!(&error, ureq::Error::Io(cause) if passing.contains(&cause.kind()));
        let first = (is_passing || matches!(error, ureq::Error::Timeout(_))).then_some(AFTER_FAULT);
        Self { error: io::Error::other(error.into_io()), asked: None, first }
    }
}

impl Failure {
    /// `Retry-After` holds seconds or a date (RFC 9110, 10.2.3).
    fn refused(status: StatusCode, retry_after: Option<&str>) -> Self {
        let until = |date: SystemTime| date.duration_since(SystemTime::now()).unwrap_or_default();
        let asked = retry_after.and_then(|value| match value.trim().parse() {
            Ok(seconds) => Some(Duration::from_secs(seconds)),
            Err(_) => httpdate::parse_http_date(value).ok().map(until),
        });
        let mut said = format!("the server said {status}");
        let (asked, first) = match (status.as_u16(), asked) {
            (_, Some(asked)) if asked > LONGEST_PAUSE => {
                said += &format!(", and to wait {} minutes", asked.as_secs().div_ceil(60));
                (None, None)
            }
            (429, _) => (asked, Some(AFTER_TOO_MANY)),
            (408 | 500.., _) => (asked, Some(AFTER_FAULT)),
            (code, _) => (asked.filter(|_| code == 403), None),
        };
        let kind = if status == 404 { ErrorKind::NotFound } else { ErrorKind::Other };
        Self { error: io::Error::new(kind, said), asked, first }
    }

    /// How long to wait after so many failures in a row.
    fn pause(&self, failures: u32) -> Option<Duration> {
        self.asked.or(self.first.map(|first| first * (1 << (failures - 1))))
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
