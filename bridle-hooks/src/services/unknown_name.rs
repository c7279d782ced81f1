//! The error for an unknown rule, skill or agent name.

use bridle_core::error::{Error, ErrorKind};

/// Builds the error for a `kind` called `name` that does not exist. The hint lists the similar
/// names in `known`, or else all of them. If `known` is empty, it suggests `bridle {command}`.
pub fn build_unknown_name_error<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
    command: &str,
) -> Error {
    const MIN_SIMILARITY: f64 = 0.5;
    const MAX_SUGGESTIONS: usize = 20;
    let input = name.to_lowercase();
    let compute_similarity = |other: &str| {
        let other = other.to_lowercase();
        let overlap =
            if other.contains(&input) || input.contains(&other) { MIN_SIMILARITY } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&input, &other).max(overlap)
    };
    let mut ranked: Vec<_> = known.map(|other| (compute_similarity(other), other)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let format_names = |min_similarity| {
        let names = ranked
            .iter()
            .filter(|(similarity, _)| *similarity >= min_similarity)
            .map(|(_, name)| *name);
        names.take(MAX_SUGGESTIONS).collect::<Vec<_>>().join(", ")
    };
    let hint = match ranked.first() {
        None => format!("Create the first one with `bridle {command}`."),
        Some((best, _)) if *best >= MIN_SIMILARITY => {
            format!("Did you mean: {}?", format_names(MIN_SIMILARITY))
        }
        Some(_) => format!("Choose from: {}.", format_names(0.0)),
    };
    Error::new(ErrorKind::Usage, format!("this project has no {kind} `{name}`"), hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_hint(name: &str, known: &[&str]) -> String {
        build_unknown_name_error("skill", name, known.iter().copied(), "new-skill").hint
    }

    #[test]
    fn typo_or_substring_suggests_similar_names() {
        let known = ["onboard", "implement-change", "fix-bug"];
        assert_eq!(build_hint("FixBug", &known), "Did you mean: fix-bug?");
        assert_eq!(build_hint("impl", &known), "Did you mean: implement-change?");
    }

    #[test]
    fn lists_all_names_if_none_is_similar() {
        assert_eq!(build_hint("zzz", &["onboard"]), "Choose from: onboard.");
        assert_eq!(build_hint("zzz", &[]), "Create the first one with `bridle new-skill`.");
    }
}
