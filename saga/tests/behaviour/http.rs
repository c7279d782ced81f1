//! Requests to servers on loopback.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use pretty_assertions::assert_eq;
use rustls::pki_types::PrivateKeyDer;
use saga::io::Http;
use saga::prelude::*;

use crate::fixtures::*;

/// Serves one connection, and returns the server's address.
fn serve_once(connection: impl FnOnce(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || connection(listener.accept().unwrap().0));
    address
}

fn read_request(stream: &mut BufReader<impl Read>) -> std::io::Result<String> {
    let mut request = String::new();
    while !request.ends_with("\r\n\r\n") && stream.read_line(&mut request)? > 0 {}
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: "));
    let length = length.map_or(0, |length| length.parse().unwrap());
    stream.take(length).read_to_string(&mut request)?;
    Ok(request)
}

/// Responds with `status`, and with the request as the body.
fn echo_request(stream: impl Read + Write, status: u16) -> std::io::Result<()> {
    let mut stream = BufReader::new(stream);
    let request = read_request(&mut stream)?;
    let head = format!("HTTP/1.1 {status} X\r\nX-Echo: yes\r\nContent-Length: {}", request.len());
    write!(stream.get_mut(), "{head}\r\n\r\n{request}")?;
    stream.get_mut().flush()
}

fn start_echo_server(status: u16) -> String {
    format!("http://{}/path", serve_once(move |stream| drop(echo_request(stream, status))))
}

fn start_unresponsive_server() -> String {
    format!("http://{}", serve_once(|mut stream| drop(stream.read_to_end(&mut Vec::new()))))
}

/// Starts a TLS server, and returns its URL and certificate.
fn start_tls_server() -> (String, String) {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let key = PrivateKeyDer::try_from(identity.signing_key.serialize_der()).unwrap();
    #[allow(deprecated)]
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::ring::default_provider().into(),
    );
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![identity.cert.der().clone()], key).unwrap();
    let connection = rustls::ServerConnection::new(Arc::new(config)).unwrap();
    let address =
        serve_once(|stream| drop(echo_request(rustls::StreamOwned::new(connection, stream), 200)));
    (format!("https://{address}"), identity.cert.pem())
}

#[test]
fn the_method_headers_and_body_are_sent_and_any_status_is_a_response() {
    let request =
        Http::post(start_echo_server(503)).header("Authorization", "hunter2").json(&[1].into());
    assert!(!format!("{request:?}").contains("hunter2"));

    let response = run_real(Call(request)).unwrap();
    assert_eq!((response.status, response.success()), (503, false));
    assert_eq!(response.header("X-ECHO"), Some("yes"));
    let sent = response.body.text();
    assert!(sent.starts_with("POST /path "), "{sent}");
    assert!(sent.ends_with("\r\n\r\n[1]"), "{sent}");
    assert!(sent.contains("authorization: hunter2\r\n"), "{sent}");
}

#[test]
fn tls_requires_a_trusted_certificate() {
    let (url, certificate) = start_tls_server();
    assert!(run_real(Call(Http::get(url).trust(certificate))).unwrap().success());

    let error = run_real(Call(Http::get(start_tls_server().0))).unwrap_err();
    assert!(error.message.contains("certificate"), "{error}");
}

#[test]
fn unresponsive_server_times_out_or_loses_a_race() {
    let error = run_real(Call(Http::get(start_unresponsive_server()).timeout(ms(20)))).unwrap_err();
    assert_eq!(error.kind, ErrorKind::TimedOut);
    let race = Race((Call(Http::get(start_unresponsive_server())), Delay(ms(5))));
    assert_eq!(run_real(race), Winner::Second(()));
}

#[test]
fn oversized_body_and_invalid_url_are_errors() {
    let size_error = run_real(Call(Http::get(start_echo_server(200)).max_body(5))).unwrap_err();
    assert_eq!(size_error.kind, ErrorKind::FileTooLarge);
    let url_error = run_real(Call(Http::get("not a url"))).unwrap_err();
    assert_eq!(url_error.kind, ErrorKind::InvalidInput);
    assert!(url_error.message.starts_with("cannot GET not a url: "));
}

