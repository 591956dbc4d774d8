//! What the tasks that sound and make parts report.

use std::time::{Duration, Instant};

use vox_runtime::{Fault, Reason, blocking};

use super::sound::TrackFile;
use super::{Outage, PlayerTask, spawn};
use crate::audio;
use crate::player::{Command, Making, Track};
use crate::store::{self, Album, Format, Library};

/// The most of its place that a crash can lose.
const SAVE_EVERY: Duration = Duration::from_secs(5);
/// With no speaker for this long, the player pauses and stops asking.
const LONGEST_OUTAGE: Duration = Duration::from_secs(600);
/// Quick skipping must not take every core.
const MOST_MEASURING: usize = 2;

impl PlayerTask {
    pub(super) fn is_current(&self, run: u64) -> bool {
        self.player.run().is_some_and(|(current, _)| current == run)
    }

    pub(super) fn heard(&mut self, run: u64, position: Duration) {
        if !self.is_current(run) {
            return;
        }
        self.player.heard(position);
        if !self.audible {
            (self.audible, self.outage) = (true, None);
            self.publish();
        }
        if self.saved.1.elapsed() >= SAVE_EVERY {
            self.save();
        }
    }

    pub(super) fn promise(&mut self) -> Option<TrackFile> {
        let track = self.player.promise(&self.albums)?;
        self.track_file(track)
    }

    pub(super) fn ended(&mut self) {
        self.player.ended(&self.albums);
    }

    pub(super) fn found_damaged(&mut self, track: Track, why: &Fault) {
        let album = self.albums.get(&track.album);
        let name = album.map(Album::name).unwrap_or_default();
        if album.is_some_and(|album| !album.folder.exists()) {
            let why = format!("{name} has stopped, as its folder is no longer there.");
            self.last_error = Some(Reason::UnknownAlbum.because(why));
            return self.player.forget_and_go_on(&track.album, &self.albums);
        }
        let fault = Reason::AudioDamaged
            .because(format!("Part {} of {name} is skipped. {why}", track.part));
        tracing::warn!(album = track.album.0, part = track.part, "a damaged part is skipped");
        self.damaged.insert(track.clone(), why.to_string());
        self.last_error = Some(fault);
        self.player.found_damaged(track, &self.albums);
    }

    pub(super) fn lost_speaker(&mut self, fault: Fault) {
        let since = self.outage.as_ref().map_or_else(Instant::now, |outage| outage.since);
        // Two players that each took the speaker back would never stop.
        if fault.reason() == Reason::Superseded || since.elapsed() > LONGEST_OUTAGE {
            self.player.apply(Command::Pause, &self.albums).ok();
        }
        self.outage = Some(Outage { fault, since });
        self.player.restart_sound();
    }

    /// News of the making of an album, which is over if there is none.
    pub(crate) fn made(&mut self, album: Album, news: Option<Making>, trouble: Option<Fault>) {
        let id = album.id().clone();
        let Some(before) = self.player.making().get(&id) else { return };
        if trouble.is_some() || matches!(before, Making::Retrying(_)) {
            self.last_error = trouble;
        }
        self.refresh(album);
        self.player.made(&id, news, &self.albums);
    }

    /// News can overtake news, so the manifest on disk counts for more.
    fn refresh(&mut self, album: Album) {
        if let Some(loaded) = self.albums.get_mut(album.id()) {
            *loaded = album.reread();
        }
    }

    /// What is needed to sound a track. One that has not been measured is, for next time.
    pub(super) fn track_file(&mut self, track: Track) -> Option<TrackFile> {
        let album = self.albums.get(&track.album)?;
        // A part that has gone from the manifest has no file, and so is found damaged.
        let part = album.part(track.part).cloned().unwrap_or_default();
        self.measuring.retain(|_, task| !task.is_finished());
        if part.gain().is_none() && self.measuring.len() < MOST_MEASURING {
            let (player, library) = (self.handle.clone(), self.maker.library.clone());
            let (album, index) = (album.clone(), track.part);
            let measuring = async move {
                let measured = blocking(move || measure(&library, &album, index)).await;
                if let Ok(album) = measured {
                    player.ask(|task| task.refresh(album)).await.ok();
                }
            };
            self.measuring.entry(track.clone()).or_insert_with(|| spawn(measuring));
        }
        Some(TrackFile {
            track,
            folder: album.folder.clone(),
            gain: part.gain().unwrap_or(1.0),
            file: part.file,
            is_spoken: album.manifest.format != Format::Playlist,
        })
    }
}

fn measure(library: &Library, album: &Album, index: u32) -> Result<Album, Fault> {
    let part = album.part(index).cloned().unwrap_or_default();
    let measure = audio::measure(store::open(&album.folder, &part.file)?)?;
    library.put(album, part.measured(measure), None)
}
