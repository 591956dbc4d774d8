//! An utterance as people and programs see it.

use serde::Serialize;
use vox_proto::playback::Delivery;
use vox_proto::runtime::Failure;
use vox_proto::synth as wire;
use vox_proto::time::{from_timestamp, from_wire};
use vox_redact::Redactor;
use vox_runtime::{Fault, Reason, Source};

use super::{as_word, filled, word};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Utterance {
    pub(crate) id: String,
    pub(crate) text: String,
    /// What the words tell of, as it was written.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) written: String,
    pub(crate) text_complete: bool,
    #[serde(serialize_with = "as_word")]
    pub(crate) delivery: Delivery,
    pub(crate) heard_text: String,
    pub(super) provider: Option<String>,
    pub(super) voice: Option<String>,
    cached: bool,
    pub(crate) project: Option<String>,
    pub(super) session: Option<String>,
    pub(crate) time: Option<jiff::Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) chime: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    /// What the reason means, and what to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) detail: Option<String>,
    /// Why another voice, or a chime, stood in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fallback: Option<String>,
    #[serde(flatten)]
    duplicate: Option<Duplicate>,
}

/// punt-vox's names.
#[derive(Clone, Debug, Serialize)]
struct Duplicate {
    deduped: bool,
    /// Seconds since 1970.
    original_played_at: f64,
    ttl_seconds_remaining: f64,
}

impl Utterance {
    pub(crate) fn is_final(&self) -> bool {
        !matches!(self.delivery, Delivery::Queued | Delivery::Playing)
    }

    /// What went wrong, if it failed.
    pub(crate) fn failure(&self) -> Option<Fault> {
        let failure = Failure { reason: self.reason.clone()?, message: self.detail.clone()? };
        (self.delivery == Delivery::Failed).then(|| failure.into())
    }
}

impl From<wire::Utterance> for Utterance {
    fn from(wire: wire::Utterance) -> Self {
        let delivery = filled(wire.delivery()).unwrap_or(Delivery::Queued);
        let chime = filled(wire.chime()).map(|chime| word(chime).replace('_', "-"));
        let source = Source::from_label(&wire.source);
        let (reason, detail) = wire.failure.map(|it| (it.reason, it.message)).unzip();
        let duplicate = wire.duplicate.map(|it| {
            let played = it.original_time.and_then(from_timestamp).unwrap_or_default();
            Duplicate {
                deduped: true,
                original_played_at: played.as_duration().as_secs_f64(),
                ttl_seconds_remaining: from_wire(it.remaining.unwrap_or_default()).as_secs_f64(),
            }
        });
        Self {
            id: wire.id,
            text: wire.text,
            written: wire.written,
            text_complete: wire.text_complete,
            delivery,
            heard_text: wire.heard_text,
            provider: filled(wire.provider),
            voice: filled(wire.voice),
            cached: wire.cached,
            project: filled(source.project),
            session: filled(source.session),
            time: wire.create_time.and_then(from_timestamp),
            chime,
            reason,
            detail,
            fallback: wire.fallback.map(|failure| failure.message),
            duplicate,
        }
    }
}

/// What becomes of speech in a shell that is muted.
pub(super) fn muted(text: &str, redactor: &Redactor) -> Utterance {
    let why = Reason::Muted.because("VOX_MUTE is set in this shell. Unset it to be heard.");
    unsent(text, Delivery::Dropped, why, redactor)
}

/// What becomes of an agent's speech while notices are held.
pub(super) fn held(text: &str, redactor: &Redactor) -> Utterance {
    let why = "The user wants quiet, so this will be said when that ends. Do not repeat it.";
    unsent(text, Delivery::Queued, Reason::Held.because(why), redactor)
}

fn unsent(text: &str, delivery: Delivery, why: Fault, redactor: &Redactor) -> Utterance {
    Utterance::from(wire::Utterance {
        text: redactor.redact(text).into(),
        text_complete: true,
        delivery: delivery.into(),
        failure: Some(why.into()),
        ..wire::Utterance::default()
    })
}
