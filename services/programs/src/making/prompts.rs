//! The words that a pool is made from.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use vox_redact::Redactor;
use vox_runtime::{Fault, Reason};

use crate::store::{self, POOL_SIZE, Tags};

/// ElevenLabs takes about this many characters.
const LONGEST: usize = 4100;

const PLAIN: [&str; POOL_SIZE as usize] = [
    "a gentle opening that settles into a pulse",
    "warm chords over a steady beat",
    "sparse and spacious, with long notes",
    "a simple melody that keeps returning",
    "a little brighter and quicker",
    "deep bass and soft percussion",
    "layers that build slowly",
    "minor key, late at night",
    "light and airy, in a high register",
    "a rolling groove with small changes",
    "slow and wide, with little rhythm",
    "a full arrangement that winds down",
];

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Prompts {
    version: u32,
    base_prompt: String,
    variations: Vec<String>,
}

impl Prompts {
    /// `None` if none were given.
    pub(crate) fn given(
        base: &str,
        variations: &[String],
        redactor: &Redactor,
    ) -> Result<Option<Self>, Fault> {
        if base.trim().is_empty() && variations.is_empty() {
            return Ok(None);
        }
        let count = variations.iter().filter(|variation| !variation.trim().is_empty()).count();
        if count != POOL_SIZE as usize || count != variations.len() {
            return Err(Reason::BadRequest.because(format!(
                "A pool takes exactly {POOL_SIZE} variations with no blank among them, and {count} were given. Write one for each track."
            )));
        }
        let variations =
            variations.iter().map(|it| checked(it, redactor)).collect::<Result<_, _>>()?;
        let prompts = Self { version: 1, base_prompt: checked(base, redactor)?, variations };
        (1..=POOL_SIZE)
            .try_for_each(|index| checked(&prompts.track(index).0, redactor).map(drop))?;
        Ok(Some(prompts))
    }

    /// For a caller that wrote none.
    pub(crate) fn plain(Tags { style, vibe, .. }: &Tags) -> Self {
        let base_prompt = format!("Instrumental {style} music to work to, with a {vibe} mood.");
        Self { version: 1, base_prompt, variations: PLAIN.map(Into::into).into() }
    }

    /// The prompt and the title of a track.
    pub(super) fn track(&self, index: u32) -> (String, String) {
        let variation = self.variations.get(index as usize - 1).map_or("", String::as_str);
        (format!("{} {variation}", self.base_prompt), store::opening(variation))
    }

    pub(crate) fn fingerprint(&self) -> String {
        fingerprint(&format!("{}\n{}", self.base_prompt, self.variations.join("\n")))
    }
}

pub(super) fn fingerprint(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..8])
}

/// A prompt that is fit to send and to keep.
pub(super) fn checked(prompt: &str, redactor: &Redactor) -> Result<String, Fault> {
    if prompt.trim().is_empty() {
        return Err(Reason::BadRequest.because("The prompt is empty. Describe the music."));
    }
    if prompt.chars().count() > LONGEST {
        return Err(Reason::TextTooLong
            .because("A prompt is over the limit of 4,100 characters a track. Shorten it."));
    }
    Ok(redactor.redact(prompt.trim()).into())
}
