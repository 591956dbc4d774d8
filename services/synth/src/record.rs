//! What is known of one utterance.

use std::sync::Arc;

use jiff::Timestamp;
use vox_proto::playback::{Chime, Delivery, Duplicate};
use vox_proto::synth::Utterance;
use vox_redact::Redactor;
use vox_runtime::{Caller, Fault, Party, Scope};

use crate::narration::Attribution;
use crate::provider::Profile;

/// In bytes.
const LONGEST_WRITTEN: usize = 4000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct UtteranceId(pub(crate) u64);

impl std::fmt::Display for UtteranceId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

/// An [`Utterance`] that is cheap to copy however long its text. It holds no secret.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Record {
    pub(crate) id: UtteranceId,
    pub(crate) created: Timestamp,
    /// Its label. A box's name is on a line of its own before that.
    pub(crate) source: String,
    pub(crate) text: Arc<str>,
    /// For the eye. Empty if it is the same.
    pub(crate) written: Arc<str>,
    pub(crate) heard_bytes: usize,
    pub(crate) delivery: Delivery,
    pub(crate) provider: String,
    pub(crate) voice: String,
    pub(crate) is_cached: bool,
    pub(crate) chime: Chime,
    pub(crate) failure: Option<Fault>,
    pub(crate) fallback: Option<Fault>,
    pub(crate) duplicate: Option<Duplicate>,
}

impl Record {
    /// For what `party` asks for under the label `source`.
    pub(crate) fn new(party: &Party, source: &str, redactor: &Redactor) -> Self {
        let mut source = redactor.redact(source).into_owned();
        if !party.is_owner() || source.contains('\n') {
            source = format!("{party}\n{source}");
        }
        let (id, created) = (UtteranceId(fastrand::u64(..)), Timestamp::now());
        Self { id, created, source, delivery: Delivery::Queued, ..Self::default() }
    }

    pub(crate) fn party_and_label(&self) -> (Party, &str) {
        let (party, label) = self.source.split_once('\n').unwrap_or(("", &self.source));
        (Party::named(party), label)
    }

    pub(crate) fn is_over(&self) -> bool {
        !matches!(self.delivery, Delivery::Queued | Delivery::Playing)
    }

    pub(crate) fn end(&mut self, delivery: Delivery, why: Fault) {
        (self.delivery, self.failure) = (delivery, Some(why));
    }

    /// It is cut only after its secrets have gone, so that none is left as a stump.
    pub(crate) fn keep_written(&mut self, written: &str, redactor: &Redactor) {
        let start = &written[..written.floor_char_boundary(4 * LONGEST_WRITTEN)];
        let written = vox_speakable::without_secrets(start.trim(), redactor);
        if written != *self.text {
            self.written = written[..written.floor_char_boundary(LONGEST_WRITTEN)].into();
        }
    }

    pub(crate) fn name_voice(&mut self, provider: &str, voice: &str, redactor: &Redactor) {
        self.provider = redactor.redact(provider).into_owned();
        self.voice = redactor.redact(voice).into_owned();
    }

    pub(crate) fn attribute(&mut self, attribution: Attribution, redactor: &Redactor) {
        if let Some(Profile { provider, name, .. }) = &attribution.voice {
            self.name_voice(provider, name, redactor);
        }
        (self.is_cached, self.fallback) = (attribution.is_cached, attribution.fallback);
    }

    /// The record as `caller` may know it. Another box's label ends in that box's name.
    pub(crate) fn shown_to(&self, caller: &Caller) -> Utterance {
        let (party, label) = self.party_and_label();
        let is_plain = party == *caller.party() || party.is_owner();
        let mut utterance = Utterance {
            id: self.id.to_string(),
            text: self.text.as_ref().into(),
            // A request carries its text whole.
            text_complete: true,
            delivery: self.delivery.into(),
            heard_text: self.text.get(..self.heard_bytes).unwrap_or_default().into(),
            provider: self.provider.clone(),
            voice: self.voice.clone(),
            // It would tell a box that another has said the same words.
            cached: self.is_cached && caller.has(Scope::Admin),
            source: if is_plain { label.into() } else { format!("{label} ({party})") },
            create_time: Some(vox_proto::time::to_timestamp(self.created)),
            failure: self.failure.clone().map(Into::into),
            fallback: self.fallback.clone().map(Into::into),
            chime: self.chime.into(),
            duplicate: self.duplicate,
            written: self.written.as_ref().into(),
        };
        caller.hide_paths(&mut utterance.failure);
        caller.hide_paths(&mut utterance.fallback);
        utterance
    }
}
