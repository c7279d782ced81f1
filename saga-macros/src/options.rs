//! Parses an attribute's options.

use proc_macro2::TokenStream;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Error, Path, parse_quote};

/// Parses `options` and returns the path of the runtime crate. `parse_option` is called for each
/// option other than `crate`.
///
/// The default path has no leading `::`. The prelude exports the crate under the name `saga`, so
/// the macros also work when another crate re-exports that prelude.
pub(crate) fn parse_options(
    options: TokenStream,
    errors: &mut Vec<Error>,
    mut parse_option: impl FnMut(ParseNestedMeta) -> syn::Result<()>,
) -> Path {
    let mut runtime = parse_quote!(saga);
    let parser = syn::meta::parser(|option| {
        if option.path.is_ident("crate") {
            runtime = option.value()?.parse()?;
            return Ok(());
        }
        parse_option(option)
    });
    errors.extend(parser.parse2(options).err());
    runtime
}
