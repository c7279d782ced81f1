//! The relay, through which Claude answers the questions and tasks of a command that it runs.
//!
//! A run prints its unanswered requests and exits. Claude then reruns the command with `--answers`.
//! No process is suspended in between, and a request's id is a hash of its content, so the answer
//! to an outdated request matches no id.

mod answers;
mod directories;
mod handlers;
mod round;

pub(super) use self::directories::remove_stale_directories;
pub(super) use self::handlers::Relay;
