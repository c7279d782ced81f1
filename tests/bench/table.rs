//! Prints each result as a Markdown table row as soon as it is measured.

use std::time::Duration;

/// The required relation between our time and the baseline's.
#[derive(Clone, Copy)]
pub enum Target {
    /// Our time is at most this multiple of the baseline's.
    MaxRatio(f64),
    /// Our speedup over the baseline is at least this factor.
    MinSpeedup(f64),
    /// Our time is below this limit, regardless of the baseline's.
    MaxTime(Duration),
    /// No target; the ratio is informational.
    None,
}

pub struct Table(());

impl Table {
    pub fn print_header(area: &str) -> Self {
        println!(
            "\n## {area}\n\n| Benchmark | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|"
        );
        Self(())
    }

    /// Prints our time for `label`, compared with `baseline`.
    pub fn print_row(
        &mut self,
        label: &str,
        ours: Duration,
        baseline: (&str, Duration),
        target: Target,
    ) {
        let (name, theirs) = baseline;
        let time_ratio = ours.as_secs_f64() / theirs.as_secs_f64();
        let ratio = if time_ratio < 1.0 {
            format!("{:.1}x as fast", 1.0 / time_ratio)
        } else {
            format!("{time_ratio:.2}x as long")
        };
        let format_status = |met: bool| if met { "met" } else { "**missed**" };
        let target = match target {
            Target::MaxRatio(max) => {
                format!("at most {max}x: {}", format_status(time_ratio <= max))
            }
            Target::MinSpeedup(min) => {
                format!("{min}x as fast: {}", format_status(time_ratio * min <= 1.0))
            }
            Target::MaxTime(max) => format!("under {max:?}: {}", format_status(ours < max)),
            Target::None => String::new(),
        };
        println!(
            "| {label} | {} | {name}, {} | {ratio} | {target} |",
            format_duration(ours),
            format_duration(theirs)
        );
    }

    /// Prints a measurement that has no baseline, such as a size.
    pub fn print_measurement(&mut self, label: &str, ours: &str, target: &str) {
        println!("| {label} | {ours} | | | {target} |");
    }
}

/// Formats `time` with three significant figures.
pub fn format_duration(time: Duration) -> String {
    let nanos = time.as_nanos() as f64;
    let leading = nanos / 1000_f64.powi((nanos.max(1.0).log10() / 3.0) as i32);
    let decimals = usize::from(leading < 100.0) + usize::from(leading < 10.0);
    format!("{time:.decimals$?}")
}
