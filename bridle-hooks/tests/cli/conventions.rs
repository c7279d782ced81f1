//! Conventions that apply to every command.

use std::process::Stdio;

use crate::sandbox::{ProcessOutput, Sandbox};

#[test]
fn help_groups_the_commands_by_pillar_and_fits_80_columns() {
    let project = Sandbox::without_git();
    let help = ProcessOutput::from_command(
        project.build_bridle_command(&["--help"]).env("COLUMNS", "80"),
        "",
    )
    .assert_exit_code(0)
    .stdout;
    for pillar in ["Guidance:", "Guardrails:", "Workflows:", "Flywheel:", "Discipline:"] {
        assert!(help.lines().any(|line| line == pillar), "{help}");
    }
    assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
}

/// Asserts that `line`, up to the first pipe or redirection, is a valid bridle command line.
#[track_caller]
fn assert_parses(line: &str) {
    let words = shlex::split(line).unwrap_or_else(|| panic!("bad quoting: {line}"));
    let words = words.into_iter().take_while(|word| !["|", "<", ">", "&&"].contains(&&**word));
    match bridle::cli::build_parser().try_get_matches_from(words) {
        Err(error) if error.use_stderr() => panic!("{line}\n{error}"),
        _ => {}
    }
}

#[test]
fn each_command_has_an_example_that_parses() {
    for command in bridle::cli::build_parser().get_subcommands() {
        let help = command.get_after_help().unwrap().to_string();
        let example = help.lines().last().unwrap().trim();
        assert!(example.starts_with(&format!("bridle {}", command.get_name())), "{help}");
        assert!(example.len() <= 78, "it would wrap, and could not be pasted: {example}");
        assert_parses(example);
    }
}

#[test]
fn the_version_completions_and_the_schema_are_printed() {
    let project = Sandbox::without_git();
    let version = project.run_bridle(&["--version"]).assert_exit_code(0).stdout;
    assert_eq!(version, format!("bridle {}\n", env!("CARGO_PKG_VERSION")));
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            project
                .run_bridle(&["completions", shell])
                .assert_exit_code(0)
                .stdout
                .contains("harness-health")
        );
    }
    let schema = project.run_bridle(&["schema"]).assert_exit_code(0).parse_json();
    assert_eq!(schema["properties"]["check"]["type"], "array");
}

