//! Does what the policy decided, in order, so that a hush cannot overtake the speech before it.

mod retry;

use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::{mpsc, oneshot, watch};
use tracing::{Instrument, Span};
use vox_proto::playback::v1::playback_service_client::PlaybackServiceClient;
use vox_proto::playback::v1::{Chime, Delivery, HushRequest, Queueing};
use vox_proto::synth::v1::speak_request::Content;
use vox_proto::synth::v1::synth_service_client::SynthServiceClient;
use vox_proto::synth::v1::{SpeakRequest, SpeakResponse, Utterance, Voicing};
use vox_proto::time::to_wire;
use vox_runtime::{Context, Fault, Reason, Service};

use crate::absence::{Absence, Way};
use crate::coordinator::WeakHandle;
use crate::session::{Notice, Serial, Topic};

type News = tonic::Streaming<SpeakResponse>;
/// Where to send an utterance as it ended, if anyone wants to know. A failure sends nothing.
pub(crate) type Report = Option<oneshot::Sender<Utterance>>;

const MOST_WAITING: usize = 256;
/// The voice takes every core, so the hook that brought the news gets this long to leave first.
const HOOKS_HEAD_START: Duration = Duration::from_millis(12);

/// Where a session's sound goes, and in what voice.
#[derive(Clone, Default)]
pub(crate) struct Route {
    pub(crate) source: String,
    pub(crate) voicing: Voicing,
    pub(crate) playback: Way,
}

pub(crate) enum Announcement {
    Hush,
    /// A notice, when what it tells of happened, and what the coordinator knows it by if it comes back.
    Say(Notice, Timestamp, Serial, Report),
    /// The id of an agent's own utterance, and of the notice that stands by for it.
    Watch(String, Serial),
}

pub(crate) struct Announcer {
    announcements: mpsc::Sender<(Announcement, Route, Span)>,
    runner: Runner,
}

impl Announcer {
    /// Its task ends when it is dropped and the announcements that it was given are done.
    pub(crate) fn start(context: &Context, coordinator: WeakHandle) -> Self {
        let (announcements, mut waiting) =
            mpsc::channel::<(Announcement, Route, Span)>(MOST_WAITING);
        let (absence, failure) = (Absence::new(context), watch::Sender::new(None));
        let runner = Runner { context: context.clone(), coordinator, absence, failure };
        let own = runner.clone();
        context.spawn_essential("announcer", async move {
            while let Some((announcement, route, span)) = waiting.recv().await {
                own.run(announcement, route).instrument(span).await;
            }
        });
        Self { announcements, runner }
    }

    pub(crate) fn send(&self, announcement: Announcement, route: Route) {
        if self.announcements.try_send((announcement, route, Span::current())).is_err() {
            let full = format!(
                "A notice was lost, as the limit of {MOST_WAITING} waiting was reached. Run `vox doctor`."
            );
            self.runner.failure.send_replace(Some(Reason::QueueFull.because(full)));
        }
    }

    /// Why the latest notice did not reach the queue, or why notices are waiting for the speakers.
    pub(crate) fn failure(&self) -> Option<Fault> {
        self.runner.absence.any().or_else(|| self.runner.failure.borrow().clone())
    }

    pub(crate) fn is_away(&self, way: &Way) -> bool {
        self.runner.absence.of(way).is_some()
    }
}

#[derive(Clone)]
struct Runner {
    context: Context,
    coordinator: WeakHandle,
    absence: Absence,
    failure: watch::Sender<Option<Fault>>,
}

