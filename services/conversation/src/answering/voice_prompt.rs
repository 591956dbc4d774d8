//! One question's time at the microphone: it waits to be heard, listens, and asks again if it is crowded out.

use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use vox_listening::{Claim, Heard, Listener, Options};
use vox_proto::conversation::v1::{AwaitAnswerResponse, ListenHints};
use vox_proto::playback::v1::playback_service_client::PlaybackServiceClient;
use vox_proto::playback::v1::{self as playback, Delivery, GetStatusRequest};
use vox_proto::synth::v1::Utterance;
use vox_runtime::{Context, Fault, Reason, Service};
use vox_settings::keys;

use super::{Outcome, Script, squeezed};
use crate::coordinator::WeakHandle;
use crate::session::Serial;

/// Less than the hook's own wait, which is less than its timeout in the plugin.
const LONGEST: Duration = Duration::from_secs(280);
/// No hook waits for a reply, and one that reaches the limit of an utterance keeps what it had.
const LONGEST_FOR_A_REPLY: Duration = Duration::from_secs(15 * 60);
/// Beyond the time to begin. Talk in the room must not keep the microphone, and all notices, for minutes.
const LONGEST_ANSWER: Duration = Duration::from_secs(30);
/// How often one step is asked again after others have come between.
const MOST_REPEATS: usize = 3;
/// Longer than the gap between another's question and its listening.
const LULL: Duration = Duration::from_secs(2);
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

/// The way back to a hook that waits.
pub(crate) type Answers = mpsc::Sender<AwaitAnswerResponse>;

/// One putting of a step.
pub(crate) struct Asked {
    /// The announcement as it ended.
    pub(crate) told: oneshot::Receiver<Utterance>,
    /// Cancelled when its session announces anything more.
    pub(crate) overtaken: CancellationToken,
}

/// Why a step has yet to be answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lost {
    /// A later question took its place in the queue, or its microphone.
    ToAnother,
    /// The user spoke before the microphone was live.
    FirstWords,
    Hushed,
}

/// What came of putting one step.
#[derive(Debug, PartialEq)]
enum Step {
    Said(String),
    Lost(Lost),
    Over(Outcome),
}

/// The coordinator's word on asking again.
pub(crate) enum Again {
    Asked(Asked),
    NotYet,
}

pub(crate) struct VoicePrompt {
    pub(crate) serial: Serial,
    pub(crate) script: Script,
    pub(crate) claim: Claim,
    pub(crate) hints: ListenHints,
    pub(crate) answers: Option<Answers>,
    pub(crate) context: Context,
    pub(crate) listener: Listener,
    pub(crate) coordinator: WeakHandle,
}

impl VoicePrompt {
    /// Dropping it closes the microphone, and lets the hook go with no answer.
    pub(crate) async fn run(mut self, asked: Asked) {
        let (serial, answers) = (self.serial, self.answers.take());
        let hook_gone = async {
            match &answers {
                Some(answers) => answers.closed().await,
                None => std::future::pending().await,
            }
        };
        let longest = if self.script == Script::Reply { LONGEST_FOR_A_REPLY } else { LONGEST };
        let outcome = tokio::select! {
            biased;
            () = hook_gone => None,
            outcome = timeout(longest, self.converse(asked)) => outcome.ok().flatten(),
        };
        let outcome = outcome.unwrap_or(Outcome::Left);
        self.coordinator.ask(move |coordinator| coordinator.settle(serial, outcome, answers)).await;
    }

    async fn converse(&mut self, mut asked: Asked) -> Option<Outcome> {
        let (serial, mut repeats) = (self.serial, 0);
        loop {
            let said = asked.told.await.ok()?;
            let step = if self.script.was_heard_in(&said) {
                self.coordinator
                    .ask(move |coordinator| coordinator.begin_listening(serial))
                    .await?
                    .then_some(())?;
                self.listen(&asked.overtaken).await
            } else {
                Step::Lost(why_unheard(&said)?)
            };
            match step {
                Step::Said(words) => match self.script.take(&words) {
                    None => repeats = 0,
                    outcome => return outcome,
                },
                Step::Over(outcome) => return Some(outcome),
                Step::Lost(_) if repeats == MOST_REPEATS => return None,
                Step::Lost(lost) => {
                    self.coordinator
                        .ask(move |coordinator| coordinator.stand_aside(serial, lost))
                        .await?
                        .then_some(())?;
                    repeats += 1;
                    self.wait_for_a_lull().await.ok()?;
                }
            }
            asked = self.ask_again().await?;
        }
    }

