//! Brace expansion: innermost first, with no ranges and no escapes.

use std::borrow::Cow;

/// The expansions of `glob`, in order.
pub fn expand_braces(glob: &str) -> Vec<String> {
    ExpansionBudget::default().expand(glob).into_iter().map(Cow::into_owned).collect()
}

/// The remaining expansion budget of one glob list. A glob that exceeds it is left unexpanded.
pub(super) struct ExpansionBudget {
    globs: usize,
    bytes: usize,
}

impl Default for ExpansionBudget {
    fn default() -> Self {
        Self { globs: 1000, bytes: 4 << 20 }
    }
}

impl ExpansionBudget {
    pub(super) fn expand<'a>(&mut self, glob: &'a str) -> Vec<Cow<'a, str>> {
        let (mut expanded, mut pending) = (Vec::new(), vec![Cow::Borrowed(glob)]);
        while let Some(next) = pending.pop() {
            let Some((before, choices, after)) = split_innermost_braces(&next) else {
                expanded.push(next);
                continue;
            };
            for choice in choices.rsplit(',') {
                self.bytes = self.bytes.saturating_sub(before.len() + choice.len() + after.len());
                if self.bytes == 0 || expanded.len() + pending.len() >= self.globs {
                    return vec![Cow::Borrowed(glob)];
                }
                pending.push(Cow::Owned([before, choice.trim(), after].concat()));
            }
        }
        if expanded.len() > 1 {
            self.globs -= expanded.len();
        }
        expanded
    }
}

/// Splits `glob` around its first non-empty pair of braces that contains no other brace.
fn split_innermost_braces(glob: &str) -> Option<(&str, &str, &str)> {
    let mut open = None;
    for (offset, brace) in glob.match_indices(['{', '}']) {
        match open {
            _ if brace == "{" => open = Some(offset),
            Some(start) if offset == start + 1 => {}
            Some(start) => {
                return Some((&glob[..start], &glob[start + 1..offset], &glob[offset + 1..]));
            }
            None => {}
        }
    }
    None
}
