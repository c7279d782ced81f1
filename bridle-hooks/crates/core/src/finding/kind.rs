//! The registry of finding kinds. SARIF's rules and the table in `docs/health.md` are generated
//! from it.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::severity::Severity;

/// The description of a [`FindingKind`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KindMetadata {
    /// The kebab-case name in reports. Users filter on it, so it must not change.
    pub name: &'static str,
    /// The severity of a typical finding. An individual finding may override it.
    pub default_severity: Severity,
    /// The problem, as one Markdown sentence.
    pub summary: &'static str,
    /// The fix, in Markdown.
    pub help: &'static str,
}

macro_rules! define_kinds {
    ($($variant:ident $name:literal $severity:ident $summary:literal $help:literal;)*) => {
        /// The category of a finding.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum FindingKind {
            $(#[doc = $summary] $variant,)*
        }

        impl FindingKind {
            /// Every kind, in the order of the documentation.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The kind's row of the registry.
            pub const fn metadata(self) -> KindMetadata {
                match self {
                    $(Self::$variant => KindMetadata {
                        name: $name,
                        default_severity: Severity::$severity,
                        summary: $summary,
                        help: $help,
                    },)*
                }
            }
        }
    };
}

define_kinds! {
    WrongScopeKey "wrong-scope-key" Error
        "A rule has `globs:`, `applyTo:` or a similar key instead of `paths:`."
        "Rename the key to `paths:`. `--fix` does this.";
    InvalidFrontmatter "invalid-frontmatter" Error
        "Frontmatter is not YAML, not closed, not between `---` lines, or not on line 1."
        "Correct the frontmatter. `--fix` quotes globs and moves it to line 1.";
    EmptyScope "empty-scope" Error
        "`paths:` contains no glob."
        "Add a glob, or remove the key if the rule applies to every file.";
    ArchivedRule "archived-rule" Error
        "A rule in `rules/archive/` or a similar directory still loads."
        "Move the file to `.claude/archive/`. `--fix` does this.";
    DeadGlob "dead-glob" Error
        "A glob of a rule or skill matches no file, is a placeholder or starts with `./`."
        "Correct or remove the glob. `--fix` corrects its syntax or follows a rename. It is a \
         warning if another glob matches.";
    FlatSkill "flat-skill" Error
        "A skill is a file directly in `skills/`."
        "Move the file to `skills/NAME/SKILL.md`. `--fix` does this.";
    MisplacedSkill "misplaced-skill" Error
        "A skill file has the wrong name or is nested too deeply."
        "Move the file to `skills/NAME/SKILL.md`. `--fix` does this, unless it is nested too deeply.";
    MisplacedFile "misplaced-file" Error
        "A path differs slightly from one that loads, such as `.claude/rule/` or `claude.md`."
        "Move the file to the path that the finding reports.";
    WrongExtension "wrong-extension" Error
        "A rule, agent or command does not end in `.md`."
        "Rename the file. `--fix` does this.";
    InvalidAgent "invalid-agent" Error
        "An agent has no valid `name` or no `description`."
        "Add the missing key. `--fix` adds the name.";
    DuplicateName "duplicate-name" Warning
        "Two agents have the same name, so only one loads."
        "Rename or delete one of them.";
    HiddenAgentsMd "hidden-agents-md" Warning
        "A `CLAUDE.md` prevents `AGENTS.md` from loading and does not reference it."
        "Import it with `@AGENTS.md`.";
    BrokenImport "broken-import" Error
        "An `@path` import loads nothing."
        "Correct or remove the import. `--fix` writes the new path of a file that moved.";
    SecretImport "secret-import" Error
        "An `@path` import names a secret file, or a symlink to one."
        "Remove the import. It attaches the file with no tool call, so no hook can deny it.";
    BrokenSymlink "broken-symlink" Error
        "The target of a symlink in the harness does not exist."
        "Restore the target or remove the symlink.";
    OutsideSymlink "outside-symlink" Error
        "A symlink in the harness points outside the project."
        "Replace the symlink with a copy of its target.";
    UnreadableFile "unreadable-file" Error
        "A harness file cannot be read or is too large."
        "Fix the cause that the finding reports.";
    WrongToolsKey "wrong-tools-key" Error
        "A tool list has the wrong key, such as `allowed_tools:` on an agent, which then has \
         every tool."
        "Rename the key. `--fix` does this.";
    WidePermission "wide-permission" Warning
        "A permission allows more than it appears to, such as `Bash(git *)` or a `Bash(...)` \
         pattern under an agent's `tools:`."
        "Allow only the subcommands that are needed, in settings.";
    InvalidSettings "invalid-settings" Error
        "Claude Code discards a settings file."
        "Correct the value that the finding names.";
    IgnoredSetting "ignored-setting" Warning
        "Claude Code discards one entry of a settings file."
        "Correct or remove the entry.";
    MissingHookScript "missing-hook-script" Error
        "The script of a hook or of the status line does not exist."
        "Restore the script, or correct its path.";
    RelativeHookPath "relative-hook-path" Warning
        "A hook's script has a relative path, so it is not found after a `cd`."
        "Start the path with `$CLAUDE_PROJECT_DIR`.";
    HookNotExecutable "hook-not-executable" Error
        "A hook starts a script that lacks the executable bit."
        "Run `chmod +x` on the script.";
    IgnoredByGit "ignored-by-git" Warning
        "A `.gitignore` matches part of the harness, so other clones and CI lack those files."
        "Narrow the ignore pattern and commit the files.";
    MissingPath "missing-path" Error
        "The harness references a file or directory that does not exist."
        "Update or remove the reference. `--fix` writes the new name after a rename.";
    MissingScript "missing-script" Error
        "The harness references a package script or build target that is not defined."
        "Update or remove the reference. `--fix` writes the new name after a rename.";
    MissingSymbol "missing-symbol" Error
        "The harness references a symbol that is no longer defined."
        "Update or remove the reference. `--fix` writes the new name after a rename.";
    InvalidEntry "invalid-entry" Error
        "An `enforce:` entry is invalid, so it is not applied."
        "Correct the entry as the finding describes.";
    FailingExample "failing-example" Error
        "An `enforce:` entry fails its own examples."
        "Correct the entry or the example.";
    Contradiction "contradiction" Major
        "An agent found two contradictory instructions (`harness-health \
         --deep`)."
        "Change one of them, or narrow its `paths:`.";
    StaleRule "stale-rule" Warning
        "No commit has changed a rule for a long time (`stale-rules`)."
        "Refresh, archive or delete the rule with `bridle stale-rules`.";
    OverBudget "over-budget" Error
        "The text that loads exceeds the character budget (`context`)."
        "Shorten the largest part, or move some of it to a rule with `paths:`.";
    UnreadableManifest "unreadable-manifest" Warning
        "A manifest cannot be parsed, so detection did not use it (`generate-harness`)."
        "Correct its syntax and run the command again.";
    Violation "violation" Error
        "Code matches an `enforce:` entry of a rule."
        "Change the code to comply with the rule, or suppress one line with a `bridle:allow RULE` \
         comment.";
    NotChecked "not-checked" Warning
        "A file could not be checked against the rules."
        "Fix the cause that the finding reports, or list the file under `except`.";
    StagedDiffers "staged-differs" Warning
        "The staged version of a file differs from the version that was checked (`check`)."
        "Run `git add` on the file.";
    BaseUnknown "base-unknown" Warning
        "The base branch is unknown, so rules were applied to uncommitted changes only (`check --all`)."
        "Correct `base-branch`, or fetch the base branch and its history.";
    ProseViolation "prose-violation" Major
        "An agent found code that violates a rule with no `enforce:` entry (`--deep`)."
        "Compare the code with the rule, and change it if the agent is correct.";
    Review "review" Major
        "A review agent found a defect in the change (`verify`, `spawn-reviewers`)."
        "Confirm the defect, then apply the fix that the finding reports.";
    Smell "smell" Minor
        "An agent found a code smell (`smell`, `touch-clean`)."
        "Apply the refactoring that the finding reports, if it makes the code simpler.";
    FanOut "fan-out" Major
        "An agent reported a problem in one item (`fan-out`)."
        "Confirm the problem, then apply the fix that the finding reports.";
}

impl Display for FindingKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.metadata().name)
    }
}

impl Serialize for FindingKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
