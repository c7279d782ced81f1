//! Renders the summary as text.

use bridle_core::report::{Page, Style, Table, format_count};

use super::{RECENT_DAYS, Status, Summary};

impl Summary {
    /// Renders the page that precedes the findings.
    pub fn to_page(&self) -> Page {
        let Self { rules, coverage, always_loaded, cadence, .. } = self;
        let status = match self.status {
            Status::Missing => Style::Warning.apply_to("no harness"),
            Status::Healthy => Style::Success.apply_to("healthy"),
            Status::NeedsAttention => Style::Warning.apply_to("needs attention"),
            Status::Broken => Style::Failure.apply_to("broken"),
        };
        let mut freshness = format!(
            "{} changed within 30 days, {} within 90, {} within 365",
            rules.changed_within_30_days,
            rules.changed_within_90_days,
            rules.changed_within_365_days
        );
        if rules.unknown_age > 0 && rules.unknown_age == rules.total {
            freshness = "unknown, since no commit shows when a rule last changed".to_owned();
        } else if rules.unknown_age > 0 {
            freshness += &format!("; {} of unknown age", rules.unknown_age);
        }
        let last_change = match cadence.days_since_rule_change {
            None => "no commit changes a rule".to_owned(),
            Some(0) => "a rule changed today".to_owned(),
            Some(days) => format!("a rule changed {} ago", format_count(days as usize, "day")),
        };
        let workflows =
            [(self.agents, "agent"), (self.commands, "command"), (self.skills, "skill")];
        let mut table = Table::default();
        let mut add_row = |label: &str, value: String| {
            _ = table.push_row([Style::Dim.apply_to(label), value.into()])
        };
        let enforced = format_percentage(rules.enforced, rules.total);
        add_row("Rules", format!("{}, of which {enforced} enforced", rules.total));
        add_row("Freshness", freshness);
        let scoped = format_percentage(coverage.under_scoped_rule, coverage.source_files);
        let source_files = format_count(coverage.source_files, "source file");
        add_row("Scoped", format!("{scoped} of {source_files} under a scoped rule"));
        add_row("Workflows", workflows.map(|(number, noun)| format_count(number, noun)).join(", "));
        add_row("Always loaded", format_count(always_loaded.chars, "character"));
        for part in &always_loaded.largest {
            add_row("", format!("{} from {}", part.chars, part.path));
        }
        let changes = format_count(cadence.changes_in_30_days, "change");
        add_row("Cadence", format!("{last_change}; {changes} in the last {RECENT_DAYS} days"));
        for (next, label) in self.next.iter().zip(["Next", ""]) {
            table.push_row([
                Style::Dim.apply_to(label),
                Style::Code.apply_to(&next.command).with_suffix(format!(": {}", next.why)),
            ]);
        }
        let mut page =
            Page::from_line(Style::Bold.apply_to("Harness health: ").with_suffix(status));
        page.table(table);
        page
    }
}

fn format_percentage(part: usize, total: usize) -> String {
    (100 * part)
        .checked_div(total)
        .map_or(part.to_string(), |percent| format!("{part} ({percent}%)"))
}
