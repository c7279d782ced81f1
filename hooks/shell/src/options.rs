//! Splits arguments into options and operands, as `getopt` does.
//!
//! The caller lists the options that take a value in `value_options`, so that a value is never
//! parsed as an option or an operand. `-u?` in that list takes only an attached value (`-uno`).

use std::cell::OnceCell;
use std::ops::BitOr;
use std::slice::Iter;

use compact_str::format_compact;

use super::{NameSet, Word};

/// The options and operands of one command.
#[derive(Debug, Default)]
pub struct Options<'a> {
    parsed: Vec<ParsedOption<'a>>,
    /// The arguments that are neither options nor option values.
    pub operands: Vec<&'a Word>,
    /// The number of operands before `--`, if `--` is present.
    pub separator_index: Option<usize>,
}

#[derive(Debug)]
struct ParsedOption<'a> {
    /// A long option with its dashes, or a cluster of short options without the dash.
    name: &'a str,
    value: Option<Word>,
}

impl ParsedOption<'_> {
    fn has_name(&self, option: &str) -> bool {
        match option.as_bytes() {
            [b'-', letter] => !self.name.starts_with('-') && self.name.as_bytes().contains(letter),
            _ => self.name == option,
        }
    }

    fn is_abbreviation_of(&self, option: &str) -> bool {
        let is_long = self.name.len() > 2 && self.name.starts_with('-');
        self.has_name(option) || is_long && option.starts_with(self.name)
    }
}

/// The options that take a value.
struct ValueOptions {
    names: NameSet,
    /// A bit mask of the short options, indexed by ASCII code.
    short_mask: OnceCell<u128>,
}

impl ValueOptions {
    fn new(names: &'static str) -> Self {
        Self { names: NameSet(names), short_mask: OnceCell::new() }
    }

    fn get_short_mask(&self) -> u128 {
        let to_bit = |option: &str| match option.as_bytes() {
            [b'-', letter] | [b'-', letter, b'?'] => 1_u128 << letter,
            _ => 0,
        };
        *self.short_mask.get_or_init(|| self.names.iter().map(to_bit).fold(0, BitOr::bitor))
    }
}

impl<'a> Options<'a> {
    /// Parses `args`, in which options and operands may be interleaved.
    pub fn parse(args: &'a [Word], value_options: &'static str) -> Self {
        let mut options = Self::default();
        let (mut rest, value_options) = (args, ValueOptions::new(value_options));
        loop {
            rest = options.consume_options(rest, &value_options);
            match rest.split_first() {
                Some((operand, after)) if options.separator_index.is_none() => {
                    options.operands.push(operand);
                    rest = after;
                }
                _ => break,
            }
        }
        options.operands.extend(rest);
        options
    }

    /// Parses the options before the first operand, and returns them with the remaining words.
    pub fn parse_leading(args: &'a [Word], value_options: &'static str) -> (Self, &'a [Word]) {
        let mut options = Self::default();
        let rest = options.consume_options(args, &ValueOptions::new(value_options));
        (options, rest)
    }

    fn consume_options(&mut self, args: &'a [Word], value_options: &ValueOptions) -> &'a [Word] {
        let mut rest = args.iter();
        while let Some(word) = rest.as_slice().first() {
            let text = word.text.as_str();
            if !text.starts_with('-') || text == "-" {
                break;
            }
            rest.next();
            if text == "--" {
                self.separator_index = Some(self.operands.len());
                break;
            }
            if !text.ends_with('?') && value_options.names.contains(text) {
                let name = if text.len() == 2 { &text[1..] } else { text };
                self.parsed.push(ParsedOption { name, value: rest.next().cloned() });
            } else if !text.starts_with("--") {
                self.parse_cluster(word, value_options, &mut rest);
            } else if let Some((name, value)) = text.split_once('=') {
                self.parsed.push(ParsedOption { name, value: Some(word.with_text(value)) });
            } else {
                self.parsed.push(ParsedOption { name: text, value: None });
            }
        }
        rest.as_slice()
    }

    fn parse_cluster(
        &mut self,
        word: &'a Word,
        value_options: &ValueOptions,
        rest: &mut Iter<'a, Word>,
    ) {
        let (letters, mask) = (&word.text[1..], value_options.get_short_mask());
        let value_option_index =
            letters.bytes().position(|byte| byte.is_ascii() && mask >> byte & 1 == 1);
        let (flags, tail) = letters.split_at(value_option_index.unwrap_or(letters.len()));
        self.parsed
            .extend((!flags.is_empty()).then_some(ParsedOption { name: flags, value: None }));
        if let Some((name, attached)) = tail.split_at_checked(1) {
            let is_next =
                attached.is_empty() && value_options.names.contains(&format_compact!("-{name}"));
            let value = if is_next { rest.next().cloned() } else { Some(word.with_text(attached)) };
            self.parsed.push(ParsedOption { name, value });
        }
    }

    /// Returns the index of the last option that matches one of `names` under `is_match`.
    fn find_last_index(
        &self,
        names: &'static str,
        is_match: fn(&ParsedOption<'a>, &str) -> bool,
    ) -> Option<usize> {
        if self.parsed.is_empty() {
            return None;
        }
        let find_index = |option| self.parsed.iter().rposition(|parsed| is_match(parsed, option));
        NameSet(names).iter().filter_map(find_index).max()
    }

    /// Whether one of `names` is present.
    pub fn contains(&self, names: &'static str) -> bool {
        self.find_last_index(names, ParsedOption::has_name).is_some()
    }

    /// Whether one of `names` is present, in full or as a prefix, which git and GNU tools accept.
    pub fn contains_abbreviated(&self, names: &'static str) -> bool {
        self.find_last_index(names, ParsedOption::is_abbreviation_of).is_some()
    }

    /// Whether one of `names`, possibly abbreviated, is present with no later `negation`.
    pub fn is_enabled(&self, names: &'static str, negation: &'static str) -> bool {
        self.find_last_index(names, ParsedOption::is_abbreviation_of)
            > self.find_last_index(negation, ParsedOption::has_name)
    }

    /// Returns the values of the options in `names`, in order.
    pub fn get_values(&self, names: &'static str) -> impl Iterator<Item = &Word> {
        self.get_entries(names).map(|(_, value)| value)
    }

    /// Returns the name and value of each option in `names`, in order.
    pub fn get_entries(&self, names: &'static str) -> impl Iterator<Item = (&'static str, &Word)> {
        self.parsed.iter().filter_map(move |parsed| {
            NameSet(names).iter().find(|option| parsed.has_name(option)).zip(parsed.value.as_ref())
        })
    }

    /// Counts the occurrences of the flag with the given `short` letter or `long` name.
    pub fn count_flag(&self, short: u8, long: &str) -> usize {
        let count_in_option = |parsed: &ParsedOption| match parsed.name.starts_with('-') {
            true => usize::from(parsed.name == long),
            false => parsed.name.matches(char::from(short)).count(),
        };
        self.parsed.iter().map(count_in_option).sum()
    }

    /// Returns the last value of any option in `names`.
    pub fn get_value(&self, names: &'static str) -> Option<&Word> {
        self.get_values(names).last()
    }

    /// Returns the text of the operand at `index`, or `""` if there is none.
    pub fn get_operand(&self, index: usize) -> &'a str {
        self.operands.get(index).map_or("", |word| word.text.as_str())
    }

    /// Returns the operands starting at `index`.
    pub fn get_operands_from(&self, index: usize) -> &[&'a Word] {
        self.operands.get(index..).unwrap_or_default()
    }
}
