//! Which Piper voice a name or a language comes to. Everything here blocks on the file system.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use vox_models::{CatalogEntry, Kind, VoiceFiles, catalog_of};
use vox_proto::synth as wire;
use vox_runtime::{Fault, Reason};

use crate::language;
use crate::models::{Installed, Models};
use crate::provider::{LOCAL, Unready, no_voice_speaks, unknown_voice};

/// The largest published voice has about 900.
const MOST_SPEAKERS: u32 = 5_000;

pub(super) struct VoiceList {
    models: Arc<Models>,
    /// The last look through the models folder, which spares a known voice another.
    seen: Mutex<Vec<VoiceFiles>>,
}

/// A voice, and which of its speakers if one was named.
pub(super) type Pick = (Installed, Option<Speaker>);

#[derive(Clone)]
pub(super) struct Speaker {
    pub(super) id: u32,
    pub(super) name: String,
}

impl VoiceList {
    pub(super) fn new(models: &Arc<Models>) -> Self {
        Self { models: models.clone(), seen: Mutex::default() }
    }

    pub(super) fn pick(&self, name: Option<&str>, code: Option<&str>) -> Result<Pick, Unready> {
        let (name, speaker) = match (name, code) {
            (Some(typed), _) => match typed.split_once(':') {
                Some((name, speaker)) => (name.to_owned(), Some(speaker)),
                None => (typed.to_owned(), None),
            },
            (None, Some(code)) => (self.speaking(code)?, None),
            (None, None) => (default_name().to_owned(), None),
        };
        let installed = self.named(&name)?;
        let speaker = speaker.map(|typed| find_speaker(&installed.files, typed)).transpose()?;
        Ok((installed, speaker))
    }

    /// Passes if any voice could speak now.
    pub(super) fn check(&self) -> Result<(), Fault> {
        if self.look().into_iter().any(|files| self.usable(files).is_some()) {
            return Ok(());
        }
        self.named(default_name()).map(drop).map_err(|unready| unready.fault)
    }

    /// The catalog's voices, installed or not, then the user's own.
    pub(super) fn list(&self) -> Vec<wire::Voice> {
        let voice = |name: String, code: &str, description: &str| wire::Voice {
            name,
            language: language::tag(code),
            description: description.into(),
        };
        let mut voices: Vec<_> = catalog_of(Kind::Voice)
            .map(|entry| voice(entry.name.into(), entry.language, entry.description))
            .collect();
        voices.sort_by_key(|voice| voice.name != default_name());
        for files in self.look().iter().filter(|files| files.catalog.is_none()) {
            voices.push(voice(files.name.clone(), &files.language, "Your own Piper voice"));
            voices.extend(speakers(files).iter().map(|speaker| {
                let name = format!("{}:{}", files.name, speaker.name);
                voice(name, &files.language, "One of its speakers")
            }));
        }
        voices
    }

    fn look(&self) -> Vec<VoiceFiles> {
        let found = self.models.store.voices();
        self.seen.lock().clone_from(&found);
        found
    }

    fn usable(&self, files: VoiceFiles) -> Option<Installed> {
        Installed::inspect(files).filter(|installed| !self.models.is_damaged(installed))
    }

    fn named(&self, typed: &str) -> Result<Installed, Unready> {
        let entry = vox_models::find(typed).filter(|entry| entry.kind == Kind::Voice);
        let name = entry.map_or(typed, |entry| entry.name).to_lowercase();
        let is_it = |files: &VoiceFiles| files.name.to_lowercase() == name;
        let remembered = self.seen.lock().iter().find(|files| is_it(files)).cloned();
        if let Some(installed) = remembered.and_then(|files| self.usable(files)) {
            return Ok(installed);
        }
        match (self.look().into_iter().find(is_it).and_then(Installed::inspect), entry) {
            (Some(found), Some(entry)) if self.models.is_damaged(&found) => {
                Err(self.needing(entry, Reason::ModelDamaged))
            }
            (Some(found), _) => Ok(found),
            (None, Some(entry)) => Err(self.needing(entry, Reason::ModelMissing)),
            (None, None) => {
                let voices = self.list();
                let names = voices.iter().map(|voice| voice.name.as_str());
                Err(unknown_voice(LOCAL, typed, names.filter(|name| !name.contains(':'))).into())
            }
        }
    }

    fn needing(&self, entry: &'static CatalogEntry, reason: Reason) -> Unready {
        Unready { fault: self.models.why_not_ready(entry, reason), needs: Some(entry) }
    }

    /// Prefers a voice that is here to one of the very region, and the catalog's order to neither.
    fn speaking(&self, code: &str) -> Result<String, Fault> {
        let here = self.look();
        let catalog = catalog_of(Kind::Voice).map(|entry| (entry.name, entry.language));
        let own = here.iter().map(|files| (files.name.as_str(), files.language.as_str()));
        let all: Vec<_> = catalog.chain(own).collect();
        let fitting =
            all.iter().filter(|(_, spoken)| language::base(spoken) == language::base(code));
        let best = fitting.min_by_key(|(name, spoken)| {
            (!here.iter().any(|files| files.name == *name), !language::same_locale(spoken, code))
        });
        let none = || no_voice_speaks(LOCAL, code, all.iter().map(|(_, spoken)| *spoken));
        best.map(|(name, _)| (*name).to_owned()).ok_or_else(none)
    }
}

fn default_name() -> &'static str {
    catalog_of(Kind::Voice).find(|entry| entry.default).map_or("", |entry| entry.name)
}

fn find_speaker(files: &VoiceFiles, typed: &str) -> Result<Speaker, Fault> {
    let all = speakers(files);
    let by_name = all.iter().find(|speaker| speaker.name.to_lowercase() == typed.to_lowercase());
    let found = by_name.or_else(|| all.get(typed.parse::<usize>().ok()?));
    found.cloned().ok_or_else(|| {
        let hint = match all.as_slice() {
            [] => "It has only one, so leave that part out.".into(),
            all => vox_settings::did_you_mean(typed, all.iter().map(|it| it.name.as_str())),
        };
        let name = &files.name;
        Reason::UnknownVoice.because(format!("The voice {name} has no speaker {typed:?}. {hint}"))
    })
}

/// Read from the voice's configuration, which is far quicker than loading it. Empty for one speaker.
fn speakers(files: &VoiceFiles) -> Vec<Speaker> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Config {
        num_speakers: u32,
        speaker_id_map: BTreeMap<String, u32>,
    }
    let text = vox_settings::file::read(&files.config).ok().flatten().unwrap_or_default();
    let config: Config = serde_json::from_str(&text).unwrap_or_default();
    let count = if config.num_speakers < 2 { 0 } else { config.num_speakers.min(MOST_SPEAKERS) };
    let mut names: BTreeMap<_, _> =
        config.speaker_id_map.into_iter().map(|(a, b)| (b, a)).collect();
    (0..count)
        .map(|id| Speaker { id, name: names.remove(&id).unwrap_or_else(|| id.to_string()) })
        .collect()
}
