//! Tests of adversarial inputs. Work is measured as the size of the parser's output, because every
//! guard iterates over it a fixed number of times.

use bridle_shell::{ParseError, Word};
use pretty_assertions::assert_eq;

use super::*;

/// Repeats each `«...»` section of `template` `count` times, replacing `№` with the index.
fn expand_template(template: &str, count: usize) -> String {
    let repeat_section = |part: &str| -> String {
        (0..count).map(|index| part.replace('№', &format!("{index:05}"))).collect()
    };
    let parts = template.split(['«', '»']).enumerate();
    parts
        .map(|(index, part)| if index % 2 == 1 { repeat_section(part) } else { part.into() })
        .collect()
}

/// Returns the total size in bytes of the commands of `line` and of the paths that they change.
fn measure_output(line: &str) -> Result<usize, ParseError> {
    let context = create_context();
    let measure_word = |word: &Word| size_of::<Word>() + word.text.len();
    let measure_command = |command: &Command| {
        let paths =
            list_changes(command).into_iter().flat_map(|it| it.resolve_paths(command, &context));
        size_of::<Command>()
            + command.words.iter().map(measure_word).sum::<usize>()
            + command.iter_env().count()
            + paths.map(|path| path.as_os_str().len()).sum::<usize>()
    };
    Ok(bridle_shell::parse_commands(line, &context.to_shell_context())?
        .iter()
        .map(measure_command)
        .sum())
}

#[test]
fn long_input_has_linear_cost_and_is_checked_completely() {
    let long_copy = format!("cp «a »{}", "d/".repeat(2000));
    let long_git = format!("git -C {} rm «a »", "d/".repeat(400));
    for template in [
        "«a;»a",
        "«a|»a",
        "a «$(b)»",
        "rm -rf «b* »",
        "git commit -«a»",
        "«(a=1);»a",
        "«export a№=1;»a",
        "«a№=1 »b",
        "«cd a;»a",
        "«pushd a;»a",
        "HOME=(«a »); «cd;»a",
        "for i in «a »; do rm $i; done",
        "«f() { a; }; f;»a",
        "bash -c '«echo a;»'",
        "echo '#!python «#»' > f; «./f;»a",
        "find «a »«-name b »-delete",
        &long_copy,
        &long_git,
    ] {
        let [short, long] =
            [2_000, 8_000].map(|count| expand_template(template, count) + "; git reset --hard");
        let [short_size, long_size] = [&short, &long].map(|line| measure_output(line).unwrap());
        assert!(long_size < 5 * short_size, "{template}");
        assert!(long_size < 150 * long.len(), "{template}");
        assert_eq!(get_decision(&short), Some(Decision::Ask), "{template}");
    }
}

#[test]
fn rejects_superlinear_expansion() {
    let deep = format!("cd {}; rm «a a a »", "d/".repeat(400));
    for template in [
        "a=x; «a=$a$a;»",
        "a='«x »'; «b $a;»",
        "a=(«'' »); «b $a;»",
        "a «{a,b}{a,b}{a,b}{a,b}{a,b}{a,b} »",
        "for i in «a »; do «b $i;» done",
        "{ «a;» } < «xx»",
        "{ «python3;» } <<< '«f()»'",
        "echo «a »| xargs -I{} b «{} »",
        "find «a »-exec b «{} »\\;",
        "echo '«#»' > f; «./f;»",
        &deep,
    ] {
        assert_eq!(
            measure_output(&expand_template(template, 5_000)),
            Err(ParseError::TooMuchExpansion),
            "{template}"
        );
    }
    assert_eq!(measure_output("echo './f; ./f' > f; ./f"), Err(ParseError::TooDeep));
}

#[test]
fn allows_large_heredoc_as_input_of_long_loop() {
    let template = format!("while read a; do {} done <<E\n«some text\n»E", "b;".repeat(100));
    assert_eq!(get_decision(&expand_template(&template, 20_000)), None);
}

#[test]
fn limits_lookup_count_and_path_depth() {
    let count_lookups = |template| {
        list_path_lookups(
            &bridle_shell::parse_commands(
                &expand_template(template, 1_000),
                &create_context().to_shell_context(),
            )
            .unwrap(),
        )
        .len()
    };
    assert_eq!(count_lookups("cat «a№ »"), 256);
    assert_eq!(count_lookups("cat a «b/»c"), 1);
}
