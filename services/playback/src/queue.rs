//! The speech queue: who sounds when, and how each ticket ends.
//!
//! It does no I/O and reads no clock. Its owner tells it what has happened, then makes
//! the speaker agree with [`Queue::playing`].

#[cfg(test)]
mod properties;
mod recent;
mod terms;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use vox_proto::playback::HushResponse;
use vox_runtime::{Fault, Party, Reason};

use self::recent::Recent;
pub(crate) use self::terms::{Fingerprint, Floor, LONGEST_ONCE, TicketId, TicketOptions};
use crate::microphone::Silence;
use crate::mixer::Lane;
use crate::outcome::{Ending, Stop};

/// Of one box, so that none can shut the others out.
const MOST_WAITING: usize = 256;
/// Audio is asked of the ticket whose turn it is and the two behind it.
const WINDOW: usize = 3;
const PASS_AFTER: Duration = Duration::from_secs(1);
const STARVE_AFTER: Duration = Duration::from_secs(10);
/// The gap between one utterance and another that was waiting for it.
const PAUSE: Duration = Duration::from_millis(200);

struct Entry {
    id: TicketId,
    terms: TicketOptions,
    taken: Instant,
    /// Whether it has audio to go on with.
    supplied: bool,
    /// Since when its turn has been waiting for audio.
    dry_since: Option<Instant>,
    /// How it will end, once it has faded out.
    stopping: Option<Ending>,
}

impl Entry {
    fn dry_for(&self, limit: Duration, now: Instant) -> bool {
        self.dry_since.is_some_and(|since| now - since >= limit)
    }

    fn is_program(&self) -> bool {
        self.terms.lane == Lane::Program
    }

    fn overdue(&self, now: Instant) -> Option<Ending> {
        self.dry_for(STARVE_AFTER, now).then(|| {
            Ending::Failed(Reason::Starved.because(
                "No audio came for 10 s. Check the voice or its provider with `vox doctor`.",
            ))
        })
    }
}

#[derive(Default)]
pub(crate) struct Queue {
    pub(crate) floor: Option<Floor>,
    pub(crate) silence: Silence,
    waiting: Vec<Entry>,
    /// At most one speech or chime, and the programs beside it.
    playing: Vec<Entry>,
    pause_until: Option<Instant>,
    recent: Recent,
    last_speech: Option<TicketOptions>,
    ended: Vec<(TicketId, Ending)>,
}

impl Queue {
    pub(crate) fn take(&mut self, id: TicketId, terms: TicketOptions, now: Instant) {
        let entry =
            Entry { id, terms, taken: now, supplied: false, dry_since: None, stopping: None };
        if entry.is_program() {
            self.stop_program(Stop::Superseded);
            return self.playing.push(entry);
        }
        if let Some(deduped) = self.duplicate(&entry.terms, now) {
            return self.ended.push((id, deduped));
        }
        let TicketOptions { party, slot, urgent, .. } = &entry.terms;
        self.end_waiting(|old| {
            (!slot.is_empty() && old.terms.slot == *slot && old.terms.party == *party)
                .then_some(Ending::Stopped(Stop::Superseded))
        });
        let of_its_box = |old: &&Entry| old.terms.party.box_name() == party.box_name();
        if self.waiting.iter().filter(of_its_box).count() >= MOST_WAITING {
            let full = Reason::QueueFull.because(format!(
                "The queue is at its limit of {MOST_WAITING} waiting utterances. Wait, or run `vox hush`."
            ));
            return self.ended.push((id, Ending::Failed(full)));
        }
        if self.waiting.is_empty() {
            self.pause_until = None;
        }
        let place = self.waiting.partition_point(|ahead| ahead.terms.urgent || !urgent);
        self.waiting.insert(place, entry);
    }

    /// Ends a ticket early: at once if it waits, and else when it has faded out.
    pub(crate) fn stop(&mut self, id: TicketId, ending: &Ending) {
        self.stop_where(|entry| entry.id == id, ending);
    }

    pub(crate) fn fail_all(&mut self, fault: Fault) {
        self.stop_where(|_| true, &Ending::Failed(fault));
    }

    /// Stops the speech and chimes in `view` that are from `source`, or all if it is empty.
    pub(crate) fn hush(&mut self, view: &Party, source: &str) -> HushResponse {
        let is_meant = |terms: &TicketOptions| {
            view.includes(&terms.party) && (source.is_empty() || terms.source == source)
        };
        self.stop_where(
            |entry| !entry.is_program() && is_meant(&entry.terms),
            &Ending::Stopped(Stop::Hushed),
        )
    }

    pub(crate) fn stop_program(&mut self, why: Stop) -> HushResponse {
        self.stop_where(Entry::is_program, &Ending::Stopped(why))
    }

    /// A playing ticket has fallen silent. It ends as given, unless it had been stopped.
    pub(crate) fn finish(&mut self, id: TicketId, ending: Ending, now: Instant) {
        let Some(entry) = self.playing.extract_if(.., |entry| entry.id == id).next() else {
            return;
        };
        if !entry.is_program() && !self.waiting.is_empty() {
            self.pause_until = Some(now + PAUSE);
        }
        let ending = entry.stopping.unwrap_or(ending);
        if let (Ending::Heard, Some(fingerprint)) = (&ending, entry.terms.fingerprint) {
            self.recent.note(fingerprint, now);
        }
        self.ended.push((id, ending));
    }