#[test]
fn color_requires_terminal_or_force_and_no_color_takes_precedence() {
    let project = Sandbox::without_git();
    let has_color = |variables: &[&str]| {
        let mut command = project.build_bridle_command(&["mode"]);
        command.envs(variables.iter().map(|name| (name, "1")));
        ProcessOutput::from_command(&mut command, "").assert_exit_code(0).stdout.contains('\x1b')
    };
    assert!(!has_color(&[]));
    assert!(has_color(&["CLICOLOR_FORCE"]));
    assert!(!has_color(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn broken_pipe_exits_silently() {
    let project = Sandbox::without_git();
    for args in [&["mode"][..], &["mode", "--json"], &["completions", "bash"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project
            .build_bridle_command(args)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{args:?}");
    }
}

#[test]
fn error_has_cause_and_hint_in_text_and_json() {
    let project = Sandbox::without_git();
    let output = project.run_bridle(&["-C", "nowhere", "mode", "--json"]).assert_exit_code(2);
    insta::assert_snapshot!(project.format_run(&output));
}

#[test]
fn usage_error_is_json_with_json_flag() {
    let project = Sandbox::without_git();
    for (args, cause) in [
        (&["mode", "sol", "--json"][..], "invalid value 'sol' for '[MODE]' [possible values:"),
        (&["--json", "modes"], "unrecognized subcommand 'modes'"),
        (&["fan-out", "--json"], "the following required arguments were not provided: <AGENT>"),
    ] {
        let output = project.run_bridle(args).assert_exit_code(2);
        let error = &output.parse_json()["error"];
        assert!(error["message"].as_str().unwrap().starts_with(cause), "{output:?}");
        assert!(error["hint"].as_str().unwrap().ends_with("try '--help'."), "{output:?}");
        assert!(output.stderr.starts_with("error: "), "{output:?}");
    }
    assert_eq!(project.run_bridle(&["mode", "--", "--json"]).assert_exit_code(2).stdout, "");
}

#[test]
fn control_characters_in_names_and_rules_are_escaped() {
    let project = Sandbox::new();
    let rule = "---\ndescription: \"wipe \\e[2J\"\npaths: [\"\\e]0;title\\a/**\", \"*.ts\"]\nenforce:\n  \
                - pattern: bad\n    message: \"ring \\a\"\n---\nBody.\n";
    project
        .write_file(".claude/rules/r\x1b[31m.md", rule)
        .write_file("d\x1b[5m/a\x07.ts", "bad \x1b[2J\n");
    project.commit_all("start");
    for command in ["show-rules", "audit", "debt-map", "harness-health"] {
        let output = ProcessOutput::from_command(
            project.build_bridle_command(&[command]).env("CLICOLOR_FORCE", "1"),
            "",
        );
        let text = output.stdout + &output.stderr;
        assert!(text.contains("\\u{"), "{command}: {text}");
        for raw in ["\x1b[2J", "\x1b]", "\x07", "r\x1b[31m", "\x1b[5m"] {
            assert!(!text.contains(raw), "{command}: {text:?}");
        }
    }
}

#[test]
fn init_and_health_are_aliases() {
    let project = Sandbox::new();
    project.run_bridle(&["init"]).assert_exit_code(0);
    let get_stdout = |command| project.run_bridle(&[command]).assert_exit_code(0).stdout;
    assert_eq!(get_stdout("health"), get_stdout("harness-health"));
}

#[test]
fn dry_run_reports_that_nothing_was_written() {
    let stdout =
        Sandbox::new().run_bridle(&["mode", "solo", "--dry-run"]).assert_exit_code(0).stdout;
    assert_eq!(stdout.lines().last(), Some("This was a dry run: nothing was written."));
}

#[test]
fn invalid_name_is_rejected_before_prompting() {
    let project = Sandbox::new();
    for command in ["add-rule", "add-feature-doc", "new-skill", "new-command", "new-agent"] {
        let output = project.run_bridle(&[command, "My Thing"]).assert_exit_code(2);
        assert!(output.stderr.contains("such as `my-thing`"), "{output:?}");
    }
}

#[test]
fn glob_relative_to_subdirectory_produces_warning() {
    let project = Sandbox::new();
    project.write_file("web/src/a.ts", "");
    for words in [["learn", "Be brief", "--no-agent"], ["add-rule", "kind", "--body=Be kind."]] {
        let args = [&["-C", "web", "--yes"][..], &words, &["--paths", "src/*.ts"]].concat();
        let stdout = project.run_bridle(&args).assert_exit_code(0).stdout;
        assert!(stdout.contains("Globs are relative to the project root"), "{stdout}");
    }
}

#[test]
fn unknown_accept_id_produces_warning() {
    let stdout = Sandbox::new().run_bridle(&["orient", "--no-agent", "--accept", "gone"]).stdout;
    insta::assert_snapshot!(stdout);
}

#[test]
fn absolute_path_through_symlinked_root_is_accepted() {
    let project = Sandbox::new();
    let rule = "---\nenforce:\n  - {pattern: TODO, message: Do it.}\n---\nNo notes.\n";
    project.write_file(".claude/rules/todo.md", rule).write_file("src/a.ts", "TODO\n");
    let link = project.get_external_path("link");
    std::os::unix::fs::symlink(&project.root, &link).unwrap();
    let (directory, file) = (link.join("src"), link.join("src/a.ts"));

    let mut by_cd = project.build_bridle_command(&["audit"]);
    by_cd.arg(&file).current_dir(&directory).env("PWD", &directory);
    let mut by_flag = project.build_bridle_command(&["audit", "-C"]);
    by_flag.args([&link, &file]);
    for mut command in [by_cd, by_flag] {
        let stdout = ProcessOutput::from_command(&mut command, "").assert_exit_code(1).stdout;
        assert_eq!(stdout.lines().next(), Some("src/a.ts:1: error [todo]"));
    }
}
