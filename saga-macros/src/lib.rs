//! The `#[saga]` and `#[effect]` attributes. Use them through the `bridle-saga` crate.
//!
//! Each attribute parses, validates and then generates. An error is reported at the span of the
//! offending tokens, and a stub with the correct signature is still generated, so that it causes no
//! follow-up errors.

mod arguments;
mod effect;
mod lifetimes;
mod options;
mod saga;
mod yields;

use proc_macro::TokenStream;
use quote::ToTokens;
use syn::ItemFn;

/// Turns an `async fn` into a saga: a function that does its I/O by yielding effects.
///
/// Calling the function runs nothing. It returns a `Saga`, for an interpreter to run or for
/// another saga to yield.
///
/// | Option | Meaning |
/// |---|---|
/// | `state = Type` | The state type of `Select` and `Put`. Without it, any saga can be the parent. |
/// | `crate = path` | The path of the `saga` crate, if it is renamed and its prelude is not imported. |
#[proc_macro_attribute]
pub fn saga(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, saga::expand)
}

/// Turns a function into an effect: a value that describes a call, with the body as its handler.
///
/// `#[effect] fn add(a: u64, b: u64) -> u64` defines a struct `add` whose fields are the
/// arguments, and a function `add` that builds one. Arguments are owned, `Debug` and `PartialEq`.
///
/// | Form | Where the body runs |
/// |---|---|
/// | `#[effect] async fn` | On the run's task, inside tokio. Cancelling drops it. |
/// | `#[effect] fn` | Inline, with no runtime. For short work. |
/// | `#[effect(blocking)] fn` | On tokio's blocking pool, so that `All` overlaps it. |
///
/// The output is recorded if its type is `Serialize + DeserializeOwned`, unless the option
/// `unrecorded` is set. `crate = path` has the same meaning as for `#[saga]`.
#[proc_macro_attribute]
pub fn effect(options: TokenStream, item: TokenStream) -> TokenStream {
    expand(options, item, effect::expand)
}

fn expand(
    options: TokenStream,
    item: TokenStream,
    generate: fn(proc_macro2::TokenStream, ItemFn) -> proc_macro2::TokenStream,
) -> TokenStream {
    match syn::parse(item.clone()) {
        Ok(function) => generate(options.into(), function).into(),
        Err(error) => {
            let mut tokens = proc_macro2::TokenStream::from(item);
            error.into_compile_error().to_tokens(&mut tokens);
            tokens.into()
        }
    }
}
