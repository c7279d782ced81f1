use saga::prelude::*;

#[saga]
async fn number() -> u8 {
    yield_!("text")
}

fn main() {}
