//! The waiting and listening that the inbox asks for. Each task ends in an input for it.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, timeout};
use vox_commands::{Commands, Said};
use vox_listening::{Assurance, Claim, Listener, Options};
use vox_proto::conversation::SpokenKind;
use vox_proto::playback::{
    self as playback, CheckDeviceRequest, GetStatusRequest, PlaybackServiceClient,
};
use vox_proto::synth::{ListHistoryRequest, SynthServiceClient, Utterance};
use vox_runtime::{Context, Fault, Service};
use vox_settings::keys;

use crate::announcer::ending_of;
use crate::answering::{Outcome, Script, Step, ended_by, squeezed, step_of};
use crate::inbox::{Input, Progress, Task};
use crate::notice::{Route, Serial, Speakers};

const SOONEST: Duration = Duration::from_secs(1);
const MOST_BETWEEN_CHECKS: Duration = Duration::from_secs(15);
/// Each try that fails is a line in the history, so they grow rare: about one in 17 minutes.
const MOST_DOUBLINGS: u32 = 10;
const DEVICE_CHECK_TIMEOUT: Duration = Duration::from_secs(10);
/// How many of a session's latest utterances are searched for one of its own.
const LATEST: u32 = 32;
/// Beyond the time to begin. Talk in the room must not keep the microphone, and all notices, for minutes.
const LONGEST_ANSWER: Duration = Duration::from_secs(30);
/// Longer than the gap between another's question and its listening.
const LULL: Duration = Duration::from_secs(2);
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub(crate) struct Tasks {
    pub(crate) context: Context,
    pub(crate) listener: Listener,
    pub(crate) commands: Commands,
    pub(crate) inputs: mpsc::Sender<Input>,
}

impl Tasks {
    pub(crate) async fn run(self, serial: Serial, task: Task) -> Input {
        match task {
            Task::Follow(id, route) => {
                let ending = self.follow(&id, &route).await;
                Input::Notice(serial, route, ending)
            }
            Task::AwaitSpeaker { misses, route } => {
                Input::SpeakerWorks(serial, self.await_speaker(misses, route).await)
            }
            Task::Listen(asked) => Input::Listened(serial, self.listen(*asked).await),
            Task::AwaitLull(speakers) => match self.await_lull(speakers).await {
                Ok(()) => Input::Lull(serial),
                Err(_) => Input::Listened(serial, Step::Over(Outcome::Left)),
            },
        }
    }

    async fn follow(&self, id: &str, route: &Route) -> Progress {
        loop {
            let found = self.look_up(id, route).await;
            match found.map(|it| it.map_or(Some(Progress::Settled(None)), ending_of)) {
                Ok(Some(ending)) => return ending,
                Ok(None) | Err(_) => sleep(SOONEST).await,
            }
        }
    }

    async fn look_up(&self, id: &str, route: &Route) -> Result<Option<Utterance>, Fault> {
        let mut synth = SynthServiceClient::new(self.context.connect(Service::Synth, None).await?);
        let request = ListHistoryRequest { limit: LATEST, source: route.source.clone() };
        let mut latest = synth.list_history(request).await?.into_inner();
        while let Some(entry) = latest.message().await? {
            if let Some(utterance) = entry.utterance.filter(|it| it.id == id) {
                return Ok(Some(utterance));
            }
        }
        Ok(None)
    }

    async fn await_speaker(&self, misses: u32, mut route: Route) -> Route {
        let (missed, pause) = (Instant::now(), SOONEST * 2_u32.pow(misses.min(MOST_DOUBLINGS)));
        // A box with no speaker may be linked to a laptop meanwhile.
        let playback = self.context.connect(Service::Playback, route.playback.as_ref()).await;
        if playback.is_ok_and(|playback| playback.endpoint().is_local()) {
            route.playback = None;
        }
        loop {
            sleep((missed.elapsed() / 10).clamp(SOONEST, MOST_BETWEEN_CHECKS)).await;
            if missed.elapsed() >= pause && self.check_speaker(route.playback.clone()).await.is_ok()
            {
                return route;
            }
        }
    }

    async fn check_speaker(&self, speakers: Speakers) -> Result<(), Fault> {
        let connection =
            self.context.connect_afresh(speakers).await?.with_deadline(DEVICE_CHECK_TIMEOUT);
        PlaybackServiceClient::new(connection).check_device(CheckDeviceRequest {}).await?;
        Ok(())
    }

    async fn listen(&self, (script, claim, options): (Script, Claim, Options)) -> Step {
        let seconds = self.context.settings().await.get(&keys::LISTEN_SECONDS);
        let to_begin = Duration::from_secs(seconds.into());
        let longest =
            if script == Script::Reply { Duration::MAX } else { to_begin + LONGEST_ANSWER };
        let (source, playback) = (claim.source.clone(), claim.playback.clone());
        let heard = async {
            let listening = self.listener.listen(claim, options).await?;
            Ok(step_of(listening.utterance(to_begin).await?, &script))
        };
        let step = timeout(longest, heard)
            .await
            .map_or(Step::Over(Outcome::Doubt), |it| it.unwrap_or_else(ended_by));
        let kind = if script == Script::Reply { SpokenKind::Prompt } else { SpokenKind::Answer };
        if step == Step::Unclear {
            self.listener.spoken.note(kind, &source, "", &Assurance::default()).await;
        }
        let Step::Said(words, assurance) = &step else { return step };
        let said =
            Said { words: words.clone(), assurance: assurance.clone(), may_be_an_echo: false };
        let is_a_command = !script.expected().iter().any(|it| squeezed(it) == squeezed(words))
            && self.commands.takes_over(said, script == Script::Reply, &source, playback).await;
        if is_a_command {
            return Step::Over(Outcome::Left);
        }
        self.listener.spoken.note(kind, &source, words, assurance).await;
        step
    }

    /// The one that came between may be on another box, so only playback can tell when it is done.
    async fn await_lull(&self, speakers: Speakers) -> Result<(), Fault> {
        let connection = self.context.connect(Service::Playback, speakers.as_ref()).await?;
        let (mut playback, mut since) = (PlaybackServiceClient::new(connection), Instant::now());
        while since.elapsed() < LULL {
            sleep(BETWEEN_LOOKS).await;
            let status = playback.get_status(GetStatusRequest {}).await?.into_inner();
            let mut holders = status.microphone_holders.iter();
            let is_held = holders.any(|holder| holder.claim() != playback::Claim::Background);
            if status.playing || status.waiting > 0 || is_held {
                since = Instant::now();
            }
        }
        Ok(())
    }
}
