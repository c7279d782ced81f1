//! Reads one JSON object from a stream, in one pass.
//!
//! serde_json would store a long string three times (input, scratch, value), and the page faults
//! for that memory dominate the cost of a large payload. This reader stores it once, bounds its
//! recursion, and returns the members parsed before an error. A property test compares its results
//! with serde_json's, which differ only on an unpaired surrogate: as in Claude Code's own output,
//! that becomes U+FFFD.

use std::io::{BufRead, BufReader, ErrorKind, Read, Take};

use serde_json::{Map, Value};

use super::{InputError, MAX_DEPTH, MAX_INPUT};

type Result<T> = std::result::Result<T, InputError>;

/// Parses `source` into `members`. On an error, `members` has those that were parsed completely.
pub(super) fn read_object(source: &mut dyn Read, members: &mut Map<String, Value>) -> Result<()> {
    let mut reader =
        JsonReader(BufReader::with_capacity(64 << 10, source.take(MAX_INPUT as u64 + 1)));
    if reader.peek_byte()? == Some(0xEF)
        && [reader.read_byte()?, reader.read_byte()?, reader.read_byte()?] != [0xEF, 0xBB, 0xBF]
    {
        return Err(reader.create_syntax_error("`{`"));
    }
    reader.skip_whitespace()?.ok_or(InputError::Empty)?;
    reader.expect_byte(b'{')?;
    reader.parse_members(members, 1)?;
    reader.skip_whitespace()?.map_or(Ok(()), |_| Err(reader.create_syntax_error("the end")))
}

struct JsonReader<'a>(BufReader<Take<&'a mut dyn Read>>);

