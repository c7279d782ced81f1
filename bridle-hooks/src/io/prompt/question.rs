//! Questions and answer validation, independent of the handler that supplies the answers.

use bridle_core::error::{Error, ErrorKind, Result};
use serde::Serialize;

use super::name::NameSyntax;

/// One question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Question {
    /// The one-line prompt text.
    pub prompt: String,
    /// Content that is printed before the prompt.
    #[serde(flatten)]
    pub detail: Option<Detail>,
    /// The answer type and its default.
    #[serde(flatten)]
    pub form: AnswerType,
    /// The flag or argument that answers it without a prompt.
    #[serde(skip)]
    pub flag: String,
    #[serde(skip)]
    naming: Option<NameSyntax>,
}

/// The context that the user needs in order to answer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// Plain text.
    #[serde(rename = "detail")]
    Text(String),
    /// A unified diff.
    Diff(String),
}

/// The answer type of a question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "form", rename_all = "lowercase")]
pub enum AnswerType {
    /// Yes or no. In non-interactive mode without `--yes`, the answer is no.
    Confirm {
        /// The answer for an empty line and for `--yes`.
        default: bool,
    },
    /// One option from a list.
    Choose {
        /// The valid answers.
        options: Vec<String>,
        /// The answer for an empty line and in non-interactive mode.
        #[serde(skip_serializing_if = "Option::is_none")]
        default: Option<String>,
    },
    /// A line of text.
    Text {
        /// The answer for an empty line and in non-interactive mode. `""` makes the question
        /// optional.
        #[serde(skip_serializing_if = "Option::is_none")]
        default: Option<String>,
    },
}

/// The answer to a [`Question`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// An accepted confirmation.
    Yes,
    /// A declined confirmation.
    No,
    /// The text, or the option that was chosen.
    Text(String),
}

impl Question {
    fn new(prompt: impl Into<String>, flag: impl Into<String>, form: AnswerType) -> Self {
        Self { prompt: prompt.into(), detail: None, form, flag: flag.into(), naming: None }
    }

    /// A confirmation that defaults to no, even with `--yes`.
    pub fn confirm(prompt: impl Into<String>, flag: impl Into<String>) -> Self {
        Self::new(prompt, flag, AnswerType::Confirm { default: false })
    }

    /// A confirmation of the requested action. It defaults to yes, so `--yes` accepts it.
    pub fn confirm_default_yes(prompt: impl Into<String>) -> Self {
        Self::new(prompt, "--yes", AnswerType::Confirm { default: true })
    }

    /// A choice among `options`.
    pub fn choose(
        prompt: impl Into<String>,
        flag: impl Into<String>,
        options: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let options = options.into_iter().map(Into::into).collect();
        Self::new(prompt, flag, AnswerType::Choose { options, default: None })
    }

    /// A question that takes a line of text.
    pub fn text(prompt: impl Into<String>, flag: impl Into<String>) -> Self {
        Self::new(prompt, flag, AnswerType::Text { default: None })
    }

    /// Asks for the name of a new `noun`, which `naming` validates.
    pub fn for_name(noun: &str, naming: NameSyntax) -> Self {
        Self { naming: Some(naming), ..Self::text(format!("What is the {noun}'s name?"), "NAME") }
    }

    /// Sets the default of a choice or a text question.
    pub fn with_default(mut self, value: impl Into<String>) -> Self {
        if let AnswerType::Choose { default, .. } | AnswerType::Text { default } = &mut self.form {
            *default = Some(value.into());
        }
        self
    }

