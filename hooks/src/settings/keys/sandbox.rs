//! The `sandbox` setting.

use std::collections::HashSet;

use super::formats::{NON_EMPTY, NUMBER, TEXTS, is_token};
use crate::settings::schema::Schema::{
    self, Flag, Format, List, Map, Null, Number, Object, OneOf, Refined, Tagged, Text, Union,
};
use crate::settings::tree::Node;

#[rustfmt::skip]
pub(super) const SANDBOX: Schema = Object(&[
    ("enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands allowAppleEvents", Flag),
    ("enableWeakerNestedSandbox enableWeakerNetworkIsolation allowNestedUserNamespaces", Flag),
    ("allowNewRepositories allowManagedExcludedCommandsOnly", Flag),
    ("credentials", CREDENTIALS),
    ("secrets", Union(&[CREDENTIALS, Null])),
    ("excludedCommands", TEXTS),
    ("filesystem", Object(&[
        ("allowWrite denyWrite allowRead denyRead", TEXTS),
        ("allowManagedReadPathsOnly disabled", Flag),
        ("deny", List(&Union(&[PATHS, Object(&[("path!", PATHS)])]))),
    ])),
    ("ignoreViolations", Map(&TEXTS)),
    ("network", Object(&[
        ("allowedDomains deniedDomains trustGitOverSsh allowUnixSockets", TEXTS),
        ("strictAllowlist allowManagedDomainsOnly filteredOutside allowAllUnixSockets allowLocalBinding", Flag),
        ("allowLocalPorts", List(&Number("a port from 1 to 65535", |it| (1.0..=65535.0).contains(&it) && it.fract() == 0.0))),
        ("allowMachLookup", List(&Format("a name with `*` only at its end", |it| !it.trim_suffix('*').contains('*')))),
        ("httpProxyPort socksProxyPort", NUMBER),
        ("tlsTerminate", Object(&[
            ("caCertPath caKeyPath", NON_EMPTY), ("extraCaCertPaths", List(&NON_EMPTY)),
            ("excludeDomains", TEXTS), ("onlyWhereNeeded", Flag),
        ])),
    ])),
    ("ripgrep", Object(&[("command!", Text), ("args", TEXTS)])),
    ("windows", Object(&[("backend", OneOf("sandboxuser mxc"))])),
]);

#[rustfmt::skip]
const CREDENTIALS: Schema = Object(&[
    ("preset", OneOf("standard none")),
    ("inject allowPlaintextInject", Flag),
    ("files", List(&Tagged("mode", &[
        ("deny", Object(&[("path!", NON_EMPTY)])),
        ("mask", Refined(&Object(&[
            ("path!", Format("the path of a file", |it| !it.is_empty() && !it.ends_with('/'))),
            ("maskDuplicates", Flag), EXTRACT, ON_NO_MATCH, DECODE, MASK_CLAIMS, INJECT_HOSTS,
        ]), check_mask_claims)),
    ]))),
    ("envVars", List(&Tagged("mode", &[
        ("deny", Object(&[("name!", VARIABLE)])),
        ("mask", Refined(&Object(&[
            ("name!", VARIABLE), EXTRACT, ON_NO_MATCH, DECODE, MASK_CLAIMS, INJECT_HOSTS,
        ]), check_masked_variable)),
    ]))),
    ("awsPairs", Refined(
        &List(&Object(&[("accessKeyIdVar! secretAccessKeyVar! sessionTokenVar", VARIABLE)])),
        check_distinct_variables,
    )),
    ("sigv4", Object(&[("streaming presigned sigv4a", OneOf("deny passthrough"))])),
]);

const PATHS: Schema = Union(&[Text, Refined(&TEXTS, check_not_empty)]);
const EXTRACT: (&str, Schema) =
    ("extract", Format("a regex with a capture group", has_capture_group));
const ON_NO_MATCH: (&str, Schema) = ("onExtractNoMatch", OneOf("warn deny error"));
const DECODE: (&str, Schema) = ("decode", OneOf("jwt"));
const MASK_CLAIMS: (&str, Schema) = ("maskClaims", Refined(&List(&NON_EMPTY), check_not_empty));
const INJECT_HOSTS: (&str, Schema) = ("injectHosts", TEXTS);
const VARIABLE: Schema = Format("the name of an environment variable", |name| {
    is_token(name, "_") && !name.starts_with(char::is_numeric)
});

fn check_not_empty(list: &Node) -> Option<&'static str> {
    list.list_items().is_empty().then_some("must not be empty")
}

fn check_mask_claims(entry: &Node) -> Option<&'static str> {
    (entry.get("maskClaims").is_some() && entry.get("decode").is_none())
        .then_some("needs `decode` because it has `maskClaims`")
}

fn check_masked_variable(entry: &Node) -> Option<&'static str> {
    let on_no_match = entry.get("onExtractNoMatch").and_then(|node| node.as_str());
    let extracts = entry.get("extract").is_some() || matches!(on_no_match, Some("deny" | "error"));
    if extracts && entry.get("decode").is_some() {
        return Some("cannot combine `decode` with `extract` or `onExtractNoMatch`");
    }
    check_mask_claims(entry)
}

fn check_distinct_variables(pairs: &Node) -> Option<&'static str> {
    let mut seen = HashSet::new();
    let members = pairs.list_items().into_iter().flat_map(|pair| pair.list_members());
    let mut names = members.filter(|(key, _)| key.ends_with("Var")).filter_map(|it| it.1.as_str());
    names.any(|name| !seen.insert(name)).then_some("must not name a variable twice")
}

/// Whether the JavaScript `regex` has a capture group. Its syntax is not otherwise checked.
fn has_capture_group(regex: &str) -> bool {
    let (mut chars, mut is_in_class) = (regex.chars(), false);
    while let Some(char) = chars.next() {
        match char {
            '\\' => _ = chars.next(),
            '[' | ']' => is_in_class = char == '[',
            '(' if !is_in_class => {
                let name = chars.as_str().strip_prefix("?<");
                let is_named = name.is_some_and(|name| !name.starts_with(['=', '!']));
                if is_named || !chars.as_str().starts_with('?') {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}
