//! Scenarios of the Guidance commands.

use serde_json::json;

use super::Transcript;
use super::fixture::INVALID_RULE;

pub fn run_generate_harness(transcript: &mut Transcript) {
    let manifest = r#"{"name":"shop","description":"An online shop.","scripts":{"lint":"eslint .","test":"vitest run"}}"#;
    transcript
        .write_file("package.json", manifest)
        .write_file("src/main.js", "export {};\n")
        .commit_all("Create the shop")
        .run("generate-harness --dry-run")
        .run("generate-harness --yes")
        .run("generate-harness --yes")
        .write_file(".claude/settings.json", "{ invalid")
        .run("generate-harness --yes")
        .run("generate-harness package.json --yes");
}

pub fn run_mode(transcript: &mut Transcript) {
    transcript.create_project().run("mode").run("mode solo").run("mode").run("mode unknown");
}

pub fn run_add_rule(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("add-rule types -d 'No casts to any' --paths '*.ts' --code '$X as any' --yes")
        .run("add-rule types -d 'Another description' --always --yes")
        .run("add-rule invalid -d Invalid --always --pattern '(' --yes")
        .run("add-rule")
        .mock_agent_outputs(&[json!({ "body": "Name a class after its file." })])
        .run("add-rule naming -d 'Class names' --paths 'src/**' --draft --yes");
}

pub fn run_add_feature_doc(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("add-feature-doc cart --summary 'Holds items.' --file 'src/cart/cart.ts: the model' --yes")
        .run("add-feature-doc ../outside --summary Invalid --yes")
        .run("add-feature-doc")
        .mock_agent_failure()
        .run("add-feature-doc checkout --summary 'Takes payment.' --draft --yes");
}

pub fn run_scope_rule(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("scope-rule money 'src/**/*.ts' --yes")
        .run("scope-rule money 'missing/**' --yes")
        .run("scope-rule money --always --yes")
        .run("scope-rule mony 'src/**'");
}

pub fn run_show_rules(transcript: &mut Transcript) {
    transcript
        .run("show-rules")
        .create_project()
        .run("show-rules")
        .write_file(".claude/rules/invalid.md", INVALID_RULE)
        .run("show-rules");
}

pub fn run_context(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("context")
        .run("context src/cart/cart.ts")
        .run("context --max-chars 10");
}

pub fn run_orient(transcript: &mut Transcript) {
    let insight = json!({
        "notes": [{ "title": "Logging", "text": "The logger is in `src/logger.ts`." }],
        "terms": [{ "term": "Cart", "meaning": "The items to buy." }],
    });
    transcript
        .create_project()
        .run("orient --no-agent")
        .mock_agent_failure()
        .run("orient")
        .mock_agent_outputs(&[insight])
        .run("orient --accept all");
}
