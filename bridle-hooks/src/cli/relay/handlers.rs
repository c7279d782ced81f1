//! The effect handlers for `--relay`, and the output of pending requests.

use std::io::Write as _;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use anstream::StripStream;
use bridle_core::error::{Error, ErrorKind, Exit, Result};
use bridle_core::report::{Format, Report, write_json};
use bridle_core::request::Request;
use saga::Interpreter;

use super::answers::Answers;
use super::directories::create_directory;
use super::round::{MAX_STDOUT_BYTES, REPORT_FILE, Round, truncate_report};
use crate::io::files::Access;
use crate::io::output::{print_report, write_stdout};
use crate::io::prompt::ask;
use crate::services::agent::{pin_list, run_agents};
use crate::services::context::{Context, PromptMode};

const MAX_ANSWERS_BYTES: u64 = 64 << 20;

/// The answers of one run, shared by its handlers.
#[derive(Debug, Clone, Default)]
pub struct Relay(Arc<Mutex<Answers>>);

impl Relay {
    /// Loads each `--answers` value, which is a JSON object or the path of a file that contains
    /// one.
    pub fn new(sources: &[String]) -> Result<Self> {
        let mut answers = Answers::default();
        for source in sources {
            if source.trim_start().starts_with('{') {
                answers.add("--answers", source)?;
            } else {
                let to_error = |error: std::io::Error| {
                    let message = format!("cannot read {source}: {error}");
                    Error::new(ErrorKind::Io, message, "Write the answers to that file first.")
                        .with_source(error)
                };
                let bytes =
                    Access::Anywhere.read_bytes(source, MAX_ANSWERS_BYTES).map_err(to_error)?;
                answers.add(source, &String::from_utf8_lossy(&bytes))?;
            }
        }
        Ok(Self(Arc::new(answers.into())))
    }

    /// Relays the run's tasks and, unless `--yes` answers them, its questions.
    pub fn install<S: Send + 'static>(
        &self,
        interpreter: Interpreter<S>,
        cx: &Context,
    ) -> Interpreter<S> {
        let [for_tasks, for_lists, for_questions] = [(); 3].map(|()| self.clone());
        let interpreter = interpreter
            .handle_inline(move |run_agents { tasks, .. }| {
                for_tasks.lock_answers().resolve_tasks(&tasks)
            })
            .handle_inline(move |pin_list { key, list }| {
                for_lists.lock_answers().get_or_insert_list(&key, list)
            })
            .handle_inline(|print_report { format, report }| print_within_limit(format, &report));
        if cx.prompt_mode != PromptMode::Relay {
            return interpreter;
        }
        interpreter.handle_inline(move |ask { questions }| {
            for_questions.lock_answers().resolve_questions(&questions)
        })
    }

    /// Prints the pending `requests`. They are not a failure, so the exit code is 0.
    pub fn print_pending(&self, requests: Vec<Request>) -> Result<Exit> {
        let arguments: Vec<_> = env::args_os()
            .skip(1)
            .map(|argument| argument.to_string_lossy().into_owned())
            .collect();
        let round = Round::new(requests, &*self.lock_answers(), &arguments, &create_directory()?);
        round.files.iter().try_for_each(|(path, text)| write_file(path, text))?;
        write_stdout(|out| write_json(&round.output, out)).map(|()| Exit::Success)
    }

    fn lock_answers(&self) -> MutexGuard<'_, Answers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn print_within_limit(format: Format, report: &Report) -> Result<()> {
    let mut plain = StripStream::new(Vec::new());
    report
        .write(format, None, &mut plain)
        .map_err(|error| Error::from_io("write", "the report", &error))?;
    let mut text = String::from_utf8_lossy(&plain.into_inner()).into_owned();
    if text.len() > MAX_STDOUT_BYTES {
        let report_path = create_directory()?.join(REPORT_FILE);
        write_file(&report_path, &text)?;
        text = truncate_report(&text, &report_path);
    }
    write_stdout(|out| out.write_all(text.as_bytes()))
}

fn write_file(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).map_err(|error| Error::from_io("write", path, &error))
}
