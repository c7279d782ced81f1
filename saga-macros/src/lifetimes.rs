//! Infers the `'saga` lifetime, which every argument outlives.
//!
//! ```text
//! fn first<T>(items: &[T]) -> &T
//! fn first<'life0, 'saga, T>(items: &'life0 [T]) -> &'life0 T
//! where 'life0: 'saga, T: Send + Sync + 'saga
//! ```

use proc_macro2::Span;
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, Ident, Lifetime, ReceiverKind, Signature, Type, parse_quote};

/// Names the elided lifetimes, adds the bounds that a saga needs, and returns its lifetime.
pub(crate) fn bind_saga_lifetime(signature: &mut Signature) -> Lifetime {
    let saga = Lifetime::new("'saga", Span::call_site());
    let mut inputs = LifetimeCollector::default();
    for input in &mut signature.inputs {
        inputs.visit_fn_arg_mut(input);
    }
    let has_receiver = matches!(signature.inputs.first(), Some(FnArg::Receiver(_)));
    if let Some(source) = inputs.seen.first().filter(|_| has_receiver || inputs.seen.len() == 1) {
        let mut output =
            LifetimeCollector { elided: Some(source.clone()), ..LifetimeCollector::default() };
        if let syn::ReturnType::Type(_, returned) = &mut signature.output {
            output.visit_type_mut(returned);
        }
    }

    let generics = &mut signature.generics;
    if generics.params.is_empty()
        && inputs.generated.is_empty()
        && !inputs.has_impl_trait
        && !has_receiver
    {
        return parse_quote!('static);
    }
    let lifetime_count = generics.lifetimes().count();
    for lifetime in inputs.generated.iter().rev() {
        generics.params.insert(lifetime_count, parse_quote!(#lifetime));
    }
    for parameter in generics.lifetimes_mut() {
        parameter.bounds.push(saga.clone());
    }
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::core::marker::Send));
        if inputs.shared.contains(&parameter.ident) {
            parameter.bounds.push(parse_quote!(::core::marker::Sync));
        }
        parameter.bounds.push(parse_quote!(#saga));
    }
    generics.params.insert(lifetime_count + inputs.generated.len(), parse_quote!(#saga));
    if has_receiver {
        generics.make_where_clause().predicates.push(parse_quote!(Self: #saga));
    }
    for input in &mut signature.inputs {
        ImplTraitBounds { saga: &saga, shared: false }.visit_fn_arg_mut(input);
    }
    saga
}

#[derive(Default)]
struct LifetimeCollector {
    /// The replacement for an elided lifetime. If `None`, each elided lifetime gets a new name.
    elided: Option<Lifetime>,
    generated: Vec<Lifetime>,
    seen: Vec<Lifetime>,
    /// Type names behind a shared reference. `&T` is `Send` only if `T` is `Sync`.
    shared: Vec<Ident>,
    behind_shared: bool,
    has_impl_trait: bool,
}

impl VisitMut for LifetimeCollector {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "_" {
            let create_lifetime =
                || Lifetime::new(&format!("'life{}", self.generated.len()), Span::call_site());
            *lifetime = self.elided.clone().unwrap_or_else(create_lifetime);
            self.generated.push(lifetime.clone());
        }
        if !self.seen.contains(lifetime) {
            self.seen.push(lifetime.clone());
        }
    }

    fn visit_receiver_mut(&mut self, receiver: &mut syn::Receiver) {
        if let ReceiverKind::Reference(_, lifetime, _) = &mut receiver.kind {
            lifetime.get_or_insert_with(|| parse_quote!('_));
        }
        visit_mut::visit_receiver_mut(self, receiver);
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        let was_behind_shared = self.behind_shared;
        match ty {
            Type::FnPtr(_) => return,
            Type::ImplTrait(_) => self.has_impl_trait = true,
            Type::Reference(reference) => {
                reference.lifetime.get_or_insert_with(|| parse_quote!('_));
                self.behind_shared |= reference.mutability.is_none();
            }
            Type::Path(path) if was_behind_shared => {
                self.shared.extend(path.path.get_ident().cloned())
            }
            _ => {}
        }
        visit_mut::visit_type_mut(self, ty);
        self.behind_shared = was_behind_shared;
    }

    // `Fn(&T)` binds its own lifetimes.
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
}

/// Adds the bounds of named type parameters to `impl Trait` arguments.
struct ImplTraitBounds<'a> {
    saga: &'a Lifetime,
    shared: bool,
}

impl VisitMut for ImplTraitBounds<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        let shared = self.shared
            || matches!(ty, Type::Reference(reference) if reference.mutability.is_none());
        visit_mut::visit_type_mut(&mut ImplTraitBounds { saga: self.saga, shared }, ty);
        match ty {
            Type::ImplTrait(opaque) => {
                let saga = self.saga;
                opaque.bounds.push(parse_quote!(::core::marker::Send));
                if shared {
                    opaque.bounds.push(parse_quote!(::core::marker::Sync));
                }
                opaque.bounds.push(parse_quote!(#saga));
            }
            // `&impl A + B` does not parse.
            Type::Reference(reference) if matches!(*reference.elem, Type::ImplTrait(_)) => {
                let opaque = &reference.elem;
                *reference.elem = parse_quote!((#opaque));
            }
            _ => {}
        }
    }
}
