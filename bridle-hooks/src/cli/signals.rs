//! `SIGINT`, `SIGTERM` and `SIGHUP` cancel the run, which kills its child processes.
//!
//! A dedicated thread receives the signals, because an inline effect blocks the run's thread.

use std::io::Write as _;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::Duration;

use saga::Canceller;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::io::output::suspend_spinners;
use crate::io::prompt::is_prompting;

/// How long a cancelled run has to end before the process exits. An inline effect cannot be
/// cancelled.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

static RECEIVED_SIGNAL: AtomicI32 = AtomicI32::new(SIGINT);

/// Replaces an inherited `SIG_IGN` for `SIGCHLD`, under which the kernel discards the exit status
/// of every child. `exec` resets a handler to the default, so children are not affected either.
pub(super) fn restore_child_reaping() {
    // If this fails, a later `wait` reports the error.
    let _ = signal_hook::flag::register(SIGCHLD, Arc::new(AtomicBool::new(false)));
}

/// Creates a canceller that the first signal triggers.
pub(super) fn create_canceller() -> Canceller {
    let canceller = Canceller::new();
    // If registration fails, the signals retain their default action.
    if let Ok(mut signals) = Signals::new([SIGINT, SIGTERM, SIGHUP]) {
        let canceller = canceller.clone();
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                RECEIVED_SIGNAL.store(signal, Ordering::Relaxed);
                if is_prompting() {
                    // No effect runs concurrently with a prompt, so there is nothing to cancel.
                    let _ = writeln!(std::io::stderr());
                    exit_with_signal_code();
                }
                canceller.cancel();
                std::thread::sleep(GRACE_PERIOD);
                exit_with_signal_code();
            }
        });
    }
    canceller
}

/// Exits with 128 plus the signal number, as a shell reports termination by a signal.
pub(super) fn exit_with_signal_code() -> ! {
    // If the run could not be cancelled, its spinners are still displayed.
    suspend_spinners(|| std::process::exit(128 + RECEIVED_SIGNAL.load(Ordering::Relaxed)))
}
