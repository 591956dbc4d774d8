//! The ear: keeps every sample that leaves one virtual output.

use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use crate::sound::AUDIBLE;
use crate::{Run, Sound, wait};

const RATE: usize = 48_000;
/// More silence than this, and nothing is still on its way through the server.
const SETTLED: usize = RATE * 4 / 10;

#[derive(Default)]
struct Tape {
    samples: Vec<f32>,
    /// When the first and the latest audible samples came.
    audible: Option<(Instant, Instant)>,
}

pub struct Recorder {
    parec: Child,
    tape: Arc<Mutex<Tape>>,
}

impl Recorder {
    pub(crate) fn start(mut parec: Command, sink: &str) -> Self {
        parec.args(["--format=float32le", "--channels=1", "--latency-msec=5"]);
        parec.args([format!("--rate={RATE}"), format!("--device={sink}.monitor")]);
        // The server moves it to each new microphone for a moment. As a meter it is then no meeting.
        parec.arg("--stream-name=Peak detect");
        parec.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).in_own_session();
        let mut recorder =
            Self { parec: parec.spawn().expect("parec is installed"), tape: Arc::default() };
        let pipe = recorder.parec.stdout.take().expect("a pipe");
        let tape = Arc::clone(&recorder.tape);
        std::thread::spawn(move || fill(&tape, pipe));
        wait::until("the recorder's first samples", || !recorder.tape().samples.is_empty());
        recorder
    }

    /// Waits for silence, and returns all that was heard since the last take.
    #[track_caller]
    pub fn take(&self) -> Sound {
        self.take_timed().0
    }

    /// Like [`take`](Self::take), with when its first and last audible samples came.
    #[track_caller]
    pub fn take_timed(&self) -> (Sound, Option<(Instant, Instant)>) {
        let asked_at = self.tape().samples.len();
        wait::until("silence", || {
            let tape = self.tape();
            let since = &tape.samples[asked_at..];
            since.len() >= SETTLED && !since[since.len() - SETTLED..].iter().any(is_audible)
        });
        let tape = std::mem::take(&mut *self.tape());
        (Sound::new(tape.samples, RATE), tape.audible)
    }

    /// The next `seconds`, silent or not. It leaves them for the next take too.
    #[track_caller]
    pub fn listen_for(&self, seconds: f32) -> Sound {
        let start = self.tape().samples.len();
        let next = start..start + (seconds * RATE as f32) as usize;
        let copy = || self.tape().samples.get(next.clone()).map(<[f32]>::to_vec);
        Sound::new(wait::for_value("the tape to run on", copy), RATE)
    }

    /// Waits until this many seconds of sound, not counting pauses, have come since the last take.
    #[track_caller]
    pub fn wait_for(&self, seconds: f32) {
        // Cheaply at first, as what is being timed needs the processor.
        wait::until("sound", || self.tape().audible.is_some());
        wait::until("more sound", || {
            let samples = self.tape().samples.clone();
            Sound::new(samples, RATE).voiced_seconds() >= seconds
        });
    }

    fn tape(&self) -> MutexGuard<'_, Tape> {
        self.tape.lock().expect("the tape")
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.parec.kill();
        let _ = self.parec.wait();
    }
}

fn is_audible(sample: &f32) -> bool {
    sample.abs() > AUDIBLE
}

fn fill(tape: &Mutex<Tape>, mut pipe: impl Read) {
    let mut millisecond = [0; RATE / 1000 * size_of::<f32>()];
    while pipe.read_exact(&mut millisecond).is_ok() {
        let now = Instant::now();
        let Ok(mut tape) = tape.lock() else { return };
        let start = tape.samples.len();
        tape.samples.extend(millisecond.as_chunks().0.iter().copied().map(f32::from_le_bytes));
        if tape.samples[start..].iter().any(is_audible) {
            tape.audible = Some((tape.audible.map_or(now, |(first, _)| first), now));
        }
    }
}
