//! Any frontmatter is parsed as a rule, an agent and a skill, without a panic or a stall.

#![no_main]

use bridle_harness::Harness;
use bridle_rules::Engine;

libfuzzer_sys::fuzz_target!(|yaml: &str| {
    let text = format!("---\n{yaml}\n---\nProse.\n");
    let paths = [".claude/rules/a.md", ".claude/agents/a.md", ".claude/skills/a/SKILL.md"];
    let harness = Harness::from_files(paths.map(|path| (path, text.as_str())));
    let engine = Engine::new(&harness.rules);
    engine.check_write("src/a.ts");
    engine.check_edit("src/a.ts", b"", b"console.log(1);\n");
});