    /// Sets the content that is printed before the prompt.
    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail: Some(detail), ..self }
    }

    /// The answer in non-interactive mode: the default, or an error that names `flag`.
    pub fn get_default_answer(&self, assume_yes: bool) -> Result<Answer> {
        match &self.form {
            AnswerType::Confirm { default } => Ok((*default && assume_yes).into()),
            AnswerType::Choose { default, .. } | AnswerType::Text { default } => {
                let hint = format!("Pass {}, or run it in a terminal.", self.flag);
                default.clone().map(Answer::Text).ok_or_else(|| self.build_missing_error(hint))
            }
        }
    }

    pub(super) fn build_missing_error(&self, hint: String) -> Error {
        Error::new(ErrorKind::Usage, format!("missing required answer: {}", self.prompt), hint)
    }

    /// Fails if the question asks for a name and `text` is not a valid one.
    pub fn validate_name(&self, text: &str) -> Result<()> {
        self.naming.map_or(Ok(()), |naming| naming.parse_name(text).map(drop))
    }

    /// Parses a `line` of terminal input. The hint of an error describes the valid input.
    pub fn parse_line(&self, line: &str) -> Result<Answer> {
        let message = format!("invalid answer `{line}` to: {}", self.prompt);
        let reject_line = |hint: &str| Err(Error::new(ErrorKind::Usage, &message, hint));
        match &self.form {
            AnswerType::Confirm { default } => match line.to_lowercase().as_str() {
                "" => Ok((*default).into()),
                "y" | "yes" => Ok(Answer::Yes),
                "n" | "no" => Ok(Answer::No),
                _ => reject_line("Type y or n."),
            },
            AnswerType::Choose { default, .. } | AnswerType::Text { default }
                if line.is_empty() =>
            {
                match default {
                    Some(default) => Ok(Answer::Text(default.clone())),
                    None => reject_line("Type an answer, or Ctrl-C to stop."),
                }
            }
            AnswerType::Choose { options, .. } => {
                let find_by_number = || options.get(line.parse::<usize>().ok()?.checked_sub(1)?);
                match options.iter().find(|option| *option == line).or_else(find_by_number) {
                    Some(option) => Ok(Answer::Text(option.clone())),
                    None => reject_line("Type a number or a name from the list."),
                }
            }
            AnswerType::Text { .. } if line.contains('\x1b') => {
                reject_line("Type it again, without arrow keys.")
            }
            AnswerType::Text { .. } => self.validate_name(line).map(|()| Answer::Text(line.into())),
        }
    }

    /// Parses an answer from the JSON `value`.
    pub fn parse_json(&self, value: &serde_json::Value) -> Result<Answer> {
        let expected = match (&self.form, value.as_bool(), value.as_str()) {
            (AnswerType::Confirm { .. }, Some(is_yes), _) => return Ok(is_yes.into()),
            (AnswerType::Confirm { .. }, ..) => "true or false".to_owned(),
            (AnswerType::Choose { options, .. }, _, Some(text))
                if options.iter().any(|o| o == text) =>
            {
                return Ok(Answer::Text(text.into()));
            }
            (AnswerType::Choose { options, .. }, ..) => format!("one of {options:?}"),
            (AnswerType::Text { .. }, _, Some(text)) => {
                return self.validate_name(text.trim()).map(|()| Answer::Text(text.into()));
            }
            (AnswerType::Text { .. }, ..) => "a string".to_owned(),
        };
        let message = format!("invalid answer {value} to: {}", self.prompt);
        Err(Error::new(ErrorKind::Usage, message, format!("Answer with {expected}.")))
    }
}

impl Answer {
    /// Whether the confirmation was accepted.
    pub fn is_yes(&self) -> bool {
        *self == Self::Yes
    }

    /// The answer as text.
    pub fn into_text(self) -> String {
        match self {
            Self::Yes => "yes".into(),
            Self::No => "no".into(),
            Self::Text(text) => text,
        }
    }
}

impl From<bool> for Answer {
    fn from(is_yes: bool) -> Self {
        if is_yes { Self::Yes } else { Self::No }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn yes_flag_accepts_only_confirmations_that_default_to_yes() {
        assert_eq!(
            Question::confirm("Overwrite?", "--overwrite").get_default_answer(true),
            Ok(Answer::No)
        );
        assert_eq!(
            Question::confirm_default_yes("Write?").get_default_answer(true),
            Ok(Answer::Yes)
        );
        assert_eq!(
            Question::confirm_default_yes("Write?").get_default_answer(false),
            Ok(Answer::No)
        );
    }

    #[test]
    fn unanswered_question_without_default_names_its_flag() {
        let error = Question::text("Name?", "--name").get_default_answer(true).unwrap_err();
        assert_eq!(error.hint, "Pass --name, or run it in a terminal.");
    }

    #[test]
    fn rejects_json_answer_of_wrong_type_or_value() {
        let choice = Question::choose("Which?", "--pick", ["keep", "delete"]);
        assert_eq!(choice.parse_json(&json!("keep")), Ok(Answer::Text("keep".into())));
        assert!(choice.parse_json(&json!("burn")).is_err());
        assert!(
            Question::for_name("rule", NameSyntax::Nested).parse_json(&json!("My Rule")).is_err()
        );
        assert!(Question::confirm("Sure?", "--sure").parse_json(&json!("no")).is_err());
    }
}
