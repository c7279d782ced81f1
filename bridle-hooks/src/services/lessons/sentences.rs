//! Splits English text into sentences.

use bridle_core::text::{collapse_whitespace, normalize_text};

const ABBREVIATIONS: [&str; 4] = ["e.g", "i.e", "vs", "cf"];

/// Returns the first sentence of `text`, on one line and without its period.
pub fn extract_first_sentence(text: &str) -> String {
    split_sentences(&collapse_whitespace(text)).next().unwrap_or_default().to_owned()
}

/// Returns the first sentence of `text`, truncated at a word boundary to fit a title.
pub fn extract_title(text: &str) -> String {
    const MAX_TITLE_WIDTH: usize = 100;
    let sentence = extract_first_sentence(text.trim().split("\n\n").next().unwrap_or_default());
    match textwrap::wrap(&sentence, MAX_TITLE_WIDTH).as_slice() {
        [first, _, ..] => format!("{first}…"),
        _ => sentence,
    }
}

/// Whether each sentence of `text` equals a sentence of the Markdown `body`. Substrings do not
/// count: "Never use tabs" must not match "use tabs".
pub fn contains_sentences(body: &str, text: &str) -> bool {
    let body_sentences = split_markdown_sentences(body);
    split_markdown_sentences(text).iter().all(|sentence| body_sentences.contains(sentence))
}

fn split_markdown_sentences(markdown: &str) -> Vec<String> {
    let blocks =
        format!("\n{}", normalize_text(markdown)).replace("\n- ", "\n\n").replace("\n* ", "\n\n");
    let lines: Vec<_> = blocks.split("\n\n").map(collapse_whitespace).collect();
    lines.iter().flat_map(|line| split_sentences(line)).map(str::to_owned).collect()
}

/// Splits `line` into sentences and strips their periods.
fn split_sentences(line: &str) -> impl Iterator<Item = &str> {
    let periods = line.match_indices(". ").map(|(offset, _)| offset).filter(move |&offset| {
        let last_word = line[..offset].rsplit([' ', '(']).next().unwrap_or_default();
        !ABBREVIATIONS.contains(&last_word)
    });
    let mut start = 0;
    let sentences = periods.chain([line.len()]).map(move |end| {
        line[std::mem::replace(&mut start, end + 1)..end].trim().trim_end_matches(['.', ':'])
    });
    sentences.filter(|sentence| !sentence.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abbreviation_does_not_end_sentence() {
        assert_eq!(
            extract_first_sentence("Use a helper (e.g. `log`).\nAlways."),
            "Use a helper (e.g. `log`)"
        );
        assert_eq!(extract_first_sentence(" "), "");
    }

    #[test]
    fn matches_only_complete_sentences() {
        let body = "# Style\r\n\r\n- Never use tabs. Keep\r\n  lines short\r\n- Name things\r\n";
        for present in ["Never use tabs", "Keep lines short.", "Name things. Never use tabs."] {
            assert!(contains_sentences(body, present), "{present}");
        }
        for absent in ["use tabs", "Never use tabs in YAML", "Name things. Be brief."] {
            assert!(!contains_sentences(body, absent), "{absent}");
        }
    }
}
