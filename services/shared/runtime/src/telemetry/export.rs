//! The OTLP exporters. They have threads of their own, so a slow collector holds up nothing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use opentelemetry::metrics::MeterProvider;
use opentelemetry::{Key, KeyValue};
use opentelemetry_otlp::{ExporterBuildError, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::metrics::data::ResourceMetrics;
use opentelemetry_sdk::metrics::exporter::PushMetricExporter;
use opentelemetry_sdk::metrics::{SdkMeterProvider, Temporality};
use opentelemetry_sdk::trace::{SdkTracerProvider, SpanData, SpanExporter};
use tokio::runtime::{Builder, Runtime};
use tonic::transport::ClientTlsConfig;

use super::{SCOPE, Signal, metrics};
use crate::VERSION;

const TO_FLUSH: Duration = Duration::from_secs(2);
const TO_SEND_ONE: Duration = Duration::from_secs(3);

pub(super) struct Exporters {
    pub(super) traces: Option<SdkTracerProvider>,
    metrics: Option<SdkMeterProvider>,
    /// Drives their connections, and outlasts the services' runtime for the last flush.
    runtime: Runtime,
}

impl Exporters {
    pub(super) fn start(
        traces: bool,
        metrics: bool,
        resource: &Resource,
        complaints: &mut Vec<String>,
    ) -> Option<Self> {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().ok()?;
        let entered = runtime.enter();
        let mut complain = |signal: Signal, why: ExporterBuildError| {
            complaints
                .push(format!("No {signal} are exported ({why}). Check the OTEL_ variables."));
        };
        let traces = traces.then(|| tracer_provider(resource));
        let traces = traces.and_then(|it| it.map_err(|why| complain(Signal::Traces, why)).ok());
        let metrics = metrics.then(|| meter_provider(resource));
        let metrics = metrics.and_then(|it| it.map_err(|why| complain(Signal::Metrics, why)).ok());
        drop(entered);
        Some(Self { traces, metrics, runtime })
    }

    pub(super) fn flush(&'static self) {
        let traces = self.runtime.spawn_blocking(|| self.traces.as_ref().map(|it| it.shutdown()));
        let metrics = self.runtime.spawn_blocking(|| self.metrics.as_ref().map(|it| it.shutdown()));
        let both = futures::future::join(traces, metrics);
        drop(self.runtime.block_on(async { tokio::time::timeout(TO_FLUSH, both).await }));
    }
}

fn tracer_provider(resource: &Resource) -> Result<SdkTracerProvider, ExporterBuildError> {
    let exporter = Reporting::new(Signal::Traces, span_exporter()?);
    let provider = SdkTracerProvider::builder().with_resource(resource.clone());
    Ok(provider.with_batch_exporter(exporter).build())
}

fn meter_provider(resource: &Resource) -> Result<SdkMeterProvider, ExporterBuildError> {
    let exporter = opentelemetry_otlp::MetricExporter::builder().with_tonic();
    let exporter =
        Reporting::new(Signal::Metrics, with_system_roots(Signal::Metrics, exporter).build()?);
    let provider = SdkMeterProvider::builder().with_resource(resource.clone());
    let provider = provider.with_periodic_exporter(exporter).build();
    metrics::record_with(&provider.meter(SCOPE));
    Ok(provider)
}

fn span_exporter() -> Result<opentelemetry_otlp::SpanExporter, ExporterBuildError> {
    with_system_roots(Signal::Traces, opentelemetry_otlp::SpanExporter::builder().with_tonic())
        .build()
}

/// Left to itself, the exporter trusts no certificate at all.
fn with_system_roots<B: WithTonicConfig>(signal: Signal, exporter: B) -> B {
    if signal.is_plaintext() {
        return exporter;
    }
    exporter.with_tls_config(ClientTlsConfig::new().with_native_roots())
}

/// Whoever calls this has nobody to tell of a failure. The daemon logs its own.
pub(super) fn send_one(span: SpanData, resource: &Resource) {
    let Ok(runtime) = Builder::new_current_thread().enable_all().build() else { return };
    runtime.block_on(async {
        let Ok(mut exporter) = span_exporter() else { return };
        exporter.set_resource(resource);
        drop(tokio::time::timeout(TO_SEND_ONE, exporter.export(vec![span])).await);
    });
    runtime.shutdown_background();
}

/// Describes a process. What the variables say of it comes first.
pub(super) fn resource(program: &'static str, pid: u32) -> Resource {
    let given = Resource::builder().build().get(&Key::new("service.name"));
    let name = given.filter(|name| !name.as_str().starts_with("unknown_service"));
    Resource::builder()
        .with_service_name(name.unwrap_or(program.into()))
        .with_attributes([
            KeyValue::new("service.version", VERSION),
            KeyValue::new("service.instance.id", uuid::Uuid::new_v4().to_string()),
            KeyValue::new("process.pid", i64::from(pid)),
        ])
        .build()
}

/// Logs the first failure of each run of them.
#[derive(Debug)]
struct Reporting<E> {
    signal: Signal,
    exporter: E,
    is_failing: AtomicBool,
}

impl<E> Reporting<E> {
    fn new(signal: Signal, exporter: E) -> Self {
        Self { signal, exporter, is_failing: AtomicBool::new(false) }
    }

    fn report(&self, outcome: OTelSdkResult) -> OTelSdkResult {
        let was_failing = self.is_failing.swap(outcome.is_err(), Ordering::Relaxed);
        if let (Err(why), false) = (&outcome, was_failing) {
            tracing::warn!(
                "The collector is not taking {} ({why}). Check that the OTLP endpoint is its gRPC port, usually 4317.",
                self.signal
            );
        }
        outcome
    }
}

impl<E: SpanExporter> SpanExporter for Reporting<E> {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.report(self.exporter.export(batch).await)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}

impl<E: PushMetricExporter> PushMetricExporter for Reporting<E> {
    async fn export(&self, metrics: &ResourceMetrics) -> OTelSdkResult {
        self.report(self.exporter.export(metrics).await)
    }

    fn force_flush(&self) -> OTelSdkResult {
        self.exporter.force_flush()
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.exporter.shutdown_with_timeout(timeout)
    }

    fn temporality(&self) -> Temporality {
        self.exporter.temporality()
    }
}
