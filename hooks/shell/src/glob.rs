//! Shell glob matching for a single path component.

/// The maximum length of a file name in bytes (`NAME_MAX`).
const MAX_NAME_BYTES: usize = 255;

/// A compiled glob for one path component.
pub struct Glob<'a> {
    /// The source text of the pattern.
    pub text: &'a str,
    pattern: Option<glob::Pattern>,
}

impl<'a> Glob<'a> {
    /// Compiles `text`. As in the shell, an invalid pattern matches literally.
    pub fn new(text: &'a str) -> Self {
        let is_pattern = text.len() <= MAX_NAME_BYTES && has_wildcard(text);
        let pattern = is_pattern.then(|| glob::Pattern::new(&text.replace("[^", "[!")).ok());
        Self { text, pattern: pattern.flatten() }
    }

    /// Creates a glob that matches only `text`.
    pub fn from_literal(text: &'a str) -> Self {
        Self { text, pattern: None }
    }

    /// Whether the glob matches `name`. As in the shell, a wildcard does not match a leading dot.
    pub fn matches(&self, name: &str) -> bool {
        let options = glob::MatchOptions {
            case_sensitive: true,
            require_literal_separator: true,
            require_literal_leading_dot: true,
        };
        self.text == name
            || self.pattern.as_ref().is_some_and(|pattern| pattern.matches_with(name, options))
    }
}

pub fn has_wildcard(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}
