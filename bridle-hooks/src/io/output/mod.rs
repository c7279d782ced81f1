//! Terminal output: results on stdout, notices and progress on stderr.

mod spinner;

use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use bridle_core::error::{Error, Result};
use bridle_core::report::{self, Format, Page, Report};
use saga::prelude::*;

pub use self::spinner::{start_spinner, suspend_spinners};

/// The process's stdout, buffered.
pub type Stdout = BufWriter<io::StdoutLock<'static>>;

/// Prints a command's result.
#[effect]
pub fn print_report(format: Format, report: Report) -> Result<()> {
    let width = get_terminal_width(io::stdout());
    match format {
        Format::Text => {
            let color_choice = AutoStream::choice(&io::stdout());
            write_stdout(|writer| {
                // Stripping styles before the buffer keeps the writes to the descriptor large.
                let mut writer = AutoStream::new(writer as &mut dyn Write, color_choice);
                report.write(format, width, &mut writer)
            })
        }
        Format::Json | Format::Sarif => write_stdout(|writer| report.write(format, None, writer)),
    }
}

/// Prints a notice on stderr.
#[effect]
pub fn print_notice(page: Page) {
    write_stderr(&page);
}

/// Runs `write` on a buffered stdout. A broken pipe is not an error.
pub fn write_stdout(write: impl FnOnce(&mut Stdout) -> io::Result<()>) -> Result<()> {
    let mut writer = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut writer).and_then(|()| writer.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::from_io("write", "to stdout", &error))
        }
        _ => Ok(()),
    }
}

/// Prints `page` on stderr, from the body of an effect.
pub fn write_stderr(page: &Page) {
    let width = get_terminal_width(io::stderr());
    // A failure to write to stderr cannot be reported.
    let _ =
        suspend_spinners(|| report::render_page(page, &[], width, &mut anstream::stderr().lock()));
}

fn get_terminal_width(stream: impl std::os::fd::AsFd) -> Option<usize> {
    terminal_size::terminal_size_of(stream).map(|(width, _)| usize::from(width.0))
}
