//! Recognizes filters that print a dotenv file's variable names and mask its values.

/// Whether the regex `pattern` can match only the name in `NAME=value`.
pub(super) fn matches_only_names(pattern: &str) -> bool {
    let name =
        pattern.replace("[^=]", "").replace("[^=#]", "").replace("[^#=]", "").replace("(?==)", "");
    let name = name.trim_end_matches('=');
    let is_open_ended = name.contains(['.', '=']) || name.contains("\\S");
    !is_open_ended && (name.starts_with('^') || pattern.ends_with('=') && !name.contains("[^"))
}

/// Whether a `sed` script replaces the value on every line, as `s/=.*/=***/` does.
pub(super) fn is_masking_sed_script(script: &str) -> bool {
    script.split([';', '\n']).any(|statement| {
        let Some(rest) = statement.trim().strip_prefix('s') else { return false };
        let Some(delimiter) = rest.chars().next() else { return false };
        let mut parts = rest.split(delimiter).skip(1);
        let (from, to) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let from = from.trim_end_matches('$');
        let Some(name) = [".*", ".+", ".\\+", "[^ ]*", "[^ ]+", "\\S+"]
            .iter()
            .find_map(|wildcard| from.strip_suffix(wildcard))
        else {
            return false;
        };
        // A pattern with a literal variable name does not mask the other lines.
        let is_any_name = !name.replace("A-Z", "").contains(char::is_uppercase);
        name.trim_end_matches(['\\', ')']).ends_with('=') && is_any_name && !to.contains('&')
    })
}

/// Whether an `awk` `program` with this field `separator` prints only names, lengths and counts.
pub(super) fn is_masking_awk_program(program: &str, separator: &str) -> bool {
    let splits_at_equals = separator == "=" || program.replace(' ', "").contains("FS=\"=\"");
    let program = program.replace("length($2)", "").replace("length($0)", "");
    let mut printed = program.split("print").skip(1).map(|rest| {
        rest.trim_start_matches('f').split([';', '}']).next().unwrap_or_default().trim()
    });
    let is_safe = |arguments: &str| {
        let mut fields = arguments.split('$').skip(1);
        // A comparison, as in `$2 == "" ? "empty" : "set"`, does not print the value.
        let is_hidden = |field: &str| {
            let after = field.get(1..).unwrap_or_default().trim_start();
            splits_at_equals && field.starts_with('1') || after.starts_with(['=', '!', '?', '~'])
        };
        !arguments.is_empty() && fields.all(is_hidden)
    };
    // A variable may have been assigned the value, and a trailing `1` prints the line.
    let assigns_field = program.replace(' ', "").replace("=$1", "").contains("=$");
    program.contains("print")
        && !assigns_field
        && !program.trim_end().ends_with('1')
        && printed.all(is_safe)
}
