//! Tests against the published Claude Code, with a scripted model. `.ci/run` runs them.

mod agents;
mod docs;
mod guards;
mod harness;
mod health;
mod hooks;
mod learn;
mod sarif;
mod scaffold;
mod settings;
mod support;
mod terminal;
