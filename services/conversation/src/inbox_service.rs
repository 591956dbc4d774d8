//! `InboxService`: passes each call to the coordinator, and waits for an answer's receipt.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tonic::{Request, Response};
use vox_context::{Part, Reader};
use vox_proto::conversation::{
    self as wire, InboxService, Receipt, answer_request::Answer as Given,
    await_prompts_response::Order,
};
use vox_proto::launcher::{self, InterruptRequest, LauncherServiceClient, SteerRequest};
use vox_runtime::{Actor, Answer, Caller, Context, Fault, Reason, Replies, ReplySender, limits};

use crate::coordinator::Coordinator;
use crate::describing::describe;
use crate::inbox::{Aloud, Answered, Awaited};

/// How long an agent has to show that it has a prompt.
const RECEIPT_TIMEOUT: Duration = Duration::from_secs(8);
const RETRY_DELAY: Duration = Duration::from_millis(50);
const MOST_WAITING_ORDERS: usize = 16;

pub(crate) struct Service {
    pub(crate) context: Context,
    pub(crate) coordinator: Actor<Coordinator>,
    pub(crate) store: vox_context::Store,
}

/// A stream that fails when the daemon stops, so that its caller knows to come back.
pub(crate) fn until_stopped<
    T: Send + 'static,
    F: Future<Output = Result<(), Fault>> + Send + 'static,
>(
    context: &Context,
    caller: Caller,
    work: impl FnOnce(ReplySender<T>) -> F,
) -> Replies<T> {
    let stopping = context.stopping().clone();
    vox_runtime::Service::Conversation.reply(context, caller, 1, |to| {
        let work = work(to);
        async move {
            work.await?;
            // The coordinator lets go of everyone as it stops, which is no answer.
            if stopping.is_cancelled() {
                Err(vox_runtime::Service::Conversation.stopping())
            } else {
                Ok(())
            }
        }
    })
}

impl Service {
    async fn through_launcher(
        &self,
        id: String,
        order: Order,
        after: bool,
    ) -> Result<Receipt, Fault> {
        let mut client = LauncherServiceClient::new(
            self.context.connect(vox_runtime::Service::Launcher, None).await?,
        );
        let Order::Prompt(text) = order else {
            let session = client.interrupt(InterruptRequest { id }).await?.into_inner().session;
            let goes_on = session.is_some_and(|it| it.state() == launcher::State::Working);
            return Ok(if goes_on { Receipt::Unconfirmed } else { Receipt::Delivered });
        };
        Ok(match client.steer(SteerRequest { id, text, after }).await?.get_ref().receipt() {
            launcher::Receipt::Delivered => Receipt::Delivered,
            launcher::Receipt::Queued => Receipt::Queued,
            _ => Receipt::Unconfirmed,
        })
    }
}

#[tonic::async_trait]
impl InboxService for Service {
    type WatchStream = Replies<wire::WatchResponse>;
    type AwaitPromptsStream = Replies<wire::AwaitPromptsResponse>;

    async fn list(&self, request: Request<wire::ListRequest>) -> Answer<wire::ListResponse> {
        let who = request.into_inner().who;
        let list = move |it: &mut Coordinator| {
            (it.act(|inbox, now| inbox.list(&who, now)), it.inbox.statuses())
        };
        let (requests, sessions) = self.coordinator.ask(list).await?;
        Ok(Response::new(wire::ListResponse { requests: requests?, sessions }))
    }

    async fn watch(&self, request: Request<wire::WatchRequest>) -> Answer<Self::WatchStream> {
        let subscribe = |coordinator: &mut Coordinator| {
            let now = coordinator.act(|inbox, now| inbox.list("", now)).unwrap_or_default();
            coordinator.listed.send_replace(now);
            coordinator.listed.subscribe()
        };
        let mut listed = self.coordinator.ask(subscribe).await?;
        Ok(Response::new(until_stopped(&self.context, Caller::of(&request)?, async move |to| {
            listed.mark_changed();
            while listed.changed().await.is_ok() {
                let requests = listed.borrow_and_update().clone();
                to.send(wire::WatchResponse { requests }).await;
            }
            Ok(())
        })))
    }

    async fn answer(&self, request: Request<wire::AnswerRequest>) -> Answer<wire::AnswerResponse> {
        let asked = request.into_inner();
        if let Some(
            Given::Reply(text)
            | Given::Deny(wire::Denied { words: text })
            | Given::Steer(wire::Steer { text, .. }),
        ) = &asked.answer
        {
            limits::check_text(text.len())?;
        }
        loop {
            let asked = asked.clone();
            let (Answered { name, request, awaited }, arrival) =
                self.coordinator.ask(|it| it.answer(asked)).await??;
            let receipt = match awaited {
                Awaited::Host => {
                    sleep(RETRY_DELAY).await;
                    continue;
                }
                Awaited::Nothing => Receipt::Delivered,
                Awaited::Later => Receipt::Queued,
                Awaited::Launcher { id, order, after } => {
                    self.through_launcher(id, order, after).await?
                }
                Awaited::Prompt { .. } | Awaited::Rest(_) => {
                    match timeout(RECEIPT_TIMEOUT, arrival).await {
                        Ok(Ok(outcome)) => outcome?,
                        _ => Receipt::Unconfirmed,
                    }
                }
            };
            return Ok(Response::new(wire::AnswerResponse {
                receipt: receipt.into(),
                name,
                request,
            }));
        }
    }

