//! `command` entries: a regex matched against one parsed simple command.

use bridle_core::path::get_file_name;
use bridle_core::project::normalize_path;

use super::pattern::Pattern;
use super::text::Text;
use crate::compiled_entry::CompiledEntry;

/// Whether `pattern` matches the space-joined `words`, with the program as written or as its file
/// name.
///
/// Matches that start inside a commit message, a search pattern or printed text are ignored.
pub fn matches_command(pattern: &Pattern, words: &[&str]) -> bool {
    let Some((&program, arguments)) = words.split_first() else { return false };
    let name = get_file_name(program);
    [Some(program), (name != program).then_some(name)].into_iter().flatten().any(|program| {
        let (mut line, mut text_spans) = (program.to_owned(), Vec::new());
        for argument in arguments {
            line.push(' ');
            text_spans.extend(
                is_text_argument(name, argument).then(|| line.len()..line.len() + argument.len()),
            );
            line.extend(argument.chars().map(|c| if c == '\n' { ' ' } else { c }));
        }
        let is_in_text = |start: usize| {
            text_spans
                .get(text_spans.partition_point(|span| span.end <= start))
                .is_some_and(|span| span.contains(&start))
        };
        pattern.find_matches(&Text::new(&line)).iter().any(|span| !is_in_text(span.start))
    })
}

/// Whether `program` treats `argument` as data. Others may execute it: `psql -c 'DROP TABLE
/// users'`.
fn is_text_argument(program: &str, argument: &str) -> bool {
    match program {
        "echo" | "printf" | "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "man" | "which" => {
            true
        }
        // A shell's script argument is parsed, and its commands are checked individually.
        "git" | "gh" | "glab" | "jj" | "sed" | "awk" | "bridle" | "sh" | "bash" | "zsh"
        | "eval" => argument.contains(char::is_whitespace),
        _ => false,
    }
}

/// Whether `entry` applies to a command that runs in `dir`: `dir` is the root, an ancestor of the
/// scope or inside the scope, or one of `words` names a file in scope.
pub fn applies_to_command(entry: &CompiledEntry, words: &[&str], dir: &str) -> bool {
    let join_dir =
        |name: &str| if dir.is_empty() { name.to_owned() } else { format!("{dir}/{name}") };
    let scope = &entry.rule.scope;
    let has_path_in_scope = || {
        let mut paths = words.iter().skip(1).map(|word| normalize_path(join_dir(word).as_ref()));
        paths.any(|path| entry.applies_to(&path.to_string_lossy()))
    };
    // A nested rule does not apply to commands that run above its base directory.
    let is_reachable = scope.overlaps_directory(dir) && join_dir("").starts_with(scope.base());
    !entry.is_excluded(&join_dir("_"))
        && (is_reachable || scope.matches(&join_dir("_")) || has_path_in_scope())
}
