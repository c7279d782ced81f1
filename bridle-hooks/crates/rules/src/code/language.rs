//! The languages that `code` checks support, and the contexts in which code fragments parse.

use ast_grep_language::SupportLang;

use super::tree::Node;

/// A language with a grammar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    TypeScript,
    Tsx,
    JavaScript,
    Python,
    Rust,
    Go,
    Java,
    Ruby,
    Php,
    CSharp,
}

/// A prefix and a suffix that make a code fragment parse as the intended syntax node.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct FragmentContext {
    /// The context applies only to fragments with this prefix.
    trigger_prefix: &'static str,
    pub before: &'static str,
    pub after: &'static str,
}

const fn build_context(
    trigger_prefix: &'static str,
    before: &'static str,
    after: &'static str,
) -> FragmentContext {
    FragmentContext { trigger_prefix, before, after }
}

const BARE: FragmentContext = build_context("", "", "");
const CLASS_MEMBER: FragmentContext = build_context("", "class C { ", "\n}");
const DECORATOR: FragmentContext = build_context("@", "", "\nclass C {}");
const JSX_ATTRIBUTE: FragmentContext = build_context("", "<a ", " />");
const CATCH: FragmentContext = build_context("catch", "try {} ", "");
const FINALLY: FragmentContext = build_context("finally", "try {} ", "");

impl Language {
    pub const ALL: [Self; 10] = {
        use Language::*;
        [TypeScript, Tsx, JavaScript, Python, Rust, Go, Java, Ruby, Php, CSharp]
    };

    pub fn from_path(path: &str) -> Option<Self> {
        Self::from_extension(path.rsplit_once('.')?.1)
    }

    pub fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "ts" | "cts" | "mts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "js" | "jsx" | "cjs" | "mjs" => Self::JavaScript,
            "py" | "py3" | "pyi" | "bzl" | "bazel" | "ipynb" => Self::Python,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "java" => Self::Java,
            "rb" | "rbw" | "gemspec" | "rake" => Self::Ruby,
            "php" => Self::Php,
            "cs" => Self::CSharp,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        ["TypeScript", "TSX", "JavaScript", "Python", "Rust", "Go", "Java", "Ruby", "PHP", "C#"]
            [self as usize]
    }

    pub(super) fn grammar(self) -> SupportLang {
        use SupportLang::*;
        [TypeScript, Tsx, JavaScript, Python, Rust, Go, Java, Ruby, Php, CSharp][self as usize]
    }

    /// The contexts in which to try `fragment`, in order.
    pub(super) fn select_contexts(
        self,
        fragment: &str,
    ) -> impl Iterator<Item = &'static FragmentContext> {
        // In a class body, `if (a) {}` would parse as a method or a constructor.
        let keyword = fragment.split([' ', '(']).next().unwrap_or_default();
        let is_statement = matches!(keyword, "if" | "while" | "for" | "foreach" | "switch");
        self.list_contexts().iter().filter(move |context| {
            fragment.starts_with(context.trigger_prefix)
                && !(is_statement && **context == CLASS_MEMBER)
        })
    }

    /// A context that gives `fragment`, which first parsed as `node`, a second interpretation.
    pub(super) fn find_alternative_context(
        self,
        fragment: &str,
        node: &Node,
    ) -> Option<FragmentContext> {
        let starts_with = |kind| node.child(0).is_some_and(|first| first.kind() == kind);
        let is_attribute = fragment.split_once('=').is_some_and(|(name, value)| {
            name.chars().all(|c| c.is_alphanumeric() || c == '-')
                && value.starts_with(['{', '"', '\''])
        });
        match self {
            Self::CSharp
                if node.kind() == "local_function_statement" || starts_with("modifier") =>
            {
                Some(CLASS_MEMBER)
            }
            Self::Java
                if node.kind() == "local_variable_declaration" && starts_with("modifiers") =>
            {
                Some(CLASS_MEMBER)
            }
            Self::Tsx | Self::JavaScript if is_attribute => Some(JSX_ATTRIBUTE),
            Self::TypeScript | Self::Tsx if fragment == "any" => {
                Some(build_context("", "let v: ", ";"))
            }
            _ => None,
        }
    }

    /// All contexts, in order of preference. ast-grep tries only the bare fragment, so that comes
    /// first where it parses as intended. The exceptions are Go, where a bare `fmt.Println(x)` is a
    /// type conversion, and PHP and C#, where an expression needs a `;`.
    fn list_contexts(self) -> &'static [FragmentContext] {
        const STATEMENT: FragmentContext = build_context("", "", ";");
        const SCRIPT: &[FragmentContext] =
            &[CATCH, FINALLY, BARE, DECORATOR, CLASS_MEMBER, JSX_ATTRIBUTE];
        const PYTHON: &[FragmentContext] = &[
            build_context("except", "try: 0\n", ""),
            build_context("@", "", "\ndef f(): 0"),
            BARE,
        ];
        const RUST: &[FragmentContext] = &[BARE, STATEMENT, build_context("", "type T = ", ";")];
        const GO: &[FragmentContext] =
            &[build_context("func ", "", ""), build_context("", "func f() {\n", "\n}"), BARE];
        const JAVA: &[FragmentContext] =
            &[CATCH, FINALLY, BARE, STATEMENT, DECORATOR, CLASS_MEMBER];
        const RUBY: &[FragmentContext] = &[build_context("rescue", "begin\n", "\nend"), BARE];
        const PHP: &[FragmentContext] = &[
            CATCH,
            FINALLY,
            build_context("#[", "", "\nclass C {}"),
            STATEMENT,
            BARE,
            CLASS_MEMBER,
        ];
        const CSHARP: &[FragmentContext] = &[
            CATCH,
            FINALLY,
            build_context("[", "", "\nclass C {}"),
            build_context("throw", "", ";"),
            build_context("", "var v = ", ";"),
            STATEMENT,
            BARE,
            CLASS_MEMBER,
        ];
        match self {
            Self::TypeScript | Self::Tsx | Self::JavaScript => SCRIPT,
            Self::Python => PYTHON,
            Self::Rust => RUST,
            Self::Go => GO,
            Self::Java => JAVA,
            Self::Ruby => RUBY,
            Self::Php => PHP,
            Self::CSharp => CSHARP,
        }
    }
}
