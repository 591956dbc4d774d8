//! Runs a command, whether it comes by a key, after the wake phrase, or in place of an answer.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use vox_listening::{Ending, Listener, Options, Started};
use vox_proto::conversation::{SpokenKind, TakeCommandResponse};
use vox_proto::runtime::Endpoint;
use vox_runtime::{Context, Fault, Reason};
use vox_settings::keys;

use crate::dialogue::{Bookmark, Dialogue, interrupts};
use crate::grammar::{after_phrase, is_complete, parse};
use crate::names;
use crate::roster::Roster;
use crate::talk::{Said, Talk};
use vox_runtime::own_program::Variables;

/// The microphone does not wait longer for a box's names.
const HINTS_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Commands {
    pub(crate) context: Context,
    pub(crate) listener: Listener,
    bookmark: Arc<Mutex<Option<Bookmark>>>,
    only_told: Arc<Mutex<Vec<String>>>,
    under_way: watch::Sender<usize>,
}

/// How a command comes.
#[derive(Default)]
pub(crate) struct Source {
    /// Unset if it has yet to be listened for.
    pub(crate) said: Option<Said>,
    pub(crate) push_to_talk: bool,
    pub(crate) playback: Option<Endpoint>,
    pub(crate) variables: Variables,
    /// The label of the session whose request was being put.
    pub(crate) passed: Option<String>,
}

pub(crate) struct UnderWay(watch::Sender<usize>);

impl Drop for UnderWay {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

impl Commands {
    pub fn new(context: Context, listener: Listener) -> Self {
        Self {
            context,
            listener,
            bookmark: Arc::default(),
            only_told: Arc::default(),
            under_way: watch::Sender::default(),
        }
    }

    /// How many are under way. Notices wait meanwhile.
    pub fn under_way(&self) -> watch::Receiver<usize> {
        self.under_way.subscribe()
    }

    /// Carries out a command that has been heard or, with none, listens for one. It returns at once.
    pub fn take(&self, said: Option<Said>) {
        self.spawn(self.listener.shortcut.start(), Source { said, ..Source::default() });
    }

    /// Takes words that were said in place of an answer to the session of this label, if they are a command.
    pub async fn takes_over(
        &self,
        mut said: Said,
        is_dictated: bool,
        label: &str,
        playback: Option<Endpoint>,
    ) -> bool {
        let phrase = self.context.settings().await.get(&keys::CALL_WAKE_PHRASE).unwrap_or_default();
        let is_a_command = match after_phrase(&said.words, &phrase).map(String::from) {
            Some(rest) => {
                said.words = rest;
                true
            }
            None if parse(&said.words).is_none() => false,
            None => {
                let roster = Roster::read(&self.context).await.unwrap_or_default();
                interrupts(&said.words, is_dictated, &roster.names())
            }
        };
        if is_a_command {
            let said = Some(said).filter(|it| !it.words.is_empty());
            self.spawn(
                self.listener.shortcut.start(),
                Source { said, playback, passed: Some(label.into()), ..Source::default() },
            );
        }
        is_a_command
    }

    pub(crate) fn spawn(&self, started: Arc<Started>, source: Source) {
        let (own, under_way) = (self.clone(), self.begin());
        self.context.spawn_until_stopped(async move {
            // The user has been told of a failure aloud.
            drop((own.run(started, source).await, under_way));
        });
    }

    pub(crate) fn begin(&self) -> UnderWay {
        self.under_way.send_modify(|count| *count += 1);
        UnderWay(self.under_way.clone())
    }

    pub(crate) fn talk(&self, started: Arc<Started>, playback: Option<Endpoint>) -> Talk {
        Talk {
            context: self.context.clone(),
            listener: self.listener.clone(),
            playback,
            started,
            answers: Vec::new(),
        }
    }

    pub(crate) async fn run(
        &self,
        started: Arc<Started>,
        source: Source,
    ) -> Result<TakeCommandResponse, Fault> {
        let (mut talk, mut text) =
            (self.talk(started.clone(), source.playback.clone()), String::new());
        let work = async {
            let done = self.converse(&mut talk, source, &mut text).await;
            // A key has no terminal to show it in.
            if let Some(fault) = done
                .as_ref()
                .err()
                .filter(|it| !matches!(it.reason(), Reason::NothingHeard | Reason::Superseded))
            {
                drop(talk.say(&fault.to_string()).await);
            }
            done
        };
        match started.replaced.run_until_cancelled(work).await.unwrap_or(Ok(())) {
            Err(fault) if fault.reason() == Reason::NotACommand => {
                Err(fault.reason().because(format!("Heard {text:?}. {fault}")))
            }
            done => done.map(|()| TakeCommandResponse { text, answers: talk.answers }),
        }
    }

    async fn converse(
        &self,
        talk: &mut Talk,
        source: Source,
        text: &mut String,
    ) -> Result<(), Fault> {
        let said = match source.said {
            Some(said) => said,
            None => {
                // This compiles the patterns while the user has yet to speak.
                tokio::task::spawn_blocking(|| parse(""));
                let options = Options {
                    ending: if source.push_to_talk {
                        Ending::PushToTalk
                    } else {
                        Ending::UsualPause
                    },
                    is_complete: Some(Arc::new(|said| parse(said).is_some() && is_complete(said))),
                    expected: self.hints().await,
                    is_short: true,
                    checks_speaker: true,
                    ..Options::default()
                };
                talk.hear("a command", options).await?
            }
        };
        talk.started.set_recording(false);
        self.listener.spoken.note(SpokenKind::Command, "", &said.words, &said.assurance).await;
        *text = self.context.settings().await.redactor.redact(&said.words).into_owned();
        let (variables, passed) = (&source.variables, Vec::from_iter(source.passed));
        Dialogue {
            talk,
            variables,
            bookmark: &self.bookmark,
            only_told: &self.only_told,
            passed,
            just_heard: None,
            roster: Roster::default(),
        }
        .obey(said)
        .await
    }

    /// What the recognizer should expect now.
    pub async fn hints(&self) -> Vec<String> {
        let roster = Roster::read_within(&self.context, HINTS_TIMEOUT).await.unwrap_or_default();
        names::hints(roster.agents.into_iter().map(|agent| agent.status.name))
    }
}
