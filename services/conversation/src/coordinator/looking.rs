//! Finds out what no hook tells of: an agent that has died, and a dialog that was answered there.

use jiff::{SignedDuration, Timestamp};
use vox_platform::process::{is_alive, is_zombie};

use super::Coordinator;
use crate::inbox::Input;
use crate::launched;
use crate::request::Request;
use crate::session::Session;

/// A session that has been silent for longer is not known to have been in mid-turn.
const RECENT: SignedDuration = SignedDuration::from_hours(1);

impl Coordinator {
    pub(super) fn look_at_hosts(&mut self, has_time: bool) {
        let mut found = Vec::new();
        for session in &mut self.inbox.sessions.all {
            if session.has_left_its_outcome() {
                session.host_pid = session.host_pid.filter(|pid| is_alive(*pid));
            }
            // A script's last event may be among the jobs that wait.
            if session.is_generic() && !has_time {
                continue;
            }
            let is_recent = Timestamp::now().duration_since(session.seen) < RECENT
                || session.is_generic()
                || session.latest_dialog().is_some();
            if is_watched(session)
                && is_recent
                && session.host_pid.is_some_and(|pid| !is_alive(pid) || has_time && is_zombie(pid))
            {
                // Without its process it is kept until the launcher has been asked.
                session.host_pid = None;
                found.push((session.label(), session.launch.clone()));
            }
        }
        for (source, launch) in found {
            if launch.is_empty() {
                self.mind_presence(true);
                self.step(Input::Died(source), None);
                continue;
            }
            let context = self.tasks.context.clone();
            let asking = self.spawn(async move {
                let was_stopped = launched::was_stopped(&context, launch).await;
                if was_stopped { Input::Stopped(source) } else { Input::Died(source) }
            });
            asking.disarm();
        }
    }

    /// It reads a file for each dialog, so it is done only when somebody is about to rely on them.
    pub(super) fn look_at_dialogs(&mut self) {
        let is_answered = |session: &Session, dialog: &Request| {
            let state = serde_json::from_str(
                &vox_settings::file::read(dialog.details.state_file.as_ref()).ok()??,
            )
            .ok()?;
            vox_hosts::agent(&session.host)?
                .is_back_at_work(&state, dialog.opened.as_millisecond())
                .then_some(dialog.id)
        };
        let dialogs = self
            .inbox
            .sessions
            .all
            .iter()
            .flat_map(|it| it.requests.iter().map(move |request| (it, request)));
        let with_files = dialogs.filter(|(_, request)| !request.details.state_file.is_empty());
        for request in
            Vec::from_iter(with_files.filter_map(|(session, dialog)| is_answered(session, dialog)))
        {
            self.step(Input::AnsweredThere(request), None);
        }
    }
}

/// Whether the end of its program would be a failure.
pub(super) fn is_watched(session: &Session) -> bool {
    session.is_at_work() && session.is_live() && session.host_pid.is_some() && !session.scripted
}
