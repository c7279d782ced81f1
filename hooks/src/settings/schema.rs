//! The schema language for settings, and its checker.

use super::tree::Node;

/// Object members. Each row has space-separated keys and their schema; a `!` suffix marks a required
/// key. Keys that are not listed are always allowed.
pub(super) type Fields = &'static [(&'static str, Schema)];

#[derive(Clone, Copy)]
pub(super) enum Schema {
    Any,
    Null,
    Text,
    Flag,
    /// A string that passes the predicate, with a description for error messages.
    Format(&'static str, fn(&str) -> bool),
    /// A number that passes the predicate, with a description for error messages.
    Number(&'static str, fn(f64) -> bool),
    /// One of these space-separated strings.
    OneOf(&'static str),
    /// The first variant that matches the value's own type checks its contents.
    Union(&'static [Schema]),
    List(&'static Schema),
    Map(&'static Schema),
    Object(Fields),
    /// An object whose required member of this key names the row that checks it.
    Tagged(&'static str, Fields),
    /// A schema with a constraint across members, which returns the error message.
    Refined(&'static Schema, fn(&Node) -> Option<&'static str>),
}

impl Schema {
    /// Calls `report` with each part of `node` that does not match, and the error message.
    pub fn check_node(self, node: &Node, report: &mut dyn FnMut(&Node, String)) {
        if !self.matches(node) {
            return report(node, format!("must be {}", self.format_description()));
        }
        match self {
            Self::Union(variants) => {
                if let Some(variant) = variants.iter().find(|variant| variant.matches(node)) {
                    variant.check_node(node, report);
                }
            }
            Self::List(item) => {
                node.list_items().iter().for_each(|node| item.check_node(node, report))
            }
            Self::Map(member) => {
                node.list_members().iter().for_each(|(_, node)| member.check_node(node, report))
            }
            Self::Object(fields) => {
                for (key, schema) in expand_fields(fields) {
                    match (node.get(key.trim_end_matches('!')), key.strip_suffix('!')) {
                        (Some(member), _) => schema.check_node(&member, report),
                        (None, Some(key)) => report(node, format!("needs `{key}`")),
                        (None, None) => {}
                    }
                }
            }
            Self::Tagged(key, variants) => {
                let Some(tag) = node.get(key) else {
                    return report(node, format!("needs `{key}`"));
                };
                match tag.as_str().and_then(|tag| find_schema(variants, tag)) {
                    Some(variant) => variant.check_node(node, report),
                    None => {
                        let tags = format_choices(expand_fields(variants).map(|(tag, _)| tag));
                        report(&tag, format!("must be {tags}"));
                    }
                }
            }
            Self::Refined(schema, find_error) => {
                schema.check_node(node, report);
                if let Some(message) = find_error(node) {
                    report(node, message.to_owned());
                }
            }
            _ => {}
        }
    }

    /// Whether `node` itself matches, ignoring its members and items.
    fn matches(self, node: &Node) -> bool {
        match self {
            Self::Any => true,
            Self::Null => node.is_null(),
            Self::Text => node.as_str().is_some(),
            Self::Flag => node.value.as_boolean_lit().is_some(),
            Self::Format(_, is_valid) => node.as_str().is_some_and(is_valid),
            Self::Number(_, is_valid) => (node.value.as_number_lit())
                .is_some_and(|number| number.value.parse().is_ok_and(is_valid)),
            Self::OneOf(choices) => choices.split(' ').any(|choice| node.as_str() == Some(choice)),
            Self::Union(variants) => variants.iter().any(|variant| variant.matches(node)),
            Self::List(_) => node.is_list(),
            Self::Map(_) | Self::Object(_) | Self::Tagged(..) => node.is_object(),
            Self::Refined(schema, _) => schema.matches(node),
        }
    }

    fn format_description(self) -> String {
        match self {
            Self::Any => "a value",
            Self::Null => "null",
            Self::Text => "a string",
            Self::Flag => "true or false",
            Self::Format(description, _) | Self::Number(description, _) => description,
            Self::OneOf(choices) => return format_choices(choices.split(' ')),
            Self::Union(variants) => {
                return variants
                    .iter()
                    .map(|it| it.format_description())
                    .collect::<Vec<_>>()
                    .join(", or ");
            }
            Self::List(_) => "a list",
            Self::Map(_) | Self::Object(_) | Self::Tagged(..) => "an object",
            Self::Refined(schema, _) => return schema.format_description(),
        }
        .to_owned()
    }
}

/// The schema that `fields` gives the optional `key`.
pub(super) fn find_schema(fields: Fields, key: &str) -> Option<Schema> {
    expand_fields(fields).find(|(name, _)| *name == key).map(|(_, schema)| schema)
}

fn expand_fields(fields: Fields) -> impl Iterator<Item = (&'static str, Schema)> {
    fields.iter().flat_map(|&(keys, schema)| keys.split(' ').map(move |key| (key, schema)))
}

fn format_choices<'a>(choices: impl Iterator<Item = &'a str>) -> String {
    format!("one of \"{}\"", choices.collect::<Vec<_>>().join("\", \""))
}
