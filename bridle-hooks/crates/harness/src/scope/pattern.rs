//! One gitignore line.

use super::name::{self, NamePattern};

/// A gitignore line, split into path segments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pattern {
    /// The index of the source glob in the scope.
    pub glob_index: usize,
    pub is_negated: bool,
    is_directory_only: bool,
    /// The required parent directories of `name`. `None` accepts any.
    parents: Option<Vec<Segment>>,
    name: NamePattern,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Segment {
    AnyDirectories,
    Directory(NamePattern),
}

impl Pattern {
    /// `None` for a comment or a malformed line.
    pub(super) fn parse(line: &str, glob_index: usize) -> Option<Self> {
        if line.starts_with('#') {
            return None;
        }
        let is_anchored = line.strip_suffix('/').unwrap_or(line).contains('/');
        let line = name::fold_case(line.trim_end());
        let (is_negated, line) =
            line.strip_prefix('!').map_or((false, &*line), |rest| (true, rest));
        let (is_directory_only, line) =
            line.strip_suffix('/').map_or((false, line), |rest| (true, rest));
        let mut parts: Vec<&str> = line.strip_prefix('/').unwrap_or(line).split('/').collect();
        // Claude Code treats the second of two leading `**` as a plain `*`.
        if line.starts_with("**/**/") {
            parts[1] = "*";
        }
        parts.dedup_by(|a, b| *a == "**" && *b == "**");
        // `src/**/` matches `src/` and its subdirectories, so it is equivalent to `src/`.
        if is_directory_only && parts.len() > 1 && parts.last() == Some(&"**") {
            parts.pop();
        }
        let name = NamePattern::parse(parts.pop()?)?;
        let parse_segment = |part: &str| match part {
            "**" => Some(Segment::AnyDirectories),
            _ => NamePattern::parse(part).map(Segment::Directory),
        };
        let parents = match parts[..] {
            ["**"] => None,
            [] if !is_anchored => None,
            _ => Some(parts.into_iter().map(parse_segment).collect::<Option<_>>()?),
        };
        Some(Self { glob_index, is_negated, is_directory_only, parents, name })
    }

    /// Tests only the first segment of `path`, which cheaply rejects most paths in a large tree.
    pub(super) fn may_match(&self, path: &[u8]) -> bool {
        let first_segment = match self.parents.as_deref() {
            _ if self.is_negated => return false,
            Some([Segment::Directory(first_segment), ..]) => first_segment,
            Some([]) => &self.name,
            _ => return true,
        };
        first_segment.matches(path.split(|&byte| byte == b'/').next().unwrap_or(path))
    }

    /// Whether the pattern matches the entry `name` in the directory `parent`.
    pub(super) fn matches(&self, parent: &[u8], name: &[u8], is_dir: bool) -> bool {
        (is_dir || !self.is_directory_only)
            && self.name.matches(name)
            && self.parents.as_ref().is_none_or(|segments| {
                let dirs = parent.split(|&byte| byte == b'/').filter(|name| !name.is_empty());
                name::match_wildcards(segments, dirs, |segment, dir| match segment {
                    Segment::AnyDirectories => None,
                    Segment::Directory(name) => Some(dir.is_some_and(|dir| name.matches(dir))),
                })
            })
    }
}
