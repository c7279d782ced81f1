//! Detection and redaction of credentials in text.
//!
//! The scan is hand-written because compiling a regex in each hook process is too slow.

use std::borrow::Cow;
use std::ops::Range;

/// The replacement for a credential. Redaction is idempotent.
pub const REDACTED: &str = "[redacted]";

/// Token prefixes, each with the minimum length of the longest alphanumeric run after it.
/// Prefixes that also start ordinary identifiers need a long run.
const TOKEN_PREFIXES: [(&[&str], usize); 3] = [
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "sk-ant-", "sk-proj-"], 4),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "glpat-", "xoxb-", "xoxp-", "xapp-", "shpat_"], 6),
    (
        &[
            "github_pat_",
            "AKIA",
            "ASIA",
            "AIza",
            "ya29.",
            "sk-",
            "npm_",
            "pypi-",
            "hf_",
            "SG.",
            "dop_v1_",
            "eyJ",
            "AGE-SECRET-KEY-",
        ],
        16,
    ),
];

/// Name suffixes, without `_` and `-`, whose literal value is a credential.
const CREDENTIAL_NAMES: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "secretkey",
    "accesskey",
    "privatekey",
    "authtoken",
    "apitoken",
    "accesstoken",
    "authident",
    "keydata",
];

/// Name suffixes that also have other meanings, whose value is a credential if it looks random.
const AMBIGUOUS_NAMES: &[&str] = &["key", "token", "auth", "pass", "pwd", "credential"];

/// HTTP authentication schemes, which a space separates from the credential.
const AUTHENTICATION_SCHEMES: [&str; 2] = ["Bearer", "Basic"];

/// Keywords that are never a credential.
const NON_CREDENTIALS: &[&str] = &["true", "false", "null", "none", "nil", "undefined"];

/// The maximum bytes examined per credential, which bounds the scan to linear time on a minified
/// file.
const MAX_CREDENTIAL_BYTES: usize = 8 << 10;

/// `text` with each credential replaced by [`REDACTED`]. A token's prefix is preserved.
pub fn redact(text: &str) -> Cow<'_, str> {
    redact_range(text, 0..text.len())
}

/// `text[range]` redacted, including the credentials that `range` covers only in part.
pub fn redact_range(text: &str, range: Range<usize>) -> Cow<'_, str> {
    const CONTEXT_BYTES: usize = 512;
    let offset = text.floor_char_boundary(range.start.saturating_sub(CONTEXT_BYTES));
    let context = &text[offset..text.floor_char_boundary(range.end + CONTEXT_BYTES)];
    let (mut redacted, mut copied) = (String::new(), range.start);
    for span in find_credentials(context) {
        let (start, end) = (offset + span.start, offset + span.end);
        if end > copied && start < range.end {
            redacted.extend([&text[copied..start.max(copied)], REDACTED]);
            copied = end.min(range.end);
        }
    }
    let rest = &text[copied..range.end];
    if redacted.is_empty() { rest.into() } else { (redacted + rest).into() }
}

/// The JSON document `json` with each of its strings redacted. Its layout does not change.
pub fn redact_json(json: &str) -> String {
    let (mut redacted, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(start) = rest.find('"') {
        let mut end = start + 1;
        while let Some(byte) = rest.as_bytes().get(end).filter(|&&byte| byte != b'"') {
            end += if *byte == b'\\' { 2 } else { 1 };
        }
        let Some(literal) = rest.get(start..=end) else { break };
        let text: String = serde_json::from_str(literal).unwrap_or_default();
        redacted.push_str(&rest[..start]);
        match redact(&text) {
            Cow::Borrowed(_) => redacted.push_str(literal),
            Cow::Owned(text) => redacted.push_str(&serde_json::Value::from(text).to_string()),
        }
        rest = &rest[end + 1..];
    }
    redacted + rest
}

/// The parts of `text` that [`redact`] replaces.
pub fn list_credentials(text: &str) -> impl Iterator<Item = &str> {
    find_credentials(text).into_iter().map(|span| &text[span])
}

/// Whether the configuration file `content` contains a credential. Unquoted values count as
/// literals.
pub(super) fn has_credential_assignment(content: &str) -> bool {
    let is_assignment = |word: Range<usize>| {
        let name = &content[word.clone()];
        (has_suffix(name, CREDENTIAL_NAMES) || has_suffix(name, &["token", "auth"]))
            && parse_assignment(get_window(content, word.end)).is_some()
    };
    find_runs(content, is_word_byte).any(is_assignment) || !find_credentials(content).is_empty()
}

/// The spans of the credentials in `text`, in order and disjoint.
fn find_credentials(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for word in find_runs(text, is_word_byte) {
        if spans.last().is_some_and(|last| word.start < last.end) {
            continue;
        }
        let (name, rest) = (&text[word.clone()], get_window(text, word.end));
        let offset_span = |span: Range<usize>, offset| span.start + offset..span.end + offset;
        if let Some(span) = find_token(get_window(text, word.start)) {
            spans.push(offset_span(span, word.start));
        } else if name == "PRIVATE" && text[..word.start].rsplit(' ').take(3).any(is_pem_begin) {
            spans.extend(find_key_lines(rest).into_iter().map(|span| offset_span(span, word.end)));
        } else if let Some(span) = find_url_password(rest).or_else(|| find_value(name, rest)) {
            spans.push(offset_span(span, word.end));
        }
    }
    spans
}

fn get_window(text: &str, start: usize) -> &str {
    &text[start..text.floor_char_boundary(start + MAX_CREDENTIAL_BYTES)]
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn is_base64_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

fn is_pem_begin(word: &str) -> bool {
    word.ends_with("-BEGIN")
}

/// The maximal runs of bytes that satisfy `is_member`, which must accept only ASCII.
fn find_runs(text: &str, is_member: fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text.as_bytes()[end..].iter().position(|&byte| is_member(byte))?;
        end = start + count_leading(&text[start..], is_member);
        Some(start..end)
    })
}

