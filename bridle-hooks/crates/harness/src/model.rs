//! The loaded harness of a project.

use super::{Agent, Document, IgnoredFile, Import, Instructions, Rule, Skill};

/// The files of a project that Claude Code loads, and those that it silently ignores.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Harness {
    /// The instruction files, root first.
    pub instructions: Vec<Instructions>,
    /// The rules, root first.
    pub rules: Vec<Rule>,
    /// Every `@path` in the instructions, the rules and the files that they import.
    pub imports: Vec<Import>,
    /// The files that load only through an import.
    pub imported: Vec<Document>,
    /// The agents, from `.claude/agents/`.
    pub agents: Vec<Agent>,
    /// The skills, from `.claude/skills/`.
    pub skills: Vec<Skill>,
    /// The slash commands, from `.claude/commands/`.
    pub commands: Vec<Skill>,
    /// The feature docs, from `.claude/features/`, which are read only on request.
    pub features: Vec<Document>,
    /// `.claude/settings.json` and `.claude/settings.local.json`, if they exist.
    pub settings: Vec<Document>,
    /// The files that do not load.
    pub ignored: Vec<IgnoredFile>,
}

impl Harness {
    /// The rule whose name or path is `name`.
    pub fn find_rule(&self, name: &str) -> Option<&Rule> {
        Rule::find(&self.rules, name)
    }

    /// The rules, then an empty one with a `read_error` for each file or directory of rules that
    /// could not be read, so that its entries are reported as not applied.
    pub fn into_rules_to_enforce(mut self) -> Vec<Rule> {
        for IgnoredFile { path, reason, .. } in self.ignored {
            // Emacs locks a file that is being edited with a dangling symlink, `.#NAME`.
            let is_rule = format!("{path}/").contains(Rule::DIRECTORY) && !path.contains("/.#");
            if is_rule && reason.is_read_error() {
                let read_error = Some(reason.to_string());
                self.rules.push(Rule { read_error, ..Rule::parse(path, "") });
            }
        }
        self.rules
    }

    /// The agent whose `name:` key is `name`.
    pub fn find_agent(&self, name: &str) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.name == name)
    }

    /// The skill that `/name` invokes. Skills take precedence over commands.
    pub fn find_skill(&self, name: &str) -> Option<&Skill> {
        self.skills.iter().chain(&self.commands).find(|skill| skill.name == name)
    }

    /// Every document except the settings, including ignored documents.
    pub fn iter_documents(&self) -> impl Iterator<Item = &Document> {
        (self
            .iter_instructions_and_rules()
            .chain(&self.imported)
            .chain(self.iter_workflows())
            .chain(&self.features))
        .chain(self.ignored.iter().filter_map(|ignored| ignored.document.as_ref()))
    }

    /// The instruction files and the rules.
    pub fn iter_instructions_and_rules(&self) -> impl Iterator<Item = &Document> {
        (self.instructions.iter().map(|file| &file.document))
            .chain(self.rules.iter().map(|rule| &rule.document))
    }

    /// The agents, skills and commands.
    pub fn iter_workflows(&self) -> impl Iterator<Item = &Document> {
        (self.agents.iter().map(|agent| &agent.document))
            .chain(self.skills.iter().chain(&self.commands).map(|skill| &skill.document))
    }
}
