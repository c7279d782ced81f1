//! Any text is parsed as a command line and checked, without a panic or a stall. Nothing is run.

#![no_main]

use bridle_core::config::Guards;
use bridle_core::project::Project;
use bridle_guards::{
    GuardContext, IndexOperations, check_commands, check_parse_failure, find_unchecked_commit,
    list_path_lookups,
};
use hooks::shell::parse_commands;

libfuzzer_sys::fuzz_target!(|line: &str| {
    let context = GuardContext::new(Project::from_root("/home/me/app"), Some("/home/me".into()));
    match parse_commands(line, &context.to_shell_context()) {
        Ok(commands) => {
            list_path_lookups(&commands);
            check_commands(&commands, &context, Guards::default());
            find_unchecked_commit(&commands, &context);
            IndexOperations::from_commands(&commands, &context);
        }
        Err(error) => drop(check_parse_failure(line, error, Guards::default())),
    }
});
