//! The output of a run that has pending requests.
//!
//! Claude Code truncates a command's output at 30,000 characters, and does not pre-approve a
//! command longer than 10,000. Prompts, long diffs and answers are therefore passed in files, and
//! requests that exceed the limits are deferred to the next round.

use std::path::{Path, PathBuf};

use bridle_core::request::{ID_DIGITS, Kind, Request};
use serde::Serialize;
use serde_json::{Value, json};

/// The file that contains the complete text of a truncated report.
pub const REPORT_FILE: &str = "report.txt";

/// The file with the answers of previous rounds, and the file that Claude writes in this round.
const ANSWER_FILES: [&str; 2] = ["earlier.json", "answers.json"];

/// The remainder of Claude Code's output limit is reserved for stderr.
pub const MAX_STDOUT_BYTES: usize = 20_000;

/// The diff or detail of a larger question is moved to a file.
const MAX_INLINE_QUESTION_BYTES: usize = 4_000;

pub(super) const MAX_TASKS_PER_ROUND: usize = 10;

/// One batch of requests for Claude.
#[derive(Debug, PartialEq)]
pub struct Round {
    pub output: Value,
    /// The paths and contents of the files to write before `output` is printed.
    pub files: Vec<(PathBuf, String)>,
}

impl Round {
    /// Builds the round for `requests`, with its files in `directory`. `arguments` is this run's
    /// command line.
    pub fn new(
        requests: Vec<Request>,
        previous_answers: &impl Serialize,
        arguments: &[String],
        directory: &Path,
    ) -> Self {
        let [earlier, new_answers] = ANSWER_FILES.map(|name| directory.join(name));
        let next = format_next_command(arguments, [&earlier, &new_answers]);
        let mut files = vec![(earlier, json!(previous_answers).to_string())];
        let (total, mut size, mut task_count) = (requests.len(), next.len(), 0);
        let mut pending = Vec::new();
        for request in requests {
            task_count += usize::from(request.kind == Kind::Task);
            let (printed_request, file) = move_large_field_to_file(request, directory);
            size += printed_request.to_string().len();
            if !pending.is_empty() && (size > MAX_STDOUT_BYTES || task_count > MAX_TASKS_PER_ROUND)
            {
                break;
            }
            pending.push(printed_request);
            files.extend(file);
        }
        let later = total - pending.len();
        let output = json!({
            "pending": pending,
            "later": later,
            "answers_file": new_answers.to_string_lossy(),
            "next": next,
        });
        Self { output, files }
    }
}

/// Whether `name` is a file name that the relay generates.
pub fn is_relay_file(name: &str) -> bool {
    let is_id = |id: &str| id.len() == ID_DIGITS && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    name == REPORT_FILE
        || ANSWER_FILES.contains(&name)
        || name.strip_suffix(".txt").is_some_and(is_id)
}

/// Returns the printed form of `request`, and the file to which its large field was moved.
fn move_large_field_to_file(
    mut request: Request,
    directory: &Path,
) -> (Value, Option<(PathBuf, String)>) {
    let is_long = json!(request).to_string().len() > MAX_INLINE_QUESTION_BYTES;
    let movable_keys: &[&str] = match request.kind {
        Kind::Task => &["brief"],
        Kind::Question if is_long => &["diff", "detail"],
        Kind::Question => &[],
    };
    let file = movable_keys.iter().find_map(|&key| {
        let text = request.body.shift_remove(key)?.as_str()?.to_owned();
        let path = directory.join(format!("{}.txt", request.id));
        request.body.insert(format!("{key}_file"), path.to_string_lossy().into());
        Some((path, text))
    });
    (json!(request), file)
}

/// Returns this run's command line, with `files` as the values of `--answers`.
fn format_next_command(arguments: &[String], files: [&PathBuf; 2]) -> String {
    let (options, rest) = arguments
        .split_at(arguments.iter().position(|word| word == "--").unwrap_or(arguments.len()));
    let mut words = vec!["bridle".to_owned()];
    let mut options = options.iter();
    while let Some(word) = options.next() {
        if word == "--answers" {
            options.next();
        } else if !word.starts_with("--answers=") {
            words.push(word.clone());
        }
    }
    words.extend(
        files.iter().flat_map(|file| ["--answers".to_owned(), file.to_string_lossy().into_owned()]),
    );
    words.extend_from_slice(rest);
    // Quoting fails only on a NUL byte, which an argument cannot contain.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// Replaces the middle of `report` with a reference to `report_path`.
pub fn truncate_report(report: &str, report_path: &Path) -> String {
    let head = &report[..report.floor_char_boundary(MAX_STDOUT_BYTES * 3 / 4)];
    let tail =
        &report[report.ceil_char_boundary(report.len().saturating_sub(MAX_STDOUT_BYTES / 5))..];
    let head = head.rsplit_once('\n').map_or(head, |(lines, _)| lines);
    let tail = tail.split_once('\n').map_or(tail, |(_, lines)| lines);
    format!("{head}\n\n[Truncated. The full report is in {}]\n\n{tail}", report_path.display())
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn create_round(requests: Vec<Request>, arguments: &[&str]) -> Round {
        let arguments: Vec<_> = arguments.iter().map(|&word| word.to_owned()).collect();
        Round::new(requests, &json!({}), &arguments, Path::new("/t"))
    }

    #[test]
    fn next_command_replaces_only_the_answers_arguments() {
        let arguments = [
            "learn",
            "--answers",
            "old",
            "--relay",
            "--answers={}",
            "--",
            "--answers",
            "don't $(x)",
        ];
        let next = create_round(vec![], &arguments).output["next"]
            .as_str()
            .and_then(shlex::split)
            .unwrap();
        let answers = ["--answers", "/t/earlier.json", "--answers", "/t/answers.json"];
        assert_eq!(next, [&["bridle", "learn", "--relay"], &answers[..], &arguments[5..]].concat());
    }

    #[test]
    fn briefs_are_written_to_files_and_excess_tasks_are_deferred() {
        let task = |n: usize| {
            Request::new(Kind::Task, &json!({ "label": n, "brief": "x".repeat(100_000) }))
        };
        let round = create_round((0..25).map(task).collect(), &["verify"]);
        assert!(round.output.to_string().len() < 2_000);
        assert_eq!(round.output["later"], 15);
        assert_eq!(round.output["pending"][0]["brief_file"].as_str(), round.files[1].0.to_str());
        assert_eq!((round.files.len(), round.files[1].1.len()), (11, 100_000));
    }

    #[test]
    fn short_diff_is_inline_and_long_diff_is_in_a_file() {
        let question = |size: usize| {
            Request::new(Kind::Question, &json!({ "prompt": "?", "diff": "+".repeat(size) }))
        };
        let round =
            create_round([2, 50_000].into_iter().chain(3_000..3_100).map(question).collect(), &[]);
        assert_eq!(round.output["pending"][0]["diff"], "++");
        assert!(round.output["pending"][1]["diff_file"].is_string());
        assert!(round.output.to_string().len() < MAX_STDOUT_BYTES + 200);
    }

    #[test]
    fn truncated_report_retains_its_first_and_last_lines() {
        let truncated = truncate_report(
            &format!("first\n{}Verdict\n", "é→\n".repeat(50_000)),
            Path::new("/t/report.txt"),
        );
        assert!(truncated.len() < MAX_STDOUT_BYTES);
        assert!(truncated.starts_with("first\n"));
        assert!(truncated.contains("/t/report.txt"));
        assert!(truncated.ends_with("Verdict\n"));
    }
}
