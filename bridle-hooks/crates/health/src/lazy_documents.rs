//! Documents that Claude Code loads on demand, which are not in the root [`Harness`]: the agents
//! and commands of sub-packages, and the Markdown files that skills or instructions reference.

use std::collections::{BTreeSet, HashMap};

use bridle_core::path::{get_file_name, get_parent};
use bridle_harness::{Document, Harness};

use crate::path_index::slice_by_prefix;

/// A skill file whose path contains one of these is a template and does not describe the project.
const TEMPLATE_MARKERS: [&str; 4] = ["template", "example", "sample", "assets/"];

/// The subdirectories of `.claude/` that document the current project. Others contain plans and
/// logs.
const GUIDE_DIRECTORIES: [&str; 6] =
    ["docs", "guides", "reference", "references", "context", "directives"];

/// The documents that are loaded on demand.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LazyDocuments {
    /// The agents and commands of all sub-packages, and the files that fail to load.
    pub workflows: Harness,
    /// The files that skills and instructions reference.
    pub linked: Vec<Document>,
}

/// A Markdown file that a skill, a rule or an instruction file references.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LinkedDocument {
    /// The path through which Claude reads the file.
    load_path: String,
    /// The real path, which differs from `load_path` if the skill is a symlink.
    pub path: String,
}

/// Returns the `nested` directories that have agents or commands in the sorted `files`.
pub fn find_workflow_packages(nested: &[String], files: &[String]) -> Vec<String> {
    let has_workflows = |base: &&String| {
        list_workflow_directories(base).iter().any(|dir| !slice_by_prefix(files, dir).is_empty())
    };
    nested.iter().filter(has_workflows).cloned().collect()
}

/// Returns the entries of the sorted `files` that `harness` references.
pub fn find_linked_documents(harness: &Harness, files: &[String]) -> Vec<LinkedDocument> {
    let mut documents = find_skill_documents(harness, files);
    documents.extend(find_linked_guides(harness, files));
    documents
}

/// Yields the files in `GUIDE_DIRECTORIES` whose path appears in an instruction file or a rule.
fn find_linked_guides(harness: &Harness, files: &[String]) -> impl Iterator<Item = LinkedDocument> {
    let referrers: Vec<_> =
        harness.iter_instructions_and_rules().chain(&harness.imported).collect();
    let dirs = GUIDE_DIRECTORIES.map(|dir| format!(".claude/{dir}/"));
    let guides = dirs.into_iter().flat_map(|dir| slice_by_prefix(files, &dir));
    let is_referenced = move |path: &&String| {
        path.ends_with(".md")
            && referrers.iter().any(|document| document.text.contains(&path[".claude/".len()..]))
    };
    guides
        .filter(is_referenced)
        .map(|path| LinkedDocument { load_path: path.clone(), path: path.clone() })
}

/// Returns the files in a skill's directory whose name appears in its `SKILL.md`.
fn find_skill_documents(harness: &Harness, files: &[String]) -> Vec<LinkedDocument> {
    let (mut documents, mut seen) = (Vec::new(), BTreeSet::new());
    for skill in harness.skills.iter().filter(|skill| seen.insert(skill.canonical_path())) {
        let dir = format!("{}/", get_parent(skill.canonical_path()));
        for path in
            slice_by_prefix(files, &dir).iter().filter(|path| *path != skill.canonical_path())
        {
            let relative_path = &path[dir.len()..];
            if relative_path.ends_with(".md")
                && !TEMPLATE_MARKERS.iter().any(|word| relative_path.to_lowercase().contains(word))
                && skill.text.contains(get_file_name(relative_path))
            {
                let load_path = format!("{}/{relative_path}", get_parent(&skill.path));
                documents.push(LinkedDocument { load_path, path: path.clone() });
            }
        }
    }
    documents
}

impl LazyDocuments {
    /// Merges the harnesses of `packages`, whose paths are package-relative, and creates a document
    /// for each entry of `linked` that is in `texts`.
    pub fn new(
        packages: impl IntoIterator<Item = (String, Harness)>,
        linked: Vec<LinkedDocument>,
        mut texts: HashMap<String, String>,
    ) -> Self {
        let create_document = |LinkedDocument { load_path, path }| {
            let text = texts.remove(&path)?;
            let real_path = (path != load_path).then_some(path);
            Some(Document { real_path, ..Document::new(load_path, text) })
        };
        let linked = linked.into_iter().filter_map(create_document).collect();
        let mut workflows = Harness::default();
        for (base, Harness { mut agents, mut commands, mut ignored, .. }) in packages {
            // The root harness already includes the package's other files.
            ignored.retain(|file| {
                list_workflow_directories("").iter().any(|dir| file.path.starts_with(dir))
            });
            ignored.iter_mut().for_each(|file| file.path.insert_str(0, &base));
            let documents = (agents.iter_mut().map(|agent| &mut agent.document))
                .chain(commands.iter_mut().map(|command| &mut command.document))
                .chain(ignored.iter_mut().filter_map(|file| file.document.as_mut()));
            for Document { path, real_path, .. } in documents {
                let paths =
                    real_path.iter_mut().chain([path]).filter(|path| !path.starts_with('/'));
                paths.for_each(|path| path.insert_str(0, &base));
            }
            workflows.agents.extend(agents);
            workflows.commands.extend(commands);
            workflows.ignored.extend(ignored);
        }
        Self { workflows, linked }
    }
}

fn list_workflow_directories(base: &str) -> [String; 2] {
    ["agents", "commands"].map(|kind| format!("{base}.claude/{kind}/"))
}
