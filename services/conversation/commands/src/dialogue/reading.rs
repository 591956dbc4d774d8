//! "Tell me more" and "read the plan": a request's text, a portion at a time.

use jiff::Timestamp;
use vox_listening::Assurance;
use vox_proto::conversation::{Request, RequestKind};
use vox_proto::time::from_timestamp;
use vox_speakable::{Verdict, verdict};

use super::{Dialogue, Ended};
use crate::grammar::{Command, parse};
use crate::roster::Agent;

/// About half a minute of speech, in bytes.
const PORTION: usize = 500;

/// The session that the last command was about, and how far its request has been read.
#[derive(Clone)]
pub(crate) struct Bookmark {
    address: String,
    request: String,
    sentences: usize,
    time: Timestamp,
}

impl Dialogue<'_> {
    pub(super) fn mark(&self, agent: &Agent, request: String, sentences: usize) {
        *self.bookmark.lock() =
            Some(Bookmark { address: agent.address(), request, sentences, time: Timestamp::now() });
    }

    /// Of those that `counts`, the one that Vox spoke of last: in a command, or in a notice.
    fn latest(&self, counts: impl Fn(&Agent) -> bool) -> Option<Agent> {
        let bookmark = self.bookmark.lock().clone();
        let spoken_of = |agent: &&Agent| {
            let marked =
                bookmark.as_ref().filter(|it| it.address == agent.address()).map(|it| it.time);
            marked.max(agent.requests.iter().filter_map(|it| from_timestamp(it.time?)).max())
        };
        self.roster.agents.iter().filter(|it| counts(it)).max_by_key(spoken_of).cloned()
    }

    pub(super) async fn named_or_latest(
        &mut self,
        who: &str,
        heard: &mut Assurance,
    ) -> Result<Agent, Ended> {
        match self.latest(|_| who.is_empty()) {
            Some(agent) => Ok(agent),
            None => self.named(who, heard).await,
        }
    }

    pub(super) async fn more(
        &mut self,
        who: &str,
        wants_a_plan: bool,
        heard: &mut Assurance,
    ) -> Result<(), Ended> {
        let is_wanted = |request: &&Request| !wants_a_plan || request.kind() == RequestKind::Plan;
        let agent = match self
            .latest(|agent| who.is_empty() && agent.requests.iter().any(|it| is_wanted(&it)))
        {
            Some(agent) if wants_a_plan => agent,
            None if wants_a_plan && who.is_empty() => return self.say("No plan is waiting.").await,
            _ => self.named_or_latest(who, heard).await?,
        };
        let marked = self.bookmark.lock().as_ref().map(|it| it.request.clone());
        match agent
            .requests
            .iter()
            .filter(is_wanted)
            .min_by_key(|it| Some(&it.id) != marked.as_ref())
        {
            None if wants_a_plan => {
                self.say(&format!("{} has no plan waiting.", agent.name())).await
            }
            None => self.say(&agent.describe().await?).await,
            Some(request)
                if matches!(request.kind(), RequestKind::Permission | RequestKind::Choice) =>
            {
                self.put(&agent, request, Some(heard.to_wire("tell me more"))).await
            }
            Some(request) => self.read(&agent, request, wants_a_plan).await,
        }
    }

    async fn read(
        &mut self,
        agent: &Agent,
        request: &Request,
        from_the_top: bool,
    ) -> Result<(), Ended> {
        let (text, redactor) =
            (agent.whole_text(request).await?, self.context().settings().await.redactor);
        let speakable = move || Ok(vox_speakable::sentences(&text, &Default::default(), &redactor));
        let all = vox_runtime::blocking(speakable).await?;
        let marked =
            self.bookmark.lock().clone().filter(|it| it.request == request.id && !from_the_top);
        let mut at = marked.map_or(0, |it| it.sentences);
        loop {
            let mut portion = String::new();
            while let Some(sentence) = all.get(at).filter(|_| portion.len() < PORTION) {
                portion += &format!("{} ", sentence.text);
                at += 1;
            }
            self.mark(agent, request.id.clone(), at);
            if at >= all.len() {
                self.say(if portion.is_empty() { "That is all." } else { &portion }).await?;
                return if request.kind() == RequestKind::Plan {
                    self.put(agent, request, None).await
                } else {
                    Ok(())
                };
            }
            let said = self.ask(&format!("{portion}Shall I read on?"), "", &[], false).await?.words;
            if verdict(&said) != Verdict::Yes && !matches!(parse(&said), Some(Command::More(_))) {
                return Ok(());
            }
        }
    }
}
