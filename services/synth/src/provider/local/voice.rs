//! One Piper voice speaking, on a thread of its own.

use std::sync::Arc;

use futures::{StreamExt, stream};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use vox_runtime::{Fault, Reason, blocking};

use super::loaded::{self, Loaded};
use super::tone::Tone;
use super::voice_list::Pick;
use crate::chunk::Chunk;
use crate::language;
use crate::models::Installed;
use crate::provider::{Chunks, LOCAL, Profile, Voice};

pub(super) struct LocalVoice {
    profile: Profile,
    installed: Installed,
    style: vox_piper::Style,
    tone: Tone,
    loaded: Arc<Loaded>,
}

impl LocalVoice {
    pub(super) fn new((installed, speaker): Pick, tone: Tone, loaded: Arc<Loaded>) -> Self {
        let model = installed.files.name.clone();
        let name = speaker.as_ref().map_or(model.clone(), |it| format!("{model}:{}", it.name));
        let profile = Profile {
            provider: LOCAL,
            name,
            language: language::tag(&installed.files.language),
            model,
            settings: format!("{tone:?} {:?}", installed.stamps),
        };
        let style = vox_piper::Style {
            pace: tone.speaking_pace(),
            liveliness: tone.liveliness,
            speaker: speaker.map(|speaker| speaker.id),
        };
        Self { profile, installed, style, tone, loaded }
    }

    /// Blocks while the reader is behind, and stops once it has gone.
    fn render(
        &self,
        spoken: &str,
        out: &mpsc::Sender<Result<Chunk, Fault>>,
        mut turn: Option<OwnedSemaphorePermit>,
    ) -> Result<(), Fault> {
        self.loaded.note_speech();
        if let Some(entry) = self.installed.files.catalog.filter(|_| self.is_damaged()) {
            self.loaded.mark_damaged(&self.installed);
            return Err(self.loaded.models.why_not_ready(entry, Reason::ModelDamaged));
        }
        let slot = self.loaded.slot(&self.installed);
        let voice = self.loaded.voice(&slot)?;
        if !voice.can_read(spoken, language::reads) {
            return Err(self.profile.cannot_read());
        }
        let sample_rate = self.tone.declared_rate(voice.sample_rate());
        let mut speech = voice.speak(spoken, &self.style).map_err(loaded::fault)?;
        let mut said = 0;
        while !out.is_closed()
            && let Some(made) = speech.next()
        {
            drop(turn.take());
            let result = made.map_err(loaded::fault).map(|made| {
                let chunk = Chunk::new(&made.samples, sample_rate, made.spoken_bytes);
                for run in chunk.in_short_runs(said) {
                    drop(out.blocking_send(Ok(run)));
                }
                said = made.spoken_bytes;
            });
            // Not before now, so that hashing never delays the first sound.
            self.loaded.check_later(&slot);
            result?;
        }
        Ok(())
    }

    fn warm(&self) -> Result<(), Fault> {
        let slot = self.loaded.slot(&self.installed);
        let voice = self.loaded.voice(&slot)?;
        // Real speech does the same, and should not have to share the processor.
        if !self.loaded.has_spoken() {
            voice.warm_up();
            self.loaded.check_later(&slot);
        }
        Ok(())
    }
}

impl Voice for LocalVoice {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn speak(self: Arc<Self>, spoken: String) -> Chunks {
        let (out, chunks) = mpsc::channel(1);
        let thread = tokio::spawn(async move {
            let turn = tokio::select! {
                biased;
                () = out.closed() => return Ok(()),
                turn = self.loaded.starts.clone().acquire_owned() => turn.ok(),
            };
            blocking(move || self.render(&spoken, &out, turn)).await
        });
        // The thread's own result comes last, so that a crash cannot pass for the sentence's end.
        let failure = stream::once(thread)
            .filter_map(async |ended| ended.map_err(Fault::from).flatten().err().map(Err));
        ReceiverStream::new(chunks).chain(failure).boxed()
    }

    fn warm_up(self: Arc<Self>) {
        self.loaded.context.clone().spawn(async move {
            if let Err(fault) = blocking(move || self.warm()).await {
                tracing::info!(reason = fault.reason().name(), "the voice did not load");
            }
        });
    }

    fn is_damaged(&self) -> bool {
        self.loaded.models.is_damaged(&self.installed)
    }
}
