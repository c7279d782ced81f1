//! The `ask` effect. Its default handler prompts on the terminal, and the CLI installs the others.
//!
//! A prompt reads whole lines and never changes the terminal mode. So no exit path has to restore
//! the terminal, and a single character of pasted text cannot confirm a prompt.

pub mod name;
pub mod question;
pub mod sagas;

use std::io::{self, BufRead, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use bridle_core::error::{Error, ErrorKind, Result};
use bridle_core::report::{Line, Page, Style, Table, sanitize_text};
use saga::effect;

use self::question::{Answer, AnswerType, Detail, Question};
use super::output::write_stderr;

static IS_PROMPTING: AtomicBool = AtomicBool::new(false);

/// Asks each of `questions`, and returns the answers in the same order.
#[effect]
pub fn ask(questions: Vec<Question>) -> Result<Vec<Answer>> {
    IS_PROMPTING.store(true, Ordering::Relaxed);
    let ask_question = |question: &Question| {
        prompt_until_valid(question, &mut io::stdin().lock(), &mut |page, prompt_line| {
            write_stderr(page);
            let _ = write!(io::stderr(), "{prompt_line}");
        })
    };
    let answers = questions.iter().map(ask_question).collect();
    IS_PROMPTING.store(false, Ordering::Relaxed);
    answers
}

/// Whether the process is blocked reading an answer, which cancellation cannot interrupt.
pub fn is_prompting() -> bool {
    IS_PROMPTING.load(Ordering::Relaxed)
}

/// Prompts until a line of `input` is valid. `print_prompt` prints a page, then an unterminated
/// line.
fn prompt_until_valid(
    question: &Question,
    input: &mut impl BufRead,
    print_prompt: &mut impl FnMut(&Page, &str),
) -> Result<Answer> {
    let (mut page, prompt_line) = (render_preamble(question), format_prompt_line(question));
    loop {
        print_prompt(&page, &prompt_line);
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line).is_err() || !line.ends_with(b"\n") {
            print_prompt(&Page::new(), "\n");
            return Err(Error::new(
                ErrorKind::Usage,
                format!("end of input before an answer to: {}", question.prompt),
                format!("Run it again, or pass {}.", question.flag),
            ));
        }
        match question.parse_line(String::from_utf8_lossy(&line).trim()) {
            Ok(answer) => return Ok(answer),
            Err(Error { hint, .. }) => page = Page::from_line(Style::Warning.apply_to(hint)),
        }
    }
}

fn render_preamble(question: &Question) -> Page {
    let mut page = Page::new();
    match &question.detail {
        Some(Detail::Diff(diff)) => _ = page.verbatim("").diff(diff).verbatim(""),
        Some(Detail::Text(text)) => _ = page.verbatim("").reflow(text).verbatim(""),
        None => {}
    }
    if let AnswerType::Choose { options, .. } = &question.form {
        let mut table = Table::default().with_right_alignment([0]);
        for (number, option) in (1..).zip(options) {
            table.push_row([Style::Dim.apply_to(format!("{number}")), Line::from(option)]);
        }
        page.line(Style::Bold.apply_to(&question.prompt)).table(table);
    }
    page
}

fn format_prompt_line(question: &Question) -> String {
    let prompt = question.prompt.as_str();
    let (prompt, default) = match &question.form {
        AnswerType::Confirm { default } => (prompt, Some(if *default { "Y/n" } else { "y/N" })),
        AnswerType::Choose { default, .. } => ("Number or name?", default.as_deref()),
        AnswerType::Text { default } => {
            (prompt, default.as_deref().filter(|text| !text.is_empty()))
        }
    };
    let default = default.map(|default| format!(" [{default}]")).unwrap_or_default();
    sanitize_text(&format!("{prompt}{default} ")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::name::NameSyntax;
    use super::*;

    fn simulate_input(question: &Question, input: &str) -> (Result<Answer>, String) {
        let mut output = String::new();
        let mut print_prompt =
            |page: &Page, prompt_line: &str| output.push_str(&format!("{page}{prompt_line}"));
        (prompt_until_valid(question, &mut input.as_bytes(), &mut print_prompt), output)
    }

    #[test]
    fn only_y_or_yes_confirms() {
        let question = Question::confirm("Overwrite?", "--overwrite");
        for (input, answer) in
            [("Yes\n", true), ("y\r\n", true), ("\n", false), ("why\nn\n", false)]
        {
            assert_eq!(simulate_input(&question, input).0, Ok(answer.into()), "{input:?}");
        }
    }

    #[test]
    fn end_of_input_is_an_error_and_not_the_default() {
        for input in ["", "y"] {
            assert!(simulate_input(&Question::confirm_default_yes("Write?"), input).0.is_err());
        }
    }

    #[test]
    fn choice_accepts_number_name_or_default() {
        let question = Question::choose("Which?", "NAME", ["keep", "delete"]).with_default("keep");
        for (input, answer) in [("2\n", "delete"), ("delete\n", "delete"), ("0\n3\n\n", "keep")] {
            assert_eq!(simulate_input(&question, input).0, Ok(Answer::Text(answer.into())));
        }
        assert_eq!(
            simulate_input(&question, "\n").1,
            "Which?\n  1  keep\n  2  delete\nNumber or name? [keep] "
        );
    }

    #[test]
    fn invalid_text_repeats_the_prompt() {
        let question = Question::for_name("rule", NameSyntax::Nested);
        let (answer, output) = simulate_input(&question, "\nMy Rule\nru\x1b[Dle\nmine\n");
        assert_eq!(answer, Ok(Answer::Text("mine".into())));
        assert!(output.contains("such as `my-rule`"), "{output}");
        assert_eq!(output.matches("What is the rule's name? ").count(), 4);
    }
}
