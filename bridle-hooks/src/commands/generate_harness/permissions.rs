//! The scaffold's permission rules. Each allow rule is one exact command, so that it approves
//! nothing but a check.

use std::fmt;

use bridle_core::config::Check;
use bridle_core::secret::list_exact_names;
use bridle_detect::Fact;
use serde_json::{Value, json};

/// One item of a list under `permissions`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct PermissionRule {
    list: &'static str,
    text: String,
}

impl fmt::Display for PermissionRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.list, self.text)
    }
}

pub(super) fn build_rules(checks: &[Fact<Check>]) -> Vec<PermissionRule> {
    // Claude Code evaluates each command of an `&&` chain separately. Other shell syntax gets no
    // rule, so it requires confirmation. An `&&` inside quotes or a comment starts no command, and
    // the text after it must get no rule.
    let is_plain = |command: &&str| {
        !command.contains(['*', '(', ')', '|', ';', '&', '$', '`', '<', '>', '\n', '\\', '#'])
            && shlex::split(command).is_some_and(|words| !words.is_empty())
    };
    let commands = checks
        .iter()
        .filter(|check| check.value.run.split(" && ").all(|command| is_plain(&command)))
        .flat_map(|check| check.value.run.split(" && "));
    let mut rules = Vec::new();
    for command in commands.chain(["bridle check", "bridle check --all"]) {
        let rule = PermissionRule { list: "allow", text: format!("Bash({})", command.trim()) };
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }
    rules.extend(
        ["git push *", "git -C * push", "git -C * push *"]
            .map(|command| PermissionRule { list: "ask", text: format!("Bash({command})") }),
    );
    // A deny rule has no exceptions, so the hook handles globs that also match `.env.example`.
    rules.extend(
        list_exact_names()
            .map(|name| PermissionRule { list: "deny", text: format!("Read(**/{name})") }),
    );
    rules
}

pub(super) fn build_settings(rules: &[PermissionRule]) -> Value {
    let mut permissions = serde_json::Map::new();
    for rule in rules {
        if let Value::Array(list) = permissions.entry(rule.list).or_insert(json!([])) {
            list.push(json!(rule.text));
        }
    }
    json!({ "permissions": permissions })
}
