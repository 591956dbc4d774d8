//! Results by what was asked, so that asking again does nothing again.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::confirmation::Proposal;
use super::work::Work;
use super::{Outcome, Pending};

const MOST_READS: usize = 32;
/// After this, a search or a listing is run again.
const READ_LASTS: Duration = Duration::from_secs(5);
/// After this, the same words to an agent are meant again.
const STEER_LASTS: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Cache(VecDeque<(Work, Pending)>);

impl Cache {
    pub(super) fn find(&mut self, work: &Work, now: Instant) -> Option<Pending> {
        self.0.retain(|(work, pending)| {
            pending.peek().is_none_or(|outcome| is_still_valid(work, outcome, now - outcome.ended))
        });
        self.0.iter().find(|(earlier, _)| earlier == work).map(|(_, pending)| pending.clone())
    }

    pub(super) fn keep(&mut self, work: Work, pending: Pending) {
        if work.has_effect() || self.0.len() >= MOST_READS {
            self.forget_reads();
        }
        self.0.push_back((work, pending));
    }

    pub(super) fn forget_reads(&mut self) {
        self.0.retain(|(work, _)| work.has_effect());
    }
}

fn is_still_valid(work: &Work, outcome: &Outcome, age: Duration) -> bool {
    !outcome.is_error()
        && match work {
            Work::Note(_) | Work::Confirmed(Proposal::Launch(_)) => true,
            Work::Confirmed(_) => age < STEER_LASTS,
            Work::Interrupt(_) | Work::Search(_) | Work::Read { .. } | Work::List => {
                age < READ_LASTS
            }
        }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use vox_runtime::Reason;

    use super::*;
    use crate::agent::Kind;

    fn outcome(kind: Kind, ended: Instant) -> Outcome {
        Outcome { tool: String::new(), text: String::new(), kind, ended }
    }

    fn is_kept(work: Work, kind: Option<Kind>, seconds: u64) -> bool {
        let (mut cache, start) = (Cache::default(), Instant::now());
        let pending = match kind {
            Some(kind) => std::future::ready(outcome(kind, start)).boxed(),
            None => std::future::pending().boxed(),
        };
        let pending = pending.shared();
        pending.clone().now_or_never();
        cache.keep(work.clone(), pending);
        cache.find(&work, start + Duration::from_secs(seconds)).is_some()
    }

    #[test]
    fn a_reading_goes_stale_and_a_note_does_not() {
        assert!(is_kept(Work::List, Some(Kind::Answered), 1));
        assert!(!is_kept(Work::List, Some(Kind::Answered), 60));
        assert!(is_kept(Work::Note("a".into()), Some(Kind::Answered), 9999));
    }

    #[test]
    fn what_still_runs_is_joined_and_what_failed_is_tried_again() {
        assert!(is_kept(Work::List, None, 60));
        assert!(!is_kept(Work::List, Some(Kind::Failed(Reason::Internal.because("No."))), 0));
    }
}
