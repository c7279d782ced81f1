use saga::prelude::*;

#[effect]
fn borrowed(text: &str) -> usize {
    text.len()
}

#[effect]
fn opaque(text: impl Into<String>) -> String {
    text.into()
}

struct Receiver;

impl Receiver {
    #[effect]
    fn method(&self) {}
}

#[saga]
async fn caller() {
    yield_!(Call(borrowed("text")));
}

fn main() {}
