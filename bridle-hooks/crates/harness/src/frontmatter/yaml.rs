//! Converts YAML events to JSON values. Where YAML parsers differ, this follows Claude Code's.
//!
//! Scalars follow the YAML 1.2 core schema, the last duplicate key wins, and unknown tags are
//! dropped. The event API is used because serde exposes neither line numbers nor tags.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{
    Event, Parser, ScalarStyle, Span, StrInput, StructureStyle, Tag,
};

use super::FrontmatterError;

/// The limit on bytes copied by aliases, which prevents exponential expansion.
const MAX_ALIAS_BYTES: usize = 1 << 20;

/// The source location of a top-level key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyLocation {
    /// The key name.
    pub key: String,
    /// The key's line number in the file.
    pub line: usize,
    /// The line of each item, if its value is a list.
    pub item_lines: Vec<usize>,
}

#[derive(Default)]
pub(super) struct ParsedYaml {
    pub fields: Map<String, Value>,
    pub key_locations: Vec<KeyLocation>,
    pub duplicate_keys: Vec<(String, usize)>,
}

/// Parses `source`, the text between the fences. Line numbers are relative to the file.
pub(super) fn parse(source: &str) -> Result<ParsedYaml, FrontmatterError> {
    let mut reader = ValueBuilder {
        source,
        events: Parser::new_from_str(source),
        anchors: HashMap::new(),
        key_locations: Vec::new(),
        duplicate_keys: Vec::new(),
        built_bytes: 0,
        copied_bytes: 0,
    };
    let mut document = None;
    loop {
        match reader.next_event()? {
            (Event::StreamEnd { .. }, _) => break,
            (event, span) if event.is_node() && document.is_some() => {
                return Err(build_error(&span, "a second document starts here"));
            }
            (event, span) if event.is_node() => {
                document = Some((reader.parse_node(event, &span, NodeContext::default())?, span))
            }
            _ => {}
        }
    }
    match document {
        None | Some((Value::Null, _)) => Ok(ParsedYaml::default()),
        Some((Value::Object(fields), _)) => Ok(ParsedYaml {
            fields,
            key_locations: reader.key_locations,
            duplicate_keys: reader.duplicate_keys,
        }),
        Some((_, span)) => {
            Err(build_error(&span, "expected `key: value`, with a space after the colon"))
        }
    }
}

/// The nesting state of a node.
#[derive(Clone, Copy, Default)]
struct NodeContext {
    depth: usize,
    /// The column of the keys of the nearest block mapping.
    key_column: Option<usize>,
    in_flow: bool,
}

struct ValueBuilder<'a> {
    source: &'a str,
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, (Value, usize)>,
    key_locations: Vec<KeyLocation>,
    duplicate_keys: Vec<(String, usize)>,
    /// The approximate size of the values built so far, and the part of it that aliases copied.
    built_bytes: usize,
    copied_bytes: usize,
}

impl<'a> ValueBuilder<'a> {
    fn next_event(&mut self) -> Result<(Event<'a>, Span), FrontmatterError> {
        loop {
            match self.events.next() {
                Some(Ok((event, span))) if is_structural(&event) => return Ok((event, span)),
                Some(Ok(_)) => {}
                Some(Err(error)) => {
                    return Err(FrontmatterError::Invalid {
                        line: error.marker().line() + 1,
                        message: error.info(),
                    });
                }
                None => return Err(FrontmatterError::Unclosed),
            }
        }
    }

    fn parse_node(
        &mut self,
        event: Event<'a>,
        span: &Span,
        context: NodeContext,
    ) -> Result<Value, FrontmatterError> {
        if let Some(message) = self.find_dialect_error(&event, span, context) {
            return Err(build_error(span, message));
        }
        let (anchor, size_before) = (event.anchor_id(), self.built_bytes);
        self.built_bytes += size_of::<Value>();
        let build_child_context = |style| NodeContext {
            depth: context.depth + 1,
            in_flow: style == StructureStyle::Flow,
            ..context
        };
        let value = match event {
            Event::Scalar { value, style, tag, .. } => {
                self.built_bytes += value.len();
                let is_typed = matches!(style, ScalarStyle::Plain { .. }) && tag.is_none();
                match is_typed.then(|| parse_typed_scalar(&value)).flatten() {
                    Some(typed) => typed,
                    // The parser reports an absent value as `~`, even after a tag.
                    None if span.is_empty() => Value::from(""),
                    None => Value::from(value),
                }
            }
            Event::SequenceStart { style, .. } => {
                self.parse_sequence(build_child_context(style))?
            }
            Event::MappingStart { style, .. } => self.parse_mapping(build_child_context(style))?,
            Event::Alias { anchor_id, .. } => self.resolve_alias(anchor_id, span)?,
            _ => Value::Null,
        };
        if let Some(anchor) = anchor {
            self.count_copied_bytes(self.built_bytes - size_before, span)?;
            self.anchors.insert(anchor, (value.clone(), self.built_bytes - size_before));
        }
        Ok(value)
    }

