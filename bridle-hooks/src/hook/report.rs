//! The findings for one tool call, and their conversion to a hook response.

use bridle_core::secret::redact;
use bridle_guards::{Decision, GuardFinding};
use hooks::{Answer, PreSkillShellCommandAnswer, PreToolUseAnswer};

use super::notices::attach_notices;

/// The result of checking one tool call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct GuardReport {
    pub findings: Vec<GuardFinding>,
    /// Messages for the user only, such as invalid rules. The model does not receive them.
    pub notices: Vec<String>,
}

impl GuardReport {
    pub(super) fn from_findings(findings: impl IntoIterator<Item = GuardFinding>) -> Self {
        Self { findings: Vec::from_iter(findings), notices: Vec::new() }
    }

    /// The most severe decision among the findings.
    pub fn get_decision(&self) -> Option<Decision> {
        self.findings.iter().map(|finding| finding.decision).max()
    }

    fn format_reasons(&self, is_selected: impl Fn(Decision) -> bool) -> String {
        let selected = self.findings.iter().filter(|finding| is_selected(finding.decision));
        redact(&selected.map(GuardFinding::to_string).collect::<Vec<_>>().join("\n\n")).into_owned()
    }

    pub(super) fn to_tool_answer(&self) -> PreToolUseAnswer {
        let reasons = self.format_reasons(|decision| decision > Decision::Warn);
        let mut answer = match self.get_decision() {
            Some(Decision::Deny) => Answer::deny(reasons),
            Some(Decision::Ask) => Answer::ask(reasons),
            Some(Decision::Warn) | None => Answer::no_opinion(),
        };
        let warnings = self.format_reasons(|decision| decision == Decision::Warn);
        if !warnings.is_empty() {
            answer = answer.with_context(warnings);
        }
        attach_notices(answer, &self.notices)
    }

    /// A command embedded in a skill cannot prompt for confirmation, so `Ask` also denies it.
    pub(super) fn to_skill_answer(&self) -> PreSkillShellCommandAnswer {
        let reasons = self.format_reasons(|decision| decision > Decision::Warn);
        let answer = if reasons.is_empty() { Answer::no_opinion() } else { Answer::deny(reasons) };
        attach_notices(answer, &self.notices)
    }
}
