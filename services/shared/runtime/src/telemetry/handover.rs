//! A command's span, packed for another process of the same build to export.

use std::time::{Duration, SystemTime};

use opentelemetry::trace::{SpanContext, SpanId, SpanKind, Status, TraceFlags, TraceId};
use opentelemetry::{Context, InstrumentationScope};
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{Span, SpanData, SpanProcessor};
use serde::{Deserialize, Serialize};

use super::SCOPE;
use crate::Home;

/// Takes a packed span, and returns without waiting for anything.
pub type Forwarder = fn(&Home, &str);

pub(super) struct Handover {
    pub(super) home: Home,
    pub(super) forwarder: Forwarder,
}

#[derive(Serialize, Deserialize)]
struct PackedSpan {
    pid: u32,
    name: String,
    trace: [u8; 16],
    span: [u8; 8],
    parent: [u8; 8],
    start: SystemTime,
    end: SystemTime,
}

impl std::fmt::Debug for Handover {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Handover")
    }
}

impl SpanProcessor for Handover {
    fn on_start(&self, _: &mut Span, _: &Context) {}

    fn on_end(&self, span: SpanData) {
        let packed = PackedSpan {
            pid: std::process::id(),
            name: span.name.into(),
            trace: span.span_context.trace_id().to_bytes(),
            span: span.span_context.span_id().to_bytes(),
            parent: span.parent_span_id.to_bytes(),
            start: span.start_time,
            end: span.end_time,
        };
        if let Ok(packed) = serde_json::to_string(&packed) {
            (self.forwarder)(&self.home, &packed);
        }
    }

    fn force_flush(&self) -> OTelSdkResult {
        Ok(())
    }

    fn shutdown_with_timeout(&self, _: Duration) -> OTelSdkResult {
        Ok(())
    }
}

/// The span, and the process that it ran in.
pub(super) fn unpack(packed: &str) -> Option<(u32, SpanData)> {
    let packed: PackedSpan = serde_json::from_str(packed).ok()?;
    let (trace, span) = (TraceId::from_bytes(packed.trace), SpanId::from_bytes(packed.span));
    let span = SpanData {
        span_context: SpanContext::new(trace, span, TraceFlags::SAMPLED, false, Default::default()),
        parent_span_id: SpanId::from_bytes(packed.parent),
        parent_span_is_remote: false,
        span_kind: SpanKind::Internal,
        name: packed.name.into(),
        start_time: packed.start,
        end_time: packed.end,
        attributes: Vec::new(),
        dropped_attributes_count: 0,
        events: Default::default(),
        links: Default::default(),
        status: Status::Unset,
        instrumentation_scope: InstrumentationScope::builder(SCOPE).build(),
    };
    Some((packed.pid, span))
}
