//! What agents wait on, and answering them.

pub(crate) mod boxes;

use futures::{Stream, TryStreamExt};
use serde::Serialize;
use vox_platform::process::ancestors_of;
use vox_proto::conversation::{
    self as wire, AnswerRequest, AskRequest, CheckUserRequest, FindSessionRequest,
    InboxServiceClient, ListRequest, SessionStatus, WatchRequest, answer_request::Answer,
};
use vox_proto::time::from_timestamp;
use vox_runtime::{Connection, Fault, Reason, Service};

pub(crate) use vox_redact::visible;

use self::boxes::{LinkedBox, Listed};
use super::word;
use crate::clients::Clients;
use crate::terminal;

#[derive(Clone, Serialize)]
pub(crate) struct Request {
    pub(crate) id: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    project: String,
    pub(crate) session: String,
    pub(crate) host: String,
    /// The linked dev box that it is on.
    #[serde(rename = "box")]
    pub(crate) on_box: Option<String>,
    pub(crate) folder: String,
    pub(crate) time: Option<jiff::Timestamp>,
    pub(crate) summary: String,
    pub(crate) text: String,
    pub(crate) is_cut: bool,
    pub(crate) answers: Vec<String>,
    pub(crate) by_voice: bool,
    questions: Vec<Question>,
}

#[derive(Clone, Serialize)]
struct Question {
    text: String,
    options: Vec<String>,
    multiple: bool,
}

impl Request {
    /// Its session's name, with its box if it has one.
    pub(crate) fn full_name(&self) -> String {
        self.on_box.iter().fold(self.name.clone(), |name, on_box| format!("{name}@{on_box}"))
    }

    pub(crate) fn is_need(&self) -> bool {
        self.kind != "done"
    }
}

