//! Builds the request that follows a redirect (RFC 9110, section 15.4).

use ureq::http::Uri;

use super::Http;

/// The only request headers that are sent to another origin. Any other may hold a credential.
const CROSS_ORIGIN_HEADERS: [&str; 8] = [
    "accept",
    "accept-encoding",
    "accept-language",
    "content-encoding",
    "content-language",
    "content-type",
    "range",
    "user-agent",
];

/// The request that a response with `status` and `location` redirects `request` to, if any.
pub(super) fn create_request(
    request: &Http,
    status: u16,
    location: &[u8],
) -> Result<Option<Http>, ureq::Error> {
    if location.is_empty() || !matches!(status, 301..=303 | 307 | 308) {
        return Ok(None);
    }
    let source = parse_url(&request.url)?;
    let mut next = Http { url: resolve_url(&source, &encode_url(location)), ..request.clone() };
    let target = parse_url(&next.url)?;
    if status == 303 && next.method != "HEAD" {
        (next.method, next.body) = ("GET".into(), None);
        next.headers.retain(|(name, _)| {
            let name = name.to_ascii_lowercase();
            !name.starts_with("content-") && name != "transfer-encoding"
        });
    }
    if get_origin(&source) != get_origin(&target) {
        next.headers
            .retain(|(name, _)| CROSS_ORIGIN_HEADERS.contains(&&*name.to_ascii_lowercase()));
    }
    if next.body.is_some() && is_https(&source) && !is_https(&target) {
        let message = format!("redirect {status} would send the body unencrypted to {}", next.url);
        return Err(std::io::Error::other(message).into());
    }
    Ok(Some(next))
}

fn parse_url(url: &str) -> Result<Uri, ureq::Error> {
    url.parse().map_err(|_| ureq::Error::BadUri(format!("invalid redirect location {url}")))
}

fn is_https(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}

fn get_origin(url: &Uri) -> (bool, Option<String>, u16) {
    let port = url.port_u16().unwrap_or(if is_https(url) { 443 } else { 80 });
    (is_https(url), url.host().map(str::to_ascii_lowercase), port)
}

/// `location` without its fragment, and with the bytes that a URL cannot contain percent-encoded.
fn encode_url(location: &[u8]) -> String {
    let encode = |&byte: &u8| match byte {
        b'"' | b'<' | b'>' | b'`' | ..=b' ' | 0x7f.. => format!("%{byte:02X}"),
        _ => char::from(byte).to_string(),
    };
    location.iter().take_while(|&&byte| byte != b'#').map(encode).collect()
}

/// Resolves `reference` against `base` (RFC 3986, section 5.2).
fn resolve_url(base: &Uri, reference: &str) -> String {
    let scheme = base.scheme_str().unwrap_or("http");
    if reference.starts_with("//") {
        return format!("{scheme}:{reference}");
    }
    if reference.split(['/', '?']).next().is_some_and(|segment| segment.contains(':')) {
        return reference.to_owned();
    }
    let (path, query) = reference.split_at(reference.find('?').unwrap_or(reference.len()));
    let path = match path {
        "" if query.is_empty() => return base.to_string(),
        "" => base.path().to_owned(),
        _ if path.starts_with('/') => path.to_owned(),
        _ => format!("{}/{path}", base.path().rsplit_once('/').unwrap_or_default().0),
    };
    let mut segments = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        segments.push("");
    }
    let authority = base.authority().map_or("", |authority| authority.as_str());
    format!("{scheme}://{authority}/{}{query}", segments.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_resolved_against_the_request_url() {
        let request = Http::get("http://a/b/c?q");
        for (location, expected) in [
            ("https://x/y", "https://x/y"),
            ("//x/y", "http://x/y"),
            ("/y?z=/../w", "http://a/y?z=/../w"),
            ("y", "http://a/b/y"),
            ("y?at=1:2#part", "http://a/b/y?at=1:2"),
            ("?z", "http://a/b/c?z"),
            ("#part", "http://a/b/c?q"),
            ("./y/..", "http://a/b/"),
            ("../../../y", "http://a/y"),
            ("/é y", "http://a/%C3%A9%20y"),
        ] {
            let next = create_request(&request, 302, location.as_bytes()).unwrap().unwrap();
            assert_eq!(next.url, expected, "{location}");
        }
    }

    #[test]
    fn an_origin_is_a_scheme_a_host_and_a_port() {
        let request = Http::get("https://a/").header("X-Api-Key", "secret");
        for (location, header_count) in [
            ("https://A:443/b", 1),
            ("https://b/", 0),
            ("https://a:8443/", 0),
            ("http://a:443/", 0),
        ] {
            let next = create_request(&request, 307, location.as_bytes()).unwrap().unwrap();
            assert_eq!(next.headers.len(), header_count, "{location}");
        }
    }

    #[test]
    fn a_body_is_not_redirected_from_https_to_http() {
        let error = create_request(&Http::post("https://a/").body("secret"), 307, b"http://a/");
        let expected = "io: redirect 307 would send the body unencrypted to http://a/";
        assert_eq!(error.unwrap_err().to_string(), expected);
    }
}
