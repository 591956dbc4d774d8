//! Prompts that answer no dialog, and so may have to wait for their agent.

use vox_proto::conversation::{Steer, await_prompts_response::Order};
use vox_runtime::{Fault, Reason};

use super::answers::send;
use super::{Answered, Awaited, Effect, Inbox, Now};
use crate::session::{Phase, Session, Turn};

const MOST_HELD: usize = 32;
/// Of one that is held, in bytes.
const LONGEST: usize = 100 * 1024;

fn must_wait(session: &Session, after_turn: bool) -> bool {
    session.latest_dialog().is_some() || after_turn && session.is_at_work()
}

fn begin_turn(session: &mut Session, now: &Now) {
    session.drop_news();
    session.enter(Phase::Working);
    (session.since, session.turn) = (now.time, Turn { began: Some(now.time), ..Turn::default() });
}

impl Inbox {
    pub(super) fn steer(
        &mut self,
        who: &str,
        Steer { text, after_turn }: Steer,
        now: &Now,
    ) -> Result<Answered, Fault> {
        if text.trim().is_empty() {
            return Err(Reason::BadRequest.because("There is no text to send. Give some."));
        }
        let (session, _) = self.find(who)?;
        let (name, label) = (session.name(), session.label());
        if !(session.takes_prompts_at_turn_end() && session.is_at_work()) {
            let (awaited, effect) = send(session, Order::Prompt(text.clone()), after_turn, now)?;
            // With no effect here, it is the launcher's to hold.
            if effect.is_none() || !must_wait(session, after_turn) {
                self.effects.extend(effect);
                return Ok(Answered { name, request: None, awaited });
            }
        }
        let after_turn = after_turn || session.takes_prompts_at_turn_end();
        if session.held_steers.len() >= MOST_HELD || text.len() > LONGEST {
            return Err(Reason::QueueFull.because(format!("The limit of what is held for {name} is {MOST_HELD} steers of 100 KiB. Wait for it.")));
        }
        if now.settings.redactor.finds_secret_in(&text) {
            return Err(Reason::BadRequest.because(format!(
                "That holds a secret, which Vox does not store. Send it when {name} is free."
            )));
        }
        if let Some(session) = self.sessions.labelled(&label) {
            session.held_steers.push((text, after_turn));
        }
        Ok(Answered { name, request: None, awaited: Awaited::Later })
    }

    pub(super) fn release_steers(&mut self, now: &Now) {
        let due = self.sessions.all.iter_mut().filter_map(|session| {
            let at = session
                .held_steers
                .iter()
                .position(|(_, after_turn)| !must_wait(session, *after_turn))?;
            // A prompt would wipe out a question or a failure that the user has yet to deal with.
            (session.waiting_for().is_none() && (now.takes_prompts)(session))
                .then(|| (session.label(), session.held_steers.remove(at).0))
        });
        for (source, text) in Vec::from_iter(due) {
            self.give_prompt(&source, text, now);
        }
    }

    /// For a turn that has just ended. Returns whether its hook has a prompt to go on with.
    pub(super) fn give_steers_to_hook(&mut self, source: &str, now: &Now) -> bool {
        let is_due = |it: &&mut Session| {
            it.takes_prompts_at_turn_end()
                && it.waiting_for().is_none()
                && !it.held_steers.is_empty()
        };
        let Some(session) = self.sessions.labelled(source).filter(is_due) else { return false };
        self.effects.extend(session.held_steers.drain(..).map(|(text, _)| Effect::TellAgent(text)));
        begin_turn(session, now);
        true
    }

    /// Returns whether anything takes prompts for the session of this label.
    pub(super) fn give_prompt(&mut self, source: &str, text: String, now: &Now) -> bool {
        let Some(session) = self.sessions.labelled(source).filter(|it| (now.takes_prompts)(it))
        else {
            return false;
        };
        self.effects.push(Effect::Order(session.label(), Order::Prompt(text)));
        // Through the agent's own `vox listen`, the turn comes as the host's, which answers nothing.
        begin_turn(session, now);
        true
    }
}
