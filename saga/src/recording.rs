//! Saves a real run's calls as JSON lines.
//!
//! A line is written when its call ends, so a killed run still has a line for every completed call.
//! `seq` is the start order of the calls, and `ended_us` their end order. Timers are recorded too,
//! because a replay must know whether a timeout fired before a call returned.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::{Duration, Instant};

use futures::FutureExt;
use serde::{Deserialize, Serialize};

use crate::interpreter::{HandlerScope, Handlers, RealHandlers};
use crate::io::Secrets;
use crate::operation::{AnyCall, AnyOutput};
use crate::sync::lock;
use crate::{Log, Work};

/// The `call` of a timer's line. No function can have this name.
pub(crate) const TIMER_CALL_NAME: &str = "(timer)";

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct RecordingLine {
    pub(crate) seq: u64,
    pub(crate) call: String,
    pub(crate) args: String,
    pub(crate) result: RecordedResult,
    /// Whether the call suspended, which let other branches run.
    pub(crate) waited: bool,
    pub(crate) ended_us: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RecordedResult {
    Output(serde_json::Value),
    Unrecorded,
    Cancelled,
}

/// The destination to which [`Interpreter::record`](crate::Interpreter::record) writes one run.
///
/// A recording contains all data that the run read and wrote. Only the values of environment
/// variables named like `*_KEY` or `*_TOKEN` are redacted, at every occurrence.
///
/// ```
/// # use saga::{prelude::*, io, test::Mocks, Recorder};
/// # let dir = tempfile::tempdir()?;
/// # let file = dir.path().join("run.jsonl");
/// let recorder = Recorder::create(&file)?;
/// let real = Interpreter::new(()).record(&recorder).run_blocking(Call(io::now()));
/// recorder.finish()?;
///
/// assert_eq!(Mocks::replay(&file).run(Call(io::now())).outcome, real.outcome);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone)]
pub struct Recorder {
    sink: Arc<Mutex<io::Result<Box<dyn Write + Send>>>>,
    secrets: Arc<Secrets>,
}

impl Recorder {
    /// Records to a new file that only its owner can read. It replaces any file at `path`.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        create_private_file(path).map(Self::new).map_err(|cause| {
            io::Error::new(cause.kind(), format!("cannot record to {}: {cause}", path.display()))
        })
    }

    /// Records to any writer.
    pub fn new(writer: impl Write + Send + 'static) -> Self {
        let secrets = Arc::new(Secrets::from_environment());
        Self { sink: Arc::new(Mutex::new(Ok(Box::new(writer)))), secrets }
    }

    /// Writes a custom line, such as the run's input. A replay skips lines without a `seq` key.
    pub fn write_line(&self, line: &impl Serialize) {
        let mut sink = lock(&self.sink);
        let Ok(writer) = &mut *sink else { return };
        let written = serde_json::to_string(line)
            .map_err(io::Error::from)
            .and_then(|text| writer.write_all((self.secrets.redact_text(text) + "\n").as_bytes()));
        if let Err(error) = written {
            *sink = Err(error);
        }
    }

    /// Flushes the recording, and returns the first write error, if any. A write error does not
    /// affect the run.
    pub fn finish(self) -> io::Result<()> {
        std::mem::replace(&mut *lock(&self.sink), Ok(Box::new(io::sink())))?.flush()
    }
}

fn create_private_file(path: &Path) -> io::Result<File> {
    // Opening an existing file would preserve its mode and open handles, and would follow a
    // symbolic link.
    if path.symlink_metadata().is_ok_and(|old| old.is_file() || old.is_symlink()) {
        fs::remove_file(path)?;
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

impl std::fmt::Debug for Recorder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recorder").finish_non_exhaustive()
    }
}

/// The real handlers, with a line written for each call and timer.
pub(crate) struct RecordingHandlers {
    real: RealHandlers,
    next_seq: AtomicU64,
    writer: Arc<LineWriter>,
}

struct LineWriter {
    recorder: Recorder,
    started_at: Instant,
    latest_us: AtomicU64,
}

impl RecordingHandlers {
    pub(crate) fn new(real: RealHandlers, recorder: Recorder) -> Self {
        let writer =
            LineWriter { recorder, started_at: real.started_at, latest_us: AtomicU64::new(0) };
        Self { real, next_seq: AtomicU64::new(0), writer: Arc::new(writer) }
    }

    fn start_line(&self, call: &str, args: String) -> PendingLine {
        let (seq, call) = (self.next_seq.fetch_add(1, Relaxed), call.to_owned());
        let line = RecordingLine {
            seq,
            call,
            args,
            result: RecordedResult::Cancelled,
            waited: false,
            ended_us: 0,
        };
        PendingLine { writer: self.writer.clone(), line }
    }
}

/// A line that is written when it is dropped, so that a cancelled call has one too.
struct PendingLine {
    writer: Arc<LineWriter>,
    line: RecordingLine,
}

impl PendingLine {
    fn record_result<T: Send + 'static>(
        self,
        mut work: Work<'static, T>,
        encode: impl Fn(&T) -> Option<serde_json::Value> + Send + 'static,
    ) -> Work<'static, T> {
        let mut open = Some(self);
        Work::later(std::future::poll_fn(move |cx| {
            let polled = work.poll_unpin(cx);
            match (&polled, &mut open) {
                (Poll::Pending, Some(Self { line, .. })) => line.waited = true,
                (Poll::Ready(output), Some(Self { line, .. })) => {
                    line.result =
                        encode(output).map_or(RecordedResult::Unrecorded, RecordedResult::Output);
                    open = None;
                }
                (_, None) => {}
            }
            polled
        }))
    }
}

impl Drop for PendingLine {
    fn drop(&mut self) {
        let LineWriter { recorder, started_at, latest_us } = &*self.writer;
        let now = u64::try_from(started_at.elapsed().as_micros()).unwrap_or(u64::MAX);
        self.line.ended_us = now.max(latest_us.load(Relaxed) + 1);
        latest_us.store(self.line.ended_us, Relaxed);
        recorder.write_line(&self.line);
    }
}

impl Handlers for RecordingHandlers {
    fn call(&self, call: Box<dyn AnyCall>, scope: HandlerScope<'_>) -> Work<'static, AnyOutput> {
        let encode = call.get_encoder();
        let line = self.start_line(call.name(), format!("{call:?}"));
        line.record_result(self.real.call(call, scope), move |output| encode?(&**output))
    }

    fn sleep(&self, duration: Duration, scope: HandlerScope<'_>) -> Work<'static, ()> {
        let line = self.start_line(TIMER_CALL_NAME, format!("{duration:?}"));
        line.record_result(self.real.sleep(duration, scope), |()| Some(serde_json::Value::Null))
    }

    fn log(&self, log: Log, scope: HandlerScope<'_>) {
        self.real.log(log, scope);
    }

    fn elapsed(&self) -> Duration {
        self.real.elapsed()
    }

    fn random(&self) -> f64 {
        self.real.random()
    }
}
