//! A request that somebody else puts aloud: a spoken command, or a call. The rules are the same as
//! for a voice prompt. Each time it is given all that the user has said, so it keeps no state.

use jiff::SignedDuration;
use vox_listening::Assurance;
use vox_proto::conversation::{AnswerAloudRequest, AnswerAloudResponse};
use vox_proto::synth::Utterance;
use vox_runtime::{Fault, Reason};

use super::{Effect, Inbox, Now};
use crate::answering::{CUE, MOST_DOUBTS, Next, Outcome, Script, squeezed};
use crate::notice::Serial;
use crate::wording;

/// After this, whoever was in the room may have forgotten it, or have been another.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_mins(5);
const MOST_SAID: usize = 16;

pub(crate) enum Aloud {
    Say(AnswerAloudResponse),
    /// These words are the next prompt of this session.
    Prompt {
        who: String,
        text: String,
    },
}

fn told(words: impl Into<String>) -> Aloud {
    Aloud::Say(AnswerAloudResponse { words: words.into(), ..Default::default() })
}

impl Inbox {
    /// The notice of `serial` has ended, and may have told all of a request.
    pub(super) fn note_what_was_heard(&mut self, serial: Serial, said: &Utterance, now: &Now) {
        let heard = squeezed(&said.heard_text);
        let told = self
            .sessions
            .all
            .iter()
            .filter(|it| it.unheard.as_ref().is_some_and(|it| it.serial == Some(serial)));
        for (session, dialog) in told.filter_map(|it| Some((it, it.latest_dialog()?))) {
            let Some(unsaved) = self.unsaved.get_mut(&dialog.id) else { continue };
            let is_in_it = |script: &Script| {
                heard.contains(&squeezed(&session.name()))
                    && heard.contains(&squeezed(&script.gist(&now.settings.redactor)))
            };
            if unsaved.script.as_ref().is_some_and(is_in_it) {
                unsaved.heard = Some(now.time);
            }
        }
    }

    /// The notices that a command breaks into, or that wait their turn, are told afresh when it is over.
    pub(super) fn set_in_command(&mut self, is_in_command: bool, now: &Now) {
        if std::mem::replace(&mut self.is_in_command, is_in_command) || !is_in_command {
            return;
        }
        for at in 0..self.sessions.all.len() {
            if self.sessions.all[at].unheard.as_mut().and_then(|it| it.serial.take()).is_some() {
                self.effects.push(Effect::Hush(self.latest_of(&self.sessions.all[at], now).0));
            }
        }
    }

    pub(crate) fn answer_aloud(
        &mut self,
        asked: &AnswerAloudRequest,
        now: &Now,
    ) -> Result<Aloud, Fault> {
        let (session, request) = self.find(&asked.who)?;
        let (name, label, request) = (session.name(), session.label(), request.cloned());
        let who = Some(session.id.clone()).filter(|id| !id.is_empty()).unwrap_or(name.clone());
        let takes_prompts = (now.takes_prompts)(session) || !session.launch.is_empty();
        let mut script = match &request {
            _ if asked.said.len() > MOST_SAID => {
                return Err(Reason::BadRequest.because("The limit is 16 utterances. Begin again."));
            }
            Some(dialog) if dialog.is_dialog() => {
                match self.script_of(dialog).filter(|_| (now.has_hook)(dialog.id)) {
                    Some(script) => script,
                    None => {
                        return Ok(told(format!(
                            "{}{}",
                            dialog.summary.trim_end_matches(wording::NEEDS_SCREEN),
                            wording::NEEDS_SCREEN
                        )));
                    }
                }
            }
            Some(ended) if !takes_prompts || session.has_died => return Ok(told(&ended.summary)),
            None if !takes_prompts && !now.is_starting => {
                return Ok(told(format!("{name} takes prompts only at its terminal.")));
            }
            _ => Script::Reply,
        };
        // The user has heard it now, so it is not announced or put as well.
        if let Some(request) = request.as_ref().filter(|_| !asked.said.is_empty()) {
            self.prompts.retain(|prompt| prompt.request != request.id);
            self.sessions
                .labelled(&label)
                .into_iter()
                .filter(|it| it.requests.len() == 1)
                .for_each(|it| it.drop_news());
        }
        let mut unsaved = request.as_ref().and_then(|it| self.unsaved.get_mut(&it.id));
        let was_heard = unsaved
            .as_ref()
            .and_then(|it| it.heard)
            .is_some_and(|time| now.time.duration_since(time).abs() < REMEMBERED_FOR);
        if let Some(unsaved) = unsaved.take_if(|_| !asked.said.is_empty()) {
            unsaved.heard = Some(now.time);
        }

        let (redactor, mut next, mut doubts) = (&now.settings.redactor, Next::Again, 0);
        for (at, said) in asked.said.iter().enumerate() {
            next = match Assurance::from_wire(said) {
                _ if said.text.is_empty() => script.after_unclear(),
                heard if at == 0 && request.is_none() => script.take_prompt(&said.text, &heard),
                heard => script.take(&said.text, &heard, redactor),
            };
            match next {
                Next::Step => doubts = 0,
                Next::Unclear(_) if doubts == MOST_DOUBTS => next = Next::Over(Outcome::Doubt),
                Next::Unclear(_) => doubts += 1,
                _ => {}
            }
            if matches!(next, Next::Over(_)) {
                break;
            }
        }
        let (words, facts) = match next {
            Next::Over(Outcome::Prompt(text)) => return Ok(Aloud::Prompt { who, text }),
            Next::Over(Outcome::Failed(fault)) => return Err(fault),
            Next::Over(outcome) => {
                let Some(request) = request else { return Ok(told("Nothing was sent.")) };
                let words = outcome.words().unwrap_or("It waits in the inbox.");
                if let Outcome::Answered(answer) = outcome {
                    self.answer_by_voice(request.id, answer, now);
                }
                return Ok(told(words));
            }
            Next::Unclear(words) => (words, ""),
            Next::More => (script.more(request.as_ref(), redactor), ""),
            Next::Step | Next::Again => match (script.want(redactor), request) {
                (Some(want), _) => (format!("{name}{want}{}", script.cue()), script.facts()),
                (None, request) => (request.map_or(name, |it| it.summary) + CUE, ""),
            },
        };
        Ok(Aloud::Say(AnswerAloudResponse {
            words,
            listens: true,
            facts: facts.into(),
            was_heard,
            expected: script.expected(),
            is_dictated: script == Script::Reply,
        }))
    }
}
