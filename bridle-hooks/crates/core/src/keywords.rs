//! Keyword extraction and stemming for English text. Both are approximate, so callers should
//! require a large overlap.

use std::collections::BTreeSet;

const STOP_WORDS: &str = "about add added after again all also always and any are avoid been before but \
    can case change changed code could did does don dont each every file files for from get had has \
    have here how instead into its just keep make more must need never new not now off once one only \
    other our out over please prefer put rather same should some still stop than that the their them \
    then there these they this through too update updated use used uses using via was were what when \
    where which while why will with without would you your";

/// Yields the words of `text` in lower case, except stop words and words under three characters.
pub fn extract_keywords(text: &str) -> impl Iterator<Item = String> {
    (text.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| word.chars().count() > 2 && word.starts_with(char::is_alphabetic))
        .map(str::to_lowercase)
        .filter(|word| !STOP_WORDS.split(' ').any(|stop_word| stop_word == word))
}

/// Returns the stems of the keywords in `text`: `log`, `logs` and `logging` have the same stem.
pub fn extract_stems(text: &str) -> BTreeSet<String> {
    extract_keywords(text).map(|word| stem_word(&word)).collect()
}

fn stem_word(word: &str) -> String {
    let mut stem = word;
    for suffixes in [&["s"][..], &["ing", "ed", "er", "ion"], &["e"]] {
        let shorter = suffixes.iter().find_map(|suffix| stem.strip_suffix(suffix));
        stem = shorter.filter(|rest| rest.len() > 2).unwrap_or(stem);
    }
    let mut letters: Vec<char> = stem.chars().collect();
    letters.dedup();
    letters.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_share_a_stem_and_stop_words_are_dropped() {
        assert_eq!(extract_stems("Always log, logs, logging, loggers").len(), 1);
        assert_eq!(extract_stems("migrate the migrations"), extract_stems("Migrating"));
    }
}
