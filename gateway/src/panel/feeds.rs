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
use crate::ops;
use crate::ops::watch::{Change, Changes};

/// A feed's name, and its latest outcome.
pub(super) type Update = (&'static str, Value);
type Feed = BoxStream<'static, Update>;

pub(super) fn all(clients: &Clients) -> impl Stream<Item = Update> + use<> {
    let any = |service| ops::watch::changes(clients, service);
    let only = |service, topic: Option<Topic>| {
        let matters = move |it: &Change| {
            *it == Change::Resync || Some(it) == topic.map(Change::Call).as_ref()
        };
        ops::watch::changes(clients, service)
            .filter(move |change| std::future::ready(matters(change)))
            .boxed()
    };
    let cheap = FeedSource { clients, pace: Pace::CHEAP };
    let costly = FeedSource { clients, pace: Pace::COSTLY };
    let mut feeds = vec![
        costly.calm("settings", only(Service::Synth, None), views::settings),
        cheap.calm("sessions", any(Service::Conversation), views::sessions),
        cheap.calm("launched", any(Service::Launcher), views::launched),
        cheap.feed("history", any(Service::Synth), views::history, |lines| {
            views::is_under_way(lines)
        }),
        cheap.calm("speaker", any(Service::Playback), views::speaker),
        cheap.calm("player", ops::watch::player_changes(clients), views::player),
        cheap.calm("links", stream::empty().boxed(), views::links),
        cheap.calm(
            "listening",
            only(Service::Conversation, Some(Topic::Listeners)),
            views::listening,
        ),
        costly.calm("call", ops::watch::call_changes(clients), views::call),
        costly.calm("albums", only(Service::Programs, Some(Topic::Albums)), views::albums),
        costly.calm("providers", only(Service::Synth, Some(Topic::Providers)), views::providers),
    ];
    feeds.extend(Service::ALL.map(|service| {
        let comings_and_goings = only(service, None);
        cheap.calm(service.name(), comings_and_goings, move |clients| {
            views::service(clients, service)
        })
    }));
    stream::select_all(feeds)
}

struct FeedSource<'a> {
    clients: &'a Clients,
    pace: Pace,
}

impl FeedSource<'_> {
    fn calm<T: Serialize + 'static, F>(
        &self,
        name: &'static str,
        changes: Changes,
        view: impl Fn(Clients) -> F + Send + 'static,
    ) -> Feed
    where
        F: Future<Output = Result<T, Fault>> + Send + 'static,
    {
        self.feed(name, changes, view, |_| false)
    }

    fn feed<T: Serialize + 'static, F>(
        &self,
        name: &'static str,
        changes: Changes,
        view: impl Fn(Clients) -> F + Send + 'static,
        is_busy: fn(&T) -> bool,
    ) -> Feed
    where
        F: Future<Output = Result<T, Fault>> + Send + 'static,
    {
        let clients = self.clients.clone();
        let look = move || {
            let looking = view(clients.clone());
            async move {
                let seen = looking.await;
                let found = match &seen {
                    Ok(seen) if is_busy(seen) => Found::Busy,
                    Ok(_) => Found::Calm,
                    Err(_) => Found::Failure,
                };
                ((name, outcome(seen)), found)
            }
        };
        self.pace.follow(changes, look).boxed()
    }
}
