//! A cache file: the magic, a SHA-256 of the file's name and the rest, then the chunks.
//!
//! A chunk is its sample rate, its word mark and its length in bytes, each a little-endian `u32`,
//! and then its samples. The words themselves are not stored.

use bytes::{Buf, BufMut, Bytes};
use sha2::{Digest, Sha256};

use super::Key;
use super::key::MAGIC;
use crate::chunk::Chunk;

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
