//! The traits common to all events, and the [`Event`] enum.

use std::fmt::Debug;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::*;
use crate::kind::with_events;
use crate::{EventKind, InputError, Payload};

mod sealed {
    pub trait Sealed {
        /// Whether this is a stop event, and a hook has already blocked a stop in this turn.
        fn stop_hook_active(&self) -> bool;
    }
}

macro_rules! get_stop_hook_active {
    (Stop, $event:ident) => {
        $event.stop_hook_active
    };
    (SubagentStop, $event:ident) => {
        $event.stop_hook_active
    };
    ($other:ident, $event:ident) => {
        false
    };
}

/// A hook's input type: a single event, or [`Event`] for several.
pub trait HookEvent:
    sealed::Sealed + Debug + Clone + Serialize + JsonSchema + Send + Sync + 'static
{
    /// The event kind of this type, or `None` for [`Event`].
    const KIND: Option<EventKind>;

    /// The event kind, or `None` if this version does not know it.
    fn kind(&self) -> Option<EventKind>;

    /// The fields common to all events.
    fn common(&self) -> &Common;

    /// Deserializes `payload` as this event.
    ///
    /// # Errors
    /// If `payload` is for another event, or lacks a required field.
    fn from_payload(payload: Payload) -> Result<Self, InputError>;

    /// Parses the JSON that Claude Code writes to a hook's stdin.
    ///
    /// # Errors
    /// As for [`Payload::parse`] and [`from_payload`](Self::from_payload).
    fn parse(input: impl AsRef<[u8]>) -> Result<Self, InputError> {
        Self::from_payload(Payload::parse(input.as_ref())?)
    }
}

/// A single event type, as opposed to [`Event`].
pub trait OneEvent: HookEvent + Into<Event> {}

/// An event that this version does not know.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct UnknownEvent {
    /// The event's name.
    pub hook_event_name: String,
    /// The common fields. Event-specific fields are in `extra`.
    #[serde(flatten)]
    pub common: Common,
}

macro_rules! declare_event_enum {
    ($($event:ident => $answer:ident,)*) => {
        /// Any event, for a binary that handles several.
        #[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Event {
            $(#[doc = concat!("See [`", stringify!($event), "`].")] $event($event),)*
            /// An event that this version does not know.
            Unknown(UnknownEvent),
        }

        impl sealed::Sealed for Event {
            fn stop_hook_active(&self) -> bool {
                match self {
                    $(Self::$event(event) => event.stop_hook_active(),)*
                    Self::Unknown(_) => false,
                }
            }
        }

        impl HookEvent for Event {
            const KIND: Option<EventKind> = None;

            fn kind(&self) -> Option<EventKind> {
                match self {
                    $(Self::$event(_) => Some(EventKind::$event),)*
                    Self::Unknown(_) => None,
                }
            }

            fn common(&self) -> &Common {
                match self {
                    $(Self::$event(event) => &event.common,)*
                    Self::Unknown(event) => &event.common,
                }
            }

            fn from_payload(payload: Payload) -> Result<Self, InputError> {
                let name = payload.event_name().or_else(|| payload.infer_event_name()).ok_or(InputError::Unnamed)?;
                match EventKind::from_name(name) {
                    $(Some(EventKind::$event) => $event::from_payload(payload).map(Self::$event),)*
                    None => deserialize_event(payload).map(Self::Unknown),
                }
            }
        }

        $(
            impl sealed::Sealed for $event {
                fn stop_hook_active(&self) -> bool {
                    get_stop_hook_active!($event, self)
                }
            }

            impl OneEvent for $event {}

            impl HookEvent for $event {
                const KIND: Option<EventKind> = Some(EventKind::$event);

                fn kind(&self) -> Option<EventKind> {
                    Self::KIND
                }

                fn common(&self) -> &Common {
                    &self.common
                }

                fn from_payload(payload: Payload) -> Result<Self, InputError> {
                    deserialize_event(check_event_name(EventKind::$event, payload)?)
                }
            }

            impl From<$event> for Event {
                fn from(event: $event) -> Self {
                    Self::$event(event)
                }
            }
        )*
    };
}
with_events!(declare_event_enum);

fn check_event_name(expected: EventKind, payload: Payload) -> Result<Payload, InputError> {
    match payload.event_name() {
        Some(name) if name != expected.name() => {
            Err(InputError::OtherEvent { expected, found: name.to_owned() })
        }
        _ => Ok(payload),
    }
}

fn deserialize_event<E: serde::de::DeserializeOwned>(payload: Payload) -> Result<E, InputError> {
    serde_json::from_value(Value::Object(payload.0))
        .map_err(|error| InputError::Fields(error.to_string()))
}
