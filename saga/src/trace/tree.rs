//! Formats a trace as a tree, with each effect indented under its parent.

use std::fmt;

use super::event::OneLine;
use super::{Entry, Status, Trace};

/// Deeper lines are not indented further, so that the output size stays linear.
const MAX_INDENT_DEPTH: usize = 40;

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut children = vec![Vec::new(); self.entries.len()];
        let mut next = Vec::new();
        for (index, entry) in self.entries.iter().enumerate().rev() {
            let siblings = entry.started.parent.and_then(|parent| children.get_mut(parent.0));
            siblings.unwrap_or(&mut next).push(index);
        }
        while let Some(index) = next.pop() {
            write_line(f, &self.entries[index])?;
            next.append(&mut children[index]);
        }
        Ok(())
    }
}

fn write_line(f: &mut fmt::Formatter<'_>, Entry { started, ended, .. }: &Entry) -> fmt::Result {
    if !f.alternate() {
        match ended {
            Some(ended) => {
                let duration = ended.at.saturating_sub(started.at);
                write!(f, "{:>9.2} ms  ", duration.as_secs_f64() * 1000.0)?;
            }
            None => write!(f, "{:>12}  ", "running")?,
        }
    }
    let indent = 2 * (started.depth as usize).min(MAX_INDENT_DEPTH);
    write!(f, "{:indent$}{started}", "")?;
    if let Some(ended) = ended {
        match (ended.status, ended.output.as_deref()) {
            (Status::Cancelled, _) => f.write_str(" (cancelled)")?,
            (Status::Finished, None | Some("()")) => {}
            (Status::Finished, Some(output)) => write!(f, " -> {}", OneLine(output))?,
        }
    }
    writeln!(f)
}
