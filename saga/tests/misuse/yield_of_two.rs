use saga::prelude::*;

#[saga]
async fn both() {
    yield_!(Log::info("a"), Log::info("b"));
}

fn main() {}