    /// Lets time pass, and gives the speaker to the next ticket if it is free and `ready`.
    pub(crate) fn advance(
        &mut self,
        now: Instant,
        ready: bool,
        supplied: impl Fn(TicketId) -> bool,
    ) {
        for entry in self.playing.iter_mut().chain(&mut self.waiting) {
            entry.supplied = supplied(entry.id);
            entry.dry_since = entry.dry_since.filter(|_| !entry.supplied);
        }
        for entry in self.playing.iter_mut().filter(|entry| !entry.supplied) {
            entry.dry_since.get_or_insert(now);
            entry.stopping = entry.stopping.take().or_else(|| entry.overdue(now));
        }
        self.end_waiting(|entry| match entry.terms.max_wait {
            Some(most) if now - entry.taken > most => Some(Ending::Stopped(Stop::Stale)),
            _ => entry.overdue(now),
        });
        if self.is_speaking() {
            return;
        }
        // One that has let others pass keeps its place, and goes next once it has audio.
        let Some(turn) = self.waiting.iter().position(|e| self.is_in_line(e, now)) else {
            return;
        };
        if !self.waiting[turn].supplied {
            self.waiting[turn].dry_since.get_or_insert(now);
        } else if ready && self.pause_until.is_none_or(|until| now >= until) {
            let entry = self.waiting.remove(turn);
            if entry.terms.lane == Lane::Speech {
                self.last_speech = Some(entry.terms.clone());
            }
            self.playing.push(entry);
        }
    }

    /// The tickets that hold the speaker, each with whether it must fade out.
    pub(crate) fn playing(&self) -> Vec<(TicketId, bool)> {
        self.playing.iter().map(|entry| (entry.id, entry.stopping.is_some())).collect()
    }

    /// The tickets whose audio is wanted now. Those that let others pass take no room.
    pub(crate) fn wanted(&self, now: Instant) -> impl Iterator<Item = TicketId> {
        let passed = move |entry: &&Entry| entry.dry_for(PASS_AFTER, now);
        let room = WINDOW - usize::from(self.is_speaking());
        (self.playing.iter().filter(|entry| entry.stopping.is_none()))
            .chain(self.waiting.iter().filter(passed))
            .chain(self.waiting.iter().filter(move |entry| self.is_in_line(entry, now)).take(room))
            .map(|entry| entry.id)
    }

    /// The endings since the last call. Each ticket has exactly one.
    pub(crate) fn take_ended(&mut self) -> Vec<(TicketId, Ending)> {
        std::mem::take(&mut self.ended)
    }

    /// Whether speech or a chime holds the speaker.
    pub(crate) fn is_speaking(&self) -> bool {
        !self.playing.iter().all(Entry::is_program)
    }

    /// Whether speech holds the speaker, and has not been stopped.
    pub(crate) fn has_speech(&self) -> bool {
        self.playing.iter().any(|it| it.terms.lane == Lane::Speech && it.stopping.is_none())
    }

    /// Whether what is said next could be meant for anyone but `asker`.
    pub(crate) fn has_spoken_over(&self, asker: &Floor) -> bool {
        self.has_speech() || self.last_speech.as_ref().is_some_and(|last| !asker.admits(last))
    }

    pub(crate) fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Whose speech or chime holds the speaker, and how many wait, as far as `view` may know.
    pub(crate) fn as_seen_by(&self, view: &Party) -> (Option<&Party>, usize) {
        let is_seen = |entry: &&Entry| !entry.is_program() && view.includes(&entry.terms.party);
        let speaking = self.playing.iter().find(is_seen).map(|entry| &entry.terms.party);
        (speaking, self.waiting.iter().filter(is_seen).count())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.playing.is_empty()
    }

    fn is_in_line(&self, entry: &Entry, now: Instant) -> bool {
        let may_sound = match self.silence {
            Silence::Unasked | Silence::InACall => true,
            Silence::UntilSpeech => entry.terms.lane == Lane::Speech,
            Silence::Whole => false,
        };
        may_sound
            && !entry.dry_for(PASS_AFTER, now)
            && self.floor.as_ref().is_none_or(|floor| floor.admits(&entry.terms))
    }

    fn duplicate(&self, terms: &TicketOptions, now: Instant) -> Option<Ending> {
        let fingerprint = terms.fingerprint.filter(|_| !terms.once.is_zero())?;
        let live = (self.playing.iter().chain(&self.waiting))
            .find(|entry| entry.terms.fingerprint == Some(fingerprint) && entry.stopping.is_none());
        let (original, remaining) = match live {
            Some(entry) => (entry.taken, terms.once),
            None => {
                let heard = self.recent.last_heard(fingerprint)?;
                (heard, terms.once.saturating_sub(now - heard))
            }
        };
        (!remaining.is_zero()).then_some(Ending::Deduped { original, remaining })
    }

    fn stop_where(&mut self, chosen: impl Fn(&Entry) -> bool, ending: &Ending) -> HushResponse {
        let mut cut = false;
        for entry in self.playing.iter_mut().filter(|e| e.stopping.is_none() && chosen(e)) {
            entry.stopping = Some(ending.clone());
            cut = true;
        }
        let before = self.waiting.len();
        self.end_waiting(|entry| chosen(entry).then(|| ending.clone()));
        HushResponse { cut, dropped: (before - self.waiting.len()) as u32 }
    }

    fn end_waiting(&mut self, ending: impl Fn(&Entry) -> Option<Ending>) {
        self.waiting.retain(|entry| {
            let Some(ending) = ending(entry) else { return true };
            self.ended.push((entry.id, ending));
            false
        });
    }
}
