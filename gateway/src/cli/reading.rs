//! Text from stdin or a file, up to the limit of a request, however it was saved.

use std::path::Path;

use tokio::io::{AsyncRead, AsyncReadExt};
use vox_runtime::{Fault, limits};
use vox_settings::file;

pub(super) async fn read_stdin() -> Result<String, Fault> {
    read_text(tokio::io::stdin()).await
}

/// It may be a pipe, as with `<(command)`.
pub(super) async fn read_file(path: &Path) -> Result<String, Fault> {
    read_text(tokio::fs::File::from_std(fs_err::File::open(path)?.into_file())).await
}

pub(super) async fn read_text(input: impl AsyncRead + Unpin) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    input.take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    limits::check_text(bytes.len())?;
    Ok(file::decode(&bytes))
}
