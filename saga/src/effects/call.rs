//! `Call`: the effect that invokes a handler to do I/O.

use std::any::{Any, TypeId};

use crate::interpreter::{SagaHandler, Scope};
use crate::operation::{AnyCall, AnyOutput, downcast_value};
use crate::trace::format_truncated;
use crate::{Effect, Kind, Operation, Work};

/// Performs a call of an [`#[effect]`](macro@crate::effect) function, and returns its output.
///
/// ```
/// # use saga::prelude::*;
/// #[effect]
/// fn double(n: u32) -> u32 { n * 2 }
///
/// #[saga]
/// async fn compute_value() -> u32 { yield_!(Call(double(21))) }
/// # assert_eq!(Interpreter::new(()).run_blocking(compute_value()).unwrap(), 42);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use = "an effect does nothing until it is yielded"]
pub struct Call<O>(pub O);

impl<S: 'static, O: Operation> Effect<S> for Call<O> {
    type Output = O::Output;

    #[inline]
    fn start<'a>(self, scope: Scope<'a>) -> Work<'a, O::Output>
    where
        Self: 'a,
    {
        let context = scope.context();
        if scope.is_traced()
            || !context.saga_handlers.is_empty()
            || context.handlers.intercepts(TypeId::of::<O>())
        {
            return downcast_output(dispatch_to_handlers(Box::new(self.0), scope));
        }
        context.bind_to_runtime(self.0.perform(&context.surroundings))
    }
}

fn downcast_output<T: 'static>(work: Work<'_, AnyOutput>) -> Work<'_, T> {
    work.map(|output| downcast_value(output))
}

fn dispatch_to_handlers(call: Box<dyn AnyCall>, scope: Scope<'_>) -> Work<'_, AnyOutput> {
    let (span, scope) = scope.open_span(Kind::Call, call.name(), &|| format_truncated(&call));
    let work = match SagaHandler::find(scope, (&*call as &dyn Any).type_id()) {
        Some(handler) => handler.start(call, scope),
        None => scope.context().handlers.call(call, scope.to_handler_scope()),
    };
    if !scope.is_traced() {
        return work;
    }
    work.map(|output| {
        span.close(Some(format_truncated(&output)));
        output
    })
}
