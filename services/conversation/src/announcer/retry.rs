//! Waits for a speaker that works, so that a notice that was not heard can be sent again.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use vox_proto::playback::v1::CheckDeviceRequest;
use vox_proto::playback::v1::playback_service_client::PlaybackServiceClient;
use vox_proto::synth::v1::synth_service_client::SynthServiceClient;
use vox_proto::synth::v1::{ListHistoryRequest, Utterance};
use vox_runtime::{Fault, Service};

use super::{Route, Runner, is_settled};
use crate::absence::Way;
use crate::session::Serial;

const SOONEST: Duration = Duration::from_secs(1);
const MOST_BETWEEN_CHECKS: Duration = Duration::from_secs(15);
/// Each try that fails is a line in the history, so they grow rare: about one in 17 minutes.
const MOST_DOUBLINGS: u32 = 10;
const DEVICE_CHECK_TIMEOUT: Duration = Duration::from_secs(10);

/// How many of a session's latest utterances are searched for one of its own.
const LATEST: u32 = 32;

impl Runner {
    /// Follows an utterance that the agent asked for, and retries the notice if that is not heard.
    pub(super) async fn watch(self, id: String, serial: Serial, route: Route) {
        while self
            .coordinator
            .ask(move |coordinator| coordinator.misses_of(serial))
            .await
            .flatten()
            .is_some()
        {
            match self
                .look_up(&id, &route)
                .await
                .map(|it| it.as_ref().map_or(Some(true), is_settled))
            {
                Ok(Some(true)) => {
                    self.coordinator.ask(move |coordinator| coordinator.was_heard(serial)).await;
                    return;
                }
                Ok(Some(false)) => return self.retry(serial, route).await,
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

    /// It ends as soon as the notice of `serial` is no longer wanted.
    pub(super) async fn retry(self, serial: Serial, mut route: Route) {
        let misses = || async {
            self.coordinator.ask(move |coordinator| coordinator.misses_of(serial)).await.flatten()
        };
        let Some(so_far) = misses().await else { return };
        let (missed, pause) = (Instant::now(), SOONEST * 2_u32.pow(so_far.min(MOST_DOUBLINGS)));
        // A box with no speaker may be linked to a laptop meanwhile.
        let playback = self.context.connect(Service::Playback, route.playback.as_ref()).await;
        if playback.is_ok_and(|playback| playback.endpoint().is_local()) {
            route.playback = None;
        }
        loop {
            sleep((missed.elapsed() / 10).clamp(SOONEST, MOST_BETWEEN_CHECKS)).await;
            if misses().await.is_none() {
                return;
            }
            if missed.elapsed() >= pause && self.check_speaker(route.playback.clone()).await.is_ok()
            {
                break;
            }
        }
        self.coordinator.ask(move |coordinator| coordinator.tell_again(Some(serial), &route)).await;
    }

    async fn check_speaker(&self, way: Way) -> Result<(), Fault> {
        let connection =
            self.context.connect_afresh(way).await?.with_deadline(DEVICE_CHECK_TIMEOUT);
        PlaybackServiceClient::new(connection).check_device(CheckDeviceRequest {}).await?;
        Ok(())
    }
}
