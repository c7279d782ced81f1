//! The settings that name plugin marketplaces.

use super::formats::{NON_EMPTY, TEXTS, URL, is_token, is_url};
use crate::settings::schema::Schema::{
    self, Any, Flag, Format, List, Map, Number, Object, OneOf, Refined, Tagged, Text,
};
use crate::settings::schema::{Fields, find_schema};
use crate::settings::tree::Node;

/// `extraKnownMarketplaces`. The client skips an invalid entry, unless its source type is unknown.
pub(super) const DECLARATIONS: Schema = Refined(&Any, check_source_types);

/// An item of `strictKnownMarketplaces` or `blockedMarketplaces`.
pub(super) const SOURCE: Schema = Tagged("source", SOURCES);

#[rustfmt::skip]
const SOURCES: Fields = &[
    ("url", Object(&[("url!", URL), HEADERS, HEADERS_HELPER])),
    ("github", Object(&[("repo! ref path", Text), ("sparsePaths", TEXTS), ("skipLfs", Flag)])),
    ("git", Object(&[("url! ref path", Text), ("sparsePaths", TEXTS), ("skipLfs", Flag)])),
    ("npm", Object(&[("package!", Format("an npm package name", is_package_name)), ("version", Text), REGISTRY])),
    ("file directory", Object(&[("path!", Text)])),
    ("skills-dir", Any),
    ("hostPattern", Object(&[("hostPattern!", Text)])),
    ("pathPattern", Object(&[("pathPattern!", Text)])),
    ("settings", Object(&[
        ("name!", Format("a name without spaces or path separators", |it| {
            !["", "."].contains(&it) && !it.contains([' ', '/', '\\']) && !it.contains("..")
        })),
        ("owner", Object(&[("name!", NON_EMPTY), ("email url", Text)])),
        ("plugins!", List(&Object(&[
            ("name!", Format("a name without spaces", |it| !it.is_empty() && !it.contains(' '))),
            ("source!", Tagged("source", PLUGIN_SOURCES)),
            ("description version", Text), ("strict", Flag), HEADERS, HEADERS_HELPER,
        ]))),
    ])),
];

#[rustfmt::skip]
const PLUGIN_SOURCES: Fields = &[
    ("npm", Object(&[("package! version", Text), REGISTRY])),
    ("url", Object(&[("url! ref", Text), COMMIT])),
    ("github", Object(&[("repo! ref", Text), COMMIT])),
    ("git-subdir", Object(&[("url! ref", Text), ("path!", NON_EMPTY), COMMIT])),
    ("archive", Object(&[
        ("url!", Format("an https URL", |it| it.starts_with("https:") && is_url(it))),
        ("sha256", Format("64 hexadecimal digits", |it| is_hex(it, 64))),
    ])),
    ("command", Object(&[
        ("command!", Format("1 to 500 printable ASCII characters", |it| !it.is_empty() && is_command(it))),
        ("timeout", Number("an integer from 1 to 600", |it| (1.0..=600.0).contains(&it) && it.fract() == 0.0)),
        ("mode", OneOf("copy link")),
    ])),
];

const HEADERS: (&str, Schema) = ("headers", Map(&Text));
const HEADERS_HELPER: (&str, Schema) =
    ("headersHelper", Format("at most 500 printable ASCII characters", is_command));
const REGISTRY: (&str, Schema) =
    ("registry", Format("an http or https URL", |it| it.starts_with("http") && is_url(it)));
const COMMIT: (&str, Schema) =
    ("sha", Format("a full lowercase commit hash", |it| is_hex(it, 40) && it == it.to_lowercase()));

fn check_source_types(declarations: &Node) -> Option<&'static str> {
    // `unsupported` is the client's placeholder for a plugin source that it could not parse.
    let has_unknown_type = |entry: &Node, sources, placeholder| {
        let name = entry.find_path(&["source", "source"]).and_then(|name| name.as_str());
        name.is_some_and(|name| find_schema(sources, name).is_none() && Some(name) != placeholder)
    };
    let is_invalid = |(_, entry): &(&str, Node)| {
        let plugins =
            entry.find_path(&["source", "plugins"]).map(|it| it.list_items()).unwrap_or_default();
        has_unknown_type(entry, SOURCES, None)
            || plugins.iter().any(|it| has_unknown_type(it, PLUGIN_SOURCES, Some("unsupported")))
    };
    (declarations.list_members().iter().any(is_invalid))
        .then_some("has a marketplace or plugin whose `source.source` is not a known source type")
}

fn is_package_name(name: &str) -> bool {
    let is_segment =
        |segment: &str| is_token(segment, "-._") && segment.starts_with(char::is_alphanumeric);
    let is_valid = match name.strip_prefix('@').and_then(|name| name.split_once('/')) {
        Some((scope, name)) => is_segment(scope) && (name == "*" || is_segment(name)),
        None => is_segment(name),
    };
    is_valid && !name.contains(char::is_uppercase) && !name.contains("..")
}

fn is_command(text: &str) -> bool {
    text.len() <= 500 && !text.contains("    ") && text.chars().all(|it| (' '..='~').contains(&it))
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.chars().all(|it| it.is_ascii_hexdigit())
}
