//! The models that tell speech and voices apart, and the owner's voiceprint.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use vox_models::{Recognizers, SILERO, SPEAKER_MODEL};
use vox_runtime::{Fault, Home, Reason, blocking};
use vox_settings::{Snapshot, file, keys};
use vox_voices::{Comparison, Embedder, Error, Silero, Speech, Verdict, Voiceprint};

use crate::Speaker;

const VERSION: u32 = 1;

/// `voiceprint.json`. It holds no audio.
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    #[serde(flatten)]
    print: Voiceprint,
}

/// Unless they are async, its methods block.
pub(crate) struct Voices {
    home: Home,
    downloads: Arc<Recognizers>,
    /// It is small, so it stays.
    silero: Mutex<Option<Silero>>,
}

/// Tells whether speech is the owner's. It reads the voiceprint each time, as a listener can outlast one.
pub(crate) struct Judge {
    voices: Arc<Voices>,
    settings: Snapshot,
    embedder: Mutex<Option<Embedder>>,
}

impl Voices {
    pub(crate) fn new(home: &Home, downloads: Arc<Recognizers>) -> Self {
        Self { home: home.clone(), downloads, silero: Mutex::default() }
    }

    /// A failure begins its download.
    pub(crate) fn silero(&self) -> Result<Silero, Fault> {
        let mut kept = self.silero.lock();
        match &*kept {
            Some(silero) => Ok(silero.clone()),
            None => Ok(kept
                .insert(Silero::load(&self.downloads.file(&SILERO)?).map_err(fault)?)
                .clone()),
        }
    }

    fn embedder(&self, settings: &Snapshot) -> Result<Embedder, Fault> {
        let file = own_model(settings).map_or_else(|| self.downloads.file(&SPEAKER_MODEL), Ok)?;
        Embedder::load(&file).map_err(fault)
    }

    /// Waits for whichever of the two models is missing.
    pub(crate) async fn fetch(&self, settings: &Snapshot) -> Result<(), Fault> {
        self.downloads.fetched_file(&SILERO).await?;
        if own_model(settings).is_none() {
            self.downloads.fetched_file(&SPEAKER_MODEL).await?;
        }
        Ok(())
    }

    /// `None` if there is no voiceprint.
    fn print(&self) -> Result<Option<Voiceprint>, Fault> {
        let path = self.home.voiceprint();
        let Some(text) = file::read(&path)? else { return Ok(None) };
        let stored = serde_json::from_str::<Stored>(&text).ok().filter(|it| it.version == VERSION);
        let Stored { print, .. } = stored.ok_or_else(|| {
            Reason::Storage.because(format!(
                "{} is damaged, or from a newer Vox. Run `vox voiceprint add` again.",
                path.display()
            ))
        })?;
        Ok(Some(print))
    }

    /// Takes the place of any that there was. Returns the seconds of speech that it was made from.
    pub(crate) fn enrol(&self, recording: &[i16], settings: &Snapshot) -> Result<f32, Fault> {
        let speech = Speech::find(&self.silero()?, recording).map_err(fault)?;
        let print = Voiceprint::enrol(&self.embedder(settings)?, &speech).map_err(fault)?;
        let text = serde_json::to_string(&Stored { version: VERSION, print })
            .map_err(std::io::Error::from)?;
        vox_platform::Replacement::default()
            .with_mode(0o600)
            .durable()
            .write(&self.home.voiceprint(), text.as_bytes())?;
        Ok(speech.seconds())
    }
}

fn own_model(settings: &Snapshot) -> Option<PathBuf> {
    let folder = settings.get(&keys::VOICEPRINT_FOLDER)?;
    let home =
        folder.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    Some(home.as_deref().unwrap_or(Path::new(&folder)).join("campplus.onnx"))
}

impl Judge {
    pub(crate) fn new(voices: Arc<Voices>, settings: Snapshot) -> Self {
        Self { voices, settings, embedder: Mutex::default() }
    }

    /// `None` if there is no voiceprint.
    pub(crate) fn compare(&self, recording: &[i16]) -> Result<Option<Comparison>, Fault> {
        let Some(print) = self.voices.print()? else { return Ok(None) };
        let speech = Speech::find(&self.voices.silero()?, recording).map_err(fault)?;
        let mut kept = self.embedder.lock();
        let embedder = match &*kept {
            Some(embedder) => embedder,
            None => kept.insert(self.voices.embedder(&self.settings)?),
        };
        print.compare(embedder, &speech).map(Some).map_err(fault)
    }

    pub(crate) async fn speaker_of(self: Arc<Self>, passage: Vec<i16>) -> Speaker {
        match blocking(move || Ok(self.compare(&passage)?.map(|it| it.verdict))).await {
            Ok(None) => Speaker::Anyone,
            Ok(Some(Verdict::Owner)) => Speaker::Owner,
            Ok(Some(Verdict::Doubtful)) => Speaker::Doubtful,
            Ok(Some(Verdict::Other)) => Speaker::Other,
            Err(fault) => Speaker::Unknown(fault),
        }
    }
}

fn fault(error: Error) -> Fault {
    match error {
        Error::TooLittleSpeech { .. } | Error::MixedVoices => {
            Reason::NothingHeard.because(format!(
                "No voiceprint was made: {error}. Read for longer, alone and near the microphone."
            ))
        }
        Error::Unreadable { .. } => {
            Reason::ModelMissing.because(format!("Voices cannot be told apart: {error}."))
        }
        _ => Reason::ModelDamaged
            .because(format!("Voices cannot be told apart: {error}. Run `vox doctor`.")),
    }
}
