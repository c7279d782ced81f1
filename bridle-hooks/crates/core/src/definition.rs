//! A line-based scanner for the names that source code defines, in any language.
//!
//! It must scan megabytes in a few milliseconds, and a false negative is cheap, so it is not a
//! parser and accepts only syntax that cannot be a reference.

const TYPE_KEYWORDS: &[&str] = &[
    "class",
    "interface",
    "type",
    "enum",
    "struct",
    "trait",
    "record",
    "protocol",
    "typealias",
    "object",
    "defmodule",
];
const FUNCTION_KEYWORDS: &[&str] = &["function", "fn", "def", "defp", "func", "fun", "macro_rules"];
/// These declare a local variable, unless they are unindented or follow a visibility modifier.
const BINDING_KEYWORDS: &[&str] = &["const", "let", "var", "val"];
const VISIBILITIES: &[&str] = &["export", "pub", "public", "protected", "private", "internal"];
const MODIFIERS: &[&str] = &[
    "default", "async", "abstract", "static", "final", "sealed", "declare", "unsafe", "crate",
    "super", "override", "partial", "data", "suspend", "open", "readonly", "case",
];

/// Yields each name that `code` defines, with the line that defines it.
pub fn find_definitions(code: &str) -> impl Iterator<Item = (&str, &str)> {
    code.lines().filter_map(|line| Some((parse_definition(line)?.1, line)))
}

/// Returns the name of the class, struct, enum or other type that `line` defines.
pub fn find_defined_type(line: &str) -> Option<&str> {
    let (keyword, name) = parse_definition(line)?;
    TYPE_KEYWORDS.contains(&keyword).then_some(name)
}

/// Returns the defining keyword, which is empty if the syntax has none, and the defined name.
fn parse_definition(line: &str) -> Option<(&str, &str)> {
    let code = line.trim_ascii();
    let is_top_level = !line.starts_with([' ', '\t']);
    // Fast path: most lines are in a function body and do not start with a keyword.
    let prefix = &code[..code.bytes().take_while(u8::is_ascii_lowercase).count()];
    let keywords = [TYPE_KEYWORDS, FUNCTION_KEYWORDS, VISIBILITIES, MODIFIERS];
    let is_keyword = || keywords.iter().any(|list| list.contains(&prefix));
    if !code.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        || !(is_top_level || code.ends_with('{') || prefix == "macro" || is_keyword())
    {
        return None;
    }
    // A Go method has its receiver before its name.
    if let Some((_, method)) = code.strip_prefix("func (").and_then(|rest| rest.split_once(')')) {
        return Some(("func", split_words(method).next()?));
    }
    let get_suffix =
        |word: &str| code[word.as_ptr().addr() - code.as_ptr().addr() + word.len()..].trim_start();
    // In `open(path) {` the word is a method name.
    let is_modifier = |word: &&str| {
        VISIBILITIES.contains(word)
            || MODIFIERS.contains(word) && !get_suffix(word).starts_with('(')
    };
    let mut has_visibility = false;
    let mut words = split_words(code).peekable();
    while let Some(word) = words.next_if(is_modifier) {
        has_visibility |= VISIBILITIES.contains(&word) || word == "static";
    }
    let first = words.next()?;
    let suffix = get_suffix(first);
    let is_nested_function = first == "function" && !is_top_level && !has_visibility;
    if TYPE_KEYWORDS.contains(&first)
        || FUNCTION_KEYWORDS.contains(&first) && !is_nested_function
        || BINDING_KEYWORDS.contains(&first) && (is_top_level || has_visibility)
    {
        let name = words.find(|word| !matches!(*word, "fn" | "self" | "enum" | "class" | "mut"))?;
        // `type: Foo` is a field, `type Foo,` is an import, and `const { a } =` is destructuring.
        let has_name = suffix.starts_with(|c: char| is_word_char(c) || c == '!' || c == '*');
        return (has_name && !code.ends_with(',') && !code.contains("require("))
            .then_some((first, name));
    }
    if has_visibility && !code.starts_with("export") && !code.starts_with("pub ") {
        return Some(("", split_words(code.split(['(', '=', ';', '{']).next()?).last()?));
    }
    let is_method = suffix.starts_with('(') && code.ends_with('{') && is_signature(code);
    (is_method || is_top_level && suffix.starts_with("= ")).then_some(("", first))
}

/// Distinguishes `name(a: T): R {` from a call whose last argument is a callback or an object.
fn is_signature(code: &str) -> bool {
    code.matches('(').count() == code.matches(')').count() && !code.contains("=>")
}

fn split_words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_definitions_in_each_language() {
        for line in [
            "export default async function theName(a) {",
            "export const theName = () => {",
            "  async theName(id: string): Promise<void> {",
            "    pub const fn theName() -> u8 {",
            "macro_rules! theName {",
            "    def theName(self):",
            "  def self.theName",
            "theName = 3\r",
            "func (app *App) theName(next Handler) Handler {",
            "    public static List<User> theName(int id) {",
            "    public function theName(): void",
        ] {
            assert_eq!(parse_definition(line).map(|(_, name)| name), Some("theName"), "{line}");
        }
    }

    #[test]
    fn ignores_references_and_local_variables() {
        for line in [
            "  const theName = 1;",
            "  function theName(event) {",
            "const { theName } = require('x');",
            "import { theName } from 'x';",
            "export { theName } from 'x';",
            "  type theName,",
            "  type: theName",
            "  theName(() => {",
            "  theName({",
            "// function theName() {",
            "    theName = 3",
        ] {
            assert_eq!(parse_definition(line), None, "{line}");
        }
    }

    #[test]
    fn find_defined_type_ignores_functions_and_imports() {
        for line in ["pub(crate) struct Cart {", "case class Cart(id: Int)", "defmodule Cart do"] {
            assert_eq!(find_defined_type(line), Some("Cart"), "{line}");
        }
        for line in ["export function Cart() {", "public Cart(int id) {", "type Cart,"] {
            assert_eq!(find_defined_type(line), None, "{line}");
        }
    }
}