impl JsonReader<'_> {
    /// Parses a value nested in `depth` objects and arrays.
    fn parse_value(&mut self, depth: usize) -> Result<Value> {
        match self.skip_whitespace()? {
            Some(b'{' | b'[') if depth == MAX_DEPTH => Err(InputError::TooDeep),
            Some(b'{') => {
                self.0.consume(1);
                let mut members = Map::new();
                self.parse_members(&mut members, depth + 1).map(|()| members.into())
            }
            Some(b'[') => {
                self.0.consume(1);
                let mut items = Vec::new();
                while self.advance_to_entry(b']', items.is_empty())? {
                    items.push(self.parse_value(depth + 1)?);
                }
                Ok(items.into())
            }
            Some(b'"') => self.parse_string().map(Value::String),
            _ => self.parse_literal(),
        }
    }

    fn parse_members(&mut self, members: &mut Map<String, Value>, depth: usize) -> Result<()> {
        while self.advance_to_entry(b'}', members.is_empty())? {
            let key = self.parse_string()?;
            self.expect_byte(b':')?;
            members.insert(key, self.parse_value(depth)?);
        }
        Ok(())
    }

    /// Consumes the comma before a container's next entry, or its `close` bracket.
    fn advance_to_entry(&mut self, close: u8, is_first: bool) -> Result<bool> {
        if self.skip_whitespace()? == Some(close) {
            self.0.consume(1);
            return Ok(false);
        }
        if is_first { Ok(true) } else { self.expect_byte(b',').map(|()| true) }
    }

    /// Parses a number, `true`, `false` or `null`.
    fn parse_literal(&mut self) -> Result<Value> {
        let mut token = Vec::new();
        while self
            .peek_byte()?
            .is_none_or(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
        {
            token.push(self.read_byte()?);
        }
        serde_json::from_slice(&token).map_err(|_| self.create_syntax_error("a value"))
    }

    fn parse_string(&mut self) -> Result<String> {
        self.expect_byte(b'"')?;
        let mut text = Vec::new();
        // Pending `\u` escapes, buffered because a surrogate pair encodes one character.
        let mut units = Vec::new();
        loop {
            let byte = self.read_byte()?;
            let escaped = if byte == b'\\' { Some(self.read_byte()?) } else { None };
            if escaped == Some(b'u') {
                units.push(self.parse_code_unit()?);
                continue;
            }
            if !units.is_empty() {
                text.extend(String::from_utf16_lossy(&units).bytes());
                units.clear();
            }
            text.push(match (byte, escaped) {
                (b'"', _) => {
                    return String::from_utf8(text).map_err(|_| self.create_syntax_error("UTF-8"));
                }
                (..0x20, _) => {
                    return Err(self.create_syntax_error("an escape for a control character"));
                }
                (byte, None) | (_, Some(byte @ (b'"' | b'\\' | b'/'))) => byte,
                (_, Some(b'n')) => b'\n',
                (_, Some(b't')) => b'\t',
                (_, Some(b'r')) => b'\r',
                (_, Some(b'b')) => 0x08,
                (_, Some(b'f')) => 0x0C,
                _ => return Err(self.create_syntax_error("an escape")),
            });
            let plain = find_unescaped_prefix(self.0.buffer());
            text.extend_from_slice(plain);
            self.0.consume(plain.len());
        }
    }

    fn parse_code_unit(&mut self) -> Result<u16> {
        (0..4).try_fold(0, |unit, _| {
            let digit = char::from(self.read_byte()?).to_digit(16);
            digit
                .map(|digit| unit << 4 | digit as u16)
                .ok_or_else(|| self.create_syntax_error("a hex digit"))
        })
    }

    fn expect_byte(&mut self, expected: u8) -> Result<()> {
        self.skip_whitespace()?;
        if self.read_byte()? == expected {
            Ok(())
        } else {
            Err(self.create_syntax_error(&format!("`{}`", char::from(expected))))
        }
    }

    /// Skips whitespace, and returns the next byte without consuming it.
    fn skip_whitespace(&mut self) -> Result<Option<u8>> {
        while let Some(b' ' | b'\t' | b'\r' | b'\n') = self.peek_byte()? {
            self.0.consume(1);
        }
        self.peek_byte()
    }

    #[inline]
    fn read_byte(&mut self) -> Result<u8> {
        let byte = self.peek_byte()?.ok_or_else(|| InputError::Cut(self.get_position()))?;
        self.0.consume(1);
        Ok(byte)
    }

    #[inline]
    fn peek_byte(&mut self) -> Result<Option<u8>> {
        self.0.buffer().first().copied().map_or_else(|| self.refill_buffer(), |byte| Ok(Some(byte)))
    }

    #[cold]
    fn refill_buffer(&mut self) -> Result<Option<u8>> {
        loop {
            match self.0.fill_buf().map(|buffer| buffer.first().copied()) {
                Ok(_) if self.0.get_ref().limit() == 0 => return Err(InputError::TooLarge),
                Ok(byte) => return Ok(byte),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(InputError::Unreadable(error.to_string())),
            }
        }
    }

    fn get_position(&self) -> usize {
        MAX_INPUT + 1 - self.0.get_ref().limit() as usize - self.0.buffer().len()
    }

    fn create_syntax_error(&self, description: &str) -> InputError {
        InputError::Syntax(format!("expected {description} near byte {}", self.get_position()))
    }
}

/// The prefix of `bytes` before the first quote, backslash or control character. Only complete
/// 8-byte words are scanned.
#[inline]
fn find_unescaped_prefix(bytes: &[u8]) -> &[u8] {
    const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);
    // Sets the top bit of the first byte that is less than `limit`, and of none before it.
    let mask_below = |word: u64, limit: u8| {
        word.wrapping_sub(LOW_BITS * u64::from(limit)) & !word & (LOW_BITS << 7)
    };
    let mask_equal = |word: u64, byte: u8| mask_below(word ^ (LOW_BITS * u64::from(byte)), 1);

    let (words, _) = bytes.as_chunks();
    let special_index =
        words.iter().map(|word| u64::from_le_bytes(*word)).enumerate().find_map(|(index, word)| {
            let found = mask_below(word, 0x20) | mask_equal(word, b'"') | mask_equal(word, b'\\');
            (found != 0).then(|| index * 8 + found.trailing_zeros() as usize / 8)
        });
    &bytes[..special_index.unwrap_or(words.len() * 8)]
}
