//! Each kind of effect, compared with a plain `Call` or with the same I/O without a saga.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use saga::io;
use saga::prelude::*;

use crate::programs::Programs;
use crate::table::{Table, Target};
use crate::timing::{compute_median, measure_elapsed};

const ROUND_COUNT: usize = 5;
const LONG_TIMEOUT: Duration = Duration::from_secs(60);

#[effect]
async fn return_ok() -> Result<u32, u32> {
    std::hint::black_box(Ok(1))
}

/// The time of one iteration of `$body` in a saga that repeats it, with `$text` bound to `$input`.
macro_rules! time_iteration {
    ($rounds:expr, $input:expr, |$text:ident| $($body:tt)*) => {{
        #[saga]
        async fn repeat_body(rounds: u32, $text: &str) {
            for _ in 0..rounds {
                $($body)*
            }
        }
        let run = || Interpreter::new(()).log_with(drop).run_blocking(repeat_body($rounds, $input)).unwrap();
        compute_median((0..ROUND_COUNT).map(|_| measure_elapsed(run)).collect()) / $rounds
    }};
}

fn time_without_saga(rounds: u32, operation: impl Fn()) -> Duration {
    compute_median(
        (0..ROUND_COUNT)
            .map(|_| measure_elapsed(|| (0..rounds).for_each(|_| operation())))
            .collect(),
    ) / rounds
}

pub fn run_benchmarks(programs: &Programs, table: &mut Table) {
    benchmark_control_flow(table);
    benchmark_io(programs, table);
    benchmark_mcp(programs, table);
}

fn benchmark_control_flow(table: &mut Table) {
    const N: u32 = 20_000;
    let call = time_iteration!(N, "", |_text| yield_!(Call(return_ok())).unwrap(););
    let mut add_row = |label, ours| table.print_row(label, ours, ("a Call", call), Target::None);
    add_row("Log, output discarded", time_iteration!(N, "", |_text| yield_!(Log::info("step"));));
    add_row(
        "Race of two",
        time_iteration!(N, "", |_text| yield_!(Race((Call(return_ok()), Delay(LONG_TIMEOUT))));),
    );
    add_row(
        "Timeout",
        time_iteration!(N, "", |_text| assert!(yield_!(Timeout(LONG_TIMEOUT, Call(return_ok()))).is_ok());),
    );
    add_row(
        "Retry",
        time_iteration!(N, "", |_text| yield_!(Retry(|| Call(return_ok()))).unwrap();),
    );
    add_row(
        "Defer, and its cleanup",
        time_iteration!(N, "", |_text| yield_!(Defer(Log::info("done")));),
    );
    let joined = time_iteration!(N, "", |_text|
        let task = yield_!(Fork(Call(return_ok())));
        assert!(yield_!(Join(task)).is_ok());
    );
    add_row("Fork and Join", joined);
    let cancelled = time_iteration!(N, "", |_text|
        let task = yield_!(Fork(Delay(LONG_TIMEOUT)));
        yield_!(Cancel(task));
    );
    add_row("Fork a Delay and Cancel it", cancelled);
}

fn benchmark_io(programs: &Programs, table: &mut Table) {
    const N: u32 = 100;
    let file = programs.create_directory("effects").join("file");
    let file = file.to_str().unwrap();

    let ours =
        time_iteration!(N, file, |path| yield_!(Call(io::write_file(path, "text"))).unwrap(););
    let baseline = time_without_saga(N, || {
        let mut file = std::fs::File::create(file).unwrap();
        file.write_all(b"text").and_then(|()| file.sync_all()).unwrap();
    });
    table.print_row("Write a file atomically", ours, ("write and sync", baseline), Target::None);

    let ours = time_iteration!(N, file, |path| yield_!(Call(io::read_file(path))).unwrap(););
    let baseline = time_without_saga(N, || drop(std::fs::read(file).unwrap()));
    table.print_row("Read a file", ours, ("std", baseline), Target::None);

    let ours = time_iteration!(N, "true", |name| yield_!(Call(io::Command::new(name))).unwrap(););
    let baseline =
        time_without_saga(N, || drop(std::process::Command::new("true").output().unwrap()));
    table.print_row("Run `true`", ours, ("std", baseline), Target::None);

    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = server.server_addr().to_string();
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            request.respond(tiny_http::Response::empty(204)).unwrap();
        }
    });
    let url = format!("http://{address}/");
    let ours = time_iteration!(N, &url, |url| assert!(yield_!(Call(io::Http::get(url))).unwrap().success()););
    let baseline = time_without_saga(N, || {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    });
    table.print_row("An HTTP request on loopback", ours, ("a raw socket", baseline), Target::None);
}

fn benchmark_mcp(programs: &Programs, table: &mut Table) {
    let server = programs.get_peer_path("node_modules/.bin/mcp-server-everything");
    let server = server.to_str().unwrap();
    let ours = time_iteration!(1, server, |server|
        let call = io::McpCall::new(io::Command::new(server), "echo").argument("message", "hi");
        assert_eq!(yield_!(Call(call)).unwrap().text(), "Echo: hi");
    );
    let baseline =
        time_without_saga(1, || drop(std::process::Command::new(server).output().unwrap()));
    table.print_row(
        "An MCP call to the reference server",
        ours,
        ("server startup", baseline),
        Target::None,
    );
}
