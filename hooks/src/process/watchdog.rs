//! Sends the response when a hook exceeds its deadline, receives a signal or calls `exit`.
//!
//! The watchdog runs on its own thread, because the saga's thread may be blocked or spinning.

use std::cell::Cell;
use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use nix::unistd::{getpid, getsid};
use rustix::process::{Signal, kill_current_process_group};
use saga::Canceller;
use signal_hook::consts::{SIGABRT, SIGINT, SIGTERM};

use super::error::HookError;
use super::{Channel, Policy};
use crate::{EventKind, Response};

/// The timeout for cleanup. Claude Code kills a hook about 1.5 s after SIGTERM.
pub(crate) const CLEANUP_TIMEOUT: Duration = Duration::from_secs(1);

/// The time after `CLEANUP_TIMEOUT` that the saga's thread has to exit before the watchdog does.
const EXIT_TIMEOUT: Duration = Duration::from_millis(200);

thread_local! {
    /// `process::exit` does not unwind, but libc runs the calling thread's thread-local
    /// destructors.
    static AT_EXIT: Cell<Option<ExitGuard>> = const { Cell::new(None) };
}

/// Sends an error response on drop, unless a response was already sent.
struct ExitGuard(Arc<Watchdog>);

impl Drop for ExitGuard {
    fn drop(&mut self) {
        if !self.0.channel.has_sent() {
            self.0.channel.send_once(&self.0.build_error_response(&HookError::Exited));
            saga::io::kill_commands();
        }
    }
}

pub(super) struct Watchdog {
    channel: Channel,
    policy: Policy,
    /// The kind of the current event, or the fallback until the input is parsed.
    kind: Mutex<Option<EventKind>>,
    interrupted: AtomicBool,
    pub canceller: Canceller,
}

impl Watchdog {
    pub fn new(channel: Channel, policy: Policy, kind: Option<EventKind>) -> Arc<Self> {
        let (interrupted, canceller) = Default::default();
        Arc::new(Self { channel, policy, kind: Mutex::new(kind), interrupted, canceller })
    }

    /// Starts the deadline timer, and handles SIGTERM, SIGINT and `exit` on this thread.
    pub fn start(self: &Arc<Self>) -> io::Result<()> {
        AT_EXIT.set(Some(ExitGuard(Arc::clone(self))));
        let (signals, sender) = UnixStream::pair()?;
        signal_hook::low_level::pipe::register(SIGINT, sender.try_clone()?)?;
        signal_hook::low_level::pipe::register(SIGTERM, sender)?;
        let watchdog = Arc::clone(self);
        thread::Builder::new().spawn(move || {
            watchdog
                .respond_and_exit(&wait_for_signal_or_deadline(signals, watchdog.policy.deadline))
        })?;
        Ok(())
    }

    /// Sets the event kind, which selects the format of error responses.
    pub fn set_event_kind(&self, kind: Option<EventKind>) -> io::Result<()> {
        *self.kind.lock().unwrap_or_else(PoisonError::into_inner) = kind;
        // A stack overflow or failed allocation aborts, so no response can be written. Exit code 2
        // denies these two events, with the runtime's message as the reason.
        if matches!(kind, Some(EventKind::PreToolUse | EventKind::PreSkillShellCommand))
            && !self.policy.fail_open
        {
            signal_hook::flag::register_conditional_shutdown(SIGABRT, 2, Arc::new(true.into()))?;
        }
        Ok(())
    }

    /// The response for `error`, in the format of the current event.
    pub fn build_error_response(&self, error: &HookError) -> Response {
        self.policy
            .build_error_response(*self.kind.lock().unwrap_or_else(PoisonError::into_inner), error)
    }

    /// Sends `response` unless the watchdog has already responded, and returns the exit code.
    pub fn send_response(&self, response: &Response) -> u8 {
        let code = self.channel.send_once(response);
        // Claude Code makes a hook a session leader, so its process group contains only its
        // descendants. This process receives the signal too, and already handles it.
        if self.interrupted.load(Relaxed) && getsid(None) == Ok(getpid()) {
            let _ = kill_current_process_group(Signal::TERM);
        }
        code
    }

    fn respond_and_exit(&self, error: &HookError) -> ! {
        self.interrupted.store(true, Relaxed);
        // Sent before cancelling, so that a late answer from the saga cannot replace it.
        let response = self.build_error_response(error);
        let code = self.channel.send_once(&response);
        // This may be the only thread able to exit the process, so a panic must not skip the exit.
        let _ = catch_unwind(AssertUnwindSafe(|| {
            self.canceller.cancel();
            thread::sleep(CLEANUP_TIMEOUT + EXIT_TIMEOUT);
            saga::io::kill_commands();
            self.send_response(&response)
        }));
        process::exit(code.into())
    }
}

/// Blocks until a signal arrives or `deadline` elapses, and returns the matching error.
fn wait_for_signal_or_deadline(mut signals: UnixStream, deadline: Duration) -> HookError {
    let started = Instant::now();
    // `set_read_timeout` rejects a zero timeout, which ends the loop at the deadline.
    while signals.set_read_timeout(Some(deadline.saturating_sub(started.elapsed()))).is_ok() {
        if signals.read(&mut [0]).is_ok() {
            return HookError::Terminated;
        }
    }
    HookError::Deadline(deadline)
}
