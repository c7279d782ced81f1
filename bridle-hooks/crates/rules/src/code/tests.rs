use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::Language::*;
use super::tree::Tree;
use super::*;

fn find_matched_texts<'t>(pattern: &str, language: Language, source: &'t str) -> Vec<&'t str> {
    let code = CodePattern::parse(pattern).unwrap();
    find_matches(&[&code], &Text::new(source), language)
        .unwrap()
        .concat()
        .into_iter()
        .map(|span| &source[span])
        .collect()
}

/// The reference result: ast-grep's own search of the whole file.
fn find_with_ast_grep<'t>(pattern: &str, language: Language, source: &'t str) -> Vec<&'t str> {
    let (code, tree) =
        (CodePattern::parse(pattern).unwrap(), Tree::try_new(source, language.grammar()).unwrap());
    let mut spans: Vec<_> =
        tree.root().find_all(&code.get_matchers(language)[0]).map(|node| node.range()).collect();
    spans.sort_by_key(|span| (span.start, span.end));
    spans.into_iter().map(|span| &source[span]).collect()
}

/// Each case is a pattern and a fragment. The pattern must match exactly once in `template` with
/// the fragment substituted for `CODE`.
#[track_caller]
fn assert_all_match(language: Language, template: &str, cases: &[(&str, &str)]) {
    let missed = cases.iter().filter(|(pattern, code)| {
        find_matched_texts(pattern, language, &template.replace("CODE", code)).len() != 1
    });
    assert_eq!(missed.collect::<Vec<_>>(), Vec::<&(&str, &str)>::new());
}

#[test]
fn scripts_match_by_syntax_and_not_by_text() {
    let source = "// console.log(1)\nconst s = 'console.log(2)';\nconsole\n  . /* c */ log(3,\n 4);\nmyconsole.log(5);";
    for language in [TypeScript, Tsx, JavaScript] {
        assert_eq!(
            find_matched_texts("console.log($$$)", language, source),
            ["console\n  . /* c */ log(3,\n 4)"]
        );
    }
    assert_all_match(
        Tsx,
        "CODE",
        &[
            ("$X as any", "f(a as any)"),
            ("<img $$$ />", "const a = <p>Don't <img src='a' /></p>"),
            ("catch ($E) {}", "try { a() } catch (e) {}\ntry { a() } catch (e) { b() }"),
            ("@Input()", "class A { @Input() a = 1 }"),
            ("componentWillMount() { $$$ }", "class A { componentWillMount() { a() } }"),
            ("import $$$ from 'lodash'", "import { a } from 'lodash'"),
            ("$A == $A", "a == a; a == b"),
            ("key={index}", "const a = <p key={index}><b key={id} /></p>"),
            ("style={{ $$$ }}", "function A() { return <p style={{ a: 1 }} /> }"),
            ("dangerouslySetInnerHTML={$X}", "const a = <p dangerouslySetInnerHTML={{ a }} />"),
            ("target=\"_blank\"", "const a = <a target=\"_blank\" />"),
            ("any", "function f(a: any, many: string) { return 'any' }"),
        ],
    );
}

#[test]
fn php_patterns_need_no_tag_or_semicolon() {
    assert_all_match(
        Php,
        "<?php\nclass A {\n  public function run($a) {\n    CODE\n  }\n}\n",
        &[
            ("var_dump($$$)", "var_dump($a, 1);"),
            ("var_dump($$$);", "var_dump($a);"),
            ("dd($X)", "return dd($a);"),
            ("DB::raw($$$)", "$q->select(DB::raw('x'));"),
            ("$X->query($$$)", "$this->db->query('x');"),
            ("$this->$M()", "$this->go(); $that->go();"),
            ("$_GET[$K]", "f($_GET['a'], $b['a']);"),
            ("echo $X", "ECHO $a;"),
            ("eval($$$)", "eval($a);"),
            ("die($$$)", "die('x');"),
            ("new Exception($$$)", "throw new Exception('x');"),
            ("$A = null", "$this->a = null;"),
            ("$A == $B", "if ($a == 1) {}"),
            ("global $X", "global $db;"),
            ("catch (Exception $E) {}", "try { a(); } catch (Exception $e) {}"),
            ("public function $F($$$) { $$$ }", "a();"),
        ],
    );
    assert_eq!(
        find_matched_texts("var_dump($$$)", Php, "<h1>Hi</h1>\n<?php var_dump($a); ?>\n<p>Bye</p>"),
        ["var_dump($a)"]
    );
}

