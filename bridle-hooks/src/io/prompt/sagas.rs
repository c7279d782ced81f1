//! Prompting for values that the command line omitted.

use bridle_core::error::Result;
use saga::prelude::*;

use super::ask;
use super::question::{Answer, AnswerType, Question};

/// A command-line argument, and the question to ask if it is absent.
pub type ArgumentPrompt = (Option<String>, Question);

/// The answer to one question.
#[saga]
pub async fn ask_question(question: Question) -> Result<Answer> {
    Ok(yield_!(Call(ask(vec![question])))?.pop().unwrap_or(Answer::No))
}

/// The value of each of `inputs`, with one `ask` for all missing ones. Only optional values may be
/// empty.
#[saga]
pub async fn ask_missing<const N: usize>(inputs: [ArgumentPrompt; N]) -> Result<[String; N]> {
    Ok(yield_!(ask_missing_with_follow_up(inputs, None))?.0)
}

/// As [`ask_missing()`], with a `last` question in the same round of the relay.
#[saga]
pub async fn ask_missing_with_follow_up<const N: usize>(
    inputs: [ArgumentPrompt; N],
    last: Option<Question>,
) -> Result<([String; N], Option<Answer>)> {
    // Validate the arguments first, so that the user does not answer prompts for a run that fails.
    for (argument, question) in &inputs {
        argument.iter().try_for_each(|argument| question.validate_name(argument.trim()))?;
    }
    let missing = inputs.iter().filter(|(argument, _)| argument.is_none());
    let questions: Vec<_> = missing.map(|(_, question)| question.clone()).chain(last).collect();
    let answers = if questions.is_empty() { Vec::new() } else { yield_!(Call(ask(questions)))? };
    let mut answers = answers.into_iter();
    let values = inputs.each_ref().map(|(argument, _)| {
        let value = argument.clone().or_else(|| answers.next().map(Answer::into_text));
        value.unwrap_or_default().trim().to_owned()
    });
    for ((_, question), value) in inputs.iter().zip(&values) {
        if value.is_empty() && question.form == (AnswerType::Text { default: None }) {
            return Err(question.build_missing_error(format!("Pass {}.", question.flag)));
        }
    }
    Ok((values, answers.next()))
}
