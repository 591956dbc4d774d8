//! The models folder: what is in it, what is damaged, and what is on its way.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use vox_models::{CatalogEntry, Downloads, Kind, State, Store, VoiceFiles, unknown_model};
pub(crate) use vox_models::{Download, Retry};
use vox_platform::Stamp;
use vox_proto::synth as wire;
use vox_runtime::{Context, Fault, Reason};

use crate::cache::Cache;
use crate::language;
use crate::profile::LOCAL;

/// A voice's files as they were at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Installed {
    pub(crate) files: VoiceFiles,
    /// The model's, then the configuration's.
    pub(crate) stamps: [Stamp; 2],
}

impl Installed {
    pub(crate) fn inspect(files: VoiceFiles) -> Option<Self> {
        Some(Self { stamps: [Stamp::of(&files.model)?, Stamp::of(&files.config)?], files })
    }

    fn has_wrong_size(&self) -> bool {
        let pinned = self.files.catalog.map_or(&[][..], |entry| entry.files);
        pinned.iter().any(|file| self.stamps.iter().all(|it| it.size_bytes != file.size_bytes))
    }
}

/// Methods that look at the folder block on the file system.
pub(crate) struct Models {
    pub(crate) store: Store,
    cache: Arc<Cache>,
    downloads: Downloads,
    /// Catalog voices that failed to load or to match their checksums, one for each name.
    rejected: Arc<Mutex<Vec<Installed>>>,
    /// Voices found damaged and not yet replaced. A download removes the file, and so the evidence.
    damaged: Arc<Mutex<HashSet<&'static str>>>,
}

impl Models {
    pub(crate) fn new(context: &Context, store: Store, cache: &Arc<Cache>) -> Self {
        let downloads = Downloads::new(context, store.clone());
        let (rejected, damaged) = Default::default();
        Self { store, cache: cache.clone(), downloads, rejected, damaged }
    }

    /// Joins the download of `entry`, or starts it.
    pub(crate) fn fetch(&self, entry: &'static CatalogEntry, retry: Retry) -> Download {
        let (rejected, damaged) = (self.rejected.clone(), self.damaged.clone());
        // Files that were rejected and prove whole are not replaced, so they are cleared here.
        let on_success = move || {
            damaged.lock().remove(entry.name);
            let is_unchanged = |it: &Installed| {
                it.files.catalog == Some(entry)
                    && Installed::inspect(it.files.clone()).as_ref() == Some(it)
            };
            let blamed = rejected.lock().clone().into_iter().find(is_unchanged);
            rejected.lock().retain(|it| Some(it) != blamed.as_ref());
        };
        self.downloads.fetch(entry, retry, on_success)
    }

    /// Follows the download of `entry` to its end.
    pub(crate) async fn download<F: Future<Output = ()>>(
        &self,
        entry: &'static CatalogEntry,
        retry: Retry,
        report: impl Fn(wire::ModelProgress) -> F,
    ) -> Result<(), Fault> {
        let mut download = self.fetch(entry, retry);
        while let Some(progress) = download.next().await? {
            report(progress).await;
        }
        Ok(())
    }

    /// Why a voice that is missing or damaged cannot speak yet.
    pub(crate) fn why_not_ready(&self, entry: &CatalogEntry, reason: Reason) -> Fault {
        let name = entry.name;
        if reason == Reason::ModelDamaged {
            self.damaged.lock().insert(name);
        }
        let is_damaged = self.damaged.lock().contains(name);
        let what = if is_damaged { "is damaged" } else { "is not installed" };
        match self.downloads.state(entry) {
            Some(State::Failed(fault, _)) if is_damaged => {
                fault.reason().because(format!("The voice {name} {what}. {fault}"))
            }
            Some(State::Failed(fault, _)) => fault,
            Some(State::Running(_)) => reason.because(format!(
                "The voice {name} {what}, and is being downloaded. \
                 `vox models pull {name}` shows how far it has come."
            )),
            _ => reason.because(format!(
                "The voice {name} {what}. It is downloaded when it is next used, \
                 or by `vox models pull {name}`."
            )),
        }
    }

