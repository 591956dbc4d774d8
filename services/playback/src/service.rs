//! The gRPC face.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use futures::StreamExt;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Streaming};
use vox_proto::playback::{self as wire, PlaybackService, capture_request, play_request::Step};
use vox_runtime::{Answer, Caller, Context, Fault, Reason, Replies, Scope};

use crate::call::Call;
use crate::capture::{self, Capture};
use crate::engine::Handle;
use crate::microphone::{Holder, HolderId, HolderInbox};
use crate::outcome::{Stop, shutting_down};
use crate::queue::TicketId;
use crate::speaker::Preferences;
use crate::ticket::Ticket;
use crate::track::TicketEvent;

pub(crate) struct Playback {
    context: Context,
    engine: Handle,
    next_ticket: AtomicU64,
    next_holder: AtomicU64,
}

impl Playback {
    pub(crate) fn new(context: Context, engine: Handle) -> Self {
        Self { context, engine, next_ticket: 1.into(), next_holder: 1.into() }
    }

    async fn preferences(&self) -> Preferences {
        Preferences::from(&*self.context.settings().await)
    }

    async fn hold(
        &self,
        hold: wire::Hold,
        silence: bool,
        caller: &Caller,
    ) -> Result<(HolderId, HolderInbox), Fault> {
        let id = HolderId(self.next_holder.fetch_add(1, Ordering::Relaxed));
        let from = Some(caller.party().box_name()).filter(|name| !name.is_empty());
        tracing::info!(from, claim = hold.claim().as_str_name(), "microphone asked for");
        let (mut holder, inbox) = Holder::new(id, caller.party().clone(), hold);
        holder.wants_silence = silence;
        let preferences = self.preferences().await;
        self.engine.ask(|engine| engine.hold(holder, preferences, Instant::now())).await??;
        Ok((id, inbox))
    }
}

#[tonic::async_trait]
impl PlaybackService for Playback {
    type PlayStream = Replies<wire::PlayResponse>;
    type CaptureStream = Replies<wire::CaptureResponse>;

    async fn play(
        &self,
        request: Request<Streaming<wire::PlayRequest>>,
    ) -> Answer<Self::PlayStream> {
        let caller = Caller::of(&request)?;
        let mut requests = request.into_inner();
        let first = self.context.stopping().run_until_cancelled(requests.message()).await;
        let Some(Step::Ticket(ticket)) = first.ok_or_else(shutting_down)??.and_then(|r| r.step)
        else {
            return Err(Reason::BadRequest.because("Send a ticket first.").into());
        };
        let ticket = Ticket::check(ticket, &caller)?;
        let preferences = self.preferences().await;

        let id = TicketId(self.next_ticket.fetch_add(1, Ordering::Relaxed));
        let (reporter, news) = watch::channel(TicketEvent::default());
        self.engine
            .tell(move |engine| engine.take(id, ticket, preferences, reporter, Instant::now()))
            .await?;
        let engine = self.engine.clone();
        let call = Call { id, caller, engine, news, hung_up: CancellationToken::new() };
        let responses = call.responses().boxed();
        self.context.spawn(call.follow(requests));
        Ok(Response::new(responses))
    }

    async fn hush(&self, request: Request<wire::HushRequest>) -> Answer<wire::HushResponse> {
        let caller = Caller::of(&request)?;
        let wire::HushRequest { source, program } = request.into_inner();
        let hushed = if program {
            caller.require(Scope::Admin, "Stopping another player's program")?;
            self.engine.ask(|engine| engine.queue.stop_program(Stop::Hushed)).await?
        } else {
            self.engine.ask(move |engine| engine.queue.hush(&caller.view(), &source)).await?
        };
        Ok(Response::new(hushed))
    }

    async fn get_last_clip(
        &self,
        request: Request<wire::GetLastClipRequest>,
    ) -> Answer<wire::GetLastClipResponse> {
        let view = Caller::of(&request)?.view();
        Ok(Response::new(self.engine.ask(move |engine| engine.last_clips.describe(&view)).await??))
    }

    async fn get_status(
        &self,
        request: Request<wire::GetStatusRequest>,
    ) -> Answer<wire::GetStatusResponse> {
        let caller = Caller::of(&request)?;
        let view = caller.view();
        let mut status = self.engine.ask(move |engine| engine.status(&view)).await?;
        caller.hide_paths(&mut status.failure);
        caller.hide_paths(&mut status.microphone_failure);
        Ok(Response::new(status))
    }

    async fn list_devices(
        &self,
        _: Request<wire::ListDevicesRequest>,
    ) -> Answer<wire::ListDevicesResponse> {
        Ok(Response::new(crate::device::list().await?))
    }

    async fn check_device(
        &self,
        _: Request<wire::CheckDeviceRequest>,
    ) -> Answer<wire::CheckDeviceResponse> {
        let preferences = self.preferences().await;
        let verdict =
            self.engine.ask(|engine| engine.speaker.check(preferences, Instant::now())).await?;
        let device = verdict.await.map_err(|_| shutting_down())??;
        Ok(Response::new(wire::CheckDeviceResponse { device: Some(device) }))
    }

    async fn capture(
        &self,
        request: Request<Streaming<wire::CaptureRequest>>,
    ) -> Answer<Self::CaptureStream> {
        let caller = Caller::of(&request)?;
        let mut requests = request.into_inner();
        let first = self.context.stopping().run_until_cancelled(requests.message()).await;
        let Some(wire::CaptureRequest { step: Some(capture_request::Step::Hold(hold)), silence }) =
            first.ok_or_else(shutting_down)??
        else {
            return Err(Reason::BadRequest.because("Send a hold first.").into());
        };
        capture::check_hold(&hold)?;
        let takes_opus = hold.takes_opus;
        let (id, inbox) = self.hold(hold, silence, &caller).await?;
        let capture =
            Capture { id, caller, engine: self.engine.clone(), over: CancellationToken::new() };
        let responses = capture.responses(inbox, takes_opus);
        self.context.spawn(capture.follow(requests));
        Ok(Response::new(responses))
    }

    async fn check_microphone(
        &self,
        request: Request<wire::CheckMicrophoneRequest>,
    ) -> Answer<wire::CheckMicrophoneResponse> {
        let caller = Caller::of(&request)?;
        let (claim, purpose) = (wire::Claim::Background.into(), "a check".into());
        let hold = wire::Hold { claim, purpose, ..wire::Hold::default() };
        let (_, mut inbox) = self.hold(hold, false, &caller).await?;
        capture::await_signal(&mut inbox).await.map_err(|fault| caller.with_paths_hidden(fault))?;
        let device = self.engine.ask(|engine| engine.microphone.device().cloned()).await?;
        Ok(Response::new(wire::CheckMicrophoneResponse { device }))
    }
}
