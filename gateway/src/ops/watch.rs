//! For a display that stays open: looking cheaply, and learning when to look again.

use std::path::PathBuf;
use std::time::Duration;

use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use tokio::time::sleep;
use vox_proto::conversation::{self, CallServiceClient, InboxServiceClient, WatchCallsRequest};
use vox_proto::playback::{DesktopServiceClient, WatchPresenceRequest};
use vox_proto::programs::{ProgramsServiceClient, WatchRequest};
use vox_proto::runtime::{RuntimeServiceClient, Topic, WatchActivityRequest};
use vox_runtime::{Connection, Fault, Reason, Service};
use vox_settings::Place;

use crate::clients::Clients;
use crate::workspace::Workspace;

/// For what cannot tell of its own changes: files, and a service that is down or will not say.
const POLL: Duration = Duration::from_millis(100);
/// A remote service that is down is not hammered.
const REMOTE_RETRY: Duration = Duration::from_secs(1);

/// A reason to look at a service again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    /// It has come or gone, or calls to it were missed.
    Resync,
    /// A call may have changed this.
    Call(Topic),
    /// Time has passed, or something has changed by itself.
    Tick,
}

pub(crate) type Changes = BoxStream<'static, Change>;

/// Ends once a settings file or the link differs from what it is at the time of this call.
pub(crate) fn settings_change(workspace: &Workspace) -> impl Future<Output = ()> + Send + use<> {
    let places = [Place::User, Place::Keys, Place::Repo, Place::Local];
    let mut files: Vec<PathBuf> =
        places.iter().filter_map(|it| workspace.store.path(*it)).collect();
    files.push(workspace.home.run_file("link.toml"));
    let stamps = move || Vec::from_iter(files.iter().map(|it| vox_platform::Stamp::of(it)));
    let before = stamps();
    async move {
        while stamps() == before {
            sleep(POLL / 2).await;
        }
    }
}

/// Never ends, whatever becomes of the service.
pub(crate) fn changes(clients: &Clients, service: Service) -> Changes {
    reconnecting(clients, service, move |connection| async move {
        let request = WatchActivityRequest { service: service.name().into() };
        let calls = RuntimeServiceClient::new(connection).watch_activity(request).await?;
        let changes = calls.into_inner().map_ok(|call| match call.topic() {
            Topic::Unspecified => Change::Resync,
            topic => Change::Call(topic),
        });
        Ok(until_broken(changes))
    })
}

/// The player also moves on by itself.
pub(crate) fn player_changes(clients: &Clients) -> Changes {
    let updates = reconnecting(clients, Service::Programs, |connection| async move {
        let updates = ProgramsServiceClient::new(connection).watch(WatchRequest {}).await?;
        Ok(until_broken(updates.into_inner().map_ok(|_| Change::Tick)))
    });
    stream::select(updates, changes(clients, Service::Programs)).boxed()
}

/// The library also changes as the player makes parts, and takes up another album.
pub(crate) fn library_changes(clients: &Clients) -> Changes {
    reconnecting(clients, Service::Programs, |connection| async move {
        let updates = ProgramsServiceClient::new(connection).watch(WatchRequest {}).await?;
        let mut before = None;
        let news = updates.into_inner().try_filter_map(move |update| {
            let album = update.status.and_then(|status| status.album);
            let is_new = std::mem::replace(&mut before, album) != before;
            std::future::ready(Ok(is_new.then_some(Change::Tick)))
        });
        Ok(until_broken(news))
    })
}

/// Whenever the user comes or goes, or a meeting or do-not-disturb begins or ends.
pub(crate) fn presence_changes(clients: &Clients) -> Changes {
    reconnecting(clients, Service::Playback, |connection| async move {
        let mut desktop = DesktopServiceClient::new(connection);
        let updates = desktop.watch_presence(WatchPresenceRequest {}).await?;
        Ok(until_broken(updates.into_inner().map_ok(|_| Change::Tick)))
    })
}

/// A request also opens and closes in the middle of its hook's call.
pub(crate) fn session_changes(clients: &Clients) -> Changes {
    let lists = reconnecting(clients, Service::Conversation, |connection| async move {
        let lists =
            InboxServiceClient::new(connection).watch(conversation::WatchRequest {}).await?;
        Ok(until_broken(lists.into_inner().map_ok(|_| Change::Tick)))
    });
    stream::select(lists, changes(clients, Service::Conversation)).boxed()
}

/// Whatever happens in a call.
pub(crate) fn call_changes(clients: &Clients) -> Changes {
    reconnecting(clients, Service::Conversation, |connection| async move {
        let news = CallServiceClient::new(connection).watch_calls(WatchCallsRequest {}).await?;
        Ok(until_broken(news.into_inner().map_ok(|_| Change::Tick)))
    })
}

fn reconnecting<F>(
    clients: &Clients,
    service: Service,
    open: impl Fn(Connection) -> F + Copy + Send + 'static,
) -> Changes
where
    F: Future<Output = Result<Changes, Fault>> + Send,
{
    let is_local = clients.is_local(service);
    let attempts = stream::unfold(clients.clone(), move |clients| async move {
        let opened = match clients.running(service).await {
            Ok(connection) => open(connection).await,
            Err(fault) => Err(fault),
        };
        let resync = || stream::iter([Change::Resync]);
        let (changes, delay) = match opened.map_err(|fault| fault.reason()) {
            Ok(changes) => (resync().chain(changes).chain(resync()).boxed(), POLL),
            // As over a link, whose token may ask how things stand but may not watch.
            Err(Reason::MissingScope | Reason::UnknownMethod) => {
                let ticks = stream::repeat(Change::Tick).take(300);
                (ticks.then(|tick| after(POLL, tick)).boxed(), Duration::ZERO)
            }
            Err(_) => (stream::empty().boxed(), if is_local { POLL } else { REMOTE_RETRY }),
        };
        let pause = stream::once(after(delay, None)).filter_map(std::future::ready);
        Some((changes.chain(pause), clients))
    });
    attempts.flatten().boxed()
}

async fn after<T>(time: Duration, value: T) -> T {
    sleep(time).await;
    value
}

fn until_broken<E: Send + 'static>(
    changes: impl futures::Stream<Item = Result<Change, E>> + Send + 'static,
) -> Changes {
    changes.scan((), |(), change| std::future::ready(change.ok())).boxed()
}
