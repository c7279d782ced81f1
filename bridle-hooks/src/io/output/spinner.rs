//! Progress spinners. They share the last lines of stderr, and are erased when they finish.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::time::Duration;

use bridle_core::report::sanitize_text;
use console::Term;
use indicatif::{
    MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle, TermLike,
};

const TICK_INTERVAL: Duration = Duration::from_millis(100);
const MAX_DRAWS_PER_SECOND: u8 = 20;

static SPINNERS: OnceLock<MultiProgress> = OnceLock::new();

/// A spinner that clears itself when dropped. It is hidden unless stderr is a terminal.
pub fn start_spinner(message: &str) -> ProgressBar {
    if !io::stderr().is_terminal() || console::is_dumb() {
        return ProgressBar::hidden();
    }
    let spinners = SPINNERS.get_or_init(|| {
        let terminal = Box::new(SpinnerTerminal(Term::buffered_stderr()));
        let target = ProgressDrawTarget::term_like_with_hz(terminal, MAX_DRAWS_PER_SECOND);
        MultiProgress::with_draw_target(target)
    });
    let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}");
    let bar = ProgressBar::hidden()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        .with_message(sanitize_text(message).into_owned())
        .with_finish(ProgressFinish::AndClear);
    let bar = spinners.add(bar);
    bar.enable_steady_tick(TICK_INTERVAL);
    bar
}

/// Hides the spinners while `action` runs.
pub fn suspend_spinners<T>(action: impl FnOnce() -> T) -> T {
    match SPINNERS.get() {
        Some(spinners) => spinners.suspend(action),
        None => action(),
    }
}

/// A terminal that returns the cursor to column 0 after each draw.
///
/// indicatif leaves the cursor in the last column. The echo of a key, such as `^C`, then starts a
/// new line, and the spinners are cleared one line too low.
#[derive(Debug)]
struct SpinnerTerminal(Term);

impl TermLike for SpinnerTerminal {
    fn flush(&self) -> io::Result<()> {
        // indicatif panics on a write error, which occurs after the terminal hangs up.
        let _ = self.0.write_str("\r").and_then(|()| self.0.flush());
        Ok(())
    }

    fn width(&self) -> u16 {
        self.0.width()
    }

    fn height(&self) -> u16 {
        self.0.height()
    }

    fn move_cursor_up(&self, count: usize) -> io::Result<()> {
        self.0.move_cursor_up(count)
    }

    fn move_cursor_down(&self, count: usize) -> io::Result<()> {
        self.0.move_cursor_down(count)
    }

    fn move_cursor_right(&self, count: usize) -> io::Result<()> {
        self.0.move_cursor_right(count)
    }

    fn move_cursor_left(&self, count: usize) -> io::Result<()> {
        self.0.move_cursor_left(count)
    }

    fn write_line(&self, text: &str) -> io::Result<()> {
        self.0.write_line(text)
    }

    fn write_str(&self, text: &str) -> io::Result<()> {
        self.0.write_str(text)
    }

    fn clear_line(&self) -> io::Result<()> {
        self.0.clear_line()
    }
}
