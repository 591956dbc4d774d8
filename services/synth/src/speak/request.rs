//! A Speak request, checked.

use std::time::Duration;

use vox_proto::playback::{Chime, Queueing, Ticket, ticket};
use vox_proto::runtime::Endpoint;
use vox_proto::synth::{SpeakRequest, speak_request};
use vox_redact::Redactor;
use vox_runtime::{Fault, Reason, limits};

use crate::voice_request::{VoiceRequest, check_label};

const LONGEST_PAUSE: Duration = Duration::from_secs(10);

pub(super) enum Content {
    Text(String),
    Chime(Chime),
    Again,
}

pub(super) struct Request {
    pub(super) wanted: VoiceRequest,
    pub(super) queueing: Queueing,
    pub(super) playback: Option<Endpoint>,
    pub(super) notice: Option<Chime>,
    pub(super) pause: Duration,
    pub(super) written: String,
    source: String,
}

impl Request {
    pub(super) fn check(
        request: SpeakRequest,
        redactor: &Redactor,
    ) -> Result<(Self, Content), Fault> {
        let content = match request.content {
            Some(speak_request::Content::Text(text)) => {
                limits::check_text(text.len())?;
                Content::Text(text)
            }
            Some(speak_request::Content::Chime(number)) => Content::Chime(chime(number)?),
            Some(speak_request::Content::Again(_)) => Content::Again,
            None => {
                return Err(Reason::BadRequest
                    .because("There is nothing to sound. Give `text`, `chime` or `again`."));
            }
        };
        let queueing = request.queueing.unwrap_or_default();
        check_label("source", &request.source)?;
        check_label("slot", &queueing.slot)?;
        let pause = Duration::try_from(request.pause_before.unwrap_or_default()).ok();
        let pause = pause.filter(|pause| *pause <= LONGEST_PAUSE).ok_or_else(|| {
            Reason::BadRequest.because("`pause_before` is out of range. Give 0 to 10 s.")
        })?;
        let checked = Self {
            wanted: VoiceRequest::new(request.voicing.unwrap_or_default(), redactor)?,
            queueing,
            playback: request.playback,
            notice: (request.notice != 0).then(|| chime(request.notice)).transpose()?,
            pause,
            written: request.written,
            source: request.source,
        };
        Ok((checked, content))
    }

    /// The chime that plays when no voice could say a word, if any does.
    pub(super) fn chime_for(&self, why: &Fault) -> Option<Chime> {
        self.notice.or((why.reason() == Reason::UnreadableScript).then_some(Chime::NeedsYou))
    }

    pub(super) fn ticket(&self, content: ticket::Content) -> Ticket {
        let queueing = Some(self.queueing.clone());
        Ticket { source: self.source.clone(), queueing, content: Some(content) }
    }
}

fn chime(number: i32) -> Result<Chime, Fault> {
    Chime::try_from(number).ok().filter(|chime| *chime != Chime::Unspecified).ok_or_else(|| {
        Reason::BadRequest.because(format!(
            "There is no chime {number}. Give CHIME_DONE, CHIME_NEEDS_YOU or CHIME_ERROR."
        ))
    })
}
