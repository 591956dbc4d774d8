//! Sends notices and hushes in order, so that a hush cannot overtake the speech before it.

use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{mpsc, watch};
use tracing::{Instrument, Span};
use vox_proto::playback::{Chime, Delivery, HushRequest, PlaybackServiceClient, Queueing};
use vox_proto::synth::{
    PrepareOpeningsRequest, SpeakRequest, SpeakResponse, SynthServiceClient, Utterance, Voicing,
    speak_request::Content,
};
use vox_proto::time::to_wire;
use vox_runtime::{Context, Fault, Link, Reason, Service};

use crate::inbox::{Input, Progress};
use crate::notice::{Notice, Route, Serial, Speakers, Topic};
use crate::outage::{self, Outage};
use crate::wording;

type News = tonic::Streaming<SpeakResponse>;

const MOST_WAITING: usize = 256;
/// The voice takes every core, so the hook that brought the news gets this long to leave first.
const HOOKS_HEAD_START: Duration = Duration::from_millis(12);

enum Announcement {
    Hush,
    /// A notice, and when what it tells of happened.
    Say(Serial, Notice, Timestamp),
}

pub(crate) struct Announcer {
    announcements: mpsc::Sender<(Announcement, Route, Span)>,
    runner: Runner,
}

impl Announcer {
    /// Its task ends when it is dropped and the announcements that it was given are done.
    pub(crate) fn start(context: &Context, outage: Outage, inputs: mpsc::Sender<Input>) -> Self {
        let (announcements, mut waiting) =
            mpsc::channel::<(Announcement, Route, Span)>(MOST_WAITING);
        let failure = watch::Sender::new(None);
        let runner = Runner { context: context.clone(), inputs, outage, failure };
        let own = runner.clone();
        context.spawn_essential("announcer", async move {
            while let Some((announcement, route, span)) = waiting.recv().await {
                own.run(announcement, route).instrument(span).await;
            }
        });
        Self { announcements, runner }
    }

    pub(crate) fn hush(&self, route: Route) {
        self.send(Announcement::Hush, route);
    }

    /// Nothing waits for it, and if it fails a notice only starts later.
    pub(crate) fn prepare_openings(&self, texts: Vec<String>, voicing: Voicing) {
        let context = self.runner.context.clone();
        self.runner.context.spawn_until_stopped(async move {
            tokio::time::sleep(HOOKS_HEAD_START).await;
            let Ok(synth) = context.connect(Service::Synth, None).await else { return };
            let request = PrepareOpeningsRequest { texts, voicing: Some(voicing) };
            drop(SynthServiceClient::new(synth).prepare_openings(request).await);
        });
    }

    /// It blocks.
    pub(crate) fn say(
        &self,
        serial: Serial,
        mut notice: Notice,
        happened: Timestamp,
        mut route: Route,
    ) {
        let home = self.runner.context.home();
        if std::mem::take(&mut route.is_old) {
            route.playback = Link::afresh(route.playback, home);
        }
        if let Some(name) = outage::name_among_others(&route.playback, home) {
            notice.words =
                notice.words.map(|words| format!("From {}. {words}", wording::name(&name)));
        }
        self.send(Announcement::Say(serial, notice, happened), route);
    }

    fn send(&self, announcement: Announcement, route: Route) {
        if self.announcements.try_send((announcement, route, Span::current())).is_err() {
            let full = format!(
                "A notice was lost, as the limit of {MOST_WAITING} waiting was reached. Run `vox doctor`."
            );
            self.runner.failure.send_replace(Some(Reason::QueueFull.because(full)));
        }
    }

    /// Why the latest notice did not reach the queue, or why notices are waiting for the speakers.
    pub(crate) fn failure(&self) -> Option<Fault> {
        self.runner
            .outage
            .any()
            .map(|(_, why)| why)
            .or_else(|| self.runner.failure.borrow().clone())
    }

    pub(crate) fn away(&self) -> Option<Speakers> {
        self.runner.outage.any().map(|(speakers, _)| speakers)
    }
}

#[derive(Clone)]
struct Runner {
    context: Context,
    inputs: mpsc::Sender<Input>,
    outage: Outage,
    failure: watch::Sender<Option<Fault>>,
}

impl Runner {
    async fn run(&self, announcement: Announcement, route: Route) {
        let is_away = self.outage.is_of(&route.playback);
        match announcement {
            // If playback cannot be reached, nothing of this session's is sounding.
            Announcement::Hush if is_away => drop(self.drop_unqueued(route.source).await),
            Announcement::Hush => {
                drop(tokio::join!(self.drop_unqueued(route.source.clone()), self.hush(route)));
            }
            // Each try would take seconds, and those that waited behind it would be a backlog.
            Announcement::Say(serial, ..) if is_away => {
                self.report(serial, &route, Progress::SpeakersAway { has_begun: false }).await;
            }
            Announcement::Say(serial, notice, happened) => {
                let age = Timestamp::now().duration_since(happened).unsigned_abs();
                if notice.words.is_some() && !route.has_opening && age < HOOKS_HEAD_START {
                    tokio::time::sleep(HOOKS_HEAD_START - age).await;
                }
                match self.say(request(notice, route.clone(), happened)).await {
                    Ok(news) => {
                        self.failure.send_replace(None);
                        self.context.spawn_until_stopped(self.clone().follow(news, serial, route));
                    }
                    Err(fault) => {
                        let progress = self.after(&fault, &route.playback, false).await;
                        if matches!(progress, Progress::Missed(_)) {
                            tracing::warn!(
                                reason = fault.reason().name(),
                                "a notice was not heard: {fault}"
                            );
                            self.failure.send_replace(Some(fault));
                        }
                        self.report(serial, &route, progress).await;
                    }
                }
            }
        }
    }

