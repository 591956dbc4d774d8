//! The sessions in this machine's inbox, and in each linked box's.

use std::time::Duration;

use serde_json::Value;
use vox_proto::conversation::{
    AnswerAloudRequest, AnswerAloudResponse, AnswerRequest, AnswerResponse, DescribeRequest,
    InboxServiceClient, ListRequest, Request, RequestKind, SessionStatus, SpokenWords,
    answer_request::Answer,
};
use vox_proto::runtime::Endpoint;
use vox_runtime::{Connection, Context, Fault, Link, Reason, Service, blocking};

const BOX_TIMEOUT: Duration = Duration::from_secs(3);
const LONGEST_NAME: usize = 60;
/// Of one inbox.
const MOST_AGENTS: usize = 200;

#[derive(Default)]
pub struct Roster {
    pub agents: Vec<Agent>,
    /// The boxes that did not answer.
    pub out_of_reach: Vec<String>,
}

/// One session, and the way to its inbox.
#[derive(Clone)]
pub struct Agent {
    inbox: InboxServiceClient<Connection>,
    pub on_box: Option<String>,
    pub status: SessionStatus,
    /// Needs first, oldest first.
    pub requests: Vec<Request>,
}

impl Roster {
    pub async fn read(context: &Context) -> Result<Self, Fault> {
        Self::read_within(context, BOX_TIMEOUT).await
    }

    /// A box has `time_limit` to answer.
    pub(crate) async fn read_within(
        context: &Context,
        time_limit: Duration,
    ) -> Result<Self, Fault> {
        let home = context.home().clone();
        let boxes =
            blocking(move || Ok(Vec::from_iter(Link::notes(&home).filter_map(inbox_in)))).await?;
        let of_box = |(name, way): (String, Endpoint)| async move {
            let listed = tokio::time::timeout(time_limit, list(context, Some((name.clone(), way))));
            listed.await.ok().and_then(Result::ok).ok_or(name)
        };
        let (here, there) = tokio::join!(
            list(context, None),
            futures::future::join_all(boxes.into_iter().map(of_box))
        );
        let mut roster = Self { agents: here?, out_of_reach: Vec::new() };
        for listed in there {
            match listed {
                Ok(agents) => roster.agents.extend(agents),
                Err(name) => roster.out_of_reach.push(name),
            }
        }
        Ok(roster)
    }

    /// By its whole name or one of its ids, with `@` and its box if it is on one.
    pub fn addressed(&self, address: &str) -> Result<&Agent, Fault> {
        let (who, on_box) =
            address.rsplit_once('@').map_or((address, None), |(who, name)| (who, Some(name)));
        let is_it = |agent: &&Agent| {
            let mut ids = [agent.who(), agent.status.name.clone(), agent.status.launch.clone()]
                .into_iter()
                .chain(agent.requests.iter().map(|it| it.id.clone()));
            agent.on_box.as_deref() == on_box
                && ids.any(|id| !id.is_empty() && id.eq_ignore_ascii_case(who.trim()))
        };
        self.agents.iter().find(is_it).ok_or_else(|| {
            Reason::UnknownSession.because("No session has that name. List the sessions.")
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.agents.iter().map(Agent::name).collect()
    }

    /// Needs first, oldest first.
    pub(crate) fn waiting(&self) -> Vec<(&Agent, &Request)> {
        let each =
            self.agents.iter().flat_map(|agent| agent.requests.iter().map(move |it| (agent, it)));
        let mut all = Vec::from_iter(each);
        all.sort_by_key(|(_, it)| (!is_need(it), it.time.map(|time| (time.seconds, time.nanos))));
        all
    }
}

pub(crate) fn is_need(request: &Request) -> bool {
    request.kind() != RequestKind::Done
}

fn inbox_in(note: String) -> Option<(String, Endpoint)> {
    let note: Value = serde_json::from_str(&note).ok()?;
    let (socket, token) = (note["inbox"]["socket"].as_str()?, note["inbox"]["token"].as_str()?);
    Some((
        note["name"].as_str()?.into(),
        Endpoint { url: format!("unix://{socket}"), token: token.into() },
    ))
}

async fn list(context: &Context, on_box: Option<(String, Endpoint)>) -> Result<Vec<Agent>, Fault> {
    let (on_box, way) = on_box.unzip();
    let mut inbox =
        InboxServiceClient::new(context.connect(Service::Conversation, way.as_ref()).await?);
    let listed = inbox.list(ListRequest::default()).await?.into_inner();
    let agent = |status: SessionStatus| {
        let requests =
            listed.requests.iter().filter(|it| it.name == status.name).cloned().collect();
        Agent { inbox: inbox.clone(), on_box: on_box.clone(), status, requests }
    };
    Ok(listed.sessions.into_iter().take(MOST_AGENTS).map(agent).collect())
}

impl Agent {
    /// As it is said.
    pub fn name(&self) -> String {
        let name = String::from_iter(self.status.name.chars().take(LONGEST_NAME));
        self.on_box.iter().fold(name, |name, on_box| format!("{name} on {on_box}"))
    }

    /// What its own inbox knows it by.
    pub fn who(&self) -> String {
        let id = self.status.session.as_ref().map(|it| &it.id).filter(|id| !id.is_empty());
        id.unwrap_or(&self.status.name).clone()
    }

    /// What `vox` knows it by on this machine.
    pub fn address(&self) -> String {
        self.on_box.iter().fold(self.who(), |who, on_box| format!("{who}@{on_box}"))
    }

    /// `who` is this session's, or one of its requests'.
    pub async fn answer(&self, who: String, answer: Answer) -> Result<AnswerResponse, Fault> {
        let request = AnswerRequest { who, ancestors: Vec::new(), answer: Some(answer) };
        Ok(self.inbox.clone().answer(request).await?.into_inner())
    }

    pub async fn answer_aloud(
        &self,
        who: String,
        said: Vec<SpokenWords>,
    ) -> Result<AnswerAloudResponse, Fault> {
        let mut turn =
            self.inbox.clone().answer_aloud(AnswerAloudRequest { who, said }).await?.into_inner();
        // A box chooses its own words, and must not pass for another.
        if let Some(on_box) = self.on_box.as_ref().filter(|_| turn.listens) {
            turn.words = format!("From {on_box}. {}", turn.words);
        }
        Ok(turn)
    }

    pub async fn describe(&self) -> Result<String, Fault> {
        Ok(self
            .inbox
            .clone()
            .describe(DescribeRequest { who: self.who() })
            .await?
            .into_inner()
            .words)
    }

    pub async fn whole_text(&self, request: &Request) -> Result<String, Fault> {
        let listed = self.inbox.clone().list(ListRequest { who: request.id.clone() }).await?;
        Ok(listed.into_inner().requests.pop().unwrap_or_default().text)
    }
}
