//! The inbox as screens see it, and finding what a user names.

use vox_proto::conversation::{self as wire, AnswerKind, RequestKind, SessionStatus, State};
use vox_proto::time::to_timestamp;
use vox_runtime::{Fault, Reason};

use super::{Inbox, Now, channels};
use crate::answering::Script;
use crate::request::{Kind, Request, RequestId};
use crate::session::Session;
use crate::wording;

impl Inbox {
    /// Needs first, oldest first.
    pub(super) fn waiting(&self) -> Vec<(&Session, &Request)> {
        let live = self.sessions.all.iter().filter(|session| session.is_live());
        let mut all = Vec::from_iter(
            live.flat_map(|it| it.requests.iter().map(move |request| (it, request))),
        );
        all.sort_by_key(|(_, request)| (!request.is_need(), request.opened, request.id));
        all
    }

    /// With a `who`, only that request or that session's, each whole.
    pub(crate) fn list(&self, who: &str, now: &Now) -> Result<Vec<wire::Request>, Fault> {
        let wanted = (!who.is_empty()).then(|| self.find(who)).transpose()?;
        let is_wanted = |(session, request): &(&Session, &Request)| {
            wanted.is_none_or(|(of, named)| {
                of.variant == session.variant && named.is_none_or(|it| it.id == request.id)
            })
        };
        let listed = |(session, request): (&Session, &Request)| {
            let whole = self
                .unsaved
                .get(&request.id)
                .filter(|it| wanted.is_some() && !it.whole_text.is_empty());
            let listed = self.to_wire(session, request, now);
            whole.map_or(listed.clone(), |it| wire::Request {
                text: it.whole_text.clone(),
                is_cut: request.details.is_partial,
                ..listed
            })
        };
        Ok(self.waiting().into_iter().filter(is_wanted).map(listed).collect())
    }

    pub(crate) fn statuses(&self) -> Vec<SessionStatus> {
        self.sessions.all.iter().filter(|session| session.is_live()).map(status).collect()
    }

    /// The session that `who` means, and the request if it is one's id.
    pub(super) fn find(&self, who: &str) -> Result<(&Session, Option<&Request>), Fault> {
        let who = who.trim().to_lowercase();
        let live = Vec::from_iter(self.sessions.all.iter().filter(|session| session.is_live()));
        if let Some(id) = RequestId::read(&who) {
            let found =
                live.iter().find_map(|session| Some((*session, Some(session.request(id)?))));
            return found.ok_or_else(|| {
                Reason::Stale
                    .because("That request no longer waits. It may have been answered already.")
            });
        }
        let spaced = wording::words_of(&who).join(" ");
        let fits: [&dyn Fn(&Session) -> bool; 3] = [
            &|it| it.id.eq_ignore_ascii_case(&who) || it.launch == who,
            &|it| it.name().to_lowercase() == spaced,
            &|it| it.name().to_lowercase().starts_with(&spaced),
        ];
        let mut found =
            fits.iter().map(|fits| Vec::from_iter(live.iter().copied().filter(|it| fits(it))));
        match found.find(|it| !it.is_empty() && !spaced.is_empty()).as_deref() {
            Some([only]) => Ok((only, None)),
            Some(several) => {
                let names = wording::listed(&Vec::from_iter(several.iter().map(|it| it.name())));
                Err(Reason::AmbiguousName
                    .because(format!("{who:?} fits {names}. Give more of the name.")))
            }
            None => Err(Reason::UnknownSession.because(format!(
                "No session is called {who:?}. `vox inbox` and `vox sessions` list them."
            ))),
        }
    }

