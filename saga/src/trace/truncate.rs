//! Truncates the values that a trace shows.

use std::fmt::{self, Debug, Write};
use std::sync::LazyLock;

use crate::io::Secrets;

const MAX_VALUE_BYTES: usize = 200;

static SECRETS: LazyLock<Secrets> = LazyLock::new(Secrets::from_environment);

/// Returns the first `MAX_VALUE_BYTES` of `value`'s `Debug` form, with the environment's secrets
/// redacted. Formatting stops at the limit, so a large `value` costs no more than a small one.
pub(crate) fn format_truncated(value: &dyn Debug) -> String {
    let mut bounded =
        BoundedWriter { text: String::new(), limit: MAX_VALUE_BYTES + SECRETS.get_max_length() };
    let is_complete = write!(bounded, "{value:?}").is_ok();
    let mut text = bounded.text;
    if !is_complete || text.len() > MAX_VALUE_BYTES {
        text.truncate(
            SECRETS.find_safe_truncation_offset(&text, text.floor_char_boundary(MAX_VALUE_BYTES)),
        );
        text.push('…');
    }
    SECRETS.redact_text(text)
}

struct BoundedWriter {
    text: String,
    limit: usize,
}

impl Write for BoundedWriter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let accepted_len = text.floor_char_boundary(self.limit - self.text.len());
        self.text.push_str(&text[..accepted_len]);
        if accepted_len == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
