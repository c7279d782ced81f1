//! The settings that make Claude Code 2.1.361 discard a project's file if they are invalid.
//!
//! Keys that the client ignores individually, such as `effortLevel`, or reads only from managed
//! settings are omitted. `tests/real_client/settings.rs` compares these tables with the client.

mod formats;
mod marketplace;
mod sandbox;

use self::formats::{NON_EMPTY, NUMBER, TEXTS, URL, is_server_name, is_time};
use super::schema::Fields;
use super::schema::Schema::{
    self, Any, Flag, Format, List, Map, Null, Number, Object, OneOf, Tagged, Text, Union,
};

const COUNT: Schema = Number("an integer above zero", |it| it > 0.0 && it.fract() == 0.0);
const SHELL: Schema = OneOf("bash powershell");
const DISABLE: Schema = OneOf("disable");

const TEXT_KEYS: &str = "\
    $schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory \
    awsAuthRefresh awsCredentialExport claudeMd customHeadersHelper downloadsMirrorUrl \
    gcpAuthRefresh language minimumVersion model modelCatalogPublicKey modelCatalogUrl \
    otelHeadersHelper outputStyle plansDirectory pluginTrustMessage prUrlTemplate processWrapper \
    proxyAuthHelper requiredMaximumVersion requiredMinimumVersion timeFormat timeZone";

const FLAG_KEYS: &str = "\
    agentPushNotifEnabled allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp \
    allowNestedModelAccessUnderForceLogin alwaysThinkingEnabled autoCompactEnabled \
    autoDreamEnabled autoMemoryEnabled autoScrollEnabled awaySummaryEnabled bashEditDiffEnabled \
    clawdFileProgressEnabled disableAllHooks disableReplyCheck doneMeansMerged \
    emojiCompletionEnabled fastMode forceRemoteSettingsRefresh idleCompaction includeCoAuthoredBy \
    includeGitInstructions inputNeededNotifEnabled keepAwakeWhileWorking \
    precomputeCompactionEnabled prefersReducedMotion promptSuggestionEnabled respectGitignore \
    respondToBashCommands sessionTitleUpdatesEnabled showClearContextOnPlanAccept \
    showMessageTimestamps showThinkingSummaries showTurnDuration spinnerTipsEnabled \
    switchModelsOnFlag syntaxHighlightingDisabled terminalProgressBarEnabled \
    terminalTitleFromRename todoFeatureEnabled totalTokensReminderAfterUserTurn verbose \
    voiceEnabled wheelScrollAccelerationEnabled workflowKeywordTriggerEnabled \
    wslInheritsWindowsSettings";

const NULLABLE_FLAG_KEYS: &str = "\
    allowCoworkTasksInSteeredSessions allowManagedHooksOnly allowManagedMcpServersOnly \
    allowManagedPermissionRulesOnly autoContinueAtUsageLimit channelsEnabled disableAgentView \
    disableArtifact disableBundledSkills disableClaudeAiConnectors disableCommandPluginSources \
    disableLocalMcpServers disableRemoteControl disableSideloadFlags disableSkillShellExecution \
    disableWindowsBashCommandSplit disableWorkflows enableAllProjectMcpServers enableArtifact \
    enableWorkflows enforceAvailableModels fastModePerSessionOptIn fileCheckpointingEnabled \
    isolatePeerMachines remoteControlAtStartup responseComparisonEnabled skipAutoPermissionPrompt \
    skipDangerousModePermissionPrompt skipWebFetchPreflight skipWorkflowUsageWarning \
    syncClaudeAiPlugins syncClaudeAiSkills useAutoModeDuringPlan";

const TEXT_LIST_KEYS: &str = "\
    allowedHttpHookUrls allowedMcpConfigFlagServers availableModels claudeMdExcludes \
    companyAnnouncements fallbackModel httpHookAllowedEnvVars pluginSuggestionMarketplaces";

/// Each alias with its canonical key. The client ignores an alias if the canonical key is set.
pub(super) const ALIASES: [(&str, &str); 2] = [
    ("additionalMarketplaces", "extraKnownMarketplaces"),
    ("allowedMarketplaces", "strictKnownMarketplaces"),
];

