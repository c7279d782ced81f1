//! Renders the debt map as text in fewer than 80 columns.

use anstyle::Ansi256Color;
use bridle_core::report::{Line, Page, Style, format_count, sanitize_text};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::stats::{DebtMap, DirectoryStats, MAX_ROWS};
use crate::services::audit::churn::RECENT_DAYS;

const ROW_HEADER: &str = "directory";
const MAX_WIDTH: usize = 79;
const CELL_WIDTH: usize = 6;
const MAX_COLUMNS: usize = 6;
/// Background and foreground colors by ascending count, legible on dark and light terminals.
const HEAT_COLORS: [(u8, u8); 5] = [(230, 16), (222, 16), (215, 16), (202, 16), (124, 231)];

impl DebtMap {
    /// Renders the heat map and the hotspots, or an empty page if there are no violations.
    pub fn render_page(&self) -> Page {
        let mut page = Page::new();
        if self.directories.is_empty() {
            return page;
        }
        let (titles, rows) = (self.list_column_titles(), self.build_rows());
        let cells: Vec<Vec<usize>> =
            rows.iter().map(|row| self.count_by_column(row, titles.len())).collect();
        let max_count = cells.iter().take(MAX_ROWS).flatten().copied().max().unwrap_or(1);
        let names: Vec<_> = rows.iter().map(|row| sanitize_text(&row.directory)).collect();
        let max_name_width = names.iter().map(|name| name.width()).max().unwrap_or(0);
        let name_width =
            max_name_width.clamp(ROW_HEADER.len(), MAX_WIDTH - 1 - CELL_WIDTH * (titles.len() + 2));

        // Rule names are wider than a column, so each gets its own line, with a guide down to its
        // column.
        let format_guides = |count| {
            format!("{:name_width$} {}", "", format!("{:>1$} ", "│", CELL_WIDTH - 1).repeat(count))
        };
        for (column, title) in titles.iter().enumerate() {
            let prefix = format!("{}{:>2$} ", format_guides(column), "┌", CELL_WIDTH - 1);
            let title = truncate_start(&sanitize_text(title), MAX_WIDTH - prefix.width());
            page.verbatim(Style::Dim.apply_to(prefix).with_suffix(Style::Bold.apply_to(title)));
        }
        let guides = &format_guides(titles.len())[ROW_HEADER.len()..];
        page.verbatim(Style::Dim.apply_to(format!(
            "{ROW_HEADER}{guides}{:>CELL_WIDTH$}{:>CELL_WIDTH$}",
            "total", "edits"
        )));
        for ((row, name), cells) in rows.iter().zip(&names).zip(&cells) {
            let name = truncate_start(name, name_width);
            let start = Line::from(format!("{name}{:1$} ", "", name_width - name.width()));
            let line = cells
                .iter()
                .fold(start, |line, &count| line.with_suffix(render_cell(count, max_count)));
            let total = Style::Bold
                .apply_to(format!("{:>CELL_WIDTH$}", format_compact_number(row.violations)));
            page.verbatim(
                line.with_suffix(total)
                    .with_suffix(format!("{:>CELL_WIDTH$}", format_compact_number(row.churn))),
            );
        }
        let legend = format!(
            "Edits are commits to the violating files in the last {RECENT_DAYS} days of activity."
        );
        page.blank_line()
            .line(Style::Dim.apply_to(legend))
            .heading("Hotspots, weighted by recent edits");
        for (rank, hotspot) in (1..).zip(&self.hotspots) {
            page.blank_line().line(
                Line::from(format!("{rank}. "))
                    .with_suffix(Style::Code.apply_to(&hotspot.directory)),
            );
            page.indented(Style::Dim.apply_to(format!("{}.", hotspot.summary)))
                .indented(&hotspot.first_move);
        }
        page
    }

    fn list_column_titles(&self) -> Vec<String> {
        let shown_count =
            if self.rules.len() > MAX_COLUMNS { MAX_COLUMNS - 1 } else { MAX_COLUMNS };
        let rest = (self.rules.len() > shown_count)
            .then(|| format_count(self.rules.len() - shown_count, "other"));
        self.rules.iter().take(shown_count).map(|rule| rule.rule.clone()).chain(rest).collect()
    }

