//! Prints an error and its hint on stderr and, with `--json`, also on stdout.

use bridle_core::error::{Error, Exit, Result};
use bridle_core::report::{Format, Page, Style, write_redacted_json};
use bridle_core::text::collapse_whitespace;
use serde_json::json;

use crate::io::output::{write_stderr, write_stdout};

/// Returns the exit code for `result`, after printing its error if there is one.
pub(super) fn report_result(result: Result<Exit>, format: Format) -> Exit {
    let (message, hint) = match result {
        Ok(exit) => return exit,
        Err(Error { message, hint, .. }) => (message, hint),
    };
    write_stderr(
        Page::from_line(Style::Failure.apply_to("error: ").with_suffix(&message)).indented(&hint),
    );
    if format == Format::Json {
        print_json(&message, &hint);
    }
    Exit::Failed
}

/// Prints clap's output: the help, the version or a usage error.
pub(super) fn report_clap_error(error: &clap::Error) -> Exit {
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Success;
    }
    // Parsing failed, so the raw arguments are searched for the flag.
    if std::env::args_os()
        .take_while(|argument| argument != "--")
        .any(|argument| argument == "--json")
    {
        let text = error.to_string();
        let (message, hint_text) = text.split_once("\n\n").unwrap_or((&text, ""));
        let hint_text: Vec<_> = hint_text.split("\n\n").map(collapse_whitespace).collect();
        print_json(
            &collapse_whitespace(message.trim_start_matches("error:")),
            &hint_text.join("\n"),
        );
    }
    Exit::Failed
}

fn print_json(message: &str, hint: &str) {
    let error = json!({ "error": { "message": message, "hint": hint } });
    let _ = write_stdout(|out| write_redacted_json(&error, out));
}
