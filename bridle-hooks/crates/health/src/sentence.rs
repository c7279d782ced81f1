//! Classifies the sentence around a mention by keyword.
//!
//! A missing name is not drift if the sentence describes it as removed, to be created or an
//! example. The keywords are English, with a few from other languages. Text in any other language
//! is checked against history alone.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// The maximum number of bytes examined on each side of a mention.
const MAX_CONTEXT_BYTES: usize = 160;

type KeywordSearcher = LazyLock<Option<AhoCorasick>>;

/// The delimiters of a sentence, a list item, a table row and a directory tree entry.
static SENTENCE_DELIMITERS: KeywordSearcher = KeywordSearcher::new(|| {
    build_searcher([". ", "\n\n", "\n\r\n", "\n-", "\n*", "\n|", "\n#", "\n  -", "。", "├", "└"])
});
static REMOVAL_KEYWORDS: KeywordSearcher = KeywordSearcher::new(|| {
    build_word_searcher(
        "removed|deleted|retired|no longer|not exist|doesn't exist|don't exist|formerly|\
    former|previously|used to be|used to live|renamed|replaced|replaces|superseded|dropped|gone|\
    moved from|migrated from|extracted from|ported from|there is no|there are no|there's no|\
    not provide|not include|not have|not contain|not currently|obsolete|the old|was|were|recreate|reintroduce|re add|resurrect|\
    eliminado|removido|supprimé|entfernt|이관|旧|删除|移除|废弃|削除|廃止|삭제|제거",
    )
});
static CREATION_KEYWORDS: KeywordSearcher = KeywordSearcher::new(|| {
    build_word_searcher(
        "create|creates|created|creating|generate|generates|generated|write|writes|written|\
    save|saves|saved|output|outputs|produce|produces|emit|emits|touch|mkdir|scaffold|new file|\
    创建|生成|保存|输出|作成|出力|생성|저장",
    )
});
static EXAMPLE_KEYWORDS: KeywordSearcher = KeywordSearcher::new(|| {
    build_word_searcher(
        "e g|eg|ej|ejemplo|exemple|exemplo|beispiel|example|examples|such as|like|for instance|say|imagine|suppose|sample|\
    template|bad|good|wrong|correct|例如|示例|例|예시",
    )
});
static CONDITIONAL_KEYWORDS: KeywordSearcher = KeywordSearcher::new(|| {
    build_word_searcher(
        "if|unless|optional|optionally|when present|may|might|could|would|will|should|\
    planned|future|todo|tbd|yet|later|upcoming|once|not|no|never|don't|avoid|instead|without|or|\
    add|adds|new|copy|rename|move|put|place|drop|gitignored|ignored|untracked|local|locally|runtime|\
    temporary|upstream|external|sibling|repo|repository|branch|legacy|deprecated|old|convention|naming|\
    pattern|format",
    )
});

static PLACEHOLDER_WORDS: KeywordSearcher = KeywordSearcher::new(|| {
    build_word_searcher(
        "foo|foos|bar|baz|qux|xxx|xxxx|xx|yyy|xyz|abc|nnn|nnnn|nn|yyyy|yyyymmdd|\
    yyyymmddhhmmss|example|sample|my|your|some|something|other|name|new|path|placeholder|todo|\
    tbd|changeme|x|y|a|b|n|slug|thing|whatever|file|filename|feature|module|domain|entity|resource",
    )
});

/// The normalized words before and after a mention, and those of the line that introduces its list.
pub(crate) struct SentenceContext {
    before: String,
    after: String,
    introduction: String,
}

impl SentenceContext {
    /// Extracts the sentence that contains `span` in `text`.
    pub fn from_span(text: &str, span: &Range<usize>) -> Self {
        let before = &text
            [text.ceil_char_boundary(span.start.saturating_sub(MAX_CONTEXT_BYTES))..span.start];
        let after = &text[span.end..text.floor_char_boundary(span.end + MAX_CONTEXT_BYTES)];
        let is_break = |offset: &usize| {
            !["e.g", "i.e", "E.g", " ex"]
                .iter()
                .any(|abbreviation| before[..*offset].ends_with(abbreviation))
        };
        let start = find_delimiters(before).filter(is_break).last().unwrap_or(0);
        let end = find_delimiters(after).next().unwrap_or(after.len());
        let introduction = find_list_introduction(&text[..span.start]);
        Self {
            before: normalize_words(&before[start..]),
            after: normalize_words(&after[..end]),
            introduction: normalize_words(introduction),
        }
    }