    /// With no `who`, the one that has waited longest.
    pub(crate) fn find_session(
        &mut self,
        who: &str,
        new_name: &str,
    ) -> Result<SessionStatus, Fault> {
        let nobody = || Reason::NobodyWaiting.because("No agent is waiting. Name a session.");
        let session = if who.is_empty() {
            self.waiting().first().ok_or_else(nobody)?.0
        } else {
            self.find(who)?.0
        };
        if new_name.is_empty() {
            return Ok(status(session));
        }
        let (variant, old, name) =
            (session.variant, session.name(), wording::words_of(new_name).join(" "));
        let is_taken = |it: &Session| {
            it.variant != variant && it.is_live() && it.name().eq_ignore_ascii_case(&name)
        };
        if !name.starts_with(char::is_alphabetic) || self.sessions.all.iter().any(is_taken) {
            return Err(Reason::BadName
                .because("Give a name that begins with a letter, and that no other session has."));
        }
        for session in self.sessions.all.iter_mut().filter(|it| it.variant == variant) {
            for request in session.requests.iter_mut().filter(|it| it.summary.starts_with(&old)) {
                request.summary.replace_range(..old.len(), &name);
            }
            (session.name, session.is_numbered) = (name.clone(), false);
        }
        self.find(&name).map(|(session, _)| status(session))
    }

    pub(super) fn to_wire(&self, session: &Session, request: &Request, now: &Now) -> wire::Request {
        let details = &request.details;
        let has_hook =
            (now.has_hook)(request.id) || (details.had_hook && (now.may_get_hook_back)(request.id));
        let takes_prompts = (now.takes_prompts)(session) || !session.launch.is_empty();
        let (kind, answers): (_, &[_]) = match request.kind {
            Kind::Permission => (RequestKind::Permission, &[AnswerKind::Approve, AnswerKind::Deny]),
            Kind::Plan => (RequestKind::Plan, &[AnswerKind::Approve, AnswerKind::Deny]),
            Kind::Choice => (RequestKind::Choice, &[AnswerKind::Reply]),
            Kind::Question => (RequestKind::Question, &[AnswerKind::Reply]),
            Kind::Failure => (RequestKind::Failure, &[AnswerKind::Reply]),
            Kind::Done => (RequestKind::Done, &[AnswerKind::Reply]),
        };
        let is_taken = if request.is_dialog() {
            has_hook
        } else {
            takes_prompts && session.latest_dialog().is_none()
        };
        // An approval covers only what can be shown whole.
        let is_offered =
            |it: &AnswerKind| is_taken && !(*it == AnswerKind::Approve && details.is_partial);
        let answers = answers.iter().copied().filter(is_offered).chain([AnswerKind::Jump]);
        let question = |(text, options, multiple)| wire::Question { text, options, multiple };
        let (script, channels) = (self.script_of(request), channels::of(session, request, now));
        wire::Request {
            for_banner: channels.banner,
            for_phone: channels.phone,
            is_dangerous: request.kind == Kind::Permission
                && !script.as_ref().is_some_and(Script::takes_a_plain_yes),
            id: request.id.to_string(),
            kind: kind.into(),
            name: session.name(),
            session: Some(named(session)),
            time: Some(to_timestamp(request.opened)),
            summary: request.summary.clone(),
            text: if details.text.is_empty() { &request.summary } else { &details.text }.clone(),
            is_cut: details.is_cut,
            answers: answers.filter(|_| !session.has_died).map(Into::into).collect(),
            by_voice: script.is_some_and(|it| it.takes_a_voice()),
            questions: details.questions.iter().cloned().map(question).collect(),
        }
    }
}

fn named(session: &Session) -> wire::Session {
    wire::Session {
        id: session.id.clone(),
        project: session.project.clone(),
        worktree: session.worktree.clone(),
        host: session.host.clone(),
        host_pid: session.host_pid.unwrap_or_default(),
        folder: session.folder.clone(),
        pane: session.pane.clone().map(|[program, id, server]| wire::Pane { program, id, server }),
    }
}

pub(crate) fn status(session: &Session) -> SessionStatus {
    let state = match session.waiting_for() {
        Some(_) => State::Waiting,
        None if session.is_at_work() => State::Working,
        None => State::Idle,
    };
    SessionStatus {
        session: Some(named(session)),
        state: state.into(),
        waiting_for: session.waiting_for().unwrap_or_default().into(),
        since: Some(to_timestamp(session.since)),
        settings: session.choices.clone().into_iter().collect(),
        variant: session.variant,
        source: session.label(),
        held: session.is_holding(),
        voicing: Some(session.voicing(Default::default())),
        name: session.name(),
        launch: session.launch.clone(),
        is_looked_at: session.requests.iter().any(|it| it.details.tell_at.is_some()),
    }
}
