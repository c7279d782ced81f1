//! The interpreter that real runs, mocked runs and step tests share.
//!
//! A run is a single future: a tree in which each saga owns and polls the effect that it yielded,
//! which lets a child borrow from its parent. Invariants:
//!
//! 1. One thread polls a run at a time, so the locks here are never contended.
//! 2. Cancellation is a drop. A dropped saga moves its cleanups to the `RunContext`, as *orphans*.
//!    The code that dropped the saga takes and runs them before it continues.
//! 3. `Stop`, `Complete` and a panic *halt* the run. While it is halting, no effect starts or
//!    resumes: every poll returns `Pending`, up to the root, which drops the tree.

mod activation;
mod branches;
mod builder;
mod cleanup;
mod context;
mod frame;
mod future_set;
mod handlers;
mod root;
mod runtime;
mod saga_handler;
mod scope;
mod stack;
mod yield_budget;

pub(crate) use activation::{run_detached, run_frame};
pub(crate) use branches::{GroupResult, LazyStarts, run_group};
pub use builder::{Interpreter, Progress};
pub(crate) use cleanup::cancel_work;
pub(crate) use context::{HandlerScope, Handlers, RunContext, SagaHandlers, SourceLocation};
pub(crate) use frame::Frame;
pub(crate) use handlers::{RealHandlers, yield_now};
pub(crate) use root::{Interrupts, run};
pub(crate) use runtime::LazyRuntime;
pub(crate) use saga_handler::SagaHandler;
pub(crate) use scope::{Scope, Span};
pub(crate) use yield_budget::{EffectCategory, YieldBudget};