/// The top-level settings, except `hooks`.
#[rustfmt::skip]
pub(super) const SETTINGS: Fields = &[
    (TEXT_KEYS, Text),
    (FLAG_KEYS, Flag),
    (NULLABLE_FLAG_KEYS, Union(&[Flag, Null])),
    (TEXT_LIST_KEYS, TEXTS),
    ("allowedChannelPlugins", List(&Object(&[("marketplace! plugin!", Text)]))),
    ("attribution", Union(&[Flag, Object(&[("commit pr", Text), ("sessionUrl", Flag)])])),
    ("autoMode", Object(&[("allow soft_deny hard_deny environment", TEXTS), ("classifyAllShell", Flag)])),
    ("autoUpdatesChannel", OneOf("latest stable rc")),
    ("breakReminder", Object(&[("enabled", Flag), ("intervalMinutes breakThresholdMinutes", COUNT), ("message", Text)])),
    ("cleanupPeriodDays skillListingMaxDescChars totalTokensReminderBudget", COUNT),
    ("daemonColdStart", OneOf("transient ask")),
    ("defaultShell", SHELL),
    ("defaultView", OneOf("chat transcript")),
    ("desktopSessionCleanupPeriodDays", Number("a non-negative integer", |it| it >= 0.0 && it.fract() == 0.0)),
    ("disableAutoMode", Union(&[DISABLE, Null])),
    ("disableDeepLinkRegistration", Union(&[DISABLE, Flag, Null])),
    ("enabledMcpjsonServers disabledMcpjsonServers", Union(&[TEXTS, Format("a server name", is_server_name)])),
    ("enabledPlugins", Map(&Union(&[Flag, TEXTS]))),
    ("env", Map(&Any)),
    ("extraKnownMarketplaces", marketplace::DECLARATIONS),
    ("feedbackDrafts", Union(&[OneOf("notify quiet off"), Null])),
    ("feedbackSurveyRate", Number("a number from 0 to 1", |it| (0.0..=1.0).contains(&it))),
    ("fileSuggestion", Object(&[("type!", OneOf("command")), ("command!", Text)])),
    ("forceLoginOrgUUID", Union(&[Text, TEXTS])),
    ("modelOverrides", Map(&Text)),
    ("parentSettingsBehavior managedSourcesBehavior", OneOf("first-wins merge")),
    ("permissions", Object(&[
        ("allow ask deny", List(&Any)),
        ("additionalDirectories", TEXTS),
        ("defaultMode", OneOf("default manual acceptEdits plan auto dontAsk bypassPermissions")),
        ("disableAutoMode disableBypassPermissionsMode", DISABLE),
        ("blockReadsOutsideWorkingDirectories blockFileToolReadsOutsideWorkingDirectories", Flag),
        ("blockWritesOutsideWorkingDirectories denyInsteadOfPrompting webFetchAllowRulesSkipAsk", Flag),
    ])),
    ("pluginConfigs", Map(&Object(&[("mcpServers", Map(&PLUGIN_OPTIONS)), ("options", PLUGIN_OPTIONS)]))),
    ("quietHours", Object(&[("enabled", Flag), ("start end", Format("a time as HH:MM", is_time))])),
    ("remote", Object(&[("defaultEnvironmentId", Text)])),
    ("remoteTools", Object(&[("allowUnattendedServing allowWithoutSandbox", Flag), ("chatTools", TEXTS)])),
    ("sandbox", sandbox::SANDBOX),
    ("skillListingBudgetFraction", Number("a number above 0 and at most 1", |it| it > 0.0 && it <= 1.0)),
    ("skillOverrides", Map(&OneOf("on name-only user-invocable-only off"))),
    ("spinnerVerbs", Object(&[("mode!", OneOf("append replace")), ("verbs!", TEXTS)])),
    ("sshConfigs", List(&Object(&[
        ("id! name! sshHost! sshIdentityFile startDirectory", Text),
        ("sshPort", Number("an integer", |it| it.fract() == 0.0)),
    ]))),
    ("statusLine", Object(&[("type!", OneOf("command")), ("command!", Text), ("padding", NUMBER), ("hideVimModeIndicator", Flag)])),
    ("strictKnownMarketplaces blockedMarketplaces", Union(&[List(&marketplace::SOURCE), Null])),
    ("totalTokensReminder", OneOf("off infinite fixed countdown padded-countdown")),
    ("tui", OneOf("default fullscreen")),
    ("voice", Object(&[("enabled autoSubmit", Flag), ("mode", OneOf("hold tap"))])),
    ("workflowSizeGuideline", OneOf("unrestricted small medium large")),
    ("worktree", Object(&[("symlinkDirectories sparsePaths", TEXTS), ("baseRef", OneOf("fresh head"))])),
];

const PLUGIN_OPTIONS: Schema = Map(&Union(&[Text, NUMBER, Flag, TEXTS]));

/// The value of `hooks.EVENT`.
pub(super) const HOOK_GROUPS: Schema =
    List(&Object(&[("hooks!", List(&HANDLER)), ("matcher", Text)]));

const IF_STATUS: (&str, Schema) = ("if statusMessage", Text);
const TIMEOUT: (&str, Schema) = ("timeout", Number("a number above zero", |it| it > 0.0));
const ON_FAILURE: (&str, Schema) = ("onFailure", OneOf("continue block"));

#[rustfmt::skip]
const HANDLER: Schema = Tagged("type", &[
    ("command", Object(&[
        ("command!", Text), ("args", TEXTS), ("shell", SHELL), ("once async asyncRewake holdsTools", Flag),
        ("rewakeMessage rewakeSummary", NON_EMPTY), IF_STATUS, TIMEOUT, ON_FAILURE,
    ])),
    ("http", Object(&[
        ("url!", URL), ("headers", Map(&Text)), ("allowedEnvVars", TEXTS), ("once", Flag), IF_STATUS, TIMEOUT, ON_FAILURE,
    ])),
    ("prompt", Object(&[("prompt! model", Text), ("once continueOnBlock", Flag), IF_STATUS, TIMEOUT])),
    ("agent", Object(&[("prompt! model", Text), ("once", Flag), IF_STATUS, TIMEOUT])),
    ("mcp_tool", Object(&[("server! tool!", Text), ("input", Map(&Any)), ("once", Flag), IF_STATUS, TIMEOUT])),
]);
