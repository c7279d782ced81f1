//! Shows the progress of a run on stderr, from its effect stream.
//!
//! `Log::info` starts a spinner, which is cleared when the saga that yielded it ends or is
//! cancelled. If stderr is not a terminal, the message is printed as a line instead.

use std::collections::HashMap;

use bridle_core::report::{Page, Style};
use saga::{Event, Interpreter, Kind, Level};

use crate::io::output::{start_spinner, write_stderr};

pub(super) fn install_observer<S: Send + 'static>(interpreter: Interpreter<S>) -> Interpreter<S> {
    let mut spinners = HashMap::new();
    let observer = move |event: &Event| match event {
        Event::Started(effect) if effect.kind == Kind::Log => {
            let Some(message) = effect.detail.strip_prefix("info: ") else { return };
            // The suffix is redundant next to a spinner.
            let progress_bar = start_spinner(message.trim_suffix(": started"));
            if progress_bar.is_hidden() {
                write_stderr(&Page::from_line(message));
            }
            spinners.insert(effect.parent, progress_bar);
        }
        Event::Started(_) => {}
        Event::Ended(effect) => drop(spinners.remove(&Some(effect.id))),
    };
    interpreter.observe(observer).log_with(|log| match log.level {
        Level::Warn | Level::Error => {
            write_stderr(&Page::from_line(Style::Warning.apply_to(log.message)))
        }
        Level::Debug if log.is_shown() => write_stderr(&Page::from_line(log.to_string())),
        Level::Debug | Level::Info => {}
    })
}
