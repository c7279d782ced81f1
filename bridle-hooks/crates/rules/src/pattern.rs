//! `pattern` and `command` checks: regexes with ripgrep's semantics.
//!
//! A match is limited to one line unless the regex contains `\n`, `\A`, `\z`, or a class that
//! matches every character, such as `(?s).` or `[\s\S]`. The regex is compiled only when a text
//! contains its needles.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_syntax::ast::{self, Ast, ClassSetItem};
use regex_syntax::hir::translate::TranslatorBuilder;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

use super::needles::Needles;
use super::text::Text;

/// A minified file can have a match every few bytes of its single line.
const MAX_MATCHES_PER_LINE: usize = 64;

#[derive(Debug)]
pub struct Pattern {
    hir: Hir,
    pub needles: Needles,
    pub spans_lines: bool,
    /// An equivalent regex for ASCII text. Without Unicode tables it compiles ten times as fast.
    ascii: OnceLock<Result<Regex, String>>,
    unicode: OnceLock<Result<Regex, String>>,
}

impl Pattern {
    pub fn parse(source: &str) -> Result<Self, String> {
        let format_error =
            |cause: &dyn std::fmt::Display| format!("`{source}` is not a valid regex: {cause}");
        let ast =
            ast::parse::Parser::new().parse(source).map_err(|error| format_error(error.kind()))?;
        let mut translator = TranslatorBuilder::new().multi_line(true).build();
        let hir = translator.translate(source, &ast).map_err(|error| format_error(error.kind()))?;
        let spans_lines = ast::visit(&ast, LineEndFinder::default()).is_err()
            || hir.properties().look_set().contains_anchor_haystack()
            || matches_any_character(&hir);
        Ok(Self {
            needles: Needles::from_regex(&hir),
            hir,
            spans_lines,
            ascii: OnceLock::new(),
            unicode: OnceLock::new(),
        })
    }

    /// Forces compilation of the ASCII-only regex, which is fast, or else of the Unicode regex.
    pub fn compile(&self, ascii: bool) {
        self.get_regex(ascii);
    }

    /// The compile error, if compilation was attempted and failed.
    pub fn get_compile_error(&self) -> Option<&str> {
        [&self.ascii, &self.unicode]
            .into_iter()
            .find_map(|regex| Some(regex.get()?.as_ref().err()?.as_str()))
    }

    /// Every match, in order.
    pub fn find_matches(&self, text: &Text) -> Vec<Range<usize>> {
        if !self.needles.may_match(text) {
            return Vec::new();
        }
        let find_in_span = |span: Range<usize>| {
            let part = &text.as_str()[span.clone()];
            // A regex that is too large with Unicode classes still finds its ASCII matches.
            let regex = self.get_regex(part.is_ascii()).or_else(|| self.get_regex(true));
            let found = regex.into_iter().flat_map(move |regex| regex.find_iter(part));
            found.map(move |found| span.start + found.start()..span.start + found.end())
        };
        if self.spans_lines {
            return find_in_span(0..text.as_str().len()).collect();
        }
        let mut lines =
            self.find_lines_with_needles(text).unwrap_or_else(|| self.find_candidate_lines(text));
        lines.sort_unstable_by_key(|line| line.start);
        lines.dedup();
        lines.into_iter().flat_map(|line| find_in_span(line).take(MAX_MATCHES_PER_LINE)).collect()
    }

    fn find_lines_with_needles(&self, text: &Text) -> Option<Vec<Range<usize>>> {
        let mut lines = Vec::new();
        for needle in self.needles.get_selective_group()? {
            let (haystack, finder) =
                (needle.get_haystack(text)?, memmem::Finder::new(&needle.bytes));
            lines.extend(find_lines(text, |from| Some(from + finder.find(&haystack[from..])?)));
        }
        Some(lines)
    }

    /// The lines that the ASCII regex matches, and all lines with non-ASCII characters.
    fn find_candidate_lines(&self, text: &Text) -> Vec<Range<usize>> {
        let bytes = text.as_str().as_bytes();
        let matched = find_lines(text, |from| {
            let input = Input::new(bytes).range(from..).earliest(true);
            Some(self.get_regex(true)?.search_half(&input)?.offset())
        });
        let not_ascii = find_lines(text, |from| {
            Some(from + encoding_rs::Encoding::ascii_valid_up_to(&bytes[from..]))
                .filter(|&offset| offset < bytes.len())
        });
        matched.chain(not_ascii).collect()
    }

    fn get_regex(&self, ascii: bool) -> Option<&Regex> {
        let build_regex = |hir: &Hir| {
            // The needles are the prefilter, and the full DFA and the one-pass DFA cost more to
            // build than they save.
            let config = Regex::config().auto_prefilter(false).dfa(false).onepass(false);
            let built = Regex::builder().configure(config).build_from_hir(hir);
            built.map_err(|_| {
                "the regex is too large to compile; use smaller counts in `{...}`".to_owned()
            })
        };
        let regex = match ascii {
            true => self
                .ascii
                .get_or_init(|| build_regex(&restrict_to_ascii(&self.hir, self.spans_lines))),
            false => self.unicode.get_or_init(|| build_regex(&self.hir)),
        };
        regex.as_ref().ok()
    }
}

/// The lines in which `search`, called with a start offset, finds a match.
fn find_lines(
    text: &Text,
    search: impl Fn(usize) -> Option<usize>,
) -> impl Iterator<Item = Range<usize>> {
    let (mut from, len) = (0, text.as_str().len());
    std::iter::from_fn(move || {
        let line = text.find_line((from < len).then(|| search(from))??);
        from = line.end + 1;
        (line.start < len).then_some(line)
    })
}

