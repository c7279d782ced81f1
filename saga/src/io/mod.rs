//! Common effects: commands, files, the environment, the clock and stdin, and behind the features
//! `http` and `mcp`, an HTTP request and an MCP tool call.
//!
//! Each is a value for [`Call`](crate::Call), and can be mocked, recorded and replayed. Relative
//! paths are resolved against the run's directory, which [`change_dir()`] sets.
//!
//! ```
//! use saga::{io, prelude::*, test::Mocks};
//!
//! #[saga]
//! async fn save_branch() -> Result<(), io::Error> {
//!     let git = io::Command::new("git").args(["branch", "--show-current"]);
//!     let output = yield_!(Call(git))?.checked()?;
//!     yield_!(Call(io::write_file("BRANCH", output.stdout)))
//! }
//!
//! let run = Mocks::new()
//!     .on_any(|_: &io::Command| Ok(io::Output::ok("main\n")))
//!     .on(io::write_file("BRANCH", "main\n"), Ok(()))
//!     .run(save_branch());
//! assert_eq!(run.unwrap(), Ok(()));
//! ```

/// Implements `Operation` for a type whose output is `Serialize + DeserializeOwned`.
macro_rules! operation {
    ($name:ident -> $output:ty, |$call:pat_param, $surroundings:pat_param| $perform:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::Operation for $name {
            type Output = $output;
            const NAME: &'static str = stringify!($name);

            fn perform(
                self,
                $surroundings: &$crate::Surroundings,
            ) -> $crate::Work<'static, $output> {
                let $call = self;
                $perform
            }

            fn codec() -> Option<$crate::Codec<$output>> {
                Some($crate::Codec::serde())
            }
        }
    };
}

/// Declares a call struct as `#[effect]` does, with a constructor that converts its arguments.
macro_rules! call {
    ($(#[$doc:meta])* fn $name:ident($($field:ident: $ty:ty),*)) => {
        #[doc = concat!("A call of [`", stringify!($name), "()`], as a value.")]
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[allow(non_camel_case_types, missing_docs)]
        #[must_use = "an effect does nothing until a saga yields it in a `Call`"]
        pub struct $name { $(pub $field: $ty),* }

        $(#[$doc])*
        pub fn $name($($field: impl Into<$ty>),*) -> $name {
            $name { $($field: $field.into()),* }
        }
    };
}

mod bytes;
mod command;
mod error;
mod files;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "mcp")]
mod mcp;
mod redact;
mod system;

pub use bytes::Bytes;
pub use command::{Command, Exit, Output, kill_commands};
pub use error::Error;
pub use files::{
    change_dir, create_dir, current_dir, exists, read_bytes, read_file, remove_file, write_file,
};
#[cfg(feature = "http")]
pub use http::{Http, Response};
#[cfg(feature = "mcp")]
pub use mcp::{McpCall, ToolResult};
pub(crate) use redact::Secrets;
pub use system::{env_var, now, read_stdin, wait_for_debugger};
