//! The session lifecycle events: start, compaction, model switch and end.

use super::common::declare_events;
use crate::macros::declare_string_enums;

declare_events! {
    /// A session starts or resumes.
    SessionStart {
        defaulted {
            /// The trigger of the session start.
            source: StartSource,
        }
        optional {
            /// The session's title.
            session_title: String,
            /// The idle time of a resumed session.
            seconds_since_last_response: f64,
            /// The context size of a resumed session, in tokens.
            context_tokens: u64,
            /// Whether the prompt cache has probably expired.
            prompt_cache_likely_expired: bool,
            /// The estimated cost of rewriting the prompt cache.
            estimated_cache_write_usd: f64,
        }
    }

    /// A session ends.
    SessionEnd {
        defaulted {
            /// The reason for the end of the session.
            reason: EndReason,
        }
    }

    /// Claude Code was started to set up or maintain the project.
    Setup {
        defaulted {
            /// Whether this is initialization or maintenance.
            trigger: SetupTrigger,
        }
    }

    /// The session's context is about to be compacted.
    PreCompact {
        defaulted {
            /// Whether the compaction is manual or automatic.
            trigger: CompactTrigger,
        }
        optional {
            /// The user's argument to `/compact`.
            custom_instructions: String,
        }
    }

    /// The session's context has been compacted.
    PostCompact {
        defaulted {
            /// Whether the compaction was manual or automatic.
            trigger: CompactTrigger,
            /// The summary.
            compact_summary: String,
        }
    }
}

macro_rules! declare_model_switches {
    ($($(#[$meta:meta])* $name:ident)*) => {declare_events! {$(
        $(#[$meta])*
        $name {
            required {
                /// The new model.
                to_model: String,
            }
            defaulted {
                /// The old model.
                from_model: String,
                /// The trigger of the switch.
                source: SwitchSource,
                /// The context size in tokens.
                context_tokens: u64,
                /// Whether the switch invalidates a warm prompt cache.
                prompt_cache_warm: bool,
                /// The cache's time to live: `5m` or `1h`.
                cache_ttl: String,
                /// The estimated cost of writing the new model's cache.
                estimated_cache_write_usd: f64,
                /// The source of the price in that estimate.
                pricing: Pricing,
            }
            optional {
                /// The requested model name or alias.
                requested_model: String,
            }
        }
    )*}};
}

declare_model_switches! {
    /// The model is about to change.
    PreModelSwitch
    /// The model has changed.
    PostModelSwitch
}

declare_string_enums! {
    /// How a session starts.
    StartSource {
        Startup = "startup",
        Resume = "resume",
        Clear = "clear",
        Compact = "compact",
        Fork = "fork",
    }

    /// Why a session ends.
    EndReason {
        Other = "other",
        Clear = "clear",
        Resume = "resume",
        Logout = "logout",
        PromptInputExit = "prompt_input_exit",
    }

    /// The purpose of a [`Setup`] event.
    SetupTrigger { Init = "init", Maintenance = "maintenance" }

    /// The trigger of a compaction.
    CompactTrigger { Manual = "manual", Auto = "auto" }

    /// The trigger of a model switch.
    SwitchSource {
        Command = "command",
        Picker = "picker",
        Sdk = "sdk",
        Auto = "auto",
        Resume = "resume",
    }

    /// The source of a price.
    Pricing { Default = "default", Configured = "configured", Catalog = "catalog" }
}
