//! Support for generated code. Not part of the API.

use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use crate::definition::define;
use crate::{Codec, Operation, Surroundings, Work};

pub fn debug_call(f: &mut Formatter<'_>, name: &str, fields: &[(&str, &dyn Debug)]) -> fmt::Result {
    let mut call = f.debug_struct(name);
    for (name, value) in fields {
        call.field(name, value);
    }
    call.finish()
}

/// Specializes on a concrete `T`: the inherent function is selected if its bounds hold, and the
/// [`Fallback`] function otherwise.
pub struct Probe<T>(PhantomData<T>);

impl<T, E> Probe<Result<T, E>> {
    pub fn failed(value: &Result<T, E>) -> bool {
        value.is_err()
    }
}

impl<T: Serialize + DeserializeOwned + 'static> Probe<T> {
    pub fn codec() -> Option<Codec<T>> {
        Some(Codec::serde())
    }
}

pub trait Fallback<T> {
    fn failed(_: &T) -> bool {
        false
    }

    fn codec() -> Option<Codec<T>> {
        None
    }
}

impl<T> Fallback<T> for Probe<T> {}

/// The stub type of an effect whose definition has a compile error.
#[derive(Debug)]
pub struct Broken<T>(PhantomData<T>);

impl<T> PartialEq for Broken<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[diagnostic::do_not_recommend]
impl<T: Debug + Send + 'static> Operation for Broken<T> {
    type Output = T;
    const NAME: &'static str = "Broken";

    fn perform(self, _: &Surroundings) -> Work<'static, T> {
        Work::never()
    }
}
