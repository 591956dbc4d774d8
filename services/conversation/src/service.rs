//! `ConversationService`: checks each call and passes it to the coordinator.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tonic::{Request, Response};
use vox_context::Store;
use vox_hosts::NextPrompt;
use vox_proto::conversation::{
    self as wire, ConversationService, HandleEventRequest, HandleEventResponse,
    ListSessionsRequest, ListSessionsResponse, ResetVibeRequest, ResetVibeResponse, SnoozeRequest,
    SnoozeResponse, UpdateSessionRequest, UpdateSessionResponse, handle_event_request::Event,
};
use vox_proto::time::{from_wire, to_timestamp};
use vox_runtime::{Actor, Answer, Caller, Context, Fault, Reason, Replies, ReplySender};
use vox_settings::{Origin, Place, Settings, keys};

use crate::coordinator::Coordinator;
use crate::inbox::status;
use crate::inbox_service::until_stopped;
use crate::launched::Relay;
use crate::repeats::Repeats;

const LONGEST_SNOOZE: Duration = Duration::from_secs(7 * 24 * 3600);
/// The work on an event would take the core that its hook needs to exit, and an agent waits for that.
const FOR_A_HOOK_TO_LEAVE: Duration = Duration::from_millis(2);

pub(crate) struct Conversation {
    pub(crate) context: Context,
    pub(crate) coordinator: Actor<Coordinator>,
    pub(crate) launched: Relay,
    pub(crate) repeats: Repeats,
    pub(crate) store: Store,
    pub(crate) channels: vox_reach::Channels,
}

impl Conversation {
    /// Checks an event, and gives the context store and the launcher their parts of it.
    async fn receive(
        &self,
        caller: &Caller,
        mut event: HandleEventRequest,
    ) -> Result<HandleEventRequest, Fault> {
        caller.may_name(event.playback.as_ref())?;
        self.store.keep(&mut event).await;
        self.launched.pass_on(&event);
        Ok(event)
    }

    async fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Coordinator) -> T + Send + 'static,
    ) -> Answer<T> {
        Ok(Response::new(self.coordinator.ask(job).await?))
    }
}

#[tonic::async_trait]
impl ConversationService for Conversation {
    async fn handle_event(
        &self,
        request: Request<HandleEventRequest>,
    ) -> Answer<HandleEventResponse> {
        let Some(new) = self.repeats.admit(request.get_ref().nonce).await else {
            return Ok(Response::new(HandleEventResponse::default()));
        };
        let mut request = self.receive(&Caller::of(&request)?, request.into_inner()).await?;
        if may_have_an_answer(&request) {
            // It goes with this call, which ends if the hook gives up on a busy coordinator.
            let call = Arc::new(());
            let hook = Arc::downgrade(&call);
            let job = move |coordinator: &mut Coordinator| {
                new.has_arrived();
                if hook.strong_count() == 0 {
                    request.expect_no_answer();
                }
                HandleEventResponse { context: coordinator.handle(request, None, false) }
            };
            return self.ask(job).await;
        }
        request.expect_no_answer();
        let hook_has_left = Instant::now() + FOR_A_HOOK_TO_LEAVE;
        let job = move |coordinator: &mut Coordinator| {
            new.has_arrived();
            std::thread::sleep(hook_has_left.saturating_duration_since(Instant::now()));
            coordinator.handle(request, None, false)
        };
        self.coordinator.hand_in(job).await?;
        Ok(Response::new(HandleEventResponse::default()))
    }

    type AwaitAnswerStream = Replies<wire::AwaitAnswerResponse>;

