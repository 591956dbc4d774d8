//! An open microphone as a stream of events.

mod task;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;
use vox_runtime::{Fault, Reason};

use self::task::Task;
use crate::recognizer::Recognizer;
use crate::{Event, Floor, Heard, Microphone, Options, Utterance};

/// The limit of one utterance.
pub(crate) const LONGEST: Duration = Duration::from_secs(5 * 60);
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
    /// `pause` ends an utterance, if there is one.
    pub(crate) fn start(
        microphone: Microphone,
        recognizer: Arc<dyn Recognizer>,
        pause: Option<Duration>,
        options: &Options,
        stopping: CancellationToken,
    ) -> Self {
        let (floor, has_signal) = (microphone.floor(), microphone.has_signal());
        let (sender, events) = mpsc::channel(WAITING_EVENTS);
        let finish = CancellationToken::new();
        let task = Task::new(sender.clone(), recognizer, pause, options, floor.clone());
        let work = task.run(microphone, finish.clone());
        let work = async move {
            let ended = stopping.run_until_cancelled(work).await;
            if let Err(fault) = ended.unwrap_or_else(|| Err(crate::ears::stopping())) {
                let _ = sender.send(Err(fault)).await;
            }
        };
        let _task = AbortOnDropHandle::new(tokio::spawn(work.in_current_span()));
        Self { events, floor, finish, has_signal, opened: Instant::now(), underway: 0, _task }
    }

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

    /// As [`Self::next`], but it gives up if nobody has begun to speak `patience` after it opened.
    pub async fn next_within(&mut self, patience: Option<Duration>) -> Result<Event, Fault> {
        let Some(patience) = patience.filter(|_| self.underway == 0) else {
            return self.next().await;
        };
        let event = timeout_at(self.opened + patience, self.next()).await;
        event.unwrap_or_else(|_| Err(self.nothing_heard()))
    }

    /// The next utterance that is not noise. Cancel-safe.
    pub async fn utterance(&mut self, patience: Option<Duration>) -> Result<Utterance, Fault> {
        loop {
            if let Event::Recognized(utterance) = self.next_within(patience).await?
                && utterance.heard != Heard::Noise
            {
                return Ok(utterance);
            }
        }
    }

    /// Closes the microphone, and recognizes what has been said. NOTHING_HEARD is then the end.
    pub fn finish(&self) {
        self.finish.cancel();
    }

    pub fn floor(&self) -> Floor {
        self.floor.clone()
    }

    fn nothing_heard(&self) -> Fault {
        if *self.has_signal.borrow() {
            return Reason::NothingHeard.because(
                "No speech was heard. Speak after the tone, or choose another microphone from \
                 `vox devices`.",
            );
        }
        Reason::MicrophoneSilent.because(
            "The microphone gave only zeros. Unmute it, or choose another from `vox devices`. On \
             macOS, allow it in System Settings > Privacy & Security > Microphone.",
        )
    }
}
