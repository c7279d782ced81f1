//! Shell quoting, and variable substitution in templated scripts.

/// Joins `words` into a shell command line, quoting only the words that require it.
pub fn join_quoted<S: AsRef<str>>(words: &[S]) -> String {
    let quote_word = |word: &str| {
        let is_plain = !word.is_empty()
            && word.chars().all(|c| c.is_alphanumeric() || "-_=./:,@+%".contains(c));
        if is_plain {
            word.to_owned()
        } else {
            shlex::try_quote(word).unwrap_or_default().into_owned()
        }
    };
    words.iter().map(|word| quote_word(word.as_ref())).collect::<Vec<_>>().join(" ")
}

pub fn is_identifier(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The content of `text`, if it is a single quoted string.
pub fn strip_quotes(text: &str) -> Option<&str> {
    let text = text.trim();
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

/// Replaces each `open NAME close` in `text` with `get_value(NAME)`.
pub fn substitute_variables(
    text: &str,
    open: &str,
    close: &str,
    get_value: impl Fn(&str) -> String,
) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(open)
        && let Some((name, after)) = after.split_once(close)
    {
        result.push_str(before);
        result.push_str(&get_value(name.trim()));
        rest = after;
    }
    result + rest
}

/// A placeholder for a value that is known only at run time. A command that contains it is never
/// copied into a check.
pub const UNKNOWN: &str = "$UNKNOWN";
