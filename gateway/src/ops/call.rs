//! Starting, following and ending voice calls.

mod log;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use serde::Serialize;
use tonic::Streaming;
use vox_proto::conversation::{
    CallServiceClient, CallState, CallUpdate, GetCallLogRequest, GetCallStatusRequest,
    SendCallNotesRequest, StartCallRequest, StopCallRequest, TearDownCallEngineRequest,
    TearDownCallEngineResponse, TransferCallRequest, WatchCallsRequest,
};
use vox_runtime::{Connection, Fault, Reason, Service};
use vox_settings::keys;

pub(crate) use self::log::{Call, Log, Turn, Update};
use super::filled;
use super::inbox::Answered;
use super::launcher::this_environment;
use crate::agent_session::AgentSession;
use crate::clients::Clients;

pub(crate) type Updates = BoxStream<'static, Result<Update, Fault>>;

/// What to talk about. Any of it may be empty.
#[derive(Default)]
pub(crate) struct Subject {
    pub(crate) topic: String,
    pub(crate) snapshot: String,
    /// Empty means the session that asks or, from a shell, the latest one in this repo.
    pub(crate) session: String,
}

#[derive(Default, Serialize)]
pub(crate) struct CallStatus {
    /// The one that has not ended.
    pub(crate) call: Option<Call>,
    pub(crate) wake_phrase: Option<String>,
    /// Why the phrase is not being listened for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) wake_problem: Option<String>,
}

/// A call that has been started. Dropping it hangs up, unless it was detached.
pub(crate) struct LiveCall {
    updates: Updates,
    pub(crate) log: Log,
}

impl LiveCall {
    /// The next news, which is in `log` too, or `None` once the call has ended. Cancel-safe.
    pub(crate) async fn next(&mut self) -> Option<Update> {
        let fault = match self.updates.next().await {
            Some(Ok(update)) => {
                self.log.take(update.clone());
                return Some(update);
            }
            Some(Err(fault)) => fault,
            None => Reason::ServiceUnavailable.because("The call broke off. Run `vox doctor`."),
        };
        if self.log.call.state != CallState::Ended {
            self.log.call.break_off(fault);
        }
        None
    }
}

/// Returns once the microphone is open, or the call has ended for want of it.
pub(crate) async fn start(
    clients: &Clients,
    session: Option<&AgentSession>,
    subject: Subject,
    detach: bool,
) -> Result<LiveCall, Fault> {
    if clients.is_muted() {
        return Err(Reason::Muted.because("VOX_MUTE is set in this shell. Unset it to call."));
    }
    clients.need(&[Service::Conversation, Service::Synth, Service::Playback]).await?;
    let is_local = clients.endpoint(Service::Conversation)?.is_local();
    let is_here = subject.session.is_empty() && (clients.repo().is_some() || session.is_some());
    let folder = (is_local && is_here).then(|| clients.root().display().to_string());
    let own = || Some(session?.status.session.as_ref()?.id.clone());
    let request = StartCallRequest {
        topic: subject.topic,
        snapshot: subject.snapshot,
        session: filled(subject.session).or_else(own).unwrap_or_default(),
        folder: folder.unwrap_or_default(),
        voicing: Some(session.map_or_else(|| clients.voicing(), |it| it.voicing(clients))),
        playback: clients.playback_for(Service::Conversation)?,
        detach,
        by_user: session.is_none() && super::inbox::check_user(clients).await.is_ok(),
        environment: if is_local { this_environment() } else { Default::default() },
    };
    let replies = calls(clients).await?.start_call(request).await?.into_inner();
    let mut call = LiveCall { updates: updates(replies, |it| it.update), log: Log::default() };
    while call.log.call.state == CallState::Connecting && call.next().await.is_some() {}
    Ok(call)
}

/// Returns once the microphone has closed.
pub(crate) async fn stop(clients: &Clients) -> Result<Call, Fault> {
    let stopped = running_calls(clients).await?.stop_call(StopCallRequest {}).await?;
    Ok(stopped.into_inner().call.unwrap_or_default().into())
}