    /// What is known without reading the files.
    pub(crate) fn is_damaged(&self, installed: &Installed) -> bool {
        installed.has_wrong_size() || self.rejected.lock().contains(installed)
    }

    /// Hashes a catalog voice. The user's own have no checksum to fail.
    pub(crate) fn verify(&self, installed: &Installed) -> Result<(), Fault> {
        installed.files.catalog.map_or(Ok(()), |entry| Ok(self.store.verify(entry)?))
    }

    /// Stops a catalog voice from being used, and forgets the audio that it made.
    pub(crate) fn mark_damaged(&self, installed: &Installed) {
        let name = &installed.files.name;
        tracing::info!(model = name, "the model is damaged");
        if let Some(entry) = installed.files.catalog {
            self.damaged.lock().insert(entry.name);
            let mut rejected = self.rejected.lock();
            rejected.retain(|other| other.files.name != *name);
            rejected.push(installed.clone());
        }
        self.cache.forget(LOCAL, name);
    }

    pub(crate) fn replace(&self, installed: &Installed) {
        if let Some(entry) = installed.files.catalog {
            self.fetch(entry, Retry::AfterPause);
        }
    }

    /// Hashes every catalog model that is here, and starts to replace voices that are damaged.
    pub(crate) fn verify_all(&self) -> Vec<Fault> {
        let all = self.store.voices().into_iter().filter_map(Installed::inspect);
        let voices = all.filter_map(|installed| {
            let fault = self.verify(&installed).err()?;
            if fault.reason() == Reason::ModelDamaged {
                self.mark_damaged(&installed);
                self.replace(&installed);
            }
            Some(fault)
        });
        let others = vox_models::catalog()
            .filter(|entry| entry.kind != Kind::Voice)
            .filter_map(|entry| self.store.verify(entry).err())
            .filter(|error| !matches!(error, vox_models::Error::Missing { .. }));
        voices.chain(others.map(Fault::from)).collect()
    }

    pub(crate) fn list(&self) -> Vec<wire::Model> {
        let here: Vec<_> = self.store.voices().into_iter().filter_map(Installed::inspect).collect();
        let catalog = vox_models::catalog().map(|entry| wire::Model {
            name: entry.name.into(),
            description: entry.description.into(),
            language: language::tag(entry.language),
            size_bytes: entry.size_bytes(),
            installed: match entry.kind {
                Kind::Voice => {
                    here.iter().any(|it| it.files.catalog == Some(entry) && !self.is_damaged(it))
                }
                Kind::Recognizer | Kind::Other => self.store.is_present(entry),
            },
            is_default: entry.default,
        });
        let own = here.iter().filter(|it| it.files.catalog.is_none()).map(|it| wire::Model {
            name: it.files.name.clone(),
            description: "Your own Piper voice".into(),
            language: language::tag(&it.files.language),
            size_bytes: it.stamps.iter().map(|stamp| stamp.size_bytes).sum(),
            installed: true,
            is_default: false,
        });
        catalog.chain(own).collect()
    }

    pub(crate) fn remove(&self, name: &str) -> Result<(), Fault> {
        self.store.remove(name).map_err(|error| match error {
            vox_models::Error::NotInstalled { .. } if vox_models::find(name).is_none() => {
                unknown_model(name, self.list().iter().map(|model| model.name.as_str()))
            }
            error => error.into(),
        })
    }

    /// The entries of these names, in Vox's catalog or else in Piper's. With no names, the defaults.
    pub(crate) async fn entries(
        &self,
        names: &[String],
    ) -> Result<Vec<&'static CatalogEntry>, Fault> {
        let mut found: Vec<_> =
            vox_models::catalog().filter(|it| it.default && names.is_empty()).collect();
        for name in names {
            let entry = match vox_models::find(name.trim()) {
                Some(entry) => entry,
                None => self.store.piper_voice(name.trim()).await?,
            };
            if !found.contains(&entry) {
                found.push(entry);
            }
        }
        Ok(found)
    }
}
