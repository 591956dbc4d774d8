//! The commands that list and answer what agents wait on. The inbox decides what an answer comes to.

use vox_listening::Assurance;
use vox_proto::conversation::{
    Denied, Request, RequestKind, SpokenWords, State, answer_request::Answer,
};
use vox_settings::keys;
use vox_speakable::{Verdict, verdict};

use super::{Dialogue, Ended};
use crate::roster::{Agent, is_need};
use crate::wording;

/// A box decides when an exchange is over, and must not keep the microphone.
const MOST_ANSWERS: usize = 12;

fn takes_approval(request: &&Request) -> bool {
    matches!(request.kind(), RequestKind::Permission | RequestKind::Plan)
}

impl Dialogue<'_> {
    pub(super) async fn roll_call(&mut self) -> Result<(), Ended> {
        let mut groups = [Vec::new(), Vec::new(), Vec::new(), self.roster.out_of_reach.clone()];
        let waiting =
            self.roster.waiting().into_iter().map(|(agent, it)| (agent, usize::from(!is_need(it))));
        let working = self.roster.agents.iter().filter(|it| it.status.state() == State::Working);
        for (agent, group) in waiting.chain(working.map(|it| (it, 2))) {
            if !groups[..3].iter().flatten().any(|name| *name == agent.name()) {
                groups[group].push(agent.name());
            }
        }
        self.say(&wording::roll_call(groups)).await?;
        self.passed.clear();
        self.only_told.lock().clear();
        if self.roster.waiting().is_empty() { Ok(()) } else { self.next().await }
    }

    pub(super) async fn next(&mut self) -> Result<(), Ended> {
        let mut left = self.roster.waiting();
        let only_told = {
            let mut told = self.only_told.lock();
            told.retain(|id| left.iter().any(|(_, it)| it.id == *id));
            // Once all have been told, it begins again.
            if told.len() >= left.len() {
                told.clear();
            }
            told.clone()
        };
        left.retain(|(agent, it)| {
            ![&agent.status.source, &it.id].iter().any(|it| self.passed.contains(it))
        });
        let next = left.into_iter().find(|(_, it)| !only_told.contains(&it.id));
        let Some((agent, request)) = next.map(|(agent, request)| (agent.clone(), request.clone()))
        else {
            return self
                .say(if self.passed.is_empty() { "Nobody is waiting." } else { "That is all." })
                .await;
        };
        // Nobody expects talk in the room to become a finished agent's next task.
        if !is_need(&request) && !self.context().settings().await.get(&keys::HANDS_FREE) {
            self.only_told.lock().push(request.id.clone());
            self.mark(&agent, request.id, 0);
            return self.say(&request.summary).await;
        }
        self.put(&agent, &request, None).await
    }

    /// Says a request and takes its answer. If the user has heard it, `answer` is taken at once.
    pub(super) async fn put(
        &mut self,
        agent: &Agent,
        request: &Request,
        answer: Option<SpokenWords>,
    ) -> Result<(), Ended> {
        self.mark(agent, request.id.clone(), 0);
        self.passed.push(request.id.clone());
        let mut said = Vec::new();
        if let Some(answer) = answer {
            let first = agent.answer_aloud(request.id.clone(), Vec::new()).await?;
            said.extend(
                (first.listens
                    && (first.was_heard || self.just_heard.as_ref() == Some(&request.id)))
                .then_some(answer),
            );
        }
        self.exchange(agent, &request.id, said).await
    }

    async fn exchange(
        &mut self,
        agent: &Agent,
        who: &str,
        mut said: Vec<SpokenWords>,
    ) -> Result<(), Ended> {
        while said.len() < MOST_ANSWERS {
            let turn = agent.answer_aloud(who.into(), said.clone()).await?;
            if !turn.listens {
                let mut only_told = self.only_told.lock().clone();
                only_told.retain(|id| id != who);
                only_told.extend(said.is_empty().then(|| who.into()));
                *self.only_told.lock() = only_told;
                return self.say(&turn.words).await;
            }
            let answer = self.ask(&turn.words, &turn.facts, &turn.expected, turn.is_dictated).await;
            if matches!(answer, Err(Ended::Command(_))) {
                self.just_heard = Some(who.into());
            }
            let answer = answer?;
            said.push(answer.assurance.to_wire(&answer.words));
        }
        self.say("It waits in the inbox.").await
    }

    /// With no name, the only session that waits for an approval.
    async fn awaiting_approval(
        &mut self,
        rest: &str,
        has_more: bool,
        heard: &mut Assurance,
    ) -> Result<(Agent, String), Ended> {
        let asking = Vec::from_iter(
            self.roster.agents.iter().filter(|it| it.requests.iter().any(|it| takes_approval(&it))),
        );
        match &asking[..] {
            [] if rest.is_empty() => Err(Ended::Saying("Nobody waits for an approval.".into())),
            [only] if rest.is_empty() => Ok(((*only).clone(), String::new())),
            _ if has_more => self.named_first(rest, heard).await,
            _ => Ok((self.named(rest, heard).await?, String::new())),
        }
    }

    /// What to do for a session that does not wait for exactly one approval.
    async fn put_what_waits(&mut self, agent: &Agent) -> Result<(), Ended> {
        match agent.requests.first().filter(|it| is_need(it)) {
            Some(request) => self.put(agent, request, None).await,
            None => self.say(&format!("{} does not wait for an approval.", agent.name())).await,
        }
    }

    pub(super) async fn approve(&mut self, who: &str, heard: &mut Assurance) -> Result<(), Ended> {
        let (agent, _) = self.awaiting_approval(who, false, heard).await?;
        match Vec::from_iter(agent.requests.iter().filter(takes_approval))[..] {
            // What was not heard clearly may have been another word, or another name.
            [only] => {
                self.put(&agent, only, heard.is_clear().then(|| heard.to_wire("approve it"))).await
            }
            _ => self.put_what_waits(&agent).await,
        }
    }

    pub(super) async fn deny(&mut self, rest: &str, heard: &mut Assurance) -> Result<(), Ended> {
        let (agent, mut words) = self.awaiting_approval(rest, true, heard).await?;
        let [only] = Vec::from_iter(agent.requests.iter().filter(takes_approval))[..] else {
            return self.put_what_waits(&agent).await;
        };
        let first = agent.answer_aloud(only.id.clone(), Vec::new()).await?;
        if !first.was_heard && self.just_heard.as_ref() != Some(&only.id) {
            self.say(&only.summary).await?;
        }
        // Anyone may refuse, but a reason reaches the agent as its user's own words.
        let is_sure = heard.is_clear() && heard.may_act();
        let read_back =
            format!("It would be told: {}.", crate::aloud::in_full(words.trim_end_matches('.')));
        let loses_its_reason = !words.is_empty()
            && !is_sure
            && match super::refuse_a_stranger(heard) {
                Ok(()) => match self.confirm(&read_back).await {
                    Err(another @ Ended::Command(_)) => return Err(another),
                    confirmed => !confirmed.unwrap_or(false),
                },
                Err(_) => true,
            };
        if loses_its_reason {
            words.clear();
        }
        agent.answer(only.id.clone(), Answer::Deny(Denied { words })).await?;
        self.say(if loses_its_reason { "Denied, with no reason." } else { "Denied." }).await
    }

    pub(super) async fn tell(&mut self, rest: &str, heard: &mut Assurance) -> Result<(), Ended> {
        super::refuse_a_stranger(heard)?;
        let (agent, text) = self.named_first(rest, heard).await?;
        let text =
            self.or_dictated(text, &format!("What shall I tell {}?", agent.name()), heard).await?;
        self.mark(&agent, String::new(), 0);
        let Some(dialog) =
            agent.requests.iter().find(|it| takes_approval(it) || it.kind() == RequestKind::Choice)
        else {
            return self.exchange(&agent, &agent.who(), vec![heard.to_wire(&text)]).await;
        };
        // "Tell shop to go ahead" answers its dialog. As a prompt it would come after any answer.
        let options = Vec::from_iter(dialog.questions.iter().flat_map(|it| it.options.clone()));
        if verdict(&text) == Verdict::Yes || crate::names::find(&text, &options).is_sure {
            return self.put(&agent, dialog, heard.is_clear().then(|| heard.to_wire(&text))).await;
        }
        self.exchange(&agent, &agent.who(), vec![heard.to_wire(&text)]).await?;
        self.put(&agent, dialog, None).await
    }
}
