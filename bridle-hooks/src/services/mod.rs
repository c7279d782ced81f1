//! Code that several commands share. Each service has its own types, effects and sagas.

pub mod agent;
pub(crate) mod audit;
pub(crate) mod authoring;
pub mod checks;
pub mod context;
pub(crate) mod detect;
pub mod health;
pub mod history;
pub(crate) mod lessons;
pub(crate) mod load;
pub(crate) mod lookup;
#[cfg(test)]
pub mod mocks;
pub mod plan;
pub mod plugin;
pub(crate) mod review;
pub(crate) mod scaffold;
pub mod scan;
pub(crate) mod unknown_name;
