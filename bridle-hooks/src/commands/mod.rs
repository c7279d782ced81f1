//! One saga per command. Each reads its inputs, computes a result, and then writes or reports once.
//!
//! The sagas perform no I/O directly: they yield effects.

pub(crate) mod add_feature_doc;
pub(crate) mod add_rule;
pub(crate) mod audit;
pub(crate) mod check;
pub(crate) mod ci_status;
pub(crate) mod context;
pub(crate) mod debt_map;
pub(crate) mod explain;
pub(crate) mod fan_out;
pub(crate) mod generate_harness;
pub(crate) mod harness_health;
pub(crate) mod install_plugin;
pub(crate) mod learn;
pub(crate) mod mode;
pub(crate) mod new_agent;
pub(crate) mod new_command;
pub(crate) mod new_skill;
pub(crate) mod orient;
pub(crate) mod retro;
pub(crate) mod run_skill;
pub(crate) mod scope_rule;
pub(crate) mod show_rules;
pub(crate) mod smell;
pub(crate) mod spawn_reviewers;
pub(crate) mod stale_rules;
pub(crate) mod touch_clean;
pub(crate) mod uninstall_plugin;
pub(crate) mod verify;
