//! Brings a catalog entry's files into the store.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tokio::time::Instant;

use crate::checksum::{self, Condition};
use crate::partial::{self, Lock};
use crate::transfer::Transfer;
use crate::{CatalogEntry, Error, ModelFile, Store};

const LOCK_RETRY: Duration = Duration::from_millis(100);

impl Store {
    /// Downloads those of the entry's files that are missing or damaged.
    ///
    /// A file appears under its own name only when it is whole, so the future may be dropped,
    /// or the process killed, at any point, and the next pull goes on from there. If the entry
    /// is already being pulled, in any process, this waits and reports that download's progress.
    /// `progress` is told how many bytes are on disk, which never goes backwards.
    pub async fn pull(
        &self,
        entry: &'static CatalogEntry,
        progress: impl Fn(u64),
    ) -> Result<(), Error> {
        let furthest = AtomicU64::new(0);
        let report = |bytes: u64| progress(furthest.fetch_max(bytes, Ordering::Relaxed).max(bytes));

        // Checked before locking, so that a read-only folder of whole models is no error.
        if self.blocking(|store| store.verify(entry)).await.is_err() {
            report(0);
            let target = Self { dir: self.download_folder(entry), hub: self.hub.clone() };
            let lock = target.wait_for_lock(entry, &report).await?;
            let mut done = 0;
            for file in entry.files {
                let inspect = |store: Store| checksum::inspect(&store.dir.join(file.name), file);
                if target.blocking(inspect).await? != Condition::Whole {
                    target.download(file, |bytes| report(done + bytes)).await?;
                }
                done += file.size_bytes;
            }
            target.blocking(move |_| Ok(lock.clear_leftovers())).await?;
        }
        report(entry.size_bytes());
        Ok(())
    }

    async fn wait_for_lock(
        &self,
        entry: &'static CatalogEntry,
        report: impl Fn(u64),
    ) -> Result<Lock, Error> {
        let (mut last_bytes, mut last_change) = (0, Instant::now());
        loop {
            if let Some(lock) = self.blocking(|store| Lock::try_take(&store.dir, entry)).await? {
                return Ok(lock);
            }
            let bytes = self.blocking(|it| Ok(partial::bytes_on_disk(&it.dir, entry))).await?;
            if bytes != last_bytes {
                (last_bytes, last_change) = (bytes, Instant::now());
                report(bytes);
            }
            // A live holder would have given up by now, so this one is frozen.
            if last_change.elapsed() > self.hub.stall_limit.saturating_mul(3) {
                return Err(Error::Busy { name: entry.name.into() });
            }
            tokio::time::sleep(LOCK_RETRY).await;
        }
    }

    async fn download(&self, file: &'static ModelFile, report: impl Fn(u64)) -> Result<(), Error> {
        let client = self
            .blocking(|store| store.hub.client().map_err(|error| store.hub.failure(file, error)));
        let client = client.await?;
        let mut may_start_over = true;
        loop {
            let (partial, held_bytes) = self.blocking(|it| partial::open(&it.dir, file)).await?;
            report(held_bytes.min(file.size_bytes));
            let mut transfer = Transfer {
                hub: &self.hub,
                client: &client,
                file,
                dir: &self.dir,
                partial: partial.into(),
                held_bytes,
                is_resumed: held_bytes > 0,
            };
            let fetched = transfer.run(&report).await;
            let ended = self.blocking(|store| partial::settle(&store.dir, file, fetched)).await;
            // The piece that was kept may be the bad one.
            let is_wrong = matches!(ended, Err(Error::WrongContent { .. }));
            if !(is_wrong && transfer.is_resumed && may_start_over) {
                return ended;
            }
            may_start_over = false;
        }
    }

    /// Keeps disk work and hashing off the async runtime's threads.
    pub(crate) async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(Store) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let store = self.clone();
        let finished = tokio::task::spawn_blocking(|| work(store)).await;
        finished.map_err(|error| Error::at(&self.dir)(io::Error::other(error)))?
    }
}
