//! Whisper or Parakeet, and what each one's figures say of its own words. All of it blocks.

use std::path::Path;

use vox_parakeet::Parakeet;
use vox_runtime::{Fault, Reason};
use vox_whisper::{Verdict, Whisper};

use crate::recognizer::parameters::Parameters;
use crate::recognizer::words::heard_in;
use crate::{Assurance, Heard, Utterance};

/// Mean log probabilities of a token. Below these, most texts have an error in them.
const WHISPER_UNSURE: f32 = -0.6;
const PARAKEET_UNSURE: f32 = -0.1;
/// Of the least sure token.
const PARAKEET_GUESS: f32 = -0.7;

pub(super) enum Engine {
    Whisper(Box<Whisper>),
    Parakeet(Box<Parakeet>),
}

impl Engine {
    /// Only Whisper has settings for its decoder.
    pub(super) fn load(folder: &Path) -> Result<Self, Fault> {
        Ok(match folder.join("generation_config.json").exists() {
            true => Self::Whisper(Whisper::load(folder).map_err(whisper_fault)?.into()),
            false => Self::Parakeet(Parakeet::load(folder).map_err(parakeet_fault)?.into()),
        })
    }

    pub(super) fn recognize(
        &self,
        samples: &[f32],
        parameters: &Parameters,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<Utterance, Fault> {
        let (heard, is_unsure) = match self {
            Self::Whisper(whisper) => {
                let options = vox_whisper::Options {
                    language: &parameters.language,
                    hint: &parameters.prompt(),
                };
                let it =
                    whisper.transcribe(samples, options, is_cancelled).map_err(whisper_fault)?;
                tracing::debug!(
                    it.mean_log_probability,
                    it.no_speech_probability,
                    "a passage was recognized"
                );
                let heard = match (it.verdict(), heard_in(&it.text)) {
                    (Verdict::NoSpeech, _) | (_, Heard::Noise) => Heard::Noise,
                    (Verdict::Unclear, _) => Heard::Unclear,
                    (Verdict::Speech, heard) => heard,
                };
                (heard, it.mean_log_probability < WHISPER_UNSURE)
            }
            Self::Parakeet(parakeet) => {
                let it = parakeet.transcribe(samples, is_cancelled).map_err(parakeet_fault)?;
                // It is sure of a lone word even where it has made "yes" out of "no".
                (
                    heard_in(&it.text),
                    !it.text.trim().contains(' ')
                        || it.mean_log_probability < PARAKEET_UNSURE
                        || it.least_log_probability < PARAKEET_GUESS,
                )
            }
        };
        Ok(Utterance { assurance: Assurance { is_unsure, ..Assurance::default() }, ..heard.into() })
    }
}

fn whisper_fault(error: vox_whisper::Error) -> Fault {
    let reason = match error {
        vox_whisper::Error::Model { .. } => Reason::ModelDamaged,
        vox_whisper::Error::Language { .. } => Reason::BadSetting,
        _ => Reason::RecognitionFailed,
    };
    reason.because(format!("Local recognition failed: {error}."))
}

fn parakeet_fault(error: vox_parakeet::Error) -> Fault {
    let is_damaged = matches!(error, vox_parakeet::Error::Model { .. });
    let reason = if is_damaged { Reason::ModelDamaged } else { Reason::RecognitionFailed };
    reason.because(format!("Local recognition failed: {error}."))
}
