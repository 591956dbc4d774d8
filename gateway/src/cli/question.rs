//! Asking the user for a yes.

use std::io::{Write, stderr};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use vox_runtime::Fault;

const LONGEST_ANSWER: u64 = 64;

/// Anything but a yes is a no, so a key that was pressed early agrees to nothing.
pub(super) async fn agrees(question: &str) -> Result<bool, Fault> {
    write!(stderr(), "{question} [y/N] ")?;
    let mut answer = Vec::new();
    BufReader::new(tokio::io::stdin().take(LONGEST_ANSWER)).read_until(b'\n', &mut answer).await?;
    Ok(["y", "yes"].iter().any(|yes| answer.trim_ascii().eq_ignore_ascii_case(yes.as_bytes())))
}
