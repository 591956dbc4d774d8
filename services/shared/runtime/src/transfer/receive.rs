//! Pieces as a file.

use std::path::Path;

use crate::{Fault, Reason};
use futures::{Stream, TryStreamExt};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use vox_proto::programs::{FilePiece, file_piece::Piece};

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
        Some(Some(Piece::Name(name))) => crate::transfer::bare(&name)?.to_owned(),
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
