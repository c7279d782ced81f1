//! Syntactic analysis of a glob, independent of the project's files.

use bridle_core::path::get_parent;

/// Describes the syntax mistake in `glob`, if it has one.
pub(crate) fn describe_mistake(glob: &str) -> Option<&'static str> {
    let is_marker = |word| matches!(word, "TODO" | "TBD" | "FIXME" | "CHANGEME" | "PLACEHOLDER");
    let is_placeholder = glob.contains(['<', '$']) && glob.contains(['>', '}'])
        || glob.contains("{{")
        || glob.contains("path/to/")
        || glob.split(['/', ':', ' ', '.']).any(is_marker);
    Some(match glob {
        _ if is_placeholder => "is a leftover placeholder",
        _ if glob.starts_with("./") => "cannot match, since it starts with ./",
        _ if glob.starts_with("../") => "cannot match, since it points outside the project",
        _ if glob.contains('\\') && !glob.contains('/') => {
            "cannot match, since it uses \\ instead of /"
        }
        _ if glob.starts_with('[') && glob.contains('*') => {
            "is read as one glob, brackets and all, since it is not quoted"
        }
        _ if ["@(", "+(", "!(", "?("].iter().any(|opener| glob.contains(opener)) => {
            "cannot match, since Claude Code has no extglobs"
        }
        _ if glob.contains("]/") && !glob.contains('\\') => {
            "matches no file, since its brackets are a character class"
        }
        _ => return None,
    })
}

/// Returns `glob` with its syntax mistake corrected, if that can be done automatically.
pub(crate) fn correct_mistake(glob: &str) -> Option<String> {
    describe_mistake(glob)?;
    let rooted = match glob.strip_prefix("./") {
        // Only a slash anchors a glob to the root, and the slash of a trailing `/**` does not.
        Some(rest) if rest.trim_end_matches("/**").trim_end_matches('/').contains('/') => rest,
        Some(_) => &glob[1..],
        None => glob,
    };
    let corrected = match (glob.contains('/'), glob.contains('\\')) {
        (false, _) => rooted.replace('\\', "/"),
        (true, false) => rooted.replace('[', "\\[").replace(']', "\\]"),
        (true, true) => rooted.to_owned(),
    };
    (corrected != glob).then_some(corrected)
}

/// Returns the leading path components of `glob` that contain no wildcard.
pub(crate) fn get_literal_prefix(glob: &str) -> &str {
    glob.find(['*', '?', '[', '{'])
        .map_or(glob, |offset| get_parent(&glob[..offset]))
        .trim_matches('/')
}

/// Splits a glob such as `src/**/*.ts` into `src/**/` and `ts`.
pub(crate) fn split_extension(glob: &str) -> Option<(&str, &str)> {
    glob.rsplit_once("*.").filter(|(_, extension)| !extension.contains('/'))
}

/// Returns a sample path that `glob` matches, for testing against the `.gitignore` files.
pub(crate) fn build_sample_path(glob: &str) -> String {
    let glob = glob.replace("**/", "").replace("**", "*");
    let first_branch = glob.split_once('{').and_then(|(start, rest)| {
        let (branches, end) = rest.split_once('}')?;
        Some(format!("{start}{}{end}", branches.split(',').next()?))
    });
    let glob = first_branch.unwrap_or(glob).replace("/*", "/x");
    if glob.starts_with('*') { glob.replacen('*', "x", 1) } else { glob }.replace('*', "")
}
