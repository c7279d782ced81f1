//! A settings file's text and its edit operations.

use serde_json::{Value, json};

use super::merge::Merger;
use super::tree::{Node, SyntaxTree};
use super::validate::Validator;
use super::{Merged, Problem, Registered, splice};

const BOM: &str = "\u{feff}";

/// All problems in a settings file, including syntax errors, sorted by line.
pub fn validate(text: &str) -> Vec<Problem> {
    Settings::parse(text).map_or_else(|problem| vec![problem], |settings| settings.problems())
}

/// The text of a settings file that is a JSON object or blank.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    text: String,
    value: Value,
}

impl Settings {
    /// Parses `text`. For a file that does not exist, pass `""`.
    ///
    /// # Errors
    /// If `text` is neither blank nor a strict JSON object.
    pub fn parse(text: impl Into<String>) -> Result<Self, Problem> {
        let text = text.into();
        let value = {
            let tree = SyntaxTree::parse(&text)?;
            match tree.root() {
                None => json!({}),
                // `jsonc_parser` alone would accept whitespace that JSON does not allow.
                Some(root) if root.is_object() => serde_json::from_str(
                    text.strip_prefix(BOM).unwrap_or(&text),
                )
                .map_err(|error| {
                    Problem::from_syntax_error(error.line(), format!("invalid JSON: {error}"))
                })?,
                Some(root) => {
                    return Err(Problem::from_syntax_error(
                        tree.get_line_number(&root),
                        "settings must be a JSON object",
                    ));
                }
            }
        };
        Ok(Self { text, value })
    }

    /// The text, with every edit so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The settings as JSON: always an object.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The problems that make Claude Code discard this file or skip an entry, sorted by line.
    pub fn problems(&self) -> Vec<Problem> {
        self.visit_tree(Validator::find_problems)
    }

    /// The line of the entry at `path`, such as `["permissions", "allow", "0"]`.
    pub fn line_of(&self, path: &[&str]) -> Option<usize> {
        self.visit_tree(|tree, root| Some(tree.get_line_number(&root.find_path(path)?)))
    }

    /// Every hook handler, in order.
    pub fn handlers(&self) -> Vec<Registered> {
        self.visit_tree(|tree, root| {
            let mut handlers = Vec::new();
            for (event, groups) in root.get("hooks").iter().flat_map(Node::list_members) {
                for (group_index, group) in groups.list_items().iter().enumerate() {
                    let matcher = group.get("matcher").and_then(|matcher| matcher.as_str());
                    let hooks = group.get("hooks");
                    handlers.extend(hooks.iter().flat_map(Node::list_items).enumerate().map(
                        |(index, handler)| Registered {
                            event: event.to_owned(),
                            matcher: matcher.map(str::to_owned),
                            handler: handler.to_json(),
                            line: tree.get_line_number(&handler.get("command").unwrap_or(handler)),
                            position: [group_index, index],
                        },
                    ));
                }
            }
            handlers
        })
    }

    /// Adds the keys and list items of `additions` that the file lacks. A hook counts as present if
    /// its command and arguments are registered for the same event and matcher.
    ///
    /// # Errors
    /// If Claude Code would discard the file before or after the merge.
    pub fn merge(&mut self, additions: &Value) -> Result<Merged, Problem> {
        self.check_loadable()?;
        let is_blank = self.visit_tree(|_, root| Some(root.start)).is_none();
        let text = if is_blank {
            &format!(
                "{}{{}}{}",
                if self.text.starts_with(BOM) { BOM } else { "" },
                splice::detect_line_ending(&self.text)
            )
        } else {
            &self.text
        };
        let (splices, merged) =
            visit_tree(text, |_, root| Merger::plan_edits(text, root, additions));
        if !splices.is_empty() {
            let edited = Self::parse(splice::apply_edits(text, splices))?;
            edited.check_loadable()?;
            *self = edited;
        }
        Ok(merged)
    }

    /// Removes the entry at `path`, and each object or list that this leaves empty. Returns whether
    /// the entry existed.
    ///
    /// # Errors
    /// If that would make Claude Code discard a file that it now accepts.
    pub fn remove(&mut self, path: &[&str]) -> Result<bool, Problem> {
        let splice = self.visit_tree(|_, root| {
            root.find_path(path)?;
            let depth = (1..path.len()).rfind(|&depth| {
                root.find_path(&path[..depth]).is_some_and(|node| node.list_entry_spans().len() > 1)
            });
            let container = root.find_path(&path[..depth.unwrap_or(0)])?;
            Some(splice::remove_entry(&container, &container.get(path.get(depth.unwrap_or(0))?)?))
        });
        let Some(splice) = splice else { return Ok(false) };
        let edited = Self::parse(splice::apply_edits(&self.text, vec![splice]))?;
        if self.check_loadable().is_ok() {
            edited.check_loadable()?;
        }
        *self = edited;
        Ok(true)
    }

    /// Removes the handlers that match `should_remove`, and the groups and events that this leaves
    /// empty. Returns the number of handlers removed.
    ///
    /// # Errors
    /// As for [`remove`](Self::remove).
    pub fn remove_handlers(
        &mut self,
        should_remove: impl Fn(&Registered) -> bool,
    ) -> Result<usize, Problem> {
        let mut edited = self.clone();
        let mut removed_count = 0;
        while let Some(handler) = edited.handlers().into_iter().find(&should_remove) {
            let [group, index] = handler.position.map(|index| index.to_string());
            let path = ["hooks", &handler.event, &group, "hooks", &index];
            let is_only_handler =
                edited.value["hooks"][&handler.event][handler.position[0]]["hooks"]
                    .as_array()
                    .map(Vec::len)
                    == Some(1);
            edited.remove(if is_only_handler { &path[..3] } else { &path })?;
            removed_count += 1;
        }
        *self = edited;
        Ok(removed_count)
    }

    fn check_loadable(&self) -> Result<(), Problem> {
        self.problems().into_iter().find(Problem::discards_file).map_or(Ok(()), Err)
    }

    fn visit_tree<T: Default>(&self, visit: impl FnOnce(&SyntaxTree, &Node) -> T) -> T {
        visit_tree(&self.text, visit)
    }
}

/// Calls `visit` with the syntax tree of `text`, which must be valid. Returns the default if `text`
/// is blank.
fn visit_tree<T: Default>(text: &str, visit: impl FnOnce(&SyntaxTree, &Node) -> T) -> T {
    let Ok(tree) = SyntaxTree::parse(text) else { return T::default() };
    tree.root().map(|root| visit(&tree, &root)).unwrap_or_default()
}