impl Runner {
    async fn run(&self, announcement: Announcement, route: Route) {
        let way = route.playback.clone();
        let is_away = self.absence.of(&way).is_some();
        match announcement {
            // If playback cannot be reached, nothing of this session's is sounding.
            Announcement::Hush if is_away => drop(self.drop_unqueued(route.source).await),
            Announcement::Hush => {
                drop(tokio::join!(self.drop_unqueued(route.source.clone()), self.hush(route)));
            }
            Announcement::Watch(id, serial) => {
                self.context.spawn_until_stopped(self.clone().watch(id, serial, route));
            }
            // Each try would take seconds, and those that waited behind it would be a backlog.
            Announcement::Say(.., serial, _) if is_away => self.hand_back(serial, way, false).await,
            Announcement::Say(notice, at, serial, report) => {
                let age = Timestamp::now().duration_since(at).unsigned_abs();
                if notice.words.is_some() && age < HOOKS_HEAD_START {
                    tokio::time::sleep(HOOKS_HEAD_START - age).await;
                }
                match self.say(request(notice, route.clone(), at)).await {
                    Ok(news) => {
                        self.failure.send_replace(None);
                        self.context
                            .spawn_until_stopped(self.clone().follow(news, serial, route, report));
                    }
                    Err(fault) => {
                        if !self.is_held_for(&fault, serial, &way, false).await {
                            tracing::warn!(
                                reason = fault.reason().name(),
                                "a notice was not heard: {fault}"
                            );
                            self.failure.send_replace(Some(fault));
                            self.context.spawn_until_stopped(self.clone().retry(serial, route));
                        }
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
            .hush(vox_proto::synth::v1::HushRequest { source })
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
        (mut first, mut news): (Option<Utterance>, News),
        serial: Serial,
        route: Route,
        mut report: Report,
    ) {
        let mut has_begun = false;
        loop {
            let update = if first.is_some() { Ok(first.take()) } else { next(&mut news).await };
            let utterance = match update {
                Ok(Some(utterance)) => utterance,
                Err(fault)
                    if self.is_held_for(&fault, serial, &route.playback, has_begun).await =>
                {
                    return;
                }
                Ok(None) | Err(_) => break,
            };
            if utterance.delivery() == Delivery::Playing {
                has_begun = true;
                self.coordinator.ask(move |coordinator| coordinator.has_begun(serial)).await;
            }
            let Some(is_settled) = is_settled(&utterance) else { continue };
            if let Some(report) = report.take() {
                let _ = report.send(utterance);
            }
            if !is_settled {
                break;
            }
            self.coordinator.ask(move |coordinator| coordinator.was_heard(serial)).await;
            return;
        }
        // A voice prompt that waits for this notice must not wait for the next try too.
        drop(report);
        self.retry(serial, route).await;
    }

    /// If `fault` means that the speakers are away, keeps the notice for their return.
    async fn is_held_for(&self, fault: &Fault, serial: Serial, way: &Way, has_begun: bool) -> bool {
        if !self.absence.explains(way, fault).await {
            return false;
        }
        if self.absence.of(way).is_none() {
            tracing::info!("notices are held until the speakers are back: {fault}");
            let runner = self.clone();
            // Any job makes the coordinator look at what it holds.
            let wake_coordinator = async move { runner.coordinator.ask(|_| {}).await };
            self.absence.begin(way.clone(), fault.clone(), wake_coordinator);
        }
        self.hand_back(serial, way.clone(), has_begun).await;
        true
    }

    async fn hand_back(&self, serial: Serial, way: Way, has_begun: bool) {
        self.coordinator
            .ask(move |coordinator| coordinator.hold_unheard(serial, way, has_begun))
            .await;
    }
}

/// Whether it was heard, or stopped by the user. `None` until it has ended.
fn is_settled(utterance: &Utterance) -> Option<bool> {
    match utterance.delivery() {
        Delivery::Unspecified | Delivery::Queued | Delivery::Playing => None,
        Delivery::Heard | Delivery::Cut | Delivery::Deduped => Some(true),
        Delivery::Dropped | Delivery::Failed => {
            Some(utterance.failure.as_ref().is_some_and(|why| why.reason == Reason::Hushed.name()))
        }
    }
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
    }
}
