//! `CallService`: checks each request, and streams journals.

use futures::future::ready;
use futures::{Stream, StreamExt};
use tokio::sync::watch;
use tonic::{Request, Response};
use vox_proto::conversation::{
    Call, CallService, CallUpdate, GetCallLogRequest, GetCallLogResponse, GetCallStatusRequest,
    GetCallStatusResponse, SendCallNotesRequest, SendCallNotesResponse, StartCallRequest,
    StartCallResponse, StopCallRequest, StopCallResponse, TearDownCallEngineRequest,
    TearDownCallEngineResponse, TransferCallRequest, TransferCallResponse, WatchCallsRequest,
    WatchCallsResponse,
};
use vox_runtime::{Answer, Caller, Fault, Reason, Replies, Scope};
use vox_settings::keys;

use crate::call_manager::{CallManager, Handle, no_call};
use crate::journal::{self, Entry, Follower};
use crate::wire;

const LONGEST_TOPIC: usize = 1024;
const LONGEST_SNAPSHOT: usize = 64 * 1024;
const LONGEST_SESSION: usize = 1024;

pub struct Calls {
    pub(crate) manager: CallManager,
    pub(crate) wake: vox_commands::Standby,
}

#[tonic::async_trait]
impl CallService for Calls {
    type StartCallStream = Replies<StartCallResponse>;
    type GetCallLogStream = Replies<GetCallLogResponse>;
    type WatchCallsStream = Replies<WatchCallsResponse>;

    async fn start_call(
        &self,
        request: Request<StartCallRequest>,
    ) -> Answer<Self::StartCallStream> {
        let (caller, asked) = (Caller::of(&request)?, request.into_inner());
        check(&caller, &asked)?;
        let is_detached = asked.detach;
        let call = self.manager.start(caller.clone(), asked).await?;
        let hang_up = (!is_detached).then(|| call.hanging_up.drop_guard());
        let news = futures::stream::unfold((call.journal.follow(), hang_up), async |mut held| {
            Some((held.0.next().await?, held))
        });
        Ok(replies(caller, news, |update| StartCallResponse { update }))
    }

    async fn stop_call(&self, request: Request<StopCallRequest>) -> Answer<StopCallResponse> {
        let (caller, call) =
            (Caller::of(&request)?, self.manager.unfinished().ok_or_else(no_call)?);
        call.hanging_up.cancel();
        call.journal.until(|record| !record.is_live()).await;
        Ok(Response::new(StopCallResponse { call: Some(described(&caller, &call)) }))
    }

    async fn get_call_status(
        &self,
        request: Request<GetCallStatusRequest>,
    ) -> Answer<GetCallStatusResponse> {
        let (caller, phrase) = (
            Caller::of(&request)?,
            self.manager.context.settings().await.get(&keys::CALL_WAKE_PHRASE),
        );
        let failure = self.wake.failure().filter(|_| phrase.is_some());
        Ok(Response::new(GetCallStatusResponse {
            call: self.manager.unfinished().map(|call| described(&caller, &call)),
            wake_phrase: phrase.unwrap_or_default(),
            wake_failure: wire::failure(&caller, failure.map(Into::into)),
        }))
    }

    async fn transfer_call(
        &self,
        request: Request<TransferCallRequest>,
    ) -> Answer<TransferCallResponse> {
        let caller = Caller::of(&request)?;
        let call = self.manager.transfer(request.get_ref().session.trim()).await?;
        Ok(Response::new(TransferCallResponse { call: Some(described(&caller, &call)) }))
    }

    async fn get_call_log(
        &self,
        request: Request<GetCallLogRequest>,
    ) -> Answer<Self::GetCallLogStream> {
        let caller = Caller::of(&request)?;
        let all = futures::stream::iter([journal::entries(&self.manager.log().await?)]);
        Ok(replies(caller, all, |update| GetCallLogResponse { update }))
    }

    async fn send_call_notes(
        &self,
        request: Request<SendCallNotesRequest>,
    ) -> Answer<SendCallNotesResponse> {
        let sent = crate::notes::send(
            &self.manager.context,
            &self.manager.log().await?,
            request.into_inner(),
        )
        .await?;
        Ok(Response::new(SendCallNotesResponse { answer: Some(sent) }))
    }

    async fn watch_calls(
        &self,
        request: Request<WatchCallsRequest>,
    ) -> Answer<Self::WatchCallsStream> {
        let (caller, latest) = (Caller::of(&request)?, self.manager.latest());
        let follower = self.manager.unfinished().map(|call| call.journal.follow());
        let news = futures::stream::unfold(Watcher { latest, follower }, async |mut watcher| {
            Some((watcher.next().await?, watcher))
        });
        let news = news.take_until(self.manager.context.stopping().clone().cancelled_owned());
        Ok(replies(caller, news, |update| WatchCallsResponse { update }))
    }

    async fn tear_down_call_engine(
        &self,
        _: Request<TearDownCallEngineRequest>,
    ) -> Answer<TearDownCallEngineResponse> {
        let is_in_use = |call: Handle| call.journal.read(|it| it.head.engine == "elevenlabs");
        if self.manager.live().is_ok_and(is_in_use) {
            let advice = "A call is using the agent. Hang up with `vox call stop` first.";
            return Err(Reason::CallInProgress.because(advice).into());
        }
        Ok(Response::new(crate::engine::tear_down(self.manager.context.home()).await?))
    }
}

fn check(caller: &Caller, asked: &StartCallRequest) -> Result<(), Fault> {
    caller.require(Scope::Mic, "Opening the microphone for a call")?;
    caller.require(Scope::Audio, "Speaking in a call")?;
    caller.may_name(asked.playback.as_ref())?;
    if !asked.folder.is_empty() || !asked.environment.is_empty() {
        caller.require(Scope::Admin, "Naming a call's folder or environment")?;
    }
    let limits = [
        ("topic", &asked.topic, LONGEST_TOPIC),
        ("snapshot", &asked.snapshot, LONGEST_SNAPSHOT),
        ("session", &asked.session, LONGEST_SESSION),
    ];
    match limits.iter().find(|(_, text, limit)| text.len() > *limit) {
        None => Ok(()),
        Some((name, _, limit)) => Err(Reason::TextTooLong
            .because(format!("The {name} is over its limit of {} KiB. Shorten it.", limit / 1024))),
    }
}

fn described(caller: &Caller, call: &Handle) -> Call {
    wire::call(caller, call.journal.read(|record| record.head.clone()))
}

fn replies<T: Send + 'static>(
    caller: Caller,
    news: impl Stream<Item = Vec<Entry>> + Send + 'static,
    wrap: fn(Option<CallUpdate>) -> T,
) -> Response<Replies<T>> {
    let mut told = Call::default();
    let entries = news.take_until(caller.revoked()).flat_map(futures::stream::iter);
    let updates = entries.filter_map(move |entry| ready(wire::update(&caller, &mut told, entry)));
    Response::new(updates.map(move |update| Ok(wrap(Some(update)))).boxed())
}

/// Follows whichever call is the latest.
struct Watcher {
    latest: watch::Receiver<Option<Handle>>,
    follower: Option<Follower>,
}

impl Watcher {
    async fn next(&mut self) -> Option<Vec<Entry>> {
        loop {
            let following = async { self.follower.as_mut()?.next().await };
            tokio::select! {
                biased;
                Some(news) = following => return Some(news),
                changed = self.latest.changed() => changed.ok()?,
            }
            self.follower = self.latest.borrow_and_update().as_ref().map(|it| it.journal.follow());
        }
    }
}
