//! Joins the queue, the tickets' audio, the speaker and the microphone. One task owns it, so
//! nothing is locked.

#[cfg(test)]
mod change_tests;
#[cfg(test)]
mod rig;
#[cfg(test)]
mod sharing_tests;
mod task;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use vox_proto::playback::{Audio, GetStatusResponse};
use vox_runtime::{Fault, Party};

pub(crate) use self::task::{Handle, spawn};
use crate::last_clip::LastClips;
use crate::microphone::{Holder, Microphone, Silence};
use crate::mixer::Lane;
use crate::other_homes::{Allowed, Wants};
use crate::outcome::{Ending, Stop};
use crate::queue::{Queue, TicketId};
use crate::speaker::{Demand, Listening, OutputLost, Preferences, Speaker};
use crate::ticket::{Content, Ticket};
use crate::track::{TicketEvent, Track};

/// The audio callback can wake nobody without a lock, so it is watched while there are tickets.
const TICK: Duration = Duration::from_millis(10);
/// Enough for a program in mid-course, and far cheaper over an hour.
const SLOW_TICK: Duration = Duration::from_millis(80);

/// What the desktop has to know of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Doing {
    pub(crate) is_speaking: bool,
    /// In the foreground.
    pub(crate) is_listening: bool,
    /// It plays a program or has the microphone, either of which a meeting would stop.
    pub(crate) minds_meetings: bool,
}

pub(crate) struct Engine {
    pub(crate) queue: Queue,
    pub(crate) speaker: Speaker,
    pub(crate) microphone: Microphone,
    pub(crate) last_clips: LastClips,
    tracks: BTreeMap<TicketId, Track>,
    /// What other homes allow, as of the last step.
    allowed: Allowed,
    underruns: u64,
}

impl Engine {
    pub(crate) fn new(speaker: Speaker, microphone: Microphone) -> Self {
        Self {
            queue: Queue::default(),
            speaker,
            microphone,
            last_clips: LastClips::default(),
            tracks: BTreeMap::new(),
            allowed: Allowed::default(),
            underruns: 0,
        }
    }

    pub(crate) fn take(
        &mut self,
        id: TicketId,
        Ticket { terms, content }: Ticket,
        preferences: Preferences,
        news: watch::Sender<TicketEvent>,
        now: Instant,
    ) {
        let mut track = Track::new(&terms, news);
        match content {
            Content::Speech(clip) => track.clip = Some(clip.into()),
            Content::Chime(audio) => track.set_audio(audio),
            Content::Program(program) => track.program = Some(program),
            Content::Replay(id, view) => match self.last_clips.replay(&view, id) {
                Ok((clip, audio)) => {
                    track.clip = Some(clip);
                    track.set_audio(audio);
                }
                Err(fault) => return track.conclude(Ending::Failed(fault)),
            },
        }
        self.tracks.insert(id, track);
        self.queue.take(id, terms, now);
        self.conclude();
        if let Some(track) = self.tracks.get(&id) {
            track.announce_queued();
            self.speaker.prefer(preferences);
            self.speaker.wake(now);
        }
    }

    pub(crate) fn hold(
        &mut self,
        holder: Holder,
        preferences: Preferences,
        now: Instant,
    ) -> Result<(), Fault> {
        let setting = preferences.microphone.clone();
        self.speaker.prefer(preferences);
        let spoken_over = self.queue.has_spoken_over(&holder.floor());
        self.microphone.hold(holder, setting, spoken_over, now)
    }

    pub(crate) fn push(&mut self, id: TicketId, audio: &Audio, now: Instant) {
        if let Some(Err(fault)) = self.tracks.get_mut(&id).map(|track| track.push(audio, now)) {
            self.queue.stop(id, &Ending::Failed(fault));
        }
    }

    pub(crate) fn set_volume(&mut self, id: TicketId, percent: u32) {
        if let Some(program) = self.tracks.get_mut(&id).and_then(|track| track.program.as_mut()) {
            program.volume = Some(percent);
        }
    }

    pub(crate) fn end(&mut self, id: TicketId, failure: Option<Fault>) {
        if let Some(Err(fault)) = self.tracks.get_mut(&id).map(|track| track.end(failure)) {
            self.queue.stop(id, &Ending::Failed(fault));
        }
    }

    pub(crate) fn doing(&self) -> Doing {
        let listening = self.microphone.listening();
        Doing {
            is_speaking: self.queue.has_speech(),
            is_listening: listening == Listening::Foreground,
            minds_meetings: listening != Listening::Closed
                || self.tracks.values().any(|track| track.lane == Lane::Program),
        }
    }

    /// A meeting stops what was going on when it `has_begun`. What the user starts in it is their choice.
    pub(crate) fn set_meeting(&mut self, is_on: bool, has_begun: bool) {
        self.microphone.holders.set_meeting(is_on, has_begun);
        for track in self.tracks.values_mut() {
            track.waits_for_meeting = is_on && (has_begun || track.waits_for_meeting);
        }
    }

    pub(crate) fn status(&self, view: &Party) -> GetStatusResponse {
        let (speaking, waiting) = self.queue.as_seen_by(view);
        GetStatusResponse {
            playing: speaking.is_some(),
            playing_box: speaking.map(Party::box_name).unwrap_or_default().into(),
            waiting: waiting as u32,
            has_program: self.tracks.values().any(|track| track.lane == Lane::Program),
            device: self.speaker.device().cloned(),
            failure: self.speaker.failure.clone().map(Into::into),
            underruns: self.underruns,
            microphone_holders: self.microphone.holders.as_seen_by(view),
            microphone: self.microphone.device().cloned(),
            microphone_failure: self.microphone.failure.clone().map(Into::into),
        }
    }

