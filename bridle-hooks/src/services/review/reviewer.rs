//! The built-in reviewers and their prompts.

use bridle_harness::Agent;

use super::{ReviewChunks, ReviewOutput};
use crate::services::agent::task::Task;

/// The reporting instructions, appended to every prompt whose output has [`super::AgentFinding`]s.
pub const REPORTING_INSTRUCTIONS: &str = include_str!("prompts/reporting.md");

/// Creates a task that returns a list of findings. Each finding is tagged with `label`.
pub fn create_task(label: impl Into<String>, instructions: impl AsRef<str>) -> Task {
    let instructions = instructions.as_ref().trim_end();
    Task::new::<ReviewOutput>(
        label,
        format!("{instructions}\n\n{REPORTING_INSTRUCTIONS}\nChange no file."),
    )
}

/// Whether `agent` has no write scope, and its name, description or role starts with "review".
pub fn is_reviewer(agent: &Agent) -> bool {
    let is_review_text = |text: &str| text.to_lowercase().starts_with("review");
    agent.scope.is_none()
        && (agent.name.split(['-', '_', ' ']).any(is_review_text)
            || is_review_text(&agent.description)
            || agent.frontmatter.get_str("role").is_some_and(is_review_text))
}

/// An agent name and its review instructions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Reviewer<'a> {
    /// If the project defines an agent with this name, that agent runs the tasks.
    pub name: &'a str,
    instructions: &'static str,
}

impl<'a> Reviewer<'a> {
    /// Reviews correctness.
    pub const FUNCTIONAL: Self =
        Self { name: "review-functional", instructions: include_str!("prompts/functional.md") };
    /// Reviews for vulnerabilities.
    pub const SECURITY: Self =
        Self { name: "review-security", instructions: include_str!("prompts/security.md") };
    /// Reviews for refactoring opportunities.
    pub const SMELLS: Self =
        Self { name: "refactor-changes", instructions: include_str!("prompts/smells.md") };

    /// The built-in reviewer called `name`, or else a generic one that defers to the agent's own
    /// file.
    pub fn from_name(name: &'a str) -> Self {
        let built_ins = [Self::FUNCTIONAL, Self::SECURITY, Self::SMELLS];
        let built_in = built_ins.into_iter().find(|reviewer| reviewer.name == name);
        built_in.unwrap_or(Self { name, instructions: include_str!("prompts/specialty.md") })
    }

    /// Creates one task per chunk. `is_in_project` is whether the project defines this agent.
    pub fn create_tasks(self, chunks: &ReviewChunks, is_in_project: bool) -> Vec<Task> {
        let tasks =
            chunks.build_prompts(self.instructions).map(|prompt| create_task(self.name, prompt));
        tasks.map(|task| if is_in_project { task.with_agent(self.name) } else { task }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uses_project_agent_if_defined() {
        let mut chunks = ReviewChunks::default();
        chunks.add_file("a.rs", "fn a() {}");
        let get_agent =
            |is_in_project| Reviewer::SECURITY.create_tasks(&chunks, is_in_project).remove(0).agent;
        assert_eq!(get_agent(true).as_deref(), Some("review-security"));
        assert_eq!(get_agent(false), None);
    }
}