    /// Whether the sentence describes something as removed, or negates the mention.
    pub fn describes_removal(&self) -> bool {
        let negations = [" no ", " not ", " instead of ", " rather than "];
        self.has_keyword(&REMOVAL_KEYWORDS)
            || negations.iter().any(|phrase| self.before.ends_with(phrase))
    }

    /// Whether one of the three words before the mention is a creation verb.
    pub fn describes_creation(&self) -> bool {
        let start = self.before.rmatch_indices(' ').nth(3).map_or(0, |(offset, _)| offset);
        contains_keyword(&self.before[start..], &CREATION_KEYWORDS)
    }

    pub fn introduces_example(&self) -> bool {
        contains_keyword(&self.before, &EXAMPLE_KEYWORDS)
            || contains_keyword(&self.introduction, &EXAMPLE_KEYWORDS)
    }

    /// Whether the sentence has no removal, creation or example keyword. It may still be
    /// conditional.
    pub fn is_literal_reference(&self) -> bool {
        !self.describes_removal() && !self.describes_creation() && !self.introduces_example()
    }

    /// Whether the sentence states unconditionally that the target exists.
    pub fn asserts_existence(&self) -> bool {
        ![&REMOVAL_KEYWORDS, &CREATION_KEYWORDS, &EXAMPLE_KEYWORDS, &CONDITIONAL_KEYWORDS]
            .iter()
            .any(|keywords| self.has_keyword(keywords))
    }

    fn has_keyword(&self, keywords: &KeywordSearcher) -> bool {
        [&self.before, &self.after, &self.introduction]
            .iter()
            .any(|words| contains_keyword(words, keywords))
    }
}

/// Whether `name` contains a placeholder word such as `foo`, a number of three digits or a bracket.
pub(crate) fn is_placeholder(name: &str) -> bool {
    let mut spaced = String::new();
    let mut last = ' ';
    for c in name.chars() {
        if c.is_uppercase() && last.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(c);
        last = c;
    }
    let has_number = name.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 3);
    has_number
        || name.contains(['[', '('])
        || contains_keyword(&normalize_words(&spaced.replace('_', " ")), &PLACEHOLDER_WORDS)
}

/// For a list item at the end of `preceding_text`, returns the nearest preceding heading or line that ends
/// in a colon. Returns `""` if a paragraph intervenes.
fn find_list_introduction(preceding_text: &str) -> &str {
    let preceding_text = &preceding_text[preceding_text
        .ceil_char_boundary(preceding_text.len().saturating_sub(8 * MAX_CONTEXT_BYTES))..];
    let mut lines = preceding_text.rsplit('\n').map(str::trim);
    let is_item =
        |line: &str| line.starts_with(['-', '*', '|', '`']) || line.starts_with(char::is_numeric);
    if !lines.next().is_some_and(is_item) {
        return "";
    }
    let is_introduction =
        |line: &str| line.starts_with('#') || line.trim_end_matches('*').ends_with([':', '：']);
    let line = lines.find(|line| is_introduction(line) || !line.is_empty() && !is_item(line));
    line.filter(|line| is_introduction(line)).unwrap_or_default()
}

/// Lowercases the words of `text` and surrounds each with single spaces. Code spans are dropped.
fn normalize_words(text: &str) -> String {
    let mut words = String::from(" ");
    let chunks = text.split(|c: char| c.is_whitespace() || "、，：（）".contains(c));
    for chunk in chunks.filter(|chunk| !chunk.is_ascii() || !chunk.contains('`')) {
        for word in
            chunk.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty())
        {
            words.extend(word.chars().flat_map(char::to_lowercase));
            words.push(' ');
        }
    }
    words
}

fn find_delimiters(text: &str) -> impl Iterator<Item = usize> {
    SENTENCE_DELIMITERS
        .iter()
        .flat_map(move |searcher| searcher.find_overlapping_iter(text))
        .map(|found| found.start())
}

fn contains_keyword(words: &str, keywords: &KeywordSearcher) -> bool {
    keywords.iter().any(|keywords| keywords.is_match(words))
}

/// Builds a whole-word searcher for the `|`-separated `keywords`. A non-ASCII keyword matches as a
/// substring, because CJK text has no spaces.
fn build_word_searcher(keywords: &str) -> Option<AhoCorasick> {
    build_searcher(
        keywords.split('|').map(|keyword| {
            if keyword.is_ascii() { format!(" {keyword} ") } else { keyword.into() }
        }),
    )
}

fn build_searcher(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Option<AhoCorasick> {
    // A DFA takes longer to build than most runs spend searching.
    AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(texts).ok()
}
