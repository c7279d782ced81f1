//! Compiles a `code` pattern to ast-grep matchers for one language.
//!
//! A pattern compiles only if it parses without error, so a typo is reported instead of matching
//! nothing.

use std::ops::Range;

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable::{MultiCapture, Multiple};
use ast_grep_core::{Language as _, Pattern};

use super::language::{FragmentContext, Language};
use super::tokens::{Token, tokenize};
use super::tree::{Node, Tree, has_error};

/// Wrapping is tried for every subset of the first this many metavariables.
const MAX_WRAPPED_METAVARIABLES: usize = 5;

/// One matcher for each interpretation of `source` in `language`. Empty if `source` is invalid.
pub(super) fn compile_pattern(source: &str, language: Language) -> Vec<Pattern> {
    let metavariable_count =
        tokenize(source).filter(|(_, token)| matches!(token, Token::Metavariable(_))).count();
    let needs_wrapping = matches!(language, Language::Php | Language::CSharp);
    let mut subsets: Vec<u32> = (0..if needs_wrapping {
        1 << metavariable_count.min(MAX_WRAPPED_METAVARIABLES)
    } else {
        1
    })
        .collect();
    subsets.sort_by_key(|subset| subset.count_ones());
    let compile_with_mask = |wrap_mask| {
        let mut patterns =
            compile_fragment(&expand_metavariables(source, language, wrap_mask), language)?;
        if wrap_mask != 0 {
            patterns.iter_mut().for_each(|pattern| unwrap_metavariables(&mut pattern.node));
        }
        Some(patterns)
    };
    subsets.into_iter().find_map(compile_with_mask).unwrap_or_default()
}

/// `example` inside the first context in which it parses without error.
pub(super) fn complete_example(example: &str, language: Language) -> Option<String> {
    let is_valid =
        |text: &String| Tree::try_new(text, language.grammar()).is_ok_and(|tree| !has_error(&tree));
    let contexts = language.select_contexts(example.trim_start());
    let mut completed =
        contexts.map(|context| format!("{}{example}{}", context.before, context.after));
    completed.find(is_valid)
}

/// `source` with its metavariables replaced by identifiers that the grammar accepts.
///
/// PHP and C# reject a bare identifier in some positions: left of PHP's `=`, or as a statement.
/// Each metavariable whose bit is set in `wrap_mask` is wrapped as a variable or a call statement.
fn expand_metavariables(source: &str, language: Language, wrap_mask: u32) -> String {
    let sigil = language.grammar().expando_char().to_string();
    let mut wrap_flags = (0..u32::BITS).map(|bit| wrap_mask >> bit & 1 == 1);
    let expanded = tokenize(source).map(|(text, token)| match token {
        Token::Metavariable(_) => match (text.replace('$', &sigil), wrap_flags.next()) {
            (name, Some(true)) if text.starts_with("$$$") => format!("{name}();"),
            (name, Some(true)) => format!("${name}"),
            (name, _) => name,
        },
        Token::Word | Token::Other => text.to_owned(),
    });
    expanded.collect()
}

fn compile_fragment(fragment: &str, language: Language) -> Option<Vec<Pattern>> {
    let (first, second) = language
        .select_contexts(fragment)
        .find_map(|context| compile_in_context(fragment, language, context))?;
    let second = second.and_then(|context| compile_in_context(fragment, language, &context));
    let second = second.map(|(pattern, _)| match language {
        Language::CSharp => prepend_modifier_wildcard(pattern),
        _ => pattern,
    });
    Some([first].into_iter().chain(second).collect())
}

/// Lets `async void $M()` match a member that starts with `[Attribute] public`.
fn prepend_modifier_wildcard(mut pattern: Pattern) -> Pattern {
    if let PatternNode::Internal { children, .. } = &mut pattern.node {
        children.insert(0, PatternNode::MetaVar { meta_var: Multiple });
    }
    pattern
}

/// Compiles `fragment` inside `context`. Also returns an alternative context, if there is one.
fn compile_in_context(
    fragment: &str,
    language: Language,
    context: &FragmentContext,
) -> Option<(Pattern, Option<FragmentContext>)> {
    let tree = Tree::try_new(
        &format!("{}{fragment}{}", context.before, context.after),
        language.grammar(),
    )
    .ok()?;
    let span = context.before.len()..context.before.len() + fragment.len();
    let node = find_innermost_node(tree.root(), &span)?;
    let end = span.end + usize::from(context.after == ";");
    if node.range().start != span.start || node.range().end > end || !is_valid_node(&node) {
        return None;
    }
    let second = language.find_alternative_context(fragment, &node);
    Some((Pattern::from(node), second))
}

/// The smallest node below `root` that covers `span`.
fn find_innermost_node<'t>(root: Node<'t>, span: &Range<usize>) -> Option<Node<'t>> {
    let find_covering_child = |parent: &Node<'t>| {
        parent
            .children()
            .find(|child| child.range().start <= span.start && span.end <= child.range().end)
    };
    std::iter::successors(find_covering_child(&root), find_covering_child).last()
}

/// Whether `node` has no syntax error, ignoring a missing `;` and errors inside metavariables.
fn is_valid_node(node: &Node) -> bool {
    node.lang().extract_meta_var(&node.text()).is_some()
        || (!node.is_error()
            && (!node.is_missing() || node.kind() == ";")
            && node.children().all(|child| is_valid_node(&child)))
}

/// Reverts the wrapping by [`expand_metavariables`], so that each metavariable matches any node.
fn unwrap_metavariables(node: &mut PatternNode) {
    use PatternNode::{Internal, MetaVar, Terminal};
    let Internal { children, .. } = node else { return };
    let bare = match children.as_slice() {
        [Terminal { text, .. }, name @ MetaVar { .. }] if text == "$" => Some(name),
        [Internal { children: call, .. }, Terminal { text, .. }] if text == ";" => (call.first())
            .filter(|name| matches!(name, MetaVar { meta_var: Multiple | MultiCapture(_) })),
        _ => None,
    };
    match bare {
        Some(bare) => *node = bare.clone(),
        None => children.iter_mut().for_each(unwrap_metavariables),
    }
}
