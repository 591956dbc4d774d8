//! What agents wait on, and answering them.

use futures::{Stream, TryStreamExt};
use serde::Serialize;
use vox_platform::process::ancestors_of;
use vox_proto::conversation::{
    self as wire, AnswerRequest, AskRequest, FindSessionRequest, InboxServiceClient, ListRequest,
    SessionStatus, WatchRequest, answer_request::Answer,
};
use vox_proto::time::from_timestamp;
use vox_runtime::{Connection, Fault, Reason, Service};

use super::word;
use crate::clients::Clients;
use crate::terminal;

#[derive(Serialize)]
pub(crate) struct Request {
    pub(crate) id: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    project: String,
    pub(crate) session: String,
    pub(crate) host: String,
    folder: String,
    pub(crate) time: Option<jiff::Timestamp>,
    pub(crate) summary: String,
    pub(crate) text: String,
    pub(crate) is_cut: bool,
    pub(crate) answers: Vec<String>,
    pub(crate) by_voice: bool,
    questions: Vec<Question>,
}

#[derive(Serialize)]
struct Question {
    text: String,
    options: Vec<String>,
    multiple: bool,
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

/// What waited when the daemon stopped still does, so it is started.
async fn client(clients: &Clients) -> Result<InboxServiceClient<Connection>, Fault> {
    clients.reach(Service::Conversation).await.map(InboxServiceClient::new)
}

fn converted(requests: Vec<wire::Request>) -> Vec<Request> {
    requests.into_iter().map(Into::into).collect()
}

/// With a `who`, only that request or that session's, each whole.
pub(crate) async fn list(clients: &Clients, who: String) -> Result<Vec<Request>, Fault> {
    Ok(converted(client(clients).await?.list(ListRequest { who }).await?.into_inner().requests))
}

/// The list, now and whenever it changes, until the daemon goes.
pub(crate) async fn watch(
    clients: &Clients,
) -> Result<impl Stream<Item = Result<Vec<Request>, Fault>> + use<>, Fault> {
    let lists = client(clients).await?.watch(WatchRequest {}).await?.into_inner();
    Ok(lists.map_ok(|list| converted(list.requests)).map_err(Fault::from))
}

pub(crate) async fn answer(
    clients: &Clients,
    who: String,
    answer: Answer,
) -> Result<Answered, Fault> {
    let request =
        AnswerRequest { who, ancestors: ancestors_of(std::process::id()), answer: Some(answer) };
    let done = client(clients).await?.answer(request).await?.into_inner();
    Ok(Answered {
        receipt: word(done.receipt()),
        name: done.name,
        request: done.request.map(Into::into),
    })
}

/// Puts aloud the need that has waited longest or, given words that were spoken, the one that they told of.
pub(crate) async fn ask(clients: &Clients, told_in: String) -> Result<Option<Request>, Fault> {
    clients.need(&[Service::Synth, Service::Playback]).await?;
    let request = AskRequest { told_in, ancestors: ancestors_of(std::process::id()) };
    Ok(client(clients).await?.ask(request).await?.into_inner().request.map(Into::into))
}

/// An empty `new_name` changes nothing.
pub(crate) async fn find(
    clients: &Clients,
    who: String,
    new_name: String,
) -> Result<SessionStatus, Fault> {
    let found = client(clients).await?.find_session(FindSessionRequest { who, new_name }).await?;
    Ok(found.into_inner().status.unwrap_or_default())
}

pub(crate) async fn jump(clients: &Clients, who: String) -> Result<Jumped, Fault> {
    let SessionStatus { name, launch, session, .. } = find(clients, who, String::new()).await?;
    if !launch.is_empty() {
        return Err(Reason::NoPane.because(format!(
            "{name} has a terminal of its own. Run `vox sessions attach {launch}`."
        )));
    }
    Ok(Jumped { note: terminal::focus(&name, &session.unwrap_or_default()).await?, name })
}

/// What would move the cursor, turn the text round or take no room is shown by its code.
pub(crate) fn visible(text: &str) -> String {
    let is_hidden = |c: char| {
        !matches!(c, '\t' | '\n') && (vox_redact::is_control(c) || vox_redact::is_unseen(c))
    };
    text.chars()
        .map(|c| if is_hidden(c) { format!("<U+{:04X}>", u32::from(c)) } else { c.into() })
        .collect()
}
