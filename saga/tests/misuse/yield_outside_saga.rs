use saga::prelude::*;

fn main() {
    yield_!(Log::info("hello"));
}
