//! Extracts the lines that explain a failure from a command's output.

const MAX_TAIL_LINES: usize = 30;
const MAX_ERROR_LINES: usize = 8;
const MAX_LINE_CHARS: usize = 240;

/// The prefixes of the generic lines that task runners print after any failure.
const RUNNER_FOOTER_PREFIXES: [&str; 9] = [
    "npm ERR!",
    "npm error",
    "ELIFECYCLE",
    "make: ***",
    "make[",
    "error Command failed",
    "info Visit https://yarnpkg",
    "error: script \"",
    "[ERROR] Re-run Maven",
];

/// Returns the last lines of `output`, without ANSI styles or progress bars. If the first error
/// precedes those lines, it is included too.
pub(super) fn extract_excerpt(output: &str) -> String {
    let mut lines: Vec<String> = output.lines().map(normalize_line).collect();
    let is_boilerplate = |line: &String| {
        line.is_empty()
            || RUNNER_FOOTER_PREFIXES.iter().any(|start| line.trim_start().starts_with(start))
    };
    // If the output has only the task runner's lines, they are retained.
    let end = lines
        .iter()
        .rposition(|line| !is_boilerplate(line) && !line.starts_with("> "))
        .map_or(lines.len(), |last| last + 1);
    lines.truncate(end);

    let tail = lines.len().saturating_sub(MAX_TAIL_LINES);
    if let Some(error) = lines[..tail].iter().position(|line| is_error(line)) {
        if error + MAX_ERROR_LINES < tail {
            lines.splice(error + MAX_ERROR_LINES..tail, ["…".to_owned()]);
        }
        lines.drain(..error);
    } else {
        lines.drain(..tail);
    }
    lines.join("\n").trim_matches('\n').to_owned()
}

/// Applies carriage returns as a terminal would, strips ANSI styles and truncates the line.
fn normalize_line(line: &str) -> String {
    let last_segment = line.trim_end().rsplit('\r').next().unwrap_or_default();
    let plain = anstream::adapter::strip_str(last_segment).to_string();
    match plain.char_indices().nth(MAX_LINE_CHARS) {
        Some((limit, _)) => format!("{}…", &plain[..limit]),
        None => plain,
    }
}

fn is_error(line: &str) -> bool {
    ["error:", "error[", "Error:", "FAIL", "--- FAIL", "[ERROR]", "E   "]
        .iter()
        .any(|start| line.trim_start().starts_with(start))
        || [": error", " error TS", "panicked at"].iter().any(|marker| line.contains(marker))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_ansi_styles_progress_and_runner_footer() {
        let output =
            "10%\r100%\r\n\u{1b}[31m1 failing\u{1b}[0m\n\nnpm error code 1\nnpm error path /x\n";
        assert_eq!(extract_excerpt(output), "100%\n1 failing");
        assert_eq!(
            extract_excerpt("npm error Missing script: \"lint\"\n"),
            "npm error Missing script: \"lint\""
        );
    }

    #[test]
    fn retains_first_error_before_long_output() {
        let noise = "compiling\n".repeat(500);
        let text = extract_excerpt(&format!("{noise}error[E0425]: no `x`\n{noise}the end\n"));
        assert!(text.starts_with("error[E0425]"), "{text}");
        assert!(text.ends_with("the end"), "{text}");
        assert_eq!(text.lines().count(), MAX_ERROR_LINES + 1 + MAX_TAIL_LINES);
    }
}