    async fn ask(&self, request: Request<wire::AskRequest>) -> Answer<wire::AskResponse> {
        let asked = request.into_inner();
        let request =
            self.coordinator.ask(move |it| it.act(|inbox, now| inbox.ask(&asked, now))).await??;
        Ok(Response::new(wire::AskResponse { request }))
    }

    async fn answer_aloud(
        &self,
        request: Request<wire::AnswerAloudRequest>,
    ) -> Answer<wire::AnswerAloudResponse> {
        let asked = request.into_inner();
        limits::check_text(asked.said.iter().map(|said| said.text.len()).sum())?;
        let (who, text) = match self
            .coordinator
            .ask(move |it| it.act(|inbox, now| inbox.answer_aloud(&asked, now)))
            .await??
        {
            Aloud::Say(turn) => return Ok(Response::new(turn)),
            Aloud::Prompt { who, text } => (who, text),
        };
        let answer = Some(Given::Steer(wire::Steer { text, after_turn: false }));
        let sent = self
            .answer(Request::new(wire::AnswerRequest { who, ancestors: Vec::new(), answer }))
            .await?
            .into_inner();
        let words = vox_commands::receipt(sent.receipt(), &sent.name);
        Ok(Response::new(wire::AnswerAloudResponse { words, ..Default::default() }))
    }

    async fn describe(
        &self,
        request: Request<wire::DescribeRequest>,
    ) -> Answer<wire::DescribeResponse> {
        let who = request.into_inner().who;
        let status = self.coordinator.ask(move |it| it.inbox.find_session(&who, "")).await??;
        let id = status.session.as_ref().map_or("", |session| &session.id);
        let kept = self
            .store
            .read(Reader::User, id, Part::Recent(1))
            .await
            .ok()
            .filter(|it| it.session == id);
        let (turn, redactor) =
            (kept.unwrap_or_default().entries, self.context.settings().await.redactor);
        let words = vox_runtime::blocking(move || {
            Ok(describe(&status, &turn, jiff::Timestamp::now(), &redactor))
        })
        .await?;
        Ok(Response::new(wire::DescribeResponse { words }))
    }

    async fn find_session(
        &self,
        request: Request<wire::FindSessionRequest>,
    ) -> Answer<wire::FindSessionResponse> {
        let wire::FindSessionRequest { who, new_name } = request.into_inner();
        let find = move |coordinator: &mut Coordinator| {
            coordinator.act(|inbox, now| {
                inbox.find_session(&who, &now.settings.redactor.redact(&new_name))
            })
        };
        Ok(Response::new(wire::FindSessionResponse {
            status: Some(self.coordinator.ask(find).await??),
        }))
    }

    async fn check_user(
        &self,
        request: Request<wire::CheckUserRequest>,
    ) -> Answer<wire::CheckUserResponse> {
        let ancestors = request.into_inner().ancestors;
        self.coordinator.ask(move |it| it.inbox.check_is_user(&ancestors)).await??;
        Ok(Response::new(wire::CheckUserResponse {}))
    }

    async fn confirm_prompt(
        &self,
        request: Request<wire::ConfirmPromptRequest>,
    ) -> Answer<wire::ConfirmPromptResponse> {
        let wire::ConfirmPromptRequest { session, fingerprint, refusal } = request.into_inner();
        let outcome = match refusal.trim_end_matches('.') {
            "" => Ok(Receipt::Queued),
            why => Err(Reason::NeedsTerminal.because(format!(
                "Its host would not take that: {why:.200}. `vox jump` goes to its terminal."
            ))),
        };
        self.coordinator.ask(move |it| it.settle_prompt(&session, &fingerprint, outcome)).await?;
        Ok(Response::new(wire::ConfirmPromptResponse {}))
    }

    async fn await_prompts(
        &self,
        request: Request<wire::AwaitPromptsRequest>,
    ) -> Answer<Self::AwaitPromptsStream> {
        let (caller, session) = (Caller::of(&request)?, request.into_inner().session);
        let (orders, mut given) = mpsc::channel(MOST_WAITING_ORDERS);
        self.coordinator.ask(|coordinator| coordinator.add_relay(session, orders)).await?;
        Ok(Response::new(until_stopped(&self.context, caller, async move |to| {
            while let Some(order) = given.recv().await {
                to.send(wire::AwaitPromptsResponse { order: Some(order) }).await;
            }
            Ok(())
        })))
    }
}
