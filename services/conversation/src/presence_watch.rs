//! Follows where the user is, as the machine with the speakers sees it.

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout};
use vox_proto::playback::{DesktopServiceClient, Presence, WatchPresenceRequest};
use vox_runtime::{Context, Fault};

use crate::inbox::Input;
use crate::notice::Speakers;
use crate::outage::Outage;

const FIRST_TIMEOUT: Duration = Duration::from_millis(1500);
/// A playback that restarts in a meeting must not seem to end it.
const STILL_BELIEVED: Duration = Duration::from_secs(8);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(5);

pub(crate) struct PresenceWatch {
    wanted: watch::Sender<Option<Speakers>>,
    latest: watch::Sender<Presence>,
    runtime: Handle,
}

impl PresenceWatch {
    pub(crate) fn start(context: &Context, outage: Outage, inputs: mpsc::Sender<Input>) -> Self {
        let ((wanted, mut asked), latest) = (watch::channel(None), watch::Sender::default());
        let follower =
            Follower { context: context.clone(), latest: latest.clone(), outage, inputs };
        context.spawn_until_stopped(async move {
            loop {
                let speakers = asked.borrow_and_update().clone();
                tokio::select! {
                    biased;
                    changed = asked.changed() => if changed.is_err() { return },
                    () = follower.follow(speakers) => {}
                }
            }
        });
        Self { wanted, latest, runtime: Handle::current() }
    }

    /// With `None` it stops, and costs nothing.
    pub(crate) fn follow(&self, speakers: Option<Speakers>) {
        if speakers.is_none() {
            self.latest.send_replace(Presence::Unspecified);
        }
        self.wanted.send_if_modified(|wanted| std::mem::replace(wanted, speakers) != *wanted);
    }

    /// Blocks for the first reading, so that a session's first notice is not spoken into a meeting.
    pub(crate) fn wait_until_known(&self) {
        if self.wanted.borrow().is_none() || self.now() != Presence::Unspecified {
            return;
        }
        let mut latest = self.latest.subscribe();
        let known = async {
            timeout(FIRST_TIMEOUT, latest.wait_for(|it| *it != Presence::Unspecified)).await.is_ok()
        };
        if !self.runtime.block_on(known) {
            self.latest.send_replace(Presence::AtDesk);
        }
    }

    pub(crate) fn now(&self) -> Presence {
        *self.latest.borrow()
    }
}

struct Follower {
    context: Context,
    latest: watch::Sender<Presence>,
    outage: Outage,
    inputs: mpsc::Sender<Input>,
}

impl Follower {
    async fn follow(&self, speakers: Option<Speakers>) {
        let Some(speakers) = speakers else {
            self.latest.send_replace(Presence::Unspecified);
            return std::future::pending().await;
        };
        let (mut lost, mut delay) = (Instant::now(), FIRST_RETRY);
        loop {
            let mut has_worked = false;
            let ended = self.read(speakers.clone(), &mut has_worked).await;
            if has_worked {
                (lost, delay) = (Instant::now(), FIRST_RETRY);
            }
            // A need that has been heard sends nothing more that could find the laptop shut.
            if let Err(fault) = ended
                && lost.elapsed() > STILL_BELIEVED
                && !self.outage.is_of(&speakers)
                && self.outage.note(&speakers, &fault, &self.inputs).await
            {
                drop(self.inputs.send(Input::Tick).await);
            }
            if lost.elapsed() > STILL_BELIEVED || *self.latest.borrow() == Presence::Unspecified {
                self.tell(Presence::AtDesk).await;
            }
            sleep(delay).await;
            delay = (2 * delay).min(LONGEST_RETRY);
        }
    }

    async fn read(&self, speakers: Speakers, has_worked: &mut bool) -> Result<(), Fault> {
        let mut desktop = DesktopServiceClient::new(self.context.connect_afresh(speakers).await?);
        let mut readings = desktop.watch_presence(WatchPresenceRequest {}).await?.into_inner();
        while let Some(reading) = readings.message().await? {
            *has_worked = true;
            self.tell(reading.presence().max(Presence::AtDesk)).await;
        }
        Ok(())
    }

    async fn tell(&self, presence: Presence) {
        if self.latest.send_replace(presence) != presence {
            tracing::debug!(presence = presence.as_str_name(), "the user's presence has changed");
            drop(self.inputs.send(Input::Tick).await);
        }
    }
}
