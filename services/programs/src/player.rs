//! What plays, what comes next and what is being made. It does no I/O and reads no clock.

mod order;
#[cfg(test)]
mod tests;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use vox_proto::programs::State;

use self::order::Shuffle;
pub(crate) use self::types::{AlbumSource, Command, Cue, Making, Memory, Rejection, Source, Track};
use crate::store::AlbumId;

pub(crate) struct Player {
    memory: Memory,
    paused: bool,
    /// The track that has been promised to follow, so that it can join with no gap.
    promised: Option<Track>,
    shuffle: Shuffle,
    damaged: BTreeSet<Track>,
    making: BTreeMap<AlbumId, Making>,
    run: u64,
}

impl Player {
    /// It comes back paused, as a daemon that starts must not make a sound by itself.
    pub(crate) fn new(memory: Memory, unfinished: Vec<AlbumId>, seed: u64) -> Self {
        Self {
            paused: memory.source.is_some(),
            memory,
            promised: None,
            shuffle: Shuffle::new(seed),
            damaged: BTreeSet::new(),
            making: unfinished.into_iter().map(|album| (album, Making::Working)).collect(),
            run: 0,
        }
    }

    pub(crate) fn memory(&self) -> &Memory {
        &self.memory
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.paused
    }

    pub(crate) fn making(&self) -> &BTreeMap<AlbumId, Making> {
        &self.making
    }

    /// What should be sounding. Its number changes whenever the sound must begin afresh.
    pub(crate) fn run(&self) -> Option<(u64, &Cue)> {
        self.memory.now.as_ref().filter(|_| !self.paused).map(|cue| (self.run, cue))
    }

    pub(crate) fn state(&self) -> State {
        let Some(source) = &self.memory.source else { return State::Off };
        let making = source.album().and_then(|album| self.making.get(album));
        match (making, &self.memory.now) {
            (Some(Making::Retrying(_)), _) => State::Retrying,
            (Some(Making::Failed), _) | (None, None) => State::Failed,
            (Some(Making::Working), None) => State::Generating,
            (None, Some(_)) if source.shuffles() => State::Rotating,
            (_, Some(_)) => State::Playing,
        }
    }

    /// A rejected command changes nothing.
    pub(crate) fn apply(
        &mut self,
        command: Command,
        library: &impl AlbumSource,
    ) -> Result<(), Rejection> {
        match command {
            Command::Start { source, only } => self.start(source, only, library)?,
            _ if self.memory.source.is_none() => return Err(Rejection::Off),
            Command::Stop => {
                if let Some(album) = self.memory.source.as_ref().and_then(Source::album) {
                    self.making.remove(album);
                }
                self.end();
            }
            Command::Pause if self.paused => return Err(Rejection::AlreadyPaused),
            Command::Resume if !self.paused => return Err(Rejection::NotPaused),
            Command::Pause | Command::Resume => {
                self.paused = !self.paused;
                self.restart_sound();
            }
            Command::Next => self.skip(true, library)?,
            Command::Prev => self.skip(false, library)?,
            Command::Jump(part) => {
                let track = self.playable(library).into_iter().find(|track| track.part == part);
                self.move_to(Some(track.ok_or(Rejection::NoSuchPart)?));
                (self.memory.alone, self.paused) = (false, false);
                self.restart_sound();
            }
            Command::Seek(position) => {
                let now = self.memory.now.as_mut().ok_or(Rejection::NotReady)?;
                if library.length(&now.track).is_some_and(|length| position >= length) {
                    return Err(Rejection::PastTheEnd);
                }
                now.position = position;
                self.restart_sound();
            }
        }
        self.settle(library);
        Ok(())
    }

