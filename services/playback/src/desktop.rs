//! `DesktopService`, and what playback does for the desktop by itself.

mod banners;
mod players;
mod presence;
mod sensor;

use tokio::sync::watch;
use tonic::{Request, Response};
use vox_proto::playback::{self as wire, DesktopService};
use vox_runtime::{Answer, Caller, Context, Replies, Scope, Service};

use self::banners::Banners;
use self::sensor::Sensor;
use crate::engine::{Doing, Handle};

pub(crate) struct Desktop {
    context: Context,
    sensor: Sensor,
    banners: Banners,
}

impl Desktop {
    pub(crate) fn start(context: &Context, engine: Handle, doing: watch::Receiver<Doing>) -> Self {
        let sensor = Sensor::start(context);
        context.spawn_until_stopped(mind_meetings(sensor.clone(), engine, doing.clone()));
        context.spawn(players::mind(context.clone(), doing, sensor.clone()));
        Self { context: context.clone(), sensor, banners: Banners::default() }
    }
}

/// Tells the engine of a meeting, for as long as it has anything that one would stop.
async fn mind_meetings(sensor: Sensor, engine: Handle, mut doing: watch::Receiver<Doing>) {
    while doing.wait_for(|it| it.minds_meetings).await.is_ok() {
        let (mut readings, mut was_on) = (sensor.watch(), None);
        loop {
            let reading = tokio::select! {
                Some(reading) = readings.next() => reading,
                _ = doing.wait_for(|it| !it.minds_meetings) => break,
            };
            let is_on = !reading.recorders.is_empty();
            let has_begun = was_on.replace(is_on) == Some(false) && is_on;
            drop(engine.tell(move |engine| engine.set_meeting(is_on, has_begun)).await);
        }
        drop(engine.tell(|engine| engine.set_meeting(false, false)).await);
    }
}

#[tonic::async_trait]
impl DesktopService for Desktop {
    type WatchPresenceStream = Replies<wire::WatchPresenceResponse>;
    type ShowBannerStream = Replies<wire::ShowBannerResponse>;

    async fn watch_presence(
        &self,
        request: Request<wire::WatchPresenceRequest>,
    ) -> Answer<Self::WatchPresenceStream> {
        let (caller, mut readings) = (Caller::of(&request)?, self.sensor.watch());
        let sees_all = caller.has(Scope::Admin);
        Ok(Response::new(Service::Playback.reply(&self.context, caller, 1, async move |to| {
            let mut told = None;
            while let Some(reading) = readings.next().await {
                let state = wire::WatchPresenceResponse {
                    presence: reading.presence,
                    ..Default::default()
                };
                let shown = if sees_all { reading } else { state };
                if told.replace(shown.clone()) != told {
                    to.send(shown).await;
                }
            }
            Ok(())
        })))
    }

    async fn show_banner(
        &self,
        request: Request<wire::ShowBannerRequest>,
    ) -> Answer<Self::ShowBannerStream> {
        let caller = Caller::of(&request)?;
        let banner = self.banners.admit(request.into_inner(), caller.party())?;
        let context = self.context.clone();
        Ok(Response::new(
            Service::Playback.reply(&self.context, caller, 1, |to| banner.show(context, to)),
        ))
    }
}
