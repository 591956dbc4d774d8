//! Writing JSON to a private file, whole or not at all.

use std::io;
use std::path::Path;

use serde::Serialize;
use vox_platform::Replacement;

pub(crate) fn replace(path: &Path, content: &impl Serialize) -> io::Result<()> {
    Replacement::default().write(path, &serde_json::to_vec_pretty(content)?)
}

/// Even if the power fails. It is slower, and so kept for the user's own files.
pub(crate) fn replace_durably(path: &Path, content: &impl Serialize) -> io::Result<()> {
    Replacement::default().durable().write(path, &serde_json::to_vec_pretty(content)?)
}
