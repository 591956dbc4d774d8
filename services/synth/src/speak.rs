//! One Speak call, from its request to its outcome.

mod order;
mod packing;
mod reply;
mod request;
// They serve on a Unix socket.
#[cfg(test)]
#[cfg(unix)]
mod tests;
mod ticket;
mod unqueued;
mod voiced;

use std::sync::Arc;
use std::time::Duration;

use vox_audio::WordTimeline;
use vox_proto::playback::{
    Chime, Delivery, GetLastClipRequest, PlaybackServiceClient, Queueing, ticket::Content as Sound,
};
use vox_proto::synth::{SpeakRequest, SpeakResponse};
use vox_proto::time;
use vox_redact::Redactor;
use vox_runtime::{Caller, Connection, Fault, Reason, Replies, Service, blocking};

use crate::passage::{LONGEST_TEXT, words};
use crate::record::Record;
use crate::synth::Synth;
use crate::voice_chain::Fallback;
use crate::voice_request::{VoiceRequest, check_label};
pub(crate) use order::CallOrder;
use order::Place;
use reply::Reply;
use request::{Content, Request};
pub(crate) use unqueued::Unqueued;
use unqueued::{CallInfo, Entry};

/// Speech that has waited longer than this for a network must not sound when it comes back.
const FAR_TIMEOUT: Duration = Duration::from_secs(6);

/// Returns once the request is accepted or refused. The rest goes on in a task of its own.
pub(crate) async fn speak(
    synth: &Arc<Synth>,
    caller: Caller,
    request: SpeakRequest,
    redactor: Redactor,
) -> Result<Replies<SpeakResponse>, Fault> {
    caller.may_name(request.playback.as_ref())?;
    let (reply, answer) = Reply::new(caller);
    // Part of a label could hold part of a secret, so one that is too long is not kept at all.
    let source = check_label("source", &request.source).map_or("", |()| &request.source);
    let (unqueued, dropped) = synth.unqueued.join(CallInfo {
        party: reply.caller.party().clone(),
        source: source.into(),
        slot: request.queueing.as_ref().map(|it| it.slot.clone()).unwrap_or_default(),
    });
    let job = Job {
        unqueued: Some(unqueued),
        synth: synth.clone(),
        record: Record::new(reply.caller.party(), source, &redactor),
        redactor,
        reply,
        place: Some(synth.order.join()),
        is_voiced: false,
    };
    synth.context.spawn(job.run(request, dropped));
    answer.await
}

struct Job {
    synth: Arc<Synth>,
    reply: Reply,
    /// Its place among the calls that have yet to get a ticket.
    place: Option<Place>,
    /// Held until playback says that it has the ticket.
    unqueued: Option<Entry>,
    record: Record,
    redactor: Redactor,
    /// Whether this is new speech, and not a chime that was asked for or a replay.
    is_voiced: bool,
}

impl Job {
    async fn run(mut self, request: SpeakRequest, dropped: impl Future<Output = Fault>) {
        let is_notice = request.notice != 0;
        let (stopping, is_detached) = (self.synth.context.stopping().clone(), request.detach);
        let (hung_up, revoked) = (self.reply.hung_up(), self.reply.caller.revoked());
        let ended = tokio::select! {
            biased;
            () = stopping.cancelled() => Err(Service::Synth.stopping()),
            revoked = revoked => Err(revoked),
            why = dropped => Err(why),
            () = hung_up, if !is_detached => Err(Reason::Cancelled
                .because("The caller hung up. Set `detach` for speech that should go on.")),
            ended = self.sound(request) => ended,
        };
        (self.place, self.unqueued) = (None, None);
        let is_playing = self.record.delivery == Delivery::Playing;
        match ended {
            Ok(()) => {}
            Err(fault) if matches!(fault.reason(), Reason::Hushed | Reason::Superseded) => {
                self.reply.answer(Ok(()));
                self.record.end(Delivery::Dropped, fault);
            }
            Err(fault) if !self.reply.is_accepted() => return self.refuse(fault, is_notice).await,
            Err(why) if why.reason() != Reason::Cancelled => self.record.end(Delivery::Failed, why),
            Err(_) if is_playing => self.record.delivery = Delivery::Cut,
            Err(fault) => self.record.end(Delivery::Dropped, fault),
        }
        self.conclude().await;
        self.reply.tell(&self.record);
    }

