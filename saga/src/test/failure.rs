//! Formats test failure messages.

use std::fmt::{self, Debug};

use pretty_assertions::{Comparison, StrComparison};

use crate::interpreter::{RunContext, SourceLocation};
use crate::sync::lock;
use crate::trace::format_truncated;

/// The number of most recent effects that a failure message lists.
const MAX_LISTED_EFFECTS: usize = 200;

pub(super) struct Failure {
    summary: String,
    diff: Option<String>,
    site: Option<SourceLocation>,
    effects: String,
}

impl Failure {
    pub(super) fn new(headline: impl Into<String>) -> Self {
        Self { summary: headline.into(), diff: None, site: None, effects: String::new() }
    }

    pub(super) fn from_unmocked_call(call: &dyn Debug) -> Self {
        Self::new(format!("no mock matches the call {}", format_truncated(call)))
    }

    pub(super) fn with_diff(self, expected: &dyn Debug, actual: &dyn Debug) -> Self {
        Self { diff: Some(Comparison::new(expected, actual).to_string()), ..self }
    }

    pub(super) fn with_text_diff(self, expected: &str, actual: &str) -> Self {
        Self { diff: Some(StrComparison::new(expected, actual).to_string()), ..self }
    }

    pub(super) fn with_location(self, site: SourceLocation) -> Self {
        Self { site: Some(site), ..self }
    }

    pub(super) fn with_trace(self, trace: &crate::Trace) -> Self {
        Self { effects: format!("{trace:#}"), ..self }
    }

    /// Adds the trace of a run that has not ended.
    pub(super) fn with_current_trace(self, context: &RunContext) -> Self {
        let tracer = context.tracer.as_ref().map(lock);
        match tracer.as_ref().and_then(|tracer| tracer.trace.as_ref()) {
            Some(trace) => self.with_trace(trace),
            None => self,
        }
    }

    #[track_caller]
    pub(super) fn raise(self) -> ! {
        panic!("{self}")
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary)?;
        if let Some(site) = self.site {
            writeln!(f, "  yielded at {site}")?;
        }
        if let Some(diff) = &self.diff {
            write!(f, "\nexpected on the left, yielded on the right\n{diff}")?;
        }
        writeln!(f, "\neffects so far:")?;
        let skipped = self.effects.lines().count().saturating_sub(MAX_LISTED_EFFECTS);
        if skipped > 0 {
            writeln!(f, "  ({skipped} earlier effects omitted)")?;
        }
        self.effects.lines().skip(skipped).try_for_each(|line| writeln!(f, "  {line}"))
    }
}
