//! Acts on an answer, and tells the user what was done.

use vox_proto::conversation::await_answer_response::Answer;
use vox_runtime::Source;

use super::voice::VoicePrompt;
use super::{Effect, Inbox, Now};
use crate::answering::Outcome;
use crate::event::Event;
use crate::notice::{Notice, Route, Topic};
use crate::policy;
use crate::session::{Phase, Turn};

impl Inbox {
    pub(super) fn settle(&mut self, prompt: &VoicePrompt, outcome: Outcome, now: &Now) {
        let last_failure = self.listening_failure.take();
        match outcome {
            Outcome::Answered(answer) => self.answer(prompt, answer, now),
            Outcome::Prompt(text) => self.reply(prompt, text, now),
            Outcome::Cancelled => self.acknowledge(prompt, "Cancelled.", now),
            Outcome::Doubt => {
                self.acknowledge(prompt, "That was not clear, so it waits for the keyboard.", now);
            }
            Outcome::Silence => {}
            Outcome::Left => self.listening_failure = last_failure,
            Outcome::Failed(fault) => {
                tracing::warn!(reason = fault.reason().name(), "no answer could be heard: {fault}");
                if last_failure.is_none_or(|last| last.reason() != fault.reason()) {
                    self.acknowledge(prompt, &format!("I cannot listen. {fault}"), now);
                }
                self.listening_failure = Some(fault);
            }
        }
    }

    fn answer(&mut self, prompt: &VoicePrompt, answer: Answer, now: &Now) {
        let done = match answer {
            Answer::Allowed(_) => "Allowed.",
            Answer::Denied(_) => "Denied.",
            Answer::Chosen(_) => "Answered.",
        };
        let moment = self.moment(now.time, now);
        let Some(session) = self.sessions.labelled(&prompt.route.source) else { return };
        let Some(request) = session.request(prompt.request) else { return };
        // A host says nothing of a denial, and of an approval only when the tool has finished.
        let closed = Event::DialogClosed { key: request.key.clone(), spoke: true };
        let actions = policy::decide(closed, &prompt.settings, session, moment);
        tracing::info!(source = prompt.route.source, "a dialog was answered by voice: {done}");
        self.effects.push(Effect::Answer(prompt.request, answer));
        self.acknowledge(prompt, done, now);
        self.carry_out(actions, &prompt.route, now.time, None, now);
    }

    fn reply(&mut self, prompt: &VoicePrompt, text: String, now: &Now) {
        let Some(session) = self.sessions.labelled(&prompt.route.source) else { return };
        if !(now.has_waiter)(&session.id) {
            return self.acknowledge(prompt, "That could not be sent.", now);
        }
        self.effects.push(Effect::Reply(session.id.clone(), Ok(text)));
        // Through the agent's own `vox listen`, the turn comes as the host's, which answers nothing.
        session.drop_news();
        session.enter(Phase::Working);
        (session.since, session.turn) =
            (now.time, Turn { began: Some(now.time), ..Turn::default() });
        self.acknowledge(prompt, "Sent.", now);
    }

    /// Not in the session's name, as the event that follows an answer would hush it.
    fn acknowledge(&mut self, prompt: &VoicePrompt, words: &str, now: &Now) {
        let source = Source { session: String::new(), ..Source::from_label(&prompt.route.source) };
        let route = Route { source: source.label(), ..prompt.route.clone() };
        let (serial, notice) =
            (self.next_serial(), Notice { topic: Topic::Need, words: Some(words.into()) });
        self.effects.push(Effect::Say { serial, notice, happened: now.time, route });
    }
}
