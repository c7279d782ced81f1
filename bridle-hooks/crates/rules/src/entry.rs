//! One item of a rule's `enforce:` list, before compilation.
//!
//! Parsing is strict: an unknown key is an error, since ignoring it would silently change what is
//! enforced.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const KEYS: [&str; 9] =
    ["pattern", "code", "command", "protect", "message", "except", "severity", "bad", "good"];

/// The matcher kind and source of an entry.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Check {
    /// A regex over the text of a file.
    Pattern(String),
    /// An ast-grep pattern over the syntax of a file.
    Code(String),
    /// A regex over each simple command of a shell line.
    Command(String),
    /// A glob of files that the agent may not write.
    Protect(String),
}

impl Check {
    /// The key that introduces this check in frontmatter.
    pub fn key(&self) -> &'static str {
        match self {
            Self::Pattern(_) => "pattern",
            Self::Code(_) => "code",
            Self::Command(_) => "command",
            Self::Protect(_) => "protect",
        }
    }

    /// The regex, code pattern or glob.
    pub fn source(&self) -> &str {
        let (Self::Pattern(source)
        | Self::Code(source)
        | Self::Command(source)
        | Self::Protect(source)) = self;
        source
    }
}

/// The severity of an entry's violations.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Blocks the change.
    #[default]
    Error,
    /// Is reported without blocking.
    Warning,
}

/// A check with its message, exclusions and examples.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The matcher.
    pub check: Check,
    /// The fix to suggest. Defaults to the rule's description.
    pub message: Option<String>,
    /// Globs of excluded files.
    pub except: Vec<String>,
    /// Whether a violation blocks the edit.
    pub severity: Level,
    /// Examples that must match.
    pub bad: Vec<String>,
    /// Examples that must not match.
    pub good: Vec<String>,
}

