//! Whisper on this machine: loaded when it is wanted, and let go when it has been idle.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;
use vox_models::Store;
use vox_platform::memory::MemoryRelease;
use vox_runtime::{Context, Fault, Reason};
use vox_settings::{Snapshot, keys};
use vox_whisper::{Error, Verdict, Whisper};

use super::parameters::Parameters;
use super::words::heard_in;
use super::{Recognizer, SHORTEST_LULL, Speech};
use crate::Heard;

pub(super) struct Local {
    store: Store,
    downloads: Arc<vox_models::Recognizers>,
    /// The model that was last wanted. Listeners hold it too, so it lasts while one is open.
    kept: watch::Sender<Option<Arc<Model>>>,
    latest: Mutex<Weak<Model>>,
    /// One passage takes every core.
    turn: Arc<Semaphore>,
}

struct Model {
    folder: PathBuf,
    whisper: OnceLock<Result<Whisper, Fault>>,
    _memory: MemoryRelease,
}

impl Model {
    /// Blocks while it loads, here or on another thread.
    fn loaded(&self) -> Result<&Whisper, Fault> {
        let loaded = self.whisper.get_or_init(|| Whisper::load(&self.folder).map_err(fault));
        loaded.as_ref().map_err(Clone::clone)
    }
}

impl Local {
    pub(super) fn new(context: &Context) -> Self {
        let kept = watch::Sender::new(None);
        context.spawn_until_stopped(unload_when_idle(context.clone(), kept.clone()));
        let turn = Arc::new(Semaphore::new(1));
        let store = Store::new(context.home().models().to_owned());
        let downloads = Arc::new(vox_models::Recognizers::new(context, store.clone()));
        Self { store, downloads, kept, latest: Mutex::default(), turn }
    }

    /// The name of the model that would be used.
    pub(super) async fn model(&self, settings: &Snapshot) -> Result<String, Fault> {
        let name = settings.get(&keys::LISTEN_MODEL);
        let language = settings.get(&keys::LISTEN_LANGUAGE);
        let store = self.store.clone();
        let folder = spawn_blocking(move || store.recognizer(name.as_deref(), &language)).await??;
        Ok(folder.file_name().unwrap_or_default().to_string_lossy().into())
    }

    pub(super) async fn open(&self, parameters: Parameters) -> Result<Box<dyn Recognizer>, Fault> {
        let (name, language) = (parameters.model.clone(), parameters.language.clone());
        let downloads = self.downloads.clone();
        let folder = spawn_blocking(move || downloads.folder(name.as_deref(), &language)).await??;
        let mut latest = self.latest.lock();
        // One that failed to load may have been mended since.
        let is_good =
            |it: &Arc<Model>| it.folder == folder && !matches!(it.whisper.get(), Some(Err(_)));
        let model = latest.upgrade().filter(is_good).unwrap_or_else(|| {
            let model =
                Arc::new(Model { folder, whisper: OnceLock::new(), _memory: MemoryRelease });
            let loading = model.clone();
            spawn_blocking(move || drop(loading.loaded()));
            model
        });
        *latest = Arc::downgrade(&model);
        self.kept.send_replace(Some(model.clone()));
        let parameters = Arc::new(parameters);
        Ok(Box::new(LocalRecognizer { model, parameters, turn: self.turn.clone() }))
    }
}

async fn unload_when_idle(context: Context, kept: watch::Sender<Option<Arc<Model>>>) {
    let mut wanted = kept.subscribe();
    loop {
        let is_kept = wanted.borrow_and_update().is_some();
        let idle = async {
            let seconds = context.settings().await.get(&keys::MODEL_IDLE_SECONDS);
            tokio::time::sleep(Duration::from_secs(seconds.into())).await;
        };
        tokio::select! {
            biased;
            _ = wanted.changed() => {}
            () = idle, if is_kept => drop(kept.send_replace(None)),
        }
    }
}

struct LocalRecognizer {
    model: Arc<Model>,
    parameters: Arc<Parameters>,
    turn: Arc<Semaphore>,
}

#[tonic::async_trait]
impl Recognizer for LocalRecognizer {
    fn lull(&self, _: Duration) -> Duration {
        SHORTEST_LULL
    }

    async fn recognize(&self, mut speech: Speech) -> Result<Heard, Fault> {
        let samples = speech.whole().await;
        let turn = self.turn.clone().acquire_owned().await;
        let (model, parameters) = (self.model.clone(), self.parameters.clone());
        let dropped = CancellationToken::new();
        let _until_dropped = dropped.clone().drop_guard();
        let work = move || {
            let _until_done = turn;
            let samples = vox_audio::to_floats(&vox_audio::from_samples(&samples));
            let hint = parameters.prompt();
            let options = vox_whisper::Options { language: &parameters.language, hint: &hint };
            model.loaded()?.transcribe(&samples, options, &|| dropped.is_cancelled()).map_err(fault)
        };
        let transcript = spawn_blocking(work).await??;
        Ok(match (transcript.verdict(), heard_in(&transcript.text)) {
            (Verdict::NoSpeech, _) | (_, Heard::Noise) => Heard::Noise,
            (Verdict::Unclear, _) => Heard::Unclear,
            (Verdict::Speech, heard) => heard,
        })
    }
}

fn fault(error: Error) -> Fault {
    let reason = match error {
        Error::Model { .. } => Reason::ModelDamaged,
        Error::Language { .. } => Reason::BadSetting,
        _ => Reason::RecognitionFailed,
    };
    reason.because(format!("Local recognition failed: {error}."))
}
