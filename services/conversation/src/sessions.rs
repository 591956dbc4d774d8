//! The live sessions: finding the one that a call means, and letting go of the dead.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use vox_proto::conversation as wire;
use vox_redact::Redactor;

use crate::request::RequestId;
use crate::session::Session;

/// Past this, a new session takes the place of one that has nothing to tell.
const MOST_SESSIONS: usize = 100;
/// Past this, it takes the place of any.
const MOST_WITH_NEWS: usize = 1000;
const MOST_FORMER_IDS: usize = 4;
const LONGEST_NAME: usize = 200;
/// How long a session whose process cannot be watched may stay silent.
const PRESUMED_DEAD: SignedDuration = SignedDuration::from_hours(24);
/// How long a session that has died stays in the inbox.
const SHOWN_DEAD: SignedDuration = SignedDuration::from_hours(2);
const HANDOVER: SignedDuration = SignedDuration::from_mins(1);

/// Everything that conversation remembers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sessions {
    /// Oldest first.
    #[serde(rename = "sessions")]
    pub(crate) all: Vec<Session>,
    pub(crate) latest_request: RequestId,
    /// The languages for which the user has been told how to get a neural voice.
    pub(crate) languages_told: Vec<String>,
    pub(crate) snoozed_until: Option<Timestamp>,
    /// When that snooze began, by which a clock that has been set back is found out.
    pub(crate) snoozed_at: Option<Timestamp>,
}

impl Sessions {
    /// The session that `named` means, followed from now on if it is new.
    ///
    /// `pid` is its host's process, if that can be watched from here.
    pub(crate) fn admit(
        &mut self,
        named: &wire::Session,
        pid: Option<u32>,
        takes_over: bool,
        now: Timestamp,
        redactor: &Redactor,
    ) -> &mut Session {
        let short =
            |name: &str| redactor.redact(name).chars().take(LONGEST_NAME).collect::<String>();
        let id: String = named.id.chars().take(LONGEST_NAME).collect();
        let at = self.position(&id, pid, takes_over).unwrap_or_else(|| self.add(now));
        let session = &mut self.all[at];

        if !id.is_empty() && id != session.id && !session.former_ids.contains(&id) {
            let former = std::mem::replace(&mut session.id, id);
            // The first is the one that its MCP server holds, so that one always stays.
            session.former_ids.truncate(MOST_FORMER_IDS - 1);
            session.former_ids.extend(Some(former).filter(|former| !former.is_empty()));
        }
        // Its name stays put when it changes folder, so that its label does.
        if session.project.is_empty() {
            session.project = short(&named.project);
        }
        if session.project == short(&named.project) {
            session.worktree = short(&named.worktree);
        }
        if !named.host.is_empty() {
            session.host = short(&named.host);
        }
        if !named.folder.is_empty() {
            session.folder = short(&named.folder);
        }
        if let Some(wire::Pane { program, id, server }) = &named.pane {
            session.pane =
                Some([program, id, server].map(|it| it.chars().take(LONGEST_NAME).collect()));
        }
        session.has_died = false;
        session.host_pid = pid.or(session.host_pid);
        (session.seen, session.handing_over, session.has_ended) = (now, false, false);
        session
    }

    fn position(&self, id: &str, pid: Option<u32>, takes_over: bool) -> Option<usize> {
        let by_id = self.all.iter().position(|session| {
            session.is_known_by(id) && (!id.is_empty() || session.host_pid == pid)
        });
        // One that has no id yet was met through its MCP server, before any hook.
        let may_be_it = |session: &Session| id.is_empty() || takes_over || session.id.is_empty();
        let of_process =
            self.all.iter().enumerate().filter(|(_, session)| {
                pid.is_some() && session.host_pid == pid && may_be_it(session)
            });
        by_id.or_else(|| {
            of_process
                .max_by_key(|(_, session)| (session.handing_over, session.seen))
                .map(|(at, _)| at)
        })
    }

    fn add(&mut self, now: Timestamp) -> usize {
        let worth = |it: &Session| (it.has_untold_news(), it.waiting_for().is_some(), it.seen);
        if let Some((at, least)) = self.all.iter().enumerate().min_by_key(|(_, it)| worth(it))
            && self.all.len()
                >= if least.has_untold_news() { MOST_WITH_NEWS } else { MOST_SESSIONS }
        {
            self.all.remove(at);
        }
        let variant = (0..)
            .find(|free| self.all.iter().all(|session| session.variant != *free))
            .unwrap_or_default();
        self.all.push(Session { variant, since: now, ..Session::default() });
        self.all.len() - 1
    }

    /// The session whose speech has this source label.
    pub(crate) fn labelled(&mut self, source: &str) -> Option<&mut Session> {
        self.all.iter_mut().find(|session| session.label() == source)
    }

    pub(crate) fn reset_vibe(&mut self, project: &str) {
        for session in self.all.iter_mut().filter(|it| project.is_empty() || it.project == project)
        {
            session.choices.retain(|name, _| !name.starts_with("vibe"));
            session.prompts_since_nudge = 0;
        }
    }

    pub(crate) fn forget(&mut self, ended: &Session) {
        self.all.retain_mut(|session| {
            if session.variant != ended.variant {
                return true;
            }
            session.has_ended = session.outlasts_its_end() && session.has_untold_news();
            session.has_ended
        });
    }

    /// Keeps a clock that has been set back from adding all that time to a snooze.
    pub(crate) fn mind_the_clock(&mut self, now: Timestamp) {
        if let Some(began) = self.snoozed_at.filter(|began| now < *began) {
            let moved = |end: Timestamp| end.checked_add(now.duration_since(began)).ok();
            (self.snoozed_at, self.snoozed_until) = (Some(now), self.snoozed_until.and_then(moved));
        }
    }

    /// Forgets the sessions that ended without a word.
    ///
    /// `believed` gives a time that no leap of the clock has moved. It is slow, so it is asked last.
    pub(crate) fn prune(
        &mut self,
        now: Timestamp,
        believed: impl Fn() -> Timestamp,
        is_alive: impl Fn(u32) -> bool,
    ) {
        self.all.retain(|session| {
            let silent_for = now.duration_since(session.seen);
            let spoke_within =
                |limit| silent_for < limit || believed().duration_since(session.seen) < limit;
            match session.host_pid {
                pid if session.has_died || pid.is_none() && session.has_left_its_outcome() => {
                    silent_for < SHOWN_DEAD
                        || session.has_untold_news() && spoke_within(PRESUMED_DEAD * 8)
                }
                _ if session.handing_over => silent_for < HANDOVER,
                // The end of its process is dealt with elsewhere.
                Some(_) if session.has_left_its_outcome() => spoke_within(PRESUMED_DEAD * 7),
                Some(_) if session.is_generic() && session.is_at_work() => {
                    spoke_within(PRESUMED_DEAD * 7)
                }
                Some(pid) if !session.outlasts_its_end() && !is_alive(pid) => false,
                // The longest snooze is a week.
                _ if session.has_untold_news() => spoke_within(PRESUMED_DEAD * 8),
                _ if session.has_ended => false,
                Some(pid) => is_alive(pid) && spoke_within(PRESUMED_DEAD * 7),
                None => spoke_within(PRESUMED_DEAD),
            }
        });
    }
}

#[cfg(test)]
mod tests;
