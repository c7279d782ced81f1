//! The position of an effect in a run, and the trace events that it emits.
//!
//! A run without a tracer formats no values.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::frame::{DeferredCleanup, TraceNode};
use super::{Frame, HandlerScope, RunContext, SourceLocation};
use crate::sync::lock;
use crate::trace::{EffectId, Ended, Event, Started, Status};
use crate::{Kind, Log, Work};

/// The frame, the source location and the enclosing effect in which an effect starts.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub(super) frame: &'a Arc<Frame>,
    pub(super) site: SourceLocation,
    pub(super) node: Option<TraceNode>,
}

impl<'a> Scope<'a> {
    /// Creates the scope of the effect that `frame` yields at `site`.
    #[inline]
    pub(crate) fn from_yield(frame: &'a Arc<Frame>, site: SourceLocation) -> Self {
        frame.latest_line.store(site.line(), Relaxed);
        Self { frame, site, node: frame.node }
    }

    /// Creates the scope of an effect that `frame` starts without a `yield_!`.
    pub(crate) fn from_frame(frame: &'a Arc<Frame>) -> Self {
        Self { frame, site: frame.called_at, node: frame.node }
    }

    /// Creates a child frame. `saga` is the name and definition site, if the frame runs a saga.
    pub(crate) fn create_frame(self, saga: Option<(&'static str, SourceLocation)>) -> Arc<Frame> {
        Frame::new(self.context().clone(), Some(self.frame.clone()), self.site, saga, self.node)
    }

    pub(crate) fn to_handler_scope(self) -> HandlerScope<'a> {
        HandlerScope { context: self.context(), id: self.id(), site: self.site }
    }

    #[inline]
    pub(crate) fn context(self) -> &'a Arc<RunContext> {
        &self.frame.context
    }

    #[inline]
    pub(crate) fn is_traced(self) -> bool {
        self.context().tracer.is_some()
    }

    /// The ID of the enclosing effect, if the run is traced.
    fn id(self) -> Option<EffectId> {
        self.node.map(|node| node.id)
    }

    pub(crate) fn sleep(self, duration: Duration) -> Work<'static, ()> {
        self.context().handlers.sleep(duration, self.to_handler_scope())
    }

    pub(crate) fn attach_fork(self, fork: Work<'static, ()>) {
        self.frame.attach(|attached| attached.forks.push(fork));
    }

    pub(crate) fn attach_cleanup(self, cleanup: DeferredCleanup) {
        self.frame.attach(|attached| attached.deferred.push(cleanup));
    }

    pub(crate) fn log(self, log: Log) {
        let scope = self.trace_instant(Kind::Log, &|| log.to_string());
        scope.context().handlers.log(log, scope.to_handler_scope());
    }

    /// Emits `Event::Started`, and returns the effect's span and inner scope.
    #[inline]
    pub(crate) fn open_span(
        self,
        kind: Kind,
        name: &'static str,
        detail: &dyn Fn() -> String,
    ) -> (Span, Self) {
        if self.is_traced() { self.emit_started(kind, name, detail()) } else { (Span(None), self) }
    }

    fn emit_started(self, kind: Kind, name: &'static str, detail: String) -> (Span, Self) {
        let context = self.context();
        let Some(tracer) = &context.tracer else { return (Span(None), self) };
        let at = context.handlers.elapsed();
        let depth = self.node.map_or(0, |parent| parent.depth + 1);
        let mut tracer = lock(tracer);
        let (id, parent, site) = (tracer.next_id(), self.id(), self.site);
        tracer.emit(Event::Started(Started { id, parent, depth, kind, name, detail, site, at }));
        (Span(Some((context.clone(), id))), Self { node: Some(TraceNode { id, depth }), ..self })
    }

    /// Emits the start and end events of an instantaneous effect, and returns its inner scope.
    #[inline]
    pub(crate) fn trace_instant(self, kind: Kind, detail: &dyn Fn() -> String) -> Self {
        if !self.is_traced() {
            return self;
        }
        let (span, inner_scope) = self.emit_started(kind, kind.name(), detail());
        span.close(None);
        inner_scope
    }

    /// Traces an effect that lasts until the `Work` returned by `start` completes.
    pub(crate) fn trace_work<T: 'a>(
        self,
        kind: Kind,
        detail: &dyn Fn() -> String,
        start: impl FnOnce(Self) -> Work<'a, T>,
    ) -> Work<'a, T> {
        let (span, inner_scope) = self.open_span(kind, kind.name(), detail);
        span.close_on_completion(start(inner_scope))
    }
}

/// A started effect. Dropping the span without closing it emits `Status::Cancelled`.
pub(crate) struct Span(pub(super) Option<(Arc<RunContext>, EffectId)>);

impl Span {
    pub(crate) fn close(mut self, output: Option<String>) {
        self.emit_ended(Status::Finished, output);
    }

    fn close_on_completion<'a, T: 'a>(self, work: Work<'a, T>) -> Work<'a, T> {
        if self.0.is_none() {
            return work;
        }
        work.map(|value| {
            self.close(None);
            value
        })
    }

    fn emit_ended(&mut self, status: Status, output: Option<String>) {
        if let Some((context, id)) = self.0.take()
            && let Some(tracer) = &context.tracer
        {
            let at = context.handlers.elapsed();
            lock(tracer).emit(Event::Ended(Ended { id, status, output, at }));
        }
    }
}

impl Drop for Span {
    #[inline]
    fn drop(&mut self) {
        if self.0.is_some() {
            self.emit_ended(Status::Cancelled, None);
        }
    }
}