    async fn refuse(mut self, fault: Fault, is_notice: bool) {
        // Nobody is watching a notice, so its refusal would otherwise be seen nowhere.
        if is_notice {
            self.record.end(Delivery::Failed, fault.clone());
            self.conclude().await;
        }
        self.reply.answer(Err(fault));
    }

    async fn conclude(&mut self) {
        let name = |fault: &Option<Fault>| fault.as_ref().map(|fault| fault.reason().name());
        let record = &self.record;
        tracing::info!(
            id = %record.id,
            delivery = record.delivery.as_str_name(),
            provider = record.provider,
            voice = record.voice,
            cached = record.is_cached,
            reason = name(&record.failure),
            fallback = name(&record.fallback),
            "an utterance ended"
        );
        self.note();
        self.synth.history.settle().await;
    }

    /// Brings the history and the status up to date.
    fn note(&self) {
        self.synth.history.note(&self.record);
        let has_sounded = self.record.delivery == Delivery::Playing || self.record.heard_bytes > 0;
        if self.is_voiced && (has_sounded || self.record.fallback.is_some()) {
            self.synth.note_fallback(self.record.fallback.clone());
        }
    }

    /// From here on, trouble is an outcome and no longer a refusal.
    fn accept(&mut self) {
        self.reply.answer(Ok(()));
        self.note();
    }

    async fn sound(&mut self, request: SpeakRequest) -> Result<(), Fault> {
        let (request, content) = Request::check(request, &self.redactor)?;
        let mode = if request.notice.is_some() { Fallback::Notice } else { Fallback::Exact };
        match content {
            Content::Text(text) => self.voice(&request, text, &request.wanted, mode).await,
            Content::Chime(chime) => self.chime(&request, chime).await,
            Content::Again => self.again(request).await,
        }
    }

    async fn chime(&mut self, request: &Request, chime: Chime) -> Result<(), Fault> {
        self.record.chime = chime;
        self.record.name_voice("", "", &self.redactor);
        let playback = self.connect(request).await;
        let ticket = request.ticket(Sound::Chime(chime.into()));
        self.play(playback, ticket, None, WordTimeline::default()).await
    }

    async fn again(&mut self, mut request: Request) -> Result<(), Fault> {
        let never = Some(time::to_wire(Duration::ZERO));
        request.queueing = Queueing { once: never, ..request.queueing };
        let playback = self.connect(&request).await;
        let last = async {
            let mut playback = PlaybackServiceClient::new(playback.clone()?);
            Ok(playback.get_last_clip(GetLastClipRequest {}).await?)
        };
        let last = last.await.map(tonic::Response::into_inner).inspect_err(|fault: &Fault| {
            if fault.reason() != Reason::NothingToRepeat {
                self.accept();
            }
        })?;
        let clip = last.clip.unwrap_or_default();
        if last.replay == 0 {
            let (provider, voice) = (Some(clip.provider), Some(clip.voice));
            let wanted = VoiceRequest { provider, voice, ..request.wanted.for_stand_in(None) };
            return self.voice(&request, clip.text, &wanted, Fallback::Notice).await;
        }
        // Any client of playback may have written a clip's text.
        let redactor = self.redactor.clone();
        let text = blocking(move || Ok(redactor.redact(&clip.text).into_owned())).await?;
        self.record.text = text[..text.floor_char_boundary(LONGEST_TEXT)].into();
        self.record.name_voice(&clip.provider, &clip.voice, &self.redactor);
        let length = last.length.map(time::from_wire).unwrap_or_default();
        let ends = words(&self.record.text).map(|word| word.end);
        let marks = WordTimeline::estimated(ends, self.record.text.len(), length);
        self.play(playback, request.ticket(Sound::Replay(last.replay)), None, marks).await
    }

    fn connect(&self, request: &Request) -> impl Future<Output = Playback> + use<> {
        let (context, given) = (self.synth.context.clone(), request.playback.clone());
        let view = self.reply.caller.view();
        async move {
            let connection = context.connect(Service::Playback, given.as_ref()).await?;
            let connection = connection.on_behalf_of(&view);
            let is_far = connection.endpoint().is_far();
            Ok(if is_far { connection.with_deadline(FAR_TIMEOUT) } else { connection })
        }
    }
}

/// The way to playback, or why there is none. That becomes an outcome once a ticket is due.
type Playback = Result<Connection, Fault>;
