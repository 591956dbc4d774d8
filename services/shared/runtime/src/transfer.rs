//! Bare names, and files that travel as checked streams.

#[cfg(test)]
mod tests;

use std::path::Path;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use vox_proto::programs::{FilePiece, file_piece::Piece};

use crate::{Fault, Reason};

const LONGEST_NAME: usize = 255;
const PIECE_BYTES: usize = 128 * 1024;
const AUDIO_ENDINGS: [&str; 18] = [
    "mp3", "flac", "ogg", "oga", "opus", "wav", "wave", "m4a", "m4b", "mp4", "aac", "webm", "weba",
    "mka", "aif", "aiff", "aifc", "caf",
];

/// A file's ending in lower case, if an album can be made of such files.
pub fn audio_ending(file: &Path) -> Option<&'static str> {
    let ending = file.extension()?;
    AUDIO_ENDINGS.into_iter().find(|known| ending.eq_ignore_ascii_case(known))
}

/// `name`, if joining it to a folder can only give something visible inside that folder.
/// It is the one check on every name that becomes part of a path.
pub fn bare(name: &str) -> Result<&str, Fault> {
    let problem = if name.trim().is_empty() {
        "is empty"
    } else if name.len() > LONGEST_NAME {
        "is over the limit of 255 bytes"
    } else if name.contains(['/', '\\']) {
        "is a path"
    } else if name.starts_with('.') {
        "begins with a dot"
    } else if name.contains(char::is_control) {
        "holds a control character"
    } else {
        return Ok(name);
    };
    Err(Reason::BadName.because(format!("The name {name:?} {problem}. Give a bare name.")))
}

/// The file's name, data and checksum. It is read only as fast as the stream is.
pub fn send(name: String, file: std::fs::File) -> impl Stream<Item = Result<FilePiece, Fault>> {
    let reading = Some((tokio::fs::File::from_std(file), Sha256::new()));
    let body = stream::try_unfold(reading, async |reading| {
        let Some((mut file, mut hash)) = reading else { return Ok(None) };
        let mut data = Vec::with_capacity(PIECE_BYTES);
        if file.read_buf(&mut data).await? == 0 {
            return Ok(Some((Piece::Sha256(hash.finalize().to_vec()), None)));
        }
        hash.update(&data);
        Ok(Some((Piece::Data(data), Some((file, hash)))))
    });
    stream::iter([Ok(Piece::Name(name))]).chain(body).map_ok(|it| FilePiece { piece: Some(it) })
}

/// A file that is whole and on the disk.
#[derive(Debug)]
pub struct Received {
    /// What its sender calls it, which is a bare name.
    pub name: String,
    pub bytes: u64,
}

/// Writes the next file to `draft`. Returns `None` if the stream has no more.
pub async fn receive(
    pieces: &mut (impl Stream<Item = Result<FilePiece, Fault>> + Unpin),
    draft: &Path,
    most_bytes: u64,
) -> Result<Option<Received>, Fault> {
    let name = match pieces.try_next().await?.map(|next| next.piece) {
        None => return Ok(None),
        Some(Some(Piece::Name(name))) => bare(&name)?.to_owned(),
        Some(_) => return Err(Reason::BadRequest.because("Send a file's name first.")),
    };
    let mut file = tokio::fs::File::create_new(draft).await?;
    let (mut hash, mut bytes) = (Sha256::new(), 0);
    let checksum = loop {
        let data = match pieces.try_next().await?.and_then(|next| next.piece) {
            Some(Piece::Data(data)) => data,
            Some(Piece::Sha256(checksum)) => break checksum,
            Some(Piece::Name(_)) | None => break Vec::new(),
        };
        bytes += data.len() as u64;
        if bytes > most_bytes {
            let limit = most_bytes >> 30;
            return Err(Reason::BadRequest
                .because(format!("{name} is over the limit of {limit} GiB a file. Split it.")));
        }
        hash.update(&data);
        file.write_all(&data).await?;
    };
    if checksum != hash.finalize().as_slice() {
        return Err(Reason::TransferDamaged
            .because(format!("{name} did not arrive whole, so it was not kept. Try again.")));
    }
    file.flush().await?;
    file.sync_all().await?;
    Ok(Some(Received { name, bytes }))
}
