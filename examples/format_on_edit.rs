//! Formats each file that the model writes or edits, and reports syntax errors to the model.

use std::io::ErrorKind;
use std::path::Path;

use hooks::prelude::*;
use saga::io::Command;

#[saga]
async fn format_edited_file(event: PostToolUse) -> PostToolUseAnswer {
    let Some(formatter) = event.tool().edited_file().and_then(select_formatter) else {
        return Answer::no_opinion();
    };
    match yield_!(Call(formatter)) {
        Ok(output) if output.success() => Answer::no_opinion(),
        Ok(output) => {
            Answer::block(format!("The formatter rejects this file:\n{}", output.stderr.text()))
        }
        // Formatters are optional, so one that is not installed is not an error.
        Err(error) if error.kind == ErrorKind::NotFound => Answer::no_opinion(),
        Err(error) => Answer::message(error.to_string()),
    }
}

fn select_formatter(file: &Path) -> Option<Command> {
    let command = match file.extension()?.to_str()? {
        "rs" => Command::new("rustfmt").arg("--edition=2024"),
        "py" => Command::new("ruff").arg("format"),
        "go" => Command::new("gofmt").arg("-w"),
        "js" | "jsx" | "ts" | "tsx" | "css" => Command::new("prettier").arg("--write"),
        _ => return None,
    };
    // Claude Code sends an absolute path, so the formatter cannot parse `file` as an option.
    Some(command.arg(file).max_output(4_000))
}

fn main() -> ExitCode {
    Hook::new(format_edited_file).matcher("Write|Edit").run()
}

#[cfg(test)]
mod tests {
    use hooks::test::{Mocks, Steps};
    use saga::io::{Error, Output};

    use super::*;

    fn run_hook(
        file: &str,
        formatter_result: Result<Output, Error>,
    ) -> (PostToolUseAnswer, Vec<String>) {
        let event = PostToolUse::of(tool::Write::new(file, ""));
        let run =
            Mocks::new().sequence::<Command>([formatter_result]).run(format_edited_file(event));
        let argv = run.trace.calls::<Command>()[0].argv();
        (run.unwrap(), argv)
    }

    #[test]
    fn the_edited_file_is_passed_to_its_formatter_as_one_argument() {
        let (answer, argv) = run_hook("/p/a b; c.go", Ok(Output::ok("")));
        assert_eq!(argv, ["gofmt", "-w", "/p/a b; c.go"]);
        assert_eq!(answer, Answer::no_opinion());
    }

    #[test]
    fn a_syntax_error_is_reported_to_the_model() {
        let (answer, _) = run_hook("/p/a.rs", Ok(Output::failed(1, "unclosed delimiter")));
        assert!(answer.refusal().unwrap().ends_with("unclosed delimiter"));
    }

    #[test]
    fn a_missing_formatter_is_ignored() {
        assert_eq!(run_hook("/p/a.py", Err(ErrorKind::NotFound.into())).0, Answer::no_opinion());
    }

    #[test]
    fn no_command_runs_for_a_file_without_a_formatter() {
        let run =
            Mocks::new().run(format_edited_file(PostToolUse::of(tool::Write::new("/p/a.txt", ""))));
        assert!(run.trace.names().is_empty());
    }

    #[test]
    fn the_hook_yields_one_formatter_call() {
        let event = PostToolUse::of(tool::Write::new("/p/a.py", ""));
        let formatter = Command::new("ruff").args(["format", "/p/a.py"]).max_output(4_000);

        let mut steps = Steps::new(format_edited_file(event));
        steps.expect(Call(formatter)).reply(Ok(Output::failed(2, "invalid syntax")));
        assert_eq!(
            steps.finish().unwrap(),
            Answer::block("The formatter rejects this file:\ninvalid syntax")
        );
    }
}
