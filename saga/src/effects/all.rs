//! `All` and `TryAll`: run effects concurrently and collect their outputs.

use crate::interpreter::{GroupResult, Scope, run_group};
use crate::{Effect, Group, IntoGroup, Kind, TryGroup, Work};

/// The effect that [`All()`] returns.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct All<G> {
    pub(crate) group: G,
    limit: usize,
}

/// Runs effects concurrently and returns every output, in input order: a tuple for a tuple, a `Vec`
/// for a collection. An `Err` does not cancel the other effects; see [`TryAll()`].
///
/// ```
/// # use saga::prelude::*;
/// # #[effect] async fn size(name: String) -> usize { name.len() }
/// # #[effect] async fn user() -> String { "ada".into() }
/// #[saga]
/// async fn report(names: &[String]) -> String {
///     let sizes = All(names.iter().map(|name| Call(size(name.clone())))).limit(4);
///     let (user, sizes) = yield_!(All((Call(user()), sizes)));
///     format!("{user}: {sizes:?}")
/// }
/// # assert_eq!(Interpreter::new(()).run_blocking(report(&["ab".into()])).unwrap(), "ada: [2]");
/// ```
pub fn All<G: IntoGroup>(effects: G) -> All<G::Group> {
    All { group: effects.into_group(), limit: usize::MAX }
}

impl<G> All<G> {
    /// Runs at most `limit` effects at a time. A `limit` of 0 is treated as 1.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit: limit.max(1), ..self }
    }

    pub(crate) fn format_detail(&self) -> String {
        if self.limit == usize::MAX { String::new() } else { format!("limit {}", self.limit) }
    }

    /// Returns every item, or only the first item for which `short_circuits` is true.
    fn run_members<'a, S: 'static>(
        self,
        scope: Scope<'a>,
        kind: Kind,
        short_circuits: fn(&G::Item) -> bool,
    ) -> Work<'a, Vec<G::Item>>
    where
        G: Group<S> + 'a,
    {
        let detail = if scope.is_traced() { self.format_detail() } else { String::new() };
        let start =
            |scope| run_group(scope, self.group.start_lazily(scope), self.limit, short_circuits);
        scope.trace_work(kind, &|| detail.clone(), start).map(|settled| match settled {
            GroupResult::All(items) => items,
            GroupResult::ShortCircuited(_, item) => vec![item],
        })
    }
}

impl<S: 'static, G: Group<S>> Effect<S> for All<G> {
    type Output = G::Outputs;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, G::Outputs>
    where
        Self: 'a,
    {
        self.run_members(scope, Kind::All, |_| false).map(G::collect_outputs)
    }
}

/// The effect that [`TryAll()`] returns.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct TryAll<G> {
    pub(crate) all: All<G>,
}

/// Like [`All()`], for effects that return a `Result`. At the first `Err`, the running effects are
/// cancelled and the remaining effects never start.
///
/// ```
/// # use saga::prelude::*;
/// #[effect]
/// fn parse(text: &'static str) -> Result<u8, String> { text.parse().map_err(|_| text.into()) }
///
/// let run = Interpreter::new(()).run_blocking(TryAll(["1", "x", "y"].map(parse).map(Call)));
/// assert_eq!(run.unwrap(), Err("x".into()));
/// ```
pub fn TryAll<G: IntoGroup>(effects: G) -> TryAll<G::Group> {
    TryAll { all: All(effects) }
}

impl<G> TryAll<G> {
    /// Runs at most `limit` effects at a time. A `limit` of 0 is treated as 1.
    pub fn limit(self, limit: usize) -> Self {
        Self { all: self.all.limit(limit) }
    }
}

impl<S: 'static, G: TryGroup<S>> Effect<S> for TryAll<G> {
    type Output = Result<G::Values, G::Error>;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, Self::Output>
    where
        Self: 'a,
    {
        self.all.run_members(scope, Kind::TryAll, G::is_error).map(G::collect_values)
    }
}
