//! Sets of files, as `paths:` describes them.
//!
//! Claude Code expands braces, strips one trailing `/**`, and matches the results as
//! case-insensitive gitignore lines. The last glob that matches a name takes precedence, and a
//! matched directory includes all its descendants regardless of later negations.
//!
//! The hook builds every rule's scope on each edit, so this module compiles no regex, and matching
//! an ASCII path does not allocate.

mod braces;
mod name;
mod pattern;
mod set;

use std::borrow::Cow;

use serde_json::Value;

pub use braces::expand_braces;
use pattern::Pattern;
pub use set::ScopeSet;

/// The files that a list of globs matches.
///
/// ```
/// use bridle_harness::Scope;
///
/// let scope = Scope::new(["**/*.{ts,tsx}", "!**/*.test.ts"]);
/// assert!(scope.matches("src/App.tsx"));
/// assert!(!scope.matches("src/app.test.ts"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Scope {
    base: String,
    globs: Vec<String>,
    dialect: Dialect,
    /// `None` matches everything below `base`.
    patterns: Option<Vec<Pattern>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Paths,
    Rooted,
}

impl Dialect {
    fn to_gitignore_line(self, glob: &str) -> Cow<'_, str> {
        match self {
            Self::Paths => Cow::Borrowed(glob.strip_suffix("/**").unwrap_or(glob)),
            Self::Rooted => normalize_dot_prefix(glob),
        }
    }
}

/// Replaces a leading `./` in `glob`, which never matches in gitignore syntax, with `/`.
pub fn normalize_dot_prefix(glob: &str) -> Cow<'_, str> {
    match glob.strip_prefix("!./") {
        Some(rest) => Cow::Owned(format!("!/{rest}")),
        None => Cow::Borrowed(if glob.starts_with("./") { &glob[1..] } else { glob }),
    }
}

impl Scope {
    /// Matches every file.
    pub(crate) fn new_unrestricted() -> Self {
        Self { base: String::new(), globs: Vec::new(), dialect: Dialect::Paths, patterns: None }
    }

    /// Matches as `paths:` does, except that an empty list matches nothing.
    pub fn new(globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::compile(globs, Dialect::Paths)
    }

    /// Matches with permission semantics: `src/**` and `./src` are anchored at the root.
    pub fn new_rooted(globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::compile(globs, Dialect::Rooted)
    }

    /// A scope of `globs` with the same dialect and base.
    #[must_use]
    pub fn with_globs(&self, globs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::compile(globs, self.dialect).with_base(&self.base)
    }

    /// Parses the value of a `paths:` key. No valid glob, or only `**`, matches every file.
    pub fn from_paths(paths: Option<&Value>) -> Self {
        let mut scope = Self::new(paths.map(split_globs).unwrap_or_default());
        if scope.globs.is_empty() {
            scope.patterns = None;
        }
        scope
    }

    fn compile(globs: impl IntoIterator<Item = impl Into<String>>, dialect: Dialect) -> Self {
        let globs: Vec<String> = globs.into_iter().map(Into::into).collect();
        let (mut patterns, mut is_restrictive) = (Vec::new(), globs.is_empty());
        let mut budget = braces::ExpansionBudget::default();
        for (index, glob) in globs.iter().enumerate() {
            for line in budget.expand(glob) {
                let line = dialect.to_gitignore_line(&line);
                is_restrictive |= !matches!(&*line, "" | "**");
                patterns.extend(Pattern::parse(&line, index));
            }
        }
        Self { base: String::new(), globs, dialect, patterns: is_restrictive.then_some(patterns) }
    }

    /// The same globs, relative to the directory `base`, which is empty or ends in `/`.
    #[must_use]
    pub fn with_base(self, base: &str) -> Self {
        Self { base: base.to_owned(), ..self }
    }

    /// The directory that the globs are relative to, such as `pkg/`. Empty for the root.
    pub fn base(&self) -> &str {
        &self.base
    }

    /// The globs as written, with their braces.
    pub fn globs(&self) -> &[String] {
        &self.globs
    }

    /// Whether the globs exclude any file. Without globs, a scope is still limited to its base.
    pub fn has_globs(&self) -> bool {
        self.patterns.is_some()
    }

    /// Whether the scope is the whole project. A rule with such a scope loads at session start.
    pub fn is_unrestricted(&self) -> bool {
        !self.has_globs() && self.base.is_empty()
    }

    /// Whether the scope contains the file `path`, which is relative to the root.
    pub fn matches(&self, path: &str) -> bool {
        match self.patterns {
            None => path.starts_with(&self.base),
            Some(_) => self.find_matching_glob(path).is_some(),
        }
    }

    /// Whether `dir` is an ancestor or descendant of the wildcard-free prefix of any glob.
    pub fn overlaps_directory(&self, dir: &str) -> bool {
        let overlaps_glob = |glob: &str| {
            let parts = self.base.split('/').chain(glob.split('/'));
            let parts = parts.filter(|part| !matches!(*part, "" | "."));
            let literal_prefix = parts.take_while(|part| !part.contains(['*', '?', '[', '{']));
            literal_prefix.zip(dir.split_terminator('/')).all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        let mut globs = self.globs.iter().filter(|glob| !glob.starts_with('!'));
        if self.has_globs() { globs.any(|glob| overlaps_glob(glob)) } else { overlaps_glob("**") }
    }

    /// The glob that includes `path`, as written.
    pub fn find_matching_glob(&self, path: &str) -> Option<&str> {
        let (patterns, path) = (self.patterns.as_ref()?, path.strip_prefix(&self.base)?);
        let path = name::fold_case(path);
        let path = path.as_bytes();
        if !patterns.iter().any(|pattern| pattern.may_match(path)) {
            return None;
        }
        let mut start = 0;
        for name in path.split(|&byte| byte == b'/') {
            let is_dir = start + name.len() < path.len();
            let parent = &path[..start.saturating_sub(1)];
            let last = patterns.iter().rfind(|pattern| pattern.matches(parent, name, is_dir));
            if let Some(pattern) = last.filter(|pattern| !pattern.is_negated) {
                return Some(&self.globs[pattern.glob_index]);
            }
            start += name.len() + 1;
        }
        None
    }
}

impl std::fmt::Debug for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scope")
            .field("base", &self.base)
            .field("globs", &self.globs)
            .finish_non_exhaustive()
    }
}

/// The globs in a string or list: split at the commas outside braces, and trimmed.
pub fn split_globs(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(split_globs).collect(),
        Value::String(text) => {
            let mut depth = 0_isize;
            let globs = text.split(|c| {
                depth += isize::from(c == '{') - isize::from(c == '}');
                c == ',' && depth == 0
            });
            globs.map(str::trim).filter(|glob| !glob.is_empty()).map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}
