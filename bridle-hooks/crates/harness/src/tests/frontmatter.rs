//! Frontmatter errors, key locations and resource limits.

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::frontmatter::{Frontmatter, FrontmatterError};

#[test]
fn malformed_frontmatter_reports_error_and_line() {
    let get_error = |text| Frontmatter::parse(text).error().cloned();
    assert_eq!(
        get_error("\n<!-- c -->\n---\npaths: a\n---\n"),
        Some(FrontmatterError::NotOnFirstLine { line: 3 })
    );
    assert_eq!(get_error("---\npaths: a\nBody"), Some(FrontmatterError::Unclosed));
    assert_eq!(
        get_error("---\npaths: a\nd: 'a --- b'\n---\n"),
        Some(FrontmatterError::EndsEarly { line: 3 })
    );
    assert_eq!(
        get_error("---\r\nd: x\r\npaths:\r\n  - **/*.ts\r\n---\r\n").map(|error| error.line()),
        Some(4)
    );
}

#[test]
fn horizontal_rule_is_not_an_error() {
    for text in [
        "# Title\n\n---\n\nProse.\n\n---\n",
        "---\n\nJust a line.",
        "# Title\n\n---\nNote: this.\n---\n",
    ] {
        assert_eq!(Frontmatter::parse(text).error(), None, "{text}");
    }
}

#[test]
fn retains_unknown_keys_with_line_numbers() {
    let frontmatter = Frontmatter::parse(
        "---\nd: a: b\nenforce:\n  - pattern: '1'\n    bad: [1, no]\n\n  - code: x\n---\n",
    );
    assert!(frontmatter.is_repaired());
    assert_eq!(
        frontmatter.get("enforce"),
        Some(&json!([{ "pattern": "1", "bad": [1, "no"] }, { "code": "x" }]))
    );
    let location = frontmatter.find_key_location("enforce").unwrap();
    assert_eq!((location.line, &location.item_lines[..]), (3, &[4, 7][..]));
}

#[test]
fn aliases_and_nesting_cannot_grow_without_bound() {
    let doubling: String =
        (1..60).map(|n| format!("k{n}: &a{n}\n  - *a{0}\n  - *a{0}\n", n - 1)).collect();
    for yaml in [
        format!("k:\n  - &a0 x\n{doubling}"),
        format!("k:\n  {}", "[".repeat(100_000)),
        format!("k:\n  {}x", "- ".repeat(100_000)),
    ] {
        assert!(Frontmatter::parse(&format!("---\n{yaml}\n---\n")).error().is_some());
    }
}
