//! `CallService`: checks each request, and streams journals.

use futures::stream::BoxStream;
use futures::{Stream, StreamExt};
use tokio::sync::watch;
use tonic::{Request, Response, Status};
use vox_proto::conversation::v1::call_service_server::CallService;
use vox_proto::conversation::v1::{
    Call, CallUpdate, GetCallLogRequest, GetCallLogResponse, GetCallStatusRequest,
    GetCallStatusResponse, StartCallRequest, StartCallResponse, StopCallRequest, StopCallResponse,
    TearDownCallEngineRequest, TearDownCallEngineResponse, TransferCallRequest,
    TransferCallResponse, WatchCallsRequest, WatchCallsResponse,
};
use vox_runtime::{Caller, Fault, Reason, Scope};

use crate::call_manager::{CallManager, Handle, no_call};
use crate::journal::{self, Entry, Follower};
use crate::wake::Wake;
use crate::wire::{self, Teller};

const LONGEST_TOPIC: usize = 1024;
const LONGEST_SNAPSHOT: usize = 64 * 1024;
const LONGEST_SESSION: usize = 1024;

type Replies<T> = BoxStream<'static, Result<T, Status>>;

pub struct Calls {
    pub(crate) call_manager: CallManager,
    pub(crate) wake: Wake,
}

#[tonic::async_trait]
impl CallService for Calls {
    type StartCallStream = Replies<StartCallResponse>;
    type GetCallLogStream = Replies<GetCallLogResponse>;
    type WatchCallsStream = Replies<WatchCallsResponse>;

    async fn start_call(
        &self,
        request: Request<StartCallRequest>,
    ) -> Result<Response<Self::StartCallStream>, Status> {
        let (caller, asked) = (Caller::of(&request)?, request.into_inner());
        check(&caller, &asked)?;
        let is_detached = asked.detach;
        let call = self.call_manager.start(caller.clone(), asked).await?;
        let hang_up = (!is_detached).then(|| call.hanging_up.drop_guard());
        let news = futures::stream::unfold((call.journal.follow(), hang_up), async |mut held| {
            Some((held.0.next().await?, held))
        });
        Ok(replies(caller, news, |update| StartCallResponse { update }))
    }

    async fn stop_call(
        &self,
        request: Request<StopCallRequest>,
    ) -> Result<Response<StopCallResponse>, Status> {
        let (caller, call) =
            (Caller::of(&request)?, self.call_manager.unfinished().ok_or_else(no_call)?);
        call.hanging_up.cancel();
        call.journal.until(|record| !record.is_live()).await;
        Ok(Response::new(StopCallResponse { call: Some(described(&caller, &call)) }))
    }

    async fn get_call_status(
        &self,
        request: Request<GetCallStatusRequest>,
    ) -> Result<Response<GetCallStatusResponse>, Status> {
        let (caller, (phrase, failure)) = (Caller::of(&request)?, self.wake.status().await);
        Ok(Response::new(GetCallStatusResponse {
            call: self.call_manager.unfinished().map(|call| described(&caller, &call)),
            wake_phrase: phrase.unwrap_or_default(),
            wake_failure: wire::failure(&caller, failure.map(Into::into)),
        }))
    }

    async fn transfer_call(
        &self,
        request: Request<TransferCallRequest>,
    ) -> Result<Response<TransferCallResponse>, Status> {
        let caller = Caller::of(&request)?;
        let call = self.call_manager.transfer(request.get_ref().session.trim()).await?;
        Ok(Response::new(TransferCallResponse { call: Some(described(&caller, &call)) }))
    }

    async fn get_call_log(
        &self,
        request: Request<GetCallLogRequest>,
    ) -> Result<Response<Self::GetCallLogStream>, Status> {
        let caller = Caller::of(&request)?;
        let all = futures::stream::iter([journal::entries(&self.call_manager.log().await?)]);
        Ok(replies(caller, all, |update| GetCallLogResponse { update }))
    }

    async fn watch_calls(
        &self,
        request: Request<WatchCallsRequest>,
    ) -> Result<Response<Self::WatchCallsStream>, Status> {
        let (caller, latest) = (Caller::of(&request)?, self.call_manager.latest());
        let follower = self.call_manager.unfinished().map(|call| call.journal.follow());
        let news = futures::stream::unfold(Watcher { latest, follower }, async |mut watcher| {
            Some((watcher.next().await?, watcher))
        });
        let news = news.take_until(self.call_manager.context.stopping().clone().cancelled_owned());
        Ok(replies(caller, news, |update| WatchCallsResponse { update }))
    }

    async fn tear_down_call_engine(
        &self,
        _: Request<TearDownCallEngineRequest>,
    ) -> Result<Response<TearDownCallEngineResponse>, Status> {
        let is_in_use = |call: Handle| call.journal.read(|it| it.head.engine == "elevenlabs");
        if self.call_manager.live().is_ok_and(is_in_use) {
            let advice = "A call is using the agent. Hang up with `vox call stop` first.";
            return Err(Reason::CallInProgress.because(advice).into());
        }
        let gone = crate::engine::tear_down(self.call_manager.context.home()).await?;
        Ok(Response::new(TearDownCallEngineResponse { agents: gone.agents, tools: gone.tools }))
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
    let (revoked, mut teller) = (caller.revoked(), Teller::new(caller));
    let entries = news.take_until(revoked).flat_map(futures::stream::iter);
    let updates = entries.filter_map(move |entry| std::future::ready(teller.tell(entry)));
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
