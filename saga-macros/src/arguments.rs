//! Names for a function's arguments, which may be patterns.

use quote::format_ident;
use syn::{Ident, Pat};

/// Returns the identifier that `pattern` binds, or `arg{index}` for any other pattern.
pub(crate) fn get_argument_name(pattern: &Pat, index: usize) -> Ident {
    match pattern {
        Pat::Ident(binding) => binding.ident.clone(),
        _ => format_ident!("arg{index}"),
    }
}
