//! Carries out one command, and asks for whatever it lacks.

mod asking;
mod reading;
mod requests;

use vox_listening::{Assurance, Speaker};
use vox_proto::conversation::{
    CallServiceClient, ConversationServiceClient, GetCallLogRequest, Receipt, SendCallNotesRequest,
    SnoozeRequest, State, answer_request::Answer, call_update,
};
use vox_proto::launcher::ListFoldersRequest;
use vox_proto::programs::{ControlRequest, ProgramsServiceClient, Transport, control_request};
use vox_proto::time::to_wire;
use vox_runtime::{Context, Fault, Reason, Service, blocking};

pub(crate) use self::asking::interrupts;
pub(crate) use self::reading::Bookmark;
use crate::grammar::{Command, parse};
use crate::launching::{Launch, launcher, obstacle};
use crate::roster::{Agent, Roster};
use crate::talk::{Said, Talk};
use crate::{names, wording};
use vox_runtime::own_program::{Variables, run_vox};

/// Each may be given in place of an answer to the one before.
const MOST_COMMANDS: usize = 32;

/// Why a command ends early.
enum Ended {
    /// Nobody answered.
    Silence,
    Saying(String),
    /// The user gave this command in place of an answer.
    Command(Said),
    Failed(Fault),
}

impl<T: Into<Fault>> From<T> for Ended {
    fn from(fault: T) -> Self {
        Self::Failed(fault.into())
    }
}

pub(crate) struct Dialogue<'a> {
    pub(crate) talk: &'a mut Talk,
    pub(crate) variables: &'a Variables,
    pub(crate) bookmark: &'a parking_lot::Mutex<Option<Bookmark>>,
    /// What "next" goes past: the ids of requests that have been put, and the labels of sessions.
    pub(crate) passed: Vec<String>,
    /// Requests that took no answer when they were put, which a later "next" goes past too.
    pub(crate) only_told: &'a parking_lot::Mutex<Vec<String>>,
    /// The request that has just been said.
    pub(crate) just_heard: Option<String>,
    pub(crate) roster: Roster,
}

