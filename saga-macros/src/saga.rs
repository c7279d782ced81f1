//! Generates a saga.
//!
//! ```text
//! #[saga(state = Counter)]
//! async fn count(step: u64) -> u64 { .. }
//!
//! fn count(step: u64) -> Saga<'static, u64, State<Counter>> {
//!     define("count", here, failed, Box::new(move |__yielder| Work::later(async move { .. })))
//! }
//! ```

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, FnArg, Ident, ItemFn, ReturnType, Signature, Type, parse_quote};

use crate::{arguments, lifetimes, options, yields};

pub(crate) fn expand(options: TokenStream, function: ItemFn) -> TokenStream {
    let ItemFn { attrs, vis, mut sig, mut block, .. } = function;
    let mut errors = Vec::new();
    let mut state: Option<Type> = None;
    let runtime = options::parse_options(options, &mut errors, |option| {
        if !option.path.is_ident("state") {
            return Err(option.error("expected `state = Type` or `crate = path`"));
        }
        state = Some(option.value()?.parse()?);
        Ok(())
    });
    if sig.asyncness.take().is_none() {
        errors.push(Error::new_spanned(sig.fn_token, "a saga must be an `async fn`"));
    }
    let yielder = Ident::new("__yielder", Span::mixed_site());
    errors.extend(yields::rewrite_yields(&mut block, &yielder));

    let lifetime = lifetimes::bind_saga_lifetime(&mut sig);
    let bindings = rebind_arguments(&mut sig);
    let mut output: Type = match &sig.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)) => parse_quote!(#runtime::Never),
        ReturnType::Type(_, ty) => (**ty).clone(),
    };
    let state_marker = match &state {
        Some(state) => quote!(#runtime::State<#state>),
        None => quote!(#runtime::NoState),
    };
    sig.output = parse_quote!(-> #runtime::Saga<#lifetime, #output, #state_marker>);

    if !errors.is_empty() {
        let errors = errors.into_iter().map(Error::into_compile_error);
        return quote!(#(#errors)* #(#attrs)* #[allow(unused)] #vis #sig { ::core::unreachable!() });
    }

    InferOpaque.visit_type_mut(&mut output);
    let failed = match output {
        Type::Infer(_) => quote!(|_| false),
        _ => quote!(#runtime::__private::Probe::<#output>::failed),
    };
    let name = sig.ident.unraw().to_string();
    let statements = &block.stmts;
    // An async block infers its type from its first `return`. Placing this one first makes the
    // body's `return` expressions coerce as they do in a function.
    let return_type_hint = quote!(#[allow(unreachable_code)] if let ::core::option::Option::Some(__typed) = ::core::option::Option::None::<#output> {
        return __typed;
    });
    let body = quote_spanned!(block.brace_token.span=> { #return_type_hint #(#bindings)* #(#statements)* });
    // These spans locate the saga, and any `Send` error, at the function's name.
    let name_span = Span::call_site().located_at(sig.ident.span());
    let boxed = quote_spanned!(name_span=> #runtime::Work::later(async move #body));
    let defined_at = quote_spanned!(sig.ident.span()=> ::core::panic::Location::caller());
    quote! {
        #(#attrs)*
        #[allow(unused_parens, clippy::multiple_bound_locations, clippy::type_complexity)]
        #vis #sig {
            #[allow(unused_imports)]
            use #runtime::__private::Fallback as _;
            #runtime::__private::define::<#output, #state_marker>(
                #name,
                #defined_at,
                #failed,
                ::std::boxed::Box::new(move |#yielder| #boxed),
            )
        }
    }
}

/// Moves each argument's pattern into the body, so that the saga owns the whole argument until
/// it ends, as an `async fn` does.
fn rebind_arguments(signature: &mut Signature) -> Vec<TokenStream> {
    let mut bindings = Vec::new();
    for (index, input) in signature.inputs.iter_mut().enumerate() {
        let FnArg::Typed(argument) = input else { continue };
        let name = arguments::get_argument_name(&argument.pat, index);
        let pattern = std::mem::replace(&mut *argument.pat, parse_quote!(#name));
        let attrs = &argument.attrs;
        let owned_argument = Ident::new("owned_argument", Span::mixed_site());
        bindings.push(match pattern {
            syn::Pat::Ident(_) => {
                quote!(#(#attrs)* #[allow(clippy::redundant_locals)] let #pattern = #name;)
            }
            _ => quote!(#(#attrs)* let #owned_argument = #name; #(#attrs)* let #pattern = #owned_argument;),
        });
    }
    bindings
}

/// Replaces `impl Trait` with `_`, because `impl Trait` is not allowed inside a function body.
struct InferOpaque;

impl VisitMut for InferOpaque {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::ImplTrait(_) => *ty = parse_quote!(_),
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}