impl From<wire::Request> for Request {
    fn from(request: wire::Request) -> Self {
        let (kind, answers) = (word(request.kind()), request.answers().map(word).collect());
        let wire::Request { id, name, summary, text, is_cut, by_voice, .. } = request;
        let wire::Session { id: session, project, host, folder, .. } =
            request.session.unwrap_or_default();
        let question =
            |wire::Question { text, options, multiple }| Question { text, options, multiple };
        let (time, questions) = (
            request.time.and_then(from_timestamp),
            request.questions.into_iter().map(question).collect(),
        );
        Self {
            id,
            kind,
            name,
            project,
            session,
            host,
            on_box: None,
            folder,
            time,
            summary,
            text,
            is_cut,
            answers,
            by_voice,
            questions,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Answered {
    pub(crate) receipt: String,
    pub(crate) name: String,
    /// The dialog that it answered, if it answered one.
    pub(crate) request: Option<Request>,
}

#[derive(Serialize)]
pub(crate) struct Jumped {
    pub(crate) name: String,
    /// What is left for the user to do.
    pub(crate) note: Option<String>,
}

/// This machine's inbox, or a linked box's.
struct Inbox {
    client: InboxServiceClient<Connection>,
    linked: Option<LinkedBox>,
}

impl Inbox {
    /// What waited when the daemon stopped still does, so it is started.
    async fn here(clients: &Clients) -> Result<Self, Fault> {
        Ok(Self {
            client: InboxServiceClient::new(clients.reach(Service::Conversation).await?),
            linked: None,
        })
    }

    fn of_box(clients: &Clients, name: &str) -> Result<Self, Fault> {
        let linked = LinkedBox::named(&clients.home, name)?;
        Ok(Self { client: InboxServiceClient::new(linked.connection()?), linked: Some(linked) })
    }

    /// The one that `who` is in, and what it is called there.
    /// A box chooses its own names, so it gets nothing that does not name the box.
    async fn holding(clients: &Clients, who: String) -> Result<(Self, String), Fault> {
        Ok(match who.trim().rsplit_once('@') {
            Some((who, name)) => (Self::of_box(clients, name)?, who.into()),
            None => (Self::here(clients).await?, who),
        })
    }

    fn explain(&self, status: tonic::Status) -> Fault {
        match &self.linked {
            Some(linked) => linked.explain(status),
            None => status.into(),
        }
    }

    fn request(&self, request: wire::Request) -> Request {
        match &self.linked {
            Some(linked) => linked.request(request),
            None => request.into(),
        }
    }

    fn name(&self, name: String) -> String {
        self.linked.iter().fold(name, |name, linked| linked.marked(&name))
    }

    async fn find(&mut self, who: String, new_name: String) -> Result<SessionStatus, Fault> {
        let found = self.client.find_session(FindSessionRequest { who, new_name }).await;
        let status = found.map_err(|it| self.explain(it))?.into_inner().status.unwrap_or_default();
        Ok(SessionStatus { name: self.name(status.name), ..status })
    }

    /// The processes above this one, to be checked there. They mean nothing to a box, so then it is done here.
    async fn ancestors(&self, clients: &Clients) -> Result<Vec<u32>, Fault> {
        match self.linked {
            None => Ok(ancestors_of(std::process::id())),
            Some(_) => check_user(clients).await.map(|()| Vec::new()),
        }
    }
}

/// Fails if this process runs under an agent.
pub(crate) async fn check_user(clients: &Clients) -> Result<(), Fault> {
    let request = CheckUserRequest { ancestors: ancestors_of(std::process::id()) };
    Ok(Inbox::here(clients).await?.client.check_user(request).await.map(drop)?)
}

/// With no `who`, this machine's. Otherwise only that request or that session's, each whole.
pub(crate) async fn list(clients: &Clients, who: String) -> Result<Vec<Request>, Fault> {
    let (mut inbox, who) = Inbox::holding(clients, who).await?;
    let listed = inbox.client.list(ListRequest { who }).await.map_err(|it| inbox.explain(it))?;
    Ok(listed.into_inner().requests.into_iter().map(|it| inbox.request(it)).collect())
}

/// `local` and every linked box's: needs first, oldest first.
pub(crate) async fn with_boxes(clients: &Clients, local: Vec<Request>) -> Listed {
    let mut all = boxes::list(&clients.home).await;
    all.requests.splice(..0, local);
    all.requests.sort_by_key(|it| (!it.is_need(), it.time));
    all
}

/// This machine's list, now and whenever it changes, until the daemon goes.
pub(crate) async fn watch(
    clients: &Clients,
) -> Result<impl Stream<Item = Result<Vec<Request>, Fault>> + use<>, Fault> {
    let lists = Inbox::here(clients).await?.client.watch(WatchRequest {}).await?.into_inner();
    Ok(lists
        .map_ok(|list| list.requests.into_iter().map(Into::into).collect())
        .map_err(Fault::from))
}

pub(crate) async fn answer(
    clients: &Clients,
    who: String,
    answer: Answer,
) -> Result<Answered, Fault> {
    let (mut inbox, who) = Inbox::holding(clients, who).await?;
    let ancestors = match answer {
        Answer::Deny(ref it) if it.words.is_empty() => Vec::new(),
        _ => inbox.ancestors(clients).await?,
    };
    let done = inbox.client.answer(AnswerRequest { who, ancestors, answer: Some(answer) }).await;
    let done = done.map_err(|it| inbox.explain(it))?.into_inner();
    Ok(Answered {
        receipt: word(done.receipt()),
        name: inbox.name(done.name),
        request: done.request.map(|it| inbox.request(it)),
    })
}

/// The request that has waited longest, if that is on a linked box.
async fn longest_on_a_box(clients: &Clients) -> Result<Option<Request>, Fault> {
    let all = with_boxes(clients, list(clients, String::new()).await?).await;
    Ok(all.requests.into_iter().next().filter(|it| it.on_box.is_some()))
}

/// Puts aloud the need that has waited longest or, given words that were spoken, the one that they told of.
pub(crate) async fn ask(clients: &Clients, told_in: String) -> Result<Option<Request>, Fault> {
    clients.need(&[Service::Synth, Service::Playback]).await?;
    let longest = if told_in.is_empty() { longest_on_a_box(clients).await? } else { None };
    let mut inbox = match longest.and_then(|it| it.on_box) {
        Some(name) => Inbox::of_box(clients, &name)?,
        None => Inbox::here(clients).await?,
    };
    let request = AskRequest { told_in, ancestors: inbox.ancestors(clients).await? };
    let asked = inbox.client.ask(request).await.map_err(|it| inbox.explain(it))?;
    Ok(asked.into_inner().request.map(|it| inbox.request(it)))
}

/// An empty `new_name` changes nothing.
pub(crate) async fn find(
    clients: &Clients,
    who: String,
    new_name: String,
) -> Result<SessionStatus, Fault> {
    let (mut inbox, who) = Inbox::holding(clients, who).await?;
    inbox.find(who, new_name).await
}

pub(crate) async fn jump(clients: &Clients, who: String) -> Result<Jumped, Fault> {
    let longest = if who.is_empty() { longest_on_a_box(clients).await? } else { None };
    let (mut inbox, who) = Inbox::holding(clients, longest.map_or(who, |it| it.id)).await?;
    let SessionStatus { name, launch, session, .. } = inbox.find(who, String::new()).await?;
    let session = session.unwrap_or_default();
    let note = match &inbox.linked {
        Some(linked) => linked.jump(&session.id).await?,
        None if launch.is_empty() => terminal::focus(&name, &session).await?,
        None if terminal::open_launched(&launch).await? => None,
        None => {
            return Err(Reason::NoPane.because(format!(
                "{name} has a terminal of its own. Run `vox sessions attach {launch}`."
            )));
        }
    };
    Ok(Jumped { note, name })
}
