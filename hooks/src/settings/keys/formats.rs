//! The value formats that the key tables share.

use crate::settings::schema::Schema::{self, Format, List, Number, Text};

pub(super) const TEXTS: Schema = List(&Text);
pub(super) const NON_EMPTY: Schema = Format("a non-empty string", |text| !text.is_empty());
pub(super) const URL: Schema = Format("a URL", is_url);
pub(super) const NUMBER: Schema = Number("a number", |_| true);

/// Whether `text` is non-empty and has only ASCII letters, digits and characters of `punctuation`.
pub(super) fn is_token(text: &str, punctuation: &str) -> bool {
    !text.is_empty()
        && text.chars().all(|it| it.is_ascii_alphanumeric() || punctuation.contains(it))
}

pub(super) fn is_server_name(text: &str) -> bool {
    is_token(text, "_-")
}

pub(super) fn is_url(text: &str) -> bool {
    let Some((scheme, rest)) = text.trim().split_once(':') else { return false };
    let authority = rest.trim_start_matches('/').split(['/', '?', '#']).next().unwrap_or_default();
    let has_host = !authority.is_empty() && !authority.contains(' ');
    scheme.starts_with(char::is_alphabetic)
        && is_token(scheme, "+-.")
        && (has_host || !["http", "https"].contains(&scheme))
}

pub(super) fn is_time(text: &str) -> bool {
    let is_below = |digits: &str, limit| {
        is_token(digits, "") && digits.parse().is_ok_and(|number: u8| number < limit)
    };
    text.split_once(':').is_some_and(|(hours, minutes)| {
        hours.len() <= 2 && minutes.len() == 2 && is_below(hours, 24) && is_below(minutes, 60)
    })
}