#[test]
fn csharp_patterns_need_no_class_or_semicolon() {
    assert_all_match(
        CSharp,
        "using System.Web;\nclass A {\n  [Obsolete]\n  public async void Run(int a) {\n    CODE\n  }\n}\n",
        &[
            ("Console.WriteLine($$$)", "Console.WriteLine(\"a\", a);"),
            ("Console.WriteLine($A)", "Console.WriteLine(a);"),
            ("Console.WriteLine($$$);", "Console.WriteLine(a);"),
            ("DateTime.Now", "var t = DateTime.Now.Year;"),
            ("$T.Result", "var r = Get().Result;"),
            ("$T.Wait()", "task.Wait();"),
            ("new HttpClient($$$)", "using var c = new HttpClient();"),
            ("throw new Exception($$$)", "throw new Exception(\"x\");"),
            ("throw $E;", "throw e;"),
            ("catch (Exception $E) { }", "try { A(); } catch (Exception e) { }"),
            ("lock (this) { $$$ }", "lock (this) { A(); }"),
            ("async void $M($$$) { $$$ }", "A();"),
            ("if ($C) { $$$ }", "if (a) { A(); B(); }"),
            ("while ($C) { $$$ }", "while (a) { A(); }"),
            ("[Obsolete]", ""),
            ("using System.Web;", ""),
        ],
    );
}

#[test]
fn go_java_python_rust_and_ruby_accept_fragment_patterns() {
    assert_all_match(
        Go,
        "package a\nimport \"log\"\nfunc run() {\nCODE\n}\n",
        &[
            ("fmt.Println($$$)", "fmt.Println(1, 2)"),
            ("fmt.Println($A)", "fmt.Println(a)"),
            ("panic($X)", "panic(err)"),
            ("_ = $X", "_ = f()"),
            ("import \"log\"", ""),
            ("func run() { $$$ }", "a()"),
            ("func $F($$$) { $$$ }", "go func() {}(); go func() {}()"),
            ("func ($$$) error { $$$ }", "f(func(a int) error { return nil })"),
        ],
    );
    assert_all_match(
        Java,
        "class A { @Autowired B b; void run() { CODE } }",
        &[
            ("System.out.println($$$)", "System.out.println(1);"),
            ("$E.printStackTrace()", "e.printStackTrace();"),
            ("new Date()", "var d = new Date();"),
            ("catch (Exception $E) { }", "try { a(); } catch (Exception e) { }"),
            ("@Autowired", ""),
            ("@Autowired $T $N;", ""),
        ],
    );
    assert_all_match(
        Python,
        "def run():\n    CODE\n",
        &[
            ("print($$$)", "print(1, 2)"),
            ("from $M import *", "from os import *"),
            ("except: pass", "try: a()\n    except:\n        pass"),
            ("@skip", "@skip\n    def a(): pass"),
            ("assert $X", "assert a"),
        ],
    );
    assert_all_match(
        Rust,
        "fn run<'a>() { CODE }",
        &[
            ("$X.unwrap()", "a.b().unwrap();"),
            ("println!($$$)", "println!(\"{}\", '{');"),
            ("unsafe { $$$ }", "let a = unsafe { b() };"),
            ("std::fs::read($$$)", "std::fs::read(a);"),
            ("Rc<RefCell<$T>>", "let a: Rc<RefCell<u8>> = b;"),
        ],
    );
    assert_all_match(
        Ruby,
        "def run\n  CODE\nend\n",
        &[
            ("puts $X", "puts 'a'"),
            ("binding.pry", "binding.pry"),
            ("$M.update_all($$$)", "User.update_all(a: 1)"),
            ("rescue Exception", "a\nrescue Exception"),
        ],
    );
}

#[test]
fn malformed_pattern_is_invalid_in_every_language() {
    for typo in ["console.log(", "console.log($$$))", "a(); b()"] {
        let code = CodePattern::parse(typo).unwrap();
        assert_eq!(
            Language::ALL.into_iter().find(|&language| code.is_valid_in(language)),
            None,
            "{typo}"
        );
    }
    assert!(CodePattern::parse("$$$").is_err());
}

