//! Text from stdin or a file, up to the limit of a request.

use std::path::Path;

use tokio::io::{AsyncRead, AsyncReadExt};
use vox_runtime::{Fault, Reason, limits};
use vox_settings::file::Decoded;

pub(super) async fn read_stdin() -> Result<String, Fault> {
    read_text(tokio::io::stdin(), "stdin").await
}

/// It may be a pipe, as with `<(command)`.
pub(super) async fn read_file(path: &Path) -> Result<String, Fault> {
    let file = tokio::fs::File::from_std(fs_err::File::open(path)?.into_file());
    read_text(file, &path.to_string_lossy()).await
}

pub(super) async fn read_text(input: impl AsyncRead + Unpin, name: &str) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    input.take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    limits::check_text(bytes.len())?;
    Decoded::new(&bytes).whole(name).map_err(|why| Reason::BadRequest.because(format!("{why}.")))
}
