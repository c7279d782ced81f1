//! Tests through the `bridle` binary.

mod agents;
mod authoring;
mod baseline;
mod check;
mod context;
mod conventions;
mod docs;
mod enforcement;
mod flywheel;
mod git;
mod health;
mod hook;
mod invalid_rules;
mod mode;
mod project_files;
mod sandbox;
mod sarif;
mod scaffold;
mod scan_coverage;
mod secrets;
mod snapshots;
mod writes;
