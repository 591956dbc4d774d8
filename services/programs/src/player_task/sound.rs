//! One run of the player: a single ticket that runs from track into track until the player breaks it off.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::watch;
use vox_proto::playback::{Delivery, End, Outcome, Program, play_request::Step, ticket::Content};
use vox_proto::runtime::Endpoint;
use vox_runtime::{Context, Fault, Reason, blocking};

use super::{Handle, PlayerTask};
use crate::audio::Reader;
use crate::player::Track;
use crate::store;
use crate::ticket::{Ticket, damaged};

/// How long before a track ends the next is chosen. A later change of mind costs a short gap.
const CHOOSE_AHEAD: Duration = Duration::from_secs(2);
/// More than playback leaves unreported, so that the end of any track is seen to be reached.
const END_MARGIN: Duration = Duration::from_millis(120);
const MIN_DELAY: Duration = Duration::from_millis(200);
const MAX_DELAY: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct TrackFile {
    pub(super) track: Track,
    pub(super) folder: PathBuf,
    pub(super) file: String,
    pub(super) gain: f32,
    pub(super) is_spoken: bool,
}

pub(super) struct Sound {
    pub(super) run: u64,
    pub(super) context: Context,
    pub(super) player: Handle,
    pub(super) playback: Option<Endpoint>,
    pub(super) volume: watch::Receiver<u32>,
    /// How long the speaker has been missing, if it is.
    pub(super) delay: Option<Duration>,
}

impl Sound {
    pub(super) async fn run(mut self, track_file: TrackFile, from: Duration) {
        if let Some(delay) = self.delay {
            tokio::time::sleep((delay / 2).clamp(MIN_DELAY, MAX_DELAY)).await;
        }
        let reported = match self.play(track_file, from).await {
            Ok(()) => self.report(PlayerTask::ended).await,
            Err(fault) => self.report(|task| task.lost_speaker(fault)).await,
        };
        reported.ok();
    }

    /// Has the player task do `job`, unless this run is over by then.
    async fn report<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut PlayerTask) -> T + Send + 'static,
    ) -> Result<Option<T>, Fault> {
        let run = self.run;
        self.player.ask(move |task| task.is_current(run).then(|| job(task))).await
    }

    async fn play(&mut self, mut track_file: TrackFile, mut from: Duration) -> Result<(), Fault> {
        let mut reader = self.open(&track_file, from).await?;
        if reader.is_none() {
            return Ok(());
        }
        let playback = self.context.connect_afresh(self.playback.clone()).await?;
        let program = Program { spoken: track_file.is_spoken, volume: Some(*self.volume.borrow()) };
        let mut ticket = Ticket::take(playback, Content::Program(program)).await?;
        // On the ticket's clock: where the track being heard began, and where those sent will end.
        let (mut began, mut ends) = (Duration::ZERO, VecDeque::new());
        let mut is_last = false;
        loop {
            while let Some(open) = reader.take_if(|_| ticket.has_room()) {
                match ticket.feed(open).await {
                    Ok(more) => reader = more,
                    Err(fault) => self.skip(&track_file, fault).await?,
                }
                if reader.is_none() {
                    ends.push_back(ticket.sent);
                }
            }
            if ticket.sent.is_zero() {
                return self.found_empty(&track_file, from).await;
            }
            let is_joined = reader.is_some() || ends.len() > 1;
            match ends.front().copied().filter(|_| !is_last) {
                Some(end) if is_joined && ticket.heard + END_MARGIN >= end => {
                    self.report(PlayerTask::ended).await?;
                    (began, from) = (end, Duration::ZERO);
                    if ends.pop_front() == ends.front().copied() {
                        return self.found_empty(&track_file, from).await;
                    }
                    continue;
                }
                Some(end) if !is_joined && ticket.heard + CHOOSE_AHEAD >= end => {
                    match self.report(PlayerTask::promise).await?.flatten() {
                        Some(next) => {
                            (reader, track_file) = (self.open(&next, Duration::ZERO).await?, next)
                        }
                        None => {
                            is_last = true;
                            ticket.steps.send(Step::End(End::default())).await;
                        }
                    }
                    continue;
                }
                _ => {}
            }
            tokio::select! {
                news = ticket.next() => if let Some(outcome) = news? {
                    return verdict(outcome);
                },
                Ok(()) = self.volume.changed() => {
                    let volume = *self.volume.borrow();
                    ticket.steps.send(Step::Volume(volume)).await;
                }
            }
            if !ticket.heard.is_zero() {
                let (run, position) = (self.run, from + ticket.heard.saturating_sub(began));
                self.player.actor.mention(move |task| task.heard(run, position));
            }
        }
    }

    /// `None` if it is damaged, which the player task is then told.
    async fn open(&self, track_file: &TrackFile, from: Duration) -> Result<Option<Reader>, Fault> {
        let TrackFile { folder, file, gain, .. } = track_file.clone();
        let open = move || Reader::open(store::open(&folder, &file)?, from, gain);
        match blocking(move || open().map_err(damaged)).await {
            Ok(reader) => Ok(Some(reader)),
            Err(fault) => self.skip(track_file, fault).await.map(|()| None),
        }
    }

    /// To have no audio from the start is damage. From later on, it is just the end.
    async fn found_empty(&self, track_file: &TrackFile, from: Duration) -> Result<(), Fault> {
        if !from.is_zero() {
            return Ok(());
        }
        self.skip(track_file, damaged(std::io::Error::other("it holds no audio"))).await
    }

    async fn skip(&self, track_file: &TrackFile, why: Fault) -> Result<(), Fault> {
        let track = track_file.track.clone();
        self.report(move |task| task.found_damaged(track, &why)).await.map(drop)
    }
}

fn verdict(outcome: Outcome) -> Result<(), Fault> {
    match (outcome.delivery(), outcome.failure) {
        (Delivery::Heard, _) => Ok(()),
        (Delivery::Failed, Some(failure)) => Err(failure.into()),
        _ => Err(Reason::Superseded.because(
            "Another program took the speaker, or its owner stopped this one. \
             Run `vox music resume` to take it back.",
        )),
    }
}
