//! Listens for `call.wake_phrase`, if one is set. Nothing that it hears is kept, logged or sent.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep};
use vox_listening::{Claim, Ending, Event, Heard, Hold, Options, Speaker, Utterance};
use vox_proto::conversation::StartCallRequest;
use vox_runtime::{Caller, Fault, Reason};
use vox_settings::keys;

use crate::call_manager::CallManager;
use crate::phrases::begins_with;

const BETWEEN_CHECKS: Duration = Duration::from_secs(2);
const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(15);
const CLOSING_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct Wake {
    manager: CallManager,
    failure: watch::Sender<Option<Fault>>,
    recheck: Arc<Notify>,
}

impl Wake {
    pub(crate) fn start(manager: CallManager) -> Self {
        let wake = Self { manager, failure: watch::Sender::default(), recheck: Arc::default() };
        wake.manager.context.spawn_until_stopped(wake.clone().follow_the_setting());
        wake
    }

    /// The phrase, and why it is not being listened for.
    pub(crate) async fn status(&self) -> (Option<String>, Option<Fault>) {
        self.recheck.notify_one();
        let phrase = self.phrase().await;
        let failure = self.failure.borrow().clone().filter(|_| phrase.is_some());
        (phrase, failure)
    }

    async fn phrase(&self) -> Option<String> {
        self.manager.context.settings().await.get(&keys::CALL_WAKE_PHRASE)
    }

    async fn follow_the_setting(self) {
        let mut phrase = self.phrase().await;
        loop {
            let changed = async {
                loop {
                    // With none set, no timer wakes the daemon: `vox config set` tells it.
                    tokio::select! {
                        () = self.recheck.notified() => {}
                        () = sleep(BETWEEN_CHECKS), if phrase.is_some() => {}
                    }
                    let now = self.phrase().await;
                    if now != phrase {
                        return now;
                    }
                }
            };
            let listening = async { Some(self.keep_listening(phrase.as_ref()?).await) };
            phrase = tokio::select! {
                now = changed => now,
                Some(never) = listening => match never {},
            };
            self.failure.send_replace(None);
        }
    }

    async fn keep_listening(&self, phrase: &str) -> Infallible {
        let mut backoff = FIRST_BACKOFF;
        loop {
            let began = Instant::now();
            let Err(fault) = self.listen(phrase).await;
            if self.failure.send_replace(Some(fault.clone())).as_ref() != Some(&fault) {
                tracing::info!(reason = fault.reason().name(), "no wake phrase for now: {fault}");
            }
            if began.elapsed() > LONGEST_BACKOFF {
                backoff = FIRST_BACKOFF;
            }
            sleep(backoff).await;
            backoff = (backoff * 2).min(LONGEST_BACKOFF);
        }
    }

    async fn listen(&self, phrase: &str) -> Result<Infallible, Fault> {
        let claim =
            Claim { hold: Hold::Background, purpose: "the wake phrase".into(), ..Claim::default() };
        let options = Options {
            ending: Ending::Pause(CLOSING_PAUSE),
            expected: vec![phrase.into()],
            local_only: true,
            is_short: true,
            checks_speaker: true,
            leave_floor: true,
            ..Options::default()
        };
        let mut listening = self.manager.listener.listen(claim, options).await?;
        self.failure.send_replace(None);
        loop {
            if let Event::Recognized(Utterance { heard: Heard::Words(said), assurance, .. }) =
                listening.next().await?
                && begins_with(&said, phrase)
            {
                if !assurance.may_act() {
                    if let Speaker::Unknown(fault) = assurance.speaker {
                        return Err(fault);
                    }
                    continue;
                }
                let started =
                    self.manager.start(Caller::owner(), StartCallRequest::default()).await;
                let refusal = started.err().filter(|it| it.reason() != Reason::CallInProgress);
                self.failure.send_replace(refusal);
            }
        }
    }
}
