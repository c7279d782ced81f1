use saga::prelude::*;

#[derive(Debug)]
struct Incomparable;

#[effect]
fn compare(_value: Incomparable) {}

fn main() {}
