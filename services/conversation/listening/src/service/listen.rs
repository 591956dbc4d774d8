//! One `Listen` call.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use tonic::Streaming;
use vox_proto::conversation::{
    ListenMode, ListenPhase, ListenRequest, ListenResponse, ListenResult, ListenStart, SpokenKind,
    listen_request::Step, listen_response::News,
};
use vox_runtime::{Caller, Fault, Reason, ReplySender, Scope, Source};
use vox_settings::keys;

use super::{out_of_order, unclear};
use crate::request::LONGEST;
use crate::{
    Claim, Ending, Event, Heard, Hold, Listener, Options, RATE, Speaker, Started, Utterance,
};

const LONGEST_NAME: usize = 1024;

struct Call {
    listener: Listener,
    caller: Caller,
    start: ListenStart,
    to: ReplySender<ListenResponse>,
    started: Arc<Started>,
}

pub(super) async fn serve(
    listener: Listener,
    caller: Caller,
    mut requests: Streaming<ListenRequest>,
    to: ReplySender<ListenResponse>,
) -> Result<(), Fault> {
    let Some(Step::Start(start)) = requests.message().await?.and_then(|it| it.step) else {
        return Err(out_of_order());
    };
    check(&caller, &start)?;
    let started = start.toggle.then(|| listener.shortcut.press());
    if let Some(None) = started {
        to.send(ListenResponse { news: Some(News::Result(ListenResult::default())) }).await;
        return Ok(());
    }
    let call = Call { listener, caller, start, to, started: started.flatten().unwrap_or_default() };
    let utterance = match call.start.mode() {
        ListenMode::Wait => call.wait(requests).await?,
        ListenMode::Draft => return call.draft().await,
        _ => call.hear(requests).await?,
    };
    let Heard::Words(text) = utterance.heard else {
        return Err(utterance.cut_short.unwrap_or_else(unclear));
    };
    for second in utterance.audio.chunks(RATE as usize) {
        call.tell(News::Audio(vox_audio::from_samples(second))).await;
    }
    let mut cut_short = utterance.cut_short.map(Into::into);
    call.caller.hide_paths(&mut cut_short);
    call.tell(News::Result(ListenResult { text, cut_short })).await;
    Ok(())
}

fn check(caller: &Caller, start: &ListenStart) -> Result<(), Fault> {
    caller.may_name(start.playback.as_ref())?;
    if start.toggle {
        caller.require(Scope::Admin, "Listening for a shortcut key")?;
    }
    let bad = |why: &str| Err(Reason::BadRequest.because(why));
    let hints = start.hints.iter().flat_map(|it| [&it.project, &it.branch]);
    if hints.chain([&start.session]).any(|name| name.len() > LONGEST_NAME) {
        return bad("The limit of a session's id, a project or a branch is 1 KiB. Shorten it.");
    }
    match ListenMode::try_from(start.mode) {
        // It could take what the owner sends to an agent.
        Ok(ListenMode::Wait) => caller.require(Scope::Admin, "Waiting for a reply"),
        Ok(ListenMode::Draft) => caller.require(Scope::Admin, "Writing a reply"),
        Ok(_) if start.session.is_empty() => Ok(()),
        Ok(_) => bad("Only a listen that waits can name a session. Use LISTEN_MODE_WAIT."),
        Err(_) => bad("This release does not have that mode. Choose another."),
    }
}

fn not_the_owner(speaker: Speaker) -> Fault {
    match speaker {
        Speaker::Unknown(fault) => fault,
        _ => Reason::NotTheUser
            .because("That did not match the voiceprint. Say it in a whole sentence."),
    }
}

impl Call {
    async fn draft(&self) -> Result<(), Fault> {
        let _draft = self.listener.waiters.draft();
        self.tell(News::Phase(ListenPhase::Waiting.into())).await;
        std::future::pending().await
    }

    async fn wait(&self, requests: Streaming<ListenRequest>) -> Result<Utterance, Fault> {
        let project = self.start.hints.as_ref().map_or("", |hints| &hints.project);
        let reply = self.listener.waiters.join(&self.start.session, project)?;
        let spoken = async {
            if self.start.session.is_empty() {
                let said = self.hear(requests).await?;
                if let Heard::Words(words) = &said.heard {
                    let source = Source { project: project.into(), ..Source::default() }.label();
                    let spoken = &self.listener.spoken;
                    spoken.note(SpokenKind::Prompt, &source, words, &said.assurance).await;
                }
                return Ok(said);
            }
            self.tell(News::Phase(ListenPhase::Waiting.into())).await;
            std::future::pending().await
        };
        tokio::select! {
            biased;
            text = reply => Ok(Heard::Words(text?).into()),
            utterance = spoken => utterance,
        }
    }

