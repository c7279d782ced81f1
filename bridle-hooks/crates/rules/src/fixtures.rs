//! Sample rules, for the tests of this crate and of its users.

use bridle_core::hash::compute_hash;
use bridle_harness::Rule;

use crate::{Engine, Scanner, Violation};

/// The text of a rule that forbids `console.log` in TypeScript under `src/`.
pub const LOGGING_RULE: &str = "---
description: Log through the logger
paths: ['src/**/*.ts']
enforce:
  - code: 'console.log($$$)'
    message: Use logger.info.
    except: ['**/*.test.ts']
---
Log through `logger`.
";

/// The rule in [`LOGGING_RULE`].
pub fn create_logging_rule() -> Rule {
    Rule::parse(Rule::build_path("logging"), LOGGING_RULE)
}

/// The violations of [`create_logging_rule`] in the file `path` with the content `text`.
pub fn find_logging_violations(path: &str, text: &str) -> Vec<Violation> {
    Scanner::new(&Engine::new(&[create_logging_rule()])).scan_file(path, text.as_bytes()).violations
}

/// A `console.log` followed by pseudo-random characters, which exceed the parser's error budget.
pub fn generate_unparsable_source() -> String {
    let noise = (0..400_000_u32)
        .map(|index| b"ab1 \n(){}[]<>=.,;:?#@\\"[compute_hash(index) as usize % 22] as char);
    "console.log(1); // TODO\n".chars().chain(noise).collect()
}
