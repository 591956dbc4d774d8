//! What a call's tools remember, and how a request becomes work that is done once.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use futures::FutureExt;
use serde_json::Value;
use tokio::sync::broadcast;
use vox_commands::Launch;
use vox_listening::{Assurance, Speaker};
use vox_redact::Secret;
use vox_runtime::{Fault, Reason, Scope};

use super::cache::Cache;
use super::confirmation::{Confirmation, Proposal};
use super::search::Search;
use super::spec::Request;
use super::work::{Extent, RECENT_TURNS, Target, Work};
use super::{Kind, LAUNCH, Outcome, Pending, STEER, Setup, Spec, at_once, in_background};

/// All of it is read out.
const LONGEST_TASK: usize = 500;
const LONGEST_TEXT: usize = 4000;
const LONGEST_NAME: usize = 64;
const MOST_NOTES: usize = 200;
const MOST_NEWS: usize = 32;

/// A request that makes sense.
pub(super) enum Checked {
    Work(Work),
    /// The rest are put to the user.
    Launch(Launch),
    Steer {
        to: Option<String>,
        text: String,
        after_turn: bool,
    },
    Request(String),
}

pub(crate) struct State {
    setup: Arc<Setup>,
    cache: Cache,
    /// What the call agent has not been told.
    news: VecDeque<Pending>,
    pub(super) latest_launch: Option<Pending>,
    pub(super) target: Target,
    pub(super) confirmation: Confirmation,
    /// Of the user's latest words.
    pub(super) heard: Assurance,
    pub(super) is_assessed: bool,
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
            is_assessed: false,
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

    pub(super) fn forget_reads(&mut self) {
        self.cache.forget_reads();
    }

    /// Only for what the user has confirmed.
    pub(super) fn carry_out(&mut self, proposal: Proposal) -> Pending {
        let is_a_launch = matches!(proposal, Proposal::Launch(_));
        let pending =
            self.run_once(if is_a_launch { LAUNCH } else { STEER }, Work::Confirmed(proposal));
        if is_a_launch {
            self.latest_launch = Some(pending.clone());
        }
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

    pub(super) fn check(&self, name: &str, arguments: Value) -> Result<Checked, Fault> {
        if let Some(scope) = Spec::scope_for(name) {
            self.setup.caller.require(scope, "Starting, steering or answering an agent")?;
            match &self.heard.speaker {
                // The inbox has its own rules, by which anyone may refuse.
                _ if scope == Scope::Inbox => {}
                Speaker::Unknown(fault) => return Err(fault.clone()),
                Speaker::Other => {
                    return Err(Reason::NotTheUser.because("That did not match the owner's voiceprint. Ask them to say it in a whole sentence."));
                }
                // What cannot be taken back has a question of its own to come.
                Speaker::Anyone | Speaker::Owner | Speaker::Doubtful => {}
            }
        }
        Ok(Checked::Work(match Request::read(name, arguments)? {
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
            Request::LaunchSession { task, agent, repo, profile, dev_box } => {
                let name =
                    |given: Option<String>| self.plain(&given.unwrap_or_default(), LONGEST_NAME);
                let (repo, profile, dev_box) = (name(repo)?, name(profile)?, name(dev_box)?);
                if !dev_box.is_empty() {
                    self.setup.caller.require(Scope::Admin, "Launching on a dev box")?;
                }
                let own = self.target.repo.as_ref();
                let folder = match repo {
                    // Only its last part would be read back.
                    path if path.contains(['/', '~']) => {
                        return Err(
                            Reason::BadRequest.because("Give the repo's name, and no path.")
                        );
                    }
                    name if !name.is_empty() => name,
                    _ if dev_box.is_empty() => {
                        own.map(|repo| repo.root.to_string_lossy().into()).unwrap_or_default()
                    }
                    _ => own.map(|repo| repo.name()).unwrap_or_default(),
                };
                let (agent, task) = (self.agent(agent)?, self.plain(&task, LONGEST_TASK)?);
                let launch = Launch { agent, task, folder, profile, dev_box };
                return Proposal::Launch(launch.clone())
                    .check_sayable()
                    .map(|()| Checked::Launch(launch));
            }
            Request::ListSessions {} => Work::List,
            Request::SteerSession { text, id, after_turn } => {
                let text = self.plain(&text, LONGEST_TASK)?;
                return Ok(Checked::Steer {
                    to: id,
                    text,
                    after_turn: after_turn.unwrap_or_default(),
                });
            }
            Request::InterruptSession { id } => Work::Interrupt(id),
            Request::BringUp { id } => return Ok(Checked::Request(id)),
        }))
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

    pub(super) fn propose(&mut self, tool: &str, proposal: Proposal) -> Outcome {
        let text = "Not done yet. Vox itself asks the user aloud, and acts on their own answer. \
            Say nothing more about it, and do not ask for it again.";
        let question = self.confirmation.propose(proposal, Instant::now());
        let kind = question.map_or(Kind::Answered, Kind::NeedsConfirmation);
        Outcome::new(tool, text, kind, &self.setup.redactor)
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
