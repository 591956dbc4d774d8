//! The last speech of each party that began to sound, for `vox again`.

use std::collections::VecDeque;
use std::sync::Arc;

use vox_proto::playback::{Clip, GetLastClipResponse};
use vox_proto::time::to_wire;
use vox_runtime::{Fault, Party, Reason};

use crate::ticket_audio::TicketAudio;

const MOST_PARTIES: usize = 16;

struct Kept {
    party: Party,
    clip: Arc<Clip>,
    /// Only if it is whole.
    audio: Option<Arc<TicketAudio>>,
    /// Changes with the clip, so that an old id never plays newer words.
    id: u64,
}

#[derive(Default)]
pub(crate) struct LastClips {
    /// Newest first.
    kept: VecDeque<Kept>,
    latest_id: u64,
}

impl LastClips {
    /// `clip` is sounding. A replay is the latest again, and stays its first party's.
    pub(crate) fn began(&mut self, party: &Party, clip: &Arc<Clip>) {
        let known = self.kept.iter().position(|kept| Arc::ptr_eq(&kept.clip, clip));
        let latest = known.and_then(|at| self.kept.remove(at)).unwrap_or_else(|| {
            self.kept.retain(|kept| kept.party != *party);
            self.kept.truncate(MOST_PARTIES - 1);
            self.latest_id += 1;
            Kept { party: party.clone(), clip: clip.clone(), audio: None, id: self.latest_id }
        });
        self.kept.push_front(latest);
    }

    /// Keeps the whole audio of `clip`, if that is still its party's last.
    pub(crate) fn keep(&mut self, clip: &Arc<Clip>, audio: Arc<TicketAudio>) {
        if let Some(kept) = self.kept.iter_mut().find(|kept| Arc::ptr_eq(&kept.clip, clip)) {
            kept.audio = Some(audio);
        }
    }

    pub(crate) fn describe(&self, view: &Party) -> Result<GetLastClipResponse, Fault> {
        let Kept { clip, audio, id, .. } = self.last_in(view).ok_or_else(|| {
            Reason::NothingToRepeat.because("Nothing has been said yet. Try `vox say` first.")
        })?;
        Ok(GetLastClipResponse {
            clip: Some(Clip::clone(clip)),
            replay: audio.as_ref().map_or(0, |_| *id),
            length: audio.as_ref().map(|audio| to_wire(audio.length())),
        })
    }

    pub(crate) fn replay(
        &self,
        view: &Party,
        id: u64,
    ) -> Result<(Arc<Clip>, Arc<TicketAudio>), Fault> {
        let last = self.last_in(view).filter(|last| last.id == id);
        last.and_then(|last| Some((last.clip.clone(), last.audio.clone()?))).ok_or_else(|| {
            Reason::NothingToRepeat.because("That audio is no longer kept. Run `vox again` anew.")
        })
    }

    fn last_in(&self, view: &Party) -> Option<&Kept> {
        self.kept.iter().find(|kept| view.includes(&kept.party))
    }
}