    async fn listen(&self, overtaken: &CancellationToken) -> Step {
        let seconds = self.context.settings().await.get(&keys::LISTEN_SECONDS);
        // A recognizer leans towards its hints, and a repo or a branch can be called "yes".
        let hints =
            if self.script == Script::Reply { self.hints.clone() } else { ListenHints::default() };
        let options = Options { hints, expected: self.script.expected(), ..Options::default() };
        let time_limit = Duration::from_secs(seconds.into());
        let longest = if self.script == Script::Reply {
            LONGEST_FOR_A_REPLY
        } else {
            time_limit + LONGEST_ANSWER
        };
        let hearing = async {
            // playback ends a claim when speech begins, but grants a late one to the session that
            // spoke last, whichever of its requests that speech was for.
            let listening = tokio::select! {
                biased;
                () = overtaken.cancelled() => return Ok(Step::Lost(Lost::ToAnother)),
                listening = self.listener.listen(self.claim.clone(), options) => listening?,
            };
            Ok(step_of(listening.utterance(time_limit).await?, &self.script))
        };
        match timeout(longest, hearing).await {
            Ok(step) => step.unwrap_or_else(ended_by),
            Err(_) => Step::Over(Outcome::Doubt),
        }
    }

    async fn ask_again(&self) -> Option<Asked> {
        loop {
            let (serial, script) = (self.serial, self.script.clone());
            match self
                .coordinator
                .ask(move |coordinator| coordinator.ask_again(serial, &script))
                .await??
            {
                Again::Asked(asked) => return Some(asked),
                Again::NotYet => self.wait_for_a_lull().await.ok()?,
            }
        }
    }

    /// The one that came between may be on another box, so only playback can tell when it is done.
    async fn wait_for_a_lull(&self) -> Result<(), Fault> {
        let connection =
            self.context.connect(Service::Playback, self.claim.playback.as_ref()).await?;
        let (mut playback, mut since) = (PlaybackServiceClient::new(connection), Instant::now());
        while since.elapsed() < LULL {
            sleep(BETWEEN_LOOKS).await;
            let status = playback.get_status(GetStatusRequest {}).await?.into_inner();
            let mut holders = status.microphone_holders.iter();
            let is_held = holders.any(|holder| holder.claim() != playback::Claim::Background);
            if status.playing || status.waiting > 0 || is_held {
                since = Instant::now();
            }
        }
        Ok(())
    }
}

/// Part of what was said can mean the opposite of the whole, as "do it" is the end of "don't do it".
fn step_of(utterance: vox_listening::Utterance, script: &Script) -> Step {
    let is_at_limit = |why: &Fault| *script == Script::Reply && why.reason() == Reason::TextTooLong;
    match (utterance.heard, utterance.cut_short.filter(|why| !is_at_limit(why))) {
        (_, Some(why)) => ended_by(why),
        (Heard::Words(words), None) if utterance.lacks_start && !opens_an_answer(&words) => {
            Step::Lost(Lost::FirstWords)
        }
        (Heard::Words(words), None) => Step::Said(words),
        (Heard::Unclear | Heard::Noise, None) => Step::Over(Outcome::Doubt),
    }
}

fn opens_an_answer(words: &str) -> bool {
    let first = squeezed(words.split_whitespace().next().unwrap_or_default());
    ["yes", "yeah", "yep", "yup", "no", "nope", "dont", "cancel"].contains(&first.as_str())
}

/// `None` if asking again would be no use.
fn why_unheard(said: &Utterance) -> Option<Lost> {
    let reason = said.failure.clone().map(|failure| Fault::from(failure).reason());
    match (said.delivery(), reason) {
        (Delivery::Dropped, Some(Reason::Superseded)) => Some(Lost::ToAnother),
        (Delivery::Cut, _) | (Delivery::Dropped, Some(Reason::Hushed)) => Some(Lost::Hushed),
        _ => None,
    }
}

fn ended_by(fault: Fault) -> Step {
    match fault.reason() {
        Reason::Superseded => Step::Lost(Lost::ToAnother),
        Reason::NothingHeard => Step::Over(Outcome::Silence),
        // A call has the microphone.
        Reason::MicrophoneBusy | Reason::ShuttingDown => Step::Over(Outcome::Left),
        _ => Step::Over(Outcome::Failed(fault)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(words: &str, lacks_start: bool, cut_short: Option<Reason>) -> Step {
        let (heard, cut_short) =
            (Heard::Words(words.into()), cut_short.map(|it| it.because("So.")));
        let utterance =
            vox_listening::Utterance { heard, cut_short, lacks_start, audio: Vec::new() };
        step_of(utterance, &Script::Reply)
    }

    #[test]
    fn words_that_may_follow_an_unheard_not_are_asked_for_again() {
        for words in ["Do it.", "Go ahead.", "Postgres", "Push the branch.", "Yesterday's."] {
            assert_eq!(reply(words, true, None), Step::Lost(Lost::FirstWords));
            assert_eq!(reply(words, false, None), Step::Said(words.into()));
        }
        for words in ["Yes.", "No, not that.", "Don’t push."] {
            assert_eq!(reply(words, true, None), Step::Said(words.into()));
        }
    }

    #[test]
    fn half_a_reply_is_sent_only_at_the_limit() {
        assert_eq!(
            reply("Drop it", false, Some(Reason::TextTooLong)),
            Step::Said("Drop it".into())
        );
        for why in [Reason::ServiceUnavailable, Reason::QuotaSpent, Reason::MicrophoneLost] {
            assert_eq!(
                reply("Drop it", false, Some(why)),
                Step::Over(Outcome::Failed(why.because("So.")))
            );
        }
    }
}
