//! The inboxes of linked dev boxes. What a box sends is only ever shown.

use std::time::Duration;

use futures::stream::{self, BoxStream};
use futures::{StreamExt, future};
use tokio::time::sleep;
use vox_proto::conversation::{self as wire, InboxServiceClient, ListRequest, WatchRequest};
use vox_runtime::{Connection, Endpoint, Fault, Home, Party, Reason, Service};

use super::{Request, visible};
use crate::ops::remote::{BoxInbox, Outgoing, State};

const LIST_TIMEOUT: Duration = Duration::from_secs(3);
const JUMP_TIMEOUT: Duration = Duration::from_secs(20);
/// Nothing tells of a link that comes or goes.
const LINK_POLL: Duration = Duration::from_millis(500);
const LONGEST_LABEL: usize = 200;

pub(super) struct LinkedBox {
    pub(super) name: String,
    inbox: BoxInbox,
    home: Home,
}

/// What the boxes wait on, and a sentence for each box that could not be asked.
#[derive(Default)]
pub(crate) struct Listed {
    pub(crate) requests: Vec<Request>,
    pub(crate) problems: Vec<String>,
}

impl LinkedBox {
    /// One whose daemon is not running has no inbox, and nothing that could be answered.
    fn all(home: &Home) -> Vec<Self> {
        let reached =
            |link: Outgoing| Some(Self { name: link.name, inbox: link.inbox?, home: home.clone() });
        Outgoing::all(home).into_iter().filter_map(reached).collect()
    }

    pub(super) fn named(home: &Home, name: &str) -> Result<Self, Fault> {
        Self::all(home).into_iter().find(|it| it.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            Reason::UnknownBox.because(format!(
                "The inbox of {name:?} is not in reach. `vox link` shows the links."
            ))
        })
    }

    pub(super) fn connection(&self) -> Result<Connection, Fault> {
        let (url, token) = (format!("unix://{}", self.inbox.socket), self.inbox.token.clone());
        Connection::new(&Endpoint::given(
            Service::Conversation,
            &self.home,
            &vox_proto::runtime::Endpoint { url, token },
        )?)
    }

    /// A name or an id of its own, as this machine knows it.
    pub(super) fn marked(&self, label: &str) -> String {
        format!("{}@{}", one_line(label), self.name)
    }

    pub(super) fn request(&self, request: wire::Request) -> Request {
        let it = Request::from(request);
        Request {
            id: self.marked(&it.id),
            name: one_line(&it.name),
            host: one_line(&it.host),
            on_box: Some(self.name.clone()),
            ..it
        }
    }

    /// Its own advice would be taken as meant for this machine.
    pub(super) fn explain(&self, fault: impl Into<Fault>) -> Fault {
        let (fault, name) = (fault.into(), &self.name);
        fault.reason().because(match fault.reason() {
            Reason::ServiceUnavailable | Reason::DeadlineExceeded => out_of_reach(name),
            _ => format!("On {name}: {}", one_line(&fault.to_string())),
        })
    }

    /// Panes are brought up by the machine that has them.
    pub(super) async fn jump(&self, session: &str) -> Result<Option<String>, Fault> {
        // It goes into a command for the shell there.
        Party::check_name(session)?;
        let mut ssh = self.inbox.target.running_vox(
            &["-n", "-o", "BatchMode=yes"],
            &format!("jump {session}"),
            false,
        )?;
        let late = |_| Reason::LinkFailed.because(out_of_reach(&self.name));
        let ran = tokio::time::timeout(JUMP_TIMEOUT, ssh.output()).await.map_err(late)??;
        let last = |said: &[u8]| {
            one_line(String::from_utf8_lossy(said).lines().last().unwrap_or_default())
        };
        if !ran.status.success() {
            return Err(self.explain(Reason::NoPane.because(last(&ran.stderr))));
        }
        Ok(Some(
            format!("It is on {}, so go to your terminal there. {}", self.name, last(&ran.stdout))
                .trim()
                .into(),
        ))
    }
}

fn one_line(text: &str) -> String {
    visible(text).replace(['\n', '\t'], " ").chars().take(LONGEST_LABEL).collect()
}

fn out_of_reach(name: &str) -> String {
    format!("The inbox of {name} is out of reach. `vox link` shows the links.")
}

async fn of_one(it: LinkedBox) -> Result<Vec<Request>, Fault> {
    let mut inbox = InboxServiceClient::new(it.connection()?.with_deadline(LIST_TIMEOUT));
    let listed = tokio::time::timeout(LIST_TIMEOUT, inbox.list(ListRequest::default())).await;
    let listed = listed.map_err(|_| Reason::DeadlineExceeded.because(out_of_reach(&it.name)))?;
    let requests = listed.map_err(|status| it.explain(status))?.into_inner().requests;
    Ok(Vec::from_iter(requests.into_iter().map(|request| it.request(request))))
}

pub(crate) async fn list(home: &Home) -> Listed {
    let lost = Outgoing::all(home).into_iter().filter(|link| link.state == State::Reconnecting);
    let mut all = Listed {
        problems: lost.map(|link| out_of_reach(&link.name)).collect(),
        ..Listed::default()
    };
    for listed in future::join_all(LinkedBox::all(home).into_iter().map(of_one)).await {
        match listed {
            Ok(requests) => all.requests.extend(requests),
            Err(fault) => all.problems.push(fault.to_string()),
        }
    }
    all
}

/// An item whenever [`list`] may give something else. It never ends.
pub(crate) fn changes(home: &Home) -> BoxStream<'static, ()> {
    let rounds = stream::repeat(home.clone()).map(|home| {
        let links = |home: &Home| {
            Vec::from_iter(Outgoing::all(home).into_iter().map(|it| (it.state, it.inbox)))
        };
        let (before, boxes) = (links(&home), LinkedBox::all(&home));
        let links_change = async move {
            while links(&home) == before {
                sleep(LINK_POLL).await;
            }
        };
        let news = stream::select_all(boxes.into_iter().map(watch)).chain(stream::pending());
        stream::iter([()]).chain(news.take_until(links_change))
    });
    rounds.flatten().boxed()
}

fn watch(linked: LinkedBox) -> BoxStream<'static, ()> {
    let tries = stream::repeat(linked.connection().ok()).then(async |connection| {
        let lists =
            async { InboxServiceClient::new(connection?).watch(WatchRequest {}).await.ok() };
        let lists = stream::iter(lists.await.map(tonic::Response::into_inner)).flatten();
        lists
            .take_while(|it| future::ready(it.is_ok()))
            .map(drop)
            .chain(stream::once(sleep(LINK_POLL)))
    });
    tries.flatten().boxed()
}
