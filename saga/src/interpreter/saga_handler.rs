//! A handler that is a saga. It runs as a child of the call, in the same run.

use std::any::{Any, TypeId};

use super::Scope;
use crate::operation::{AnyCall, AnyOutput, downcast_value, erase_type};
use crate::{Effect, Needs, Operation, Saga, Work};

type StartSaga = dyn for<'a> Fn(Box<dyn AnyCall>, Scope<'a>) -> Work<'a, AnyOutput> + Send + Sync;

pub(crate) struct SagaHandler(Box<StartSaga>);

impl SagaHandler {
    /// Type-erases `handler`, as an entry of `RunContext::saga_handlers`.
    pub(crate) fn create_entry<O: Operation, N: Needs>(
        handler: impl Fn(O) -> Saga<'static, O::Output, N> + Send + Sync + 'static,
    ) -> (TypeId, Box<dyn Any + Send + Sync>) {
        let erased = Self(Box::new(move |call, scope| {
            Effect::<N::State>::start(handler(downcast_value(call)), scope).map(erase_type)
        }));
        (TypeId::of::<O>(), Box::new(erased))
    }

    /// Returns the last handler that was registered for `call_type`.
    pub(crate) fn find(scope: Scope<'_>, call_type: TypeId) -> Option<&Self> {
        let entry = scope.context().saga_handlers.iter().rfind(|(id, _)| *id == call_type)?;
        entry.1.downcast_ref()
    }

    pub(crate) fn start<'a>(
        &self,
        call: Box<dyn AnyCall>,
        scope: Scope<'a>,
    ) -> Work<'a, AnyOutput> {
        (self.0)(call, scope)
    }
}
