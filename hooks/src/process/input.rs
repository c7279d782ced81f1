//! Reads a hook's input, directly or through sagas for implementing the protocol manually.

use std::io::{self, IsTerminal};

use saga::prelude::*;

use crate::{Common, HookEvent, InputError, Payload};

/// State with the fields common to all events. To embed it, implement `AsMut<BaseState>`.
pub type BaseState = Common;

impl AsMut<BaseState> for BaseState {
    fn as_mut(&mut self) -> &mut BaseState {
        self
    }
}

/// Returns the members parsed from stdin, and the error that stopped parsing, if any.
pub(super) fn read_stdin() -> (Payload, Result<(), InputError>) {
    if io::stdin().is_terminal() {
        return (Payload::default(), Err(InputError::Terminal));
    }
    Payload::parse_partial(&mut io::stdin().lock())
}

/// Reads stdin as one JSON object. Mock this to test [`validate_input`].
#[effect]
pub fn read_input() -> Result<Payload, InputError> {
    let (payload, result) = read_stdin();
    result.map(|()| payload)
}

/// Returns the JSON object on stdin. Fails if stdin is a terminal or exceeds a limit.
#[saga]
pub async fn validate_input() -> Result<Payload, InputError> {
    let payload = yield_!(Call(read_input()))?;
    yield_!(Log::debug(format!("read {}", payload.event_name().unwrap_or("an unnamed event"))));
    Ok(payload)
}

/// Deserializes `payload` as the event `E`, and stores its common fields in the state.
#[saga(state = S)]
pub async fn parse_input<E: HookEvent, S: AsMut<BaseState> + Send + 'static>(
    payload: Payload,
) -> Result<E, InputError> {
    let event = E::from_payload(payload)?;
    yield_!(Put(|state: &mut S| state.as_mut().clone_from(event.common())));
    Ok(event)
}
