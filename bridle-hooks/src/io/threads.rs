//! Concurrency inside one effect, without the cost of starting a thread pool.

use std::panic::resume_unwind;
use std::thread::{self, ScopedJoinHandle};

/// Runs `first` on this thread and `second` on another.
pub fn join_in_parallel<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), join_thread(second))
    })
}

/// Joins `thread` and returns its result, or resumes its panic.
pub fn join_thread<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}
