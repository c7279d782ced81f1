use saga::prelude::*;

#[saga]
async fn plain(lines: Vec<String>) {
    lines.iter().for_each(|line| yield_!(Log::info(line)));
}

#[saga]
async fn in_a_macro() {
    assert!(Some(1).is_some_and(|_| yield_!(Call(saga::io::exists("a"))).is_ok()));
}

#[saga]
async fn in_an_async_block() {
    let _later = async { yield_!(Log::info("later")) };
}

fn main() {}
