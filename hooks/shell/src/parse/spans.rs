//! The source positions of a script's commands, for a caller that rewrites the script.

use super::{ParseResult, Parser};
use crate::syntax::{CommandKind, Operator, Span, SpanKind, Stage, as_unquoted};

/// Returns the spans of `source` ordered by end offset, except those in command substitutions.
pub fn parse_spans(source: &str) -> ParseResult<Vec<Span>> {
    let mut parser = Parser { spans: Some(Vec::new()), ..Parser::new(source, 0) };
    parser.parse_to_end()?;
    let mut spans = parser.spans.unwrap_or_default();
    for Span { range, .. } in &mut spans {
        *range = source.len() - range.start..source.len() - range.end;
    }
    Ok(spans)
}

impl Parser<'_> {
    /// Records a span that ends at the current position. Offsets count from the end of the input
    /// until [`parse_spans`] converts them.
    pub(super) fn record_span(&mut self, kind: SpanKind, start: usize) {
        if let Some(spans) = self.spans.as_mut().filter(|_| !self.in_substitution) {
            spans.push(Span { kind, range: start..self.rest.len(), depth: self.depth });
        }
    }

    pub(super) fn record_stage(&mut self, stage: &Stage, start: usize) {
        let kind = match stage.operator {
            Operator::Sequence => SpanKind::First,
            Operator::And if self.spans.is_some() && ends_in_jump(stage) => SpanKind::AndJump,
            Operator::And => SpanKind::And,
            Operator::Or => SpanKind::Or,
            Operator::Pipe => SpanKind::Pipe,
        };
        self.record_span(kind, start);
    }
}

fn ends_in_jump(stage: &Stage) -> bool {
    match &stage.kind {
        CommandKind::Simple { words, .. } => {
            let name = words.first().and_then(|word| as_unquoted(word));
            matches!(name, Some("exit" | "return" | "break" | "continue"))
        }
        CommandKind::Group(script) => script.last().is_some_and(ends_in_jump),
        _ => false,
    }
}
