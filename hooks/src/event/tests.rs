use std::collections::HashSet;
use std::fs;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use super::*;
use crate::tool::{Bash, Mcp, Tool, ToolResponse};
use crate::{EventKind, InputError, MAX_DEPTH};

/// Inputs captured from Claude Code, with their file names.
fn load_captured_payloads() -> Vec<(String, Value)> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/payloads"))
        .unwrap()
        .map(Result::unwrap);
    files
        .map(|file| {
            (
                file.file_name().into_string().unwrap(),
                serde_json::from_slice(&fs::read(file.path()).unwrap()).unwrap(),
            )
        })
        .collect()
}

/// Normalizes differences that lose no data: `1` and `1.0`, null and absent.
fn normalize_json(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(normalize_json).collect(),
        Value::Object(map) => map
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key, normalize_json(value)))
            .collect(),
        other => other,
    }
}

fn create_nested_input(depth: usize) -> String {
    let value = format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    format!(r#"{{"tool_name":"mcp__s__t","tool_input":{value},"hook_event_name":"PreToolUse"}}"#)
}

#[test]
fn captured_payloads_round_trip_without_unknown_fields() {
    let mut kinds = HashSet::new();
    for (file, payload) in load_captured_payloads() {
        let event =
            Event::parse(payload.to_string()).unwrap_or_else(|error| panic!("{file}: {error}"));
        kinds.extend(event.kind());
        assert_eq!(event.common().extra, serde_json::Map::new(), "{file}");
        assert!(!format!("{event:?}").contains("Unknown("), "{file}: {event:?}");
        assert_eq!(normalize_json(json!(event)), normalize_json(payload), "{file}");
    }
    assert_eq!(kinds.len(), EventKind::ALL.len());
}

#[test]
fn captured_tool_calls_round_trip_through_typed_views() {
    for (file, payload) in
        load_captured_payloads().into_iter().filter(|(_, payload)| payload["tool_name"].is_string())
    {
        let name = payload["tool_name"].as_str().unwrap();
        let tool = Tool::new(name, &payload["tool_input"]);
        assert!(!matches!(tool, Tool::Other { .. }), "{file}");
        assert_eq!((&*tool.name(), &tool.input()), (name, &payload["tool_input"]), "{file}");
        if let Some(raw) = payload.get("tool_response") {
            let response = ToolResponse::new(name, raw);
            assert!(!matches!(response, ToolResponse::Other(_)), "{file}");
            assert_eq!(&json!(response), raw, "{file}");
        }
    }
}

#[test]
fn an_input_schema_names_every_captured_field() {
    for (file, payload) in load_captured_payloads() {
        let kind = EventKind::from_name(payload["hook_event_name"].as_str().unwrap()).unwrap();
        let schema = kind.input_schema().to_value();
        for key in payload.as_object().unwrap().keys() {
            assert!(schema["properties"].get(key).is_some(), "{file}: {key}");
        }
    }
}

#[test]
fn accepts_unknown_values_events_and_tools() {
    let start = SessionStart::parse(r#"{"source":"teleport","effort":"high","mood":1}"#).unwrap();
    assert_eq!(start.source, StartSource::Unknown("teleport".into()));
    assert_eq!((start.common.effort, &start.common.extra["mood"]), (None, &json!(1)));

    let future = Event::parse(r#"{"hook_event_name":"Lunch","cwd":"/p","dish":"soup"}"#).unwrap();
    assert_eq!((future.kind(), future.common().cwd.to_str()), (None, Some("/p")));

    assert_eq!(
        Tool::new("Paint", &json!(1)),
        Tool::Other { name: "Paint".into(), input: json!(1) }
    );
}

#[test]
fn mistyped_optional_field_preserves_bash_command() {
    assert_eq!(
        Tool::new("Bash", &json!({ "command": "ls", "timeout": "soon" })),
        Tool::Bash(Bash::new("ls"))
    );
}

#[test]
fn edited_file_is_found_despite_missing_keys() {
    let get_edited_file = |name, key: &str| {
        Tool::new(name, &json!({ key: "/p/a" })).edited_file().map(|file| file.to_owned())
    };
    for (name, key) in
        [("Write", "file_path"), ("Edit", "file_path"), ("NotebookEdit", "notebook_path")]
    {
        assert_eq!(get_edited_file(name, key), Some("/p/a".into()), "{name}");
    }
    assert_eq!(get_edited_file("Paint", "file_path"), None);
}

#[test]
fn an_mcp_name_splits_at_the_first_double_underscore() {
    let call = Mcp { server: "my_server".into(), tool: "get__it".into(), input: json!({}) };
    assert_eq!(Tool::new("mcp__my_server__get__it", &json!({})), Tool::Mcp(call));
}

#[test]
fn minimal_input_needs_only_tool_name_and_input() {
    let input = "\u{feff}{\"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"ls\"}}\r\n";
    assert_eq!(PreToolUse::parse(input), Ok(PreToolUse::of(Bash::new("ls"))));
    assert_eq!(Event::parse(input), Ok(PreToolUse::of(Bash::new("ls")).into()));
}

#[test]
fn invalid_input_returns_specific_error() {
    let get_error = |input: &str| PreToolUse::parse(input).unwrap_err();
    assert_eq!(get_error(" \n"), InputError::Empty);
    assert_eq!(get_error(r#"{"tool_name":"Ba"#), InputError::Cut(16));
    assert_eq!(get_error("{}"), InputError::Fields("missing field `tool_name`".into()));
    assert!(matches!(get_error(r#"{"hook_event_name":"Stop"}"#), InputError::OtherEvent { .. }));
    for invalid in ["null", "[]", "{} {}", "hello"] {
        assert!(matches!(get_error(invalid), InputError::Syntax(_)), "{invalid}");
    }
    assert_eq!(Event::parse("{}"), Err(InputError::Unnamed));
}

#[test]
fn accepts_nesting_up_to_limit_and_rejects_deeper() {
    let deepest = PreToolUse::parse(create_nested_input(MAX_DEPTH - 1)).unwrap();
    assert_eq!(deepest.tool().input(), deepest.tool_input);
    assert!(
        Event::parse(
            create_nested_input(MAX_DEPTH - 1)
                .replace(r#""tool_input""#, r#""tool_input":1,"unknown_key""#)
        )
        .is_ok()
    );
    for depth in [MAX_DEPTH, 200_000] {
        assert_eq!(PreToolUse::parse(create_nested_input(depth)), Err(InputError::TooDeep));
    }
    let brackets_in_text = create_nested_input(200)
        .replace('1', &json!(format!("\"{}", "[".repeat(1000))).to_string());
    assert!(PreToolUse::parse(brackets_in_text).is_ok());
}
