//! The few voices that are in memory.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore};
use tokio::time::{Instant, timeout_at};
use vox_platform::memory::MemoryRelease;
use vox_runtime::{Context, Fault, Reason};
use vox_settings::keys;

use crate::models::{Installed, Models};

const MOST_LOADED: usize = 2;
const MOST_STARTING: usize = 2;

pub(super) struct Loaded {
    pub(super) context: Context,
    pub(super) models: Arc<Models>,
    /// With when each was last wanted, the latest first.
    slots: Mutex<VecDeque<(Arc<Slot>, Instant)>>,
    /// A sentence cannot be stopped before its first chunk. Without turns, notices that replace
    /// each other faster than they can be begun would pile up threads.
    pub(super) starts: Arc<Semaphore>,
    filled: Notify,
    has_spoken: AtomicBool,
}

/// A voice that is loaded or loading. One that is let go lasts while it is still speaking.
pub(super) struct Slot {
    installed: Installed,
    voice: OnceLock<Result<vox_piper::Voice, Fault>>,
    is_checked: AtomicBool,
    _memory: MemoryRelease,
}

impl Loaded {
    pub(super) fn start(context: &Context, models: &Arc<Models>) -> Arc<Self> {
        let loaded = Arc::new(Self {
            context: context.clone(),
            models: models.clone(),
            slots: Mutex::default(),
            starts: Arc::new(Semaphore::new(MOST_STARTING)),
            filled: Notify::new(),
            has_spoken: AtomicBool::new(false),
        });
        let keeper = loaded.clone();
        context.spawn_until_stopped(async move { keeper.unload_idle().await });
        loaded
    }

    pub(super) fn slot(&self, installed: &Installed) -> Arc<Slot> {
        let mut slots = self.slots.lock();
        let kept = slots.iter().find(|(slot, _)| slot.installed == *installed);
        let slot = kept.map(|(slot, _)| slot.clone()).unwrap_or_else(|| {
            let (installed, is_checked) = (installed.clone(), AtomicBool::new(false));
            Arc::new(Slot { installed, voice: OnceLock::new(), is_checked, _memory: MemoryRelease })
        });
        slots.retain(|(other, _)| other.installed.files.name != installed.files.name);
        slots.push_front((slot.clone(), Instant::now()));
        slots.truncate(MOST_LOADED);
        self.filled.notify_one();
        slot
    }

    /// Blocks while the voice loads, here or on another thread.
    pub(super) fn voice<'a>(&self, slot: &'a Arc<Slot>) -> Result<&'a vox_piper::Voice, Fault> {
        let loaded = slot.voice.get_or_init(|| {
            let files = &slot.installed.files;
            let scratch = self.context.home().folder("scratch")?;
            vox_piper::Voice::load(&files.model, &files.config, &scratch).map_err(fault)
        });
        loaded.as_ref().map_err(|fault| {
            // What was wrong may be mended by the next time.
            self.slots.lock().retain(|(other, _)| !Arc::ptr_eq(other, slot));
            if fault.reason() == Reason::ModelDamaged {
                self.mark_damaged(&slot.installed);
            }
            fault.clone()
        })
    }

    /// Hashes the voice's files in the background, once for each time that it is loaded.
    pub(super) fn check_later(self: &Arc<Self>, slot: &Slot) {
        if slot.is_checked.swap(true, Ordering::Relaxed) {
            return;
        }
        let (loaded, installed) = (self.clone(), slot.installed.clone());
        self.context.spawn(async move {
            let check = move || {
                let verdict = loaded.models.verify(&installed);
                if verdict.is_err_and(|fault| fault.reason() == Reason::ModelDamaged) {
                    loaded.mark_damaged(&installed);
                }
            };
            drop(tokio::task::spawn_blocking(check).await);
        });
    }

    /// Until this is called nothing has been asked for, so nothing is downloaded.
    pub(super) fn note_speech(&self) {
        self.has_spoken.store(true, Ordering::SeqCst);
    }

    pub(super) fn has_spoken(&self) -> bool {
        self.has_spoken.load(Ordering::SeqCst)
    }

    pub(super) fn mark_damaged(&self, installed: &Installed) {
        self.models.mark_damaged(installed);
        self.slots.lock().retain(|(slot, _)| slot.installed != *installed);
        if self.has_spoken() {
            self.models.replace(installed);
        }
    }

    async fn unload_idle(&self) {
        loop {
            let seconds = self.context.settings().await.get(&keys::MODEL_IDLE_SECONDS);
            let life = Duration::from_secs(seconds.into());
            self.slots.lock().retain(|(_, wanted)| wanted.elapsed() < life);
            let oldest = self.slots.lock().back().map(|(_, wanted)| *wanted);
            match oldest {
                // Each use wakes this, so a new setting counts from the next one.
                Some(wanted) => drop(timeout_at(wanted + life, self.filled.notified()).await),
                None => self.filled.notified().await,
            }
        }
    }
}

pub(super) fn fault(error: vox_piper::Error) -> Fault {
    use vox_piper::Error;
    let reason = match error {
        Error::Config { .. } | Error::Model { .. } => Reason::ModelDamaged,
        Error::EspeakMissing { .. } => Reason::ProviderUnavailable,
        Error::Scratch { .. } => Reason::Storage,
        _ => Reason::SynthesisFailed,
    };
    reason.because(format!("The local voice failed: {error}."))
}
