//! Preserves a denial when the process wrote to stdout before the library redirected it.
//!
//! Claude Code parses a line followed by JSON as plain text, and runs the tool. An exit code denies
//! the call regardless of stdout, and is harmless if the JSON is valid.

use std::fs::{self, File};
use std::os::unix::fs::FileTypeExt;

use crate::Response;
use crate::answer::{EXIT_BLOCK, EXIT_ERROR};

/// Whether the process may already have written to Claude Code, whose streams are sockets.
///
/// Linux counts the bytes written by a process, the script that `exec`ed it and their exited
/// children, but not per file descriptor. Returns `false` on other systems.
pub(super) fn may_have_written(stdout: &File) -> bool {
    fs::read_to_string("/proc/self/io").is_ok_and(|counts| !counts.contains("\nwchar: 0\n"))
        && stdout.metadata().is_ok_and(|stream| stream.file_type().is_socket())
}

/// `response` with its JSON denial repeated in the exit code and stderr; `None` if it is no denial.
pub(super) fn add_denial_exit_code(response: &Response) -> Option<Response> {
    let json = response.json();
    let specific = &json["hookSpecificOutput"];
    let (code, reason) = if specific["permissionDecision"] == "deny" {
        (EXIT_BLOCK, &specific["permissionDecisionReason"])
    } else if json["decision"] == "block" {
        (EXIT_BLOCK, &json["reason"])
    } else if specific["decision"]["behavior"] == "deny" {
        // PermissionRequest ignores `EXIT_BLOCK`, but `onFailure` turns an error into a denial.
        (EXIT_ERROR, &specific["decision"]["message"])
    } else {
        return None;
    };
    Some(Response { stderr: format!("{}\n", reason.as_str()?), code, ..response.clone() })
}
