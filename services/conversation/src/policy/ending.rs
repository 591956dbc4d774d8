//! What is said when a turn ends.

use jiff::SignedDuration;
use vox_gist::Gist;
use vox_settings::keys::{self, Summary, Trigger};

use super::{Action, Decision, is_audible};
use crate::event::Ending;
use crate::notice::{Notice, Topic};
use crate::request::Kind;
use crate::session::{Phase, Spoken, Turn};
use crate::wording;

/// An agent that was asked for a summary and wrote less, such as "Done.", has not given one.
const FEWEST_SUMMARY_WORDS: usize = 4;
/// A script may run an agent hundreds of times. Only a turn longer than this has been waited for.
const LONG_FOR_A_SCRIPT: SignedDuration = SignedDuration::from_mins(1);

impl Decision<'_> {
    pub(super) fn turn_ended(&mut self, ending: Ending) {
        let turn = std::mem::take(&mut self.session.turn);
        if !ending.subagents_at_work && self.session.latest_dialog().is_some() {
            self.session.requests.retain(|request| !request.is_dialog());
            self.session.drop_news_of_dialogs();
        }
        let still_asking = turn.by_machine && self.session.question().is_some();
        match &ending.gist {
            Gist::Question(question) => self.asked(question, &turn),
            _ if still_asking => {}
            _ if ending.subagents_at_work => {
                self.session.enter(Phase::Delegating);
                self.session.turn = Turn { in_reserve: None, ..turn };
            }
            _ => self.finished(ending, turn),
        }
    }

    fn asked(&mut self, question: &str, turn: &Turn) {
        let words = self.named(&format!(" asks: {question}"));
        let is_open = self.session.question().is_some_and(|open| open.summary == words);
        if (turn.by_machine && is_open) || self.has_just_ended_on(&words) {
            return;
        }
        self.end_on(Kind::Question, words.clone());
        self.session.reminded = false;
        match turn.spoken {
            Spoken::Nothing => self.need(words),
            // Its turn is not spoken twice, but nothing that it said told of this need.
            Spoken::Statement if !self.moment.quiet => self.announce(Topic::Need, None),
            Spoken::Statement => self.need(words),
            Spoken::Question => {}
        }
    }

    fn finished(&mut self, ending: Ending, turn: Turn) {
        let summary = match &ending.gist {
            Gist::Summary(gist) | Gist::Chosen(gist) => self.named(&format!(": {gist}")),
            _ => self.named(" has finished."),
        };
        let is_urgent = ending.has_bad_news && !self.has_just_ended_on(&summary);
        self.end_on(Kind::Done, summary);
        if !self.deserves_a_word(&turn, is_urgent) {
            return;
        }
        let may_ask = matches!(ending.gist, Gist::Summary(_) | Gist::Nothing)
            && ending.takes_context
            && !ending.continued
            && !ending.has_bad_news;
        let gist = match ending.gist {
            Gist::Skip => return,
            Gist::Nothing => None,
            Gist::Summary(gist) | Gist::Chosen(gist) | Gist::Question(gist) => Some(gist),
        };
        let is_a_summary = gist
            .as_ref()
            .is_some_and(|gist| gist.split_whitespace().count() >= FEWEST_SUMMARY_WORDS);
        let words = gist.map(|gist| self.named(&format!(": {gist}")));
        match turn.in_reserve {
            Some(reserve) if ending.continued && !is_a_summary => {
                self.announce(Topic::Done, reserve.words)
            }
            _ if may_ask && self.wants_the_agents_own_summary() => {
                self.session.enter(Phase::Working);
                self.session.turn =
                    Turn { in_reserve: Some(Notice { topic: Topic::Done, words }), ..turn };
                let phrase = self.next_of(wording::SUMMARY_SIGNS);
                self.actions.push(Action::AskForSummary(phrase));
            }
            _ => self.announce(Topic::Done, words),
        }
    }

    fn deserves_a_word(&self, turn: &Turn, has_bad_news: bool) -> bool {
        let least = i64::from(self.settings.get(&keys::MIN_TURN_SECONDS));
        let took = turn.began.map(|began| self.moment.now.duration_since(began));
        let was_quick = took.is_some_and(|took| (0..least).contains(&took.as_secs()));
        let is_a_script =
            self.session.scripted && took.is_none_or(|took| took <= LONG_FOR_A_SCRIPT);
        (has_bad_news || !turn.by_machine && turn.spoken == Spoken::Nothing && !was_quick)
            && !is_a_script
            && self.settings.get(&keys::TRIGGER) == Trigger::All
    }

    /// A model turn is spent only on words that will be heard.
    fn wants_the_agents_own_summary(&self) -> bool {
        self.settings.get(&keys::SUMMARY) == Summary::Agent
            && self.settings.get(&keys::SPEAK)
            && is_audible(self.settings)
            && !self.moment.quiet
    }
}
