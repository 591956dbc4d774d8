//! One session's entries in order, and what is left of those that made way.

use jiff::Timestamp;

use crate::digest::{self, TurnDigest};
use crate::entry::{Entry, Kind, Mark};

const MOST_DIGEST_LINES: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Log {
    /// The last entry that was let go on purpose. What is missing up to it is no loss.
    pub(crate) floor: Mark,
    pub(crate) digest: Vec<TurnDigest>,
    pub(crate) entries: Vec<Entry>,
}

impl Log {
    /// Takes entries as they arrived. One with no number stays behind the one that came before it.
    pub(crate) fn new(floor: Mark, digest: Vec<TurnDigest>, arrived: Vec<Entry>) -> Self {
        let mut highest = floor;
        let mut placed: Vec<(Mark, Entry)> = Vec::new();
        for entry in arrived {
            highest = highest.max(entry.mark.unwrap_or_default());
            placed.push((entry.mark.unwrap_or(highest), entry));
        }
        placed.sort_by_key(|(mark, entry)| (*mark, entry.mark.is_none()));
        // A forwarder that was cut off delivers its event again.
        placed.dedup_by(|(_, next), (_, first)| next.mark.is_some() && next.mark == first.mark);
        Self { floor, digest, entries: placed.into_iter().map(|(_, entry)| entry).collect() }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.entries.last().is_some_and(|entry| entry.kind == Kind::Ended)
    }

    /// The entries, with one of the kind `Gap` wherever numbers were passed over.
    pub(crate) fn with_gaps(&self) -> Vec<Entry> {
        let (mut all, mut last) = (Vec::new(), self.floor);
        for entry in &self.entries {
            if let Some(mark) = entry.mark.filter(|mark| *mark > last) {
                let expected = if mark.series == last.series { last.number + 1 } else { 1 };
                if mark.number > expected {
                    let from = Some(Mark { number: expected, ..mark });
                    let missing = (mark.number - expected).min(u32::MAX.into());
                    all.push(Entry { missing, ..Entry::bare(Kind::Gap, from, entry.time) });
                }
                last = mark;
            }
            all.push(entry.clone());
        }
        all
    }

    /// Folds the oldest entries into the digest, until the rest take about `bytes`.
    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        let mut all = self.with_gaps();
        let mut size = 0;
        let fits = |entry: &&Entry| {
            size += entry.size();
            size <= bytes
        };
        let first = all.len() - all.iter().rev().take_while(fits).count();
        // Whole turns go, unless one turn is all that there is room for.
        let next_turn = all[first..].iter().position(|entry| entry.kind == Kind::Prompt);
        let mut kept = all.split_off(first + next_turn.unwrap_or(0));
        self.digest.extend(digest::turns(&all).filter_map(TurnDigest::of));
        self.digest.drain(..self.digest.len().saturating_sub(MOST_DIGEST_LINES));
        self.raise_floor(&all);
        kept.retain(|entry| entry.kind != Kind::Gap);
        self.entries = kept;
    }

    /// Lets go of all that happened before `time`, digest included. Returns whether there was any.
    pub(crate) fn forget_before(&mut self, time: Timestamp) -> bool {
        let before = self.digest.len() + self.entries.len();
        let old: Vec<Entry> = self.entries.extract_if(.., |entry| entry.time < time).collect();
        self.raise_floor(&old);
        self.digest.retain(|line| line.time >= time);
        self.digest.len() + self.entries.len() < before
    }

    fn raise_floor(&mut self, gone: &[Entry]) {
        let last_of = |entry: &Entry| {
            let mark = entry.mark?;
            Some(Mark { number: mark.number + entry.missing.saturating_sub(1), ..mark })
        };
        self.floor = gone.iter().filter_map(last_of).fold(self.floor, Mark::max);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(kind: Kind, series: u64, number: u64) -> Entry {
        let mark = (number > 0).then_some(Mark { series, number });
        let time = Timestamp::from_second((series * 1000 + number) as i64).unwrap();
        Entry { text: format!("text {number}"), ..Entry::bare(kind, mark, time) }
    }

    fn log(marks: &[(u64, u64)]) -> Log {
        let kind = |number| if number % 3 == 1 { Kind::Prompt } else { Kind::Reply };
        let entries = marks.iter().map(|(series, number)| entry(kind(*number), *series, *number));
        Log::new(Mark::default(), Vec::new(), entries.collect())
    }

    /// Each entry's number, and a gap as the negative of its length.
    fn shape(log: &Log) -> Vec<i64> {
        let of = |entry: Entry| match entry.kind {
            Kind::Gap => -(entry.missing as i64),
            _ => entry.mark.unwrap_or_default().number as i64,
        };
        log.with_gaps().into_iter().map(of).collect()
    }

    #[test]
    fn losses_show_as_gaps_and_late_or_repeated_entries_do_not() {
        assert_eq!(shape(&log(&[(1, 1), (1, 3), (1, 2), (1, 2), (1, 6)])), [1, 2, 3, -2, 6]);
        assert_eq!(shape(&log(&[(1, 1), (1, 0), (1, 2), (2, 2)])), [1, 0, 2, -1, 2]);
    }

    #[test]
    fn turns_that_make_way_join_the_digest_and_leave_no_gap() {
        let mut log = log(&[(1, 1), (1, 2), (1, 4), (1, 5), (1, 6), (1, 7), (1, 8)]);
        log.shrink_to(6 * log.entries[0].size());
        assert_eq!(shape(&log), [4, 5, 6, 7, 8]);
        let line = "1970-01-01 00:16Z User: text 1 | Agent: text 2 | Events lost: 1";
        assert_eq!(log.digest.iter().map(ToString::to_string).collect::<Vec<_>>(), [line]);
    }

    #[test]
    fn what_expires_leaves_no_gap_and_no_digest() {
        let mut log = log(&[(1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (1, 6)]);
        log.shrink_to(3 * log.entries[0].size());
        assert!(log.forget_before(Timestamp::from_second(1005).unwrap()));
        assert_eq!((shape(&log), log.digest.len()), (vec![5, 6], 0));
        assert!(!log.forget_before(Timestamp::from_second(1005).unwrap()));
    }
}