    /// The `MAX_ROWS` highest-weighted directories, followed by one row that sums the rest.
    fn build_rows(&self) -> Vec<DirectoryStats> {
        if self.directories.len() <= MAX_ROWS + 1 {
            return self.directories.clone();
        }
        let (top_rows, others) = self.directories.split_at(MAX_ROWS);
        let label = format!("{} other directories", others.len());
        let mut rest = DirectoryStats { directory: label, ..DirectoryStats::default() };
        for other in others {
            for (rule, count) in &other.rules {
                *rest.rules.entry(rule.clone()).or_default() += count;
            }
            rest.violations += other.violations;
            rest.churn += other.churn;
        }
        [top_rows, &[rest]].concat()
    }

    /// The last column sums all rules that have no column of their own.
    fn count_by_column(&self, row: &DirectoryStats, column_count: usize) -> Vec<usize> {
        let mut cells = vec![0; column_count];
        for (column, rule) in self.rules.iter().enumerate() {
            cells[column.min(column_count - 1)] += row.rules.get(&rule.rule).unwrap_or(&0);
        }
        cells
    }
}

fn render_cell(count: usize, max_count: usize) -> Line {
    if count == 0 {
        return Style::Dim.apply_to(format!("{:>1$} ", "·", CELL_WIDTH - 1));
    }
    // On a linear scale, one large count would map all other cells to the lightest color.
    let intensity = (count as f64 / max_count as f64).sqrt() * HEAT_COLORS.len() as f64;
    let (background, foreground) = HEAT_COLORS[(intensity as usize).min(HEAT_COLORS.len() - 1)];
    let style = Style::Custom(Ansi256Color(foreground).on(Ansi256Color(background)));
    style.apply_to(format!("{:>1$} ", format_compact_number(count), CELL_WIDTH - 1))
}

fn format_compact_number(number: usize) -> String {
    if number < 10_000 { number.to_string() } else { format!("{}k", number / 1000) }
}

/// Truncates `name` to `width` columns from the start, because a path's end is more specific.
fn truncate_start(name: &str, width: usize) -> String {
    if name.width() <= width {
        return name.to_owned();
    }
    let mut used_width = 1;
    let fitting = name.char_indices().rev().take_while(|(_, c)| {
        used_width += c.width().unwrap_or(0);
        used_width <= width
    });
    let end = &name[fitting.last().map_or(name.len(), |(offset, _)| offset)..];
    let whole_components =
        end.trim_end_matches(['/', '*']).find('/').map_or(end, |slash| &end[slash..]);
    format!("…{whole_components}")
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::commands::debt_map::stats::tests::create_findings;
    use crate::services::audit::churn::Churn;

    #[test]
    fn renders_column_per_rule_and_row_per_directory() {
        let violations = create_findings(&[
            ("api/a.ts", "logging", 12),
            ("web/b.ts", "types", 3),
            ("web/b.ts", "logging", 1),
        ]);
        let page = DebtMap::new(&violations, &Churn::from([("web/b.ts".into(), 4)]))
            .render_page()
            .to_string();
        let expected = [
            "              ┌ logging",
            "              │     ┌ types",
            "directory     │     │  total edits",
            "web/          1     3      4     4",
            "api/         12     ·     12     0",
        ];
        assert_eq!(page.lines().take(5).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn long_names_fit_80_columns() {
        let names: Vec<_> = (0..40)
            .map(|n| (format!("{}{n}/a", "日本語/".repeat(9)), format!("{n:x<60}")))
            .collect();
        let counts: Vec<_> = names.iter().map(|(file, rule)| (&**file, &**rule, 400)).collect();
        let page = DebtMap::new(&create_findings(&counts), &Churn::new()).render_page().to_string();
        let grid: Vec<_> = page.lines().take_while(|line| !line.is_empty()).collect();
        assert!(grid.iter().all(|line| line.width() < 80), "{page}");
        assert!(grid[5].ends_with("35 others"), "{page}");
        assert!(grid[22].starts_with("25 other directories"), "{page}");
    }
}
