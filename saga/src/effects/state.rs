//! `Select` and `Put`: read and modify the run's state.

use std::marker::PhantomData;

use crate::interpreter::{EffectCategory, Scope};
use crate::{Effect, Fits, Kind, State, Work};

/// The effect that [`Select()`] returns.
#[must_use = "an effect does nothing until it is yielded"]
pub struct Select<S, F> {
    selector: F,
    state: PhantomData<fn(&S)>,
}

/// Calls `selector` with the state, and returns its result.
///
/// No other branch runs between a `Select` and a `Put` that follows it.
pub fn Select<S, T, F: FnOnce(&S) -> T>(selector: F) -> Select<S, F> {
    Select { selector, state: PhantomData }
}

impl<SagaState: 'static, S: 'static, T: Send, F: FnOnce(&S) -> T + Send> Effect<SagaState>
    for Select<S, F>
where
    State<S>: Fits<SagaState>,
{
    type Output = T;
    const CATEGORY: EffectCategory = EffectCategory::Read;

    #[inline]
    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, T>
    where
        Self: 'a,
    {
        scope.trace_instant(Kind::Select, &String::new);
        Work::ready(scope.context().with_state(|state| (self.selector)(state)))
    }
}

/// The effect that [`Put()`] returns.
#[must_use = "an effect does nothing until it is yielded"]
pub struct Put<S, F> {
    reducer: F,
    state: PhantomData<fn(&S)>,
}

/// Calls `reducer` with the mutable state, and returns its result.
///
/// ```
/// # use saga::prelude::*;
/// #[saga(state = Vec<u32>)]
/// async fn pop() -> Option<u32> { yield_!(Put(|stack: &mut Vec<u32>| stack.pop())) }
///
/// let run = Interpreter::new(vec![1, 2]).run_blocking(pop());
/// assert_eq!((run.state, run.outcome), (vec![1], Outcome::Returned(Some(2))));
/// ```
pub fn Put<S, T, F: FnOnce(&mut S) -> T>(reducer: F) -> Put<S, F> {
    Put { reducer, state: PhantomData }
}

impl<SagaState: 'static, S: 'static, T: Send, F: FnOnce(&mut S) -> T + Send> Effect<SagaState>
    for Put<S, F>
where
    State<S>: Fits<SagaState>,
{
    type Output = T;
    const CATEGORY: EffectCategory = EffectCategory::Write;

    #[inline]
    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, T>
    where
        Self: 'a,
    {
        scope.trace_instant(Kind::Put, &String::new);
        Work::ready(scope.context().with_state(self.reducer))
    }
}
