//! Traces and metrics over OTLP, as the standard `OTEL_*` variables ask. Without them no SDK starts.
//!
//! Only the runtime's own spans go out, and no log event does, so nothing that is spoken can.

mod export;
mod handover;
pub mod metrics;
mod signal;
pub(crate) mod span;

use std::sync::OnceLock;

use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};

use self::export::Exporters;
pub use self::handover::Forwarder;
use self::handover::Handover;
use self::signal::Signal;
use crate::Home;

const SCOPE: &str = "vox";

static FORWARDER: OnceLock<Forwarder> = OnceLock::new();
static EXPORTERS: OnceLock<Exporters> = OnceLock::new();

/// For a program that must never wait for a collector, to call before it starts its log. Each
/// finished span goes to `forwarder`, which has another process [`deliver`] it.
pub fn hand_spans_to(forwarder: Forwarder) {
    let _ = FORWARDER.set(forwarder);
}

/// Exports a span that was given to a [`Forwarder`].
pub fn deliver(packed: &str) {
    if let Some((pid, span)) = handover::unpack(packed) {
        export::send_one(span, &export::resource("vox", pid));
    }
}

/// Sends what has not gone yet, waiting only a moment for a collector that is slow.
pub fn flush() {
    if let Some(exporters) = EXPORTERS.get() {
        exporters.flush();
    }
}

/// Returns the tracer, if spans are to be exported, and a sentence for each thing that is amiss.
pub(crate) fn start(home: &Home, program: &'static str) -> (Option<SdkTracer>, Vec<String>) {
    let mut complaints = Vec::new();
    let [traces, metrics] = [Signal::Traces, Signal::Metrics]
        .map(|signal| signal.is_wanted().map_err(|why| complaints.push(why)).unwrap_or(false));
    if let Some(forwarder) = FORWARDER.get() {
        let provider = traces.then(|| {
            SdkTracerProvider::builder()
                .with_resource(Resource::builder_empty().build())
                .with_span_processor(Handover { home: home.clone(), forwarder: *forwarder })
                .build()
        });
        // The daemon complains once, where this would with every hook.
        return (provider.map(|provider| provider.tracer(SCOPE)), Vec::new());
    }
    if !traces && !metrics {
        return (None, complaints);
    }
    let resource = export::resource(program, std::process::id());
    let exporters = Exporters::start(traces, metrics, &resource, &mut complaints)
        .map(|exporters| EXPORTERS.get_or_init(|| exporters));
    (exporters.and_then(|it| Some(it.traces.as_ref()?.tracer(SCOPE))), complaints)
}
