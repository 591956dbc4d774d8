//! Logging refused requests. Any page or local user can send them, so they must not flood the log.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::LOG;

const PERIOD: Duration = Duration::from_secs(60);
const MOST_LOGGED: u32 = 10;

/// When the present period began, and how many have come in it.
#[derive(Default)]
pub(super) struct Refusals(Mutex<Option<(Instant, u32)>>);

impl Refusals {
    /// Nothing of the request is logged, as it may hold most of the secret.
    pub(super) fn log(&self, why: &str) {
        match self.count(Instant::now()) {
            ..MOST_LOGGED => tracing::warn!("{LOG} refused a request {why}"),
            MOST_LOGGED => {
                tracing::warn!("{LOG} refused a request {why}, and logs no more this minute");
            }
            _ => {}
        }
    }

    /// Which of its period this one is, from 1.
    fn count(&self, now: Instant) -> u32 {
        let mut period = self.0.lock();
        period.take_if(|(began, _)| now.duration_since(*began) >= PERIOD);
        let (_, count) = period.get_or_insert((now, 0));
        *count = count.saturating_add(1);
        *count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_begins_again_each_minute_though_refusals_never_pause() {
        let (refusals, start) = (Refusals::default(), Instant::now());
        let counts = [0, 30, 59, 60, 61].map(|at| refusals.count(start + Duration::from_secs(at)));
        assert_eq!(counts, [1, 2, 3, 1, 2]);
    }
}
