//! The files that inline code changes through a literal path, as in `open('a', 'w')`.

use bridle_shell::{FunctionCall, InlineCode, NameSet, Word};

use super::{FileOperation, PathChange};

const WRITE_FUNCTIONS: NameSet = NameSet(
    "open Path writeFile writeFileSync appendFile appendFileSync writeTextFile writeTextFileSync \
     file_put_contents mkdir mkdirSync makedirs mkdir_p remove unlink unlinkSync rmdir rmtree \
     rmSync rmdirSync rm_rf rm_r remove_tree rename renameSync move copy copy2 copyfile copytree \
     copyFileSync cpSync chmod chmodSync",
);

/// Whether the second argument of `call`, a function such as `open`, is a write mode.
pub(crate) fn has_write_mode(call: &FunctionCall) -> bool {
    call.strings.get(1).is_some_and(|mode| NameSet("w a x wb ab wt w+ a+").contains(mode))
}

pub(super) fn list_changes(code: &InlineCode) -> Vec<PathChange> {
    let calls = code.find_calls(WRITE_FUNCTIONS);
    let clears_executable = ["644", "600", "664"].iter().any(|mode| code.text().contains(mode));
    let changes =
        calls.iter().flat_map(|call| list_call_changes(call, clears_executable)).flatten();
    changes
        .map(|(name, operation)| PathChange { file: Word::from_literal(name), operation })
        .collect()
}

fn list_call_changes<'a>(
    call: &FunctionCall<'a>,
    clears_executable: bool,
) -> [Option<(&'a str, FileOperation)>; 2] {
    let change_first = |operation| Some((call.first_literal?, operation));
    let second = match call.strings.as_slice() {
        [_, second] if call.first_literal.is_some() => Some((*second, FileOperation::Written)),
        _ => None,
    };
    let method = call
        .rest
        .strip_prefix('.')
        .and_then(|rest| rest.split(|c: char| !c.is_alphabetic() && c != '_').next());
    let change = match (call.function, method.unwrap_or_default()) {
        ("open", _) if has_write_mode(call) => change_first(FileOperation::Edited),
        ("Path", "write_text" | "write_bytes") => change_first(FileOperation::Edited),
        ("Path", "touch") => change_first(FileOperation::Appended),
        ("Path", "unlink" | "rmdir") => change_first(FileOperation::Removed),
        ("Path", "rename") => change_first(FileOperation::Moved),
        ("Path", "mkdir") | ("mkdir" | "mkdirSync" | "makedirs" | "mkdir_p", _) => {
            change_first(FileOperation::CreatedDirectory)
        }
        ("open" | "Path", _) => None,
        ("rmtree" | "rmSync" | "rmdirSync" | "rm_rf" | "rm_r" | "remove_tree", _) => {
            // These paths are protected, so they count even inside `expanduser` or `join`.
            let protected =
                call.strings.first().copied().filter(|name| NameSet("~ . .git").contains(name));
            call.first_literal.or(protected).map(|name| (name, FileOperation::RemovedRecursively))
        }
        // Python lists also have a `remove` method.
        ("remove", _) if !call.first_literal.is_some_and(|name| name.contains(['/', '.'])) => None,
        ("remove" | "unlink" | "unlinkSync" | "rmdir", _) => change_first(FileOperation::Removed),
        ("rename" | "renameSync" | "move", _) => {
            return [change_first(FileOperation::Moved).filter(|_| second.is_some()), second];
        }
        ("copy" | "copy2" | "copyfile" | "copytree" | "copyFileSync" | "cpSync", _) => second,
        ("chmod" | "chmodSync", _) if clears_executable => {
            change_first(FileOperation::MadeNonExecutable)
        }
        ("chmod" | "chmodSync", _) => change_first(FileOperation::Written),
        _ => change_first(FileOperation::Edited),
    };
    [change, None]
}
