//! A file as pieces.

use crate::Fault;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use sha2::{Digest, Sha256};
use tokio::io::AsyncReadExt;
use vox_proto::programs::{FilePiece, file_piece::Piece};

const PIECE_BYTES: usize = 128 * 1024;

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
