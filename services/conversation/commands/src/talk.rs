//! The speaker and the microphone, for one command.

use std::sync::Arc;
use std::time::Duration;

use vox_listening::{Assurance, Claim, Heard, Hold, Listener, Options, Started};
use vox_proto::conversation::SpokenKind;
use vox_proto::playback::{Chime, Delivery, HushRequest, PlaybackServiceClient, Queueing};
use vox_proto::runtime::Endpoint;
use vox_proto::synth::{SpeakRequest, SynthServiceClient, Utterance, speak_request::Content};
use vox_proto::time::to_wire;
use vox_runtime::{Context, Fault, Reason, Service, Source};
use vox_settings::keys;

use crate::aloud::letters;

/// How often a question is put when other speech keeps coming between it and its answer.
const MOST_TRIES: usize = 3;

/// One utterance of the user's.
#[derive(Clone, Debug, Default)]
pub struct Said {
    /// Empty if it could not be made out.
    pub words: String,
    pub assurance: Assurance,
    /// Vox was playing music or a show, which an agent can choose.
    pub may_be_an_echo: bool,
}

pub(crate) struct Talk {
    pub(crate) context: Context,
    pub(crate) listener: Listener,
    pub(crate) playback: Option<Endpoint>,
    pub(crate) started: Arc<Started>,
    /// All that Vox has said.
    pub(crate) answers: Vec<String>,
}

fn source() -> String {
    Source { session: "command".into(), project: String::new() }.label()
}

impl Talk {
    /// What was being said when the user broke in would hold the answer up.
    pub(crate) async fn hush(&self) -> Result<(), Fault> {
        let playback = self.context.connect(Service::Playback, self.playback.as_ref()).await?;
        PlaybackServiceClient::new(playback).hush(HushRequest::default()).await?;
        Ok(())
    }

    /// Returns once it has ended. Dropping the future stops it.
    pub(crate) async fn say(&mut self, words: &str) -> Result<Utterance, Fault> {
        let settings = self.context.settings().await;
        self.answers.push(settings.redactor.redact(words).into_owned());
        let synth = self.context.connect(Service::Synth, None).await?;
        let request = SpeakRequest {
            content: Some(Content::Text(words.into())),
            voicing: Some(vox_runtime::voicing(&settings)),
            source: source(),
            queueing: Some(Queueing {
                urgent: true,
                once: Some(to_wire(Duration::ZERO)),
                ..Queueing::default()
            }),
            playback: self.playback.clone().filter(|_| synth.endpoint().is_owners()),
            notice: Chime::Error.into(),
            ..SpeakRequest::default()
        };
        let (mut news, mut last) =
            (SynthServiceClient::new(synth).speak(request).await?.into_inner(), None);
        while let Some(update) = news.message().await? {
            last = update.utterance;
        }
        Ok(last.unwrap_or_default())
    }

    /// The user's first words. Nothing sounds meanwhile.
    pub(crate) async fn hear(&self, purpose: &str, options: Options) -> Result<Said, Fault> {
        self.listen(
            Hold::Foreground,
            purpose,
            Options { finish: self.started.finish.clone(), ..options },
        )
        .await
    }

    /// `None` if the question, or the `facts` in it, were not heard whole, or nobody answered.
    pub(crate) async fn ask(
        &mut self,
        words: &str,
        facts: &str,
        options: Options,
    ) -> Result<Option<Said>, Fault> {
        for _ in 0..MOST_TRIES {
            let asked = self.say(words).await?;
            let is_whole = String::from_iter(letters(&asked.text))
                .contains(&String::from_iter(letters(facts)));
            if asked.delivery() != Delivery::Heard || asked.chime() != Chime::Unspecified {
                return Ok(None);
            }
            if !is_whole {
                return Err(Reason::NeedsTerminal
                    .because("Not all of that could be said, so it needs the screen."));
            }
            match self.listen(Hold::UntilSpeech, "an answer", options.clone()).await {
                Err(fault) if fault.reason() == Reason::Superseded => {}
                Err(fault) if fault.reason() == Reason::NothingHeard => break,
                heard => {
                    let said = heard?;
                    let spoken = &self.listener.spoken;
                    spoken.note(SpokenKind::Answer, "", &said.words, &said.assurance).await;
                    return Ok(Some(said));
                }
            }
        }
        Ok(None)
    }

    async fn listen(&self, hold: Hold, purpose: &str, options: Options) -> Result<Said, Fault> {
        let time_limit = match options.ending {
            vox_listening::Ending::PushToTalk => vox_listening::LONGEST,
            _ => {
                Duration::from_secs(self.context.settings().await.get(&keys::LISTEN_SECONDS).into())
            }
        };
        let claim = Claim {
            hold,
            purpose: purpose.into(),
            source: source(),
            playback: self.playback.clone(),
            ..Claim::default()
        };
        let acts = options.checks_speaker;
        self.started.set_recording(true);
        let heard =
            async { self.listener.listen(claim, options).await?.utterance(time_limit).await }.await;
        self.started.set_recording(false);
        let mut heard = heard?;
        // Part of a command can mean the opposite of the whole, but part of a dictation is worth keeping.
        if let Some(why) = heard.cut_short.filter(|_| acts) {
            return Err(why);
        }
        // "Approve shop" may be the end of "don't approve shop".
        let lacks_start = heard.lacks_start;
        heard.assurance.is_unsure |= lacks_start;
        let words = match heard.heard {
            Heard::Words(words) if !lacks_start || hold == Hold::Foreground => words,
            _ => String::new(),
        };
        Ok(Said { words, assurance: heard.assurance, may_be_an_echo: false })
    }
}
