//! A reversible text form for file names that are not UTF-8.
//!
//! An invalid byte becomes `\xHH`. A backslash that would be parsed as such an escape becomes
//! `\x5c`. Every other name is unchanged.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

/// The text form of the file name `bytes`.
pub fn escape_path(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let mut parts = chunk.valid().split('\\');
        text.extend(parts.next());
        for part in parts {
            text.extend([if parse_escape(part).is_some() { r"\x5c" } else { r"\" }, part]);
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// The file name that [`escape_path`] turned into `text`.
pub fn unescape_path(text: &str) -> PathBuf {
    let mut parts = text.split('\\');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let (byte, rest) = parse_escape(part).unwrap_or((b'\\', part));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    OsString::from_vec(bytes).into()
}

/// Parses the `xHH` at the start of `text`, and returns the byte and the remaining text.
fn parse_escape(text: &str) -> Option<(u8, &str)> {
    let (digits, rest) = text.strip_prefix('x')?.split_at_checked(2)?;
    let byte = u8::from_str_radix(digits, 16).ok()?;
    (byte == b'\\' || !byte.is_ascii()).then_some((byte, rest))
}

#[cfg(test)]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;

    #[test]
    fn escaping_round_trips_and_preserves_plain_utf8_names() {
        let cases: [(&[u8], &str); _] = [
            ("café.ts".as_bytes(), "café.ts"),
            (br"a\b\x2d", r"a\b\x2d"),
            (b"caf\xe9.ts", r"caf\xe9.ts"),
            (br"caf\xe9.ts", r"caf\x5cxe9.ts"),
            (br"\x5c", r"\x5cx5c"),
            (b"\\\xff\\x", r"\\xff\x"),
        ];
        for (bytes, text) in cases {
            assert_eq!(escape_path(bytes), text);
            assert_eq!(unescape_path(text).as_os_str().as_bytes(), bytes);
        }
    }
}
