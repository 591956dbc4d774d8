//! Notices that were sent and not heard. They outlive a lost speaker and this process.

use jiff::Timestamp;
use vox_runtime::Link;

use super::Coordinator;
use super::held::default_route;
use crate::announcer::Route;
use crate::policy::Action;
use crate::session::{Serial, Unheard};

impl Coordinator {
    /// The notice of `serial` was heard, or the user stopped it.
    pub(crate) fn was_heard(&mut self, serial: Serial) {
        for session in &mut self.sessions.all {
            session.unheard.take_if(|unheard| unheard.serial == Some(serial));
        }
    }

    /// The notice of `serial` has begun. Only what holds an agent up is worth hearing twice.
    pub(crate) fn has_begun(&mut self, serial: Serial) {
        for session in &mut self.sessions.all {
            session
                .unheard
                .take_if(|it| it.serial == Some(serial) && !it.notice.topic.is_pressing());
        }
    }

    /// How often the notice of `serial` had missed before, if it is still to be heard.
    pub(crate) fn misses_of(&self, serial: Serial) -> Option<u32> {
        let unheard = self.sessions.all.iter().flat_map(|session| &session.unheard);
        unheard.filter(|it| it.serial == Some(serial)).map(|it| it.misses).max()
    }

    /// Sends again what is still news of `serial`, or with `None` of an earlier daemon's notices.
    ///
    /// Each goes in its session's name, even if it was part of a recap, so that typing hushes it.
    pub(crate) fn tell_again(&mut self, serial: Option<Serial>, before: &Route) {
        let now = Timestamp::now();
        let mut due = Vec::new();
        for session in &mut self.sessions.all {
            let Some(unheard) = session.unheard.take_if(|it| it.serial == serial) else { continue };
            let topic = unheard.notice.topic;
            if (topic.is_pressing() && session.waiting_for().is_some())
                || now.duration_since(unheard.at) < topic.fresh_for()
            {
                due.push((unheard, session.clone()));
            }
        }
        due.sort_by_key(|(unheard, _)| (unheard.notice.topic, unheard.at));
        for (Unheard { notice, at, misses, .. }, session) in due {
            let source = session.label();
            let voicing = if source == before.source {
                before.voicing.clone()
            } else {
                session.voicing(default_route(&self.context).voicing)
            };
            let playback = Link::afresh(before.playback.clone(), self.context.home());
            let route = Route { source, voicing, playback };
            let is_quiet = self.quiet_until().is_some();
            // It is this try that may wait for its turn, however old the news is.
            if !is_quiet {
                self.carry_out(Action::Announce(notice.clone()), &route, now, None);
            }
            let Some(session) = self.sessions.labelled(&route.source) else { continue };
            if is_quiet {
                session.held.get_or_insert(notice);
            } else if let Some(again) = &mut session.unheard {
                (again.at, again.misses) = (at, misses.saturating_add(1));
            }
        }
    }
}
