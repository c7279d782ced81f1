//! Supplies call outputs from a recording.
//!
//! Calls must start in the recorded order. Each ends at its recorded time, on the virtual clock,
//! so the branches of a replay interleave as the real ones did.

use std::collections::VecDeque;
use std::time::Duration;

use super::failure::Failure;
use super::response::MockResponse;
use crate::operation::AnyCall;
use crate::recording::{RecordedResult, RecordingLine, TIMER_CALL_NAME};

pub(super) struct Replay {
    lines: VecDeque<RecordingLine>,
    /// Whether the replay has reached a call that the recorded run cancelled.
    reached_cancelled: bool,
}

impl Replay {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let mut lines = Vec::new();
        for (index, text) in text.trim_start_matches('\u{feff}').lines().enumerate() {
            let line = parse_line(text).map_err(|error| format!("line {}: {error}", index + 1))?;
            lines.extend(line);
        }
        lines.sort_by_key(|line| line.seq);
        Ok(Self { lines: lines.into(), reached_cancelled: false })
    }

    pub(super) fn take_call(&mut self, call: &dyn AnyCall) -> Result<RecordingLine, Failure> {
        let args = format!("{call:?}");
        self.take_line(&args, |line| line.call == call.name() && line.args == args)
    }

    /// Returns the time at which the next timer fired, or `None` if it was cancelled. Its duration
    /// is not compared, because jitter changes it.
    pub(super) fn take_timer(&mut self) -> Result<Option<Duration>, Failure> {
        let line = self.take_line("a timer", |line| line.call == TIMER_CALL_NAME)?;
        let fired = !matches!(line.result, RecordedResult::Cancelled);
        Ok(fired.then(|| Duration::from_micros(line.ended_us)))
    }

    fn take_line(
        &mut self,
        yielded: &str,
        matches: impl Fn(&RecordingLine) -> bool,
    ) -> Result<RecordingLine, Failure> {
        let Some(line) = self.lines.pop_front() else {
            let failure = Failure::new("the saga continued after the recording's last call");
            return Err(failure.with_text_diff("the end of the recording", yielded));
        };
        if !matches(&line) {
            let failure = Failure::new(format!("call {} differs from the recording", line.seq));
            return Err(failure.with_text_diff(describe_line(&line), yielded));
        }
        self.reached_cancelled |= matches!(line.result, RecordedResult::Cancelled);
        Ok(line)
    }

    pub(super) fn take_interruption(&mut self) -> bool {
        std::mem::take(&mut self.reached_cancelled)
    }

    pub(super) fn check_all_used(&self) -> Result<(), Failure> {
        let Some(line) = self.lines.front() else { return Ok(()) };
        let failure =
            Failure::new(format!("the run ended before call {} of the recording", line.seq));
        Err(failure.with_text_diff(describe_line(line), "the end of the run"))
    }
}

fn parse_line(text: &str) -> serde_json::Result<Option<RecordingLine>> {
    #[derive(serde::Deserialize)]
    struct Marker {
        seq: Option<serde::de::IgnoredAny>,
    }

    let is_call_line =
        !text.trim().is_empty() && serde_json::from_str::<Marker>(text)?.seq.is_some();
    is_call_line.then(|| serde_json::from_str(text)).transpose()
}

fn describe_line(line: &RecordingLine) -> &str {
    if line.call == TIMER_CALL_NAME { "a timer" } else { &line.args }
}

/// Returns the recorded output, or `mocked` if present, delayed until the recorded end time.
pub(super) fn create_response(
    line: RecordingLine,
    call: &dyn AnyCall,
    mocked: Option<MockResponse>,
    now: Duration,
) -> Result<MockResponse, Failure> {
    let name = call.name();
    let create_unrecorded_failure = || {
        Failure::new(format!(
            "the recording has no output for {name}: derive serde's traits for it, or add a mock"
        ))
    };
    let output = match (line.result, mocked) {
        (RecordedResult::Cancelled, _) => return Ok(MockResponse::Hang),
        (_, Some(MockResponse::Reply(output, _))) => output,
        (_, Some(other)) => return Ok(other),
        (RecordedResult::Unrecorded, None) => return Err(create_unrecorded_failure()),
        (RecordedResult::Output(json), None) => {
            call.decode(json).ok_or_else(create_unrecorded_failure)?.map_err(|error| {
                Failure::new(format!(
                    "the recorded output of {name} cannot be deserialized: {error}"
                ))
            })?
        }
    };
    let latency = Duration::from_micros(line.ended_us).saturating_sub(now);
    Ok(MockResponse::Reply(output, line.waited.then_some(latency)))
}
