//! Word expansion. Command substitutions are walked as they are encountered.

use std::path::Path;

use super::{InheritedState, WalkResult, Walker};
use crate::budget::{self, Budget};
use crate::glob::has_wildcard;
use crate::syntax::{RawWord, Stage, WordPart};
use crate::{Channel, Output, Word};

/// Accumulates the arguments that expansion produces.
struct FieldBuilder {
    words: Vec<Word>,
    /// Whether the next part is appended to the last word.
    is_open: bool,
}

impl FieldBuilder {
    fn with_capacity(count: usize) -> Self {
        Self { words: Vec::with_capacity(count), is_open: false }
    }

    fn append_word(&mut self, word: Word, budget: &mut Budget) -> WalkResult<()> {
        let cost = 1 + budget::COPIED_BYTE_COST * word.text.len();
        budget.charge_cost(if self.is_open { cost } else { cost + budget::WORD_COST })?;
        match self.words.last_mut() {
            Some(open) if self.is_open => open.push(&word),
            _ => self.words.push(word),
        }
        self.is_open = true;
        Ok(())
    }

    /// Appends the first word of `value` to the open field, and starts a field for each later word.
    fn append_value(
        &mut self,
        value: &[Word],
        splits: bool,
        budget: &mut Budget,
    ) -> WalkResult<()> {
        for (index, word) in value.iter().enumerate() {
            self.is_open &= index == 0;
            if !splits {
                self.append_word(word.clone(), budget)?;
                continue;
            }
            // Whitespace produces no field, but scanning it takes time.
            budget.charge_cost(1 + word.text.len())?;
            self.is_open &= !word.text.starts_with(|c: char| c.is_ascii_whitespace());
            for (index, field) in word.split_fields().enumerate() {
                self.is_open &= index == 0;
                self.append_word(field, budget)?;
            }
        }
        Ok(())
    }
}

impl Walker<'_> {
    pub(super) fn expand_words(
        &mut self,
        raw_words: &[RawWord],
        inherited: &InheritedState,
    ) -> WalkResult<Vec<Word>> {
        let mut fields = FieldBuilder::with_capacity(raw_words.len());
        for raw in raw_words {
            // The arguments of these builtins are assignments, which are not split.
            let is_declaration = fields.words.first().is_some_and(|first| {
                matches!(first.text.as_str(), "export" | "local" | "declare" | "readonly")
            });
            let start = fields.words.len();
            self.expand_parts(raw, inherited, !is_declaration, &mut fields)?;
            let is_braced =
                |part: &WordPart| matches!(part, WordPart::Unquoted(it) if it.contains(','));
            if !is_declaration && raw.iter().any(is_braced) {
                let braced = fields.words.split_off(start);
                let alternatives = braced.iter().flat_map(Word::expand_braces);
                fields.words.extend(self.budget.collect_words(alternatives)?);
            }
        }
        Ok(fields.words)
    }

    /// Expands `raw` without field splitting. Only an array yields more than one word.
    pub(super) fn expand_unsplit(
        &mut self,
        raw: &[WordPart],
        inherited: &InheritedState,
    ) -> WalkResult<Vec<Word>> {
        let mut fields = FieldBuilder::with_capacity(1);
        self.expand_parts(raw, inherited, false, &mut fields)?;
        Ok(fields.words)
    }

    pub(super) fn expand_to_word(
        &mut self,
        raw: &[WordPart],
        inherited: &InheritedState,
    ) -> WalkResult<Word> {
        Ok(Word::join(&self.expand_unsplit(raw, inherited)?, " "))
    }

    fn expand_parts(
        &mut self,
        raw: &[WordPart],
        inherited: &InheritedState,
        splits: bool,
        fields: &mut FieldBuilder,
    ) -> WalkResult<()> {
        fields.is_open = false;
        for (index, part) in raw.iter().enumerate() {
            let word = match part {
                WordPart::Unquoted(text) => {
                    let expanded = if index == 0 { self.expand_tilde(text) } else { None };
                    let word = expanded.unwrap_or_else(|| Word::from_literal(text.clone()));
                    word.with_glob(has_wildcard(text))
                }
                WordPart::Quoted(text) => Word::from_literal(text.clone()),
                WordPart::Variable { name, quoted, default } => {
                    let default = default.as_ref().map(|raw| self.expand_unsplit(raw, inherited));
                    let Some(value) = self.shell.get_variable_or(name, default.transpose()?) else {
                        fields.append_word(Word::from_unknown_variable(name), &mut self.budget)?;
                        continue;
                    };
                    // An array may hold the successive values of a loop variable. Concatenating all
                    // of them with other text would produce words that no iteration does.
                    let count = if raw.len() > 1 { value.len().min(1) } else { value.len() };
                    fields.append_value(&value[..count], splits && !quoted, &mut self.budget)?;
                    continue;
                }
                WordPart::Substitution { script, quoted } => {
                    let channel = self.capture_output(script, inherited)?;
                    if let Some(lines) = self.outputs.get_channel_lines(channel) {
                        fields.append_value(lines, splits && !quoted, &mut self.budget)?;
                        continue;
                    }
                    Word::from_channel(Some(channel))
                }
                WordPart::Process(script) => {
                    Word::from_channel(Some(self.capture_output(script, inherited)?))
                }
                WordPart::Opaque(inner) => {
                    self.expand_unsplit(inner, inherited)?;
                    Word::from_channel(None)
                }
            };
            fields.append_word(word, &mut self.budget)?;
        }
        // A quoted empty substitution is an empty word, whereas an empty array is no word.
        if !fields.is_open && matches!(raw, [WordPart::Substitution { quoted: true, .. }]) {
            fields.append_word(Word::from_literal(""), &mut self.budget)?;
        }
        Ok(())
    }

    /// Walks `script` in a subshell whose output goes to a new channel.
    fn capture_output(
        &mut self,
        script: &[Stage],
        inherited: &InheritedState,
    ) -> WalkResult<Channel> {
        let channel = self.outputs.open_channel();
        let inherited = InheritedState {
            output: Output::Channel(channel),
            is_tested: true,
            ..inherited.clone()
        };
        self.with_subshell(|walker| walker.walk_block(script, &inherited))?;
        Ok(channel)
    }

    fn expand_tilde(&self, text: &str) -> Option<Word> {
        let text = text.strip_prefix('~')?;
        let (user, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        let mut word =
            self.shell.get_directory_variable(if user == "+" { "PWD" } else { "HOME" })?;
        if !matches!(user, "" | "+") && word.file_name() != user {
            word =
                Word::from_path(&Path::new(if user == "root" { "/" } else { "/home" }).join(user));
        }
        word.text.push_str(rest);
        Some(word)
    }
}
