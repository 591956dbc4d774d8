//! The requests that have gone out by one channel, so that a restart sends none twice.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use vox_platform::Replacement;
use vox_runtime::Home;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    version: u32,
    requests: BTreeSet<String>,
}

pub(crate) struct Told {
    path: PathBuf,
    pub(crate) ids: watch::Sender<BTreeSet<String>>,
}

impl Told {
    pub(crate) async fn load(home: &Home, name: &str) -> Self {
        let path = home.run_file(name);
        let saved =
            serde_json::from_slice::<Saved>(&tokio::fs::read(&path).await.unwrap_or_default());
        let ids = saved.ok().filter(|it| it.version == VERSION).map(|it| it.requests);
        Self { path, ids: watch::Sender::new(ids.unwrap_or_default()) }
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.ids.borrow().contains(id)
    }

    pub(crate) async fn change(&self, change: impl FnOnce(&mut BTreeSet<String>)) {
        self.ids.send_modify(change);
        let (path, saved) =
            (self.path.clone(), Saved { version: VERSION, requests: self.ids.borrow().clone() });
        let save = move || Replacement::default().write(&path, &serde_json::to_vec(&saved)?);
        if let Ok(Err(error)) = tokio::task::spawn_blocking(save).await {
            tracing::warn!("what has been sent could not be saved: {error}");
        }
    }
}
