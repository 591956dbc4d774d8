//! When to look again: at once after a change, then ever more rarely.

use std::time::Duration;

use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt};
use tokio::time::{Instant, sleep, timeout};

use crate::ops::watch::Change;

/// The least time between two looks, however much goes on.
const LEAST_GAP: Duration = Duration::from_millis(20);
const SOON: Duration = Duration::from_millis(40);
const WHILE_BUSY: Duration = Duration::from_millis(100);
const WHILE_FAILING: Duration = Duration::from_secs(2);

/// What a look found, as far as the next one's time depends on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Found {
    Idle,
    /// Something that changes by itself.
    Busy,
    Failure,
}

#[derive(Clone, Copy)]
pub(super) struct Pace {
    after_a_change: Duration,
    at_rest: Duration,
}

impl Pace {
    /// A call's effects can trail it, so any change but a tick is followed by several looks.
    pub(super) const CHEAP: Self = Self { after_a_change: SOON, at_rest: Duration::from_secs(2) };
    pub(super) const COSTLY: Self =
        Self { after_a_change: Duration::from_secs(30), at_rest: Duration::from_secs(30) };

    fn wait(self, rest: Duration, found: Found) -> Duration {
        match found {
            Found::Idle => rest,
            Found::Busy => rest.min(WHILE_BUSY),
            Found::Failure => rest.min(WHILE_FAILING),
        }
    }

    /// The results of `look`, which is not called while nobody reads them.
    pub(super) fn follow<T, F>(
        self,
        changes: BoxStream<'static, Change>,
        look: impl Fn() -> F + Send + 'static,
    ) -> impl Stream<Item = T> + Send + 'static
    where
        T: Send + 'static,
        F: Future<Output = (T, Found)> + Send + 'static,
    {
        // Changes that piled up during a look count as one.
        let changes = changes.chain(stream::pending()).ready_chunks(1024);
        stream::unfold((changes, look, None), move |(mut changes, look, last)| async move {
            let mut rest = self.after_a_change;
            if let Some((rested, found, took)) = last {
                // A slow look is not taken all the time.
                sleep(Duration::clamp(took, LEAST_GAP, WHILE_BUSY)).await;
                let changed = timeout(self.wait(rested, found), changes.next()).await;
                if changed.into_iter().flatten().flatten().all(|change| change == Change::Tick) {
                    rest = Duration::min(rested * 2, self.at_rest);
                }
            }
            let start = Instant::now();
            let (seen, found) = look().await;
            Some((seen, (changes, look, Some((rest, found, start.elapsed())))))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// When it looks in the first 20 s, in milliseconds.
    async fn looks(pace: Pace, found: Found, change_at: u64) -> Vec<u128> {
        let start = Instant::now();
        let change =
            stream::once(tokio::time::sleep_until(start + Duration::from_millis(change_at)));
        let change = change.map(|()| Change::Resync);
        let look = move || std::future::ready((start.elapsed().as_millis(), found));
        pace.follow(change.boxed(), look).take_until(sleep(Duration::from_secs(20))).collect().await
    }

    #[tokio::test(start_paused = true)]
    async fn it_looks_at_once_when_changed_and_rarely_at_rest() {
        let times = looks(Pace::CHEAP, Found::Idle, 10_000).await;
        assert!(times.contains(&10_000) && times.contains(&10_060), "{times:?}");
        assert!(times.iter().filter(|at| **at > 14_000).count() <= 3, "{times:?}");
        assert_eq!(looks(Pace::COSTLY, Found::Idle, 10_000).await, [0, 10_000]);
    }

    #[tokio::test(start_paused = true)]
    async fn what_is_busy_or_failing_is_not_left_alone() {
        assert!(looks(Pace::CHEAP, Found::Busy, 60_000).await.len() > 150);
        assert_eq!(looks(Pace::COSTLY, Found::Failure, 60_000).await.len(), 10);
    }
}
