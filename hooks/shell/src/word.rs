//! An expanded word, and its resolution to a path.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use compact_str::CompactString;

use super::glob::has_wildcard;

/// The maximum path length in bytes (`PATH_MAX` on Linux).
pub const MAX_PATH_BYTES: usize = 4096;

/// The maximum length of a tracked working directory in bytes (`PATH_MAX` on macOS).
pub const MAX_DIRECTORY_BYTES: usize = 1024;

/// The maximum number of substitutions tracked per word, which bounds the cost of taint tracking.
const MAX_CHANNELS: usize = 16;

/// Identifies a pipe or a command substitution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel(pub(crate) u32);

/// One argument, after quote removal and the expansion of known variables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// The text. An unknown variable appears as `${NAME}`, any other unknown part as `${…}`.
    pub text: CompactString,
    /// Whether `text` has no unknown part.
    pub is_known: bool,
    /// Whether the shell would apply pathname expansion to the word.
    pub is_glob: bool,
    /// Boxed to keep `Word` small, since most words have no substitution.
    channels: Option<Arc<Vec<Channel>>>,
}

impl Word {
    /// Creates a known word that is not a glob.
    pub fn from_literal(text: impl Into<CompactString>) -> Self {
        Self { text: text.into(), is_known: true, is_glob: false, channels: None }
    }

    /// Creates the placeholder for the unknown variable `name`.
    pub fn from_unknown_variable(name: &str) -> Self {
        Self { is_known: false, ..Self::from_literal(CompactString::from_iter(["${", name, "}"])) }
    }

    /// Creates the placeholder for unknown text, which is the output of `channel` if given.
    pub(crate) fn from_channel(channel: Option<Channel>) -> Self {
        Self {
            channels: channel.map(|channel| Arc::new(vec![channel])),
            ..Self::from_unknown_variable("…")
        }
    }

    /// Creates a literal word from `path`, replacing invalid UTF-8.
    pub fn from_path(path: &Path) -> Self {
        Self::from_literal(path.to_string_lossy())
    }

    /// Returns a word with `text` and this word's glob flag and substitutions.
    pub fn with_text(&self, text: impl Into<CompactString>) -> Self {
        let text = text.into();
        let is_known = self.is_known || !text.contains("${");
        Self { text, is_known, is_glob: self.is_glob, channels: self.channels.clone() }
    }

    /// Returns this word with `is_glob` replaced.
    pub fn with_glob(self, is_glob: bool) -> Self {
        Self { is_glob, ..self }
    }

    /// The substitutions whose output the word contains.
    pub fn channels(&self) -> &[Channel] {
        self.channels.as_deref().map_or(&[], Vec::as_slice)
    }

    /// Returns the channel if the whole word is one substitution, as in `<(...)`.
    pub(crate) fn as_channel(&self) -> Option<Channel> {
        self.channels().first().copied().filter(|_| self.text == "${…}")
    }

    pub(crate) fn push(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.is_known &= other.is_known;
        self.is_glob |= other.is_glob;
        match &mut self.channels {
            None => self.channels.clone_from(&other.channels),
            Some(channels) => {
                for &channel in other.channels().iter().take(MAX_CHANNELS - channels.len()) {
                    Arc::make_mut(channels).push(channel);
                }
            }
        }
    }

    /// Concatenates `words` with `separator` between them.
    pub fn join<'a>(words: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::from_literal("");
        for (index, word) in words.into_iter().enumerate() {
            joined.text.push_str(if index == 0 { "" } else { separator });
            joined.push(word);
        }
        joined
    }

    /// Applies field splitting, as the shell does to an unquoted expansion.
    pub(crate) fn split_fields(&self) -> impl Iterator<Item = Self> {
        let to_field = |text: &str| self.with_text(text).with_glob(has_wildcard(text));
        self.text.split_ascii_whitespace().map(to_field)
    }

    pub(crate) fn split_lines(&self) -> impl Iterator<Item = Self> {
        self.text.lines().map(|line| self.with_text(line))
    }

    /// The last path component.
    pub fn file_name(&self) -> &str {
        self.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    /// Joins the word to `dir` without normalizing `..`. Returns `None` if it is unknown.
    pub fn to_absolute_path(&self, dir: Option<&Path>) -> Option<PathBuf> {
        if !self.is_known || self.text.is_empty() || self.text.len() > MAX_PATH_BYTES {
            return None;
        }
        let text = Path::new(self.text.as_str());
        let dir = if text.has_root() { Path::new("") } else { dir? };
        let mut path = PathBuf::with_capacity(dir.as_os_str().len() + 1 + self.text.len());
        path.extend([dir, text]);
        Some(path)
    }

    /// Joins the word to `dir` and normalizes `.` and `..`. Returns `None` if it is unknown.
    pub fn to_normalized_path(&self, dir: Option<&Path>) -> Option<PathBuf> {
        let path = self.to_absolute_path(dir)?;
        let mut parts = self.text.as_bytes().split(|&byte| byte == b'/');
        let is_normal = parts.all(|part| !matches!(part, b"" | b"." | b".."));
        Some(if is_normal { path } else { path_clean::clean(path) })
    }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        &self.text
    }
}
