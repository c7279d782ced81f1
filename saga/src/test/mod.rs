//! Testing sagas from a plain `#[test]`, with no I/O, no runtime and no real waiting.
//!
//! - [`Mocks`] runs a saga to completion. Prefer it: such a test does not depend on the order of
//!   effects.
//! - [`Steps`] advances a saga one effect at a time, to assert on that order.
//!
//! Both are strict. An unexpected effect fails the test, with a diff, the trace so far and the line
//! of the yield.

mod clock;
mod expected;
mod failure;
mod mocks;
mod replay;
mod reply;
mod response;
mod simulation;
mod step_driver;
mod steps;

use std::any::Any;
use std::sync::{Arc, Mutex};

pub use expected::Expected;
pub use mocks::Mocks;
pub use reply::Reply;
pub use steps::Steps;

use crate::Trace;
use crate::interpreter::{Handlers, RunContext};
use crate::trace::Tracer;

/// The random seed for backoff jitter in tests.
const SEED: u64 = 1;

fn create_traced_context(state: Box<dyn Any + Send>, handlers: Arc<dyn Handlers>) -> RunContext {
    let mut tracer = Tracer::default();
    tracer.trace = Some(Trace::default());
    let mut context = RunContext::new(state, handlers);
    context.tracer = Some(Mutex::new(tracer));
    context
}
