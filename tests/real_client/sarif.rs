//! Validates `--sarif` output against the SARIF 2.1.0 schema that Microsoft publishes on npm.

use std::process::Command;

use crate::support::{Project, find_pinned_package};

const SCHEMA: &str = "lib/schemas/sarif-2.1.0-rtm.5.json";
const VALIDATION_SCRIPT: &str = "
    const [Ajv, addFormats, schema, log] = process.argv.slice(1).map((path) => require(path));
    const ajv = new Ajv({ allErrors: true, strict: false, unicodeRegExp: false });
    const validate = addFormats(ajv).compile(schema);
    console.log(validate(log) ? 'valid' : JSON.stringify(validate.errors, null, 2));";

/// Returns `valid`, or the validator's errors.
fn validate_sarif(project: &Project, log: &str) -> String {
    project.write("log.json", log);
    let mut node = Command::new("node");
    node.args(["-e", VALIDATION_SCRIPT])
        .args([find_pinned_package("ajv-draft-04"), find_pinned_package("ajv-formats")])
        .arg(find_pinned_package("@microsoft/jest-sarif").join(SCHEMA));
    let output = node.arg(project.resolve_path("log.json")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn reports_with_and_without_findings_are_valid_sarif() {
    let project = Project::new().with_bridle();
    let generate_sarif = |command| project.invoke_bridle(&[command, "--sarif"]).run([]).stdout;
    assert_eq!(validate_sarif(&project, &generate_sarif("audit")), "valid");

    let entries =
        "  - pattern: FIXME\n  - code: 'eval($$$)'\n    severity: warning\n  - pattern: '('";
    project.write(
        ".claude/rules/web/no hacks.md",
        format!("---\nenforce:\n{entries}\n---\nSee `@gone.md`.\n"),
    );
    project.write("src/é #1 [id].ts", "eval(\"{0}\u{7}\"); // FIXME\n");
    for command in ["audit", "debt-map", "harness-health"] {
        let log = generate_sarif(command);
        assert!(log.contains("ruleId"), "{command}: {log}");
        assert_eq!(validate_sarif(&project, &log), "valid", "{command}");
    }
    let invalid_log = generate_sarif("audit").replace("%20", " ");
    assert!(
        validate_sarif(&project, &invalid_log).contains("uri-reference"),
        "the validator must be able to fail"
    );
}