/// The URL of a server that redirects `/start` to `location`, and echoes any other request.
fn start_redirect_server(status: u16, location: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/start", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let request = read_request(&mut stream).unwrap();
            let (status, body) =
                if request.contains(" /start ") { (status, "") } else { (200, &*request) };
            let headers = format!("Location: {location}\r\nContent-Length: {}", body.len());
            let response =
                format!("HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n\r\n{body}");
            stream.get_mut().write_all(response.as_bytes()).unwrap();
        }
    });
    url
}

/// Sends `request`, and returns the request line, the test's headers and the body that were echoed.
fn get_echoed_lines(request: Http) -> Vec<String> {
    let response = run_real(Call(request)).unwrap();
    let automatic = ["host:", "accept:", "user-agent:", "content-length:"];
    let is_relevant =
        |line: &&str| !line.is_empty() && !automatic.iter().any(|prefix| line.starts_with(prefix));
    response.body.text().lines().filter(is_relevant).map(String::from).collect()
}

#[test]
fn only_status_303_changes_the_method_and_drops_the_body() {
    for method in ["POST", "PUT", "DELETE"] {
        for status in [301, 302, 303, 307, 308] {
            let url = start_redirect_server(status, "end".into());
            let lines = get_echoed_lines(Http::new(method, url).json(&[1].into()));
            let repeated = format!("{method} /end HTTP/1.1");
            let expected = match status {
                303 => vec!["GET /end HTTP/1.1"],
                _ => vec![&*repeated, "content-type: application/json", "[1]"],
            };
            assert_eq!(lines, expected, "{method} {status}");
        }
    }
}

#[test]
fn custom_headers_follow_a_redirect_only_within_their_origin() {
    let send = |location: String| {
        let request = Http::get(start_redirect_server(302, location));
        get_echoed_lines(
            request.header("X-Api-Key", "a").header("X-Tenant", "b").header("Range", "c"),
        )
    };
    assert_eq!(
        send("/path".into()),
        ["GET /path HTTP/1.1", "x-api-key: a", "x-tenant: b", "range: c"]
    );
    assert_eq!(send(start_echo_server(200)), ["GET /path HTTP/1.1", "range: c"]);
}

#[test]
fn a_redirect_loop_is_an_error() {
    let url = start_redirect_server(307, "/start".into());
    let error = run_real(Call(Http::get(&url))).unwrap_err();
    assert_eq!(error.message, format!("cannot GET {url}: too many redirects"));
}

/// Accepts one SOCKS5 connection to `service.localhost:81`, and echoes its request with status 203.
fn serve_socks(mut stream: TcpStream) {
    let mut greeting = [0; 3];
    stream.read_exact(&mut greeting).unwrap();
    stream.write_all(&[5, 0]).unwrap();
    let expected = b"\x05\x01\x00\x03\x11service.localhost\x00\x51";
    let mut request = [0; 24];
    stream.read_exact(&mut request).unwrap();
    assert_eq!(&request, expected);
    stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
    echo_request(stream, 203).unwrap();
}

/// The proxy comes from the environment, so this test runs itself in a child process for each case.
#[test]
fn a_proxy_in_the_environment_is_never_bypassed() {
    if let Ok(url) = std::env::var("PROXY_TEST_URL") {
        let result = run_real(Call(Http::get(url)))
            .map(|response| response.status)
            .map_err(|error| error.kind);
        return eprint!("{result:?}");
    }
    let url = "http://service.localhost:81/";
    let start_proxy = || format!("socks5h://{}", serve_once(serve_socks));
    for (proxy, url, expected) in [
        (start_proxy(), url.to_owned(), "Ok(203)"),
        (start_proxy(), start_redirect_server(302, url.into()), "Ok(203)"),
        ("socks6://127.0.0.1".into(), url.into(), "Err(InvalidInput)"),
        ("socks6://127.0.0.1".into(), start_echo_server(200), "Ok(200)"),
    ] {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args(["a_proxy_in_the_environment_is_never_bypassed", "--nocapture"]).env_clear();
        let output = child.env("ALL_PROXY", &proxy).env("PROXY_TEST_URL", &url).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), expected, "{proxy} {url}");
    }
}
