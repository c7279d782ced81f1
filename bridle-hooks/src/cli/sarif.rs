//! Adapts a report for `--sarif`, whose consumers resolve paths from the repository root.

use bridle_core::project::{Project, normalize_path};
use bridle_core::report::Page;
use saga::{Interpreter, Operation as _, Surroundings};

use crate::io::output::{print_report, write_stderr};

/// Makes the findings' paths relative to the repository's root, and prints the report's `notes`
/// on stderr, because the SARIF log contains only findings.
pub(super) fn install_handler<S: Send + 'static>(
    interpreter: Interpreter<S>,
    project: &Project,
) -> Interpreter<S> {
    let root = project.root.clone();
    let repository_root = project.git.as_ref().map_or(&root, |git| &git.work_tree).clone();
    interpreter.handle(move |mut call: print_report| {
        for finding in &mut call.report.findings {
            let absolute = normalize_path(&root.join(&finding.file));
            let path = absolute.strip_prefix(&repository_root).unwrap_or(&absolute);
            finding.file = path.to_string_lossy().into_owned();
        }
        let notes = call.report.data.get("notes").and_then(|notes| notes.as_array());
        for note in notes.into_iter().flatten().filter_map(|note| note.as_str()) {
            write_stderr(&Page::from_line(note));
        }
        call.perform(&Surroundings::default())
    })
}
