//! Brace expansion.

use super::Word;

/// Expansion yields about `MAX_ALTERNATIVES` words at most, and skips words above
/// `MAX_BRACED_LENGTH` bytes.
const MAX_ALTERNATIVES: usize = 64;
const MAX_BRACED_LENGTH: usize = 1024;

impl Word {
    /// Expands `a{b,c}d` to `abd` and `acd`.
    pub(crate) fn expand_braces(&self) -> Vec<Word> {
        let mut expanded = Vec::new();
        let mut pending = vec![self.text.to_string()];
        while let Some(text) = pending.pop() {
            let is_below_limit = expanded.len() + pending.len() < MAX_ALTERNATIVES;
            match split_at_braces(&text)
                .filter(|_| is_below_limit && text.len() <= MAX_BRACED_LENGTH)
            {
                Some((before, list, after)) => {
                    pending.extend(list.rsplit(',').map(|item| [before, item, after].concat()));
                }
                None => expanded.push(self.with_text(text)),
            }
        }
        expanded
    }
}

/// Returns the text before, inside and after the first innermost brace pair that contains a comma.
fn split_at_braces(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('{').find_map(|(open, _)| {
        let inside = &text[open + 1..];
        let (list, after) = inside.split_at(inside.find(['{', '}'])?);
        let after = after.strip_prefix('}')?;
        list.contains(',').then_some((&text[..open], list, after))
    })
}
