//! What was heard, and how far it can be trusted.

/// Whisper's own limits, from its paper.
pub(crate) const NO_SPEECH_ABOVE: f32 = 0.6;
const UNSURE_BELOW: f32 = -1.0;
/// The paper lets any text that is not a guess overrule "no speech", but a lone "you" for hiss is
/// often no guess. It takes a sure sentence.
const SURE_ABOVE: f32 = -0.5;
const SENTENCE_WORDS: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct Transcript {
    /// Whisper writes something even for silence: see [`verdict`](Self::verdict).
    pub text: String,
    /// The model's own estimate, from 0 to 1, that nobody spoke.
    pub no_speech_probability: f32,
    /// Over the text's tokens: 0 is certain, and below -1 is a guess.
    pub mean_log_probability: f32,
    /// The model went round in circles, or wrote more than could have been said, and was stopped.
    pub is_runaway: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Speech,
    NoSpeech,
    /// Someone may have spoken, but the text should not be acted on.
    Unclear,
}

impl Transcript {
    pub(crate) const SILENCE: Self = Self {
        text: String::new(),
        no_speech_probability: 1.0,
        mean_log_probability: 0.0,
        is_runaway: false,
    };

    pub fn verdict(&self) -> Verdict {
        let count = words(&self.text).count();
        let is_sure_sentence =
            count >= SENTENCE_WORDS && self.mean_log_probability > SURE_ABOVE && !self.is_runaway;
        if count == 0 || (self.no_speech_probability > NO_SPEECH_ABOVE && !is_sure_sentence) {
            Verdict::NoSpeech
        } else if self.is_runaway || self.mean_log_probability < UNSURE_BELOW {
            Verdict::Unclear
        } else {
            Verdict::Speech
        }
    }

    /// Whether every word of the text is also in `hint`.
    pub(crate) fn is_within(&self, hint: &str) -> bool {
        let hint: Vec<_> = words(hint).collect();
        words(&self.text).all(|word| hint.contains(&word))
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}
