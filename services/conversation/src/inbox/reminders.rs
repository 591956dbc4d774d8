//! Brings up the needs that nobody has answered, in one sentence for them all.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use vox_runtime::Source;
use vox_settings::keys::{self, Notify};

use super::{Effect, Inbox, Now};
use crate::notice::{Notice, Route, Topic};
use crate::request::Request;
use crate::wording;

/// Minutes before each reminder of a need, from the one before.
const WAITS: [i64; 3] = [3, 10, 30];
/// The rest are only counted.
const MOST_NAMED: usize = 5;

fn after(reminders: u8, now: &Now) -> Option<Timestamp> {
    now.time.checked_add(SignedDuration::from_mins(*WAITS.get(usize::from(reminders))?)).ok()
}

pub(super) fn first(request: &Request, now: &Now) -> Option<Timestamp> {
    after(0, now).filter(|_| request.is_need())
}

impl Inbox {
    fn earliest_reminder(&self, now: &Now) -> Option<Timestamp> {
        let times = self.waiting().into_iter().filter_map(|(_, request)| request.details.remind_at);
        times
            .min()
            // Nobody knows when a meeting will end.
            .filter(|_| {
                now.settings.get(&keys::REMINDERS) && (now.quiet_until.is_some() || !now.is_quiet())
            })
            .map(|time| time.max(now.quiet_until.unwrap_or(time)))
    }

    pub(super) fn next_reminder(&self, now: &Now) -> Option<Duration> {
        let wait =
            self.earliest_reminder(now).filter(|_| !self.is_asking())?.duration_since(now.time);
        Some(Duration::try_from(wait).unwrap_or_default())
    }

    /// All needs have just been told of.
    pub(super) fn put_off_reminders(&mut self, now: &Now) {
        for request in self.sessions.all.iter_mut().flat_map(|session| &mut session.requests) {
            request.details.remind_at =
                request.details.remind_at.and(after(request.details.reminders, now));
        }
    }

    pub(super) fn remind(&mut self, now: &Now) {
        if self.earliest_reminder(now).is_none_or(|time| time > now.time) {
            return;
        }
        let (mut names, mut heard_as) = (Vec::new(), None);
        for (session, _) in self.waiting().into_iter().filter(|(_, request)| request.is_need()) {
            let (route, settings) = self.latest_of(session, now);
            if settings.get(&keys::NOTIFY) != Notify::Off
                && !settings.get(&keys::MUTE)
                && !names.contains(&session.name())
            {
                names.push(session.name());
                heard_as.get_or_insert((route, settings.get(&keys::SPEAK)));
            }
        }
        for request in self.sessions.all.iter_mut().flat_map(|session| &mut session.requests) {
            request.details.reminders += u8::from(request.details.remind_at.is_some());
        }
        self.put_off_reminders(now);
        let Some((route, is_spoken)) = heard_as else { return };
        let verb = if names.len() == 1 { "is" } else { "are" };
        if names.len() > MOST_NAMED + 1 {
            let rest = names.drain(MOST_NAMED..).count();
            names.push(format!("{rest} more"));
        }
        let words =
            is_spoken.then(|| format!("{} {verb} still waiting for you.", wording::listed(&names)));
        // One session's own reminder stops when its user types there.
        let source =
            if names.len() == 1 { route.source.clone() } else { Source::default().label() };
        let (serial, notice) = (self.next_serial(), Notice { topic: Topic::Need, words });
        self.effects.push(Effect::Say {
            serial,
            notice,
            happened: now.time,
            route: Route { source, ..route },
        });
    }
}
