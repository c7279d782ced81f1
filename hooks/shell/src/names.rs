//! Fixed sets of program and option names.

// The portable implementation: CPU feature detection for SIMD is slow in a virtual machine.
use memchr::arch::all::memchr::One;

/// A set of names, stored as one space-separated string to keep tables compact.
#[derive(Clone, Copy, Debug)]
pub struct NameSet(pub &'static str);

impl NameSet {
    /// Iterates over the names in order.
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    /// Whether the set contains `name`.
    pub fn contains(self, name: &str) -> bool {
        // Hot path: searching for the last byte of `name` is faster than splitting the list.
        let (list, name) = (self.0.as_bytes(), name.as_bytes());
        let is_boundary = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == b' ');
        let is_match_end = |index: usize| {
            let (head, tail) = list.split_at(index + 1);
            is_boundary(tail.first())
                && head.strip_suffix(name).is_some_and(|it| is_boundary(it.last()))
        };
        name.last().is_some_and(|&last| One::new(last).iter(list).any(is_match_end))
            && !name.contains(&b' ')
    }
}
