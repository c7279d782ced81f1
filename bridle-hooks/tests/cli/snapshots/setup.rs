//! Scenarios of the Setup commands, and of usage errors.

use super::Transcript;

pub fn run_install_plugin(transcript: &mut Transcript) {
    transcript
        .run("install-plugin --dry-run")
        .run("install-plugin --scope user")
        .mock_claude("succeeds", "")
        .run("install-plugin")
        .mock_agent_failure()
        .run("install-plugin --scope local");
}

pub fn run_uninstall_plugin(transcript: &mut Transcript) {
    transcript
        .write_file(".claude/settings.json", "{\n  \"model\": \"opus\"\n}\n")
        .mock_claude("succeeds", "")
        .run_text_only("install-plugin")
        .run("uninstall-plugin --dry-run")
        .run("uninstall-plugin")
        .mock_agent_failure()
        .run("uninstall-plugin --scope user");
}

pub fn run_completions(transcript: &mut Transcript) {
    transcript.run_text_only("completions fish").run("completions unknown");
}

pub fn run_schema(transcript: &mut Transcript) {
    transcript.run_text_only("schema").run("schema unexpected");
}

pub fn run_invalid_arguments(transcript: &mut Transcript) {
    transcript.run("audt").run("audit --unknown").run("-C missing audit").run("mode --sarif");
}
