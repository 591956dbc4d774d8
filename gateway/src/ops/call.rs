//! Starting, following and ending voice calls.

mod log;

use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use serde::Serialize;
use tonic::Streaming;
use vox_proto::conversation::{
    CallServiceClient, CallUpdate, GetCallLogRequest, GetCallStatusRequest, StartCallRequest,
    StopCallRequest, TearDownCallEngineRequest, TransferCallRequest, WatchCallsRequest,
};
use vox_runtime::{Connection, Fault, Reason, Service};
use vox_settings::keys;

pub(crate) use self::log::{Call, Log, State, Turn, Update};
use super::filled;
use super::launcher::this_environment;
use crate::agent_session::{self, AgentSession};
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
pub(crate) struct Calling {
    /// The one that has not ended.
    pub(crate) call: Option<Call>,
    pub(crate) wake_phrase: Option<String>,
    /// Why the phrase is not being listened for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) wake_problem: Option<String>,
}

/// How many objects were deleted at a vendor.
#[derive(Serialize)]
pub(crate) struct TornDown {
    pub(crate) agents: u32,
    pub(crate) tools: u32,
}

/// A call that has been started. Dropping it hangs up, unless it was detached.
pub(crate) struct Following {
    updates: Updates,
    pub(crate) log: Log,
}

impl Following {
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
        if self.log.call.state != State::Ended {
            self.log.call.break_off(fault);
        }
        None
    }
}

/// Returns once the microphone is open, or the call has ended for want of it.
pub(crate) async fn start_call(
    clients: &Clients,
    session: Option<&AgentSession>,
    subject: Subject,
    detach: bool,
) -> Result<Following, Fault> {
    if clients.settings.get(&keys::MUTE) {
        return Err(Reason::Muted.because("VOX_MUTE is set in this shell. Unset it to call."));
    }
    clients.need(&[Service::Conversation, Service::Synth, Service::Playback]).await?;
    let is_local = clients.endpoint(Service::Conversation)?.is_local();
    let is_here = subject.session.is_empty() && (clients.store.repo.is_some() || session.is_some());
    let own = || Some(session?.status.session.as_ref()?.id.clone());
    let request = StartCallRequest {
        topic: subject.topic,
        snapshot: subject.snapshot,
        session: filled(subject.session).or_else(own).unwrap_or_default(),
        folder: if is_local && is_here {
            clients.root().display().to_string()
        } else {
            String::new()
        },
        voicing: Some(agent_session::voicing(clients, session)),
        playback: clients.playback_for(Service::Conversation)?,
        detach,
        environment: if is_local { this_environment() } else { Default::default() },
    };
    let replies = calls(clients).await?.start_call(request).await?.into_inner();
    let mut call = Following { updates: updates(replies, |it| it.update), log: Log::default() };
    while call.log.call.state == State::Connecting && call.next().await.is_some() {}
    Ok(call)
}

/// Returns once the microphone has closed.
pub(crate) async fn stop_call(clients: &Clients) -> Result<Call, Fault> {
    let stopped = running_calls(clients).await?.stop_call(StopCallRequest {}).await?;
    Ok(stopped.into_inner().call.unwrap_or_default().into())
}

pub(crate) async fn transfer_call(clients: &Clients, session: String) -> Result<Call, Fault> {
    let moved =
        running_calls(clients).await?.transfer_call(TransferCallRequest { session }).await?;
    Ok(moved.into_inner().call.unwrap_or_default().into())
}

/// It starts nothing.
pub(crate) async fn calling(clients: &Clients) -> Result<Calling, Fault> {
    let Some(connection) = clients.if_running(Service::Conversation).await? else {
        let wake_phrase = clients.settings.get(&keys::CALL_WAKE_PHRASE);
        let why = "The wake phrase is not being listened for. Run `vox daemon start`.";
        let wake_problem = wake_phrase.as_ref().map(|_| why.into());
        return Ok(Calling { call: None, wake_phrase, wake_problem });
    };
    let status = CallServiceClient::new(connection).get_call_status(GetCallStatusRequest {}).await;
    let status = status?.into_inner();
    Ok(Calling {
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
    calling(clients).await.map(drop)
}

/// Of the latest call.
pub(crate) async fn call_log(clients: &Clients) -> Result<Log, Fault> {
    let replies = calls(clients).await?.get_call_log(GetCallLogRequest {}).await?.into_inner();
    let (mut all, mut log) = (updates(replies, |it| it.update), Log::default());
    while let Some(update) = all.try_next().await? {
        log.take(update);
    }
    Ok(log)
}

/// The call in progress from its beginning, and every later one.
pub(crate) async fn watch_calls(clients: &Clients) -> Result<Updates, Fault> {
    let replies = calls(clients).await?.watch_calls(WatchCallsRequest {}).await?.into_inner();
    Ok(updates(replies, |it| it.update))
}

pub(crate) async fn tear_down_call_engine(clients: &Clients) -> Result<TornDown, Fault> {
    let gone = calls(clients).await?.tear_down_call_engine(TearDownCallEngineRequest {}).await?;
    Ok(TornDown { agents: gone.get_ref().agents, tools: gone.get_ref().tools })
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
