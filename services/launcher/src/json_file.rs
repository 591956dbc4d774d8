//! Writing JSON to a private file, whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use tempfile::NamedTempFile;

pub(crate) fn replace(path: &Path, content: &impl Serialize) -> io::Result<()> {
    draft(path, content)?.persist(path)?;
    Ok(())
}

/// Even if the power fails. It is slower, and so kept for the user's own files.
pub(crate) fn replace_durably(path: &Path, content: &impl Serialize) -> io::Result<()> {
    let draft = draft(path, content)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn draft(path: &Path, content: &impl Serialize) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(&serde_json::to_vec_pretty(content)?)?;
    Ok(draft)
}
