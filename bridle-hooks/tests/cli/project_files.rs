//! Symlinks, FIFOs and devices at the paths that bridle reads and writes.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::{Duration, SystemTime};

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::sandbox::{ProcessOutput, Sandbox};

/// Stored in the secret file and in the file outside the project. No output may contain it.
const CANARY: &str = "Canary7f3a";
const RULE: &str =
    "---\nenforce:\n  - pattern: 'TODO'\n    message: Open a ticket.\n---\nBe brief.\n";
const INSTRUCTIONS: &str = "# Mine\nKeep this.\n";

/// A symlink that bridle must not follow, by its target.
#[derive(Clone, Copy, Debug, PartialEq)]
enum UnsafeLink {
    Secret,
    Outside,
    GitDirectory,
    Device,
    Fifo,
    Dangling,
    Cycle,
}

impl UnsafeLink {
    const ALL: [Self; 7] = [
        Self::Secret,
        Self::Outside,
        Self::GitDirectory,
        Self::Device,
        Self::Fifo,
        Self::Dangling,
        Self::Cycle,
    ];

    fn create_at(self, project: &Sandbox, path: &str) {
        let target = match self {
            Self::Secret => project.get_path(".env"),
            Self::Outside => project.get_external_path("private.md"),
            Self::GitDirectory => project.get_path(".git/private.md"),
            Self::Device => "/dev/zero".into(),
            Self::Fifo => project.get_path("pipe"),
            Self::Dangling => project.get_path("absent.md"),
            Self::Cycle => project.get_path(path),
        };
        create_link(project, path, target);
    }

    /// The error message must contain one of these texts.
    fn get_causes(self) -> &'static [&'static str] {
        match self {
            Self::Secret => &["the secret file .env"],
            Self::Outside | Self::Device => &["outside the project"],
            Self::GitDirectory => &["into the git directory"],
            Self::Fifo => &["not a regular file"],
            Self::Dangling => &["does not exist"],
            Self::Cycle => &["does not exist", "symbolic links"],
        }
    }
}

fn get_private_text() -> String {
    format!("{CANARY} is the password of the production database.\n")
}

