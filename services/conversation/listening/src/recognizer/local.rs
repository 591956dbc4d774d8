//! Recognition on this machine: a model is loaded when it is wanted, and let go when it has been idle.

mod engine;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;
use vox_models::Store;
use vox_platform::memory::MemoryRelease;
use vox_runtime::{Context, Fault};
use vox_settings::{Snapshot, keys};

use self::engine::Engine;
use super::parameters::Parameters;
use super::{Recognizer, SHORTEST_LULL, Speech};
use crate::Utterance;

/// One for dictation, and one for short answers.
const MOST_KEPT: usize = 2;

pub(super) struct Local {
    store: Store,
    downloads: Arc<vox_models::Recognizers>,
    /// The models that were last wanted. Listeners hold them too, so each lasts while one is open.
    kept: watch::Sender<Vec<Arc<Model>>>,
    known: Mutex<Vec<Weak<Model>>>,
    /// One passage takes every core.
    turn: Arc<Semaphore>,
}

struct Model {
    folder: PathBuf,
    engine: OnceLock<Result<Engine, Fault>>,
    _memory: MemoryRelease,
}

impl Model {
    /// Blocks while it loads, here or on another thread.
    fn loaded(&self) -> Result<&Engine, Fault> {
        let loaded = self.engine.get_or_init(|| Engine::load(&self.folder));
        loaded.as_ref().map_err(Clone::clone)
    }
}

impl Local {
    pub(super) fn new(
        context: &Context,
        store: Store,
        downloads: Arc<vox_models::Recognizers>,
    ) -> Self {
        let kept = watch::Sender::default();
        context.spawn_until_stopped(unload_when_idle(context.clone(), kept.clone()));
        let turn = Arc::new(Semaphore::new(1));
        Self { store, downloads, kept, known: Mutex::default(), turn }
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
        let mut known = self.known.lock();
        // One that failed to load may have been mended since.
        let is_good =
            |it: &Arc<Model>| it.folder == folder && !matches!(it.engine.get(), Some(Err(_)));
        let model = known.iter().filter_map(Weak::upgrade).find(is_good).unwrap_or_else(|| {
            let model = Arc::new(Model { folder, engine: OnceLock::new(), _memory: MemoryRelease });
            known.retain(|it| it.strong_count() > 0);
            known.push(Arc::downgrade(&model));
            let loading = model.clone();
            spawn_blocking(move || drop(loading.loaded()));
            model
        });
        self.kept.send_modify(|kept| {
            kept.retain(|it| it.folder != model.folder);
            kept.truncate(MOST_KEPT - 1);
            kept.insert(0, model.clone());
        });
        let parameters = Arc::new(parameters);
        Ok(Box::new(LocalRecognizer { model, parameters, turn: self.turn.clone() }))
    }
}

async fn unload_when_idle(context: Context, kept: watch::Sender<Vec<Arc<Model>>>) {
    let mut wanted = kept.subscribe();
    loop {
        let is_kept = !wanted.borrow_and_update().is_empty();
        let idle = async {
            let seconds = context.settings().await.get(&keys::MODEL_IDLE_SECONDS);
            tokio::time::sleep(Duration::from_secs(seconds.into())).await;
        };
        tokio::select! {
            biased;
            _ = wanted.changed() => {}
            () = idle, if is_kept => drop(kept.send_replace(Vec::new())),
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

    async fn recognize(&self, mut speech: Speech) -> Result<Utterance, Fault> {
        let samples = speech.whole().await;
        let turn = self.turn.clone().acquire_owned().await;
        let (model, parameters) = (self.model.clone(), self.parameters.clone());
        let dropped = CancellationToken::new();
        let _until_dropped = dropped.clone().drop_guard();
        let work = move || {
            let _until_done = turn;
            let samples = vox_audio::to_floats(&vox_audio::from_samples(&samples));
            model.loaded()?.recognize(&samples, &parameters, &|| dropped.is_cancelled())
        };
        spawn_blocking(work).await?
    }
}
