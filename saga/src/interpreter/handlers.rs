//! The handlers of a real run.

use std::any::{Any, TypeId};
use std::sync::Mutex;
use std::task::Poll;
use std::time::{Duration, Instant};

use super::{HandlerScope, Handlers};
use crate::operation::{AnyCall, AnyOutput};
use crate::sync::lock;
use crate::{Log, Work};

type HandlerOverride = Box<dyn FnMut(Box<dyn AnyCall>) -> Work<'static, AnyOutput> + Send>;

/// Dispatches each call to its override in `overrides`, or else to its default handler.
pub(crate) struct RealHandlers {
    pub(crate) started_at: Instant,
    pub(crate) overrides: Vec<(TypeId, Mutex<HandlerOverride>)>,
    pub(crate) logger: Mutex<Box<dyn FnMut(Log) + Send>>,
}

impl Default for RealHandlers {
    fn default() -> Self {
        let logger = Box::new(|log: Log| log.print());
        Self { started_at: Instant::now(), overrides: Vec::new(), logger: Mutex::new(logger) }
    }
}

impl RealHandlers {
    fn find_override(&self, call_type: TypeId) -> Option<&Mutex<HandlerOverride>> {
        self.overrides.iter().rev().find(|(id, _)| *id == call_type).map(|(_, handler)| handler)
    }
}

impl Handlers for RealHandlers {
    fn intercepts(&self, call_type: TypeId) -> bool {
        self.find_override(call_type).is_some()
    }

    fn call(&self, call: Box<dyn AnyCall>, scope: HandlerScope<'_>) -> Work<'static, AnyOutput> {
        let context = scope.context;
        context.bind_to_runtime(match self.find_override((&*call as &dyn Any).type_id()) {
            Some(handler) => lock(handler)(call),
            None => call.perform(&context.surroundings),
        })
    }

    fn sleep(&self, duration: Duration, scope: HandlerScope<'_>) -> Work<'static, ()> {
        if duration.is_zero() {
            return Work::later(yield_now());
        }
        scope.context.bind_to_runtime(Work::later(async move {
            let timer = tokio::time::sleep(duration);
            yield_now().await;
            timer.await;
        }))
    }

    fn log(&self, log: Log, _: HandlerScope<'_>) {
        lock(&self.logger)(log);
    }

    fn elapsed(&self) -> Duration {
        self.started_at.elapsed()
    }

    fn random(&self) -> f64 {
        fastrand::f64()
    }
}

/// Returns `Pending` once, so that the executor can poll other futures.
pub(crate) fn yield_now() -> impl Future<Output = ()> {
    let mut suspended = false;
    std::future::poll_fn(move |cx| {
        if std::mem::replace(&mut suspended, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
}