#[test]
fn examples_may_be_fragments() {
    for (language, pattern, example) in [
        (Php, "var_dump($$$)", "var_dump($a)"),
        (CSharp, "Console.WriteLine($$$)", "Console.WriteLine(a)"),
        (Go, "fmt.Println($$$)", "fmt.Println(a)"),
        (Java, "catch (Exception $E) {}", "catch (Exception e) {}"),
    ] {
        assert!(
            CodePattern::parse(pattern).unwrap().matches_example(example, language),
            "{pattern}"
        );
    }
}

#[test]
fn excerpt_omits_blocks_without_anchors() {
    let build_excerpt = |language, source| {
        let anchors =
            Phrases::parse("hit()").find_anchors(&Text::new(source), language).unwrap().unwrap();
        Excerpt::from_anchors(&[&anchors], source, language).unwrap().text
    };
    assert_eq!(
        build_excerpt(Rust, "/// a\nfn a() { '}'; }\nfn b() { if c { d } hit() }"),
        "\nfn a() {}\nfn b() { if c {} hit() }"
    );
    assert_eq!(
        build_excerpt(Python, "def a():\n  b('''\nc''')\n\ndef d():\n  hit()\n"),
        "def a(): 0\n\ndef d():\n  hit()\n"
    );
}

#[test]
fn over_budget_parse_is_cancelled_without_affecting_next_file() {
    let code = CodePattern::parse("console.log($$$)").unwrap();
    let unclosed_comments = format!("console.log(1);{}", "/* a ".repeat(20_000));
    for source in [crate::fixtures::generate_unparsable_source(), unclosed_comments] {
        assert_eq!(find_matches(&[&code], &Text::new(&source), JavaScript), Err(OverBudget));
        assert_eq!(find_matched_texts("log($A)", JavaScript, "log(1)"), ["log(1)"]);
    }
}

#[test]
fn a_long_file_with_accents_and_a_syntax_error_is_within_the_budget() {
    let source = format!("let = );\n{}", "log(éé, '€é');\n".repeat(10_000));
    assert_eq!(find_matched_texts("log(éé, '€é')", JavaScript, &source).len(), 10_000);
}

const SCRIPT: &[&str] = &[
    "log(a);\n",
    "log({ a: 1 }, () => { b(); });\n",
    "function f() { log(1); { g(); } }\n",
    "function g() { return /[}{']/.test(s) / 2; }\n",
    "const t = `}${ log(`{`) }log(2)${ { a: 1 }.a }`;\n",
    "/* { log(3)\n*/\n",
    "// }\n",
    "const j = <p a={{ b: 1 }}>Don't {log(4)} // é {c}\n</p>;\n",
    "function h() { try { a(); } catch (e) {} try { a(); } catch (e) { b(); } }\n",
    "function k() { same(() => { a; }, () => { a; }); same(() => { a; }, () => { b; }); }\n",
];
const PYTHON: &[&str] = &[
    "log(a)\n",
    "def f(a: int,\n b={1:\n2}):  # c:\n    log(1)\n    if a:\n        g()\n# d\n    else:\n        log(é)\n",
    "class C:\n    '''\nlog(2)\ndef x():\n'''\n    def m(self):\n        return a // \\\n b\n",
    "def i():\n    if a:\n        rare()\n    else:\n        b()\n    if a:\n        b()\n    else:\n        c()\n",
    "match a:\n    case 1:\n        b()\n",
    "def h():\n    try:\n        a()\n    except:\n        pass\n    try:\n        a()\n    except:\n        b()\n",
];

fn generate_program(pieces: &'static [&str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..8).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

    #[test]
    fn an_excerpt_has_the_matches_of_the_whole_file(script in generate_program(SCRIPT), python in generate_program(PYTHON)) {
        for pattern in ["log($$$)", "log($A)", "catch ($E) {}", "try { $$$ } catch ($E) { $$$B }", "same($A, $A)", "function $F() { log(1); $$$ }"] {
            prop_assert_eq!(find_matched_texts(pattern, Tsx, &script), find_with_ast_grep(pattern, Tsx, &script));
        }
        for pattern in ["log($$$)", "except: pass", "if $A: rare()\nelse: b()", "def $F($$$):\n    log(1)"] {
            prop_assert_eq!(find_matched_texts(pattern, Python, &python), find_with_ast_grep(pattern, Python, &python));
        }
    }

    #[test]
    fn outline_handles_arbitrary_text(source in "[a/*'\"`$@#<?>{}()\\\\:é \n]{0,40}", language in select(&Language::ALL[..])) {
        for span in find_matched_texts("a", language, &source) {
            prop_assert_eq!(span, "a");
        }
    }
}
