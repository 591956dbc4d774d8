//! How a request's rate, mood and variant set the local voice.

use crate::voice_request::VoiceRequest;

/// The beginnings of words for a mood, then its pace and liveliness.
const MOODS: &[(&[&str], f32, f32)] = &[
    (&["excit", "thrill", "elat", "energ", "triumph", "laugh"], 1.07, 1.2),
    (&["happ", "pleas", "cheer", "satisf", "proud", "upbeat", "playful"], 1.03, 1.12),
    (&["urgent", "alarm", "anxious", "nervous", "worr", "stress"], 1.08, 1.0),
    (&["frustrat", "annoy", "angry", "irritat", "grump"], 1.04, 0.85),
    (&["serious", "focus", "stern", "flat", "deadpan"], 0.98, 0.8),
    (&["calm", "relax", "reliev", "gentl", "soft", "warm", "whisper"], 0.95, 0.9),
    (&["tired", "weary", "sad", "sigh", "sleep", "exhaust", "disappoint", "unhapp"], 0.92, 0.78),
];

/// Pitch, then pace. Beyond about three semitones a shifted voice stops sounding like a person.
const VARIANTS: [(f32, f32); 8] = [
    (0.88, 1.0),
    (1.12, 1.0),
    (0.94, 1.15),
    (1.06, 0.88),
    (0.83, 1.12),
    (1.18, 1.12),
    (0.94, 0.87),
    (1.06, 1.16),
];

/// Factors, each 1 for the voice as it was trained.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tone {
    pitch: f32,
    pace: f32,
    pub(super) liveliness: f32,
}

impl Tone {
    pub(super) fn of(wanted: &VoiceRequest) -> Self {
        let (mood_pace, liveliness) = mood(&wanted.vibe).unwrap_or((1.0, 1.0));
        let (pitch, variant_pace) = wanted.variant_in(&VARIANTS).copied().unwrap_or((1.0, 1.0));
        Self { pitch, pace: wanted.rate as f32 / 100.0 * mood_pace * variant_pace, liveliness }
    }

    /// Audio played at another rate than it was made at has another pitch.
    pub(super) fn declared_rate(&self, made_at: u32) -> u32 {
        if self.pitch == 1.0 {
            return made_at;
        }
        // A round number keeps the resampler's ratio simple.
        ((made_at as f32 * self.pitch / 100.0).round() as u32 * 100).max(8_000)
    }

    /// The pace to speak at, given that a higher pitch also plays faster.
    pub(super) fn speaking_pace(&self) -> f32 {
        self.pace / self.pitch
    }
}

/// The first mood that is named.
fn mood(vibe: &str) -> Option<(f32, f32)> {
    vibe.to_lowercase().split(|c: char| !c.is_alphabetic()).find_map(|word| {
        let names_it = |stems: &[&str]| stems.iter().any(|stem| word.starts_with(stem));
        let (_, pace, liveliness) = MOODS.iter().find(|(stems, ..)| names_it(stems))?;
        Some((*pace, *liveliness))
    })
}

#[cfg(test)]
mod tests {
    use vox_proto::synth::Voicing;

    use super::*;

    fn tone(voicing: Voicing) -> Tone {
        Tone::of(&VoiceRequest::of(voicing))
    }

    #[test]
    fn a_mood_in_words_or_tags_colours_the_voice() {
        let plain = tone(Voicing::default());
        assert!(tone(Voicing { vibe: "Rather TIRED".into(), ..Voicing::default() }).pace < 1.0);
        assert!(tone(Voicing { vibe_tags: "[excited]".into(), ..Voicing::default() }).pace > 1.0);
        assert_eq!(tone(Voicing { vibe: "purple".into(), ..Voicing::default() }), plain);
    }

    #[test]
    fn a_change_of_pitch_leaves_the_pace_alone() {
        let low = tone(Voicing { variant: 1, ..Voicing::default() });
        assert_eq!(low.declared_rate(22_050), 19_400);
        assert!((low.speaking_pace() * 19_400.0 / 22_050.0 - 1.0).abs() < 0.01);
    }

    #[test]
    fn no_two_variants_are_close() {
        let all: Vec<_> = VARIANTS.into_iter().chain([(1.0, 1.0)]).collect();
        for (at, a) in all.iter().enumerate() {
            for b in &all[..at] {
                assert!((a.0 - b.0).abs() > 0.1 || (a.1 - b.1).abs() > 0.1, "{a:?} {b:?}");
            }
        }
    }
}
