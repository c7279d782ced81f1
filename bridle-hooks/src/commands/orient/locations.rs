//! Finds a project's entry points and its most frequently changed modules.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::AhoCorasick;
use bridle_core::classify::{
    detect_language, is_fixture_directory, is_generated_directory, is_test, is_vendored_directory,
};
use bridle_core::path::{get_directory_prefix, get_file_name, join_path};
use bridle_core::text::BOM;
use bridle_harness::{Scope, expand_braces};
use serde::Serialize;
use serde_json::Value;

const MAX_ENTRY_POINTS: usize = 8;
const MAX_HOT_SPOTS: usize = 5;
/// A commit that changes more files than this is assumed to be a move or a reformatting.
const MAX_COMMIT_FILES: usize = 50;

/// Directories whose code is not part of the product.
#[rustfmt::skip]
const AUXILIARY_DIRECTORIES: [&str; 10] = [
    "examples", "example", "samples", "benches", "benchmarks", "docs", "migrations", "templates",
    "playground", "fuzz",
];

/// The role and glob of each ecosystem's conventional entry points, in priority order.
const CONVENTIONS: [(&str, &str); 5] = [
    (
        "program",
        "{**/src/main.rs,**/src/bin/*.rs,**/src/bin/*/main.rs,main.go,__main__.py,Program.cs,Main.{java,kt},main.{c,cc,cpp,swift,dart,zig},/exe/*}",
    ),
    (
        "application",
        "{*Application.{java,kt},{/,/*/}manage.py,wsgi.py,asgi.py,config.ru,**/public/index.php,application.ex,{/,/*/,/src/*/,/*/app/}{main,app,cli}.py}",
    ),
    ("application", "{/,/src/,/*/src/,/*/*/src/}{main,server,cli}.{ts,tsx,js,jsx,mjs}"),
    (
        "routes",
        "{**/config/routes.rb,**/routes/{web,api}.php,router.ex,**/app/layout.{tsx,jsx},**/pages/_app.{tsx,jsx,js}}",
    ),
    (
        "library root",
        "{**/src/lib.rs,{/,/src/,/*/src/,/*/*/src/}index.{ts,tsx,js,mjs},/mod.ts,{/,/src/}*/__init__.py}",
    ),
];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct EntryPoint {
    pub path: String,
    /// A short description, such as "library root".
    pub role: String,
}

/// A frequently changed directory or file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct HotSpot {
    /// A directory's path ends in `/`.
    pub path: String,
    /// The number of commits that changed `path`.
    pub commits: usize,
}

fn is_product_file(path: &str) -> bool {
    let is_excluded = |name: &str| {
        name.starts_with('.')
            || is_vendored_directory(name)
            || is_fixture_directory(name)
            || is_generated_directory(name)
            || AUXILIARY_DIRECTORIES.contains(&name)
    };
    !path.to_ascii_lowercase().rsplit('/').skip(1).any(is_excluded) && !is_test(path)
}

fn is_product_source(path: &str) -> bool {
    detect_language(path).is_some()
        && is_product_file(path)
        && !path.contains(".min.")
        && !path.ends_with(".d.ts")
}

/// Selects the source files that are not tests, examples, generated or vendored.
pub fn list_product_sources(files: &[String]) -> Vec<String> {
    files.iter().filter(|path| is_product_source(path)).cloned().collect()
}

/// Whether `path` is a manifest that may declare entry points.
pub fn is_manifest(path: &str) -> bool {
    matches!(get_file_name(path), "package.json" | "pyproject.toml") && is_product_file(path)
}

