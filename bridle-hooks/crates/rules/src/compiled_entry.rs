//! An entry bound to its rule's scope, and compiled lazily on first use.

use std::sync::{Arc, OnceLock};

use bridle_core::hash::compute_hash;
use bridle_core::path::get_file_name;
use bridle_harness::{Rule, Scope};

use super::code::{CodePattern, Language};
use super::entry::{Check, Entry};
use super::fingerprint::ViolationFingerprint;
use super::needles::Needles;
use super::pattern::Pattern;
use super::violation::{RuleProblem, Violation};

/// Extensions of source files that have no grammar and that stack detection does not classify.
const OTHER_SOURCE_EXTENSIONS: [&str; 24] = [
    "astro", "marko", "coffee", "gjs", "gts", "ejs", "erb", "haml", "slim", "phtml", "razor",
    "cshtml", "jsp", "pyw", "pyx", "kts", "vb", "m", "mm", "pl", "r", "jl", "clj", "ml",
];

/// The rule metadata that all entries of one rule share.
#[derive(Debug, Clone, PartialEq)]
pub struct RuleMetadata {
    pub name: Arc<str>,
    pub file: Arc<str>,
    pub description: Option<String>,
    pub scope: Scope,
    /// The line of each entry in the file.
    pub entry_lines: Vec<usize>,
}

impl RuleMetadata {
    pub fn from_rule(rule: &Rule) -> Self {
        let entry_lines = match rule.frontmatter.find_key_location("enforce") {
            Some(key) if key.item_lines.is_empty() => vec![key.line],
            Some(key) => key.item_lines.clone(),
            None => Vec::new(),
        };
        let (name, file) = (rule.name.as_str().into(), rule.path.as_str().into());
        let description = rule.frontmatter.get_str("description").map(str::to_owned);
        Self { name, file, description, scope: rule.scope.clone(), entry_lines }
    }

    /// Whether `written`, from a `bridle:allow` comment, is this rule's name or its last segments.
    pub fn is_named(&self, written: &str) -> bool {
        let written = written.strip_suffix(".md").unwrap_or(written);
        self.name.strip_suffix(written).is_some_and(|dir| dir.is_empty() || dir.ends_with('/'))
    }

    pub fn build_problem(&self, index: usize, message: impl ToString) -> RuleProblem {
        let (rule, rule_file) = (self.name.clone(), self.file.clone());
        let line = self.entry_lines.get(index).copied().unwrap_or(1);
        let message = message.to_string();
        RuleProblem { rule, rule_file, line, is_example: false, is_whole_rule: false, message }
    }
}

#[derive(Debug)]
pub enum Matcher {
    Pattern(Pattern),
    Code(Box<CodePattern>),
    Command(Pattern),
    Protect(Scope),
}

#[derive(Debug)]
pub struct CompiledEntry {
    pub rule: Arc<RuleMetadata>,
    pub index: usize,
    pub entry: Entry,
    /// A hash of every input that affects the entry's matches.
    pub id: u64,
    message: Arc<str>,
    except: Option<Scope>,
    matcher: OnceLock<Result<Matcher, String>>,
}

impl PartialEq for CompiledEntry {
    fn eq(&self, other: &Self) -> bool {
        (&self.rule, &self.entry) == (&other.rule, &other.entry)
    }
}

impl CompiledEntry {
    pub fn new(rule: Arc<RuleMetadata>, index: usize, entry: Entry) -> Self {
        let message = match (entry.message.as_ref().or(rule.description.as_ref()), &entry.check) {
            (Some(message), _) => message.trim().into(),
            (None, Check::Protect(_)) => "This file is protected.".into(),
            (None, check) => format!("`{}` is not allowed.", check.source()).into(),
        };
        Self {
            id: compute_hash((&rule.name, rule.scope.globs(), &entry.check, &entry.except)),
            except: (!entry.except.is_empty()).then(|| compile_globs(&rule, &entry.except)),
            matcher: OnceLock::new(),
            rule,
            index,
            entry,
            message,
        }
    }

    /// Whether the entry matches file contents.
    pub fn is_file_check(&self) -> bool {
        matches!(self.entry.check, Check::Pattern(_) | Check::Code(_))
    }

    /// Whether the entry applies to the file `path`. A `pattern` skips its own rule file, which
    /// contains the examples.
    pub fn applies_to(&self, path: &str) -> bool {
        let applies = match self.entry.check {
            Check::Code(_) => {
                Language::from_path(path).is_some() || self.is_source_without_grammar(path)
            }
            Check::Pattern(_) => *self.rule.file != *path,
            Check::Command(_) | Check::Protect(_) => true,
        };
        applies && self.rule.scope.matches(path) && !self.is_excluded(path)
    }

    /// Whether `path`, which has no grammar, is source code. HTML is often generated or documentation,
    /// so it counts only if a glob of the rule names it.
    fn is_source_without_grammar(&self, path: &str) -> bool {
        let Some((_, extension)) = path.rsplit_once('.') else { return false };
        match extension {
            "html" | "htm" => {
                self.rule.scope.find_matching_glob(path).is_some_and(|glob| glob.contains("htm"))
            }
            _ => {
                bridle_core::classify::detect_language(path).is_some()
                    || OTHER_SOURCE_EXTENSIONS.contains(&extension)
            }
        }
    }

