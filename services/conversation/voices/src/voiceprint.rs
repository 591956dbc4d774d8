//! One person's voice, to compare speech with.

use serde::{Deserialize, Serialize};

use crate::{Embedder, Embedding, Error, Speech, Verdict, judge};

/// About 15 s of reading. A short answer matches far better when its words were enrolled.
pub const ENROLMENT_TEXT: &str = "Yes. Go ahead. This is my voice, and I use it to answer my \
    coding agents. Yes, run the tests and push the branch. No, leave those files as they are. \
    Show me what has changed, and then go ahead. Yes.";

/// A quick reader takes longer than this over the text.
const LEAST_SECONDS: f32 = 7.0;
/// The similarity that the start of a recording must have to the rest.
const ONE_VOICE: f32 = 0.45;
/// A single piece varies too much to be held against the rest.
const LEAST_PIECES: usize = 2;

/// It holds no audio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Voiceprint {
    embedding: Embedding,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub verdict: Verdict,
    /// None if there was too little speech to score.
    pub score: Option<f32>,
}

impl Voiceprint {
    pub fn enrol(embedder: &Embedder, speech: &Speech) -> Result<Self, Error> {
        if speech.seconds() < LEAST_SECONDS {
            return Err(Error::TooLittleSpeech { heard: speech.seconds(), needed: LEAST_SECONDS });
        }
        let pieces = embedder.embed_pieces(speech.samples())?;
        // A print of two people would let both in.
        for at in LEAST_PIECES..=pieces.len().saturating_sub(LEAST_PIECES) {
            let (start, rest) = pieces.split_at(at);
            if Embedding::mean(start)?.similarity(&Embedding::mean(rest)?) < ONE_VOICE {
                return Err(Error::MixedVoices);
            }
        }
        Ok(Self { embedding: Embedding::mean(&pieces)? })
    }

    pub fn score(&self, voice: &Embedding) -> f32 {
        self.embedding.similarity(voice)
    }

    /// Too little speech is doubtful. An error means that the model failed.
    pub fn compare(&self, embedder: &Embedder, speech: &Speech) -> Result<Comparison, Error> {
        let pieces = match embedder.embed_pieces(speech.samples()) {
            Err(Error::TooLittleSpeech { .. }) => {
                return Ok(Comparison { verdict: Verdict::Doubtful, score: None });
            }
            pieces => pieces?,
        };
        let score = self.score(&Embedding::mean(&pieces)?);
        // The owner's words must not vouch for a stranger's in the same breath.
        let each = speech.seconds() / pieces.len() as f32;
        let is_mixed = pieces.iter().any(|it| judge(self.score(it), each) == Verdict::Other);
        let verdict = match judge(score, speech.seconds()) {
            Verdict::Owner if is_mixed => Verdict::Doubtful,
            verdict => verdict,
        };
        Ok(Comparison { verdict, score: Some(score) })
    }
}
