//! A strict JSON syntax tree with the position of every value. Of duplicate keys the last applies,
//! as in JavaScript.

use std::collections::HashSet;
use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use super::Problem;

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A syntax tree, and the byte offsets of the text's newlines.
pub(super) struct SyntaxTree<'a> {
    root: Option<ast::Value<'a>>,
    newlines: Vec<usize>,
}

impl<'a> SyntaxTree<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Problem> {
        let parsed = parse_to_ast(text, &CollectOptions::default(), &STRICT).map_err(|error| {
            Problem::from_syntax_error(
                error.line_display(),
                format!("invalid JSON: {}", error.kind()),
            )
        })?;
        Ok(Self {
            root: parsed.value,
            newlines: text.match_indices('\n').map(|(offset, _)| offset).collect(),
        })
    }

    /// `None` for a blank text.
    pub fn root(&self) -> Option<Node<'_>> {
        self.root.as_ref().map(|value| Node { value, path: String::new(), start: value.start() })
    }

    pub fn get_line_number(&self, node: &Node) -> usize {
        self.newlines.partition_point(|&newline| newline < node.start) + 1
    }
}

/// A JSON value and its location.
#[derive(Clone)]
pub(super) struct Node<'t> {
    pub value: &'t ast::Value<'t>,
    /// Keys and indexes from the root, joined by dots.
    pub path: String,
    /// The entry's byte offset. An object member starts at its key.
    pub start: usize,
}

impl<'t> Node<'t> {
    /// An object's members, with only the last of duplicate keys. Empty for any other value.
    pub fn list_members(&self) -> Vec<(&'t str, Node<'t>)> {
        let mut seen = HashSet::new();
        let mut members: Vec<_> = (self.get_properties().iter().rev())
            .filter(|member| seen.insert(member.name.as_str()))
            .map(|member| (member.name.as_str(), self.create_member_node(member)))
            .collect();
        members.reverse();
        members
    }

    /// A list's items. Empty for any other value.
    pub fn list_items(&self) -> Vec<Node<'t>> {
        let items = self.value.as_array().map_or(&[][..], |list| &list.elements).iter().enumerate();
        items
            .map(|(index, value)| Node {
                value,
                path: self.get_child_path(&index.to_string()),
                start: value.start(),
            })
            .collect()
    }

    /// An object's member by key, or a list's item by index.
    pub fn get(&self, key: &str) -> Option<Node<'t>> {
        if let Some(list) = self.value.as_array() {
            let value = list.elements.get(key.parse::<usize>().ok()?)?;
            return Some(Node { value, path: self.get_child_path(key), start: value.start() });
        }
        self.get_properties()
            .iter()
            .rfind(|member| member.name.as_str() == key)
            .map(|member| self.create_member_node(member))
    }

    pub fn find_path(&self, path: &[&str]) -> Option<Node<'t>> {
        path.iter().try_fold(self.clone(), |node, key| node.get(key))
    }

    /// The span of each entry of an object or list, overridden keys included.
    pub fn list_entry_spans(&self) -> Vec<Range<usize>> {
        match self.value {
            ast::Value::Array(list) => {
                list.elements.iter().map(|item| item.start()..item.end()).collect()
            }
            _ => self.get_properties().iter().map(|member| member.start()..member.end()).collect(),
        }
    }

    pub fn span(&self) -> Range<usize> {
        self.value.start()..self.value.end()
    }

    pub fn as_str(&self) -> Option<&'t str> {
        self.value.as_string_lit().map(|string| &*string.value)
    }

    pub fn is_object(&self) -> bool {
        self.value.as_object().is_some()
    }

    pub fn is_list(&self) -> bool {
        self.value.as_array().is_some()
    }

    pub fn is_null(&self) -> bool {
        self.value.as_null_keyword().is_some()
    }

    pub fn to_json(&self) -> serde_json::Value {
        self.value.clone().into()
    }

    /// The path of this node's child `key`.
    pub fn get_child_path(&self, key: &str) -> String {
        if self.path.is_empty() { key.to_owned() } else { format!("{}.{key}", self.path) }
    }

    fn get_properties(&self) -> &'t [ast::ObjectProp<'t>] {
        self.value.as_object().map_or(&[], |object| &object.properties)
    }

    fn create_member_node(&self, member: &'t ast::ObjectProp<'t>) -> Node<'t> {
        Node {
            value: &member.value,
            path: self.get_child_path(member.name.as_str()),
            start: member.start(),
        }
    }
}
