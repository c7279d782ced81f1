//! Finds the commands of a script whose failure cannot change its exit status, as in `a || true`.
//!
//! The analysis is conservative: a failure that the script may act on counts as propagated.

use super::Command;
use super::parse;
use super::syntax::{CommandKind, Operator, RawWord, Stage, WordPart};

/// Programs that exit 0.
const SUCCEEDING_PROGRAMS: [&str; 4] = ["true", ":", "echo", "printf"];
/// Programs that exit 0 at the end of a pipeline, regardless of their input.
const FILTER_PROGRAMS: [&str; 7] = ["tee", "cat", "head", "tail", "sort", "sed", "true"];

/// The options of the shell that runs a script.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShellOptions {
    /// `set -e`.
    pub errexit: bool,
    /// `set -o pipefail`.
    pub pipefail: bool,
    /// Whether each top-level subshell is a new shell without `set -e`, like a make recipe line.
    pub isolates_lines: bool,
}

/// The words of a simple command. `None` is a word with an expansion.
type LiteralWords = Vec<Option<String>>;

/// The simple commands of a script, split by whether their failure reaches its exit status.
#[derive(Debug, Default)]
pub struct FailurePropagation {
    ignored: Vec<LiteralWords>,
    propagated: Vec<LiteralWords>,
    /// Whether the script can observe a status that the next command overwrites.
    reads_status: bool,
}

impl FailurePropagation {
    /// Analyzes `source`, line by line if it does not parse as a whole.
    pub fn new(source: &str, options: ShellOptions) -> Self {
        let reads_status = ["$?", "PIPESTATUS", "trap "].iter().any(|text| source.contains(text));
        let mut analysis = Self { reads_status, ..Self::default() };
        let parse_lines =
            |_| source.lines().flat_map(|line| parse::parse_script(line, 0)).collect();
        let scripts: Vec<_> =
            parse::parse_script(source, 0).map_or_else(parse_lines, |it| vec![it]);
        for script in &scripts {
            analysis.visit_script(script, false, &mut { options });
        }
        analysis
    }

    /// Whether the script ignores every failure of `command`, which must come from the same script.
    pub fn ignores_failure(&self, command: &Command) -> bool {
        // A wrapper such as `npx` precedes the words of the command that it runs.
        let is_match = |words: &LiteralWords| {
            let (expected, actual) = (words.iter().rev(), command.words.iter().rev());
            if words.contains(&None) {
                let has_word = |text: &String| command.words.iter().any(|word| word.text == *text);
                let start = words.iter().position(|word| word.as_ref().is_some_and(has_word));
                return start.is_some_and(|start| words[start..].iter().flatten().all(has_word));
            }
            words.len() >= command.words.len()
                && expected.zip(actual).all(|(text, word)| text.as_deref() == Some(&word.text))
        };
        self.ignored.iter().any(is_match) && !self.propagated.iter().any(is_match)
    }

    fn visit_script(&mut self, script: &[Stage], is_ignored: bool, options: &mut ShellOptions) {
        let ends_in_failing_exit =
            script.last().is_some_and(|last| get_program(last) == "exit" && !always_succeeds(last));
        let mut and_lists = script
            .chunk_by(|_, next| matches!(next.operator, Operator::And | Operator::Pipe))
            .peekable();
        while let Some(and_list) = and_lists.next() {
            let is_discarded = match and_lists.peek().map(|next| &next[0]) {
                None => false,
                Some(next) if next.operator == Operator::Or => always_succeeds(next),
                Some(_) => !options.errexit && !self.reads_status && !ends_in_failing_exit,
            };
            for pipeline in and_list.chunk_by(|_, next| next.operator == Operator::Pipe) {
                let Some((last, earlier)) = pipeline.split_last() else { continue };
                let is_ignored = is_ignored || (is_discarded && !last.hides_failure);
                let is_filtered = !options.pipefail
                    && !self.reads_status
                    && FILTER_PROGRAMS.contains(&get_program(last).as_str());
                for stage in earlier {
                    self.visit_stage(stage, is_ignored || is_filtered, options);
                }
                self.visit_stage(last, is_ignored, options);
            }
        }
    }

