//! Step tests.

use std::any::Any;
use std::panic::Location;
use std::sync::{Arc, Mutex};

use super::expected::Expected;
use super::failure::Failure;
use super::reply::Reply;
use super::step_driver::{FinalTrace, ParentEffect, StepDriver, create_mismatch_failure};
use crate::interpreter::{self, Interrupts};
use crate::operation::downcast_value;
use crate::sync::lock;
use crate::{Canceller, Effect, NoState, Operation, Outcome, Run};

/// Advances a saga one effect at a time, asserting on each effect and supplying its output.
///
/// Every `Call`, `Select`, `Put`, `Log`, `Delay`, `Stop` and `Complete` must be asserted, in
/// order. Child sagas and container effects, such as `All`, may be asserted or skipped.
/// `Select` and `Put` work on the real state.
///
/// ```
/// use saga::{prelude::*, test::Steps};
///
/// #[effect] async fn size(name: &'static str) -> u32 { unimplemented!() }
///
/// #[saga(state = u32)]
/// async fn measure() {
///     yield_!(Log::info("measuring"));
///     let (a, b) = yield_!(All((Call(size("a")), Call(size("b")))));
///     yield_!(Put(|total: &mut u32| *total += a + b));
/// }
///
/// let mut steps = Steps::with_state(10, measure());
/// steps.expect(Log::info("measuring"));
/// steps.expect(All((Call(size("a")), Call(size("b"))))).reply((1, 2));
/// steps.put();
/// assert_eq!(steps.finish().state, 13);
/// ```
///
/// # Panics
///
/// Each assertion panics, to fail the test, if the saga yields a different effect.
#[must_use = "a step test ends with `finish`"]
pub struct Steps<'a, S, T> {
    driver: StepDriver<'a>,
    ended: Arc<Mutex<Option<Run<S, T>>>>,
    canceller: Canceller,
}

impl<'a, T: Send + 'a> Steps<'a, NoState, T> {
    /// Starts a saga that needs no state.
    #[track_caller]
    pub fn new(saga: impl Effect<NoState, Output = T> + 'a) -> Self {
        Self::with_state(NoState, saga)
    }
}

impl<'a, S: Send + 'static, T: Send + 'a> Steps<'a, S, T> {
    /// Starts a saga from `state`.
    #[track_caller]
    pub fn with_state(state: S, saga: impl Effect<S, Output = T> + 'a) -> Self {
        let mut driver = StepDriver::new(Box::new(state));
        let canceller = Canceller::new();
        let interrupts =
            Interrupts { eager: vec![canceller.wait_for_cancellation()], lazy: Vec::new() };
        let running =
            interpreter::run(driver.context.clone(), saga, Location::caller(), interrupts);
        let ended = Arc::new(Mutex::new(None));
        let slot = ended.clone();
        driver.running = Some(running.map(move |mut run| {
            let entries = std::mem::take(&mut run.trace.entries);
            let panic = if let Outcome::Panicked(panic) = &run.outcome {
                Some(panic.clone())
            } else {
                None
            };
            *lock(&slot) = Some(run);
            FinalTrace { entries, panic }
        }));
        Self { driver, ended, canceller }
    }

    /// Asserts that the next effect equals `effect`, including its nested effects.
    #[track_caller]
    pub fn expect<E: Expected>(&mut self, effect: E) -> Reply<E::Reply> {
        effect.expect_next(&mut self.driver, ParentEffect(None))
    }

    /// Asserts that a call of type `O` is next, and returns the call and its reply handle.
    #[track_caller]
    pub fn any_call<O: Operation>(&mut self) -> (O, Reply<O::Output>) {
        let effect = self.driver.take_next(ParentEffect(None), O::NAME, &|_| false);
        let call = self.driver.with_entries(|entries| {
            entries[effect.id.0].value.take_if(|value| (&**value as &dyn Any).is::<O>())
        });
        match call {
            Some(call) => (downcast_value(call), self.driver.create_reply(effect.id)),
            None => self.driver.fail(
                create_mismatch_failure(&effect).with_text_diff(O::NAME, &effect.to_string()),
            ),
        }
    }

    /// Asserts that an effect or a saga called `name` is next, ignoring its arguments: `"Fork"`,
    /// `"Log"`, or an `"All"` whose members are then asserted one by one.
    #[track_caller]
    pub fn named(&mut self, name: &str) -> &mut Self {
        self.driver.expect_next(ParentEffect(None), name, None);
        self
    }

    /// Asserts that a `Select` is next.
    #[track_caller]
    pub fn select(&mut self) -> &mut Self {
        self.named("Select")
    }

    /// Asserts that a `Put` is next.
    #[track_caller]
    pub fn put(&mut self) -> &mut Self {
        self.named("Put")
    }

    /// Asserts that a `Delay` of any duration is next, such as one with jitter, and fires its
    /// timer.
    #[track_caller]
    pub fn any_delay(&mut self) -> &mut Self {
        let id = self.driver.expect_next(ParentEffect(None), "Delay", None);
        self.driver.create_reply(id).reply(());
        self
    }

    /// Reads or changes the state.
    ///
    /// Each assertion runs the saga until it next needs a reply. To control the state that a
    /// `Select` reads, change it directly after the preceding reply.
    pub fn state<R>(&mut self, access: impl FnOnce(&mut S) -> R) -> R {
        match &mut *lock(&self.ended) {
            Some(run) => access(&mut run.state),
            None => self.driver.context.with_state(access),
        }
    }

    /// Cancels the run externally. The effects of its cleanup are the next steps.
    pub fn cancel(&mut self) -> &mut Self {
        self.driver.advance();
        self.canceller.cancel();
        self
    }

    /// Asserts that no effect remains, and returns the run.
    #[track_caller]
    pub fn finish(mut self) -> Run<S, T> {
        self.driver.assert_ended();
        let Some(mut run) = lock(&self.ended).take() else {
            self.driver.fail(Failure::new("the run has not ended"));
        };
        run.trace.entries = self.driver.with_entries(std::mem::take);
        run
    }
}
