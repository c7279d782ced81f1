//! Denies a Bash call that runs `grep` or `find PATH -name`, and suggests ripgrep to the model.
//!
//! ```sh
//! echo '{"tool_name":"Bash","tool_input":{"command":"grep -r TODO ."}}' |
//!     cargo run --example command_validator
//! ```

use hooks::prelude::*;

/// Shell keywords and programs that execute the command that follows them.
const WRAPPERS: [&str; 14] = [
    "!", "{", "if", "then", "elif", "else", "while", "until", "do", "env", "exec", "sudo", "time",
    "xargs",
];

#[saga]
async fn prefer_ripgrep(event: PreToolUse) -> PreToolUseAnswer {
    let Some(bash) = event.input::<tool::Bash>() else { return Answer::no_opinion() };
    // Fast path: a command that contains neither program name is not tokenized.
    if !["grep", "find"].iter().any(|name| bash.command.contains(name)) {
        return Answer::no_opinion();
    }
    split_commands(&bash.command)
        .find_map(suggest_replacement)
        .map(Answer::deny)
        .unwrap_or_default()
}

fn suggest_replacement(command: &str) -> Option<&'static str> {
    let is_prefix =
        |word: &String| WRAPPERS.contains(&&**word) || word.starts_with('-') || word.contains('=');
    let mut words = shlex::Shlex::new(command).skip_while(is_prefix);
    match words.next()?.rsplit('/').next()? {
        "grep" => Some("Use `rg` instead of `grep`: it is faster and skips ignored files."),
        "find" if words.any(|word| word == "-name") => {
            Some("Use `rg --files -g PATTERN PATH` instead of `find PATH -name PATTERN`.")
        }
        _ => None,
    }
}

/// Splits `script` at the operators outside quotes and comments, up to the first heredoc body.
/// This heuristic is sufficient for a suggestion. A guard needs a shell parser.
fn split_commands(script: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut previous, mut heredoc, mut done) = (None, ' ', false, false);
    script.split(move |next| {
        let before = std::mem::replace(&mut previous, next);
        match (quote, before, next) {
            _ if done => {}
            (None | Some('"'), '\\', _) => previous = '_',
            (None, _, '\'' | '"') => quote = Some(next),
            (None, ' ' | '\t' | '\n', '#') => quote = Some('#'),
            (None, '<', '<') => heredoc = !heredoc,
            (None | Some('#'), _, '\n') => {
                (quote, done) = (None, heredoc);
                return !done;
            }
            (None, _, ';' | '&' | '|' | '(' | ')' | '`') => return true,
            (Some(open), _, '\'' | '"') if open == next => quote = None,
            _ => {}
        }
        false
    })
}

fn main() -> ExitCode {
    Hook::new(prefer_ripgrep).matcher("Bash").run()
}

#[cfg(test)]
mod tests {
    use saga::test::{Mocks, Steps};

    use super::*;

    fn run_hook(call: impl Into<Tool>) -> PreToolUseAnswer {
        Mocks::new().run(prefer_ripgrep(PreToolUse::of(call))).unwrap()
    }

    #[test]
    fn grep_and_find_by_name_are_denied_and_rg_is_suggested() {
        for command in [
            "grep -r TODO .",
            "cat log | grep error",
            "cd src && LC_ALL=C /usr/bin/grep x a.rs",
            "# it's here\nif grep -q x f; then echo yes; fi",
            "echo $(ls | xargs -0 grep x)",
            "find . -name '*.rs'",
            "find src -type f -name main.rs",
        ] {
            assert!(
                run_hook(tool::Bash::new(command))
                    .refusal()
                    .is_some_and(|reason| reason.contains("`rg")),
                "{command}"
            );
        }
    }

    #[test]
    fn other_tool_calls_get_no_opinion() {
        for command in [
            "",
            "rg grep",
            "git grep TODO",
            "pgrep node",
            "find . -type d",
            r#"git commit -m "drop \"x\"; grep is slow""#,
            "ls # then; grep",
            "cat > notes <<END\ngrep is slow\nEND",
        ] {
            assert_eq!(run_hook(tool::Bash::new(command)), Answer::no_opinion(), "{command}");
        }
        assert_eq!(run_hook(tool::Write::new("/a.sh", "grep x")), Answer::no_opinion());
    }

    #[test]
    fn the_hook_yields_no_effects() {
        let steps = Steps::new(prefer_ripgrep(PreToolUse::of(tool::Bash::new("grep x a.rs"))));
        assert_eq!(
            steps.finish().unwrap(),
            Answer::deny("Use `rg` instead of `grep`: it is faster and skips ignored files.")
        );
    }
}
