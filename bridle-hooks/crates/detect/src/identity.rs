//! Detects a project's name and description.

use anstream::adapter::strip_str;
use bridle_core::path::{get_file_name, split_path};
use bridle_core::text::collapse_whitespace;
use bridle_shell::NameSet;

use crate::fact::{Fact, Repository};
use crate::layout::is_auxiliary_directory;
use crate::manifest_metadata::{MetadataKey, find_metadata};
use crate::packages::Package;
use crate::readme::{extract_summary_sentence, find_introduction, is_readme};
use crate::snapshot::Snapshot;
use crate::stack::identify_manifest;

const MAX_DESCRIPTION_CHARS: usize = 200;

/// Name suffixes that mark the placeholder name of a private workspace root.
const PLACEHOLDER_SUFFIXES: NameSet =
    NameSet("root monorepo workspace workspaces parent repo project");

/// Substrings of descriptions that are generated, or that describe the repository structure.
const BOILERPLATE: [&str; 10] = [
    "add your description",
    "todo:",
    "was generated ",
    "bootstrapped with",
    "this template provides",
    "a new flutter project",
    "to build a svelte project",
    "demo project for spring",
    "workspace root",
    "monorepo root",
];

/// The published name of the project, or else the name of its repository.
pub fn detect_name(packages: &[Package], repository: &Repository) -> Fact<String> {
    let remote = repository.remote.as_deref().and_then(parse_remote_name);
    let fallback = match remote {
        Some(name) => Fact::<String>::new(sanitize_line(name), "the git remote"),
        None => Fact::new(sanitize_line(&repository.directory_name), "the directory name"),
    };
    let Some((name, file, package)) = list_root_packages(packages).find_map(|package| {
        let (name, file) =
            find_metadata(&package.dir, package.stack, package.manifest, MetadataKey::Name)?;
        Some((sanitize_line(name), file, package))
    }) else {
        return fallback;
    };
    let (prefix, suffix) = name.rsplit_once(['/', '-', '_']).unwrap_or(("", &name));
    let is_placeholder = PLACEHOLDER_SUFFIXES.contains(suffix);
    // A private package's name is not published, so it is often a template's default.
    let is_private = package.dir.get_document(package.manifest)["private"] == true;
    // CMake projects often declare the repository name in upper case.
    let is_uppercase_form = name == fallback.value.to_uppercase().replace('-', "_");
    let base_name =
        if is_placeholder { get_file_name(prefix).trim_start_matches('@') } else { &name };
    if base_name.is_empty()
        || base_name.contains(['$', '#'])
        || is_uppercase_form
        || (remote.is_some() && (is_placeholder || is_private))
    {
        return fallback;
    }
    Fact::new(base_name, file)
}

fn parse_remote_name(url: &str) -> Option<&str> {
    // The name of a local remote is an arbitrary directory name.
    let is_hosted = url.contains(':') && !url.starts_with("file:");
    let name = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next();
    name.filter(|name| is_hosted && !name.is_empty())
}

/// The description from the root manifest, or else the README, or else the manifest in a directory
/// called `name`.
pub fn detect_description(
    snapshot: &Snapshot,
    packages: &[Package],
    name: &str,
) -> Option<Fact<String>> {
    let to_owned_pair = |(text, file): (&str, String)| (text.to_owned(), file);
    let from_root = list_root_packages(packages)
        .filter_map(|package| {
            find_metadata(&package.dir, package.stack, package.manifest, MetadataKey::Description)
        })
        .filter(|(text, _)| !text.to_lowercase().ends_with(" monorepo"));
    let from_member = snapshot.texts().filter_map(|(path, _)| {
        let (dir, file) = split_path(path);
        let has_project_name =
            get_file_name(dir).eq_ignore_ascii_case(name) && !is_auxiliary_directory(dir);
        let (stack, _) = identify_manifest(file).filter(|_| has_project_name)?;
        find_metadata(&snapshot.get_directory(dir), stack, path, MetadataKey::Description)
    });
    let mut readmes: Vec<_> = snapshot.texts().filter(|(path, _)| is_readme(path)).collect();
    readmes.sort_by_key(|(path, _)| path.contains('/'));
    let from_readme = readmes
        .into_iter()
        .filter_map(|(path, text)| Some((find_introduction(path, text, name)?, path.to_owned())));
    let is_meaningful = |text: &str| {
        let lower = text.to_lowercase();
        (text.contains(' ') || !text.is_ascii())
            && !lower.replace("c#", "").replace("f#", "").contains(['$', '#'])
            && !BOILERPLATE.iter().any(|marker| lower.contains(marker))
    };
    (from_root.map(to_owned_pair).chain(from_readme).chain(from_member.map(to_owned_pair)))
        .map(|(text, source)| {
            Fact::<String>::new(truncate_description(&sanitize_line(&text)), source)
        })
        .find(|fact| is_meaningful(&fact.value))
}

fn list_root_packages<'a>(packages: &'a [Package<'a>]) -> impl Iterator<Item = &'a Package<'a>> {
    packages.iter().filter(|package| package.dir.path.is_empty())
}

/// Collapses `text` to one line, and removes ANSI escapes and control characters.
pub fn sanitize_line(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().map(|word| strip_str(word).to_string()).collect();
    collapse_whitespace(&words.join(" ").replace(char::is_control, " "))
}

/// The first sentence of `text`, truncated at a word boundary to [`MAX_DESCRIPTION_CHARS`]
/// characters.
fn truncate_description(text: &str) -> String {
    let sentence = extract_summary_sentence(text.trim_start_matches("> "));
    let Some((limit, _)) = sentence.char_indices().nth(MAX_DESCRIPTION_CHARS) else {
        return sentence.to_owned();
    };
    format!("{}…", &sentence[..sentence[..limit].rfind(' ').unwrap_or(limit)])
}
