//! Brings quiet sound up towards speaking level, as Silero misses some quiet words.

/// The root mean square of the loudest frames of ordinary speech.
const SPEAKING_LEVEL: f32 = 0.1;
/// 20 dB.
const MOST: f32 = 10.0;
/// For each frame. The gain comes back at 8 dB a second, so that a word keeps its shape.
const DECAY: f32 = 0.97;

#[derive(Clone, Copy, Default)]
pub(crate) struct Gain {
    peak: f32,
}

impl Gain {
    /// Returns the level that the frame had.
    pub(crate) fn apply(&mut self, frame: &mut [f32]) -> f32 {
        let count = frame.len() as f32;
        // A microphone's constant offset is not sound.
        let offset = frame.iter().sum::<f32>() / count;
        let level = (frame.iter().map(|it| (it - offset).powi(2)).sum::<f32>() / count).sqrt();
        self.peak = level.max(self.peak * DECAY).max(SPEAKING_LEVEL / MOST);
        let gain = (SPEAKING_LEVEL / self.peak).max(1.0);
        frame.iter_mut().for_each(|it| *it *= gain);
        level
    }
}
