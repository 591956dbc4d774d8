//! Medians, targets and the table.

use std::time::Duration;

/// How many times a figure is taken, unless it says otherwise.
pub(crate) const RUNS: usize = 11;

/// The results of one measurement, least first.
pub(crate) struct Samples {
    values: Vec<f64>,
    unit: &'static str,
}

impl Samples {
    pub(crate) fn new(unit: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        Self { values, unit }
    }

    /// Calls `measure` with the number of each run.
    pub(crate) fn timed(measure: impl FnMut(usize) -> Duration) -> Self {
        Self::new("ms", (0..RUNS).map(measure).map(|time| time.as_secs_f64() * 1000.0))
    }

    pub(crate) fn median(&self) -> f64 {
        self.values[self.values.len() / 2]
    }

    /// A row that only informs.
    pub(crate) fn row(&self, what: &str) -> Row {
        let (median, unit) = (self.median(), self.unit);
        let range = match self.values[..] {
            [least, .., most] => format!("{least:.1} to {most:.1}"),
            _ => String::new(),
        };
        let digits = if unit.starts_with('%') && median < 1.0 { 3 } else { 1 };
        Row {
            cells: [what.into(), format!("{median:.digits$} {unit}"), range, String::new()],
            met: None,
        }
    }

    /// A row whose median has to be at most `limit`, for the reason in `basis`.
    pub(crate) fn at_most(&self, what: &str, limit: f64, basis: &str) -> Row {
        let mut row = self.row(what);
        row.cells[3] = format!("{limit:.1} {}: {basis}", self.unit);
        Row { met: Some(self.median() <= limit), ..row }
    }
}

pub(crate) struct Row {
    cells: [String; 4],
    met: Option<bool>,
}

impl Row {
    pub(crate) fn is_met(&self) -> bool {
        self.met != Some(false)
    }
}

/// As Markdown, ready for docs/benchmarks.md.
pub(crate) fn print(rows: &[Row]) {
    println!("| Figure | Median | Range | Target, at most | Result |\n|---|---|---|---|---|");
    for row in rows {
        let result = row.met.map_or("", |met| if met { "met" } else { "MISSED" });
        println!("| {} | {result} |", row.cells.join(" | "));
    }
}
