//! What an event means for listening: which voice prompts it opens, and which it ends.

use vox_proto::conversation::v1::Effect;
use vox_proto::conversation::v1::handle_event_request::Event as Wire;
use vox_runtime::Reason;
use vox_settings::keys;

use super::Coordinator;
use super::voice_prompts::{About, Stage};
use crate::answering::{Answers, Script};
use crate::event::Event;
use crate::gist::Gist;
use crate::session::{Phase, Session, Spoken};
use crate::wording;

/// A hook that waits for the answer to its dialog.
pub(crate) struct Waiting {
    pub(crate) effect: Option<Effect>,
    pub(crate) answers: Answers,
}

/// What is to be listened for, if the event's notice is spoken now.
pub(super) struct Offer {
    pub(super) script: Script,
    pub(super) answers: Option<Answers>,
}

impl Offer {
    /// The session's own record of what is being asked.
    pub(super) fn about(&self, session: &Session) -> Option<About> {
        match (&self.script, session.dialogs.last(), &session.phase) {
            (Script::Reply, None, Phase::Asking(words)) => Some(About::Question(words.clone())),
            (Script::Reply, ..) | (_, None, _) => None,
            (_, Some(dialog), _) => {
                Some(About::Dialog { key: dialog.key.clone(), opened: dialog.opened })
            }
        }
    }
}

/// Whether the event shows that the session's own agent is no longer held up by a dialog.
pub(super) fn shows_progress(event: &Wire) -> bool {
    match event {
        Wire::DialogClosed(closed) => !closed.by_subagent,
        Wire::Prompted(_) | Wire::TurnEnded(_) => true,
        _ => false,
    }
}

impl Coordinator {
    /// Words the event's dialog for a spoken answer, or says that it needs the keyboard.
    ///
    /// Both settings are the user's own. Those that come with an event could be a repo's.
    pub(super) fn offer(
        &self,
        wire: &Wire,
        event: &mut Event,
        waiting: Option<Waiting>,
    ) -> Option<Offer> {
        let is_on = |key| self.context.home().settings().get(key);
        match (wire, event, waiting) {
            (Wire::DialogOpened(dialog), Event::DialogOpened { want, .. }, Some(waiting))
                if is_on(&keys::ANSWER_BY_VOICE) =>
            {
                let script =
                    dialog.ask.as_ref().and_then(|ask| Script::of(ask, waiting.effect.as_ref()));
                *want = script
                    .as_ref()
                    .and_then(Script::want)
                    .unwrap_or_else(|| format!("{want}{}", wording::KEYBOARD));
                Some(Offer { script: script?, answers: Some(waiting.answers) })
            }
            (_, Event::TurnEnded(ending), _) if !matches!(ending.gist, Gist::Question(_)) => None,
            (_, Event::TurnEnded(_) | Event::IdleForAWhile, _) if is_on(&keys::HANDS_FREE) => {
                Some(Offer { script: Script::Reply, answers: None })
            }
            _ => None,
        }
    }

    /// A keyboard's Yes sends no word of its own, so any sign of progress closes the microphone.
    pub(super) fn heed_progress(&mut self, source: &str) {
        self.voice_prompts.retain(|open| {
            open.route.source != source || open.stage != Stage::Listening || open.has_company
        });
    }

    /// Lets go of those who wait for a reply that the event has made stale, and returns any words for the agent.
    pub(super) fn mind_waiters(&mut self, event: &Event, source: &str) -> Option<String> {
        let session = self.sessions.labelled(source)?;
        let stale =
            |why: &str| Err(Reason::Stale.because(format!("{why}, so no spoken reply is wanted.")));
        match event {
            Event::Prompted { by_machine: false, takes_context } => {
                self.listener.release(&session.id, stale("A prompt has been typed"));
                let is_due = session.lacks_relay
                    && *takes_context
                    && self.context.home().settings().get(&keys::HANDS_FREE);
                session.lacks_relay &= !is_due;
                return is_due.then(|| wording::how_to_wait(&session.id)).flatten();
            }
            Event::Ended { .. } => {
                self.listener.release(&session.id, stale("The session has ended"));
            }
            Event::Started { .. } => session.lacks_relay |= session.host == "codex",
            _ => {}
        }
        None
    }
}

/// Vox cannot tell when an agent's own speech has been heard, so it puts the question itself.
pub(super) fn prepare(offer: Option<&Offer>, session: &mut Session) {
    if offer.is_some_and(|offer| offer.script == Script::Reply) {
        session.turn.spoken = Spoken::Nothing;
    }
}