    async fn await_answer(
        &self,
        request: Request<wire::AwaitAnswerRequest>,
    ) -> Answer<Self::AwaitAnswerStream> {
        let caller = Caller::of(&request)?;
        let wire::AwaitAnswerRequest { event, effect, resumes } = request.into_inner();
        let event = event.unwrap_or_default();
        caller.may_name(event.playback.as_ref())?;
        let event = if resumes { event } else { self.receive(&caller, event).await? };
        let ((answers, mut answer), close) = (mpsc::channel(1), self.launched.closer(&event));
        let waiting = Some((effect, answers));
        self.coordinator
            .hand_in(move |coordinator| coordinator.handle(event, waiting, resumes))
            .await?;
        let pass_on = async move |to: ReplySender<_>| {
            let given = answer.recv().await;
            if let Some(given) = given {
                close();
                to.send(given).await;
            }
            Ok(())
        };
        Ok(Response::new(until_stopped(&self.context, caller, pass_on)))
    }

    async fn update_session(
        &self,
        request: Request<UpdateSessionRequest>,
    ) -> Answer<UpdateSessionResponse> {
        let UpdateSessionRequest { session, settings } = request.into_inner();
        let changes = checked(settings).map_err(Fault::from)?;
        self.ask(move |coordinator| UpdateSessionResponse {
            status: Some(status(coordinator.choose(&session.unwrap_or_default(), changes))),
            is_quiet: coordinator.is_quiet(),
            quiet_until: coordinator.quiet_until().map(to_timestamp),
        })
        .await
    }

    async fn list_sessions(&self, _: Request<ListSessionsRequest>) -> Answer<ListSessionsResponse> {
        let banner_failure = self.channels.banner_failure().map(Into::into);
        self.ask(|coordinator| ListSessionsResponse {
            banner_failure,
            is_quiet: coordinator.is_quiet(),
            sessions: coordinator
                .inbox
                .sessions
                .all
                .iter()
                .filter(|session| session.is_live() && !session.has_died)
                .map(status)
                .collect(),
            quiet_until: coordinator.quiet_until().map(to_timestamp),
            failure: coordinator.announcer.failure().map(Into::into),
            listening_failure: coordinator.listening_failure().map(Into::into),
        })
        .await
    }

    async fn snooze(&self, request: Request<SnoozeRequest>) -> Answer<SnoozeResponse> {
        let length = from_wire(request.into_inner().duration.unwrap_or_default());
        if length > LONGEST_SNOOZE {
            return Err(Reason::BadRequest
                .because("The limit of a snooze is a week. For longer, run `vox notify off`.")
                .into());
        }
        self.ask(move |coordinator| {
            let began = Some(jiff::Timestamp::now()).filter(|_| !length.is_zero());
            coordinator.inbox.sessions.snoozed_at = began;
            coordinator.inbox.sessions.snoozed_until =
                began.and_then(|now| now.checked_add(length).ok());
            SnoozeResponse { quiet_until: coordinator.quiet_until().map(to_timestamp) }
        })
        .await
    }

    async fn reset_vibe(&self, request: Request<ResetVibeRequest>) -> Answer<ResetVibeResponse> {
        self.ask(move |coordinator| {
            coordinator.inbox.sessions.reset_vibe(&request.get_ref().project);
            ResetVibeResponse {}
        })
        .await
    }
}

/// Most events have none, and then the agent does not wait while its reply is read.
fn may_have_an_answer(request: &HandleEventRequest) -> bool {
    match &request.event {
        Some(Event::Prompted(prompt)) => prompt.takes_context,
        Some(Event::TurnEnded(turn)) if turn.takes_context => {
            let mut settings = Settings::default();
            settings.add_wire(Origin::Repo, &request.settings);
            let host = request.session.as_ref().and_then(|it| vox_hosts::agent(&it.host));
            settings.get(&keys::SUMMARY) == keys::Summary::Agent
                || host.is_some_and(|it| it.abilities().next_prompt == NextPrompt::AtTurnEnd)
        }
        _ => false,
    }
}

fn checked(
    typed: HashMap<String, String>,
) -> Result<Vec<(&'static str, Option<String>)>, vox_settings::Error> {
    let check = |(name, value): (String, String)| {
        let setting = keys::find(&name)?;
        setting.allow(Place::Session)?;
        Ok((setting.name, setting.normalize(&value)?))
    };
    typed.into_iter().map(check).collect()
}
