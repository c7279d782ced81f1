//! Missing paths that no commit removed. Without that evidence, only unambiguous references are
//! reported.

use bridle_core::classify::detect_language;
use bridle_core::finding::{FindingKind, Severity};
use bridle_core::path::{get_extension, get_file_name, get_parent, list_ancestors, resolve_path};

use super::checker::{CODE_DIRECTORIES, PathChecker, is_multi_word_name};
use super::resolution::{UnresolvedPath, is_tool_output, resolve_anchored, resolve_candidates};
use super::unresolved::DocumentRelevance;
use crate::diagnostic::{Diagnostic, find_unique_by_file_name};
use crate::mention::{Markup, Mention, MentionKind};
use crate::sentence::is_placeholder;

/// The command prefixes that execute the file after them, in a document.
const INTERPRETERS: [&str; 8] =
    ["bash", "sh", "node", "python", "python3", "tsx", "npx tsx", "uv run"];

impl PathChecker<'_> {
    /// Checks a mention that matches no removed path.
    pub fn check_unknown(
        &self,
        mention: &Mention,
        unresolved: UnresolvedPath,
    ) -> Option<Diagnostic> {
        let Self { source, tree, .. } = self;
        if mention.kind != MentionKind::Path
            || is_tool_output(&mention.name)
            || source.is_linked && self.relevance != DocumentRelevance::ProjectSpecific
            || self.created.contains(mention.name.as_str())
        {
            return None;
        }
        let listed = unresolved.is_corroborated.then(|| self.resolve_list_entry(mention)).flatten();
        let (base, path) = listed.or_else(|| match mention.markup {
            Markup::Link => self.resolve_link(mention),
            Markup::CodeSpan => self.resolve_asserted_path(mention),
            Markup::CodeSpanWord | Markup::CodeBlock if self.is_executed(mention) => {
                self.resolve_asserted_path(mention)
            }
            _ => None,
        })?;
        let mut finding = source.create_finding(
            mention,
            FindingKind::MissingPath,
            Severity::Warning,
            "does not exist",
        );
        let candidate = find_unique_by_file_name(tree, &path)
            .filter(|candidate| candidate.starts_with(&source.harness_dir));
        finding.hint = candidate.map(|candidate| format!("Did you mean `{candidate}`?"));
        let repair = candidate
            .zip(self.get_path_literal(mention, Some(base)))
            .map(|(new, literal)| literal.replace_path(&path, new));
        Some(Diagnostic::from(finding).with_repair(repair).with_suppressing_path(path))
    }

    /// Returns the base directory and the path of a link, unless it is a placeholder or an example.
    fn resolve_link(&self, mention: &Mention) -> Option<(&str, String)> {
        let (target, document_dir) = (mention.name.as_str(), get_parent(&self.source.path));
        let is_intended = (get_extension(target).is_some() || self.is_code_directory(mention))
            && !is_placeholder(target)
            && !self.source.get_sentence(mention).introduces_example();
        Some((document_dir, resolve_path(document_dir, target).filter(|_| is_intended)?))
    }

    /// Returns the base directory and the path of a list entry that is expected to exist.
    fn resolve_list_entry<'m>(&'m self, mention: &'m Mention) -> Option<(&'m str, String)> {
        let (last, is_tree_entry) =
            (get_file_name(&mention.name), mention.markup == Markup::DirectoryTree);
        // The root of a directory tree is often the project's name.
        let is_directory = self.source.get_reference_text(mention).ends_with('/')
            && (!is_tree_entry || mention.name.contains('/'));
        // A workflow lists its inputs and outputs, and a dotted name may be a configuration key.
        let is_file = detect_language(last).is_some()
            || self.source.is_descriptive
                && mention.name.contains('/')
                && get_extension(last).is_some();
        let is_intended = self.relevance == DocumentRelevance::ProjectSpecific
            && (is_directory || is_file)
            && !last.starts_with('.')
            && !is_placeholder(last)
            && self.source.get_sentence(mention).asserts_existence();
        let mut candidates = resolve_candidates(self.source, mention).filter(|_| is_intended);
        candidates.find(|(_, path)| self.tree.has_directory(get_parent(path)))
    }

    /// Returns the base directory and the path of a file that the text states exists.
    fn resolve_asserted_path<'m>(&'m self, mention: &'m Mention) -> Option<(&'m str, String)> {
        let Self { source, tree, .. } = self;
        let (base, path) =
            resolve_anchored(source, mention, tree).or_else(|| self.resolve_in_skill(mention))?;
        let existing_dir = list_ancestors(&path).find(|dir| tree.has_path(dir)).unwrap_or_default();
        let is_document_relative = base == get_parent(&source.path);
        let has_same_name = find_unique_by_file_name(tree, &path).is_some();
        let has_moved = has_same_name && is_multi_word_name(get_file_name(&path));
        // The non-code files that a workflow mentions are usually its inputs and outputs.
        let is_persistent = source.is_descriptive
            || is_document_relative
            || detect_language(&path).is_some()
            || has_moved;
        let is_near = existing_dir == get_parent(&path)
            || has_same_name
            || source.is_descriptive
            || is_document_relative;
        let is_intended = self.relevance != DocumentRelevance::Unrelated
            && (self.is_code_directory(mention)
                || get_extension(&path).is_some() && is_persistent && is_near)
            && !is_placeholder(&path[existing_dir.len()..]);
        let sentence = is_intended.then(|| self.source.get_sentence(mention))?;
        (sentence.asserts_existence() || has_moved && sentence.is_literal_reference())
            .then_some((base, path))
    }

    /// Resolves a path in a skill's `references/` or `scripts/` directory.
    fn resolve_in_skill(&self, mention: &Mention) -> Option<(&str, String)> {
        let document_dir = self.source.path.strip_suffix("/SKILL.md")?;
        let is_bundled =
            ["references/", "scripts/"].iter().any(|prefix| mention.name.starts_with(prefix));
        Some((document_dir, resolve_path(document_dir, &mention.name).filter(|_| is_bundled)?))
    }

    /// Whether a command executes `mention`, and no code listing in the document provides its
    /// content.
    fn is_executed(&self, mention: &Mention) -> bool {
        let before =
            self.source.get_line_prefix(mention).rsplit('`').next().unwrap_or_default().trim();
        let is_listing = |other: &Mention| {
            other.name == mention.name
                && self.source.get_line_prefix(other).trim().ends_with(['/', '#', '>'])
        };
        self.relevance == DocumentRelevance::ProjectSpecific
            && (INTERPRETERS.contains(&before)
                || before.is_empty() && self.source.get_reference_text(mention).starts_with("./"))
            && !self.source.mentions.iter().any(is_listing)
    }

    fn is_code_directory(&self, mention: &Mention) -> bool {
        self.relevance == DocumentRelevance::ProjectSpecific
            && self.source.get_reference_text(mention).ends_with('/')
            && mention.name.split('/').any(|part| CODE_DIRECTORIES.contains(&part))
    }
}
