//! Findings as a SARIF 2.1.0 log, with the properties that GitHub code scanning displays.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::finding::{Finding, FindingKind, KindMetadata, Severity};
use crate::path_encoding::unescape_path;

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn render_log(findings: &[Finding]) -> Value {
    let mut kinds_by_rule = BTreeMap::<&str, BTreeSet<FindingKind>>::new();
    for finding in findings {
        kinds_by_rule.entry(finding.get_label()).or_default().insert(finding.kind);
    }
    let rules = kinds_by_rule.iter().map(|(id, kinds)| render_rule(id, kinds));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "bridle",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.collect::<Value>(),
            } },
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(render_result).collect::<Value>(),
        }],
    })
}

/// The descriptor of `id`: the name of a kind, or of a project rule with findings of these `kinds`.
fn render_rule(id: &str, kinds: &BTreeSet<FindingKind>) -> Value {
    let kinds: Vec<_> = kinds.iter().map(|kind| kind.metadata()).collect();
    let join_field = |field: fn(&KindMetadata) -> &'static str| {
        kinds.iter().map(field).collect::<Vec<_>>().join(" ")
    };
    let (summary, help) = (join_field(|kind| kind.summary), join_field(|kind| kind.help));
    let title = match &kinds[..] {
        [kind] if kind.name == id => summary.clone(),
        _ => format!("Project rule `{id}`"),
    };
    let severity = kinds.iter().map(|kind| kind.default_severity).min();
    json!({
        "id": id,
        "shortDescription": { "text": title },
        "fullDescription": { "text": summary },
        "help": { "text": help, "markdown": help },
        "defaultConfiguration": { "level": severity.map(get_level) },
    })
}

fn get_level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error | Severity::Blocker | Severity::Major => "error",
        Severity::Warning => "warning",
        Severity::Minor => "note",
    }
}

fn render_result(finding: &Finding) -> Value {
    // A region with no columns covers its whole line.
    let mut region = json!({ "startLine": finding.line });
    if let Some(span) = finding.span {
        region["startColumn"] = span.column.into();
        region["endLine"] = span.end_line.into();
        region["endColumn"] = span.end_column.into();
    }
    if let Some(snippet) = &finding.snippet {
        region["snippet"] = json!({ "text": snippet });
    }
    let reported = finding.reported_location.as_ref().map(|location| {
        format!("The agent reported this at {location}, which does not exist as written.")
    });
    let lines = [Some(&finding.message), finding.hint.as_ref(), reported.as_ref()];
    let text = lines.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n");
    json!({
        "ruleId": finding.get_label(),
        "level": get_level(finding.severity),
        "message": { "text": text },
        "locations": [{ "physicalLocation": {
            "artifactLocation": render_artifact_location(&finding.file),
            "region": region,
        } }],
    })
}

fn render_artifact_location(path: &str) -> Value {
    let raw_path = unescape_path(path);
    let uri = percent_encode(raw_path.as_os_str().as_encoded_bytes(), ESCAPED_IN_PATHS).to_string();
    match path {
        _ if path.starts_with('/') => json!({ "uri": format!("file://{uri}") }),
        // An empty URI reference would name no artifact.
        "" => json!({ "uri": ".", "uriBaseId": "%SRCROOT%" }),
        _ => json!({ "uri": uri, "uriBaseId": "%SRCROOT%" }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_becomes_a_uri() {
        let uris = ["my docs/é#1.md", "/other/a b", "", r"caf\xe9"]
            .map(|path| render_artifact_location(path)["uri"].clone());
        assert_eq!(uris, ["my%20docs/%C3%A9%231.md", "file:///other/a%20b", ".", "caf%E9"]);
    }
}
