//! Kokoro's voices, for as long as this machine keeps up with them.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures::{FutureExt, StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use vox_kokoro::{Error, GAPLESS_RATIO, PACES, SAMPLE_RATE, Speaker};
use vox_models::KOKORO;
use vox_platform::memory::MemoryRelease;
use vox_proto::synth as wire;
use vox_runtime::{Context, Fault, Reason, blocking};
use vox_settings::keys;

use crate::chunk::Chunk;
use crate::language;
use crate::models::Models;
use crate::provider::{Chunks, LOCAL, Profile, Unready, Voice, unknown_voice};
use crate::voice_request::VoiceRequest;

/// A machine that was too slow may only have been busy.
const MEASURE_AGAIN: Duration = Duration::from_secs(600);
/// The next piece is begun only when the last one's words have been taken.
const WAITING_WORDS: usize = 256;

pub(super) struct Kokoro {
    context: Context,
    models: Arc<Models>,
    loaded: Mutex<Option<Arc<Loaded>>>,
    used: Notify,
    /// Seconds of work for each second of sound, and when that was measured.
    cost: Mutex<Option<(f32, Instant)>>,
    /// One sentence takes every core.
    turn: Arc<Semaphore>,
}

struct Loaded {
    model: OnceLock<Result<vox_kokoro::Kokoro, Fault>>,
    _memory: MemoryRelease,
}

fn names() -> impl Iterator<Item = &'static str> + Clone {
    KOKORO.files.iter().filter_map(|file| file.name.strip_suffix(".bin"))
}

/// A name is an accent, a sex and a word, as in `bf_isabella`.
fn language_of(name: &str) -> &'static str {
    if name.starts_with('b') { "en-GB" } else { "en-US" }
}

pub(super) fn voices() -> impl Iterator<Item = wire::Voice> {
    names().map(|name| wire::Voice {
        name: name.into(),
        language: language_of(name).into(),
        description: format!("Kokoro, {}", if name.contains("f_") { "female" } else { "male" }),
    })
}

/// A voice that is named decides. Otherwise the model does, for English.
pub(super) fn is_wanted(wanted: &VoiceRequest) -> bool {
    let is_english = wanted.language.as_deref().is_none_or(|code| language::base(code) == "en");
    match &wanted.voice {
        Some(voice) => names().any(|name| name.eq_ignore_ascii_case(voice)),
        None => {
            is_english
                && wanted.model.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(KOKORO.name))
        }
    }
}

/// Why it cannot speak aloud with no gaps, if it cannot.
fn too_slow(cost: Option<f32>, pace: f32) -> Option<Fault> {
    let why = match cost {
        _ if !PACES.contains(&pace) => "it speaks only at 70 to 150 percent".into(),
        Some(ratio) if ratio > GAPLESS_RATIO => {
            format!(
                "it takes {ratio:.1} s here for each second of speech, and has to take {GAPLESS_RATIO} at most"
            )
        }
        _ => return None,
    };
    Some(Reason::VoiceTooSlow.because(format!("Piper stands in for Kokoro, as {why}.")))
}

impl Kokoro {
    pub(super) fn start(context: &Context, models: &Arc<Models>) -> Arc<Self> {
        let kokoro = Arc::new(Self {
            context: context.clone(),
            models: models.clone(),
            loaded: Mutex::default(),
            used: Notify::new(),
            cost: Mutex::default(),
            turn: Arc::new(Semaphore::new(1)),
        });
        let keeper = kokoro.clone();
        context.spawn_until_stopped(async move { keeper.unload_idle().await });
        kokoro
    }

    pub(super) async fn voice(
        self: &Arc<Self>,
        wanted: &VoiceRequest,
    ) -> Result<Arc<dyn Voice>, Unready> {
        let name = match &wanted.voice {
            Some(typed) => names().find(|name| name.eq_ignore_ascii_case(typed)),
            None => names().cycle().nth(wanted.variant as usize % names().count()),
        };
        let name = name.ok_or_else(|| {
            unknown_voice(LOCAL, wanted.voice.as_deref().unwrap_or_default(), names())
        })?;
        let models = self.models.clone();
        if !blocking(move || Ok(models.store.is_present(&KOKORO))).await? {
            return Err(Unready {
                fault: self.models.why_not_ready(&KOKORO, Reason::ModelMissing),
                needs: Some(&KOKORO),
            });
        }
        let (pace, is_aloud) = (wanted.speed() as f32, wanted.is_aloud && !wanted.is_strict);
        let profile = Profile {
            provider: LOCAL,
            name: name.into(),
            language: language_of(name).into(),
            model: KOKORO.name.into(),
            settings: format!("{pace}"),
        };
        let cost = *self.cost.lock();
        let slow = too_slow(cost.map(|(ratio, _)| ratio).filter(|_| is_aloud), pace);
        let stale =
            cost.filter(|(_, at)| slow.is_some() && is_aloud && at.elapsed() > MEASURE_AGAIN);
        let measures = stale.is_some();
        let voice =
            Arc::new(KokoroVoice { kokoro: self.clone(), profile, pace, is_aloud, measures });
        // Piper goes on speaking, so that nobody waits for the measurement.
        if let Some((ratio, _)) = stale {
            self.note_cost(ratio);
            voice.clone().warm_up();
        }
        slow.map_or(Ok(voice), |fault| Err(fault.into()))
    }

