//! How long sound took to make.

use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cost {
    /// By the clock, so more cores shorten it and other busy programs lengthen it.
    pub work: Duration,
    /// With the pause that follows it.
    pub sound: Duration,
}

impl Cost {
    /// Seconds of work for each second of sound. Compare it with [`crate::GAPLESS_RATIO`].
    pub fn ratio(&self) -> f32 {
        self.work.div_duration_f32(self.sound)
    }
}
