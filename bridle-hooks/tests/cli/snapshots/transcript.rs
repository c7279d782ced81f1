//! Records a scenario: each setup step, each run's output and the files that the run changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::sandbox::{ProcessOutput, Sandbox};

/// Makes commit hashes reproducible. It is over 1,000 days ago, which the age filters rely on.
const COMMIT_DATE: &str = "2020-01-01T12:00:00Z";

pub struct Transcript {
    pub sandbox: Sandbox,
    text: String,
    is_json_pass: bool,
    needs_json_pass: bool,
    /// The file changes of each run, which must be the same in both passes.
    file_changes: Vec<String>,
}

impl Transcript {
    /// Runs `scenario` in an empty repository in text format, then in another one with `--json`.
    pub fn record_scenario(scenario: fn(&mut Self)) -> String {
        let run_pass = |is_json_pass| {
            let mut transcript = Self {
                sandbox: Sandbox::new(),
                text: String::new(),
                is_json_pass,
                needs_json_pass: false,
                file_changes: Vec::new(),
            };
            scenario(&mut transcript);
            transcript
        };
        let text_pass = run_pass(false);
        if !text_pass.needs_json_pass {
            return text_pass.text;
        }
        let json_pass = run_pass(true);
        assert_eq!(text_pass.file_changes, json_pass.file_changes, "--json wrote different files");
        format!("{}======== with --json ========\n\n{}", text_pass.text, json_pass.text)
    }

    /// Adds a line that describes a setup step.
    pub fn add_comment(&mut self, comment: &str) -> &mut Self {
        self.text += &format!("# {comment}\n");
        self
    }

    pub fn write_file(&mut self, path: &str, content: &str) -> &mut Self {
        self.sandbox.write_file(path, content);
        self.add_comment(&format!("write {path}: {content:?}"))
    }

    /// Commits all files at `COMMIT_DATE`.
    pub fn commit_all(&mut self, message: &str) -> &mut Self {
        self.sandbox.run_git(&["add", "-A"]);
        let mut git = self.sandbox.build_command("git");
        git.env("GIT_AUTHOR_DATE", COMMIT_DATE).env("GIT_COMMITTER_DATE", COMMIT_DATE);
        ProcessOutput::from_command(git.args(["commit", "-qm", message]), "").assert_exit_code(0);
        self.add_comment(&format!("commit {message:?}"))
    }

    /// Runs `bridle ARGUMENTS` in the format of this pass. `arguments` is split as shell words.
    pub fn run(&mut self, arguments: &str) -> &mut Self {
        self.needs_json_pass = true;
        let flag = if self.is_json_pass { " --json" } else { "" };
        self.execute_command(&format!("{arguments}{flag}"), true)
    }

    /// As `run`, but never with `--json`. The output is recorded in the text pass only.
    pub fn run_text_only(&mut self, arguments: &str) -> &mut Self {
        self.execute_command(arguments, !self.is_json_pass)
    }

    /// Sends an event to the hook. `fields` extends and overrides the fields common to all events.
    pub fn send_event(&mut self, name: &str, fields: Value) -> &mut Self {
        let mut event = serde_json::json!({
            "session_id": "session", "transcript_path": "/dev/null", "cwd": self.sandbox.root,
            "hook_event_name": name, "tool_use_id": "1",
        });
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.send_input(&format!("{name} {fields}"), &event.to_string())
    }

    /// Runs the hook with `input` on stdin, and records the response under `label`.
    pub fn send_input(&mut self, label: &str, input: &str) -> &mut Self {
        let mut hook = self.sandbox.build_bridle_command(&["hook"]);
        let mut output =
            ProcessOutput::from_command(hook.env("CLAUDE_PROJECT_DIR", &self.sandbox.root), input);
        if !output.stdout.is_empty() {
            output.stdout = format!("{:#}\n", output.parse_json());
        }
        let label = self.sandbox.redact_output(label);
        self.text += &format!("$ bridle hook < {label}\n{}\n", self.sandbox.format_run(&output));
        self
    }

    fn execute_command(&mut self, arguments: &str, is_recorded: bool) -> &mut Self {
        let files_before = self.read_project_files();
        let result = ProcessOutput::from_command(
            self.sandbox.build_bridle_command(&[]).args(shlex::split(arguments).unwrap()),
            "",
        );
        let changes = format_changes(&files_before, &self.read_project_files());
        let changes = self.sandbox.redact_output(&changes);
        if is_recorded {
            let shown_changes = if self.is_json_pass { "" } else { &changes };
            let output = self.sandbox.format_run(&result);
            self.text += &format!("$ bridle {arguments}\n{output}{shown_changes}\n");
        }
        self.file_changes.push(changes);
        self
    }

    fn read_project_files(&self) -> BTreeMap<PathBuf, String> {
        let (mut files, mut pending) = (BTreeMap::new(), vec![PathBuf::new()]);
        while let Some(directory) = pending.pop() {
            for entry in
                fs::read_dir(self.sandbox.get_path(&directory)).unwrap().map(Result::unwrap)
            {
                let path = directory.join(entry.file_name());
                if !entry.file_type().unwrap().is_dir() {
                    files.insert(path.clone(), self.sandbox.read_file(path));
                } else if entry.file_name() != ".git" {
                    pending.push(path);
                }
            }
        }
        files
    }
}

fn format_changes(before: &BTreeMap<PathBuf, String>, after: &BTreeMap<PathBuf, String>) -> String {
    let paths: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let format_change = |path: &PathBuf| match (before.get(path), after.get(path)) {
        (old, new) if old == new => String::new(),
        (_, None) => format!("--- deleted {}\n", path.display()),
        (None, Some(content)) => format!("--- created {}\n{content}", path.display()),
        (Some(_), Some(content)) => format!("--- modified {}\n{content}", path.display()),
    };
    paths.into_iter().map(format_change).collect()
}
