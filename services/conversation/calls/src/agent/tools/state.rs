//! What a call's tools remember, and how a request becomes work that is done once.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use serde_json::Value;
use tokio::sync::broadcast;
use vox_listening::{Assurance, Speaker};
use vox_redact::Secret;
use vox_runtime::{Fault, Reason, Scope};

use super::cache::Cache;
use super::confirmation::{Confirmation, Launch};
use super::search::Search;
use super::spec::Request;
use super::work::{Addressee, Extent, RECENT_TURNS, Target, Work, none_launched};
use super::{Kind, LAUNCH, Outcome, Pending, Setup, Spec, at_once, in_background};

/// All of it is read out.
const LONGEST_TASK: usize = 500;
const LONGEST_TEXT: usize = 4000;
const LONGEST_NAME: usize = 64;
const MOST_NOTES: usize = 200;
const MOST_NEWS: usize = 32;

pub(crate) struct State {
    setup: Arc<Setup>,
    cache: Cache,
    /// What the call agent has not been told.
    news: VecDeque<Pending>,
    latest_launch: Option<Pending>,
    pub(super) target: Target,
    pub(super) confirmation: Confirmation,
    /// Of the user's latest words.
    pub(super) heard: Assurance,
    pub(super) notes: Vec<String>,
    pub(super) outcomes: broadcast::Sender<Outcome>,
    pub(crate) secrets: Vec<Secret>,
    pub(super) usual_agent: Option<&'static str>,
}

impl State {
    pub(super) fn new(setup: Arc<Setup>) -> Self {
        // Only the local engine hears the voice itself, and it says whose it is.
        let unchecked = Reason::NotTheUser.because("Only a local call can check the voiceprint.");
        let speaker = if setup.context.home().voiceprint().exists() {
            Speaker::Unknown(unchecked)
        } else {
            Speaker::Anyone
        };
        Self {
            heard: Assurance { speaker, ..Assurance::default() },
            setup,
            cache: Cache::default(),
            news: VecDeque::new(),
            latest_launch: None,
            target: Target::default(),
            confirmation: Confirmation::default(),
            notes: Vec::new(),
            outcomes: broadcast::Sender::new(MOST_NOTES),
            secrets: Vec::new(),
            usual_agent: None,
        }
    }

    pub(super) fn point_at(&mut self, target: Target, mut held: Vec<Secret>) {
        self.target = target;
        // The last repo's stay, as the model may remember one.
        held.retain(|new| self.secrets.iter().all(|old| old.expose() != new.expose()));
        self.secrets.extend(held);
        self.cache.forget_reads();
        self.confirmation.withdraw();
    }

    /// Only for a launch that the user has confirmed.
    pub(super) fn launch(&mut self, launch: Launch) -> Pending {
        let pending = self.run_once(LAUNCH, Work::Launch(launch));
        self.latest_launch = Some(pending.clone());
        self.add_news(pending.clone());
        pending
    }

    /// Keeps an outcome until the call agent has been told of it.
    pub(crate) fn add_news(&mut self, pending: Pending) {
        if self.news.len() >= MOST_NEWS {
            self.news.pop_front();
        }
        self.news.push_back(pending);
    }

    pub(super) fn remark(&mut self, text: String) {
        self.add_news(at_once(Outcome::new("vox", &text, Kind::Answered, &self.setup.redactor)));
    }

    /// What the call agent has not yet been told, and now will be.
    pub(crate) fn take_news(&mut self) -> String {
        let mut told = String::new();
        self.news.retain(|pending| {
            let Some(it) = pending.clone().now_or_never() else { return true };
            told += &format!("<result of={:?}>\n{}\n</result>\n", it.tool, it.text);
            false
        });
        if !self.news.is_empty() {
            told +=
                "An earlier request is still running. Its result will come with a later message.\n";
        }
        told
    }