fn create_link(project: &Sandbox, path: impl AsRef<Path>, target: impl AsRef<Path>) {
    let path = project.get_path(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    _ = fs::remove_file(&path);
    symlink(target, path).unwrap();
}

fn create_fifo(path: &Path) {
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
}

fn create_project(project: Sandbox) -> Sandbox {
    project.write_file("src/main.py", "x = 1\n").write_file(".claude/rules/todo.md", RULE);
    project.write_file(".env", get_private_text());
    fs::write(project.get_external_path("private.md"), get_private_text()).unwrap();
    if project.get_path(".git").exists() {
        project.write_file(".git/info/exclude", ".env\n").commit_all("Start");
        project.write_file(".git/private.md", get_private_text());
    }
    create_fifo(&project.get_path("pipe"));
    project
}

/// Runs bridle under a memory limit, so that an unbounded read cannot exhaust the machine's memory.
fn run_limited(project: &Sandbox, args: &[&str], input: &str) -> ProcessOutput {
    let mut command = project.build_command("sh");
    command.args(["-c", r#"ulimit -c 0; ulimit -d 1500000; exec "$0" "$@""#]);
    ProcessOutput::from_command(command.arg(env!("CARGO_BIN_EXE_bridle")).args(args), input)
}

fn send_event(project: &Sandbox, name: &str, mut event: Value) -> ProcessOutput {
    event["hook_event_name"] = name.into();
    event["session_id"] = "one".into();
    event["transcript_path"] = json!(project.get_path("pipe"));
    event["cwd"] = json!(project.root);
    run_limited(project, &["hook"], &event.to_string()).assert_exit_code(0)
}

fn send_write(project: &Sandbox, agent: Option<&str>) -> ProcessOutput {
    let input = json!({ "file_path": project.get_path("src/new.py"), "content": "y = 2\n" });
    let mut event = json!({ "tool_name": "Write", "tool_use_id": "1", "tool_input": input });
    if let Some(agent) = agent {
        event["agent_type"] = agent.into();
    }
    send_event(project, "PreToolUse", event)
}

fn send_turn(project: &Sandbox) {
    send_event(project, "UserPromptSubmit", json!({ "prompt": "Go" }));
    project.write_file("src/generated.py", "# TODO\n");
    send_event(project, "Stop", json!({ "stop_hook_active": false }));
}

#[track_caller]
fn assert_refused(result: &ProcessOutput, path: &str, link: UnsafeLink) {
    let output = format!("{}{}", result.stdout, result.stderr);
    let output = output.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(!output.contains(CANARY), "{link:?} at {path} leaked: {output}");
    assert!(output.contains(path), "{link:?} at {path} is not named: {output}");
    let has_cause = link.get_causes().iter().any(|cause| output.contains(cause));
    assert!(has_cause, "{link:?} at {path} has no cause: {output}");
}

/// Creates each of `links` at `path`. Each of `commands` must report the error and copy nothing.
fn assert_links_rejected(path: &str, links: &[UnsafeLink], commands: &[&[&str]]) {
    for &link in links {
        let project = create_project(Sandbox::new());
        link.create_at(&project, path);
        for args in commands {
            assert_refused(&run_limited(&project, args, ""), path, link);
        }
        let copies =
            project.build_command("git").args(["grep", "--untracked", "-l", CANARY]).output();
        assert_eq!(String::from_utf8(copies.unwrap().stdout).unwrap(), "", "{link:?} at {path}");
        for original in [project.get_path(".env"), project.get_external_path("private.md")] {
            assert_eq!(fs::read_to_string(original).unwrap(), get_private_text());
        }
    }
}

#[test]
fn no_harness_file_is_read_through_an_unsafe_link() {
    for path in [
        "CLAUDE.md",
        ".claude/settings.json",
        ".claude/agents/helper.md",
        ".claude/skills/ship/SKILL.md",
        ".claude/commands/ship.md",
        ".claude/features/billing.md",
    ] {
        assert_links_rejected(path, &UnsafeLink::ALL, &[&["harness-health"], &["context"]]);
    }
}

#[test]
fn an_unreadable_rule_is_reported_wherever_rules_are_enforced() {
    let path = ".claude/rules/linked.md";
    assert_links_rejected(
        path,
        &UnsafeLink::ALL,
        &[&["audit"], &["debt-map"], &["harness-health"]],
    );
    for link in UnsafeLink::ALL {
        let project = create_project(Sandbox::new());
        link.create_at(&project, path);
        assert_refused(&send_write(&project, None), path, link);
    }
}

#[test]
fn no_template_manifest_or_config_is_read_through_an_unsafe_link() {
    let add_feature = ["add-feature-doc", "billing", "--summary", "Bills", "--no-agent"];
    assert_links_rejected(".claude/features/_template.md", &UnsafeLink::ALL, &[&add_feature]);
    assert_links_rejected("README.md", &UnsafeLink::ALL, &[&["generate-harness", "--yes"]]);
    assert_links_rejected(
        "package.json",
        &UnsafeLink::ALL,
        &[&["orient", "--no-agent"], &["generate-harness", "--yes"]],
    );
    assert_links_rejected("GLOSSARY.md", &UnsafeLink::ALL, &[&["orient", "--no-agent"]]);
    assert_links_rejected(".claude/bridle.toml", &UnsafeLink::ALL, &[&["check"]]);
}

#[test]
fn no_planned_file_is_written_through_an_unsafe_link() {
    // A write through a dangling link inside the project creates the link's target.
    let links: Vec<_> =
        UnsafeLink::ALL.into_iter().filter(|link| *link != UnsafeLink::Dangling).collect();
    for path in ["CLAUDE.md", ".claude/bridle.lock", ".claude/rules/security.md"] {
        let generate = ["generate-harness", "--yes", "--accept", "all", "--overwrite", path];
        assert_links_rejected(path, &links, &[&generate]);
    }
    assert_links_rejected("debt.html", &links[..4], &[&["debt-map", "--html", "debt.html"]]);
}

#[test]
fn rejects_unsafe_symlink_in_a_parent_directory() {
    let project = create_project(Sandbox::new());
    fs::create_dir_all(project.get_external_path("shared")).unwrap();
    fs::write(project.get_external_path("shared/_template.md"), get_private_text()).unwrap();
    create_link(&project, ".claude/features", project.get_external_path("shared"));
    create_link(&project, "out", project.get_external_path("shared"));
    for (args, path) in [
        (
            &["add-feature-doc", "billing", "--summary", "Bills", "--no-agent"][..],
            ".claude/features",
        ),
        (&["harness-health"], ".claude/features"),
        (&["debt-map", "--html", "out/debt.html"], "out/debt.html"),
    ] {
        assert_refused(&project.run_bridle(args), path, UnsafeLink::Outside);
    }
    assert_eq!(fs::read_dir(project.get_external_path("shared")).unwrap().count(), 1);
}

#[test]
fn fifo_at_a_rule_path_is_reported() {
    let project = create_project(Sandbox::new());
    create_fifo(&project.get_path(".claude/rules/pipe.md"));
    assert_refused(&project.run_bridle(&["audit"]), ".claude/rules/pipe.md", UnsafeLink::Fifo);
}

#[test]
fn report_is_written_outside_the_project_only_for_an_explicit_path() {
    let project = create_project(Sandbox::new());
    create_link(&project, "debt.html", "../linked.html");
    project.run_bridle(&["debt-map", "--html", "debt.html"]).assert_exit_code(2);
    assert!(!project.get_external_path("linked.html").exists());

    create_link(&project, "debt.html", "CLAUDE.md");
    project.run_bridle(&["debt-map", "--html", "debt.html"]).assert_exit_code(2);
    assert!(!project.get_path("CLAUDE.md").exists());

    for path in ["../relative.html", project.get_external_path("absolute.html").to_str().unwrap()] {
        project.run_bridle(&["debt-map", "--html", path]).assert_exit_code(0);
        assert!(project.get_path(path).is_file());
    }
}

#[test]
fn a_write_never_changes_another_harness_file() {
    const SECURITY: &str = ".claude/rules/security.md";
    // Each layout is the symlinks and their target.
    let layouts: [(&[&str], &str); 5] = [
        (&[SECURITY], "CLAUDE.md"),
        (&[SECURITY], "AGENTS.md"),
        (&[SECURITY], ".claude/commands/ship.md"),
        (&[SECURITY, "CLAUDE.md"], "docs/guide.md"),
        (&["CLAUDE.md"], SECURITY),
    ];
    for (links, target) in layouts {
        let project = Sandbox::new();
        project.write_file(target, INSTRUCTIONS);
        links.iter().for_each(|link| create_link(&project, link, project.get_path(target)));
        for args in [
            &["scope-rule", "security", "*.md"][..],
            &["generate-harness", "--yes", "--overwrite", SECURITY],
        ] {
            let result = project.run_bridle(args).assert_exit_code(2);
            assert!(
                format!("{result:?}").contains("a symlink makes it the same file as"),
                "{result:?}"
            );
            assert_eq!(project.read_file(target), INSTRUCTIONS, "{args:?} with {links:?}");
        }
    }
}

#[test]
fn two_planned_paths_with_one_target_write_nothing() {
    let project = Sandbox::new();
    for link in [".claude/rules/security.md", ".claude/rules/bridle-mode.md"] {
        create_link(&project, link, "../../shared.md");
    }
    let result = project.run_bridle(&["generate-harness", "--yes"]).assert_exit_code(2);
    insta::assert_snapshot!(project.redact_output(&result.stderr));
    assert!(!project.get_path("shared.md").exists());
}

#[test]
fn links_inside_the_project_and_the_users_dotfiles_are_followed() {
    let project = Sandbox::new();
    project.write_file("AGENTS.md", INSTRUCTIONS).write_file("config/.claude/rules/todo.md", RULE);
    create_link(&project, "CLAUDE.md", "AGENTS.md");
    create_link(&project, ".claude", "config/.claude");
    fs::write(project.get_external_path("dotfile.md"), "Answer briefly.\n").unwrap();
    create_link(
        &project,
        project.get_external_path("home/.claude/CLAUDE.md"),
        project.get_external_path("dotfile.md"),
    );

    project.run_bridle(&["generate-harness", "--yes", "--accept", "all"]).assert_exit_code(0);
    project.run_bridle(&["scope-rule", "todo", "*.md"]).assert_exit_code(0);
    assert!(project.read_file("AGENTS.md").contains("HARNESS.md"));
    assert!(project.read_file("config/.claude/rules/todo.md").contains("*.md"));
    insta::assert_snapshot!(project.format_run(&project.run_bridle(&["context"])));
}

#[test]
fn a_package_may_link_to_an_agent_elsewhere_in_the_project() {
    let project = create_project(Sandbox::new());
    project.write_file("shared/helper.md", "---\nname: helper\ndescription: Helps\n---\nHelp.\n");
    create_link(&project, "web/.claude/agents/helper.md", "../../../shared/helper.md");
    let report = project.run_bridle(&["harness-health"]).stdout;
    assert!(!report.contains("outside"), "{report}");
}

#[test]
fn an_ignore_file_is_read_like_any_other_file() {
    for path in [".ignore", "src/.gitignore"] {
        for link in [UnsafeLink::Device, UnsafeLink::Fifo, UnsafeLink::Secret] {
            let project = create_project(Sandbox::without_git());
            link.create_at(&project, path);
            for args in [["context", "src"], ["audit", "."]] {
                assert_refused(&run_limited(&project, &args, ""), path, link);
            }
            let repository = create_project(Sandbox::new());
            link.create_at(&repository, path);
            send_turn(&repository);
        }
    }
}

#[test]
fn a_fan_out_item_may_not_link_to_a_secret_or_outside() {
    for link in [UnsafeLink::Secret, UnsafeLink::Outside] {
        let project = create_project(Sandbox::new());
        project.write_file(".claude/agents/w.md", "---\nname: w\ndescription: Works\n---\n");
        link.create_at(&project, "src/notes.txt");
        let result =
            project.run_bridle(&["fan-out", "w", "src/*", "--dry-run"]).assert_exit_code(2);
        assert_refused(&result, "src/notes.txt", link);
    }
}

#[test]
fn a_write_by_an_agent_whose_file_is_refused_requires_confirmation() {
    let project = create_project(Sandbox::new());
    UnsafeLink::Outside.create_at(&project, ".claude/agents/docs.md");
    let result = send_write(&project, Some("docs"));
    assert_eq!(result.parse_json()["hookSpecificOutput"]["permissionDecision"], "ask");
    assert_refused(&result, ".claude/agents/docs.md", UnsafeLink::Outside);
    assert_eq!(send_write(&project, Some("general-purpose")).stdout, "");
    // The unreadable file may have any `name:`.
    let result = send_write(&project, Some("writer"));
    assert_eq!(result.parse_json()["hookSpecificOutput"]["permissionDecision"], "ask");
    assert_refused(&result, ".claude/agents/docs.md", UnsafeLink::Outside);
    UnsafeLink::Dangling.create_at(&project, ".claude/agents/docs.md");
    assert_eq!(send_write(&project, Some("writer")).stdout, "");
}

#[test]
fn session_store_follows_no_symlink() {
    let project = create_project(Sandbox::new());
    let old_directory = project.get_external_path("documents/old");
    fs::create_dir_all(&old_directory).unwrap();
    let last_year = SystemTime::now() - Duration::from_hours(24 * 365);
    fs::File::open(&old_directory).unwrap().set_modified(last_year).unwrap();
    create_link(&project, ".git/bridle/conversations", project.get_external_path("documents"));
    send_event(&project, "SessionStart", json!({ "source": "startup" }));
    send_turn(&project);
    let entries = fs::read_dir(project.get_external_path("documents")).unwrap();
    assert_eq!(entries.map(|entry| entry.unwrap().path()).collect::<Vec<_>>(), [old_directory]);
}

#[test]
fn session_store_does_not_block_on_a_fifo() {
    let project = create_project(Sandbox::new());
    send_event(&project, "UserPromptSubmit", json!({ "prompt": "Go" }));
    let mut sessions = fs::read_dir(project.get_path(".git/bridle/conversations")).unwrap();
    let directory = sessions.next().unwrap().unwrap().path();
    for name in ["snapshot.json", "turn.json", "cuts.json", "tally"] {
        _ = fs::remove_file(directory.join(name));
        create_fifo(&directory.join(name));
    }
    send_event(&project, "Stop", json!({ "stop_hook_active": false }));
    send_turn(&project);
    assert!(directory.join("snapshot.json").is_file());
}

#[test]
fn removing_a_directory_with_a_protected_file_is_denied_even_if_git_fails() {
    let project = create_project(Sandbox::new());
    let rule = "---\nenforce:\n  - protect: '**/*.py'\n    message: Keep it.\n---\n";
    project.write_file(".claude/rules/keep.md", rule).mock_program("git", "exit 128");
    let input = json!({ "command": "rm -r src" });
    let event = json!({ "tool_name": "Bash", "tool_use_id": "1", "tool_input": input });
    let result = send_event(&project, "PreToolUse", event);
    assert_eq!(result.parse_json()["hookSpecificOutput"]["permissionDecision"], "deny");
}
