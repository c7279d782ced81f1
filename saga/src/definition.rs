//! A saga as a value, and the handle through which its body yields.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::effect::{Effect, Fits, Needs, NoState};
use crate::interpreter::{self, Frame, Scope, SourceLocation};
use crate::work::StartFn;
use crate::{Kind, Work};

/// A saga with its arguments, not yet started. A [`#[saga]`](macro@crate::saga) function returns
/// this type.
///
/// It returns `T`, borrows for `'a`, and needs [`NoState`] or [`State<S>`](crate::State).
#[must_use = "a saga does nothing until it is yielded or run"]
pub struct Saga<'a, T, N: Needs = NoState> {
    name: &'static str,
    defined_at: SourceLocation,
    is_error: fn(&T) -> bool,
    body: Body<'a, T, N>,
}

type Body<'a, T, N> = Box<dyn FnOnce(Yielder<N>) -> Work<'a, T> + Send + 'a>;

/// Constructs a [`Saga`]. Called by the code that `#[saga]` generates.
pub fn define<'a, T, N: Needs>(
    name: &'static str,
    defined_at: SourceLocation,
    is_error: fn(&T) -> bool,
    body: Body<'a, T, N>,
) -> Saga<'a, T, N> {
    Saga { name, defined_at, is_error, body }
}

impl<T, N: Needs> Saga<'_, T, N> {
    /// The name of the saga's function.
    pub fn name(&self) -> &'static str {
        self.name
    }
}

impl<T, N: Needs> fmt::Debug for Saga<'_, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(..)", self.name)
    }
}

impl<T: Send, N: Needs + Fits<S>, S: 'static> Effect<S> for Saga<'_, T, N> {
    type Output = T;

    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, T>
    where
        Self: 'a,
    {
        let (span, scope) = scope.open_span(Kind::Saga, self.name, &String::new);
        let frame = scope.create_frame(Some((self.name, self.defined_at)));
        let body = (self.body)(Yielder { frame: frame.clone(), needs: PhantomData });
        interpreter::run_frame(frame, span, body, self.is_error)
    }
}

/// The handle on which `yield_!` calls `perform`.
pub struct Yielder<N> {
    frame: Arc<Frame>,
    needs: PhantomData<fn() -> N>,
}

impl<N: Needs> Yielder<N> {
    #[inline]
    #[track_caller]
    pub fn perform<'a, E, T>(&'a self, effect: E) -> Work<'a, T>
    where
        E: Effect<N::State, Output = T> + 'a,
        T: Send + 'a,
    {
        let scope = Scope::from_yield(&self.frame, std::panic::Location::caller());
        if scope.context().yield_budget.should_suspend(E::CATEGORY) {
            return suspend_then_start(Box::new(move || effect.start(scope)));
        }
        effect.start(scope)
    }
}

#[cold]
fn suspend_then_start<'a, T: Send + 'a>(start: StartFn<'a, T>) -> Work<'a, T> {
    Work::later(async move {
        interpreter::yield_now().await;
        start().await
    })
}

/// Passes an effect to the interpreter and evaluates to its output. Valid only inside a
/// [`#[saga]`](macro@crate::saga).
#[macro_export]
macro_rules! yield_ {
    (@in $yielder:ident $effect:expr $(,)?) => {
        $yielder.perform($effect).await
    };
    (@in $yielder:ident $($other:tt)*) => {
        ::core::compile_error!("`yield_!` takes one effect; for several, use `All((a, b))`")
    };
    ($($effect:tt)*) => {
        ::core::compile_error!("`yield_!` can only be used in the body of a `#[saga]` function")
    };
}
