//! One log for every process, and the trace that ties their lines together.

mod file;

use std::sync::atomic::{AtomicBool, Ordering};

use tracing::{Level, Metadata, Span};
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::layer::SubscriberExt;
use vox_settings::keys::LogLevel;

use crate::Home;
use crate::telemetry::{self, span};

static DEBUG: AtomicBool = AtomicBool::new(false);

/// Sends this process's log to `logs/vox.log`, which is not touched until there is a line.
pub fn init(home: &Home, program: &'static str, level: LogLevel) {
    set_debug(level == LogLevel::Debug);
    let file = file::LogFile::new(home.clone(), program);
    let (tracer, complaints) = telemetry::start(home, program);
    let lines = tracing_subscriber::fmt::layer().without_time().with_target(false);
    let subscriber = tracing_subscriber::registry()
        .with(filter_fn(is_logged))
        .with(tracer.map(span::exporting_layer))
        .with(lines.with_writer(std::sync::Arc::new(file)));
    // A second call changes the level and nothing else.
    let _ = tracing::subscriber::set_global_default(subscriber);
    complaints.iter().for_each(|complaint| tracing::warn!("{complaint}"));
}

/// A span that begins a trace, for one run of a command.
pub fn command_span(name: &str) -> Span {
    let command =
        tracing::info_span!(target: span::TARGET, "command", name, trace = tracing::field::Empty);
    span::join_trace(&command, &format!("vox {name}"), opentelemetry::Context::new());
    command
}

pub(crate) fn is_debug() -> bool {
    DEBUG.load(Ordering::Relaxed)
}

pub(crate) fn set_debug(debug: bool) {
    if DEBUG.swap(debug, Ordering::Relaxed) != debug {
        tracing::callsite::rebuild_interest_cache();
    }
}

/// Libraries log headers and bodies when asked for detail, so they are never asked.
fn is_logged(line: &Metadata<'_>) -> bool {
    let most = match (line.target().starts_with("vox"), is_debug()) {
        (false, _) => Level::WARN,
        (true, false) => Level::INFO,
        (true, true) => Level::DEBUG,
    };
    *line.level() <= most
}
