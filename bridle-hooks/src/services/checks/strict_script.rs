//! Rewrites a multi-line `run` so that `sh -e` stops at every failing line.
//!
//! `-e` ignores a failure before `&&`, after `!` and before `|`, and dash may have no `pipefail`.
//! The inserted commands only return the hidden status, so the shell still decides where a failure
//! is fatal: `a || b`, conditions and `set +e` keep their meaning. Line numbers do not change.

use std::collections::HashMap;
use std::ops::Range;

use hooks::shell::{ParseError, Span, SpanKind, parse_spans};

/// The first argument is a directory, in which a failing pipeline stage stores its exit status.
/// Status 141 is termination by `SIGPIPE`, which only means that a later stage stopped reading.
const PRELUDE: &str = concat!(
    r#"__bridle_dir=$1; shift; __bridle_return() { return "$1"; }; "#,
    r#"__bridle_store() { case $1 in 0|141) ;; *) echo "$1" >|"$__bridle_dir/$2";; esac; }; "#,
    r#"__bridle_load() { __bridle_status=$1; if [ -s "$__bridle_dir/$2" ]; then "#,
    r#"read -r __bridle_status <"$__bridle_dir/$2"; : >|"$__bridle_dir/$2"; fi; "#,
    r#"return "$__bridle_status"; }; "#,
);

/// A range of the script and its replacement text.
type Edit = (Range<usize>, String);

/// Rewrites `source` as a script for `sh -ec SCRIPT sh STATUS_DIRECTORY`.
pub(super) fn build_strict_script(source: &str) -> Result<String, ParseError> {
    let spans = parse_spans(source)?;
    let mut edits: Vec<Edit> = Vec::new();
    // The ranges in which an exit status is a boolean, so a non-zero status is not a failure.
    let mut conditions = Vec::new();
    let mut lists: Vec<Vec<&Span>> = Vec::new();
    let mut open_lists = HashMap::new();
    for span in &spans {
        match span.kind {
            // A command's range includes its comment, which would hide text inserted after it.
            SpanKind::Comment => edits.push((span.range.clone(), String::new())),
            SpanKind::Condition => conditions.push(span.range.clone()),
            SpanKind::First => {
                open_lists.insert(span.depth, lists.len());
                lists.push(vec![span]);
            }
            _ => lists[open_lists[&span.depth]].push(span),
        }
    }

    // An outer list starts before the lists inside it.
    lists.sort_by_key(|list| list[0].range.start);
    for list in lists {
        let range = list[0].range.start..list[list.len() - 1].range.end;
        if conditions.iter().any(|condition| condition.contains(&range.start)) {
            continue;
        }
        // In `grep -q x file && exit 1`, the commands before `&&` are a condition.
        if let Some(jump) = list.iter().find(|span| span.kind == SpanKind::AndJump) {
            conditions.push(range.start..jump.range.start);
            continue;
        }
        let mut hides_failure = list.iter().any(|span| span.kind == SpanKind::And);
        for pipeline in list.chunk_by(|_, next| next.kind == SpanKind::Pipe) {
            let range = pipeline[0].range.start..pipeline[pipeline.len() - 1].range.end;
            if source[range.clone()].starts_with('!') {
                hides_failure = true;
                conditions.push(range);
            } else {
                edits.extend(build_pipeline_edits(pipeline));
            }
        }
        let is_background = source[range.end..].starts_with('&');
        if hides_failure && !is_background {
            edits.push((range.end..range.end, "; __bridle_return $?".into()));
        }
    }

    edits.sort_by_key(|(range, _)| range.start);
    let (mut script, mut offset) = (PRELUDE.to_owned(), 0);
    for (range, text) in edits {
        script.extend([&source[offset..range.start], &*text]);
        offset = range.end;
    }
    Ok(script + &source[offset..])
}

/// Makes a pipeline fail if any of its `stages` does.
fn build_pipeline_edits(stages: &[&Span]) -> Vec<Edit> {
    let Some((last, earlier @ [first, ..])) = stages.split_last() else { return Vec::new() };
    let id = first.range.start;
    let mut insertions = vec![(first.range.start, "{ ".to_owned())];
    for stage in earlier {
        insertions.push((stage.range.start, format!("{{ trap '__bridle_store $? {id}' EXIT; ")));
        insertions.push((stage.range.end, "; } ".to_owned()));
    }
    insertions.push((last.range.end, format!("; __bridle_load $? {id}; }} ")));
    insertions.into_iter().map(|(offset, text)| (offset..offset, text)).collect()
}
