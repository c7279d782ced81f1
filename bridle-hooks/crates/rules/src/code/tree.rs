//! ast-grep's syntax tree types, for the supported grammars.

use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_language::SupportLang;

pub(super) type Tree = ast_grep_core::AstGrep<StrDoc<SupportLang>>;
pub(super) type Node<'t> = ast_grep_core::Node<'t, StrDoc<SupportLang>>;

pub(super) fn has_error(tree: &Tree) -> bool {
    tree.root().get_inner_node().has_error()
}
