//! The events of files, directories and worktrees.

use std::path::PathBuf;

use super::common::declare_events;
use crate::macros::declare_string_enums;

declare_events! {
    /// A settings or skill file changed, and the change is about to apply.
    ConfigChange {
        defaulted {
            /// The kind of file that changed.
            source: ConfigSource,
        }
        optional {
            /// The changed file's path.
            file_path: PathBuf,
        }
    }

    /// A `CLAUDE.md` or a rule was loaded.
    InstructionsLoaded {
        required {
            /// The loaded file's path.
            file_path: PathBuf,
        }
        defaulted {
            /// The scope of the instructions.
            memory_type: MemoryType,
            /// The reason for loading the file.
            load_reason: LoadReason,
        }
        optional {
            /// A scoped rule's `paths`.
            globs: Vec<String>,
            /// The file whose use caused the load.
            trigger_file_path: PathBuf,
            /// The file that imports this one.
            parent_file_path: PathBuf,
        }
    }

    /// The agent changed directory.
    CwdChanged {
        required {
            /// The new working directory.
            new_cwd: PathBuf,
        }
        defaulted {
            /// The previous working directory.
            old_cwd: PathBuf,
        }
    }

    /// A watched file changed.
    FileChanged {
        required {
            /// The changed file's path.
            file_path: PathBuf,
        }
        defaulted {
            /// The kind of change.
            event: FileChange,
        }
    }

    /// A directory was added to the session.
    DirectoryAdded {
        required {
            /// The added directory's path.
            directory: PathBuf,
        }
        defaulted {
            /// The mechanism that added the directory.
            source: DirectorySource,
        }
    }

    /// A worktree is requested. A hook on this event replaces the built-in worktree creation.
    WorktreeCreate {
        required {
            /// The worktree's name.
            name: String,
        }
    }

    /// A worktree is to be removed.
    WorktreeRemove {
        required {
            /// The worktree's path.
            worktree_path: PathBuf,
        }
    }
}

declare_string_enums! {
    /// A kind of configuration file.
    ConfigSource {
        ProjectSettings = "project_settings",
        UserSettings = "user_settings",
        LocalSettings = "local_settings",
        PolicySettings = "policy_settings",
        Skills = "skills",
    }

    /// The scope of an instruction file.
    MemoryType { Project = "Project", User = "User", Local = "Local", Managed = "Managed" }

    /// Why instructions were loaded.
    LoadReason {
        SessionStart = "session_start",
        NestedTraversal = "nested_traversal",
        PathGlobMatch = "path_glob_match",
        Include = "include",
        Compact = "compact",
    }

    /// How a watched file changed.
    FileChange { Change = "change", Add = "add", Unlink = "unlink" }

    /// The mechanism that added a directory.
    DirectorySource { SlashCommand = "slash_command", RegisterRepoRoot = "register_repo_root" }
}
