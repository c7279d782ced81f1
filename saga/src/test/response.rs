//! The response that a mock or a recording selects for a call.

use std::time::Duration;

use crate::operation::AnyOutput;

pub(super) enum MockResponse {
    /// The output, and its latency in virtual time.
    Reply(AnyOutput, Option<Duration>),
    Real,
    Hang,
}
