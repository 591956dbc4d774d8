//! The record of a call as it grows. Writers never wait, however slow its followers are.

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use vox_redact::Redactor;

pub(crate) use crate::record::Phase;
use crate::record::{Head, Record, Stage};
pub(crate) use crate::turn::{Delivery, Number, Role, Turn};

/// One change to a record, as followers and the disk get it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Call(Head),
    Turn {
        number: Number,
        #[serde(flatten)]
        turn: Turn,
    },
    Note(String),
    Summary(String),
}

#[derive(Clone)]
pub(crate) struct Journal {
    record: watch::Sender<Record>,
    pub(crate) redactor: Redactor,
}

impl Journal {
    pub(crate) fn new(record: Record, redactor: Redactor) -> Self {
        Self { record: watch::Sender::new(record), redactor }
    }

    pub(crate) fn add(&self, mut turn: Turn) -> Number {
        turn.make_safe(&self.redactor);
        let mut number = Number(0);
        self.change(|record| {
            record.turns.push(turn);
            number = Number(record.turns.len() as u32);
        });
        number
    }

    pub(crate) fn amend(&self, number: Number, change: impl FnOnce(&mut Turn)) {
        self.record.send_if_modified(|record| {
            let Some(turn) = record.turn_mut(number) else { return false };
            let before = turn.clone();
            change(turn);
            turn.make_safe(&self.redactor);
            *turn != before
        });
    }

    pub(crate) fn enter(&self, phase: Phase) {
        self.record.send_if_modified(|record| {
            let is_new = record.is_live() && record.head.stage != Stage::Live(phase);
            if is_new {
                record.head.stage = Stage::Live(phase);
            }
            is_new
        });
    }

    pub(crate) fn change(&self, change: impl FnOnce(&mut Record)) {
        self.record.send_modify(change);
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&Record) -> T) -> T {
        read(&self.record.borrow())
    }

    pub(crate) fn turns(&self) -> Vec<Turn> {
        self.read(|record| record.turns.clone())
    }

    pub(crate) fn delivery(&self, Number(number): Number) -> Option<Delivery> {
        self.read(|record| Some(record.turns.get((number as usize).checked_sub(1)?)?.delivery))
    }

    pub(crate) async fn until(&self, has_come: impl FnMut(&Record) -> bool) {
        drop(self.record.subscribe().wait_for(has_come).await);
    }

    pub(crate) fn follow(&self) -> Follower {
        let mut record = self.record.subscribe();
        record.mark_changed();
        Follower { record, seen: Seen::default() }
    }
}

pub(crate) struct Follower {
    record: watch::Receiver<Record>,
    seen: Seen,
}

impl Follower {
    /// What has changed since the last time, or `None` once the call has ended. Cancel-safe.
    pub(crate) async fn next(&mut self) -> Option<Vec<Entry>> {
        if self.seen.head.as_ref().is_some_and(|head| head.stage == Stage::Ended) {
            return None;
        }
        self.record.changed().await.ok()?;
        Some(self.seen.catch_up(&self.record.borrow_and_update()))
    }
}

/// The whole of a record: the call, its turns, its notes and its summary.
pub(crate) fn entries(record: &Record) -> Vec<Entry> {
    Seen::default().catch_up(record)
}

#[derive(Default)]
struct Seen {
    head: Option<Head>,
    turns: Vec<Turn>,
    notes: usize,
}

impl Seen {
    /// The call comes first of all, and after that last, so that its end is the last news.
    fn catch_up(&mut self, record: &Record) -> Vec<Entry> {
        let mut news = Vec::new();
        if self.head.is_none() {
            news.push(Entry::Call(record.head.clone()));
        }
        for (index, turn) in record.turns.iter().enumerate() {
            match self.turns.get_mut(index) {
                Some(seen) if seen == turn => continue,
                Some(seen) => seen.clone_from(turn),
                None => self.turns.push(turn.clone()),
            }
            news.push(Entry::Turn { number: Number(index as u32 + 1), turn: turn.clone() });
        }
        news.extend(record.notes.iter().skip(self.notes).cloned().map(Entry::Note));
        self.notes = record.notes.len();
        news.extend(record.summary.clone().map(Entry::Summary));
        let before = self.head.replace(record.head.clone());
        if record.head.stage == Stage::Ended || before.is_some_and(|head| head != record.head) {
            news.push(Entry::Call(record.head.clone()));
        }
        news
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::tests::live;

    #[tokio::test]
    async fn a_follower_that_fell_behind_gets_each_turn_once_and_the_end_last() {
        let journal = Journal::new(live(Phase::Listening), Redactor::new([]));
        let mut follower = journal.follow();
        assert!(matches!(follower.next().await.unwrap()[..], [Entry::Call(_)]));

        let reply = journal.add(Turn::reply(Role::Assistant));
        (0..50).for_each(|_| journal.amend(reply, |turn| turn.text.push_str("word ")));
        journal.change(|record| record.end(Ok(Some("# Notes".into()))));

        let news = follower.next().await.unwrap();
        let [Entry::Turn { turn, .. }, Entry::Summary(_), Entry::Call(head)] = &news[..] else {
            panic!("{news:?}");
        };
        assert_eq!((turn.text.len(), head.stage), (250, Stage::Ended));
        assert_eq!(follower.next().await, None);
    }
}
