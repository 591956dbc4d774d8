//! Paths that other programs take too.

use std::io;
use std::path::{Path, PathBuf};

pub trait RealPath {
    /// As `canonicalize`, but on Windows it is `C:\shop` and not `\\?\C:\shop`, where that means the same.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// The path of the program `name` in the folder of `other`.
pub fn program_beside(other: &Path, name: &str) -> PathBuf {
    other.with_file_name(name).with_extension(std::env::consts::EXE_EXTENSION)
}
