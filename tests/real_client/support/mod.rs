//! Runs the published Claude Code against a scripted Messages API on loopback.
//!
//! No process started here inherits the tester's environment: every program gets a temporary
//! `HOME`,
//! a dummy key, the scripted model as its only API, and the pinned client as `claude` on `PATH`.
//!
//! ```sh
//! mkdir -p target/client && cp tests/real_client/package.json target/client/
//! npm install --prefix target/client
//! cargo fetch
//! BRIDLE_CLIENT=$PWD/target/client unshare -rn sh -c 'ip link set lo up && exec "$@"' - \
//!     cargo test --offline -p bridle-workspace --features real-client --test real_client [AREA]
//! ```
//!
//! `BRIDLE_CLIENT` is the npm prefix. `unshare` gives the tests a network with loopback and nothing
//! else, so fetch first. A test that needs `bridle` or an example has cargo build it, offline.
//!
//! ```ignore
//! let project = Project::new();
//! project.write("CLAUDE.md", "Answer in French.");
//! let run = project.prompt_claude("hi").args(["--allowedTools", "Bash"]).run([call_bash("ls")]);
//! run.assert_success().assert_sent("Answer in French.");
//! ```

// Each area's tests use their own part of this module.
#![allow(dead_code, unused_imports)]

mod cargo;
mod launch;
mod model;
mod programs;
mod project;
mod request;
mod script;

pub use cargo::build_executable;
pub use launch::{IsolatedCommand, RunOutput};
pub use programs::{build_bridle, build_example, find_pinned_package, find_sdk_directory};
pub use project::Project;
pub use request::{Request, ToolResult};
pub use script::{Reply, Script, call_bash, call_tool, reply_text};
