//! The hook's properties, without its generic parameters.

use schemars::Schema;

use crate::EventKind;
use crate::process::Policy;

/// An event to register for, and its matcher.
pub(crate) type Subscription = (EventKind, Option<String>);

/// The properties of a hook that the commands need.
pub(crate) struct HookDescriptor<'a> {
    /// The event that the saga handles, or `None` if it handles any event.
    pub event_kind: Option<EventKind>,
    pub events: &'a [Subscription],
    pub policy: Policy,
    pub input_schema: fn(EventKind) -> Schema,
}
