//! ElevenLabs' realtime Scribe, which is sent a passage while it is being spoken.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use vox_runtime::{Fault, Reason};
use vox_vendor::{Account, Socket, Vendor, VendorError, retrying};

use super::cloud::explain;
use super::parameters::Parameters;
use super::words::heard_in;
use super::{Recognizer, Speech};
use crate::{RATE, Utterance};

pub(super) const MODEL: &str = "scribe_v2_realtime";
const CHUNK: usize = RATE as usize / 5;
const LONGEST_TERM: usize = 20;
/// From the end of a passage, retries included.
const RECOGNITION_TIMEOUT: Duration = Duration::from_secs(15);
const LONGEST_LULL: Duration = Duration::from_secs(10);

pub(super) struct ScribeLive {
    vendor: Vendor,
    account: Account,
    query: Vec<(&'static str, String)>,
}

impl ScribeLive {
    pub(super) fn new(vendor: &Vendor, account: Account, parameters: Parameters) -> Self {
        let mut query = vec![
            ("model_id", parameters.model.clone().unwrap_or_else(|| MODEL.into())),
            ("audio_format", format!("pcm_{RATE}")),
            ("commit_strategy", "manual".into()),
            ("language_code", parameters.language_code()),
        ];
        let terms =
            parameters.terms.into_iter().filter(|term| term.chars().count() <= LONGEST_TERM);
        query.extend(terms.map(|term| ("keyterms", term)));
        Self { vendor: vendor.clone(), account, query }
    }

    async fn attempt(&self, mut speech: Speech) -> Result<String, VendorError> {
        let query: Vec<_> = self.query.iter().map(|(name, value)| (*name, &**value)).collect();
        let request = self.account.request(&["v1", "speech-to-text", "realtime"], &query, None)?;
        let _slot = self.vendor.slot().await?;
        let mut socket = Socket::open(&self.vendor, request).await?;
        checked(socket.next().await?)?;
        let (mut sent, mut is_committed) = (0, false);
        loop {
            tokio::select! {
                run = speech.run(sent, CHUNK), if !is_committed => {
                    (sent, is_committed) = (sent + run.len(), run.is_empty());
                    socket.send(&chunk(&run)).await?;
                }
                message = socket.next() => {
                    let message = checked(message?)?;
                    if is_committed && message["message_type"] == "committed_transcript" {
                        return Ok(message["text"].as_str().unwrap_or_default().into());
                    }
                }
            }
        }
    }
}

#[tonic::async_trait]
impl Recognizer for ScribeLive {
    /// It keeps up with the speech, so there is nothing to gain by starting early.
    fn lull(&self, pause: Duration) -> Duration {
        pause.min(LONGEST_LULL)
    }

    async fn recognize(&self, speech: Speech) -> Result<Utterance, Fault> {
        let mut awaited = speech.clone();
        let late = async {
            awaited.whole().await;
            tokio::time::sleep(RECOGNITION_TIMEOUT).await;
            VendorError::stalled(format!("no answer in {RECOGNITION_TIMEOUT:?}"))
        };
        let text = tokio::select! {
            text = retrying(crate::request::LONGEST, || self.attempt(speech.clone())) => text,
            trouble = late => Err(trouble),
        };
        Ok(heard_in(&text.map_err(|trouble| explain(&self.account, trouble))?).into())
    }
}

/// With no samples, it commits.
fn chunk(samples: &[i16]) -> Value {
    json!({
        "message_type": "input_audio_chunk",
        "audio_base_64": BASE64_STANDARD.encode(vox_audio::from_samples(samples)),
        "commit": samples.is_empty(),
        "sample_rate": RATE,
    })
}

fn checked(message: Value) -> Result<Value, VendorError> {
    let Some(error) = message["error"].as_str() else { return Ok(message) };
    Err(match message["message_type"].as_str().unwrap_or_default() {
        // Its own words may quote the key.
        kind @ "auth_error" => VendorError::new(Reason::BadKey, kind),
        "quota_exceeded" => VendorError::new(Reason::QuotaSpent, error),
        "unaccepted_terms" | "input_error" | "invalid_request" | "chunk_size_exceeded" => {
            VendorError::new(Reason::VendorRefused, error)
        }
        "rate_limited" | "commit_throttled" => VendorError::new(Reason::RateLimited, error),
        _ => VendorError::unavailable(error),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_any_message_gives_clean_words_or_a_short_complaint() {
        let samples = vec![
            json!({ "message_type": "committed_transcript", "text": "(coughs) Run main() [inaudible] ♪ la ♪ 【音楽】" }),
            json!({ "message_type": "quota_exceeded", "error": "No credit is left." }),
        ];
        vox_fuzz::check(vox_fuzz::json(samples), |message| match checked(message) {
            Err(trouble) => assert!(trouble.explain("Acme", "").to_string().len() < 1024),
            Ok(message) => {
                let text = message["text"].as_str().unwrap_or_default();
                if let crate::Heard::Words(words) = heard_in(text) {
                    assert!(words.len() <= text.len() + 10 && !words.contains(char::is_control));
                }
            }
        });
    }
}