pub(crate) async fn transfer(clients: &Clients, session: String) -> Result<Call, Fault> {
    let moved =
        running_calls(clients).await?.transfer_call(TransferCallRequest { session }).await?;
    Ok(moved.into_inner().call.unwrap_or_default().into())
}

/// It starts nothing.
pub(crate) async fn status(clients: &Clients) -> Result<CallStatus, Fault> {
    let Some(connection) = clients.if_running(Service::Conversation).await? else {
        let wake_phrase = clients.settings.get(&keys::CALL_WAKE_PHRASE);
        let why = "The wake phrase is not being listened for. Run `vox daemon start`.";
        let wake_problem = wake_phrase.as_ref().map(|_| why.into());
        return Ok(CallStatus { call: None, wake_phrase, wake_problem });
    };
    let status = CallServiceClient::new(connection).get_call_status(GetCallStatusRequest {}).await;
    let status = status?.into_inner();
    Ok(CallStatus {
        call: status.call.map(Into::into),
        wake_phrase: filled(status.wake_phrase),
        wake_problem: (status.wake_failure)
            .map(|it| format!("The wake phrase cannot start a call. {}", it.message)),
    })
}

/// Has the daemon act at once on `call.wake_phrase` as it is stored.
pub(super) async fn apply_wake_phrase(clients: &Clients) -> Result<(), Fault> {
    if clients.store.load().get(&keys::CALL_WAKE_PHRASE).is_some() {
        clients.need(&[Service::Conversation, Service::Playback]).await?;
    }
    status(clients).await.map(drop)
}

/// The latest call, ended or not.
pub(crate) async fn latest(clients: &Clients) -> Result<Log, Fault> {
    let replies = calls(clients).await?.get_call_log(GetCallLogRequest {}).await?.into_inner();
    let (mut all, mut log) = (updates(replies, |it| it.update), Log::default());
    while let Some(update) = all.try_next().await? {
        log.take(update);
    }
    Ok(log)
}

/// Gives the latest call's notes and summary to `who` or, with none, to the session that it was about.
pub(crate) async fn send_notes(clients: &Clients, who: String) -> Result<Answered, Fault> {
    let request = SendCallNotesRequest {
        who,
        ancestors: vox_platform::process::ancestors_of(std::process::id()),
    };
    let sent = calls(clients)
        .await?
        .send_call_notes(request)
        .await?
        .into_inner()
        .answer
        .unwrap_or_default();
    Ok(Answered { receipt: super::word(sent.receipt()), name: sent.name, request: None })
}

/// The call in progress from its beginning, and every later one.
pub(crate) async fn watch(clients: &Clients) -> Result<Updates, Fault> {
    let replies = calls(clients).await?.watch_calls(WatchCallsRequest {}).await?.into_inner();
    Ok(updates(replies, |it| it.update))
}

pub(crate) async fn tear_down(clients: &Clients) -> Result<TearDownCallEngineResponse, Fault> {
    let request = TearDownCallEngineRequest {};
    Ok(calls(clients).await?.tear_down_call_engine(request).await?.into_inner())
}

async fn calls(clients: &Clients) -> Result<CallServiceClient<Connection>, Fault> {
    clients.reach(Service::Conversation).await.map(CallServiceClient::new)
}

/// A daemon that had to be started, or replaced, would have no call.
async fn running_calls(clients: &Clients) -> Result<CallServiceClient<Connection>, Fault> {
    if clients.if_running(Service::Conversation).await?.is_none() {
        return Err(Reason::NoCall.because("There is no call. Start one with `vox call start`."));
    }
    Ok(CallServiceClient::new(clients.connection(Service::Conversation)?))
}

fn updates<T: Send + 'static>(replies: Streaming<T>, open: fn(T) -> Option<CallUpdate>) -> Updates {
    let known = move |reply| std::future::ready(Ok(Update::of(open(reply))));
    replies.map_err(Fault::from).try_filter_map(known).boxed()
}
