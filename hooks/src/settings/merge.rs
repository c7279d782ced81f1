//! Computes the entries that a merge must add to a settings file.

use std::fmt;

use serde_json::Value;

use super::handler::filter_unregistered_handlers;
use super::splice::{Entry, Layout, TextEdit};
use super::tree::Node;

/// The result of a merge.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Merged {
    /// Each value and list item that was added, in input order.
    pub added: Vec<Addition>,
    /// The paths at which the file has a different value, which was left unchanged.
    pub kept: Vec<String>,
}

/// A value or list item that a merge added.
#[derive(Debug, Clone, PartialEq)]
pub struct Addition {
    /// The key that was set, or the list that was appended to, such as `permissions.allow`.
    pub path: String,
    /// The value or item.
    pub value: Value,
}

impl fmt::Display for Addition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.value)
    }
}

pub(super) struct Merger<'a> {
    layout: Layout<'a>,
    splices: Vec<TextEdit>,
    merged: Merged,
}

impl<'a> Merger<'a> {
    pub fn plan_edits(text: &'a str, root: &Node, additions: &Value) -> (Vec<TextEdit>, Merged) {
        let mut merger = Self {
            layout: Layout::from_text(text, root),
            splices: Vec::new(),
            merged: Merged::default(),
        };
        merger.merge_value(root, additions);
        (merger.splices, merger.merged)
    }

    fn merge_value(&mut self, existing: &Node, additions: &Value) {
        match additions {
            Value::Object(members) if existing.is_object() => {
                let mut missing = Vec::new();
                for (key, value) in members {
                    if let Some(member) = existing.get(key) {
                        self.merge_value(&member, value);
                    } else {
                        self.record_addition(existing.get_child_path(key), value);
                        missing.push((Some(key.as_str()), value));
                    }
                }
                self.append_entries(existing, &missing);
            }
            Value::Array(items) if existing.is_list() => {
                let missing = find_missing_items(existing, items);
                self.record_added_items(&existing.path, &missing);
                self.append_entries(
                    existing,
                    &missing.iter().map(|item| (None, item)).collect::<Vec<_>>(),
                );
            }
            _ if existing.to_json() == *additions => {}
            _ => self.merged.kept.push(existing.path.clone()),
        }
    }

    fn append_entries(&mut self, container: &Node, entries: &[Entry]) {
        if !entries.is_empty() {
            self.splices.push(self.layout.append(container, entries));
        }
    }

    /// Records a new object or list by its leaves, as if it had existed and been empty.
    fn record_addition(&mut self, path: String, value: &Value) {
        match value {
            Value::Object(members) if !members.is_empty() => {
                members
                    .iter()
                    .for_each(|(key, value)| self.record_addition(format!("{path}.{key}"), value));
            }
            Value::Array(items) if !items.is_empty() => self.record_added_items(&path, items),
            _ => self.merged.added.push(Addition { path, value: value.clone() }),
        }
    }

    fn record_added_items(&mut self, path: &str, items: &[Value]) {
        self.merged.added.extend(
            items.iter().map(|item| Addition { path: path.to_owned(), value: item.clone() }),
        );
    }
}

fn find_missing_items(list: &Node, additions: &[Value]) -> Vec<Value> {
    let mut items: Vec<_> = list.list_items().iter().map(Node::to_json).collect();
    let existing_count = items.len();
    for item in additions {
        if !items.contains(item) {
            let new = if list.path.starts_with("hooks.") {
                filter_unregistered_handlers(item, &items)
            } else {
                Some(item.clone())
            };
            items.extend(new);
        }
    }
    items.split_off(existing_count)
}
