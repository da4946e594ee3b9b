//! A download as a stream, which picks up where it was after a dropped connection.

use std::{
    io::{self, Read},
    sync::Arc,
    thread,
    time::Duration,
};

use ureq::{Agent, BodyReader, http::Response, tls::TlsConfig};

/// Tries in a row that bring no new byte.
const TRIES: u32 = 6;
/// A connection is renewed this often, since that is the only way to notice one that has gone silent.
const CONNECTION_LIFE: Duration = Duration::from_secs(300);

pub(super) struct Download {
    agent: Agent,
    url: String,
    body: Option<BodyReader<'static>>,
    received: u64,
    pub size: Option<u64>,
    /// The `ETag` or `Last-Modified` of the first answer.
    version: Option<String>,
    ignores_ranges: bool,
}

enum Failure {
    Passing(String),
    Final(String),
}

fn header<B>(response: &Response<B>, name: &str) -> Option<String> {
    Some(response.headers().get(name)?.to_str().ok()?.to_owned())
}

impl Download {
    pub fn open(url: &str) -> io::Result<Self> {
        #[allow(deprecated, reason = "the other provider adds minutes to the build, and archives are public")]
        let tls =
            TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .user_agent(concat!("chessland/", env!("CARGO_PKG_VERSION")))
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_recv_response(Some(Duration::from_secs(60)));
        let agent = config.build().into();
        let mut download = Self {
            agent,
            url: url.to_owned(),
            body: None,
            received: 0,
            size: None,
            version: None,
            ignores_ranges: false,
        };
        download.retrying(Self::connect)?;
        Ok(download)
    }

    fn retrying<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<T, Failure>) -> io::Result<T> {
        let mut tries = 0;
        loop {
            tries += 1;
            let problem = match attempt(self) {
                Ok(done) => return Ok(done),
                Err(Failure::Passing(_)) if tries < TRIES => {
                    thread::sleep(Duration::from_millis(25 * (3_u64.pow(tries) - 3)));
                    continue;
                }
                Err(Failure::Passing(problem)) => format!("the download failed {TRIES} times in a row: {problem}"),
                Err(Failure::Final(problem)) => problem,
            };
            return Err(io::Error::new(io::ErrorKind::ConnectionAborted, problem));
        }
    }

    fn connect(&mut self) -> Result<(), Failure> {
        let mut request = self
            .agent
            .get(&self.url)
            .config()
            .timeout_recv_body((!self.ignores_ranges).then_some(CONNECTION_LIFE))
            .build();
        if self.received > 0 {
            request = request.header("Range", format!("bytes={}-", self.received));
        }
        let response = request.call().map_err(|error| match error {
            ureq::Error::Io(_) | ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed | ureq::Error::Protocol(_) => {
                Failure::Passing(error.to_string())
            }
            ureq::Error::HostNotFound if self.received > 0 => Failure::Passing(error.to_string()),
            _ => Failure::Final(error.to_string()),
        })?;
        let refusal = || format!("the server answered {}", response.status());
        let (start, size) = match response.status().as_u16() {
            200 => (0, response.body().content_length()),
            206 => content_range(&response)
                .filter(|&(start, _)| start <= self.received)
                .ok_or_else(|| Failure::Final("the server sent the wrong range".to_owned()))?,
            408 | 429 | 500.. => return Err(Failure::Passing(refusal())),
            _ => return Err(Failure::Final(refusal())),
        };
        let version = header(&response, "etag").or_else(|| header(&response, "last-modified"));
        if self.received == 0 {
            (self.size, self.version) = (size, version);
        } else if version.is_some_and(|new| self.version.as_ref().is_some_and(|old| *old != new))
            || size.zip(self.size).is_some_and(|(new, old)| new != old)
        {
            return Err(Failure::Final("the file changed on the server during the download".to_owned()));
        }
        self.ignores_ranges = self.received > 0 && response.status() == 200;
        let mut body = response.into_body().into_reader();
        // A server that ignores ranges sends again what we have.
        let repeated = self.received - start;
        match io::copy(&mut (&mut body).take(repeated), &mut io::sink()) {
            Ok(dropped) if dropped == repeated => self.body = Some(body),
            _ => return Err(Failure::Passing("the connection dropped".to_owned())),
        }
        Ok(())
    }
}

/// The first byte and the whole size, from `bytes 100-999/1000`.
fn content_range<B>(response: &Response<B>) -> Option<(u64, Option<u64>)> {
    let value = header(response, "content-range")?;
    let (range, size) = value.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, size.parse().ok()))
}

impl Read for Download {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if out.is_empty() || Some(self.received) == self.size {
            return Ok(0);
        }
        self.retrying(|download| {
            if download.body.is_none() {
                download.connect()?;
            }
            let problem = match download.body.as_mut().map_or(Ok(0), |body| body.read(out)) {
                Ok(0) if download.size.is_some() => "the connection dropped".to_owned(),
                Ok(length) => {
                    download.received += length as u64;
                    return Ok(length);
                }
                Err(error) => error.to_string(),
            };
            download.body = None;
            Err(Failure::Passing(problem))
        })
    }
}
