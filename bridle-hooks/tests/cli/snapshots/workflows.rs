//! Scenarios of the Workflows commands.

use serde_json::json;

use super::Transcript;

pub fn run_new_skill(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run(
            "new-skill release -d 'Cut a release' --step 'Tag it.' --allow 'Bash(git tag *)' --yes",
        )
        .run("new-skill fix-bug -d 'Another description' --step 'Fix it.' --yes")
        .run("new-skill")
        .mock_agent_outputs(&[json!({ "body": "1. Build the image.\n2. Deploy it." })])
        .run("new-skill deploy -d 'Deploy the shop' --manual --draft --yes");
}

pub fn run_new_command(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("new-command git/sync -d 'Rebase a branch' --argument-hint BRANCH --body 'Rebase $ARGUMENTS.' --yes")
        .run("new-command fix-bug -d 'Same name as a skill' --body 'Fix it.' --yes")
        .run("new-command changelog");
}

pub fn run_new_agent(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("new-agent cart -d 'Maintains the cart' --scope 'src/cart/**' --step 'Edit it.' --yes")
        .run("new-agent review-ui -d 'Reviews pages' --reviewer --step 'Read them.' --yes")
        .run("new-agent both -d Conflict --reviewer --scope 'src/**'")
        .run("new-agent");
}

pub fn run_skill(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("run-skill fix-bug 'the total is wrong' --no-agent")
        .run("run-skill fix-bug --dry-run")
        .run("run-skill fix-bug")
        .run("run-skill fixbug");
}

pub fn run_spawn_reviewers(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("spawn-reviewers")
        .change_source()
        .run("spawn-reviewers missing")
        .mock_no_findings()
        .run("spawn-reviewers")
        .mock_finding("major", "src/main.ts")
        .run("spawn-reviewers")
        .mock_agent_failure()
        .run("spawn-reviewers");
}

pub fn run_fan_out(transcript: &mut Transcript) {
    let items = ["src/logger.ts", "src/main.ts"];
    transcript
        .create_project()
        .run("fan-out docs-writer 'src/*.ts' --dry-run")
        .run("fan-out docs-writr src/main.ts")
        .run("fan-out docs-writer 'missing/*.ts'")
        .mock_agent_outputs(&[
            json!({ "patterns": [{ "pattern": "No query is made.", "items": items }] }),
            json!({ "status": "done", "summary": "Reviewed." }),
        ])
        .run("fan-out review-sql 'src/*.ts' --task 'Find queries.' --jobs 1")
        .mock_agent_failure()
        .run("fan-out review-sql src/main.ts");
}
