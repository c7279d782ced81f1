use saga::prelude::*;

fn one() -> u8 {
    1
}

#[saga]
async fn number() {
    yield_!(Call(one()));
}

fn main() {}
