//! Generates an effect.
//!
//! ```text
//! #[effect]
//! async fn add(a: u64, b: u64) -> u64 { a + b }
//!
//! struct add { a: u64, b: u64 }
//! fn add(a: u64, b: u64) -> add { add { a, b } }
//! impl Operation for add { .. }    // and Debug and PartialEq
//! ```

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Error, FnArg, Generics, Ident, ItemFn, Path, ReturnType, Signature, Type, parse_quote};

use crate::{arguments, options};

struct Effect {
    function: ItemFn,
    runtime: Path,
    blocking: bool,
    recorded: bool,
    names: Vec<Ident>,
    types: Vec<Type>,
    output: Type,
}

pub(crate) fn expand(options: TokenStream, function: ItemFn) -> TokenStream {
    let mut errors = Vec::new();
    let (mut blocking, mut recorded) = (false, true);
    let runtime = options::parse_options(options, &mut errors, |option| {
        match option.path.get_ident() {
            Some(ident) if ident == "blocking" => blocking = true,
            Some(ident) if ident == "unrecorded" => recorded = false,
            _ => return Err(option.error("expected `blocking`, `unrecorded` or `crate = path`")),
        }
        Ok(())
    });
    if let Some(asyncness) = function.sig.asyncness.filter(|_| blocking) {
        let message = "a blocking effect runs on a thread of its own: remove `async` or `blocking`";
        errors.push(Error::new_spanned(asyncness, message));
    }
    let output = match &function.sig.output {
        ReturnType::Default => parse_quote!(()),
        ReturnType::Type(_, ty) => (**ty).clone(),
    };
    if let Err(error) = check_arguments(&function.sig) {
        // No struct can hold these arguments, so a stub is generated to keep the callers compiling.
        let (error, vis) = (error.into_compile_error(), function.vis);
        let output = parse_quote!(-> #runtime::__private::Broken<#output>);
        let sig = Signature { asyncness: None, output, ..function.sig };
        return quote!(#error #[allow(unused)] #vis #sig { ::core::unreachable!() });
    }

    let (mut names, mut types) = (Vec::new(), Vec::new());
    for (index, input) in function.sig.inputs.iter().enumerate() {
        if let FnArg::Typed(argument) = input {
            names.push(arguments::get_argument_name(&argument.pat, index));
            types.push((*argument.ty).clone());
        }
    }
    // A type with a lifetime may satisfy the probe's `Deserialize` bound, then fail to compile.
    recorded &= !TypeUsage::from_type(&output).has_lifetime;
    let effect = Effect { function, runtime, blocking, recorded, names, types, output };
    let errors = errors.into_iter().map(Error::into_compile_error);
    let (value, operation) = (effect.generate_struct(), effect.generate_operation_impl());
    quote!(#(#errors)* #value #operation)
}

fn check_arguments(signature: &Signature) -> syn::Result<()> {
    for input in &signature.inputs {
        let FnArg::Typed(argument) = input else {
            return Err(Error::new_spanned(input, "an effect cannot take `self`"));
        };
        let usage = TypeUsage::from_type(&argument.ty);
        if usage.has_non_static_lifetime {
            let message =
                "an effect owns its arguments: take `String` for `&str`, `PathBuf` for `&Path`";
            return Err(Error::new_spanned(&argument.ty, message));
        }
        if usage.has_impl_trait {
            let message = "an effect cannot take `impl Trait`: name a type or a type parameter";
            return Err(Error::new_spanned(&argument.ty, message));
        }
    }
    Ok(())
}

impl Effect {
    /// Generates the struct, its constructor, and its `Debug` and `PartialEq` impls.
    fn generate_struct(&self) -> TokenStream {
        let Self { function: ItemFn { attrs, vis, sig, .. }, runtime, names, types, .. } = self;
        let name = &sig.ident;
        let label = name.unraw().to_string();
        let labels = names.iter().map(|name| name.unraw().to_string());
        let summary = format!("A call of [`{label}()`], as a value.");
        let public_attrs =
            attrs.iter().filter(|attr| has_any_name(attr, &["doc", "deprecated", "allow"]));
        let allow_attrs = attrs.iter().filter(|attr| has_any_name(attr, &["allow"]));

        let (impl_generics, arguments, where_clause) = sig.generics.split_for_impl();
        let bounded = self.create_bounded_generics();
        let bounds = &bounded.where_clause;
        let parameters: Vec<_> =
            sig.generics.type_params().map(|parameter| &parameter.ident).collect();
        let (marker_field, marker_value) = match parameters.as_slice() {
            [] => Default::default(),
            _ => (
                quote!(__types: ::core::marker::PhantomData<fn() -> (#(#parameters,)*)>),
                quote!(__types: ::core::marker::PhantomData),
            ),
        };
        let fields = names.iter().zip(types);
        let debug_values = fields.clone().map(|(name, ty)| quote_spanned!(ty.span()=> &self.#name));
        let comparisons = fields.map(|(name, ty)| {
            quote_spanned!(ty.span()=> <#ty as ::core::cmp::PartialEq>::eq(&self.#name, &other.#name))
        });
        quote! {
            #[doc = #summary]
            #(#allow_attrs)*
            #[allow(non_camel_case_types, missing_docs)]
            #[must_use = "an effect does nothing until a saga yields it in a `Call`"]
            #vis struct #name #impl_generics #where_clause { #(#vis #names: #types,)* #marker_field }

            #(#public_attrs)*
            #vis fn #name #impl_generics(#(#names: #types),*) -> #name #arguments #where_clause {
                #name { #(#names,)* #marker_value }
            }

            #[automatically_derived]
            impl #impl_generics ::core::fmt::Debug for #name #arguments #bounds {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    #runtime::__private::debug_call(formatter, #label, &[#((#labels, #debug_values)),*])
                }
            }

            #[automatically_derived]
            impl #impl_generics ::core::cmp::PartialEq for #name #arguments #bounds {
                #[inline]
                fn eq(&self, other: &Self) -> bool {
                    true #(&& #comparisons)*
                }
            }
        }
    }

    /// Generates the `Operation` impl, which contains the function's body.
    fn generate_operation_impl(&self) -> TokenStream {
        let Self { function: ItemFn { attrs, sig, block, .. }, runtime, names, output, .. } = self;
        let name = &sig.ident;
        let label = name.unraw().to_string();
        let handler_attrs =
            attrs.iter().filter(|attr| !has_any_name(attr, &["doc", "deprecated", "must_use"]));
        let handler = Signature { ident: parse_quote!(__handler), ..sig.clone() };
        let bounded = self.create_bounded_generics();
        let (impl_generics, arguments, bounds) = bounded.split_for_impl();
        let turbofish = arguments.as_turbofish();
        let call = quote!(__handler #turbofish(#(self.#names),*));
        let work = match (sig.asyncness, self.blocking) {
            (Some(_), _) => quote_spanned!(name.span()=> #runtime::Work::later(#call)),
            (None, true) => quote!(#runtime::Work::blocking(move || #call)),
            (None, false) => quote!(#runtime::Work::ready(#call)),
        };
        let codec = self.recorded.then(|| {
            quote! {
                fn codec() -> ::core::option::Option<#runtime::Codec<#output>> {
                    #[allow(unused_imports)]
                    use #runtime::__private::Fallback as _;
                    #runtime::__private::Probe::<#output>::codec()
                }
            }
        });
        quote! {
            #[automatically_derived]
            impl #impl_generics #runtime::Operation for #name #arguments #bounds {
                type Output = #output;
                const NAME: &'static str = #label;

                fn perform(self, _: &#runtime::Surroundings) -> #runtime::Work<'static, #output> {
                    #(#handler_attrs)* #handler #block
                    #work
                }

                #codec
            }
        }
    }

    /// Returns the declared generics with the bounds that `Operation` requires.
    fn create_bounded_generics(&self) -> Generics {
        let declared = &self.function.sig.generics;
        let mut generics = declared.clone();
        if declared.type_params().next().is_some() {
            let (output, clause) = (&self.output, &mut generics.make_where_clause().predicates);
            for parameter in declared.type_params().map(|parameter| &parameter.ident) {
                clause.push(parse_quote!(#parameter: ::core::marker::Send + 'static));
            }
            for ty in &self.types {
                clause.push(parse_quote!(#ty: ::core::fmt::Debug + ::core::cmp::PartialEq));
            }
            clause.push(parse_quote!(#output: ::core::fmt::Debug));
        }
        generics
    }
}

fn has_any_name(attribute: &syn::Attribute, names: &[&str]) -> bool {
    names.iter().any(|name| attribute.path().is_ident(name))
}

/// The lifetimes and `impl Trait` types that occur in a type's tokens.
#[derive(Default)]
struct TypeUsage {
    has_lifetime: bool,
    has_non_static_lifetime: bool,
    has_impl_trait: bool,
}

impl TypeUsage {
    fn from_type(ty: &Type) -> Self {
        let mut usage = Self::default();
        usage.visit_type(ty);
        usage
    }
}

impl Visit<'_> for TypeUsage {
    fn visit_lifetime(&mut self, lifetime: &syn::Lifetime) {
        self.has_lifetime = true;
        self.has_non_static_lifetime |= lifetime.ident != "static";
    }

    fn visit_type(&mut self, ty: &Type) {
        match ty {
            Type::FnPtr(_) | Type::TraitObject(_) => return,
            Type::ImplTrait(_) => self.has_impl_trait = true,
            Type::Reference(reference) => {
                self.has_non_static_lifetime |= reference.lifetime.is_none()
            }
            _ => {}
        }
        visit::visit_type(self, ty);
    }
}
