//! An utterance as people and programs see it.

use serde::Serialize;
use vox_proto::playback::{self as playback, Chime};
use vox_proto::runtime::Failure;
use vox_proto::synth as wire;
use vox_proto::time::{from_timestamp, from_wire};
use vox_redact::Redactor;
use vox_runtime::{Fault, Reason, Source};

use super::filled;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Delivery {
    Queued,
    Playing,
    Heard,
    Cut,
    Deduped,
    Dropped,
    Failed,
}

impl Delivery {
    pub(crate) fn is_final(self) -> bool {
        !matches!(self, Self::Queued | Self::Playing)
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Utterance {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) text_complete: bool,
    pub(crate) delivery: Delivery,
    pub(crate) heard_text: String,
    pub(super) provider: Option<String>,
    pub(super) voice: Option<String>,
    cached: bool,
    pub(crate) project: Option<String>,
    session: Option<String>,
    pub(crate) time: Option<jiff::Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) chime: Option<&'static str>,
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
    /// What went wrong, if it failed.
    pub(crate) fn failure(&self) -> Option<Fault> {
        let failure = Failure { reason: self.reason.clone()?, message: self.detail.clone()? };
        (self.delivery == Delivery::Failed).then(|| failure.into())
    }
}

impl From<wire::Utterance> for Utterance {
    fn from(wire: wire::Utterance) -> Self {
        let delivery = match wire.delivery() {
            playback::Delivery::Unspecified | playback::Delivery::Queued => Delivery::Queued,
            playback::Delivery::Playing => Delivery::Playing,
            playback::Delivery::Heard => Delivery::Heard,
            playback::Delivery::Cut => Delivery::Cut,
            playback::Delivery::Deduped => Delivery::Deduped,
            playback::Delivery::Dropped => Delivery::Dropped,
            playback::Delivery::Failed => Delivery::Failed,
        };
        let chime = match wire.chime() {
            Chime::Unspecified => None,
            Chime::Done => Some("done"),
            Chime::NeedsYou => Some("needs-you"),
            Chime::Error => Some("error"),
            Chime::Working => Some("working"),
        };
        let source = Source::from_label(&wire.source);
        let (reason, detail) =
            wire.failure.map(|failure| (failure.reason, failure.message)).unzip();
        Self {
            id: wire.id,
            text: wire.text,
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
            duplicate: wire.duplicate.map(|duplicate| Duplicate {
                deduped: true,
                original_played_at: duplicate
                    .original_time
                    .and_then(from_timestamp)
                    .unwrap_or_default()
                    .as_duration()
                    .as_secs_f64(),
                ttl_seconds_remaining: from_wire(duplicate.remaining.unwrap_or_default())
                    .as_secs_f64(),
            }),
        }
    }
}

/// What becomes of speech in a shell that is muted.
pub(super) fn muted(text: &str, redactor: &Redactor) -> Utterance {
    let why = Reason::Muted.because("VOX_MUTE is set in this shell. Unset it to be heard.");
    kept_from_synth(text, playback::Delivery::Dropped, why, redactor)
}

/// What becomes of an agent's speech during a snooze or the quiet hours.
pub(super) fn held(text: &str, redactor: &Redactor) -> Utterance {
    let why =
        "The user has asked for quiet, so this will be said when that ends. Do not repeat it.";
    kept_from_synth(text, playback::Delivery::Queued, Reason::Held.because(why), redactor)
}

fn kept_from_synth(
    text: &str,
    delivery: playback::Delivery,
    why: Fault,
    redactor: &Redactor,
) -> Utterance {
    Utterance::from(wire::Utterance {
        text: redactor.redact(text).into(),
        text_complete: true,
        delivery: delivery.into(),
        failure: Some(why.into()),
        ..wire::Utterance::default()
    })
}
