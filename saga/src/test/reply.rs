//! The handle with which a step test completes an effect.

use std::fmt;

/// The reply handle of a pending effect. Dropping it leaves the effect pending forever.
pub struct Reply<T>(Box<dyn FnOnce(T)>);

impl<T> Reply<T> {
    pub(super) fn new(send: impl FnOnce(T) + 'static) -> Self {
        Self(Box::new(send))
    }

    /// Completes the effect with `value` as its output.
    pub fn reply(self, value: T) {
        (self.0)(value);
    }
}

impl<T> fmt::Debug for Reply<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply").finish_non_exhaustive()
    }
}
