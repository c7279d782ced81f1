//! Resolves `@path` imports and loads their targets.

use std::collections::{HashMap, HashSet, VecDeque};

use bridle_core::secret::{is_secret, is_secret_with_content, may_contain_credentials};
use bridle_core::text::get_line_number;

use super::reader::Loader;
use crate::imports::MAX_IMPORT_DEPTH;
use crate::markdown::{self, ImportMention};
use crate::{Document, Harness, Import, ImportOutcome, ResolvedPath};

/// The extensions that Claude Code imports. Files without an extension are imported too.
const TEXT_EXTENSIONS: &str = "adoc asciidoc astro bash bat c cc cfg cjs clj cljc cljs cmake cmd \
    conf config cpp cs css csv cts cxx dart diff edn ejs elm env erb erl ex exs f f90 f95 fish for \
    go gql gradle graphql h hbs hpp hrl hs htm html hxx ini jade java js json jsx kt kts latex less \
    lhs lock log lua make makefile md mjs ml mli mts org patch php pl pm properties proto ps1 pug \
    py pyi pyw r rake rb rs rst sass sbt scala scss sh sql svelte swift tex text toml ts tsx txt \
    vue xml yaml yml zsh";

impl Loader<'_> {
    /// Fills `imports` and `imported` breadth-first, so that each file gets its minimum depth.
    pub(super) fn follow_imports(&self, harness: &mut Harness) {
        let mut known: HashSet<String> = harness
            .iter_instructions_and_rules()
            .map(|doc| doc.canonical_path().to_owned())
            .collect();
        let imports = harness.iter_instructions_and_rules().flat_map(|doc| self.find_imports(doc));
        let mut queue: VecDeque<_> = imports.map(|import| (import, 1)).collect();

        while let Some((mut import, depth)) = queue.pop_front() {
            if let ImportOutcome::Loaded(canonical_path) = &import.outcome
                && !known.contains(canonical_path)
            {
                match self.read_unless_excluded(&import.path, canonical_path) {
                    _ if depth > MAX_IMPORT_DEPTH => import.outcome = ImportOutcome::TooDeep,
                    Err(ignored) => import.outcome = ImportOutcome::Ignored(ignored.reason),
                    Ok(document) => {
                        known.insert(canonical_path.clone());
                        queue.extend(
                            self.find_imports(&document).into_iter().map(|next| (next, depth + 1)),
                        );
                        harness.imported.push(document);
                    }
                }
            }
            harness.imports.push(import);
        }
        harness.ignored.retain(|ignored| {
            !ignored.document.as_ref().is_some_and(|doc| known.contains(doc.canonical_path()))
        });
    }

    /// Resolves each target once, and lists it at most once per line.
    fn find_imports(&self, document: &Document) -> Vec<Import> {
        let body = document.body();
        let (mut line, mut previous_offset) = (document.find_body_line(), 0);
        let (mut imports, mut cache, mut last_lines) = (Vec::new(), HashMap::new(), HashMap::new());
        for ImportMention { target, offset, is_quoted } in markdown::find_mentions(body) {
            line += get_line_number(&body[previous_offset..], offset - previous_offset) - 1;
            previous_offset = offset;
            if last_lines.insert((target, is_quoted), line) == Some(line) {
                continue;
            }
            let (source_text, path, outcome) = cache
                .entry(target)
                .or_insert_with(|| self.resolve_import(document, target))
                .clone();
            if !is_quoted || matches!(outcome, ImportOutcome::Loaded(_) | ImportOutcome::Secret(_))
            {
                let (from, source_text) = (document.path.clone(), format!("@{source_text}"));
                imports.push(Import { from, line, source_text, path, outcome });
            }
        }
        imports
    }

    /// Resolves `target` as written, and then without trailing sentence punctuation.
    fn resolve_import<'t>(
        &self,
        from: &Document,
        target: &'t str,
    ) -> (&'t str, String, ImportOutcome) {
        let resolve_text = |written: &'t str| {
            let file = written.split('#').next().unwrap_or(written).replace("\\ ", " ");
            let home_relative = file.strip_prefix("~/").filter(|_| self.is_home);
            let path = home_relative
                .map_or_else(|| resolve_relative_path(from.canonical_path(), &file), str::to_owned);
            let resolved = self.tree.resolve_path(&path);
            if let Some(secret) = self.find_secret_target(&path, resolved.as_ref()) {
                return (written, path, ImportOutcome::Secret(secret));
            }
            let outcome = match resolved {
                None if path.starts_with(['~', '/']) || path.starts_with("../") => {
                    ImportOutcome::Outside
                }
                None => ImportOutcome::Missing,
                Some(ResolvedPath { is_directory: true, .. }) => ImportOutcome::Directory,
                Some(resolved) if resolved.is_outside() && !self.is_home => ImportOutcome::Outside,
                Some(_) if !is_text(&path) => ImportOutcome::NotText,
                Some(resolved) => ImportOutcome::Loaded(resolved.path),
            };
            (written, path, outcome)
        };
        let untrimmed = resolve_text(target);
        let trimmed = target.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}']);
        match untrimmed.2 {
            ImportOutcome::Missing | ImportOutcome::Outside if trimmed != target => {
                resolve_text(trimmed)
            }
            ImportOutcome::Secret(_) if trimmed != target => Some(resolve_text(trimmed))
                .filter(|result| result.2 != ImportOutcome::Missing)
                .unwrap_or(untrimmed),
            _ => untrimmed,
        }
    }

    /// The secret file that an import of `path`, which resolves to `resolved`, would load.
    fn find_secret_target(&self, path: &str, resolved: Option<&ResolvedPath>) -> Option<String> {
        let Some(resolved) = resolved else {
            // A secret is absent from a fresh clone, but prose such as `@Cache.key` is not a path.
            let is_path = path.starts_with('.') || path.contains("/.");
            return (is_path && is_secret(path)).then(|| path.to_owned());
        };
        let is_secret_file = |name: &&str| {
            is_secret(name)
                || may_contain_credentials(name)
                    && self
                        .tree
                        .read_file(&resolved.path)
                        .is_ok_and(|text| is_secret_with_content(name, &text))
        };
        let secret = [resolved.path.as_str(), path].into_iter().find(is_secret_file);
        secret.filter(|_| !resolved.is_directory).map(str::to_owned)
    }
}

/// Resolves `file` relative to the directory of the document at `from`.
fn resolve_relative_path(from: &str, file: &str) -> String {
    if file.starts_with(['~', '/']) {
        return file.to_owned();
    }
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in file.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "")) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn is_text(path: &str) -> bool {
    std::path::Path::new(path).extension().is_none_or(|extension| {
        TEXT_EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known))
    })
}
