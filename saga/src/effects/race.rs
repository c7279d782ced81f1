//! `Race`: runs effects concurrently and returns the first output.

use crate::interpreter::{Scope, run_group};
use crate::{Effect, Group, IntoGroup, Kind, Work};

/// The effect that [`Race()`] returns.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Race<G> {
    pub(crate) group: G,
}

/// Runs effects concurrently until one ends. The other effects are cancelled, and their cleanup
/// runs, before the saga resumes.
///
/// A tuple returns a [`Winner`](crate::Winner). A collection returns the winner's index and output,
/// or `None` immediately if it is empty.
///
/// ```
/// # use saga::prelude::*;
/// # use std::time::Duration;
/// # #[effect] async fn read_cache() -> u32 { 7 }
/// #[saga]
/// async fn read_cache_or_default() -> u32 {
///     match yield_!(Race((Call(read_cache()), Delay(Duration::from_secs(1))))) {
///         Winner::First(value) => value,
///         Winner::Second(()) => 0,
///     }
/// }
/// # assert_eq!(Interpreter::new(()).run_blocking(read_cache_or_default()).unwrap(), 7);
/// ```
///
/// A [`Fork`](crate::Fork) ends immediately and would always win, so racing it does not compile:
///
/// ```compile_fail,E0080
/// # use saga::prelude::*;
/// # let second = std::time::Duration::from_secs(1);
/// Interpreter::new(()).run_blocking(Race((Fork(Delay(second)), Delay(second))));
/// ```
pub fn Race<G: IntoGroup>(effects: G) -> Race<G::Group> {
    Race { group: effects.into_group() }
}

impl<S: 'static, G: Group<S>> Effect<S> for Race<G> {
    type Output = G::Winner;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, G::Winner>
    where
        Self: 'a,
    {
        const {
            assert!(!G::HAS_FORK, "a `Fork` always wins a `Race`: race its effect, or a `Join`");
        }
        let start = |scope| run_group(scope, self.group.start_lazily(scope), usize::MAX, |_| true);
        scope.trace_work(Kind::Race, &String::new, start).map(G::select_winner)
    }
}
