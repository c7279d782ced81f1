//! The `Effect` trait, and the traits that check a saga's state type against its parent's.

use std::marker::PhantomData;

use crate::Work;
use crate::interpreter::{EffectCategory, Scope};

/// A value that a saga with state `S` can yield.
///
/// Name this trait to write a saga that is generic over effects. To add an effect of your own,
/// write an [`#[effect]`](macro@crate::effect) function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an effect",
    label = "a saga cannot yield this",
    note = "yield another saga, or `Call(..)` of an `#[effect]` function, or `Select`, `Put`, `Log`, `All` and the like"
)]
pub trait Effect<S: 'static = NoState>: Send + Sized {
    /// The value that `yield_!` evaluates to.
    type Output: Send;

    #[doc(hidden)]
    const CATEGORY: EffectCategory = EffectCategory::Ordinary;

    #[doc(hidden)]
    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, Self::Output>
    where
        Self: 'a;
}

/// Marks a saga that needs no state, and is compatible with any parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoState;

/// Marks a saga that needs state of type `S`.
#[derive(Debug)]
pub struct State<S>(PhantomData<fn() -> S>);

/// Implemented by a state marker whose requirement is satisfied by state of type `S`.
#[diagnostic::on_unimplemented(
    message = "wrong state type: this needs `{Self}`, but the state here is `{S}`",
    label = "needs `{Self}`",
    note = "a saga names its state with `#[saga(state = Type)]`"
)]
pub trait Fits<S> {}

#[diagnostic::do_not_recommend]
impl<S> Fits<S> for NoState {}
#[diagnostic::do_not_recommend]
impl<S> Fits<S> for State<S> {}

/// [`NoState`] or [`State<S>`], for generic code that runs a [`Saga`](crate::Saga) and creates its
/// state.
pub trait Needs: Fits<Self::State> + 'static {
    /// The state to run the saga with.
    type State: Send + 'static;
}

impl Needs for NoState {
    type State = NoState;
}

impl<S: Send + 'static> Needs for State<S> {
    type State = S;
}
