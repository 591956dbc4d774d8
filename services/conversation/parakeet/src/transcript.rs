//! What was heard, and how far it can be trusted.

use crate::search::Token;
use crate::vocabulary::Vocabulary;

/// The log-probabilities leave out punctuation, where doubt changes no word. They are 0 for an
/// empty text, and they cannot show that a word is missing.
#[derive(Debug, Clone, PartialEq)]
pub struct Transcript {
    /// With capitals and punctuation. It is empty if no word was heard.
    pub text: String,
    /// Over the text's tokens: 0 is certain, and below -0.1 a word is very likely wrong.
    pub mean_log_probability: f32,
    /// Of the most doubtful token. One wrong word in a long text shows here, and not in the mean.
    pub least_log_probability: f32,
}

impl Transcript {
    pub(crate) const SILENCE: Self =
        Self { text: String::new(), mean_log_probability: 0.0, least_log_probability: 0.0 };

    pub(crate) fn new(tokens: &[Token], vocabulary: &Vocabulary) -> Self {
        let text = vocabulary.text(tokens.iter().map(|token| token.id));
        if !text.contains(char::is_alphanumeric) {
            return Self::SILENCE;
        }
        let counted = tokens.iter().filter(|token| !vocabulary.is_punctuation(token.id));
        let scores: Vec<_> = counted.map(|token| token.log_probability).collect();
        Self {
            text,
            mean_log_probability: scores.iter().sum::<f32>() / scores.len() as f32,
            least_log_probability: scores.into_iter().fold(0.0, f32::min),
        }
    }
}
