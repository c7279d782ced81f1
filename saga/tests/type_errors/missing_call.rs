use saga::prelude::*;

#[effect]
fn one() -> u8 {
    1
}

#[saga]
async fn number() -> u8 {
    yield_!(one()) + 1
}

fn main() {}