    async fn hush(&self, route: Route) -> Result<(), Fault> {
        let connection = self.context.connect(Service::Playback, route.playback.as_ref()).await?;
        PlaybackServiceClient::new(connection.with_deadline(Duration::from_secs(2)))
            .hush(HushRequest { source: route.source, program: false })
            .await?;
        Ok(())
    }

    /// Speech that waits for a download or a vendor is not in playback's queue yet.
    async fn drop_unqueued(&self, source: String) -> Result<(), Fault> {
        let synth = self.context.connect(Service::Synth, None).await?;
        SynthServiceClient::new(synth.with_deadline(Duration::from_secs(1)))
            .hush(vox_proto::synth::HushRequest { source })
            .await?;
        Ok(())
    }

    /// Returns once it is queued or waits for its vendor, with that news and what is still to come.
    async fn say(&self, mut request: SpeakRequest) -> Result<(Option<Utterance>, News), Fault> {
        let synth = self.context.connect(Service::Synth, None).await?;
        request.playback.take_if(|_| !synth.endpoint().is_owners());
        let mut news = SynthServiceClient::new(synth).speak(request).await?.into_inner();
        Ok((next(&mut news).await?, news))
    }

    async fn follow(
        self,
        (first, mut news): (Option<Utterance>, News),
        serial: Serial,
        route: Route,
    ) {
        let (mut update, mut has_begun) = (Ok(first), false);
        let ending = loop {
            let utterance = match update {
                Ok(Some(utterance)) => utterance,
                Ok(None) => break Progress::Missed(None),
                Err(fault) => break self.after(&fault, &route.playback, has_begun).await,
            };
            if utterance.delivery() == Delivery::Playing {
                has_begun = true;
                self.report(serial, &route, Progress::Begun).await;
            }
            match ending_of(utterance) {
                Some(ending) => break ending,
                None => update = next(&mut news).await,
            }
        };
        self.report(serial, &route, ending).await;
    }

    /// What `fault` means for a notice. If the speakers are away, their return is watched for.
    async fn after(&self, fault: &Fault, speakers: &Speakers, has_begun: bool) -> Progress {
        match self.outage.note(speakers, fault, &self.inputs).await {
            true => Progress::SpeakersAway { has_begun },
            false => Progress::Missed(None),
        }
    }

    async fn report(&self, serial: Serial, route: &Route, progress: Progress) {
        drop(self.inputs.send(Input::Notice(serial, route.clone(), progress)).await);
    }
}

/// `None` until it has ended.
pub(crate) fn ending_of(utterance: Utterance) -> Option<Progress> {
    let was_hushed =
        utterance.failure.as_ref().is_some_and(|why| why.reason == Reason::Hushed.name());
    let ending = match utterance.delivery() {
        Delivery::Unspecified | Delivery::Queued | Delivery::Playing => return None,
        Delivery::Dropped | Delivery::Failed if !was_hushed => Progress::Missed,
        _ => Progress::Settled,
    };
    Some(ending(Some(utterance.into())))
}

/// The utterance's next state, with a failure as an error.
async fn next(news: &mut News) -> Result<Option<Utterance>, Fault> {
    let Some(update) = news.message().await? else { return Ok(None) };
    let utterance = update.utterance.unwrap_or_default();
    match (utterance.delivery(), &utterance.failure) {
        (Delivery::Failed, Some(why)) => Err(why.clone().into()),
        _ => Ok(Some(utterance)),
    }
}

fn request(notice: Notice, route: Route, at: Timestamp) -> SpeakRequest {
    let chime = match notice.topic {
        Topic::Need => Chime::NeedsYou,
        Topic::Failure => Chime::Error,
        Topic::Done | Topic::Chatter => Chime::Done,
    };
    let fresh_for = notice.topic.fresh_for().unsigned_abs();
    let age = Duration::try_from(Timestamp::now().duration_since(at)).unwrap_or_default();
    // Chatter has a slot of its own, so that it never takes the place of real news.
    let slot = format!(
        "{} {}",
        if notice.topic == Topic::Chatter { "chatter" } else { "notice" },
        route.source
    );
    SpeakRequest {
        content: Some(notice.words.map_or(Content::Chime(chime.into()), Content::Text)),
        voicing: Some(route.voicing),
        source: route.source,
        queueing: Some(Queueing {
            urgent: notice.topic.is_pressing(),
            slot,
            max_wait: Some(to_wire(fresh_for.saturating_sub(age))),
            // The policy has found a need to be new, even if its words are those of the last.
            once: notice.topic.is_pressing().then(|| to_wire(Duration::ZERO)),
        }),
        detach: true,
        playback: route.playback,
        notice: chime.into(),
        pause_before: None,
        written: route.written,
    }
}
