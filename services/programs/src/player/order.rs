//! Which track comes after or before the present one.

use std::collections::{BTreeSet, VecDeque};

use super::{AlbumSource, Player, Rejection, Source, Track};

/// How far back `prev` can go in a shuffle.
const REMEMBERED: usize = 100;

/// Plays every track before it plays any again.
pub(super) struct Shuffle {
    rng: fastrand::Rng,
    this_round: BTreeSet<Track>,
    history: VecDeque<Track>,
}

impl Shuffle {
    pub(super) fn new(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self { rng, this_round: BTreeSet::new(), history: VecDeque::new() }
    }

    pub(super) fn forget(&mut self) {
        self.this_round.clear();
        self.history.clear();
    }

    fn note(&mut self, played: Track) {
        self.this_round.insert(played.clone());
        self.history.truncate(REMEMBERED - 1);
        self.history.push_front(played);
    }

    /// Never `present`.
    fn draw(&mut self, mut tracks: Vec<Track>, present: Option<&Track>) -> Option<Track> {
        tracks.retain(|track| Some(track) != present);
        if tracks.iter().all(|track| self.this_round.contains(track)) {
            self.this_round.clear();
        }
        tracks.retain(|track| !self.this_round.contains(track));
        self.rng.choice(tracks)
    }
}

impl Player {
    pub(super) fn playable(&self, library: &impl AlbumSource) -> Vec<Track> {
        let tracks = self.memory.source.iter().flat_map(|source| source.tracks(library));
        tracks.filter(|track| !self.damaged.contains(track)).collect()
    }

    fn present(&self) -> Option<Track> {
        self.memory.now.as_ref().map(|now| now.track.clone())
    }

    /// Another track, with no going round.
    fn onward(&mut self, library: &impl AlbumSource) -> Option<Track> {
        let (tracks, present) = (self.playable(library), self.present());
        if self.memory.source.as_ref()?.shuffles() {
            return self.shuffle.draw(tracks, present.as_ref());
        }
        let after = present.map_or(self.memory.reached, |track| track.part);
        tracks.into_iter().find(|track| track.part > after)
    }

    /// The track that follows by itself.
    pub(super) fn following(&mut self, library: &impl AlbumSource) -> Option<Track> {
        if self.memory.alone {
            return None;
        }
        let goes_round = !matches!(self.memory.source, Some(Source::Show(_)));
        self.onward(library).or_else(|| self.playable(library).into_iter().find(|_| goes_round))
    }

    pub(super) fn skip(
        &mut self,
        forward: bool,
        library: &impl AlbumSource,
    ) -> Result<(), Rejection> {
        if forward {
            let source = self.memory.source.as_ref();
            let is_growing = source.and_then(Source::album).is_some_and(|it| !library.is_whole(it));
            let has_end = matches!(source, Some(Source::Album(_))) || !is_growing;
            let none = if has_end { Rejection::AtLast } else { Rejection::NotReady };
            let track = self.onward(library).ok_or(none)?;
            self.move_to(Some(track));
        } else {
            self.memory.now = Some(self.backward(library).ok_or(Rejection::AtFirst)?.into());
        }
        self.memory.alone = false;
        self.restart_sound();
        Ok(())
    }

    fn backward(&mut self, library: &impl AlbumSource) -> Option<Track> {
        let (tracks, present) = (self.playable(library), self.present());
        if self.memory.source.as_ref()?.shuffles() {
            let history = &mut self.shuffle.history;
            let fits = |track: &Track| tracks.contains(track) && Some(track) != present.as_ref();
            let at = history.iter().position(fits)?;
            return history.drain(..=at).next_back();
        }
        let before = present.map_or(self.memory.reached + 1, |track| track.part);
        tracks.into_iter().rfind(|track| track.part < before)
    }

    /// Leaves the present track for whatever follows it.
    pub(super) fn pass(&mut self, library: &impl AlbumSource) {
        if self.memory.alone {
            return self.end();
        }
        let next = self.following(library);
        self.move_to(next);
        self.restart_sound();
    }

    pub(super) fn move_to(&mut self, next: Option<Track>) {
        if let Some(left) = std::mem::replace(&mut self.memory.now, next.map(Into::into)) {
            self.memory.reached = left.track.part;
            self.shuffle.note(left.track);
        }
    }

    /// Gives a waiting source its track if there is one now, and ends a show that has no more.
    pub(super) fn settle(&mut self, library: &impl AlbumSource) {
        if self.memory.now.is_none()
            && let Some(track) = self.following(library)
        {
            self.move_to(Some(track));
            self.restart_sound();
        }
        self.memory.save_place();
        if let (Some(Source::Show(album)), None) = (&self.memory.source, &self.memory.now)
            && !self.making.contains_key(album)
        {
            if library.is_whole(album) {
                self.memory.places.remove(album);
            }
            self.end();
        }
    }
}
