//! Binds each `yield_!` in a saga's body to the saga's `Yielder`, and rejects invalid constructs.
//!
//! `yield_!(effect)` becomes `yield_!(@in __yielder effect)`. Without that prefix, `yield_!`
//! expands to a compile error.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Error, Expr, Ident, Item, Macro, Token};

const BARE_AWAIT: &str = "a saga cannot `.await`: move this into an `#[effect]` function and use \
                          `yield_!(Call(..))`, or `yield_!(..)` for another saga";

/// Rewrites each `yield_!` in `body`, and returns the validation errors.
pub(crate) fn rewrite_yields(body: &mut Block, yielder: &Ident) -> Vec<Error> {
    let mut visitor = YieldVisitor { yielder, nesting: None, errors: Vec::new() };
    visitor.visit_block_mut(body);
    visitor.errors
}

#[derive(Clone, Copy, PartialEq)]
enum NestingKind {
    Closure,
    Async,
}

struct YieldVisitor<'a> {
    yielder: &'a Ident,
    nesting: Option<NestingKind>,
    errors: Vec<Error>,
}

impl VisitMut for YieldVisitor<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let outer = self.nesting;
        match expr {
            Expr::Closure(closure) if closure.asyncness.is_some() => {
                self.nesting = Some(NestingKind::Async);
            }
            Expr::Closure(_) => self.nesting = Some(NestingKind::Closure),
            Expr::Async(_) => self.nesting = Some(NestingKind::Async),
            Expr::Await(await_expr) => self.reject_await(await_expr.await_token.span),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
        self.nesting = outer;
    }

    // A nested function is not part of this saga, but a local `macro_rules!` expands inside it.
    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Macro(item) = item {
            self.visit_macro_mut(&mut item.mac);
        }
    }

    fn visit_macro_mut(&mut self, mac: &mut Macro) {
        // The arguments are parsed only for validation: the macro receives the original tokens.
        match parse_expressions.parse2(mac.tokens.clone()) {
            Ok(mut arguments) => arguments.iter_mut().for_each(|expr| self.visit_expr_mut(expr)),
            Err(_) => self.check_tokens(mac.tokens.clone()),
        }
        let is_yield = mac.path.segments.last().is_some_and(|last| last.ident == "yield_");
        if is_yield && let Some(nested) = self.nesting {
            let message = match nested {
                NestingKind::Closure => {
                    "`yield_!` cannot be used in a closure: use a `for` loop, or have the closure \
                     return the effect and yield `All(..)`"
                }
                NestingKind::Async => {
                    "`yield_!` cannot be used in an `async` block: make it a saga"
                }
            };
            self.errors.push(Error::new_spanned(&mac.path, message));
        }
        mac.tokens = self.rewrite_tokens(std::mem::take(&mut mac.tokens), is_yield);
    }
}

impl YieldVisitor<'_> {
    fn reject_await(&mut self, span: Span) {
        if self.nesting != Some(NestingKind::Async) {
            self.errors.push(Error::new(span, BARE_AWAIT));
        }
    }

    /// Validates the arguments of a macro with custom syntax, such as `json!`.
    fn check_tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(ident) if ident == "await" => self.reject_await(ident.span()),
                TokenTree::Group(group) => self.check_tokens(group.stream()),
                _ => {}
            }
        }
    }

    fn rewrite_tokens(&self, tokens: TokenStream, is_yield: bool) -> TokenStream {
        let mut rewritten: Vec<TokenTree> = Vec::new();
        for token in tokens {
            let TokenTree::Group(group) = token else {
                rewritten.push(token);
                continue;
            };
            let follows_yield = matches!(
                rewritten.as_slice(),
                [.., TokenTree::Ident(name), TokenTree::Punct(bang)]
                    if name == "yield_" && bang.as_char() == '!'
            );
            let inner = self.rewrite_tokens(group.stream(), follows_yield);
            let mut replacement = Group::new(group.delimiter(), inner);
            replacement.set_span(group.span());
            rewritten.push(replacement.into());
        }
        let yielder = self.yielder;
        let prefix = is_yield.then(|| quote!(@in #yielder));
        quote!(#prefix #(#rewritten)*)
    }
}

/// Parses expressions separated by commas or, as in `vec![item; count]`, semicolons.
fn parse_expressions(input: ParseStream) -> syn::Result<Vec<Expr>> {
    let mut parsed = Vec::new();
    while !input.is_empty() {
        parsed.push(input.parse()?);
        if !input.is_empty() && input.parse::<Option<Token![;]>>()?.is_none() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(parsed)
}
