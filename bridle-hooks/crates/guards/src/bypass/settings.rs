//! The git settings and environment variables that disable git hooks.

use bridle_shell::NameSet;

/// Variables documented by hook managers that skip hooks when set to a truthy value.
const SKIP_VARIABLES: NameSet = NameSet(
    "SKIP PREK_SKIP LEFTHOOK_EXCLUDE HK_SKIP_STEPS OVERCOMMIT_DISABLE OVERCOMMIT_DISABLED \
     PRE_COMMIT_ALLOW_NO_CONFIG NO_VERIFY GIT_NO_VERIFY",
);

/// Whether setting the git config `key` to `value` disables hooks.
pub(super) fn disables_hooks(key: &str, value: &str) -> bool {
    let (key, value) = (key.to_ascii_lowercase(), value.to_ascii_lowercase());
    if key.starts_with("hook.") || key.starts_with("hooks.") {
        return key.ends_with(".enabled") && is_false(&value);
    }
    key == "core.hookspath" && !is_hooks_directory(&value)
}

/// Whether `directory` looks like the project's hooks directory, as when hooks are installed.
fn is_hooks_directory(directory: &str) -> bool {
    const DISABLING_WORDS: NameSet = NameSet(
        "no nohooks none null empty disabled disable off skip nonexistent bak old tmp temp",
    );
    let has_hook_name =
        directory.contains("hook") || directory.contains("husky") || directory.ends_with("/git");
    has_hook_name
        && !directory.split(['/', '-', '_', '.']).any(|part| DISABLING_WORDS.contains(part))
}

/// Whether the environment variable `name=value` makes a hook manager skip hooks.
pub(super) fn is_hook_skip_variable(name: &str, value: &str) -> bool {
    const HOOK_WORDS: &str = "HOOK HOOKS GITHOOKS HUSKY LEFTHOOK PRECOMMIT PREPUSH PRE CHECKS";
    match name {
        "HUSKY" | "LEFTHOOK" | "HK" => is_false(value),
        _ if name.starts_with("GIT_CONFIG_KEY_") => value.eq_ignore_ascii_case("core.hooksPath"),
        "GIT_CONFIG_PARAMETERS" => value.to_ascii_lowercase().contains("core.hookspath"),
        _ if name.ends_with("INSTALL") => false,
        _ => (SKIP_VARIABLES.contains(name) || is_negated_name(name, HOOK_WORDS)) && is_true(value),
    }
}

/// Whether `name=value` looks like a variable that makes a custom hook skip a check.
pub(super) fn is_check_skip_variable(name: &str, value: &str) -> bool {
    is_negated_name(name, "LINT TESTS TYPECHECK GITLEAKS") && is_true(value)
}

/// Whether `name` contains a negation and one of `subjects`, as `SKIP_GIT_HOOKS` does.
fn is_negated_name(name: &str, subjects: &'static str) -> bool {
    let is_negation = |word| matches!(word, "SKIP" | "NO" | "DISABLE" | "DISABLED" | "BYPASS");
    name.split('_').any(is_negation) && name.split('_').any(|word| NameSet(subjects).contains(word))
}

fn is_false(value: &str) -> bool {
    matches!(value, "0" | "false" | "no" | "off")
}

fn is_true(value: &str) -> bool {
    !value.is_empty() && !is_false(value)
}
