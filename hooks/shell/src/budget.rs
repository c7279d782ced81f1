//! The limit on the work of parsing and checking a command line.
//!
//! Variables, loops, braces and wrappers can each multiply the text. Every word is charged, when it
//! is created, to a budget proportional to the input length, so time and memory stay linear. The
//! costs are chosen so that an input without such expansion never exceeds the budget.

use super::{ParseError, Word};

/// The limit is `BASE_LIMIT + LIMIT_PER_BYTE * input length`.
const BASE_LIMIT: usize = 8 << 20;
const LIMIT_PER_BYTE: usize = 24;

/// The cost per byte of expanded text, and of text that is parsed again as shell code.
pub const COPIED_BYTE_COST: usize = 2;
pub const CODE_BYTE_COST: usize = 8;

/// The fixed cost of a word and of a command.
pub const WORD_COST: usize = 28;
pub const COMMAND_COST: usize = 8;

/// Above this total cost, loops are not unrolled and function calls are not inlined.
const MAX_INLINING_COST: usize = 256 << 10;

pub struct Budget {
    spent: usize,
    limit: usize,
}

impl Budget {
    pub fn from_source(line: &str) -> Self {
        Self { spent: 0, limit: BASE_LIMIT + LIMIT_PER_BYTE * line.len() }
    }

    pub fn charge_cost(&mut self, cost: usize) -> Result<(), ParseError> {
        self.spent = self.spent.saturating_add(cost);
        if self.spent <= self.limit { Ok(()) } else { Err(ParseError::TooMuchExpansion) }
    }

    pub fn charge_words(&mut self, words: &[Word]) -> Result<(), ParseError> {
        self.charge_cost(
            words.iter().map(|word| WORD_COST + COPIED_BYTE_COST * word.text.len()).sum(),
        )
    }

    /// Collects `words`, charging for each one before the next is created.
    pub fn collect_words(
        &mut self,
        words: impl Iterator<Item = Word>,
    ) -> Result<Vec<Word>, ParseError> {
        words.map(|word| self.charge_words(std::slice::from_ref(&word)).map(|()| word)).collect()
    }

    /// Whether loops are still unrolled and function calls inlined.
    pub fn allows_inlining(&self) -> bool {
        self.spent < MAX_INLINING_COST
    }
}
