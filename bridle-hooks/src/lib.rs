//! The library behind the `bridle` binary. It has no stable API: only the modules that the binary,
//! the integration tests and the fuzz targets use are public.

pub mod cli;
mod commands;
pub mod hook;
pub mod io;
#[doc(hidden)]
pub mod services;
