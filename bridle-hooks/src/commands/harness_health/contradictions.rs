//! Builds the agent tasks that search for contradictory instructions.
//!
//! Any two lines of the harness appear together in at least one prompt.

use bridle_harness::{Document, Harness};

use crate::services::agent::task::{MAX_PROMPT_BYTES, Task, format_code_block};
use crate::services::review;

const MAX_BLOCK_BYTES: usize = MAX_PROMPT_BYTES / 2;

const PROMPT_HEADER: &str = "\
Below are the standing instructions of a project. Find the pairs that contradict each other: two \
statements that can apply to the same file at once, and that nobody could follow together.

A narrower rule that states an exception is no contradiction, nor are two rules whose `paths:` never \
overlap, nor a repetition. Report each pair once, at the file and line of one statement. Quote the other \
in the message, with its file and line, and say in the fix which should give way. Most projects have \
none: then report nothing.";

/// Returns one task if the instructions fit in a prompt. Otherwise splits them into blocks of half
/// a prompt and returns a task for each pair of blocks.
pub(super) fn create_tasks(harness: &Harness) -> Vec<Task> {
    let mut blocks: Vec<String> = Vec::new();
    for section in
        harness.iter_instructions_and_rules().chain(&harness.imported).flat_map(split_document)
    {
        match blocks.last_mut() {
            Some(block) if block.len() + section.len() <= MAX_BLOCK_BYTES => *block += &section,
            _ => blocks.push(section),
        }
    }
    if blocks.is_empty() {
        return Vec::new();
    }
    if blocks.iter().map(String::len).sum::<usize>() <= MAX_PROMPT_BYTES || blocks.len() == 1 {
        return vec![review::create_task(
            "contradictions",
            format!("{PROMPT_HEADER}{}", blocks.concat()),
        )];
    }
    let pairs = blocks.iter().enumerate().flat_map(|(index, first)| {
        blocks[index + 1..].iter().map(move |second| format!("{PROMPT_HEADER}{first}{second}"))
    });
    // Distinct labels let the merge combine one contradiction that several tasks report.
    let create_task =
        |(prompt, number)| review::create_task(format!("contradictions-{number}"), prompt);
    pairs.zip(1_usize..).map(create_task).collect()
}

/// Splits `document` into quoted sections of numbered lines. Each is at most `MAX_BLOCK_BYTES`
/// long, unless a single line is longer.
fn split_document(document: &Document) -> Vec<String> {
    let mut sections: Vec<String> = Vec::new();
    for (line, number) in document.text.lines().zip(1..) {
        let line = format!("{number}: {line}\n");
        match sections.last_mut() {
            Some(section) if section.len() + line.len() <= MAX_BLOCK_BYTES => *section += &line,
            _ => sections.push(format!("{}\n{line}", document.path)),
        }
    }
    sections.iter().map(|section| format!("\n\n{}", format_code_block("file", section))).collect()
}
