//! Parsing a file within a budget.
//!
//! tree-sitter is linear on valid code, but can take minutes on other text, by running error
//! recovery at each token or rescanning to the end of the file from each token. The budget counts
//! both kinds of work, so the result is the same on every machine.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use tree_sitter::{ParseOptions, ParseState, Parser};

use super::language::Language;
use super::tree::Tree;

/// The limit on progress callbacks during error recovery. The parser calls back every 100 steps.
const MAX_ERROR_CALLBACKS: usize = 500;
/// The input is supplied in chunks, so that rescanned bytes can be counted.
const CHUNK_BYTES: usize = 4096;
/// Valid code is read about twice. The limit is this many passes plus [`EXTRA_READ_BYTES`].
const MAX_READ_PASSES: usize = 8;
const EXTRA_READ_BYTES: usize = 64 << 20;
/// A fallback for work that the parser does not report.
const PARSE_TIMEOUT: Duration = Duration::from_secs(20);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Parsing exceeded the budget and was cancelled.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct OverBudget;

#[expect(clippy::disallowed_methods, reason = "only a deadline can stop a stalled parser")]
pub(super) fn parse(source: &str, language: Language) -> Result<Tree, OverBudget> {
    // bridle:allow no-io because the timeout cancels a parse that stays within the step limits
    let (lang, started) = (language.grammar(), Instant::now());
    let is_over_budget = Cell::new(false);
    let mut bytes_left = MAX_READ_PASSES * source.len() + EXTRA_READ_BYTES;
    let mut read_chunk = |offset: usize, _| {
        let rest = source.as_bytes().get(offset..).unwrap_or_default();
        let chunk = &rest[..rest.len().min(CHUNK_BYTES)];
        bytes_left = bytes_left.saturating_sub(chunk.len());
        is_over_budget.set(is_over_budget.get() || bytes_left == 0);
        // End of input stops a long token immediately; the next callback may be 100 tokens away.
        if is_over_budget.get() { &[][..] } else { chunk }
    };
    let mut error_callback_count = 0;
    let mut check_progress = |state: &ParseState| {
        error_callback_count += usize::from(state.has_error());
        if error_callback_count > MAX_ERROR_CALLBACKS || started.elapsed() > PARSE_TIMEOUT {
            is_over_budget.set(true);
        }
        if is_over_budget.get() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        // This also resets the state of a cancelled parse.
        parser.set_language(&lang.get_ts_language()).ok()?;
        let options = ParseOptions::new().progress_callback(&mut check_progress);
        parser.parse_with_options(&mut read_chunk, None, Some(options))
    });
    let tree = tree.filter(|_| !is_over_budget.get()).ok_or(OverBudget)?;
    Ok(Tree::doc(StrDoc { src: source.to_owned(), lang, tree }))
}
