//! The real handler of an HTTP request.

use std::io::ErrorKind;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use ureq::tls::{PemItem, RootCerts, TlsConfig};

use super::{Http, Response, redirect};
use crate::Work;
use crate::io::Error;

const MAX_REDIRECTS: usize = 10;

/// The variables that ureq reads a proxy from, in its order of precedence.
const PROXY_VARIABLES: [&str; 6] =
    ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

impl Http {
    fn send(&self) -> Result<Response, ureq::Error> {
        let started = Instant::now();
        let mut request = self.clone();
        for _ in 0..=MAX_REDIRECTS {
            request.timeout = self.timeout.saturating_sub(started.elapsed());
            let response = request.send_once()?;
            let location =
                response.headers().get("location").map_or(&[][..], |value| value.as_bytes());
            match redirect::create_request(&request, response.status().as_u16(), location)? {
                Some(next) => request = next,
                None => return self.read_response(response),
            }
        }
        Err(ureq::Error::TooManyRedirects)
    }

    fn send_once(&self) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        let mut request = ureq::http::Request::builder().method(&*self.method).uri(&self.url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let agent = self.create_agent(request.uri_ref().and_then(|uri| uri.host()))?;
        match &self.body {
            Some(body) => agent.run(request.body(&body[..])?),
            None => agent.run(request.body(())?),
        }
    }

    fn read_response(
        &self,
        mut response: ureq::http::Response<ureq::Body>,
    ) -> Result<Response, ureq::Error> {
        let headers = response.headers().iter();
        let headers = headers
            .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_ref()).into()))
            .collect();
        // ureq rejects a body whose size equals its limit.
        let body = response.body_mut().with_config().limit(self.max_body.saturating_add(1));
        let body = body.read_to_vec()?.into();
        Ok(Response { status: response.status().as_u16(), headers, body })
    }

    fn create_agent(&self, host: Option<&str>) -> Result<ureq::Agent, ureq::Error> {
        // ring builds in seconds, with no cmake, but has no post-quantum key exchange.
        #[allow(deprecated)]
        let create_ring_provider = || Arc::new(rustls::crypto::ring::default_provider());
        let provider = rustls::crypto::CryptoProvider::get_default()
            .cloned()
            .unwrap_or_else(create_ring_provider);
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        if let Some(pem) = &self.roots {
            let mut roots = Vec::new();
            for item in ureq::tls::parse_pem(pem) {
                if let PemItem::Certificate(certificate) = item? {
                    roots.push(certificate);
                }
            }
            tls = tls.root_certs(RootCerts::new_with_certs(&roots));
        }
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .allow_non_standard_methods(true)
            .max_redirects(0)
            .timeout_global(Some(self.timeout))
            .tls_config(tls.build());
        if host.is_some_and(is_loopback) {
            config = config.proxy(None);
        } else {
            validate_proxy_variable()?;
        }
        Ok(config.build().new_agent())
    }

    fn convert_error(&self, cause: &ureq::Error) -> Error {
        let kind = match cause {
            ureq::Error::Io(error) => error.kind(),
            ureq::Error::Timeout(_) => ErrorKind::TimedOut,
            ureq::Error::BodyExceedsLimit(_) => ErrorKind::FileTooLarge,
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => ErrorKind::InvalidInput,
            _ => ErrorKind::Other,
        };
        Error::new(kind, format!("cannot {} {}: {cause}", self.method, self.url))
    }
}

/// Fails if the proxy variable in effect is invalid, because ureq would then connect directly.
fn validate_proxy_variable() -> std::io::Result<()> {
    let variable = PROXY_VARIABLES
        .iter()
        .find_map(|name| Some((name, std::env::var_os(name).filter(|value| !value.is_empty())?)));
    match variable {
        // The value may contain a password, so the message omits it.
        Some((name, value)) if value.to_str().is_none_or(|url| ureq::Proxy::new(url).is_err()) => {
            let message = format!("{name} is not a valid HTTP or SOCKS proxy URL; fix or unset it");
            Err(std::io::Error::new(ErrorKind::InvalidInput, message))
        }
        _ => Ok(()),
    }
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse();
    host == "localhost" || address.is_ok_and(|address: IpAddr| address.is_loopback())
}

operation!(Http -> Result<Response, Error>, |request, _| request.into_future());

impl IntoFuture for Http {
    type Output = Result<Response, Error>;
    type IntoFuture = Work<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Work::spawn_thread(move || self.send().map_err(|cause| self.convert_error(&cause)))
    }
}
