//! Discovers agents, skills, commands and feature docs, whose symlinks may resolve to any path.

use std::collections::{HashMap, HashSet};

use super::walk::SymlinkPolicy;
use super::{Loader, iter_bases};
use crate::{Agent, DirectoryEntry, IgnoreReason, IgnoredFile, Scope, Skill};

const AGENTS_DIRECTORY: &str = ".claude/agents";
const COMMANDS_DIRECTORY: &str = ".claude/commands";
const SKILL_FILE: &str = "SKILL.md";

impl Loader<'_> {
    /// Loads the agent whose `name:` key is `name`, and nothing else.
    pub fn load_agent(mut self, name: &str) -> Option<Agent> {
        let files = self.list_markdown_files(AGENTS_DIRECTORY, SymlinkPolicy::Anywhere);
        // Reverse order selects the same agent among duplicates as a full load does.
        (files.iter().rev())
            .filter_map(|file| Agent::new(self.load_document(file)?).ok())
            .find(|agent| agent.name == name)
    }

    pub(super) fn load_workflows(&mut self, nested: &[String]) {
        self.load_agents();
        for base in iter_bases(nested) {
            self.load_skills(base);
        }
        self.load_commands();
        for file in self.list_files(".claude/features", SymlinkPolicy::Anywhere, |_, _| true) {
            if file.path.ends_with(".md") {
                let document = self.load_document(&file);
                self.harness.features.extend(document);
            }
        }
    }

    fn load_agents(&mut self) {
        let mut paths_by_name = HashMap::<String, String>::new();
        for file in self.list_markdown_files(AGENTS_DIRECTORY, SymlinkPolicy::Anywhere).iter().rev()
        {
            match self.load_document(file).map(Agent::new) {
                Some(Ok(agent)) => match paths_by_name.get(&agent.name).cloned() {
                    Some(by) => self.record_ignored(IgnoredFile::from_document(
                        agent.document,
                        IgnoreReason::Shadowed { by },
                    )),
                    None => {
                        paths_by_name.insert(agent.name.clone(), agent.path.clone());
                        self.harness.agents.push(agent);
                    }
                },
                Some(Err(ignored)) => self.record_ignored(*ignored),
                None => {}
            }
        }
        self.harness.agents.reverse();
    }

    fn load_skills(&mut self, base: &str) {
        let dir = format!("{base}.claude/skills");
        // A skill's subdirectories contain only its resources, and may be large.
        let should_descend = |path: &str, entries: &[DirectoryEntry]| {
            let depth = path[dir.len()..].matches('/').count();
            depth == 0 || (depth < 3 && !entries.iter().any(|entry| entry.name == SKILL_FILE))
        };
        for file in self.list_files(&dir, SymlinkPolicy::Anywhere, should_descend) {
            let parts: Vec<&str> = file.path[dir.len() + 1..].split('/').collect();
            match parts[..] {
                [name, SKILL_FILE] => {
                    let Some(document) = self.load_document(&file) else { continue };
                    let scope =
                        Scope::from_paths(document.frontmatter.get("paths")).with_base(base);
                    self.harness.skills.push(Skill { name: name.to_owned(), scope, document });
                }
                [name] if name.ends_with(".md") && !name.eq_ignore_ascii_case("README.md") => {
                    self.reject_file(&file, IgnoreReason::FlatSkill);
                }
                [_, name] if name.eq_ignore_ascii_case(SKILL_FILE) => {
                    self.reject_file(&file, IgnoreReason::MisnamedSkill)
                }
                [_, _, .., SKILL_FILE] => self.reject_file(&file, IgnoreReason::DeepSkill),
                _ => {}
            }
        }
    }

    fn load_commands(&mut self) {
        let files = self.list_markdown_files(COMMANDS_DIRECTORY, SymlinkPolicy::Anywhere);
        // A directory that contains a SKILL.md is one command; its other files are not commands.
        let skill_dirs: HashSet<&str> = (files.iter())
            .filter_map(|file| file.path.strip_suffix("/SKILL.md"))
            .filter(|dir| *dir != COMMANDS_DIRECTORY)
            .collect();
        for file in &files {
            let stem = match file.path.rsplit_once('/') {
                Some((dir, SKILL_FILE)) if skill_dirs.contains(dir) => dir,
                Some((dir, _)) if skill_dirs.contains(dir) => continue,
                _ => &file.path[..file.path.len() - ".md".len()],
            };
            let name = stem[COMMANDS_DIRECTORY.len() + 1..].replace('/', ":");
            let skill = (self.harness.skills.iter())
                .find(|skill| skill.name == name && skill.scope.base().is_empty());
            if let Some(by) = skill.map(|skill| skill.path.clone()) {
                self.reject_file(file, IgnoreReason::Shadowed { by });
            } else if let Some(document) = self.load_document(file) {
                self.harness.commands.push(Skill {
                    name,
                    scope: Scope::new_unrestricted(),
                    document,
                });
            }
        }
    }
}
