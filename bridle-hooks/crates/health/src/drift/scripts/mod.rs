//! Package scripts, make targets and just recipes that no manifest defines.
//!
//! A document rarely states a command's working directory, so a script in any package is accepted.

mod manifest;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bridle_core::finding::{Finding, FindingKind, Severity};
use bridle_core::path::{get_file_name, get_parent};
use bridle_detect::recipes::{Recipes, Runner};

use self::manifest::Manifest;
use super::paths::unresolved::{DocumentRelevance, UnresolvedPaths};
use super::{FileTexts, FileVersion};
use crate::diagnostic::{Diagnostic, Repair};
use crate::history_index::HistoryIndex;
use crate::mention::{Markup, Mention, MentionKind, NamePosition, ScriptCall};
use crate::path_index::PathIndex;
use crate::project_state::ProjectState;
use crate::sentence::is_placeholder;
use crate::source::SourceDocument;

/// Words that commonly follow "make" or "just" in English prose.
const PROSE_WORDS: [&str; 12] =
    ["sure", "it", "a", "an", "the", "this", "that", "changes", "use", "one", "target", "targets"];

/// The scripts that the project currently defines.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ScriptIndex {
    manifests: BTreeMap<String, Manifest>,
    /// The calls that no manifest handles.
    missing: BTreeSet<(Runner, String, NamePosition)>,
}