    /// The error message for input that Claude Code's parser rejects and `granit_parser` accepts.
    fn find_dialect_error(
        &self,
        event: &Event<'a>,
        span: &Span,
        context: NodeContext,
    ) -> Option<&'static str> {
        let is_outdented = |column| context.key_column.is_some_and(|keys| column <= keys);
        match event {
            _ if event.tag().is_some_and(is_glob) => {
                Some("a value that starts with `!` needs quotes")
            }
            _ if context.in_flow && is_outdented(span.start.col()) => {
                Some("the items of a bracketed list must be indented")
            }
            Event::Scalar {
                style: ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. },
                ..
            } => (span.slice(self.source)?.lines().skip(1))
                .any(|line| line.find(|c| c != ' ').is_some_and(is_outdented))
                .then_some("this quote is not closed before the next key"),
            Event::SequenceStart { style: StructureStyle::Block, .. }
            | Event::MappingStart { style: StructureStyle::Block, .. } => {
                let before = self.source.get(..span.start.byte_offset()?)?;
                let indent = before.rsplit('\n').next()?;
                (indent.contains('\t') && indent.trim().is_empty())
                    .then_some("tabs and spaces are mixed")
            }
            _ => None,
        }
    }

    fn parse_sequence(&mut self, context: NodeContext) -> Result<Value, FrontmatterError> {
        let mut items = Vec::new();
        loop {
            let (event, span) = self.next_event()?;
            if !event.is_node() {
                return Ok(Value::Array(items));
            }
            if let Some(location) = self.key_locations.last_mut().filter(|_| context.depth == 2) {
                location.item_lines.push(get_line_number(&span));
            }
            items.push(self.parse_node(event, &span, context)?);
        }
    }

    fn parse_mapping(&mut self, mut context: NodeContext) -> Result<Value, FrontmatterError> {
        let mut fields = Map::new();
        // Keys from `<<`, which an explicit key may override.
        let mut merged_keys = HashSet::new();
        loop {
            let (event, span) = self.next_event()?;
            if !event.is_node() {
                return Ok(Value::Object(fields));
            }
            let key = match self.parse_node(event, &span, context)? {
                Value::String(key) => key,
                // Printing a collection would escape its keys again at each level of nesting.
                _ => String::new(),
            };
            if !context.in_flow {
                context.key_column = Some(span.start.col());
            }
            if !key.is_empty() && fields.contains_key(&key) && !merged_keys.remove(&key) {
                self.duplicate_keys.push((key.clone(), get_line_number(&span)));
            }
            if context.depth == 1 {
                self.key_locations.push(KeyLocation {
                    key: key.clone(),
                    line: get_line_number(&span),
                    item_lines: Vec::new(),
                });
            }
            let (event, span) = self.next_event()?;
            match self.parse_node(event, &span, context)? {
                Value::Object(merged) if key == "<<" => {
                    for (key, value) in merged {
                        if !fields.contains_key(&key) {
                            merged_keys.insert(key.clone());
                            fields.insert(key, value);
                        }
                    }
                }
                value => _ = fields.insert(key, value),
            }
        }
    }

    fn resolve_alias(&mut self, anchor: usize, span: &Span) -> Result<Value, FrontmatterError> {
        let build_cycle_error =
            || build_error(span, "an alias cannot refer to its enclosing value");
        let (value, size) = self.anchors.get(&anchor).cloned().ok_or_else(build_cycle_error)?;
        self.built_bytes += size;
        self.count_copied_bytes(size, span).map(|()| value)
    }

    fn count_copied_bytes(&mut self, size: usize, span: &Span) -> Result<(), FrontmatterError> {
        self.copied_bytes += size;
        if self.copied_bytes > MAX_ALIAS_BYTES {
            Err(build_error(
                span,
                &format!("alias expansion exceeds the limit of {MAX_ALIAS_BYTES} bytes"),
            ))
        } else {
            Ok(())
        }
    }
}

fn is_structural(event: &Event<'_>) -> bool {
    event.is_node()
        || matches!(
            event,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } | Event::StreamEnd { .. }
        )
}

/// An unquoted `!**/*.test.ts` is a YAML tag, which Claude Code's parser rejects.
fn is_glob(tag: &Tag) -> bool {
    let name = tag.original();
    name.chars()
        .nth(1)
        .is_some_and(|first| !first.is_ascii_alphanumeric() && !"!<-".contains(first))
}

/// The value of a plain scalar that is not a string.
fn parse_typed_scalar(text: &str) -> Option<Value> {
    let parse_radix = |prefix, radix| i64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "false" | "False" | "FALSE" => Some(Value::Bool(false)),
        // JSON cannot represent infinity or NaN.
        ".inf" | ".Inf" | ".INF" | "-.inf" | "+.inf" | ".nan" | ".NaN" | ".NAN" => {
            Some(Value::Null)
        }
        _ if !text.contains(|c: char| c.is_ascii_digit()) => None,
        _ => (text.parse().ok().or_else(|| parse_radix("0x", 16)).or_else(|| parse_radix("0o", 8)))
            .map(Value::from)
            .or_else(|| text.parse::<f64>().ok().map(Value::from)),
    }
}

/// Adds 1 for the opening fence.
fn get_line_number(span: &Span) -> usize {
    span.start.line() + 1
}

fn build_error(span: &Span, message: &str) -> FrontmatterError {
    FrontmatterError::Invalid { line: get_line_number(span), message: message.to_owned() }
}