impl Dialogue<'_> {
    pub(crate) async fn obey(&mut self, mut said: Said) -> Result<(), Fault> {
        for _ in 0..MOST_COMMANDS {
            let command = parse(&said.words).ok_or_else(|| {
                Reason::NotACommand
                    .because("That is no command of mine. You can ask: what can I say?")
            })?;
            self.talk.hush().await?;
            // A box that is slow to answer holds up only what needs it.
            if !matches!(
                command,
                Command::Hush | Command::Help | Command::Snooze(_) | Command::Player(_)
            ) {
                self.roster = Roster::read(&self.talk.context).await?;
            }
            match self.carry_out(command, said).await {
                Ok(()) | Err(Ended::Silence) => break,
                Err(Ended::Saying(words)) => return self.talk.say(&words).await.map(drop),
                Err(Ended::Command(next)) => said = next,
                Err(Ended::Failed(fault)) => return Err(fault),
            }
        }
        Ok(())
    }

    async fn carry_out(&mut self, command: Command, mut said: Said) -> Result<(), Ended> {
        // The others that matter are confirmed whenever they are in doubt.
        let acts_at_once =
            matches!(command, Command::Deny(_) | Command::Interrupt(_) | Command::Snooze(_));
        let read_back =
            format!("I heard: {}.", crate::aloud::in_full(said.words.trim_end_matches('.')));
        if said.may_be_an_echo && acts_at_once {
            if !self.confirm(&read_back).await? {
                return self.say("Cancelled.").await;
            }
        } else {
            said.assurance.is_unsure |= said.may_be_an_echo;
        }
        let heard = &mut said.assurance;
        match command {
            Command::Hush => Ok(()),
            Command::Help => self.say(wording::HELP).await,
            Command::RollCall => self.roll_call().await,
            Command::Next => self.next().await,
            Command::Approve(who) => {
                heard.is_unsure |= said.words.contains('?');
                self.approve(&who, heard).await
            }
            Command::Deny(rest) => self.deny(&rest, heard).await,
            Command::Tell(rest) => self.tell(&rest, heard).await,
            Command::More(who) => self.more(&who, false, heard).await,
            Command::ReadPlan(who) => self.more(&who, true, heard).await,
            Command::Describe(who) => {
                let agent = self.named_or_latest(&who, heard).await?;
                self.mark(&agent, String::new(), 0);
                self.say(&agent.describe().await?).await
            }
            Command::Interrupt(who) => {
                let agent = self.named(&who, heard).await?;
                self.interrupt(&agent).await
            }
            Command::Jump(who) => {
                let agent = self.named(&who, heard).await?;
                let words = ["jump".into(), "--".into(), agent.address()];
                let jumped = run_vox(self.context(), self.variables, &words).await?;
                self.say(jumped["note"].as_str().unwrap_or(&format!("Here is {}.", agent.name())))
                    .await
            }
            Command::Start(agent, rest) => self.start(agent, &rest, heard).await,
            Command::SendNotes(who) => self.send_notes(&who, heard).await,
            Command::Snooze(length) => {
                let conversation = self.context().connect(Service::Conversation, None).await?;
                ConversationServiceClient::new(conversation)
                    .snooze(SnoozeRequest { duration: Some(to_wire(length)) })
                    .await?;
                self.say(&wording::snoozed(length)).await
            }
            Command::Player(verb) => self.control_player(verb).await,
        }
    }

    fn context(&self) -> &Context {
        &self.talk.context
    }

    async fn say(&mut self, words: &str) -> Result<(), Ended> {
        Ok(self.talk.say(words).await.map(drop)?)
    }

    async fn interrupt(&mut self, agent: &Agent) -> Result<(), Ended> {
        let name = agent.name();
        if agent.status.state() == State::Idle {
            return self.say(&format!("{name} is not at work.")).await;
        }
        // Its host may take seconds to confirm.
        let (done, said) =
            tokio::join!(agent.answer(agent.who(), Answer::Interrupt(Default::default())), async {
                self.say(&format!("Stopping {name}.")).await
            });
        match done?.receipt() {
            Receipt::Delivered => said,
            _ => self.say(&format!("{name} has not said that it has stopped.")).await,
        }
    }

    async fn start(
        &mut self,
        agent: Option<&'static str>,
        rest: &str,
        heard: &mut Assurance,
    ) -> Result<(), Ended> {
        refuse_a_stranger(heard)?;
        let refusal = |fault: Fault| {
            fault.reason().because(format!("I cannot start it. {}", obstacle(&fault)))
        };
        let folders = launcher(self.context())
            .await?
            .list_folders(ListFoldersRequest {})
            .await?
            .into_inner()
            .folders;
        if folders.is_empty() {
            return Err(refusal(Reason::OutsideRoots.because("")).into());
        }
        let names = names::of_folders(&folders);
        let (at, task) = self.choose(names::split(rest, &names), &names, "repo", heard).await?;
        let task = self.or_dictated(task, "What is the task?", heard).await?;
        let task = self.context().settings().await.redactor.redact(&task).into_owned();
        let agent = match agent {
            Some(agent) => agent,
            None => self.usual_agent().await.map_err(refusal)?,
        };
        let launch = Launch { agent, task, folder: folders[at].clone(), ..Launch::default() };
        let (context, variables) = (self.context().clone(), self.variables);
        // The check runs the agent's program, which is slow, so the read-back begins beside it.
        let check = async {
            launch.check(&context, variables).await.map_err(|fault| Ended::Failed(refusal(fault)))
        };
        let read_back = launch.read_back();
        if !tokio::try_join!(check, self.confirm(&read_back))?.1 {
            return self.say("Cancelled.").await;
        }
        let (started, _) =
            tokio::join!(launch.start(&context, variables), self.say("Starting it."));
        self.say(&launch.started(started.map_err(refusal)?.1)).await
    }

    async fn usual_agent(&self) -> Result<&'static str, Fault> {
        let (home, variables) = (self.context().home().clone(), self.variables.clone());
        blocking(move || {
            let environment = vox_hosts::Environment::for_agent(&home, "", &variables)?;
            let installed = vox_hosts::agent_names().find(|name| environment.find(name).is_ok());
            installed.ok_or_else(|| Reason::NotInstalled.because("No coding agent is installed."))
        })
        .await
    }

    async fn send_notes(&mut self, who: &str, heard: &mut Assurance) -> Result<(), Ended> {
        refuse_a_stranger(heard)?;
        let mut calls =
            CallServiceClient::new(self.context().connect(Service::Conversation, None).await?);
        let first = calls.get_call_log(GetCallLogRequest {}).await?.into_inner().message().await?;
        let about = match first.and_then(|it| it.update?.news) {
            Some(call_update::News::Call(call)) if who.is_empty() => {
                self.roster.addressed(&call.session).ok().cloned()
            }
            _ => None,
        };
        let agent = match about {
            Some(agent) => agent,
            None => self.named(who, heard).await?,
        };
        // A model wrote them, and a call's session may only be the one that was last active.
        if !self
            .confirm(&format!("I would send the notes of the last call to {}.", agent.name()))
            .await?
        {
            return self.say("Cancelled.").await;
        }
        let who = agent.address();
        let sent =
            calls.send_call_notes(SendCallNotesRequest { who, ancestors: Vec::new() }).await?;
        let sent = sent.into_inner().answer.unwrap_or_default();
        self.say(&wording::receipt(sent.receipt(), &sent.name)).await
    }

    async fn control_player(&mut self, verb: Transport) -> Result<(), Ended> {
        let programs = self.context().connect(Service::Programs, None).await?;
        let playback = self.talk.playback.clone().filter(|_| programs.endpoint().is_owners());
        let request = ControlRequest {
            command: Some(control_request::Command::Transport(verb.into())),
            playback,
        };
        let done = ProgramsServiceClient::new(programs).control(request).await?.into_inner();
        match (done.rejection.map(Fault::from), verb) {
            (Some(why), _) if why.reason() == Reason::NotPlaying => {
                self.say("Nothing is playing.").await
            }
            (Some(why), _) => self.say(&why.to_string()).await,
            (None, Transport::Pause) => self.say("Paused.").await,
            (None, Transport::Stop) => self.say("Stopped.").await,
            // The music is its own answer.
            (None, _) => Ok(()),
        }
    }
}

/// A doubtful voice goes on, as it will be asked for a longer phrase.
fn refuse_a_stranger(heard: &Assurance) -> Result<(), Fault> {
    match &heard.speaker {
        Speaker::Other => Err(Reason::NotTheUser.because(wording::NOT_THE_OWNER)),
        Speaker::Unknown(fault) => Err(fault.clone()),
        Speaker::Anyone | Speaker::Owner | Speaker::Doubtful => Ok(()),
    }
}
