//! Globs and variable names that refer to secrets.

use bridle_core::secret::is_secret;
use bridle_shell::{Glob, NameSet};

/// Whether `pattern` specifically targets secret files. A catch-all such as `*` does not.
pub(super) fn is_secret_glob(pattern: &str) -> bool {
    // Unlike the shell, `find` and `grep` let a wildcard match a leading dot, hence the `x`.
    const SAMPLE_NAMES: NameSet = NameSet(
        ".env .env.local .env.production x.env x.env.local x.env.production id_rsa id_ed25519",
    );
    let name = pattern.rsplit('/').next().unwrap_or_default();
    let is_specific = name.starts_with('.') || name.contains("env") || name.starts_with("id_");
    is_secret(pattern)
        || is_secret(pattern.trim_end_matches('*'))
        || is_specific && {
            let glob = Glob::new(name);
            SAMPLE_NAMES.iter().any(|sample| glob.matches(sample))
        }
}

/// Whether the variable `name` is likely to contain a secret.
pub(super) fn is_secret_variable(name: &str) -> bool {
    ["KEY", "SECRET", "TOKEN", "PASS", "CREDENTIAL", "DATABASE_URL", "DSN", "_URI"]
        .iter()
        .any(|part| name.contains(part))
}
