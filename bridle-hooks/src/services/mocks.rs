//! A mocked project, for the tests of commands that write harness files.

use bridle_harness::Harness;
use saga::test::{Mocks, Steps};
use saga::{NoState, Trace};

use super::plan::write::{read_file_states, write_files};
use super::plan::{FileState, Operation, Write};
use crate::io::files::{list_files, read_text};
use crate::io::harness::load_harness_with;
use crate::io::output::{print_notice, print_report};

/// Mocks a project at `/p` that contains `files`, where printing and writing succeed.
pub fn mock_project(files: &'static [(&'static str, &'static str)]) -> Mocks {
    let find_text = move |path: &str| {
        files.iter().find(|(name, _)| *name == path).map(|(_, find_text)| find_text.to_string())
    };
    let mut paths: Vec<String> = files.iter().map(|(path, _)| path.to_string()).collect();
    paths.sort();
    Mocks::new()
        .on_any(move |_: &list_files| Ok(paths.clone()))
        .on_any(move |_: &load_harness_with| Harness::from_files(files.iter().copied()))
        .on_any(move |call: &read_text| Ok(find_text(&call.path)))
        .on_any(move |call: &read_file_states| {
            call.paths
                .iter()
                .map(|path| find_text(path).map_or(FileState::Missing, FileState::Text))
                .collect()
        })
        .on_any(|_: &write_files| Ok(()))
        .on_any(|_: &print_notice| ())
        .on_any(|_: &print_report| Ok(()))
}

/// Asserts that the next steps apply a plan of new files, and returns the writes.
#[track_caller]
pub fn expect_new_files<'a, T: Send + 'a>(steps: &mut Steps<'a, NoState, T>) -> Vec<Write> {
    let (call, reply) = steps.any_call::<read_file_states>();
    reply.reply(vec![FileState::Missing; call.paths.len()]);
    let (call, reply) = steps.any_call::<write_files>();
    reply.reply(Ok(()));
    call.writes
}

/// Parses a command's `Args` from `arguments`.
pub fn parse_args<A: clap::Args + clap::FromArgMatches>(arguments: &[&str]) -> A {
    let command = A::augment_args(clap::Command::new("test").no_binary_name(true));
    A::from_arg_matches(&command.try_get_matches_from(arguments).unwrap()).unwrap()
}

/// Returns the path and text of each file written in `trace`.
pub fn get_written_files(trace: &Trace) -> Vec<(String, String)> {
    let writes = trace.calls::<write_files>().into_iter().flat_map(|call| &call.writes);
    let get_path_and_text = |write: &Write| match &write.operation {
        Operation::Put(text) => (write.path.clone(), text.clone()),
        other => panic!("{other:?}"),
    };
    writes.map(get_path_and_text).collect()
}

/// Returns the text of the report printed in `trace`.
pub fn get_printed_report(trace: &Trace) -> String {
    trace.calls::<print_report>()[0].report.page.to_string()
}
