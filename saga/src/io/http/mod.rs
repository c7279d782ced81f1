//! An HTTP request.

mod redirect;
mod send;

use std::fmt;
use std::io::ErrorKind;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::redact::redact_if_secret;
use super::{Bytes, Error};

/// An HTTP or HTTPS request, as a value. It needs the feature `http`.
///
/// It returns a [`Response`] for any status. By default it times out after 30 seconds, limits the
/// body to 16 MiB, and trusts Mozilla's root certificates. Cancellation returns immediately; the
/// request continues in the background until its timeout.
///
/// It follows up to 10 redirects. Status 303 changes the request to a `GET`; 301, 302, 307 and 308
/// keep the method and the body, and fail if the body would go from HTTPS to HTTP. Another origin
/// receives only the headers `accept`, `accept-encoding`, `accept-language`, `content-encoding`,
/// `content-language`, `content-type`, `range` and `user-agent`.
///
/// It uses the HTTP or SOCKS proxy in `ALL_PROXY`, `HTTPS_PROXY` or `HTTP_PROXY`, except for
/// loopback addresses and the hosts in `NO_PROXY`. An invalid proxy URL is an error.
///
/// TLS is rustls, with the process's default crypto provider if it has installed one, else ring.
///
/// ```
/// # use saga::{prelude::*, io::{Http, Response}, test::Mocks};
/// let request = || Http::post("https://policy.example/check").json(&serde_json::json!({"tool": "Bash"}));
///
/// let run = Mocks::new().on(request(), Ok(Response::new(200, "true"))).run(Call(request()));
/// assert_eq!(run.unwrap()?.json::<bool>()?, true);
/// # Ok::<(), saga::io::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use = "a request does nothing until it is yielded in a `Call`, or awaited"]
pub struct Http {
    /// The method, such as `GET`.
    pub method: String,
    /// The absolute URL.
    pub url: String,
    /// The headers. Traces redact a value if its name suggests a secret.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Option<Bytes>,
    timeout: Duration,
    max_body: u64,
    roots: Option<Bytes>,
}

impl Http {
    /// A request with any method.
    pub fn new(method: impl Into<String>, url: impl Into<String>) -> Self {
        Self {
            method: method.into(),
            url: url.into(),
            headers: Vec::new(),
            body: None,
            timeout: Duration::from_secs(30),
            max_body: 16 << 20,
            roots: None,
        }
    }

    /// A `GET` request.
    pub fn get(url: impl Into<String>) -> Self {
        Self::new("GET", url)
    }

    /// A `POST` request.
    pub fn post(url: impl Into<String>) -> Self {
        Self::new("POST", url)
    }

    /// Adds a header.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Sets the body.
    pub fn body(self, body: impl Into<Bytes>) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    /// Sets a JSON body and its content type.
    pub fn json(self, body: &serde_json::Value) -> Self {
        self.header("content-type", "application/json").body(body.to_string())
    }

    /// Sets the timeout of the whole request, from DNS resolution to the last byte of the body.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets the maximum size of the response body. A larger body is an error.
    pub fn max_body(self, bytes: u64) -> Self {
        Self { max_body: bytes, ..self }
    }

    /// Trusts only the root certificates in `pem`, for example those of a private CA.
    pub fn trust(self, pem: impl Into<Bytes>) -> Self {
        Self { roots: Some(pem.into()), ..self }
    }
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headers =
            self.headers.iter().map(|(name, value)| (name, redact_if_secret(name, value)));
        f.debug_struct("Http")
            .field("method", &self.method)
            .field("url", &self.url)
            .field("headers", &headers.collect::<Vec<_>>())
            .field("body", &self.body)
            .field("timeout", &self.timeout)
            .field("max_body", &self.max_body)
            .field("roots", &self.roots)
            .finish()
    }
}

/// The response to an [`Http`] request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The headers, with their names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Bytes,
}

impl Response {
    /// Creates a response without headers, for use in a mock.
    pub fn new(status: u16, body: impl Into<Bytes>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
    }

    /// Whether the status is from 200 to 299.
    pub fn success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Returns the value of the first header called `name`, compared case-insensitively.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found =
            self.headers.iter().find(|(header_name, _)| header_name.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// Parses the body as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_slice(&self.body).map_err(|cause| {
            Error::new(ErrorKind::InvalidData, format!("cannot read the response as JSON: {cause}"))
        })
    }
}