    fn known_cost(&self) -> Option<f32> {
        self.cost.lock().map(|(ratio, _)| ratio)
    }

    fn note_cost(&self, ratio: f32) {
        *self.cost.lock() = Some((ratio, Instant::now()));
    }

    fn file(&self, name: &str) -> PathBuf {
        self.models.store.download_folder(&KOKORO).join(name)
    }

    async fn unload_idle(&self) {
        loop {
            self.used.notified().await;
            let seconds = self.context.settings().await.get(&keys::MODEL_IDLE_SECONDS);
            while tokio::time::timeout(Duration::from_secs(seconds.into()), self.used.notified())
                .await
                .is_ok()
            {}
            *self.loaded.lock() = None;
        }
    }
}

struct KokoroVoice {
    kokoro: Arc<Kokoro>,
    profile: Profile,
    pace: f32,
    /// Somebody listens as it is made.
    is_aloud: bool,
    /// It measures the machine, even if that has been done before.
    measures: bool,
}

impl KokoroVoice {
    /// It blocks. With no words it only loads and measures.
    fn render(&self, spoken: &str, out: &mpsc::Sender<Result<Chunk, Fault>>) -> Result<(), Fault> {
        let kokoro = &self.kokoro;
        if !language::reads(&self.profile.language, spoken) {
            return Err(self.profile.cannot_read());
        }
        let new = || Arc::new(Loaded { model: OnceLock::new(), _memory: MemoryRelease });
        let loaded = kokoro.loaded.lock().get_or_insert_with(new).clone();
        kokoro.used.notify_one();
        let model = loaded.model.get_or_init(|| {
            let scratch = kokoro.context.home().folder("scratch")?;
            vox_kokoro::Kokoro::load(&kokoro.file("model.onnx"), &scratch).map_err(fault)
        });
        let give_up = |why: Fault| {
            *kokoro.loaded.lock() = None;
            why
        };
        let model = model.as_ref().map_err(|why| give_up(why.clone()))?;
        let file = kokoro.file(&format!("{}.bin", self.profile.name));
        let speaker = Speaker::load(&file, self.profile.language == "en-GB").map_err(fault)?;
        if self.is_aloud {
            if self.measures || kokoro.known_cost().is_none() {
                kokoro.note_cost(model.measure(&speaker).map_err(fault)?.ratio());
            }
            too_slow(kokoro.known_cost(), self.pace).map_or(Ok(()), |why| Err(give_up(why)))?;
        }
        let (mut speech, mut said) = (model.speak(spoken, &speaker, self.pace), 0);
        while !spoken.is_empty()
            && !out.is_closed()
            && let Some(made) = speech.next()
        {
            let made = made.map_err(fault)?;
            for run in Chunk::new(&made.samples, SAMPLE_RATE, made.spoken_bytes).in_short_runs(said)
            {
                drop(out.blocking_send(Ok(run)));
            }
            said = made.spoken_bytes;
        }
        // A word or two costs more for its length, and says little of the machine.
        let telling = speech.costs().iter().rfind(|it| it.sound > Duration::from_secs(2));
        telling.inspect(|it| kokoro.note_cost(it.ratio()));
        Ok(())
    }
}

impl Voice for KokoroVoice {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn speak(self: Arc<Self>, spoken: String) -> Chunks {
        let (out, chunks) = mpsc::channel(WAITING_WORDS);
        let thread = tokio::spawn(async move {
            let turn = tokio::select! {
                biased;
                () = out.closed() => return Ok(()),
                turn = self.kokoro.turn.clone().acquire_owned() => turn,
            };
            blocking(move || self.render(&spoken, &out).inspect(|()| drop(turn))).await
        });
        let failure = stream::once(thread)
            .filter_map(async |ended| ended.map_err(Fault::from).flatten().err().map(Err));
        ReceiverStream::new(chunks).chain(failure).boxed()
    }

    fn warm_up(self: Arc<Self>) {
        self.kokoro
            .context
            .clone()
            .spawn_until_stopped(self.speak(String::new()).count().map(drop));
    }
}

fn fault(error: Error) -> Fault {
    let reason = if matches!(error, Error::Phonemizer(_)) {
        Reason::SynthesisFailed
    } else {
        Reason::ModelDamaged
    };
    reason.because(format!("Kokoro failed: {error}. `vox models pull kokoro` checks its files."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn piper_stands_in_only_while_kokoro_is_known_not_to_keep_up() {
        for (cost, pace, stands_in) in [
            (None, 1.0, false),
            (Some(0.3), 1.0, false),
            (Some(0.9), 1.0, true),
            (Some(0.3), 2.0, true),
        ] {
            assert_eq!(too_slow(cost, pace).is_some(), stands_in, "{cost:?} {pace}");
        }
    }
}
