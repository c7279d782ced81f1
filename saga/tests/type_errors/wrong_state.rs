use saga::prelude::*;

struct Counter(u8);
struct Other(u8);

#[saga(state = Counter)]
async fn reads() -> u8 {
    yield_!(Select(|other: &Other| other.0))
}

#[saga]
async fn writes() {
    yield_!(Put(|counter: &mut Counter| counter.0 = 1));
}

#[saga(state = Other)]
async fn parent() {
    yield_!(reads());
}

fn main() {}