    async fn hear(&self, mut requests: Streaming<ListenRequest>) -> Result<Utterance, Fault> {
        let (mode, (claim, options)) = (self.start.mode(), self.claim_and_options());
        let seconds = self.listener.context.settings().await.get(&keys::LISTEN_SECONDS);
        let usual_time_limit = Duration::from_secs(seconds.into());
        let time_limit = match mode {
            ListenMode::Unspecified => Some(usual_time_limit),
            ListenMode::PushToTalk => Some(LONGEST),
            ListenMode::Wait | ListenMode::Draft => None,
        };
        let mut listening = self.listener.listen(claim, options).await?;
        let (mut phase, mut may_finish) = (ListenPhase::Open, true);
        // Zeros do not end a wait, as a headset's noise gate gives them until somebody speaks.
        let (check_at, mut may_warn) =
            (Instant::now() + usual_time_limit, mode == ListenMode::Wait);
        loop {
            self.tell(News::Phase(phase.into())).await;
            phase = loop {
                let event = tokio::select! {
                    event = listening.next_within(time_limit) => event?,
                    () = sleep_until(check_at), if may_warn => {
                        may_warn = false;
                        if let Some(fault) = listening.only_zeros() {
                            self.tell(News::Warning(fault.into())).await;
                        }
                        continue;
                    }
                    request = requests.message(), if may_finish => {
                        match request?.map(|it| it.step) {
                            Some(Some(Step::Start(_))) => return Err(out_of_order()),
                            Some(Some(Step::Finish(_))) => listening.finish(),
                            Some(None) => {}
                            None => may_finish = false,
                        }
                        continue;
                    }
                };
                match event {
                    Event::Level(level) => {
                        self.to.mention(ListenResponse { news: Some(News::Level(level)) });
                    }
                    Event::Began => break ListenPhase::Speaking,
                    Event::Sustained | Event::Guessed(_) | Event::WentOn => {}
                    Event::Ended => break ListenPhase::Recognizing,
                    Event::Paused => break ListenPhase::Waiting,
                    Event::Resumed => break ListenPhase::Open,
                    Event::Recognized(utterance) => match utterance.heard {
                        // What ends a wait goes to an agent.
                        Heard::Words(_) if !utterance.assurance.may_act() => {
                            self.tell(News::Warning(
                                not_the_owner(utterance.assurance.speaker).into(),
                            ))
                            .await;
                            break ListenPhase::Open;
                        }
                        Heard::Words(_)
                            if mode == ListenMode::Wait && self.listener.waiters.has_draft() =>
                        {
                            let why = Reason::Held.because(
                                "What was just said is not taken, as a message is being written in the panel.",
                            );
                            self.tell(News::Warning(why.into())).await;
                            break ListenPhase::Open;
                        }
                        Heard::Words(_) => return Ok(utterance),
                        // Talk across the room does not end a wait.
                        Heard::Unclear if mode != ListenMode::Wait => return Ok(utterance),
                        _ if phase == ListenPhase::Recognizing => break ListenPhase::Open,
                        _ => {}
                    },
                }
            };
        }
    }

    fn claim_and_options(&self) -> (Claim, Options) {
        let (hold, purpose, ending) = match self.start.mode() {
            ListenMode::Unspecified => (Hold::Foreground, "vox listen", Ending::UsualPause),
            ListenMode::PushToTalk => (Hold::Foreground, "push-to-talk", Ending::PushToTalk),
            ListenMode::Wait | ListenMode::Draft => {
                (Hold::Background, "vox listen --wait", Ending::UsualPause)
            }
        };
        let claim = Claim {
            hold,
            purpose: purpose.into(),
            // No speech has this label, so all of it waits.
            source: "listening".into(),
            playback: self.start.playback.clone(),
            party: self.caller.party().clone(),
        };
        let hints = self.start.hints.clone().unwrap_or_default();
        let keep_audio = self.start.return_audio;
        (
            claim,
            Options {
                ending,
                hints,
                keep_audio,
                finish: self.started.finish.clone(),
                checks_speaker: hold == Hold::Background,
                ..Options::default()
            },
        )
    }

    async fn tell(&self, news: News) {
        self.to.send(ListenResponse { news: Some(news) }).await;
    }
}
