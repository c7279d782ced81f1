//! Parsing the agent's tool calls from Claude Code's transcript.
//!
//! The transcript format is not a stable interface, so any unexpected content yields `None`.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use jiff::Timestamp;
use memchr::memmem::Finder;
use saga::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::io::files::Access;

/// Reading a longer transcript would take more time than the scan that it may avoid.
const MAX_TRANSCRIPT_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone, PartialEq)]
pub struct ToolUse {
    pub name: String,
    pub input: Value,
}

#[derive(Deserialize)]
struct TranscriptEntry {
    timestamp: Timestamp,
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Vec<ContentBlock>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ContentBlock {
    Text { text: String },
    ToolUse { name: String, input: Value },
    Thinking {},
    RedactedThinking {},
}

/// The agent's tool calls at or after `start_time`.
///
/// The transcript is written asynchronously, so it is complete only if it ends with `last_message`.
#[effect(blocking)]
pub fn read_tool_calls(
    transcript: PathBuf,
    start_time: Timestamp,
    last_message: String,
) -> Option<Vec<ToolUse>> {
    let file = Access::Anywhere.open(transcript, MAX_TRANSCRIPT_BYTES).ok()?;
    let (assistant_marker, mut calls, mut is_complete) =
        (Finder::new(r#""type":"assistant""#), vec![], false);
    let is_last = |text: &str| !text.is_empty() && last_message.trim().ends_with(text);
    for line in BufReader::new(file).split(b'\n') {
        let line = line.ok()?;
        if assistant_marker.find(&line).is_none() {
            continue;
        }
        let entry: TranscriptEntry = serde_json::from_slice(&line).ok()?;
        if entry.timestamp < start_time {
            continue;
        }
        for block in entry.message.content {
            is_complete = matches!(&block, ContentBlock::Text { text } if is_last(text.trim()));
            if let ContentBlock::ToolUse { name, input } = block {
                calls.push(ToolUse { name, input });
            }
        }
    }
    is_complete.then_some(calls)
}
