use saga::prelude::*;

#[saga(stat = u8)]
async fn misspelled() {}

#[effect(block)]
fn unknown() {}

#[effect(blocking)]
async fn both() {}

#[saga]
struct NoFunction;

fn main() {}
