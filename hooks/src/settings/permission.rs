//! The permission rules that Claude Code skips or can never match.

/// The error in `rule`, if any. `is_allow_rule` is true for a rule in `permissions.allow`.
pub(super) fn find_rule_error(rule: &str, is_allow_rule: bool) -> Option<&'static str> {
    let (tool, content) = match rule.split_once('(') {
        Some((tool, rest)) if rest.ends_with(')') => (tool, rest.strip_suffix(')')),
        None if !rule.contains(')') => (rule, None),
        _ => return Some("must have the form `Tool` or `Tool(content)`"),
    };
    let mcp_tool = tool.strip_prefix("mcp__");
    let names_a_server = mcp_tool
        .and_then(|name| name.split_once("__"))
        .is_some_and(|(server, _)| !server.contains('*'));
    Some(match (tool, content) {
        _ if tool.trim().is_empty() => "names no tool",
        _ if is_allow_rule && tool.contains('*') && !names_a_server => {
            "may have a wildcard in the tool's name only after `mcp__SERVER__`"
        }
        _ if tool.starts_with(char::is_lowercase) && !tool.contains('_') => {
            "must start with a capital letter"
        }
        (_, None) => return None,
        (_, Some("")) => "has empty parentheses; drop them to match every call",
        (_, Some(content)) if mcp_tool.is_some() && (is_allow_rule || !content.contains(':')) => {
            "may give an MCP tool parentheses only in a deny or ask rule, as `(parameter:value)`"
        }
        ("Bash", Some(":*")) => "needs a command before `:*`",
        ("WebFetch", Some(content)) if !content.starts_with("domain:") => {
            "must be written `WebFetch(domain:HOST)`"
        }
        ("WebSearch", Some(content)) if content.contains(['*', '?']) => "cannot have wildcards",
        ("Read" | "Edit", Some(content)) if content.ends_with(":*") => {
            "takes a glob; `:*` is only for Bash"
        }
        ("Write", Some(content)) if content != "*" => {
            "matches nothing; write `Edit(path)`, which covers Write too"
        }
        _ => return None,
    })
}
