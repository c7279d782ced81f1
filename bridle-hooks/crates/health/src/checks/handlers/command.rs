//! Finds the project files that a hook's command runs.

use std::path::Path;

use bridle_core::path::{get_extension, resolve_path};
use bridle_shell::{Command, ShellContext, skip_interpreters};

/// Placeholders for the project root and for Claude's working directory during shell expansion.
const ROOT: &str = "/.bridle-root";
const CWD: &str = "/.bridle-cwd";

/// The expressions that expand to each placeholder, for restoring a path's source text.
const EXPANSIONS: [(&str, &str); 7] = [
    (ROOT, "$CLAUDE_PROJECT_DIR"),
    (ROOT, "${CLAUDE_PROJECT_DIR}"),
    (ROOT, "${CLAUDE_PROJECT_DIR:-.}"),
    (ROOT, "$(git rev-parse --show-toplevel)"),
    (CWD, "$PWD"),
    (CWD, "${PWD}"),
    (CWD, "$(pwd)"),
];

pub(super) struct HookScript {
    pub source_text: String,
    pub path: String,
    /// Whether the path is resolved against Claude's working directory.
    pub is_relative: bool,
    /// Whether the file is executed without an interpreter.
    pub is_program: bool,
}

/// Joins the words of an exec-form hook. Double quotes let `${CLAUDE_PROJECT_DIR}` expand.
pub(super) fn join_words<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(|word| format!("\"{}\" ", word.replace('\\', "\\\\").replace('"', "\\\""))).collect()
}

/// Returns the scripts that the shell command `line` runs.
pub(super) fn find_scripts(line: &str) -> Vec<HookScript> {
    let split_words = || line.split(|c: char| c.is_whitespace() || c == '"' || c == '\'');
    // A hook with a file test expects that the script may be absent.
    let has_test = split_words().any(|word| matches!(word, "[" | "[[" | "test"));
    if has_test && split_words().any(|word| word.starts_with('-')) {
        return Vec::new();
    }
    let context = ShellContext { dir: Some(CWD.into()), root: Some(ROOT.into()), home: None };
    let commands = bridle_shell::parse_commands(line, &context).unwrap_or_default();
    let has_chmod = commands.iter().any(|command| command.program() == "chmod");
    let find_script = |(index, command): (usize, &Command)| {
        let wrapper = commands[..index].last();
        let wrapper = wrapper.filter(|other| other.is_wrapper && !other.program().ends_with("sh"));
        let words = skip_interpreters(&command.words[..]);
        let has_interpreter = words.len() < command.words.len();
        let word = words.first().filter(|word| word.is_known && !word.is_glob)?.text.as_str();
        let is_file = word.contains('/')
            || get_extension(word).is_some() && (has_interpreter || wrapper.is_some());
        // These options select a workspace package, whose directory is unknown.
        let is_in_package = wrapper.iter().flat_map(|wrapper| wrapper.args()).any(|arg| {
            matches!(arg.text.split('=').next(), Some("-F" | "--filter" | "-w" | "--workspace"))
        });
        let dir = command.dir.as_deref().and_then(Path::to_str).filter(|_| !is_in_package);
        let (path, is_relative) = resolve_script(word, dir).filter(|_| is_file)?;
        let expansions = EXPANSIONS.iter().filter(|(_, source)| line.contains(source));
        let source_text =
            expansions.fold(word.to_owned(), |text, (dir, source)| text.replace(dir, source));
        let is_direct = wrapper.is_none_or(|wrapper| matches!(wrapper.program(), "env" | "exec"));
        let is_program = is_direct && !has_interpreter && !has_chmod;
        Some(HookScript { source_text, path, is_relative, is_program })
    };
    let local = commands
        .iter()
        .enumerate()
        .filter(|(_, command)| !command.is_wrapper && !command.is_remote);
    local.filter_map(find_script).collect()
}

/// Resolves `word` from the working directory `dir`. Returns the project-relative path, and whether
/// it depends on Claude's working directory.
fn resolve_script(word: &str, dir: Option<&str>) -> Option<(String, bool)> {
    if let Some(path) = word.strip_prefix(ROOT) {
        return Some((resolve_path("", path)?, false));
    }
    let path = word.strip_prefix(CWD).map_or(word, |path| path.trim_start_matches('/'));
    if path.starts_with(['/', '~']) || path.contains([':', '@', '$', '*', '(', '`', ' ']) {
        return None;
    }
    match dir? {
        CWD => Some((resolve_path("", path)?, true)),
        dir => Some((resolve_path(dir.strip_prefix(ROOT)?, path)?, false)),
    }
}
