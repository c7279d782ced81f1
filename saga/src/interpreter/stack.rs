//! Prevents stack overflow in deeply nested runs.
//!
//! Polling or dropping a saga recurses into its children, so deep runs continue on heap-allocated
//! stack segments.

use std::cell::Cell;

/// Below this depth the stack limit is not queried, because on Linux's main thread that reads
/// `/proc`.
const UNCHECKED_LEVELS: usize = 12;
/// The stack space, in bytes, guaranteed to a saga and the handlers that it calls.
const MIN_STACK_BYTES: usize = 1 << 20;
const SEGMENT_BYTES: usize = 16 << 20;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

struct DepthGuard(usize);

impl Drop for DepthGuard {
    fn drop(&mut self) {
        DEPTH.set(self.0);
    }
}

pub(super) fn get_depth() -> usize {
    DEPTH.get()
}

/// Calls `recurse` one nesting level deeper, growing the stack if necessary.
pub(super) fn call_nested<T>(recurse: impl FnOnce() -> T) -> T {
    let outer = DepthGuard(DEPTH.get());
    DEPTH.set(outer.0 + 1);
    if outer.0 < UNCHECKED_LEVELS {
        recurse()
    } else {
        stacker::maybe_grow(MIN_STACK_BYTES, SEGMENT_BYTES, recurse)
    }
}