    pub(super) fn check(&self, name: &str, arguments: Value) -> Result<Work, Fault> {
        if Spec::needs_launch_scope(name) {
            self.setup.caller.require(Scope::Launch, "Starting or steering an agent")?;
            match &self.heard.speaker {
                Speaker::Unknown(fault) => return Err(fault.clone()),
                // A launch has a question of its own to come.
                Speaker::Doubtful if name == "launch_session" => {}
                Speaker::Doubtful | Speaker::Other => {
                    return Err(Reason::NotTheUser.because("That did not match the owner's voiceprint. Ask them to say it in a whole sentence."));
                }
                Speaker::Anyone | Speaker::Owner => {}
            }
        }
        Ok(match Request::read(name, arguments)? {
            Request::SearchCode { query, path, line } => Work::Search(Search {
                query: query.unwrap_or_default(),
                path: path.unwrap_or_default(),
                line: line.unwrap_or_default(),
            }),
            Request::ReadRecentConversation { turns, session } => {
                Work::Read { session, extent: Extent::Recent(turns.unwrap_or(RECENT_TURNS).max(1)) }
            }
            Request::ReadOlderConversation { query, session } => {
                Work::Read { session, extent: query.map_or(Extent::Digest, Extent::Search) }
            }
            Request::WriteNote { .. } if self.notes.len() >= MOST_NOTES => {
                return Err(Reason::QueueFull
                    .because("The limit of 200 notes a call is reached. Start another call."));
            }
            Request::WriteNote { text } => Work::Note(self.plain(&text, LONGEST_TEXT)?),
            Request::LaunchSession { task, agent } => {
                let launch = Launch {
                    agent: self.agent(agent)?,
                    task: self.plain(&task, LONGEST_TASK)?,
                    folder: self.target.repo.as_ref().map(|repo| repo.root.clone()),
                };
                launch.check_sayable()?;
                Work::Launch(launch)
            }
            Request::ListSessions {} => Work::List,
            Request::SteerSession { text, id } => {
                let latest = || self.latest_launch.clone().map(Addressee::Launched);
                let agent = id.map(Addressee::Id).or_else(latest).ok_or_else(none_launched)?;
                Work::Steer { agent, text: self.plain(&text, LONGEST_TEXT)? }
            }
        })
    }

    /// On one line, and redacted.
    fn plain(&self, text: &str, longest: usize) -> Result<String, Fault> {
        if text.chars().count() > longest {
            let message =
                format!("The text is over the limit of {longest} characters. Shorten it.");
            return Err(Reason::BadRequest.because(message));
        }
        // Unicode's tags spell out ASCII that a model reads, and that nobody sees or hears.
        let is_hidden = |c: char| c.is_control() || ('\u{e0000}'..='\u{e0fff}').contains(&c);
        let text = self.setup.redactor.redact(text).replace(is_hidden, " ");
        Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    fn agent(&self, named: Option<String>) -> Result<&'static str, Fault> {
        let Some(named) = named else {
            return self.usual_agent.ok_or_else(|| {
                Reason::NotInstalled.because("No coding agent is installed. Install one.")
            });
        };
        // It may be spoken.
        let named: String = self.setup.redactor.redact(&named).chars().take(LONGEST_NAME).collect();
        let named = named.to_lowercase().replace(' ', "");
        let is_named = |agent: &&str| named == *agent || named == format!("{agent}code");
        vox_hosts::agent_names().find(is_named).ok_or_else(|| {
            let all = super::spec::agents();
            Reason::UnknownAgent.because(format!("There is no agent {named}. Choose from {all}."))
        })
    }

    pub(super) fn propose(&mut self, launch: Launch) -> Outcome {
        let text = "Not launched yet. Vox itself asks the user aloud, and launches on a clear yes. \
            Say nothing more about it, and do not ask for it again.";
        let question = self.confirmation.propose(launch, Instant::now());
        let kind = question.map_or(Kind::Answered, Kind::NeedsConfirmation);
        Outcome::new(LAUNCH, text, kind, &self.setup.redactor)
    }

    pub(super) fn earlier_run(&mut self, work: &Work) -> Option<Pending> {
        let earlier = self.cache.find(work, Instant::now())?;
        if !work.has_effect() {
            return Some(earlier);
        }
        Some(earlier.map(Outcome::repeated).boxed().shared())
    }

    pub(super) fn run_once(&mut self, name: &str, work: Work) -> Pending {
        if let Some(earlier) = self.earlier_run(&work) {
            return earlier;
        }
        if let Work::Note(note) = &work {
            self.notes.push(note.clone());
        }
        let (setup, target, outcomes) =
            (self.setup.clone(), self.target.clone(), self.outcomes.clone());
        let (tool, to_do) = (name.to_owned(), work.clone());
        let pending = in_background(&self.setup, name, async move {
            let outcome = match to_do.run(&setup, target).await {
                Ok((text, kind)) => Outcome::new(&tool, &text, kind, &setup.redactor),
                Err(fault) => setup.failed(&tool, fault),
            };
            let _ = outcomes.send(outcome.clone());
            outcome
        });
        self.cache.keep(work, pending.clone());
        pending
    }
}
