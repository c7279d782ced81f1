//! The `Agent` effect and the plugin. The model is scripted, so these tests cover the integration
//! and not the quality of the prompts.

mod headless;
mod install;
mod old_clients;
mod slash;

use serde_json::{Value, json};

use crate::support::Project;

/// A project with a check that passes, and an uncommitted second line in `src/app.js`.
fn create_changed_project() -> Project {
    let project = Project::new().with_bridle();
    project.write(".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = 'true'\n");
    project.write("src/app.js", "one\n").commit_all("start").write("src/app.js", "one\ntwo\n");
    project
}

/// A reviewer's answer, with characters that are special to a shell or a permission check.
fn create_review(severity: &str) -> Value {
    let message = "It's `wrong` for $(id), a\\ b and ~[x]";
    json!({ "findings": [{ "severity": severity, "file": "src/app.js", "line": 2, "message": message }] })
}
