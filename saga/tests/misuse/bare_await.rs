use saga::prelude::*;

#[saga]
async fn plain() {
    std::future::ready(()).await;
}

#[saga]
async fn in_a_macro() -> String {
    format!("{}", std::future::ready(1).await)
}

fn main() {}