    pub fn is_excluded(&self, path: &str) -> bool {
        self.except.as_ref().is_some_and(|except| except.matches(path))
    }

    /// `None` if the entry is invalid.
    pub fn matcher(&self) -> Option<&Matcher> {
        let parse = || match &self.entry.check {
            Check::Pattern(source) => Pattern::parse(source).map(Matcher::Pattern),
            Check::Code(source) => CodePattern::parse(source).map(Box::new).map(Matcher::Code),
            Check::Command(source) => Pattern::parse(source).map(Matcher::Command),
            Check::Protect(glob) => {
                Ok(Matcher::Protect(compile_globs(&self.rule, std::slice::from_ref(glob))))
            }
        };
        self.matcher.get_or_init(parse).as_ref().ok()
    }

    pub fn needles(&self) -> Option<&Needles> {
        match self.matcher()? {
            Matcher::Pattern(pattern) => Some(&pattern.needles),
            Matcher::Code(code) => Some(&code.needles),
            Matcher::Command(_) | Matcher::Protect(_) => None,
        }
    }

    /// [`Self::find_named_languages`], or all languages.
    pub fn list_languages(&self) -> Vec<Language> {
        self.find_named_languages().unwrap_or_else(|| Language::ALL.to_vec())
    }

    /// The languages that the rule's globs name by extension, unless one of them names none.
    pub fn find_named_languages(&self) -> Option<Vec<Language>> {
        let parse_languages = |glob: &String| -> Option<Vec<Language>> {
            let name = get_file_name(glob);
            let extensions = name.split_once('.').filter(|_| name.contains('*'))?.1;
            let known = extensions.split(['.', ',', '{', '}']).filter_map(Language::from_extension);
            (!extensions.contains(['*', '?', '['])).then(|| known.collect())
        };
        let globs = self.rule.scope.globs();
        let named: Option<Vec<_>> =
            globs.iter().filter(|glob| !glob.starts_with('!')).map(parse_languages).collect();
        let named = named.filter(|named| !named.is_empty())?.concat();
        Some(Language::ALL.into_iter().filter(|language| named.contains(language)).collect())
    }

    /// The entry's error, if one has occurred so far. Compiles nothing.
    pub fn get_cached_error(&self) -> Option<String> {
        match self.matcher.get()? {
            Err(error) => Some(error.clone()),
            Ok(Matcher::Pattern(pattern) | Matcher::Command(pattern)) => {
                pattern.get_compile_error().map(str::to_owned)
            }
            Ok(Matcher::Code(code)) => code.has_failed().then(|| self.find_code_error(code))?,
            Ok(Matcher::Protect(_)) => None,
        }
    }

    /// Compiles the entry, and returns its error.
    pub fn find_error(&self) -> Option<String> {
        match self.matcher() {
            Some(Matcher::Code(code)) => self.find_code_error(code),
            Some(Matcher::Pattern(pattern) | Matcher::Command(pattern)) => {
                pattern.compile(true);
                self.get_cached_error()
            }
            Some(Matcher::Protect(_)) | None => self.get_cached_error(),
        }
    }

    fn find_code_error(&self, code: &CodePattern) -> Option<String> {
        let languages = self.list_languages();
        let format_names = |languages: &[Language]| {
            languages.iter().map(|language| language.name()).collect::<Vec<_>>().join(", ")
        };
        if languages.is_empty() {
            return Some(format!(
                "`code` supports only {}, and `paths:` names none of them; use `pattern`",
                format_names(&Language::ALL)
            ));
        }
        (!languages.iter().any(|&language| code.is_valid_in(language))).then(|| {
            let (source, names) = (self.entry.check.source(), format_names(&languages));
            format!(
                "`{source}` is not one complete expression or statement in {names}; complete it, or \
                 use `pattern`"
            )
        })
    }

    pub fn build_violation(
        &self,
        file: Arc<str>,
        snippet: String,
        fingerprint: ViolationFingerprint,
    ) -> Violation {
        Violation {
            rule: self.rule.name.clone(),
            rule_file: self.rule.file.clone(),
            message: self.message.clone(),
            level: self.entry.severity,
            line: fingerprint.line,
            span: None,
            is_regex_match: matches!(self.entry.check, Check::Pattern(_)),
            file,
            snippet,
            fingerprint,
        }
    }

    /// A violation without a line: a protected `file`, or a command.
    pub fn build_unlocated_violation(&self, file: &str, snippet: String) -> Violation {
        let fingerprint = ViolationFingerprint {
            entry: self.id,
            key: compute_hash((self.id, file, &snippet)),
            ..ViolationFingerprint::default()
        };
        self.build_violation(file.into(), snippet, fingerprint)
    }
}

/// Compiles an entry's globs like its rule's `paths:`, except that `./` anchors at the root.
fn compile_globs(origin: &RuleMetadata, written: &[String]) -> Scope {
    let rooted = written
        .iter()
        .map(|glob| glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob));
    Scope::new(rooted).with_base(origin.scope.base())
}
