//! The inbox's channels that make no sound: banners, the phone and a command of the user's.
//!
//! The inbox marks each request with the channels that it calls for. Each channel makes the world
//! agree with that list, and passes on what the user does.

mod alert;
mod banners;
mod offer;
mod phone;
mod told;

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::watch;
use vox_proto::conversation::{
    AnswerRequest, AwaitPromptsResponse, InboxService, PhoneServiceServer, Request, WatchResponse,
    answer_request::Answer,
};
use vox_proto::runtime::Endpoint;
use vox_runtime::{Context, Fault, Replies};

pub use self::phone::Phone;

type Inbox = dyn InboxService<
        WatchStream = Replies<WatchResponse>,
        AwaitPromptsStream = Replies<AwaitPromptsResponse>,
    >;

/// What waits, and the playback beside which the user sits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waiting {
    pub requests: Vec<Request>,
    pub speakers: Option<Endpoint>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Banners,
    Pushes,
    Buttons,
    Alert,
}

#[derive(Clone)]
pub struct Channels {
    context: Context,
    inbox: Arc<Inbox>,
    /// `None` until the inbox has been loaded.
    waiting: watch::Receiver<Option<Waiting>>,
    failures: watch::Sender<BTreeMap<Part, Fault>>,
}

impl Channels {
    pub fn start(
        context: &Context,
        inbox: Arc<Inbox>,
        waiting: watch::Receiver<Option<Waiting>>,
    ) -> (Self, PhoneServiceServer<Phone>) {
        let channels =
            Self { context: context.clone(), inbox, waiting, failures: watch::Sender::default() };
        context.spawn_until_stopped(banners::show_all(channels.clone()));
        context.spawn_until_stopped(alert::run_for_each(channels.clone()));
        let phone = Phone::start(channels.clone());
        (channels, PhoneServiceServer::new(phone))
    }

    /// Why the latest banner was not shown.
    pub fn banner_failure(&self) -> Option<Fault> {
        self.failures.borrow().get(&Part::Banners).cloned()
    }

    /// The list as it is, which [`Self::changed`] then takes as seen.
    async fn now(&mut self) -> Waiting {
        let loaded = self.waiting.wait_for(Option::is_some).await.map(|it| it.clone());
        if let Ok(Some(waiting)) = loaded { waiting } else { std::future::pending().await }
    }

    async fn changed(&mut self) {
        if self.waiting.changed().await.is_err() {
            std::future::pending().await
        }
    }

    async fn answer(&self, request: &Request, answer: Answer) -> Result<(), Fault> {
        let asked =
            AnswerRequest { who: request.id.clone(), ancestors: Vec::new(), answer: Some(answer) };
        Ok(self.inbox.answer(tonic::Request::new(asked)).await.map(drop)?)
    }

    /// Keeps how `part` last went, for `vox status`.
    fn note(&self, part: Part, failure: Option<Fault>) {
        self.failures.send_modify(|all| match failure {
            Some(fault) => {
                if all.insert(part, fault.clone()).as_ref() != Some(&fault) {
                    tracing::info!(reason = fault.reason().name(), "{fault}");
                }
            }
            None => drop(all.remove(&part)),
        });
    }
}
