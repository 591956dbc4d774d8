//! Notices that wait for a quiet to end, or for the speakers to come back.

use std::time::Duration;

use jiff::Timestamp;
use vox_runtime::{Context, Source};

use super::Coordinator;
use crate::absence::Way;
use crate::announcer::Route;
use crate::quiet;
use crate::session::{Serial, Session, Unheard};

/// Timers stop while a laptop sleeps, and the quiet hours can be changed, so a hold is looked at again.
const LOOK_AGAIN: Duration = Duration::from_secs(20);

impl Coordinator {
    /// The notice of `serial` met absent speakers. What is still news in it waits for them.
    pub(crate) fn hold_unheard(&mut self, serial: Serial, way: Way, has_begun: bool) {
        for session in &mut self.sessions.all {
            let Some(unheard) = session.unheard.take_if(|it| it.serial == Some(serial)) else {
                continue;
            };
            // The rest may have played from the buffer, so only what needs an answer is told again.
            if !has_begun || session.waiting_for().is_some() {
                session.held.get_or_insert(unheard.notice);
                self.held_route
                    .get_or_insert_with(|| default_route(&self.context))
                    .playback
                    .clone_from(&way);
                self.was_away = true;
            }
        }
    }

    pub(super) fn release_held(&mut self) -> Option<Duration> {
        if !self.sessions.all.iter().any(Session::is_holding) {
            self.was_away = false;
            return None;
        }
        let now = Timestamp::now();
        if let Some(end) = self.quiet_until() {
            return Some(end.duration_since(now).unsigned_abs().min(LOOK_AGAIN));
        }
        let mut route = self.held_route.clone().unwrap_or_else(|| default_route(&self.context));
        if self.announcer.is_away(&route.playback) {
            return Some(LOOK_AGAIN);
        }
        let serial = self.next_serial();
        let held = self.sessions.all.iter_mut().filter_map(|session| {
            let notice = session.take_held()?;
            session.unheard = Some(Unheard::new(notice.clone(), now, serial));
            Some(notice)
        });
        let was_away = std::mem::take(&mut self.was_away);
        let opening = if was_away { quiet::AFTER_ABSENCE } else { quiet::AFTER_QUIET };
        let recap = quiet::recap(opening, held.collect())?;
        route.playback = vox_runtime::Link::afresh(route.playback, self.context.home());
        (route.source, route.voicing.variant) = (Source::default().label(), 0);
        self.announce(recap, now, serial, route, None);
        None
    }
}

pub(super) fn default_route(context: &Context) -> Route {
    Route { voicing: vox_runtime::voicing(&context.home().settings()), ..Route::default() }
}
