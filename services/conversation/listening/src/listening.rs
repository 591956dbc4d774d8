//! An open microphone as a stream of events.

mod task;

use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use vox_runtime::{Fault, Reason};

use crate::dictation::joined;
use crate::{Event, Floor, Heard, Utterance};

const WAITING_EVENTS: usize = 64;

/// Dropping it closes the microphone.
pub struct Listening {
    events: mpsc::Receiver<Result<Event, Fault>>,
    floor: Floor,
    finish: CancellationToken,
    has_signal: watch::Receiver<bool>,
    opened: Instant,
    /// Utterances that have begun, and are not yet recognized.
    underway: usize,
    _task: AbortOnDropHandle<()>,
}

impl Listening {
    /// Cancel-safe. An error is the end, and comes after all the words that were said before it.
    pub async fn next(&mut self) -> Result<Event, Fault> {
        let event = self.events.recv().await.unwrap_or_else(|| Err(self.nothing_heard()))?;
        match event {
            Event::Began => self.underway += 1,
            Event::Recognized(_) => self.underway -= 1,
            _ => {}
        }
        Ok(event)
    }

    /// As [`Self::next`], but it gives up if nobody has begun to speak `time_limit` after it opened.
    pub(crate) async fn next_within(
        &mut self,
        time_limit: Option<Duration>,
    ) -> Result<Event, Fault> {
        let Some(time_limit) = time_limit.filter(|_| self.underway == 0) else {
            return self.next().await;
        };
        let event = timeout_at(self.opened + time_limit, self.next()).await;
        event.unwrap_or_else(|_| Err(self.nothing_heard()))
    }

    /// The next utterance that is not noise, with all that began before its text was ready. That
    /// may be the "no, wait" after a "yes". `time_limit` is the time for it to begin.
    pub async fn utterance(mut self, time_limit: Duration) -> Result<Utterance, Fault> {
        let mut so_far: Option<Utterance> = None;
        loop {
            let Event::Recognized(next) = self.next_within(Some(time_limit)).await? else {
                continue;
            };
            let all = match so_far.take() {
                None => next,
                Some(first) => Utterance {
                    cut_short: first.cut_short.or(next.cut_short),
                    lacks_start: first.lacks_start,
                    assurance: if next.heard == Heard::Noise {
                        first.assurance
                    } else {
                        first.assurance.and(next.assurance)
                    },
                    heard: joined(vec![first.heard, next.heard]),
                    audio: [first.audio, next.audio].concat(),
                },
            };
            match all.heard {
                Heard::Noise => {}
                _ if self.underway == 0 || all.cut_short.is_some() => return Ok(all),
                _ => so_far = Some(all),
            }
        }
    }

    /// Closes the microphone, and recognizes what has been said. NOTHING_HEARD is then the end.
    pub(crate) fn finish(&self) {
        self.finish.cancel();
    }

    /// Whether an utterance has begun, and is not yet recognized.
    pub fn is_under_way(&self) -> bool {
        self.underway > 0
    }

    pub fn floor(&self) -> Floor {
        self.floor.clone()
    }

    /// What to say of a microphone that has given only zeros so far.
    pub(crate) fn only_zeros(&self) -> Option<Fault> {
        (!*self.has_signal.borrow()).then(Fault::silent_microphone)
    }

    fn nothing_heard(&self) -> Fault {
        self.only_zeros().unwrap_or_else(|| {
            Reason::NothingHeard.because(
                "No speech was heard. Speak after the tone, or choose another microphone from \
                 `vox devices`.",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::request::LONGEST;

    async fn heard_in(script: impl IntoIterator<Item = Event>) -> Result<Heard, Fault> {
        let (sender, events) = mpsc::channel(WAITING_EVENTS);
        script.into_iter().for_each(move |event| sender.try_send(Ok(event)).unwrap());
        let listening = Listening {
            events,
            floor: Floor::default(),
            finish: CancellationToken::new(),
            has_signal: watch::channel(true).1,
            opened: Instant::now(),
            underway: 0,
            _task: AbortOnDropHandle::new(tokio::spawn(async {})),
        };
        Ok(listening.utterance(LONGEST).await?.heard)
    }

    #[tokio::test]
    async fn what_began_before_the_text_was_ready_is_part_of_it() {
        use Event::{Began, Ended, Recognized};
        let words = |text: &str| Heard::Words(text.into());
        let yes_and_more = || [Began, Ended, Began, Recognized(words("Yes.").into())].into_iter();
        for (more, all) in [
            (words("No, wait."), "Yes. No, wait."),
            (Heard::Unclear, "Yes. [unclear]"),
            (Heard::Noise, "Yes."),
        ] {
            let heard = heard_in(yes_and_more().chain([Ended, Recognized(more.into())])).await;
            assert_eq!(heard, Ok(words(all)));
        }
        assert!(heard_in(yes_and_more()).await.is_err(), "the rest never came");
    }

    #[tokio::test]
    async fn talk_that_goes_on_past_the_limit_is_not_waited_for() {
        let heard = Heard::Words("On and on".into());
        let cut_short = Some(Reason::TextTooLong.because("So."));
        let at_limit = Utterance { cut_short, ..heard.clone().into() };
        let script = [Event::Began, Event::Ended, Event::Began, Event::Recognized(at_limit)];
        assert_eq!(heard_in(script).await, Ok(heard));
    }
}
