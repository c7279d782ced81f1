//! Scenarios of the Discipline commands.

use super::Transcript;
use super::fixture::{INVALID_CONFIG, INVALID_RULE};

pub fn run_harness_health(transcript: &mut Transcript) {
    transcript.create_project().run("harness-health");
    transcript.sandbox.run_git(&["mv", "src/logger.ts", "src/log.ts"]);
    transcript.sandbox.run_git(&["mv", "src/cart", "src/basket"]);
    transcript
        .commit_all("Rename src/logger.ts and src/cart")
        .run("harness-health")
        .run("harness-health --since HEAD~1")
        .run("harness-health --fix --yes --overwrite .claude/rules/money.md")
        .write_file(".claude/rules/invalid.md", INVALID_RULE)
        .write_file(".claude/settings.json", r#"{"hooks":{"PreToolUze":[]}}"#)
        .run("harness-health")
        .write_file(".claude/bridle.toml", INVALID_CONFIG)
        .run("harness-health");
}

pub fn run_stale_rules(transcript: &mut Transcript) {
    transcript.create_project().run("stale-rules");
    transcript.sandbox.run_git(&["mv", "src/logger.ts", "src/log.ts"]);
    transcript
        .commit_all("Rename src/logger.ts")
        .run("stale-rules")
        .run("stale-rules --refresh logging --yes")
        .run("stale-rules --archive money --yes")
        .run("stale-rules --delete tooling --yes")
        .run("stale-rules --delete missing");
}

pub fn run_debt_map(transcript: &mut Transcript) {
    transcript
        .run("debt-map")
        .create_project()
        .write_file("src/api/orders.ts", "console.log(1);\nconsole.log(2); // TODO\n")
        .run("debt-map")
        .run("debt-map src/cart --html debt.html")
        .run("debt-map missing");
}

pub fn run_smell(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("smell")
        .change_source()
        .run("smell")
        .run("smell --no-agent")
        .mock_finding("minor", "src/main.ts")
        .run("smell")
        .run("smell --since missing");
}

pub fn run_touch_clean(transcript: &mut Transcript) {
    transcript
        .create_project()
        .run("touch-clean")
        .write_file("src/cart/cart.ts", "// TODO\nexport class Cart {}\nconsole.log('cart');\n")
        .run("touch-clean --no-agent")
        .mock_finding("minor", "src/cart/cart.ts")
        .run("touch-clean --jobs 1")
        .mock_agent_failure()
        .run("touch-clean --jobs 1");
}