    fn start(
        &mut self,
        source: Source,
        only: Option<u32>,
        library: &impl AlbumSource,
    ) -> Result<(), Rejection> {
        let is_made = matches!(source, Source::Pool(_) | Source::Show(_));
        let unfinished =
            source.album().filter(|album| is_made && !library.is_whole(album)).cloned();
        let tracks = source.tracks(library);
        let alone = only.map(|part| tracks.iter().find(|track| track.part == part));
        let alone = alone.map(|found| found.cloned().ok_or(Rejection::NoSuchPart)).transpose()?;
        if tracks.is_empty() && unfinished.is_none() {
            return Err(Rejection::Empty);
        }

        let before = self.memory.source.replace(source.clone());
        if let Some(Source::Pool(old)) = before.as_ref().filter(|before| **before != source) {
            self.making.remove(old);
        }
        if let Some(album) = unfinished {
            let making = self.making.entry(album).or_insert(Making::Working);
            if *making == Making::Failed {
                *making = Making::Working;
            }
        }
        // The user may have mended them.
        self.damaged.clear();
        self.memory.alone = alone.is_some();
        self.memory.reached = 0;
        let is_pool_to_pool =
            matches!((&before, &source), (Some(Source::Pool(_)), Source::Pool(_)));
        if before.as_ref() != Some(&source) {
            self.shuffle.forget();
            self.promised = None;
        } else if is_pool_to_pool && self.paused {
            self.restart_sound();
        }
        let keeps_track = is_pool_to_pool && (!self.paused || before.as_ref() == Some(&source));
        self.paused = false;
        if keeps_track {
            return Ok(());
        }
        let place = source.album().and_then(|album| self.memory.places.get(album)).cloned();
        self.memory.now = match (alone, place) {
            (Some(track), _) => Some(track.into()),
            (None, Some(place)) if tracks.contains(&place.track) => Some(place),
            (None, place) => {
                self.memory.reached = place.map_or(0, |place| place.track.part.saturating_sub(1));
                None
            }
        };
        self.restart_sound();
        Ok(())
    }

    /// The present track has been heard up to here.
    pub(crate) fn heard(&mut self, position: Duration) {
        if let Some(now) = self.memory.now.as_mut().filter(|_| !self.paused) {
            now.position = position;
            self.memory.save_place();
        }
    }

    /// Promises the track that will follow the present one.
    pub(crate) fn promise(&mut self, library: &impl AlbumSource) -> Option<Track> {
        self.promised = self.following(library);
        self.promised.clone()
    }

    /// The present track has played out. If a promise still holds, the sound runs on.
    pub(crate) fn ended(&mut self, library: &impl AlbumSource) {
        if self.run().is_none() {
            return;
        }
        match self.promised.take() {
            Some(track) => self.move_to(Some(track)),
            None => self.pass(library),
        }
        self.settle(library);
    }

    pub(crate) fn found_damaged(&mut self, track: Track, library: &impl AlbumSource) {
        self.promised.take_if(|promised| *promised == track);
        let is_present = self.run().is_some_and(|(_, now)| now.track == track);
        self.damaged.insert(track);
        if is_present {
            self.pass(library);
        }
        self.settle(library);
    }

    /// News of an album's making, which is over if there is none. Late news is ignored.
    pub(crate) fn made(
        &mut self,
        album: &AlbumId,
        news: Option<Making>,
        library: &impl AlbumSource,
    ) {
        if self.making.remove(album).is_some() {
            self.making.extend(news.map(|news| (album.clone(), news)));
        }
        self.settle(library);
    }

    /// The album is gone from the library.
    pub(crate) fn forget(&mut self, album: &AlbumId) {
        self.making.remove(album);
        self.memory.places.remove(album);
        self.promised.take_if(|promised| promised.album == *album);
        match &mut self.memory.source {
            Some(Source::Radio(albums)) => albums.retain(|other| other != album),
            Some(source) if source.album() == Some(album) => self.end(),
            _ => {}
        }
        if self.memory.now.take_if(|now| now.track.album == *album).is_some() {
            self.restart_sound();
        }
    }

    /// The same for one that was sounding. A radio goes on with its other albums.
    pub(crate) fn forget_and_go_on(&mut self, album: &AlbumId, library: &impl AlbumSource) {
        self.forget(album);
        self.settle(library);
    }

    /// Breaks the sound off, to begin again from the present place.
    pub(crate) fn restart_sound(&mut self) {
        self.run += 1;
        self.promised = None;
    }

    fn end(&mut self) {
        self.memory.source = None;
        self.memory.now = None;
        self.paused = false;
        self.restart_sound();
    }
}
