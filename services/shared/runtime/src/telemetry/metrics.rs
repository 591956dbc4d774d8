//! What the services measure. With no exporter, each of these does nothing.

use std::sync::OnceLock;
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::metrics::{Counter, Gauge, Histogram, Meter};

use crate::Reason;

const FIRST_SOUND_SECONDS: [f64; 11] = [0.025, 0.05, 0.1, 0.15, 0.25, 0.5, 1., 2.5, 5., 10., 30.];

static INSTRUMENTS: OnceLock<Meters> = OnceLock::new();

struct Meters {
    first_sound: Histogram<f64>,
    queue_depth: Gauge<u64>,
    underruns: Counter<u64>,
    cache_hits: Counter<u64>,
    cache_misses: Counter<u64>,
    vendor_errors: Counter<u64>,
}

pub(super) fn record_with(meter: &Meter) {
    let counter = |name, unit, description| {
        meter.u64_counter(name).with_unit(unit).with_description(description).build()
    };
    let _ = INSTRUMENTS.set(Meters {
        first_sound: meter
            .f64_histogram("vox.time_to_first_sound")
            .with_unit("s")
            .with_description("From a request to speak until it starts to sound")
            .with_boundaries(FIRST_SOUND_SECONDS.into())
            .build(),
        queue_depth: meter
            .u64_gauge("vox.queue.depth")
            .with_unit("{utterance}")
            .with_description("Utterances that wait for the speaker")
            .build(),
        underruns: counter("vox.underruns", "{underrun}", "Times that speech ran dry"),
        cache_hits: counter("vox.cache.hits", "{sentence}", "Sentences found in the cache"),
        cache_misses: counter("vox.cache.misses", "{sentence}", "Sentences not in the cache"),
        vendor_errors: counter("vox.vendor.errors", "{error}", "Sentences that a provider failed"),
    });
}

fn record(measure: impl FnOnce(&Meters)) {
    if let Some(instruments) = INSTRUMENTS.get() {
        measure(instruments);
    }
}

pub fn first_sound(provider: &str, after: Duration) {
    record(|all| all.first_sound.record(after.as_secs_f64(), &[provider_label(provider)]));
}

pub fn queue_depth(waiting: usize) {
    record(|all| all.queue_depth.record(waiting as u64, &[]));
}

pub fn underruns(count: u64) {
    record(|all| all.underruns.add(count, &[]));
}

pub fn cache_lookup(is_hit: bool) {
    record(|all| if is_hit { &all.cache_hits } else { &all.cache_misses }.add(1, &[]));
}

pub fn vendor_error(provider: &str, reason: Reason) {
    record(|all| {
        let labels = [provider_label(provider), KeyValue::new("reason", reason.name())];
        all.vendor_errors.add(1, &labels);
    });
}

fn provider_label(name: &str) -> KeyValue {
    KeyValue::new("provider", name.to_owned())
}
