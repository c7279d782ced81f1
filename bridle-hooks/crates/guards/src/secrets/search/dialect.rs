//! Translates the pattern dialects of search programs to the syntax of the `regex` crate.

/// A pattern syntax.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Literal,
    /// POSIX basic, with the GNU extensions.
    Basic,
    /// POSIX extended, with the GNU extensions.
    Extended,
    /// Perl or ripgrep syntax. Lookaround and backreferences fail to compile.
    Perl,
}

/// Translates `pattern` to the syntax of the `regex` crate. Returns `None` if it has no equivalent.
pub(super) fn translate_pattern(pattern: &str, dialect: Dialect) -> Option<String> {
    match dialect {
        Dialect::Literal => Some(regex::escape(pattern)),
        Dialect::Perl => Some(pattern.to_owned()),
        Dialect::Basic | Dialect::Extended => translate_posix(pattern, dialect == Dialect::Basic),
    }
}

fn translate_posix(pattern: &str, is_basic: bool) -> Option<String> {
    const OPERATORS: &str = "(){}|+?";
    let (mut regex, mut chars, mut is_branch_start) = (String::new(), pattern.chars(), true);
    while let Some(first) = chars.next() {
        let is_escaped = first == '\\';
        let c = if is_escaped { chars.next()? } else { first };
        let rest = chars.as_str();
        let is_operator = match c {
            _ if OPERATORS.contains(c) => is_escaped == is_basic,
            _ if is_escaped => false,
            '*' => !is_basic || !is_branch_start,
            '^' => !is_basic || is_branch_start,
            '$' => {
                !is_basic || rest.is_empty() || rest.starts_with("\\|") || rest.starts_with("\\)")
            }
            _ => c == '.',
        };
        match c {
            _ if is_operator => regex.push(c),
            '[' if !is_escaped => chars = translate_bracket(rest, &mut regex)?.chars(),
            'w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>' if is_escaped => regex.extend(['\\', c]),
            // GNU grep treats these as letters, and BSD grep and ugrep as escapes.
            'd' | 't' | 'n' | 'r' if is_escaped => regex.extend(['[', c, '\\', c, ']']),
            '\'' if is_escaped => regex.push_str("(?:'|$)"),
            '`' if is_escaped => regex.push_str("(?:`|^)"),
            _ if is_escaped && c.is_ascii_alphanumeric() => return None,
            _ => regex.push_str(&regex::escape(c.encode_utf8(&mut [0; 4]))),
        }
        is_branch_start = is_operator && matches!(c, '(' | '|' | '^');
    }
    Some(regex)
}

/// Appends to `regex` the bracket expression whose `[` precedes `text`, and returns the rest.
fn translate_bracket<'a>(text: &'a str, regex: &mut String) -> Option<&'a str> {
    let mut rest = text.trim_prefix('^');
    regex.push_str(if rest.len() < text.len() { "[^" } else { "[" });
    let mut is_first = true;
    loop {
        let c = rest.chars().next()?;
        let mut length = c.len_utf8();
        match c {
            ']' if !is_first => break,
            '[' if rest.starts_with("[:") => {
                length = rest.find(":]")? + 2;
                regex.push_str(&rest[..length]);
            }
            '[' if rest.starts_with("[.") || rest.starts_with("[=") => return None,
            '[' | ']' | '\\' | '&' | '~' => regex.extend(['\\', c]),
            _ => regex.push(c),
        }
        (rest, is_first) = (&rest[length..], false);
    }
    regex.push(']');
    Some(&rest[1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn translates_posix_patterns() {
        for (dialect, pattern, expected) in [
            (Dialect::Basic, r"f(x)\|^a\{2\}+$", Some(r"f\(x\)|^a{2}\+$")),
            (Dialect::Basic, r"*a^b$c.*\.", Some(r"\*a\^b\$c.*\.")),
            (Dialect::Basic, r"[^]\[:digit:]]\d", Some(r"[^\]\\[:digit:]][d\d]")),
            (Dialect::Extended, r"(a|b)+\(\<", Some(r"(a|b)+\(\<")),
            (Dialect::Extended, r"(a)\1", None),
            (Dialect::Basic, "[a", None),
        ] {
            assert_eq!(translate_pattern(pattern, dialect).as_deref(), expected, "{pattern}");
        }
    }
}
