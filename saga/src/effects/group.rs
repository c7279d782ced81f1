//! The members of an `All` or a `Race`: a tuple of mixed effects, or many of one type.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::iter;

use crate::Effect;
use crate::interpreter::{EffectCategory, GroupResult, LazyStarts, Scope};
use crate::work::StartFn;

/// The argument of [`All`](crate::All()), [`TryAll`](crate::TryAll()) and [`Race`](crate::Race()):
/// a tuple of up to eight effects, a `Vec`, `VecDeque` or array, or an iterator that ends in `map`,
/// `filter_map` or `flat_map`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a group of effects",
    note = "pass a tuple of up to eight effects, a `Vec`, an array or `iter.map(..)`"
)]
pub trait IntoGroup {
    /// A tuple or a `Vec`.
    type Group;

    #[doc(hidden)]
    fn into_group(self) -> Self::Group;
}

/// A tuple or a `Vec` of effects.
pub trait Group<S: 'static>: Send {
    /// Every member's output: a tuple or a `Vec`.
    type Outputs: Send;
    /// One member's output: a [`Winner`] for a tuple, an index and a value for a `Vec`.
    type Winner: Send;

    #[doc(hidden)]
    type Item: Send;
    #[doc(hidden)]
    const HAS_FORK: bool;

    #[doc(hidden)]
    fn start_lazily<'a>(self, scope: Scope<'a>) -> LazyStarts<'a, Self::Item>
    where
        Self: 'a;
    #[doc(hidden)]
    fn collect_outputs(items: Vec<Self::Item>) -> Self::Outputs;
    #[doc(hidden)]
    fn select_winner(settled: GroupResult<Self::Item>) -> Self::Winner;
}

/// A [`Group`] whose members all return a `Result` with the same error type.
pub trait TryGroup<S: 'static>: Group<S> {
    /// Every member's `Ok` value.
    type Values: Send;
    /// The members' common error type.
    type Error: Send;

    #[doc(hidden)]
    fn is_error(item: &Self::Item) -> bool;
    #[doc(hidden)]
    fn collect_values(items: Vec<Self::Item>) -> Result<Self::Values, Self::Error>;
}

/// The output of the tuple member that won a [`Race`](crate::Race()). A `match` needs only as many
/// arms as the tuple has members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Winner<
    A,
    B = Infallible,
    C = Infallible,
    D = Infallible,
    E = Infallible,
    F = Infallible,
    G = Infallible,
    H = Infallible,
> {
    First(A),
    Second(B),
    Third(C),
    Fourth(D),
    Fifth(E),
    Sixth(F),
    Seventh(G),
    Eighth(H),
}

macro_rules! impl_into_group {
    ($([$($generics:tt)*] $collection:ty),* $(,)?) => {$(
        impl<$($generics)*> IntoGroup for $collection where Self: IntoIterator {
            type Group = Vec<<Self as IntoIterator>::Item>;

            fn into_group(self) -> Self::Group {
                self.into_iter().collect()
            }
        }
    )*};
}

impl_into_group! {
    [E] Vec<E>,
    [E] VecDeque<E>,
    [E, const N: usize] [E; N],
    [E] std::vec::IntoIter<E>,
    [I, F] iter::Map<I, F>,
    [I, F] iter::FilterMap<I, F>,
    [I, U: IntoIterator, F] iter::FlatMap<I, U, F>,
}

impl<S: 'static, E: Effect<S>> Group<S> for Vec<E> {
    type Outputs = Vec<E::Output>;
    type Winner = Option<(usize, E::Output)>;
    type Item = E::Output;
    const HAS_FORK: bool = matches!(E::CATEGORY, EffectCategory::Fork);

    fn start_lazily<'a>(self, scope: Scope<'a>) -> LazyStarts<'a, E::Output>
    where
        Self: 'a,
    {
        Box::new(self.into_iter().map(move |effect| effect.start(scope)))
    }

    fn collect_outputs(items: Vec<E::Output>) -> Vec<E::Output> {
        items
    }

    fn select_winner(settled: GroupResult<E::Output>) -> Self::Winner {
        match settled {
            GroupResult::ShortCircuited(index, output) => Some((index, output)),
            GroupResult::All(_) => None,
        }
    }
}

