//! Scenarios of the Flywheel commands.

use serde_json::json;

use super::Transcript;

pub fn run_learn(transcript: &mut Transcript) {
    let arguments =
        "learn 'Export no classes.' --rule exports --paths 'src/**' --pattern 'export class'";
    let draft = json!({
        "prose": "Never cast to `any`.", "rule": "types", "description": "Types", "paths": ["src/**"],
        "enforce": {
            "kind": "code", "source": "$X as any", "message": "Use unknown.",
            "bad": ["a as any"], "good": ["a as unknown"],
        },
    });
    transcript
        .create_project()
        .run(arguments)
        .run(&format!("{arguments} --yes"))
        .run("learn Invalid --pattern '(' --yes")
        .run("learn")
        .mock_agent_outputs(&[draft])
        .run("learn 'Stop casting to any' --yes")
        .mock_agent_failure()
        .run("learn 'Stop using var' --yes");
}

pub fn run_retro(transcript: &mut Transcript) {
    transcript.create_project().run("retro");
    for message in ["fix: expire tokens", "fix: clear cookies", "fix: check the redirect"] {
        transcript
            .write_file("src/auth/session.ts", &format!("// {message}\n"))
            .commit_all(message);
    }
    let commit = transcript.sandbox.run_git(&["rev-parse", "HEAD"]);
    let lessons = json!({ "lessons": [{
        "name": "sessions", "lesson": "Expire every session.", "paths": ["src/auth/**"],
        "commits": [commit], "confidence": "high",
    }] });
    let draft =
        json!({ "prose": "Expire every session.", "rule": "sessions", "description": "Sessions" });
    transcript
        .run("retro --no-agent")
        .run("retro --no-agent --accept missing")
        .mock_agent_failure()
        .run("retro")
        .mock_agent_outputs(&[lessons, draft])
        .run("retro --accept all --yes");
}
