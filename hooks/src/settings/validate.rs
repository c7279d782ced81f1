//! Validates a settings file as Claude Code does.
//!
//! The client skips an invalid hook entry, unless that might drop a guard: then it discards the
//! file.

use super::Consequence::{self, EntrySkipped, FileDiscarded};
use super::schema::{Schema, find_schema};
use super::tree::{Node, SyntaxTree};
use super::{Problem, keys, misplaced_hooks, permission};
use crate::EventKind;

const MISPLACED_HOOK: &str = "contains a hook that is not in the list of a `hooks.EVENT` key";

pub(super) struct Validator<'a> {
    tree: &'a SyntaxTree<'a>,
    problems: Vec<Problem>,
}

impl Validator<'_> {
    pub fn find_problems(tree: &SyntaxTree, root: &Node) -> Vec<Problem> {
        let mut validator = Validator { tree, problems: Vec::new() };
        for (key, setting) in root.list_members() {
            let canonical = keys::ALIASES.iter().find(|(alias, _)| *alias == key).map(|it| it.1);
            if canonical.and_then(|key| root.get(key)).is_some_and(|node| !node.is_null()) {
                continue;
            }
            if let Some(schema) = find_schema(keys::SETTINGS, canonical.unwrap_or(key)) {
                validator.check_schema(schema, &setting, FileDiscarded);
            }
            let is_misplaced = key != "hooks" && misplaced_hooks::is_in_setting(key, &setting);
            let is_event = EventKind::from_name(key).is_some();
            match key {
                "hooks" => validator.check_hooks(&setting),
                _ if is_event && (is_misplaced || !setting.list_entry_spans().is_empty()) => {
                    validator.report_problem(
                        &setting,
                        "belongs inside `hooks`",
                        select_consequence(is_misplaced),
                    );
                }
                _ if is_misplaced => {
                    validator.report_problem(&setting, MISPLACED_HOOK, FileDiscarded)
                }
                "permissions" => validator.check_permissions(&setting),
                _ => {}
            }
        }
        validator.problems.sort_by_key(|problem| problem.line);
        validator.problems
    }

    fn check_permissions(&mut self, permissions: &Node) {
        for list in ["allow", "ask", "deny"] {
            for rule in permissions.get(list).iter().flat_map(Node::list_items) {
                self.check_schema(Schema::Text, &rule, EntrySkipped);
                if let Some(text) = rule.as_str()
                    && let Some(error) = permission::find_rule_error(text, list == "allow")
                {
                    self.report_problem(&rule, &format!("({text:?}) {error}"), EntrySkipped);
                }
            }
        }
    }

    fn check_hooks(&mut self, hooks: &Node) {
        let is_group = misplaced_hooks::is_matcher_group(hooks);
        if is_group || !hooks.is_object() {
            let has_entries = hooks.list_items().iter().any(Node::is_object)
                || misplaced_hooks::is_in_list(hooks);
            let message = "must be an object with a key for each event";
            return self.report_problem(
                hooks,
                message,
                select_consequence(is_group || has_entries),
            );
        }
        for (name, groups) in hooks.list_members() {
            let Some(event) = EventKind::from_name(name) else {
                let is_misplaced = misplaced_hooks::is_in_event(&groups, !groups.is_list());
                self.report_problem(
                    &groups,
                    &describe_unknown_event(name),
                    select_consequence(is_misplaced),
                );
                continue;
            };
            let consequence = select_consequence(event.gates_tool() && !groups.is_null());
            self.check_schema(keys::HOOK_GROUPS, &groups, consequence);
            for group in if groups.is_list() { groups.list_items() } else { vec![groups] } {
                if misplaced_hooks::is_in_event(&group, false) {
                    self.report_problem(&group, MISPLACED_HOOK, FileDiscarded);
                }
            }
        }
    }

    fn check_schema(&mut self, schema: Schema, node: &Node, consequence: Consequence) {
        schema.check_node(node, &mut |node, error| self.report_problem(node, &error, consequence));
    }

    fn report_problem(&mut self, node: &Node, error: &str, consequence: Consequence) {
        let (line, path) = (self.tree.get_line_number(node), node.path.clone());
        self.problems.push(Problem {
            line,
            message: format!("`{path}` {error}"),
            path,
            consequence,
        });
    }
}

fn select_consequence(may_drop_guard: bool) -> Consequence {
    if may_drop_guard { FileDiscarded } else { EntrySkipped }
}

fn describe_unknown_event(name: &str) -> String {
    match EventKind::ALL.iter().find(|event| event.name().eq_ignore_ascii_case(name)) {
        Some(event) => format!("is not a hook event; write `{event}`"),
        None => "is not a hook event".to_owned(),
    }
}
