//! Takes the microphone's audio through detector, segmenter and recognizer.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesOrdered;
use futures::{FutureExt, StreamExt, TryFutureExt};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use vox_runtime::{Fault, Reason};

use super::{LONGEST, WAITING_EVENTS};
use crate::detector::{Detector, Frame};
use crate::dictation::Dictation;
use crate::recognizer::Recognizer;
use crate::segmenter::{Rules, Segmenter, Step, frames};
use crate::{Event, Floor, Microphone, Options, RATE, Sound, Utterance};

/// How long the last sound before a `finish` may take to get here.
const IN_FLIGHT: Duration = Duration::from_millis(250);
const SAMPLES_A_LEVEL: usize = RATE as usize / 17;
/// With this many waiting for the recognizer, the microphone is not read.
const MOST_PENDING: usize = 16;

pub(super) struct Task {
    events: mpsc::Sender<Result<Event, Fault>>,
    recognizer: Arc<dyn Recognizer>,
    /// `None` if the listener sees to it.
    floor: Option<Floor>,
    keeps_audio: bool,
    detector: Detector,
    segmenter: Segmenter,
    dictation: Dictation,
    pending: FuturesOrdered<BoxFuture<'static, Result<Utterance, Fault>>>,
    /// The peak since the last level, and of how many samples.
    meter: (u16, usize),
}

impl Task {
    pub(super) fn new(
        events: mpsc::Sender<Result<Event, Fault>>,
        recognizer: Arc<dyn Recognizer>,
        pause: Option<Duration>,
        options: &Options,
        floor: Floor,
    ) -> Self {
        let rules = Rules {
            lull: frames(recognizer.lull(pause.unwrap_or(LONGEST))),
            pause: pause.map_or(usize::MAX, frames),
            longest: frames(LONGEST),
        };
        Self {
            events,
            floor: Some(floor).filter(|_| !options.leave_floor),
            keeps_audio: options.keep_audio,
            detector: Detector::default(),
            segmenter: Segmenter::new(rules),
            dictation: Dictation::new(recognizer.clone(), options.keep_audio),
            recognizer,
            pending: FuturesOrdered::new(),
            meter: (0, 0),
        }
    }

    pub(super) async fn run(
        mut self,
        mut microphone: Microphone,
        finish: CancellationToken,
    ) -> Result<(), Fault> {
        let finished = finish.cancelled().then(|()| tokio::time::sleep(IN_FLIGHT));
        tokio::pin!(finished);
        let loss = loop {
            tokio::select! {
                sound = microphone.next(), if self.pending.len() < MOST_PENDING => match sound {
                    Ok(sound) => self.take(sound).await,
                    Err(loss) => break Some(loss),
                },
                Some(utterance) = self.pending.next() => self.tell(Event::Recognized(utterance?)).await,
                () = &mut finished => break None,
            }
        };
        drop(microphone);
        let last = std::mem::take(&mut self.detector).finish();
        self.segment(last).await;
        let steps = self.segmenter.finish();
        self.follow(steps, loss.as_ref()).await;
        while let Some(utterance) = self.pending.next().await {
            self.tell(Event::Recognized(utterance?)).await;
        }
        loss.map_or(Ok(()), Err)
    }

    async fn take(&mut self, sound: Sound) {
        match sound {
            Sound::Audio(samples) => {
                self.measure(&samples);
                let frames = self.detector.push(&samples);
                self.segment(frames).await;
            }
            Sound::Paused => {
                // The rest is said to another listener, and half a sentence would mislead.
                drop(self.take_dictation());
                self.detector = Detector::default();
                let steps = self.segmenter.finish();
                self.follow(steps, None).await;
                self.tell(Event::Paused).await;
            }
            Sound::Resumed => self.tell(Event::Resumed).await,
        }
    }

    async fn segment(&mut self, frames: Vec<Frame>) {
        let steps = frames.iter().flat_map(|frame| self.segmenter.push(frame)).collect();
        self.follow(steps, None).await;
    }

    async fn follow(&mut self, steps: Vec<Step>, loss: Option<&Fault>) {
        for step in steps {
            match step {
                Step::Began => {
                    self.hold_floor(true);
                    self.tell(Event::Began).await;
                }
                Step::Sustained => self.tell(Event::Sustained).await,
                Step::Audio(samples) => self.dictation.add(samples),
                Step::Lull => self.dictation.lull(),
                Step::Cut => self.dictation.cut(),
                Step::Ended { is_at_limit } => {
                    let cut_short = if is_at_limit { Some(too_long()) } else { loss.cloned() };
                    let lacks_start = self.segmenter.take_lacks_start();
                    let recognition = (self.take_dictation().end(cut_short))
                        .map_ok(move |utterance| Utterance { lacks_start, ..utterance });
                    self.pending.push_back(recognition.boxed());
                    self.hold_floor(false);
                    self.tell(Event::Ended).await;
                }
            }
        }
    }

    fn take_dictation(&mut self) -> Dictation {
        let next = Dictation::new(self.recognizer.clone(), self.keeps_audio);
        std::mem::replace(&mut self.dictation, next)
    }

    fn hold_floor(&self, is_held: bool) {
        if let Some(floor) = &self.floor {
            floor.hold(is_held);
        }
    }

    fn measure(&mut self, samples: &[i16]) {
        let (peak, count) = self.meter;
        let peak = samples.iter().map(|it| it.unsigned_abs()).fold(peak, u16::max);
        self.meter = (peak, count + samples.len());
        if self.meter.1 >= SAMPLES_A_LEVEL {
            self.meter = (0, 0);
            // Levels never crowd out the events that matter.
            if self.events.capacity() > WAITING_EVENTS / 2 {
                let _ = self.events.try_send(Ok(Event::Level(f32::from(peak) / 32_768.0)));
            }
        }
    }

    fn tell(&self, event: Event) -> impl Future<Output = ()> + use<> {
        let events = self.events.clone();
        async move { drop(events.send(Ok(event)).await) }
    }
}

fn too_long() -> Fault {
    Reason::TextTooLong.because(format!(
        "Listening stopped at the limit of {} minutes an utterance. Say the rest as another.",
        LONGEST.as_secs() / 60
    ))
}