fn count_leading(text: &str, is_member: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| is_member(byte)).count()
}

fn has_suffix(name: &str, suffixes: &[&str]) -> bool {
    suffixes.iter().any(|suffix| {
        let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
        (suffix.bytes().rev())
            .all(|byte| letters.next().is_some_and(|letter| letter.to_ascii_lowercase() == byte))
    })
}

/// Whether `value` has a run of at least eight letters and digits that contains both.
fn has_random_run(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        run.len() >= 8 && run.contains(char::is_numeric) && run.contains(char::is_alphabetic)
    })
}

/// The part after the prefix of the token that starts `text`.
fn find_token(text: &str) -> Option<Range<usize>> {
    // A `-` before a token marks a removed line in a diff.
    let token = text.trim_start_matches('-');
    let (tail, min_run) = TOKEN_PREFIXES.iter().find_map(|&(prefixes, min_run)| {
        Some((prefixes.iter().find_map(|prefix| token.strip_prefix(prefix))?, min_run))
    })?;
    let body = tail[..count_leading(tail, |byte| is_word_byte(byte) || byte == b'.')]
        .trim_end_matches('.');
    let start = text.len() - tail.len();
    body.split(['_', '-', '.']).any(|run| run.len() >= min_run).then_some(start..start + body.len())
}

/// The body lines of the PEM block whose header ends in `text`.
fn find_key_lines(text: &str) -> Vec<Range<usize>> {
    const MIN_FULL_LINE_BYTES: usize = 40;
    let end = text.find("-----END");
    let body = &text[..end.unwrap_or(text.len())];
    let is_full = |run: &Range<usize>| run.len() >= MIN_FULL_LINE_BYTES;
    // Runs of digits are the line numbers of a listing.
    let runs = find_runs(body, is_base64_byte)
        .filter(|run| !body[run.clone()].bytes().all(|byte| byte.is_ascii_digit()));
    runs.skip_while(|run| !is_full(run)).filter(|run| end.is_some() || is_full(run)).collect()
}

/// The password in `://user:password@host`, at the start of `text`.
fn find_url_password(text: &str) -> Option<Range<usize>> {
    let rest = text.strip_prefix("://")?;
    let length = count_leading(rest, |byte| byte.is_ascii_graphic() && !b"/\"'`".contains(&byte));
    let (user, password) = rest[..length].rsplit_once('@')?.0.split_once(':')?;
    let start = "://".len() + user.len() + 1;
    is_literal(password).then_some(start..start + password.len())
}

/// Whether `value` is neither empty, nor a keyword, nor a variable or a placeholder.
fn is_literal(value: &str) -> bool {
    !value.is_empty()
        && !value.starts_with(['$', '{', '<', '%', '[', '(', '*', '\\', '=', '…'])
        && !value.starts_with("...")
        && !NON_CREDENTIALS.iter().any(|keyword| value.eq_ignore_ascii_case(keyword))
}

/// The span of the value that `text`, which follows a name, assigns, and whether it is quoted.
fn parse_assignment(text: &str) -> Option<(Range<usize>, bool)> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    const BLANKS: [char; 2] = [' ', '\t'];
    let rest = text.trim_prefix(QUOTES).trim_prefix(']').trim_start_matches(BLANKS);
    let operator = [":=", "=>", "===", "==", "=", ":"]
        .into_iter()
        .find(|operator| rest.starts_with(operator))?;
    let mut rest = rest[operator.len()..].trim_start_matches(BLANKS);
    let type_length = count_leading(rest, |byte| is_word_byte(byte) || byte == b'&');
    if operator == ":"
        && let Some(value) = rest[type_length..].strip_prefix(" = ")
    {
        rest = value;
    }
    let quote = rest.chars().next().filter(|first| QUOTES.contains(first));
    let rest = rest.trim_prefix(QUOTES);
    let is_end = |c: char| match quote {
        Some(quote) => c == quote || c == '\n',
        None => c.is_whitespace() || QUOTES.contains(&c) || matches!(c, ',' | ';' | ')'),
    };
    let (start, length) = (text.len() - rest.len(), rest.find(is_end).unwrap_or(rest.len()));
    is_literal(&rest[..length]).then_some((start..start + length, quote.is_some()))
}

