//! The types and pure functions that all of bridle's crates share. It has no stable API.

pub mod access_error;
pub mod change_set;
pub mod classify;
pub mod config;
pub mod definition;
pub mod error;
pub mod finding;
pub mod hash;
pub mod keywords;
pub mod path;
pub mod path_encoding;
pub mod project;
pub mod report;
pub mod request;
pub mod secret;
pub mod text;