impl<S: 'static, T: Send, X: Send, E: Effect<S, Output = Result<T, X>>> TryGroup<S> for Vec<E> {
    type Values = Vec<T>;
    type Error = X;

    fn is_error(item: &Result<T, X>) -> bool {
        item.is_err()
    }

    fn collect_values(items: Vec<Result<T, X>>) -> Result<Vec<T>, X> {
        items.into_iter().collect()
    }
}

/// Invokes a macro for each tuple arity, with `(effect type, value type, index, variant)`.
macro_rules! for_tuples {
    ($implement:ident) => {
        for_tuples!(@ $implement []
            (A TA 0 First) (B TB 1 Second) (C TC 2 Third) (D TD 3 Fourth)
            (E TE 4 Fifth) (F TF 5 Sixth) (G TG 6 Seventh) (H TH 7 Eighth));
    };
    (@ $implement:ident [$($done:tt)*] $next:tt $($rest:tt)*) => {
        $implement!($($done)* $next);
        for_tuples!(@ $implement [$($done)* $next] $($rest)*);
    };
    (@ $implement:ident [$($done:tt)*]) => {};
}
pub(crate) use for_tuples;

const ALL_OUTPUTS_PRESENT: &str = "every member of a tuple has an output";

macro_rules! impl_group_for_tuple {
    ($(($E:ident $T:ident $index:tt $variant:ident))*) => {
        impl<$($E),*> IntoGroup for ($($E,)*) {
            type Group = Self;

            fn into_group(self) -> Self {
                self
            }
        }

        impl<S: 'static, $($E: Effect<S>),*> Group<S> for ($($E,)*) {
            type Outputs = ($($E::Output,)*);
            type Winner = Winner<$($E::Output),*>;
            type Item = Winner<$($E::Output),*>;
            const HAS_FORK: bool = $(matches!($E::CATEGORY, EffectCategory::Fork))||*;

            fn start_lazily<'a>(self, scope: Scope<'a>) -> LazyStarts<'a, Self::Item>
            where
                Self: 'a,
            {
                let starts: Vec<StartFn<'a, Self::Item>> =
                    vec![$(Box::new(move || self.$index.start(scope).map(Winner::$variant))),*];
                Box::new(starts.into_iter().map(|start| start()))
            }

            fn collect_outputs(items: Vec<Self::Item>) -> Self::Outputs {
                let mut slots = ($(None::<$E::Output>,)*);
                for item in items {
                    match item {
                        $(Winner::$variant(output) => slots.$index = Some(output),)*
                    }
                }
                ($(slots.$index.expect(ALL_OUTPUTS_PRESENT),)*)
            }

            fn select_winner(settled: GroupResult<Self::Item>) -> Self::Winner {
                match settled {
                    GroupResult::ShortCircuited(_, winner) => winner,
                    GroupResult::All(_) => unreachable!("a tuple has a member, so its race has a winner"),
                }
            }
        }

        impl<S: 'static, X: Send, $($T: Send, $E: Effect<S, Output = Result<$T, X>>),*> TryGroup<S>
            for ($($E,)*)
        {
            type Values = ($($T,)*);
            type Error = X;

            fn is_error(item: &Self::Item) -> bool {
                matches!(item, $(Winner::$variant(Err(_)))|*)
            }

            fn collect_values(items: Vec<Self::Item>) -> Result<Self::Values, X> {
                let mut slots = ($(None::<$T>,)*);
                for item in items {
                    match item {
                        $(Winner::$variant(output) => slots.$index = Some(output?),)*
                    }
                }
                Ok(($(slots.$index.expect(ALL_OUTPUTS_PRESENT),)*))
            }
        }
    };
}

for_tuples!(impl_group_for_tuple);
