//! Takes the microphone's audio through detector, segmenter and recognizer.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesOrdered;
use futures::{FutureExt, StreamExt, TryFutureExt};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;
use vox_runtime::{Fault, Reason, Service};
use vox_speakable::{Verdict, verdict};
use vox_voices::Silero;

use super::{Listening, WAITING_EVENTS};
use crate::detector::{Detector, Frame};
use crate::dictation::{Dictation, Recognition};
use crate::recognizer::{Recognizer, Recognizers};
use crate::request::{IsComplete, LONGEST};
use crate::segmenter::{Rules, Segmenter, Step, frames};
use crate::{Event, Floor, Heard, Microphone, Options, RATE, Sound, Utterance};

/// How long the last sound before a `finish` may take to get here.
const IN_FLIGHT: Duration = Duration::from_millis(250);
const SAMPLES_A_LEVEL: usize = RATE as usize / 17;
/// With this many waiting for the recognizer, the microphone is not read.
const MOST_PENDING: usize = 16;
/// Longer than the breath in "yes, but wait".
const AFTER_A_SHORT_ANSWER: Duration = Duration::from_millis(480);

impl Listening {
    /// `pause` ends an utterance, if there is one.
    pub(crate) fn start(
        microphone: Microphone,
        recognizer: Arc<dyn Recognizer>,
        (silero, recognizers): (Option<Silero>, Arc<Recognizers>),
        pause: Option<Duration>,
        options: &Options,
        stopping: CancellationToken,
    ) -> Self {
        let (floor, has_signal) = (microphone.floor(), microphone.has_signal.subscribe());
        let (sender, events) = mpsc::channel(WAITING_EVENTS);
        let finish = options.finish.child_token();
        let task = Task {
            events: sender.clone(),
            finish: finish.clone(),
            floor: if options.leave_floor { Floor::default() } else { floor.clone() },
            detector: Detector::new(silero.as_ref()),
            silero,
            recognizers,
            guess: Guess::None,
            short_pause: short_pause(options, pause),
            segmenter: Segmenter::new(Rules {
                lull: frames(recognizer.lull(pause.unwrap_or(LONGEST))),
                pause: pause.map_or(usize::MAX, frames),
                longest: frames(LONGEST),
            }),
            dictation: Dictation::new(recognizer, options.keep_audio),
            pending: FuturesOrdered::new(),
            meter: (0, 0),
        };
        let work = async move {
            let ended = stopping.run_until_cancelled(task.run(microphone)).await;
            if let Err(fault) = ended.unwrap_or_else(|| Err(Service::Conversation.stopping())) {
                let _ = sender.send(Err(fault)).await;
            }
        };
        let _task = AbortOnDropHandle::new(tokio::spawn(work.in_current_span()));
        Self { events, floor, finish, has_signal, opened: Instant::now(), underway: 0, _task }
    }
}

/// What is made of an utterance during a pause that may end it.
enum Guess {
    None,
    UnderWay(Recognition),
    Told,
}

impl Guess {
    async fn words(&mut self) -> Option<String> {
        let Self::UnderWay(recognition) = self else { return None };
        // A stranger's words are no reason to begin anything.
        let own = recognition.await.ok().filter(|it| it.assurance.speaker != crate::Speaker::Other);
        let words =
            if let Some(Heard::Words(words)) = own.map(|it| it.heard) { Some(words) } else { None };
        *self = if words.is_some() { Self::Told } else { Self::None };
        words
    }
}

/// After which words less than the whole `pause` will do, and how much.
fn short_pause(options: &Options, pause: Option<Duration>) -> Option<(IsComplete, Duration)> {
    if let Some(is_complete) = &options.is_complete {
        return Some((is_complete.clone(), pause? / 2));
    }
    let expected = options.expected.clone();
    let is_complete: IsComplete = Arc::new(move |words| is_short_answer(words, &expected));
    (options.is_short && !options.takes_several).then_some((is_complete, AFTER_A_SHORT_ANSWER))
}

