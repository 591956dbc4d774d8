//! The state machine of a call, whichever engine holds it. It does no I/O and reads no clock.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use vox_runtime::{Fault, Reason};

use crate::phrases::is_goodbye;
use crate::turn::{Number, Role, StoredFault, Turn};

const MOST_TURNS: usize = 2000;
/// How much longer a call may be idle while it seems busy, as it does in a noisy room.
const WHILE_BUSY: Duration = Duration::from_secs(300);

/// What the engine is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Phase {
    #[default]
    Connecting,
    Listening,
    /// The user is speaking.
    Hearing,
    Thinking,
    Speaking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    Live(#[serde(skip)] Phase),
    /// The microphone has closed.
    SummingUp,
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    HungUp,
    Goodbye,
    Idle,
    Broken(StoredFault),
}

/// All of a call but what was said in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) id: String,
    pub(crate) engine: String,
    pub(crate) topic: String,
    pub(crate) session: String,
    pub(crate) project: String,
    pub(crate) start_time: Timestamp,
    pub(crate) end_time: Option<Timestamp>,
    pub(crate) stage: Stage,
    pub(crate) ending: Option<Ending>,
    pub(crate) summary_failure: Option<StoredFault>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) head: Head,
    pub(crate) turns: Vec<Turn>,
    pub(crate) notes: Vec<String>,
    pub(crate) summary: Option<String>,
}

impl Record {
    pub(crate) fn new(head: Head) -> Self {
        Self { head, turns: Vec::new(), notes: Vec::new(), summary: None }
    }

    pub(crate) fn is_live(&self) -> bool {
        matches!(self.head.stage, Stage::Live(_))
    }

    pub(crate) fn turn_mut(&mut self, Number(number): Number) -> Option<&mut Turn> {
        self.turns.get_mut((number as usize).checked_sub(1)?)
    }

    /// Why the call should now end of its own accord, if it should.
    pub(crate) fn due_ending(&self) -> Option<Ending> {
        let last_words = self.turns.iter().rfind(|turn| turn.role == Role::User);
        if last_words.is_some_and(|turn| turn.text_complete && is_goodbye(&turn.text)) {
            return Some(Ending::Goodbye);
        }
        (self.turns.len().max(self.notes.len()) >= MOST_TURNS).then(|| {
            let full = format!("The call is at its limit of {MOST_TURNS} turns. Start another.");
            Ending::Broken(Reason::QueueFull.because(full).into())
        })
    }

    /// When the call goes idle, if somebody last said anything at `active_at`.
    pub(crate) fn idle_at(&self, active_at: Instant, idle: Duration) -> Instant {
        let is_busy = self.head.stage != Stage::Live(Phase::Listening);
        active_at + idle + if is_busy { WHILE_BUSY } else { Duration::ZERO }
    }

    /// The microphone has closed, so no turn that is under way will be heard any further.
    pub(crate) fn close(&mut self, ending: Ending, time: Timestamp) {
        if !self.is_live() {
            return;
        }
        self.turns.iter_mut().for_each(|turn| turn.stop(&hung_up()));
        self.head.stage = Stage::SummingUp;
        (self.head.ending, self.head.end_time) = (Some(ending), Some(time));
    }

    pub(crate) fn end(&mut self, summary: Result<Option<String>, Fault>) {
        self.turns.iter_mut().for_each(|turn| turn.stop(&hung_up()));
        self.head.stage = Stage::Ended;
        match summary {
            Ok(summary) => self.summary = summary,
            Err(fault) => self.head.summary_failure = Some(fault.into()),
        }
    }

    /// Ends a stored call that its daemon did not live to end.
    pub(crate) fn end_after_crash(&mut self) {
        if self.head.stage == Stage::Ended {
            return;
        }
        self.turns.iter_mut().for_each(|turn| turn.fail(&stopped()));
        let time = self.turns.last().map_or(self.head.start_time, |turn| turn.time);
        self.close(Ending::Broken(stopped().into()), time);
        self.end(Err(stopped()));
    }
}

pub(crate) fn hung_up() -> Fault {
    Reason::Cancelled.because("The call ended first.")
}

pub(crate) fn stopped() -> Fault {
    Reason::ShuttingDown
        .because("The daemon stopped during the call. `vox call log` has what was said.")
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::turn::Delivery;

    const IDLE: Duration = Duration::from_secs(120);

    pub(crate) fn live(phase: Phase) -> Record {
        Record::new(Head {
            id: "20260101-000000-000".into(),
            engine: "local".into(),
            topic: String::new(),
            session: String::new(),
            project: "shop".into(),
            start_time: Timestamp::UNIX_EPOCH,
            end_time: None,
            stage: Stage::Live(phase),
            ending: None,
            summary_failure: None,
        })
    }

    #[test]
    fn a_call_is_idle_later_while_it_is_busy() {
        let now = Instant::now();
        assert_eq!(live(Phase::Listening).idle_at(now, IDLE), now + IDLE);
        assert_eq!(live(Phase::Hearing).idle_at(now, IDLE), now + IDLE + WHILE_BUSY);
    }

    #[test]
    fn only_the_users_finished_goodbye_ends_it() {
        let mut call = live(Phase::Listening);
        call.turns.push(Turn { role: Role::Assistant, ..Turn::user("Goodbye.") });
        call.turns.push(Turn { text_complete: false, ..Turn::user("Hang up") });
        assert_eq!(call.due_ending(), None);
        call.turns[1].text_complete = true;
        assert_eq!(call.due_ending(), Some(Ending::Goodbye));
    }

    #[test]
    fn closing_settles_every_turn_and_the_first_ending_stands() {
        let mut call = live(Phase::Speaking);
        let turn = |delivery| Turn { delivery, ..Turn::reply(Role::Assistant) };
        call.turns.extend([Delivery::Heard, Delivery::Playing, Delivery::Queued].map(turn));
        call.close(Ending::Idle, Timestamp::UNIX_EPOCH);
        call.close(Ending::HungUp, Timestamp::UNIX_EPOCH);
        let deliveries: Vec<_> = call.turns.iter().map(|turn| turn.delivery).collect();
        assert_eq!(deliveries, [Delivery::Heard, Delivery::Cut, Delivery::Dropped]);
        assert_eq!(call.head.ending, Some(Ending::Idle));
    }
}
