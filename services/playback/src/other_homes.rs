//! Other Vox homes on the same sound system. They take turns to speak, and all are silent while one
//! listens. Nothing here waits, and the locks of a home that dies go with it.

mod files;
mod lock;

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use vox_platform::fs::ReadWriteAt;

pub(crate) use self::files::SharedFiles;
use self::lock::Mode;

/// Longer than the gap between a question and its listening, or between one home's utterances.
const TURN_GAP: Duration = Duration::from_millis(300);

/// What this home is doing, or would like to.
#[derive(Clone, Copy)]
pub(crate) struct Wants {
    pub(crate) to_sound: bool,
    pub(crate) the_turn: bool,
    /// Some of its sound has yet to leave the speaker.
    pub(crate) is_sounding: bool,
}

/// What the others leave it free to do.
#[derive(Clone, Copy)]
pub(crate) struct Allowed {
    pub(crate) to_sound: bool,
    pub(crate) to_speak: bool,
    /// Nobody else is speaking or listening at this moment.
    pub(crate) to_begin: bool,
    /// Another is speaking, or just was.
    pub(crate) is_under_speech: bool,
}

impl Default for Allowed {
    fn default() -> Self {
        Self { to_sound: true, to_speak: true, to_begin: true, is_under_speech: false }
    }
}

pub(crate) struct OtherHomes {
    id: [u8; 8],
    /// `None` until an output has been found.
    pub(crate) files: Option<SharedFiles>,
    is_listening: bool,
    other_spoke: Option<Instant>,
}

impl Default for OtherHomes {
    fn default() -> Self {
        let id = RandomState::new().hash_one(std::process::id()).to_le_bytes();
        Self { id, files: None, is_listening: false, other_spoke: None }
    }
}

impl OtherHomes {
    /// Asks for silence, or stops asking. Returns whether the others are silent, and will stay so.
    pub(crate) fn hush(&mut self, is_wanted: bool, now: Instant) -> bool {
        let Some(files) = &mut self.files else { return true };
        self.is_listening = files.listening.hold(is_wanted.then_some(Mode::Alone), now);
        self.is_listening && files.sounding.hold(Some(Mode::Alone), now)
    }

    pub(crate) fn agree(&mut self, wants: Wants, now: Instant) -> Allowed {
        let Some(files) = &mut self.files else { return Allowed::default() };
        let is_hushed = !self.is_listening && files.listening.is_taken(now);
        let to_sound = self.is_listening || {
            let is_needed = wants.is_sounding || (wants.to_sound && !is_hushed);
            files.sounding.hold(is_needed.then_some(Mode::Shared), now) && !is_hushed
        };
        let has_turn = files.turn.hold((wants.the_turn && !is_hushed).then_some(Mode::Alone), now);
        let other_speaks = !has_turn && files.turn.is_taken(now);
        if other_speaks {
            self.other_spoke = Some(now);
        }
        let is_under_speech = self.other_spoke.is_some_and(|time| now - time < TURN_GAP);
        Allowed {
            to_sound,
            to_speak: to_sound && has_turn && !is_under_speech,
            to_begin: !is_hushed && !other_speaks,
            is_under_speech,
        }
    }

    pub(crate) fn note_speech(&self) {
        if let Some(files) = &self.files {
            files.turn.write(&self.id);
        }
    }

    /// Whether what the user says next could be meant for another home.
    pub(crate) fn have_come_between(&mut self, now: Instant) -> bool {
        let Some(files) = &mut self.files else { return false };
        let mut last = self.id;
        files.turn.file.read_exact_at(&mut last, 0).ok();
        last != self.id || files.listening.is_taken(now)
    }
}
