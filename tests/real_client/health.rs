//! Verifies against the real client what `harness-health` and `stale-rules` report about loading.

use serde_json::json;

use crate::support::{Project, reply_text};

#[test]
fn an_archived_rule_no_longer_loads() {
    let project = Project::new().with_bridle();
    project.write(".claude/rules/tabs.md", "Indent with seven tabs.\n");
    project.write(".claude/rules/names.md", "Name things after rivers.\n");
    project.commit_all("Add rules");
    project.prompt_claude("hi").run([reply_text("ok")]).assert_success().assert_sent("seven tabs");

    project
        .invoke_bridle(&["stale-rules", "--archive", "tabs"])
        .run([reply_text("unused")])
        .assert_success();
    assert_eq!(project.read(".claude/archive/tabs.md"), "Indent with seven tabs.\n");
    let run = project.prompt_claude("hi").run([reply_text("ok")]);
    run.assert_success().assert_not_sent("seven tabs").assert_sent("after rivers");
}

#[test]
fn each_fix_makes_its_file_load_as_intended() {
    let project = Project::new().with_bridle();
    project.write("src/api/a.ts", "export {};\n").write("docs/style.md", "IMPORTED-TEXT\n");
    project.write(".claude/rules/keyed.md", "---\nglobs: src/api/**\n---\nWRONG-KEY\n");
    project.write(".claude/rules/late.md", "\n---\npaths: src/api/**\n---\nLATE-FENCE\n");
    project.write(".claude/rules/star.md", "---\npaths:\n  - **/*.ts\n---\nBARE-STAR\n");
    project.write(".claude/rules/archive/old.md", "PUT-AWAY\n");
    project.write(".claude/rules/imports.md", "See @docs/style.md\n");
    project.write(".claude/skills/ship.md", "---\ndescription: FLAT-SKILL\n---\nShip it.\n");
    project.write(".claude/agents/scout.md", "---\ndescription: NAMELESS-AGENT\n---\nLook.\n");
    project.commit_all("Add a harness");
    let wrongly_loaded = ["WRONG-KEY", "LATE-FENCE", "BARE-STAR", "PUT-AWAY"];
    let wrongly_omitted = ["IMPORTED-TEXT", "FLAT-SKILL", "NAMELESS-AGENT"];
    let get_loaded_markers = || {
        let run = project.prompt_claude("hi").run([reply_text("ok")]);
        run.assert_success();
        (wrongly_loaded.map(|it| run.has_sent(it)), wrongly_omitted.map(|it| run.has_sent(it)))
    };

    assert_eq!(get_loaded_markers(), ([true; 4], [false; 3]));
    project
        .invoke_bridle(&["harness-health", "--fix", "--accept", "all"])
        .run([reply_text("unused")])
        .assert_success();
    assert_eq!(get_loaded_markers(), ([false; 4], [true; 3]));
}

#[test]
fn a_hook_script_that_is_not_executable_never_runs() {
    let project = Project::new();
    project.write("plain.sh", "#!/bin/sh\necho PLAIN-RAN\n");
    project.write_executable("marked.sh", "#!/bin/sh\necho MARKED-RAN\n");
    let create_handler =
        |name| json!({ "type": "command", "command": format!("$CLAUDE_PROJECT_DIR/{name}") });
    let hooks = [create_handler("plain.sh"), create_handler("marked.sh")];
    project.write_settings(json!({ "hooks": { "UserPromptSubmit": [{ "hooks": hooks }] } }));
    let run = project.prompt_claude("hi").run([reply_text("ok")]);
    run.assert_success().assert_sent("MARKED-RAN").assert_not_sent("PLAIN-RAN");
}