pub fn find_entry_points(files: &[String], manifests: &[(String, String)]) -> Vec<EntryPoint> {
    let declared_entries =
        manifests.iter().flat_map(|(path, text)| parse_declared_entry_points(path, text));
    let mut found: Vec<EntryPoint> =
        declared_entries.filter(|entry| files.binary_search(&entry.path).is_ok()).collect();
    let product_files: Vec<_> =
        prefilter_candidates(files).filter(|path| is_product_file(path)).collect();
    for (role, glob) in CONVENTIONS {
        let scope = Scope::new_rooted([glob]);
        let mut paths: Vec<_> = product_files.iter().filter(|path| scope.matches(path)).collect();
        paths.sort_by_key(|path| path.matches('/').count());
        found.extend(
            paths.into_iter().map(|&path| EntryPoint { path: path.clone(), role: role.to_owned() }),
        );
    }
    let mut seen = BTreeSet::new();
    found.retain(|entry| seen.insert(entry.path.clone()));
    found.truncate(MAX_ENTRY_POINTS);
    found
}

/// Prefilters `files` to those that contain the longest literal part of a glob in `CONVENTIONS`.
fn prefilter_candidates(files: &[String]) -> impl Iterator<Item = &String> {
    let globs = CONVENTIONS.iter().flat_map(|(_, glob)| expand_braces(glob));
    let parts = globs.filter_map(|glob| {
        let parts = glob.split('*').map(|part| part.trim_start_matches('/'));
        parts.max_by_key(|part| part.len()).map(str::to_owned)
    });
    let search = AhoCorasick::builder().ascii_case_insensitive(true).build(parts).ok();
    files.iter().filter(move |path| search.as_ref().is_none_or(|search| search.is_match(*path)))
}

/// Lists the candidate files of the commands that a manifest declares. Build outputs among them do
/// not exist in the file list.
fn parse_declared_entry_points(manifest: &str, text: &str) -> Vec<EntryPoint> {
    let directory = get_directory_prefix(manifest);
    let text = text.trim_start_matches(BOM);
    let parsed: Value =
        serde_json::from_str(text).ok().or_else(|| toml::from_str(text).ok()).unwrap_or_default();
    let list_commands = |pointer| {
        let table = parsed.pointer(pointer).and_then(Value::as_object);
        table
            .into_iter()
            .flatten()
            .filter_map(|(name, target)| Some((name.as_str(), target.as_str()?)))
    };
    let single_bin = parsed["name"].as_str().zip(parsed["bin"].as_str());
    let node = list_commands("/bin").chain(single_bin).map(|(name, file)| (name, file.to_owned()));
    let python = list_commands("/project/scripts")
        .chain(list_commands("/tool/poetry/scripts"))
        .flat_map(|(name, target)| {
            let module = target.split(':').next().unwrap_or(target).replace('.', "/");
            ["", "src/"].into_iter().flat_map(move |root| {
                [".py", "/__init__.py"].map(|suffix| (name, format!("{root}{module}{suffix}")))
            })
        });
    let build_entry_point = |(name, file): (&str, String)| EntryPoint {
        path: join_path(directory, &file),
        role: format!("the {name} command"),
    };
    node.chain(python).map(build_entry_point).collect()
}

pub fn find_hot_spots(files: &[String], commits: &[Vec<String>]) -> Vec<HotSpot> {
    let mut commit_counts = BTreeMap::<&str, usize>::new();
    for changed in commits.iter().filter(|changed| changed.len() <= MAX_COMMIT_FILES) {
        let sources = changed
            .iter()
            .filter(|path| is_product_source(path) && files.binary_search(path).is_ok());
        let modules: BTreeSet<&str> = sources.map(|path| get_module_path(path)).collect();
        modules.into_iter().for_each(|module| *commit_counts.entry(module).or_default() += 1);
    }
    let mut spots: Vec<_> = commit_counts.into_iter().filter(|(_, commits)| *commits > 1).collect();
    spots.sort_by_key(|(_, commits)| Reverse(*commits));
    let spots = spots.into_iter().take(MAX_HOT_SPOTS);
    spots.map(|(path, commits)| HotSpot { path: path.to_owned(), commits }).collect()
}

/// Returns the directory of `path`, or `path` itself if that directory is top-level or a `src`.
fn get_module_path(path: &str) -> &str {
    match path.rsplit_once('/') {
        Some((directory, _)) if directory.contains('/') && !directory.ends_with("/src") => {
            &path[..=directory.len()]
        }
        _ => path,
    }
}
