//! What is known of one utterance.

use std::sync::Arc;
use std::time::SystemTime;

use vox_proto::playback::{Chime, Delivery, Duplicate};
use vox_proto::synth::Utterance;
use vox_redact::Redactor;
use vox_runtime::Fault;

use crate::narration::Credits;
use crate::provider::Profile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct UtteranceId(pub(crate) u64);

impl std::fmt::Display for UtteranceId {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:016x}", self.0)
    }
}

/// An [`Utterance`] that is cheap to copy however long its text. It holds no secret.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    pub(crate) id: UtteranceId,
    pub(crate) created: SystemTime,
    pub(crate) source: String,
    pub(crate) text: Arc<str>,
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
    pub(crate) fn new(source: &str, redactor: &Redactor) -> Self {
        Self {
            id: UtteranceId(fastrand::u64(..)),
            created: SystemTime::now(),
            source: redactor.redact(source).into_owned(),
            text: "".into(),
            heard_bytes: 0,
            delivery: Delivery::Queued,
            provider: String::new(),
            voice: String::new(),
            is_cached: false,
            chime: Chime::Unspecified,
            failure: None,
            fallback: None,
            duplicate: None,
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        !matches!(self.delivery, Delivery::Queued | Delivery::Playing)
    }

    pub(crate) fn fail(&mut self, why: Fault) {
        (self.delivery, self.failure) = (Delivery::Failed, Some(why));
    }

    pub(crate) fn name_voice(&mut self, provider: &str, voice: &str, redactor: &Redactor) {
        self.provider = redactor.redact(provider).into_owned();
        self.voice = redactor.redact(voice).into_owned();
    }

    pub(crate) fn credit(&mut self, credits: Credits, redactor: &Redactor) {
        if let Some(Profile { provider, name, .. }) = &credits.voice {
            self.name_voice(provider, name, redactor);
        }
        (self.is_cached, self.fallback) = (credits.is_cached, credits.fallback);
    }

    pub(crate) fn to_wire(&self) -> Utterance {
        Utterance {
            id: self.id.to_string(),
            text: self.text.as_ref().into(),
            // A request carries its text whole.
            text_complete: true,
            delivery: self.delivery.into(),
            heard_text: self.text.get(..self.heard_bytes).unwrap_or_default().into(),
            provider: self.provider.clone(),
            voice: self.voice.clone(),
            cached: self.is_cached,
            source: self.source.clone(),
            create_time: Some(self.created.into()),
            failure: self.failure.clone().map(Into::into),
            fallback: self.fallback.clone().map(Into::into),
            chime: self.chime.into(),
            duplicate: self.duplicate,
        }
    }
}
