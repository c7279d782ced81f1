//! Expected effects in a step test, written as the same values that a saga yields.

use super::reply::Reply;
use super::step_driver::{ParentEffect, StepDriver};
use crate::effects::for_tuples;
use crate::{
    All, Call, Delay, Halt, Log, Needs, Operation, Race, Retry, Saga, TimedOut, Timeout, TryAll,
    Winner,
};

/// An effect that [`Steps::expect`](super::Steps::expect) can compare by value.
///
/// | Effect | Its reply |
/// |---|---|
/// | `Call` | The call's output. |
/// | `Delay` | `()`, which fires the timer. |
/// | `All`, `TryAll` | A tuple or `Vec` of the members' replies. |
/// | `Race` | The winner's reply, in a [`Winner`] or with its index. |
/// | `Timeout` | `Ok` of the inner reply, or `Err(TimedOut(..))`. |
/// | `Retry` | The reply to the first attempt. Waits and later attempts are further steps. |
/// | `Log`, `Stop`, `Complete` | None is needed. |
/// | A saga | None is needed. Only its name is compared, and its effects are further steps. |
pub trait Expected {
    /// The type of the test's reply.
    type Reply: 'static;

    #[doc(hidden)]
    #[track_caller]
    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<Self::Reply>;
}

impl<O: Operation> Expected for Call<O> {
    type Reply = O::Output;

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<O::Output> {
        let id = driver.expect_call(parent, &self.0);
        driver.create_reply(id)
    }
}

impl Expected for Log {
    type Reply = ();

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<()> {
        driver.expect_next(parent, "Log", Some(&self.to_string()));
        Reply::new(drop)
    }
}

impl Expected for Halt {
    type Reply = ();

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<()> {
        driver.expect_next(parent, self.kind.name(), Some(&self.text));
        Reply::new(drop)
    }
}

impl<T, N: Needs> Expected for Saga<'_, T, N> {
    type Reply = ();

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<()> {
        driver.expect_next(parent, self.name(), None);
        Reply::new(drop)
    }
}

impl Expected for Delay {
    type Reply = ();

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<()> {
        let id = driver.expect_next(parent, "Delay", Some(&format!("{:?}", self.0)));
        driver.create_reply(id)
    }
}

impl<E: Expected> Expected for Timeout<E> {
    type Reply = Result<E::Reply, TimedOut>;

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<Self::Reply> {
        let id = driver.expect_next(parent, "Timeout", Some(&format!("{:?}", self.0)));
        let inner = self.1.expect_next(driver, ParentEffect(Some(id)));
        let timer = driver.create_reply(id);
        Reply::new(move |result| match result {
            Ok(value) => inner.reply(value),
            Err(TimedOut(_)) => timer.reply(()),
        })
    }
}

impl<E: Expected, F: FnMut() -> E, P> Expected for Retry<F, P> {
    type Reply = E::Reply;

    fn expect_next(mut self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<E::Reply> {
        let id = driver.expect_next(parent, "Retry", Some(&self.format_detail()));
        (self.create_attempt)().expect_next(driver, ParentEffect(Some(id)))
    }
}

impl<G: Members> Expected for All<G> {
    type Reply = G::Replies;

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<G::Replies> {
        let id = driver.expect_next(parent, "All", Some(&self.format_detail()));
        self.group.expect_all(driver, ParentEffect(Some(id)))
    }
}

impl<G: Members> Expected for TryAll<G> {
    type Reply = G::Replies;

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<G::Replies> {
        let id = driver.expect_next(parent, "TryAll", Some(&self.all.format_detail()));
        self.all.group.expect_all(driver, ParentEffect(Some(id)))
    }
}

impl<G: Members> Expected for Race<G> {
    type Reply = G::Winner;

    fn expect_next(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<G::Winner> {
        let id = driver.expect_next(parent, "Race", None);
        self.group.expect_race(driver, ParentEffect(Some(id)))
    }
}

/// A tuple or a `Vec` of expected effects.
pub trait Members {
    type Replies: 'static;
    type Winner: 'static;

    #[track_caller]
    fn expect_all(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<Self::Replies>;
    #[track_caller]
    fn expect_race(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<Self::Winner>;
}

#[track_caller]
fn expect_members<E: Expected>(
    members: Vec<E>,
    driver: &mut StepDriver<'_>,
    parent: ParentEffect,
) -> Vec<Reply<E::Reply>> {
    let mut replies = Vec::new();
    for member in members {
        replies.push(member.expect_next(driver, parent));
    }
    driver.assert_no_more_members(parent);
    replies
}

impl<E: Expected> Members for Vec<E> {
    type Replies = Vec<E::Reply>;
    type Winner = (usize, E::Reply);

    fn expect_all(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<Self::Replies> {
        let replies = expect_members(self, driver, parent);
        Reply::new(move |values: Self::Replies| {
            assert_eq!(values.len(), replies.len(), "expected one reply for each member");
            replies.into_iter().zip(values).for_each(|(member, value)| member.reply(value));
        })
    }

    fn expect_race(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<Self::Winner> {
        let mut replies = expect_members(self, driver, parent);
        Reply::new(move |(index, value)| replies.swap_remove(index).reply(value))
    }
}

macro_rules! impl_members_for_tuple {
    ($(($E:ident $T:ident $index:tt $variant:ident))*) => {
        impl<$($E: Expected),*> Members for ($($E,)*) {
            type Replies = ($($E::Reply,)*);
            type Winner = Winner<$($E::Reply),*>;

            fn expect_all(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<Self::Replies> {
                let replies = ($(self.$index.expect_next(driver, parent),)*);
                driver.assert_no_more_members(parent);
                Reply::new(move |values: Self::Replies| {
                    $(replies.$index.reply(values.$index);)*
                })
            }

            fn expect_race(self, driver: &mut StepDriver<'_>, parent: ParentEffect) -> Reply<Self::Winner> {
                let replies = ($(self.$index.expect_next(driver, parent),)*);
                driver.assert_no_more_members(parent);
                Reply::new(move |winner: Self::Winner| match winner {
                    $(Winner::$variant(value) => replies.$index.reply(value),)*
                })
            }
        }
    };
}

for_tuples!(impl_members_for_tuple);