/// An error in parsing an [`Entry`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message describes its variant")]
pub enum EntryError {
    #[error("the entry is not a mapping; write it as `- pattern: '...'`")]
    NotAMapping,
    #[error("the entry has no check; add one of `pattern`, `code`, `command` or `protect`")]
    NoCheck,
    #[error("the entry has both `{0}` and `{1}`; split it into two entries")]
    TwoChecks(&'static str, &'static str),
    #[error("`{0}` is not a key of an entry; use one of {keys}", keys = KEYS.join(", "))]
    UnknownKey(String),
    #[error("`{0}` must be a string; put the value in single quotes")]
    NotAString(String),
    #[error("`{0}` is empty; set a value or remove the entry")]
    Empty(&'static str),
    #[error("in double quotes YAML reads `\\b` as a backspace; put the `{0}` in single quotes")]
    Backspace(&'static str),
    #[error("`severity` must be `error` or `warning`")]
    Severity,
}

impl Entry {
    /// An entry with severity `error`, and no message, exclusions or examples.
    pub fn new(check: Check) -> Self {
        Self {
            check,
            message: None,
            except: Vec::new(),
            severity: Level::Error,
            bad: Vec::new(),
            good: Vec::new(),
        }
    }

    /// Whether an entry can have `key`.
    pub(crate) fn is_key(key: &str) -> bool {
        KEYS.contains(&key)
    }

    /// Adds the exceptions and examples of `update`, and takes its severity and any message.
    pub fn merge(&mut self, update: &Self) {
        let lists = [
            (&mut self.except, &update.except),
            (&mut self.bad, &update.bad),
            (&mut self.good, &update.good),
        ];
        for (list, additions) in lists {
            for addition in additions {
                if !list.contains(addition) {
                    list.push(addition.clone());
                }
            }
        }
        self.message = update.message.clone().or(self.message.take());
        self.severity = update.severity;
    }

    /// Parses one item of `enforce:`.
    pub fn from_value(value: &Value) -> Result<Self, EntryError> {
        let fields = value.as_object().ok_or(EntryError::NotAMapping)?;
        if let Some(key) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(EntryError::UnknownKey(key.clone()));
        }
        let get_optional = |key| fields.get(key).filter(|value| !value.is_null());
        let parse_list = |key| {
            as_list(get_optional(key))
                .iter()
                .map(|item| parse_string(key, item))
                .collect::<Result<_, _>>()
        };
        let severity = get_optional("severity")
            .map(Level::deserialize)
            .transpose()
            .map_err(|_| EntryError::Severity)?;
        Ok(Self {
            check: parse_check(fields)?,
            message: get_optional("message")
                .map(|value| parse_string("message", value))
                .transpose()?,
            except: parse_list("except")?,
            severity: severity.unwrap_or_default(),
            bad: parse_list("bad")?,
            good: parse_list("good")?,
        })
    }

    /// The entry as frontmatter, with the check first and default values omitted.
    pub fn to_value(&self) -> Value {
        let to_list = |items: &[String]| (!items.is_empty()).then(|| Value::from(items));
        let fields = [
            (self.check.key(), Some(self.check.source().into())),
            ("message", self.message.as_deref().map(Value::from)),
            ("except", to_list(&self.except)),
            ("severity", (self.severity == Level::Warning).then(|| "warning".into())),
            ("bad", to_list(&self.bad)),
            ("good", to_list(&self.good)),
        ];
        fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }
}

/// The items of a YAML list. Any other non-null `value` is treated as a single-item list.
pub fn as_list(value: Option<&Value>) -> &[Value] {
    match value {
        None | Some(Value::Null) => &[],
        Some(Value::Array(items)) => items,
        Some(item) => std::slice::from_ref(item),
    }
}

fn parse_string(key: &str, value: &Value) -> Result<String, EntryError> {
    value.as_str().map(str::to_owned).ok_or_else(|| EntryError::NotAString(key.to_owned()))
}

fn parse_check(fields: &Map<String, Value>) -> Result<Check, EntryError> {
    let mut checks = fields.iter().filter_map(|(key, value)| {
        let check: fn(String) -> Check = match key.as_str() {
            "pattern" => Check::Pattern,
            "code" => Check::Code,
            "command" => Check::Command,
            "protect" => Check::Protect,
            _ => return None,
        };
        Some(parse_string(key, value).map(check))
    });
    let check = checks.next().ok_or(EntryError::NoCheck)??;
    match checks.next().transpose()? {
        Some(second) => Err(EntryError::TwoChecks(check.key(), second.key())),
        None if check.source().is_empty() => Err(EntryError::Empty(check.key())),
        None if check.source().contains('\u{8}') => Err(EntryError::Backspace(check.key())),
        None => Ok(check),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn entry_round_trips_through_json() {
        let value = json!({
            "code": "f($$$)", "message": "No.", "except": ["a"], "severity": "warning", "bad": ["f()"], "good": ["g()"]
        });
        assert_eq!(Entry::from_value(&value).unwrap().to_value().to_string(), value.to_string());
        assert_eq!(Entry::new(Check::Protect("a".into())).to_value(), json!({"protect": "a"}));
    }

    #[test]
    fn scalar_parses_as_single_item_list() {
        let entry =
            Entry::from_value(&json!({"pattern": "x", "except": "*.md", "bad": "x", "good": null}))
                .unwrap();
        assert_eq!(
            (entry.except, entry.bad, entry.good),
            (vec!["*.md".into()], vec!["x".into()], vec![])
        );
    }

    #[test]
    fn each_malformed_entry_has_a_distinct_error() {
        for (value, error) in [
            (json!("x"), EntryError::NotAMapping),
            (json!({"message": "x"}), EntryError::NoCheck),
            (json!({"pattern": "x", "code": "y"}), EntryError::TwoChecks("pattern", "code")),
            (json!({"pattern": "x", "excpet": "y"}), EntryError::UnknownKey("excpet".into())),
            (json!({"pattern": ["x"]}), EntryError::NotAString("pattern".into())),
            (json!({"pattern": "x", "bad": [{"a": "b"}]}), EntryError::NotAString("bad".into())),
            (json!({"pattern": "\u{8}x"}), EntryError::Backspace("pattern")),
            (json!({"protect": ""}), EntryError::Empty("protect")),
            (json!({"pattern": "x", "severity": "high"}), EntryError::Severity),
        ] {
            assert_eq!(Entry::from_value(&value), Err(error));
        }
    }
}
