//! The list of Claude Code's hook events, from which all per-event items are generated.

use std::fmt;

/// Calls `$macro` with every event's input type, which is also its name, and its answer type.
macro_rules! with_events {
    ($macro:ident) => {
        $macro! {
            PreToolUse => PreToolUseAnswer,
            PermissionRequest => PermissionRequestAnswer,
            PermissionDenied => PermissionDeniedAnswer,
            PostToolUse => PostToolUseAnswer,
            PostToolUseFailure => PostToolUseFailureAnswer,
            PostToolBatch => PostToolBatchAnswer,
            PreSkillShellCommand => PreSkillShellCommandAnswer,
            UserPromptSubmit => UserPromptSubmitAnswer,
            UserPromptExpansion => UserPromptExpansionAnswer,
            Stop => StopAnswer,
            SubagentStop => SubagentStopAnswer,
            SubagentStart => SubagentStartAnswer,
            StopFailure => StopFailureAnswer,
            Interrupt => InterruptAnswer,
            SessionStart => SessionStartAnswer,
            SessionEnd => SessionEndAnswer,
            Setup => SetupAnswer,
            PreCompact => PreCompactAnswer,
            PostCompact => PostCompactAnswer,
            PreModelSwitch => PreModelSwitchAnswer,
            PostModelSwitch => PostModelSwitchAnswer,
            Notification => NotificationAnswer,
            MessageDisplay => MessageDisplayAnswer,
            TaskCreated => TaskCreatedAnswer,
            TaskCompleted => TaskCompletedAnswer,
            TeammateIdle => TeammateIdleAnswer,
            Elicitation => ElicitationAnswer,
            ElicitationResult => ElicitationResultAnswer,
            ConfigChange => ConfigChangeAnswer,
            InstructionsLoaded => InstructionsLoadedAnswer,
            CwdChanged => CwdChangedAnswer,
            FileChanged => FileChangedAnswer,
            DirectoryAdded => DirectoryAddedAnswer,
            WorktreeCreate => WorktreeCreateAnswer,
            WorktreeRemove => WorktreeRemoveAnswer,
        }
    };
}

macro_rules! declare_event_kind {
    ($($event:ident => $answer:ident,)*) => {
        /// The kind of an event, without its payload.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum EventKind {
            $(#[doc = concat!("The `", stringify!($event), "` event.")] $event,)*
        }

        impl EventKind {
            /// Every event that this version knows.
            pub const ALL: &[Self] = &[$(Self::$event),*];

            /// The name used in payloads and settings.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$event => stringify!($event),)*
                }
            }
        }
    };
}
with_events!(declare_event_kind);
pub(crate) use with_events;

impl EventKind {
    /// The event with exactly this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name)
    }

    /// Whether the event decides if a tool runs, in which case a failed hook must deny the call.
    pub const fn gates_tool(self) -> bool {
        matches!(self, Self::PreToolUse | Self::PermissionRequest | Self::PreSkillShellCommand)
    }

    /// Whether Claude Code applies a matcher to this event.
    pub const fn takes_matcher(self) -> bool {
        !matches!(
            self,
            Self::PostToolBatch
                | Self::UserPromptSubmit
                | Self::Stop
                | Self::MessageDisplay
                | Self::TaskCreated
                | Self::TaskCompleted
                | Self::TeammateIdle
                | Self::CwdChanged
                | Self::WorktreeCreate
                | Self::WorktreeRemove
        )
    }

    /// Whether every alternative in `matcher` is capitalized like a tool name, although this
    /// event's matcher is compared with a lowercase value such as `startup`.
    pub(crate) fn is_unmatchable(self, matcher: &str) -> bool {
        use EventKind::*;
        let is_capitalised = |name: &str| name.trim().starts_with(char::is_uppercase);
        matcher.split(['|', ',']).all(is_capitalised)
            && matches!(
                self,
                SessionStart
                    | SessionEnd
                    | Setup
                    | PreCompact
                    | PostCompact
                    | Notification
                    | StopFailure
                    | Interrupt
                    | ConfigChange
                    | InstructionsLoaded
                    | DirectoryAdded
            )
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
