use saga::prelude::*;

#[saga]
fn greet() -> u8 {
    yield_!(Log::info("hello"));
    1
}

fn main() {
    Interpreter::new(()).run_blocking(greet());
}
