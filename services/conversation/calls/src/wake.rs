//! Listens for `call.wake_phrase`, if one is set. A command may follow it, and otherwise it starts
//! a call. Nothing else that it hears is kept, logged or sent.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::time::{Instant, sleep_until};
use vox_commands::{Commands, Said, Standby, after_phrase, is_complete, parse};
use vox_listening::{Claim, Event, Heard, Hold, Listening, Options, Speaker};
use vox_proto::conversation::StartCallRequest;
use vox_proto::playback::{GetStatusRequest, PlaybackServiceClient};
use vox_runtime::{Caller, Fault, Reason, Service};
use vox_settings::keys;

use crate::call_manager::CallManager;

/// After the phrase alone and its pause, for a command to begin.
const FOR_A_COMMAND: Duration = Duration::from_millis(1500);
/// How often it looks for sessions whose names the recognizer does not expect yet.
const BETWEEN_NAMES: Duration = Duration::from_secs(5);
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub(crate) fn start(manager: CallManager, commands: Commands) -> Standby {
    let context = manager.context.clone();
    let work = move |phrase, standby| {
        Wake { manager: manager.clone(), commands: commands.clone(), phrase, standby }
            .listen()
            .boxed()
    };
    Standby::start(&context, |settings| settings.get(&keys::CALL_WAKE_PHRASE), work)
}

struct Wake {
    manager: CallManager,
    commands: Commands,
    phrase: String,
    standby: Standby,
}

/// What Vox itself played during an utterance. An agent chooses that, and an echo gets through.
#[derive(Clone, Copy, Default)]
struct Played {
    speech: bool,
    program: bool,
}

impl Played {
    fn and(self, other: Self) -> Self {
        Self { speech: self.speech || other.speech, program: self.program || other.program }
    }
}

impl Wake {
    async fn listen(self) -> Result<Infallible, Fault> {
        let mut hints = self.commands.hints().await;
        let mut listening = self.open(&hints).await?;
        self.standby.report(None);
        loop {
            let Some((said, played)) = self.next(&mut listening, BETWEEN_NAMES).await? else {
                let now = self.commands.hints().await;
                if now != hints {
                    (listening, hints) = (self.open(&now).await?, now);
                }
                continue;
            };
            let Some(rest) = after_phrase(&said.words, &self.phrase) else { continue };
            let command = match &said.assurance.speaker {
                Speaker::Unknown(fault) => return Err(fault.clone()),
                _ if !said.assurance.may_act() => continue,
                _ if rest.is_empty() => {
                    let next = self.next(&mut listening, FOR_A_COMMAND).await?;
                    let next =
                        next.filter(|(said, _)| !matches!(said.assurance.speaker, Speaker::Other));
                    next.map(|(said, then)| (said, played.and(then)))
                }
                _ => Some((Said { words: rest.into(), ..said.clone() }, played)),
            };
            match command.filter(|(said, _)| parse(&said.words).is_some()) {
                // It is listened for again, in silence.
                Some((_, Played { speech: true, .. })) => self.commands.take(None),
                Some((mut said, Played { program, .. })) => {
                    said.may_be_an_echo = program;
                    self.commands.take(Some(said));
                }
                None => {
                    let asked = StartCallRequest {
                        by_user: !played.speech && !played.program,
                        ..Default::default()
                    };
                    let started = self.manager.start(Caller::owner(), asked).await;
                    self.standby
                        .report(started.err().filter(|it| it.reason() != Reason::CallInProgress));
                }
            }
        }
    }

    async fn open(&self, hints: &[String]) -> Result<Listening, Fault> {
        let claim =
            Claim { hold: Hold::Background, purpose: "the wake phrase".into(), ..Claim::default() };
        let phrase = self.phrase.clone();
        let options = Options {
            is_complete: Some(Arc::new(move |said| {
                is_complete(after_phrase(said, &phrase).unwrap_or(said))
            })),
            expected: [std::slice::from_ref(&self.phrase), hints].concat(),
            local_only: true,
            is_short: true,
            checks_speaker: true,
            leave_floor: true,
            ..Options::default()
        };
        self.manager.listener.listen(claim, options).await
    }

    /// The next words, unless none has begun within `time_limit`.
    async fn next(
        &self,
        listening: &mut Listening,
        time_limit: Duration,
    ) -> Result<Option<(Said, Played)>, Fault> {
        let (mut played, mut look_at, end) =
            (Played::default(), Instant::now(), Instant::now() + time_limit);
        loop {
            let is_under_way = listening.is_under_way();
            let event = tokio::select! {
                event = listening.next() => event?,
                () = sleep_until(end), if !is_under_way => return Ok(None),
                () = sleep_until(look_at), if is_under_way => {
                    let playback = self.manager.context.connect(Service::Playback, None).await?;
                    let now = PlaybackServiceClient::new(playback).get_status(GetStatusRequest {}).await?.into_inner();
                    played = played.and(Played { speech: now.playing, program: now.has_program });
                    look_at = Instant::now() + BETWEEN_LOOKS;
                    continue;
                }
            };
            if let Event::Recognized(utterance) = event
                && let Heard::Words(words) = utterance.heard
                && utterance.cut_short.is_none()
            {
                return Ok(Some((
                    Said { words, assurance: utterance.assurance, may_be_an_echo: false },
                    played,
                )));
            }
        }
    }
}
