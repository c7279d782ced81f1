//! The project and the mock `claude` that the scenarios share.

use serde_json::{Value, json};

use super::Transcript;

const LOGGING_RULE: &str = "---
description: Log through the logger
paths: ['src/**/*.ts']
enforce:
  - code: 'console.log($$$)'
    message: Use logger.info.
    bad: ['console.log(1)']
    good: ['logger.info(1)']
  - pattern: 'TODO'
    message: Open a ticket.
    severity: warning
---
Log through `src/logger.ts`.
";

const TOOLING_RULE: &str = "---
description: Use the project's tools
enforce:
  - command: '^npm install'
    message: Use pnpm.
  - protect: 'generated/**'
    message: Run the generator.
---
Install packages with pnpm, and never edit generated code.
";

const PROJECT_FILES: [(&str, &str); 13] = [
    ("CLAUDE.md", "# Shop\n\nAn online shop.\n"),
    (".claude/bridle.toml", "[[check]]\nkind = 'test'\nrun = '! grep -rn BROKEN src'\n"),
    (".claude/rules/logging.md", LOGGING_RULE),
    (".claude/rules/tooling.md", TOOLING_RULE),
    (".claude/rules/money.md", "---\npaths: ['src/cart/**']\n---\nStore amounts in cents.\n"),
    (
        ".claude/agents/docs-writer.md",
        "---\nname: docs-writer\ndescription: Writes the manual\nscope: ['docs/**']\n---\nWrite.\n",
    ),
    (
        ".claude/agents/review-sql.md",
        "---\nname: review-sql\ndescription: Reviews queries\ntools: Read\n---\nReview.\n",
    ),
    (".claude/skills/fix-bug/SKILL.md", "---\ndescription: Fixes a bug\n---\nFix $ARGUMENTS.\n"),
    ("docs/manual.md", "# Manual\n"),
    ("generated/client.ts", "export {};\n"),
    ("src/main.ts", "import { Cart } from './cart/cart';\n"),
    ("src/logger.ts", "export const logger = console;\n"),
    ("src/cart/cart.ts", "/** Items to buy. */\nexport class Cart {}\nconsole.log('cart');\n"),
];

pub const INVALID_CONFIG: &str = "[guards]\nsecret = false\n";
pub const INVALID_RULE: &str = "---\nenforce:\n  - pattern: '('\n---\nBalance parentheses.\n";

impl Transcript {
    /// Commits `PROJECT_FILES`: a harness, and source code with one violation.
    pub fn create_project(&mut self) -> &mut Self {
        for (path, content) in PROJECT_FILES {
            self.sandbox.write_file(path, content);
        }
        self.commit_all("Create the shop")
    }

    /// Makes an uncommitted change that passes the check and adds no violation.
    pub fn change_source(&mut self) -> &mut Self {
        self.write_file("src/main.ts", "import { Cart } from './cart/cart';\nnew Cart();\n")
    }

    /// Installs a `claude` that executes `script` for anything but `--version`.
    pub fn mock_claude(&mut self, comment: &str, script: &str) -> &mut Self {
        let version = r#"[ "$1" = --version ] && { echo '2.1.361 (Claude Code)'; exit; }"#;
        self.sandbox.mock_program("claude", &format!("{version}\ncat >/dev/null\n{script}"));
        self.add_comment(&format!("claude {comment}"))
    }

    pub fn mock_agent_failure(&mut self) -> &mut Self {
        self.mock_claude("fails", "echo 'mock failure' >&2; exit 1")
    }

    /// Installs a `claude` that returns the first of `outputs` whose first key is in the schema.
    pub fn mock_agent_outputs(&mut self, outputs: &[Value]) -> &mut Self {
        let mut script = "case \"$*\" in\n".to_owned();
        for output in outputs {
            let key = output.as_object().unwrap().keys().next().unwrap();
            let result = json!({
                "type": "result", "subtype": "success", "is_error": false,
                "structured_output": output, "total_cost_usd": 0.25,
            });
            let result = shlex::try_quote(&result.to_string()).unwrap().into_owned();
            script += &format!("*'\"{key}\"'*) printf '%s\\n' {result};;\n");
        }
        self.mock_claude(&format!("returns {}", json!(outputs)), &(script + "esac"))
    }

    /// Makes every agent report one finding at `file:2`.
    pub fn mock_finding(&mut self, severity: &str, file: &str) -> &mut Self {
        self.mock_agent_outputs(&[json!({ "findings": [{
            "severity": severity, "file": file, "line": 2,
            "message": "The cart is never saved.", "fix": "Save it.",
        }] })])
    }

    pub fn mock_no_findings(&mut self) -> &mut Self {
        self.mock_agent_outputs(&[json!({ "findings": [] })])
    }
}
