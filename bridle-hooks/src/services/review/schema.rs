//! The output schema of a review task. The doc comments on the types are sent to the model.

use bridle_core::finding::{Finding, FindingKind, Severity};
use schemars::JsonSchema;
use serde::Deserialize;

/// The result of a review.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct ReviewOutput {
    /// Most important first. Empty if nothing qualifies.
    pub findings: Vec<AgentFinding>,
}

/// One defect.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
pub struct AgentFinding {
    severity: AgentSeverity,
    /// The path relative to the project root.
    file: String,
    /// The 1-based line number in the current file.
    line: usize,
    /// What fails, and under which conditions.
    message: String,
    /// The smallest change that fixes the defect.
    fix: Option<String>,
    /// The name of the violated project rule, if any.
    rule: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum AgentSeverity {
    Blocker,
    Major,
    Minor,
}

impl AgentFinding {
    /// The path as reported by the agent, before resolution.
    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub(super) fn into_finding(self, kind: FindingKind, agent: &str) -> Finding {
        let severity = match self.severity {
            AgentSeverity::Blocker => Severity::Blocker,
            AgentSeverity::Major => Severity::Major,
            AgentSeverity::Minor => Severity::Minor,
        };
        let finding = Finding::new(kind, severity, self.file, self.line, self.message.trim());
        let filter_blank = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        Finding {
            rule: filter_blank(self.rule),
            hint: filter_blank(self.fix),
            agents: vec![agent.to_owned()],
            ..finding
        }
    }
}
