//! What the page is kept told of. Each feed goes its own way, so one that hangs delays no other.

use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt};
use serde::Serialize;
use serde_json::Value;
use vox_proto::runtime::Topic;
use vox_runtime::{Fault, Service};

use super::pace::{Found, Pace};
use super::{outcome, views};
use crate::clients::Clients;
use crate::ops::inbox::boxes;
use crate::ops::watch::{self, Change, Changes};

/// A feed's name, and its latest outcome.
pub(super) type Update = (&'static str, Value);
type Feed = BoxStream<'static, Update>;

pub(super) fn all(clients: &Clients) -> impl Stream<Item = Update> + use<> {
    let any = |service| watch::changes(clients, service);
    let only = |service, topic: Option<Topic>| {
        let matters = move |it: &Change| {
            *it == Change::Resync || Some(it) == topic.map(Change::Call).as_ref()
        };
        any(service).filter(move |change| std::future::ready(matters(change))).boxed()
    };
    let cheap = FeedSource { clients, pace: Pace::CHEAP, is_busy: |_| false };
    let costly = FeedSource { pace: Pace::COSTLY, ..cheap };
    let speech = FeedSource { is_busy: views::is_under_way, ..cheap };
    let library = only(Service::Programs, Some(Topic::Albums));
    let library = stream::select(library, watch::library_changes(clients));
    let mut feeds = vec![
        costly.feed("settings", only(Service::Synth, None), views::settings),
        cheap.feed("sessions", watch::session_changes(clients), views::sessions),
        cheap.feed(
            "boxes",
            boxes::changes(&clients.home).map(|()| Change::Tick).boxed(),
            views::boxes,
        ),
        cheap.feed("launched", any(Service::Launcher), views::launched),
        speech.feed("history", any(Service::Synth), views::history),
        cheap.feed("speaker", any(Service::Playback), views::speaker),
        cheap.feed("player", watch::player_changes(clients), views::player),
        cheap.feed("links", stream::empty().boxed(), views::links),
        cheap.feed(
            "listening",
            only(Service::Conversation, Some(Topic::Listeners)),
            views::listening,
        ),
        costly.feed("call", watch::call_changes(clients), views::call),
        costly.feed("albums", library.boxed(), views::albums),
        costly.feed("presence", watch::presence_changes(clients), views::presence),
        cheap.feed("phone", any(Service::Conversation), views::phone),
        costly.feed("providers", only(Service::Synth, Some(Topic::Providers)), views::providers),
    ];
    feeds.extend(Service::ALL.map(|service| {
        cheap.feed(service.name(), only(service, None), move |it| views::service(it, service))
    }));
    stream::select_all(feeds)
}

struct FeedSource<'a> {
    clients: &'a Clients,
    pace: Pace,
    /// Whether what a view shows will change by itself.
    is_busy: fn(&Value) -> bool,
}

impl FeedSource<'_> {
    fn feed<T: Serialize + 'static, F>(
        &self,
        name: &'static str,
        changes: Changes,
        view: impl Fn(Clients) -> F + Send + 'static,
    ) -> Feed
    where
        F: Future<Output = Result<T, Fault>> + Send + 'static,
    {
        let (clients, is_busy) = (self.clients.clone(), self.is_busy);
        let look = move || {
            let viewing = view(clients.clone());
            async move {
                let outcome = outcome(viewing.await);
                let found = match outcome.get("ok") {
                    Some(seen) if is_busy(seen) => Found::Busy,
                    Some(_) => Found::Idle,
                    None => Found::Failure,
                };
                ((name, outcome), found)
            }
        };
        self.pace.follow(changes, look).boxed()
    }
}
