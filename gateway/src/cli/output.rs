//! How a command's result reaches the terminal, and its exit code.

use std::io::{self, Write};
use std::process::ExitCode;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::{Value, json};
use vox_proto::synth::ModelProgress;
use vox_runtime::Fault;

const USAGE: u8 = 2;

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// Print one JSON value on one line
    #[arg(long, global = true)]
    pub(super) json: bool,
    /// Print nothing but failures
    #[arg(short, long, global = true)]
    pub(super) quiet: bool,
    /// Log this command's steps to logs/vox.log
    #[arg(short, long, global = true)]
    pub(super) verbose: bool,
}

/// One result, for programs and for people.
pub(super) struct Reply {
    json: Value,
    text: String,
    /// For stderr.
    remarks: Vec<String>,
    failed: bool,
}

impl Reply {
    pub(super) fn new(result: &impl Serialize, text: impl Into<String>) -> Self {
        let json = serde_json::to_value(result)
            .unwrap_or_else(|error| json!({ "error": error.to_string() }));
        Self { json, text: text.into(), remarks: Vec::new(), failed: false }
    }

    /// For a command whose stdout belongs to a protocol.
    pub(super) fn nothing() -> Self {
        Self::new(&Value::Null, "")
    }

    pub(super) fn remark(mut self, remarks: impl IntoIterator<Item = String>) -> Self {
        self.remarks.extend(remarks);
        self
    }

    /// Adds the fields of `more` to the result, and `lines` to its text.
    pub(super) fn and(mut self, more: &impl Serialize, lines: &[String]) -> Self {
        if let (Some(fields), Value::Object(more)) = (self.json.as_object_mut(), json!(more)) {
            fields.extend(more);
        }
        self.text = [&[self.text], lines].concat().join("\n").trim_start().into();
        self
    }

    /// The result is printed as usual, and the exit code is 1.
    pub(super) fn failed_if(self, failed: bool) -> Self {
        Self { failed, ..self }
    }

    /// Adds an `error` to the result.
    pub(super) fn error(mut self, message: String) -> Self {
        if let Some(fields) = self.json.as_object_mut() {
            fields.insert("error".into(), message.clone().into());
        }
        self.remark([message]).failed_if(true)
    }
}

impl From<Fault> for Reply {
    fn from(fault: Fault) -> Self {
        Self::new(&json!({ "reason": fault.reason().name() }), "").error(fault.to_string())
    }
}

impl Output {
    /// A reader that has gone away, as `head` does, is no failure of ours.
    pub(super) fn print(self, reply: &Reply) -> ExitCode {
        let speaks = reply.failed || !self.quiet;
        if self.json && !reply.json.is_null() {
            let _ = writeln!(io::stdout(), "{}", reply.json);
        } else if speaks {
            if !reply.text.is_empty() {
                let _ = writeln!(io::stdout(), "{}", printable(reply.text.trim_end()));
            }
            for remark in &reply.remarks {
                warn(remark);
            }
        }
        if reply.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    pub(super) fn is_for_a_person(self) -> bool {
        !self.json && !self.quiet
    }

    /// News of work under way, for a person who is waiting.
    pub(super) fn note(self, remark: &str) {
        if self.is_for_a_person() {
            warn(remark);
        }
    }

    /// Shows downloads as a bar on a terminal, and as a line each elsewhere.
    pub(super) fn downloads(self) -> impl Fn(&ModelProgress) + Sync {
        let shown = std::sync::Mutex::new(None::<ProgressBar>);
        move |model| {
            let (Ok(mut shown), false) = (shown.lock(), self.json || self.quiet) else { return };
            // A model that was already whole is at its end from the first.
            if model.done_bytes == model.total_bytes {
                *shown = None;
                return;
            }
            shown.get_or_insert_with(|| bar(model)).set_position(model.done_bytes);
        }
    }
}

fn bar(model: &ModelProgress) -> ProgressBar {
    let bar = ProgressBar::new(model.total_bytes)
        .with_style(style("{msg} {wide_bar} {bytes}/{total_bytes} {eta}"))
        .with_message(format!("Downloading {}", printable(&model.name)));
    if bar.is_hidden() {
        warn(&format!("downloading {} ({})", model.name, megabytes(model.total_bytes)));
    }
    bar
}

pub(super) fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
}

pub(super) fn warn(remark: &str) {
    let _ = writeln!(io::stderr(), "vox: {}", printable(remark));
}

/// Prints help, or a usage error in the form that was asked for.
pub(super) fn usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() {
        let _ = error.print();
        return ExitCode::SUCCESS;
    }
    // The error quotes what was typed.
    let message = printable(&vox_redact::redact_message(&error.to_string()));
    let gist = message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    let _ = if std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json") {
        writeln!(io::stdout(), "{}", json!({ "error": gist, "reason": "USAGE" }))
    } else {
        write!(io::stderr(), "{message}")
    };
    ExitCode::from(USAGE)
}

/// Names from repos and agents must not drive the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| vox_redact::is_control(c) && c != '\n' && c != '\t', "\u{fffd}")
}

/// A local time of day, with the weekday unless it is today.
pub(super) fn clock(time: jiff::Timestamp) -> String {
    let zone = jiff::tz::TimeZone::system();
    let (local, today) = (zone.to_datetime(time), zone.to_datetime(jiff::Timestamp::now()).date());
    local.strftime(if local.date() == today { "%H:%M" } else { "%a %H:%M" }).to_string()
}

pub(super) fn local_time(time: jiff::Timestamp, format: &str) -> String {
    jiff::tz::TimeZone::system().to_datetime(time).strftime(format).to_string()
}

pub(super) fn counted(count: u32, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}

/// Rows with their columns lined up.
pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = rows.into_iter().collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max();
        if column + 1 == N { 0 } else { widest.unwrap_or_default().min(60) }
    });
    let line = |row: &[String; N]| {
        let cells: Vec<String> =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The same, or the sentence `none` if there are no rows.
pub(super) fn table_or<const N: usize>(
    none: &str,
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    Some(table(rows)).filter(|text| !text.is_empty()).unwrap_or_else(|| none.into())
}