/// For each runner and script name, the last manifest version that defines it, with that version's
/// recipes.
type ScriptRemovals<'a> = HashMap<(Runner, &'a str), (FileVersion<'a>, Recipes)>;

/// Returns the manifests of the runners that the harness calls.
pub fn list_manifests(state: &ProjectState) -> Vec<String> {
    let runners: BTreeSet<Runner> =
        state.sources.iter().flat_map(iter_calls).map(|(_, call)| call.runner).collect();
    let is_relevant =
        |file: &&String| Runner::from_path(file).is_some_and(|runner| runners.contains(&runner));
    state.tree.files().iter().filter(is_relevant).cloned().collect()
}

impl ScriptIndex {
    /// Creates the index from `texts`, the content of each manifest by path.
    pub fn new(state: &ProjectState, texts: FileTexts) -> Self {
        let parse_manifest =
            |(path, text): (String, _)| Manifest::new(&path, text).map(|manifest| (path, manifest));
        let manifests: BTreeMap<_, _> = texts.into_iter().filter_map(parse_manifest).collect();
        let called = state.sources.iter().flat_map(iter_calls);
        let mut called: BTreeMap<_, _> =
            called.map(|(mention, script)| (build_call_key(mention, script), script)).collect();
        called.retain(|(_, name, _), script| {
            !manifests.values().any(|manifest| manifest.handles_call(name, script))
        });
        Self { manifests, missing: called.into_keys().collect() }
    }

    /// Yields the manifests near `source` whose history could explain one of its missing scripts.
    pub fn list_query_paths<'a>(
        &'a self,
        source: &'a SourceDocument,
    ) -> impl Iterator<Item = &'a str> {
        let runners: BTreeSet<_> =
            self.iter_missing_calls(source).map(|(_, call)| call.runner).collect();
        let near = self.iter_nearby_manifests(source).take(if runners.is_empty() {
            0
        } else {
            usize::MAX
        });
        near.filter(move |(_, manifest)| runners.contains(&manifest.runner)).map(|(path, _)| path)
    }

    /// Returns the old manifest versions that could define a missing script, ordered by depth and
    /// then newest first.
    pub fn list_candidate_versions<'a>(&self, history: &'a HistoryIndex) -> Vec<FileVersion<'a>> {
        let runners: BTreeSet<_> = self.missing.iter().map(|(runner, ..)| *runner).collect();
        let mut versions = FileVersion::list_matching(history, |path| {
            !runners.is_empty()
                && Runner::from_path(path).is_some_and(|runner| runners.contains(&runner))
        });
        versions.sort_by_cached_key(|version| version.path.matches('/').count());
        versions
    }

    /// Reports the missing scripts. `old_texts` contains the `versions` by blob id.
    pub fn check_calls(
        &self,
        state: &ProjectState,
        history: &HistoryIndex,
        versions: &[FileVersion],
        old_texts: &FileTexts,
    ) -> Vec<Diagnostic> {
        let find_removal = |runner: Runner, name: &str| {
            let candidates =
                versions.iter().filter(|version| Runner::from_path(version.path) == Some(runner));
            let texts =
                candidates.filter_map(|version| Some((*version, old_texts.get(version.blob)?)));
            let matching = texts.filter(|(_, text)| text.contains(name));
            matching
                .map(|(version, text)| (version, runner.parse_recipes(text)))
                .find(|(_, recipes)| recipes.get(name).is_some())
        };
        let removals: ScriptRemovals = (self.missing.iter())
            .filter_map(|(runner, name, _)| {
                Some(((*runner, name.as_str()), find_removal(*runner, name)?))
            })
            .collect();
        let failing = state
            .iter_documents()
            .filter(|(source, _)| self.iter_missing_calls(source).next().is_some());
        failing
            .flat_map(|(source, paths)| {
                self.check_document(source, paths, &state.tree, history, &removals)
            })
            .collect()
    }

    fn check_document(
        &self,
        source: &SourceDocument,
        paths: &UnresolvedPaths,
        tree: &PathIndex,
        history: &HistoryIndex,
        removals: &ScriptRemovals,
    ) -> Vec<Diagnostic> {
        let relevance = paths.compute_relevance(source, tree, history);
        // Every project has `test` and `build`, but a name such as `db:seed` is project-specific.
        let defined = iter_calls(source)
            .filter(|(mention, script)| !self.missing.contains(&build_call_key(mention, script)));
        let specific =
            defined.map(|(mention, _)| &mention.name).filter(|name| name.contains([':', '-']));
        let is_local = relevance == DocumentRelevance::ProjectSpecific
            || relevance == DocumentRelevance::Generic
                && specific.collect::<HashSet<_>>().len() >= 4;
        let targets_project = is_local
            && (source.is_descriptive
                || 2 * self.iter_missing_calls(source).count() <= iter_calls(source).count());
        // A command on the same line as a missing path runs in another project.
        let missing_paths =
            paths.iter_missing(source).filter(|mention| mention.markup == Markup::CodeSpan);
        let external_lines: HashSet<usize> =
            missing_paths.map(|mention| source.get_line_number(mention)).collect();
        let check_call = |(mention, script): (&Mention, &ScriptCall)| {
            let sentence = source.get_sentence(mention);
            if let Some((version, before)) = removals.get(&(script.runner, mention.name.as_str())) {
                let is_acknowledged = sentence.describes_removal()
                    && !history.is_unchanged_since(&source.path, version.commit_index, tree);
                let was_valid = relevance != DocumentRelevance::Unrelated
                    && history.was_added_before(&source.path, version.commit_index);
                return (!is_acknowledged && (targets_project || was_valid))
                    .then(|| self.report_removed(source, mention, history, version, before));
            }
            let is_claim = match mention.markup {
                Markup::CodeBlock => {
                    !sentence.introduces_example() && !sentence.describes_removal()
                }
                Markup::Prose => false,
                _ => sentence.asserts_existence(),
            };
            let is_intended = targets_project
                && is_claim
                && !external_lines.contains(&source.get_line_number(mention));
            is_intended.then(|| self.check_unknown(source, mention, script))?.map(Diagnostic::from)
        };
        self.iter_missing_calls(source)
            .filter(|(_, call)| !has_missing_directory(call, tree))
            .filter_map(check_call)
            .collect()
    }

    fn report_removed(
        &self,
        source: &SourceDocument,
        mention: &Mention,
        history: &HistoryIndex,
        &FileVersion { commit_index: index, path, .. }: &FileVersion,
        before: &Recipes,
    ) -> Diagnostic {
        let detail =
            format!("no longer exists: {} removed it from {path}", history.get_commit(index));
        let mut finding =
            source.create_finding(mention, FindingKind::MissingScript, Severity::Error, &detail);
        let successor = self.manifests.get(path).map(Manifest::recipes).and_then(|current| {
            let has_same_body = |name: &&str| current.get(name) == before.get(&mention.name);
            current.list_names().filter(|name| before.get(name).is_none()).find(has_same_body)
        });
        finding.hint = match successor {
            Some(new) => Some(format!("The new name is `{new}`.")),
            None => self.suggest_similar(source, Runner::from_path(path), &mention.name),
        };
        let repair = successor.map(|new| Repair::Replace(mention.span.clone(), new.to_owned()));
        Diagnostic { cause: Some(index), ..Diagnostic::from(finding).with_repair(repair) }
    }

    fn check_unknown(
        &self,
        source: &SourceDocument,
        mention: &Mention,
        script: &ScriptCall,
    ) -> Option<Finding> {
        let name = mention.name.as_str();
        // Without a manifest, the text refers to another project or to one that is not set up yet.
        let (manifest, _) =
            self.manifests.iter().find(|(_, manifest)| manifest.runner == script.runner)?;
        // A catch-all target, as in Sphinx's Makefile, applies only to its own directory.
        let dir = script.dir.as_deref().unwrap_or(&source.harness_dir).trim_matches(['.', '/']);
        let has_catch_all = |(path, manifest): (&String, &Manifest)| {
            manifest.runner == script.runner
                && get_parent(path) == dir
                && !dir.is_empty()
                && manifest.has_catch_all_target()
        };
        if is_placeholder(name)
            || PROSE_WORDS.contains(&name)
            || self.manifests.iter().any(has_catch_all)
        {
            return None;
        }
        let detail = format!("is not defined in any {}", get_file_name(manifest));
        let finding =
            source.create_finding(mention, FindingKind::MissingScript, Severity::Warning, &detail);
        Some(Finding { hint: self.suggest_similar(source, Some(script.runner), name), ..finding })
    }

    fn suggest_similar(
        &self,
        source: &SourceDocument,
        runner: Option<Runner>,
        name: &str,
    ) -> Option<String> {
        let candidates = self
            .iter_nearby_manifests(source)
            .filter(|(_, manifest)| Some(manifest.runner) == runner);
        let names = candidates.flat_map(|(_, manifest)| manifest.recipes().list_names());
        let scored = names.map(|other| (strsim::normalized_levenshtein(name, other), other));
        let (_, best) =
            scored.filter(|(score, _)| *score >= 0.7).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(format!("Did you mean `{best}`?"))
    }

    /// Yields the manifests in the root, in the harness directory of `source` and in its direct
    /// subdirectories.
    fn iter_nearby_manifests<'a>(
        &'a self,
        source: &'a SourceDocument,
    ) -> impl Iterator<Item = (&'a str, &'a Manifest)> {
        let manifests = self.manifests.iter().map(|(path, manifest)| (path.as_str(), manifest));
        manifests.filter(|(path, _)| {
            let dir = get_parent(path);
            dir.is_empty() || dir == source.harness_dir || get_parent(dir) == source.harness_dir
        })
    }

    /// Yields the calls in `source` that no manifest handles.
    fn iter_missing_calls<'a>(
        &'a self,
        source: &'a SourceDocument,
    ) -> impl Iterator<Item = (&'a Mention, &'a ScriptCall)> {
        iter_calls(source)
            .filter(|(mention, script)| self.missing.contains(&build_call_key(mention, script)))
    }
}

fn build_call_key(mention: &Mention, script: &ScriptCall) -> (Runner, String, NamePosition) {
    (script.runner, mention.name.clone(), script.position)
}

fn iter_calls(source: &SourceDocument) -> impl Iterator<Item = (&Mention, &ScriptCall)> {
    source.mentions.iter().filter_map(|mention| match &mention.kind {
        MentionKind::Script(script) => Some((mention, script)),
        _ => None,
    })
}

/// Whether the command's working directory does not exist in the project.
fn has_missing_directory(script: &ScriptCall, tree: &PathIndex) -> bool {
    script.dir.as_deref().is_some_and(|dir| {
        let dir = dir.trim_start_matches("../").trim_start_matches("./").trim_end_matches('/');
        // After a placeholder, as in `apps/{name}/web`, only the suffix can be matched.
        let dir = dir.rsplit(['}', '>']).next().unwrap_or(dir).trim_start_matches('/');
        !matches!(dir, "" | "." | "..") && tree.find_by_suffix(dir).next().is_none()
    })
}
