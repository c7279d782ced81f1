//! Computes which files enter the model's context, and when.
//!
//! Each file loads once, at the earliest event that requires it.

use std::collections::{HashMap, HashSet, VecDeque};

use serde::Serialize;

use super::imports::MAX_IMPORT_DEPTH;
use super::{Document, Harness, ImportOutcome, Scope};

/// The event that loads a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LoadTrigger {
    /// At the start of every session.
    Always,
    /// When Claude first reads, writes or edits a file in its scope.
    OnTouch,
}

/// The role of a file in the harness.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ContextItemKind {
    /// `CLAUDE.md`, `CLAUDE.local.md` or `AGENTS.md`.
    Instructions,
    /// A file in `.claude/rules/`.
    Rule,
    /// The target of an `@path` import.
    Import,
    /// An agent. Only its listing line loads until it is invoked.
    Agent,
    /// A skill. Only its listing line loads until it is invoked.
    Skill,
    /// A slash command. Only its listing line loads until it is invoked.
    Command,
}

/// One item of the model's context.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ContextItem {
    /// The source file.
    pub path: String,
    /// The event that loads the item.
    pub when: LoadTrigger,
    /// The character count, excluding the heading that Claude Code adds to each file.
    pub chars: usize,
    /// The role of the source file.
    pub kind: ContextItemKind,
    /// A short explanation of why the item loads.
    pub why: String,
}

impl Harness {
    /// The items that load at the start of a session in the root, or on access to `touched`.
    pub fn list_context_items(&self, touched: &[String]) -> Vec<ContextItem> {
        let mut builder = ContextBuilder::new(self, touched);
        for when in [LoadTrigger::Always, LoadTrigger::OnTouch] {
            for file in &self.instructions {
                builder.add_with_imports(file, ContextItemKind::Instructions, &file.base, when);
            }
            for rule in &self.rules {
                builder.add_with_imports(rule, ContextItemKind::Rule, rule.scope.base(), when);
            }
        }
        let mut loaded = builder.items;
        loaded.extend(self.build_listings(touched));
        loaded.retain(|item| item.chars > 0);
        loaded.sort_by_key(|item| item.when);
        loaded
    }

    fn build_listings(&self, touched: &[String]) -> impl Iterator<Item = ContextItem> {
        let build_item = |document: &Document, kind, when, line: String| ContextItem {
            path: document.path.clone(),
            when,
            chars: line.chars().count(),
            kind,
            why: "its description is listed".to_owned(),
        };
        let agents = (self.agents.iter()).map(move |agent| {
            build_item(agent, ContextItemKind::Agent, LoadTrigger::Always, agent.format_listing())
        });
        let skills = (self.skills.iter().map(|skill| (skill, ContextItemKind::Skill)))
            .chain(self.commands.iter().map(|command| (command, ContextItemKind::Command)))
            .filter_map(move |(skill, kind)| {
                Some(build_item(
                    skill,
                    kind,
                    find_trigger(&skill.scope, touched)?,
                    skill.format_listing()?,
                ))
            });
        agents.chain(skills)
    }
}

fn find_trigger(scope: &Scope, touched: &[String]) -> Option<LoadTrigger> {
    if scope.is_unrestricted() {
        return Some(LoadTrigger::Always);
    }
    touched.iter().any(|path| scope.matches(path)).then_some(LoadTrigger::OnTouch)
}

struct ContextBuilder<'a> {
    touched: &'a [String],
    /// The documents that each document imports, by the importer's path.
    imports: HashMap<&'a str, Vec<&'a Document>>,
    loaded_paths: HashSet<&'a str>,
    items: Vec<ContextItem>,
}

impl<'a> ContextBuilder<'a> {
    fn new(harness: &'a Harness, touched: &'a [String]) -> Self {
        let mut documents = HashMap::new();
        for document in harness.iter_documents() {
            documents.entry(document.canonical_path()).or_insert(document);
        }
        let mut imports = HashMap::<_, Vec<_>>::new();
        for import in &harness.imports {
            if let ImportOutcome::Loaded(identity) = &import.outcome {
                let target = documents.get(identity.as_str());
                imports.entry(import.from.as_str()).or_default().extend(target);
            }
        }
        Self { touched, imports, loaded_paths: HashSet::new(), items: Vec::new() }
    }

    /// Adds `start` and its transitive imports, if their load event is `when`.
    ///
    /// `paths:` applies only in a chain that starts at a rule. Each file in that chain uses its own
    /// `paths:`, so the import of a scoped rule can load before the rule.
    fn add_with_imports(
        &mut self,
        start: &'a Document,
        kind: ContextItemKind,
        base: &str,
        when: LoadTrigger,
    ) {
        let mut visited = HashSet::from([start.canonical_path()]);
        let mut queue = VecDeque::from([(start, None::<&str>, 0)]);
        while let Some((document, importer, depth)) = queue.pop_front() {
            let paths = document.frontmatter.get("paths").filter(|_| kind == ContextItemKind::Rule);
            let scope = Scope::from_paths(paths).with_base(base);
            if find_trigger(&scope, self.touched) == Some(when)
                && self.loaded_paths.insert(document.canonical_path())
            {
                let (kind, why) = match importer {
                    Some(importer) => (ContextItemKind::Import, format!("imported by {importer}")),
                    None => (kind, self.format_reason(document, kind, &scope)),
                };
                let path = document.path.clone();
                self.items.push(ContextItem {
                    path,
                    when,
                    chars: document.count_chars(),
                    kind,
                    why,
                });
            }
            let imported =
                self.imports.get(document.path.as_str()).filter(|_| depth < MAX_IMPORT_DEPTH);
            for &next in imported.into_iter().flatten() {
                if visited.insert(next.canonical_path()) {
                    queue.push_back((next, Some(&document.path), depth + 1));
                }
            }
        }
    }

    fn format_reason(&self, document: &Document, kind: ContextItemKind, scope: &Scope) -> String {
        if let Some(glob) = self.touched.iter().find_map(|path| scope.find_matching_glob(path)) {
            return format!("matches {glob}");
        }
        let frontmatter = &document.frontmatter;
        match (kind, frontmatter.error()) {
            _ if !scope.base().is_empty() => format!("covers {}", scope.base()),
            (ContextItemKind::Rule, Some(error)) => error.to_string(),
            (ContextItemKind::Rule, None) if frontmatter.get("paths").is_some() => {
                "its paths: matches every file".to_owned()
            }
            (ContextItemKind::Rule, None) => "a rule with no scope".to_owned(),
            _ if document.path.ends_with("AGENTS.md") => "there is no CLAUDE.md".to_owned(),
            _ => "project instructions".to_owned(),
        }
    }
}
