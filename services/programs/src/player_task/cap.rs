//! The daily cap on generated tracks.

use vox_runtime::{Fault, Reason};
use vox_settings::keys;

use super::PlayerTask;

impl PlayerTask {
    /// How many more tracks may be ordered today. It fails if none may.
    pub(super) fn allowance(&mut self) -> Result<u32, Fault> {
        let today = jiff::tz::TimeZone::system().to_datetime(jiff::Timestamp::now()).date();
        if self.notes.ordered.0 != today.to_string() {
            self.notes.ordered = (today.to_string(), 0);
        }
        match self.maker.context.home().settings().get(&keys::TRACKS_PER_DAY) {
            0 => Ok(u32::MAX),
            cap if cap > self.notes.ordered.1 => Ok(cap - self.notes.ordered.1),
            cap => Err(Reason::DailyCap.because(format!(
                "Today's cap of {cap} new tracks is reached. Play a saved album, or raise `tracks_per_day`."
            ))),
        }
    }

    /// Counts a track before it is ordered, as one that is cancelled may still be billed.
    pub(crate) fn claim_track(&mut self) -> Result<(), Fault> {
        self.allowance()?;
        self.notes.ordered.1 += 1;
        Ok(())
    }

    /// The vendor refused the order.
    pub(crate) fn refund_track(&mut self) {
        self.notes.ordered.1 = self.notes.ordered.1.saturating_sub(1);
    }
}
