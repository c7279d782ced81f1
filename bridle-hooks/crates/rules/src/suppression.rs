//! `bridle:allow RULE` comments.
//!
//! A trailing comment suppresses violations on its own line. A comment on a line by itself also
//! suppresses violations on the next line.

use memchr::{memchr_iter, memmem};

use super::text::Text;

const MARKER: &str = "bridle:allow";
const COMMENT_OPENERS: [&str; 11] =
    ["//", "/*", "#", "--", "<!--", "{/*", "{#", "(*", "*", ";", "%"];

/// The suppression of one rule by one comment.
#[derive(Debug)]
pub struct AllowComment<'t> {
    pub rule: &'t str,
    pub line: usize,
    pub line_text: &'t str,
    is_standalone: bool,
}

/// The suppressions in a text, in line order.
#[derive(Debug)]
pub struct AllowComments<'t>(pub Vec<AllowComment<'t>>);

impl<'t> AllowComments<'t> {
    pub fn parse(text: &'t Text) -> Self {
        let source = text.as_str();
        let mut comments = Vec::new();
        let (mut line, mut from) = (1, 0);
        while let Some(offset) = memmem::find(&source.as_bytes()[from..], MARKER.as_bytes()) {
            let span = text.find_line(from + offset);
            line += memchr_iter(b'\n', &source.as_bytes()[from..from + offset]).count();
            from = span.end;
            let line_text = &source[span];
            let mut parts = line_text.split(MARKER);
            let before = parts.next().unwrap_or_default().trim_start();
            if COMMENT_OPENERS.iter().any(|opener| before.contains(opener)) {
                let is_standalone = is_standalone_comment(before.trim_end());
                comments.extend(parts.flat_map(parse_rule_names).map(|rule| AllowComment {
                    rule,
                    line,
                    line_text,
                    is_standalone,
                }));
            }
        }
        Self(comments)
    }

    /// The names, as written, of the rules that are suppressed on `line`.
    pub fn find_suppressed_rules(&self, line: usize) -> impl Iterator<Item = &'t str> {
        let nearby = self.0[self.0.partition_point(|comment| comment.line + 1 < line)..].iter();
        let nearby = nearby.take_while(move |comment| comment.line <= line);
        nearby
            .filter(move |comment| comment.line == line || comment.is_standalone)
            .map(|comment| comment.rule)
    }
}

/// Whether `before`, the text before a marker, is only a comment. Code can also start with a
/// comment opener: `*p = 1; //`, `#[test] //`.
fn is_standalone_comment(before: &str) -> bool {
    let trails_code = ["//", "/*"].iter().any(|opener| {
        before
            .strip_suffix(opener)
            .is_some_and(|code| !["", "{"].contains(&code) && !code.starts_with('/'))
    });
    !trails_code && COMMENT_OPENERS.iter().any(|opener| before.starts_with(opener))
}

/// Parses the names in ` a, b because ...`. The list ends at the first name without a comma.
fn parse_rule_names(after_marker: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for item in after_marker.strip_prefix([' ', '\t']).unwrap_or_default().split(',').map(str::trim)
    {
        let end =
            item.find(|c: char| !c.is_alphanumeric() && !"-_./".contains(c)).unwrap_or(item.len());
        names.push(item[..end].trim_end_matches(['-', '.']));
        if end < item.len() {
            break;
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list_suppressed_rules(source: &str, line: usize) -> Vec<String> {
        AllowComments::parse(&Text::new(source))
            .find_suppressed_rules(line)
            .map(str::to_owned)
            .collect()
    }

    #[test]
    fn trailing_comment_suppresses_only_its_line() {
        let source = "a\nb // bridle:allow logging\nc";
        assert_eq!([1, 2, 3].map(|line| list_suppressed_rules(source, line).len()), [0, 1, 0]);
    }

    #[test]
    fn code_starting_with_comment_opener_does_not_suppress_next_line() {
        let count_suppressions =
            |start| list_suppressed_rules(&format!("{start} bridle:allow a\nnext"), 2).len();
        assert_eq!(["*p = 1; //", "--i; /*", "#field = 1; //"].map(count_suppressions), [0; 3]);
        assert_eq!(["//", "///", "{/*", " *", "/**", "// why:"].map(count_suppressions), [1; 6]);
    }

    #[test]
    fn standalone_comment_suppresses_next_line() {
        let source = "a\n  # bridle:allow logging\nc\nd";
        assert_eq!([1, 3, 4].map(|line| list_suppressed_rules(source, line).len()), [0, 1, 0]);
    }

    #[test]
    fn rule_names_end_at_reason_or_comment_terminator() {
        assert_eq!(
            list_suppressed_rules("// bridle:allow a, web/b because c, d", 1),
            ["a", "web/b"]
        );
        assert_eq!(list_suppressed_rules("<!-- bridle:allow no-todo-->", 1), ["no-todo"]);
        assert_eq!(
            list_suppressed_rules("x /* bridle:allow a*/ /* bridle:allow b: why */", 1),
            ["a", "b"]
        );
    }

    #[test]
    fn the_marker_needs_a_comment_and_a_name() {
        assert!(list_suppressed_rules("log('bridle:allow a')", 1).is_empty());
        assert!(list_suppressed_rules("// bridle:allow", 1).is_empty());
        assert!(list_suppressed_rules("// bridle:allowed a", 1).is_empty());
    }
}