    fn visit_stage(&mut self, stage: &Stage, is_ignored: bool, options: &mut ShellOptions) {
        match &stage.kind {
            CommandKind::Simple { words, .. } => {
                self.visit_command(words.iter().map(to_literal).collect(), is_ignored, options);
            }
            CommandKind::Group(body) => self.visit_script(body, is_ignored, options),
            CommandKind::Subshell(body) => {
                let errexit = options.errexit && !options.isolates_lines;
                let mut inner = ShellOptions { errexit, isolates_lines: false, ..*options };
                self.visit_script(body, is_ignored, &mut inner);
            }
            CommandKind::Function(function) => {
                self.visit_script(&function.body, false, &mut { *options })
            }
            CommandKind::For(for_loop) => self.visit_script(&for_loop.body, is_ignored, options),
            CommandKind::Branches(branches) => {
                let only_prints = branches.iter().flat_map(|it| &it.body).all(always_succeeds);
                for branch in branches {
                    self.visit_script(&branch.condition, is_ignored || only_prints, options);
                    self.visit_script(&branch.body, is_ignored, options);
                }
            }
            CommandKind::Case { arms, .. } => {
                arms.iter().for_each(|arm| self.visit_script(arm, is_ignored, options));
            }
            CommandKind::Test(_) => {}
        }
    }

    fn visit_command(&mut self, words: LiteralWords, is_ignored: bool, options: &mut ShellOptions) {
        let literals: Vec<&str> = words.iter().flatten().map(String::as_str).collect();
        match literals[..] {
            ["set", ref flags @ ..] => options.apply_flags(flags),
            ["sh" | "bash", ref flags @ .., source] if flags.iter().any(|it| it.ends_with('c')) => {
                let mut inner = ShellOptions::default();
                inner.apply_flags(flags);
                if let Ok(script) = parse::parse_script(source, 0) {
                    self.visit_script(&script, is_ignored, &mut inner);
                }
            }
            _ if is_ignored => self.ignored.push(words),
            _ => self.propagated.push(words),
        }
    }
}

impl ShellOptions {
    /// Applies `flags`, the arguments of `set` or of a shell.
    pub fn apply_flags(&mut self, flags: &[&str]) {
        let mut is_enabled = true;
        for &flag in flags {
            if flag.starts_with(['-', '+']) && !flag.starts_with("--") {
                is_enabled = flag.starts_with('-');
                if flag.contains('e') {
                    self.errexit = is_enabled;
                }
            } else if flag == "errexit" {
                self.errexit = is_enabled;
            } else if flag == "pipefail" {
                self.pipefail = is_enabled;
            }
        }
    }
}

fn always_succeeds(stage: &Stage) -> bool {
    match &stage.kind {
        CommandKind::Simple { words, .. } => match get_program(stage).as_str() {
            "exit" | "return" => words.get(1).and_then(to_literal).is_some_and(|code| code == "0"),
            program => SUCCEEDING_PROGRAMS.contains(&program),
        },
        CommandKind::Group(body) | CommandKind::Subshell(body) => body.iter().all(always_succeeds),
        _ => false,
    }
}

/// The file name of the program of a simple command, or an empty string.
fn get_program(stage: &Stage) -> String {
    let CommandKind::Simple { words, .. } = &stage.kind else { return String::new() };
    let path = words.first().and_then(to_literal).unwrap_or_default();
    path.rsplit('/').next().unwrap_or_default().to_owned()
}

fn to_literal(word: &RawWord) -> Option<String> {
    word.iter()
        .map(|piece| match piece {
            WordPart::Unquoted(text) | WordPart::Quoted(text) => Some(text.as_str()),
            _ => None,
        })
        .collect()
}
