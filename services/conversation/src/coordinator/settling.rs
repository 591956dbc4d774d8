//! Acts on how a voice prompt ended, and tells the user what was done.

use jiff::Timestamp;
use vox_proto::conversation::v1::AwaitAnswerResponse;
use vox_proto::conversation::v1::await_answer_response::Answer;
use vox_runtime::{Fault, Source};
use vox_settings::keys;

use super::Coordinator;
use super::voice_prompts::{About, Open};
use crate::announcer::Route;
use crate::answering::{Answers, Outcome};
use crate::event::Event;
use crate::policy::{self, Moment};
use crate::session::{Notice, Phase, Serial, Topic, Turn};

impl Coordinator {
    /// If an event has ended the voice prompt meanwhile, whatever was said counts for nothing.
    pub(crate) fn settle(&mut self, serial: Serial, outcome: Outcome, answers: Option<Answers>) {
        let Some(at) = self.voice_prompts.iter().position(|open| open.serial == serial) else {
            return;
        };
        let open = self.voice_prompts.remove(at);
        let last_failure = self.listening_failure.take();
        match outcome {
            Outcome::Answered(answer) => self.answer(&open, answer, answers),
            Outcome::Prompt(text) => self.prompt(&open, text),
            Outcome::Cancelled => self.acknowledge(&open, "Cancelled."),
            Outcome::Doubt => {
                self.acknowledge(&open, "That was not clear, so it waits for the keyboard.")
            }
            Outcome::Silence => {}
            Outcome::Left => self.listening_failure = last_failure,
            Outcome::Failed(fault) => {
                tracing::warn!(reason = fault.reason().name(), "no answer could be heard: {fault}");
                if last_failure.is_none_or(|last| last.reason() != fault.reason()) {
                    self.acknowledge(&open, &format!("I cannot listen. {fault}"));
                }
                self.listening_failure = Some(fault);
            }
        }
    }

    /// Why the latest voice prompt could not listen, for as long as listening is wanted.
    pub(crate) fn listening_failure(&self) -> Option<Fault> {
        self.listening_failure.clone().filter(|_| {
            let own = self.context.home().settings();
            own.get(&keys::ANSWER_BY_VOICE) || own.get(&keys::HANDS_FREE)
        })
    }

    fn answer(&mut self, open: &Open, answer: Answer, answers: Option<Answers>) {
        let done = match answer {
            Answer::Allowed(_) => "Allowed.",
            Answer::Denied(_) => "Denied.",
            Answer::Chosen(_) => "Answered.",
        };
        let (About::Dialog { key, .. }, Some(answers)) = (&open.about, answers) else { return };
        if answers.try_send(AwaitAnswerResponse { answer: Some(answer) }).is_err() {
            return;
        }
        tracing::info!(source = open.route.source, "a dialog was answered by voice: {done}");
        self.acknowledge(open, done);
        // A host says nothing of a denial, and of an approval only when the tool has finished.
        let closed = Event::DialogClosed { key: key.clone(), spoke: true };
        let moment = Moment { now: Timestamp::now(), quiet: false };
        let Some(session) = self.sessions.labelled(&open.route.source) else { return };
        for action in policy::decide(closed, &open.settings, session, moment) {
            self.carry_out(action, &open.route, moment.now, None);
        }
    }

    fn prompt(&mut self, open: &Open, text: String) {
        let Some(session) = self.sessions.labelled(&open.route.source) else { return };
        if !self.listener.release(&session.id, Ok(text)) {
            return self.acknowledge(open, "That could not be sent.");
        }
        // Through the agent's own `vox listen`, the turn comes as the host's, which answers nothing.
        session.drop_news();
        (session.phase, session.since) = (Phase::Working, Timestamp::now());
        session.turn = Turn { began: Some(session.since), ..Turn::default() };
        self.acknowledge(open, "Sent.");
    }

    /// Not in the session's name, as the event that follows an answer would hush it.
    fn acknowledge(&mut self, open: &Open, words: &str) {
        let source = Source { session: String::new(), ..Source::from_label(&open.route.source) };
        let route = Route { source: source.label(), ..open.route.clone() };
        let notice = Notice { topic: Topic::Need, words: Some(words.into()) };
        let serial = self.next_serial();
        self.announce(notice, Timestamp::now(), serial, route, None);
    }
}
