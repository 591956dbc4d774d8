//! The player as callers see it.

use std::time::Duration;

use vox_proto::programs::{FailedPart, NowPlaying, PlayerStatus, State};
use vox_proto::time::to_wire;

use super::PlayerTask;
use crate::player::{Cue, Making, Source};
use crate::store::Album;

impl PlayerTask {
    pub(super) fn status(&self) -> PlayerStatus {
        let memory = self.player.memory();
        let playing = memory.now.as_ref().map(|now| &now.track.album);
        let id = memory.source.as_ref().and_then(Source::album).or(playing);
        let album = id.and_then(|id| self.albums.get(id));
        let making = id.and_then(|id| self.player.making().get(id));
        let is_cut_off = self.outage.is_some() && self.player.run().is_some();
        PlayerStatus {
            state: if is_cut_off { State::Retrying } else { self.player.state() }.into(),
            album: album.map(Album::to_wire),
            now_playing: memory.now.as_ref().and_then(|now| self.now_playing(now)),
            paused: self.player.is_paused(),
            audible: self.audible,
            volume: self.notes.volume,
            filling: making.is_some_and(|making| *making != Making::Failed),
            attempts: if let Some(Making::Retrying(attempts)) = making { *attempts } else { 0 },
            failed_parts: album.map(|album| self.failed_parts(album)).unwrap_or_default(),
            last_error: self.last_error.clone().map(Into::into),
            playback_error: self.outage.as_ref().map(|outage| outage.fault.clone().into()),
        }
    }

    fn now_playing(&self, Cue { track, position }: &Cue) -> Option<NowPlaying> {
        let album = self.albums.get(&track.album)?;
        let part = album.part(track.part)?;
        Some(NowPlaying {
            album: Some(album.to_wire()),
            index: track.part,
            title: part.title.clone().unwrap_or_default(),
            position: Some(to_wire(*position)),
            length: part.duration_ms.map(Duration::from_millis).map(to_wire),
        })
    }

    fn failed_parts(&self, album: &Album) -> Vec<FailedPart> {
        let refused = album.manifest.parts.iter().filter_map(|it| Some((it.index, it.failure()?)));
        let damaged = self.damaged.iter().filter(|(track, _)| track.album == *album.id());
        let all = refused.chain(damaged.map(|(track, reason)| (track.part, reason.as_str())));
        all.map(|(index, reason)| FailedPart { index, reason: reason.into() }).collect()
    }

    /// Wakes those who watch, unless only the position has moved.
    pub(super) fn publish(&self) {
        let status = self.status();
        self.published.send_if_modified(|shown| {
            if let Some((shown, now)) = shown.now_playing.as_mut().zip(status.now_playing.as_ref())
            {
                shown.position = now.position;
            }
            std::mem::replace(shown, status) != *shown
        });
    }
}
