//! What follows from where the user is: which channels a request has, and what a change sets off.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use vox_proto::playback::Presence;
use vox_settings::keys;

use super::{Effect, Inbox, Now};
use crate::notice::{Notice, Route, Topic};
use crate::presence::{Channels, Situation, channels};
use crate::request::Request;
use crate::session::Session;

impl Now<'_> {
    /// Whether notices are held.
    pub(crate) fn is_quiet(&self) -> bool {
        !channels(self.situation(), self.settings).speech
    }

    /// Speakers that are out of reach are a laptop that has been shut.
    fn situation(&self) -> Situation {
        let is_gone = self.away.is_some() && self.presence <= Presence::AtDesk;
        let presence = if is_gone { Presence::Away } else { self.presence };
        Situation { presence, is_snoozed: self.quiet_until.is_some(), ..Situation::default() }
    }

    fn end_of_wait(&self, start: Timestamp) -> Timestamp {
        let wait =
            SignedDuration::from_secs(self.settings.get(&keys::PRESENCE_WAIT_SECONDS).into());
        start.saturating_add(wait).unwrap_or(start)
    }
}

fn is_away(presence: Presence) -> bool {
    matches!(presence, Presence::Away | Presence::LockedInMeeting)
}

fn is_told(session: &Session, request: &Request) -> bool {
    let is_off = session.choices.get(keys::NOTIFY.setting.name).is_some_and(|it| it == "n");
    request.is_need() && !request.details.is_muted && !is_off
}

pub(super) fn of(session: &Session, request: &Request, now: &Now) -> Channels {
    let (is_looked_at, has_waited) =
        (request.details.tell_at.is_some(), now.end_of_wait(request.opened) <= now.time);
    let situation = Situation { is_looked_at, has_waited, ..now.situation() };
    if is_told(session, request) { channels(situation, now.settings) } else { Channels::default() }
}

impl Inbox {
    pub(super) fn mind_presence(&mut self, now: &Now) {
        let before = std::mem::replace(&mut self.presence, now.presence);
        if before == now.presence {
            return;
        }
        let speaks = |presence| {
            channels(Situation { presence, ..Situation::default() }, now.settings).speech
        };
        if speaks(before) && !speaks(now.presence) {
            self.fall_silent();
        }
        if is_away(before) && !is_away(now.presence) {
            self.recall_needs(now);
        }
    }

    /// What is being said is held, and so is told again in the account.
    fn fall_silent(&mut self) {
        self.prompts.clear();
        for session in &mut self.sessions.all {
            session.held = session.held.take().or(session.unheard.take().map(|it| it.notice));
        }
        let mut all = Vec::from_iter(self.latest.is_empty().then_some(None));
        for (route, _) in self.latest.values() {
            all.extend((!all.contains(&route.playback)).then(|| route.playback.clone()));
        }
        self.effects.extend(
            all.into_iter().map(|playback| Effect::Hush(Route { playback, ..Route::default() })),
        );
    }

    /// The user is back, and may have heard none of it.
    fn recall_needs(&mut self, now: &Now) {
        for at in 0..self.sessions.all.len() {
            let session = &self.sessions.all[at];
            let is_being_told = session.held.is_some() || session.unheard.is_some();
            if let Some(request) =
                session.requests.last().filter(|it| is_told(session, it) && !is_being_told)
            {
                self.sessions.all[at].held = Some(self.need_of(session, request, now));
                self.was_away = true;
            }
        }
    }

    fn need_of(&self, session: &Session, request: &Request, now: &Now) -> Notice {
        let is_spoken = self.latest_of(session, now).1.get(&keys::SPEAK);
        Notice { topic: Topic::Need, words: is_spoken.then(|| request.summary.clone()) }
    }

    /// Whether the user can see what `notice` tells of. If it is a need, it is put off.
    pub(super) fn is_seen(&mut self, notice: &Notice, source: &str, now: &Now) -> bool {
        let may_be = now.settings.get(&keys::PRESENCE_PANE) && !is_away(now.presence);
        let Some(session) =
            self.sessions.labelled(source).filter(|it| may_be && (now.is_looked_at)(it))
        else {
            return false;
        };
        if let Some(request) =
            session.requests.last_mut().filter(|it| it.is_need() && notice.topic.is_pressing())
        {
            request.details.tell_at.get_or_insert(now.end_of_wait(now.time));
        }
        true
    }

    /// Tells of each need that was put off, and has stayed unanswered.
    pub(super) fn tell_those_put_off(&mut self, now: &Now) {
        let is_due = |time: &mut Timestamp| *time <= now.time;
        for at in 0..self.sessions.all.len() {
            let requests = self.sessions.all[at].requests.iter_mut().enumerate();
            let due = requests
                .filter_map(|(place, it)| it.details.tell_at.take_if(is_due).map(|_| place));
            let Some(place) = due.max() else { continue };
            let session = &self.sessions.all[at];
            let request = &session.requests[place];
            let (notice, (route, _)) =
                (self.need_of(session, request, now), self.latest_of(session, now));
            let listen = self
                .answerable_now(session, request, now)
                .filter(|_| place + 1 == session.requests.len());
            if !is_told(session, request) {
                continue;
            } else if now.is_quiet() {
                self.sessions.all[at].held = Some(notice);
            } else {
                self.announce(notice, &route, now.time, listen, now);
            }
        }
    }

    /// How soon a need will have waited long enough for another channel.
    pub(super) fn next_wait_over(&self, now: &Now) -> Option<Duration> {
        let is_away = is_away(now.situation().presence);
        let needs =
            self.waiting().into_iter().map(|(_, request)| request).filter(|it| it.is_need());
        let for_phone = |it: &Request| {
            Some(now.end_of_wait(it.opened)).filter(|end| is_away && *end > now.time)
        };
        let soonest =
            needs.flat_map(|it| it.details.tell_at.into_iter().chain(for_phone(it))).min()?;
        Some(Duration::try_from(soonest.duration_since(now.time)).unwrap_or_default())
    }
}
