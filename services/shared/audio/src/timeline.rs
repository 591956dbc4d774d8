//! From how much audio was heard to how much of its text.

use std::time::Duration;

/// How much of a text has been said by each time in its audio, oldest first.
#[derive(Default)]
pub struct WordTimeline(pub Vec<(Duration, usize)>);

impl WordTimeline {
    /// For audio that came with no timings, taking every byte to last as long.
    pub fn estimated(
        word_ends: impl Iterator<Item = usize>,
        bytes: usize,
        length: Duration,
    ) -> Self {
        let when = |end: usize| (length / bytes.max(1) as u32).saturating_mul(end as u32);
        Self(word_ends.map(|end| (when(end), end)).collect())
    }

    /// The latest time, and how much has been said by then.
    pub fn end(&self) -> (Duration, usize) {
        self.0.last().copied().unwrap_or_default()
    }

    /// A word counts only once all of it has been heard.
    pub fn said_by(&self, heard: Duration) -> usize {
        let passed = self.0.partition_point(|(end, _)| *end <= heard);
        self.0[..passed].last().map_or(0, |(_, said)| *said)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_heard_only_when_all_of_it_is() {
        let timeline = WordTimeline::estimated([3, 7, 13].into_iter(), 13, Duration::from_secs(13));
        let said = [2999, 3000, 6999, 10_000, 99_000]
            .map(|ms| timeline.said_by(Duration::from_millis(ms)));
        assert_eq!(said, [0, 3, 3, 7, 13]);
    }
}
