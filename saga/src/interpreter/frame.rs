//! One entry of a run's logical stack.
//!
//! Each saga has a frame. The root, each fork and each cleanup have an unnamed frame, because the
//! effect that they run need not be a saga.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};

use super::{RunContext, SourceLocation, stack};
use crate::outcome::get_panic_message;
use crate::sync::lock;
use crate::{Caller, EffectId, Ending, Outcome, Panic, Work};

pub(super) type DeferredCleanup = Box<dyn FnOnce(Ending) -> Work<'static, ()> + Send>;
/// An effect's ID and depth in the trace.
#[derive(Clone, Copy)]
pub(super) struct TraceNode {
    pub(super) id: EffectId,
    pub(super) depth: u32,
}

pub(crate) struct Frame {
    pub(super) context: Arc<RunContext>,
    parent: Option<Arc<Frame>>,
    /// The location of the parent's `yield_!`.
    pub(super) called_at: SourceLocation,
    saga: Option<(&'static str, SourceLocation)>,
    pub(super) latest_line: AtomicU32,
    /// The parent, in the trace, of this frame's effects.
    pub(super) node: Option<TraceNode>,
    /// Avoids locking `attached` in the common case that it is empty.
    has_attached: AtomicBool,
    attached: Mutex<Attachments>,
}

/// The forks and cleanups that `Fork` and `Defer` registered, until the `Activation` takes them.
#[derive(Default)]
pub(super) struct Attachments {
    pub(super) forks: Vec<Work<'static, ()>>,
    pub(super) deferred: Vec<DeferredCleanup>,
}

impl Frame {
    #[inline]
    pub(super) fn new(
        context: Arc<RunContext>,
        parent: Option<Arc<Self>>,
        called_at: SourceLocation,
        saga: Option<(&'static str, SourceLocation)>,
        node: Option<TraceNode>,
    ) -> Arc<Self> {
        Arc::new(Self {
            context,
            parent,
            called_at,
            saga,
            latest_line: AtomicU32::new(saga.map_or(0, |(_, defined_at)| defined_at.line())),
            node,
            has_attached: AtomicBool::new(false),
            attached: Mutex::default(),
        })
    }

    pub(super) fn attach(&self, add: impl FnOnce(&mut Attachments)) {
        add(&mut lock(&self.attached));
        self.has_attached.store(true, Relaxed);
    }

    pub(super) fn take_attached(&self) -> Option<Attachments> {
        self.has_attached.load(Relaxed).then(|| {
            self.has_attached.store(false, Relaxed);
            std::mem::take(&mut *lock(&self.attached))
        })
    }

    /// Calls `code` with guaranteed stack space. If it panics, halts the run and returns `None`.
    pub(super) fn catch_panic<T>(&self, code: impl FnOnce() -> T) -> Option<T> {
        let halt = |payload: Box<_>| {
            let panic =
                Panic { message: get_panic_message(&*payload), chain: self.build_call_chain() };
            self.context.halt(Outcome::Panicked(panic));
        };
        stack::call_nested(|| catch_unwind(AssertUnwindSafe(code)).map_err(halt).ok())
    }

    fn build_call_chain(&self) -> Vec<Caller> {
        let mut chain = Vec::new();
        let mut line = self.latest_line.load(Relaxed);
        for frame in std::iter::successors(Some(self), |frame| frame.parent.as_deref()) {
            if let Some((saga, defined_at)) = frame.saga {
                chain.push(Caller { saga, file: defined_at.file(), line });
            }
            line = frame.called_at.line();
        }
        chain
    }
}

impl Drop for Frame {
    // A cleanup can be the last owner of a long parent chain. A recursive drop would overflow the
    // stack.
    fn drop(&mut self) {
        let mut parent = self.parent.take();
        while let Some(mut frame) = parent.and_then(Arc::into_inner) {
            parent = frame.parent.take();
        }
    }
}
