//! The player's commands, sources and saved state.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vox_runtime::{Fault, Reason};

use crate::store::AlbumId;

/// What the player needs to know of storage.
pub(crate) trait AlbumSource {
    /// The parts that have audio, in order.
    fn ready(&self, album: &AlbumId) -> Vec<u32>;
    /// Whether none is left to make.
    fn is_whole(&self, album: &AlbumId) -> bool;
    fn length(&self, track: &Track) -> Option<Duration>;
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Track {
    pub(crate) album: AlbumId,
    pub(crate) part: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cue {
    pub(crate) track: Track,
    pub(crate) position: Duration,
}

impl From<Track> for Cue {
    fn from(track: Track) -> Self {
        Self { track, position: Duration::ZERO }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// Shuffled for ever, and filled while it is the source.
    Pool(AlbumId),
    /// In order, and round again.
    Album(AlbumId),
    /// Shuffled for ever.
    Radio(Vec<AlbumId>),
    /// In order and once, from where it was left.
    Show(AlbumId),
}

impl Source {
    pub(crate) fn albums(&self) -> &[AlbumId] {
        match self {
            Self::Pool(album) | Self::Album(album) | Self::Show(album) => {
                std::slice::from_ref(album)
            }
            Self::Radio(albums) => albums,
        }
    }

    /// `None` for a radio.
    pub(crate) fn album(&self) -> Option<&AlbumId> {
        self.albums().first().filter(|_| !matches!(self, Self::Radio(_)))
    }

    pub(super) fn shuffles(&self) -> bool {
        matches!(self, Self::Pool(_) | Self::Radio(_))
    }

    pub(super) fn tracks(&self, library: &impl AlbumSource) -> Vec<Track> {
        let mut tracks = Vec::new();
        for album in self.albums() {
            let parts = library.ready(album).into_iter();
            tracks.extend(parts.map(|part| Track { album: album.clone(), part }));
        }
        tracks
    }
}

/// What outlasts a restart.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Memory {
    pub(crate) source: Option<Source>,
    /// With a source, `None` means that it has nothing to play yet.
    pub(crate) now: Option<Cue>,
    /// The last part that was passed, for a source that plays in order.
    pub(super) reached: u32,
    /// The source ends with the present part.
    pub(super) alone: bool,
    /// Where each unfinished show was left.
    pub(super) places: BTreeMap<AlbumId, Cue>,
}

impl Memory {
    pub(super) fn save_place(&mut self) {
        if let Some(Source::Show(album)) = self.source.as_ref().filter(|_| !self.alone) {
            let awaited = || Track { album: album.clone(), part: self.reached + 1 }.into();
            self.places.insert(album.clone(), self.now.clone().unwrap_or_else(awaited));
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Making {
    Working,
    /// After this many failures in a row.
    Retrying(u32),
    Failed,
}

#[derive(Clone, Debug)]
pub(crate) enum Command {
    Start {
        source: Source,
        only: Option<u32>,
    },
    Stop,
    Pause,
    Resume,
    Next,
    Prev,
    /// To this part of the source's album, and on from there.
    Jump(u32),
    Seek(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rejection {
    Off,
    AlreadyPaused,
    NotPaused,
    NotReady,
    AtFirst,
    AtLast,
    PastTheEnd,
    NoSuchPart,
    Empty,
    NothingPlayedYet,
}

impl From<Rejection> for Fault {
    fn from(rejection: Rejection) -> Self {
        let (reason, message) = match rejection {
            Rejection::Off => (Reason::NotPlaying, "Nothing is playing."),
            Rejection::AlreadyPaused => (Reason::AlreadySo, "It is paused already."),
            Rejection::NotPaused => (Reason::AlreadySo, "It is not paused."),
            Rejection::NotReady => (Reason::NoSuchPart, "No other part is ready yet."),
            Rejection::AtFirst => (Reason::NoSuchPart, "This is the first part."),
            Rejection::AtLast => (Reason::NoSuchPart, "This is the last part."),
            Rejection::PastTheEnd => (Reason::NoSuchPart, "That is past the end of this part."),
            Rejection::NoSuchPart => (Reason::NoSuchPart, "The album has no such part ready."),
            Rejection::Empty => (Reason::NoSuchPart, "The album has nothing to play."),
            Rejection::NothingPlayedYet => {
                (Reason::NothingToRepeat, "There is no last album to replay. Name one.")
            }
        };
        reason.because(message)
    }
}
