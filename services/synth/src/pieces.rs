//! A piece of speech is made once: it comes from the cache, or is shared while it is being made.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use futures::{StreamExt, stream};
use parking_lot::Mutex;
use vox_runtime::{Fault, blocking};

use crate::cache::{Cache, Key};
use crate::chunk::Chunk;
use crate::provider::{Chunks, Voice};

pub(crate) struct Pieces {
    cache: Arc<Cache>,
    in_flight: Mutex<HashMap<Key, Weak<PieceInProgress>>>,
}

/// A piece being made. It has no task: whichever reader is furthest on draws the next chunk,
/// so nothing is made before it is wanted, and the work is dropped with the last reader.
struct PieceInProgress {
    source: tokio::sync::Mutex<Chunks>,
    made: Mutex<Made>,
}

#[derive(Default)]
struct Made {
    chunks: Vec<Chunk>,
    end: Option<Result<(), Fault>>,
}

/// One reader's place in a piece.
pub(crate) struct Piece {
    progress: Arc<PieceInProgress>,
    next: usize,
    pub(crate) is_cached: bool,
}

impl Pieces {
    pub(crate) fn new(cache: &Arc<Cache>) -> Self {
        Self { cache: cache.clone(), in_flight: Mutex::default() }
    }

    pub(crate) async fn shared(&self, voice: &Arc<dyn Voice>, spoken: &str) -> Piece {
        let key = Key::new(voice.profile(), spoken);
        // Held through the look in the cache, as it may end and be stored just after a miss.
        let earlier = self.in_flight.lock().get(&key).and_then(Weak::upgrade);
        let (cache, wanted) = (self.cache.clone(), key.clone());
        let stored = blocking(move || Ok(cache.get(&wanted))).await.ok().flatten();
        vox_runtime::telemetry::metrics::cache_lookup(stored.is_some());
        if let Some(chunks) = stored {
            return Piece {
                is_cached: true,
                ..Piece::private(stream::iter(chunks).map(Ok).boxed())
            };
        }
        let mut in_flight = self.in_flight.lock();
        let running = earlier.or_else(|| in_flight.get(&key)?.upgrade());
        let progress = running.filter(|progress| !progress.has_failed()).unwrap_or_else(|| {
            let progress = PieceInProgress::new(self.speak_and_keep(key.clone(), voice, spoken));
            in_flight.retain(|_, progress| progress.strong_count() > 0);
            in_flight.insert(key, Arc::downgrade(&progress));
            progress
        });
        Piece { progress, next: 0, is_cached: false }
    }

    /// The piece is stored only once its end is reached, so the cache never holds a fragment.
    fn speak_and_keep(&self, key: Key, voice: &Arc<dyn Voice>, spoken: &str) -> Chunks {
        let (cache, voice) = (self.cache.clone(), voice.clone());
        let source = voice.clone().speak(spoken.to_owned());
        let keep = move |chunks: Vec<Chunk>| cache.put(&key, &chunks, || !voice.is_damaged());
        stream::try_unfold((source, Vec::new(), keep), async |(mut source, mut chunks, keep)| {
            let Some(chunk) = source.next().await.transpose()? else {
                drop(tokio::task::spawn_blocking(move || keep(chunks)).await);
                return Ok(None);
            };
            chunks.push(chunk.clone());
            Ok(Some((chunk, (source, chunks, keep))))
        })
        .boxed()
    }
}

impl PieceInProgress {
    fn new(source: Chunks) -> Arc<Self> {
        Arc::new(Self { source: source.into(), made: Mutex::default() })
    }

    fn has_failed(&self) -> bool {
        matches!(self.made.lock().end, Some(Err(_)))
    }

    /// `None` until it is known whether there is such a chunk.
    fn at(&self, index: usize) -> Option<Result<Option<Chunk>, Fault>> {
        let made = self.made.lock();
        match made.chunks.get(index) {
            Some(chunk) => Some(Ok(Some(chunk.clone()))),
            None => Some(made.end.clone()?.map(|()| None)),
        }
    }

    async fn draw(&self, index: usize) {
        let mut source = self.source.lock().await;
        if self.at(index).is_none() {
            match source.next().await.transpose() {
                Ok(Some(chunk)) => self.made.lock().chunks.push(chunk),
                ended => self.made.lock().end = Some(ended.map(drop)),
            }
        }
    }
}

impl Piece {
    /// A piece that is neither shared nor stored.
    pub(crate) fn private(source: Chunks) -> Self {
        Self { progress: PieceInProgress::new(source), next: 0, is_cached: false }
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Chunk>, Fault> {
        loop {
            if let Some(known) = self.progress.at(self.next) {
                self.next += 1;
                return known;
            }
            self.progress.draw(self.next).await;
        }
    }
}