/// The credential that `text` assigns to `name`, which precedes it.
fn find_value(name: &str, text: &str) -> Option<Range<usize>> {
    if AUTHENTICATION_SCHEMES.contains(&name) {
        let rest = text.strip_prefix(' ')?;
        let length = count_leading(rest, |byte| is_base64_byte(byte) || b"_-.~".contains(&byte));
        let is_credential = has_random_run(&rest[..length]) || rest[..length].ends_with('=');
        return is_credential.then_some(1..1 + length);
    }
    if !text.trim_start_matches([' ', '\t', '"', '\'', ']']).starts_with([':', '=']) {
        return None;
    }
    let is_unambiguous = has_suffix(name, CREDENTIAL_NAMES);
    if !is_unambiguous && !has_suffix(name, AMBIGUOUS_NAMES) {
        return None;
    }
    let (span, is_quoted) = parse_assignment(text)?;
    let value = &text[span.clone()];
    let is_credential = if is_quoted {
        !value.contains(' ') && (is_unambiguous || has_random_run(value))
    } else {
        // `NAME=value`, `_name=value` and `--name=value` are settings; other forms may be code.
        let is_setting = span.start == 1
            && text.starts_with('=')
            && (name.starts_with(['_', '-']) || !name.contains(char::is_lowercase));
        let is_expression = value.contains(['(', '[', '<']) || value.contains("::");
        !is_expression
            && (is_setting && (is_unambiguous || has_suffix(name, &["token", "key"]))
                || has_random_run(value) && !value.contains('.'))
    };
    is_credential.then_some(span)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redaction_is_idempotent() {
        for (text, expected) in [
            (r#"const k="sk_live_FAKE555""#, r#"const k="sk_live_[redacted]""#),
            ("-ghp_FAKEFAKE00 é", "-ghp_[redacted] é"),
            ("id AKIAFAKEFAKEFAKEFAKE.", "id AKIA[redacted]."),
            ("eyJFAKEFAKEFAKEFAKE0.eyJFAKE.FAKE", "eyJ[redacted]"),
            ("postgres://app:f@ke@db/x", "postgres://app:[redacted]@db/x"),
            ("Authorization: Bearer fake1234fake", "Authorization: Bearer [redacted]"),
            ("API_KEY=fake PORT=80", "API_KEY=[redacted] PORT=80"),
            ("//r.example/:_authToken=FAKE", "//r.example/:_authToken=[redacted]"),
            (r#"{"clientSecret": "fäke"}"#, r#"{"clientSecret": "[redacted]"}"#),
            ("const PASSWORD: &str = 'fake';", "const PASSWORD: &str = '[redacted]';"),
            ("token: fake1234fake", "token: [redacted]"),
        ] {
            assert_eq!(redact(text), expected);
            assert_eq!(redact(expected), expected);
        }
    }

    #[test]
    fn text_without_credentials_is_unchanged() {
        for text in [
            "const token = getToken(user); password = form.password",
            "fn login(password: String, api_key: Option<Sha256Digest>)",
            "key: 'user_profile_v2', token = \"identifier\"",
            "API_KEY=${API_KEY} TOKEN= SECRET=<yours> password: 'Enter a password'",
            "pattern: 'sk_live_[A-Za-z0-9]+' npm_config_registry task-list ASIA_PACIFIC",
            "https://example.com:8080/a@b ssh://git@host/x postgres://app:$PASSWORD@db",
            "Basic authentication, Bearer tokens, commit 7a9d0791f0c2",
            "const HEADER = '-----BEGIN PRIVATE KEY-----', FOOTER = '-----END PRIVATE KEY-----'",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn pem_redaction_preserves_markers_and_line_numbers() {
        let format_block = |full: &str, last: &str| {
            format!("1 -----BEGIN RSA PRIVATE KEY-----\n2 {full}\n3 {last}\n4 -----END RSA")
        };
        assert_eq!(
            redact(&format_block(&"FAKE".repeat(16), "FA==")),
            format_block(REDACTED, REDACTED)
        );
    }

    #[test]
    fn json_strings_are_redacted_after_unescaping() {
        let format_json = |value| format!(r#"{{"key": "é\\", "s": "a\npassword = \"{value}\""}}"#);
        assert_eq!(redact_json(&format_json("fake")), format_json(REDACTED));
    }

    #[test]
    fn a_range_that_starts_inside_a_credential_is_redacted() {
        assert_eq!(redact_range("a sk_live_FAKE555; b; c", 12..20), "[redacted]; b");
    }
}
