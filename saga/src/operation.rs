//! The `Operation` trait that `Call` takes, and its type-erased form for handlers.

use std::any::Any;
use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Surroundings, Work};

/// A description of a call, which names its output type and has a real handler.
///
/// [`#[effect]`](macro@crate::effect) implements this. Implement it by hand for a builder, or
/// for a handler that needs the run's directory.
///
/// ```
/// use saga::{Operation, Surroundings, Work, prelude::*};
///
/// #[derive(Debug, PartialEq)]
/// struct Exists(&'static str);
///
/// impl Operation for Exists {
///     type Output = bool;
///     const NAME: &'static str = "Exists";
///
///     fn perform(self, surroundings: &Surroundings) -> Work<'static, bool> {
///         Work::ready(surroundings.resolve(self.0).exists())
///     }
/// }
///
/// let run = Interpreter::new(()).run_blocking(Call(Exists(".")));
/// assert_eq!(run.outcome, Outcome::Returned(true));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used in a `Call`",
    label = "not made by an `#[effect]` function",
    note = "put `#[effect]` on the function; a saga is yielded without `Call`"
)]
pub trait Operation: Debug + PartialEq + Send + Sized + 'static {
    /// The call's output type. Use a `Result` for a call that can fail.
    type Output: Debug + Send + 'static;

    /// The name that traces show.
    const NAME: &'static str;

    /// The real handler.
    fn perform(self, surroundings: &Surroundings) -> Work<'static, Self::Output>;

    /// The codec with which the output is recorded. If `None`, a replay needs a mock for this call.
    fn codec() -> Option<Codec<Self::Output>> {
        None
    }
}

/// Converts an output to JSON and back, for recordings.
#[derive(Debug)]
pub struct Codec<T> {
    encode: Encode,
    decode: fn(serde_json::Value) -> serde_json::Result<T>,
}

pub(crate) type Encode = fn(&dyn Any) -> Option<serde_json::Value>;

impl<T: Serialize + DeserializeOwned + 'static> Codec<T> {
    /// Creates a codec from the serde implementations of `T`.
    pub fn serde() -> Self {
        Self {
            encode: |value| serde_json::to_value(value.downcast_ref::<T>()?).ok(),
            decode: serde_json::from_value,
        }
    }
}

/// A type-erased value that implements `Debug`.
pub(crate) trait AnyValue: Any + Debug + Send {}

impl<T: Any + Debug + Send> AnyValue for T {}

pub(crate) type AnyOutput = Box<dyn AnyValue>;

/// A type-erased [`Operation`].
pub(crate) trait AnyCall: AnyValue {
    fn name(&self) -> &'static str;
    fn equals(&self, other: &dyn Any) -> bool;
    fn perform(self: Box<Self>, surroundings: &Surroundings) -> Work<'static, AnyOutput>;
    fn get_encoder(&self) -> Option<Encode>;
    fn decode(&self, output: serde_json::Value) -> Option<serde_json::Result<AnyOutput>>;
}

impl<O: Operation> AnyCall for O {
    fn name(&self) -> &'static str {
        O::NAME
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn perform(self: Box<Self>, surroundings: &Surroundings) -> Work<'static, AnyOutput> {
        Operation::perform(*self, surroundings).map(erase_type)
    }

    fn get_encoder(&self) -> Option<Encode> {
        Some(O::codec()?.encode)
    }

    fn decode(&self, output: serde_json::Value) -> Option<serde_json::Result<AnyOutput>> {
        Some((O::codec()?.decode)(output).map(erase_type))
    }
}

pub(crate) fn erase_type<T: AnyValue>(value: T) -> AnyOutput {
    Box::new(value)
}

/// Downcasts `value` to `T`. Handlers are keyed by call type, so the downcast cannot fail.
pub(crate) fn downcast_value<T: Any>(value: Box<dyn Any + Send>) -> T {
    *value.downcast().expect("an erased value is restored to the type that it had")
}