/// Whether `words` are a whole answer, to which little is likely to be added.
fn is_short_answer(words: &str, expected: &[String]) -> bool {
    let bare = words.trim_end_matches(['.', '!']);
    let is_verdict =
        bare.split(' ').count() <= 3 && !bare.ends_with(',') && verdict(words) != Verdict::Doubt;
    is_verdict || expected.iter().any(|it| it.eq_ignore_ascii_case(bare))
}

struct Task {
    events: mpsc::Sender<Result<Event, Fault>>,
    finish: CancellationToken,
    /// Connected to nothing if the listener holds the floor itself.
    floor: Floor,
    detector: Detector,
    silero: Option<Silero>,
    recognizers: Arc<Recognizers>,
    guess: Guess,
    short_pause: Option<(IsComplete, Duration)>,
    segmenter: Segmenter,
    dictation: Dictation,
    pending: FuturesOrdered<BoxFuture<'static, Result<Utterance, Fault>>>,
    /// The peak since the last level, and of how many samples.
    meter: (u16, usize),
}

impl Task {
    async fn run(mut self, mut microphone: Microphone) -> Result<(), Fault> {
        let finished = self.finish.clone().cancelled_owned().then(|()| sleep(IN_FLIGHT));
        tokio::pin!(finished);
        let loss = loop {
            tokio::select! {
                sound = microphone.next(), if self.pending.len() < MOST_PENDING => match sound {
                    Ok(sound) => self.take(sound).await,
                    Err(loss) => break Some(loss),
                },
                Some(utterance) = self.pending.next() => self.tell(Event::Recognized(utterance?)).await,
                Some(words) = self.guess.words() => {
                    if let Some((_, pause)) = self.short_pause.as_ref().filter(|it| it.0(&words)) {
                        self.segmenter.shorten_pause(frames(*pause));
                    }
                    self.tell(Event::Guessed(words)).await;
                }
                () = &mut finished => break None,
            }
        };
        drop(microphone);
        let last = std::mem::replace(&mut self.detector, Detector::new(None)).finish();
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
                drop(self.dictation.take());
                self.detector = Detector::new(self.silero.as_ref());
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
                    self.floor.hold(true);
                    self.tell(Event::Began).await;
                }
                Step::Sustained => self.tell(Event::Sustained).await,
                Step::Audio(samples) => {
                    if matches!(std::mem::replace(&mut self.guess, Guess::None), Guess::Told) {
                        self.tell(Event::WentOn).await;
                    }
                    self.dictation.add(samples);
                }
                Step::Lull => {
                    self.dictation.lull();
                    self.guess = self.dictation.guess().map_or(Guess::None, Guess::UnderWay);
                }
                Step::Cut => self.dictation.cut(),
                Step::Ended { is_at_limit } => {
                    self.guess = Guess::None;
                    let cut_short = if is_at_limit { Some(too_long()) } else { loss.cloned() };
                    let lacks_start = self.segmenter.take_lacks_start();
                    let recognition = (self.dictation.take().end(cut_short))
                        .map_ok(move |utterance| Utterance { lacks_start, ..utterance });
                    self.pending.push_back(recognition.boxed());
                    self.floor.hold(false);
                    self.tell(Event::Ended).await;
                    // A listener can stay open for days, and the model may have arrived.
                    if self.silero.is_none()
                        && let Some(silero) = self.recognizers.silero().await
                    {
                        self.detector = Detector::new(Some(self.silero.insert(silero)));
                    }
                }
            }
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

    async fn tell(&mut self, event: Event) {
        drop(self.events.send(Ok(event)).await);
    }
}

fn too_long() -> Fault {
    Reason::TextTooLong.because(format!(
        "Listening stopped at the limit of {} minutes an utterance. Say the rest as another.",
        LONGEST.as_secs() / 60
    ))
}
