//! Secret detection: a table of secret files, and a table of credential formats in text.
//!
//! The secrets guard, the `Read` deny rules and the redaction of reports all derive from these
//! tables.

mod credentials;
mod files;

pub use credentials::{REDACTED, list_credentials, redact, redact_json, redact_range};
pub use files::{
    ENCRYPTED_PARTS, is_secret, is_secret_with_content, list_exact_names, list_globs, matches_glob,
    may_contain_credentials,
};
