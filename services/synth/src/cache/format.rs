//! A cache file. Its name is a digest of everything that changes the sound.
//!
//! It holds the magic, a SHA-256 of the file's name and the rest, and then the chunks.
//! A chunk is its sample rate, its word mark and its length in bytes, each a little-endian `u32`,
//! and then its samples. The words themselves are not stored.

use bytes::{Buf, BufMut, Bytes};
use sha2::{Digest, Sha256};

use crate::chunk::Chunk;
use crate::profile::Profile;

/// The last character is the format's version.
const MAGIC: &str = "VOXPCM01";

pub(super) const SUFFIX: &str = ".speech";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(String);

impl Key {
    pub(crate) fn new(profile: &Profile, spoken: &str) -> Self {
        let Profile { provider, name, language, model, settings } = profile;
        // A new release may say the same words differently.
        let release = vox_runtime::VERSION;
        let all = digest(&[MAGIC, release, provider, model, name, language, settings, spoken]);
        Self(format!("{}{}{SUFFIX}", name_prefix(provider, model), &all[..40]))
    }

    pub(super) fn file_name(&self) -> &str {
        &self.0
    }
}

/// How the names of all that one model made begin.
pub(super) fn name_prefix(provider: &str, model: &str) -> String {
    format!("{}-", &digest(&[provider, model])[..8])
}

fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}

pub(super) fn encode(key: &Key, chunks: &[Chunk]) -> Vec<u8> {
    let mut body = Vec::new();
    for chunk in chunks {
        body.put_u32_le(chunk.sample_rate);
        body.put_u32_le(chunk.said_bytes as u32);
        body.put_u32_le(chunk.pcm.len() as u32);
        body.put_slice(&chunk.pcm);
    }
    [MAGIC.as_bytes(), &checksum(key, &body), &body].concat()
}

/// `None` for a file that is damaged, or of another version.
pub(super) fn decode(key: &Key, file: Bytes) -> Option<Vec<Chunk>> {
    let (sum, body) = file.strip_prefix(MAGIC.as_bytes())?.split_first_chunk()?;
    let mut body = (*sum == checksum(key, body)).then(|| file.slice_ref(body))?;
    let mut chunks = Vec::new();
    while !body.is_empty() {
        let sample_rate = body.try_get_u32_le().ok().filter(|rate| *rate > 0)?;
        let said_bytes = body.try_get_u32_le().ok()? as usize;
        let length = body.try_get_u32_le().ok()? as usize;
        let pcm = (length <= body.len()).then(|| body.split_to(length))?;
        chunks.push(Chunk { pcm, sample_rate, said_bytes });
    }
    Some(chunks)
}

fn checksum(key: &Key, body: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(key.file_name()).chain_update(body).finalize().into()
}
