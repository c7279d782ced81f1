//! Redacts credentials from a call's `Debug` form, and the environment's secrets from recordings
//! and traces.

use std::cmp::Reverse;

use serde_json::Value;

const SECRET_WORDS: [&str; 7] =
    ["auth", "cookie", "credential", "key", "password", "secret", "token"];

/// A shorter value, such as `postgres`, is likely to occur in unrelated text too.
const MIN_SECRET_BYTES: usize = 12;

/// Returns `value`, or a placeholder if the header or variable `name` suggests a secret.
pub(super) fn redact_if_secret<'a>(
    name: &str,
    value: &'a dyn std::fmt::Debug,
) -> &'a dyn std::fmt::Debug {
    let name = name.to_ascii_lowercase();
    if SECRET_WORDS.iter().any(|word| name.contains(word)) { &"(hidden)" } else { value }
}

/// The JSON-escaped forms of the environment's secrets, each with its placeholder.
///
/// A replay passes the placeholder to the saga, so calls built from it still match the recording.
pub(crate) struct Secrets(Vec<(String, String)>);

impl Secrets {
    pub(crate) fn from_environment() -> Self {
        let mut secrets = Vec::new();
        for (name, value) in std::env::vars_os() {
            let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
            // Matching the suffix accepts `GITHUB_TOKEN`, and rejects `GIT_AUTHOR_NAME` and
            // `TOKEN_FILE`.
            let lowercase_name = name.to_ascii_lowercase();
            let is_secret = SECRET_WORDS.iter().any(|word| lowercase_name.ends_with(word));
            if is_secret && value.len() >= MIN_SECRET_BYTES {
                let placeholder = escape_json(&format!("(hidden {name})"));
                // The doubly escaped form occurs in a call's `Debug` form, and in JSON within a
                // string.
                let forms = [escape_json(value), escape_json(&escape_json(value))];
                secrets.extend(forms.map(|form| (form, placeholder.clone())));
            }
        }
        // Longest first, because one secret may contain another.
        secrets.sort_by_key(|(secret, _)| Reverse(secret.len()));
        secrets.dedup();
        Self(secrets)
    }

    pub(crate) fn redact_text(&self, text: String) -> String {
        self.0.iter().fold(text, |text, (secret, placeholder)| text.replace(secret, placeholder))
    }

    /// The length of the longest secret, in bytes.
    pub(crate) fn get_max_length(&self) -> usize {
        self.0.first().map_or(0, |(secret, _)| secret.len())
    }

    /// Returns `offset`, or the start of the secret that truncating `text` at `offset` would split.
    pub(crate) fn find_safe_truncation_offset(&self, text: &str, offset: usize) -> usize {
        let occurrences = self.0.iter().flat_map(|(secret, _)| text.match_indices(secret));
        let split =
            occurrences.filter(|(start, secret)| (*start..start + secret.len()).contains(&offset));
        split.map(|(start, _)| start).min().unwrap_or(offset)
    }
}

/// Returns `text` as a JSON string literal, without the quotes.
fn escape_json(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}