    /// Brings everything up to date. Returns when to do so again, if nothing happens before.
    pub(crate) fn step(&mut self, now: Instant) -> Option<Instant> {
        let lost = self.speaker.step(self.demand(), now);
        self.microphone.step(&mut self.speaker, lost.as_ref(), now);
        match lost {
            None => {}
            Some(OutputLost::Interrupted) => self.tracks.values_mut().for_each(|t| t.suspend(now)),
            Some(OutputLost::Failed(fault)) => {
                self.tracks.values_mut().for_each(Track::detach);
                self.queue.fail_all(fault);
            }
        }
        let supplied = |id| self.tracks.get(&id).is_some_and(|track| track.is_supplied(now));
        self.queue.floor = self.microphone.holders.floor(now);
        self.queue.silence = self.microphone.holders.silence();
        self.queue.advance(now, self.speaker.is_ready(now) && self.allowed.to_begin, supplied);
        if self.queue.has_speech() {
            self.microphone.holders.speech_sounds();
        }
        self.agree_with_other_homes(now);
        for (id, stopping) in self.queue.playing() {
            self.play(id, stopping, now);
        }
        if let Some(output) = self.speaker.output() {
            let is_held = self.microphone.listening() == Listening::Foreground;
            output.control.set_ducked(is_held || self.allowed.is_under_speech);
            self.microphone.tap(output);
            // Only now, so that a new stream's first buffer already holds the sound.
            output.start(now);
        }
        self.conclude();
        // Again, since no step may follow this one for a long time.
        self.agree_with_other_homes(now);
        for track in self.queue.wanted(now).filter_map(|id| self.tracks.get(&id)) {
            track.ask_for_audio();
        }
        vox_runtime::telemetry::metrics::queue_depth(self.queue.waiting());
        let is_busy = self.speaker.is_checking() || self.speaker.is_sounding();
        if self.demand() == Demand::Idle && !is_busy {
            // An input that works wakes the engine itself.
            return self.speaker.release_time().into_iter().chain(self.microphone.deadline()).min();
        }
        Some(now + if self.is_steady() { SLOW_TICK } else { TICK })
    }

    /// Whether nothing is about to begin or end.
    fn is_steady(&self) -> bool {
        !self.speaker.is_checking()
            && self.allowed.to_sound
            && !self.microphone.needs_speaker()
            && self.queue.playing().iter().all(|(_, stopping)| !stopping)
            && self.tracks.values().all(Track::is_steady)
    }

    fn demand(&self) -> Demand {
        if self.queue.is_speaking() {
            Demand::Speaking
        } else if self.queue.is_empty() && !self.microphone.needs_speaker() {
            Demand::Idle
        } else {
            Demand::Wanted
        }
    }

    fn agree_with_other_homes(&mut self, now: Instant) {
        let wants = Wants {
            to_sound: !self.queue.is_empty(),
            the_turn: self.queue.is_speaking() || self.microphone.holders.floor(now).is_some(),
            is_sounding: self.speaker.is_sounding(),
        };
        self.allowed = self.speaker.other_homes.agree(wants, now);
    }

    /// Whether a ticket that holds the speaker must be silent for now.
    fn gives_way(&self, track: &Track) -> bool {
        let silence = self.microphone.holders.silence();
        let may_speak =
            self.allowed.to_speak && matches!(silence, Silence::Unasked | Silence::InACall);
        match track.lane {
            Lane::Speech => !may_speak,
            Lane::Chime => !may_speak && !track.is_attached(),
            Lane::Program if track.waits_for_meeting => true,
            Lane::Program if !self.allowed.to_sound || silence != Silence::Unasked => true,
            // A spoken program does not come back for the gap between two utterances.
            Lane::Program => {
                track.is_spoken()
                    && (self.queue.is_speaking()
                        || self.allowed.is_under_speech
                        || self.microphone.listening() == Listening::Foreground
                        || (!track.is_attached() && self.queue.waiting() > 0))
            }
        }
    }

    fn play(&mut self, id: TicketId, stopping: bool, now: Instant) {
        let gives_way = self.tracks.get(&id).is_some_and(|track| self.gives_way(track));
        let Some(track) = self.tracks.get_mut(&id) else { return };
        if gives_way {
            track.give_way(now);
        }
        if !stopping
            && !gives_way
            && !track.is_attached()
            && track.is_supplied(now)
            && let Some(feed) = self.speaker.play(track.lane, now)
        {
            track.attach(feed, now);
            if track.lane == Lane::Speech {
                self.speaker.other_homes.note_speech();
            }
        }
        match track.play(stopping, now) {
            Ok(None) => {}
            Ok(Some(ending)) => self.queue.finish(id, ending, now),
            Err(fault) => self.queue.stop(id, &Ending::Failed(fault)),
        }
        if track.lane == Lane::Speech {
            let underruns = track.take_underruns();
            self.underruns += underruns;
            vox_runtime::telemetry::metrics::underruns(underruns);
        }
        if let Some(clip) = track.clip.as_ref().filter(|_| track.has_begun()) {
            self.last_clips.began(&track.party, clip);
        }
    }

    fn conclude(&mut self) {
        for (id, ending) in self.queue.take_ended() {
            let Some(track) = self.tracks.remove(&id) else { continue };
            // A hang-up looks like a half-close at first, so its audio only seems whole.
            if ending != Ending::Stopped(Stop::Cancelled)
                && let Some((clip, audio)) = track.clip.as_ref().zip(track.whole_audio())
            {
                self.last_clips.keep(clip, audio);
            }
            track.conclude(ending);
        }
    }
}