/// `hir` with every class restricted to ASCII, and without `\n` unless `spans_lines` is set.
fn restrict_to_ascii(hir: &Hir, spans_lines: bool) -> Hir {
    let convert_all =
        |parts: &[Hir]| parts.iter().map(|part| restrict_to_ascii(part, spans_lines)).collect();
    match hir.kind() {
        HirKind::Class(class) => {
            let below_line_end =
                ClassUnicodeRange::new('\0', if spans_lines { '\n' } else { '\t' });
            let mut allowed =
                ClassUnicode::new([below_line_end, ClassUnicodeRange::new('\x0B', '\x7F')]);
            match class {
                Class::Unicode(class) => allowed.intersect(class),
                Class::Bytes(class) => {
                    class.to_unicode_class().iter().for_each(|class| allowed.intersect(class))
                }
            }
            Hir::class(Class::Unicode(allowed))
        }
        HirKind::Look(look) => Hir::look(match look {
            Look::WordUnicode => Look::WordAscii,
            Look::WordUnicodeNegate => Look::WordAsciiNegate,
            Look::WordStartUnicode => Look::WordStartAscii,
            Look::WordEndUnicode => Look::WordEndAscii,
            Look::WordStartHalfUnicode => Look::WordStartHalfAscii,
            Look::WordEndHalfUnicode => Look::WordEndHalfAscii,
            other => *other,
        }),
        HirKind::Repetition(repeat) => {
            Hir::repetition(repeat.with(restrict_to_ascii(&repeat.sub, spans_lines)))
        }
        HirKind::Capture(group) => restrict_to_ascii(&group.sub, spans_lines),
        HirKind::Concat(parts) => Hir::concat(convert_all(parts)),
        HirKind::Alternation(branches) => Hir::alternation(convert_all(branches)),
        HirKind::Empty | HirKind::Literal(_) => hir.clone(),
    }
}

fn matches_any_character(hir: &Hir) -> bool {
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            class.ranges() == [ClassUnicodeRange::new('\0', char::MAX)]
        }
        other => other.subs().iter().any(matches_any_character),
    }
}

/// Returns `Err` at a `\n` that the regex matches, but not at an excluded one, as in `[^\n]`.
#[derive(Default)]
struct LineEndFinder {
    negated: bool,
}

impl ast::Visitor for LineEndFinder {
    type Output = ();
    type Err = ();

    fn finish(self) -> Result<(), ()> {
        Ok(())
    }

    fn visit_pre(&mut self, ast: &Ast) -> Result<(), ()> {
        match ast {
            Ast::Literal(literal) if literal.c == '\n' => return Err(()),
            Ast::ClassBracketed(class) => self.negated = class.negated,
            _ => {}
        }
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), ()> {
        match item {
            ClassSetItem::Literal(literal) if literal.c == '\n' && !self.negated => Err(()),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn find_matched_texts<'t>(regex: &str, text: &'t str) -> Vec<&'t str> {
        Pattern::parse(regex)
            .unwrap()
            .find_matches(&Text::new(text))
            .into_iter()
            .map(|span| &text[span])
            .collect()
    }

    #[test]
    fn match_is_limited_to_one_line() {
        assert_eq!(find_matched_texts(r"a\s+b", "a\nb a b"), ["a b"]);
        assert_eq!(find_matched_texts(r"a[^\n]*b", "a\nb"), [""; 0]);
        assert_eq!(find_matched_texts(r"^\s*$", "a\n\nb\n"), [""]);
    }

    #[test]
    fn regex_with_newline_or_text_anchor_spans_lines() {
        for regex in [r"a\nb", r"(?s)a.b", r"a[\s\S]b", r"a[ \n]b", r"\Aa\sb"] {
            assert_eq!(find_matched_texts(regex, "a\nb"), ["a\nb"], "{regex}");
        }
    }

    #[test]
    fn error_names_unsupported_construct() {
        assert!(Pattern::parse(r"a(?!b)").unwrap_err().contains("look-around"));
    }

    #[test]
    fn oversized_regex_reports_compile_error() {
        let pattern = Pattern::parse(r"(\w{900}){900}").unwrap();
        pattern.compile(true);
        assert!(pattern.get_compile_error().unwrap().contains("too large"));
    }

    const REGEX_FRAGMENTS: &[&str] = &[
        "ask",
        "key",
        "é",
        " ",
        r"\b",
        r"\B",
        r"\w+",
        r"\s*",
        r"\W",
        ".",
        "^",
        "$",
        "[^a]",
        "(?i)",
        "(ask|key)",
        "(é|1)?",
        "|",
        r"\d",
        "[Kk]",
        r"(?-u:\w)",
    ];
    const TEXT_FRAGMENTS: &[&str] =
        &["ask", "ASK", "key", "\u{212A}ey", "a\u{17F}k", "é", "É", " ", "\n", "1", "٣", "-"];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn optimized_search_agrees_with_per_line_search(
            regex in prop::collection::vec(select(REGEX_FRAGMENTS), 1..5).prop_map(|parts| parts.concat()),
            text in prop::collection::vec(select(TEXT_FRAGMENTS), 0..24).prop_map(|pieces| pieces.concat()),
        ) {
            let reference = regex::Regex::new(&regex).unwrap();
            let expected: Vec<_> = text.lines().flat_map(|line| reference.find_iter(line)).map(|m| m.as_str()).collect();
            prop_assert_eq!(find_matched_texts(&regex, &text), expected);
        }
    }
}
