//! The task that owns the player. It takes jobs one at a time, off the runtime's threads.

mod commands;
mod handle;
mod news;
mod saved;
mod sound;
mod status;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;
use vox_proto::programs::PlayerStatus;
use vox_proto::runtime::Endpoint;
use vox_runtime::Fault;

pub(crate) use self::handle::Handle;
use self::saved::{Notes, Saved};
use crate::making::{self, AlbumMaker};
use crate::player::{AlbumSource, Making, Player, Track};
use crate::store::{Album, AlbumId};

type Task = AbortOnDropHandle<()>;

/// The albums that the player has to do with.
type Loaded = BTreeMap<AlbumId, Album>;

pub(crate) struct PlayerTask {
    player: Player,
    albums: Loaded,
    notes: Notes,
    handle: Handle,
    maker: AlbumMaker,
    /// Where the sound goes. It holds a token, so it is never saved.
    playback: Option<Endpoint>,
    /// The run that is sounding, or trying to.
    sound: Option<(u64, Task)>,
    volume: watch::Sender<u32>,
    makers: BTreeMap<AlbumId, Task>,
    measuring: BTreeMap<Track, Task>,
    audible: bool,
    damaged: BTreeMap<Track, String>,
    last_error: Option<Fault>,
    outage: Option<Outage>,
    published: watch::Sender<PlayerStatus>,
    saved: (Saved, Instant),
}

/// The speaker cannot be had.
struct Outage {
    fault: Fault,
    since: Instant,
}

impl AlbumSource for Loaded {
    fn ready(&self, album: &AlbumId) -> Vec<u32> {
        self.get(album).into_iter().flat_map(Album::ready).map(|part| part.index).collect()
    }

    fn is_whole(&self, album: &AlbumId) -> bool {
        self.get(album).is_none_or(|album| album.missing().is_empty())
    }

    fn length(&self, track: &Track) -> Option<Duration> {
        self.get(&track.album)?.part(track.part)?.duration_ms.map(Duration::from_millis)
    }
}

impl PlayerTask {
    fn open(handle: Handle, maker: AlbumMaker, published: watch::Sender<PlayerStatus>) -> Self {
        let saved = Saved::read(maker.context.home());
        let Saved { memory, unfinished, notes, .. } = saved.clone();
        let mut wanted = unfinished.clone();
        wanted.extend(memory.source.iter().flat_map(|source| source.albums()).cloned());
        wanted.extend(memory.now.iter().map(|now| now.track.album.clone()));
        let mut player = Player::new(memory, unfinished, fastrand::u64(..));
        let mut albums = Loaded::new();
        if !wanted.is_empty() {
            let found = maker.library.scan().unwrap_or_default().albums;
            albums.extend(found.into_iter().map(|album| (album.id().clone(), album)));
            albums.retain(|id, _| wanted.contains(id));
            wanted.iter().filter(|id| !albums.contains_key(id)).for_each(|id| player.forget(id));
        }
        Self {
            player,
            albums,
            volume: watch::Sender::new(notes.volume),
            notes,
            handle,
            maker,
            playback: None,
            sound: None,
            makers: BTreeMap::new(),
            measuring: BTreeMap::new(),
            audible: false,
            damaged: BTreeMap::new(),
            last_error: None,
            outage: None,
            published,
            saved: (saved, Instant::now()),
        }
    }

    /// Starts and ends tasks to match the player. The sound comes first, as someone is waiting for it.
    fn follow(&mut self) {
        self.follow_sound();
        self.follow_making();
        self.publish();
        self.save();
    }

    fn follow_sound(&mut self) {
        let run = self.player.run().map(|(run, cue)| (run, cue.clone()));
        if run.as_ref().map(|(run, _)| run) == self.sound.as_ref().map(|(run, _)| run) {
            return;
        }
        self.audible = false;
        self.sound = None;
        let Some((run, cue)) = run else { return };
        let Some(track_file) = self.track_file(cue.track) else { return };
        let sound = sound::Sound {
            run,
            context: self.maker.context.clone(),
            player: self.handle.clone(),
            playback: self.playback.clone(),
            volume: self.volume.subscribe(),
            delay: self.outage.as_ref().map(|outage| outage.since.elapsed()),
        };
        self.sound = Some((run, spawn(sound.run(track_file, cue.position))));
    }

    fn follow_making(&mut self) {
        let making = self.player.making();
        let is_on = |id: &AlbumId| making.get(id).is_some_and(|it| *it != Making::Failed);
        for (id, task) in self.makers.extract_if(.., |id, _| !is_on(id)) {
            drop(task);
            if let Some(album) = self.albums.get(&id).filter(|album| album.is_pool()) {
                self.maker.library.remove_if_empty(album);
            }
        }
        for album in making.keys().filter(|id| is_on(id)).filter_map(|id| self.albums.get(id)) {
            let start = || spawn(making::make(self.maker.clone(), album.clone()));
            self.makers.entry(album.id().clone()).or_insert_with(start);
        }
    }
}

fn spawn(task: impl Future<Output = ()> + Send + 'static) -> Task {
    AbortOnDropHandle::new(tokio::spawn(task))
}
