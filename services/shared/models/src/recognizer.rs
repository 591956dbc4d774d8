//! Finds the model that recognition is to use, and fetches it if it is not there.

use std::path::PathBuf;

use vox_runtime::{Context, Fault, Reason};

use crate::{CatalogEntry, Downloads, Kind, Retry, State, Store, catalog_of, unknown_model};

impl Store {
    /// The folder of the recognition model of this name, or else of the usual one for the
    /// language. Only its files' sizes are checked, and nothing is downloaded.
    pub fn recognizer(&self, name: Option<&str>, language: &str) -> Result<PathBuf, Fault> {
        let entry = choose(name, language)?;
        self.whole_folder(entry).ok_or_else(|| {
            let name = entry.name;
            let advice = format!("It is downloaded on first use, or by `vox models pull {name}`.");
            self.unusable(entry, &advice)
        })
    }

    fn whole_folder(&self, entry: &CatalogEntry) -> Option<PathBuf> {
        self.is_present(entry).then(|| self.download_folder(entry))
    }

    fn unusable(&self, entry: &CatalogEntry, advice: &str) -> Fault {
        let folder = self.download_folder(entry);
        let (reason, what) = match entry.files.iter().all(|it| folder.join(it.name).is_file()) {
            true => (Reason::ModelDamaged, "is damaged"),
            false => (Reason::ModelMissing, "is not installed"),
        };
        let kind = if entry.kind == Kind::Recognizer { "recognition model" } else { "model" };
        reason.because(format!("The {kind} {} {what}. {advice}", entry.name))
    }
}

/// The recognition models of the machine that listens.
///
/// It does its own downloading because `vox models pull` goes to synth, which may be elsewhere.
pub struct Recognizers {
    store: Store,
    downloads: Downloads,
}

impl Recognizers {
    pub fn new(context: &Context, store: Store) -> Self {
        Self { downloads: Downloads::new(context, store.clone()), store }
    }

    /// As [`Store::recognizer`], but a failure begins the download, and says how that is going.
    pub fn folder(&self, name: Option<&str>, language: &str) -> Result<PathBuf, Fault> {
        self.folder_of(choose(name, language)?)
    }

    /// The file of a model that has only one. If it is not there, this waits for its download.
    pub async fn fetched_file(&self, entry: &'static CatalogEntry) -> Result<PathBuf, Fault> {
        if !self.store.is_present(entry) {
            let mut download = self.downloads.fetch(entry, Retry::Now, || ());
            while download.next().await?.is_some() {}
        }
        self.file(entry)
    }

    /// The same with no wait. A failure begins the download.
    pub fn file(&self, entry: &'static CatalogEntry) -> Result<PathBuf, Fault> {
        Ok(self.folder_of(entry)?.join(entry.files[0].name))
    }

    fn folder_of(&self, entry: &'static CatalogEntry) -> Result<PathBuf, Fault> {
        if let Some(folder) = self.store.whole_folder(entry) {
            return Ok(folder);
        }
        self.downloads.fetch(entry, Retry::AfterPause, || ());
        let advice = match self.downloads.state(entry) {
            Some(State::Failed(fault, _)) => fault.to_string(),
            Some(State::Running(done)) => format!(
                "It is being downloaded ({} of {} MB so far). Try again when that is done: \
                 `vox models pull {}` waits for it, unless synth is on another machine.",
                done / 1_000_000,
                entry.size_bytes() / 1_000_000,
                entry.name
            ),
            Some(State::Finished) | None => return Ok(self.store.download_folder(entry)),
        };
        Err(self.store.unusable(entry, &advice))
    }
}

fn choose(name: Option<&str>, language: &str) -> Result<&'static CatalogEntry, Fault> {
    let typed = name.map(str::trim).unwrap_or_default();
    let code = language.trim().split(['-', '_']).next().unwrap_or_default();
    let found = catalog_of(Kind::Recognizer).find(|entry| match typed {
        "" => entry.language.is_empty() || entry.language.eq_ignore_ascii_case(code),
        _ => entry.name.eq_ignore_ascii_case(typed),
    });
    found.ok_or_else(|| unknown_model(typed, catalog_of(Kind::Recognizer).map(|it| it.name)))
}
