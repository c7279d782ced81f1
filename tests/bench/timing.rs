//! Measures process times in interleaved rounds, so that system noise affects all subjects equally.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

const MIN_ROUNDS: usize = 5;
const MAX_ROUNDS: usize = 1000;
/// No round after `MIN_ROUNDS` starts once this time has elapsed.
const TIME_BUDGET: Duration = Duration::from_secs(2);

/// A process to time.
pub struct BenchmarkSubject {
    command: Command,
    input: Option<PathBuf>,
    code: i32,
}

impl BenchmarkSubject {
    /// A command with empty stdin that is expected to exit 0.
    pub fn new(command: Command) -> Self {
        Self { command, input: None, code: 0 }
    }

    /// Redirects stdin from `file`.
    pub fn with_stdin(self, file: impl Into<PathBuf>) -> Self {
        Self { input: Some(file.into()), ..self }
    }

    /// Expects the exit code `code`, so that an early failure is not measured as a fast run.
    pub fn with_exit_code(self, code: i32) -> Self {
        Self { code, ..self }
    }

    /// Runs the command once and returns its stdout, to verify that subjects do the same work.
    pub fn capture_stdout(&mut self) -> String {
        String::from_utf8_lossy(&self.run_process().stdout).into_owned()
    }

    fn run_process(&mut self) -> Output {
        let input =
            self.input.as_ref().map_or(Stdio::null(), |file| File::open(file).unwrap().into());
        let output = self.command.stdin(input).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(self.code), "{:?}: {stderr}", self.command);
        output
    }
}

/// Each subject's median time, after one warm-up round.
pub fn measure_interleaved<const N: usize>(mut subjects: [BenchmarkSubject; N]) -> [Duration; N] {
    let mut times: [Vec<Duration>; N] = std::array::from_fn(|_| Vec::new());
    subjects.iter_mut().for_each(|subject| drop(subject.run_process()));
    let started = Instant::now();
    for round in 0..MAX_ROUNDS {
        if round >= MIN_ROUNDS && started.elapsed() > TIME_BUDGET {
            break;
        }
        // The order rotates, since the process after a large one runs with cold CPU caches.
        for index in (0..N).map(|offset| (offset + round) % N) {
            times[index].push(measure_elapsed(|| drop(subjects[index].run_process())));
        }
    }
    times.map(compute_median)
}

/// The elapsed time of `operation`.
pub fn measure_elapsed(operation: impl FnOnce()) -> Duration {
    let started = Instant::now();
    operation();
    started.elapsed()
}

pub fn compute_median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
